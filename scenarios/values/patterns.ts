import { InputError, quoted, suggestion } from "./errors.js";

type Matcher = (pattern: string) => (name: string) => boolean;

/** Matches a whole name as a shell would, so a dot is a dot. */
export const globMatcher: Matcher = (pattern) => {
  const glob = pattern
    .replace(/[^\w*?,]/g, "\\$&")
    .replace(/\*+/g, ".*")
    .replaceAll("?", ".")
    .replaceAll(",", "|");
  const expression = new RegExp(`^(?:${glob})$`);
  return (name) => expression.test(name);
};

/** Also as a regular expression, as Kafka's tools do. */
const looseMatcher: Matcher = (pattern) => {
  const isGlobbed = globMatcher(pattern);
  try {
    const expression = new RegExp(`^(?:${pattern})$`);
    return (name) => isGlobbed(name) || expression.test(name);
  } catch {
    // `*-events` is no regular expression, but a good pattern for a shell.
    return isGlobbed;
  }
};

/** The names that any of the patterns match. One that matches none is most likely mistyped, and is refused. */
export function matching(
  names: string[],
  patterns: string[],
  field: string,
  noun: string,
  matcher = looseMatcher,
): string[] {
  return patterns.flatMap((pattern) => {
    const found = names.includes(pattern) ? [pattern] : names.filter(matcher(pattern));
    if (found.length > 0) return found;
    const advice = names.length > 0 ? suggestion(pattern, names) : "the scenario has none";
    throw new InputError({ field, message: `${quoted(pattern)} matches no ${noun}; ${advice}` });
  });
}
