import leven from "leven";

export interface Problem {
  file?: string;
  line?: number;
  /** Such as `streams.orders.config.retention.ms`. */
  field?: string;
  /** What was wrong, and what would be right. */
  message: string;
}

/** Bad input: everything found wrong with it, one problem a line in `message`. */
export class InputError extends Error {
  override readonly name = "InputError";
  readonly problems: Problem[];

  constructor(problems: string | Problem | Problem[]) {
    const list = typeof problems === "string" ? [{ message: problems }] : [problems].flat();
    super(list.map(problemText).join("\n"));
    this.problems = list;
  }
}

export function problemText({ file, line, field, message }: Problem): string {
  const place = file ? `${file}${line ? `:${line}` : ""}` : line && `line ${line}`;
  return [place, field, message].filter(Boolean).join(": ");
}

/** The result of `read` or, if it meets bad input, of `otherwise`. */
export function catching<T, Else = never>(read: () => T, otherwise: (error: InputError) => Else): T | Else {
  try {
    return read();
  } catch (error) {
    if (error instanceof InputError) return otherwise(error);
    throw error;
  }
}

export const unlessBad = <T>(read: () => T) => catching(read, () => undefined);

/** Runs `read`, and throws any bad input that it meets in other words. */
export function reworded<T>(read: () => T, reword: (problem: Problem) => Problem): T {
  return catching(read, ({ problems }) => {
    throw new InputError(problems.map(reword));
  });
}

/** Runs `read`, and says where any bad input that it meets came from. */
export function located<T>(place: Omit<Problem, "message">, read: () => T): T {
  return reworded(read, (problem) => ({ ...place, ...problem }));
}

const LONGEST_QUOTE = 80;

/** A user's value inside a message: short, on one line, and with control characters escaped. */
export function quoted(value: unknown): string {
  if (Array.isArray(value)) return "a list";
  if (typeof value === "object" && value !== null) return "a set of fields";
  if (typeof value !== "string") return String(value);
  return JSON.stringify(value.length > LONGEST_QUOTE ? `${value.slice(0, LONGEST_QUOTE)}...` : value);
}

/** `a, b or c`. */
export function listText(items: readonly (string | number)[], last = "or"): string {
  return items.length < 2 ? items.join("") : `${items.slice(0, -1).join(", ")} ${last} ${items.at(-1)}`;
}

const MOST_LISTED = 3;

/** The first few, and then how many `more` there are. */
export function fewOf(items: string[], more = "more"): string[] {
  const left = items.length - MOST_LISTED;
  return left > 1 ? [...items.slice(0, MOST_LISTED), `${left} ${more}`] : items;
}

/** `1 broker`, `3 brokers`. */
export function countedText(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** The known name that was probably meant. */
export function nearestName(name: string, known: Iterable<string>): string | undefined {
  const bare = (text: string) => text.toLowerCase().replace(/[-_. ]/g, "");
  const typed = bare(name.slice(0, LONGEST_QUOTE));
  let nearest: string | undefined;
  let least = Math.max(2, Math.floor(typed.length / 3)) + 1;
  for (const candidate of known) {
    const distance = leven(typed, bare(candidate));
    if (distance < least && distance < typed.length) [nearest, least] = [candidate, distance];
  }
  return nearest;
}

/** `did you mean "x"?`, or else the names to choose from. */
export function suggestion(name: string, known: readonly string[]): string {
  const nearest = nearestName(name, known);
  if (nearest !== undefined) return `did you mean ${quoted(nearest)}?`;
  return `use ${listText(known.length > 24 ? [...known.slice(0, 12), `one of ${known.length - 12} more`] : known)}`;
}

/** Refuses an unknown name as `${lead} "name"`, with the one that was probably meant. */
export function indexOfName(name: string, known: string[], field: string | undefined, lead: string): number {
  if (known.includes(name)) return known.indexOf(name);
  throw new InputError({ field, message: `${lead} ${quoted(name)}; ${suggestion(name, known)}` });
}
