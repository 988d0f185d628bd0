/** How far a place can get between the run's end and the horizon, by the bounds of its logs. */
import { Tooth } from "../model/part.js";
import type { Course } from "./course.js";
import { type Ending, sumOfTeeth, totalOf } from "./endings.js";
import { mostOutputBytes } from "./overlap.js";
import type { Place } from "./places.js";

/**
 * Teeth that are out of step add up to no more than their mean and so many standard deviations. That is more than
 * chance would give, since partitions with few keys have rates in simple ratios, and come back into step.
 */
const DEVIATIONS = 6;
/** The bounds take the forecast's own record sizes. */
const BOUNDS_ERROR = 0.01;

export interface Reach {
  bytes: number;
  /** Without what the logs that only repeat themselves could add, by peaking together. */
  newBytes: number;
}

export function reachOf({ otherBytes }: Place, endings: Ending[], course: Course, wholeDisk: boolean): Reach {
  const besides = wholeDisk ? otherBytes + totalOf(endings, (one) => one.mostExtraBytes) + mostOutputBytes(endings) : 0;
  const together = besides + (1 + BOUNDS_ERROR) * totalOf(endings, (one) => one.highestBytes);
  const { belowTopsBytes, deviationBytes } = sumOfTeeth(endings, Tooth.regularFallBytes);
  const outOfStep = Math.max(0, belowTopsBytes - DEVIATIONS * deviationBytes);
  const newBytes = Math.min(together, course.worstBytes + totalOf(endings, (one) => one.unseenBytes));
  return { bytes: Math.max(together - outOfStep, newBytes), newBytes };
}
