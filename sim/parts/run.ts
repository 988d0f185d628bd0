import { range } from "d3-array";
import { Budget } from "../engine/budget.js";
import { Clock, Rank } from "../engine/clock.js";
import { Journal } from "../engine/journal.js";
import { StepJournal } from "../log/track.js";
import { HOLDING_WIDTH, type PartRecord } from "../model/part.js";
import { type Change, covers, type Scenario, type Target, tickTimes, withinRun } from "../model/scenario.js";
import { Brokers } from "./brokers.js";
import { changeBrokers, changeStream } from "./changes.js";
import type { Part } from "./cut.js";
import { EraseWatch } from "./observers/erase-watch.js";
import { KeysWatch } from "./observers/keys-watch.js";
import { LedgerKeeper } from "./observers/ledger.js";

import { Prospects } from "./observers/prospects.js";
import { ReplayWatch } from "./observers/replay-watch.js";
import { Sampler } from "./observers/sampler.js";
import { SizeWatch } from "./observers/size-watch.js";
import type { Watch } from "./observers/watch.js";
import { StreamState } from "./stream.js";

const PROGRESS_STEPS = 100;
const WORK_A_LOG = 20;

export type Progress = (share: number) => void;

/** One part, wired up and ready to be stepped by its clock. */
export class PartRun {
  readonly clock: Clock;
  readonly streams: StreamState[];
  private readonly brokers: Brokers;
  private readonly steps = new StepJournal();
  private readonly holdings = new Journal(HOLDING_WIDTH);
  private readonly ledgers: LedgerKeeper[];
  private readonly sizes: SizeWatch[];
  private readonly watches: (Watch | undefined)[];
  private progressed = 0;

  constructor(
    private readonly scenario: Scenario,
    part: Part,
    private readonly onProgress?: Progress,
  ) {
    const clock = new Clock(0 - scenario.historyMs, scenario.durationMs, new Budget(scenario.mostSteps));
    this.clock = clock;
    this.brokers = new Brokers(clock, scenario.cluster);
    const surroundings = { scenario, clock, brokers: this.brokers, steps: this.steps, holdings: this.holdings };
    const streams = new Map(part.stories.map((story) => [story.index, new StreamState(surroundings, story)]));
    for (const [order, slot] of part.slots.entries()) streams.get(slot.stream)?.addSlot(slot, order);
    this.streams = [...streams.values()];
    this.ledgers = this.streams.map((stream) => new LedgerKeeper(stream));
    this.sizes = this.streams.map((stream) => new SizeWatch(stream, part.peakStep));
    this.watches = scenario.targets.map((target) => this.watch(target));
    this.schedule(scenario.changes.filter((change) => !("stream" in change) || streams.has(change.stream)));
  }

  finish(sampled: boolean): PartRecord {
    const { scenario, clock } = this;
    const sampler = sampled ? new Sampler(scenario, this.streams, this.brokers, this.watches) : undefined;
    for (const ms of sampler?.timesMs ?? [scenario.durationMs]) {
      this.runThrough(ms);
      this.steps.catchUp();
      sampler?.sample();
    }
    const replicas = this.streams.flatMap((stream) => stream.replicas);
    const prospects = new Prospects(replicas);
    for (const size of this.sizes) size.mark(true);
    const [steps, holdings] = [this.steps.finish(), this.holdings.finish()];
    return {
      readings: this.watches.map((watch) => watch?.finish(prospects)),
      streams: this.streams.map((stream, index) => ({
        stream: stream.index,
        tracks: this.sizes[index].tracks(steps, holdings, prospects),
        ledger: this.ledgers[index].finish(),
        ...stream.notes,
      })),
      steps: clock.budget.steps,
      work: (clock.budget.steps + clock.budget.segmentsMade) / 2 + WORK_A_LOG * replicas.length,
      samples: sampler?.finish(),
    };
  }

  private watch(target: Target): Watch | undefined {
    const streams = this.streams.filter(({ index }) => covers(target, index));
    if (target.kind === "size" || streams.length === 0) return undefined;
    if (target.kind === "replay") return new ReplayWatch(this.clock, streams, target);
    return target.kind === "erase"
      ? new EraseWatch(this.clock, streams, target)
      : new KeysWatch(this.clock, streams, target);
  }

  private schedule(changes: Change[]): void {
    const { clock, scenario, streams } = this;
    const steps = [
      ...streams.map((stream) => ({ atMs: stream.writes.span.fromMs, run: () => stream.open() })),
      { atMs: 0, run: () => this.markTimeZero() },
      ...changes.map((change) => ({ atMs: change.atMs, run: () => this.apply(change) })),
    ];
    const inOrder = steps.toSorted((a, b) => a.atMs - b.atMs);
    const runDue = () => {
      while (inOrder.length > 0 && inOrder[0].atMs <= clock.now) inOrder.shift()?.run();
    };
    for (const { atMs } of steps) clock.at(Math.max(clock.startMs, atMs), Rank.change, runDue);
    const deadlines = scenario.targets.flatMap((target) => withinRun(scenario, target));
    const ticks = scenario.engine === "exact" ? tickTimes(scenario) : [];
    for (const ms of [0, ...deadlines, ...ticks]) clock.at(ms, Rank.judge, () => this.steps.catchUp());
  }

  private markTimeZero(): void {
    for (const stream of this.streams) for (const { log } of stream.replicas) log.startAtZero = log.start;
  }

  private apply(change: Change): void {
    const own = range(this.streams.length).filter(
      (at) => !("stream" in change) || this.streams[at].index === change.stream,
    );
    const replicas = own.flatMap((at) => this.streams[at].replicas);
    const holdUps = change.kind === "settings" ? [] : replicas.map((one) => one.holdUps);
    for (const at of own) this.sizes[at].mark();
    if (change.kind === "settings") for (const watch of this.watches) watch?.beforeNewSettings(this.streams[own[0]]);
    if ("stream" in change) changeStream(this.streams[own[0]], change);
    else changeBrokers(this.brokers, change);
    for (const [at, before] of holdUps.entries())
      if (replicas[at].holdUps < before) replicas[at].resumedMs = this.clock.now;
    for (const at of own) this.sizes[at].mark();
  }

  private runThrough(ms: number): void {
    const { clock } = this;
    const stepMs = (clock.endMs - clock.startMs) / PROGRESS_STEPS;
    while (
      this.onProgress &&
      this.progressed < PROGRESS_STEPS &&
      clock.startMs + (this.progressed + 1) * stepMs <= ms
    ) {
      clock.runThrough(Math.max(clock.now, Math.floor(clock.startMs + ++this.progressed * stepMs)));
      this.onProgress(this.progressed / PROGRESS_STEPS);
    }
    clock.runThrough(ms);
  }
}
