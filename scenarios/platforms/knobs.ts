/**
 * The one table of settings. A knob is what a setting decides, whatever a platform calls it, in milliseconds, bytes and
 * shares, with Infinity for no limit. Names, defaults and limits are Kafka's; other platforms state how they differ.
 */
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../sim/engine/time.js";
import type { Lever, LogSettings, PassSchedule } from "../../sim/model/scenario.js";
import { LARGEST_INT } from "../values/numbers.js";
import { BOUND, DELAY, LESS, MORE, type WorseEnds } from "../values/worse.js";

export type Policy = "delete" | "compact" | "compact,delete" | "none";
export type Rule = "keyed" | "age" | "bytes" | "ack" | "tiering";
export type KnobValue = number | string | boolean;
type Condition = "deletes" | "compacts" | "dirty-ratio" | "interval" | "tiered";

export interface Limits {
  min?: number;
  max?: number;
}

/** What may be written for a setting. Limits are in the knob's unit, not the setting's. */
export interface Values extends Limits {
  /** What a bare number means, or each word that it takes and what the word means. */
  takes:
    | "ms"
    | "seconds"
    | "minutes"
    | "hours"
    | "bytes"
    | "bytes/s"
    | "share"
    | "count"
    | "flag"
    | Record<string, KnobValue>;
  /** Whether it takes -1 for no limit. */
  unlimited?: boolean;
  /**
   * Limits that are unconfirmed, or that only some versions or tiers have: a target that rests on a value past them is
   * in doubt. With `shownByUse`, a stream that is past them today shows that its version or tier allows it.
   */
  advised?: Limits & { why: string; shownByUse?: true };
}

interface Facts {
  /** Kafka lacks it, and the generic store has it. */
  generic?: true;
  /** The rule that it turns on. */
  rule?: Rule;
  /** The simulator's word for it. */
  lever?: Lever;
  worse?: WorseEnds;
  /** It has no effect otherwise. While it has, its default is listed as an assumption. */
  actsIf?: Condition;
  /** Its default is always listed. */
  listed?: true;
  fixedForARun?: true;
  /** For a bound on the local copy: the total one, which it may not exceed, and which `SAME_AS_TOTAL` stands for. */
  localOf?: "ageBoundMs" | "byteCeiling";
  /** Less of it means a smaller log, so a search may turn it. This reads it from a stream's settings. */
  solvable?(settings: LogSettings): number | undefined;
  /** It sets how often work is done. A run can afford only so many turns, and so can a broker. */
  paces?: true;
}

export interface Row<Value = KnobValue | undefined> extends Values, Facts {
  usual: Value;
  /** A topic's settings, and the broker's, which are a topic's defaults. The strongest come first. */
  names: { stream: string[]; broker: string[] };
}

function row<Value>(
  usual: Value,
  takes: Row["takes"],
  topic: string,
  broker: string,
  facts: Partial<Row> = {},
): Row<Value> {
  return { ...facts, usual, takes, names: { stream: topic.match(/\S+/g) ?? [], broker: broker.match(/\S+/g) ?? [] } };
}

export const SAME_AS_TOTAL = -2;
const POLICIES = { delete: "delete", compact: "compact", "compact,delete": "compact,delete", "": "none" };
const SCHEDULES = { "dirty-ratio": "dirty-ratio", interval: "interval", "no-control": "no-control" };
const CODECS = { producer: false, uncompressed: true, gzip: false, snappy: false, lz4: false, zstd: false };
const TIMESTAMPS = { CreateTime: false, LogAppendTime: true };
const SEGMENT_SIZES = {
  min: 2 ** 20,
  why: "Kafka takes less than 1MiB only before 4.0; state cluster.version",
  shownByUse: true,
} as const;
const unlimited = true;

// biome-ignore format: a row's default and names on one line, and its facts on the next
const table = {
  policy: row<Policy>("delete", POLICIES, "cleanup.policy", "log.cleanup.policy", { rule: "keyed", listed: true }),
  ageBoundMs: row(7 * DAY_MS, "ms", "retention.ms", "log.retention.ms log.retention.minutes log.retention.hours",
    { unlimited, rule: "age", lever: "ageBound", worse: BOUND, actsIf: "deletes", solvable: (log) => log.ageBoundMs }),
  byteCeiling: row(Infinity, "bytes", "retention.bytes", "log.retention.bytes",
    { unlimited, rule: "bytes", lever: "byteCeiling", worse: BOUND, actsIf: "deletes",
      solvable: (log) => log.byteCeiling }),
  removeAcknowledged: row(false, "flag", "remove.acknowledged", "", { generic: true, rule: "ack", listed: true }),

  segmentBytes: row(2 ** 30, "bytes", "segment.bytes", "log.segment.bytes",
    { min: 14, max: LARGEST_INT, advised: SEGMENT_SIZES, lever: "segmentSize", worse: DELAY, listed: true }),
  segmentMs: row(7 * DAY_MS, "ms", "segment.ms", "log.roll.ms log.roll.hours",
    { min: 1, unlimited, lever: "rollTime", worse: DELAY, listed: true, paces: true, solvable: (log) => log.segmentMs }),
  segmentJitterMs: row(0, "ms", "segment.jitter.ms", "log.roll.jitter.ms log.roll.jitter.hours", { worse: LESS }),
  indexBytes: row(10 * 2 ** 20, "bytes", "segment.index.bytes", "log.index.size.max.bytes",
    { min: 4, max: LARGEST_INT, worse: MORE }),
  indexIntervalBytes: row(4096, "bytes", "index.interval.bytes", "log.index.interval.bytes", { worse: LESS }),
  unlinkDelayMs: row(MINUTE_MS, "ms", "file.delete.delay.ms", "log.segment.delete.delay.ms",
    { unlimited, lever: "unlinkDelay", worse: MORE, listed: true }),
  preallocate: row(false, "flag", "preallocate", "log.preallocate"),

  /** Unless stated: by interval where one is given, or else by dirty ratio. */
  schedule: row<PassSchedule["kind"] | undefined>(undefined, SCHEDULES, "compaction.schedule", "",
    { generic: true, actsIf: "compacts" }),
  dirtyRatio: row(0.5, "share", "min.cleanable.dirty.ratio", "log.cleaner.min.cleanable.ratio",
    { max: 1, lever: "dirtyRatio", worse: DELAY, actsIf: "dirty-ratio",
      solvable: ({ keyed }) => (keyed?.schedule.kind === "dirty-ratio" ? keyed.schedule.ratio : undefined) }),
  passEveryMs: row<number | undefined>(undefined, "ms", "compaction.interval.ms", "",
    { min: 1, generic: true, lever: "passInterval", worse: MORE, actsIf: "interval", paces: true,
      solvable: ({ keyed }) => (keyed?.schedule.kind === "interval" ? keyed.schedule.everyMs : undefined) }),
  minLagMs: row(0, "ms", "min.compaction.lag.ms", "log.cleaner.min.compaction.lag.ms",
    { unlimited, lever: "minLag", worse: DELAY, actsIf: "compacts" }),
  maxLagMs: row(Infinity, "ms", "max.compaction.lag.ms", "log.cleaner.max.compaction.lag.ms",
    { min: 1, unlimited, lever: "maxLag", worse: DELAY, actsIf: "compacts", paces: true,
      solvable: (log) => log.keyed?.maxLagMs }),
  tombstoneMs: row(DAY_MS, "ms", "delete.retention.ms", "log.cleaner.delete.retention.ms",
    { unlimited, lever: "tombstoneAge", worse: MORE, actsIf: "compacts" }),

  largestBatchBytes: row(1_048_588, "bytes", "max.message.bytes", "message.max.bytes", { unlimited, worse: LESS }),
  storesUncompressed: row(false, CODECS, "compression.type", "compression.type"),
  arrivalTimestamps: row(false, TIMESTAMPS, "message.timestamp.type", "log.message.timestamp.type"),
  mostAheadMs: row(HOUR_MS, "ms", "message.timestamp.after.max.ms message.timestamp.difference.max.ms",
    "log.message.timestamp.after.max.ms log.message.timestamp.difference.max.ms",
    { unlimited, lever: "futureTimestamps", worse: LESS }),
  mostBehindMs: row(Infinity, "ms", "message.timestamp.before.max.ms", "log.message.timestamp.before.max.ms",
    { unlimited, worse: LESS }),

  /** Unless it is stated, the brokers are taken to have what their topics need. */
  canTier: row<boolean | undefined>(undefined, "flag", "", "remote.log.storage.system.enable"),
  tiered: row(false, "flag", "remote.storage.enable", "", { rule: "tiering" }),
  uploadsDisabled: row(false, "flag", "remote.log.copy.disable", ""),
  deletesRemote: row(false, "flag", "remote.log.delete.on.disable", ""),
  uploadLagMs: row(0, "ms", "remote.copy.lag.ms", "log.remote.copy.lag.ms", { unlimited }),
  localAgeBoundMs: row<number>(SAME_AS_TOTAL, "ms", "local.retention.ms", "log.local.retention.ms",
    { unlimited, lever: "localAgeBound", worse: MORE, actsIf: "tiered", localOf: "ageBoundMs",
      solvable: (log) => log.tiering?.localAgeBoundMs }),
  localByteCeiling: row<number>(SAME_AS_TOTAL, "bytes", "local.retention.bytes", "log.local.retention.bytes",
    { unlimited, lever: "localByteCeiling", worse: MORE, actsIf: "tiered", localOf: "byteCeiling",
      solvable: (log) => log.tiering?.localByteCeiling }),

  cleanerEnabled: row(true, "flag", "", "log.cleaner.enable", { worse: LESS }),
  cleanerThreads: row(1, "count", "", "log.cleaner.threads",
    { max: 1000, lever: "threads", worse: LESS, actsIf: "compacts" }),
  keyMapBytes: row(2 ** 27, "bytes", "", "log.cleaner.dedupe.buffer.size",
    { min: 1, lever: "keyMap", worse: LESS, actsIf: "compacts" }),
  keyMapLoad: row(0.9, "share", "", "log.cleaner.io.buffer.load.factor", { max: 1, worse: LESS }),
  throttleBytesPerSecond: row(Infinity, "bytes/s", "", "log.cleaner.io.max.bytes.per.second",
    { min: 1, unlimited, lever: "throttle", worse: LESS }),
  backoffMs: row(15_000, "ms", "", "log.cleaner.backoff.ms", { worse: MORE, actsIf: "compacts" }),
  firstCheckMs: row(30_000, "ms", "", "log.initial.task.delay.ms", { worse: MORE, fixedForARun: true }),
  checkEveryMs: row(5 * MINUTE_MS, "ms", "", "log.retention.check.interval.ms",
    { min: 1, lever: "checkInterval", worse: MORE, listed: true, fixedForARun: true }),
  uploadEveryMs: row(30_000, "ms", "", "remote.log.manager.task.interval.ms",
    { min: 1, worse: MORE, fixedForARun: true }),
  uploadQuotaBytesPerSecond: row(Infinity, "bytes/s", "", "remote.log.manager.copy.max.bytes.per.second",
    { min: 1, unlimited, worse: LESS, fixedForARun: true }),
  producerExpiryMs: row(DAY_MS, "ms", "", "producer.id.expiration.ms", { min: 1, worse: MORE, fixedForARun: true }),
};

export type Knob = keyof typeof table;
export type Knobs = { [Name in Knob]: (typeof table)[Name]["usual"] };
export const KNOBS: Record<Knob, Row> = table;

/** In the order of the table. */
export function knobsWhere(test: (row: Row) => unknown): Knob[] {
  return (Object.keys(KNOBS) as Knob[]).filter((knob) => test(KNOBS[knob]));
}

/** Whether one value surely leaves more bytes than another. */
export function keepsMore(knob: Knob, value?: KnobValue, than?: KnobValue): boolean {
  const [one, other] = [value, than].map((amount) => (amount === SAME_AS_TOTAL ? Infinity : Number(amount)));
  const end = KNOBS[knob].worse?.size;
  return end === "low" ? one < other : end === "high" && one > other;
}

export const USUAL_KNOBS = Object.fromEntries(Object.entries(KNOBS).map(([knob, { usual }]) => [knob, usual])) as Knobs;

/** For messages about what only Kafka and the stores like it refuse. */
export const topicSettingName = (knob: Knob) => KNOBS[knob].names.stream[0];
