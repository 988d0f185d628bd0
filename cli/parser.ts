/** From the arguments to the work that they ask for. */
import yargs, { type Argv } from "yargs";
import { InputError } from "../index.js";
import metadata from "../package.json" with { type: "json" };
import { nearestName, quoted, suggestion } from "../scenarios/values/errors.js";
import { backtestCommand } from "./backtest.js";
import { type Command, EXIT, type Work } from "./command.js";
import { compareCommand } from "./compare.js";
import { examplesCommand } from "./examples.js";
import { importCommand } from "./import.js";
import { initCommand } from "./init.js";
import { planCommand } from "./plan.js";
import { platformsCommand } from "./platforms.js";
import { print } from "./print.js";
import { runCommand } from "./run.js";
import { solveCommand } from "./solve.js";
import { sweepCommand } from "./sweep.js";
import { validateCommand } from "./validate.js";

const commands: Command[] = [
  runCommand,
  planCommand,
  compareCommand,
  solveCommand,
  sweepCommand,
  importCommand,
  backtestCommand,
  initCommand,
  examplesCommand,
  validateCommand,
  platformsCommand,
];

/** What yargs hands to a check, though its types do not say so. */
interface Declared {
  key: Record<string, boolean>;
  array: string[];
}

export function chooseWork(args: string[]): Work {
  const names = commands.map(({ name }) => name);
  const [first = "--help"] = args;
  if (first === "help") return chooseWork([...args.slice(1), "--help"]);
  if (![...names, "--help", "-h", "--version"].includes(first)) {
    throw new InputError(`${quoted(first)} is not a command; ${suggestion(first, names)}`);
  }
  let work: Work = () => EXIT.ran;
  const parser = newParser(first);
  for (const { register } of commands) register(parser, (chosen) => (work = chosen));
  // With a callback, yargs neither prints nor exits.
  parser.parse(args.length > 0 ? args : [first], {}, (_error, _args, output) => {
    if (output) print(`${output}\n`);
  });
  return work;
}

function newParser(command: string): Argv {
  return yargs()
    .scriptName("streamfit")
    .usage(`${metadata.description}\n\n$0 <command>`)
    .locale("en")
    .parserConfiguration({
      "dot-notation": false,
      "boolean-negation": false,
      "parse-numbers": false,
      "parse-positional-numbers": false,
    })
    .version(metadata.version)
    .alias("h", "help")
    .fail((message) => {
      const why = message.startsWith("Not enough non-option") ? "name a scenario file or an example" : message;
      throw new InputError(
        `${why.replace(/^Missing required arguments?: /, "it needs --")} (see streamfit ${command} --help)`,
      );
    })
    .check((args, declared) => checkArguments(args, declared as unknown as Declared))
    .example("$0 run shrink-by-friday", "See a plan miss its deadline, and why")
    .epilogue("Exit status: 0 ran; 1 not met (with --check) or nothing found; 2 bad input; 3 internal error.")
    .wrap(Math.min(110, process.stdout.columns ?? 100));
}

/** Stricter than yargs's own strict mode, which takes an option twice or empty, and suggests no name. */
function checkArguments(
  { _: words, $0, ...options }: Record<string, unknown> & { _: unknown[] },
  { key, array }: Declared,
): true {
  if (words.length > 1)
    throw new Error(`${quoted(words[1])} is one argument too many; put a value with spaces in quotes`);
  const known = Object.keys(key);
  for (const [name, value] of Object.entries(options)) {
    const dashed = name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);
    if (!known.includes(dashed)) {
      const nearest = nearestName(name, known);
      throw new Error(
        `there is no option ${name.length > 1 ? "--" : "-"}${name}${nearest ? `; did you mean --${nearest}?` : ""}`,
      );
    }
    // yargs reads --check=yes as false, which would open the gate.
    if (value === false) throw new Error(`--${dashed} takes no value; give it alone, or leave it out`);
    if (Array.isArray(value) && !array.includes(dashed)) throw new Error(`--${dashed} is given twice; keep one`);
    if ([value].flat().includes(""))
      throw new Error(`${dashed === "file" ? "the file's name" : `--${dashed}`} is empty; give it a value`);
  }
  return true;
}
