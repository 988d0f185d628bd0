import { SAMPLE_WIDTH, Sampled } from "../../model/part.js";
import type { Replica } from "../replica.js";
import type { StreamState } from "../stream.js";
import { ByteSplit } from "./byte-split.js";

const split = new ByteSplit();

/** Fills one stream's rows by counting its segments, apart from the tracks that the judge adds up. */
export class StreamSampler {
  readonly cells: Float64Array;
  /** By partition. The oldest record only ever gets younger, so an earlier answer often rules a partition out. */
  private readonly oldestMs = new Map<number, number>();

  private shortestWindowMs = Number.POSITIVE_INFINITY;

  constructor(
    private readonly stream: StreamState,
    rows: number,
  ) {
    this.cells = new Float64Array(rows * SAMPLE_WIDTH);
    const afterRemoval = ({ log }: Replica) => {
      if (stream.clock.now >= 0) this.shortestWindowMs = Math.min(this.shortestWindowMs, log.replayWindowMs);
    };
    stream.observers.add({ afterRemoval });
  }

  sample(row: number): void {
    const { stream, cells } = this;
    const at = row * SAMPLE_WIDTH;
    cells[at + Sampled.replayWindowMs] = Number.POSITIVE_INFINITY;
    let oldestMs = stream.clock.now;
    for (const replica of stream.dropped) this.addTotals(at, replica);
    for (const { replicas } of stream.partitions.values()) {
      // Between passes a partition's replicas are mostly in one state, which is then counted once.
      for (let i = 0, copies = 0, firstCopies = 0; i < replicas.length; i++) {
        const replica = replicas[i];
        copies += replica.copies;
        firstCopies += replica.firstCopies;
        this.addTotals(at, replica);
        if (i + 1 < replicas.length && sameState(replica, replicas[i + 1])) continue;
        this.count(at, replica, copies, firstCopies);
        if (firstCopies > 0) oldestMs = this.older(replica, oldestMs);
        copies = 0;
        firstCopies = 0;
      }
    }
    cells[at + Sampled.oldestRecordMs] = stream.clock.now - oldestMs;
    cells[at + Sampled.shortestReplayWindowMs] = Math.min(this.shortestWindowMs, cells[at + Sampled.replayWindowMs]);
    this.shortestWindowMs = Number.POSITIVE_INFINITY;
  }

  private addTotals(at: number, { log, copies }: Replica): void {
    const { cells } = this;
    cells[at + Sampled.pendingBytes] += copies * log.disk.pendingBytes;
    cells[at + Sampled.writtenBytes] += copies * log.writtenBytes;
    cells[at + Sampled.reclaimedBytes] += copies * log.disk.reclaimedBytes;
    cells[at + Sampled.freedBytes] += copies * log.disk.freedBytes;
    cells[at + Sampled.passes] += copies * log.passes;
  }

  private count(at: number, { log, remote }: Replica, copies: number, firstCopies: number): void {
    const { cells } = this;
    const { census, closed, active } = log;
    split.of(log);
    cells[at + Sampled.logBytes] += copies * log.bytes;
    cells[at + Sampled.liveBytes] += copies * split.live;
    cells[at + Sampled.supersededBytes] += copies * split.superseded;
    cells[at + Sampled.tombstoneBytes] += copies * split.tombstones;
    cells[at + Sampled.overheadBytes] += copies * split.overhead;
    cells[at + Sampled.indexBytes] += copies * log.indexBytes;
    cells[at + Sampled.activeBytes] += copies * active.bytes;
    cells[at + Sampled.segments] += copies * (log.closedSegments + 1);
    if (log.written)
      cells[at + Sampled.replayWindowMs] = Math.min(cells[at + Sampled.replayWindowMs], log.replayWindowMs);
    if (firstCopies === 0) return;
    cells[at + Sampled.records] += firstCopies * (closed.records + active.records);
    cells[at + Sampled.liveKeys] += firstCopies * census.liveKeys();
    cells[at + Sampled.lostKeys] += firstCopies * census.lostKeys("ever");
    cells[at + Sampled.remoteBytes] += firstCopies * (remote?.bytes ?? 0);
  }

  private older({ log }: Replica, thanMs: number): number {
    if ((this.oldestMs.get(log.partition) ?? Number.NEGATIVE_INFINITY) >= thanMs) return thanMs;
    const oldestMs = Math.min(log.census.oldestRecordMs(), log.clock.now);
    this.oldestMs.set(log.partition, oldestMs);
    return Math.min(thanMs, oldestMs);
  }
}

function sameState({ log: a, remote }: Replica, { log: b }: Replica): boolean {
  return (
    a.opening === b.opening &&
    a.closed.bytes === b.closed.bytes &&
    a.closedSegments === b.closedSegments &&
    a.start === b.start &&
    a.removedUpToMs === b.removedUpToMs &&
    a.active.position === b.active.position &&
    a.written &&
    b.written &&
    !remote
  );
}
