/** The cleaner's speed, and whether it has given up. */
import { groups, sum } from "d3-array";
import { typedRate } from "../../values/units.js";
import { type Fact, factsOf, filesOf, type Source } from "../facts.js";
import type { Field } from "../print.js";
import { changeAtZero, type Findings } from "./findings.js";

/** A shorter or smaller pass is mostly start-up, and its time is printed to a tenth of a second. */
const SHORTEST_SECONDS = 0.5;
const LEAST_WORK_BYTES = 50e6;

export function cleanerSpeed(facts: Fact[], findings: Findings): Field[] {
  const all = factsOf(facts, "pass");
  const passes = all.filter((pass) => pass.seconds >= SHORTEST_SECONDS && pass.workBytes >= LEAST_WORK_BYTES);
  if (passes.length === 0) {
    if (all.length > 0) findings.note(`${filesOf(all)}: the passes are too small to show the cleaner's speed.`);
    return [];
  }
  const speed = sum(passes, (pass) => pass.workBytes) / sum(passes, (pass) => pass.seconds);
  const comment = `${filesOf(passes)}: bytes indexed + read + written, over ${passes.length} of its passes`;
  return [{ name: "cleanerSpeed", value: typedRate(speed, "bytes"), comment }];
}

export interface Failure {
  what: string;
  source: Source;
  /** Empty for the whole cleaner. */
  where: { stream?: string; partition?: number };
}

/** What each log leaves broken at its end. */
export function cleanerFailures(facts: Fact[]): Failure[] {
  const reports = facts.filter(
    (fact) => fact.kind === "cleaner" || fact.kind === "pass" || fact.kind === "uncleanable",
  );
  return groups(reports, ({ source }) => source.file).flatMap(([, logged]) => {
    const open = new Map<string, Omit<Failure, "what">>();
    for (const fact of logged) {
      const { source } = fact;
      const what = fact.kind === "cleaner" ? "The cleaner has died" : `${fact.topic}-${fact.partition} is uncleanable`;
      if (fact.kind === "pass") open.delete(what);
      else if (fact.kind === "uncleanable")
        open.set(what, { source, where: { stream: fact.topic, partition: fact.partition } });
      else if (fact.running) open.clear();
      else open.set(what, { source, where: {} });
    }
    return [...open].map(([what, failure]) => ({ what, ...failure }));
  });
}

/** At time zero. A log does not name its broker. */
export function stoppedCleaners(failures: Failure[], topics: Set<string>, findings: Findings): Field[][] {
  const changes = new Map<string, Field[]>();
  for (const { what, source, where } of failures) {
    if (where.stream !== undefined && !topics.has(where.stream)) continue;
    findings.note(
      `${what}, says ${source.file}. It stays so on every broker: remove that entry of "changes" to see a restart.`,
    );
    changes.set(what, changeAtZero({ ...where, cleaner: "stopped" }, `${source.file}:${source.line}`));
  }
  return [...changes.values()];
}
