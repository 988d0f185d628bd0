import { solutionFiles, solutionSummary, solutionText, solve } from "../index.js";
import { checkedStatus } from "./check.js";
import { command, EXIT } from "./command.js";
import {
  allowanceOptions,
  allowancesOf,
  checkOption,
  draftFrom,
  reportOptions,
  scenarioOptions,
  single,
  streamOption,
} from "./options.js";
import { deliver } from "./output.js";
import { withProgress } from "./progress.js";

export const solveCommand = command({
  usage: "solve <file>",
  describe: "Find the most generous value that meets every target, and the command that sets it",
  examples: [
    ["$0 solve shrink-by-friday --for retention.ms", "The longest retention that works"],
    ["$0 solve shrink-by-friday --for at --rule age=1d", "How long that change can wait"],
  ],
  options: (yargs) =>
    allowanceOptions(reportOptions(scenarioOptions(yargs))).options({
      for: {
        ...single,
        demandOption: true,
        describe:
          "retention.ms, retention.bytes, min.cleanable.dirty.ratio, diskPerBroker, or at: the latest moment for the planned change",
      },
      stream: streamOption,
      at: { ...single, describe: "When the setting is applied (default: time zero)" },
      rule: { ...single, describe: "With --for at: a rule to take the place of the planned change" },
      check: { ...checkOption, describe: "Exit with 1 also if the answer is uncertain" },
    }),
  async run(args) {
    const { at, rule } = args;
    const options = { for: args.for, streams: args.stream, at, rule, ...allowancesOf(args) };
    const solution = await withProgress("Solving", (onProgress) => solve(draftFrom(args), { ...options, onProgress }));
    deliver(args, solution.result.scenario.name, {
      files: solutionFiles(solution),
      summary: solutionSummary(solution),
      text: (style) => solutionText(solution, style),
    });
    return solution.value === null ? EXIT.notMet : checkedStatus(args, [solution.result]);
  },
});
