/** Tries the verdicts that are met at the other end of each range, which is seldom the worse one. */
import { dequal } from "dequal";
import { tryGuesses } from "./guess-doubts.js";
import { toHorizon } from "./horizon.js";
import type { OtherEnd, Scenario } from "./model/scenario.js";
import { doubt, holdsIn, isMet, metIn, mostStepsBeside, onlyWithinError, outcomeText } from "./retrial.js";
import { ifAffordable, type Judged, type Simulation } from "./simulation.js";

const MOST_NAMED = 4;

export function* tryOtherEnds(judged: Judged): Simulation<void> {
  const { otherEnds } = judged.scenario;
  if (!otherEnds || metIn(judged).length === 0 || !isAlike(judged.scenario, otherEnds.own.scenario)) return;
  for (const end of otherEnds.all) if (metIn(judged).length > 0) yield* tryOtherEnd(judged, end);
}

/** The other ends are those of the file, and say nothing of a scenario that a program has edited since. */
function isAlike(scenario: Scenario, file: Scenario | undefined): boolean {
  return (["cluster", "streams", "changes", "targets"] as const).every((part) => dequal(scenario[part], file?.[part]));
}

function* tryOtherEnd(judged: Judged, { turned, scenario, refusal }: OtherEnd): Simulation<void> {
  const options = { sampled: false, statusOnly: true };
  const other =
    scenario && (yield* ifAffordable(toHorizon({ ...scenario, mostSteps: mostStepsBeside(judged) }, options)));
  if (other) yield* tryGuesses(other);
  const more = turned.length - MOST_NAMED;
  const names = [...turned.slice(0, MOST_NAMED), ...(more > 0 ? [`${more} more`] : [])].join(" and ");
  for (const [index, verdict] of judged.verdicts.entries()) {
    const there = other?.verdicts[index];
    // Like a guess's, it is an extreme that needs no margin on top.
    if (!isMet(verdict) || holdsIn(other, there, onlyWithinError)) continue;
    const outcome = refusal ? `the scenario is refused: ${refusal}` : outcomeText(there);
    doubt(verdict, "assumed-input", `At the other end of ${names}, ${outcome}. To settle it, narrow the range.`);
  }
}
