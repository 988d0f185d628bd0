/** Which topics the facts are about, and which of them are wanted. */

import { group } from "d3-array";
import * as path from "pathe";
import { InputError } from "../../values/errors.js";
import { matching } from "../../values/patterns.js";
import { type Fact, UNNAMED } from "../facts.js";
import { namesText } from "./findings.js";

const PLACEHOLDER = "my-topic";

export function topicsNamed(facts: Fact[]): Set<string> {
  const named = new Set(
    facts.flatMap((fact) =>
      fact.kind === "disk" ? fact.replicas.map(({ topic }) => topic) : "topic" in fact ? fact.topic : [],
    ),
  );
  named.delete(UNNAMED);
  return named;
}

/** Each topic's own facts, by name. Sizes are not among them, as one listing holds many topics. */
export function wantedTopics(facts: Fact[], patterns: string[]): Record<"wanted" | "leftOut", Map<string, Fact[]>> {
  const known = [...topicsNamed(facts)].sort();
  const isName = patterns.length === 1 && /^[\w.-]+$/.test(patterns[0]);
  const matches = () =>
    patterns.length === 0 ? known : [...new Set(matching(known, patterns, "--topic", "topic"))].sort();
  const wanted = known.length === 0 ? [isName ? patterns[0] : PLACEHOLDER] : matches();
  const byTopic = group(facts, (fact) => ("topic" in fact ? fact.topic || nameFor(fact, known, wanted) : undefined));
  const withFacts = (topics: string[]) => new Map(topics.map((topic) => [topic, byTopic.get(topic) ?? []]));
  const kept = withFacts(wanted);
  return { wanted: kept, leftOut: withFacts(known.filter((topic) => !kept.has(topic))) };
}

/** Output that names no topic belongs to the one that its file is named after, or to the only one. */
function nameFor({ source }: Fact, known: string[], wanted: string[]): string {
  const fileName = path.basename(source.file);
  const namesake = known.findLast((topic) => fileName.startsWith(`${topic}.`));
  if (namesake !== undefined || wanted.length === 1) return namesake ?? wanted[0];
  const message = `this does not say which of ${namesText(wanted)} it is about; choose one with --topic, or name the file after its topic, as in ${wanted[0]}.txt`;
  throw new InputError({ ...source, message });
}
