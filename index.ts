/** The library's public names. See docs/library.md. */

export { type Example, examples } from "./host/examples.js";
export * from "./host/library.js";
export type { ImportInput } from "./host/operator-files.js";
export * from "./host/report-files.js";
export { writeReports } from "./host/write-reports.js";
export {
  comparisonSummary,
  comparisonText,
  planSummary,
  planText,
  type ReportFiles,
  runSummary,
  runText,
  solutionSummary,
  solutionText,
  sweepFiles,
  sweepSummary,
  sweepText,
  type TextStyle,
} from "./reports/index.js";
export { type Draft, parseDraft } from "./scenarios/format/draft.js";
export { jsonSchema, type ScenarioFile } from "./scenarios/format/schema.js";
export type { Imported } from "./scenarios/import/import.js";
export type { ClusterOptions, ImportOptions } from "./scenarios/import/options.js";
export { platforms } from "./scenarios/platforms/index.js";
export { InputError, type Problem } from "./scenarios/values/errors.js";
export { TooMuchWork } from "./sim/engine/budget.js";
export type * from "./sim/model/result.js";
export type * from "./sim/model/scenario.js";
export { judge, simulate } from "./sim/simulate.js";
export type { Backtest } from "./studies/backtest.js";
export type * from "./studies/results.js";
export { meetsEveryTarget } from "./studies/targets.js";
