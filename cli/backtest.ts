import { backtest } from "../index.js";
import { InputError, quoted } from "../scenarios/values/errors.js";
import { parseCount, parseShare } from "../scenarios/values/units.js";
import { command, EXIT } from "./command.js";
import { draftFrom, parsed, repeated, reportOptions, scenarioOptions, single } from "./options.js";
import { deliver } from "./output.js";
import { withProgress } from "./progress.js";

export const backtestCommand = command({
  usage: "backtest <file>",
  describe: "Lay the forecast over sizes that were really observed, and report the error",
  examples: [
    [
      "$0 backtest plan.yaml --observed sizes.csv --stream orders",
      "Check one topic's forecast against Grafana's export",
    ],
    ["$0 backtest plan.yaml --observed log-dirs-*.txt --check --tolerance 10%", "Score every stream and broker"],
  ],
  options: (yargs) =>
    reportOptions(scenarioOptions(yargs)).options({
      observed: {
        ...single,
        array: true,
        demandOption: true,
        describe: "Dated sizes: kafka-log-dirs, du, df, Prometheus or CSV",
      },
      column: { ...repeated, describe: "The column of sizes; several are added up" },
      stream: { ...single, describe: "The one stream to score (default: all that the files show)" },
      broker: { ...single, describe: "The id of the one broker to score" },
      measure: { ...single, choices: ["disk", "log"] as const, describe: "What a table's sizes count (default: disk)" },
      tolerance: { ...single, describe: "How far a mean or a peak may be off (default: 10%)" },
      check: { type: "boolean", describe: "Exit with 1 unless every score is within the tolerance" },
    }),
  async run(args) {
    const { observed, column: columns, stream, measure } = args;
    const broker = parsed("--broker", args.broker, parseCount);
    const tolerance = parsed("--tolerance", args.tolerance, toleranceOf);
    const draft = draftFrom(args);
    const { backtestFiles, backtestSummary, backtestText } = await import("../reports/backtest.js");
    const result = await withProgress("Simulating", (onProgress) =>
      backtest(draft, { observed, columns, stream, broker, measure, tolerance, onProgress }),
    );
    deliver(
      args,
      `${result.scenario.name}-backtest`,
      { files: backtestFiles(result), summary: backtestSummary(result), text: (style) => backtestText(result, style) },
      observed,
    );
    return args.check && !result.passed ? EXIT.notMet : EXIT.ran;
  },
});

function toleranceOf(text: string): number {
  const share = parseShare(text);
  if (share > 0 && (share < 1 || text.includes("%"))) return share;
  throw new InputError(`${quoted(text)} is not a share above 0; write it like 10%`);
}
