/** A bound so generous that it never acts within the run has not been tested by the run. */
import { sum } from "d3-array";
import type { Outcome } from "../../../sim/result.js";
import type { Scope } from "../../../sim/scenario.js";
import { type Plan, settingsAt } from "../plan.js";
import { replicaCount } from "../rule-spec.js";

/** A peak this late in the run is taken for a size that is still climbing. */
const LATE_SHARE = 0.95;

/** Whether the streams in question, growing on at their pace until a bound acts, would pass a size limit. */
export function outgrows(plan: Plan, { scenario, streams, verdicts }: Outcome): boolean {
  const growthOf = (stream: number) => {
    const { firstReleaseMs, diskBytesAtEnd, replayWindowMs } = streams[stream];
    const { keyed, removeAcknowledged, tiering, ageBoundMs, byteCeiling } = settingsAt(scenario, stream, Infinity);
    if (firstReleaseMs !== null || keyed || removeAcknowledged || tiering || diskBytesAtEnd === 0) return 0;
    const aged = (diskBytesAtEnd * ageBoundMs) / replayWindowMs;
    return Math.max(0, Math.min(aged, byteCeiling * replicaCount(scenario.streams[stream])) - diskBytesAtEnd);
  };
  return verdicts.some(({ target, worst, worstAtMs, limit, size }) => {
    if (target.kind !== "size" || !size || worstAtMs < LATE_SHARE * scenario.durationMs) return false;
    const counted = plan.streams.filter((stream) => stream === (target.stream ?? stream));
    const growth = sum(counted, (stream) => growthOf(stream) * shareOfStream(plan, stream, target.scope));
    return (worst + growth) * (1 + size.marginBytes / Math.max(1, worst)) > limit;
  });
}

/** How much of a stream a scope measures, if it is spread evenly. */
export function shareOfStream({ scenario }: Plan, stream: number, scope: Scope): number {
  const { placement } = scenario.streams[stream];
  if (scope === "partition") return 1 / placement.flat().length;
  return scope === "broker" ? 1 / new Set(placement.flat()).size : 1;
}
