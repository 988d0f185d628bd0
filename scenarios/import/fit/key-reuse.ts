/** From the keys of a sample to the ways in which they are reused. What the sample leaves open becomes a range. */
import { sum } from "d3-array";
import type { KeyCounts } from "../sample/key-counter.js";
import { AS_GOOD_AS_FRESH, distinctKeys, type Family, hotFamily, type Pool, zipfFamily } from "./key-mix.js";
import { type Fit, Search } from "./search.js";
import { Spectrum } from "./spectrum.js";

/** Shares of the keyed records. They add up to 1. */
export interface KeyReuse {
  reused?: { share: number; pool: Pool };
  freshShare: number;
  /** Writes that may be fresh, or may go to as few keys as this. */
  undecided?: { share: number; fewestKeys: number };
  /** Keys are rewritten for a while and then left, so the fresh ones are the first writes of all keys. */
  drifts?: boolean;
}

/** A sample with no repeat is called fresh once it rules out this many keys. */
const RULED_OUT_FOR_FRESH = 1e7;
/** A range's low end is set this many sample lengths ahead, a little under the fewest keys plausible there. */
const HORIZON = 10;
const LOW_END_MARGIN = 0.9;
/** With fewer new keys than this a record, a sample has seen all that there are. */
const ALL_SEEN = 0.001;
const FEWEST_TO_SEE_ALL = 200;
/** A shorter sample only shows that there are at least its own keys. */
const FEWEST_TO_FIT = 30;

export function fitKeyReuse(counts: KeyCounts, records: number): KeyReuse {
  const spectrum = new Spectrum(counts, records);
  if (records < FEWEST_TO_FIT) return { freshShare: 0, undecided: { share: 1, fewestKeys: spectrum.distinctKeys } };
  if (counts.keysByWrites.size === 1 && counts.keysByWrites.has(1)) {
    // With so many keys three repeats are expected, and none would show once in twenty samples.
    const fewestKeys = Math.max(records, (counts.followed * records ** 2) / 6);
    return fewestKeys >= RULED_OUT_FOR_FRESH
      ? { freshShare: 1 }
      : { freshShare: 0, undecided: { share: 1, fewestKeys } };
  }
  if (drifts(counts)) {
    // The curve's tangent: no curve that bends down can rise above it.
    const freshShare = Math.min(1, (2 * counts.lateKeys) / counts.followed / records);
    const count = Math.max(1, spectrum.distinctKeys - freshShare * records);
    return { reused: { share: 1 - freshShare, pool: { pattern: "uniform", count } }, freshShare, drifts: true };
  }
  const { search, best, rival } = chooseFamily(spectrum, [zipfFamily, hotFamily]);
  const least = search.furthest(best, 0);
  if (least.freshShare === 0 && spectrum.unseenShare < ALL_SEEN && records >= FEWEST_TO_SEE_ALL) {
    const unseen = least.pool.count - distinctKeys(least, records);
    return allReused({ ...least.pool, count: spectrum.distinctKeys + unseen });
  }
  const most = search.furthest(best, Math.min(1, 2 * spectrum.unseenShare + 4 / records));
  const reused = { share: 1 - most.freshShare, pool: most.pool };
  const share = most.freshShare - least.freshShare;
  if (share <= 0.04 * most.freshShare) return { reused, freshShare: most.freshShare };
  const ahead = HORIZON * records;
  const fewest = Math.min(search.fewestKeys(best, ahead), rival ? distinctKeys(rival, ahead) : ahead);
  const decided = distinctKeys(most, ahead) - share * ahead;
  const fewestKeys = poolThatYields(LOW_END_MARGIN * fewest - decided, share * ahead);
  return { reused, freshShare: least.freshShare, undecided: { share, fewestKeys } };
}

/** With the number of keys known, only their skew is left to fit. */
export function fitSkew(counts: KeyCounts, records: number, count: number): KeyReuse {
  const spectrum = new Spectrum(counts, records);
  const even: Pool = { pattern: "uniform", count };
  if (drifts(counts)) return allReused(even);
  const counted = (family: Family): Family => ({
    pool: (point) => family.pool([Math.log(count), ...point]),
    starts: (distinct) => family.starts(distinct).map((start) => start.slice(1)),
  });
  const { search, best } = chooseFamily(spectrum, [counted(zipfFamily), counted(hotFamily)], 0);
  const evenFits = spectrum.deviance({ pool: even, freshShare: 0 }) <= best.deviance + search.allowance(best);
  return allReused(evenFits ? even : best.pool);
}

/** The first family, unless the second, which has one more number to tune, fits clearly better. */
function chooseFamily(spectrum: Spectrum, families: [Family, Family], freshShare?: number) {
  const [plain, rich] = families.map((family) => {
    const search = new Search(spectrum, family);
    return { search, best: search.best(freshShare) };
  });
  const gain = plain.best.deviance - rich.best.deviance;
  if (gain > rich.search.allowance(rich.best)) return { ...rich, rival: undefined };
  const rival: Fit | undefined =
    -gain < plain.search.allowance(plain.best) ? rich.search.furthest(rich.best, 0) : undefined;
  return { ...plain, rival };
}

/** Whether clearly more keys first appear in the later half than independent draws would put there. */
function drifts({ keysByWrites, lateKeys, followed }: KeyCounts): boolean {
  const over = (term: (writes: number) => number) => sum(keysByWrites, ([writes, keys]) => keys * term(writes));
  // Exactly half of all records are late, which takes part of the variance away if all keys were followed.
  const fixed = followed === 1 ? over((writes) => writes * 2 ** -writes) ** 2 / over((writes) => writes) : 0;
  const variance = Math.max(0, over((writes) => 2 ** -writes * (1 - 2 ** -writes)) - fixed);
  return lateKeys > over((writes) => 2 ** -writes) + 3.5 * Math.sqrt(variance) + 1;
}

function allReused(pool: Pool): KeyReuse {
  return { reused: { share: 1, pool }, freshShare: 0 };
}

/** How many equally likely keys give this many distinct ones in so many records. */
function poolThatYields(distinct: number, records: number): number {
  let count = 1;
  const yields = (keys: number) => distinctKeys({ pool: { pattern: "uniform", count: keys }, freshShare: 0 }, records);
  while (count < AS_GOOD_AS_FRESH / 2 && yields(1.1 * count) < distinct) count *= 1.1;
  return count;
}
