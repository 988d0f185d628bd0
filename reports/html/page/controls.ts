/** The controls of the what-if panel: a field for each value, with arrow keys and a slider to step it. */
import type { Control, ControlGroup } from "../../../studies/what-if/controls.js";
import { amountOf, type Scale, stepped } from "../../../studies/what-if/scales.js";
import { html, type Markup } from "../markup.js";
import { element, fill, on } from "./dom.js";

/** On the way to `500MB`, neither `5` nor `500M` is meant. */
const TYPING_MS = 400;
const STEPS = new Map([
  ["ArrowUp", 1],
  ["ArrowDown", -1],
  ["PageUp", 5],
  ["PageDown", -5],
]);

export const keyOf = ({ subject }: Pick<Control, "subject">) => JSON.stringify(subject);

export class Controls {
  private controls: Control[] = [];
  private typing?: { timer: number; done(): void };

  constructor(private readonly onChange: (control: Control, value: string) => void) {
    const indexOf = (input: HTMLElement) => Number(input.closest<HTMLElement>(".control")?.dataset.index);
    on<"input", HTMLInputElement>("input", ".control :is(input, select)", (input, event) => {
      const index = indexOf(input);
      const control = this.controls[index];
      if (input.type === "range") return this.set(index, control.scale?.rungs[input.valueAsNumber].text ?? "");
      const done = () => this.set(index, input.value, control);
      const isKey = event instanceof InputEvent && (event.data?.length === 1 || event.inputType.startsWith("delete"));
      clearTimeout(this.typing?.timer);
      if (isKey) this.typing = { timer: window.setTimeout(done, TYPING_MS), done };
      else done();
    });
    on("change", ".control input", () => this.typing?.done());
    on<"keydown", HTMLInputElement>("keydown", ".control [role=spinbutton]", (input, event) => {
      const [index, steps] = [indexOf(input), STEPS.get(event.key)];
      const { scale, value } = this.controls[index];
      if (!steps || !scale) return;
      event.preventDefault();
      this.set(index, stepped(scale, Number.isNaN(amountOf(scale.measure, input.value)) ? value : input.value, steps));
    });
  }

  /** While they are the same controls, only their hints change, so that the focus and the typing stay. */
  show(groups: ControlGroup[], textOf: (control: Control) => string): void {
    const controls = groups.flatMap((group) => group.controls);
    if (controls.map(keyOf).join() !== this.controls.map(keyOf).join()) {
      this.controls = controls;
      fill("controls", html`${groups.map((group) => groupMarkup(group, controls))}`);
      this.setAll(textOf);
    }
    for (const [index, { hint = "" }] of controls.entries()) element(`hint-${index}`).textContent = hint;
  }

  setAll(textOf: (control: Control) => string): void {
    clearTimeout(this.typing?.timer);
    this.typing = undefined;
    for (const [index, control] of this.controls.entries()) this.display(index, textOf(control));
  }

  /** Under the control with that key or, if it is not shown, above them all. */
  showRefusal(messages: string[], key?: string): void {
    const [box, at] = [element("refusal"), this.controls.findIndex((control) => keyOf(control) === key)];
    box.textContent = messages.map((message) => message.replace(/\.?$/, ".")).join(" ");
    for (const index of this.controls.keys()) {
      const isBad = messages.length > 0 && index === at;
      element(`control-${index}`).ariaInvalid = String(isBad);
      element(`refusal-${index}`).textContent = isBad ? box.textContent : "";
    }
    box.classList.toggle("unseen", at >= 0);
  }

  private set(index: number, value: string, control = this.controls[index]): void {
    clearTimeout(this.typing?.timer);
    this.typing = undefined;
    if (control === this.controls[index]) this.display(index, value);
    this.onChange(control, value.trim());
  }

  private display(index: number, value: string): void {
    const { scale, value: sent } = this.controls[index];
    const input = element<HTMLInputElement>(`control-${index}`);
    if (input.value !== value) input.value = value;
    input.closest(".control")?.classList.toggle("moved", value.trim() !== sent);
    const rung = scale ? rungOf(scale, value) : -1;
    if (rung < 0) return;
    element<HTMLInputElement>(`slider-${index}`).valueAsNumber = rung;
    Object.assign(input, { ariaValueNow: rung, ariaValueText: value });
  }
}

function rungOf({ measure, rungs }: Scale, value: string): number {
  const amount = amountOf(measure, value);
  return amount < rungs[0].amount ? 0 : rungs.findLastIndex((rung) => rung.amount <= amount);
}

function groupMarkup({ title, note, controls }: ControlGroup, all: Control[]): Markup {
  const fields = controls.map((control) => controlMarkup(control, all.indexOf(control)));
  return html`<fieldset><legend>${title}</legend>${note && html`<p class="small">${note}</p>`}${fields}</fieldset>`;
}

/** The slider is for a pointer. The field does all that it does, so the keys and a screen reader pass it by. */
function controlMarkup({ name, caption, value, choices, scale }: Control, index: number): Markup {
  const common = html`id="control-${index}" aria-describedby="hint-${index}"`;
  const field = choices
    ? html`<select ${common}>${choices.map((choice) => html`<option>${choice}</option>`)}</select>`
    : html`<input ${common} type="text" ${scale && html`role="spinbutton"`} autocomplete="off" autocapitalize="off" spellcheck="false">`;
  return html`<div class="control ${(choices || value.length > 9 || ["time", "rate"].includes(scale?.measure.kind ?? "")) && "roomy"}" data-index="${index}">
<label for="control-${index}"><code>${name}</code> ${caption && html`<span class="small">${caption}</span>`}</label>
${field}
${scale && html`<input id="slider-${index}" type="range" max="${scale.rungs.length - 1}" tabindex="-1" aria-hidden="true">`}
<p class="small" id="hint-${index}"></p><p class="refusal" id="refusal-${index}" aria-hidden="true"></p>
</div>`;
}
