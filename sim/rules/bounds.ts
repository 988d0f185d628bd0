/** What a stream's rules together allow in size and time. Whatever needs such a figure asks here, and this asks them. */
import { min } from "d3-array";
import type { Cluster, KeyedRetention, LogSettings } from "../model/scenario.js";
import type { Pace } from "../writers/pace.js";
import { removalRules } from "./removal.js";
import { fullSegmentBytes, rollTimeMs } from "./rolling.js";
import { dirtyBytes, passWaitMs } from "./schedules.js";

/** How long a closed segment stays on the local disk. `readersKeepUp` bears only on removal by acknowledgement. */
export function retainedMs(settings: LogSettings, pace: Pace, readersKeepUp = false): number {
  return min(removalRules(settings), (rule) => rule.keepsMs(pace, readersKeepUp)) ?? Number.POSITIVE_INFINITY;
}

/** The most that a replica holds, with the segment that waits to go whole and what arrives until the next check. */
export function retainedBytes(settings: LogSettings, cluster: Cluster, pace: Pace, readersKeepUp = false): number {
  const kept = min(removalRules(settings), (rule) => rule.keepsBytes(pace, readersKeepUp)) ?? Number.POSITIVE_INFINITY;
  return kept + fullSegmentBytes(settings, pace) + pace.bytesIn(checkWaitMs(settings, cluster));
}

/** The top of a compacted replica's saw-tooth, given what a pass leaves, if the cleaner keeps up. */
export function compactedBytes(settings: LogSettings, keyed: KeyedRetention, pace: Pace, cleanBytes: number): number {
  const earlierBytes = pace.heldWithin(keyed.minLagMs) - pace.bytesIn(keyed.minLagMs) || 0;
  return cleanBytes + dirtyBytes(keyed, pace, cleanBytes) + earlierBytes + 2 * fullSegmentBytes(settings, pace);
}

/** How long any record can be read, whatever is written: it waits for its segment's last, and that for a check. */
export function agedOutMs(settings: LogSettings, cluster: Cluster, spanMs = rollTimeMs(settings)): number {
  return settings.ageBoundMs + spanMs + checkWaitMs(settings, cluster);
}

/** How long a superseded value waits until a pass is due, while writes go on. */
export function supersededMs(settings: LogSettings): number {
  return settings.keyed ? passWaitMs(settings.keyed, rollTimeMs(settings)) : Number.POSITIVE_INFINITY;
}

/** On a compacted log it is the cleaner that runs the other rules. */
export function checkWaitMs({ keyed }: LogSettings, { cleaner, checkEveryMs }: Cluster): number {
  return keyed ? cleaner.backoffMs : checkEveryMs;
}
