import { compare, comparisonFiles, comparisonSummary, comparisonText } from "../index.js";
import { checkedStatus, requireTarget } from "./check.js";
import { command } from "./command.js";
import {
  allowanceOptions,
  allowancesOf,
  checkOption,
  countOf,
  draftFrom,
  repeated,
  reportOptions,
  scenarioOptions,
  streamOption,
  workersOption,
} from "./options.js";
import { deliver } from "./output.js";
import { withProgress } from "./progress.js";

export const compareCommand = command({
  usage: "compare <file>",
  describe: "Run the same writers under several rules, and show what each costs and guarantees",
  examples: [
    ["$0 compare shrink-by-friday", "A useful set of rules"],
    ["$0 compare shrink-by-friday --rule keyed --rule age=1d", "Rules of your own"],
  ],
  options: (yargs) =>
    allowanceOptions(reportOptions(scenarioOptions(yargs))).options({
      rule: {
        ...repeated,
        describe: "keyed (compaction), age=3d, bytes=20GB/partition, bytes=2TB/stream, ack, none, or several with +",
      },
      stream: streamOption,
      workers: workersOption,
      check: checkOption,
    }),
  async run(args) {
    const draft = draftFrom(args);
    requireTarget(args, draft);
    const table = await withProgress("Comparing", (onProgress) =>
      compare(draft, {
        rules: args.rule,
        streams: args.stream,
        ...allowancesOf(args),
        workers: countOf("--workers", args.workers),
        onProgress,
      }),
    );
    deliver(args, table.name, {
      files: comparisonFiles(table),
      summary: comparisonSummary(table),
      text: (style) => comparisonText(table, style),
    });
    return checkedStatus(
      args,
      table.rules.flatMap((row) => (row.offered ? [row.result] : [])),
    );
  },
});
