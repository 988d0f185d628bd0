/** A search's result in sentences. */

import { max } from "d3-array";
import { isBounded } from "../../scenarios/platforms/rules.js";
import { listText } from "../../scenarios/values/errors.js";
import { typedDuration } from "../../scenarios/values/units.js";
import { holds, type Outcome, type Verdict } from "../../sim/model/result.js";
import { covers, settingsAt } from "../../sim/model/scenario.js";
import { durationText, figureText, keysText } from "../../sim/model/words.js";
import { blocksText } from "../harm-words.js";
import {
  changesRules,
  freesSpace,
  isPlannedConfig,
  type Plan,
  settingsToday,
  streamNames,
  type WrittenChange,
} from "../planned.js";
import type { Block, RunStudy } from "../results.js";
import { DISK } from "./disk.js";
import type { Attempt, Search } from "./lever.js";
import { MOMENT } from "./moment.js";
import type { Proposal } from "./proposal.js";

export const TODAY_WILL_DO = "Today's settings already meet every target, so nothing needs to change.";

export interface Answer {
  /** In the simulator's unit. */
  value: number;
  streams: number[];
  proposal: Proposal;
  sentences: string[];
}

export const whenText = (atMs: number) => (atMs === 0 ? "now" : `${typedDuration(atMs)} from time zero`);

/** Such as `retention.ms=36h`. */
export function leverText({ lever }: Search, { value }: Attempt): string {
  const { text } = lever.spell(value);
  if (lever.name === MOMENT) return `the change at ${value === 0 ? "time zero" : text}`;
  return `${lever.name}=${text}${Number.isFinite(value) ? "" : " (no limit)"}`;
}

export function answerSentences(plan: Plan, search: Search, result: RunStudy): string[] {
  const { lever, trial, beyond } = search;
  const ofPlanned = planSentences(plan, (change) => changesRules(plan, change));
  const failure = beyond && unmet(beyond.helped);
  return [
    headline(plan, search),
    ...(trial.proposal.byHand ?? []).map(({ atMs, text }) => `It counts on this, ${whenText(atMs)}: ${text}.`),
    beyond && failure && `The next step, ${leverText(search, beyond)}, fails: ${verdictText(failure)}.`,
    !beyond &&
      trial.value === lever.values.at(-1) &&
      `That is as far as it goes. It was checked for ${durationText(max(result.verdicts, ({ target }) => target.untilMs) ?? 0)} only.`,
    ...(lever.name === DISK
      ? ["That leaves no room for a lost broker: budget.csv has the disk to buy."]
      : [...boundSentences(plan, result), ...(lever.name === MOMENT ? [] : ofPlanned)]),
  ].filter((sentence) => typeof sentence === "string");
}

function headline(plan: Plan, search: Search): string {
  const { lever, trial } = search;
  const { text } = lever.spell(trial.value);
  if (lever.name === DISK) return `A disk of ${text}${lever.scope} is the smallest that meets every target.`;
  if (lever.name === MOMENT) {
    const wait = `${plan.scenario.start ? `${text}, ` : ""}${whenText(trial.value)}`;
    return trial.value === 0
      ? "The change meets every target only if it is made at once."
      : `The change can wait until ${wait}, and still meet every target.`;
  }
  const when = whenText(trial.proposal.atMs);
  const scope = Number.isFinite(trial.value) ? (lever.scope ?? "") : "";
  return `Set ${leverText(search, trial)}${scope} on ${listText(streamNames(plan), "and")} ${when}: it is the most generous value that meets every target.`;
}

function boundSentences(plan: Plan, { scenario, harm = [] }: RunStudy): string[] {
  const bounded = plan.streams.some(
    (stream) => settingsToday(plan, stream).keyed && isBounded(settingsAt(scenario, stream, Infinity)),
  );
  return bounded && harm.every(({ lostKeys }) => lostKeys === 0)
    ? ["No live key is lost, but one that stops being written will be, once retention reaches it."]
    : [];
}

/** What an answer does with the scenario's own planned changes. */
export function planSentences({ changes }: Plan, isReplaced: (change: WrittenChange) => boolean): string[] {
  const kept = changes.filter((change) => !isReplaced(change));
  return [
    ...(kept.length < changes.length ? ["This replaces the scenario's own planned change of rules."] : []),
    ...(kept.some(isPlannedConfig) ? ["It counts on the scenario's other planned settings being applied."] : []),
    ...(kept.some(({ fields }) => freesSpace(fields))
      ? ["It counts on the moves and deletions that the scenario plans."]
      : []),
  ];
}

/** Why the search's best is no answer. `blocks` are what it takes that it may not. */
export function failureSentences(search: Search, blocks: Block[]): string[] {
  const { lever, found, trial } = search;
  const choice = leverText(search, trial);
  const nothing = `No ${lever.name === MOMENT ? "moment for the change" : `value of ${lever.name}`} meets every target`;
  const failed = unmet(found ? trial.outcome.verdicts.filter((one) => !holds(one)) : trial.helped);
  if (blocks.length > 0) {
    const takes = blocks[0].option === "--allow-key-loss" ? "losing live keys" : "making a reader miss records";
    return [`${nothing} without ${takes}.`, `${capital(choice)} would meet them, but it ${blocksText(blocks)}`];
  }
  if (!failed) return [`${nothing} with any assurance that it will last.`];
  const why = [...failed.doubts, ...failed.causes].at(0)?.message;
  if (!found) {
    const reasons = [lever.floor, why].filter((reason) => reason !== undefined);
    return [`${nothing}.`, `Even with ${choice}, ${verdictText(failed)}.`, ...reasons];
  }
  const isOfPasses = isEndedByPasses(failed, trial.outcome);
  const conflict =
    lever.name === DISK || !search.beyond || isOfPasses
      ? `No other value changes that.${isOfPasses ? ` ${why}` : ""}`
      : "A more generous value is too large, so the targets conflict: relax one of them.";
  const met = trial.helped.map(({ target }) => target.name);
  return [`${nothing}.`, `${capital(choice)} meets ${listText(met, "and")}, but ${verdictText(failed)}. ${conflict}`];
}

/** Under compaction only the minimum lag keeps a replay window. */
function isEndedByPasses({ target }: Verdict, { scenario }: Outcome): boolean {
  const lagMs = (stream: number) => settingsAt(scenario, stream, Infinity).keyed?.minLagMs ?? Infinity;
  return (
    target.kind === "replay" && scenario.streams.some((_, at) => covers(target, at) && lagMs(at) < target.atLeastMs)
  );
}

export function unmet(verdicts: Verdict[]): Verdict | undefined {
  return verdicts.find((verdict) => !holds(verdict)) ?? verdicts.find(({ status }) => status !== "met");
}

function verdictText({ target, status, worst, limit }: Verdict): string {
  const figures =
    target.kind === "keep-keys"
      ? `${keysText(worst)} lost`
      : `${figureText(target, worst)} at worst, against ${figureText(target, limit)}`;
  return `${target.name} ${status === "relapses" ? "holds only at first" : `is ${status}`} (${figures})`;
}

function capital(choice: string): string {
  return choice.replace(/^the /, "The ");
}
