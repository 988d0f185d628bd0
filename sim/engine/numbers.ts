import { maxIndex, sum } from "d3-array";

/**
 * The first value of a hot field that will outgrow 31 bits. V8 lays out a field that starts as plain 0 for small
 * integers, and when it has to change that it throws away all compiled code that touches the object.
 */
export const ZERO = -0;

export function clamp(value: number, low: number, high: number): number {
  return Math.max(low, Math.min(value, high));
}

/** The distinct values, in rising order. */
export function sortedDistinct(values: Iterable<number>): Float64Array {
  return Float64Array.from(values)
    .sort()
    .filter((value, i, all) => i === 0 || value !== all[i - 1]);
}

/**
 * Where a rising function, below `target` at `low`, reaches it: to within `slack` of the target or half a unit of x.
 * Infinity if it has not by `high`.
 */
export function reach(rising: (x: number) => number, target: number, slack: number, low: number, high: number): number {
  let errorBefore = rising(high) - target;
  if (errorBefore < 0) return Number.POSITIVE_INFINITY;
  let error = rising(low) - target;
  if (error >= 0) return low;
  let [left, right, x, xBefore] = [low, high, low, high];
  let [stride, strideBefore] = [Number.POSITIVE_INFINITY, Number.POSITIVE_INFINITY];
  // Secant steps, which are exact on a straight stretch. As in Brent's method, it halves where they do not close in.
  while (right - left > 0.5) {
    const secant = x - (error * (x - xBefore)) / (error - errorBefore);
    const closesIn = secant > left && secant < right && 2 * Math.abs(secant - x) < strideBefore;
    xBefore = x;
    errorBefore = error;
    x = closesIn ? secant : (left + right) / 2;
    error = rising(x) - target;
    if (Math.abs(error) <= slack) return x;
    strideBefore = stride;
    stride = Math.abs(x - xBefore);
    if (error < 0) left = x;
    else right = x;
  }
  return right;
}

/** Scales parts to whole numbers that add up to a total. The largest takes what rounding leaves over. */
export function apportion(parts: number[], total: number): number[] {
  const scale = total / (sum(parts) || 1);
  const whole = parts.map((part) => Math.round(part * scale));
  whole[maxIndex(whole)] += total - sum(whole);
  return whole;
}

export function greatestCommonDivisor(a: number, b: number): number {
  return b === 0 ? a : greatestCommonDivisor(b, a % b);
}

/** How far above its mean a sum gets as rarely as a normal one gets so many deviations (Cornish and Fisher). */
export function unluckyExcess(deviations: number, variance: number, leaning: number): number {
  const normal = deviations * Math.sqrt(variance);
  // The correction is only good while it is the smaller part.
  return normal + Math.min(normal, ((deviations ** 2 - 1) / 6) * leaning);
}
