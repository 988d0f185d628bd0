import { sum } from "d3-array";
import { clamp, reach } from "../engine/numbers.js";
import type { Census, Since } from "../log/contents.js";
import type { Log } from "../log/log.js";
import type { Segment } from "../log/segment.js";
import { arrivalMs } from "../writers/opening.js";
import { ONE_LIKELY } from "./census.js";
import { ForecastPartition } from "./partition.js";

/** Adds what was only remote before the run. That has no records in either engine, so its keys are expected counts. */
export class RemoteCensus implements Census {
  private readonly untilMs: number;
  private writesOnce: ForecastPartition | undefined = undefined;
  /** What is left starts here, and did there before the last removal. */
  private startMs: number;
  private formerStartMs: number;

  constructor(
    private readonly log: Log,
    private readonly local: Census,
    private readonly fromMs: number,
  ) {
    this.untilMs = arrivalMs(log.opening, log.opening.fromMs);
    this.startMs = this.formerStartMs = fromMs;
  }

  startMoved(): void {
    this.formerStartMs = this.startMs;
    this.startMs = this.goneMs;
    this.local.startMoved();
  }

  liveBytes(): number {
    return this.local.liveBytes();
  }

  liveKeys(): number {
    return this.local.liveKeys() + this.liveBetween(this.goneMs, this.untilMs);
  }

  lostKeys(since: Since): number {
    const fromMs = since === "last-removal" ? this.formerStartMs : this.fromMs;
    return this.local.lostKeys(since) + this.liveBetween(fromMs, this.goneMs);
  }

  liveKeysBefore(position: number): number {
    const remoteKeys = position > this.log.start ? this.liveBetween(this.goneMs, this.untilMs) : 0;
    return this.local.liveKeysBefore(position) + remoteKeys;
  }

  floorBytes(): number {
    return this.local.floorBytes();
  }

  bytesSupersededFrom(segment: Segment): number {
    return this.local.bytesSupersededFrom(segment);
  }

  oldestRecordMs(): number {
    return this.goneMs < this.untilMs ? this.goneMs : this.local.oldestRecordMs();
  }

  oldestTombstoneMs(): number {
    const { goneMs } = this;
    const tombstones = (ms: number) => sum(this.writes.lanes, (lane) => lane.tombstonesBetween(goneMs, ms));
    return Math.min(this.firstMs(tombstones, ONE_LIKELY, this.untilMs), this.local.oldestTombstoneMs());
  }

  staleSinceMs(expected = ONE_LIKELY): number {
    const { goneMs, untilMs, writes } = this;
    const superseded = (ms: number) => {
      const toMs = Math.min(ms, untilMs);
      return writes.keyedValuesBetween(goneMs, toMs) - writes.latest(goneMs, toMs, ms).values;
    };
    return Math.min(this.firstMs(superseded, expected, this.log.clock.now), this.local.staleSinceMs(expected));
  }

  private get goneMs(): number {
    return clamp(this.log.removedUpToMs, this.fromMs, this.untilMs);
  }

  private get writes(): ForecastPartition {
    const { stream, partition } = this.log;
    const opening = { stocks: [], tailFromMs: this.fromMs };
    this.writesOnce ??= new ForecastPartition(stream.writes.cohorts[partition], opening, () => 0);
    return this.writesOnce;
  }

  private liveBetween(fromMs: number, toMs: number): number {
    return fromMs < toMs && !this.writes.keyless ? this.writes.latest(fromMs, toMs, this.log.clock.now).values : 0;
  }

  /** When a count that rises from the start of what is left reaches a figure. */
  private firstMs(countBy: (ms: number) => number, count: number, byMs: number): number {
    return this.goneMs < this.untilMs ? reach(countBy, count, count / 2, this.goneMs, byMs) : Number.POSITIVE_INFINITY;
  }
}
