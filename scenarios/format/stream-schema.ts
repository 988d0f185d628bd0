import * as z from "zod/mini";
import { LARGEST_INT } from "../values/numbers.js";
import { BOUND, HELD_KEYS, LESS, MORE, SKEW, WRITE_RATE, WRITING } from "../values/worse.js";
import {
  count,
  duration,
  flag,
  growth,
  lag,
  offset,
  optional,
  rate,
  readRate,
  real,
  replica,
  required,
  settings,
  share,
  size,
  text,
  time,
  timeOfDay,
  word,
} from "./values.js";

export const MOST_BROKERS = 10_000;
export const MOST_REPLICAS = 1_000_000;
const MOST_KEYS = 1e15;

const recordPart = size(0, LARGEST_INT);
const sizes = z
  .union([
    recordPart,
    z.strictObject({ min: required(recordPart, "The smallest size."), max: required(recordPart, "The largest size.") }),
    z.strictObject({
      median: required(recordPart, "The size that half of the records exceed."),
      p99: required(recordPart, "The size that one record in a hundred exceeds."),
    }),
  ])
  .register(z.globalRegistry, { id: "sizes" });

const pattern = word(["fresh", "uniform", "cycle", "zipf", "hot", "lifecycle", "none"]);

const keys = z.strictObject({
  pattern: required(pattern, "How keys are reused: fresh, uniform, cycle, zipf, hot, lifecycle or none."),
  count: optional(count(1, MOST_KEYS), "How many keys there are at time zero, such as 5M.", MORE),
  exponent: optional(real(0, 10), "For zipf: 0 is uniform, and 1 is heavily skewed.", SKEW),
  hotKeys: optional(share(), "For hot: the share of the keys that are hot, such as 2%.", MORE),
  hotWrites: optional(share(), "For hot: the share of the writes that go to hot keys, such as 85%.", SKEW),
  writes: optional(count(1, 1e6), "For lifecycle: how many values each key gets.", LESS),
  lifetime: optional(duration(1), "For lifecycle: from a key's first value to its tombstone, such as 3d.", MORE),
  deleted: optional(share(), "For lifecycle: the share of keys that end with a tombstone. Default 0.", LESS),
  existing: optional(count(0, MOST_KEYS), "How many keys the log already holds, dormant ones included.", HELD_KEYS),
  growth: optional(growth, "Compound growth of count, such as 4%/mo.", MORE),
  space: optional(text, "Writers of a stream that name the same space write the same keys."),
});

const rateStep = z.strictObject({
  at: required(time, "When this rate begins, such as 2d.", {}),
  rate: required(rate, "The rate from then on, such as 4000/s.", WRITE_RATE),
});

const burst = z.strictObject({
  every: required(duration(1), "From one burst's start to the next, such as 1d.", LESS),
  lasts: required(duration(1), "How long each lasts, such as 2h.", MORE),
  rate: required(rate, "What it adds to the writer's rate, such as 20000/s.", WRITE_RATE),
  at: optional(time, "When any one of them starts. Default: time zero."),
});

const transactions = z.strictObject({
  batches: optional(real(1, 1e9), "Batches of one partition in a transaction.", LESS),
  every: optional(duration(1), "Instead of batches: the time between commits, such as 100ms.", LESS),
  aborted: optional(share(0, 0.99), "The share of transactions that are aborted and written again. Default 0.", MORE),
});

export const writerSchema = z.strictObject({
  name: optional(text, "A label for messages and for --set."),
  rate: optional(
    z.union([rate, z.array(rateStep)]),
    "For the whole stream: 4000/s, 2M/day, or one copy's bytes as stored, 70GB/day. Or a list of { at, rate }.",
    WRITE_RATE,
  ),
  from: optional(time, "When it starts. Default: the start of history.", LESS),
  until: optional(time, "When it stops. Default: never.", WRITING),
  dailySwing: optional(share(), "How far the rate swings above and below its mean each day, such as 40%.", MORE),
  peakAt: optional(timeOfDay, "The time of day at which the swing peaks, such as 14:00. Default 00:00."),
  growth: optional(growth, "Compound growth of the rate, such as 4%/mo.", MORE),
  burst: optional(burst, "A load that repeats, such as a nightly one."),
  keys: optional(z.union([pattern, keys]), "How keys are reused. Required on a stream that is ever compacted."),
  keySize: optional(sizes, "A size, { min, max } or { median, p99 }. Default 36B.", MORE),
  valueSize: optional(sizes, "A size such as 800B, { min, max } (uniform) or { median, p99 } (log-normal).", {
    ...MORE,
    erasure: "low",
  }),
  headerSize: optional(sizes, "All of a record's headers. Default 0.", MORE),
  deletes: optional(share(), "The share of records that are tombstones. Default 0.", LESS),
  batch: optional(real(1, 1e7), "Records in one batch of one partition. Default 1, the most costly.", LESS),
  compression: optional(real(1, 1e4), "The compression ratio at that batch size, such as 4. Default 1.", LESS),
  clockSkew: optional(offset, "Record timestamps minus arrival time. Default 0.", BOUND),
  idempotent: optional(flag, "Whether the producer is idempotent. Default false."),
  transactions: optional(transactions, "Makes the producer transactional."),
  trace: optional(text, "Instead of all the above: a CSV file of writes, gzipped or not, relative to the scenario."),
  assumed: optional(z.array(text), "Fields that are guesses. A target is uncertain if it fails at their worse end."),
});

const outage = z.strictObject({
  at: required(time, "When the reader stops, such as 2d."),
  lasts: required(duration(), "For how long, such as 6h.", MORE),
});

const reader = z.strictObject({
  name: optional(text, "A label for reports."),
  rate: optional(readRate, 'For the whole stream, in records or bytes, or "keeps up", the default.', LESS),
  from: optional(time, "When it first reads. Default: the start of history.", LESS),
  lag: optional(lag, "How far behind it is at time zero: a duration such as 2d, or a number of records.", MORE),
  purges: optional(flag, "Whether it deletes what it has read, as Kafka Streams does on a repartition topic."),
  outages: optional(z.array(outage), "When it reads nothing."),
});

export const placement = z.array(z.array(replica));

export const streamSchema = z.strictObject({
  name: required(text, "The topic's or stream's name, such as orders."),
  partitions: required(count(1, MOST_REPLICAS), "How many partitions or shards it has, such as 24."),
  replicas: required(count(1, MOST_BROKERS), "How many copies of each partition there are, such as 3.", MORE),
  config: optional(settings, "The stream's settings, in the platform's own names."),
  perhapsInherited: optional(
    z.array(text),
    "Names in config that may be the brokers' settings and not overrides. run --apply takes the way that keeps more.",
  ),
  currentSize: optional(
    z.union([size(), z.array(z.union([size(), z.array(size())]))]),
    "Log bytes at time zero: of all replicas, or a list with one copy of each partition or a list of its replicas.",
    MORE,
  ),
  importance: optional(
    real(1e-6, 1e6),
    "What a shorter history costs here, against other streams, for plan. Default 1.",
  ),
  weights: optional(z.array(real(0, 1e18)), "Each partition's relative share of the writes."),
  placement: optional(
    placement,
    'For each partition, the ids of the brokers that hold it, or "2:/mnt/b" for a directory.',
  ),
  writers: required(z.array(writerSchema), "What writes to it: a list such as [{ rate: 4000/s, valueSize: 800B }]."),
  readers: optional(z.array(reader), "What reads from it."),
  assumed: optional(z.array(text), "Fields that are guesses. A target is uncertain if it fails at their worse end."),
});

export type StreamFields = z.output<typeof streamSchema>;
export type WriterFields = z.output<typeof writerSchema>;
export type ReaderFields = z.output<typeof reader>;
export type KeyFields = z.output<typeof keys>;
export type SizeFields = z.output<typeof sizes>;
