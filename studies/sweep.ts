import { range, sum } from "d3-array";
import { type Draft, withValues } from "../scenarios/format/draft.js";
import { type ResolveOptions, resolveScenario } from "../scenarios/format/resolve.js";
import { catching, InputError, quoted } from "../scenarios/values/errors.js";
import type { Scenario } from "../sim/model/scenario.js";
import { countText } from "../sim/model/words.js";
import { judge } from "../sim/simulate.js";
import { plannedHarm } from "./harm.js";
import { allResults, bareHost, type Job, type ParallelOptions, roughCostMs } from "./host.js";
import type { Sweep, SweepPoint } from "./results.js";

const MOST_POINTS = 10_000;

export interface SweepOptions extends ParallelOptions {
  /** The values for each path, such as `{ "streams.orders.config.retention.ms": ["1d", "3d"] }`. */
  vary: Record<string, (string | number | boolean)[]>;
}

interface Grid {
  draft: Draft;
  axes: [path: string, values: string[]][];
}

export const sweepJob: Job<Grid, SweepPoint> = {
  name: "sweep",
  start(grid, readFile) {
    const options = { readFile, memory: new WeakMap() };
    return (index) => {
      const scenario = scenarioAt(grid, index, options);
      const { verdicts, streams, warnings } = judge(scenario);
      return { values: valuesAt(grid, index), verdicts, streams, warnings, ...plannedHarm(scenario) };
    };
  },
};

/** Runs every combination of the values. */
export async function sweep(draft: Draft, options: SweepOptions, host = bareHost): Promise<Sweep> {
  const reading = { ...host, memory: new WeakMap() };
  const axes: Grid["axes"] = Object.entries(options.vary).map(([path, values]) => [path, values.map(String)]);
  const grid = { draft, axes };
  const count = axes.reduce((product, [, values]) => product * values.length, 1);
  if (axes.length === 0 || count === 0) throw new InputError("a sweep needs a path to vary, and values for each path");
  if (count > MOST_POINTS) {
    throw new InputError(
      `the grid has ${countText(count)} runs, and the limit is ${countText(MOST_POINTS)}; give fewer values`,
    );
  }
  // A bad value is refused before any run is paid for.
  const expectedTaskMs = sum(range(count), (index) => roughCostMs(scenarioAt(grid, index, reading))) / count;
  const points = await allResults(host, sweepJob, { ...options, input: grid, count, expectedTaskMs });
  return { name: scenarioAt(grid, 0, reading).name, paths: axes.map(([path]) => path), points };
}

function valuesAt({ axes }: Grid, index: number): string[] {
  return axes.map(([, values], axis) => {
    const period = axes.slice(axis + 1).reduce((product, [, later]) => product * later.length, 1);
    return values[Math.floor(index / period) % values.length];
  });
}

function scenarioAt(grid: Grid, index: number, options: ResolveOptions): Scenario {
  const entries = valuesAt(grid, index).map((value, axis) => [grid.axes[axis][0], value]);
  const read = () => resolveScenario(withValues(grid.draft, Object.fromEntries(entries)), options);
  return catching(read, ({ problems }) => {
    const point = entries.map(([path, value]) => `${path} = ${quoted(value)}`).join(", ");
    throw new InputError([...problems, { message: `this was in the run with ${point}` }]);
  });
}
