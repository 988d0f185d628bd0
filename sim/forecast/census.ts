import { sum } from "d3-array";
import { reach } from "../engine/numbers.js";
import type { Census, Since } from "../log/contents.js";
import type { Log } from "../log/log.js";
import { arrivalMs } from "../writers/opening.js";
import type { Count } from "./lane.js";
import type { ForecastPartition } from "./partition.js";
import type { ForecastSegment } from "./segment.js";
import { Survivors } from "./survivors.js";

/** Where an expected count reaches this, there is more likely one than none. */
export const ONE_LIKELY = 0.5;
/** A segment's first survivor is placed to within this part of its span. */
const SEARCH_STEPS = 1000;

export class ForecastCensus implements Census<ForecastSegment> {
  private formerStart = Number.POSITIVE_INFINITY;
  private lastStart = Number.NEGATIVE_INFINITY;
  /** Several observers ask for it at the end of the run. */
  private floor: { fromMs: number; atMs: number; bytes: number } | undefined = undefined;

  constructor(
    private readonly log: Log<ForecastSegment>,
    private readonly partition: ForecastPartition,
  ) {}

  startMoved(): void {
    const start = Math.max(this.log.start, this.log.doubtedUpTo);
    if (start === this.lastStart) return;
    this.formerStart = Math.max(this.lastStart, this.log.opening.fromMs);
    this.lastStart = start;
  }

  liveBytes(): number {
    const { closed, active, start, head, contents } = this.log;
    if (this.partition.keyless && start <= head.position) {
      contents.catchUp();
      return closed.recordBytes + active.recordBytes;
    }
    return this.partition.liveSince(this.localStart, this.log.clock.now).valueBytes;
  }

  liveKeys(): number {
    if (this.partition.keyless) return 0;
    return this.partition.liveSince(this.log.start, this.log.clock.now).values;
  }

  liveKeysBefore(position: number): number {
    return this.partition.latest(this.log.start, position, this.log.clock.now).values;
  }

  lostKeys(since: Since): number {
    const { startAtZero, clock } = this.log;
    const start = Math.max(this.log.start, this.log.doubtedUpTo);
    const fromMs =
      since === "ever"
        ? this.log.opening.fromMs
        : since === "time-zero"
          ? startAtZero
          : Math.max(startAtZero, this.formerStart);
    return fromMs < start && !this.partition.keyless ? this.partition.latest(fromMs, start, clock.now).values : 0;
  }

  floorBytes(): number {
    const { now } = this.log.clock;
    const { floor, localStart } = this;
    if (floor?.fromMs === localStart && floor.atMs === now) return floor.bytes;
    const survivors = new Survivors();
    const thinned = { horizonMs: now, tombstonesGoneMs: now };
    const perfect = { horizonMs: now, tombstonesGoneMs: now, markersGone: thinned, markersStamped: thinned };
    for (const lane of this.partition.lanes) survivors.addLane(lane, localStart, now, perfect);
    this.floor = { fromMs: localStart, atMs: now, bytes: survivors.bytes };
    return survivors.bytes;
  }

  bytesSupersededFrom({ position }: ForecastSegment): number {
    const fromMs = Math.max(position, this.localStart);
    const { now } = this.log.clock;
    const before = this.partition.latest(this.localStart, fromMs, fromMs).valueBytes;
    const written = sum(this.partition.lanes, (lane) => lane.valuesBetween(fromMs, now) * lane.flow.valueBytes);
    return Math.max(0, before + written - this.liveBytes());
  }

  oldestRecordMs(): number {
    const segment = this.firstWhere((segment) => !segment.empty && (!segment.next || segment.records >= ONE_LIKELY));
    if (!segment) return Number.POSITIVE_INFINITY;
    if (Number.isNaN(segment.oldestMs)) {
      const { tombstonesGoneMs } = segment.cleaning;
      const tombstones = (ms: number) =>
        ms > tombstonesGoneMs ? this.heldIn(segment, tombstonesGoneMs, ms).tombstones : 0;
      segment.oldestMs = this.firstMs(
        segment,
        (ms) => this.heldIn(segment, segment.position, ms).values + tombstones(ms),
      );
    }
    return Math.max(segment.oldestMs, arrivalMs(this.log.opening, this.log.start));
  }

  oldestTombstoneMs(): number {
    this.log.contents.catchUp();
    const lanes = this.partition.lanes.filter(({ flow }) => flow.tombstones);
    if (lanes.length === 0) return Number.POSITIVE_INFINITY;
    const leastBytes = ONE_LIKELY * Math.min(...lanes.map(({ flow }) => flow.tombstoneBytes));
    const segment = this.firstWhere(({ tombstoneBytes }) => tombstoneBytes >= leastBytes);
    if (!segment) return Number.POSITIVE_INFINITY;
    const fromMs = Math.max(this.log.start, segment.cleaning.tombstonesGoneMs);
    return this.firstMs(segment, (ms) => this.heldIn(segment, fromMs, ms).tombstones);
  }

  staleSinceMs(expected = ONE_LIKELY): number {
    const { partition, log } = this;
    const fromMs = log.dirty.thinnedPosition;
    const liveBefore = partition.latest(log.start, fromMs, fromMs).values;
    const superseded = (ms: number) =>
      liveBefore + partition.keyedValuesBetween(fromMs, ms) - partition.latest(log.start, ms, ms).values;
    const sinceMs = arrivalMs(log.opening, reach(superseded, expected, expected / 2, fromMs, log.clock.now));
    // Sizes are fluid, so a log that a lull has emptied keeps part of a batch. That has yet to arrive.
    const { next, empty, oldestMs } = log.oldest;
    return Math.max(sinceMs, (empty && !next ? Number.POSITIVE_INFINITY : oldestMs) || sinceMs);
  }

  private get localStart(): number {
    return Math.max(this.log.start, this.log.head.position);
  }

  private firstWhere(matches: (segment: ForecastSegment) => boolean): ForecastSegment | undefined {
    let segment: ForecastSegment | undefined = this.log.oldest;
    while (segment && ((segment.next && segment.next.position <= this.log.start) || !matches(segment)))
      segment = segment.next;
    return segment;
  }

  /** What a segment holds of a range, apart from the going of tombstones. */
  private heldIn(segment: ForecastSegment, fromMs: number, toMs: number): Count {
    return this.partition.latest(Math.max(fromMs, segment.position), toMs, Math.max(toMs, segment.cleaning.horizonMs));
  }

  /** When the first of the records that a rising count covers arrived. */
  private firstMs(segment: ForecastSegment, countBy: (ms: number) => number): number {
    const endMs = segment.next?.position ?? this.log.clock.now;
    const stepMs = (endMs - segment.position) / SEARCH_STEPS;
    const steps = reach((step) => countBy(segment.position + step * stepMs), ONE_LIKELY, 0.4, 0, SEARCH_STEPS);
    return arrivalMs(this.log.opening, segment.position + Math.min(SEARCH_STEPS, steps) * stepMs);
  }
}
