import { sum } from "d3-array";
import type { Census, Since } from "../log/contents.js";
import type { Log } from "../log/log.js";
import { segmentsBetween } from "../log/segment.js";
import { thinningFactor } from "../writers/compression.js";
import type { Style } from "./batch.js";
import type { ExactPartition } from "./partition.js";
import type { ExactSegment } from "./segment.js";
import * as tape from "./tape.js";

/** The live values below an offset, kept up to date as their keys are written again. */
interface Below {
  offset: number;
  keys: number;
  bytes: number;
}

type RecordVisitor = (words: Int32Array, at: number, header: number, style: Style) => boolean;

export class ExactCensus implements Census<ExactSegment> {
  private belowStart: Below = { offset: 0, keys: 0, bytes: 0 };
  private belowLocal: Below = { offset: 0, keys: 0, bytes: 0 };
  private belowStartAtZero: Below | undefined;
  private belowDoubted: Below | undefined;
  /** No record before these supersedes a readable value. */
  private staleFrom = 0;
  private justLostKeys = 0;

  constructor(
    private readonly log: Log<ExactSegment>,
    private readonly partition: ExactPartition,
  ) {}

  copyFrom({ belowStart, belowLocal, belowStartAtZero, belowDoubted }: ExactCensus): void {
    this.belowDoubted = belowDoubted && { ...belowDoubted };
    this.belowStart = { ...belowStart };
    this.belowLocal = { ...belowLocal };
    this.belowStartAtZero = belowStartAtZero && { ...belowStartAtZero };
  }

  startMoved(): void {
    if (!this.log.written) return;
    const { start, head, startAtZero, doubtedUpTo } = this.log;
    if (Number.isFinite(startAtZero)) this.belowStartAtZero ??= { ...this.belowStart };
    const together = this.belowLocal.offset === this.belowStart.offset && start >= head.position;
    const keysBefore = this.lostKeys("ever");
    this.raise(this.belowStart, start);
    if (together) Object.assign(this.belowLocal, this.belowStart);
    else this.raise(this.belowLocal, Math.max(start, head.position));
    if (doubtedUpTo > start) {
      this.belowDoubted ??= { ...this.belowStart };
      this.raise(this.belowDoubted, doubtedUpTo);
    }
    this.justLostKeys = this.lostKeys("ever") - keysBefore;
    this.partition.removedBelow = Math.max(this.partition.removedBelow, this.belowLocal.offset, doubtedUpTo);
  }

  /** A value that a rule had removed is no longer its key's latest. */
  regain(offset: number, bytes: number): void {
    lower(this.belowStart, offset, bytes);
    lower(this.belowLocal, offset, bytes);
    if (this.belowStartAtZero) lower(this.belowStartAtZero, offset, bytes);
    if (this.belowDoubted) lower(this.belowDoubted, offset, bytes);
  }

  liveBytes(): number {
    return this.partition.liveBytes - this.belowLocal.bytes + this.keylessBytes();
  }

  liveKeys(): number {
    return this.partition.liveKeys - this.belowStart.keys;
  }

  liveKeysBefore(position: number): number {
    let keys = 0;
    this.forEachLive(this.log.start, position, () => keys++);
    return keys;
  }

  lostKeys(since: Since): number {
    if (since === "last-removal") return this.justLostKeys;
    const keys = Math.max(this.belowStart.keys, this.belowDoubted?.keys ?? 0);
    return keys - (since === "ever" ? 0 : (this.belowStartAtZero ?? this.belowStart).keys);
  }

  floorBytes(): number {
    const { superseded, headerBytes } = this.partition;
    const from = this.belowLocal.offset;
    let floor = 0;
    for (const segment of segmentsBetween(this.log.head))
      segment.someBatch((words, header, end, { recordWords, aborted, marker, compression, batch }) => {
        let [bytes, count] = [0, 0];
        for (let at = aborted || marker ? end : header + tape.HEADER_WORDS; at < end; at += recordWords) {
          const offset = words[at + tape.OFFSET];
          if (words[at + tape.SIZE] & tape.TOMBSTONE || offset < from || superseded.has(offset)) continue;
          bytes += words[at + tape.SIZE] & tape.SIZE_MASK;
          count++;
        }

        if (count > 0) floor += headerBytes + bytes * thinningFactor(compression, (bytes * batch) / count, bytes);
        return false;
      });
    return floor;
  }

  bytesSupersededFrom(segment: ExactSegment): number {
    return sum(segmentsBetween(segment), ({ supersededBytes }) => supersededBytes);
  }

  oldestRecordMs(): number {
    return this.firstMs(
      this.log.start,
      (segment) => segment.records > 0,
      () => true,
    );
  }

  oldestTombstoneMs(): number {
    const isTombstone: RecordVisitor = (words, at) => (words[at + tape.SIZE] & tape.TOMBSTONE) !== 0;
    return this.firstMs(this.log.start, (segment) => segment.tombstoneBytes > 0, isTombstone);
  }

  staleSinceMs(): number {
    const { dirty, start } = this.log;
    const from = Math.max(this.staleFrom, dirty.thinnedPosition);
    this.staleFrom = this.partition.endOffset;
    return this.firstMs(
      from,
      (segment) => segment.supersededBytes > 0,
      (words, at) => {
        const stale = (words[at + tape.SIZE] & tape.SUPERSEDES_VALUE) !== 0 && words[at + tape.PREVIOUS] >= start;
        if (stale) this.staleFrom = words[at + tape.OFFSET];
        return stale;
      },
    );
  }

  /** Visits the values between two offsets that are their key's latest. */
  forEachLive(from: number, to: number, visit: (offset: number, bytes: number, style: Style) => void): void {
    const { superseded } = this.partition;
    this.someRecord(
      from,
      (segment) => segment.position < to,
      (words, at, _header, style) => {
        const [offset, size] = [words[at + tape.OFFSET], words[at + tape.SIZE]];
        if (offset < to && size < tape.KEYLESS && !superseded.has(offset)) visit(offset, size & tape.SIZE_MASK, style);
        return offset >= to;
      },
    );
  }

  private raise(below: Below, offset: number): void {
    if (offset <= below.offset) return;
    this.forEachLive(below.offset, offset, (_offset, bytes) => {
      below.keys++;
      below.bytes += bytes;
    });
    below.offset = offset;
  }

  private keylessBytes(): number {
    return this.partition.hasKeyless ? sum(segmentsBetween(this.log.head), ({ keylessBytes }) => keylessBytes) : 0;
  }

  private firstMs(from: number, mayHold: (segment: ExactSegment) => boolean, matches: RecordVisitor): number {
    let firstMs = Number.POSITIVE_INFINITY;
    this.someRecord(from, mayHold, (words, at, header, style) => {
      if (matches(words, at, header, style)) firstMs = tape.readTime(words, header + tape.TIME);
      return Number.isFinite(firstMs);
    });
    return firstMs;
  }

  /** Visits the records that a reader would get from an offset on, until `visit` returns true. */
  private someRecord(from: number, mayHold: (segment: ExactSegment) => boolean, visit: RecordVisitor): void {
    const visitBatch = (words: Int32Array, header: number, end: number, style: Style) => {
      if (style.aborted || style.marker || words[header + tape.LAST_OFFSET] < from) return false;
      for (let at = header + tape.HEADER_WORDS; at < end; at += style.recordWords)
        if (words[at + tape.OFFSET] >= from && visit(words, at, header, style)) return true;
      return false;
    };
    for (let segment: ExactSegment | undefined = this.log.oldest; segment; segment = segment.next) {
      if ((segment.next && segment.next.position <= from) || !mayHold(segment)) continue;
      if (segment.someBatch(visitBatch)) return;
    }
  }
}

function lower(below: Below, offset: number, bytes: number): void {
  if (offset >= below.offset) return;
  below.keys--;
  below.bytes -= bytes;
}
