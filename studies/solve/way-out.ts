/** When no value of a lever works: what does, by the search of `plan`, or with a larger disk. */

import { holds } from "../../sim/model/result.js";
import { bytesText } from "../../sim/model/words.js";
import type { Simulation } from "../../sim/simulation.js";
import { harmOf } from "../harm.js";
import { blocksText, harmsText } from "../harm-words.js";
import type { Plan } from "../planned.js";
import { choiceText } from "../search/changes.js";
import { isEmpty } from "../search/choice.js";
import { ifAllowed } from "../search/if-allowed.js";
import { type SearchOptions, search } from "../search/search.js";
import { worstWithMargin } from "../targets.js";
import { DISK, diskLever } from "./disk.js";
import { leverText, unmet } from "./explain.js";
import { type Search, searchAlong } from "./lever.js";

/** `isBlocked` says that a value does meet the targets, and that what it would take has been said. */
export function* whatWouldWork(
  plan: Plan,
  failed: Search,
  isBlocked: boolean,
  options: SearchOptions,
): Simulation<string> {
  const { trial, plan: start } = yield* search(plan, options);
  if (trial.works && isEmpty(trial.choice))
    return `What would work: ${start === plan ? "the scenario as it is" : "today's settings"}, with no other change.`;
  if (trial.works) {
    const harm = harmOf(trial.scenario, plan.scenario);
    const cost = harm.length > 0 ? ` Its harm: ${harmsText(harm, plan.scenario)}.` : " That gives up nothing.";
    return `What would work, if it is done at time zero: ${choiceText(start, trial.choice)}${start === plan ? "" : ", in place of what the scenario plans"}.${cost}`;
  }
  const { verdicts } = failed.trial.outcome;
  const diskFills = trial.verdicts.some((one) => one.target.kind === "size" && one.target.shareOfDisk && !holds(one));
  const larger = diskFills && failed.lever.name !== DISK ? diskLever(plan) : undefined;
  const disk = larger && (yield* searchAlong(plan, larger, options.onTrial));
  if (disk?.found && disk.trial.outcome.verdicts.every(holds))
    return `What would work: ${leverText(disk, disk.trial)}.`;
  const allowed = isBlocked ? undefined : yield* ifAllowed(plan, options);
  if (allowed)
    return `What would work, if it is done at time zero: ${choiceText(allowed.found.plan, allowed.found.trial.choice)}. But it ${blocksText(allowed.blocks)}`;
  const verdict = unmet(verdicts);
  if (!verdict) return "No other change that was tried meets them without that: it takes a higher limit, or less data.";
  const needed = worstWithMargin(verdict);
  const limit =
    verdict.size && needed > verdict.limit
      ? ` ${verdict.target.name} would need a limit above ${bytesText(needed)}.`
      : "";
  return `No other change that was tried works either.${limit}`;
}
