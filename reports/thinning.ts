/** Fewer points for drawing, without losing a peak, a deadline or a change. */
import { bisectLeft, sort } from "d3-array";
import type { RunResult } from "../sim/model/result.js";
import { peaksOf, type SizeVerdict, sizesOf } from "./figures.js";

/** A chart has room to tell only so many apart. */
const MOST_MOMENTS = 60;

/** The deadlines, then the changes. They need not be sample times. */
function momentsOf({ scenario: { targets, changes, durationMs } }: RunResult): number[] {
  const all = new Set([...targets.map(({ byMs }) => byMs), ...changes.map(({ atMs }) => atMs)]);
  return [...all].filter((ms) => ms > 0 && ms < durationMs).slice(0, MOST_MOMENTS);
}

/** About `most` times: both ends, the deadlines and the changes, and evenly picked samples between them. */
export function chartTimes(run: RunResult, most: number): number[] {
  const [{ timeMs }, { durationMs }] = [run.series, run.scenario];
  const moments = momentsOf(run);
  const stride = Math.ceil(timeMs.length / most);
  // A sample right beside a moment would be pointed at in its place.
  const isApart = (ms: number) => moments.every((moment) => Math.abs(ms - moment) >= durationMs / most);
  const picked = timeMs.filter((ms, sample) => sample % stride === 0 && isApart(ms));
  return sort(new Set([0, ...picked, ...moments, durationMs]));
}

/**
 * Thins each part of what a verdict measures, or else of the cluster's disk, alike, so that the parts still add up.
 * A time stands for the largest sample since the one before; a deadline or a change, for that very moment.
 */
export function sizeThinning(run: RunResult, verdict: SizeVerdict | undefined, timesMs: number[]) {
  const { timeMs } = run.series;
  const total = sizesOf(run, verdict);
  const samples = extremeSamples(timeMs, total, timesMs);
  const moments = new Set(momentsOf(run));
  const between = (part: (sample: number) => number, ms: number) => {
    const next = bisectLeft(timeMs, ms);
    const share = (timeMs[next] - ms) / (timeMs[next] - timeMs[next - 1] || 1);
    return share > 0 ? share * part(next - 1) + (1 - share) * part(next) : part(next);
  };
  return (part: (sample: number) => number) =>
    timesMs.map((ms, point) => {
      // The samples around a deadline give only the proportions, since the verdict knows the size itself.
      if (ms === verdict?.target.byMs && ms > 0)
        return Math.round((between(part, ms) * verdict.atDeadline) / (between((sample) => total[sample], ms) || 1));
      return moments.has(ms) ? Math.round(between(part, ms)) : part(samples[point]);
    });
}

/** The peaks of the same. The deadline has the verdict's figure, and a peak just before it goes to the time before. */
export function peaksAt(run: RunResult, verdict: SizeVerdict | undefined, timesMs: number[]): number[] {
  const peaks = extremes(run.series.timeMs, peaksOf(run, verdict), timesMs);
  const at = verdict ? timesMs.indexOf(verdict.target.byMs) : -1;
  if (!verdict || at < 1 || at === timesMs.length - 1) return peaks;
  if (peaks[at] > Math.max(peaks[at + 1], verdict.atDeadline)) peaks[at - 1] = Math.max(peaks[at - 1], peaks[at]);
  return peaks.with(at, Math.round(verdict.atDeadline));
}

/**
 * For each of the fewer times, the sample since the time before that has the highest value, or the lowest. A sample
 * whose interval straddles one of the times counts on both sides of it, so that neither is understated.
 */
function extremeSamples(timeMs: Float64Array, values: Float64Array, fewerMs: number[], sign: 1 | -1 = 1) {
  let next = 0;
  return fewerMs.map((untilMs, index) => {
    let extreme = next;
    while (timeMs[next] < untilMs) {
      next++;
      if (next < timeMs.length && sign * values[next] >= sign * values[extreme]) extreme = next;
    }
    if (timeMs[next] === untilMs && fewerMs[index + 1] > untilMs) next++;
    return extreme;
  });
}

/** For each of the fewer times, the highest value since the time before, or the lowest. NaN past the series' end. */
export function extremes(timeMs: Float64Array, values: Float64Array, fewerMs: number[], sign: 1 | -1 = 1): number[] {
  return extremeSamples(timeMs, values, fewerMs, sign).map((sample) => values[sample] ?? Number.NaN);
}
