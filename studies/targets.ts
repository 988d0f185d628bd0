/** What the studies ask of a target and of its verdict. */
import type { DoubtCode, Outcome, Verdict } from "../sim/model/result.js";
import type { Target } from "../sim/model/scenario.js";

export function meetsEveryTarget({ verdicts }: Pick<Outcome, "verdicts">): boolean {
  return verdicts.every(({ status }) => status === "met");
}

export function passes({ status, doubts }: Verdict, tolerated: DoubtCode[]): boolean {
  return status === "met" || (status === "uncertain" && doubts.every(({ code }) => tolerated.includes(code)));
}

/** Replay windows and kept keys only suffer from a stricter value, so the most generous one is their best chance too. */
export function wantsLess({ kind }: Target): boolean {
  return kind === "size" || kind === "erase";
}

/** The worst figure, with the engine's error on top where there is one. */
export const worstWithMargin = ({ worst, size }: Verdict) => worst + (size?.marginBytes ?? 0);
