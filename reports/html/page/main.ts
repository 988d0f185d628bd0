/** The script in report.html. */
import "./style.css";
import "./what-if.css";
import { html } from "../markup.js";
import type { Setup } from "../what-if/kit.js";
import { dataIn, element, fill, on } from "./dom.js";
import { startCharts } from "./frames.js";
import { Streams } from "./streams.js";
import { openingWith } from "./traces.js";
import { sentRegions, View } from "./view.js";
import { WhatIf } from "./what-if.js";

const sent = sentRegions();
const setup = dataIn<Setup>("setup");
const streams = new Streams(dataIn("stream-data"), setup.chosen.stream);
const { names } = streams.sent;
let { chosen } = setup;
let whatIf: WhatIf | undefined;

startCharts();
offer("stream", names);
offer("broker", setup.brokers.map(String));
on<"change", HTMLInputElement>("change", "[name=stream], [name=broker]", ({ name, value }) => {
  chosen = { ...chosen, [name]: Number(value) };
  element<HTMLSelectElement>("stream").selectedIndex = chosen.stream;
  streams.choose(chosen.stream);
  whatIf?.choose(chosen);
});
on("click", ".copy", copyCommand);
on("focusout", ".copy", (button) => button.replaceChildren(button.dataset.label ?? ""));

openingWith(setup).then((opening) => {
  whatIf = new WhatIf(opening, setup, new View(sent, streams), chosen, names.length);
  element("actions").hidden = false;
});

function offer(kind: "stream" | "broker", labels: string[]): void {
  fill(kind, html`${labels.map((label, index) => html`<option value="${index}">${label}</option>`)}`);
  element<HTMLSelectElement>(kind).selectedIndex = chosen[kind];
  element(`${kind}-choice`).hidden = labels.length < 2;
}

/** A browser that withholds its clipboard leaves the command selected. */
async function copyCommand(button: HTMLElement): Promise<void> {
  const command = button.previousElementSibling as HTMLElement;
  try {
    await navigator.clipboard.writeText(command.textContent);
    button.textContent = "Copied";
  } catch {
    getSelection()?.selectAllChildren(command);
    button.textContent = "Selected: copy it";
  }
}
