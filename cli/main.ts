import { InputError, TooMuchWork } from "../index.js";
import { printable } from "../reports/index.js";
import { problemText } from "../scenarios/values/errors.js";
import { EXIT } from "./command.js";
import { chooseWork } from "./parser.js";
import { unprintedText } from "./print.js";

// A reader such as `head` leaves early on purpose, so the command keeps its status.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code === "EPIPE") return;
  complain([unprintedText(error)]);
  process.exit(EXIT.badInput);
});
process.stderr.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") process.exit(EXIT.badInput);
});

void main();

async function main(): Promise<void> {
  try {
    const work = chooseWork(process.argv.slice(2));
    process.exitCode = await work();
  } catch (error) {
    process.exitCode = report(error);
  }
}

function report(error: unknown): number {
  if (error instanceof InputError || error instanceof TooMuchWork) {
    complain(error instanceof InputError ? error.problems.map(problemText) : [error.message]);
    return EXIT.badInput;
  }
  const details = error instanceof Error ? (error.stack ?? error.message) : String(error);
  complain([
    "streamfit failed through a fault of its own. Please report this with the scenario:",
    ...details.split("\n"),
  ]);
  return EXIT.internal;
}

function complain(lines: string[]): void {
  process.stderr.write(lines.map((line) => `${printable(line)}\n`).join(""));
}
