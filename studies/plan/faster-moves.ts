/** Whether it is only the throttle that keeps moves from doing without any loss. */
import type { Simulation } from "../../sim/simulation.js";
import { Kind } from "../search/fit.js";
import { movedToFit } from "../search/relocate.js";
import type { Found } from "../search/search.js";
import { Trials } from "../search/trials.js";

/** More than the last of these is more than a broker's network usually has to spare. */
const TIMES = [1.5, 2, 4];

export function* fasterThrottle(found: Found, throttle: number | undefined): Simulation<number | undefined> {
  if (!throttle || found.kind < Kind.history) return undefined;
  const trials = new Trials(found.plan, found.goal);
  for (const times of TIMES) if (yield* movedToFit(trials, found.start, times * throttle)) return times * throttle;
  return undefined;
}
