/** A writer with one guessed field at its worse end. */
import { DAY_MS, YEAR_MS } from "./engine/time.js";
import type { Stream } from "./model/scenario.js";
import type { Keys, Size, SyntheticWriter } from "./model/writer.js";
import { statedBytes } from "./writers/openings.js";
import { meanRatePerMs } from "./writers/rate.js";
import { storedBytesPerRecord, tombstoneShare } from "./writers/record-bytes.js";

/** How many times worse a value that a scenario marks as assumed may be. */
export const WORSE = 10;
/** Keys that are only assumed to be fresh may be written again about this often. */
const REUSED_WITHIN_MS = 30 * DAY_MS;
/** Ten times nothing is nothing, so a guess of none stands for this much. */
const LEAST = { growthPerMs: Math.LN2 / WORSE / YEAR_MS, dailySwing: 0.05 };
/** The guess that a rate measured over part of a day holds all day. */
export const DAILY_MEAN = "rate.dailyMean";
/** Such a rate may be the trough or the peak of a swing as wide as this. */
const UNSEEN_SWING = WORSE * LEAST.dailySwing;
const REFILLED_WITHIN_MS = 30 * DAY_MS;

export function worseWriter(
  writer: SyntheticWriter,
  field: string,
  low: boolean,
  stream: Stream,
  formatOverhead: boolean,
): SyntheticWriter {
  if (field === DAILY_MEAN) {
    const dailySwing = Math.max(writer.dailySwing, UNSEEN_SWING);
    return faster({ ...writer, dailySwing }, 1 / (low ? 1 + UNSEEN_SWING : 1 - UNSEEN_SWING));
  }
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
  if (!edit) return faster(field === "rate" ? woken(writer, stream, formatOverhead) : writer, times);
  const worse = { ...writer, ...edit };
  const bytesEach = (one: SyntheticWriter) => storedBytesPerRecord(one, tombstoneShare(one), formatOverhead);
  return writer.ratedInBytes ? faster(worse, bytesEach(writer) / bytesEach(worse) || 1) : worse;
}

/** One that is only guessed to be idle may write all that its stream holds within a month, or within its bound. */
function woken(writer: SyntheticWriter, stream: Stream, formatOverhead: boolean): SyntheticWriter {
  if (writer.rate.some(({ recordsPerSecond }) => recordsPerSecond > 0)) return writer;
  const records = statedBytes(stream) / storedBytesPerRecord(writer, tombstoneShare(writer), formatOverhead);
  const recordsPerSecond = (1000 * records) / Math.min(REFILLED_WITHIN_MS, stream.settings.ageBoundMs) / WORSE || 0;
  return { ...writer, rate: writer.rate.map((step) => ({ ...step, recordsPerSecond })) };
}

export function faster(writer: SyntheticWriter, times: number): SyntheticWriter {
  const scaled = <Rated extends { recordsPerSecond: number }>(rated: Rated) => ({
    ...rated,
    recordsPerSecond: times * rated.recordsPerSecond,
  });
  return { ...writer, rate: writer.rate.map(scaled), burst: writer.burst && scaled(writer.burst) };
}

export const moreKeys = (keys: Keys): Keys => ("count" in keys ? { ...keys, count: WORSE * keys.count } : keys);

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
