/** The guard on live keys. A compacted stream is a table to its readers, and a bound deletes rows from it. */
import { sum } from "d3-array";
import type { Outcome } from "../../../sim/result.js";
import { countText } from "../../../sim/words.js";
import { type Plan, settingsToday } from "../plan.js";

/** The forecast counts expected keys, so a fraction is the chance of losing one. */
const NEGLIGIBLE_KEYS = 0.01;

export function lostKeys({ streams }: Pick<Outcome, "streams">, among: number[]): number {
  const lost = sum(among, (stream) => streams[stream].lostKeys);
  return lost < NEGLIGIBLE_KEYS ? 0 : lost;
}

export function compactedToday(plan: Plan): number[] {
  return plan.streams.filter((stream) => settingsToday(plan, stream).keyed);
}

export function keysText(count: number): string {
  if (count < 1) return "perhaps a live key";
  return Math.round(count) === 1 ? "1 live key" : `${countText(count)} live keys`;
}
