/** What a result rests on: warnings, assumed inputs, and how far the ranges move it. */

import { groups, sort } from "d3-array";
import { countedText } from "../../scenarios/values/errors.js";
import type { Status, Verdict } from "../../sim/model/result.js";
import type { Assumption, Scenario, Warning } from "../../sim/model/scenario.js";
import { countText, durationText, figureText } from "../../sim/model/words.js";
import type { TargetSpread, Uncertainty } from "../../studies/results.js";
import { isSizeVerdict, statusesBestFirst } from "../figures.js";
import { type Section, shortened, tableOf } from "./section.js";
import { momentText } from "./time.js";
import { scopeText } from "./verdicts.js";

/** Below this, a rank correlation over a few hundred runs cannot be told from chance. */
const NOTICEABLE_CORRELATION = 0.2;

/** One line on what was simulated, and how its times are to be read. */
export function runLine({ start, durationMs, streams, cluster, engine, seed }: Scenario): string {
  const from = start ? `${momentText(start, 0)} ${start.timeZone}` : "time zero";
  return `${countedText(streams.length, "stream")} on ${countedText(cluster.brokers.length, "broker")} (${cluster.platform}), ${durationText(durationMs)} from ${from}; ${engine} engine, seed ${seed}`;
}

export function warningSections(warnings: Warning[], most: number): Section[] {
  // One of each kind comes first, so that a warning repeated for every stream cannot crowd out the others.
  const ranked = groups(warnings, ({ code }) => code).flatMap(([, alike]) => [...alike.entries()]);
  const points = sort(ranked, ([rank]) => rank).map(([, { message }]) => message);
  return shortened({ title: "Warnings", points: [...new Set(points)] }, most);
}

/** Guesses come first. In a long list, the same assumption about many streams is given once. */
export function assumptionSections(assumptions: Assumption[], most: number): Section[] {
  const ordered = sort(assumptions, ({ unbounded }) => !unbounded);
  const kindOf = ({ path, stream }: Assumption) =>
    stream === undefined || assumptions.length <= most
      ? path
      : path.replace(`.${stream}.`, ".").replace(/writers\.[^.]+/, "");
  const points = groups(ordered, kindOf).flatMap(([, alike]) => {
    const messages = alike.map(({ message }) => message);
    return messages.length > 2 ? `${messages[0]} (And ${messages.length - 1} more like it.)` : messages;
  });
  return shortened({ title: "Assumed", points }, most);
}

export function uncertaintySections({ runs, targets, inputs }: Uncertainty, verdicts: Verdict[], most: number) {
  const rows = targets.map((spread, index) => ({ ...spread, verdict: verdicts[index] }));
  const leastMetFirst = sort(rows, ({ metShare }) => metShare);
  const worst = (percentile: keyof TargetSpread["worst"]) => (row: (typeof rows)[number]) =>
    figureText(row.verdict.target, row.worst[percentile]);
  const spread: Section = {
    title: `How sure: ${countText(runs)} runs`,
    scope: "percentiles of each run's worst figure from the deadline on",
    table: tableOf(leastMetFirst, {
      target: ({ name, verdict }) => (isSizeVerdict(verdict) ? `${name} (${scopeText(verdict)})` : name),
      "runs that\nmeet it": ({ metShare }) => ({ share: metShare }),
      p5: worst("p5"),
      p50: worst("p50"),
      p95: worst("p95"),
    }),
    points: rows.filter(({ metShare }) => metShare < 1).map(statusCounts),
  };
  const influences = inputs.map(({ path, correlation }) => {
    const effect = correlation > 0 ? "more is worse" : "less is worse";
    return `${path}: ${Math.abs(correlation) < NOTICEABLE_CORRELATION ? "little effect" : effect} (rank correlation ${correlation.toFixed(2)}).`;
  });
  const points = inputs.length > 0 ? influences : ["The scenario has no ranges, so only the seed varies."];
  return [...shortened(spread, most), ...shortened({ title: "Which input matters most", points }, most)];
}

function statusCounts({ name, statuses }: TargetSpread): string {
  const label = (status: Status) => (status === "relapses" ? "met only at first" : status);
  const seen = statusesBestFirst.filter((status) => statuses[status] > 0);
  return `${name}: ${seen.map((status) => `${countText(statuses[status])} ${label(status)}`).join(", ")}.`;
}
