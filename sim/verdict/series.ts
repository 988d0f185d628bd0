import { max, min, sum } from "d3-array";
import { type PartRecord, SAMPLE_WIDTH, Sampled, type Samples } from "../model/part.js";
import { type Reclaim, type Series, type StreamSeries, streamColumns, type TargetSeries } from "../model/result.js";
import { type Scenario, sampleTimes, type Target } from "../model/scenario.js";
import type { Place, Places } from "./places.js";
import type { SizeRows } from "./running-sum.js";

/** Sums are kept in such parts of a unit. They are then exact, and the same in whichever order the parts come. */
const GRAIN = 256;
const BYTE_KINDS = ["liveBytes", "supersededBytes", "tombstoneBytes", "overheadBytes"] as const;

/** Adds up the parts' samples as they come, since all of them at once could be far larger than the series. */
export class SeriesMaker {
  readonly timeMs: Float64Array;
  private readonly streams: Float64Array[] = [];
  private readonly rest: Omit<Samples, "streams">[] = [];

  constructor(private readonly scenario: Scenario) {
    this.timeMs = sampleTimes(scenario);
  }

  take(part: number, { streams }: PartRecord, { streams: cells, ...rest }: Samples): void {
    this.rest[part] = rest;
    for (const [at, { stream }] of streams.entries()) this.addRows(stream, cells[at]);
  }

  /** `sized` has, for each size target, the places whose highest it shows. */
  finish(
    places: Places,
    rowsOf: (place: Place) => SizeRows,
    sized: ({ places: Place[]; wholeDisk: boolean } | undefined)[],
  ): Series {
    const { timeMs, scenario } = this;
    const diskRows = (place: Place) => ({
      diskBytes: rowsOf(place).diskBytes,
      peakDiskBytes: rowsOf(place).peakDiskBytes,
    });
    const cleaners = this.cleaners(places.brokers.length);
    return {
      timeMs,
      streams: places.streams.map((place, index) => this.stream(index, rowsOf(place))),
      brokers: places.brokers.map((place, index) => ({
        id: scenario.cluster.brokers[index].id,
        ...diskRows(place),
        logBytes: rowsOf(place).logBytes,
        ...cleaners[index],
        disks: places.disks[index].map(diskRows),
      })),
      cluster: diskRows(places.cluster),
      targets: sized.map((size, index) =>
        size ? this.sizes(size.places.map(rowsOf), size.wholeDisk) : this.readings(scenario.targets[index], index),
      ),
      reclaims: this.reclaims(),
    };
  }

  private sizes(places: SizeRows[], wholeDisk: boolean): TargetSeries {
    const highest = (name: keyof SizeRows) => this.timeMs.map((_, row) => max(places, (rows) => rows[name][row]) ?? 0);
    return {
      value: highest(wholeDisk ? "diskBytes" : "logBytes"),
      worst: highest(wholeDisk ? "peakDiskBytes" : "peakLogBytes"),
    };
  }

  private stream(index: number, peaks: SizeRows): StreamSeries {
    const { length } = this.timeMs;
    const cells = this.streams[index];
    for (let at = 0; at < cells.length; at++) cells[at] = Math.round(cells[at]) + 0;
    const columns = Object.fromEntries(
      streamColumns.map((name, column) => [name, cells.subarray(column * length, (column + 1) * length)]),
    ) as StreamSeries;
    const kinds = BYTE_KINDS.map((name) => columns[name]);
    const writtenAtZero = columns.writtenBytes[0];
    for (let row = 0; row < length; row++) {
      const logBytes = columns.logBytes[row];
      // The largest kind takes what rounding leaves over.
      let [largest, leftOver] = [kinds[0], logBytes];
      for (const kind of kinds) {
        leftOver -= kind[row];
        if (kind[row] > largest[row]) largest = kind;
      }
      largest[row] += leftOver;
      columns.writtenBytes[row] -= writtenAtZero;
      columns.diskBytes[row] = logBytes + columns.pendingBytes[row] + columns.indexBytes[row];
      // A row's own size is the counted one, which may differ from the added one by rounding.
      const fell = (peak: number, added: number) => (peak > added ? peak : 0);
      columns.peakLogBytes[row] = Math.max(logBytes, fell(peaks.peakLogBytes[row], peaks.logBytes[row]));
      columns.peakDiskBytes[row] = Math.max(
        columns.diskBytes[row],
        fell(peaks.peakDiskBytes[row], peaks.diskBytes[row]),
      );
      columns.replayWindowMs[row] = Math.max(0, columns.replayWindowMs[row]);
      columns.shortestReplayWindowMs[row] = Math.max(0, columns.shortestReplayWindowMs[row]);
    }
    return columns;
  }

  private cleaners(brokers: number): { cleanerBusy: Float64Array; waitingLogs: Float64Array }[] {
    const { timeMs } = this;
    const idle = () => new Float64Array(timeMs.length);
    const all = Array.from({ length: brokers }, () => ({ cleanerBusy: idle(), waitingLogs: idle() }));
    for (const { brokers, busyMs, waitingLogs } of this.rest.flatMap(({ cleaners }) => cleaners)) {
      const cleanerBusy = busyMs.map(
        (ms, row) => row && Math.min(1, (ms - busyMs[row - 1]) / (timeMs[row] - timeMs[row - 1])),
      );
      for (const broker of brokers)
        all[broker] = { cleanerBusy: cleanerBusy.slice(), waitingLogs: waitingLogs.slice() };
    }
    return all;
  }

  /** Of a target on something other than size. */
  private readings({ kind }: Target, index: number): TargetSeries {
    const parts = this.rest.flatMap(({ readings }) => readings[index] ?? []);
    const join =
      kind === "keep-keys"
        ? (values: number[]) => Math.floor(sum(values))
        : kind === "replay"
          ? min<number>
          : max<number>;
    const column = (name: keyof TargetSeries) =>
      this.timeMs.map((_, row) => join(parts.map((part) => part[name][row])) ?? 0);
    return { value: column("value"), worst: column("worst") };
  }

  private reclaims(): Reclaim[] {
    const bySample = Array.from(this.timeMs, () => new Map<string, Reclaim>());
    for (const { reclaims } of this.rest)
      for (const reclaim of reclaims) {
        const name = `${reclaim.stream} ${reclaim.reason}`;
        const known = bySample[reclaim.sample].get(name);
        if (!known) bySample[reclaim.sample].set(name, { ...reclaim });
        else {
          known.bytes += reclaim.bytes;
          known.firstMs = Math.min(known.firstMs, reclaim.firstMs);
          known.lastMs = Math.max(known.lastMs, reclaim.lastMs);
        }
      }
    return bySample.flatMap((own) => [...own.values()].sort((a, b) => a.firstMs - b.firstMs || a.stream - b.stream));
  }

  /** From rows to columns. */
  private addRows(stream: number, cells: Float64Array): void {
    const { length } = this.timeMs;
    const first = !this.streams[stream];
    this.streams[stream] ??= new Float64Array(cells.length);
    const sums = this.streams[stream];
    for (let column = 0; column < SAMPLE_WIDTH; column++)
      for (let row = 0, at = column * length; row < length; row++, at++) {
        const value = cells[row * SAMPLE_WIDTH + column];
        if (column === Sampled.replayWindowMs || column === Sampled.shortestReplayWindowMs)
          sums[at] = first ? value : Math.min(sums[at], value);
        else if (column === Sampled.oldestRecordMs) sums[at] = Math.max(sums[at], value);
        else sums[at] += value < 2 ** 20 ? Math.round(value * GRAIN) / GRAIN : Math.round(value);
      }
  }
}
