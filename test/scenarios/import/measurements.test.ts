import { range } from "d3-array";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { run, solve } from "../../../index.js";
import { storedBytesPerRecord } from "../../../sim/writers/record-bytes.js";
import { batchLine, described, guessesOf, imported, logDirs, NOON_MS, rateOf, recordLine } from "./pastes.js";

const [GIB, HOUR_S, DAY_S] = [2 ** 30, 3600, 86_400];
const dated = (seconds, text) => `${NOON_MS / 1000 + seconds}\n${text}\n`;
const bytesPerSecond = ({ stream, writer }) => rateOf(stream) * storedBytesPerRecord(writer, 0, true);
const disksOf = ({ scenario }) =>
  scenario.cluster.brokers.map(({ disks }) =>
    disks.map(({ sizeBytes, otherBytes }) => [sizeBytes / GIB, otherBytes / GIB]),
  );
const matrix = (all) =>
  JSON.stringify({
    status: "success",
    data: {
      resultType: "matrix",
      result: all.map(([metric, points]) => ({
        metric,
        values: points.map(([at, bytes]) => [NOON_MS / 1000 + at, String(bytes)]),
      })),
    },
  });

describe("df", () => {
  const HEADER = "Filesystem Size Used Avail Use% Mounted on\n";

  test.each([
    ["Filesystem 1K-blocks Used Available Use% Mounted on\n/dev/sdb 104857600 31457280 62914560 34% /data", 90],
    [
      "Filesystem 512-blocks Used Available Capacity iused ifree %iused Mounted on\n/dev/d 9 62914560 125829120 34% 5 9 1% /data",
      90,
    ],
    ["Filesystem Type 1M-blocks Used Available Use% Mounted on\n/dev/sdb ext4 102400 30720 61440 34% /data", 90],
    [
      `${HEADER}overlay 20G 19G 1G 95% /\ntmpfs 64M 0 64M 0% /dev\n/dev/mapper/a-very-long-name\n   100G 30G 60G 34% /data`,
      89,
    ],
    ["Dateisystem Größe Benutzt Verf. Verw% Eingehängt auf\n/dev/sdb 100G 30,0G 60G 34% /data", 89],
    ["$ df -B1 /data | tail -1\n/dev/sdb 9 32212254720 64424509440 34% /data", 90],
  ])("%j is at least %d GiB, with 20 beside the logs", async (df, size) => {
    expect(disksOf(await imported({ df, sizes: logDirs({ 1: { "a-0": 10 * GIB } }) }))).toEqual([[[size, 20]]]);
  });

  test.each([
    ["1.1T 20G 1.1T 2%", 1024, true],
    ["1.1T 1.1T 9.5G 99%", 9.5, false],
    ["100G 85G 9.5G 90%", 9.5, false],
    ["100G 80G 15G 85%", 14, true],
    ["1.1T 20G 1.0T 2%", 1024, false],
    ["100G 95G 0 100%", 0, false],
  ])("of %s, which is rounded up, %d GiB count as free", async (row, free, isRough) => {
    const result = await imported({ df: `${HEADER}x ${row} /data`, sizes: logDirs({ 1: { "a-0": 10 * GIB } }) });
    const [[[size, other]]] = disksOf(result);
    expect(size - other - 10).toBeCloseTo(free, 1);
    expect(result.notes.join().includes("df -k is exact")).toBe(isRough);
  });

  test("each file goes to the broker that it names, or else to one whose logs fit", async () => {
    const sizes = logDirs({ 1: { "a-0": 10 * GIB }, 2: { "a-1": 50 * GIB }, 3: { "a-2": 5 * GIB } });
    const [unnamed, named] = [`${HEADER}x 200G 52G 148G 26% /data`, `node.id=3\n${HEADER}x 100G 6G 94G 6% /data`];
    const result = await imported({ sizes, unnamed, named });
    expect(disksOf(result).flat()).toEqual([
      [99, 2],
      [200, 2],
      [99, 1],
    ]);
    expect(result.notes.join()).toContain("unnamed: df is taken to be of broker 2");
  });

  test("each directory has its own file system", async () => {
    const df = `${HEADER}x 20G 9G 11G 45% /\ny 100G 11G 89G 11% /mnt/a\nz 50G 23G 27G 46% /mnt/b`;
    expect(disksOf(await imported({ df, du: "10G /mnt/a/k/t-0\n20G /mnt/b/k/t-1" }))).toEqual([
      [
        [99, 1],
        [49, 3],
      ],
    ]);
  });

  test("alone, what is used is taken for Kafka's data", async () => {
    const result = await imported(`${HEADER}x 20G 9G 11G 45% /\ny 100G 80G 20G 80% /var/lib/kafka`);
    expect([result.stream.currentBytes, disksOf(result)]).toEqual([[80 * GIB], [[[99, 0]]]]);
  });

  test.each([
    ["/dev/sdb 100 30 60 34% /data", "the header of df"],
    ["Filesystem Inodes IUsed IFree IUse% Mounted on\n/dev/sdb 100 30 60 34% /data", "counts files"],
    [`${HEADER}/dev/sdb 100G 30G 6`, "a whole line of df"],
  ])("%j is refused", async (df, why) => {
    await expect(imported(df)).rejects.toThrow(why);
  });
});

describe("kafka-consumer-groups", () => {
  const table = (...rows) =>
    `GROUP TOPIC PARTITION CURRENT-OFFSET LOG-END-OFFSET LAG CONSUMER-ID\n${rows.join("\n")}\n`;

  test("a group that falls behind, or has stopped, keeps its own rate", async () => {
    const snapshot = (end, slow) =>
      table(`fast a 0 ${end} ${end} 0 c`, `slow one a 0 ${slow} ${end} 1 c`) +
      table(`gone a 0 50 ${end} 1 -`, `new a 0 - ${end} - c`);
    const { stream, data } = await imported(dated(0, snapshot(1000, 900)) + dated(100, snapshot(2000, 1400)));
    expect(rateOf(stream)).toBe(10);
    expect(data.streams[0].readers).toEqual([
      { name: "fast" },
      { name: "slow one", rate: "5/s", lag: 600 },
      { name: "gone", rate: "0/s", lag: 1950 },
    ]);
  });

  test("beside one snapshot of offsets it is no second one, unless its date is well after", async () => {
    const files = (seconds) => ({
      offsets: dated(0, "a:0:1000"),
      groups: dated(seconds, table("g a 0 7000 7000 0 c")),
    });
    expect(guessesOf(await imported(files(3), { intervalMs: 1000 }))).toContain("rate");
    expect(rateOf((await imported(files(600))).stream)).toBe(10);
  });

  test("its rows count the keys of __consumer_offsets", async () => {
    const { writer } = await imported({
      groups: table("g a 0 1 1 0 c", "g a 1 1 1 0 c"),
      du: "1M __consumer_offsets-0",
    });
    expect(writer.keys).toMatchObject({ pattern: "uniform", count: 3 });
  });
});

describe("a history of sizes", () => {
  const kept = described("a", [[1, 2]], "retention.ms=-1");
  const points = [
    [0, 1e9],
    [1000, 2e9],
  ];

  test.each([
    matrix(
      ["kafka-1:9404", "kafka-2:9404"].map((instance) => [
        { __name__: "kafka_log_log_size", topic: "a", partition: "0", instance },
        points,
      ]),
    ),
    matrix([[{ topic: "a" }, points.map(([at, bytes]) => [at, 2 * bytes])]]),
    matrix(["10.0.0.7:80", "10.0.0.9:80"].map((instance) => [{ topic: "a", instance }, points])),
    points
      .map(([at, bytes]) => dated(at, `jvm_up 1\nkafka_log_Log_Value{name="Size",topic="a",partition="0",} ${bytes}`))
      .join(""),
    '"Time","kafka_log_log_size{topic=""a"", partition=""0""}"\n2027-01-04 12:00:00,1 GB\n2027-01-04 12:16:40,2 GB',
    "Time,a\n2027-01-04 12:00:00,2 GB\n2027-01-04 12:16:40,4 GB",
  ])("%s gives the size and the growth", async (history) => {
    const result = await imported({ kept, history });
    expect([result.stream.currentBytes, result.data.streams[0].writers[0].rate]).toEqual([[2e9], "1MB/s"]);
  });

  test("with no other file, a column is of the topic or the partition in its title", async () => {
    const { data } = await imported("Time,a-0,a-1,users\n2027-01-13,1 GB,2 GB,9 GB\n2027-01-14,1 GB,2 GB,9 GB");
    expect(data.streams).toMatchObject([
      { name: "a", currentSize: [1e9, 2e9] },
      { name: "users", replicas: 3, currentSize: [3e9] },
    ]);
  });

  test("pods are the brokers, and a replica that has moved away is gone", async () => {
    const series = (pod, steps) => [{ topic: "a", partition: "0", pod }, range(steps).map((step) => [60 * step, 1e9])];
    const { data } = await imported(matrix([series("k-kafka-4", 9), series("k-kafka-5", 2), series("k-kafka-6", 9)]));
    expect([data.cluster.brokers, data.streams[0].placement]).toEqual([[4, 6], [[4, 6]]]);
  });

  test("a saw-tooth under a ceiling gives the rate by its rises", async () => {
    const teeth = range(200).map((step) => [60 * step, 5e9 + ((6e7 * step) % 1e9)]);
    const topics = described("a", [[1]], "retention.bytes=5000000000");
    expect(
      bytesPerSecond(await imported({ topics, history: matrix([[{ topic: "a", partition: "0" }, teeth]]) })),
    ).toBeCloseTo(1e6, -4);
  });

  test("weeks at the age bound give the growth of the rate, whatever the day of the week", async () => {
    const growthOf = async (gain) => {
      const days = range(30).map((day) => [
        DAY_S * day,
        1e11 * (1 + (gain * (day - 29)) / 30 + (day % 7 > 4 ? -0.3 : 0)),
      ]);
      const topics = described("a", [[1]], "retention.ms=86400000");
      return (await imported({ topics, history: matrix([[{ topic: "a" }, days]]) })).data.streams[0].writers[0].growth;
    };
    expect([await growthOf(0.2), await growthOf(0)]).toEqual(["20%/mo", undefined]);
  });

  test.each([
    ['kafka_server_replicamanager_leadercount{a="b"} 5', "none is kafka_log_log_size"],
    [matrix([]), "found nothing"],
    [matrix([[{ instance: "k-1" }, points]]), "is not the size of a topic"],
  ])("%s is refused", async (text, why) => {
    await expect(imported(text)).rejects.toThrow(why);
  });
});

describe("a size that the settings cannot explain", () => {
  /** Two partitions that each take a megabyte a second, and are kept for an hour. */
  const files = (first, second, config = "") => ({
    topics: described("a", [[1], [1]], `retention.ms=3600000,segment.bytes=100000000${config}`),
    offsets: [0, HOUR_S].map((at) => dated(at, `a:0:${1e9 + 1000 * at}\na:1:${1e9 + 1000 * at}`)).join(""),
    sample: `Dumping /d/a-0/0.log\n${batchLine(0, 1, 1000)}`,
    sizes: [first, second]
      .map((sizes, at) => (sizes ? dated(HOUR_S * at, logDirs({ 1: { "a-0": sizes[0], "a-1": sizes[1] } })) : ""))
      .join(""),
  });

  test.each([
    [[4e9, 4e9], [4e9, 4e9], "", []],
    [undefined, [4e9, 50e9], "", [{ kind: "removal", partition: 1 }]],
    [[50e9, 50e9], [53.6e9, 53.6e9], "", [{ kind: "removal" }]],
    [[4e9, 50e9], [4e9, 53.6e9], ",remote.storage.enable=true", [{ kind: "uploads", partition: 1 }]],
    [[4e9, 50e9], [4e9, 20e9], "", []],
  ])("from %j to %j%s gives the changes %j", async (first, second, config, changes) => {
    expect((await imported(files(first, second, config))).scenario.changes).toMatchObject(changes);
  });

  test("is held, if it was seen to hold", async () => {
    const { draft, notes } = await imported(files([50e9, 50e9], [50e9, 50e9]));
    expect(notes.join()).toMatch(/a-0 and a-1 hold 100 GB.*other settings/);
    expect((await run(draft, { set: { duration: "1d" } })).series.streams[0].logBytes.at(-1) / 100e9).toBeCloseTo(1, 1);
  });
});

test("an idle topic's data is as old as its sample says", async () => {
  const { draft } = await imported({
    topics: described("a", [[1]], "retention.ms=36000000,segment.bytes=1048576"),
    offsets: [5 * HOUR_S, 6 * HOUR_S].map((at) => dated(at, "a:0:10000")).join(""),
    sizes: dated(6 * HOUR_S, logDirs({ 1: { "a-0": 1e7 } })),
    sample: `Dumping /d/a-0/0.log\n${range(2)
      .map((at) => `${batchLine(at, 1, 1e5)}\n${recordLine(at, "k", "v".repeat(99_920))}`)
      .join("\n")}`,
  });
  const { series, warnings } = await run(draft, { set: { duration: "5h", sampleEvery: "10m" } });
  expect([series.streams[0].logBytes[23], series.streams[0].logBytes[25], warnings]).toEqual([1e7, 0, []]);
});

describe("a repartition topic", () => {
  const files = (first, second) => ({
    topics: described("app-x-repartition", [[1]], "retention.ms=-1,segment.bytes=52428800"),
    offsets: dated(0, "app-x-repartition:0:0") + dated(HOUR_S, "app-x-repartition:0:18000000"),
    sizes: [first, second]
      .map((bytes, at) => dated(HOUR_S * at, logDirs({ 1: { "app-x-repartition-0": bytes } })))
      .join(""),
  });

  test("that keeps all that is written is not taken to be purged", async () => {
    const { stream, notes } = await imported(files(1e8, 2e9));
    expect([stream.settings.removeAcknowledged, notes.join()]).toEqual([
      false,
      expect.stringContaining("may be stopped"),
    ]);
  });

  test("stays purged under other settings", async () => {
    const { draft } = await imported(files(7e7, 7e7), { diskBytesPerBroker: 1e11 });
    const set = { duration: "1d" };
    const changes = [{ at: "1h", stream: "app-x-repartition", config: { "segment.bytes": "10MB" } }];
    expect((await run(draft, { set: { ...set, changes } })).series.streams[0].logBytes.at(-1)).toBeLessThan(2e8);
    expect((await solve(draft, { for: "retention.ms", set })).result.verdicts[0].status).toBe("met");
  });
});

test("what --topic leaves out at its bound is otherBytes, and a guess if its rate is", async () => {
  const sizes = dated(100, logDirs({ 1: { "a-0": 1e9, "b-0": 5e9 } }));
  const files = { sizes, topics: described("b", [[1]], "retention.ms=1000000") };
  const offsets = dated(0, "b:0:9000000") + dated(100, "b:0:9500000");
  const [guessed, measured] = [
    await imported(files, { topics: ["a"] }),
    await imported({ ...files, offsets }, { topics: ["a"] }),
  ];
  expect([guessed.data.cluster, measured.data.cluster.assumed]).toMatchObject([
    { otherBytes: [5e9], assumed: ["otherBytes"] },
    undefined,
  ]);
});

test.each([
  ["is cleaned", {}, false],
  ["has a dead cleaner", { log: "[kafka-log-cleaner-thread-0]: Error due to" }, true],
  ["is uncleanable", { log: "Marking its partition (__consumer_offsets-0) as uncleanable" }, true],
  ["has no cleaner", { brokers: "log.cleaner.enable=false" }, true],
  ["is too large for its keys", { sizes: logDirs({ 1: { "a-0": 1e9, "__consumer_offsets-0": 400e9 } }) }, true],
])("a compacted topic that --topic leaves out and that %s stays a stream only if it grows", async (_, more, stays) => {
  const sizes = logDirs({ 1: { "a-0": 1e9, "__consumer_offsets-0": 1e8 } });
  const offsets = dated(0, "__consumer_offsets:0:9000000") + dated(100, "__consumer_offsets:0:9050000");
  const { scenario } = await imported({ sizes, offsets, ...more }, { topics: ["a"] });
  expect(scenario.streams.map(({ name }) => name)).toEqual(stays ? ["a", "__consumer_offsets"] : ["a"]);
});

test("df's blocks of 1GB are powers of 1000", async () => {
  const df = "Filesystem 1GB-blocks Used Available Use% Mounted on\nx 1000 400 600 40% /kafka";
  expect((await imported(df)).scenario.cluster.diskBytesPerBroker).toBe(1e12);
});

test.each([
  (size) => `Filesystem 1K-blocks Used Available Use% Mounted on\nx 9 ${size} 500 1% /kafka`,
  (size) => `Filesystem 1K-blocks Used Available Use% Mounted on\nx 9 500 ${size} 1% /kafka`,
  (size) => `${size} /var/lib/kafka`,
  (size) => `TOPIC PARTITION CURRENT-OFFSET LOG-END-OFFSET LAG\na 0 ${size} 9000000000 1`,
  (size) => `kafka_log_log_size{topic="a",partition="0"} ${size}`,
  (size) =>
    matrix([
      [
        { topic: "a", partition: "0" },
        [
          [0, 1],
          [60, size],
        ],
      ],
    ]),
  (size) => `time,a (KiB)\n2027-01-13,1\n2027-01-14,${size}`,
])("another size in %s gives another scenario", async (file) => {
  const sizes = fc.uniqueArray(fc.integer({ min: 1, max: 2e9 }), { minLength: 2, maxLength: 2 });
  const differs = fc.asyncProperty(sizes, async (two) => {
    const [one, other] = await Promise.all(two.map((size) => imported(file(size))));
    expect(one.data).not.toEqual(other.data);
  });
  await fc.assert(differs, { seed: 1, numRuns: 10 });
});
