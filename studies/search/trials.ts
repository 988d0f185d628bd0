/** Tries choices against the targets, and says how far each place is from fitting. */

import { greatest, groups, max, min, sum } from "d3-array";
import { InputError, unlessBad } from "../../scenarios/values/errors.js";
import { TooMuchWork } from "../../sim/engine/budget.js";
import { clamp } from "../../sim/engine/numbers.js";
import type { DoubtCode, StreamOutcome, Verdict } from "../../sim/model/result.js";
import { covers, type Scenario, settingsAt } from "../../sim/model/scenario.js";
import { agedOutMs, supersededMs } from "../../sim/rules/bounds.js";
import { weighing } from "../../sim/simulate.js";
import { ifAffordable, type Judged, type Simulation } from "../../sim/simulation.js";
import { withSlowMoves } from "../../sim/slow-moves.js";
import type { Load } from "../../sim/verdict/loads.js";
import { byForecast } from "../alone.js";
import { roughCostMs } from "../host.js";
import { type Plan, resolved } from "../planned.js";
import { passes, wantsLess, worstWithMargin } from "../targets.js";
import { type Choice, editOf, NO_CHOICE, nameOf } from "./choice.js";
import { type Grace, withGrace } from "./grace.js";

/** How many trials a search may have made and still refine its answer. It goes by cost, so that it is the same on any machine. */
const TRIALS = { costMs: 2500, fewest: 3, most: 120 };
/** Segments so small that a trial costs more than this are too many for a broker as well. */
const DEAREST = { ms: 2000, times: 8 };
const ROOMY = 0.9;
const NOTABLE_SHARE = 0.05;

/** A place that a target holds to a limit. For erasure it is a stream, and its figures are times. */
export interface Limit {
  target: number;
  name: string;
  where?: Load["where"];
  limit: number;
  /** With the margin, unless the goal tolerates that doubt. */
  load: number;
  /** What was seen, with no margin. */
  peak: number;
  /** When it has that load. */
  atMs: number;
  /** When it has to fit. */
  byMs: number;
  streams: Load["streams"];
}

export interface Trial {
  choice: Choice;
  scenario: Scenario;
  verdicts: Verdict[];
  streams: StreamOutcome[];
  /** The targets that it does not meet. */
  failing: number[];
  works: boolean;
  /** Roughly the segments that are started and rewritten, which is work for the brokers as it is for a trial. */
  work: number;
  /** At the worst that was seen, or only within the run itself. */
  limitsOf(target: number, inRun?: boolean): Limit[];
}

export interface Goal {
  /** No target has to hold for longer. */
  untilMs: number;
  grace: Grace;
  /** By target: doubts that no change removes, so that nothing is given up for them. */
  tolerated: DoubtCode[][];
  /** When the settings are applied. */
  atMs: number;
}

/** Nothing is lengthened, and no change acts at once. */
export function isPastHelp({ target, firstBreachMs }: Verdict, { atMs }: Goal): boolean {
  return !wantsLess(target) || (firstBreachMs !== null && firstBreachMs <= atMs);
}

export function isRefusal(error: unknown): error is Error {
  return error instanceof InputError || error instanceof TooMuchWork;
}

function heldUntil(scenario: Scenario, untilMs: number): Scenario {
  return { ...scenario, targets: scenario.targets.map((one) => ({ ...one, untilMs: Math.min(one.untilMs, untilMs) })) };
}

export class Trials {
  private readonly known = new Map<string, Trial | undefined>();
  private readonly affordable: number;
  private readonly dearestMs: number;

  constructor(
    readonly plan: Plan,
    readonly goal: Goal,
    private readonly onTrial?: () => void,
  ) {
    const costMs = roughCostMs(plan.scenario);
    this.affordable = clamp(TRIALS.costMs / costMs, TRIALS.fewest, TRIALS.most);
    this.dearestMs = Math.max(DEAREST.ms, DEAREST.times * costMs);
  }

  get canRefine(): boolean {
    return this.hasUsedLessThan(1);
  }

  hasUsedLessThan(share: number): boolean {
    return this.known.size < share * this.affordable;
  }

  has(choice: Choice): boolean {
    return this.known.has(nameOf(choice));
  }

  /** Nothing if the platform refuses it. */
  scenarioOf(choice: Choice): Scenario | undefined {
    return unlessBad(() => resolved(this.plan, editOf(this.plan, choice, this.goal.atMs)));
  }

  /** With no change. What is wrong with that is the user's to hear. */
  *start(): Simulation<Trial> {
    return this.known.get(nameOf(NO_CHOICE)) ?? (yield* this.run(NO_CHOICE, this.plan.scenario));
  }

  /** A choice that cannot be simulated cannot be recommended. */
  *of(choice: Choice): Simulation<Trial | undefined> {
    if (this.has(choice)) return this.known.get(nameOf(choice));
    this.known.set(nameOf(choice), undefined);
    const scenario = this.scenarioOf(choice);
    try {
      return scenario && roughCostMs(scenario) <= this.dearestMs ? yield* this.run(choice, scenario) : undefined;
    } catch (error) {
      if (isRefusal(error)) return undefined;
      throw error;
    }
  }

  /** Of a scenario that no choice makes. */
  *isMetBy(scenario: Scenario): Simulation<boolean> {
    const judged = yield* ifAffordable(this.weighed(scenario));
    return judged?.verdicts.every((verdict, target) => passes(verdict, this.goal.tolerated[target])) ?? false;
  }

  private weighed(scenario: Scenario): Simulation<Judged> {
    const { grace, untilMs } = this.goal;
    return weighing(byForecast(withSlowMoves(heldUntil(withGrace(scenario, grace), untilMs))));
  }

  private *run(choice: Choice, scenario: Scenario): Simulation<Trial> {
    const { tolerated } = this.goal;
    const judged = yield* this.weighed(scenario);
    const { verdicts, streams } = judged;
    const failing = [...verdicts.keys()].filter((target) => !passes(verdicts[target], tolerated[target]));
    const byRun = new Map<number, Limit[][]>();
    const limitsOf = (target: number, inRun = false) => {
      const runs = byRun.get(target) ?? limitsIn(judged, target, !tolerated[target].includes("within-error"));
      byRun.set(target, runs);
      const places = groups(inRun ? runs[0] : runs.flat(), ({ name }) => name).map(([, seen]) => seen);
      return places.map((seen) => ({
        ...(greatest(seen, ({ load }) => load) as Limit),
        byMs: min(seen, ({ byMs }) => byMs) ?? 0,
      }));
    };
    const trial = {
      choice,
      scenario,
      verdicts,
      streams,
      failing,
      works: failing.length === 0,
      work: judged.workOf(() => true),
      limitsOf,
    };
    this.known.set(nameOf(choice), trial);
    this.onTrial?.();
    return trial;
  }
}

/** For the run, and for each longer one. */
function limitsIn({ scenario, verdicts, judgements }: Judged, index: number, withMargin: boolean): Limit[][] {
  const { target, limit, worst, firstBreachMs } = verdicts[index];
  const dueMs = (overFromMs?: number | null) => Math.max(target.byMs, overFromMs ?? target.untilMs);
  if (target.kind === "size")
    return judgements[index].loads.map((placesOf) =>
      placesOf().map(({ name, where, limitBytes, worstBytes, likelyBytes, worstAtMs, overFromMs, streams }) => ({
        target: index,
        name: `${index} ${name}`,
        where,
        limit: limitBytes,
        load: withMargin ? likelyBytes : worstBytes,
        peak: worstBytes,
        atMs: worstAtMs,
        byMs: dueMs(overFromMs),
        streams,
      })),
    );
  const covered = [...scenario.streams.keys()].filter((stream) => covers(target, stream));
  return [
    (target.kind === "erase" ? covered : []).map((stream) => {
      const settings = settingsAt(scenario, stream, target.untilMs);
      const load = Math.min(worst, agedOutMs(settings, scenario.cluster), supersededMs(settings));
      const streams = new Map([[stream, { bytes: load, floorBytes: 0 }]]);
      return {
        target: index,
        name: `${index} ${stream}`,
        limit,
        load,
        peak: load,
        atMs: Infinity,
        byMs: dueMs(firstBreachMs),
        streams,
      };
    }),
  ];
}

/** So much is to spare that a cut has gone too far, which is worth more trials whatever they cost. */
export function isRoomy({ verdicts }: Trial): boolean {
  return verdicts.every((one) => !wantsLess(one.target) || worstWithMargin(one) < ROOMY * one.limit);
}

export const excessOf = ({ load, limit }: Limit) => load - limit;

/** The places that keep it from working. Where a doubt alone does, that is the fullest. */
export function crowded(trial: Trial): Limit[] {
  return trial.failing.flatMap((target) => {
    const limits = trial.limitsOf(target);
    const fullest = max(limits, ({ load, limit }) => load / limit) ?? 0;
    return limits.filter(({ load, limit }) => load / limit >= Math.min(1, fullest));
  });
}

/** No change makes a stream much larger, so a place where one has become so is now at its fullest at another time. */
export function isDisplaced(earlier: Limit, now: Limit[]): boolean {
  const { streams, limit } = now.find(({ name }) => name === earlier.name) ?? earlier;
  return [...streams].some(
    ([stream, { bytes }]) => bytes > 2 * (earlier.streams.get(stream)?.bytes ?? 0) + NOTABLE_SHARE * limit,
  );
}

/** When the first of them has to fit. */
export function dueMsOf(trial: Trial): number {
  return min(crowded(trial), ({ byMs }) => byMs) ?? 0;
}

/** Whether it is over its limits by clearly less. What is over within the run counts before what is over later. */
export function isNearer(trial: Trial, than: Trial, byShare: number): boolean {
  const over = ({ failing, limitsOf }: Trial, inRun: boolean) =>
    sum(failing, (target) => sum(limitsOf(target, inRun), (one) => Math.max(0, excessOf(one) / (one.limit || 1))));
  const inRun = over(than, true) > 0;
  const before = over(than, inRun);
  return trial.works || over(trial, inRun) < before - byShare * Math.min(1, before);
}
