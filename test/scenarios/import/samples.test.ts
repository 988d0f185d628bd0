import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { meanSize } from "../../../sim/writers/sizes.js";
import {
  batchLine,
  described,
  guessesOf,
  imported,
  kcatLine,
  lines,
  NOON_MS,
  rateOf,
  recordLine,
  traceOf,
} from "./pastes.js";

const fixed = (bytes) => ({ kind: "fixed", bytes });
const VALUE = "v".repeat(50);
const keyOf = (row) => `secret-${row % 10}`;
const payloadOf = (row) => (row % 7 === 0 ? undefined : VALUE);
const ROWS = 700;

const sameRecords = {
  "kafka-dump-log": lines(
    ROWS,
    (row) => `${batchLine(row, 1, payloadOf(row) ? 126 : 76)}\n${recordLine(row, keyOf(row), payloadOf(row))}`,
  ),
  "kcat -J": `% Reached end of topic\n${lines(ROWS, (row) => `app | ${kcatLine(row, keyOf(row), payloadOf(row) ?? null)}`)}`,
  "kcat through jq": lines(ROWS, (row) =>
    JSON.stringify(JSON.parse(kcatLine(row, keyOf(row), payloadOf(row) ?? null)), null, 2),
  ),
  "the console consumer": `${lines(ROWS, (row) => `CreateTime:${NOON_MS + 1000 * row}\tPartition:0\tOffset:${row}\tNO_HEADERS\t${keyOf(row)}\t${payloadOf(row) ?? null}`)}Processed a total of 700 messages`,
  "a spreadsheet's trace": `\uFEFFExport\r\n\r\nTime MS;Key;Value Bytes\r\n${lines(ROWS, (row) => `"${1000 * row}";${keyOf(row)};${payloadOf(row)?.length ?? ""}\r`)}`,
};

test.each(Object.entries(sameRecords))("%s gives the rate, sizes, deletes and keys, but no key", async (_, sample) => {
  const { stream, writer, text } = await imported(sample);
  expect(stream.writers).toHaveLength(1);
  expect(rateOf(stream)).toBe(1);
  expect(writer).toMatchObject({
    keySize: fixed(8),
    valueSize: fixed(50),
    headerSize: fixed(0),
    deletes: 0.143,
    keys: { pattern: "uniform", count: 10 },
  });
  expect(text).not.toMatch(/secret|vvv/);
});

test("a gzipped sample is read like a plain one", async () => {
  const trace = traceOf(300, keyOf);
  expect((await imported({ sample: gzipSync(trace) })).text).toBe((await imported({ sample: trace })).text);
});

test("a dump gives batches, compression and transactions; markers are not records", async () => {
  const transaction = (index) => {
    const marker = `| offset: ${5 * index + 4} keySize: 4 valueSize: 6 sequence: -1 headerKeys: [] endTxnMarker: ${index % 10 ? "COMMIT" : "ABORT"} coordinatorEpoch: 0`;
    const records = lines(4, (row) => recordLine(5 * index + row, keyOf(row), VALUE));
    return `${batchLine(5 * index, 4, 61 + 132)}\n${records}${batchLine(5 * index + 4, 1, 78, "isTransactional: true isControl: true")}\n${marker}`;
  };
  const { writer, stream } = await imported(`Dumping /data/my-orders-0/000.log\n${lines(100, transaction)}`);
  expect(stream.name).toBe("my-orders");
  expect(writer).toMatchObject({
    batch: 4,
    compression: 2,
    keySize: fixed(8),
    keys: { count: 4 },
    transactions: { batches: 1, aborted: 0.1 },
  });
  expect(rateOf(stream)).toBeCloseTo(0.9 * 0.8, 2);
});

test.each([
  "offset: 7 position: 0 CreateTime: 1532433067157 isvalid: true keysize: 3 valuesize: 5 magic: 2 compresscodec: NONE headerKeys: [] key: abc payload: hello",
  "offset: 7 position: 0 isvalid: true payloadsize: 5 magic: 0 compresscodec: NoCompressionCodec crc: 59 keysize: 3",
])("an older dump is read: %s", async (line) => {
  expect((await imported(line)).writer).toMatchObject({ keySize: fixed(3), valueSize: fixed(5) });
});

test("a payload that looks like other output stays a payload", async () => {
  const payload = `x\n${recordLine(9999, "other", "y")}\nlog.retention.ms=1\nTopic: fake PartitionCount: 1 ReplicationFactor: 1\nend`;
  const { data, writer } = await imported(
    lines(300, (row) => `${batchLine(row, 1, 300)}\n${recordLine(row, "k payload: k", payload)}`),
  );
  expect([data.cluster.config, data.streams[0].name]).toEqual([undefined, "my-topic"]);
  expect(writer).toMatchObject({ keySize: fixed(12), valueSize: fixed(payload.length), keys: { count: 1 } });
});

test("a console value may go on over several lines", async () => {
  const value = '{\n  "retention.ms": 5\n}';
  expect((await imported(lines(3, (row) => `Offset:${row}\tk\t${value}`))).writer.valueSize).toEqual(
    fixed(value.length),
  );
});

test("binary keys that print alike do not pass for one key", async () => {
  const { writer, notes } = await imported(lines(9000, (row) => `Offset:${row}\t\0\0\uFFFD\t${VALUE}`));
  expect(writer.keys.pattern).toBe("fresh");
  expect(notes.join()).toContain("binary");
});

test("the same records in two files are not reuse", async () => {
  const sample = lines(9000, (row) => kcatLine(row, `k${row}`, VALUE));
  expect((await imported({ sample, again: sample })).stream.writers).toMatchObject([{ keys: { pattern: "fresh" } }]);
});

test("a sample of one partition is scaled to all of them", async () => {
  const sample = lines(ROWS, (row) => kcatLine(row, keyOf(row), VALUE, 2));
  const { stream, writer } = await imported({ sample, topics: described("orders", [[1], [1], [1], [1]]) });
  expect([rateOf(stream), writer.keys.count]).toEqual([4, 40]);
});

test("offsets give the rate of a segment that was already compacted", async () => {
  expect(rateOf((await imported(lines(200, (row) => kcatLine(10 * row, `k${row}`, VALUE)))).stream)).toBe(1);
});

test("one stray timestamp does not flatten the rate", async () => {
  const result = await imported(lines(200, (row) => kcatLine(row, "k", VALUE).replace(String(NOON_MS + 9000), "1000")));
  expect(rateOf(result.stream)).toBe(1);
  expect(guessesOf(result)).toContain("rate");
});

test("skewed value sizes keep their mean", async () => {
  const { writer } = await imported(lines(1000, (row) => kcatLine(row, null, "v".repeat(row % 10 ? 100 : 2100))));
  expect(meanSize(writer.valueSize) / 300).toBeCloseTo(1, 1);
  expect(writer.keys.pattern).toBe("none");
});

test("a sample that names no topic goes to the one that its file is named after", async () => {
  const topics = described("orders", [[1]]) + described("users", [[1]]);
  const { scenario } = await imported({ topics, "users.csv": traceOf(300, keyOf) });
  expect(scenario.streams.map(({ writers }) => writers[0].keys.pattern)).toEqual(["fresh", "uniform"]);
  await expect(imported({ topics, "sample.csv": traceOf(3, keyOf) })).rejects.toThrow("choose one with --topic");
});

test("the output of several commands may share one file", async () => {
  const { stream } = await imported(
    `${traceOf(300, keyOf)}${described("orders", [[1]], "retention.ms=5000")}log.segment.bytes=5000000`,
  );
  expect(stream).toMatchObject({
    name: "orders",
    settings: { ageBoundMs: 5000, segmentBytes: 5e6 },
    writers: [{ keys: { count: 10 } }],
  });
});
