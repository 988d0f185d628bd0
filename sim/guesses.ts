/** Each guess at its worse end. A guess raises a doubt only if a target fails there. */

import { cross, max, sum } from "d3-array";
import { dequal } from "dequal";
import { DAY_MS } from "./engine/time.js";
import { withChanges, withCleaner, withThrottles } from "./model/edits.js";
import type { Assumption, Guess, LogSettings, PassSchedule, Scenario, Speed, Stream } from "./model/scenario.js";
import { faster, moreKeys, WORSE, worseWriter } from "./worse-writers.js";
import { statedBytes } from "./writers/openings.js";
import { storedBytesPerRecord } from "./writers/record-bytes.js";

/** How many times slower or faster a default speed may be. */
const DEFAULT_SPEED_OFF = 4;
/** The guess that a stream's rules are removing anything. */
export const REMOVAL = "config.removal";
const USUAL_AGE_BOUND_MS = 7 * DAY_MS;
const NEVER_DIRTY: PassSchedule = { kind: "dirty-ratio", ratio: 1 };

const AMOUNTS: Record<string, keyof LogSettings | undefined> = {
  "config.retention.ms": "ageBoundMs",
  "config.retention.bytes": "byteCeiling",
  "config.segment.bytes": "segmentBytes",
  "config.segment.ms": "segmentMs",
};

export type Guessed = Assumption & { guess: Guess };

/** Whether settings, and whether writers, are taken to their low end. That can be the worse one for all but a size. */
export interface Ends {
  lowSettings: boolean;
  lowWriters: boolean;
  /** How many times faster the cleaner is instead of slower. More of its output then lies beside the old files. */
  timesFaster?: number;
}

const timesOff = ({ isDefault }: Guess) => (isDefault ? DEFAULT_SPEED_OFF : WORSE);
const isSetting = (field: string) => field.split(".")[0] === "config";

/** The high ends first. A ceiling and a rate that are both too high would cancel, so they go apart too. */
export function endsOf(guesses: Guessed[]): Ends[] {
  const either = (some: (guess: Guess) => boolean) =>
    guesses.some(({ guess }) => some(guess)) ? [false, true] : [false];
  const ends = cross(
    either(({ stream, writer, fields }) => stream !== undefined && writer === undefined && fields.some(isSetting)),
    either(({ writer }) => writer !== undefined),
    (lowSettings, lowWriters) => ({ lowSettings, lowWriters }),
  );
  const timesFaster = max(guesses, ({ guess }) =>
    guess.fields.includes("cleanerSpeed") ? timesOff(guess) : undefined,
  );
  return timesFaster ? [...ends, { ...ends[0], timesFaster }] : ends;
}

export function atWorseEnds(scenario: Scenario, guesses: Guessed[], ends: Ends): Scenario {
  const { lowSettings, lowWriters } = ends;
  let worse = { ...scenario, streams: [...scenario.streams] };
  // Every move with no throttle has the same guess.
  for (const { guess } of new Map(guesses.map((one) => [JSON.stringify(one.guess), one])).values())
    for (const field of guess.fields) {
      const { stream, writer } = guess;
      if (stream === undefined) worse = worseCluster(worse, field, timesOff(guess), ends);
      else if (writer === undefined)
        worse = isSetting(field)
          ? worseSettings(worse, stream, field, lowSettings ? 1 / WORSE : WORSE)
          : worseStream(worse, stream, field);
      else {
        const own = worse.streams[stream];
        const writers = own.writers.map((one, at) =>
          at === writer && one.kind === "synthetic"
            ? worseWriter(one, field, lowWriters, own, scenario.cluster.formatOverhead)
            : one,
        );
        worse.streams[stream] = { ...own, writers };
      }
    }
  return worse;
}

function worseCluster(scenario: Scenario, field: string, times: number, { timesFaster }: Ends): Scenario {
  const { cluster } = scenario;
  const slowed = (speed: Speed) => ({ ...speed, bytesPerSecond: speed.bytesPerSecond / times });
  if (field === "cleanerSpeed")
    return withCleaner(scenario, (cleaner) =>
      cleaner.speedAssumed || times === WORSE
        ? { ...cleaner, bytesPerSecond: cleaner.bytesPerSecond * (timesFaster ? times : 1 / times) }
        : cleaner,
    );
  if (field === "uploadSpeed")
    return { ...scenario, cluster: { ...cluster, uploadSpeed: slowed(cluster.uploadSpeed) } };
  if (field === "throttle") return withThrottles(scenario, (speed) => (speed.assumed ? slowed(speed) : speed));
  const more = <Taken extends { otherBytes: number }>(taken: Taken) => ({
    ...taken,
    otherBytes: times * taken.otherBytes,
  });
  const brokers = cluster.brokers.map((broker) => ({ ...more(broker), disks: broker.disks.map(more) }));
  return { ...scenario, cluster: { ...cluster, brokers } };
}

/** A guess at one amount is tried alone, and one at anything else as if all the amounts were guessed. */
function worseSettings(scenario: Scenario, index: number, field: string, times: number): Scenario {
  const stream = scenario.streams[index];
  const only = AMOUNTS[field];
  // A change that leaves a guessed value as it was does not settle it.
  const scaled = <Group extends object>(group: Group, first: Group | undefined, names: (keyof Group)[]): Group => {
    const guessed = names.filter((name) => (only ?? name) === name && group[name] === (first ?? group)[name]);
    return { ...group, ...Object.fromEntries(guessed.map((name) => [name, Math.ceil(times * Number(group[name]))])) };
  };
  const allScaled = ({ keyed, tiering, ...settings }: LogSettings): LogSettings => ({
    ...scaled(settings, stream.settings, ["ageBoundMs", "byteCeiling", "segmentBytes", "segmentMs"]),
    keyed: keyed && {
      ...scaled(keyed, stream.settings.keyed, ["minLagMs", "maxLagMs", "tombstoneMs"]),
      schedule:
        only || !dequal(keyed.schedule, (stream.settings.keyed ?? keyed).schedule)
          ? keyed.schedule
          : rarer(keyed.schedule, times),
    },
    tiering: tiering && scaled(tiering, stream.settings.tiering, ["localAgeBoundMs", "localByteCeiling"]),
  });
  const edits: Record<string, (settings: LogSettings) => LogSettings> = {
    "config.cleanup.policy": (settings) => otherPolicy(settings, stream.settings, times),
    [REMOVAL]: (settings) => (times > 1 ? otherPolicy(settings, settings, times) : settings),
    // Only a maximum lag brings a pass.
    "config.passes": ({ keyed, ...settings }) => ({ ...settings, keyed: keyed && { ...keyed, schedule: NEVER_DIRTY } }),
  };
  const worse = edits[field] ?? allScaled;
  scenario.streams[index] = { ...stream, settings: worse(stream.settings) };
  return withChanges(scenario, (change) =>
    change.kind === "settings" && change.stream === index ? { ...change, settings: worse(change.settings) } : change,
  );
}

/** So many times as much is dirty before a pass. */
function rarer(schedule: PassSchedule, times: number): PassSchedule {
  if (schedule.kind === "interval") return { ...schedule, everyMs: Math.ceil(times * schedule.everyMs) };
  if (schedule.kind !== "dirty-ratio") return schedule;
  return { ...schedule, ratio: (times * schedule.ratio) / (1 + (times - 1) * schedule.ratio) };
}

/** At its high end no rule removes anything, and at its low end an age bound does. A change of policy settles it. */
function otherPolicy(settings: LogSettings, first: LogSettings, times: number): LogSettings {
  if (!settings.keyed !== !first.keyed) return settings;
  const { POSITIVE_INFINITY: never } = Number;
  return times > 1
    ? { ...settings, keyed: undefined, ageBoundMs: never, byteCeiling: never }
    : { ...settings, keyed: undefined, ageBoundMs: Math.min(settings.ageBoundMs, USUAL_AGE_BOUND_MS) };
}

/** Whatever else is guessed of a stream, it may be that much larger than it is taken to be. */
function worseStream(scenario: Scenario, index: number, field: string): Scenario {
  const stream = scenario.streams[index];
  const { currentBytes, writers } = stream;
  const larger = (bytes: number | number[]) => (Array.isArray(bytes) ? bytes.map((one) => WORSE * one) : WORSE * bytes);

  const edits: Record<string, Partial<Stream>> = {
    unexplained: { unexplainedStays: true },
    past: { worstPast: true },
    // At most every key has left a value behind.
    movedKeys: {
      writers: writers.map((one) =>
        one.kind === "synthetic" && "count" in one.keys
          ? { ...one, keys: { ...one.keys, existing: one.keys.existing ?? 2 * one.keys.count } }
          : one,
      ),
    },
    // Its size had no room for the stated keys, which at worst are there all the same.
    keys: {
      currentBytes: currentBytes === undefined ? undefined : statedBytes(stream) + statedKeysBytes(stream, scenario),
    },
    currentSize: {
      currentBytes: Array.isArray(currentBytes) ? currentBytes.map(larger) : currentBytes && WORSE * currentBytes,
    },
  };
  const busier = writers.map((one) =>
    one.kind === "synthetic" ? { ...faster(one, WORSE), keys: moreKeys(one.keys) } : one,
  );
  scenario.streams[index] = { ...stream, ...(edits[field] ?? { ...edits.currentSize, writers: busier }) };
  return scenario;
}

function statedKeysBytes({ writers }: Stream, { cluster }: Scenario): number {
  return sum(writers, (one) =>
    one.kind === "synthetic" ? (one.keys.existing ?? 0) * storedBytesPerRecord(one, 0, cluster.formatOverhead) : 0,
  );
}
