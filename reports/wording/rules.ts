/** Compared rules in words. */
import { groups } from "d3-array";
import type { Guarantee } from "../../scenarios/studies/results.js";

const NAMES_LISTED = 3;

/** `a, b, c and 12 more`. */
export function namesText(names: string[]): string {
  const more = names.length - NAMES_LISTED;
  return more > 1 ? `${names.slice(0, NAMES_LISTED).join(", ")} and ${more} more` : names.join(", ");
}

/** One promise if all the streams make the same; otherwise each promise, with the streams that make it. */
export function guaranteeText(guarantees: Guarantee[], part: "survives" | "gone", most = Infinity): string {
  const promises = groups(guarantees, (guarantee) => guarantee[part]);
  if (promises.length === 1) return promises[0][0];
  const texts = promises.map(([text, alike]) => `${text} (${namesText(alike.map(({ stream }) => stream))})`);
  return [...texts.slice(0, most), ...(texts.length > most ? ["the others are in comparison.csv"] : [])].join("; ");
}
