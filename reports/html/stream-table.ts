/** The figures and the curve of every stream, for the page's script to sort, filter and draw. */
import { policyOf, rulesOf } from "../../scenarios/platforms/rules.js";
import { clamp } from "../../sim/engine/numbers.js";
import { DAY_MS } from "../../sim/engine/time.js";
import { assuredReplayMs, type RunResult } from "../../sim/model/result.js";
import { settingsOver } from "../../sim/model/scenario.js";
import type { RunStudy } from "../../studies/results.js";
import { chartTimes, extremes } from "../thinning.js";
import { packed, type StreamTable } from "./page/stream-data.js";

/** For all of the curves together, and the least and the most for one. */
const POINTS = { all: 20_000, least: 40, most: 400 };

export function streamTableOf(run: RunStudy): StreamTable {
  const { scenario, streams, series, harm } = run;
  const settings = settingsOver(scenario).map((all) => all[all.length - 1]);
  const unlessNone = (values: number[]) => (values.some(Boolean) ? values : undefined);
  const bound = (value: number) => (Number.isFinite(value) ? value : null);
  const timeMs = curveTimes(run, streams.length);
  return {
    start: scenario.start,
    timeMs,
    names: streams.map(({ name }) => name),
    policies: settings.map((own) => policyOf(rulesOf(own))),
    curves: streams.length > 1 ? streams.map((_, stream) => packed(curveOf(run, stream, timeMs))) : [],
    figures: {
      retention: settings.map(({ ageBoundMs }) => bound(ageBoundMs)),
      ceiling: settings.some(({ byteCeiling }) => byteCeiling < Infinity)
        ? settings.map(({ byteCeiling }) => bound(byteCeiling))
        : undefined,
      size: streams.map(({ diskBytesAtZero }) => diskBytesAtZero),
      peak: streams.map(({ peakDiskBytes }) => peakDiskBytes),
      growth: series.streams.map(({ logBytes }) =>
        Math.round(((logBytes[logBytes.length - 1] - logBytes[0]) * DAY_MS) / scenario.durationMs),
      ),
      remote: unlessNone(streams.map(({ remoteBytes }) => remoteBytes)),
      replay: streams.map((stream) => Math.round(assuredReplayMs(stream))),
      keys: streams.map(({ liveKeys }) => Math.round(liveKeys)),
      // Where settings change, the harm has the keys.
      lost: harm ? undefined : unlessNone(streams.map(({ lostKeys }) => lostKeys)),
    },
  };
}

export function curveTimes(run: RunResult, streams: number): number[] {
  return chartTimes(run, clamp(POINTS.all / streams, POINTS.least, POINTS.most));
}

export function curveOf({ series }: RunResult, stream: number, timeMs: number[]): number[] {
  return extremes(series.timeMs, series.streams[stream].peakDiskBytes, timeMs);
}
