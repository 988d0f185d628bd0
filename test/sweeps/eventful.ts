/** The verdict score's scenarios, each with one or two things that a steady stream lacks. */
import { diceFor } from "../kafka/random/dice.js";
import { scoredScenario } from "./scored.js";

const policiesOf = ({ streams: [{ config }], changes }) =>
  [config, ...changes.map((change) => change.config)].map((one) => one?.["cleanup.policy"] ?? "");
const compacts = (file) => policiesOf(file).some((policy) => policy.includes("compact"));
const hoursIn = ({ whole }, low, high) => `${whole(low, high)}h`;

function forAWhile({ whole }, change, field, from, to) {
  const hour = whole(1, 60);
  return [
    { at: `${hour}h`, ...change, [field]: from },
    { at: `${hour + whole(2, 48)}h`, ...change, [field]: to },
  ];
}

/** Each edits a scenario, or gives `false` where it cannot happen. */
export const EVENTS = {
  "rate steps": ({ dice, writer, perDay }) => {
    const times = dice.pick(0, 0.2, 0.5, 2, 3);
    writer.rate = [
      { at: "-1y", rate: writer.rate },
      { at: hoursIn(dice, 1, 120), rate: `${Math.round(times * perDay)}/day` },
    ];
  },
  "second writer": ({ dice, stream, writer, perDay }) => {
    const hour = dice.whole(1, 96);
    const { keys, valueSize, batch } = writer;
    const span = { from: `${hour}h`, until: `${hour + dice.whole(2, 48)}h` };
    stream.writers.push({ rate: `${perDay}/day`, keys, valueSize, batch, ...span });
  },
  "clock skew": ({ dice, writer }) => {
    writer.clockSkew = dice.pick("-6h", "-1h", "-10m", "10m", "50m");
  },
  transactions: ({ dice, writer }) => {
    writer.transactions = { batches: dice.pick(1, 3, 10), aborted: dice.pick(0, 0.02, 0.2) };
  },
  "open transaction": ({ dice, file }) =>
    file.changes.push(...forAWhile(dice, { stream: "s" }, "transaction", "open", "closed")),
  "cleaner stops": ({ dice, file }) =>
    compacts(file) && file.changes.push(...forAWhile(dice, {}, "cleaner", "stopped", "running")),
  "removal sticks": ({ dice, file }) =>
    file.changes.push(...forAWhile(dice, { stream: "s" }, "removal", "stuck", "running")),
  tiering: ({ dice, file, stream, bytesPerSecond }) => {
    if (compacts(file)) return false;
    const { "retention.bytes": ceiling } = stream.config;
    const local = ceiling ? { "local.retention.bytes": Math.round(ceiling / 4) } : { "local.retention.ms": "2h" };
    Object.assign(stream.config, { "remote.storage.enable": true }, local);
    file.cluster.uploadSpeed = `${Math.round(dice.pick(4, 20, 1000) * bytesPerSecond)}B/s`;
    if (dice.chance(0.5)) file.changes.push(...forAWhile(dice, { stream: "s" }, "uploads", "stalled", "running"));
  },
  drain: ({ dice, file, stream, bytesPerSecond }) =>
    file.cluster.brokers > stream.replicas &&
    file.changes.push({
      at: hoursIn(dice, 1, 96),
      drain: 0,
      throttle: `${Math.round(dice.pick(5, 30) * bytesPerSecond)}B/s`,
    }),
  "more partitions": ({ dice, file, stream }) =>
    file.changes.push({ at: hoursIn(dice, 1, 96), stream: "s", partitions: stream.partitions + dice.whole(1, 4) }),
  purge: ({ dice, file }) =>
    compacts(file) &&
    file.changes.push({
      at: hoursIn(dice, 13, 96),
      stream: "s",
      purge: dice.pick("10%", "60%"),
      over: dice.pick("1h", "12h"),
    }),
  "records deleted": ({ dice, file }) => {
    const hour = dice.whole(13, 96);
    return (
      !compacts(file) &&
      file.changes.push({ at: `${hour}h`, stream: "s", deleteRecordsBefore: `${hour - dice.whole(1, 12)}h` })
    );
  },
  "rare checks": ({ dice, file }) => {
    file.cluster.config = { ...file.cluster.config, "log.retention.check.interval.ms": dice.pick("1h", "6h") };
  },
  "small key map": ({ dice, file }) => {
    if (!compacts(file)) return false;
    file.cluster.config = { ...file.cluster.config, "log.cleaner.dedupe.buffer.size": dice.pick(5e4, 2e5) };
  },
};

/** Likewise, for other kinds of writers, readers and settings. */
export const VARIATIONS = {
  growth: ({ dice, file }) => {
    file.growth = dice.pick("0.5%/day", "2%/day", "-3%/day");
  },
  compression: ({ dice, writer }) => {
    writer.compression = dice.pick(2, 5);
  },
  jitter: ({ stream }) => {
    Object.assign(stream.config, { "segment.ms": "6h", "segment.jitter.ms": "3h" });
  },
  "more replicas": ({ dice, file, stream }) =>
    file.cluster.brokers > stream.replicas &&
    file.changes.push({ at: hoursIn(dice, 1, 96), stream: "s", replicas: stream.replicas + 1 }),
  "slow cleaner": ({ dice, file, bytesPerSecond }) => {
    if (!compacts(file)) return false;
    file.cluster.cleanerSpeed = `${Math.round(dice.pick(10, 40, 200) * bytesPerSecond)}B/s`;
  },
  "other segments": ({ dice, file, stream }) => {
    const bytes = Math.min(2 ** 30, Math.round(dice.pick(0.3, 4) * stream.config["segment.bytes"]));
    file.changes.push({ at: hoursIn(dice, 13, 96), stream: "s", config: { "segment.bytes": bytes } });
  },
  "shared keys": ({ dice, stream, writer, perDay }) => {
    if (!writer.keys.count) return false;
    writer.keys.space = "shared";
    const keys = { pattern: dice.pick("uniform", "cycle"), count: writer.keys.count, space: "shared" };
    stream.writers.push({ rate: `${Math.round(perDay / 3)}/day`, keys, valueSize: writer.valueSize });
  },
  "purging reader": ({ dice, file, stream, perDay }) => {
    if (compacts(file)) return false;
    const outages = [{ at: hoursIn(dice, 1, 96), lasts: hoursIn(dice, 1, 24) }];
    stream.readers = [{ purges: true, rate: `${dice.pick(3, 10) * perDay}/day`, outages }];
  },
};

export function eventfulScenario(seed, events) {
  const scenario = scoredScenario(seed);
  const { file, valueBytes } = scenario;
  const dice = diceFor(-1 - seed);
  const [stream] = file.streams;
  const [writer] = stream.writers;
  const perDay = Number.parseInt(writer.rate, 10);
  const parts = { dice, file, stream, writer, perDay, bytesPerSecond: (perDay * valueBytes) / 86_400 };
  const [names, untried] = [[], Object.keys(events)];
  for (const wanted = dice.whole(1, 2); names.length < wanted; ) {
    const [name] = untried.splice(dice.whole(0, untried.length - 1), 1);
    if (events[name](parts) !== false) names.push(name);
  }
  return { ...scenario, rule: [scenario.rule, ...names].join(", ") };
}
