/** Something that `solve` can turn, and the search along it. */

import { max, min, minIndex } from "d3-array";
import { type DoubtCode, holds, type Outcome, type Verdict } from "../../sim/model/result.js";
import { weighing } from "../../sim/simulate.js";
import type { Simulation } from "../../sim/simulation.js";
import { type Plan, resolved } from "../planned.js";
import { actedMs, type Grace, holdsAtFirst, isInDoubtBefore, withGrace } from "../search/grace.js";
import { lastWorking } from "../search/last-working.js";
import { isRefusal } from "../search/trials.js";
import { passes, wantsLess, worstWithMargin } from "../targets.js";
import type { Proposal } from "./proposal.js";

const MOST_RESCALES = 3;
/** A load that moves by less than this does not follow the value here. */
const FLAT_SHARE = 0.002;

export interface Lever {
  /** As `--for` names it. */
  name: string;
  /** What a value counts for, such as " for each partition". */
  scope?: string;
  /** In milliseconds, bytes or a share, from the strictest to the most generous. */
  values: number[];
  /** Why there is no stricter one, where the platform is the reason. */
  floor?: string;
  firstTry: number;
  /** A better guess, from a value that left the fullest target `load` times its limit. */
  rescale?(value: number, load: number): number;
  /** The targets that a stricter value helps. Default: those of size and erasure. */
  helps?(verdict: Verdict, index: number): boolean;
  propose(value: number): Proposal;
  /** In the platform's own unit, and as a person would type it. */
  spell(value: number): { value: number; text: string };
}

export interface Attempt {
  value: number;
  proposal: Proposal;
  outcome: Outcome;
  /** The verdicts of the targets that the lever helps. */
  helped: Verdict[];
}

export interface Search {
  lever: Lever;
  /** Whether `trial` meets the targets that the lever helps. If not, it is the strictest. */
  found: boolean;
  trial: Attempt;
  /** The next more generous value, which fails. */
  beyond?: Attempt;
}

/** A doubt that even the strictest value leaves is not one to give anything up for, so the answer then has it too. */
export function* searchAlong(plan: Plan, lever: Lever, onTrial?: () => void, grace: Grace = []): Simulation<Search> {
  const { values } = lever;
  const tried = new Map<number, Attempt | Error>();
  /** For each target that the lever helps. One target's doubt excuses no other's. */
  let lasting: DoubtCode[][] = [];
  function* trialAt(rung: number) {
    if (!tried.has(rung)) {
      tried.set(rung, yield* attempt(plan, lever, values[rung], grace));
      onTrial?.();
    }
    return validTrial(tried.get(rung));
  }
  function* works(rung: number) {
    return (
      (yield* trialAt(rung))?.helped.every((verdict, at) =>
        passes(verdict, ["assumed-input", ...(lasting[at] ?? [])]),
      ) ?? false
    );
  }
  const { guess, stride } = yield* firstGuess(lever, trialAt);
  let rung = yield* lastWorking(values.length, works, guess, stride);
  const strictest = yield* trialAt(min(tried, ([at, made]) => (validTrial(made) ? at : undefined)) ?? guess);
  if (!strictest) throw [...tried.values()][0];
  if (rung < 0 && strictest.helped.every(holds)) {
    const { outcome, proposal, helped } = strictest;
    const graceMs = actedMs(outcome.scenario, proposal.atMs);
    const early = outcome.verdicts.map((one) =>
      helped.includes(one) && isInDoubtBefore(one, graceMs) ? graceMs : undefined,
    );
    const sure =
      grace.length === 0 && early.some(Boolean) ? yield* searchAlong(plan, lever, onTrial, early) : undefined;
    if (sure?.found && sure.trial.outcome.verdicts.every((one, at) => !early[at] || holdsAtFirst(one))) return sure;
    lasting = strictest.helped.map(({ doubts }) => doubts.map(({ code }) => code));
    rung = yield* lastWorking(values.length, works, guess, stride);
  }
  const trial = validTrial(tried.get(rung)) ?? strictest;
  return { lever, found: rung >= 0, trial, beyond: rung >= 0 ? validTrial(tried.get(rung + 1)) : undefined };
}

/** Where to start, and how far off that may be. Size is often near to proportional to the value. */
function* firstGuess({ values, firstTry, rescale }: Lever, trialAt: (rung: number) => Simulation<Attempt | undefined>) {
  const rungNear = (value: number) => minIndex(values, (rung) => Math.abs(rung - value));
  let [guess, lastLoad] = [rungNear(firstTry), Number.NaN];
  for (let round = 0; rescale && round < MOST_RESCALES; round++) {
    const trial = yield* trialAt(guess);
    if (!trial) break;
    const [load, tried] = [loadOf(trial), guess];
    if (Math.abs(load / lastLoad - 1) < FLAT_SHARE) return { guess, stride: Math.ceil(values.length / 4) };
    [guess, lastLoad] = [rungNear(rescale(trial.value, load)), load];
    if (Math.abs(guess - tried) <= 1) return { guess, stride: 1 };
  }
  return { guess, stride: 4 };
}

/** A value that cannot be simulated cannot be recommended. */
function* attempt(plan: Plan, lever: Lever, value: number, grace: Grace): Simulation<Attempt | Error> {
  try {
    const proposal = lever.propose(value);
    const { scenario, verdicts, streams, warnings } = yield* weighing(withGrace(resolved(plan, proposal.edit), grace));
    const helped = verdicts.filter(lever.helps ?? (({ target }) => wantsLess(target)));
    return { value, proposal, outcome: { scenario, verdicts, streams, warnings }, helped };
  } catch (error) {
    if (isRefusal(error)) return error;
    throw error;
  }
}

function validTrial(tried: Attempt | Error | undefined): Attempt | undefined {
  return tried instanceof Error ? undefined : tried;
}

function loadOf({ helped }: Attempt): number {
  return max(helped, (verdict) => worstWithMargin(verdict) / Math.max(1, verdict.limit)) || 1;
}
