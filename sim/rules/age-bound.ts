import type { RemovalRule } from "./rule.js";

/** A segment goes once its *newest* record is older than the bound, so its oldest outlives the bound. */
export function ageBound(boundMs: number): RemovalRule {
  const dueMs: RemovalRule["dueMs"] = (_log, segment) => Math.floor(segment.largestTimestampMs + boundMs) + 1;
  return {
    reason: "age",
    removes: (log, segment, heldBytes) => dueMs(log, segment, heldBytes) <= log.clock.now,
    dueMs,
    keepsMs: (pace) => boundMs + pace.aheadMs,
    keepsBytes: (pace) => pace.heldWithin(boundMs + pace.aheadMs),
  };
}
