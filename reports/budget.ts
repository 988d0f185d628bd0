/** The disk to buy, period by period, and what it costs. docs/reports.md has the method. */
import { greatest, max, range, rollup, sum } from "d3-array";
import { DAY_MS } from "../sim/engine/time.js";
import type { RunResult } from "../sim/model/result.js";
import { utcTime } from "./csv/samples.js";
import { disksOf, highest, secondsOf, totalOf } from "./figures.js";
import { layoutSteps } from "./layouts.js";
import { extremes } from "./thinning.js";

const MONTH_MS = 30 * DAY_MS;
const PRICED_BYTES = 1e9;
/** A sum of many curves does not come back to exactly zero. */
const EMPTY_BYTES = 1e6;

/** The rows of budget.csv. */
export function budgetRows(run: RunResult) {
  const { scenario, series } = run;
  const { utilisation, prices = {} } = scenario.cluster;
  const [period, periodMs] = scenario.durationMs > 2 * MONTH_MS ? ["month", MONTH_MS] : ["day", DAY_MS];
  const edgesMs = [...range(0, scenario.durationMs, periodMs), scenario.durationMs];
  const peaksOf = (values: Float64Array) => {
    const [atZero, first, ...later] = extremes(series.timeMs, values, edgesMs);
    return [Math.max(atZero, first), ...later];
  };
  const disks = disksOf(run).map((disk) => ({ ...disk, peaks: peaksOf(disk.peakDiskBytes) }));
  const brokers = scenario.cluster.brokers.map((broker, index) => ({
    ...broker,
    peaks: peaksOf(series.brokers[index].peakDiskBytes),
    disks: disks.filter((disk) => disk.broker === broker.id),
  }));
  const remotePeaks = prices.remote === undefined ? [] : peaksOf(totalOf(series.streams, "remoteBytes"));
  const steps = layoutSteps(scenario);

  return peaksOf(series.cluster.peakDiskBytes).map((clusterBytes, at) => {
    const [fromMs, untilMs] = [edgesMs[at], edgesMs[at + 1]];
    const [first, during] = [
      steps.findLast(({ atMs }) => atMs <= fromMs),
      steps.filter(({ atMs }) => atMs > fromMs && atMs < untilMs),
    ];
    const drainedAt = (id: number) => [first, ...during].map((step) => step?.drained.includes(id));
    const present = brokers
      .filter((broker) => (broker.fromMs ?? 0) < untilMs)
      .filter(({ id, peaks, otherBytes }) => peaks[at] > otherBytes + EMPTY_BYTES || !drainedAt(id).every(Boolean));
    const steady = present.filter((broker) => (broker.fromMs ?? 0) <= fromMs && !drainedAt(broker.id).some(Boolean));
    const fullest = greatest(present, ({ peaks }) => peaks[at]) ?? brokers[0];
    // Room to lose the fullest broker: those that serve all through the period share its bytes evenly, as do their disks.
    const sharing = Math.max(2, steady.length);
    const fullestAfterLoss = fullest.peaks[at] * (present.length < 2 ? 1 : sharing / (sharing - 1));
    const takenBytes = fullestAfterLoss - fullest.peaks[at];
    const bySize = rollup(
      present.flatMap(({ disks }) =>
        disks.map((disk) => ({ disk, bytes: disk.peaks[at] + takenBytes / disks.length })),
      ),
      (alike) => Math.ceil(highest(alike.map(({ bytes }) => bytes)) / utilisation),
      ({ disk }) => disk.sizeBytes,
    );
    const toBuy = present.map((broker) => sum(broker.disks, ({ sizeBytes }) => bySize.get(sizeBytes)));
    const fullestDisk = greatest(disks, ({ peaks }) => peaks[at]);
    return {
      [period]: at + 1,
      from_s: secondsOf(fromMs),
      until_s: secondsOf(untilMs),
      time: utcTime(scenario, fromMs),
      cluster_peak_bytes: clusterBytes,
      fullest_broker: fullest.id,
      fullest_broker_peak_bytes: fullest.peaks[at],
      utilisation_share: utilisation,
      disk_to_buy_per_broker_bytes: highest(toBuy),
      disk_to_buy_cluster_bytes: sum(toBuy),
      ...(disks.some(({ dir }) => dir !== undefined) && {
        fullest_dir_broker: fullestDisk?.broker,
        fullest_dir: fullestDisk?.dir,
        fullest_dir_peak_bytes: fullestDisk?.peaks[at],
        disk_to_buy_per_dir_bytes: max(bySize.values()),
      }),
      ...(prices.disk !== undefined && { disk_cost_per_month: money(sum(toBuy), prices.disk) }),
      ...(prices.remote !== undefined && {
        remote_peak_bytes: remotePeaks[at],
        remote_cost_per_month: money(remotePeaks[at], prices.remote),
      }),
    };
  });
}

/** What a run has come to cost by its end, for each price that is stated. */
export function monthlyCosts(run: RunResult) {
  const rows = run.scenario.cluster.prices ? budgetRows(run) : [];
  // A last period that is cut short may hold none of the peaks, so the one before it counts too.
  const last = rows.filter((row) => row.until_s > secondsOf(run.scenario.durationMs) - rows[0].until_s);
  const [disk, remote] = [max(last, (row) => row.disk_cost_per_month), max(last, (row) => row.remote_cost_per_month)];
  return {
    ...(disk !== undefined && { disk_cost_per_month: disk }),
    ...(remote !== undefined && { remote_cost_per_month: remote }),
  };
}

function money(bytes: number, price: number): number {
  return Number(((price * bytes) / PRICED_BYTES).toFixed(2));
}
