/** What `compare` runs: rules that were asked for, the scenario's alternatives, or a useful set. */
import { max } from "d3-array";
import type { Draft } from "../format/draft.js";
import { InputError, quoted } from "../format/errors.js";
import { isFields } from "../format/paths.js";
import { resolveScenario } from "../format/resolve.js";
import { typedSize } from "../format/units.js";
import { notOfferedText, settingFor } from "../platforms/settings.js";
import { isPlannedConfig, NotOffered, type Plan, replanned, settingsToday, withDuration, withRules } from "./plan.js";
import { NO_RULES, parseRuleSpec } from "./rule-spec.js";
import { roundDurationText } from "./solve/ladder.js";
import { searchAlong, wantsLess } from "./solve/lever.js";
import { settingLever } from "./solve/settings.js";

export type Row = { rule: string } & ({ draft: Draft } | { reason: string });

export function ruleRow(plan: Plan, spec: string): Row {
  const rules = parseRuleSpec(spec);
  try {
    const draft = withRules(plan, (stream) => rules(plan.scenario.streams[stream]));
    resolveScenario(draft);
    return { rule: spec, draft };
  } catch (error) {
    if (error instanceof NotOffered) return { rule: spec, reason: error.message };
    if (!(error instanceof InputError)) throw error;
    throw new InputError(
      error.problems.map((problem) => ({ ...problem, message: `under the rule ${quoted(spec)}, ${problem.message}` })),
    );
  }
}

/** With none of the planned settings. */
export function asIsRow(plan: Plan): Row {
  return { rule: "as-is", draft: replanned(plan, () => true, []) };
}

/** Peaks and totals compare only over one length of time, and the default duration depends on the rules. */
export function longestMs(rows: Row[]): number {
  return max(rows, (row) => ("draft" in row ? resolveScenario(row.draft).durationMs : 0)) ?? 0;
}

export function alternativeRows(plan: Plan, source: Draft): Row[] {
  const alternatives = [source.data.alternatives].flat().filter(isFields);
  const lacking = lackingAlternatives(source);
  return alternatives.map(({ name, changes }) => {
    const rule = String(name);
    const reason = lacking.find(({ field }) => field?.startsWith(`alternatives.${rule}.changes.`))?.message;
    return reason ? { rule, reason } : { rule, draft: replanned(plan, () => true, [changes].flat()) };
  });
}

/** An alternative that asks for what the platform lacks is a row of the table; any other fault in one is bad input. */
function lackingAlternatives(source: Draft) {
  try {
    resolveScenario(source);
    return [];
  } catch (error) {
    if (error instanceof InputError && error.problems.every(({ message }) => message.includes(" does not offer ")))
      return error.problems;
    throw error;
  }
}

export function automaticRows(source: Plan, onTrial: () => void): { rows: Row[]; notes: string[] } {
  const notes: string[] = [];
  // A rule that these writers cannot live under, such as keyed with no keys, was not asked for and is no error.
  const possible = (plan: Plan, spec: string): Row[] => {
    try {
      return [ruleRow(plan, spec)];
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      notes.push(`${spec} is left out: ${error.problems[0].message}.`);
      return [];
    }
  };
  const keyed = possible(source, "keyed");
  const planned = source.changes.some(isPlannedConfig) ? [{ rule: "as-planned", draft: source.draft }] : [];
  const first = [asIsRow(source), ...planned, ...keyed];

  // The bounds are found over the length of run that the table will have.
  const plan = { ...source, draft: withDuration(source.draft, longestMs(first)) };
  const bounded = (spec: string | undefined) => (spec ? possible(plan, spec) : []);
  const [ageBoundMs, byteCeiling] = (["ageBoundMs", "byteCeiling"] as const).map((knob) =>
    fittingBound(plan, knob, notes, onTrial),
  );
  const age = ageBoundMs ? `age=${roundDurationText(ageBoundMs)}` : undefined;
  const hasReaders = plan.streams.some((stream) => plan.scenario.streams[stream].readers.length > 0);
  const rows = [
    ...first,
    ...bounded(age),
    ...(plan.platform.offers.bytes
      ? bounded(byteCeiling ? `bytes=${typedSize(byteCeiling)}/partition` : undefined)
      : [{ rule: "bytes", reason: notOfferedText(plan.platform, "bytes") }]),
    ...bounded(age && keyed.some((row) => "draft" in row) ? `keyed+${age}` : undefined),
    ...bounded(plan.platform.offers.ack && hasReaders ? "ack" : undefined),
  ];
  return { rows, notes };
}

/** The most generous bound that meets the size targets by itself; failing that, the strictest, or today's. */
function fittingBound(
  plan: Plan,
  knob: "ageBoundMs" | "byteCeiling",
  notes: string[],
  onTrial: () => void,
): number | undefined {
  const setting = settingFor(plan.platform, knob);
  if (!setting) return undefined;
  const bound = knob === "ageBoundMs" ? "age bound" : "byte ceiling";
  const today = max(plan.streams.map((stream) => settingsToday(plan, stream)[knob]).filter(Number.isFinite));
  if (!plan.scenario.targets.some(wantsLess)) {
    notes.push(`With no size target, there is no ${bound} to fit to one; name one with --rule.`);
    return today;
  }
  try {
    const { found, trial } = searchAlong(settingLever(plan, setting, { atMs: 0, beside: NO_RULES }), onTrial);
    if (!found) notes.push(`No ${bound} meets the size targets; the one shown is the strictest.`);
    if (Number.isFinite(trial.value)) return trial.value;
    notes.push(`The size targets are met with no ${bound} at all, for as long as this run lasts.`);
    return today;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    notes.push(`The ${bound} is left out: ${error.problems[0].message}.`);
    return undefined;
  }
}
