/** What each platform takes, refuses and leaves unconfirmed, from a scenario through to a verdict or a command. */
import { execFileSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { readDraft } from "../../../host/scenario-file.js";
import { compare, run, solve } from "../../../index.js";
import { DAY, HOUR, refusalsOf, resolve } from "../format/helpers.js";

const input = (name) => readDraft(`test/fixtures/platforms/${name}.yaml`).data;
const withConfig = (file, config) => ({
  ...file,
  streams: [{ ...file.streams[0], config: { ...file.streams[0].config, ...config } }],
});
const verdictOf = async (file) => (await run(file)).verdicts[0];
const on = (cluster, config, ...changes) => ({
  cluster,
  stream: { config, replicas: 3 },
  changes: changes.map((change, index) => ({ at: `${index}h`, config: change })),
});
const doubtsOf = (parts) =>
  resolve(parts).assumptions.flatMap(({ unbounded, guess, message }) => (unbounded && !guess ? message : []));

const [CONFLUENT, MSK, SERVERLESS] = ["confluent-cloud", "msk", "msk-serverless"].map((platform) => ({ platform }));
const HUBS = { platform: "event-hubs", tier: "standard" };
const COMPACT = { "cleanup.policy": "compact" };
const TIERED = { "remote.storage.enable": true };
const UNTIERED = { "remote.storage.enable": false };
const TWO_DIRS = [1, 2, 3].map((id) => ({ id, disks: ["/a", "/b"].map((dir) => ({ dir, size: "1TB" })) }));
const MSK_UNTIERED = { ...UNTIERED, "remote.log.msk.disable.policy": "Delete" };

test.each([
  ["eventhubs-policy", [/cleanupPolicy=DeleteOrCompact, which needs a new topic/]],
  ["confluent-limits", [/use producer/, /segment.bytes takes 50MiB to 1GiB/]],
  ["serverless", [/fixes this at 1d/, /max.message.bytes takes 0 to 8MiB/]],
  ["tier-off", [/add remote.log.delete.on.disable: true, or keep it with remote.log.copy.disable/]],
  ["tier-copy-disable-refused", [/remote.log.copy.disable=true while local.retention.ms=1d is below/]],
])("%s is refused", async (name, messages) => {
  const problems = messages.map((message) => ({ message: expect.stringMatching(message) }));
  await expect(run(input(name))).rejects.toMatchObject({ problems });
});

test.each([
  [on({}, { "segment.bytes": "2GiB" }), /segment.bytes takes/],
  [on({}, { ...TIERED, "remote.log.copy.disable": true, "local.retention.bytes": "1GB" }), /local.retention.bytes=1GB/],
  [on({}, TIERED, { "remote.storage.enable": null }), /only if what is remote is deleted/],
  [on({ version: "3.8" }, TIERED, UNTIERED), /3.8 cannot turn tiering off/],
  [on({ version: "3.8.1" }, { "remote.log.copy.disable": true }), /no such setting, as it came in 3.9/],
  [on({ version: 3.5 }, TIERED), /does not offer tiered storage/],
  [on({ ...MSK, version: "3.4.0" }, TIERED), /does not offer tiered storage/],
  [
    on({ config: { "remote.log.storage.system.enable": false } }, {}, TIERED),
    /restart the brokers with a remote store/,
  ],
  [on(HUBS, { retentionTimeInHours: -1 }), /takes 1h to 7d/],
  [on({ version: 2.2 }, { "max.compaction.lag.ms": "1d" }), /came in 2.3/],
  [on({ version: 4 }, { "segment.bytes": "100KB" }), /takes 1MiB to/],
  [on({ version: 4.1 }, { "message.timestamp.difference.max.ms": "1d" }), /went in 4.0/],
  [on({ version: 7.6 }), /not a version of Apache Kafka/],
  [on({ ...CONFLUENT, version: 3.9 }), /a version is only for kafka and msk/],
  [on(CONFLUENT, { "compression.type": "gzip" }), /use producer/],
  [on(CONFLUENT, { "file.delete.delay.ms": 0 }), /fixes this at 1m/],
  [on({ ...CONFLUENT, config: { "log.cleaner.threads": 4 } }), /fixes this at 1/],
  [on({ ...SERVERLESS, config: { "log.retention.hours": 1 } }), /fixes this at 7d/],
  [on(MSK, { ...TIERED, "retention.ms": "71h" }), /tiered stream, where retention.ms takes 3d or more/],
  [on({ ...MSK, config: { "log.retention.hours": 24 } }, {}, TIERED), /3d or more/],
  [on(MSK, { ...TIERED, "segment.bytes": "47MiB" }), /takes 48MiB/],
  [on(MSK, TIERED, { "segment.ms": "9m" }), /takes 10m/],
  [on(MSK, { ...TIERED, "local.retention.ms": "7d" }), /to be below retention.ms=7d/],
  [on(MSK, TIERED, UNTIERED), /add remote.log.msk.disable.policy: Delete$/],
  [on(MSK, TIERED, MSK_UNTIERED, TIERED), /cannot turn tiering on again/],
  [on({ ...MSK, config: { "remote.log.storage.system.enable": true } }, {}, COMPACT), /needs a new topic/],
  [{ cluster: HUBS, changes: [{ at: 0, partitions: 4 }] }, /premium or dedicated/],
  [{ cluster: HUBS, changes: [{ at: 0, deleteRecordsBefore: 0 }] }, /only as they expire/],
  [{ cluster: { ...SERVERLESS, brokers: 3 }, changes: [{ at: 0, replicas: 2 }] }, /cannot be moved or added/],
])("the platform turns away case %#", (parts, message) => {
  expect(refusalsOf(parts)).toEqual([expect.stringMatching(message)]);
});

test.each([
  on({}, TIERED, { ...UNTIERED, "remote.log.delete.on.disable": true }, TIERED),
  on({}, { ...TIERED, "remote.log.copy.disable": true, "local.retention.ms": "7d" }),
  on({}, { "segment.bytes": "100KB" }, { "segment.bytes": "50KB" }),
  on({ version: 3.9 }, {}, { "segment.bytes": "100KB" }),
  on({ version: 4, config: { "log.message.timestamp.difference.max.ms": 1000 } }),
  on({ ...MSK, version: "2.8.2.tiered" }, { ...TIERED, "retention.ms": "3d", "local.retention.ms": "1h" }),
  on(MSK, { "retention.ms": "1h", "segment.bytes": "1MiB" }, COMPACT),
  on(MSK, TIERED, MSK_UNTIERED),
  on({ version: 3.8, brokers: TWO_DIRS }, {}, TIERED),
  on({ ...CONFLUENT, config: { "log.retention.ms": "1d" } }),
  on({ platform: "event-hubs" }, { cleanupPolicy: "Compact", retentionTimeInHours: "9223372036854775807" }),
  on(CONFLUENT, { ...COMPACT, "max.compaction.lag.ms": "7d", "min.compaction.lag.ms": "1h", "segment.ms": "4h" }),
  on(CONFLUENT, { "max.compaction.lag.ms": "1d" }),
  on(CONFLUENT, { "segment.ms": "1h" }, { "segment.ms": "4h" }),
  { ...on(CONFLUENT), writer: { clockSkew: "2h" } },
  on(SERVERLESS, { "retention.bytes": -1, "compression.type": "uncompressed" }),
  on(SERVERLESS, { ...COMPACT, "min.cleanable.dirty.ratio": 0.5 }),
  on({ platform: "event-hubs" }, { retentionTimeInHours: 240 }, { retentionTimeInHours: 200 }),
  { cluster: { ...HUBS, tier: "premium" }, changes: [{ at: 0, partitions: 4 }] },
])("the platform takes case %#, with no doubt", (parts) => {
  expect(doubtsOf(parts)).toEqual([]);
});

test.each([
  [on({}, {}, { "segment.bytes": "100KB" }), /segment.bytes=100KB.*state cluster.version/],
  [on(CONFLUENT, { "segment.ms": "1h" }), /segment.ms=1h.*no sooner than 4h/],
  [on(CONFLUENT, {}, { "max.message.bytes": "10MiB" }), /Enterprise and Dedicated/],
  [
    { ...on(CONFLUENT), changes: [{ at: 0, stream: undefined, config: { "log.retention.ms": "1d" } }] },
    /only Dedicated/,
  ],
  [on({ version: 3.7, brokers: TWO_DIRS }, {}, TIERED), /before 3.8, a broker with several log directories/],
  [on(SERVERLESS, COMPACT), /min.cleanable.dirty.ratio=0.5.*does not publish/],
  [on(MSK, TIERED, { "remote.log.copy.disable": true }), /guide does not list it/],
  [on(MSK, { ...TIERED, "local.retention.ms": "1h" }, MSK_UNTIERED), /go on applying local.retention.ms/],
  [on({ platform: "event-hubs" }, {}, { retentionTimeInHours: 200 }), /state cluster.tier/],
])("nothing confirms case %#", (parts, message) => {
  expect(doubtsOf(parts)).toEqual([expect.stringMatching(message)]);
});

test("erasure on Confluent Cloud counts only on a maximum lag or an age bound", async () => {
  const statusesOf = async (config) => {
    const writers = [{ rate: "100/s", valueSize: "1KB", keys: { pattern: "uniform", count: 10_000 } }];
    const streams = [{ name: "s", partitions: 2, replicas: 3, config: { ...COMPACT, ...config }, writers }];
    const targets = [
      { stream: "s", eraseWithin: "20d" },
      { stream: "s", under: "3GB" },
    ];
    return (await run({ history: "8d", cluster: CONFLUENT, streams, targets })).verdicts.map(({ status }) => status);
  };
  expect(await statusesOf({})).toEqual(["uncertain", "met"]);
  expect(await statusesOf({ "max.compaction.lag.ms": "7d" })).toEqual(["met", "met"]);
  expect(await statusesOf({ "cleanup.policy": "compact,delete", "retention.ms": "7d" })).toEqual(["met", "met"]);
});

test("tiering applies the bounds under an empty policy", () => {
  const settingsOf = (config) => resolve(on({}, { "cleanup.policy": "", ...config })).streams[0].settings;
  expect(settingsOf({}).ageBoundMs).toBe(Infinity);
  expect(settingsOf({ ...TIERED, "local.retention.ms": "1d" })).toMatchObject({
    ageBoundMs: 7 * DAY,
    tiering: { localAgeBoundMs: DAY },
  });
});

describe("Kafka's version", () => {
  const skewed = (cluster) => ({ ...input("skew-3x"), cluster, targets: [{ under: "1TB" }] });

  test("decides how far ahead a timestamp may be", async () => {
    expect((await verdictOf(skewed({ version: "3.9.1" }))).status).toBe("met");
    await expect(run(skewed({ version: 4.0 }))).rejects.toThrow("message.timestamp.after.max.ms is 1h");
  });

  test("is asked for only by a verdict that depends on it", async () => {
    expect(await verdictOf(skewed({}))).toMatchObject({
      status: "uncertain",
      doubts: [{ message: expect.stringContaining("state cluster.version") }],
    });
  });

  test("decides the largest batch", () => {
    const writing = (version) => refusalsOf({ cluster: { version }, writer: { valueSize: "1020000B" } });
    expect([writing(2.4), writing(2.5)]).toEqual([[expect.stringContaining("is 1000012")], []]);
  });
});

describe("Event Hubs", () => {
  test("keeps an hour by default", async () => {
    const { status, worst } = await verdictOf(input("eventhubs-default"));
    expect(status).toBe("missed");
    expect(worst / HOUR).toBeCloseTo(1, 1);
  });

  test("is never advised to change its policy", async () => {
    const file = input("eventhubs-solve");
    await expect(solve(file, { for: "retentionTimeInHours", allowKeyLoss: true })).rejects.toThrow("needs a new topic");
    const offered = (await compare(file)).rules.filter((row) => row.offered);
    expect(offered.map(({ rule }) => rule)).toEqual(["as-is", "keyed"]);
  });

  test("an age bound works however often the service compacts", async () => {
    const file = withConfig(input("eventhubs-solve"), { cleanupPolicy: "DeleteOrCompact", retentionTimeInHours: 168 });
    const { value } = await solve(file, { for: "retentionTimeInHours", allowKeyLoss: true });
    // It takes in 40 MB an hour, so 3 GB is 75 hours.
    expect(value).toBeGreaterThanOrEqual(66);
    expect(value).toBeLessThan(75);
  });
});

describe("a tiered stream", () => {
  const file = input("msk-tiered");
  const roomy = { ...file, targets: [{ stream: "t", under: "1200GB", by: "1d" }] };

  test("on MSK has smaller segments by default", () => {
    const segmentsOf = (config) => resolve(on(MSK, config)).streams[0].settings.segmentBytes / 2 ** 20;
    expect([segmentsOf(TIERED), segmentsOf({})]).toEqual([128, 1024]);
  });

  test("on MSK is never given less than 3 days", async () => {
    const { value, explanation } = await solve(file, { for: "retention.ms" });
    expect(value).toBeNull();
    expect(explanation.join(" ")).toMatch(/retention.ms=3d.*nothing stricter.*would work.*: local.retention.ms=3\dh/);
    const { rules } = await compare(file, { rules: ["age=2d", "age=3d"] });
    expect(rules).toMatchObject([{ offered: false, reason: expect.stringContaining("3d or more") }, { offered: true }]);
  });

  test("on MSK is given a local bound below the total", async () => {
    const { value } = await solve({ ...file, targets: [{ stream: "t", under: "9TB" }] }, { for: "local.retention.ms" });
    expect(value).toBe(7 * DAY - 6 * HOUR);
  });

  test.each([{}, { "remote.log.copy.disable": true }])(
    "takes an equal local bound down with the total",
    async (more) => {
      const equal = withConfig({ ...roomy, cluster: { brokers: 3 } }, { "local.retention.ms": "7d", ...more });
      const { value, settings } = await solve(equal, { for: "retention.ms" });
      expect(value / DAY).toBeCloseTo(4.1, 0);
      expect(settings).toEqual({ "retention.ms": value, "local.retention.ms": -2 });
    },
  );

  test("keeps its remote records when uploads are turned off", async () => {
    const { status, worst } = await verdictOf(input("tier-copy-disable"));
    expect(status).toBe("met");
    expect(worst / DAY).toBeCloseTo(30, 0);
  });
});

describe("Confluent Cloud's least maximum lag", () => {
  const file = input("confluent-lag");

  test("is not undercut by solve, which says why", async () => {
    const { value, command, explanation } = await solve(file, { for: "max.compaction.lag.ms" });
    expect([value, command]).toEqual([null, null]);
    expect(explanation.join(" ")).toMatch(/lag.ms=7d.*6h on Dedicated/);
  });

  test("puts in doubt only the stream that is under it", async () => {
    const [hasty] = withConfig(file, { "max.compaction.lag.ms": "2d" }).streams;
    const { verdicts } = await run({
      ...file,
      streams: [hasty, { ...file.streams[0], name: "other" }],
      targets: [...file.targets, { stream: "other", under: "1TB" }],
    });
    expect(verdicts).toMatchObject([
      { status: "uncertain", doubts: [{ message: expect.stringContaining("no less than 7d") }] },
      { status: "met" },
    ]);
  });
});

describe("a printed command", () => {
  const planned = (cluster) => ({
    ...input("confluent-lag"),
    cluster,
    changes: [{ at: 0, config: { "max.compaction.lag.ms": -1, "retention.ms": -1 } }],
    targets: [{ under: "1TB", by: "1d" }],
  });
  const wordsOf = async (cluster, env) => {
    const { command } = await solve(planned(cluster), { for: "at" });
    const script = command.replace("kafka-configs.sh", "printf '%s\\n'");
    return execFileSync("bash", ["-c", script], { env: { PATH: process.env.PATH, ...env }, encoding: "utf8" }).split(
      "\n",
    );
  };

  test.each([
    [{}, {}, ["--alter", "--entity-type"]],
    [{}, { COMMAND_CONFIG: "my files/a.properties" }, ["--command-config", "my files/a.properties"]],
    [CONFLUENT, {}, ["--command-config", "client.properties"]],
    [CONFLUENT, { COMMAND_CONFIG: "cloud.properties" }, ["--command-config", "cloud.properties"]],
  ])("on %o with %o signs in as it must", async (cluster, env, words) => {
    expect((await wordsOf(cluster, env)).slice(2, 4)).toEqual(words);
  });

  test("spells no limit as each setting takes it", async () => {
    expect(await wordsOf({}, {})).toContain("max.compaction.lag.ms=9223372036854775807,retention.ms=-1");
  });
});
