/** The values that `solve` tries: round ones, each at most 5% above the one before where the unit allows. */

import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from "../../sim/engine/time.js";

const MOST_STEP_SHARE = 0.05;

export const DURATION_STEPS_MS = [
  ...[1, 5, 10, 30].map((count) => count * SECOND_MS),
  ...[1, 5, 10, 30].map((count) => count * MINUTE_MS),
  ...[1, 2, 6, 12].map((count) => count * HOUR_MS),
  ...[1, 5, 10, 30].map((count) => count * DAY_MS),
];

export const SIZE_STEPS_BYTES = Array.from({ length: 16 }, (_, power) => [1, 5].map((n) => n * 10 ** power)).flat();

/** From `least` to `most`, both included, with multiples of ever larger steps between them. */
export function ladder(least: number, most: number, steps: number[], mostShare = MOST_STEP_SHARE): number[] {
  const values: number[] = [];
  for (let value = least; value < most; ) {
    values.push(value);
    const step = steps.findLast((size) => size <= value * mostShare) ?? steps[0];
    value = (Math.floor(value / step) + 1) * step;
  }
  return [...values, most];
}
