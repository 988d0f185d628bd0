/** The charts of one run. */
import { bisectLeft, groups, range } from "d3-array";
import type { RemovalReason, RunResult, Verdict } from "../../sim/model/result.js";
import { bytesText, durationText } from "../../sim/model/words.js";
import type { RunStudy } from "../../studies/results.js";
import { chartedVerdict, hasFloor, type SizeVerdict } from "../figures.js";
import { extremes } from "../thinning.js";
import { plannedChanges } from "../wording/changes.js";
import { measureText } from "../wording/verdicts.js";
import {
  emptyChart,
  limitLevels,
  lineLayer,
  measuresAllReplicas,
  peakLayer,
  replayWindowsMs,
  seriesColour,
  sizeLine,
  stackLayers,
} from "./charts.js";
import type { Figure } from "./markup.js";
import { stepMs } from "./page/axes.js";
import { type Chart, HEIGHTS, type Layer } from "./page/chart.js";

const MOST_CHANGES = 40;
const MOST_BARS = 120;

const reasonLabels: Record<RemovalReason, string> = {
  keyed: "compaction",
  age: "retention by age",
  bytes: "retention by size",
  ack: "acknowledgement",
  "delete-records": "deleted records",
  tiered: "moved to the remote store",
  moved: "old copies of moved replicas",
};

/** A broker's or a partition's size is known only as a total, so that is a line. All replicas are a stack. */
export function sizeFigure(run: RunResult, verdict: SizeVerdict | undefined): Figure {
  const chart = emptyChart(run, verdict);
  const layers: Layer[] =
    verdict && !measuresAllReplicas(verdict)
      ? [lineLayer("size", 0, sizeLine(run, verdict, chart.timeMs)), peakLayer(run, verdict, chart.timeMs)]
      : stackLayers(run, verdict, chart.timeMs);
  const levels = limitLevels(verdict);
  if (verdict && hasFloor(verdict)) {
    const value = verdict.size.floorBytes;
    levels.push({ label: `floor ${bytesText(value)}`, value, fromMs: verdict.target.byMs, colour: "ink" });
  }
  const changes = plannedChanges(run.scenario).filter(({ atMs }) => atMs >= 0 && atMs <= run.scenario.durationMs);
  const moments = [
    ...chart.moments,
    ...changes.slice(0, MOST_CHANGES).map(({ atMs, text }) => ({ atMs, label: text })),
  ];
  const title = `Size of ${measureText(run.scenario, verdict)}`;
  return { title, chart: { ...chart, layers, levels, moments, height: HEIGHTS.main } };
}

export function releaseFigure(run: RunResult): Figure {
  const { scenario, series } = run;
  const { streams, name } = chartedStreams(run);
  const title = "When bytes are released";
  const reclaims = series.reclaims.filter(({ stream }) => streams.length > 1 || stream === streams[0]);
  if (reclaims.length === 0) return { title, points: [`No byte leaves ${name} during the run.`] };
  // A round span, since any other would beat against a daily rhythm.
  const barMs = Math.max(stepMs(scenario.durationMs, MOST_BARS), scenario.sampleEveryMs);
  const timeMs = [...range(0, scenario.durationMs, barMs), scenario.durationMs];
  const chart = { ...emptyChart(run, chartedVerdict(run)), timeMs };
  const layers = groups(reclaims, ({ reason }) => reason).map(([reason, alike], index): Layer => {
    const values = chart.timeMs.map(() => 0);
    for (const { sample, bytes } of alike)
      values[Math.max(1, bisectLeft(chart.timeMs, series.timeMs[sample]))] += Math.round(bytes);
    return { shape: "bar", label: reasonLabels[reason], colour: seriesColour(index), values };
  });
  const scope = `from ${name}, all replicas, per ${durationText(barMs)}`;
  return { title, scope, chart: { ...chart, layers } };
}

export function replayFigure(run: RunResult): Figure & { scope: string; chart: Chart } {
  const guard = run.verdicts.find(({ target }) => target.kind === "replay");
  const { streams, name } = chartedStreams(run, guard);
  const chart = emptyChart(run, guard ?? chartedVerdict(run));
  const values = replayWindowsMs(run, streams, chart.timeMs);
  const layers = [lineLayer("replay window", 2, values)];
  return {
    title: "How far back every write is readable",
    scope: `the worst partition of ${name}`,
    chart: { ...chart, unit: "ms", layers, levels: limitLevels(guard) },
  };
}

export function bandFigures(run: RunStudy): Figure[] {
  if (!run.uncertainty) return [];
  const verdict = chartedVerdict(run);
  const { runs, targets, clusterDiskBytes } = run.uncertainty;
  const band = verdict ? targets[run.verdicts.indexOf(verdict)].band : clusterDiskBytes;
  const chart = emptyChart(run, verdict);
  const thin = (values: Float64Array, sign?: -1) =>
    extremes(run.series.timeMs, values, chart.timeMs, sign).map(Math.round);
  const layers: Layer[] = [
    { shape: "band", label: "p5 to p95", colour: seriesColour(0), values: thin(band.p95), lows: thin(band.p5, -1) },
    lineLayer("p50", 0, thin(band.p50)),
    { ...peakLayer(run, verdict, chart.timeMs), label: "every range at its worse end" },
  ];
  const title = `Size of ${measureText(run.scenario, verdict)} over ${runs} runs`;
  return [{ title, chart: { ...chart, layers, levels: limitLevels(verdict), height: HEIGHTS.main } }];
}

/** The stream that a verdict names, or all of them. */
function chartedStreams(run: RunResult, verdict: Verdict | undefined = chartedVerdict(run)) {
  const stream = verdict?.target.stream;
  const streams = stream === undefined ? range(run.streams.length) : [stream];
  return { streams, name: streams.length === 1 ? run.streams[streams[0]].name : "any stream" };
}
