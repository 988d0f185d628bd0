import path from "node:path";
import { InputError, loadScenario, run, runFiles, runSummary, runText } from "../index.js";
import { nextText, type TextStyle } from "../reports/index.js";
import { keepNoSamples } from "../sim/simulation.js";
import { checkedStatus, requireTarget } from "./check.js";
import { command } from "./command.js";
import { flagOptions, givenFlags, scenarioFromFlags } from "./flags.js";
import {
  allowanceOptions,
  allowancesOf,
  allowanceWords,
  applyOption,
  checkOption,
  countOf,
  FILE_DESCRIPTION,
  optionWords,
  overrideOptions,
  overrideWords,
  reportOptions,
  single,
  withOverrides,
  workersOption,
} from "./options.js";
import { deliver } from "./output.js";
import { withProgress } from "./progress.js";

export const runCommand = command({
  usage: "run [file]",
  describe: "Simulate a scenario, say whether each target is met and why, and write the reports",
  examples: [
    ["$0 run shrink-by-friday", "Run a shipped example"],
    ["$0 run --rate 70GB/day --partitions 24 --replicas 3 --under 2TB", "One stream, with no file"],
    ["$0 run plan.yaml --runs 200", "How often is the plan met, over its ranges?"],
    ["$0 run plan.yaml --apply topic.yaml --check", "Gate a change to a topic"],
  ],
  options: (yargs) =>
    flagOptions(allowanceOptions(reportOptions(overrideOptions(yargs))))
      .positional("file", { type: "string", describe: FILE_DESCRIPTION })
      .options({
        check: checkOption,
        runs: { ...single, describe: "Also make this many runs with every range drawn at random" },
        workers: workersOption,
        apply: applyOption,
      }),
  async run(args) {
    const { file, apply } = args;
    keepNoSamples();
    const [flag] = givenFlags(args);
    if (file !== undefined && flag) {
      throw new InputError(
        `--${flag} builds a scenario where there is no file; to change a file's value, use --set PATH=VALUE`,
      );
    }
    const built = file === undefined ? scenarioFromFlags(args, (draft) => withOverrides(draft, args)) : undefined;
    const draft = built?.draft ?? withOverrides(loadScenario(String(file)), args);
    requireTarget(args, draft);
    const options = { apply, runs: countOf("--runs", args.runs), workers: countOf("--workers", args.workers) };
    const result = await withProgress("Simulating", (onProgress) =>
      run(draft, { ...options, ...allowancesOf(args), onProgress }),
    );
    result.scenario.assumptions.push(...(built?.assumptions ?? []));

    const files = { ...runFiles(result), ...(built && { "scenario.yaml": [built.text] }) };
    const ending = (folder: string, style: TextStyle) => {
      // The scenario that flags build is saved with the overrides in it.
      const [source, ...rest] =
        file === undefined ? [path.join(folder, "scenario.yaml")] : [file, ...overrideWords(args)];
      const words = [
        source.replace(/^-/, "./-"),
        ...rest,
        ...optionWords("apply", apply ?? []),
        ...allowanceWords(args),
      ];
      return nextText(result, words, style);
    };
    const text = (style: TextStyle) => runText(result, style);
    deliver(args, result.scenario.name, { files, summary: runSummary(result), text, ending }, apply);
    return checkedStatus(args, [result]);
  },
});
