import { REMOVAL } from "../../sim/guesses.js";
import { DAILY_MEAN } from "../../sim/worse-writers.js";
import { listText, quoted, suggestion } from "../values/errors.js";
import type { Path } from "./paths.js";
import type { Reading } from "./reading.js";

/** Of the cluster's fields. */
const WITH_A_WORSE_END = ["otherBytes", "cleanerSpeed", "uploadSpeed"];

/** Records an `assumed` list, whose items name fields of `shape` or parts of them, such as `keys.count`. */
export function assumeGuesses(
  reading: Reading,
  guesses: string[] | undefined,
  shape: object,
  path: Path,
  subject: string,
): void {
  if (!guesses?.length) return;
  for (const [index, guess] of guesses.entries()) {
    const [field] = guess.split(".");
    if (Object.hasOwn(shape, field)) continue;
    reading.refuse(
      [...path, "assumed", index],
      `there is no field ${quoted(field)} here; ${suggestion(field, Object.keys(shape))}`,
    );
  }
  const field = guesses.length === 1 ? guesses[0] : "assumed";
  const [stream, writer] = path.filter((step) => typeof step === "number");
  const known = stream !== undefined || guesses.every((guess) => WITH_A_WORSE_END.includes(guess));
  const notFields: Record<string, string | undefined> = {
    [DAILY_MEAN]: `${reading.field([...path, "rate"])} over a whole day`,
    [REMOVAL]: `whether ${reading.field(path)} loses old segments (import its size a day later too)`,
  };
  const toMeasure = guesses.map((one) => notFields[one] ?? reading.field([...path, one]));
  const settled = guesses.some((one) => notFields[one]) && { settledBy: listText(toMeasure, "and") };
  const guess = { fields: guesses, stream, writer, isListed: true, ...settled };
  reading.assume([...path, field], `${subject} has a guess for ${listText(guesses, "and")}.`, {
    unbounded: true,
    ...(known && { guess }),
  });
}
