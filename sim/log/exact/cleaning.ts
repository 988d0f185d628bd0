import { thinningFactor } from "../../writers/compression.js";
import { restampedBytes } from "../../writers/record-bytes.js";
import { TransactionRole } from "../../writers/writer.js";
import type { KeyMap, PassTerms, Rewritten } from "../contents.js";
import type { Log } from "../log.js";
import { segmentsBetween } from "../segment.js";
import type { Style } from "./batch.js";
import type { ExactPartition } from "./partition.js";
import { ExactSegment, maxTimestampOf, timestampOf } from "./segment.js";
import * as tape from "./tape.js";

/** One replica's passes, record by record. */
export class ExactCleaning {
  /** The records for which a key map has held a later offset. It stands in for the map. */
  readonly outdated = new tape.OffsetSet();
  /** The producers of whose current transaction this pass has read a batch. */
  private readonly inTransaction = new Set<number>();
  private horizon = 0;
  private removedUpToMs = Number.NEGATIVE_INFINITY;

  constructor(
    private readonly log: Log<ExactSegment>,
    private readonly partition: ExactPartition,
  ) {}

  /** The map stops at the first keyed record that it meets while full, even if that key is already in it. */
  mapKeys(fromOffset: number, first: ExactSegment, end: ExactSegment, capacity: number): KeyMap {
    const { outdated } = this;
    const map = { endPosition: fromOffset, bytesRead: 0, full: false };
    let keys = 0;
    const readBatch = (words: Int32Array, header: number, batchEnd: number, { recordWords, aborted }: Style) => {
      if (words[header + tape.LAST_OFFSET] < fromOffset) return false;
      map.bytesRead += words[header + tape.BYTES];
      let mapped = keys;
      let lastMapped = -1;
      for (let at = aborted ? batchEnd : header + tape.HEADER_WORDS; at < batchEnd; at += recordWords) {
        if (words[at + tape.SIZE] & tape.KEYLESS || words[at + tape.OFFSET] < fromOffset) continue;
        if (mapped >= capacity) {
          map.endPosition = Math.max(map.endPosition, lastMapped + 1);
          return true;
        }
        const previous = words[at + tape.PREVIOUS];
        if (previous < 0 || !outdated.add(previous) || previous < fromOffset) mapped++;
        lastMapped = words[at + tape.OFFSET];
      }
      keys = mapped;
      map.endPosition = words[header + tape.LAST_OFFSET] + 1;
      return false;
    };
    for (let segment = first; segment !== end && segment.next && !map.full; segment = segment.next) {
      map.full = segment.someBatch(readBatch);
      if (!map.full) map.endPosition = segment.next.position;
    }
    this.outdateUnmapped();
    this.inTransaction.clear();
    this.horizon = 0;
    return map;
  }

  rewrite(group: ExactSegment[], pass: PassTerms): Rewritten<ExactSegment> {
    const output = new ExactSegment(group[0].position, this.partition.catalogue);
    this.removedUpToMs = Number.NEGATIVE_INFINITY;
    for (const segment of group) {
      segment.someBatch((words, header, end, style) => this.rewriteBatch(words, header, end, style, output, pass));
      output.supersededBytes += segment.supersededBytes;
      output.lastAppendMs = segment.lastAppendMs;
    }
    if (this.partition.headerBytes > 0) output.timeEntries += output.closingTimeEntries;
    return { segment: output, removedUpToMs: this.removedUpToMs };
  }

  /** Records below the log's start are never mapped, so a later record must outdate all of its key's there. */
  private outdateUnmapped(): void {
    const { head, start } = this.log;
    const links: [offset: number, previous: number][] = [];
    for (const segment of head.position < start ? segmentsBetween(head) : [])
      segment.someBatch((words, header, end, style) => {
        for (let at = header + tape.HEADER_WORDS; at < end && words[at + tape.OFFSET] < start; at += style.recordWords)
          if (words[at + tape.PREVIOUS] >= 0) links.push([words[at + tape.OFFSET], words[at + tape.PREVIOUS]]);
        return words[header + tape.LAST_OFFSET] >= start;
      });
    for (const [offset, previous] of links.reverse()) if (this.outdated.has(offset)) this.outdated.add(previous);
  }

  private rewriteBatch(
    words: Int32Array,
    header: number,
    end: number,
    style: Style,
    output: ExactSegment,
    pass: PassTerms,
  ): false {
    const { catalogue, headerBytes } = this.partition;
    const { recordWords, marker } = style;
    const horizon = words[header + tape.HORIZON];
    const expired = horizon > 0 && catalogue.horizonsMs[horizon - 1] <= pass.startMs;
    if (style.role === TransactionRole.data) this.inTransaction.add(style.producer);
    const emptyTransaction = marker && !this.inTransaction.delete(style.producer);
    const discarded = style.aborted || (emptyTransaction && expired);
    const removable = marker ? 0 : tape.KEYLESS | (expired ? tape.TOMBSTONE : 0);

    const block = output.tape.reserve(end - header);
    const { words: kept, used: keptHeader } = block;
    const { outdated } = this;
    const { endPosition } = pass;
    let keptEnd = keptHeader + tape.HEADER_WORDS;
    let count = 0;
    let recordBytes = 0;
    let flags = 0;
    for (let at = discarded ? end : header + tape.HEADER_WORDS; at < end; at += recordWords) {
      const offset = words[at + tape.OFFSET];
      const size = words[at + tape.SIZE];
      if (offset < endPosition && (size & removable || outdated.has(offset))) continue;
      for (let word = 0; word < recordWords; word++) kept[keptEnd + word] = words[at + word];
      keptEnd += recordWords;
      count++;
      recordBytes += size & tape.SIZE_MASK;
      flags |= size;
      if (size < tape.KEYLESS || marker) continue;
      if (size & tape.KEYLESS) output.keylessBytes += size & tape.SIZE_MASK;
      else output.tombstoneBytes += size & tape.SIZE_MASK;
    }
    const thinned = count < words[header + tape.COUNT];
    if (thinned && !discarded) this.removedUpToMs = tape.readTime(words, header + tape.TIME);
    if (count === 0 && !this.keepsHeader(words[header + tape.LAST_OFFSET], style)) return false;

    for (let word = 0; word < tape.HEADER_WORDS; word++) kept[keptHeader + word] = words[header + word];
    kept[keptHeader + tape.COUNT] = count;
    block.used = keptEnd;
    const maxTimestampMs =
      count > 0 ? maxTimestampOf(kept, keptHeader, keptEnd, style) : maxTimestampOf(words, header, end, style);
    if (count === 0 && style.stamped) {
      const skewMs = maxTimestampMs - tape.readTime(words, header + tape.TIME);
      kept[keptHeader + tape.STYLE] = catalogue.style({ ...style, stamped: false, skewMs }).index;
    }
    const stampsNow = horizon === 0 && count > 0 && (emptyTransaction || (flags & tape.TOMBSTONE) !== 0);
    if (stampsNow) {
      this.horizon ||= catalogue.horizonsMs.push(pass.horizonMs);
      kept[keptHeader + tape.HORIZON] = this.horizon;
    }
    if (thinned || stampsNow)
      kept[keptHeader + tape.BYTES] = headerBytes + this.rebuiltBytes(kept, keptHeader, keptEnd, style, recordBytes);

    const bytes = kept[keptHeader + tape.BYTES];
    output.noteBatch(
      bytes,
      maxTimestampMs,
      headerBytes > 0 ? this.log.settings.indexIntervalBytes : Number.POSITIVE_INFINITY,
    );
    output.overheadBytes += marker ? bytes : headerBytes;
    output.records += marker ? 0 : count;
    output.recordBytes += marker ? 0 : recordBytes;
    return false;
  }

  private keepsHeader(lastOffset: number, { producer }: Style): boolean {
    const { endOffset, producers } = this.partition;
    return (
      lastOffset + 1 === endOffset || (producer >= 0 && producers.keepsHeader(producer, lastOffset, this.log.clock.now))
    );
  }

  /** A rebuilt batch counts its timestamp deltas from its delete horizon, or else from its first survivor. */
  private rebuiltBytes(words: Int32Array, header: number, end: number, style: Style, recordBytes: number): number {
    const { catalogue, headerBytes } = this.partition;
    if (style.compression > 1) {
      const written = words[header + tape.LAST_OFFSET] - words[header + tape.BASE_OFFSET] + 1;
      const fullBytes = (recordBytes * written) / words[header + tape.COUNT];
      return Math.round(recordBytes * thinningFactor(style.compression, fullBytes, recordBytes));
    }
    const horizon = words[header + tape.HORIZON];
    if (headerBytes === 0 || (horizon === 0 && !style.stamped)) return recordBytes;
    const first = header + tape.HEADER_WORDS;
    const baseMs = horizon > 0 ? catalogue.horizonsMs[horizon - 1] : timestampOf(words, header, first, style);
    let bytes = 0;
    for (let at = first; at < end; at += style.recordWords)
      bytes += restampedBytes(words[at + tape.SIZE] & tape.SIZE_MASK, timestampOf(words, header, at, style) - baseMs);
    return bytes;
  }
}
