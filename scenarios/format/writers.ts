import { sum } from "d3-array";
import { storedBytesPerRecord, tombstoneShare } from "../../sim/writers/record-bytes.js";
import type { RecordShape, Size, SyntheticWriter, Writer } from "../../sim/writers/writer.js";
import type { Platform } from "../platforms/platform.js";
import { compacts } from "./config.js";
import { listText } from "./errors.js";
import { assumeGuesses } from "./guesses.js";
import { readKeys } from "./keys.js";
import type { Path } from "./paths.js";
import type { Reading } from "./reading.js";
import { checkWriter } from "./refusals.js";
import { type SizeFields, type StreamFields, type WriterFields, writerSchema } from "./stream-schema.js";
import type { Period } from "./timeline.js";
import { timeOfDayAtZero } from "./times.js";
import { meanTraceBytes, TracePlacer } from "./trace.js";
import { type Amount, HOUR_MS, SECOND_MS, typedDuration, typedSize } from "./units.js";

export interface WriterContext {
  platform: Platform;
  periods: Period[];
  historyMs: number;
  growthPerMs: number;
  sparseFiles: boolean;
}

/** A UUID as text, which is the longest of the usual keys. */
const USUAL_KEY_BYTES = 36;
const FOR_EVER = Number.POSITIVE_INFINITY;

export function readWriters(
  reading: Reading,
  stream: StreamFields,
  streamPath: Path,
  context: WriterContext,
): Writer[] {
  const placer = new TracePlacer(reading, context.periods);
  return stream.writers.flatMap((fields, index): Writer[] => {
    const path = [...streamPath, "writers", index];
    const name = fields.name ?? `writer-${index + 1}`;
    const subject =
      stream.writers.length === 1 ? `${stream.name}'s writer` : `${stream.name}'s writer ${fields.name ?? index + 1}`;
    assumeGuesses(reading, fields.assumed, writerSchema.shape, path, subject);
    if (fields.trace === undefined) return [readSynthetic(reading, { ...fields, name }, path, context, subject)];

    for (const field of Object.keys(fields).filter((given) => !["name", "trace", "assumed"].includes(given))) {
      reading.refuse(
        [...path, field],
        `a trace already says what is written and when; leave ${field} out, or move it to a writer of its own`,
      );
    }
    const statesKeys = stream.writers.some(({ keys }) => typeof keys === "object" && keys.existing !== undefined);
    if (stream.currentSize !== undefined || statesKeys) {
      reading.refuse(
        [...path, "trace"],
        "a trace cannot be joined to currentSize or keys.existing; put the existing data in the trace, at times before zero",
      );
    }
    const trace = placer.read(fields.trace, [...path, "trace"]);
    return trace ? [{ kind: "trace", name, trace }] : [];
  });
}

function readSynthetic(
  reading: Reading,
  fields: WriterFields & { name: string },
  path: Path,
  context: WriterContext,
  subject: string,
): SyntheticWriter {
  const {
    name,
    from = -FOR_EVER,
    until = FOR_EVER,
    dailySwing = 0,
    peakAt = 12 * HOUR_MS,
    burst,
    clockSkew = 0,
  } = fields;
  for (const field of ["rate", "valueSize"] as const) {
    if (fields[field] === undefined)
      reading.refuse(
        [...path, field],
        `${field} is required, such as ${field === "rate" ? "4000/s or 70GB/day" : "800B"}`,
      );
  }
  if (fields.keys === undefined && context.periods.some(({ knobs }) => compacts(knobs))) {
    reading.refuse(
      [...path, "keys"],
      "keys is required on a stream that is compacted, as key reuse decides what is reclaimed; write { pattern: uniform, count: 5M }, or { pattern: fresh } if no key repeats",
    );
  }
  if (from >= until)
    reading.refuse([...path, "until"], "until is not after from, so nothing would be written; make it later");
  if (burst && burst.lasts > burst.every)
    reading.refuse(
      [...path, "burst", "lasts"],
      `a burst cannot outlast its period; write ${typedDuration(burst.every)} or less`,
    );

  const keyFields = fields.keys ?? (fields.keySize !== undefined || fields.deletes ? "fresh" : "none");
  const keys = readKeys(
    reading,
    typeof keyFields === "string" ? { pattern: keyFields } : keyFields,
    [...path, "keys"],
    context.growthPerMs,
  );
  const ownDeletes = keys.pattern !== "none" && keys.pattern !== "lifecycle";
  if (fields.deletes && !ownDeletes) {
    reading.refuse(
      [...path, "deletes"],
      keys.pattern === "none"
        ? "a tombstone needs a key; leave deletes out, or give the writer keys"
        : "lifecycle keys have deletes of their own; use keys.deleted",
    );
  }
  const deletes = fields.deletes ?? 0;
  const shape = readShape(reading, fields, path, context, keys.pattern !== "none");
  const bytesEach = () =>
    storedBytesPerRecord(shape, tombstoneShare({ keys, deletes }), context.platform.formatOverhead);
  const inRecords = ({ value, unit }: Amount<"records" | "bytes">) => {
    if (unit === "bytes" && bytesEach() === 0)
      reading.refuse([...path, "rate"], "these records have no bytes; give the rate in records");
    return unit === "bytes" ? value / bytesEach() : value;
  };
  const steps = readSteps(reading, fields, [...path, "rate"]);
  if (fields.transactions) {
    const slowest = Math.min(...steps.map(({ rate }) => inRecords(rate) || FOR_EVER));
    const batchesPerMs = slowest / SECOND_MS / shape.batch / context.periods[0].placement.length;
    shape.transactions = readTransactions(reading, fields.transactions, batchesPerMs, [...path, "transactions"]);
  }

  const writer: SyntheticWriter = {
    kind: "synthetic",
    name,
    ...shape,
    rate: steps.map(({ at, rate }) => ({ atMs: at, recordsPerSecond: inRecords(rate) })),
    fromMs: from,
    untilMs: until,
    dailySwing,
    peakAtMs: dailySwing > 0 ? peakAt - timeOfDayAtZero(reading.start) : peakAt,
    growthPerMs: fields.growth ?? context.growthPerMs,
    ...(burst && {
      burst: {
        everyMs: burst.every,
        lastsMs: burst.lasts,
        atMs: burst.at ?? 0,
        recordsPerSecond: inRecords(burst.rate),
      },
    }),
    keys,
    deletes,
    clockSkewMs: clockSkew,
    idempotent: fields.idempotent === true || shape.transactions !== undefined,
  };
  checkWriter(reading, writer, path, context, fields.keys !== undefined);
  assumeWriterDefaults(reading, fields, writer, path, context, subject);
  return writer;
}

function readSteps(reading: Reading, { rate = { value: 0, unit: "records" } }: WriterFields, path: Path) {
  if (!Array.isArray(rate)) return [{ at: -FOR_EVER, rate }];
  if (rate.length === 0)
    reading.refuse(path, "the list is empty; give a rate, or steps such as { at: 0, rate: 4000/s }");
  if (new Set(rate.map(({ at }) => at)).size < rate.length && !rate.some(({ at }) => Number.isNaN(at))) {
    reading.refuse(path, "two steps start at the same time; keep one");
  }
  return rate.toSorted((a, b) => a.at - b.at);
}

function readShape(
  reading: Reading,
  fields: WriterFields,
  path: Path,
  { periods }: WriterContext,
  keyed: boolean,
): RecordShape {
  const { keySize = USUAL_KEY_BYTES, valueSize = 0, headerSize = 0, batch = 1, compression = 1 } = fields;
  if (!keyed && fields.keySize)
    reading.warn("ignored-setting", [...path, "keySize"], "this has no effect on records with no key.");
  const unpacked = compression > 1 && periods.some(({ knobs }) => knobs.storesUncompressed);
  if (unpacked)
    reading.warn(
      "ignored-setting",
      [...path, "compression"],
      "this has no effect under compression.type=uncompressed.",
    );
  return {
    ...(keyed && { keySize: readSize(reading, keySize, [...path, "keySize"]) }),
    valueSize: readSize(reading, valueSize, [...path, "valueSize"]),
    headerSize: readSize(reading, headerSize, [...path, "headerSize"]),
    batch,
    compression: unpacked ? 1 : compression,
  };
}

function readSize(reading: Reading, size: SizeFields, path: Path): Size {
  if (typeof size === "number") return { kind: "fixed", bytes: size };
  if ("min" in size) {
    if (size.min > size.max)
      reading.refuse(path, `min is above max; swap ${typedSize(size.min)} and ${typedSize(size.max)}`);
    return { kind: "uniform", ...size };
  }
  if (size.median === 0 || size.p99 < size.median)
    reading.refuse(path, "the median must be above 0, and p99 at least the median");
  return { kind: "log-normal", ...size };
}

function readTransactions(
  reading: Reading,
  { batches, every, aborted = 0 }: NonNullable<WriterFields["transactions"]>,
  batchesPerMs: number,
  path: Path,
) {
  if (batches !== undefined && every !== undefined)
    reading.refuse(path, "batches and every both say how long a transaction is; keep one");
  const inEach = batches ?? (every && Number.isFinite(batchesPerMs) ? every * batchesPerMs : 1);
  return { batches: Math.max(1, Math.round(inEach)), aborted };
}

function assumeWriterDefaults(
  reading: Reading,
  fields: WriterFields,
  writer: SyntheticWriter,
  path: Path,
  context: WriterContext,
  subject: string,
): void {
  const unstated = (field: keyof WriterFields, text: string | false) => (fields[field] === undefined && text) || [];
  const { keys, rate, transactions } = writer;
  const firstStepMs = rate[0]?.atMs ?? -FOR_EVER;
  const defaults = [
    unstated("keys", keys.pattern === "none" ? "no keys" : "a fresh key for every record"),
    unstated("keySize", keys.pattern !== "none" && `keySize ${USUAL_KEY_BYTES}B`),
    unstated("headerSize", "no headers"),
    unstated("deletes", keys.pattern !== "none" && tombstoneShare(writer) === 0 && "no deletes"),
    unstated("batch", context.platform.formatOverhead && "batch 1"),
    unstated("compression", "no compression"),
    unstated("growth", writer.growthPerMs === 0 && "no growth"),
    unstated("peakAt", writer.dailySwing > 0 && "its daily peak at 12:00"),
    transactions && !fields.transactions?.batches && !fields.transactions?.every ? "one batch a transaction" : [],
    firstStepMs > Math.max(writer.fromMs, -context.historyMs)
      ? `no writes before its first step at ${typedDuration(firstStepMs)}`
      : [],
  ].flat();
  if (defaults.length > 0) reading.assume(path, `${subject} has ${listText(defaults, "and")}.`);
}

export function peakRate({ rate }: SyntheticWriter): number {
  return rate.reduce((most, step) => Math.max(most, step.recordsPerSecond), 0);
}

export function bytesPerRecord(writer: SyntheticWriter, formatOverhead: boolean): number {
  return storedBytesPerRecord(writer, tombstoneShare(writer), formatOverhead);
}

/** What turns a reader's bytes into records. Busier writers weigh more. */
export function meanBytesPerRecord(writers: Writer[], formatOverhead: boolean): number {
  const weight = (writer: Writer) => (writer.kind === "trace" ? 1 : peakRate(writer) + Number.EPSILON);
  const bytes = (writer: Writer) =>
    writer.kind === "trace" ? meanTraceBytes(writer.trace, formatOverhead) : bytesPerRecord(writer, formatOverhead);
  return sum(writers, (writer) => weight(writer) * bytes(writer)) / sum(writers, weight) || 1;
}
