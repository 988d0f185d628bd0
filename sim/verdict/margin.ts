/** How much more a place may really hold than the engine found. */
import { sum } from "d3-array";
import { clamp, unluckyExcess } from "../engine/numbers.js";
import { Tooth } from "../model/part.js";
import type { Scenario } from "../model/scenario.js";
import type { Course } from "./course.js";
import { byPartition, type Ending, rootOfSquares, sumOfTeeth, totalOf } from "./endings.js";
import { NO_OVERLAP, overlapOf } from "./overlap.js";
import type { Place } from "./places.js";

/** The largest of many replicas strays further than a sum does. */
const DEVIATIONS = { replica: 4.5, sum: 3.5 };
/** In standard deviations of a sum of teeth: how far above its mean it gets, and at least above the peak that was found. */
const ALIGNED = { aboveMean: 4, abovePeak: 1.1 };
/** Of the passes that are likely to be late, this share can be so at once. */
const LATE_AT_ONCE = 0.4;
/** A rare turn in timing comes with usual luck in the rest, which is this share of the worst. */
const USUAL_SHARE = 0.25;

export function marginBytes(
  scenario: Scenario,
  place: Place,
  endings: Ending[],
  course: Course,
  wholeDisk: boolean,
): number {
  if (endings.length === 0) return 0;
  const bytes = course.worstBytes - (wholeDisk ? place.otherBytes : 0);
  const errorBytes = Math.hypot(
    totalOf(endings, (one) => one.errorBytes),
    rootOfSquares(byPartition(endings, Tooth.errorBytes)),
  );
  const measured = (bytes * errorBytes) / totalOf(endings, (one) => one.topBytes + one.logs);
  if (scenario.engine !== "forecast") return measured;
  const seenBytes = Math.max(0, bytes - course.worstLogBytes - totalOf(endings, (one) => one.indexBytes));
  const { moreBytes: overlap, offPeakBytes } = wholeDisk ? overlapOf(endings, seenBytes) : NO_OVERLAP;
  // What chance adds to a log, it also adds to the log's second copy.
  const copies = Math.max(1, bytes / course.worstLogBytes) || 1;
  const chance = Math.min(copies * luckBytes(scenario, place, endings), bytes);
  const aligned = alignmentBytes(endings, course.worstLogBytes, offPeakBytes);
  // Logs that pass together are at their peaks together, which among few logs is all that lining up can add.
  const shared = overlap && 2 * aligned * overlap * Math.min(1, 2 / byPartition(endings, Tooth.fallBytes).length);
  const late = lateBytes(endings);
  const timing = Math.hypot(late.rare, aligned, overlap, Math.sqrt(shared));
  return Math.hypot((1 - USUAL_SHARE) * (measured + chance), timing) + USUAL_SHARE * (measured + chance) + late.usual;
}

/** What the sizes of records, and the partitions that they land on, can add to the logs. */
function luckBytes({ streams }: Scenario, place: Place, endings: Ending[]): number {
  const sameWrites = ({ stream }: Ending) => (place.where ? 1 : streams[stream].placement[0].length);
  const varianceOf = (ending: Ending) => ending.weight * sameWrites(ending) * ending.outlook.variance;
  const variance = sum(endings, varianceOf);
  const skew = sum(endings, (ending) => varianceOf(ending) * sameWrites(ending) * ending.outlook.leaningBytes);
  return unluckyExcess(DEVIATIONS[place.alike ? "replica" : "sum"], variance, skew / variance || 0);
}

/**
 * Passes that only just started could have come a segment later: all of them by the engine's error, or some by chance.
 * What happens often will at some time meet the worst luck in the rest.
 */
function lateBytes(endings: Ending[]): { usual: number; rare: number } {
  const byChance = rootOfSquares(byPartition(endings, Tooth.lateBytes));
  const byError = totalOf(endings, (one) => one.allLateBytes);
  const likely = byPartition(endings, Tooth.likelyLateBytes);
  const most = Math.max(byChance, byError) + totalOf(endings, (one) => one.waitingBytes);
  const usual = rootOfSquares(likely);
  return { usual, rare: Math.max(most, LATE_AT_ONCE * sum(likely)) - usual };
}

/** Chance decides how many logs are near their peaks at once. At most all are, just as the largest pass is made. */
function alignmentBytes(endings: Ending[], worstLogBytes: number, offPeakBytes: number): number {
  // Tops that are further apart than teeth explain are of different times, as where one log takes over from another.
  const mostBytes = totalOf(endings, (one) => one.swingBytes);
  const apartBytes = clamp(totalOf(endings, (one) => one.topBytes) - worstLogBytes, 0, mostBytes);
  const { belowTopsBytes, deviationBytes } = sumOfTeeth(endings, Tooth.fallBytes);
  const aboveMeanBytes = ALIGNED.aboveMean * deviationBytes - (belowTopsBytes - apartBytes);
  return Math.min(apartBytes + offPeakBytes, Math.max(aboveMeanBytes, ALIGNED.abovePeak * deviationBytes));
}
