import type { Draft } from "../scenarios/format/draft.js";
import { TypedScenario } from "../scenarios/format/resolve.js";
import type { OperatorFile } from "../scenarios/import/read-facts.js";
import type { Allowances } from "./allowances.js";
import { harmOf, plannedHarm } from "./harm.js";
import { bareHost, type ParallelOptions, warmUpFor } from "./host.js";
import { simulateInParts } from "./in-parts.js";
import type { RunStudy } from "./results.js";
import { checkRuns, uncertaintyOf } from "./uncertainty.js";
import { sourceOf } from "./written.js";

export interface RunOptions extends ParallelOptions, Allowances {
  /** Also makes this many runs with every range drawn at random, each with a seed of its own. */
  runs?: number;
  /** Files of new settings for topics or brokers. What they alter becomes a change at time zero. */
  apply?: OperatorFile[];
}

/** Simulates a scenario, with every range at its worse end. */
export async function run(draft: Draft, options: RunOptions = {}, host = bareHost): Promise<RunStudy> {
  const { runs, apply = [], workers, onProgress } = options;
  warmUpFor(draft, host, workers);
  const typed = new TypedScenario(draft, host);
  const gating = apply.length > 0 ? await import("./gate/gate.js") : undefined;
  const applied = await gating?.applyFiles(typed, apply);
  const { edit = {} } = applied ?? {};
  const { scenario, ranges } = typed.resolved(edit);
  const harm = applied ? { harm: harmOf(scenario) } : plannedHarm(scenario);
  if (runs !== undefined) checkRuns(runs, scenario);
  const startMs = performance.now();
  const progress = runs === undefined ? { onProgress } : {};
  const simulated = await simulateInParts(scenario, { workers, ...progress }, host);
  const result: RunStudy = { ...simulated, ...harm, source: sourceOf(typed, edit, host.readFile) };
  if (runs !== undefined) {
    const batch = { count: runs, workers, onProgress, expectedTaskMs: performance.now() - startMs };
    result.uncertainty = await uncertaintyOf({ draft, edit, scenario, ranges }, batch, host);
  }
  const unchanged = () => simulateInParts(typed.resolved().scenario, { workers }, host);
  if (gating && applied) result.gate = await gating.gateOf(applied, result, options, unchanged);
  return result;
}
