/** Small scenarios with random settings, traces and mid-run changes. Passes are instant, so every byte must agree. */
import fs from "node:fs";
import path from "node:path";
import { writeTrace } from "../batches.js";
import { scenarioFile } from "../recordings.js";
import { type Dice, diceFor, HOUR, MINUTE } from "./dice.js";
import { LARGEST_BATCH_BYTES, randomTrace } from "./trace.js";

const NO_LIMIT = -1;
const SAME_AS_TOTAL = -2;

/** Writes the scenario of a seed, and its traces, into a new folder under `parent`. */
export function writeRandomScenario(seed: number, parent: string): string {
  const dice = diceFor(seed);
  const folder = path.join(parent, `seed-${seed}`);
  fs.mkdirSync(folder, { recursive: true });
  const span = { fromMs: dice.pick(0, 0, -HOUR), untilMs: dice.whole(2, 6) * HOUR };
  const streams = ["b", "a"].slice(0, dice.pick(1, 1, 2)).map((name) => randomStream(dice, name, span, folder));
  const changes = [...streams.flatMap((stream) => stream.changes), ...cleanerChanges(dice, span)];
  const scenario = {
    name: `seed-${seed}`,
    history: `${-span.fromMs}ms`,
    duration: `${span.untilMs}ms`,
    sampleEvery: "5m",
    cluster: { brokers: 1, cleanerSpeed: "unlimited", sparseFiles: dice.chance(0.85), config: brokerConfig(dice) },
    streams: streams.map(({ stream }) => stream),
    changes: changes.sort((a, b) => a.at - b.at).map((change) => ({ ...change, at: `${change.at}ms` })),
  };
  fs.writeFileSync(scenarioFile(folder), `${JSON.stringify(scenario, null, 2)}\n`);
  return folder;
}

function brokerConfig(dice: Dice) {
  return {
    "log.cleaner.dedupe.buffer.size": dice.spread(500, 500_000),
    ...dice.some(0.4, {
      "log.cleaner.backoff.ms": dice.time(5000, 10 * MINUTE),
      "log.cleaner.io.buffer.load.factor": dice.pick(0.5, 0.75),
      "log.retention.check.interval.ms": dice.time(10_000, 20 * MINUTE),
      "producer.id.expiration.ms": dice.time(MINUTE, HOUR),
    }),
  };
}

function randomStream(dice: Dice, name: string, span, folder: string) {
  const partitions = dice.pick(1, 1, 2, 3);
  const tiered = dice.chance(0.12);
  const settings = tiered ? tieredSettings : untieredSettings;
  const config = {
    "segment.bytes": segmentBytes(dice),
    "message.timestamp.after.max.ms": 24 * HOUR,
    ...(tiered && { "remote.storage.enable": true }),
    ...settings(dice, 0.6),
    ...dice.some(0.25, { "index.interval.bytes": indexInterval(dice), "segment.index.bytes": dice.spread(60, 5000) }),
  };
  const configChanges = times(dice, span, dice.whole(0, 3)).map((at) => ({
    at,
    // A change leaves the indexes roomy: Kafka's cleaner fails when a rewritten segment overflows one.
    config: {
      ...settings(dice, 0.3),
      ...(dice.chance(0.1) && { "index.interval.bytes": indexInterval(dice), "segment.index.bytes": 100_000 }),
    },
  }));
  const policies = [{ at: span.fromMs, config }, ...configChanges]
    .map((step) => ({ at: step.at, policy: step.config["cleanup.policy"] }))
    .filter(({ policy }) => policy);
  const firstKeyed = policies.find(({ policy }) => policy.includes("compact"));
  const refusesDeletion = (atMs) => policies.findLast(({ at }) => at <= atMs)?.policy === "compact";
  const trace = `${name}.csv.gz`;
  writeTrace(
    path.join(folder, trace),
    randomTrace(dice, { ...span, partitions, keyedFromMs: firstKeyed?.at ?? span.untilMs }),
  );

  const somePartition = () => dice.pick({}, { partition: dice.whole(0, partitions - 1) });
  const faulty = somePartition();
  const changes = [
    ...configChanges.filter((change) => Object.keys(change.config).length > 0),
    ...times(dice, span, dice.pick(0, 0, 0, 1, 2))
      .map((at) => ({
        at,
        ...somePartition(),
        deleteRecordsBefore: `${dice.time(span.fromMs, at)}ms`,
      }))
      .filter(({ at }) => !refusesDeletion(at)),
    ...(tiered
      ? outage(dice, span, 0.5, { uploads: "stalled" }, { uploads: "running" })
      : outage(dice, span, 0.15, { ...faulty, cleaner: "stopped" }, { ...faulty, cleaner: "running" })),
  ];
  return {
    stream: { name, partitions, replicas: 1, config, writers: [{ trace }] },
    changes: changes.map((change) => ({ ...change, stream: name })),
  };
}

function segmentBytes(dice: Dice): number {
  return dice.spread(LARGEST_BATCH_BYTES + 1000, 100_000);
}

function indexInterval(dice: Dice): number {
  return dice.pick(0, dice.spread(50, 10_000), dice.spread(50, 10_000));
}

function segmentSettings(dice: Dice, share: number) {
  return {
    ...dice.some(share, {
      "segment.bytes": segmentBytes(dice),
      "segment.ms": dice.time(MINUTE, 2 * HOUR),
      "file.delete.delay.ms": dice.pick(0, dice.time(1000, 20 * MINUTE)),
    }),
    ...dice.some(share / 3, { "message.timestamp.type": dice.pick("CreateTime", "LogAppendTime") }),
  };
}

function untieredSettings(dice: Dice, share: number) {
  return {
    ...segmentSettings(dice, share),
    ...dice.some(share + 0.3, { "cleanup.policy": dice.pick("compact", "compact", "compact,delete", "delete") }),
    ...dice.some(share, {
      "retention.ms": dice.pick(NO_LIMIT, dice.time(0, 3 * HOUR), dice.time(0, HOUR)),
      "retention.bytes": dice.pick(NO_LIMIT, dice.spread(1000, 500_000)),
      "min.cleanable.dirty.ratio": dice.pick(0, 0.01, 0.1, 0.3, 0.5, 0.8),
      "delete.retention.ms": dice.pick(0, dice.time(0, HOUR), dice.time(0, HOUR)),
    }),
    // The two ranges meet, since Kafka refuses a minimum lag above the maximum.
    ...dice.some(share / 2, {
      "min.compaction.lag.ms": dice.time(0, 30 * MINUTE),
      "max.compaction.lag.ms": dice.time(30 * MINUTE, 2 * HOUR),
    }),
  };
}

/** The local bounds are never above the totals, which Kafka would refuse. */
function tieredSettings(dice: Dice, share: number) {
  return {
    ...segmentSettings(dice, share),
    ...dice.some(share, {
      "retention.ms": dice.pick(NO_LIMIT, dice.time(HOUR, 3 * HOUR)),
      "local.retention.ms": dice.pick(SAME_AS_TOTAL, dice.time(1000, HOUR), dice.time(1000, 10 * MINUTE)),
      "local.retention.bytes": dice.pick(SAME_AS_TOTAL, dice.spread(1000, 200_000)),
    }),
  };
}

function cleanerChanges(dice: Dice, span) {
  const resized = { config: { "log.cleaner.dedupe.buffer.size": dice.spread(500, 500_000) } };
  return [
    ...outage(dice, span, 0.2, { cleaner: "stopped" }, { cleaner: "running" }),
    ...times(dice, span, dice.chance(0.1) ? 1 : 0).map((at) => ({ at, ...resized })),
  ];
}

/** With the given chance, a fault that may or may not be repaired. */
function outage(dice: Dice, span, share: number, fault: object, repair: object) {
  return times(dice, span, dice.chance(share) ? dice.pick(1, 2, 2) : 0).map((at, index) => ({
    at,
    ...[fault, repair][index],
  }));
}

function times(dice: Dice, { fromMs, untilMs }, count: number): number[] {
  return Array.from({ length: count }, () => dice.time(fromMs + 1, untilMs)).sort((a, b) => a - b);
}
