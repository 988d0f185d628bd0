/** The set that `compare` picks by itself. */

import { max } from "d3-array";
import { USUAL_THROTTLE_BYTES_PER_SECOND } from "../../scenarios/format/moves.js";
import { isInternalTopic } from "../../scenarios/platforms/internal-topics.js";
import type { Rules } from "../../scenarios/platforms/rules.js";
import { notOfferedText, settingFor } from "../../scenarios/platforms/settings.js";
import { InputError } from "../../scenarios/values/errors.js";
import { typedDuration, typedSize } from "../../scenarios/values/units.js";
import { settingsAt } from "../../sim/model/scenario.js";
import { here } from "../../sim/simulate.js";
import type { Allowances } from "../allowances.js";
import { freesSpace, isPlannedConfig, type Plan, settingsToday, streamNames } from "../planned.js";
import { NO_RULES } from "../rule-spec.js";
import type { BoundKnob } from "../search/bounds.js";
import { changesIn, moveOf, pairText } from "../search/changes.js";
import { editOf, isEmpty } from "../search/choice.js";
import { mendingText } from "../search/mends.js";
import { search, toTheHorizon } from "../search/search.js";
import { searchAlong } from "../solve/lever.js";
import { settingLever } from "../solve/settings.js";
import { wantsLess } from "../targets.js";
import { asIsRow, hasRun, type Row, ruleRow } from "./rows.js";

/** A bound to find, or a search of `plan`: for what loses nothing, for the least harm, and for that without moves. */
export type Finding = BoundKnob | "lossless" | "plan" | "plan --no-moves";

/** One rule suits one stream. Kafka's own topics are never given a bound. */
const takesRules = (plan: Plan) => plan.streams.length === 1 && !streamNames(plan).some(isInternalTopic);

export function findingsFor(plan: Plan): Finding[] {
  return takesRules(plan) ? ["lossless", "ageBoundMs", "byteCeiling"] : ["plan", "plan --no-moves"];
}

export function foundRows(plan: Plan, finding: Finding, allowances: Allowances, notes: string[]): Row[] {
  if (finding === "ageBoundMs" || finding === "byteCeiling") return boundRows(plan, finding, notes);
  const lossless = finding === "lossless";
  const throttle = finding === "plan --no-moves" ? undefined : USUAL_THROTTLE_BYTES_PER_SECOND;
  const means = { ...(lossless ? { lossless } : allowances), throttle };
  const { trial, plan: start } = here(toTheHorizon(here(search(plan, means)), plan.scenario, means));
  const { choice, works, scenario } = trial;
  if (!works && throttle)
    notes.push(
      lossless
        ? "No change meets the targets without giving something up."
        : "No plan meets the targets; streamfit plan says why.",
    );
  if (!works || isEmpty(choice)) return [];
  const moves = choice.moves.map((move) => moveOf(start, move));
  const found = { changes: changesIn(start, choice), moves, mends: choice.mends };
  const base = settingsAt(scenario, plan.streams[0], Infinity).keyed ? "keyed" : "as-is";
  const steps = [...found.changes.map(pairText), ...choice.mends.map(mendingText)];
  const rule = lossless ? `${base}, ${steps.length === 1 && moves.length === 0 ? steps[0] : "tuned"}` : finding;
  return [{ rule, edit: editOf(start, choice), found }];
}

/** The rows that need no search. */
export function plainRows(plan: Plan, notes: string[]): Row[] {
  const planned = plan.changes.some(isPlannedConfig) ? [{ rule: "as-planned", edit: {} }] : [];
  if (plan.changes.some(({ fields }) => freesSpace(fields)))
    notes.push("Every row, as-is too, counts on the moves and deletions that the scenario plans.");
  if (!takesRules(plan)) return [asIsRow(plan), ...planned];
  const hasReaders = plan.streams.some((stream) => plan.scenario.streams[stream].readers.length > 0);
  const acknowledged =
    plan.platform.offers.ack && hasReaders ? ifPossible(plan, "ack", { removeAcknowledged: true }, notes) : [];
  return [asIsRow(plan), ...planned, ...ifPossible(plan, "keyed", { keyed: true }, notes), ...acknowledged];
}

/** The bound that would just meet the targets, alone and, for an age bound, beside keyed retention. */
function boundRows(plan: Plan, bound: BoundKnob, notes: string[]): Row[] {
  if (bound === "byteCeiling" && !plan.platform.offers.bytes)
    return [{ rule: "bytes", reason: notOfferedText(plan.platform, "bytes") }];
  const value = fittingBound(plan, bound, notes);
  if (value === undefined) return [];
  if (bound === "byteCeiling")
    return ifPossible(plan, `bytes=${typedSize(value)}/partition`, { byteCeiling: value }, notes);
  const age = `age=${typedDuration(value)}`;
  // Why keyed retention is impossible has been said of its own row.
  const besideKeyed = ifPossible(plan, `keyed+${age}`, { keyed: true, ageBoundMs: value }, []);
  return [...ifPossible(plan, age, { ageBoundMs: value }, notes), ...besideKeyed.filter(hasRun)];
}

/** A rule that these writers cannot live under, such as keyed with no keys, was not asked for and is no error. */
function ifPossible(plan: Plan, label: string, rules: Partial<Rules>, notes: string[]): Row[] {
  try {
    return [ruleRow(plan, label, () => ({ ...NO_RULES, ...rules }))];
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    notes.push(`${label} is left out: ${error.problems[0].message}.`);
    return [];
  }
}

/** The most generous bound that meets the size targets by itself; failing that, the strictest, or today's. */
function fittingBound(plan: Plan, knob: BoundKnob, notes: string[]): number | undefined {
  const setting = settingFor(plan.platform, knob);
  if (!setting) return undefined;
  const today = max(plan.streams.map((stream) => settingsToday(plan, stream)[knob]).filter(Number.isFinite));
  if (!plan.scenario.targets.some(wantsLess)) {
    notes.push(`With no size target, there is no ${setting.name} to fit to one; name one with --rule.`);
    return today;
  }
  try {
    const { found, trial } = here(searchAlong(plan, settingLever(plan, setting, { atMs: 0, beside: NO_RULES })));
    if (!found) notes.push(`No ${setting.name} meets the size targets; the one shown is the strictest.`);
    if (Number.isFinite(trial.value)) return trial.value;
    notes.push(`The size targets are met with no limit in ${setting.name}, for as long as this run lasts.`);
    return today;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    notes.push(`The rule for ${setting.name} is left out: ${error.problems[0].message}.`);
    return undefined;
  }
}
