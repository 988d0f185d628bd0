/** From one set of planned changes to the least harmful choice that works: each kind of change only if it is needed. */

import type { Scenario } from "../../sim/model/scenario.js";
import type { Simulation } from "../../sim/simulation.js";
import type { Allowances } from "../allowances.js";
import { type Bound, type BoundKnob, boundsFor } from "./bounds.js";
import { sameSetting, withTurns } from "./choice.js";
import { Cutter, needsOf } from "./cut.js";
import { type Guard, guardFor, shortestAllowedMs } from "./guards.js";
import { mendsOf } from "./mends.js";
import { refined } from "./refine.js";
import { movedToFit, movesBesideCuts } from "./relocate.js";
import { subjectsOf } from "./subjects.js";
import { isPastHelp, type Trial, type Trials } from "./trials.js";
import { Tuner } from "./tune.js";
import type { Dial } from "./tunings.js";

/** What is given up only when allowed costs this many times more. */
const RELUCTANCE = 20;

export interface Means extends Allowances {
  /** Lets it bound a stream that is kept for ever today. */
  allowNewBounds?: boolean;
  /** The throttle of moves. Without one, nothing is moved. */
  throttle?: number;
  /** It gives up nothing. */
  lossless?: boolean;
  /** It changes this bound, and nothing else. */
  only?: BoundKnob;
}

/** In the order in which they are reached for. */
export const Kind = { none: 0, tuning: 1, move: 2, history: 3, allowed: 4 };

export interface Fit {
  /** It works, or is the nearest that was found. */
  trial: Trial;
  /** The last `Kind` of change that it takes. */
  kind: number;
}

/** `own` is the scenario as the user wrote it. */
export function* fit(trials: Trials, start: Trial, own: Scenario, means: Means): Simulation<Fit> {
  const { plan, goal } = trials;

  if (start.works || start.failing.some((target) => isPastHelp(start.verdicts[target], goal)))
    return { trial: start, kind: Kind.none };
  const guard = guardFor(trials, own, {});
  const dials: Dial[] = [];
  let besideCuts: Tuner["besideCuts"] = new Map();
  function* tuned(from: Trial, thorough: boolean, guarded = guard) {
    const tuner = new Tuner(trials, from, guarded, thorough);
    const trial = means.only ? from : yield* tuner.tuned();
    dials.push(...tuner.dials);
    if (from === start) besideCuts = tuner.besideCuts;
    return trial;
  }

  // Where tunings are not enough after all, only those that free much are kept.
  const { mayBeEnough } = subjectsOf(plan, start, 0);
  let base = yield* tuned(start, mayBeEnough);
  if (!base.works && mayBeEnough && !means.lossless) base = yield* tuned(start, false);
  if (base.works) return { trial: yield* refined(trials, base, dials, []), kind: Kind.tuning };
  const throttle = start.choice.moves.length > 0 ? undefined : means.throttle;
  const moved = throttle && (yield* movedToFit(trials, base, throttle));
  if (moved) return { trial: yield* refined(trials, moved, dials, []), kind: Kind.move };
  if (means.lossless) return { trial: base, kind: Kind.tuning };

  const boundsWith = (allowances: Allowances) =>
    boundsFor(plan, base, means.only).flatMap((bound) => {
      const leastMs =
        bound.setting.knob === "ageBoundMs" ? shortestAllowedMs(start, bound.stream, goal, allowances) : 0;
      const steps = 1 + bound.values.filter((value) => value >= leastMs).length;
      const [costs, frees] = [bound.costs.slice(0, steps), bound.frees.slice(0, steps)];
      const beside = (besideCuts.get(bound.stream) ?? []).filter(
        (turn) => !base.choice.turns.some((one) => sameSetting(one, turn)),
      );
      return steps > 1 ? { ...bound, costs, frees, companions: [...bound.companions, ...beside] } : [];
    });
  /** Some tunings matter only once the bounds are low. If a cut that fell short works with them, the cuts start again. */
  function* cutBy(boundsOf: () => Bound[], guarded: Guard) {
    let cutter = new Cutter(trials, boundsOf(), guarded);
    let trial = yield* cutWith(cutter, trials, base, throttle);
    const short = trial.works ? cutter.underestimate : trial;
    const lowest = short && short !== base ? yield* tuned(short, true) : undefined;
    if (short && lowest?.works) {
      const added = lowest.choice.turns.filter((turn) => !short.choice.turns.includes(turn));
      base = (yield* trials.of({ ...withTurns(base.choice, added), mends: lowest.choice.mends })) ?? base;
      cutter = new Cutter(trials, boundsOf(), guarded);
      trial = yield* cutWith(cutter, trials, base, throttle);
      if (!trial.works) trial = lowest;
    }
    return { trial: trial.works ? yield* refined(trials, trial, dials, cutter.bounds) : trial, bounds: cutter.bounds };
  }

  const cut = yield* cutBy(() => boundsWith({}).filter(({ isNew }) => !isNew), guard);
  const { allowNewBounds, allowKeyLoss, allowReaderLoss } = means;
  if (cut.trial.works || !(allowNewBounds || allowKeyLoss || allowReaderLoss))
    return { trial: cut.trial, kind: Kind.history };
  const lifted = guardFor(trials, own, means);
  // Ending a fault can be what a guard stood in the way of.
  const mended = mendsOf(plan.scenario, goal.atMs, () => true).length > 0 ? yield* tuned(base, false, lifted) : base;
  if (mended.works) return { trial: yield* refined(trials, mended, dials, []), kind: Kind.allowed };
  const freeSteps = new Map(cut.bounds.map(({ stream, costs }) => [stream, costs.length - 1]));
  const reluctant = () =>
    boundsWith(means)
      .filter(({ isNew }) => !isNew || allowNewBounds || (isNew === "compacted" && allowKeyLoss))
      .map((bound) => {
        const free = freeSteps.get(bound.stream) ?? 0;
        return { ...bound, costs: bound.costs.map((cost, step) => (step > free ? RELUCTANCE * (1 + cost) : cost)) };
      });
  return { trial: (yield* cutBy(reluctant, lifted)).trial, kind: Kind.allowed };
}

function* cutWith(cutter: Cutter, trials: Trials, base: Trial, throttle: number | undefined): Simulation<Trial> {
  const limits = base.failing.flatMap((target) => base.limitsOf(target));
  // Which moves help depends on how far the guards let each stream be cut.
  if (throttle) cutter.allowedSteps(base.choice, needsOf(limits, cutter.bounds), true);
  const evened = throttle ? movesBesideCuts(trials, base, cutter.bounds, throttle) : undefined;
  const moved = evened && (yield* cutter.from({ ...base.choice, moves: evened.moves }, evened.limits));
  return moved?.works ? moved : ((yield* cutter.from(base.choice, limits)) ?? base);
}
