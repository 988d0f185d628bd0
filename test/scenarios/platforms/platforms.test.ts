import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { platforms } from "../../../scenarios/platforms/index.js";
import { kafka } from "../../../scenarios/platforms/kafka.js";
import { applyCommand, configOf, rulesOf, settingsFor } from "../../../scenarios/platforms/rules.js";
import { shellQuote } from "../../../scenarios/platforms/shell.js";
import { DAY, HOUR, refusalsOf, resolve } from "../format/helpers.js";

const NONE = Number.POSITIVE_INFINITY;
const on = (platform, config, more = {}) => ({
  cluster: { platform },
  stream: { config, replicas: platform === "confluent-cloud" ? 3 : 1, readers: [{ name: "billing" }] },
  ...more,
});
const settingsOn = (...args) => resolve(on(...args)).streams[0].settings;
const named = (name) => platforms.find((platform) => platform.name === name);
const rules = (own) => ({ keyed: false, ageBoundMs: NONE, byteCeiling: NONE, removeAcknowledged: false, ...own });

test("a topic's setting beats the brokers', where ms beats minutes and minutes beat hours", () => {
  const bound = (config, own) =>
    resolve({ cluster: { config }, stream: { config: own } }).streams[0].settings.ageBoundMs;
  const hours = { "log.retention.ms": null, "log.retention.hours": 3 };
  const minutes = { "log.retention.minutes": "120", ...hours };
  const ms = { ...minutes, "log.retention.ms": HOUR };
  expect([bound(hours), bound(minutes), bound(ms), bound(ms, { "retention.ms": -1 })]).toEqual([
    3 * HOUR,
    2 * HOUR,
    HOUR,
    NONE,
  ]);
});

test("a pasted configuration is accepted whole", () => {
  const cluster = {
    config: {
      "num.io.threads": 8,
      "zookeeper.connect": "zk:2181",
      "log.cleaner.io.max.bytes.per.second": "1.7976931348623157E308",
    },
  };
  const config = {
    "cleanup.policy": "[delete, compact]",
    "min.insync.replicas": 2,
    "message.format.version": "3.0-IV1",
    "max.compaction.lag.ms": "9223372036854775807",
  };
  const scenario = resolve({ cluster, stream: { config } });
  expect(scenario.streams[0].settings).toMatchObject({ ageBoundMs: 7 * DAY, keyed: { maxLagMs: NONE } });
  expect([scenario.cluster.cleaner.sharedBytesPerSecond, scenario.warnings]).toEqual([NONE, []]);
});

test("every setting that is modelled is one of Kafka's own", () => {
  expect(kafka.settings.filter(({ level, name }) => !kafka.otherNames[level].names.includes(name))).toEqual([]);
});

test("threads split the key map", () => {
  expect(resolve({ cluster: { config: { "log.cleaner.threads": 4 } } }).cluster.cleaner.keyMapKeys).toBe(1_258_290);
});

test("tiering saves no local disk until a local bound is given", () => {
  const tiered = { "remote.storage.enable": true, "local.retention.bytes": -2 };
  expect(settingsOn("kafka", tiered).tiering).toEqual({ localAgeBoundMs: 7 * DAY, localByteCeiling: NONE });
  expect(settingsOn("kafka", { ...tiered, "local.retention.ms": "1h" }).tiering.localAgeBoundMs).toBe(HOUR);
});

test.each([
  [
    "generic",
    { "cleanup.policy": "compact", "compaction.interval.ms": "6h" },
    { keyed: { schedule: { kind: "interval", everyMs: 6 * HOUR } } },
  ],
  [
    "generic",
    { "cleanup.policy": "compact", "compaction.schedule": "no-control" },
    { keyed: { schedule: { kind: "no-control" } } },
  ],
  ["confluent-cloud", {}, { segmentBytes: 104_857_600 }],
  ["msk-serverless", {}, { byteCeiling: 250 * 2 ** 30 }],
  [
    "event-hubs",
    { cleanupPolicy: "DeleteOrCompact", retentionTimeInHours: 48 },
    { ageBoundMs: 2 * DAY, keyed: { schedule: { kind: "no-control" } } },
  ],
  ["kinesis", {}, { ageBoundMs: DAY, unlinkDelayMs: 0 }],
  ["pubsub", { message_retention_duration: "3600s" }, { ageBoundMs: HOUR, removeAcknowledged: true }],
  ["pubsub", { retain_acked_messages: true }, { ageBoundMs: 7 * DAY, removeAcknowledged: false }],
])("%s reads %o", (platform, config, settings) => {
  expect(settingsOn(platform, config)).toMatchObject(settings);
});

test("with no reader, nothing is acknowledged", () => {
  expect(resolve({ cluster: { platform: "pubsub" } }).streams[0].settings.removeAcknowledged).toBe(false);
});

test("a store with no published layout holds readable bytes in thin slices", () => {
  const { cluster, streams } = resolve(on("kinesis", { RetentionPeriodHours: 48 }));
  expect(cluster.formatOverhead).toBe(false);
  expect((streams[0].settings.segmentMs + cluster.checkEveryMs) / (2 * DAY)).toBeLessThan(0.006);
});

test("slices that a long run makes thick are a warning", () => {
  const { warnings } = resolve(on("pubsub", { message_retention_duration: "10m" }, { duration: "1y" }));
  expect(warnings).toMatchObject([{ code: "thick-slices" }]);
});

const changingTo = (policy) => ({ changes: [{ at: "1d", config: { "cleanup.policy": policy } }] });

test.each([
  [
    on("kinesis", { "cleanup.policy": "compact" }),
    /does not offer compaction; it offers only retention by age \(RetentionPeriodHours/,
  ],
  [on("kinesis", { "retention.ms": "2d" }), /calls this RetentionPeriodHours/],
  [on("kinesis", { RetentionPeriodHours: 12 }), /1d to 365d/],
  [on("pubsub", { "retention.bytes": 1 }), /does not offer retention by size/],
  [on("kafka", { "remove.acknowledged": true }), /does not offer removal on acknowledgement/],
  [on("kafka", { "remote.storage.enable": true }, changingTo("compact")), /^changes.0.*tiered storage is refused/],
  [on("kafka", { "remote.storage.enable": true, "local.retention.ms": "8d" }), /is above retention.ms/],
  [on("generic", { "compaction.schedule": "interval" }), /needs compaction.interval.ms/],
  [on("confluent-cloud", { "min.cleanable.dirty.ratio": 0.1 }), /fixes this at 0.5/],
  [on("confluent-cloud", {}, changingTo("compact,delete")), /compact first/],
  [{ cluster: { platform: "confluent-cloud" } }, /always keeps 3 replicas/],
  [on("msk-serverless", {}, changingTo("compact")), /needs a new topic/],
  [
    { cluster: { platform: "event-hubs", tier: "basic" }, stream: { config: { cleanupPolicy: "Compact" } } },
    /does not offer compaction/,
  ],
])("what a platform lacks is refused: case %#", (parts, message) => {
  expect(refusalsOf(parts)).toEqual([expect.stringMatching(message)]);
});

test("a value past an unconfirmed limit is taken, with a warning", () => {
  expect(resolve(on("confluent-cloud", { "segment.ms": "1h" })).warnings).toMatchObject([{ code: "platform-limit" }]);
});

test.each(platforms)("the settings for a rule give that rule on $name", (platform) => {
  const asked = [
    { ageBoundMs: 2 * DAY },
    { keyed: true },
    { keyed: true, ageBoundMs: DAY },
    { byteCeiling: 1e9 },
    {},
  ].map(rules);
  const offered = asked.flatMap((wanted) => {
    const { steps } = settingsFor(platform, wanted, settingsOn(platform.name));
    if (!steps) return [];
    const { changes } = resolve(
      on(platform.name, {}, { changes: steps.map((knobs) => ({ at: 0, config: configOf(platform, knobs) })) }),
    );
    expect(rulesOf(changes.at(-1).settings)).toEqual(wanted);
    return [wanted];
  });
  const counts = { "msk-serverless": 3, "event-hubs": 1, kinesis: 1, pubsub: 1 };
  expect(offered).toHaveLength(counts[platform.name] ?? 5);
});

test("each platform prints its own command", () => {
  const command = (name, wanted) => {
    const today = settingsOn(name);
    const configs = settingsFor(named(name), rules(wanted), today).steps.map((knobs) => configOf(named(name), knobs));
    return applyCommand(named(name), "orders", configs, today);
  };
  expect(command("kafka", { keyed: true, ageBoundMs: DAY })).toContain(
    "--entity-name orders --add-config 'cleanup.policy=[compact,delete],retention.ms=86400000,retention.bytes=-1'",
  );
  expect(command("kinesis", { ageBoundMs: 2 * DAY })).toMatch(/increase-stream-retention-period .* 48$/);
  expect(command("pubsub", { ageBoundMs: DAY })).toMatch(/duration=86400s --retain-acked-messages$/);
  expect(command("event-hubs", { ageBoundMs: DAY })).toMatch(/--name orders --retention-time-in-hours 24$/);
});

test.each(["a'; echo x", "$(echo x) `echo y`", "=1+1", "", "a\n\u001b[0m'\\"])(
  "%j stays one word in a shell",
  (name) => {
    expect(execFileSync("bash", ["-c", `printf %s ${shellQuote(name)}`], { encoding: "utf8" })).toBe(name);
  },
);

test("the simulator's levers have the platform's names, where it lets them be changed", () => {
  const namesOn = (platform) => resolve(on(platform, {})).cluster.settingNames;
  expect(namesOn("kafka")).toMatchObject({ ageBound: "retention.ms", threads: "log.cleaner.threads" });
  expect(namesOn("kinesis")).toEqual({ ageBound: "RetentionPeriodHours" });
  expect(namesOn("msk-serverless")).not.toHaveProperty("segmentSize");
});
