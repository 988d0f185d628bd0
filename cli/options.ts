/** The options that several commands share. Every value is taken as text, since yargs reads a bad number as NaN. */
import type { Argv } from "yargs";
import { type Draft, InputError, loadScenario } from "../index.js";
import { located, quoted } from "../scenarios/values/errors.js";
import { parseCount } from "../scenarios/values/units.js";

export const single = { type: "string", requiresArg: true } as const;
export const repeated = { type: "string", array: true, nargs: 1 } as const;

export const FILE_DESCRIPTION = "A scenario file, or the name of a shipped example";

export const checkOption = { type: "boolean", describe: "Exit with 1 unless every target is met" } as const;
export const applyOption = {
  ...single,
  array: true,
  describe: "Files of topics or of brokers' settings, to apply at time zero",
} as const;
export const workersOption = {
  ...single,
  describe: "The threads to use (default: up to one a core, for long work)",
} as const;
export const streamOption = {
  ...repeated,
  describe: "The stream to change (default: the one that targets name)",
} as const;

interface OverrideArgs {
  set?: string[];
  engine?: string;
  seed?: string;
  horizon?: string;
}

export function overrideOptions<Args>(yargs: Argv<Args>) {
  return yargs.options({
    set: { ...repeated, describe: "PATH=VALUE, such as streams.orders.config.retention.ms=3d" },
    engine: { ...single, describe: "forecast or exact" },
    seed: { ...single, describe: "The seed of every random choice" },
    horizon: { ...single, describe: "How far ahead the verdicts look (default: a year)" },
  });
}

export function scenarioOptions<Args>(yargs: Argv<Args>) {
  return overrideOptions(yargs.positional("file", { type: "string", demandOption: true, describe: FILE_DESCRIPTION }));
}

export function reportOptions<Args>(yargs: Argv<Args>) {
  return yargs.options({
    out: { ...single, describe: "The folder for the reports (default: out/NAME)" },
    json: { type: "boolean", describe: "Print the summary as JSON, and nothing else" },
    verbose: { type: "boolean", describe: "Also print the defaults that were used, and more figures" },
  });
}

export function allowanceOptions<Args>(yargs: Argv<Args>) {
  return yargs.options({
    "allow-key-loss": { type: "boolean", describe: "Accept losing live keys of a stream that is compacted today" },
    "allow-reader-loss": {
      type: "string",
      array: true,
      describe: "Accept that readers miss records: any, or those that these names or globs match",
    },
  });
}

export function allowancesOf({
  allowKeyLoss,
  allowReaderLoss,
}: {
  allowKeyLoss?: boolean;
  allowReaderLoss?: string[];
}) {
  return { allowKeyLoss, allowReaderLoss: allowReaderLoss?.length === 0 || allowReaderLoss };
}

export function allowanceWords({ allowKeyLoss, allowReaderLoss }: Parameters<typeof allowancesOf>[0]): string[] {
  return [
    ...(allowKeyLoss ? ["--allow-key-loss"] : []),
    ...(allowReaderLoss ? ["--allow-reader-loss", ...allowReaderLoss] : []),
  ];
}

export function draftFrom(args: OverrideArgs & { file: string }): Draft {
  return withOverrides(loadScenario(args.file), args);
}

export function withOverrides(draft: Draft, { set = [], engine, seed, horizon }: OverrideArgs): Draft {
  const own = Object.entries({ engine, seed, horizon }).filter(([, value]) => value !== undefined);
  return loadScenario(draft, {
    set: { ...pairsOf("--set", set, "streams.orders.config.retention.ms=3d"), ...Object.fromEntries(own) },
  });
}

/** The same options again, as words of a command. */
export function overrideWords({ set = [], engine, seed, horizon }: OverrideArgs): string[] {
  return Object.entries({ set, engine, seed, horizon }).flatMap(([name, values = []]) =>
    optionWords(name, [values].flat()),
  );
}

/** A value that starts with a dash would be taken for the next option. */
export function optionWords(name: string, values: string[]): string[] {
  return values.flatMap((value) => (value.startsWith("-") ? `--${name}=${value}` : [`--${name}`, value]));
}

/** Reads each `NAME=VALUE` of an option. A name that starts with `=` stays part of its path. */
export function pairsOf(option: string, texts: string[], example: string): Record<string, string> {
  const pairs = new Map<string, string>();
  for (const text of texts) {
    const [, name, value] = /^(.*?[^.])=(.+)$/s.exec(text)?.map((part) => part.trim()) ?? [];
    if (!value)
      throw new InputError({
        field: option,
        message: `${quoted(text)} needs a name and a value; write it like ${example}`,
      });
    if (pairs.has(name)) throw new InputError({ field: option, message: `${quoted(name)} is given twice; keep one` });
    pairs.set(name, value);
  }
  return Object.fromEntries(pairs);
}

/** An option's value, if it is given. Bad input is put down to the option. */
export function parsed<Value>(option: string, text: string | undefined, parse: (text: string) => Value) {
  return text === undefined ? undefined : located({ field: option }, () => parse(text));
}

/** An option's whole number of 1 or more. */
export function countOf(option: string, text: string | undefined): number | undefined {
  const count = parsed(option, text, parseCount);
  if (count !== undefined && count < 1)
    throw new InputError({ field: option, message: `${quoted(text)} is too few; give 1 or more` });
  return count;
}
