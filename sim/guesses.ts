/** Each guess at its worse end. A guess raises a doubt only if a target fails there. */

import { cross, sum } from "d3-array";
import { dequal } from "dequal";
import { DAY_MS, YEAR_MS } from "./engine/time.js";
import { withChanges, withCleaner, withThrottles } from "./model/edits.js";
import type { Assumption, Guess, LogSettings, PassSchedule, Scenario, Speed, Stream } from "./model/scenario.js";
import type { Keys, Size, SyntheticWriter } from "./model/writer.js";
import { statedBytes } from "./writers/openings.js";
import { meanRatePerMs } from "./writers/rate.js";
import { storedBytesPerRecord, tombstoneShare } from "./writers/record-bytes.js";

/** How many times worse a value that a scenario marks as assumed may be, and a default speed. */
export const WORSE = 10;
const SLOWER = 4;
/** Keys that are only assumed to be fresh may be written again about this often. */
const REUSED_WITHIN_MS = 30 * DAY_MS;

/** Ten times nothing is nothing, so a guess of none stands for this much. */
const LEAST = { growthPerMs: Math.LN2 / WORSE / YEAR_MS, dailySwing: 0.05 };
const REFILLED_WITHIN_MS = 30 * DAY_MS;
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
}

const isSetting = (field: string) => field.split(".")[0] === "config";

/** The high ends first. A ceiling and a rate that are both too high would cancel, so they go apart too. */
export function endsOf(guesses: Guessed[]): Ends[] {
  const either = (some: (guess: Guess) => boolean) =>
    guesses.some(({ guess }) => some(guess)) ? [false, true] : [false];
  return cross(
    either(({ stream, writer, fields }) => stream !== undefined && writer === undefined && fields.some(isSetting)),
    either(({ writer }) => writer !== undefined),
    (lowSettings, lowWriters) => ({ lowSettings, lowWriters }),
  );
}

export function atWorseEnds(scenario: Scenario, guesses: Guessed[], { lowSettings, lowWriters }: Ends): Scenario {
  let worse = { ...scenario, streams: [...scenario.streams] };
  // Every move with no throttle has the same guess.
  for (const { guess } of new Map(guesses.map((one) => [JSON.stringify(one.guess), one])).values())
    for (const field of guess.fields) {
      const { stream, writer } = guess;
      if (stream === undefined) worse = worseCluster(worse, field, guess.isDefault ? SLOWER : WORSE);
      else if (writer === undefined)
        worse = isSetting(field)
          ? worseSettings(worse, stream, field, lowSettings ? 1 / WORSE : WORSE)
          : worseStream(worse, stream, field);
      else {
        const own = worse.streams[stream];
        const writers = own.writers.map((one, at) =>
          at === writer && one.kind === "synthetic"
            ? worseWriter(
                field === "rate" ? woken(one, own, scenario) : one,
                field,
                lowWriters,
                scenario.cluster.formatOverhead,
              )
            : one,
        );
        worse.streams[stream] = { ...own, writers };
      }
    }
  return worse;
}

function worseCluster(scenario: Scenario, field: string, times: number): Scenario {
  const { cluster } = scenario;
  const slowed = (speed: Speed) => ({ ...speed, bytesPerSecond: speed.bytesPerSecond / times });
  if (field === "cleanerSpeed")
    return withCleaner(scenario, (cleaner) =>
      cleaner.speedAssumed || times === WORSE
        ? { ...cleaner, bytesPerSecond: cleaner.bytesPerSecond / times }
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
    shapes: { writers: scenario.rangedWriters?.reshaped[index] ?? writers },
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

function worseWriter(writer: SyntheticWriter, field: string, low: boolean, formatOverhead: boolean): SyntheticWriter {
  const { keys, keySize, valueSize, headerSize, batch, compression, deletes, growthPerMs } = writer;
  const fresh: Keys = keys.pattern === "none" ? keys : { pattern: "fresh", existing: keys.existing };
  // Fresh keys are the best case for erasure and replay.
  const count = Math.ceil(meanRatePerMs(writer, 0) * REUSED_WITHIN_MS) + (keys.existing ?? 1);
  const reused: Keys =
    keys.pattern === "fresh" ? { pattern: "uniform", count, growthPerMs: 0, existing: keys.existing } : moreKeys(keys);
  const times = low ? 1 / WORSE : WORSE;
  const edits: Record<string, Partial<SyntheticWriter>> = {
    keys: { keys: low ? reused : fresh },
    "keys.count": { keys: moreKeys(keys) },
    "keys.existing": {
      keys: low ? mostlyDormant(keys) : { ...keys, existing: keys.existing && WORSE * keys.existing },
    },
    keySize: { keySize: keySize && resized(keySize, times) },
    valueSize: { valueSize: resized(valueSize, times) },
    headerSize: { headerSize: resized(headerSize, times) },
    batch: { batch: Math.max(1, batch / WORSE) },
    compression: { compression: Math.max(1, compression / WORSE) },
    deletes: { deletes: deletes / WORSE },
    dailySwing: { dailySwing: Math.min(1, WORSE * (writer.dailySwing || LEAST.dailySwing)) },
    clockSkew: { clockSkewMs: WORSE * writer.clockSkewMs },
    growth: { growthPerMs: Math.max(0, WORSE * (growthPerMs || LEAST.growthPerMs)) },
  };
  const edit = edits[field] ?? edits[field.split(".")[0]];
  if (!edit) return faster(writer, times);
  const worse = { ...writer, ...edit };
  const bytesEach = (one: SyntheticWriter) => storedBytesPerRecord(one, tombstoneShare(one), formatOverhead);
  return writer.ratedInBytes ? faster(worse, bytesEach(writer) / bytesEach(worse) || 1) : worse;
}

/** A writer that is only guessed to be idle. At its worse end it writes what its stream holds within a month, or its bound. */
function woken(writer: SyntheticWriter, stream: Stream, { cluster }: Scenario): SyntheticWriter {
  if (writer.rate.some(({ recordsPerSecond }) => recordsPerSecond > 0)) return writer;
  const records = statedBytes(stream) / storedBytesPerRecord(writer, tombstoneShare(writer), cluster.formatOverhead);
  const recordsPerSecond = (1000 * records) / Math.min(REFILLED_WITHIN_MS, stream.settings.ageBoundMs) / WORSE || 0;
  return { ...writer, rate: writer.rate.map((step) => ({ ...step, recordsPerSecond })) };
}

function faster(writer: SyntheticWriter, times: number): SyntheticWriter {
  const scaled = <Rated extends { recordsPerSecond: number }>(rated: Rated) => ({
    ...rated,
    recordsPerSecond: times * rated.recordsPerSecond,
  });
  return { ...writer, rate: writer.rate.map(scaled), burst: writer.burst && scaled(writer.burst) };
}

const moreKeys = (keys: Keys): Keys => ("count" in keys ? { ...keys, count: WORSE * keys.count } : keys);

function mostlyDormant(keys: Keys): Keys {
  return "count" in keys
    ? { ...keys, count: Math.ceil(keys.count / WORSE), existing: keys.existing ?? keys.count }
    : keys;
}

function resized(size: Size, times: number): Size {
  const scaled = (bytes: number) => Math.ceil(times * bytes);
  if (size.kind === "fixed") return { ...size, bytes: scaled(size.bytes) };
  if (size.kind === "uniform") return { ...size, min: scaled(size.min), max: scaled(size.max) };
  return { ...size, median: scaled(size.median), p99: scaled(size.p99) };
}

function statedKeysBytes({ writers }: Stream, { cluster }: Scenario): number {
  return sum(writers, (one) =>
    one.kind === "synthetic" ? (one.keys.existing ?? 0) * storedBytesPerRecord(one, 0, cluster.formatOverhead) : 0,
  );
}
