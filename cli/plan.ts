import { plan, planFiles, planSummary, planText } from "../index.js";
import { applyText, type TextStyle } from "../reports/index.js";
import { checkedStatus } from "./check.js";
import { command, EXIT } from "./command.js";
import {
  allowanceOptions,
  allowancesOf,
  applyOption,
  checkOption,
  countOf,
  draftFrom,
  repeated,
  reportOptions,
  scenarioOptions,
  single,
  workersOption,
} from "./options.js";
import { deliver } from "./output.js";
import { withProgress } from "./progress.js";

export const planCommand = command({
  usage: "plan <file>",
  describe: "Find the least harmful changes that meet every target, and write the commands that make them",
  examples: [
    ["$0 plan full-broker", "Meet the scenario's own targets"],
    ["$0 plan full-broker --under 60% --by 2d --no-moves", "Get every disk under 60% in two days"],
  ],
  options: (yargs) =>
    allowanceOptions(reportOptions(scenarioOptions(yargs))).options({
      under: { ...single, describe: "A size or a share, such as 70%, for every disk to be under" },
      by: { ...single, describe: "The deadline of --under, such as 4d or a date" },
      keep: { ...repeated, describe: "A pattern of streams to leave alone" },
      "no-moves": { type: "boolean", describe: "Move no replica" },
      throttle: { ...single, describe: "How fast replicas may be copied (default: 50MB/s)" },
      "allow-new-bounds": {
        type: "boolean",
        describe: "Let it set a retention on a stream that is kept for ever today",
      },
      apply: applyOption,
      workers: workersOption,
      check: { ...checkOption, describe: "Exit with 1 also if the plan's verdict is not met" },
    }),
  async run(args) {
    const { under, by, keep, noMoves, throttle, allowNewBounds, apply } = args;
    const options = {
      under,
      by,
      keep,
      noMoves,
      throttle,
      allowNewBounds,
      apply,
      ...allowancesOf(args),
      workers: countOf("--workers", args.workers),
    };
    const made = await withProgress("Planning", (onProgress) => plan(draftFrom(args), { ...options, onProgress }));
    const text = (style: TextStyle) => planText(made, style);
    const ending = (folder: string, style: TextStyle) => applyText(made, folder, style);
    deliver(args, made.name, { files: planFiles(made), summary: planSummary(made), text, ending }, apply);
    return made.obstacle ? EXIT.notMet : checkedStatus(args, [made.result]);
  },
});
