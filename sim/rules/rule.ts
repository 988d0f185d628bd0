import type { Log } from "../log/log.js";
import type { Segment } from "../log/segment.js";
import type { RemovalReason } from "../model/result.js";
import type { Pace } from "../writers/pace.js";

/** All that a rule sees of a log. */
export type Held = Readonly<
  Pick<Log, "clock" | "stream" | "settings" | "start" | "removedUpToMs" | "openTransaction" | "readers">
> & {
  readonly contents: Pick<Log["contents"], "timeToGrow">;
};

/** A rule that removes whole segments from the start of a log. */
export interface RemovalRule {
  reason: RemovalReason;
  /** What it takes of the active segment can no longer be read, but stays on the disk until that has closed. */
  sparesActive?: true;
  /** Whether the oldest remaining segment goes, when `heldBytes` remain with it. */
  removes(log: Held, segment: Segment, heldBytes: number): boolean;
  /** A time before which the oldest segment cannot go, unless the log is reviewed again. */
  dueMs(log: Held, segment: Segment, heldBytes: number): number;
  /** How long it leaves a closed segment, and how much it leaves of them. */
  keepsMs(pace: Pace, readersKeepUp: boolean): number;
  keepsBytes(pace: Pace, readersKeepUp: boolean): number;
}
