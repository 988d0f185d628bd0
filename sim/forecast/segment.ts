import { Segment } from "../log/segment.js";
import type { Cleaned } from "../writers/opening.js";

/** Which records passes have left. */
export interface Thinning {
  /** The records before this time are the ones that were then their key's latest. */
  horizonMs: number;
  /** The tombstones before this time are gone. */
  tombstonesGoneMs: number;
}

/** How far passes have got with a range of a log. With the range's two ends, this is all there is to know of it. */
export interface Cleaning extends Thinning {
  /** The markers are gone whose transactions this had emptied. */
  markersGone: Thinning;
  /** Likewise for the markers that have a delete horizon, which lengthens them. */
  markersStamped: Thinning;
}

export const WHOLE: Thinning = { horizonMs: Number.NEGATIVE_INFINITY, tombstonesGoneMs: Number.NEGATIVE_INFINITY };
export const UNCLEANED: Cleaning = { ...WHOLE, markersGone: WHOLE, markersStamped: WHOLE };

export function cleaningOf({ untilMs, earlierMs }: Pick<Cleaned, "untilMs" | "earlierMs">): Cleaning {
  const [goneMs = Number.NEGATIVE_INFINITY] = earlierMs;
  const earlier = { horizonMs: goneMs, tombstonesGoneMs: goneMs - (untilMs - goneMs) };
  return { horizonMs: untilMs, tombstonesGoneMs: goneMs, markersGone: earlier, markersStamped: earlier };
}

/** All that the partition's writers wrote between its position and the next segment's, less what cleaning took. */
export class ForecastSegment extends Segment {
  cleaning = UNCLEANED;
  /** When its oldest record arrived; NaN until someone asks, where a pass has thinned it. */
  oldestMs = Number.NaN;
}
