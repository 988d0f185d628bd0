/** Fewer points for drawing, without losing a peak. */
import { bisectLeft } from "d3-array";

/**
 * The first and last of the samples whose intervals overlap the time after `fromMs`, up to `untilMs`. A sample
 * whose interval straddles two such spans is in both, so that neither is understated.
 */
export function samplesWithin(timeMs: Float64Array, fromMs: number, untilMs: number): [number, number] {
  const last = bisectLeft(timeMs, untilMs);
  return [Math.min(last, bisectLeft(timeMs, fromMs + 1)), last];
}

/** At most `most` + 1 of the sample times, evenly picked, with the first and the last among them. */
export function thinnedTimes(timeMs: Float64Array, most: number): number[] {
  const stride = Math.ceil(timeMs.length / most);
  return Array.from(timeMs).filter((_, sample) => sample % stride === 0 || sample === timeMs.length - 1);
}

/** For each of the fewer times, the sample since the time before that has the highest value, or the lowest. */
export function extremeSamples(timeMs: Float64Array, values: Float64Array, fewerMs: number[], sign: 1 | -1 = 1) {
  return fewerMs.map((untilMs, index) => {
    const [first, last] = samplesWithin(timeMs, fewerMs[index - 1] ?? untilMs, untilMs);
    let extreme = first;
    for (let sample = first + 1; sample <= last; sample++)
      if (sign * values[sample] >= sign * values[extreme]) extreme = sample;
    return extreme;
  });
}

/** For each of the fewer times, the highest value since the time before, or the lowest. NaN past the series' end. */
export function extremes(timeMs: Float64Array, values: Float64Array, fewerMs: number[], sign: 1 | -1 = 1): number[] {
  return extremeSamples(timeMs, values, fewerMs, sign).map((sample) => values[sample] ?? Number.NaN);
}
