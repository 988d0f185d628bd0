import { range } from "d3-array";
import { apportion } from "../engine/numbers.js";
import { ByteSplit } from "../log/byte-split.js";
import type { ClusterState } from "../log/cluster.js";
import type { Log } from "../log/log.js";
import type { StreamState } from "../log/stream.js";
import { type Reclaim, type RemovalReason, type Series, type StreamSeries, streamColumns } from "../result.js";
import type { Watch } from "../verdict/watch.js";

const split = new ByteSplit();

/** Records the time series. It only reads the simulation, so the sampling step cannot change what happens. */
export class Sampler {
  readonly series: Series;
  private row = 0;
  private readonly writtenAtZero: number[] = [];
  private readonly busyMsBefore: number[] = [];
  private readonly reclaims = new Map<string, Reclaim>();

  constructor(
    private readonly cluster: ClusterState,
    private readonly watches: Watch[],
  ) {
    const { durationMs, sampleEveryMs, cluster: settings } = cluster.scenario;
    const timeMs = Float64Array.from([...range(0, durationMs, sampleEveryMs), durationMs]);
    const columns = <Name extends string>(...names: Name[]) =>
      Object.fromEntries(names.map((name) => [name, new Float64Array(timeMs.length)])) as Record<
        Name,
        Float64Array<ArrayBuffer>
      >;
    this.series = {
      timeMs,
      streams: cluster.streams.map(() => columns(...streamColumns)),
      brokers: settings.brokers.map(({ id }) => ({
        id,
        ...columns("diskBytes", "peakDiskBytes", "logBytes", "cleanerBusy", "waitingLogs"),
      })),
      cluster: columns("diskBytes", "peakDiskBytes"),
      targets: watches.map(() => columns("value", "worst")),
      reclaims: [],
    };
    for (const stream of cluster.streams)
      stream.observers.push({ released: (log, reason, bytes) => this.noteRelease(log, reason, bytes) });
  }

  /** Fills the next row, whose time the clock has just run through. */
  sample(): void {
    const { cluster, series, row } = this;
    if (row === 0) this.forgetPeaks();
    for (const stream of cluster.streams) this.sampleStream(stream, series.streams[stream.index]);
    for (const [index, columns] of series.brokers.entries()) {
      const { gauge, cleaner } = cluster.brokerOf[index];
      columns.diskBytes[row] = gauge.diskBytes;
      columns.peakDiskBytes[row] = gauge.peakDiskBytes;
      columns.logBytes[row] = gauge.logBytes;
      columns.waitingLogs[row] = cleaner.waitingLogs;
      if (row > 0)
        columns.cleanerBusy[row] = Math.min(
          1,
          (cleaner.busyMs - this.busyMsBefore[index]) / (series.timeMs[row] - series.timeMs[row - 1]),
        );
      this.busyMsBefore[index] = cleaner.busyMs;
    }
    series.cluster.diskBytes[row] = cluster.gauge.diskBytes;
    series.cluster.peakDiskBytes[row] = cluster.gauge.peakDiskBytes;
    for (const [index, watch] of this.watches.entries())
      ({ value: series.targets[index].value[row], worst: series.targets[index].worst[row] } = watch.sample());
    this.forgetPeaks();
    this.reclaims.clear();
    this.row++;
  }

  private forgetPeaks(): void {
    const { gauge, streams, brokers } = this.cluster;
    gauge.forgetPeaks();
    for (const broker of brokers) broker.gauge.forgetPeaks();
    for (const stream of streams) {
      stream.gauge.forgetPeaks();
      if (stream.watchesReplicas) for (const log of stream.logs) log.disk.own?.forgetPeaks();
    }
  }

  private noteRelease({ stream, clock }: Log, reason: RemovalReason, bytes: number): void {
    if (bytes === 0 || this.row === 0) return;
    const key = `${stream.index}${reason}`;
    let reclaim = this.reclaims.get(key);
    if (!reclaim) {
      reclaim = { sample: this.row, stream: stream.index, reason, bytes: 0, firstMs: clock.now, lastMs: clock.now };
      this.reclaims.set(key, reclaim);
      this.series.reclaims.push(reclaim);
    }
    reclaim.bytes += bytes;
    reclaim.lastMs = clock.now;
  }

  private sampleStream(stream: StreamState, columns: StreamSeries): void {
    const { row } = this;
    const { now } = stream.clock;
    let [logBytes, live, superseded, tombstones, overhead, pending, index, active, written, segments] = [
      0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
    ];
    let [records, liveKeys, lostKeys, remote, oldestMs, replayMs] = [0, 0, 0, 0, now, Number.POSITIVE_INFINITY];
    for (const logs of stream.partitions)
      for (const log of logs ?? []) {
        const { copies, firstCopies } = log.replica;
        split.of(log);
        logBytes += copies * log.bytes;
        live += copies * split.live;
        superseded += copies * split.superseded;
        tombstones += copies * split.tombstones;
        overhead += copies * split.overhead;
        pending += copies * log.disk.pendingBytes;
        index += copies * log.indexBytes;
        active += copies * log.active.bytes;
        written += copies * log.contents.writtenBytes();
        segments += copies * (log.closedSegments + 1);
        replayMs = Math.min(replayMs, log.replayWindowMs);
        if (firstCopies === 0) continue;
        records += firstCopies * (log.closed.records + log.active.records);
        liveKeys += firstCopies * log.census.liveKeys();
        lostKeys += firstCopies * log.census.lostKeys("ever");
        remote += firstCopies * (log.remote?.bytes ?? 0);
        oldestMs = Math.min(oldestMs, log.census.oldestRecordMs());
      }
    const whole = (value: number) => Math.max(0, Math.round(value));
    const diskBytes = logBytes + whole(pending) + whole(index);
    this.writtenAtZero[stream.index] ??= written;
    [columns.liveBytes[row], columns.supersededBytes[row], columns.tombstoneBytes[row], columns.overheadBytes[row]] =
      apportion([live, superseded, tombstones, overhead], logBytes);
    columns.diskBytes[row] = diskBytes;
    columns.logBytes[row] = logBytes;
    columns.pendingBytes[row] = whole(pending);
    columns.indexBytes[row] = whole(index);
    columns.activeBytes[row] = active;
    columns.peakLogBytes[row] = Math.max(logBytes, stream.gauge.fallenFromLogBytes);
    columns.peakDiskBytes[row] = Math.max(diskBytes, stream.gauge.fallenFromDiskBytes);
    columns.writtenBytes[row] = written - this.writtenAtZero[stream.index];
    columns.reclaimedBytes[row] = stream.totals.reclaimedBytes;
    columns.freedBytes[row] = stream.totals.freedBytes;
    columns.segments[row] = segments;
    columns.passes[row] = stream.totals.passes;
    columns.records[row] = whole(records);
    columns.liveKeys[row] = whole(liveKeys);
    columns.lostKeys[row] = whole(lostKeys);
    columns.remoteBytes[row] = remote;
    columns.replayWindowMs[row] = whole(replayMs);
    columns.oldestRecordMs[row] = whole(now - oldestMs);
  }
}
