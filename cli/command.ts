import type { ArgumentsCamelCase, Argv } from "yargs";

export const EXIT = { ran: 0, notMet: 1, badInput: 2, internal: 3 } as const;

/** Gives the exit status, and throws an `InputError` for bad input. */
export type Work = () => number | Promise<number>;

interface Definition<Args> {
  /** As yargs takes it, such as `run [file]`. */
  usage: string;
  describe: string;
  examples: [command: string, why: string][];
  options(yargs: Argv): Argv<Args>;
  run(args: ArgumentsCamelCase<Args>): ReturnType<Work>;
}

export interface Command {
  name: string;
  /** Adds it to the parser. If the arguments name it, `choose` is given the work to start. */
  register(parser: Argv, choose: (work: Work) => void): void;
}

export function command<Args>({ usage, describe, examples, options, run }: Definition<Args>): Command {
  return {
    name: usage.split(" ")[0],
    register(parser, choose) {
      parser.command(
        usage,
        describe,
        (yargs) =>
          options(yargs).epilogue(
            ["Examples:", ...examples.flatMap(([line, why]) => [`  # ${why}`, `  ${line}`])].join("\n"),
          ),
        (args) => {
          // yargs goes on to lay out its help in any case, and folding that takes longer than all the parsing.
          parser.wrap(null);
          choose(() => run(args));
        },
      );
    },
  };
}
