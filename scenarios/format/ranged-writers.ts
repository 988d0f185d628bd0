/** A run takes one end of each range. The harm of a change can be worse at a writer's other ends. */
import type { Scenario } from "../../sim/model/scenario.js";
import { otherEndOf } from "./ranges.js";
import type { Range, ResolveOptions } from "./reading.js";

const SHAPE = ["keySize", "valueSize", "headerSize", "batch", "compression"];

/** `ranges` are those of `plain`. */
export function rangedWriters(
  plain: Scenario,
  ranges: Range[],
  resolved: (choose: ResolveOptions["choose"]) => Scenario,
): Scenario["rangedWriters"] {
  const ofWriters = ranges.filter(({ place }) => place[2] === "writers");
  if (ofWriters.length === 0) return undefined;
  const at = (choose: (range: Range) => number) => {
    const differs = ofWriters.some((range) => choose(range) !== range.worse);
    return (differs ? resolved(choose) : plain).streams.map(({ writers }) => writers);
  };
  const isOf = ({ place }: Range, fields: string[]) => place[2] === "writers" && fields.includes(String(place[4]));
  return {
    losingKeys: at(({ worseForKeys }) => worseForKeys),
    fastest: at((range) => (isOf(range, ["rate"]) ? range.high : range.worse)),
    reshaped: at((range) => (isOf(range, SHAPE) ? otherEndOf(range) : range.worse)),
  };
}
