/** What `compare` runs: rules that were asked for and the scenario's alternatives. */
import { max } from "d3-array";
import { type Edit, withOrigins } from "../../scenarios/format/resolve.js";
import { isBounded, type Rules } from "../../scenarios/platforms/rules.js";
import { catching, InputError, quoted } from "../../scenarios/values/errors.js";
import type { Stream } from "../../sim/model/scenario.js";
import { inPlaceOfPlanned, NotOffered, type Plan, refuseInternal, resolved, withRules } from "../planned.js";
import type { ComparedRule } from "../results.js";

export type Row = { rule: string } & (
  | { edit: Edit; found?: Extract<ComparedRule, { offered: true }>["found"] }
  | { reason: string }
);

export function ruleRow(plan: Plan, rule: string, rulesFor: (stream: Stream) => Rules): Row {
  const row = (): Row => {
    const rules = plan.streams.map((stream) => rulesFor(plan.scenario.streams[stream]));
    if (rules.some(isBounded)) refuseInternal(plan);
    const edit = withRules(plan, (stream) => rules[plan.streams.indexOf(stream)]);
    resolved(plan, edit);
    return { rule, edit };
  };
  return catching(row, (error) => {
    if (error instanceof NotOffered) return { rule, reason: error.message };
    throw new InputError(
      error.problems.map((problem) => ({ ...problem, message: `under the rule ${quoted(rule)}, ${problem.message}` })),
    );
  });
}

/** With none of the planned settings. */
export function asIsRow(plan: Plan): Row {
  return { rule: "as-is", edit: inPlaceOfPlanned(plan) };
}

/** Peaks and totals compare only over one length of time, and the default duration depends on the rules. */
export function longestMs(plan: Plan, rows: Row[]): number {
  return max(rows, (row) => (hasRun(row) ? resolved(plan, row.edit).durationMs : 0)) ?? 0;
}

/** An alternative that asks for what the platform lacks is a row of the table; any other fault in one is bad input. */
export function alternativeRows(plan: Plan): Row[] {
  const lacking = problemsOfAlternatives(plan);
  return (plan.typed.fields.alternatives ?? []).map(({ name: rule, changes }, index) => {
    const reason = lacking.find(({ field }) => field?.startsWith(`alternatives.${rule}.changes.`))?.message;
    const own = withOrigins(changes, ["alternatives", index, "changes"]);
    return reason ? { rule, reason } : { rule, edit: inPlaceOfPlanned(plan, own) };
  });
}

function problemsOfAlternatives({ typed }: Plan) {
  try {
    typed.resolved();
    return [];
  } catch (error) {
    if (error instanceof InputError && error.problems.every(({ message }) => message.includes(" does not offer ")))
      return error.problems;
    throw error;
  }
}

export function hasRun(row: Row): row is Extract<Row, { edit: Edit }> {
  return "edit" in row;
}
