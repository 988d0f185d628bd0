/** The one search for the least harmful changes that meet every target. `plan`, `solve` and `compare` all ask it. */

import { max, sort } from "d3-array";
import { holds, type Verdict } from "../../sim/model/result.js";
import type { Scenario } from "../../sim/model/scenario.js";
import type { Simulation } from "../../sim/simulation.js";
import { type Allowances, blocksOf } from "../allowances.js";
import { changedStreams, FAR_MS, harmOf, historyLost } from "../harm.js";
import { type Plan, withoutPlanned } from "../planned.js";
import { wantsLess } from "../targets.js";
import { isEmpty } from "./choice.js";
import { type Fit, fit, Kind, type Means } from "./fit.js";
import { actedMs, holdsAtFirst, isInDoubtBefore } from "./grace.js";
import { crowded, type Goal, isNearer, isPastHelp, type Trial, Trials } from "./trials.js";

const USUAL_TRIALS = 6;

/** The number of trials is not known beforehand. */
export function trialCounter(onProgress?: (share: number) => void): () => void {
  let trials = 0;
  return () => onProgress?.(++trials / (trials + USUAL_TRIALS));
}

export interface Found extends Fit {
  /** The planned changes that it starts from. */
  plan: Plan;
  start: Trial;
  goal: Goal;
}

export interface SearchOptions extends Means {
  atMs?: number;
  /** No target has to hold for longer. Default: a far breach is passed over. */
  untilMs?: number;
  /** A disk that is full already is brought under its size as soon as can be. That target can take no deadline. */
  relievesFullDisks?: boolean;
  onTrial?(): void;
}

/** It changes only `plan.streams`. If nothing works, it gives what came nearest. */
export function* search(plan: Plan, options: SearchOptions): Simulation<Found> {
  const goal: Goal = {
    untilMs: options.untilMs ?? nearMs(plan),
    grace: [],
    tolerated: plan.scenario.targets.map(() => ["assumed-input"]),
    atMs: options.atMs ?? 0,
  };
  const from = (start: Plan) => searchFrom(start, plan.scenario, goal, options);
  const safe = withoutBlocked(plan, options);
  const first = yield* from(safe);
  const changed = new Set(changedStreams(safe.scenario));
  const planned = [...plan.streams.filter((stream) => changed.has(stream)), undefined];
  const unplanned = withoutPlanned(safe, planned);
  const harmIn = ({ trial }: Found) => historyLost(harmOf(trial.scenario, plan.scenario), plan.typed.fields);
  const isGood = () => isEmpty(first.trial.choice) || (first.kind <= Kind.tuning && harmIn(first) === 0);
  if (unplanned === safe || (first.trial.works && isGood())) return first;

  const dropped = yield* from(unplanned);
  // Of several planned changes, some may be worth keeping.
  const idle = planned.filter(
    (stream) => stream !== undefined && heldBy(first.start, stream) >= heldBy(dropped.start, stream),
  );
  const mixed = idle.length > 0 && idle.length < planned.length - 1 ? [yield* from(withoutPlanned(safe, idle))] : [];
  const all = [first, ...mixed, dropped];
  // One that fits by breaking a promise of replay or of keys is no nearer.
  const isOnlyOver = ({ failing, verdicts }: Trial) => failing.every((target) => wantsLess(verdicts[target].target));
  const nearest = all.reduceRight((best, one) =>
    isOnlyOver(one.trial) && isNearer(one.trial, best.trial, 0) ? one : best,
  );
  const working = all.filter(({ trial }) => trial.works);
  const [best = nearest] = sort(
    working,
    ({ kind }) => kind === Kind.allowed,
    harmIn,
    ({ kind }) => Math.max(Kind.tuning, kind),
  );
  return best;
}

/** Without the planned settings that cross a guard: the streams' own and, if that is not enough, the brokers'. */
function withoutBlocked(plan: Plan, allowances: Allowances): Plan {
  const blockedIn = ({ scenario }: Plan) => {
    const names = new Set(blocksOf(harmOf(scenario, plan.scenario), allowances).map(({ stream }) => stream));
    return scenario.streams.flatMap(({ name }, stream) => (names.has(name) ? stream : []));
  };
  const blocked = blockedIn(plan);
  const less = withoutPlanned(plan, blocked);
  return blocked.length > 0 && blockedIn(less).length > 0 ? withoutPlanned(less, [undefined]) : less;
}

/** No history is given up for a far breach, unless a target states that it must hold so long. */
function nearMs({ scenario, typed }: Plan): number {
  const stated = scenario.targets.filter(
    ({ byMs }, index) => byMs > 0 || typed.fields.targets?.[index]?.until !== undefined,
  );
  return Math.max(FAR_MS, max(stated, ({ untilMs }) => untilMs) ?? 0);
}

/** A doubt that even the strictest choice leaves is not one to give anything up for. */
function* searchFrom(plan: Plan, own: Scenario, goal: Goal, options: SearchOptions): Simulation<Found> {
  const trials = new Trials(plan, goal, options.onTrial);
  const start = yield* trials.start();
  const isInDoubtForGood = (verdict: Verdict) => holds(verdict) && isPastHelp(verdict, goal);
  if (start.failing.some((target) => isInDoubtForGood(start.verdicts[target])))
    return yield* searchFrom(plan, own, tolerating(goal, start.verdicts, isInDoubtForGood), options);
  const graceMs = actedMs(own, goal.atMs);
  const graced = (targets: number[]) => {
    const grace = own.targets.map((_, at) => (targets.includes(at) ? graceMs : goal.grace[at]));
    return searchFrom(plan, own, { ...goal, grace }, options);
  };
  // The target that the disks' sizes imply follows the stated ones.
  const disks = plan.typed.fields.targets?.length ?? 0;
  const isFull = start.failing.includes(disks) && isPastHelp(start.verdicts[disks], goal);
  if (isFull && options.relievesFullDisks && goal.grace[disks] === undefined) return yield* graced([disks]);
  const found = yield* fit(trials, start, own, options);
  const { verdicts, works, failing } = found.trial;
  if (works || !verdicts.every(holds)) return { ...found, plan, start, goal };
  const early = failing.filter((at) => isInDoubtBefore(verdicts[at], graceMs) && !goal.grace[at]);
  const sure = early.length > 0 ? yield* graced(early) : undefined;
  if (sure?.trial.works && early.every((at) => holdsAtFirst(sure.trial.verdicts[at]))) return sure;
  return yield* searchFrom(plan, own, tolerating(goal, verdicts), options);
}

function tolerating(goal: Goal, verdicts: Verdict[], which = (_: Verdict) => true): Goal {
  const codesOf = (verdict: Verdict) => (which(verdict) ? verdict.doubts.map(({ code }) => code) : []);
  return { ...goal, tolerated: goal.tolerated.map((codes, target) => [...codes, ...codesOf(verdicts[target])]) };
}

/** A far breach is prevented too, if that costs nothing. */
export function* toTheHorizon(near: Found, own: Scenario, options: SearchOptions): Simulation<Found> {
  if (!near.trial.works || near.plan.scenario.targets.every(({ untilMs }) => untilMs <= near.goal.untilMs)) return near;
  const trials = new Trials(near.plan, { ...near.goal, untilMs: Infinity }, options.onTrial);
  const start = yield* trials.of(near.trial.choice);
  if (!start || start.verdicts.every(holds)) return near;
  const far = yield* fit(trials, start, own, { ...options, lossless: true });
  return far.trial.works
    ? { ...near, start: near.start.works ? start : near.start, trial: far.trial, kind: Math.max(near.kind, far.kind) }
    : near;
}

function heldBy(trial: Trial, stream: number): number {
  return max(crowded(trial), ({ streams }) => streams.get(stream)?.bytes) ?? trial.streams[stream].diskBytesAtEnd;
}
