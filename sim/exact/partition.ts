import type { StreamView } from "../log/view.js";
import { BATCH_HEADER_BYTES, restampedBytes } from "../writers/record-bytes.js";
import type { Batch, Catalogue, Style } from "./batch.js";
import { Producers } from "./producers.js";
import { maxTimestampOf } from "./segment.js";
import * as tape from "./tape.js";

/** A batch as every replica appends it. */
export class Encoded {
  words = new Int32Array(256);
  length = 0;
  arrivalMs = 0;
  maxTimestampMs = 0;
  lastOffset = 0;
  bytes = 0;
  records = 0;
  recordBytes = 0;
  tombstoneBytes = 0;
  keylessBytes = 0;
  supersededBytes = 0;
}

interface Appended {
  contents: { append(batch: Encoded, stableBefore: number): void };
  census: { regain(offset: number, bytes: number): void };
}

/** What a partition's replicas have in common: its offsets, and which of its values are their key's latest. */
export class ExactPartition {
  readonly replicas: Appended[] = [];
  readonly producers: Producers;
  readonly superseded = new tape.OffsetSet();
  readonly headerBytes: number;
  endOffset = 0;
  writtenBytes = 0;
  /** Over all that was ever written, whether or not a rule has removed it since. */
  liveKeys = 0;
  liveBytes = 0;
  hasKeyless = false;
  /** No replica has removed anything from this offset on, other than by a pass. */
  removedBelow = 0;

  constructor(
    private readonly stream: StreamView,
    readonly catalogue: Catalogue,
    private readonly encoded: Encoded,
  ) {
    this.producers = new Producers(stream.clock.startMs, stream.cluster.producerExpiryMs);
    this.headerBytes = stream.cluster.formatOverhead ? BATCH_HEADER_BYTES : 0;
  }

  append(batch: Batch, arrivalMs: number): void {
    const { encoded, endOffset } = this;
    const restamped = this.stream.settings.arrivalTimestamps && (batch.style.stamped || batch.style.skewMs !== 0);
    const style = restamped ? this.catalogue.style({ ...batch.style, stamped: false, skewMs: 0 }) : batch.style;
    encoded.length = tape.HEADER_WORDS + batch.count * style.recordWords;
    if (encoded.length > encoded.words.length) encoded.words = new Int32Array(2 * encoded.length);
    this.encodeRecords(batch, style);
    if (batch.style.stamped) this.encodeTimestamps(batch, style);

    const { words } = encoded;
    encoded.arrivalMs = arrivalMs;
    encoded.lastOffset = endOffset + batch.count - 1;
    words[tape.COUNT] = batch.count;

    words[tape.LAST_OFFSET] = encoded.lastOffset;
    words[tape.BYTES] = encoded.bytes;
    words[tape.STYLE] = style.index;
    tape.writeTime(words, tape.TIME, arrivalMs);
    encoded.maxTimestampMs = maxTimestampOf(words, 0, encoded.length, style);

    const stableBefore = style.marker ? this.producers.stableOffset : Number.POSITIVE_INFINITY;
    if (style.producer >= 0) {
      const last = {
        lastOffset: encoded.lastOffset,
        lastTimestampMs: encoded.maxTimestampMs,
        lastArrivalMs: arrivalMs,
      };
      this.producers.note(style, endOffset, last);
    }
    this.writtenBytes += encoded.bytes;
    for (const { contents } of this.replicas) contents.append(encoded, stableBefore);
    this.endOffset += batch.count;
  }

  private encodeRecords({ count, sizes, slots, table }: Batch, { recordWords, aborted, marker }: Style): void {
    const { encoded, endOffset, superseded } = this;
    const { words } = encoded;
    const { latest } = table;
    table.prefetch(slots, count);
    let bytes = 0;
    let tombstoneBytes = 0;
    let keylessBytes = 0;
    let supersededBytes = 0;
    let keys = 0;
    for (let i = 0, at = tape.HEADER_WORDS; i < count; i++, at += recordWords) {
      let size = sizes[i];
      let previous = -1;
      const recordBytes = size & tape.SIZE_MASK;
      const isValue = size <= tape.SIZE_MASK;
      bytes += recordBytes;
      if (isValue) keys++;
      else if (size & tape.KEYLESS) keylessBytes += recordBytes;
      else tombstoneBytes += recordBytes;
      const slot = 2 * slots[i];
      if (slot >= 0 && aborted) {
        latest[slot] ||= tape.abortedLink(endOffset + i) + 1;
        previous = latest[slot] - 1;
      } else if (slot >= 0) {
        previous = latest[slot] - 1;
        const previousBytes = latest[slot + 1] - 1;
        latest[slot] = endOffset + i + 1;
        latest[slot + 1] = isValue ? recordBytes + 1 : 0;
        if (previousBytes >= 0 && superseded.add(previous)) {
          size |= tape.SUPERSEDES_VALUE;
          supersededBytes += previousBytes;
          keys--;
          if (previous < this.removedBelow)
            for (const { census } of this.replicas) census.regain(previous, previousBytes);
        }
      }
      words[at + tape.OFFSET] = endOffset + i;
      words[at + tape.SIZE] = size;
      words[at + tape.PREVIOUS] = previous;
    }
    const counts = !aborted && !marker;
    if (counts) {
      this.liveKeys += keys;
      this.liveBytes += bytes - tombstoneBytes - keylessBytes - supersededBytes;
      this.hasKeyless ||= keylessBytes > 0;
    }
    encoded.bytes = this.headerBytes + bytes;
    encoded.records = marker ? 0 : count;
    encoded.recordBytes = marker ? 0 : bytes;
    encoded.tombstoneBytes = tombstoneBytes;
    encoded.keylessBytes = counts ? keylessBytes : 0;
    encoded.supersededBytes = supersededBytes;
  }

  /** The deltas take their room as sent, even where the broker then stamps the batch with its arrival time. */
  private encodeTimestamps({ count, sizes, timestampsMs }: Batch, { stamped, recordWords }: Style): void {
    for (let i = 0; i < count; i++) {
      const bytes = sizes[i] & tape.SIZE_MASK;
      if (this.headerBytes > 0) this.encoded.bytes += restampedBytes(bytes, timestampsMs[i] - timestampsMs[0]) - bytes;
      if (stamped)
        tape.writeTime(this.encoded.words, tape.HEADER_WORDS + i * recordWords + tape.TIMESTAMP, timestampsMs[i]);
    }
  }
}
