/** What a change to one stream may not take: see allowances.ts. A target on replay or kept keys guards its streams too. */

import { isInternalTopic } from "../../scenarios/platforms/internal-topics.js";
import { covers, type Reader, type Scenario, settingsAt } from "../../sim/model/scenario.js";
import { judge } from "../../sim/simulate.js";
import { ongoingRatePerMs } from "../../sim/writers/rate.js";
import { type Allowances, blocksOf, mayMiss } from "../allowances.js";
import { alone, lasting } from "../alone.js";
import { harmTo } from "../harm.js";
import { passes, wantsLess } from "../targets.js";
import type { Choice } from "./choice.js";
import { type Goal, isRefusal, type Trial, type Trials } from "./trials.js";

/** Whether a choice may do what it does to one stream. */
export type Guard = (choice: Choice, stream: number) => boolean;

/** `own` has the user's own planned changes. */
export function guardFor(trials: Trials, own: Scenario, allowances: Allowances): Guard {
  const scenarios = new WeakMap<Choice, Scenario | undefined>();
  return (choice, stream) => {
    if (!scenarios.has(choice)) scenarios.set(choice, trials.scenarioOf(choice));
    const scenario = scenarios.get(choice);
    return scenario !== undefined && isAllowed(scenario, stream, own, allowances, trials.goal);
  };
}

function isAllowed(changed: Scenario, stream: number, own: Scenario, allowances: Allowances, goal: Goal): boolean {
  const guarding = [...changed.targets.entries()].filter(([, target]) => !wantsLess(target) && covers(target, stream));
  const targets = guarding.map(([, target]) => ({
    ...target,
    stream: 0,
    untilMs: Math.min(target.untilMs, goal.untilMs),
  }));
  try {
    const mayTakeAll = allowances.allowKeyLoss && allowances.allowReaderLoss === true;
    const harm =
      mayTakeAll && !isInternalTopic(changed.streams[stream].name) ? undefined : harmTo(changed, stream, own);
    if (harm && blocksOf([harm], allowances).length > 0) return false;
    const { keyed, byteCeiling, ageBoundMs } = settingsAt(changed, stream, Infinity);
    const isPlain = !keyed && byteCeiling === Infinity;
    if (targets.every((target) => isPlain && target.kind === "replay" && target.atLeastMs < ageBoundMs)) return true;
    const { verdicts } = judge(
      { ...lasting(alone(changed, stream), changed.durationMs), targets },
      { statusOnly: true },
    );
    return verdicts.every((verdict, at) => passes(verdict, goal.tolerated[guarding[at][0]]));
  } catch (error) {
    // What cannot be shown to be safe counts as a risk.
    if (isRefusal(error)) return false;
    throw error;
  }
}

/** An age bound below this is sure to be refused, which spares the runs that would show it. */
export function shortestAllowedMs(
  { scenario, streams }: Trial,
  stream: number,
  { atMs }: Goal,
  allowances: Allowances,
): number {
  const replays = scenario.targets.map((target) =>
    target.kind === "replay" && covers(target, stream) ? target.atLeastMs : 0,
  );
  // One that is still away or falling behind at the end of the run may miss records under today's settings too.
  // And any may have caught up before a later change.
  const { readers, writers } = scenario.streams[stream];
  const isSteady = ({ outages, recordsPerSecond }: Reader) =>
    outages.every(({ untilMs }) => untilMs <= scenario.durationMs) &&
    recordsPerSecond >= 1000 * ongoingRatePerMs(writers, scenario.horizonMs);
  const guarded = streams[stream].readers.filter(
    ({ name, missedRecords }, at) =>
      atMs === 0 && missedRecords === 0 && isSteady(readers[at]) && !mayMiss(name, allowances),
  );
  return Math.max(0, ...replays, ...guarded.map(({ peakLagMs }) => peakLagMs));
}
