/** An hour between two snapshots shows neither the rest of the day nor, often, a removal. */
import { expect, test } from "vitest";
import { run } from "../../../index.js";
import { importFake, NOW_MS, written } from "./fake-cluster.js";
import { described, guessesOf, imported, logDirs, NOON_MS, rateOf } from "./pastes.js";

const [HOUR_S, DAY_S, WEEK_S] = [3600, 86_400, 604_800];
const RECORD_BYTES = 1000;
const WEEK = `retention.ms=${1000 * WEEK_S}`;

const dated = (seconds, text) => `${NOON_MS / 1000 + seconds}\n${text}`;
const sizes = (seconds, ...bytes) =>
  dated(seconds, logDirs({ 1: Object.fromEntries(bytes.map((each, at) => [`t-${at}`, each])) }));
const offsets = (seconds, time, offset) => dated(seconds, `$ kafka-get-offsets.sh --time ${time}\nt:0:${offset}\n`);

/** It holds so many records, and gains 100 a second while it is watched. */
function watched(config, { held, removed = 1e9, seconds = HOUR_S }) {
  const snapshot = (at, records) =>
    offsets(at, "earliest", removed) + offsets(at, "latest", removed + records) + sizes(at, records * RECORD_BYTES);
  return imported({
    topics: described("t", [[1]], config),
    first: snapshot(-seconds, held - 100 * seconds),
    second: snapshot(0, held),
  });
}

async function verdictsOf({ data }, limits, more) {
  const targets = limits.map((under) => ({ stream: "t", under }));
  return (await run({ ...data, targets, ...more })).verdicts;
}
const statusesOf = async (...asked) => (await verdictsOf(...asked)).map(({ status }) => status);

test("an hour's rate may be the day's lowest, which only a roomy limit bears", async () => {
  // A year at the measured rate comes to 3.2 TB.
  const [limits, young] = [["4TB", "8TB"], { held: 5e7, removed: 0 }];
  const hour = await watched("retention.ms=-1", young);
  const [tight, roomy] = await verdictsOf(hour, limits);
  expect([rateOf(hour.stream), tight.status, roomy.status]).toEqual([100, "uncertain", "met"]);
  expect(tight.doubts[0].message).toMatch(/measure and state \S+rate over a whole day/);
  expect(hour.text).toContain("sleep 86400");
  expect(await statusesOf(await watched("retention.ms=-1", { ...young, seconds: DAY_S }), limits)).toEqual([
    "met",
    "met",
  ]);
});

test("a log at its bound vouches for an hour's rate only if that explains it", async () => {
  const changes = [{ at: 0, stream: "t", config: { "retention.ms": "14d" } }];
  const holding = async (times) =>
    statusesOf(await watched(WEEK, { held: times * 100 * WEEK_S }), ["175GB"], { changes });
  expect([await holding(1), await holding(1.6)]).toEqual([["met"], ["uncertain"]]);
});

test.each([
  ["a week", 100 * WEEK_S * RECORD_BYTES, 100 * RECORD_BYTES],
  ["nearly two weeks, in two segments", 1.9 * WEEK_S * 500, 500],
])("two sizes with no removal between them do not double the rate of a log of %s", async (_name, bytes, perSecond) => {
  const result = await imported({
    topics: described("t", [[1]], WEEK),
    first: sizes(-HOUR_S, bytes - perSecond * HOUR_S),
    second: sizes(0, bytes),
  });
  const { series } = await run({ ...result.data, duration: "1d" });
  expect(series.streams[0].writtenBytes.at(-1) / DAY_S / perSecond).toBeCloseTo(1, 1);
  expect(guessesOf(result)).toEqual(["rate.dailyMean"]);
});

test("a gain of less than a segment does not show that removal is stuck, nor that it is not", async () => {
  const held = 3 * 100 * WEEK_S;
  const [hour, day] = [await watched(WEEK, { held }), await watched(WEEK, { held, seconds: DAY_S })];
  expect([hour.scenario.changes, day.scenario.changes]).toMatchObject([[], [{ kind: "removal", stuck: true }]]);
  expect([await statusesOf(hour, ["3TB"]), await statusesOf(day, ["3TB"])]).toEqual([["uncertain"], ["relapses"]]);
  const [{ doubts }] = await verdictsOf(hour, ["3TB"]);
  expect(doubts[0].message).toContain("whether streams.t loses old segments (import its size a day later too)");
});

test("snapshots a day apart settle the mean of a live topic that keeps only hours", async () => {
  const all = written(30 * HOUR_S * 1000, () => 0.5);
  const records = all.filter(({ timeMs }) => timeMs >= NOW_MS - 6 * HOUR_S * 1000);
  const topics = { t: { records, earliest: records[0].offset, config: { "retention.ms": 6 * HOUR_S * 1000 } } };
  const files = [-DAY_S, 0].map((seconds, at) => ({
    name: `offsets-${at}.txt`,
    chunks: [`${NOW_MS / 1000 + seconds}\n$ kafka-get-offsets.sh --time latest\nt:0:${all.length + seconds / 2}\n`],
  }));
  const imports = [await importFake(topics), await importFake(topics, { files })];
  expect(imports.map(({ text }) => text.includes("rate.dailyMean"))).toEqual([true, false]);
});

test("a busy partition that gains part of a segment is not stuck", async () => {
  const { scenario } = await imported({
    topics: described("t", [[1], [1], [1], [1]], "retention.ms=3600000"),
    first: sizes(-HOUR_S, 1e9, 1e9, 1e9, 8e9),
    second: sizes(0, 1e9, 1e9, 1e9, 8.9e9),
  });
  expect(scenario.changes).toEqual([]);
});

test.each([
  [0.92, 92],
  [0.97, 97],
  [0.995, Infinity],
  [1.05, Infinity],
])("a group that reads %d of an hour's writes has the rate %d", async (share, recordsPerSecond) => {
  const group = (seconds, read, end) =>
    dated(
      seconds,
      `GROUP TOPIC PARTITION CURRENT-OFFSET LOG-END-OFFSET LAG CONSUMER-ID HOST CLIENT-ID\ng t 0 ${read} ${end} ${end - read} c /h c\n`,
    );
  const { stream } = await imported({
    first: group(-HOUR_S, 1e6, 2e6),
    second: group(0, 1e6 + share * 100 * HOUR_S, 2e6 + 100 * HOUR_S),
  });
  expect(stream.readers).toMatchObject([{ recordsPerSecond }]);
});
