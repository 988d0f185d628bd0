/** A writer that is described by its rate, keys and sizes. */

import { min } from "d3-array";
import { SECOND_MS } from "../../sim/engine/time.js";
import type { SyntheticWriter } from "../../sim/model/writer.js";
import { storedBytesPerRecord, tombstoneShare } from "../../sim/writers/record-bytes.js";
import { listText } from "../values/errors.js";
import { timeOfDayAtZero } from "../values/times.js";
import { type Amount, typedDuration } from "../values/units.js";
import { compacts } from "./config.js";
import { keyFieldsOf, readKeys } from "./keys.js";
import type { Path } from "./paths.js";
import type { Reading } from "./reading.js";
import { readShape, readTransactions, USUAL_KEY_BYTES } from "./record-shape.js";
import type { WriterFields } from "./stream-schema.js";
import type { StreamContext } from "./timeline.js";

const FOR_EVER = Number.POSITIVE_INFINITY;

export function readSynthetic(
  reading: Reading,
  fields: WriterFields,
  path: Path,
  context: StreamContext,
): Omit<SyntheticWriter, "name"> {
  const { from = -FOR_EVER, until = FOR_EVER, dailySwing = 0, peakAt = 0, deletes = 0, burst } = fields;
  const { periods, platform, growthPerMs } = context;
  const keys = readKeys(reading, keyFieldsOf(fields), [...path, "keys"], growthPerMs);
  checkFieldsAgree(reading, fields, path, context, keys.pattern);

  const shape = readShape(reading, fields, path, periods, keys.pattern !== "none");
  const inRecords = ({ value, unit }: Amount<"records" | "bytes">) => {
    if (unit === "records") return value;
    const bytesEach = storedBytesPerRecord(shape, tombstoneShare({ keys, deletes }), platform.formatOverhead);
    if (bytesEach === 0 && !reading.isBroken([...path, "valueSize"])) {
      reading.refuse([...path, "rate"], "these records have no bytes; give the rate in records");
    }
    return value / bytesEach;
  };
  const steps = readSteps(reading, fields, [...path, "rate"]);
  if (fields.transactions) {
    // The slowest rate has the most markers for its records.
    const slowest = min(steps, ({ rate }) => inRecords(rate) || undefined) ?? 0;
    const batchesPerMs = slowest / SECOND_MS / shape.batch / periods[0].partitions;
    shape.transactions = readTransactions(reading, fields.transactions, batchesPerMs, [...path, "transactions"]);
  }
  return {
    kind: "synthetic",
    ...shape,
    rate: steps.map(({ at, rate }) => ({ atMs: at, recordsPerSecond: inRecords(rate) })),
    ...(steps.some(({ rate }) => rate.unit === "bytes") && { ratedInBytes: true }),
    fromMs: from,
    untilMs: until,
    dailySwing,
    peakAtMs: dailySwing > 0 ? peakAt - timeOfDayAtZero(reading.start) : peakAt,
    growthPerMs: fields.growth ?? growthPerMs,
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
    clockSkewMs: fields.clockSkew ?? 0,
    idempotent: fields.idempotent === true || shape.transactions !== undefined,
  };
}

function checkFieldsAgree(
  reading: Reading,
  fields: WriterFields,
  path: Path,
  { periods }: StreamContext,
  pattern: string,
): void {
  const { from = -FOR_EVER, until = FOR_EVER, burst } = fields;
  const refuse = (field: keyof WriterFields, message: string) => reading.refuse([...path, field], message);
  if (!reading.isBroken([...path, "trace"])) {
    if (fields.rate === undefined) refuse("rate", "rate is required, such as 4000/s or 70GB/day");
    if (fields.valueSize === undefined) refuse("valueSize", "valueSize is required, such as 800B");
  }
  if (fields.keys === undefined && periods.some(({ knobs }) => compacts(knobs))) {
    refuse(
      "keys",
      "keys is required on a stream that is compacted, as key reuse decides what is reclaimed; " +
        "write { pattern: uniform, count: 5M }, or { pattern: fresh } if no key repeats",
    );
  }
  if (from >= until) refuse("until", "until is not after from, so nothing would be written; make it later");
  if (burst && burst.lasts > burst.every) {
    refuse("burst", "a burst lasts longer than its period; lower lasts or raise every");
  }
  if (!fields.deletes) return;
  if (pattern === "none") refuse("deletes", "a tombstone needs a key; leave deletes out, or give the writer keys");
  if (pattern === "lifecycle") refuse("deletes", "lifecycle keys have deletes of their own; use keys.deleted");
}

function readSteps(reading: Reading, { rate = { value: 0, unit: "records" } }: WriterFields, path: Path) {
  if (!Array.isArray(rate)) return [{ at: -FOR_EVER, rate }];
  const steps = rate.toSorted((a, b) => a.at - b.at);
  if (steps.length === 0) {
    reading.refuse(path, "the list is empty; give a rate, or steps such as { at: 0, rate: 4000/s }");
  }
  if (steps.some(({ at }, index) => at === steps[index + 1]?.at)) {
    reading.refuse(path, "two steps start at the same time; keep one");
  }
  return steps;
}

/** The defaults that a writer was given, in words. Empty if there are none. */
export function writerDefaultsText(fields: WriterFields, writer: SyntheticWriter, context: StreamContext): string {
  const unstated = (field: keyof WriterFields, text: string | false) => fields[field] === undefined && text;
  const keyed = writer.keys.pattern !== "none";
  const firstStepMs = writer.rate[0]?.atMs ?? -FOR_EVER;
  const { transactions } = fields;
  const defaults = [
    unstated("keys", keyed ? "a fresh key for every record" : "no keys"),
    unstated("keySize", keyed && `keySize ${USUAL_KEY_BYTES}B`),
    unstated("headerSize", "no headers"),
    unstated("deletes", keyed && tombstoneShare(writer) === 0 && "no deletes"),
    unstated("batch", context.platform.formatOverhead && "batch 1"),
    unstated("compression", "no compression"),
    unstated("growth", writer.growthPerMs === 0 && "no growth"),
    unstated("peakAt", writer.dailySwing > 0 && "its daily peak at midnight"),
    transactions && !transactions.batches && !transactions.every && "one batch a transaction",
    firstStepMs > Math.max(writer.fromMs, -context.historyMs) &&
      `no writes before its first step at ${typedDuration(firstStepMs)}`,
  ];
  return listText(
    defaults.flatMap((text) => text || []),
    "and",
  );
}
