/** Reports: each reads a result and nothing else. */
export { comparisonFiles, type ReportFiles, runFiles, solutionFiles, sweepFiles } from "./files.js";
export { comparisonSummary, runSummary, solutionSummary, summaryJson, sweepSummary } from "./summary.js";
export { folderName, writeReports } from "./write.js";
