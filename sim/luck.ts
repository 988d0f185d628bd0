/** Where hot keys land is chance, unless a scenario's weights or sizes say. This finds the unluckiest that is likely. */
import { max, min, range, sum } from "d3-array";
import { randomNormal } from "d3-random";
import { clamp, unluckyExcess } from "./engine/numbers.js";
import { randomSource } from "./engine/random.js";
import type { Outcome } from "./model/result.js";
import { covers, type LogSettings, localBounds, type Scenario, settingsOver, type Target } from "./model/scenario.js";
import { setupOf, storiesOf } from "./parts/setup.js";
import { brokerStrain, cappedSize, freeSize, LEAST_SHARE, type Strain, totalStrain } from "./strain.js";
import type { StreamWrites } from "./writers/stream-writes.js";

/** The hottest keys are thrown one by one. The rest add up to a nearly normal spread. */
const THROWN_KEYS = 24;
/** The worst of this many throws is taken, or of fewer where there are many streams, whose luck evens out. */
const [MOST_THROWS, FEWEST_THROWS, AFFORDABLE_DRAWS] = [3000, 200, 1.5e6];
/** The share of the throws that are harder than the milder placement. */
const MILDER = 0.05;
/** How far a throw can take a partition's share. */
const MOST_DEVIATIONS = 6;

interface Skewed {
  index: number;
  /** Each partition's share of the writes in the run, and the shares of the hottest keys. */
  shares: number[];
  keyShares: number[];
  /** The sum of the squares of the other keys' shares. */
  restSquares: number;
}

export interface Unlucky {
  /** The worst first. */
  scenarios: Scenario[];
  /** How many times the writes of the run the worst place gets. */
  gain: number;
}

export function skewedStreams(scenario: Scenario): Skewed[] {
  const open = ({ weights, currentBytes, placement, writers }: Scenario["streams"][number]) =>
    !weights &&
    !Array.isArray(currentBytes) &&
    placement.length > 1 &&
    writers.some((writer) => writer.kind === "synthetic" && "count" in writer.keys);
  if (!scenario.streams.some(open)) return [];
  return storiesOf(scenario).flatMap((story) =>
    open(story.spec) ? skewOf(story.index, setupOf(scenario, story).writes) : [],
  );
}

function skewOf(index: number, { spaces, flows, epochs }: StreamWrites): Skewed[] {
  const allBytes = sum(flows, ({ bytes }) => bytes.total);
  const shares = range(epochs[0].partitions).map(() => 0);
  const keyShares: number[] = [];
  let restSquares = 0;
  for (const { classes, placement, cohorts, flows } of spaces) {
    for (const cohort of cohorts.filter(({ fromMs }) => fromMs === epochs[0].fromMs))
      shares[cohort.partition] += sum(flows, ({ bytes }, writer) => cohort.shares[writer] * bytes.total) / allBytes;
    if (!classes || placement.even) continue;
    const weight = sum(flows, ({ bytes }) => bytes.total) / allBytes;
    const hottest = classes.headShares(Math.min(THROWN_KEYS, classes.count));
    keyShares.push(...hottest.map((share) => weight * share));
    restSquares += (weight * Math.max(0, 1 - sum(hottest))) ** 2 / classes.effectiveKeys(hottest.length);
  }
  return allBytes > 0 && keyShares.length > 0 ? [{ index, shares, keyShares, restSquares }] : [];
}

/** The placements of keys that are hardest on a target; none if no placement can bring a gain that matters. */
export function unluckyFor(target: Target, skewed: Skewed[], outcome: Outcome, harmlessGain: number): Unlucky[] {
  const { scenario, streams } = outcome;
  const own = skewed.filter(({ index }) => covers(target, index));
  if (own.length === 0) return [];
  const hardest = (strain?: Strain) => hardestBy(strain, target, own, scenario, harmlessGain) ?? [];
  if (target.kind !== "size" || target.scope === "partition") return [hardest()].flat();
  const settings = settingsOver(scenario);
  const free = own.map(({ index }) => freeSize(index, outcome));
  const ceilings = (["peakDiskBytes", "diskBytesAtEnd"] as const).flatMap((moment) => {
    const capped = own.map(({ index, shares }) => {
      const copyBytes = streams[index][moment] / scenario.streams[index].placement[0].length;
      return cappedSize(index, shares, settings[index], copyBytes);
    });
    return capped.some(Boolean) ? [capped.map((one, at) => one ?? free[at])] : [];
  });
  // A total gains only where a partition that had few writes would have filled its ceiling.
  if (target.scope !== "broker") return ceilings.flatMap((sizes) => hardest(totalStrain(sizes)));
  // A ceiling does not hold what was there before it acted.
  return [free, ...ceilings].flatMap((sizes) => hardest(brokerStrain(outcome, target.broker, sizes)));
}

/** Without a strain, each stream's most extreme partition counts. */
function hardestBy(
  strainOf: Strain | undefined,
  target: Target,
  own: Skewed[],
  scenario: Scenario,
  harmlessGain: number,
): Unlucky | undefined {
  const ran = own.map(({ shares }) => shares);
  const settings = settingsOver(scenario);
  const withWeights = (shares: number[][]) => {
    const weighted = [...scenario.streams];
    for (const [at, { index }] of own.entries()) weighted[index] = { ...weighted[index], weights: shares[at] };
    return { ...scenario, streams: weighted };
  };
  const extreme = (shares: number[]) => (target.kind === "erase" ? 1 / (min(shares) ?? 1) : (max(shares) ?? 1));
  const heaviest = own.map((one) => one.shares.map(() => (target.kind === "erase" ? LEAST_SHARE : mostShare(one))));
  const mostGain = strainOf
    ? strainOf(heaviest) / strainOf(ran)
    : max(heaviest, (shares, at) => extreme(shares) / extreme(ran[at]));
  if (Number(mostGain) < harmlessGain) return undefined;
  const random = randomSource(scenario.seed, "luck");
  const normal = randomNormal.source(random)();
  const draws = sum(own, ({ shares }) => THROWN_KEYS + 4 * shares.length);
  const throwsOf = (some: Skewed[], strain: Strain) => {
    const throws = range(clamp(AFFORDABLE_DRAWS / draws, FEWEST_THROWS, MOST_THROWS)).map(() => {
      const shares = some.map((one) => thrownShares(one, random, normal));
      return { shares, strain: strain(shares) };
    });
    throws.sort((a, b) => b.strain - a.strain);
    const gain = Math.max(1, throws[0].strain / strain(some.map(({ shares }) => shares)));
    return { picks: [0, Math.floor(MILDER * throws.length)].map((rank) => throws[rank].shares), gain };
  };
  const found = strainOf ? [throwsOf(own, strainOf)] : own.map((one) => throwsOf([one], ([shares]) => extreme(shares)));
  // More writes bring a pass sooner and add nothing at a ceiling, so a milder placement can be as hard on those.
  const levelsOff = (one: LogSettings) => one.keyed || Number.isFinite(localBounds(one).ceiling);
  const both = target.kind !== "size" || own.some(({ index }) => settings[index].some(levelsOff));
  return {
    scenarios: (both ? [0, 1] : [0]).map((pick) => withWeights(found.flatMap(({ picks }) => picks[pick]))),
    gain: max(found, ({ gain }) => gain) ?? 1,
  };
}

/** What a partition gets with all the hottest keys, and more of the rest than any throw gives it. */
function mostShare({ shares: { length }, keyShares, restSquares }: Skewed): number {
  const hot = sum(keyShares);
  const excess = unluckyExcess(MOST_DEVIATIONS, restSquares / length, restKeyShare(hot, restSquares));
  return Math.min(1, hot + (1 - hot) / length + excess);
}

/** Of one of the other keys. Where a partition has few of them, many more is likelier than a normal spread makes it. */
const restKeyShare = (hot: number, restSquares: number) => (hot < 1 ? restSquares / (1 - hot) : 0);

function thrownShares(
  { shares: { length }, keyShares, restSquares }: Skewed,
  random: () => number,
  normal: () => number,
): number[] {
  const hot = sum(keyShares);
  const even = Math.max(0, 1 - hot) / length;
  const [variance, leaning] = [restSquares / length, restKeyShare(hot, restSquares)];
  const shares = [];
  let total = 0;
  for (let partition = 0; partition < length; partition++) {
    // Chance can leave a partition few writes, but not none.
    const deviations = normal();
    const stray = deviations > 1 ? unluckyExcess(deviations, variance, leaning) : deviations * Math.sqrt(variance);
    shares.push(Math.max(LEAST_SHARE, stray > 0 ? even + stray : even * Math.exp(stray / even) || 0));
    total += shares[partition];
  }
  for (const share of keyShares) {
    shares[Math.floor(random() * length)] += share;
    total += share;
  }
  for (let partition = 0; partition < length; partition++) shares[partition] /= total;
  return shares;
}
