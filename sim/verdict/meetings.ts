/** Which passes chance may bring together, from when each log's came in the run and how far they can stray. */
import { bisectLeft, bisectRight, max, min, sum } from "d3-array";
import type { Passes } from "../model/part.js";

/** Chernoff's bound is the least over these slopes, for each of the largest output. */
const SLOPES = [0.25, 0.5, 1, 1.5, 2, 3, 4, 6, 8, 12, 20];
/** What that bound may come to over a whole run. It is loose, and a meeting does harm only near a peak. */
const TOLERATED = 0.4;
/** Other keys or sizes can shift a log's passes altogether, so they also count at this share of their mean rate. */
const ANY_TIME_SHARE = 0.3;
/** A pass is taken to fall evenly within so many standard deviations. */
const DEVIATIONS = 1.5;
/** A meeting is led by an output of at least one share of the largest, and joined by those of at least another. */
const LEAST_SHARE = { leading: 0.3, joining: 0.02 };
/** Of more leading passes than this, an even sample stands for all. */
const MOST_LEADS = 64;

/** The passes of one partition, with the output of all its replicas in a place. */
export interface PartitionPasses extends Pick<Passes, "outputBytes" | "racedBytes"> {
  stream: number;
  /** Of one replica. */
  passes: Passes;
}

/** The most output that is likely ever to be pending at once. */
export function metOutputBytes(partitions: PartitionPasses[]): number {
  const largestBytes = max(partitions, ({ outputBytes }) => outputBytes) ?? 0;
  const atLeast = (share: number) => partitions.filter(({ outputBytes }) => outputBytes > share * largestBytes);
  const joining = atLeast(LEAST_SHARE.joining);
  if (joining.length < 2) return largestBytes;
  const gains = joining.map(({ outputBytes }) =>
    SLOPES.map((slope) => Math.expm1((slope * outputBytes) / largestBytes)),
  );
  const leading = atLeast(LEAST_SHARE.leading);
  const stride = Math.ceil(sum(leading, leadsOf) / MOST_LEADS);
  const moments = SLOPES.map(() => 0);
  let lead = 0;
  for (const leader of leading) {
    for (; lead < leadsOf(leader); lead += stride) {
      const moment = new Float64Array(SLOPES.length).fill(stride);
      for (let at = 0; at < joining.length; at++) {
        const chance = joining[at] === leader ? 1 : chanceToJoin(joining[at], leader, leader.passes.first + lead);
        for (let slope = 0; slope < SLOPES.length; slope++) moment[slope] *= 1 + chance * gains[at][slope];
      }
      for (let slope = 0; slope < SLOPES.length; slope++) moments[slope] += moment[slope];
    }
    lead -= leadsOf(leader);
  }
  return largestBytes * (min(SLOPES, (slope, at) => Math.log(moments[at] / TOLERATED) / slope) ?? 0);
}

/** A log that has made no pass has one coming. */
const leadsOf = ({ passes }: PartitionPasses) => Math.max(1, passes.count);

/** That another partition's output is pending during one of a leader's passes. */
function chanceToJoin(other: PartitionPasses, { passes: own, stream }: PartitionPasses, pass: number): number {
  const { times, perMs } = other.passes;
  const anyTimePerMs = ANY_TIME_SHARE * perMs;
  if (own.count === 0) return Math.min(1, own.pendingMs * anyTimePerMs);
  const ms = own.times.atMs[pass];
  const reachMs = DEVIATIONS * Math.max(own.pendingMs, own.times.strayMs[pass]);
  const nearPerMs = (bisectRight(times.atMs, ms + reachMs) - bisectLeft(times.atMs, ms - reachMs)) / (2 * reachMs);
  const crowding = other.stream === stream ? own.times.crowding[pass] : 1;
  return Math.min(1, crowding * own.pendingMs * (nearPerMs + anyTimePerMs));
}
