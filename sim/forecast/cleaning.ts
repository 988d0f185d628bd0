import { pairs } from "d3-array";
import { apportion, clamp, reach } from "../engine/numbers.js";
import type { KeyMap, PassTerms, Rewritten } from "../log/contents.js";
import type { Log } from "../log/log.js";
import type { Cleaned } from "../writers/opening.js";
import { varintBytes } from "../writers/record-bytes.js";
import { Count, type Lane } from "./lane.js";
import { bytesPerIndexEntry, type ForecastPartition } from "./partition.js";
import { type Cleaning, cleaningOf, ForecastSegment, type Thinning, UNCLEANED, WHOLE } from "./segment.js";
import { Survivors, stampedShare } from "./survivors.js";

/** A finished pass: what it cleaned up to, what the one before it had left, and when its delete horizon falls. */
interface Stamp {
  horizonMs: number;
  endMs: number;
  previous: Thinning;
}

const scratch = new Survivors();

/** One replica's passes, in expected values. */
export class ForecastCleaning {
  private stamps: Stamp[] = [];
  /** What the last finished pass left. */
  private left = WHOLE;
  private current: Cleaning = UNCLEANED;
  /** The share of each lane's surviving values whose batch had a tombstone when a pass first met it. */
  private readonly stampedShares = new Map<Lane, number>();
  private readonly count = new Count();

  constructor(
    private readonly log: Log<ForecastSegment>,
    private readonly partition: ForecastPartition,
  ) {}

  /** Takes over from the passes before the run, and gives the whole bytes that they left, merged into full segments. */
  open(cleaned: Cleaned, wholeBytes: number): ForecastSegment[] {
    const { opening, settings } = this.log;
    const { untilMs, earlierMs } = cleaned;
    const { minLagMs = 0, tombstoneMs = 0 } = settings.keyed ?? {};
    this.current = cleaningOf(cleaned);
    const lingerMs = untilMs - this.current.tombstonesGoneMs;
    const leftAt = (horizonMs: number) => ({ horizonMs, tombstonesGoneMs: horizonMs - lingerMs });
    this.left = leftAt(untilMs);
    this.stamps = pairs([...earlierMs, untilMs], (previousEndMs, endMs) => {
      return { horizonMs: endMs + minLagMs + tombstoneMs, endMs, previous: leftAt(previousEndMs) };
    });
    for (const lane of this.partition.lanes) this.stampedShares.set(lane, stampedShare(lane));
    const kept = (fromMs: number, toMs: number) =>
      this.survivors(fromMs, toMs, this.current, varintBytes(tombstoneMs) - 1);
    const segments: ForecastSegment[] = [];
    const several = cleaned.bytes > settings.segmentBytes;
    let recordBytes = several ? cleaned.bytes / kept(opening.fromMs, untilMs).records : 0;
    for (let { fromMs } = opening; fromMs < untilMs; ) {
      const fullMs = several ? this.endOf(fromMs, Math.max(1, settings.segmentBytes / recordBytes)) : untilMs;
      const toMs = Math.min(untilMs, Math.max(fullMs, fromMs + 1, cleaned.keptFromMs));
      const segment = new ForecastSegment(fromMs, this.partition.recordsBy(fromMs));
      segment.add(kept(fromMs, toMs), 1);
      segment.cleaning = this.current;
      segment.lastAppendMs = toMs;
      segments.push(segment);
      if (segment.records >= 1) recordBytes = segment.bytes / segment.records;
      fromMs = toMs;
    }
    const sizes = apportion(
      segments.map(({ bytes }) => bytes),
      wholeBytes,
    );
    for (const [at, segment] of segments.entries()) segment.bytes = sizes[at];
    return segments;
  }

  mapKeys(fromMs: number, first: ForecastSegment, end: ForecastSegment, capacity: number): KeyMap {
    const { partition } = this;
    // A copied replica is all dirty, though its original's passes have thinned it.
    const thinnedMs = first.cleaning.horizonMs;
    const keysUpTo = (ms: number) => {
      const { values, tombstones } = partition.latest(fromMs, ms, Math.max(ms, thinnedMs), this.count.clear());
      return values + tombstones;
    };
    const fullMs = reach(keysUpTo, capacity, capacity * 1e-4, fromMs, end.position);
    const endPosition = Math.min(fullMs, end.position);
    const bytesRead = Math.min(
      end.byteMark - first.byteMark,
      partition.bytesBy(endPosition) - partition.bytesBy(fromMs),
    );
    // What was copied first is not thinned by what its original has cleaned since, until that has been copied too.
    this.begin(fromMs, Math.max(endPosition, Math.min(thinnedMs, this.log.head.cleaning.horizonMs)));
    return { endPosition, bytesRead, full: fullMs < end.position };
  }

  /** What another replica's passes had removed from a copied segment must not come back with this one's. */
  inherit({ tombstonesGoneMs, markersGone }: Cleaning): void {
    if (tombstonesGoneMs > this.current.tombstonesGoneMs)
      this.current = { ...this.current, tombstonesGoneMs, markersGone };
  }

  /** What another replica's segment holds from a time on. */
  restOf(segment: ForecastSegment, fromMs: number): ForecastSegment {
    const unstarted = new ForecastCleaning(this.log, this.partition);
    return unstarted.rewrite([segment], { horizonMs: segment.cleaning.horizonMs }, fromMs).segment;
  }

  rewrite(
    group: ForecastSegment[],
    pass: Pick<PassTerms, "horizonMs">,
    fromMs = group[0].position,
  ): Rewritten<ForecastSegment> {
    const last = group[group.length - 1];
    const segment = new ForecastSegment(fromMs, group[0].baseOffset);
    let bytesBefore = 0;
    let recordsBefore = 0;
    segment.cleaning = this.current;
    for (const old of group) {
      bytesBefore += old.bytes;
      recordsBefore += old.records;
      segment.firstTimestampMs = Math.min(segment.firstTimestampMs, old.firstTimestampMs);
      segment.maxTimestampMs = Math.max(segment.maxTimestampMs, old.maxTimestampMs);
      if (old.cleaning.horizonMs > segment.cleaning.horizonMs) segment.cleaning = old.cleaning;
    }
    segment.lastAppendMs = last.lastAppendMs;

    const toMs = (last.next ?? last).position;
    const cleanedToMs = clamp(segment.cleaning.horizonMs, fromMs, toMs);
    // Older records got their horizon in an earlier pass, when they were about as old as this pass's are now.
    const stampBytes = varintBytes(pass.horizonMs - Math.max(cleanedToMs, this.left.horizonMs)) - 1;
    const survivors = this.survivors(fromMs, cleanedToMs, segment.cleaning, stampBytes);
    if (cleanedToMs < toMs) this.partition.addWritten(survivors, cleanedToMs, toMs);
    segment.add(survivors, 1);
    // Rounding must not break a tie, since equal segments put the dirty ratio exactly on its threshold. Nor may it keep
    // a last byte: only empty segments can be merged across any span of offsets.
    const isSame = segment.bytes >= 1 && Math.abs(segment.bytes - bytesBefore) <= group.length;
    segment.bytes = isSame ? bytesBefore : Math.round(segment.bytes);
    const removed = recordsBefore - segment.records >= 0.5;
    return { segment, removedUpToMs: removed ? Math.min(cleanedToMs, last.lastAppendMs) : Number.NEGATIVE_INFINITY };
  }

  finished({ horizonMs, endPosition }: PassTerms): void {
    if (this.partition.lanes.some(({ flow }) => flow.tombstones || flow.writer.transactions))
      this.stamps.push({ horizonMs, endMs: endPosition, previous: this.left });
    this.left = { horizonMs: endPosition, tombstonesGoneMs: this.current.tombstonesGoneMs };
  }

  private survivors(fromMs: number, toMs: number, cleaning: Cleaning, stampBytes: number): Survivors {
    const survivors = scratch.clear();
    for (const lane of this.partition.lanes)
      if (lane.keyed && lane.fromMs < toMs && lane.untilMs > fromMs)
        survivors.addLane(lane, fromMs, toMs, cleaning, stampBytes, this.stampedShares.get(lane));
    if (survivors.batches > 0) {
      const spacing = bytesPerIndexEntry(survivors.bytes / survivors.batches, this.log.settings.indexIntervalBytes);
      survivors.offsetEntries = survivors.bytes / spacing;
      survivors.timeEntries = survivors.offsetEntries + Math.min(1, survivors.batches);
    }
    return survivors;
  }

  /** Where a segment of existing data ends if it has so many records. */
  private endOf(fromMs: number, records: number): number {
    const { horizonMs, tombstonesGoneMs } = this.current;
    const latest = (startMs: number, ms: number) => this.partition.latest(startMs, ms, horizonMs, this.count.clear());
    const keptBy = (ms: number) =>
      latest(fromMs, ms).values + latest(Math.max(fromMs, tombstonesGoneMs), ms).tombstones;
    return Math.min(horizonMs, reach(keptBy, records, records / 100, fromMs, horizonMs));
  }

  private begin(fromMs: number, horizonMs: number): void {
    let { tombstonesGoneMs, markersGone } = this.current;
    const { now } = this.log.clock;
    const waiting = this.stamps.findIndex((stamp) => stamp.horizonMs > now);
    for (const stamp of this.stamps.splice(0, waiting < 0 ? this.stamps.length : waiting)) {
      tombstonesGoneMs = Math.max(tombstonesGoneMs, stamp.endMs);
      // One pass empties a transaction, and only the next sees that and stamps its marker.
      if (stamp.previous.horizonMs > markersGone.horizonMs) markersGone = stamp.previous;
    }
    this.current = { horizonMs, tombstonesGoneMs, markersGone, markersStamped: this.left };
    for (const lane of this.partition.lanes) {
      const written = lane.flow.tombstones && lane.recordsBy(horizonMs) - lane.recordsBy(fromMs);
      if (!written) continue;
      const { tombstones } = lane.addLatest(this.count.clear(), fromMs, horizonMs, horizonMs);
      this.stampedShares.set(lane, stampedShare(lane, tombstones / written));
    }
  }
}
