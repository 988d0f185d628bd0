/** The studies as the library and the commands give them: on files, and on all cores. All but `run` load on first use. */
import { type Draft, draftOf, withValues } from "../scenarios/format/draft.js";
import { isFields } from "../scenarios/format/paths.js";
import { resolveScenario } from "../scenarios/format/resolve.js";
import type { ScenarioFile } from "../scenarios/format/schema.js";
import type { Imported } from "../scenarios/import/import.js";
import type { ClusterOptions, ImportOptions } from "../scenarios/import/options.js";
import type { Engine, Scenario } from "../sim/model/scenario.js";
import type * as backtesting from "../studies/backtest.js";
import type * as comparing from "../studies/compare/compare.js";
import type { Host } from "../studies/host.js";
import type * as planning from "../studies/plan/plan.js";
import type { Comparison, PlanStudy, RunStudy, Solution, Sweep } from "../studies/results.js";
import * as running from "../studies/run.js";
import type * as solving from "../studies/solve/solve.js";
import type * as sweeping from "../studies/sweep.js";
import { type ImportInput, operatorFiles } from "./operator-files.js";
import { eachResult, warmUp } from "./pool.js";
import { readDraft } from "./scenario-file.js";
import { readFile } from "./text-file.js";

const host: Host = { readFile, warmUp, eachResult };

/** A file's path, a shipped example's name, a scenario as an object, or what `loadScenario` gave. */
export type Source = string | ScenarioFile | Draft;

export interface Overrides {
  /** Values to replace, such as `{ "streams.orders.config.retention.ms": "3d" }`. */
  set?: Record<string, unknown>;
  engine?: Engine;
  seed?: number;
  /** Such as `30d`. */
  horizon?: string;
}

export interface RunOptions extends Omit<running.RunOptions, "apply">, Overrides {
  /** Files of new settings for topics or brokers. What they alter becomes a change at time zero. */
  apply?: ImportInput[];
}
export type CompareOptions = comparing.CompareOptions & Overrides;
export type SolveOptions = solving.SolveOptions & Overrides;
export type PlanOptions = Omit<planning.PlanOptions, "apply"> & Pick<RunOptions, "apply"> & Overrides;
export type SweepOptions = sweeping.SweepOptions & Overrides;
export interface BacktestOptions extends Omit<backtesting.BacktestOptions, "observed">, Overrides {
  /** Dated sizes, of any kind that `importFiles` takes. */
  observed: ImportInput | ImportInput[];
}

/** Reads a scenario without checking it. */
export function loadScenario(source: Source, { set, engine, seed, horizon }: Overrides = {}): Draft {
  const values = {
    ...set,
    ...(engine !== undefined && { engine }),
    ...(seed !== undefined && { seed }),
    ...(horizon !== undefined && { horizon }),
  };
  const draft = typeof source === "string" ? readDraft(source) : isDraft(source) ? source : draftOf(source);
  return withValues(draft, values);
}

/** Checks a scenario without running it, and gives it with every default filled in. */
export function validate(source: Source, overrides?: Overrides): Scenario {
  return resolveScenario(loadScenario(source, overrides), { readFile });
}

/** Simulates a scenario, with every range at its worse end. */
export async function run(source: Source, options: RunOptions = {}): Promise<RunStudy> {
  return running.run(loadScenario(source, options), { ...options, apply: operatorFiles(options.apply ?? []) }, host);
}

/** Runs the same writers and history under several rules. */
export async function compare(source: Source, options: CompareOptions = {}): Promise<Comparison> {
  const { compare } = await import("../studies/compare/compare.js");
  return compare(loadScenario(source, options), options, host);
}

/** Finds the most generous round value that meets every target. */
export async function solve(source: Source, options: SolveOptions): Promise<Solution> {
  const { solve } = await import("../studies/solve/solve.js");
  return solve(loadScenario(source, options), options, host);
}

/** Finds the least harmful changes, over all streams, that meet every target. */
export async function plan(source: Source, options: PlanOptions = {}): Promise<PlanStudy> {
  const { plan } = await import("../studies/plan/plan.js");
  return plan(loadScenario(source, options), { ...options, apply: operatorFiles(options.apply ?? []) }, host);
}

/** Runs every combination of the values. */
export async function sweep(source: Source, options: SweepOptions): Promise<Sweep> {
  const { sweep } = await import("../studies/sweep.js");
  return sweep(loadScenario(source, options), options, host);
}

/** Lays a scenario's forecast over sizes that were really observed. */
export async function backtest(source: Source, options: BacktestOptions): Promise<backtesting.Backtest> {
  const observed = operatorFiles([options.observed].flat());
  const { backtest } = await import("../studies/backtest.js");
  return backtest(loadScenario(source, options), { ...options, observed }, host);
}

/** Builds a commented scenario from what an operator already has. */
export async function importFiles(inputs: ImportInput[], options: ImportOptions = {}): Promise<Imported> {
  const importing = await import("../scenarios/import/import.js");
  return importing.importFiles(operatorFiles(inputs, options.onProgress), options);
}

/** The same from a running cluster, which is only read. `files` add what it cannot show, such as a cleaner's log. */
export async function importCluster(
  bootstrapServer: string,
  options: ClusterOptions & { files?: ImportInput[] } = {},
): Promise<Imported> {
  const importing = await import("./kafka/import.js");
  return importing.importCluster(bootstrapServer, operatorFiles(options.files ?? []), options);
}

function isDraft(source: unknown): source is Draft {
  return isFields(source) && isFields(source.data) && !("streams" in source);
}
