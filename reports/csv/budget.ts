/** budget.csv: the disk to buy, period by period. */
import { greatest, range } from "d3-array";
import { DAY_MS } from "../../sim/engine/time.js";
import type { RunResult } from "../../sim/result.js";
import { highest, secondsOf } from "../figures.js";
import { samplesWithin } from "../thinning.js";
import { utcTime } from "./samples.js";
import { csvTable } from "./table.js";

const MONTH_MS = 30 * DAY_MS;

export function budgetCsv(run: RunResult): Iterable<string> {
  const { scenario } = run;
  const { brokers, utilisation } = scenario.cluster;
  const [period, periodMs] = scenario.durationMs > 2 * MONTH_MS ? ["month", MONTH_MS] : ["day", DAY_MS];
  // The worst broker to lose holds as much as the fullest, and the others share its replicas evenly.
  const afterLoss = brokers.length / Math.max(1, brokers.length - 1);
  const toBuy = (brokerBytes: number) => Math.ceil((brokerBytes * afterLoss) / utilisation);
  return csvTable<ReturnType<typeof peaksBetween>>(
    {
      [period]: (row) => row.fromMs / periodMs + 1,
      from_s: (row) => secondsOf(row.fromMs),
      until_s: (row) => secondsOf(row.untilMs),
      time: (row) => utcTime(scenario, row.fromMs),
      cluster_peak_bytes: (row) => row.clusterBytes,
      fullest_broker: (row) => row.fullest.id,
      fullest_broker_peak_bytes: (row) => row.fullest.bytes,
      utilisation_share: () => utilisation,
      disk_to_buy_per_broker_bytes: (row) => toBuy(row.fullest.bytes),
      disk_to_buy_cluster_bytes: (row) => toBuy(row.fullest.bytes) * brokers.length,
    },
    () =>
      range(0, scenario.durationMs, periodMs).map((fromMs) =>
        peaksBetween(run, fromMs, Math.min(fromMs + periodMs, scenario.durationMs)),
      ),
  );
}

function peaksBetween({ series }: RunResult, fromMs: number, untilMs: number) {
  const [first, last] = samplesWithin(series.timeMs, fromMs, untilMs);
  const peak = (peaks: Float64Array) => highest(peaks.subarray(first, last + 1));
  const brokers = series.brokers.map(({ id, peakDiskBytes }) => ({ id, bytes: peak(peakDiskBytes) }));
  const fullest = greatest(brokers, ({ bytes }) => bytes) ?? brokers[0];
  return { fromMs, untilMs, clusterBytes: peak(series.cluster.peakDiskBytes), fullest };
}
