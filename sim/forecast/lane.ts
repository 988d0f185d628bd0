import { clamp } from "../engine/numbers.js";
import type { Flow } from "../writers/flow.js";

/** Batch counts this close to a whole number are that number. */
const NEARLY = 1e-4;

/** How many of a lane's records, written in a range of time, are still their key's latest at a later horizon. */
export interface Survival {
  /** Values and tombstones together. */
  latest(fromMs: number, toMs: number, horizonMs: number): number;
  /** The same share survives of every part of a range. */
  even?: boolean;
  /** Nothing written before this survives. */
  earliestMs?(horizonMs: number): number;
  /** Everything written after this survives. */
  intactFromMs?(horizonMs: number): number;
  /** Before that: the share of groups of consecutive records that hold a survivor, if survivors do not fall at random. */
  holdingShare?(size: number, surviving: number, withTombstones: boolean): number | undefined;
}

export interface Purge {
  atMs: number;
  overMs: number;
  share: number;
}

/** Expected records, and their bytes as first stored. */
export class Count {
  values = 0;
  tombstones = 0;
  valueBytes = 0;

  clear(): this {
    this.values = 0;
    this.tombstones = 0;
    this.valueBytes = 0;
    return this;
  }
}

/**
 * One flow's writes to one partition. Sizes are fluid, but batches arrive one by one, evenly spaced, because rolling
 * depends on that. Ranges of time leave out their start and include their end.
 */
export class Lane {
  readonly keyed: boolean;
  /** Latest first. Each deletes a share of the keys that were last written before it. */
  readonly purges: Purge[] = [];
  private readonly endMs: number;
  private readonly recordsBefore: number;
  private readonly recordsUntil: number;
  private readonly bytesBefore: number;
  /** 0 where that changes over time. Otherwise one curve serves for both. */
  readonly bytesPerRecord: number;
  private readonly recordsPerBatch: number;

  constructor(
    readonly flow: Flow,
    /** What the flow is multiplied by. */
    readonly share: number,
    readonly fromMs: number,
    readonly untilMs: number,
    readonly survival: Survival,
    /** From then on its keys are written to another partition, so nothing here is superseded any more. */
    private readonly frozenMs = Number.POSITIVE_INFINITY,
  ) {
    this.keyed = flow.writer.keys.pattern !== "none";
    this.endMs = Math.min(untilMs, flow.endMs);
    this.recordsBefore = flow.records.at(fromMs);
    this.recordsUntil = flow.records.at(untilMs);
    this.bytesPerRecord = typeof flow.tombstones === "number" ? flow.recordBytes : 0;
    this.bytesBefore = flow.bytes.at(fromMs);
    this.recordsPerBatch = flow.writer.batch / share;
  }

  within(ms: number): number {
    return clamp(ms, this.fromMs, this.untilMs);
  }

  recordsBy(ms: number): number {
    if (ms <= this.fromMs) return 0;
    return this.share * ((ms < this.untilMs ? this.flow.records.at(ms) : this.recordsUntil) - this.recordsBefore);
  }

  bytesBy(ms: number): number {
    if (this.bytesPerRecord > 0) return this.bytesPerRecord * this.recordsBy(ms);
    return this.share * (this.flow.bytes.at(this.within(ms)) - this.bytesBefore);
  }

  tombstonesBetween(fromMs: number, toMs: number): number {
    return this.flow.tombstones === 0
      ? 0
      : this.share * this.flow.tombstonesBetween(this.within(fromMs), this.within(toMs));
  }

  valuesBetween(fromMs: number, toMs: number): number {
    return this.recordsBy(toMs) - this.recordsBy(fromMs) - this.tombstonesBetween(fromMs, toMs);
  }

  timeAtBytes(bytes: number): number {
    const { flow, share, bytesPerRecord } = this;
    const ms =
      bytesPerRecord > 0
        ? flow.records.timeAt(this.recordsBefore + bytes / share / bytesPerRecord)
        : flow.bytes.timeAt(this.bytesBefore + bytes / share);
    return ms > this.untilMs ? Number.POSITIVE_INFINITY : ms;
  }

  /** When its first batch after a time arrives. A writer that stops sends what it has. */
  nextBatchMs(afterMs: number): number {
    const batches = this.batchesBy(afterMs);
    if (this.batchesBy(this.endMs) - batches < NEARLY) return Number.POSITIVE_INFINITY;
    return Math.min(this.endMs, this.batchMs(Math.floor(batches + NEARLY) + 1));
  }

  /** When its last batch up to a time arrived, with or without one at that very time; -Infinity if none has. */
  lastBatchMs(byMs: number, inclusive: boolean): number {
    const batches = this.batchesBy(byMs);
    if (batches > NEARLY && (inclusive ? byMs >= this.endMs : byMs > this.endMs)) return this.endMs;
    const last = Math.floor(batches + (inclusive ? NEARLY : -NEARLY));
    return last < 1 ? Number.NEGATIVE_INFINITY : Math.min(byMs, this.batchMs(last));
  }

  /** Adds the records of a range that are their key's latest at a horizon. */
  addLatest(count: Count, fromMs: number, toMs: number, horizonMs: number): Count {
    const firstMs = this.within(fromMs);
    let untilMs = this.within(toMs);
    let spared = 1;
    if (untilMs <= firstMs) return count;
    for (const { atMs, overMs, share } of this.purges) {
      const afterMs = clamp(atMs, firstMs, untilMs);
      this.addPiece(count, afterMs, untilMs, horizonMs, spared);
      untilMs = afterMs;
      spared *= 1 - share * clamp((horizonMs - atMs) / overMs, 0, 1);
    }
    this.addPiece(count, firstMs, untilMs, horizonMs, spared);
    return count;
  }

  private addPiece(count: Count, fromMs: number, toMs: number, horizonMs: number, spared: number): void {
    if (toMs <= fromMs) return;
    const { flow } = this;
    const latest = this.survival.latest(fromMs, toMs, Math.min(horizonMs, this.frozenMs));
    const tombstones =
      typeof flow.tombstones === "number" ? latest * flow.tombstones : this.tombstonesBetween(fromMs, toMs);
    const values = spared * Math.max(0, latest - tombstones);
    count.tombstones += tombstones;
    count.values += values;
    count.valueBytes += values * flow.valueBytes;
  }

  private batchesBy(ms: number): number {
    return this.recordsBy(ms) / this.flow.writer.batch;
  }

  /** A hair early, so that rounding cannot push a batch past a pause or into the next millisecond. */
  private batchMs(batch: number): number {
    return this.flow.records.timeAt(this.recordsBefore + (batch - 1e-7) * this.recordsPerBatch);
  }
}
