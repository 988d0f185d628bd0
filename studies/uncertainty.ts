/** Many runs of one scenario, with its ranges and its seed drawn anew for each. */
import { max, mean, quantileSorted, range, rank, shuffler, sort, sum } from "d3-array";
import type { Draft } from "../scenarios/format/draft.js";
import { type Edit, type Range, TypedScenario } from "../scenarios/format/resolve.js";
import { InputError } from "../scenarios/values/errors.js";
import { randomSource } from "../sim/engine/random.js";
import type { Status, Verdict } from "../sim/model/result.js";
import type { Scenario } from "../sim/model/scenario.js";
import { countText } from "../sim/model/words.js";
import { simulate } from "../sim/simulate.js";
import { allResults, type Batch, type Host, type Job } from "./host.js";
import type { Percentiles, Uncertainty } from "./results.js";

const MOST_RUNS = 10_000;
/** Every run's series are held until the bands are taken. */
const MOST_HELD_SAMPLES = 1e8;

interface Draws {
  draft: Draft;
  edit: Edit;
  seeds: number[];
  /** For each range's path, where each run lies between its ends, from 0 to 1. */
  shares: Map<string, number[]>;
}

interface Drawn {
  verdicts: Pick<Verdict, "status" | "worst">[];
  /** How near it came to failing. */
  strain: number;
  streams: Float64Array[];
  cluster: Float64Array;
  targets: Float64Array[];
}

export const uncertaintyJob: Job<Draws, Drawn> = {
  name: "uncertainty",
  handsOver: (drawn) => drawn,
  start({ draft, edit, seeds, shares }, readFile) {
    const memory = new WeakMap();
    return (run) => {
      const choose = ({ path, low, high }: Range) => low + (high - low) * (shares.get(path)?.[run] ?? 0);
      const typed = new TypedScenario(draft, { readFile, choose, memory });
      // The edit's changes that come from the file have ranges of their own to be drawn.
      const changes = [...typed.fields.changes, ...(edit.changes ?? []).filter(({ origin }) => !origin)];
      const { verdicts, series } = simulate(typed.resolved({ ...edit, changes, seed: seeds[run] }).scenario);
      return {
        verdicts: verdicts.map(({ status, worst }) => ({ status, worst })),
        strain: max(verdicts, strainOf) ?? max(series.cluster.peakDiskBytes) ?? 0,
        streams: series.streams.map(({ diskBytes }) => diskBytes),
        cluster: series.cluster.diskBytes,
        targets: series.targets.map(({ value }) => value),
      };
    };
  },
};

export function checkRuns(runs: number, { streams, targets, durationMs, sampleEveryMs }: Scenario): void {
  const samplesEach = (streams.length + targets.length + 1) * (durationMs / sampleEveryMs + 1);
  const most = Math.min(MOST_RUNS, Math.floor(MOST_HELD_SAMPLES / samplesEach));
  if (Number.isInteger(runs) && runs >= 1 && runs <= most) return;
  const wayOut = most < MOST_RUNS ? "; for more, raise sampleEvery" : "";
  throw new InputError({ field: "runs", message: `give a whole number from 1 to ${countText(most)}${wayOut}` });
}

/** `plain` is the plain run, whose samples every run shares. */
export async function uncertaintyOf(
  { draft, scenario: plain, ...made }: { draft: Draft; edit: Edit; scenario: Scenario; ranges: Range[] },
  batch: Omit<Batch<Draws>, "input">,
  host: Host,
): Promise<Uncertainty> {
  const runs = batch.count;
  const edit = { ...made.edit, duration: plain.durationMs, sampleEvery: plain.sampleEveryMs };
  const ranges = made.ranges.filter(({ path, low, high }) => low < high && !(path in edit));
  const shares = new Map(ranges.map(({ path }) => [path, spreadShares(plain.seed, path, runs)]));
  const seeding = randomSource(plain.seed, "runs");
  const seeds = range(runs).map(() => seeding.int32() >>> 1);
  const drawn = await allResults(host, uncertaintyJob, { ...batch, input: { draft, edit, seeds, shares } });

  const strains = drawn.map(({ strain }) => strain);
  const inputs = [...shares].map(([path, values]) => ({ path, correlation: rankCorrelation(values, strains) }));
  const samples = Math.ceil(plain.durationMs / plain.sampleEveryMs) + 1;
  const bandOf = (series: (run: Drawn) => Float64Array) => band(drawn.map(series), samples);
  return {
    runs,
    targets: plain.targets.map(({ name }, target) => {
      const verdicts = drawn.map((run) => run.verdicts[target]);
      const statuses: Record<Status, number> = { met: 0, uncertain: 0, relapses: 0, late: 0, missed: 0 };
      for (const { status } of verdicts) statuses[status]++;
      const worst = percentiles(Float64Array.from(verdicts, (verdict) => verdict.worst));
      return { name, metShare: statuses.met / runs, statuses, worst, band: bandOf((run) => run.targets[target]) };
    }),
    streamDiskBytes: plain.streams.map((_, stream) => bandOf((run) => run.streams[stream])),
    clusterDiskBytes: bandOf((run) => run.cluster),
    inputs: sort(inputs, ({ correlation }) => -Math.abs(correlation)),
  };
}

/** One draw from each of `runs` equal parts of the range, in random order: steadier than free draws. */
function spreadShares(seed: number, path: string, runs: number): number[] {
  const random = randomSource(seed, "range", path);
  return shuffler(random)(range(runs).map((part) => (part + random()) / runs));
}

/** Above 1 where the target is broken. */
function strainOf({ target, worst, limit }: Verdict): number {
  return target.kind === "replay" ? limit / Math.max(1, worst) : worst / Math.max(1, limit);
}

function percentiles(values: Float64Array): Percentiles {
  const sorted = Array.from(values.sort());
  const [p5, p50, p95] = [0.05, 0.5, 0.95].map((share) => quantileSorted(sorted, share) ?? 0);
  return { p5, p50, p95 };
}

function band(runs: Float64Array[], samples: number): Percentiles<Float64Array> {
  const spreads = range(samples).map((sample) => percentiles(new Float64Array(runs.map((values) => values[sample]))));
  const line = (name: keyof Percentiles) => Float64Array.from(spreads, (spread) => spread[name]);
  return { p5: line("p5"), p50: line("p50"), p95: line("p95") };
}

function rankCorrelation(first: number[], second: number[]): number {
  const [x, y] = [first, second].map((values) => {
    const ranks = rank(values);
    const middle = mean(ranks) ?? 0;
    return ranks.map((value) => value - middle);
  });
  const product = (a: Float64Array, b: Float64Array) => sum(a, (value, index) => value * b[index]);
  return product(x, y) / Math.sqrt(product(x, x) * product(y, y)) || 0;
}
