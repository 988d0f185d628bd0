/** What a pass leaves of a lane's records: their bytes, the headers of the batches that hold them, and markers. */
import { clamp } from "../engine/numbers.js";
import { Tally } from "../log/segment.js";
import { thinningFactor } from "../writers/compression.js";
import { BATCH_HEADER_BYTES, MARKER_BYTES, tombstoneShare } from "../writers/record-bytes.js";
import { Count, type Lane } from "./lane.js";
import type { Cleaning, Thinning } from "./segment.js";

const scratch = new Count();

export class Survivors extends Tally {
  batches = 0;

  override clear(): this {
    this.batches = 0;
    return super.clear();
  }

  /**
   * Adds a range that ends at or before the cleaning's horizon. `stampBytes` is what a delete horizon adds to a record,
   * and `stampedShare` the share of the lane's values that sit in a batch with one.
   */
  addLane(lane: Lane, fromMs: number, toMs: number, cleaning: Cleaning, stampBytes = 0, stampedShare = 0): void {
    const { horizonMs, tombstonesGoneMs } = cleaning;
    const firstMs = lane.within(
      Math.max(fromMs, lane.survival.earliestMs?.(Math.min(horizonMs, lane.untilMs)) ?? fromMs),
    );
    const lastMs = lane.within(toMs);
    const splitMs = lane.flow.tombstones ? Math.min(lastMs, Math.max(firstMs, tombstonesGoneMs)) : firstMs;
    this.addRange(lane, firstMs, splitMs, horizonMs, false, stampBytes, stampedShare);
    this.addRange(lane, splitMs, lastMs, horizonMs, true, stampBytes, stampedShare);
    if (lane.flow.formatOverhead) this.addMarkers(lane, fromMs, toMs, cleaning, stampBytes);
  }

  private addMarkers(lane: Lane, fromMs: number, toMs: number, cleaning: Cleaning, stampBytes: number): void {
    const { transactions, batch } = lane.flow.writer;
    if (!transactions) return;
    const size = transactions.batches * batch;
    const writtenBy = (ms: number) => (lane.recordsBy(ms) - lane.recordsBy(fromMs)) / size / (1 - transactions.aborted);
    const emptiedBy = ({ horizonMs, tombstonesGoneMs }: Thinning) => {
      const untilMs = Math.min(toMs, horizonMs);
      if (untilMs <= fromMs) return 0;
      const holding = (startMs: number, endMs: number, withTombstones: boolean) => {
        const latest = endMs > startMs ? kept(lane, startMs, endMs, horizonMs, withTombstones) : 0;
        return spread(lane, startMs, endMs, horizonMs, withTombstones, latest, size, 0).groups;
      };
      const splitMs = lane.flow.tombstones ? clamp(tombstonesGoneMs, fromMs, untilMs) : fromMs;
      return writtenBy(untilMs) - holding(fromMs, splitMs, false) - holding(splitMs, untilMs, true);
    };
    const gone = emptiedBy(cleaning.markersGone);
    this.addOverhead(writtenBy(toMs) - gone, MARKER_BYTES);
    const stamps = stampBytes * Math.max(0, emptiedBy(cleaning.markersStamped) - gone);
    this.overheadBytes += stamps;
    this.bytes += stamps;
  }

  private addRange(
    lane: Lane,
    fromMs: number,
    toMs: number,
    horizonMs: number,
    withTombstones: boolean,
    stampBytes: number,
    stampedShare: number,
  ): void {
    const records = toMs > fromMs ? kept(lane, fromMs, toMs, horizonMs, withTombstones) : 0;
    if (records <= 0) return;
    const { flow } = lane;
    const { values, valueBytes } = scratch;
    const tombstoneBytes = (records - values) * flow.tombstoneBytes;
    const recordBytes = valueBytes + tombstoneBytes;
    const { batch, compression } = flow.writer;
    const { groups, thinning } = spread(
      lane,
      fromMs,
      toMs,
      horizonMs,
      withTombstones,
      records,
      batch,
      recordBytes / records,
    );
    const stamps =
      flow.formatOverhead && compression === 1 ? stampBytes * (values * stampedShare + records - values) : 0;
    this.records += records;
    this.recordBytes += recordBytes;
    this.tombstoneBytes += tombstoneBytes;
    this.bytes += recordBytes * thinning + stamps;
    if (flow.formatOverhead) this.addOverhead(groups, BATCH_HEADER_BYTES);
  }

  private addOverhead(batches: number, bytesEach: number): void {
    this.batches += batches;
    this.overheadBytes += batches * bytesEach;
    this.bytes += batches * bytesEach;
  }
}

/** The share of a lane's values that are in a batch with a tombstone, given the share of its records that are such. */
export function stampedShare({ flow }: Lane, tombstones = flow.tombstones && tombstoneShare(flow.writer)): number {
  return 1 - Math.max(0, 1 - tombstones) ** (flow.writer.batch - 1);
}

function kept(lane: Lane, fromMs: number, toMs: number, horizonMs: number, withTombstones: boolean): number {
  lane.addLatest(scratch.clear(), fromMs, toMs, horizonMs);
  return scratch.values + (withTombstones ? scratch.tombstones : 0);
}

/**
 * How many groups of `size` consecutive records hold one of a range's survivors, and by what factor thin batches
 * swell. A group whose records each survive with probability s stays with probability 1 - (1 - s)^size; since s falls
 * with age, the range is taken in pieces that grow with age.
 */
function spread(
  lane: Lane,
  fromMs: number,
  toMs: number,
  horizonMs: number,
  withTombstones: boolean,
  survivors: number,
  size: number,
  meanBytes: number,
): { groups: number; thinning: number } {
  if (size === 1 || survivors <= 0) return { groups: survivors, thinning: 1 };
  const { compression } = lane.flow.writer;
  let writtenBefore = lane.recordsBy(toMs);
  const writtenAtStart = lane.recordsBy(fromMs);
  const density = survivors / (writtenBefore - writtenAtStart);
  let leastMs = Math.max(1, (toMs - fromMs) * (density > 0.9 ? 1 : density / 2));
  if (lane.survival.even && lane.purges.length === 0) leastMs = Number.POSITIVE_INFINITY;
  const intactMs = lane.survival.intactFromMs?.(horizonMs) ?? toMs;
  let groups = 0;
  let swollen = 0;
  for (let untilMs = toMs, left = survivors; untilMs > fromMs; ) {
    const agedMs = untilMs - Math.max(leastMs, (horizonMs - untilMs) / 2);
    const startMs = Math.max(fromMs, intactMs < untilMs ? intactMs : agedMs);
    const last = startMs === fromMs;
    const here = last ? left : Math.min(left, kept(lane, startMs, untilMs, horizonMs, withTombstones));
    const writtenByStart = last ? writtenAtStart : lane.recordsBy(startMs);
    const written = Math.max(here, writtenBefore - writtenByStart);
    if (here > 0) {
      const known =
        untilMs <= intactMs ? lane.survival.holdingShare?.(size, here / written, withTombstones) : undefined;
      const holding = (written / size) * (known ?? -Math.expm1(size * Math.log1p(-here / written)));
      groups += holding;
      swollen += here * thinningFactor(compression, size * meanBytes, (here / holding) * meanBytes);
    }
    left -= here;
    // Once survivors are so sparse that each has a group to itself, or so few, the rest is one piece.
    if (here * size < 0.05 * written || left < 0.003 * survivors) leastMs = Number.POSITIVE_INFINITY;
    untilMs = startMs;
    writtenBefore = writtenByStart;
  }
  return { groups, thinning: swollen / survivors };
}
