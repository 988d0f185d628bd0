import { expect, test } from "vitest";
import { storedBytesPerRecord } from "../../../sim/writers/record-bytes.js";
import { cleanerPass, described, guessesOf, imported, logDirs, NOON_MS, rateOf, traceOf } from "./pastes.js";

const [MIB, GIB] = [2 ** 20, 2 ** 30];
const bytesPerSecond = ({ stream, writer }) => rateOf(stream) * storedBytesPerRecord(writer, 0, true);
const otherBytesOf = ({ scenario }) => scenario.cluster.brokers.map((broker) => broker.otherBytes);

test("kafka-log-dirs gives each partition's size and brokers", async () => {
  const { data } = await imported(logDirs({ 1: { "a-3-0": 900, "a-3-1": 100 }, 2: { "a-3-0": 890, "a-3-1": 100 } }));
  expect(data.streams[0]).toMatchObject({ name: "a-3", replicas: 2, currentSize: [900, 100], weights: [90, 10] });
});

test.each(["orders", "ord*", "o.*s", "orders|none"])(
  "what --topic %s leaves out stays on its broker",
  async (pattern) => {
    const result = await imported(logDirs({ 1: { "orders-0": 5, "users-0": 70 }, 2: { "users-1": 30 } }), {
      topics: [pattern],
    });
    expect(result.scenario.streams.map(({ name }) => name)).toEqual(["orders"]);
    expect(otherBytesOf(result)).toEqual([70, 30]);
  },
);

test("a replica on its way to another folder takes disk, and a failed disk is reported", async () => {
  const sizes = logDirs({ 1: { "orders-0": 50, "moving-0": 20 } }).replace(/"moving-0"(.*?)false/, '"orders-0"$1true');
  const result = await imported(sizes.replace('"error":null', '"error":"KafkaStorageException"'));
  expect([result.stream.currentBytes, otherBytesOf(result)]).toEqual([[50], [20]]);
  expect(result.notes.join()).toContain("has failed");
});

test.each([
  ["2,5G\t/d/kafka-logs-0/a-0/\n512M\t/d/kafka-logs-0/a-1\n4.0G\t/d/kafka-logs-0", [2.5 * GIB, 512 * MIB], GIB],
  ["2048 ./a-0\n1024 ./a-1\n1024 ./a-1.0f3a-delete\n4096 .", [2 * MIB, MIB], MIB],
  ["$ du -sbc *\n2000\ta-0\n1000\ta-1\n500\t__cluster_metadata-0\n3500\ttotal", [2000, 1000], 500],
  ["1M a-0/00.log\n1M a-0/07.log\n1M a-0/07.index\n...", [2 * MIB], MIB],
])("du output %j keeps the broker's total true", async (text, sizes, other) => {
  const result = await imported(text);
  expect([result.stream.currentBytes, otherBytesOf(result)]).toEqual([sizes, [other]]);
});

test("a du file is tied to the broker that holds its replicas, or to the one that is named", async () => {
  const files = { topics: described("a", [[1], [2]]), du: "1G a-1\n1G lost+found" };
  const others = async (options) =>
    (await imported({ ...files, more: "1G a-0\n3G old" }, options)).data.cluster.otherBytes;
  expect(await others()).toEqual([3 * GIB, GIB]);
  expect(await others({ brokerOfFile: { du: 1, more: 2 } })).toEqual([GIB, 3 * GIB]);
});

test("a partition on a broker that was not listed is like the others, and is marked as a guess", async () => {
  const result = await imported({ topics: described("a", [[1], [2]]), du: "1G a-1" });
  expect(result.stream.currentBytes).toEqual([GIB, GIB]);
  expect(guessesOf(result)).toContain("currentSize");
});

test("one size gives an assumed rate, and asks for a second snapshot", async () => {
  const result = await imported({
    topics: described("a", [[1]], "retention.ms=1000000"),
    sizes: logDirs({ 1: { "a-0": 5e9 } }),
  });
  expect(bytesPerSecond(result)).toBeCloseTo(5e6, -3);
  expect(guessesOf(result)).toEqual(["rate"]);
  expect(result.missing.flatMap(({ commands }) => commands).join()).toContain("kafka-get-offsets.sh");
});

test("two dated snapshots of offsets give the rate and the skew, in either order", async () => {
  const result = await imported({
    later: "2027-01-04T14:00:00+01:00\na:0:28000\na:1:9500",
    earlier: "Mon Jan  4 12:00:00 UTC 2027\na:0:1000\na:1:500",
  });
  expect([rateOf(result.stream), result.stream.weights]).toEqual([10, [75, 25]]);
  expect(guessesOf(result)).not.toContain("rate");
});

test("with a measured rate and no sample, a record's size is guessed from what the age bound keeps", async () => {
  const files = {
    first: "a:0:50000",
    second: "a:0:50010",
    topics: described("a", [[1]], "retention.ms=100000"),
    sizes: logDirs({ 1: { "a-0": 5e6 } }),
  };
  const result = await imported(files, { intervalMs: 1000 });
  expect(bytesPerSecond(result) / 50_000).toBeCloseTo(1, 2);
  expect(guessesOf(result)).toEqual(["rate.dailyMean", "valueSize"]);
});

test("undated snapshots need an interval", async () => {
  const files = { first: "a:0:0", second: "a:0:600" };
  expect((await imported(files)).notes.join()).toContain("--interval");
  expect(rateOf((await imported(files, { intervalMs: 60_000 })).stream)).toBe(10);
});

test("earliest and latest offsets are not two snapshots, but size a record", async () => {
  const offsets = "$ kafka-get-offsets.sh --time -2\na:0:4000\n$ kafka-get-offsets.sh \\\n --time -1\na:0:5000";
  const result = await imported({ offsets, sizes: logDirs({ 1: { "a-0": 500_000 } }) }, { intervalMs: 1000 });
  expect(guessesOf(result)).toContain("rate");
  expect(storedBytesPerRecord(result.writer, 0, true) / 500).toBeCloseTo(1, 1);
});

test("growth between sizes is the rate, plus at worst what aged out meanwhile", async () => {
  const sizes = {
    first: `${NOON_MS / 1000 - 1000}\n${logDirs({ 1: { "a-0": 9e9 } })}`,
    second: `${NOON_MS / 1000}\n${logDirs({ 1: { "a-0": 1e10 } })}`,
  };
  const kept = await imported({ ...sizes, topics: described("a", [[1]], "retention.ms=-1") });
  expect([kept.data.streams[0].writers[0].rate, kept.stream.currentBytes, kept.scenario.start.epochMs]).toEqual([
    "1MB/s",
    [1e10],
    NOON_MS,
  ]);
  const aged = await imported({ ...sizes, topics: described("a", [[1]], "retention.ms=20000000") });
  // What aged out is half a segment, so none need have gone.
  expect([aged.data.streams[0].writers[0].rate, guessesOf(aged)]).toEqual(["1MB/s", ["rate.dailyMean"]]);
  const fine = await imported({
    ...sizes,
    topics: described("a", [[1]], "retention.ms=20000000,segment.bytes=10000000"),
  });
  expect(fine.data.streams[0].writers[0].rate).toEqual({ low: "1MB/s", high: "1.5MB/s" });
});

test("two du files are two brokers, unless an interval makes them snapshots", async () => {
  const files = { first: "1G a-0", second: "2G a-0" };
  expect((await imported(files)).stream.placement).toEqual([[0, 1]]);
  expect((await imported(files, { intervalMs: 1000 })).stream.placement).toEqual([[0]]);
});

test.each([cleanerPass, cleanerPass.replace(/[.,](?=\d)/g, (mark) => (mark === "." ? "," : "."))])(
  "the cleaner's speed counts bytes indexed, read and written",
  async (log) => {
    const { cleaner } = (await imported(log)).scenario.cluster;
    expect(cleaner.bytesPerSecond / ((4000 * MIB) / 50)).toBeCloseTo(1, 3);
  },
);

test("a cleaner that died stays dead, unless the log shows a restart", async () => {
  const died = `${cleanerPass}[2027-01-04 13:00:00,000] ERROR [kafka-log-cleaner-thread-0]: Error due to (kafka.log.LogCleaner)\n`;
  expect((await imported(died)).scenario.changes).toMatchObject([{ atMs: 0, kind: "cleaner", running: false }]);
  expect((await imported(`${died}INFO [kafka-log-cleaner-thread-0]: Starting`)).scenario.changes).toEqual([]);
});

test("a compacted topic far larger than its sampled keys is not expected to shrink", async () => {
  const files = {
    topics: described("a", [[1]], "cleanup.policy=compact"),
    sizes: logDirs({ 1: { "a-0": 5e10 } }),
    trace: traceOf(5000, (row) => row % 10),
  };
  const dormant = await imported(files);
  expect(dormant.writer.keys.existing * storedBytesPerRecord(dormant.writer, 0, true)).toBeCloseTo(5e10, -3);
  const dead = await imported(files, { keyCount: 10 });
  expect(dead.scenario.changes).toMatchObject([{ kind: "uncleanable", uncleanable: true }]);
});

test("one bloated replica does not make the other brokers start full", async () => {
  const { stream } = await imported(logDirs({ 1: { "a-0": 9e9, "a-1": 1e9 }, 2: { "a-0": 1e9, "a-1": 1e9 } }));
  expect(stream.currentBytes).toEqual([[9e9, 1e9], 1e9]);
});

test("what is left out is a guess if two snapshots show it growing", async () => {
  const snapshot = (usersBytes) => logDirs({ 1: { "orders-0": 5e9, "users-0": usersBytes } });
  const assumed = async (laterBytes) =>
    (await imported({ first: snapshot(500e9), second: snapshot(laterBytes) }, { topics: ["orders"] })).data.cluster
      .assumed;
  expect([await assumed(550e9), await assumed(500e9)]).toEqual([["otherBytes"], undefined]);
});
