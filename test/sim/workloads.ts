/** Every kind of writer, each with 5,000 or more records a segment and ten or more passes. */
import { COMPACT, oneStream } from "./support.js";

const compacted = (writers, { config, ...rest } = {}) =>
  oneStream({ duration: "2d", writers, config: { ...COMPACT, "delete.retention.ms": "3h", ...config }, ...rest });

const uniform = (count, more) => ({ pattern: "uniform", count, ...more });
const zipf = (count, exponent, more) => ({ pattern: "zipf", count, exponent, ...more });
const cycle = (count, more) => ({ pattern: "cycle", count, ...more });
const lifecycle = { pattern: "lifecycle", writes: 5, lifetime: "2h", deleted: "90%" };
const shared = { space: "keys" };
const spread = { cluster: { brokers: 4 }, stream: { partitions: 5, replicas: 2 } };
const eager = { config: { "min.cleanable.dirty.ratio": 0.2 } };

const varied = { valueSize: { median: "200B", p99: "2KB" }, keySize: { min: "8B", max: "80B" }, headerSize: "20B" };

/** Its clean part is within a hair of four segments, so the engines' means differ by 3%. */
export const ON_THE_THRESHOLD = compacted([varied]);

export const WORKLOADS = {
  "uniform keys": compacted([{ keys: uniform(33_000) }]),
  "zipf keys": compacted([{ keys: zipf(200_000, 0.9) }]),
  "steep zipf keys": compacted([{ keys: zipf(1e10, 1.4) }]),
  "hot keys": compacted([{ keys: { pattern: "hot", count: 60_000, hotKeys: "3%", hotWrites: "80%" } }]),
  "a cycle": compacted([{ keys: cycle(30_000) }]),
  "a cycle with deletes": compacted([{ keys: cycle(30_000), deletes: "20%" }]),
  "fresh keys": compacted([{ keys: { pattern: "fresh" } }], eager),
  "fresh and reused keys": compacted([{ rate: "1/s", keys: { pattern: "fresh" } }, {}]),
  lifecycles: compacted([{ keys: lifecycle }]),
  "lifecycles that stop": compacted([{ keys: lifecycle, until: "45h", dailySwing: "50%" }]),
  deletes: compacted([{ deletes: "30%", valueSize: "60B", rate: "30/s", keys: uniform(100_000) }]),
  "large batches of small values": compacted([
    { batch: 200, valueSize: "20B", rate: "30/s", keys: zipf(100_000, 0.8) },
  ]),
  "a mean batch that is not whole": compacted([{ batch: 1.4, keys: uniform(33_000) }]),
  "cycles in step": compacted([
    { rate: "5/s", keys: cycle(30_000, shared) },
    { rate: "5/s", keys: cycle(30_000, shared) },
  ]),
  "single records": compacted([{ batch: 1, keys: uniform(33_000) }]),
  "varied sizes": compacted([{ ...varied, keys: uniform(33_000) }]),
  "rate steps": compacted([
    {
      rate: [
        { at: 0, rate: "20/s" },
        { at: "10h", rate: "0/s" },
        { at: "20h", rate: "7/s" },
      ],
    },
  ]),
  "a daily swing": compacted([{ dailySwing: "80%", peakAt: "14h" }]),
  bursts: compacted([{ rate: "3/s", burst: { every: "6h", lasts: "20m", rate: "150/s" } }]),
  growth: compacted([{}], { growth: "40%/d", history: "12h" }),
  "growing zipf keys": compacted([{ keys: zipf(50_000, 0.8, { growth: "60%/d" }) }]),
  "a growing cycle": compacted([{ keys: cycle(20_000, { growth: "30%/d" }) }]),
  "a backfill, then updates": compacted([
    { rate: "20/s", until: "1h", keys: cycle(72_000, shared) },
    { from: "1h", valueSize: "200B", keys: zipf(72_000, 0.8, shared) },
  ]),
  "a nightly reload beside updates": compacted([
    {
      rate: "0/s",
      burst: { every: "12h", lasts: "1000s", rate: "40/s" },
      valueSize: "350B",
      keys: cycle(40_000, shared),
    },
    { valueSize: "150B", rate: "20/s", keys: zipf(40_000, 0.7, shared) },
  ]),
  "two cycles": compacted([
    { keys: cycle(30_000, shared) },
    { rate: "3/s", valueSize: "100B", keys: cycle(20_000, shared) },
  ]),
  "unlike writers of the same keys": compacted([
    { keys: zipf(50_000, 0.9, shared), dailySwing: "70%" },
    { rate: "4/s", valueSize: "80B", deletes: "25%", keys: uniform(30_000, shared) },
  ]),
  "like writers of the same keys": compacted([
    { keys: zipf(80_000, 0.6, shared) },
    { from: "9h", valueSize: "100B", keys: zipf(80_000, 0.6, shared) },
  ]),
  compression: compacted([{ compression: 4, batch: 32, valueSize: "1KB", keys: zipf(100_000, 0.7) }]),
  transactions: compacted([
    { batch: 2, valueSize: "100B", transactions: { batches: 2, aborted: "10%" }, keys: uniform(33_000) },
  ]),
  "a skewed clock under both rules": compacted([{ clockSkew: "-3h", keys: zipf(300_000, 0.9) }], {
    config: { "cleanup.policy": "compact,delete", "retention.ms": "9h" },
  }),
  "both lags": compacted([{}], {
    config: { "min.compaction.lag.ms": "90m", "max.compaction.lag.ms": "3h", "min.cleanable.dirty.ratio": 0.9 },
  }),
  "a small key map": compacted([{ keys: uniform(60_000) }], {
    cluster: { config: { "log.cleaner.dedupe.buffer.size": 500_000 } },
  }),
  "a slow cleaner": compacted([{}], { cluster: { cleanerSpeed: "12KB/s" } }),
  "a stated size": compacted([{ keys: zipf(90_000, 0.8, { existing: 40_000 }) }], { stream: { currentSize: "50MB" } }),
  "dormant keys": compacted([{ keys: uniform(20_000, { existing: 50_000 }) }], { history: "6h" }),
  "a stated size that then is compacted": oneStream({
    duration: "2d",
    config: { "retention.ms": "8h" },
    stream: { currentSize: "90MB" },
    changes: [{ at: "1h", config: COMPACT }],
  }),
  "a purge": compacted([{ keys: zipf(100_000, 0.9) }], { changes: [{ at: "20h", purge: "60%", over: "30m" }] }),
  "deleted records": compacted([{ keys: zipf(100_000, 0.9) }], {
    config: { "cleanup.policy": "compact,delete" },
    changes: [{ at: "20h", deleteRecordsBefore: "17h" }],
  }),
  "brokers, replicas and skew": compacted([{ rate: "30/s", keys: zipf(200_000, 1.05) }], spread),
  "uniform keys on several brokers": compacted([{ rate: "30/s", keys: uniform(110_000) }], spread),
  "lifecycles on several brokers": compacted([{ rate: "30/s", keys: lifecycle }], spread),
  "stated weights": compacted([{ rate: "30/s", keys: zipf(100_000, 0.7) }], {
    stream: { partitions: 3, weights: [6, 3, 1] },
  }),
  "more partitions and replicas": compacted([{ rate: "30/s", keys: zipf(100_000, 0.7) }], {
    cluster: { brokers: 3 },
    stream: { partitions: 2 },
    changes: [
      { at: "12h", partitions: 3 },
      { at: "24h", replicas: 2 },
    ],
  }),
  "few keys, spread from one partition": compacted([{ rate: "30/s", keys: uniform(400) }], {
    changes: [{ at: "2h", partitions: 4 }],
  }),
  "a timed pass": compacted([{}], {
    cluster: { platform: "generic" },
    config: { "compaction.schedule": "interval", "compaction.interval.ms": "3h" },
  }),
};
