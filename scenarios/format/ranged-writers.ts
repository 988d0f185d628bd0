/** A run takes one end of each range. Harm, and the targets that are not sizes, can be worse at a writer's other ends. */
import type { Scenario } from "../../sim/model/scenario.js";
import { type Path, valueAt } from "./paths.js";
import { isRange } from "./ranges.js";
import type { Reading, ResolveOptions } from "./reading.js";

const SHAPE = ["keySize", "valueSize", "headerSize", "batch", "compression"];

export function rangedWriters(resolved: (choose: ResolveOptions["choose"]) => Scenario): Scenario["rangedWriters"] {
  const at = (choose: ResolveOptions["choose"]) => resolved(choose).streams.map(({ writers }) => writers);
  const isOf = (place: Path, fields: string[]) => place[2] === "writers" && fields.includes(String(place[4]));
  return {
    losingKeys: at(({ worseForKeys }) => worseForKeys),
    fastest: at(({ place, high, worse }) => (isOf(place, ["rate"]) ? high : worse)),
    reshaped: at(({ place, low, high, worse }) => (isOf(place, SHAPE) ? (worse === low ? high : low) : worse)),
  };
}

/** Fewer bytes are slower to fill a segment, and more make a compacted log slower to get dirty. Only a run can tell. */
export function tryShapeRanges(reading: Reading, writer: Path): void {
  const { draft, options } = reading;
  const erases = [draft.data.targets].flat().some((target) => valueAt(target, ["eraseWithin"]) !== undefined);
  const ranged = SHAPE.filter((field) => isRange(valueAt(draft.data, [...writer, field])));
  if (options.choose || !erases || ranged.length === 0) return;
  const names = ranged.map((field) => reading.field([...writer, field])).join(" and ");
  const guess = { fields: ["shapes"], stream: Number(writer[1]), settledBy: `one value of ${names}` };
  reading.assume(writer, `For erasure, the other end of ${names} is tried too.`, { guess, onlyFor: ["erase"] });
}
