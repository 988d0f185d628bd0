/** Joins the controls to the simulators: a first look at each change, and then its full run. */
import type { Tried } from "../../../studies/what-if/changed.js";
import type { Chosen, Control } from "../../../studies/what-if/controls.js";
import type { Judgement, Look } from "../what-if/answers.js";
import type { Setup } from "../what-if/kit.js";
import type { Opening, Reply } from "../what-if/worker.js";
import { Controls, keyOf } from "./controls.js";
import { element } from "./dom.js";
import { askOnce, Simulator } from "./simulator.js";
import type { Difference, View } from "./view.js";

const NOT_TAKEN = "The page still shows the values before this one.";
const PATIENCE_MS = { least: 1000, aStream: 10 };

/** One set of values, and how far it has got. It is never changed to other values, so a stale answer is known as such. */
interface Attempt {
  values: Map<string, Tried & Difference>;
  look?: Look;
  judging?: Promise<Reply<Judgement> | undefined>;
  judgement?: Judgement;
}

const listed = ({ values }: Attempt) => [...values.values()];

export class WhatIf {
  /** What the controls hold. */
  private wanted: Attempt = { values: new Map() };
  /** What the page shows: the same, once that is known to be a scenario. */
  private shown = this.wanted;
  private lastKey?: string;
  private readonly controls = new Controls((control, value) => this.change(control, value));
  // A full run cannot be interrupted, so it has a worker of its own.
  private readonly quick: Simulator;
  private readonly thorough: Simulator;

  constructor(
    private readonly opening: Opening,
    private readonly setup: Setup,
    private readonly view: View,
    private chosen: Chosen,
    streams: number,
  ) {
    const patienceMs = PATIENCE_MS.least + PATIENCE_MS.aStream * streams;
    [this.quick, this.thorough] = [new Simulator(opening, patienceMs), new Simulator(opening, patienceMs)];
    element("reset").addEventListener("click", () => this.reset());
    element("download").addEventListener("click", () => this.download());
    this.start();
  }

  /** A full run of the report has its parts ready for a change. If it is long, a reader who only reads is spared it. */
  private async start(): Promise<void> {
    const { chosen, wanted } = this;
    let isPrepared = false;
    const prepare = () => {
      if (!isPrepared && wanted === this.wanted) this.thorough.ask("judge", []);
      isPrepared = true;
    };
    element("what-if").addEventListener("focusin", prepare);
    await this.choose(chosen);
    const reply = chosen === this.chosen && wanted === this.wanted && (await this.quick.ask("warmUp", chosen));
    if (reply && "answer" in reply && reply.answer) prepare();
  }

  async choose(chosen: Chosen): Promise<void> {
    this.chosen = chosen;
    const reply = await this.quick.ask("controls", chosen);
    if (!reply) return;
    if ("refusal" in reply) return this.controls.showRefusal(reply.refusal);
    this.controls.show(reply.answer, this.textOf);
    if (chosen === this.chosen) await this.look();
  }

  private readonly textOf = (control: Control) => this.wanted.values.get(keyOf(control))?.value ?? control.value;

  private change(control: Control, value: string): void {
    if (value === this.textOf(control)) return;
    const { subject, owner, name, value: from } = control;
    const values = new Map(this.wanted.values);
    this.lastKey = keyOf(control);
    if (value === from) values.delete(this.lastKey);
    else values.set(this.lastKey, { subject, value, owner, name, from, to: value });
    this.want({ values });
  }

  private reset(): void {
    this.want({ values: new Map() });
    this.controls.setAll(this.textOf);
  }

  private want(attempt: Attempt): void {
    this.wanted = attempt;
    if (attempt.values.size === 0) this.show(attempt);
    else this.view.showWaiting(listed(attempt));
    this.look();
  }

  private async look(): Promise<void> {
    const { wanted: attempt, chosen } = this;
    const reply = await this.quick.ask("look", { tried: listed(attempt), chosen });
    const isLatest = attempt === this.wanted;
    if (!reply) return;
    if (isLatest) this.controls.showRefusal("refusal" in reply ? [...reply.refusal, NOT_TAKEN] : [], this.lastKey);
    if ("refusal" in reply) {
      if (isLatest) this.settleOn(this.shown);
      return;
    }
    if (chosen === this.chosen) this.controls.show(reply.answer.controls, this.textOf);
    attempt.look = reply.answer;
    if (attempt.values.size === 0 || attempt.judgement) return;
    if (isLatest) this.settleOn(attempt);
    // The chart keeps up with a slider that moves on, unless that has come back to the report.
    else if (this.wanted.values.size > 0) this.show(attempt);
  }

  private async settleOn(attempt: Attempt): Promise<void> {
    this.show(attempt);
    if (attempt.values.size === 0 || attempt.judgement) return;
    const { wanted } = this;
    attempt.judging ??= this.thorough.ask("judge", listed(attempt));
    const reply = await attempt.judging;
    if (!reply) attempt.judging = undefined;
    if (reply && "answer" in reply) attempt.judgement = reply.answer;
    if (!reply || wanted !== this.wanted) return;
    if ("refusal" in reply) this.controls.showRefusal(reply.refusal, this.lastKey);
    else this.show(attempt);
  }

  private show(attempt: Attempt): void {
    this.shown = attempt;
    if (attempt.values.size === 0) this.view.showSent();
    else if (attempt.judgement) this.view.showJudged(attempt.judgement, listed(attempt));
    else if (attempt.look) this.view.showPending(attempt.look, listed(attempt));
  }

  /** Of the controls' values or, if those are refused, of what the page shows. */
  private async download(): Promise<void> {
    const written = (attempt: Attempt) => askOnce(this.opening, "scenario", listed(attempt));
    const first = await written(this.wanted);
    const reply = first && "answer" in first ? first : await written(this.shown);
    if (!reply || "refusal" in reply) return;
    const href = URL.createObjectURL(new Blob([reply.answer], { type: "application/yaml" }));
    Object.assign(document.createElement("a"), { href, download: this.setup.file }).click();
  }
}
