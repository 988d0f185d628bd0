/** The charts of several rules side by side. */
import { greatest } from "d3-array";
import type { RunResult } from "../../sim/model/result.js";
import type { Comparison } from "../../studies/results.js";
import { highest, peaksOf, tabledVerdict } from "../figures.js";
import { peaksAt } from "../thinning.js";
import { statusCell } from "../wording/outcomes.js";
import { guaranteeSections, offeredRules } from "../wording/rules.js";
import { comparedMeasureText, measureText } from "../wording/verdicts.js";
import {
  emptyChart,
  limitLevels,
  limitLines,
  lineLayer,
  measuresAllReplicas,
  replayWindowsMs,
  stackLayers,
} from "./charts.js";
import type { Figure } from "./markup.js";
import { type Chart, HEIGHTS } from "./page/chart.js";

const SMALL_CHART_POINTS = 250;

export function sizesFigure(comparison: Comparison): Figure {
  const runs = offeredRules(comparison).map(({ result }) => result);
  const limits = runs.flatMap((run) => tabledVerdict(run)?.limit ?? []);
  const chart = lineForEachRule(comparison, (run, timesMs) => peaksAt(run, tabledVerdict(run), timesMs));
  return {
    title: `Size of ${comparedMeasureText(runs)} under each rule`,
    chart: { ...chart, levels: limitLines("limit", limits), height: HEIGHTS.main },
  };
}

export function replaysFigure(comparison: Comparison): Figure {
  const compared = new Set(comparison.streams);
  const chart = lineForEachRule(comparison, (run, timesMs) => {
    const streams = run.streams.flatMap(({ name }, index) => (compared.has(name) ? index : []));
    return replayWindowsMs(run, streams, timesMs);
  });
  return {
    title: "How far back every write is readable",
    scope: "the worst partition",
    chart: { ...chart, unit: "ms" },
  };
}

/** Each rule's promises under its own stack of bytes, all on one scale. */
export function ruleFigures(comparison: Comparison): Figure[] {
  const stackedVerdict = (run: RunResult) =>
    [tabledVerdict(run)].find((verdict) => verdict && measuresAllReplicas(verdict));
  const top = highest(offeredRules(comparison).map(({ result }) => highest(peaksOf(result, stackedVerdict(result)))));
  return guaranteeSections(comparison).map((section, index) => {
    const row = comparison.rules[index];
    if (!row.offered) return section;
    const verdict = stackedVerdict(row.result);
    const chart = emptyChart(row.result, verdict, SMALL_CHART_POINTS);
    return {
      ...section,
      badge: statusCell(row.result),
      scope: `size of ${measureText(row.result.scenario, verdict)}`,
      chart: { ...chart, layers: stackLayers(row.result, verdict, chart.timeMs), levels: limitLevels(verdict), top },
    };
  });
}

function lineForEachRule(comparison: Comparison, values: (run: RunResult, timesMs: number[]) => number[]): Chart {
  const rules = offeredRules(comparison);
  const { result: longest } = greatest(rules, ({ result }) => result.scenario.durationMs) ?? rules[0];
  const chart = emptyChart(longest, tabledVerdict(longest));
  return {
    ...chart,
    layers: rules.map(({ rule, result }, index) => lineLayer(rule, index, values(result, chart.timeMs))),
  };
}
