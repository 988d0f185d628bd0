import { reach } from "../engine/numbers.js";
import type { Tally } from "../log/segment.js";
import type { Flow } from "../writers/flow.js";
import type { Cohort } from "../writers/key-space.js";
import type { Opening } from "../writers/opening.js";
import { Count, Lane, type Purge } from "./lane.js";
import { sharedKeysOf } from "./shared-keys.js";
import { everything, stockSurvival, survivalOf } from "./survival.js";

/** A batch gets index entries once more than the interval has been written since the last. */
export function bytesPerIndexEntry(batchBytes: number, intervalBytes: number): number {
  return batchBytes * (Math.floor(intervalBytes / batchBytes) + 1);
}

/** All that is written to one partition, which its replicas share. Positions are times. */
export class ForecastPartition {
  readonly lanes: Lane[] = [];
  /** Nothing in it is ever superseded, deleted or aborted. */
  keepsAll: boolean;
  /** It has only records with no key, and none is aborted. */
  readonly keyless: boolean;
  /** What was live at the last time asked, since a sample asks once for each replica. */
  private readonly live = { fromMs: Number.NaN, atMs: Number.NaN, count: new Count() };

  constructor(
    cohorts: Cohort[],
    opening: Pick<Opening, "stocks" | "tailFromMs">,
    readonly indexEntriesPerByte: (flow: Flow) => number,
  ) {
    const lasting = ({ writer, lastingKeysPerRecord }: Flow) => lastingKeysPerRecord === 1 && !writer.transactions;
    this.keyless = cohorts.every(({ space }) => !space.keyed && !space.flows[0].writer.transactions);
    this.keepsAll = cohorts.every(({ space }) => space.flows.every(lasting));
    for (const stock of opening.stocks) {
      const { firstMs, lastMs } = stock.flow.records.knots;
      const survival = stockSurvival(stock, opening.tailFromMs, sharedKeysOf(stock.cohort.space));
      this.lanes.push(new Lane(stock.flow, stock.records, firstMs, lastMs, survival, stock.cohort.untilMs));
    }
    for (const cohort of cohorts)
      for (const [writer, flow] of cohort.space.flows.entries()) {
        const [share, fromMs] = [cohort.shares[writer], Math.max(cohort.fromMs, opening.tailFromMs)];
        const survival = survivalOf(cohort, writer, sharedKeysOf(cohort.space));
        if (share > 0) this.lanes.push(new Lane(flow, share, fromMs, cohort.untilMs, survival, cohort.untilMs));
      }
  }

  bytesBy(ms: number): number {
    let bytes = 0;
    for (const lane of this.lanes) bytes += lane.bytesBy(ms);
    return bytes;
  }

  recordsBy(ms: number): number {
    let records = 0;
    for (const lane of this.lanes) records += lane.recordsBy(ms);
    return records;
  }

  keyedValuesBetween(fromMs: number, toMs: number): number {
    let values = 0;
    for (const lane of this.lanes) if (lane.keyed) values += lane.valuesBetween(fromMs, toMs);
    return values;
  }

  /** When so many bytes will have been written in all, given a time by which they have not. */
  timeAtBytes(bytes: number, afterMs: number, endMs: number): number {
    let writing: Lane | undefined;
    let finished = 0;
    for (const lane of this.lanes) {
      if (Math.min(lane.untilMs, lane.flow.endMs) <= afterMs) finished += lane.bytesBy(afterMs);
      else if (writing) return reach((ms) => this.bytesBy(ms), bytes, 0.5, afterMs, endMs);
      else writing = lane;
    }
    return writing?.timeAtBytes(bytes - finished) ?? Number.POSITIVE_INFINITY;
  }

  /** Adds a range as it was written. */
  addWritten(tally: Tally, fromMs: number, toMs: number): void {
    for (const lane of this.lanes) {
      if (toMs <= lane.fromMs || fromMs >= lane.untilMs) continue;
      const { flow } = lane;
      const retried = 1 / (1 - (flow.writer.transactions?.aborted ?? 0));
      const writtenBefore = lane.recordsBy(fromMs);
      const written = lane.recordsBy(toMs) - writtenBefore;
      const records = retried * written;
      const tombstones = retried * lane.tombstonesBetween(fromMs, toMs);
      const bytes = lane.bytesPerRecord * written || lane.bytesBy(toMs) - lane.bytesBy(fromMs);
      const recordBytes = (records - tombstones) * flow.valueBytes + tombstones * flow.tombstoneBytes;
      const entries = bytes * this.indexEntriesPerByte(flow);
      tally.bytes += bytes;
      tally.records += records;
      tally.recordBytes += recordBytes;
      tally.tombstoneBytes += tombstones * flow.tombstoneBytes;
      tally.overheadBytes += bytes - recordBytes;
      tally.offsetEntries += entries;
      tally.timeEntries += entries;
    }
  }

  /** The keyed records of a range that are their key's latest at a horizon. Keyless ones count only as bytes. */
  latest(fromMs: number, toMs: number, horizonMs: number, count = new Count()): Count {
    for (const lane of this.lanes) {
      const { values } = count;
      lane.addLatest(count, fromMs, toMs, horizonMs);
      if (!lane.keyed) count.values = values;
    }
    return count;
  }

  liveSince(fromMs: number, nowMs: number): Count {
    const { live } = this;
    if (live.fromMs !== fromMs || live.atMs !== nowMs) this.latest(fromMs, nowMs, nowMs, live.count.clear());
    live.fromMs = fromMs;
    live.atMs = nowMs;
    return live.count;
  }

  /** Each lane's live keys get their tombstones as one more lane. */
  purge(purge: Purge, startMs: number, tombstonesOf: (flow: Flow) => Flow): void {
    const { atMs, overMs, share } = purge;
    this.keepsAll = false;
    for (const lane of this.lanes.filter(({ keyed }) => keyed)) {
      const keys = share * lane.addLatest(new Count(), startMs, atMs, atMs).values;
      lane.purges.unshift(purge);
      const flow = tombstonesOf(lane.flow);
      if (keys > 0) this.lanes.push(new Lane(flow, keys, atMs, atMs + overMs, everything(flow, keys)));
    }
  }
}
