/** The changes that give up nothing which a stream promises, in the order in which they are tried. */
import { bisectRight, sum } from "d3-array";
import type { Knob } from "../../scenarios/platforms/knobs.js";
import { settingFor, within } from "../../scenarios/platforms/settings.js";
import { SECOND_MS } from "../../sim/engine/time.js";
import { localBounds } from "../../sim/model/scenario.js";
import { rollTimeMs } from "../../sim/rules/rolling.js";
import { bytesPerMs } from "../alone.js";
import type { Plan } from "../planned.js";
import { type Choice, sameSetting, type Turn } from "./choice.js";
import { type Subject, toLoseAmong, WORTHWHILE } from "./subjects.js";
import { crowded, type Limit, type Trial } from "./trials.js";
import { valuesOf } from "./values.js";

const [MOST_THREADS, LARGEST_KEY_MAP_BYTES] = [8, 2 ** 30];
const CHECK_INTERVALS_MS = [10, 30, 60].map((seconds) => seconds * SECOND_MS);

/** One setting's values, from the strictest to the nearest to today's. */
export interface Dial extends Omit<Turn, "value"> {
  values: Turn["value"][];
}

export interface Tuning extends Dial {
  /** The rungs to try, each stricter than the last, and those that are left of them. */
  rungs: number[];
  tries: number[];
  /** Its gain may show only once a bound is lower, since the segments that are there keep their size. */
  helpsCuts?: boolean;
  /** It does nothing until it is below some value. */
  isThreshold?: boolean;
  /** What it would free in one place, at most. */
  spareBytes?: number;
}

export const turnAt = ({ stream, setting, values }: Dial, rung: number): Turn => ({
  stream,
  setting,
  value: values[rung],
});

const parts = (value: number, ...divisors: number[]) => divisors.map((divisor) => value / divisor);

/** For each setting that can help the stream, roughly the values to try. */
function wantedBy({ settings, segmentBytes, waitsForRoll, withinMs, erases, gain }: Subject): [Knob, number[]][] {
  const { keyed, tiering } = settings;
  const rollMs = Math.min(rollTimeMs(settings), withinMs);
  // Every pass goes through all of a log's segments. Elsewhere they are made small enough at once.
  const divisors = keyed
    ? waitsForRoll
      ? [4, 16, 64]
      : [4]
    : [4, 16, 64, 256].filter((one) => one >= Math.min(256, 10 * gain));
  const smaller: [Knob, number[]] = erases
    ? ["segmentMs", parts(rollMs, 4, 16)]
    : ["segmentBytes", parts(segmentBytes, ...divisors)];
  if (tiering)
    return [["localAgeBoundMs", parts(Math.min(localBounds(settings).boundMs, 8 * withinMs), 4, 32, 256)], smaller];
  if (!keyed || keyed.schedule.kind === "no-control") return [smaller];
  if (keyed.schedule.kind === "interval")
    return [["passEveryMs", parts(Math.min(keyed.schedule.everyMs, withinMs), 2, 8, 32)], smaller];
  const ratio: [Knob, number[]] = ["dirtyRatio", parts(keyed.schedule.ratio, 2.5, 10)];
  const lag: [Knob, number[]] = ["maxLagMs", parts(rollMs, 4, 16, 64)];
  return erases ? [lag, smaller] : waitsForRoll ? [lag, smaller, ratio] : [ratio, lag, smaller];
}

/** They go further than the choice so far. */
export function tuningsOf(plan: Plan, subject: Subject, { turns }: Choice): Tuning[] {
  const { stream, settings, spareBytes } = subject;
  return wantedBy(subject).flatMap(([knob, wanted]) => {
    const setting = settingFor(plan.platform, knob);
    if (setting?.level !== "stream" || setting.fixed) return [];
    const now = [-1, Infinity].map((ms) => Number(plan.knobsAt(stream, ms)[knob] ?? Infinity));
    const turned = turns.filter((turn) => sameSetting(turn, { stream, setting })).map(({ value }) => Number(value));
    const below = Math.min(
      8 * wanted[0],
      ...turned,
      ...(knob === "localAgeBoundMs" ? [localBounds(settings).boundMs] : now),
    );
    const values = valuesOf({ ...plan, streams: [stream] }, setting).filter((value) => value < below);
    const tries = [...new Set(wanted.map((value) => Math.max(0, bisectRight(values, value) - 1)))];
    return values.length > 0
      ? {
          stream,
          setting,
          values,
          rungs: tries,
          tries: [...tries],
          spareBytes,
          isThreshold: knob !== "dirtyRatio" && knob !== "localAgeBoundMs",
          helpsCuts: !settings.keyed && knob.startsWith("segment"),
        }
      : [];
  });
}

/** What the cleaner of a running broker can be given more of. */
export function cleanerTunings(plan: Plan): Tuning[] {
  const { cleanerThreads, keyMapBytes, throttleBytesPerSecond } = plan.knobsAt(0, -1);
  const multiples = (value: number, most: number) =>
    [8, 4, 2].map((times) => times * value).filter((one) => one <= most);
  return [
    ...ofBrokers(plan, "throttleBytesPerSecond", multiples(throttleBytesPerSecond, Number.MAX_VALUE)),
    ...ofBrokers(plan, "keyMapBytes", multiples(keyMapBytes, LARGEST_KEY_MAP_BYTES)),
    ...ofBrokers(plan, "cleanerThreads", cleanerThreads === 0 ? [2, 1] : multiples(cleanerThreads, MOST_THREADS)),
  ];
}

/** Those that need a restart. Checks matter only where much arrives between two of them. */
export function restartTunings(plan: Plan, trial: Trial): Tuning[] {
  const { scenario, streams } = trial;
  const { cleanerEnabled, checkEveryMs } = plan.knobsAt(0, -1);
  const arrives = (limit: Limit) =>
    sum(limit.streams, ([stream, { bytes }]) => {
      const copies =
        (scenario.streams[stream].placement[0].length * bytes) / Math.max(1, bytes, streams[stream].peakDiskBytes);
      return checkEveryMs * copies * bytesPerMs(scenario, stream, 0);
    });
  const limits = crowded(trial);
  const toLose = toLoseAmong(limits);
  const checksMatter = limits.some((limit) => arrives(limit) > 10 * WORTHWHILE * toLose(limit));
  return [
    ...ofBrokers(plan, "cleanerEnabled", cleanerEnabled ? [] : [true]),
    ...ofBrokers(plan, "checkEveryMs", checksMatter ? CHECK_INTERVALS_MS.filter((ms) => ms < checkEveryMs) : []),
  ];
}

function ofBrokers({ platform }: Plan, knob: Knob, offered: Turn["value"][]): Tuning[] {
  const setting = settingFor(platform, knob);
  if (!setting || setting.fixed) return [];
  const values = offered.filter((value) => within(Number(value), setting));
  const rungs = values.length > 1 ? [1, 0] : [0];
  return values.length > 0 ? [{ setting, values, rungs, tries: [...rungs] }] : [];
}
