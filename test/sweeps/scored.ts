/** Random scenarios for the verdict score: shaped like production, with few enough records for the exact engine. */
import { diceFor } from "../kafka/random/dice.js";
import { at } from "../sim/support.js";

const RECORDS_PER_DAY = 36_000;
export const [DURATION, HORIZON] = ["10d", "60d"];
const RULES = ["age", "ceiling", "shorten", "compact", "compact+age", "compact+ceiling", "switch", "switch back"];

function writerOf({ pick, spread, whole, chance }, perDay, turnHours, valueBytes) {
  // The fewer keys are each written again well within an age bound, and the most are not.
  const count = Math.max(200, Math.round((((perDay * turnHours) / 24) * spread(3, 150)) / 100));
  const keys = pick(
    { pattern: "uniform", count },
    { pattern: "uniform", count },
    { pattern: "cycle", count },
    { pattern: "zipf", count, exponent: whole(6, 12) / 10 },
    { pattern: "hot", count, hotKeys: pick("1%", "20%"), hotWrites: pick("50%", "90%") },
    { pattern: "lifecycle", writes: whole(2, 10), lifetime: `${Math.ceil(turnHours / 3)}h`, deleted: pick(1, 1, 0.9) },
    { pattern: "fresh" },
  );
  const burst = { every: pick("6h", "1d", "7d"), lasts: pick("20m", "1h"), rate: `${perDay * whole(2, 8)}/day` };
  return {
    rate: `${perDay}/day`,
    keys,
    valueSize: pick(valueBytes, { min: 0, max: 2 * valueBytes }, { median: valueBytes, p99: whole(3, 8) * valueBytes }),
    batch: pick(1, 1, 4, 16),
    ...(keys.pattern !== "lifecycle" && chance(0.3) && { deletes: pick(0.01, 0.05, 0.2) }),
    ...(chance(0.4) && { dailySwing: pick(0.2, 0.5, 0.8), peakAt: pick("03:00", "14:00") }),
    ...(chance(0.2) && { burst }),
  };
}

/** The settings at the start, and those that follow if they change. */
function settingsOf({ pick, some, whole }, rule, turnHours, turnBytes) {
  const hours = Math.round((turnHours * whole(10, 25)) / 10);
  const bytes = Math.round((turnBytes * whole(10, 20)) / 10);
  const aged = { "cleanup.policy": "delete", "retention.ms": `${hours}h` };
  const capped = { "cleanup.policy": "delete", "retention.ms": -1, "retention.bytes": bytes };
  const compacted = {
    "cleanup.policy": "compact",
    ...some(0.35, {
      "min.cleanable.dirty.ratio": pick(0.1, 0.2, 0.3, 0.7),
      "min.compaction.lag.ms": pick("1h", "6h"),
      "max.compaction.lag.ms": pick("12h", "1d", "3d"),
      "delete.retention.ms": pick("1h", "3d"),
    }),
  };
  const both = { ...compacted, "cleanup.policy": "compact,delete" };
  return {
    age: [aged],
    ceiling: [capped],
    shorten: [aged, pick({ "retention.ms": `${20 * hours}m` }, { "retention.bytes": Math.round(bytes / 3) })],
    compact: [compacted],
    "compact+age": [{ ...aged, ...both }],
    "compact+ceiling": [{ ...capped, ...both }],
    switch: [aged, compacted],
    "switch back": [compacted, aged],
  }[rule];
}

/** Its targets have no limits yet. */
export function scoredScenario(seed) {
  const dice = diceFor(seed);
  const { pick, spread, whole, chance } = dice;
  const [brokers, partitions] = [whole(1, 6), pick(1, 1, 2, 3, 4, 6, 8, 12)];
  const replicas = Math.min(brokers, whole(1, 3));
  const perDay = Math.round(RECORDS_PER_DAY / replicas);
  // Large values give logs of production size, and so a busy cleaner, with few records.
  const valueBytes = chance(0.5) ? spread(200, 4e3) : spread(3e4, 4e5);
  const turnHours = spread(8, 48);
  const turnBytes = (((perDay * turnHours) / 24) * valueBytes) / partitions;
  const writer = writerOf(dice, perDay, turnHours, valueBytes);
  const segmentBytes = Math.max(40 * writer.batch * valueBytes, turnBytes / spread(2, 20));
  const segments = {
    "segment.bytes": Math.round(Math.min(2 ** 30, segmentBytes)),
    "max.message.bytes": 2e7,
    ...(chance(0.3) && { "segment.ms": pick("1h", "6h", "1d") }),
  };
  const rule = RULES[seed % RULES.length];
  const [first, later] = settingsOf(dice, rule, turnHours, turnBytes);
  const dated = later || chance(0.3) ? { by: `${whole(13, 96)}h`, until: "30d" } : {};
  const size = () => ({ measure: pick("disk", "disk", "log"), ...dated });
  const file = {
    history: `${whole(3 * turnHours, 4 * turnHours)}h`,
    duration: DURATION,
    horizon: HORIZON,
    sampleEvery: "1d",
    cluster: { brokers, cleanerSpeed: "50MB/s" },
    streams: [{ name: "s", partitions, replicas, config: { ...segments, ...first }, writers: [writer] }],
    changes: later ? [{ at: `${whole(1, 12)}h`, stream: "s", config: later }] : [],
  };
  const targets = [
    { kind: "size", stream: "s", ...size() },
    { kind: "size", scope: "broker", ...size() },
    { kind: "size", scope: "partition", ...size() },
    ...["replay", "keep-keys", "erase"].map((kind) => ({ kind, stream: "s", ...dated })),
  ];
  return { seed, rule, file, targets, valueBytes };
}

/** The same stream, with the size and the keys that a run of its history had reached in place of that history. */
export function statedAs(file, history) {
  const [stream] = file.streams;
  const [writer, ...later] = stream.writers;
  const writers = [{ ...writer, keys: { ...writer.keys, existing: at(history, "liveKeys", 0) } }, ...later];
  return { ...file, history: 0, streams: [{ ...stream, currentSize: at(history, "logBytes", 0), writers }] };
}
