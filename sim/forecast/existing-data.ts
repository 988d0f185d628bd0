import { sum } from "d3-array";
import type { Curve } from "../engine/curve.js";
import type { Change, LogSettings, Scenario, Stream } from "../model/scenario.js";
import { loaded } from "../writers/opening.js";
import { type Openings, openingsOf, statedBytes } from "../writers/openings.js";
import { StreamWrites, spanOf } from "../writers/stream-writes.js";
import { steady } from "./steady-past.js";

/** A steady past must leave the stated keys to within these shares. Fewer is the less safe way to be off. */
const [MOST_LEFT_OUT, MOST_ADDED] = [0.03, 0.1];
/** The exact engine writes so many times a stated size record by record, or so many records if that is more. */
const [WRITTEN_SIZES, WRITTEN_RECORDS] = [3, 200_000];

/** A stated size is what steady writers left, unless they cannot have left the stated keys in it. */
export function existingData(
  scenario: Scenario,
  stream: Stream,
  changes: Change[],
  settings: LogSettings,
): { writes: StreamWrites; openings: Openings } {
  const earlier = changes.filter(({ atMs }) => atMs < spanOf(scenario, stream).fromMs);
  if (stream.currentBytes !== undefined) {
    const writes = new StreamWrites(scenario, stream, changes);
    const origin = steady(scenario.engine === "exact" ? writtenMs(stream, writes) : undefined);
    const openings = openingsOf(stream, earlier, settings, writes, origin);
    const stated = sum(writes.spaces, ({ existing }) => existing);
    const leftOut = sum(openings.largest, ({ keysLeftOut }) => keysLeftOut);
    // Loading keeps writers to the stated keys only if those are counted. Other writers would add as many on top.
    const hasTooMany = -leftOut > MOST_ADDED * stated && writes.spaces.some(({ classes }) => classes);
    if (leftOut <= MOST_LEFT_OUT * stated && !hasTooMany) return { writes, openings };
  }
  const writes = new StreamWrites(scenario, stream, changes, true);
  return { writes, openings: openingsOf(stream, earlier, settings, writes, loaded) };
}

function writtenMs(stream: Stream, { totals }: StreamWrites): number {
  const ageOf = (curve: Curve, amount: number) => -curve.timeAt(curve.at(0) - amount);
  return Math.max(ageOf(totals.bytes, WRITTEN_SIZES * statedBytes(stream)), ageOf(totals.records, WRITTEN_RECORDS));
}
