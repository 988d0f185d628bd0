import { expect, test } from "vitest";
import { described, imported, kafkaTopic } from "./pastes.js";

const HOUR_MS = 3_600_000;

test("a description gives the layout, with the brokers' own ids", async () => {
  const { data } = await imported(
    described("orders", [
      [101, 102],
      [103, 101],
    ]),
  );
  expect(data.cluster.brokers).toEqual([101, 102, 103]);
  expect(data.streams[0]).toMatchObject({
    name: "orders",
    partitions: 2,
    replicas: 2,
    placement: [
      [101, 102],
      [103, 101],
    ],
  });
});

test.each([
  ["cleanup.policy=compact,delete,segment.bytes=5000000", { "cleanup.policy": "compact,delete", "segment.bytes": 5e6 }],
  ["cleanup.policy=compact,delete.retention.ms=1", { "cleanup.policy": "compact", "delete.retention.ms": 1 }],
  ["min.insync.replicas=2,\nretention.ms=9223372036854775807", { "retention.ms": -1 }],
])("the overrides %j are split at the right commas", async (configs, config) => {
  expect((await imported(described("orders", [[1]], configs))).data.streams[0].config).toEqual(config);
});

test("an old header line alone is enough", async () => {
  const { data } = await imported("Topic:a.b\tPartitionCount:12\tReplicationFactor:2\tConfigs:retention.ms=1000");
  expect(data.streams[0]).toMatchObject({ name: "a.b", partitions: 12, replicas: 2, config: { "retention.ms": 1000 } });
});

test("a replica that is being moved away is not counted", async () => {
  const moving = `${described("orders", [[2, 1]])
    .replace("Replicas: 2,1", "Replicas: 2,1,0")
    .trimEnd()}\tAdding Replicas: 2\tRemoving Replicas: 0`;
  expect((await imported(moving)).data.streams[0].placement).toEqual([[2, 1]]);
});

test("kafka-configs gives the value in force, and the broker default under it", async () => {
  const { stream, data } = await imported(`All configs for topic orders are:
  delete.retention.ms=5 sensitive=false synonyms={DYNAMIC_TOPIC_CONFIG:delete.retention.ms=5}
  retention.ms=7200000 sensitive=false synonyms={DYNAMIC_TOPIC_CONFIG:retention.ms=7200000, STATIC_BROKER_CONFIG:log.retention.hours=48}
  segment.ms=604800000 sensitive=false synonyms={}`);
  expect(stream.settings.ageBoundMs).toBe(2 * HOUR_MS);
  expect(data.streams[0].config).toEqual({ "delete.retention.ms": 5, "retention.ms": 7_200_000 });
  expect(data.cluster.config).toEqual({ "log.retention.hours": 48 });
});

test.each([
  "log.retention.hours=5",
  "\tlog.retention.ms = null\n\tlog.retention.hours = 5\n\tlog.cleanup.policy = [delete]",
  '      KAFKA_LOG_RETENTION_HOURS: "5"  # short',
  "      - KAFKA_CFG_LOG_RETENTION_MINUTES=300",
  "docker run \\\n  -e KAFKA_LOG_RETENTION_HOURS=5 \\\n  kafka",
  "docker run -e KAFKA_NODE_ID=1 -e 'KAFKA_LOG_RETENTION_HOURS=5' kafka",
  "> \x1b[36mkafka-1  | \x1b[0mlog.retention.hours=5",
  "log.retention.hours=5\nretention.ms=1",
  "kind: StatefulSet\nspec:\n  env:\n  - name: KAFKA_LOG_RETENTION_HOURS\n    value: '5'",
  `Configs for brokers '2' are log.retention.ms=18000000,log.cleaner.threads=2\n${described("a", [[2]])}`,
  "\uFEFFkafka-1  | log.retention.hours=5\r\n#log.retention.ms=1\r\n",
])("a broker default is read from %j", async (text) => {
  expect((await imported(text)).stream.settings.ageBoundMs).toBe(5 * HOUR_MS);
});

test("a setting given twice is reported, with the one that wins", async () => {
  const { stream, notes } = await imported(
    "log.retention.minutes=60\nlog.retention.hours=9\nlog.retention.minutes=120",
  );
  expect(stream.settings.ageBoundMs).toBe(2 * HOUR_MS);
  expect(notes).toEqual([
    "log.retention.minutes is given as 60 (paste.txt:1) and as 120 (paste.txt:3): 120 wins.",
    "log.retention.minutes=120 (paste.txt) wins over log.retention.hours=9 (paste.txt).",
  ]);
});

test("what is in force beats what is declared, and a topic beats its broker", async () => {
  const { stream, notes } = await imported({
    live: described("orders", [[1]], "retention.ms=1000"),
    declared: kafkaTopic("orders", ["config:", "  retention.ms: 2000"]),
    broker: "log.retention.ms=3000",
  });
  expect(stream.settings.ageBoundMs).toBe(1000);
  expect(notes.join()).toContain("1000 wins");
});

test("a topic's settings on their own are its overrides", async () => {
  const { data } = await imported("retention.ms=5000\ncleanup.policy=compact,delete", { topics: ["orders"] });
  expect(data.streams[0]).toMatchObject({
    name: "orders",
    config: { "retention.ms": 5000, "cleanup.policy": "compact,delete" },
  });
});

test("a password never reaches the output", async () => {
  const { text } = await imported(
    'ssl.key.password=hunter2\nlog.segment.bytes=5000000\nsasl.jaas.config=x \\\n password="hunter2";',
  );
  expect(text).toContain("log.segment.bytes: 5000000");
  expect(text).not.toContain("hunter2");
});

test("Strimzi documents give topicName, quoted numbers and Helm's floats", async () => {
  const first = kafkaTopic("a-resource", [
    "topicName: A_topic",
    'partitions: "6"',
    "replicas: 2",
    "config:",
    "  retention.ms: 2.16e+07",
  ]);
  const { data } = await imported(
    `# topics\n---\n${first}---\n${kafkaTopic("b", ["partitions: 1"])}${kafkaTopic("c", ["partitions: 4"])}`,
  );
  expect(data.streams).toMatchObject([
    { name: "A_topic", partitions: 6, replicas: 2, config: { "retention.ms": 21_600_000 } },
    { name: "b", partitions: 1 },
    { name: "c", partitions: 4 },
  ]);
});

test("a list of KafkaTopics is read from kubectl's JSON", async () => {
  const items = [{ kind: "KafkaTopic", metadata: { name: "true" }, spec: { partitions: 3, replicas: 1 } }];
  const { stream } = await imported(JSON.stringify({ apiVersion: "v1", items }, null, 2));
  expect([stream.name, stream.placement.length]).toEqual(["true", 3]);
});

test("every value names its file or says that it is assumed, whatever the file is called", async () => {
  const { text } = await imported({ "a\nb: 1.txt": described("orders", [[1]], "retention.ms=5000") });
  const values = text.split("\n").filter((line) => /^[^#]*: \S/.test(line));
  expect(values.length).toBeGreaterThan(10);
  expect(values.filter((line) => !/ {2}# (assumed|a\?b: 1\.txt)/.test(line))).toEqual([]);
});

test("the version is the broker's own at its last start, not a client's", async () => {
  const started = (config, version) =>
    `[2027-01-04 09:00:00,000] INFO ${config} values: \n\tlog.retention.hours = 72\n (kafka.server.${config})\n` +
    `[2027-01-04 09:00:02,000] INFO Kafka version: ${version} (org.apache.kafka.common.utils.AppInfoParser)\n`;
  const log = started("KafkaConfig", "3.7.2") + started("KafkaConfig", "3.9.1") + started("ProducerConfig", "2.8.0");
  const { data } = await imported({ "topics.txt": described("orders", [[1]]), "server.log": log });
  expect(data.cluster.version).toBe("3.9.1");
});

test.each([
  ["log.retention.hours=1", ""],
  ["log.retention.ms=3600000", ""],
  ["log.retention.ms=3600000", "retention.ms=3600000"],
])("one broker's %s does not shorten what the others keep, though a topic shows %j", async (short, shown) => {
  const ofBroker = (id, setting) => `All configs for broker ${id} are:\n  ${setting} sensitive=false synonyms={}\n`;
  const brokers = ofBroker(1, "log.retention.hours=48") + ofBroker(2, short);
  const { stream, notes } = await imported({ brokers, topics: described("a", [[1, 2]], shown) });
  expect(stream.settings.ageBoundMs).toBe(48 * 3_600_000);
  expect(notes.join()).toContain("The brokers differ");
});

const overrideOf = (id, setting, kind = "Dynamic") =>
  `${kind} configs for broker ${id} are:\n  ${setting} sensitive=false synonyms={DYNAMIC_BROKER_CONFIG:${setting}}\n`;
const hour = `log.retention.ms=${HOUR_MS}`;

test.each([
  ["one broker's override", { brokers: overrideOf(1, hour) }, 168, true],
  ["one that keeps more", { brokers: overrideOf(1, `log.retention.ms=${200 * HOUR_MS}`) }, 200, true],
  ["every broker's override", { brokers: overrideOf(1, hour) + overrideOf(2, hour) }, 1, false],
  [
    "an override beside a file",
    { brokers: overrideOf(1, hour), "server.properties": "log.retention.hours=300" },
    300,
    false,
  ],
  [
    "all of one broker",
    { brokers: `${overrideOf(1, hour, "All")}  log.retention.hours=48 sensitive=false synonyms={}\n` },
    48,
    false,
  ],
  [
    "each broker's own file",
    { one: "node.id=1\nlog.retention.hours=48", two: "node.id=2\nlog.retention.hours=2" },
    48,
    false,
  ],
  [
    "a file that leaves it out",
    { one: "node.id=1\nlog.roll.hours=48", two: "node.id=2\nlog.retention.hours=2" },
    168,
    true,
  ],
])("of two brokers, %s gives the retention of the one that may keep most", async (_, files, hours, isGuess) => {
  const { stream, data } = await imported({ ...files, topics: described("a", [[1, 2]]) });
  expect(stream.settings.ageBoundMs / HOUR_MS).toBe(hours);
  expect(data.streams[0].assumed?.includes("config.retention.ms") ?? false).toBe(isGuess);
});
