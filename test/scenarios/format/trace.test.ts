import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { keyHash } from "../../../scenarios/format/murmur2.js";
import { DAY, problemsOf, resolve, scratchFile } from "./helpers.js";

const HEADER = "time_ms,key,value_bytes";

function replaying(texts, { stream, ...top } = {}) {
  const writers = [texts].flat().map((text) => ({ trace: scratchFile("trace.csv", text) }));
  return resolve({ stream: { writers, ...stream }, ...top });
}

function columnsOf(scenario, writer = 0) {
  const { trace } = scenario.streams[0].writers[writer];
  return Object.fromEntries(Object.entries(trace).map(([name, column]) => [name, [...column]]));
}

// What Kafka 4.4's Utils.toPositive(Utils.murmur2(key)) gives.
test.each([
  ["a", 584102524],
  ["21", 1173551340],
  ["abc", 479470107],
  ["user", 843406574],
  ["foobar", 1357151166],
  ["a-little-bit-long-string", 1161502112],
  ["\u00e9t\u00e9", 46290073],
])("the key %s hashes as in Kafka's producer", (key, hash) => {
  expect(keyHash(Buffer.from(key))).toBe(hash);
});

test("a trace gives its columns, gzipped or as a spreadsheet saves it", () => {
  const clean = "time_ms,key,value_bytes,partition,batch,timestamp_ms\n5,é,1000,1,a,\n6,,7,1,a,\n9,é,,0,b,-4\n";
  const saved =
    'Writes\r\nTime (ms);Key;Value Bytes;Partition;Batch;Timestamp_ms\r\n5;é;"1,000";1;a;\r\n;;;;;\r\n6;;7,0;1;a;\r\n9;é;;0;b;-4';
  for (const text of [clean, gzipSync(clean), saved]) {
    expect(columnsOf(replaying(text))).toEqual({
      timeMs: [5, 5, 9],
      timestampMs: [5, 6, -4],
      partition: [1, 1, 0],
      key: [0, -1, 1],
      keyBytes: [2, -1, 2],
      valueBytes: [1000, 7, -1],
      startsBatch: [1, 0, 1],
    });
  }
});

test("keys are placed by the partition count at their time", () => {
  const hash = keyHash(Buffer.from("foobar"));
  const scenario = replaying(`${HEADER}\n0,foobar,1\n${DAY},foobar,1`, { changes: [{ at: "1d", partitions: 7 }] });
  expect(columnsOf(scenario).partition).toEqual([hash % 2, hash % 7]);
  expect([scenario.engine, scenario.durationMs]).toEqual(["exact", DAY]);
});

test("a batch that spans partitions becomes one batch on each", () => {
  const scenario = replaying(`${HEADER},partition,batch\n0,a,1,1,x\n0,b,2,0,x\n0,c,3,1,x`);
  expect(columnsOf(scenario)).toMatchObject({ partition: [0, 1, 1], valueBytes: [2, 1, 3], startsBatch: [1, 1, 0] });
});

test("a stream's traces share their keys", () => {
  const scenario = replaying([`${HEADER}\n0,a,1\n1,b,1`, `${HEADER}\n0,b,1\n1,c,1`]);
  expect([columnsOf(scenario, 0).key, columnsOf(scenario, 1).key]).toEqual([
    [0, 1],
    [1, 2],
  ]);
});

test("a marker is a batch of its own", () => {
  const scenario = replaying(
    `${HEADER},partition,batch,producer,transaction\n0,a,1,0,x,p,data\n0,,,0,x,p,abort\n1,b,1,0,y,,`,
  );
  expect(columnsOf(scenario)).toMatchObject({ producer: [0, 0, -1], transaction: [1, 3, 0], startsBatch: [1, 1, 1] });
});

test("times from 1970 are counted from the start, and early rows are history", () => {
  const scenario = replaying(`${HEADER}\n${Date.UTC(2027, 0, 3)},a,1`, { start: "2027-01-04" });
  expect([columnsOf(scenario).timeMs, scenario.historyMs]).toEqual([[-DAY], DAY]);
});

const compactLater = { changes: [{ at: "1s", config: { "cleanup.policy": "compact" } }] };

test.each([
  [`${HEADER}\n0,,1\n\n1000,,1`, compactLater, 4, /no key/],
  [`${HEADER},batch\n0,a,1,x\n1,a,600000,y\n1,a,600000,y`, {}, 3, /max.message.bytes/],
  [`${HEADER},timestamp_ms\n0,a,1,3600000\n0,a,1,3600001`, {}, 3, /message.timestamp.after.max.ms/],
  [`${HEADER},partition\n0,a,1,2`, {}, 2, /no partition 2/],
  [`${HEADER}\n5,a,1\n4,a,1`, {}, 3, /sort the rows/],
  [`${HEADER}\n5,a,-1`, {}, 2, /nothing for a tombstone/],
  [`${HEADER}\n1799049600000,a,1`, {}, 2, /counts from 1970/],
  [`${HEADER},partiton\n0,a,1,0`, {}, 1, /did you mean "partition"/],
])("a row that cannot be written is named: case %#", (text, parts, line, message) => {
  expect(problemsOf(() => replaying(text, parts))).toMatchObject([
    { file: expect.stringMatching(/trace.csv$/), line, message: expect.stringMatching(message) },
  ]);
});

test("a gzip file that is broken off is refused", () => {
  expect(() => replaying(gzipSync(`${HEADER}\n0,a,1`).subarray(0, 20))).toThrow(/broken off/);
});
