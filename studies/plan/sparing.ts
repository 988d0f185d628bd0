/** What would spare the history that a plan cuts, or bring it back. */

import { max } from "d3-array";
import { DAY_MS } from "../../sim/engine/time.js";
import { withThrottles } from "../../sim/model/edits.js";
import { type Change, settingsAt } from "../../sim/model/scenario.js";
import type { Simulation } from "../../sim/simulation.js";
import { hasMovesAsStated } from "../../sim/slow-moves.js";
import { allChanges, lasting } from "../alone.js";
import { isBound } from "../search/bounds.js";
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

/** How many times their throttle the scenario's own moves would need. */
export function* fasterPlannedMoves({ kind, plan, goal }: Found): Simulation<number | undefined> {
  if (kind < Kind.history || !hasMovesAsStated(plan.scenario)) return undefined;
  const trials = new Trials(plan, goal);
  for (const times of TIMES) {
    const faster = withThrottles(plan.scenario, (one) => ({ ...one, bytesPerSecond: times * one.bytesPerSecond }));
    if (yield* trials.isMetBy(faster)) return times;
  }
  return undefined;
}

/** From when the cuts can be taken back, if what they are for has passed by then. */
export function* restorableMs({ kind, plan, goal, start, trial }: Found): Simulation<number | undefined> {
  const lastsMs = start.failing.map((target) => start.verdicts[target].withinFromMs ?? Infinity);
  const passedMs = max(lastsMs) ?? Infinity;
  if (kind < Kind.history || !trial.works || !Number.isFinite(passedMs)) return undefined;
  const { scenario, choice } = trial;
  const cut = new Set(choice.turns.flatMap(({ stream, setting }) => (isBound(setting.knob) ? (stream ?? []) : [])));
  if (cut.size === 0) return undefined;
  const dueMs = max(start.failing, (target) => scenario.targets[target].byMs) ?? 0;
  const forGood = new Trials(plan, { ...goal, untilMs: Infinity });
  for (const atMs of new Set([dueMs, passedMs].map((ms) => DAY_MS * Math.floor(ms / DAY_MS + 1)))) {
    const restoring = [...cut].map(
      (stream): Change => ({ atMs, kind: "settings", stream, settings: settingsAt(plan.scenario, stream, -1) }),
    );
    const changes = [...allChanges(scenario), ...restoring].sort((a, b) => a.atMs - b.atMs);
    const restored = lasting({ ...scenario, changes, laterChanges: [] }, scenario.durationMs);
    if (yield* forGood.isMetBy(restored)) return atMs;
  }
  return undefined;
}
