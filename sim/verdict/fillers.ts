import { group, sort } from "d3-array";
import { lastMomentOf } from "../engine/clock.js";
import { DAY_MS } from "../engine/time.js";
import type { Filler } from "../model/result.js";
import { localBounds, type Scenario, settingsOver } from "../model/scenario.js";
import { type Ending, totalOf } from "./endings.js";
import { type PlaceHolding, sizeBefore } from "./holding.js";
import type { Inflows } from "./inflows.js";

/** Ranks the streams of a broker or of the cluster. */
export function fillersOf(
  scenario: Scenario,
  { place, streams }: PlaceHolding,
  endings: Ending[],
  inflows: Inflows,
): Filler[] {
  const ended = group(endings, ({ stream }) => stream);
  const settings = settingsOver(scenario);
  const atZero = new Map<number, number>();
  for (const [at, track] of place.tracks.entries()) {
    const bytes = place.weights[at] * sizeBefore(track, lastMomentOf(0), inflows).logBytes;
    atZero.set(track.stream, (atZero.get(track.stream) ?? 0) + bytes);
  }
  const fillers = [...streams].map(([stream, { bytes }]) => {
    const own = ended.get(stream) ?? [];
    const grownBytes = totalOf(own, (one) => one.bytes) - (atZero.get(stream) ?? 0);
    const { boundMs, ceiling } = localBounds(settings[stream].at(-1) ?? scenario.streams[stream].settings);
    const bounded = Number.isFinite(Math.min(boundMs, ceiling));
    return {
      stream: scenario.streams[stream].name,
      bytes: Math.round(bytes),
      growthBytesPerDay: Math.round((grownBytes * DAY_MS) / Math.max(1, scenario.durationMs)) + 0,
      halvingFreesBytes: bounded ? Math.round(totalOf(own, (one) => one.halvingFreesBytes)) : null,
    };
  });
  return sort(fillers, ({ bytes }) => -bytes);
}
