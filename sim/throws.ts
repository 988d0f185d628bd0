/** The shares of the writes that a stream's partitions could get, by where its keys land. */
import { range, sum } from "d3-array";
import { unluckyExcess } from "./engine/numbers.js";
import type { Scenario, Stream } from "./model/scenario.js";
import { type StreamStory, setupOf, storiesOf } from "./parts/setup.js";
import { LEAST_SHARE } from "./strain.js";
import { StreamWrites } from "./writers/stream-writes.js";

/** The hottest keys are thrown one by one. The rest add up to a nearly normal spread. */
const THROWN_KEYS = 24;
/** How far a throw can take a partition's share. */
const MOST_DEVIATIONS = 6;
/** What placing a stream's keys anew costs, in draws. */
const DEALING_DRAWS = 7500;

export interface Dice {
  random(): number;
  normal(): number;
}

export interface Throw {
  shares: number[];
  /** What gives a stream those shares. */
  edit: Pick<Stream, "weights" | "dealing">;
}

export interface Skewed {
  index: number;
  placement: Stream["placement"];
  /** Each partition's share of the writes in the run, and the most that any throw gives one. */
  shares: number[];
  mostShare: number;
  /** What a throw costs. */
  draws: number;
  nthThrow(nth: number, dice: Dice): Throw;
}

interface Hot {
  /** Those of the hottest keys, and the sum of the squares of the others'. */
  keyShares: number[];
  restSquares: number;
}

const countsKeys = ({ writers }: Stream) =>
  writers.some((writer) => writer.kind === "synthetic" && "count" in writer.keys);

/** Those whose first partitions' shares are left to chance. */
export function skewedStreams(scenario: Scenario): Skewed[] {
  const open = (stream: Stream) =>
    !stream.weights && !Array.isArray(stream.currentBytes) && stream.placement.length > 1 && countsKeys(stream);
  if (!scenario.streams.some(open)) return [];
  return storiesOf(scenario).flatMap((story) => {
    const { index, spec } = story;
    const writes = open(spec) && setupOf(scenario, story).writes;
    const hot = writes && hotKeysOf(writes);
    if (!hot) return [];
    const shares = sharesIn(writes, 0);
    const partitions = shares.length;
    const nthThrow = (_nth: number, dice: Dice) => {
      const weights = thrownShares(partitions, hot, dice);
      return { shares: weights, edit: { weights } };
    };
    const draws = THROWN_KEYS + 4 * partitions;
    return { index, placement: spec.placement, shares, mostShare: mostShare(partitions, hot), draws, nthThrow };
  });
}

/** Those that gain partitions, which deals their keys out anew whatever was stated. */
export function redealtStreams(scenario: Scenario): Skewed[] {
  const lastPlacement = ({ changes }: StreamStory) => changes.findLast((one) => one.kind === "placement")?.placement;
  if (!scenario.changes.some(({ kind }) => kind === "placement")) return [];
  return storiesOf(scenario).flatMap((story) => {
    const { index, spec, changes } = story;
    const placement = lastPlacement(story) ?? [];
    const writes = placement.length > spec.placement.length && countsKeys(spec) && setupOf(scenario, story).writes;
    const hot = writes && hotKeysOf(writes);
    if (!hot) return [];
    const last = writes.epochs.length - 1;
    // Some keys stay where they were, so only a real placement can say what the shares come to.
    const thrown: Throw[] = [];
    const nthThrow = (dealing: number) =>
      (thrown[dealing] ??= {
        shares: sharesIn(new StreamWrites(scenario, { ...spec, dealing }, changes), last),
        edit: { dealing },
      });
    const shares = sharesIn(writes, last);
    return { index, placement, shares, mostShare: mostShare(shares.length, hot), draws: DEALING_DRAWS, nthThrow };
  });
}

function sharesIn({ spaces, flows, epochs }: StreamWrites, epoch: number): number[] {
  const { fromMs: ms, partitions } = epochs[epoch];
  const allBytes = sum(flows, ({ bytes }) => bytes.total);
  const shares = range(partitions).map(() => 0);
  for (const { cohorts, flows } of spaces)
    for (const cohort of cohorts.filter(({ fromMs, untilMs }) => fromMs <= ms && ms < untilMs))
      shares[cohort.partition] += sum(flows, ({ bytes }, writer) => cohort.shares[writer] * bytes.total) / allBytes;
  return shares;
}

function hotKeysOf({ spaces, flows }: StreamWrites): Hot | undefined {
  const allBytes = sum(flows, ({ bytes }) => bytes.total);
  const keyShares: number[] = [];
  let restSquares = 0;
  for (const { classes, placement, flows } of spaces) {
    if (!classes || placement.even) continue;
    const weight = sum(flows, ({ bytes }) => bytes.total) / allBytes;
    const hottest = classes.headShares(Math.min(THROWN_KEYS, classes.count));
    keyShares.push(...hottest.map((share) => weight * share));
    restSquares += (weight * Math.max(0, 1 - sum(hottest))) ** 2 / classes.effectiveKeys(hottest.length);
  }
  return allBytes > 0 && keyShares.length > 0 ? { keyShares, restSquares } : undefined;
}

/** What a partition gets with all the hottest keys, and more of the rest than any throw gives it. */
function mostShare(partitions: number, { keyShares, restSquares }: Hot): number {
  const hot = sum(keyShares);
  const excess = unluckyExcess(MOST_DEVIATIONS, restSquares / partitions, restKeyShare(hot, restSquares));
  return Math.min(1, hot + (1 - hot) / partitions + excess);
}

/** Of one of the other keys. Where a partition has few of them, many more is likelier than a normal spread makes it. */
const restKeyShare = (hot: number, restSquares: number) => (hot < 1 ? restSquares / (1 - hot) : 0);

function thrownShares(partitions: number, { keyShares, restSquares }: Hot, { random, normal }: Dice): number[] {
  const hot = sum(keyShares);
  const even = Math.max(0, 1 - hot) / partitions;
  const [variance, leaning] = [restSquares / partitions, restKeyShare(hot, restSquares)];
  const shares = [];
  let total = 0;
  for (let partition = 0; partition < partitions; partition++) {
    // Chance can leave a partition few writes, but not none.
    const deviations = normal();
    const stray = deviations > 1 ? unluckyExcess(deviations, variance, leaning) : deviations * Math.sqrt(variance);
    shares.push(Math.max(LEAST_SHARE, stray > 0 ? even + stray : even * Math.exp(stray / even) || 0));
    total += shares[partition];
  }
  for (const share of keyShares) {
    shares[Math.floor(random() * partitions)] += share;
    total += share;
  }
  for (let partition = 0; partition < partitions; partition++) shares[partition] /= total;
  return shares;
}
