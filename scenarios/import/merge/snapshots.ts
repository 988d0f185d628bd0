/** Two readings of one figure, and the time between them. */

import { DAY_MS } from "../../../sim/engine/time.js";
import type { Source } from "../facts.js";

/** Less than this may miss a nightly load, or lie in a trough. */
export const ABOUT_A_DAY_MS = 0.9 * DAY_MS;

export interface Reading {
  amount: number;
  source: Source;
  takenAtMs?: number;
}

/** The readings oldest first: by their dates if all have one, or else as they were given. */
export function inOrder<Item extends { takenAtMs?: number }>(readings: Item[]): Item[] {
  const dated = readings.every((reading) => reading.takenAtMs !== undefined);
  return dated ? readings.toSorted((one, other) => (one.takenAtMs ?? 0) - (other.takenAtMs ?? 0)) : readings;
}

/** Offsets only grow, which puts undated snapshots in order. */
export function inOffsetOrder<Item extends { offset: number; takenAtMs?: number }>(readings: Item[]): Item[] {
  return inOrder(readings.toSorted((one, other) => one.offset - other.offset));
}

/** From the first reading to the last. `intervalMs` lies between each undated one and the next. */
export function spanOf(readings: Pick<Reading, "takenAtMs">[], intervalMs = 0): number {
  const datedMs = (readings.at(-1)?.takenAtMs ?? Number.NaN) - (readings[0]?.takenAtMs ?? Number.NaN);
  return datedMs > 0 ? datedMs : intervalMs * Math.max(0, readings.length - 1);
}

export function growthPerSecond(readings: Reading[], intervalMs?: number): number | undefined {
  const spanMs = spanOf(readings, intervalMs);
  return spanMs > 0 ? (1000 * (readings[readings.length - 1].amount - readings[0].amount)) / spanMs : undefined;
}
