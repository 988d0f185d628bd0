/** Takes back what a working choice turns out not to need, for as long as trials can be afforded. */
import { group, sort } from "d3-array";
import type { Simulation } from "../../sim/simulation.js";
import type { Bound } from "./bounds.js";
import { type Choice, sameSetting, type Turn, withTurns } from "./choice.js";
import { lastWorking, NEIGHBOURS } from "./last-working.js";
import { isRoomy, type Trial, type Trials } from "./trials.js";
import { type Dial, turnAt } from "./tunings.js";

type Named = Omit<Turn, "value">;

/** History comes back first. */
export function* refined(trials: Trials, working: Trial, tunings: Dial[], bounds: Bound[]): Simulation<Trial> {
  const isTurned = (dial: Named) => working.choice.turns.some((turn) => sameSetting(turn, dial));
  const cuts = sort(bounds.filter(isTurned), ({ costs }) => -costs[1]);
  let best = working;
  for (const bound of cuts) {
    best = yield* relaxed(trials, best, bound, 1, true);
    const isSlight = best.choice.turns.some((turn) => sameSetting(turn, bound) && turn.value === bound.values.at(-1));
    if (isSlight) best = yield* without(trials, best, [[bound, ...bound.companions]]);
  }
  for (const mend of best.choice.mends.length > 1 ? best.choice.mends : [])
    best = yield* ifWorking(trials, best, { ...best.choice, mends: best.choice.mends.filter((one) => one !== mend) });
  const tuned = tunings.filter(
    (dial, at) => isTurned(dial) && tunings.findLastIndex((other) => sameSetting(other, dial)) === at,
  );
  const families = [...group(tuned, ({ setting }) => setting).values()];
  best = yield* without(trials, best, families);
  best = yield* without(
    trials,
    best,
    families.flatMap((dials) => (dials.length > 1 ? dials.toReversed().map((one) => [one]) : [])),
  );
  // Beside a cut or a move, a stronger tuning leaves more room at no cost.
  for (const [at, dial] of (cuts.length + best.choice.moves.length > 0 ? [] : tuned).entries())
    if (trials.canRefine || at === 0) best = yield* relaxed(trials, best, dial, Math.ceil(dial.values.length / 12));
  return best;
}

/** Leaves out each set of settings that it works without. */
function* without(trials: Trials, start: Trial, sets: Named[][]): Simulation<Trial> {
  let best = start;
  for (const set of sets) {
    const turns = best.choice.turns.filter((turn) => !set.some((one) => sameSetting(one, turn)));
    best = yield* ifWorking(trials, best, { ...best.choice, turns });
  }
  return best;
}

function* ifWorking(trials: Trials, best: Trial, choice: Choice): Simulation<Trial> {
  const trial = trials.canRefine || trials.has(choice) ? yield* trials.of(choice) : undefined;
  return trial?.works ? trial : best;
}

/**
 * Takes one setting to its most generous value whose neighbours work too. It first tries `stride` rungs on. A stricter
 * bound cannot hold more, so that is taken on trust once the trials have run out.
 */
function* relaxed(trials: Trials, start: Trial, dial: Dial, stride: number, isBound = false): Simulation<Trial> {
  const turn = start.choice.turns.find((one) => sameSetting(one, dial));
  if (!turn) return start;
  const rung = dial.values.indexOf(turn.value);
  if (rung < 0) return start;
  const first = Math.max(0, rung - 2 * NEIGHBOURS);
  const working = new Map([[rung - first, start]]);
  function* works(at: number) {
    const last = Math.max(...working.keys());
    if (isBound && !trials.canRefine && (at <= last || !isRoomy(working.get(last) ?? start))) return at <= last;
    const trial = yield* trials.of(withTurns(start.choice, [turnAt(dial, first + at)]));
    if (trial?.works) working.set(at, trial);
    return working.has(at);
  }
  const found = yield* lastWorking(dial.values.length - first, works, rung - first + stride, stride);
  return working.get(found) ?? start;
}
