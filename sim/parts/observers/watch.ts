import { type Clock, Rank } from "../../engine/clock.js";
import { clamp } from "../../engine/numbers.js";
import type { Log } from "../../log/log.js";
import { noteBreach, type Reading } from "../../model/part.js";
import type { CauseCode } from "../../model/result.js";
import type { Target } from "../../model/scenario.js";
import type { Replica } from "../replica.js";
import type { StreamState } from "../stream.js";
import { lumpBytes } from "./lumps.js";
import type { Prospects } from "./prospects.js";

/** Chance in the sizes of records, and in where they land, is allowed for up to so many standard deviations. */
export const DEVIATIONS = 4;
const ENGINE_ERROR = 0.01;

/** By what share the time that a ceiling's worth of writes takes may be shorter. */
export function ceilingError({ stream, settings }: Log): number {
  return Math.min(1, ENGINE_ERROR + DEVIATIONS * Math.sqrt(lumpBytes(stream).written / settings.byteCeiling));
}

/** Takes a part's reading for a target that every log of some streams must meet, wherever the log is placed. */
export abstract class Watch<Kind extends Target["kind"] = Target["kind"]> {
  /** Whether it is between the deadline and `until`. */
  protected judging = false;
  private closed: Reading | undefined;
  protected readonly reading: Reading = {
    atDeadline: 0,
    atEnd: 0,
    outsideAtDeadline: false,
    outsideAtEnd: false,
    breaches: { spans: [], lastMs: 0 },
    guaranteed: true,
    repeats: true,
    likely: Number.NaN,
    strain: 0,
    losses: [],
    keyErasureMs: 0,
  };

  constructor(
    protected readonly clock: Clock,
    protected readonly streams: StreamState[],
    protected readonly target: Extract<Target, { kind: Kind }>,
  ) {
    clock.at(0, Rank.judge, () => this.begin(), 1);
    const reachDeadline = () => {
      this.judging = true;
      ({ value: this.reading.atDeadline, outside: this.reading.outsideAtDeadline } = this.look());
    };
    clock.at(clamp(target.byMs, 0, clock.endMs), Rank.judge, reachDeadline, 2);
    if (target.untilMs < clock.endMs)
      clock.at(Math.max(target.byMs, target.untilMs), Rank.judge, () => this.close(), 3);
  }

  beforeNewSettings(_stream: StreamState): void {}

  /** The measure now, and its worst since the last call. It must not affect the reading. */
  abstract sample(): { value: number; worst: number };

  finish(prospects: Prospects): Reading {
    const { reading, target } = this;
    this.close();
    for (const replica of this.replicas) {
      const prospect = prospects.of(replica);
      const { guaranteed, strain } = this.bounded(replica, prospects);
      const { stream } = replica;
      // The bounds speak only of the last settings and pace.
      const wasOtherwise =
        stream.settingsChangedMs > target.byMs || Number.isFinite(stream.paceChangedMs(this.clock.now));
      reading.strain = Math.max(reading.strain, strain, wasOtherwise ? this.seenStrain : 0);
      if (guaranteed && !prospect.eventful) continue;
      reading.guaranteed = false;
      reading.repeats &&= prospects.repeats(replica, target.byMs);
    }
    return this.closed
      ? { ...this.closed, guaranteed: reading.guaranteed, repeats: reading.repeats, strain: reading.strain }
      : reading;
  }

  /** Time zero is over. */
  protected begin(): void {}

  /** Takes the whole measure now, and notes it as the worst or as a breach if it is one. */
  protected abstract look(): { value: number; outside: boolean };

  /** What the rules' bounds say of a log's future. See `Reading`. */
  protected abstract bounded(replica: Replica, prospects: Prospects): Pick<Reading, "guaranteed" | "strain">;

  /** The strain by what the run has shown, for where the bounds say nothing. */
  protected get seenStrain(): number {
    return Number.POSITIVE_INFINITY;
  }

  /** The target asks nothing of what follows. */
  private close(): void {
    if (this.closed) return;
    ({ value: this.reading.atEnd, outside: this.reading.outsideAtEnd } = this.look());
    this.closed = structuredClone(this.reading);
    this.judging = false;
  }

  /** The forecast gives expected values, and a real log falls to either side of them. */
  protected get byChance(): boolean {
    return this.streams[0].surroundings.scenario.engine === "forecast";
  }

  protected get replicas(): Replica[] {
    return this.streams.flatMap((stream) => stream.replicas).filter(({ log }) => log.written);
  }

  protected noteBreach(fromMs: number, untilMs: number): void {
    noteBreach(this.reading.breaches, fromMs, untilMs, this.judging);
  }

  protected noteWorst({ stream, log }: Replica, value: number, cause: CauseCode): void {
    const { partition, lastRemoval: removal } = log;
    this.reading.worst = { value, atMs: this.clock.now, stream: stream.index, partition, cause, removal };
  }
}
