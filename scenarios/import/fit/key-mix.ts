/** The workloads that a sample is fitted to: independent draws from a set of keys, plus a share of fresh ones. */
import { clamp } from "../../../sim/engine/numbers.js";

export type Pool = { count: number } & (
  | { pattern: "uniform" }
  | { pattern: "zipf"; exponent: number }
  | { pattern: "hot"; hotKeys: number; hotWrites: number }
);

export interface KeyMix {
  pool: Pool;
  freshShare: number;
}

/** So many keys that no run repeats enough of them to matter. */
export const AS_GOOD_AS_FRESH = 1e12;

/** Keys that are about equally likely; `share` is what one of them gets of the pool's writes. */
interface KeyClass {
  keys: number;
  share: number;
}

/** A kind of pool, as a function of unbounded numbers for a search to vary. The first sets the count. */
export interface Family {
  pool(point: number[]): Pool;
  starts(distinctKeys: number): number[][];
}

/** Keys that expect this many writes each have all had one. */
const ALL_DRAWN = 20;

const countAt = (logCount: number) => Math.min(AS_GOOD_AS_FRESH, Math.exp(Math.abs(logCount)));
const shareAt = (logOdds: number) => 1 / (1 + Math.exp(-clamp(logOdds, -25, 25)));

export const zipfFamily: Family = {
  pool: ([count, exponent]) => ({ pattern: "zipf", count: countAt(count), exponent: Math.min(4, Math.abs(exponent)) }),
  starts: (distinct) => [
    [Math.log(distinct), 0],
    [Math.log(10 * distinct), 0.8],
  ],
};

export const hotFamily: Family = {
  pool: ([count, keys, writes]) => {
    const hotKeys = shareAt(keys);
    return { pattern: "hot", count: countAt(count), hotKeys, hotWrites: hotKeys + (1 - hotKeys) * shareAt(writes) };
  },
  starts: (distinct) => [-2, -5, -8, -11].map((keys) => [Math.log(5 * distinct), keys, -1]),
};

export function keyClasses(pool: Pool): KeyClass[] {
  if (pool.pattern === "uniform") return [{ keys: pool.count, share: 1 / pool.count }];
  if (pool.pattern === "hot") {
    const [hot, cold] = [pool.hotKeys * pool.count, (1 - pool.hotKeys) * pool.count];
    return [
      { keys: hot, share: pool.hotWrites / hot },
      { keys: cold, share: (1 - pool.hotWrites) / cold },
    ];
  }
  const classes: KeyClass[] = [];
  let total = 0;
  for (let ranked = 0; ranked < pool.count; ) {
    const keys = Math.min(pool.count - ranked, Math.max(1, Math.floor(ranked / 4)));
    // Twice as fast as a power, and a fit spends much of its time here.
    const share = Math.exp(-pool.exponent * Math.log(ranked + (keys + 1) / 2));
    classes.push({ keys, share });
    total += keys * share;
    ranked += keys;
  }
  for (const keyClass of classes) keyClass.share /= total;
  return classes;
}

/** The curve of distinct keys against records seen. */
export function keyCurve({ pool, freshShare }: KeyMix): (records: number) => number {
  const classes = keyClasses(pool);
  return (records) => {
    const drawn = records * (1 - freshShare);
    let distinct = records - drawn;
    for (const { keys, share } of classes)
      distinct += share * drawn > ALL_DRAWN ? keys : -keys * Math.expm1(-share * drawn);
    return distinct;
  };
}

export const distinctKeys = (mix: KeyMix, records: number) => keyCurve(mix)(records);
