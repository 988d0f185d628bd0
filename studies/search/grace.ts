/** No change helps a disk in its first hour. A doubt about that hour is no reason to go without a margin for good. */
import { HOUR_MS } from "../../sim/engine/time.js";
import type { Verdict } from "../../sim/model/result.js";
import type { Scenario } from "../../sim/model/scenario.js";

/** By target: when it has to hold from, if that is later than its own deadline. */
export type Grace = (number | undefined)[];

/** By then, a lower bound has freed its bytes. */
export function actedMs({ durationMs, cluster }: Scenario, changedAtMs: number): number {
  return Math.min(durationMs, changedAtMs + cluster.checkEveryMs + HOUR_MS);
}

export function withGrace(scenario: Scenario, grace: Grace): Scenario {
  return { ...scenario, targets: scenario.targets.map((one, at) => ({ ...one, byMs: grace[at] ?? one.byMs })) };
}

export function isInDoubtBefore({ status, size, worstAtMs }: Verdict, ms: number): boolean {
  return status === "uncertain" && size !== undefined && worstAtMs < ms;
}

/** Of a target that was given grace: it is within its limit before that too. */
export const holdsAtFirst = ({ size, limit }: Verdict) => size !== undefined && size.peakBytes <= limit;
