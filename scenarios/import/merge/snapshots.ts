/** Two readings of one figure, and the time between them. */
import type { Source } from "../facts.js";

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

/** Growth a second from the first reading to the last. `intervalMs` lies between each undated one and the next. */
export function growthPerSecond(readings: Reading[], intervalMs?: number): number | undefined {
  if (readings.length < 2) return undefined;
  const [first, last] = [readings[0], readings[readings.length - 1]];
  const datedMs = (last.takenAtMs ?? Number.NaN) - (first.takenAtMs ?? Number.NaN);
  const spanMs = datedMs > 0 ? datedMs : (intervalMs ?? 0) * (readings.length - 1);
  return spanMs > 0 ? (1000 * (last.amount - first.amount)) / spanMs : undefined;
}
