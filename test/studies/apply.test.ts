import { describe, expect, test } from "vitest";
import { run } from "../../host/library.js";
import { InputError } from "../../scenarios/values/errors.js";
import { described, imported, inputsOf, kafkaTopic, logDirs, resource } from "../scenarios/import/pastes.js";

const DAY_MS = 86_400_000;

/** 10 GB a day on each of three brokers. */
const cluster = (stream = {}, more = {}) => ({
  cluster: { brokers: 3, diskPerBroker: "200GB", ...more },
  streams: [
    {
      name: "orders",
      partitions: 3,
      replicas: 3,
      config: { "retention.ms": "2d" },
      writers: [{ rate: "10GB/day", valueSize: "1KB" }],
      ...stream,
    },
  ],
});
const gated = (scenario, text, options = {}) =>
  run(scenario, { apply: inputsOf({ "new.yaml": text }), workers: 1, ...options });
const gateOf = async (...args: Parameters<typeof gated>) => (await gated(...args)).gate;
const listed = ({ applied }) => applied.map(({ stream, setting, from, to }) => `${stream} ${setting} ${from} ${to}`);
const orders = (config, spec = {}, metadata = {}) =>
  resource("kafka.strimzi.io/v1", "KafkaTopic", { name: "orders", ...metadata }, { ...spec, config });
const brokers = (config, more = {}) =>
  resource("kafka.strimzi.io/v1", "Kafka", { name: "c" }, { kafka: { config, ...more } });
const compose = (variable) => `services:\n  kafka:\n    environment:\n      ${variable}\n`;

test("only what differs is applied, and each change is listed", async () => {
  const scenario = cluster({ replicas: 2, config: { "retention.ms": "2d", "segment.bytes": "100MB" } });
  const gate = await gateOf(
    scenario,
    orders({ "retention.ms": 3 * DAY_MS, "segment.bytes": 1e8 }, { partitions: 8, replicas: 3 }),
  );
  expect(listed(gate)).toEqual(["orders retention.ms 2d 3d", "orders partitions 3 8", "orders replicas 2 3"]);
  expect(gate.blocks).toEqual([]);
});

test("an override that a definition leaves out goes back to the brokers' setting", async () => {
  const scenario = cluster({}, { config: { "log.retention.hours": 240 } });
  const result = await gated(scenario, "Dynamic configs for topic orders are:\n");
  expect(result.gate.applied).toMatchObject([{ from: "2d", to: "10d", removed: true }]);
  expect(result.scenario.changes).toMatchObject([{ atMs: 0, settings: { ageBoundMs: 10 * DAY_MS } }]);
});

test("topicctl leaves an override that its file does not list", async () => {
  const gate = await gateOf(cluster(), "meta:\n  name: orders\nspec:\n  partitions: 3\n  replicationFactor: 3\n");
  expect([gate.applied, gate.notes]).toEqual([[], [expect.stringContaining("keeps retention.ms=2d")]]);
});

test("Jikkou's 30 days are applied, and do not fit", async () => {
  const spec = { partitions: 3, replicas: 3, configs: { "retention.ms": "2592000000" } };
  const { gate, verdicts } = await gated(
    cluster(),
    resource("kafka.jikkou.io/v1", "KafkaTopic", { name: "orders" }, spec),
  );
  expect(verdicts[0].worst / 300e9).toBeCloseTo(1, 1);
  expect(gate.blocks).toEqual([expect.stringContaining("is not met")]);
});

test.each([
  [orders({ "retention.ms": "1d" }), /new\.yaml:\d+: Kafka refuses retention\.ms=1d .*write 86400000/],
  [orders({ "retention.bytes": "10Gi" }), /write 10737418240/],
  [orders({ "retention.ms": "8.64e+07" }), /write 86400000/],
  [orders({ "max.compaction.lag.ms": -1 }), /write 9223372036854775807/],
  [orders({ "cleanup.policy": "Compact" }), /write compact/],
  [orders({ "cleanup.polcy": "compact" }), /did you mean cleanup\.policy/],
  [orders({ "log.segment.bytes": 104857600 }), /did you mean segment\.bytes/],
  [orders({ "min.insync.replicas": "two" }), /whole number/],
  [orders({ "min.compaction.lag.ms": 2000, "max.compaction.lag.ms": 1000 }), /max\.compaction\.lag\.ms/],
  [orders({}, { configs: { "retention.ms": 5 } }), /no field spec\.configs; did you mean config/],
  [orders({}, { partitions: 2 }), /new\.yaml:1: .*cannot lower that to 2/],
  [orders({}, { replicas: 4 }), /4/],
  [`${orders({})}---\n${orders({})}`, /also defined/],
  [compose("KAFKA_LOG_RETENTION_HOURS: 4h"), /write 4\./],
  ["5G\torders-0\n", /define no topic/],
])("what Kafka would refuse is bad input: %#", async (text, message) => {
  const error = await gated(cluster(), text).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toMatch(message);
});

test.each([
  [kafkaTopic("clicks", ["partitions: 600"]), /no stream for clicks.*writers: \[\{ rate/],
  [orders({}, {}, { annotations: { "strimzi.io/pause-reconciliation": "true" } }), /pause-reconciliation/],
  [orders({}, {}, { annotations: { "strimzi.io/managed": "false" } }), /managed: false/],
  [brokers({ "log.retenton.ms": 1000 }), /did you mean log\.retention\.ms/],
  [brokers({}, { replicas: 2 }), /has 2 brokers and the scenario 3/],
  [brokers({}, { replicas: 3, storage: { type: "persistent-claim", size: "10Gi" } }), /less than the scenario/],
  [compose("KAFKA_LOG_RETENTION_HOURS: $KEEP"), /filled in elsewhere/],
  [compose(`KAFKA_LOG_RETENTION_HOURS: \${KEEP:-4}`), /unless KEEP is set/],
])("what cannot be judged does not pass: %#", async (text, message) => {
  const { gate, verdicts } = await gated(cluster(), text);
  expect([verdicts[0].status, gate.blocks]).toEqual(["met", [expect.stringMatching(message)]]);
});

test("a command that creates a topic does not change one that exists", async () => {
  const create = "kafka-topics.sh --create --if-not-exists --topic orders --config retention.ms=3600000";
  expect((await gateOf(cluster({ currentSize: "60GB" }), create)).blocks).toEqual([expect.stringContaining("exists")]);
  expect((await gateOf(cluster(), create)).blocks).toEqual([]);
});

describe("harm", () => {
  const writers = [{ rate: "5/s", valueSize: "1KB", keys: { pattern: "uniform", count: "2M" } }];
  const compacted = { ...cluster({ config: { "cleanup.policy": "compact" }, writers }), history: "30d" };
  const read = cluster({ readers: [{ name: "billing", outages: [{ at: "3d", lasts: "1d" }] }] });

  test("losing live keys passes only if allowed", async () => {
    expect((await gateOf(compacted, orders({}))).blocks).toEqual([expect.stringContaining("--allow-key-loss")]);
    expect((await gateOf(compacted, orders({}), { allowKeyLoss: true })).blocks).toEqual([]);
  });

  test("cutting off a reader passes only if allowed, also when the brokers' setting does it", async () => {
    const hour = orders({ "retention.ms": 3_600_000 });
    expect((await gateOf(read, hour)).blocks).toEqual([expect.stringContaining("billing")]);
    expect((await gateOf(read, hour, { allowReaderLoss: ["bill*"] })).blocks).toEqual([]);
    const inheriting = { ...read, streams: [{ ...read.streams[0], config: {} }] };
    expect((await gateOf(inheriting, brokers({ "log.retention.hours": 1 }))).blocks).toHaveLength(1);
  });
});

describe("a breach", () => {
  const ledger = (rate) => ({
    name: "ledger",
    partitions: 1,
    replicas: 3,
    config: { "retention.ms": -1 },
    writers: [{ rate, valueSize: "1KB" }],
  });
  const growing = (rate) => ({ ...cluster(), streams: [...cluster().streams, ledger(rate)] });

  test.each([
    ["far away and no earlier", "2GB/day", 1, 0],
    ["far away and the same", "2GB/day", 2, 0],
    ["far away but earlier", "2GB/day", 3, 1],
    ["later but near", "10GB/day", 1, 1],
  ])("that is %s", async (_, rate, days, blocks) => {
    const { gate, verdicts } = await gated(growing(rate), orders({ "retention.ms": days * DAY_MS }));
    expect([verdicts[0].status, gate.blocks.length]).toEqual(["relapses", blocks]);
  });
});

describe("brokers' settings", () => {
  const inheriting = (config) => cluster({ config: {} }, { config });

  test("are applied to the streams that have no override", async () => {
    const result = await gated(inheriting({ "log.retention.hours": 36 }), compose('KAFKA_LOG_RETENTION_HOURS: "4"'));
    expect(listed(result.gate)).toEqual(["null log.retention.hours 36h 4h"]);
    expect(result.scenario.changes[0]).toMatchObject({ atMs: 0, settings: { ageBoundMs: DAY_MS / 6 } });
  });

  test("reach a topic whose override goes in the same change", async () => {
    const gate = await gateOf(cluster(), `${brokers({ "log.retention.hours": 720 })}---\n${orders({})}`);
    expect(listed(gate)).toEqual(["null log.retention.hours 7d 30d", "orders retention.ms 2d 30d"]);
    expect(gate.blocks).toHaveLength(1);
  });

  test("go back to their defaults if Strimzi's resource leaves them out", async () => {
    expect(listed(await gateOf(inheriting({ "log.retention.ms": "1d" }), brokers({})))).toEqual([
      "null log.retention.ms 1d 7d",
    ]);
  });

  test("cannot be judged under a stronger name that may stay", async () => {
    const gate = await gateOf(inheriting({ "log.retention.ms": "3d" }), compose("KAFKA_LOG_RETENTION_HOURS: 4"));
    expect(gate.blocks).toEqual([expect.stringContaining("does nothing while the brokers have log.retention.ms")]);
  });

  test("that a run cannot change hold for all of it", async () => {
    const { scenario } = await gated(cluster(), brokers({ "log.retention.check.interval.ms": 60_000 }));
    expect(scenario.cluster.checkEveryMs).toBe(60_000);
  });
});

describe("a setting that kafka-topics printed", () => {
  async function scenarioOf(days, more = {}) {
    const topics = described("orders", [[1]], `retention.ms=${days * DAY_MS}`);
    return (await imported({ topics, sizes: logDirs({ 1: { "orders-0": 1e9 } }), ...more })).draft;
  }

  test("may be inherited, so the longer of the two outcomes is judged", async () => {
    const gate = await gateOf(await scenarioOf(14), orders({}));
    expect([gate.applied, gate.notes]).toEqual([[], [expect.stringContaining("keeps retention.ms=14d")]]);
    expect(listed(await gateOf(await scenarioOf(1), orders({})))).toEqual(["orders retention.ms 1d 7d"]);
  });

  test("is an override if the brokers have another value", async () => {
    const scenario = await scenarioOf(14, { broker: "log.retention.hours=72" });
    expect(listed(await gateOf(scenario, orders({})))).toEqual(["orders retention.ms 14d 3d"]);
  });

  test("follows the brokers up if it may be theirs", async () => {
    const scenario = await scenarioOf(14, { broker: "log.retention.hours=336" });
    expect(listed(await gateOf(scenario, brokers({ "log.retention.hours": 720 })))).toContain(
      "orders retention.ms 14d 30d",
    );
  });
});

test("what kafka-configs --all shows as inherited is not applied as an override", async () => {
  const all = `All configs for topic orders are:\n  retention.ms=${DAY_MS} sensitive=false synonyms={STATIC_BROKER_CONFIG:log.retention.ms=${DAY_MS}}`;
  expect((await gateOf(cluster(), all)).applied).toMatchObject([{ stream: null }, { stream: "orders", removed: true }]);
});

test("a setting for only some brokers is not applied to all", async () => {
  const alter = (id) =>
    `kafka-configs --alter --entity-type brokers --entity-name ${id} --add-config log.retention.ms=3600000\n`;
  const inheriting = cluster({ config: {} }, { brokers: [1, 2, 3] });
  const some = await gateOf(inheriting, alter(1));
  expect([listed(some), some.blocks.join()]).toEqual([
    [],
    expect.stringContaining("not set log.retention.ms on broker 2"),
  ]);
  expect(listed(await gateOf(inheriting, [1, 2, 3].map(alter).join("")))).toEqual(["null log.retention.ms 7d 1h"]);
});
