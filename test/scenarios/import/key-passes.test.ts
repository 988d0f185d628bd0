import { range, sum } from "d3-array";
import { expect, test } from "vitest";
import { draftOf } from "../../../scenarios/format/draft.js";
import { resolveScenario } from "../../../scenarios/format/resolve.js";
import { distinctKeys } from "../../../scenarios/import/fit/key-mix.js";
import { simulate } from "../../../sim/simulate.js";
import { storedBytesPerRecord } from "../../../sim/writers/record-bytes.js";
import { compactedLog, RECORD_BYTES, zipf } from "./compacted-log.js";
import { batchLine, described, guessesOf, imported, lines, logDirs, rateOf, recordLine } from "./pastes.js";

const [PAST, AHEAD] = [25_500, 50_000];

const PATTERNS = {
  zipf: () => zipf(40_000, 0.9),
  uniform: () => zipf(8000, 0),
  cycle: () => (offset) => offset % 5000,
  "partly fresh":
    (old = zipf(3000, 0.5)) =>
    (offset) =>
      offset % 5 === 0 ? 1e6 + offset : old(),
  "short-lived": () => (offset) => Math.floor(offset / 8) + 100 * (offset % 8),
  "bulk-loaded":
    (hot = zipf(500, 0)) =>
    (offset) =>
      offset < 9000 ? offset : hot(),
};

function liveKeysAhead({ data }) {
  const { series } = simulate(resolveScenario(draftOf({ ...data, duration: `${AHEAD}s` })));
  return series.streams[0].liveKeys.at(-1);
}

async function forecastOverTruth(pattern, without) {
  const files = compactedLog(PAST, PATTERNS[pattern]());
  delete files[without];
  return liveKeysAhead(await imported(files)) / new Set(range(PAST + AHEAD).map(PATTERNS[pattern]())).size;
}

test.each(Object.keys(PATTERNS))("%s keys are forecast from a sample and the cleaner's log", async (pattern) => {
  expect(Math.abs((await forecastOverTruth(pattern)) - 1)).toBeLessThan(0.15);
});

test.each(Object.keys(PATTERNS))("%s keys are forecast from the cleaner's log alone", async (pattern) => {
  const ratio = await forecastOverTruth(pattern, "sample");
  expect(ratio).toBeGreaterThan(0.85);
  // The last pass took in the end of the bulk load, and only a sample shows that it has ended.
  expect(ratio).toBeLessThan(pattern === "bulk-loaded" ? 2 : 1.15);
});

test("the offsets that a pass took out of a sample count as reuse", async () => {
  const { cleaner, ...files } = compactedLog(PAST, zipf(3000, 0));
  expect(Math.abs(liveKeysAhead(await imported(files)) / 3000 - 1)).toBeLessThan(0.1);
});

test("a stretch cut out between two files is not taken for reuse", async () => {
  const { cleaner, sample, ...files } = compactedLog(9000, (offset) => offset);
  const rows = sample.split("\n");
  const cut = [...rows.slice(0, 4001), rows[0], ...rows.slice(14_001)].join("\n");
  expect(liveKeysAhead(await imported({ ...files, cut })) / (9000 + AHEAD)).toBeCloseTo(1, 1);
});

test("the same passes from every replica's cleaner count once", async () => {
  const files = compactedLog(PAST, PATTERNS.zipf());
  const [once, twice] = [await imported(files), await imported({ ...files, again: files.cleaner })];
  expect(twice.stream.writers).toEqual(once.stream.writers);
});

test("what passes cannot tell from fresh keys has its likeliest count, as a guess", async () => {
  const { data } = await imported(compactedLog(PAST, PATTERNS.zipf()));
  expect(data.streams[0].writers.at(-1)).toMatchObject({
    name: "perhaps-fresh-keys",
    assumed: ["rate.dailyMean", "keys"],
  });
});

/** Against the truth, so many records ahead. `worse` takes guessed keys as fresh, as a verdict does. */
async function keysOverTruth(pool, freshShare, records, worse = false) {
  const old = zipf(pool.count, pool.exponent);
  const keyAt = (offset) => ((offset * Math.SQRT2) % 1 < freshShare ? 2e6 + offset : old());
  const { stream } = await imported(compactedLog(PAST, keyAt));
  const forecast = sum(stream.writers, ({ name, keys, rate }) => {
    const own = records * rate[0].recordsPerSecond;
    const isFresh = keys.pattern === "fresh" || (worse && name === "perhaps-fresh-keys");
    return isFresh ? own : distinctKeys({ pool: keys, freshShare: 0 }, own);
  });
  return forecast / distinctKeys({ pool: { pattern: "zipf", ...pool }, freshShare }, records);
}

test.each([
  { count: 20_000, exponent: 0 },
  { count: 60_000, exponent: 0.7 },
])("the tail of $count keys is not taken for fresh ones, near or far", async (pool) => {
  for (const reach of [4, 30]) expect(Math.abs((await keysOverTruth(pool, 0, reach * PAST)) - 1)).toBeLessThan(0.08);
});

test("fresh keys that pass for a tail are within the worse end of its guess", async () => {
  expect(await keysOverTruth({ count: 20_000, exponent: 0 }, 0.1, 30 * PAST, true)).toBeGreaterThan(1);
});

test("a transaction's marker is neither a record nor a new key", async () => {
  const files = compactedLog(PAST, () => 1);
  // Every other offset is a marker, and no pass has removed one yet.
  const transaction = (at) =>
    `${batchLine(2 * at, 1, RECORD_BYTES)}\n${recordLine(2 * at, `key-${at % 100}`, "v".repeat(100))}
${batchLine(2 * at + 1, 1, 78, "isTransactional: true isControl: true")}`;
  const cleaner = lines(4, (at) => {
    const [from, to] = [6000 * at, 6000 * (at + 1)];
    return `Log cleaner thread 0 cleaned log t-0 (dirty section = [${from}, ${to}])
1.0 MB of log processed in 0.1 seconds\nIndexed 1.0 MB
Start size: 1.0 MB (${(at && 100) + from / 2 + 6000} messages)\nEnd size: 0.5 MB (${100 + to / 2} messages)`;
  });
  const result = await imported({ ...files, cleaner, sample: `Dumping /d/t-0/0.log\n${lines(1000, transaction)}` });
  expect(rateOf(result.stream)).toBeCloseTo(0.5, 2);
  expect(liveKeysAhead(result) / 100).toBeCloseTo(1, 1);
});

test("keys in mid-life count once, however many pieces the sample has", async () => {
  const keyAt = (offset) => 1000 + Math.floor(offset / 3) - 100 * (offset % 3);
  const { sample, ...files } = compactedLog(7900, keyAt);
  const piece = (from) =>
    `Dumping /d/t-0/${from}.log\n${lines(1800, (at) => `${batchLine(from + at, 1, RECORD_BYTES)}\n${recordLine(from + at, `${keyAt(from + at)}`, "v".repeat(100))}`)}`;
  const { writer } = await imported({ ...files, one: piece(6000), two: piece(9000), three: piece(12_000) });
  expect(writer.keys.count).toBeLessThan(300);
});

test("keys that end in a tombstone do not pile up", async () => {
  const keyAt = (offset) => (offset % 4 === 3 ? -1 : 1) * (1000 + Math.floor(offset / 4) - 50 * (offset % 4));
  expect(liveKeysAhead(await imported(compactedLog(PAST, keyAt)))).toBeLessThan(1500);
});

test("with no sample, a compacted topic's records are sized by its offsets", async () => {
  const { cleaner, sample, ...files } = compactedLog(PAST, (offset) => offset);
  const result = await imported(files);
  expect(storedBytesPerRecord(result.writer, 0, true)).toBeCloseTo(RECORD_BYTES, -1);
  expect([result.writer.keys.pattern, guessesOf(result)]).toEqual(["fresh", ["rate.dailyMean", "keys", "valueSize"]]);
});

test("with no sample, new keys come no faster than the log has kept them", async () => {
  const { stream } = await imported(
    {
      topics: described("t", [[0]], "cleanup.policy=compact"),
      first: "t:0:999999000",
      second: "t:0:1000000000",
      sizes: logDirs({ 0: { "t-0": 1e9 } }),
    },
    { intervalMs: 1000 },
  );
  const fresh = stream.writers.filter(({ keys }) => keys.pattern === "fresh");
  expect(sum(fresh, ({ rate }) => rate[0].recordsPerSecond)).toBeCloseTo(0.92, 1);
});

test("dormant keys are spread over the partitions, whatever the stated weights leave over", () => {
  const writers = [{ rate: "1/s", valueSize: 400, keys: { pattern: "uniform", count: 2007, existing: 15_000 } }];
  const stream = { name: "t", partitions: 3, replicas: 1, weights: [34, 32.9, 33], currentSize: [3e6, 3e6, 3e6] };
  const streams = [{ ...stream, config: { "cleanup.policy": "compact" }, writers }];
  expect(liveKeysAhead({ data: { streams } }) / 15_000).toBeCloseTo(1, 1);
});

test("fresh keys that began after the last pass are believed over it", async () => {
  const { cleaner } = compactedLog(20_000, zipf(100, 0));
  const files = compactedLog(21_900, (offset) => (offset < 20_000 ? offset % 100 : offset));
  expect(liveKeysAhead(await imported({ ...files, cleaner }))).toBeGreaterThan(0.9 * AHEAD);
});

test("keys that only passes have counted may be dormant, so an age bound is not called harmless", async () => {
  const { sample, ...files } = compactedLog(PAST, PATTERNS.cycle());
  const result = await imported(files);
  expect([result.writer.keys, guessesOf(result)]).toMatchObject([
    { count: 1000, existing: 5000 },
    ["rate.dailyMean", "keys.count"],
  ]);
});

test("a later cleaned segment, from another replica, does not raise the share of tombstones", async () => {
  const keyAt = (offset) => (offset % 2 ? -1 : 1) * (1 + Math.floor(offset / 2));
  const { stream } = await imported({ ...compactedLog(3000, keyAt), later: compactedLog(8100, keyAt).sample });
  expect(sum(stream.writers, ({ rate, deletes }) => rate[0].recordsPerSecond * deletes)).toBeCloseTo(0.5, 1);
});
