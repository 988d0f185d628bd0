/** Where hot keys land is chance, unless a scenario's weights or sizes say. This finds the unluckiest that is likely. */
import { max, min, range, sum } from "d3-array";
import { randomNormal } from "d3-random";
import { clamp } from "./engine/numbers.js";
import { randomSource } from "./engine/random.js";
import type { Outcome } from "./model/result.js";
import { covers, type LogSettings, localBounds, type Scenario, settingsOver, type Target } from "./model/scenario.js";
import { brokerStrain, cappedSize, freeSize, LEAST_SHARE, type Strain, totalStrain } from "./strain.js";
import type { Skewed, Throw } from "./throws.js";

/** The worst of this many throws is taken, or of fewer where there are many streams, whose luck evens out. */
const [MOST_THROWS, FEWEST_THROWS, AFFORDABLE_DRAWS] = [3000, 200, 1.5e6];
/** The share of the throws that are harder than the milder placement. */
const MILDER = 0.05;

export interface Unlucky {
  /** The worst first. */
  scenarios: Scenario[];
  /** How many times the writes of the run the worst place gets. */
  gain: number;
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
  const placements = own.map(({ placement }) => placement);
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
  return [free, ...ceilings].flatMap((sizes) => hardest(brokerStrain(outcome, target.broker, sizes, placements)));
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
  const withThrows = (throws: Throw[]) => {
    const streams = [...scenario.streams];
    for (const [at, { index }] of own.entries()) streams[index] = { ...streams[index], ...throws[at].edit };
    return { ...scenario, streams };
  };
  const extreme = (shares: number[]) => (target.kind === "erase" ? 1 / (min(shares) ?? 1) : (max(shares) ?? 1));
  const heaviest = own.map((one) => one.shares.map(() => (target.kind === "erase" ? LEAST_SHARE : one.mostShare)));
  const mostGain = strainOf
    ? strainOf(heaviest) / strainOf(ran)
    : max(heaviest, (shares, at) => extreme(shares) / extreme(ran[at]));
  if (Number(mostGain) < harmlessGain) return undefined;
  const random = randomSource(scenario.seed, "luck");
  const dice = { random, normal: randomNormal.source(random)() };
  const draws = sum(own, (one) => one.draws);
  const throwsOf = (some: Skewed[], strain: Strain) => {
    const throws = range(clamp(AFFORDABLE_DRAWS / draws, FEWEST_THROWS, MOST_THROWS)).map((nth) => {
      const thrown = some.map((one) => one.nthThrow(nth, dice));
      return { thrown, strain: strain(thrown.map(({ shares }) => shares)) };
    });
    throws.sort((a, b) => b.strain - a.strain);
    const gain = Math.max(1, throws[0].strain / strain(some.map(({ shares }) => shares)));
    return { picks: [0, Math.floor(MILDER * throws.length)].map((rank) => throws[rank].thrown), gain };
  };
  const found = strainOf ? [throwsOf(own, strainOf)] : own.map((one) => throwsOf([one], ([shares]) => extreme(shares)));
  // More writes bring a pass sooner and add nothing at a ceiling, so a milder placement can be as hard on those.
  const levelsOff = (one: LogSettings) => one.keyed || Number.isFinite(localBounds(one).ceiling);
  const both = target.kind !== "size" || own.some(({ index }) => settings[index].some(levelsOff));
  return {
    scenarios: (both ? [0, 1] : [0]).map((pick) => withThrows(found.flatMap(({ picks }) => picks[pick]))),
    gain: max(found, ({ gain }) => gain) ?? 1,
  };
}
