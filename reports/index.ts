/** Reports: each reads a result and nothing else. */
export { type ReportFiles, sweepFiles } from "./files.js";
export { comparisonSummary, planSummary, runSummary, solutionSummary, summaryJson, sweepSummary } from "./summary.js";
export { applyText, filesText, nextText } from "./terminal/ending.js";
export { printable, type TextStyle } from "./terminal/layout.js";
export { platformsText } from "./terminal/platforms.js";
export { runText, warningsText } from "./terminal/run.js";
export { comparisonText, planText, solutionText, sweepText } from "./terminal/studies.js";
