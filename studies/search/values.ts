/** The round values of a setting that the platform takes on some streams. */
import { range } from "d3-array";
import { KNOBS, type Knob, knobsWhere } from "../../scenarios/platforms/knobs.js";
import type { Setting } from "../../scenarios/platforms/platform.js";
import { narrowed, unitFactor } from "../../scenarios/platforms/settings.js";
import { DAY_MS, MINUTE_MS, SECOND_MS } from "../../sim/engine/time.js";
import { hasRemoteCopy, settingsAt } from "../../sim/model/scenario.js";
import { type Plan, settingsToday } from "../planned.js";
import { DURATION_STEPS_MS, ladder, SIZE_STEPS_BYTES } from "./ladder.js";

const MOST_TURNS = 1000;
const [LONGEST_MS, SMALLEST_BYTES] = [3650 * DAY_MS, 1000];
export const LARGEST_BYTES = 1e15;
const RATIOS = range(1, 100).map((percent) => percent / 100);
export const SEGMENT_SIZES = range(20, 31).map((power) => 2 ** power);

/** With the limits that it has on the streams in question. */
export function onStreams({ scenario, streams }: Plan, setting: Setting): Setting {
  const isTiered = (stream: number) => [0, Infinity].some((ms) => hasRemoteCopy(settingsAt(scenario, stream, ms)));
  return narrowed(setting, streams.some(isTiered));
}

export function valuesToday(plan: Plan, knob: Knob): number[] {
  return plan.streams
    .flatMap((stream) => KNOBS[knob].solvable?.(settingsToday(plan, stream)) ?? [])
    .filter(Number.isFinite);
}

/** The strictest first. They keep within unconfirmed limits too, unless today's value shows that those do not apply. */
export function valuesOf(plan: Plan, general: Setting): number[] {
  const setting = onStreams(plan, general);
  const { knob, takes, advised } = setting;
  if (takes === "share") return RATIOS;
  const [least, most] = takes === "bytes" ? [SMALLEST_BYTES, LARGEST_BYTES] : [shortestMs(plan, knob), LONGEST_MS];
  const [lows, highs] = limitsBeside(plan, knob);
  const shown = advised?.shownByUse ? valuesToday(plan, knob) : [];
  const low = Math.max(least, setting.min ?? 0, Math.min(advised?.min ?? 0, ...shown), ...lows);
  const high = Math.min(setting.max ?? Infinity, Math.max(advised?.max ?? Infinity, ...shown), ...highs);
  if (knob === "segmentBytes") return SEGMENT_SIZES.filter((bytes) => bytes >= low && bytes <= high);
  const steps =
    takes === "bytes" ? SIZE_STEPS_BYTES : DURATION_STEPS_MS.filter((step) => step % unitFactor(setting) === 0);
  // Only for a bound is "no limit" written as -1 and worth proposing.
  const unlimited = setting.unlimited && high === Infinity && !KNOBS[knob].paces;
  const equalBounds = plan.platform.strictTiering ? [...lows, ...highs] : [];
  const rungs = ladder(low, Math.min(most, high), steps).filter((value) => !equalBounds.includes(value));
  return [...rungs, ...(unlimited ? [Infinity] : [])];
}

/** A bound far below the time between checks frees next to nothing more. */
function shortestMs({ scenario }: Plan, knob: Knob): number {
  const roughMs = KNOBS[knob].paces
    ? (scenario.historyMs + scenario.durationMs) / MOST_TURNS
    : Math.min(MINUTE_MS, scenario.cluster.checkEveryMs / 5);
  return DURATION_STEPS_MS.findLast((step) => step <= roughMs) ?? SECOND_MS;
}

/** The broker refuses a maximum lag below the minimum, and a local bound above the total one. */
function limitsBeside(plan: Plan, knob: Knob): [lows: number[], highs: number[]] {
  if (knob === "maxLagMs")
    return [plan.streams.flatMap((stream) => [0, Infinity].map((ms) => plan.knobsAt(stream, ms).minLagMs)), []];
  const totalKnob = KNOBS[knob].localOf ?? knob;
  const [localKnob] = knobsWhere(({ localOf }) => localOf === totalKnob);
  const pairs = plan.streams.flatMap((stream) => {
    const settings = settingsAt(plan.scenario, stream, Infinity);
    const [local, total] = [localKnob, totalKnob].map((each) => each && KNOBS[each].solvable?.(settings));
    return local === undefined || total === undefined ? [] : [[local, total]];
  });
  if (knob === localKnob) return [[], pairs.map(([, total]) => total)];
  return [pairs.flatMap(([local, total]) => (local < total ? [local] : [])), []];
}
