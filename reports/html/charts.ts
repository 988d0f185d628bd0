/** What the charts of every page share: their times, their limits and deadlines, and the stack of bytes by kind. */

import { sum } from "d3-array";
import type { RunResult, StreamColumn, StreamSeries, Verdict } from "../../sim/model/result.js";
import { bytesText, figureText } from "../../sim/model/words.js";
import { type SizeVerdict, totalOf } from "../figures.js";
import { chartTimes, extremes, peaksAt, sizeThinning } from "../thinning.js";
import { momentText, type Start } from "../wording/time.js";
import { type Chart, type Colour, HEIGHTS, type Layer, type Level, type Moment } from "./page/chart.js";

const MOST_POINTS = 600;

const SERIES_COLOURS = 8;

/** Each is named after its colour. The last two are on the disk, but not in the log. */
const parts: [StreamColumn, Colour][] = [
  ["liveBytes", "live"],
  ["supersededBytes", "superseded"],
  ["tombstoneBytes", "tombstones"],
  ["overheadBytes", "overhead"],
  ["pendingBytes", "pending"],
  ["indexBytes", "indexes"],
];

export function seriesColour(index: number): Colour {
  return `series-${index % SERIES_COLOURS}`;
}

/** A chart of bytes with nothing in it yet but a verdict's deadline. */
export function emptyChart(run: RunResult, verdict?: Verdict, points = MOST_POINTS): Chart {
  const { scenario } = run;
  return {
    start: scenario.start,
    unit: "bytes",
    timeMs: chartTimes(run, points),
    layers: [],
    levels: [],
    moments: deadlineMoments(scenario.start, verdict?.target.byMs),
    height: HEIGHTS.minor,
  };
}

export function deadlineMoments(start: Start, byMs = 0): Moment[] {
  return byMs > 0 ? [{ label: `deadline ${momentText(start, byMs)}`, atMs: byMs, isDeadline: true }] : [];
}

export function limitLevels(verdict: Verdict | undefined): Level[] {
  return verdict ? limitLines("limit", [verdict.limit], (limit) => figureText(verdict.target, limit)) : [];
}

export function limitLines(name: string, values: number[], text = bytesText): Level[] {
  return [...new Set(values)].map((value) => ({ label: `${name} ${text(value)}`, value, fromMs: 0, colour: "limit" }));
}

export function lineLayer(label: string, colourIndex: number, values: Layer["values"]): Layer {
  return { shape: "line", label, colour: seriesColour(colourIndex), values };
}

export function peakLayer(run: RunResult, verdict: SizeVerdict | undefined, timesMs: number[]): Layer {
  const values = peaksAt(run, verdict, timesMs);
  return { shape: "thin-line", label: "peak", colour: "ink", values };
}

/** What a verdict measures, as one line. */
export function sizeLine(run: RunResult, verdict: SizeVerdict, timesMs: number[]): number[] {
  const { value } = run.series.targets[run.verdicts.indexOf(verdict)];
  return sizeThinning(run, verdict, timesMs)((sample) => value[sample]);
}

/** Whether a verdict measures all replicas, so that the streams' bytes stack up to its figure. */
export function measuresAllReplicas({ target }: SizeVerdict): boolean {
  return target.scope === "stream" || target.scope === "cluster";
}

/** The bytes by kind, of what a verdict over all replicas measures or else of the cluster's disk. */
export function stackLayers(run: RunResult, verdict: SizeVerdict | undefined, timesMs: number[]): Layer[] {
  const { series } = run;
  const stream = verdict?.target.stream;
  const streams = stream === undefined ? series.streams : [series.streams[stream]];
  const total = verdict ? series.targets[run.verdicts.indexOf(verdict)].value : series.cluster.diskBytes;
  const thinned = sizeThinning(run, verdict, timesMs);

  const onDisk = verdict?.target.measure !== "log";
  const areas = (onDisk ? parts : parts.slice(0, -2)).map(([column, colour]): Layer => {
    const totals = totalOf(streams, column);
    return { shape: "area", label: colour, colour, values: thinned((sample) => totals[sample]) };
  });
  const brokers = onDisk && stream === undefined ? run.scenario.cluster.brokers : [];
  const leftOutBytes = (sample: number) =>
    sum(brokers, ({ otherBytes }, index) => Math.min(otherBytes, series.brokers[index].diskBytes[sample]));
  const layers: Layer[] = [
    ...areas,
    { shape: "area", label: "left out of the scenario", colour: "other", values: thinned(leftOutBytes) },
    peakLayer(run, verdict, timesMs),
    ...compactedLayers(streams, total, thinned),
  ];
  return layers.filter(({ values }) => values.some(Boolean));
}

/** The other edge of the band, where a store schedules its passes unseen. */
function compactedLayers(
  streams: StreamSeries[],
  total: Float64Array,
  thinned: ReturnType<typeof sizeThinning>,
): Layer[] {
  if (!streams.some(({ compactedDiskBytes }) => compactedDiskBytes)) return [];
  const saved = (sample: number) =>
    sum(streams, ({ diskBytes, compactedDiskBytes = diskBytes }) => diskBytes[sample] - compactedDiskBytes[sample]);
  const values = thinned((sample) => Math.max(0, total[sample] - saved(sample)));
  return [{ shape: "line", label: "if just compacted", colour: "ink", values }];
}

/**
 * The shortest replay window of these streams at each of the times. Until its first removal a log shows only its age,
 * which is drawn only if there is nothing else, or a target fails.
 */
export function replayWindowsMs({ series, verdicts }: RunResult, streams: number[], timesMs: number[]): number[] {
  const chosen = streams.map((stream) => series.streams[stream]);
  const removes = chosen.some(({ reclaimedBytes }) => reclaimedBytes.some((bytes) => bytes > 0));
  const isWhole = !removes || verdicts.some(({ target, status }) => target.kind === "replay" && status !== "met");
  const shortest = new Float64Array(series.timeMs.length).fill(Infinity);
  for (const { shortestReplayWindowMs, reclaimedBytes } of chosen)
    for (let sample = 0; sample < shortest.length; sample++)
      if (isWhole || reclaimedBytes[sample] > 0)
        shortest[sample] = Math.min(shortest[sample], shortestReplayWindowMs[sample]);
  return extremes(series.timeMs, shortest, timesMs, -1).map((ms) => (ms < Infinity ? ms : Number.NaN));
}
