/** The streams that hold bytes which no rule needs them to, where there is no room for those. */
import { cumsum, greatest, max, rollup, sort, sum } from "d3-array";
import { clamp } from "../../sim/engine/numbers.js";
import { type LogSettings, localBounds, settingsAt } from "../../sim/model/scenario.js";
import { fullSegmentBytes } from "../../sim/rules/rolling.js";
import { steadyPace } from "../../sim/writers/pace.js";
import { bytesPerMs } from "../alone.js";
import type { Plan } from "../planned.js";
import { crowded, dueMsOf, excessOf, type Limit, type Trial } from "./trials.js";

/** A tuning is worth a change if it can free this share of what a place has to lose. */
export const WORTHWHILE = 0.02;

/** Gains that are up to so many times smaller count too, where they add up to so much. */
const SMALL = { times: 5, together: 0.1 };

export interface Subject {
  stream: number;
  settings: LogSettings;
  /** The most that it could free in one place, as a share of what that has to lose. */
  gain: number;
  spareBytes: number;
  /** How large its segments get. */
  segmentBytes: number;
  /** The active segments hold much of what it could free. */
  waitsForRoll: boolean;
  /** The time within which it has to act. */
  withinMs: number;
  erases: boolean;
}

/**
 * What gains are measured by, in each of the crowded places: the share of its limit that the worst has to lose. One that
 * is far over gains by a share of its limit, since that is what the streams must come down to.
 */
export function toLoseAmong(limits: Limit[]): (limit: Limit) => number {
  const share = clamp(max(limits, (one) => excessOf(one) / one.limit) ?? 1, 0.001, 1);
  return ({ limit }) => Math.max(1, share * limit);
}

/** The greatest gain first. `least` is the smallest that counts; at 0, as many as are needed twice over. */
export function subjectsOf(plan: Plan, trial: Trial, least: number): { subjects: Subject[]; mayBeEnough: boolean } {
  const dueMs = dueMsOf(trial);
  const changeable = new Set(plan.streams);
  const limits = crowded(trial);
  const toLose = toLoseAmong(limits);
  const byPlace = limits.map((limit) => {
    const own = [...limit.streams.keys()].filter((stream) => changeable.has(stream));
    return sort(
      own.map((stream) => subjectOf(trial, limit, stream, dueMs, toLose(limit))),
      ({ gain }) => -gain,
    );
  });
  const chosen = byPlace.flatMap((subjects) => {
    const gained = cumsum(subjects, ({ gain }) => gain);
    if (least === 0) return subjects.filter(({ gain }, at) => gain > 0 && gained[at] - gain < 2);
    const small = subjects.filter(({ gain }) => gain < least && gain >= least / SMALL.times);
    const addUp = sum(small, ({ gain }) => gain) >= SMALL.together;
    return subjects.filter(({ gain }) => gain >= (addUp && least === WORTHWHILE ? least / SMALL.times : least));
  });
  const merged = rollup(
    chosen,
    (all) => greatest(all, ({ gain }) => gain) ?? all[0],
    ({ stream }) => stream,
  );
  return {
    subjects: sort(merged.values(), ({ gain }) => -gain),
    // The margin goes with the bytes that it is on.
    mayBeEnough: limits.every((limit, at) => {
      const spareShare =
        sum(byPlace[at], ({ spareBytes }) => spareBytes) / sum(limit.streams.values(), ({ bytes }) => bytes);
      return spareShare * limit.load >= excessOf(limit);
    }),
  };
}

function subjectOf({ scenario, streams }: Trial, limit: Limit, stream: number, dueMs: number, toLose: number): Subject {
  const target = scenario.targets[limit.target];
  const { bytes = 0, floorBytes = 0 } = limit.streams.get(stream) ?? {};
  const { placement } = scenario.streams[stream];
  const settings = settingsAt(scenario, stream, dueMs);
  const perMs = max([dueMs, limit.atMs], (ms) => bytesPerMs(scenario, stream, ms)) ?? 0;
  const segmentBytes = fullSegmentBytes(settings, steadyPace(perMs / placement.length));
  // A segment goes only whole. Those of several partitions are seldom all about to, unless the stream is all there is.
  const replicas = (placement.length * placement[0].length * bytes) / Math.max(1, bytes, streams[stream].peakDiskBytes);
  const lingering = Math.min(bytes, replicas * segmentBytes) / (limit.streams.size > 3 ? 2 : 1);
  const { boundMs, ceiling } = localBounds(settings);
  const isRemoved = Math.min(boundMs, ceiling) < Infinity || settings.removeAcknowledged;
  const spare = settings.keyed ? bytes - floorBytes : settings.tiering ? bytes : lingering * Number(isRemoved);
  const erases = target.kind === "erase";
  return {
    stream,
    settings,
    gain: erases ? Number.MAX_SAFE_INTEGER : spare / toLose,
    spareBytes: spare,
    segmentBytes,
    waitsForRoll: lingering > spare / 4,
    withinMs: erases ? target.withinMs : dueMs || scenario.durationMs,
    erases,
  };
}
