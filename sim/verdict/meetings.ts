/** Which passes chance may bring together, from when each log's came in the run and how far they can stray. */
import { bisectLeft, bisectRight, max, min } from "d3-array";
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
export interface PartitionPasses extends Passes {
  stream: number;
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
  const leadsOf = ({ atMs }: Passes) => Math.max(1, atMs.length);
  const stride = Math.ceil(leading.reduce((all, one) => all + leadsOf(one), 0) / MOST_LEADS);
  const moments = SLOPES.map(() => 0);
  let pass = 0;
  for (const leader of leading) {
    for (; pass < leadsOf(leader); pass += stride) {
      const moment = SLOPES.map(() => stride);
      for (const [at, other] of joining.entries()) {
        const chance = other === leader ? 1 : chanceToJoin(other, leader, pass);
        for (let slope = 0; slope < SLOPES.length; slope++) moment[slope] *= 1 + chance * gains[at][slope];
      }
      for (let slope = 0; slope < SLOPES.length; slope++) moments[slope] += moment[slope];
    }
    pass -= leadsOf(leader);
  }
  return largestBytes * (min(SLOPES, (slope, at) => Math.log(moments[at] / TOLERATED) / slope) ?? 0);
}

/** That another partition's output is pending during one of a leader's passes, or during its first if that is to come. */
function chanceToJoin({ atMs, perMs, stream }: PartitionPasses, leader: PartitionPasses, pass: number): number {
  const { pendingMs } = leader;
  const anyTimePerMs = ANY_TIME_SHARE * perMs;
  if (pass >= leader.atMs.length) return Math.min(1, pendingMs * anyTimePerMs);
  const [ms, reachMs] = [leader.atMs[pass], DEVIATIONS * Math.max(pendingMs, leader.strayMs[pass])];
  const nearPerMs = (bisectRight(atMs, ms + reachMs) - bisectLeft(atMs, ms - reachMs)) / (2 * reachMs);
  const crowding = stream === leader.stream ? leader.crowding[pass] : 1;
  return Math.min(1, crowding * pendingMs * (nearPerMs + anyTimePerMs));
}
