// The package's main file also loads Node's crypto module, which takes longer than a small run.
import tychei from "seedrandom/lib/tychei.js";

/** Numbers from 0 up to 1, of 32 random bits or of 53. */
export type Random = (() => number) & { double(): number; int32(): number };

/** Each component draws from a source of its own, so that adding one does not disturb the others. */
export function randomSource(seed: number, ...component: (string | number)[]): Random {
  return tychei([seed, ...component].join("/"));
}

/** A number from 0 up to 1 that depends only on a key and a salt. */
export function hashShare(key: number, salt: number): number {
  const high = (key / 2 ** 32) | 0;
  return (scramble(scramble(key ^ salt) + high + salt) >>> 0) / 2 ** 32;
}

export function scramble(word: number): number {
  const first = Math.imul(word ^ (word >>> 16), 0x85ebca6b);
  const second = Math.imul(first ^ (first >>> 13), 0xc2b2ae35);
  return second ^ (second >>> 16);
}
