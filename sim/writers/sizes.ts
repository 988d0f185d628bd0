import { randomInt, randomLogNormal } from "d3-random";
import { clamp } from "../engine/numbers.js";
import type { Size } from "../model/writer.js";

export const NORMAL_P99 = 2.3263;

const logSigma = (size: { median: number; p99: number }) => Math.log(size.p99 / size.median) / NORMAL_P99;

export function meanSize(size: Size): number {
  if (size.kind === "fixed") return size.bytes;
  if (size.kind === "uniform") return (size.min + size.max) / 2;
  return size.median * Math.exp(logSigma(size) ** 2 / 2);
}

export function sizeVariance(size: Size): number {
  if (size.kind === "fixed") return 0;
  if (size.kind === "uniform") return (size.max - size.min) ** 2 / 12;
  return meanSize(size) ** 2 * Math.expm1(logSigma(size) ** 2);
}

/**
 * How far a sum of sizes leans to the high side: the root of the fourth moment over the second. The third moment alone
 * makes too little of one very large record.
 */
export function leaningSize(size: Size): number {
  if (size.kind === "fixed") return size.bytes;
  if (size.kind === "uniform") return Math.sqrt(0.6) * size.max;
  return size.median * Math.exp(3 * logSigma(size) ** 2);
}

/** The share of sizes that are at least `bytes`. */
export function shareAtLeast(size: Size, bytes: number): number {
  if (size.kind === "uniform") return clamp((size.max + 1 - bytes) / (size.max + 1 - size.min), 0, 1);
  if (size.kind === "fixed" || size.p99 === size.median || bytes <= 0) return meanSize(size) >= bytes ? 1 : 0;
  // The logistic curve is within 1% of the normal one, and this only weighs a length prefix of a byte or two.
  return 1 / (1 + (bytes / size.median) ** (1.702 / logSigma(size)));
}

export function sizeSampler(size: Size, random: () => number): () => number {
  if (size.kind === "fixed") return () => size.bytes;
  if (size.kind === "uniform") return randomInt.source(random)(size.min, size.max + 1);
  const draw = randomLogNormal.source(random)(Math.log(size.median), logSigma(size));
  return () => Math.round(draw());
}
