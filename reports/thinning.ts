/** Fewer points for drawing, without losing a peak. */

/** At most `most` + 1 of the sample times, evenly picked, with the first and the last among them. */
export function thinnedTimes(timeMs: Float64Array, most: number): number[] {
  const stride = Math.ceil(timeMs.length / most);
  return Array.from(timeMs).filter((_, sample) => sample % stride === 0 || sample === timeMs.length - 1);
}

/**
 * For each of the fewer times, the sample since the time before that has the highest value, or the lowest. A sample
 * whose interval straddles one of the times counts on both sides of it, so that neither is understated.
 */
export function extremeSamples(timeMs: Float64Array, values: Float64Array, fewerMs: number[], sign: 1 | -1 = 1) {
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
