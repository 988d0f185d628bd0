import { sort, sum } from "d3-array";
import { dequal } from "dequal";
import type { Draft } from "../../scenarios/format/draft.js";
import { TypedScenario } from "../../scenarios/format/resolve.js";
import { holds } from "../../sim/model/result.js";
import { durationText } from "../../sim/model/words.js";
import { simulate } from "../../sim/simulate.js";
import { type Allowances, blocksOf, checkAllowances } from "../allowances.js";
import { harmOf, historyLost } from "../harm.js";
import { allResults, bareHost, type Job, type ParallelOptions, roughCostMs } from "../host.js";
import { type Plan, planOf, resolved, streamNames } from "../planned.js";
import type { ComparedRule, Comparison } from "../results.js";
import { parseRuleSpec } from "../rule-spec.js";
import { passes } from "../targets.js";
import { sourceOf } from "../written.js";
import { type Finding, findingsFor, foundRows, plainRows } from "./automatic.js";
import { guaranteeOf } from "./guarantees.js";
import { alternativeRows, asIsRow, hasRun, longestMs, type Row, ruleRow } from "./rows.js";

const RUNS_A_SEARCH = 6;

export interface CompareOptions extends ParallelOptions, Allowances {
  /** Such as `keyed`, `age=3d` or `keyed+bytes=2TB/stream`. Default: the scenario's alternatives, or else a useful set. */
  rules?: string[];
  /** The streams whose rules are replaced. Default: those that the targets name, or else all. */
  streams?: string[];
}

export interface Table {
  draft: Draft;
  streams: string[];
  durationMs: number;
  /** A row to run, or one to find and then run. */
  tasks: (Row | Finding)[];
  allowances: Allowances;
}

export const compareJob: Job<Table, Pick<Comparison, "rules" | "notes">> = {
  name: "compare",
  start({ draft, streams, durationMs, tasks, allowances }, readFile) {
    const plan = planOf(new TypedScenario(draft, { readFile }), streams, { duration: durationMs });
    const compared = (row: Row): ComparedRule => {
      if (!hasRun(row)) return { ...row, offered: false };
      const scenario = resolved(plan, row.edit);
      if (plan.typed.fields.duration === undefined)
        scenario.assumptions.push({ path: "duration", message: `Every run lasts ${durationText(durationMs)}.` });
      const guarantees = plan.streams.map((stream) => guaranteeOf(scenario, stream));
      // An alternative is as much the user's own plan as the scenario's changes are.
      const isOwn = plan.typed.fields.alternatives?.some(({ name }) => name === row.rule);
      const harm = harmOf(scenario, isOwn ? scenario : plan.scenario);
      const result = {
        ...simulate(scenario),
        harm,
        source: sourceOf(plan.typed, { ...plan.base, ...row.edit }, readFile),
      };
      return {
        rule: row.rule,
        offered: true,
        result,
        guarantees,
        blocks: blocksOf(harm, allowances),
        ...(row.found && { found: row.found }),
      };
    };
    return (index) => {
      const task = tasks[index];
      const notes: string[] = [];
      return {
        rules: (typeof task === "string" ? foundRows(plan, task, allowances, notes) : [task]).map(compared),
        notes,
      };
    };
  },
};

/** Runs the same writers and history under several rules. */
export async function compare(draft: Draft, options: CompareOptions = {}, host = bareHost): Promise<Comparison> {
  const plan = planOf(new TypedScenario(draft, host), options.streams);
  const specs = [...new Set(options.rules)];
  const asked =
    specs.length > 0 ? specs.map((spec) => ruleRow(plan, spec, parseRuleSpec(spec))) : alternativeRows(plan);
  const notes: string[] = [];
  const [rows, searches] = asked.length > 0 ? [asked, []] : [plainRows(plan, notes), findingsFor(plan)];
  if (!rows.some(hasRun)) rows.unshift(asIsRow(plan));

  const allowances = { allowKeyLoss: options.allowKeyLoss, allowReaderLoss: options.allowReaderLoss };
  checkAllowances(plan.scenario, allowances);
  const table = {
    draft,
    allowances,
    streams: streamNames(plan),
    durationMs: longestMs(plan, rows),
    tasks: [...rows, ...searches],
  };
  const expectedTaskMs = roughCostMs(plan.scenario) * (searches.length > 0 ? RUNS_A_SEARCH / 2 : 1);
  const done = await allResults(host, compareJob, {
    ...options,
    input: table,
    count: table.tasks.length,
    expectedTaskMs,
  });
  const found = done.splice(rows.length);
  const foundRules = sort(
    found.flatMap(({ rules }) => rules),
    ({ rule }) => rule.includes("+"),
  );
  const rules = [...done.flatMap((one) => one.rules), ...foundRules.filter(isFirstFound)];
  return {
    name: plan.scenario.name,
    streams: table.streams,
    rules,
    recommended: recommendedOf(rules, plan),
    notes: [...notes, ...found.flatMap((search) => search.notes)],
  };
}

/** Two searches may find the same changes. */
function isFirstFound(row: ComparedRule, at: number, all: ComparedRule[]): boolean {
  return !row.offered || !row.found || !all.slice(0, at).some((one) => one.offered && dequal(one.found, row.found));
}

/** Of rows that cost the same, the first changes least. */
function recommendedOf(rules: ComparedRule[], { typed, scenario }: Plan): string | null {
  const fitting = rules.flatMap((row) =>
    row.offered && row.blocks.length === 0 && row.result.verdicts.every(holds) ? row : [],
  );
  const [best] = sort(
    fitting,
    ({ result }) => !result.verdicts.every((verdict) => passes(verdict, ["assumed-input"])),
    ({ result: { harm = [] } }) => blocksOf(harm, {}).length > 0,
    ({ result: { harm = [] } }) => historyLost(harm, typed.fields),
    ({ result: { harm = [] } }) => sum(harm, ({ lostKeys }) => lostKeys),
  );
  return scenario.targets.length > 0 && best ? best.rule : null;
}
