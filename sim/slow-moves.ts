/** The speed that moves are sure to reach, which can be well under their throttle. */
import { withThrottles } from "./model/edits.js";
import type { Scenario, Speed } from "./model/scenario.js";

/** Replicas copy a little under their throttle, since they wait between fetches. See docs/accuracy.md. */
const THROTTLE_REACHED = 0.8;

const isAsStated = (throttle: Speed | undefined) =>
  throttle !== undefined && throttle.leaderBytesPerSecond === undefined;

export function hasMovesAsStated({ changes, laterChanges }: Scenario): boolean {
  return [...changes, ...laterChanges].some((change) => change.kind === "placement" && isAsStated(change.throttle));
}

/** Kafka's throttle also limits what each leader sends. An assumed one is tried far lower anyway, so it is not cut. */
export function withSlowMoves(scenario: Scenario): Scenario {
  return withThrottles(scenario, (throttle) => {
    const { bytesPerSecond, assumed } = throttle;
    const reached = (assumed ? 1 : THROTTLE_REACHED) * bytesPerSecond;
    return isAsStated(throttle) ? { assumed, bytesPerSecond: reached, leaderBytesPerSecond: bytesPerSecond } : throttle;
  });
}
