import type { Scenario } from "../../sim/scenario.js";
import { simulate } from "../../sim/simulate.js";
import { durationText } from "../../sim/words.js";
import type { Draft } from "../format/draft.js";
import { resolveScenario } from "../format/resolve.js";
import { guaranteeOf } from "./guarantees.js";
import { planOf, streamNames, withDuration } from "./plan.js";
import type { ComparedRule, Comparison } from "./results.js";
import { alternativeRows, asIsRow, automaticRows, longestMs, ruleRow } from "./rows.js";
import { trialCounter } from "./solve/lever.js";
import { loadScenario, type Source, type StudyOptions } from "./source.js";

/** About how much of the automatic set's time goes into finding its bounds. */
const SEARCH_SHARE = 0.5;

export interface CompareOptions extends StudyOptions {
  /** Such as `keyed`, `age=3d` or `keyed+bytes=2TB/stream`. Default: the scenario's alternatives, or else a useful set. */
  rules?: string[];
  /** The streams whose rules are replaced. Default: those that the targets name, or else all. */
  streams?: string[];
}

/** Runs the same writers and history under several rules. */
export async function compare(source: Source, options: CompareOptions = {}): Promise<Comparison> {
  const { rules = [], onProgress } = options;
  const draft = loadScenario(source, options);
  const plan = planOf(draft, options.streams);
  const asked =
    rules.length > 0 ? [...new Set(rules)].map((spec) => ruleRow(plan, spec)) : alternativeRows(plan, draft);
  const searchShare = asked.length > 0 ? 0 : SEARCH_SHARE;
  const { rows, notes } =
    asked.length > 0
      ? { rows: asked, notes: [] }
      : automaticRows(
          plan,
          trialCounter((share) => onProgress?.(share * searchShare)),
        );
  if (!rows.some((row) => "draft" in row)) rows.unshift(asIsRow(plan));

  const durationMs = longestMs(rows);
  const compared = rows.map((row, index): ComparedRule => {
    if (!("draft" in row)) return { ...row, offered: false };
    const scenario = lasting(row.draft, durationMs, draft);
    const result = simulate(scenario, {
      onProgress:
        onProgress && ((share) => onProgress(searchShare + ((1 - searchShare) * (index + share)) / rows.length)),
    });
    return {
      rule: row.rule,
      offered: true,
      result,
      guarantees: plan.streams.map((stream) => guaranteeOf(scenario, stream)),
    };
  });
  return { name: plan.scenario.name, streams: streamNames(plan), rules: compared, notes };
}

function lasting(draft: Draft, durationMs: number, source: Draft): Scenario {
  const scenario = resolveScenario(withDuration(draft, durationMs));
  if ((source.data.duration ?? null) === null)
    scenario.assumptions.push({ path: "duration", message: `Every run lasts ${durationText(durationMs)}.` });
  return scenario;
}
