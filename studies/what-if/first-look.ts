/** A changed scenario over the chart's span alone, fast enough to follow a control. The full run comes after it. */
import { max, sum } from "d3-array";
import type { RunResult, Series, Verdict } from "../../sim/model/result.js";
import type { Scenario } from "../../sim/model/scenario.js";
import { here } from "../../sim/simulate.js";
import { simulation } from "../../sim/simulation.js";
import { alone, byForecast, lasting } from "../alone.js";

/** With more streams than this, only those that were changed are simulated for a first look. */
const FEW_STREAMS = 8;
const MOST_SAMPLES = 500;

/** Its verdicts say nothing of the time after the run, nor of any guess. */
export function spanOf(scenario: Scenario): RunResult {
  const { durationMs, sampleEveryMs } = scenario;
  const stride = Math.ceil(durationMs / sampleEveryMs / MOST_SAMPLES);
  return sampled({ ...scenario, sampleEveryMs: stride * sampleEveryMs });
}

function sampled(scenario: Scenario): RunResult {
  const { verdicts, streams, warnings, series } = here(simulation(byForecast(scenario), { sampled: true }));
  return { scenario, verdicts, streams, warnings, series: series as Series };
}

/** Indexes. With none it is the cluster. */
interface Place {
  stream?: number;
  broker?: number;
  disk?: number;
}

/** The places whose highest a chart shows, each with its peaks as they were. */
export type Sums = (Place & { peaks: number[] })[];

/** Nothing where the whole scenario is quick to run, or where the chart is of partitions, which have no series. */
export function sumsOf({ scenario, series }: RunResult, verdict: Verdict | undefined): Sums | undefined {
  const target = verdict?.target.kind === "size" ? verdict.target : undefined;
  if (scenario.streams.length <= FEW_STREAMS || target?.scope === "partition") return undefined;
  const { where, over = [] } = verdict?.size ?? {};
  const { brokers } = scenario.cluster;
  const isOne = over.length > 0 || target?.broker !== undefined;
  const onBrokers = brokers.flatMap(({ id, disks }, broker): Place[] => {
    if (isOne && id !== where?.broker) return [];
    if (where?.dir === undefined && !target?.shareOfDisk) return [{ broker }];
    return disks.flatMap(({ dir, sizeBytes = 0 }, disk) => {
      const hasLimit = !target?.shareOfDisk || Math.round(target.shareOfDisk * sizeBytes) === verdict?.limit;
      return (over.length > 0 ? dir === where?.dir : hasLimit) ? { broker, disk } : [];
    });
  });
  const places = target?.scope === "broker" ? onBrokers : [{ stream: target?.stream }];
  return places.map((place) => ({ ...place, peaks: Array.from(peaksAt(series, place)) }));
}

/**
 * The stored sums, with what the change does to each of these streams when it runs alone. That leaves out how streams
 * hold each other up in a cleaner, and that their peaks do not fall together.
 */
export function estimate(sums: Sums, sent: Scenario, changed: Scenario, streams: number[]): number[] {
  const runs = streams.map((stream) => ({
    stream,
    before: aloneOver(sent, sent, stream).series,
    after: aloneOver(sent, changed, stream).series,
  }));
  const curves = sums.map(({ peaks, ...place }) => {
    const own = runs.filter(({ stream }) => stream === (place.stream ?? stream));
    const there = place.stream === undefined ? place : { stream: 0 };
    const pairs = own.map(({ before, after }) => [peaksAt(before, there), peaksAt(after, there)]);
    return peaks.map((bytes, at) => Math.max(0, bytes + sum(pairs, ([before, after]) => after[at] - before[at])));
  });
  return curves[0].map((_, at) => max(curves, (curve) => curve[at]) ?? 0);
}

/** One stream of `scenario`, at the samples of `sent`. */
export function aloneOver({ durationMs, sampleEveryMs }: Scenario, scenario: Scenario, stream: number): RunResult {
  return sampled({ ...lasting(alone(scenario, stream), durationMs), sampleEveryMs });
}

function peaksAt({ streams, brokers, cluster }: Series, { stream, broker, disk }: Place): Float64Array {
  if (broker === undefined) return (stream === undefined ? cluster : streams[stream]).peakDiskBytes;
  return (disk === undefined ? brokers[broker] : brokers[broker].disks[disk]).peakDiskBytes;
}
