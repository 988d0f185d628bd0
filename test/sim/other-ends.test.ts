import { expect, test } from "vitest";
import { runText, run as study } from "../../index.js";
import { draftOf } from "../../scenarios/format/draft.js";
import { TypedScenario } from "../../scenarios/format/resolve.js";
import { judge } from "../../sim/simulate.js";
import { COMPACT, DAY, oneStream, run, scenarioOf } from "./support.js";

const SPAN = { history: "20d", duration: "25d", horizon: "25d", sampleEvery: "1d" };
const BOTH = { "cleanup.policy": "compact,delete", "retention.ms": "10d", "segment.bytes": "200MB" };
const SLOW = { rate: "2/s", valueSize: 1000, keySize: 36, batch: 1 };
const two = (fields) => ({ ...SPAN, ...fields, stream: { partitions: 2, ...fields.stream } });

const fastCleaner = (cleanerSpeed) =>
  two({
    cluster: { cleanerSpeed },
    config: { ...BOTH, "max.compaction.lag.ms": "3d", "min.compaction.lag.ms": "1d" },
    writers: [{ ...SLOW, keys: { pattern: "hot", count: "2M", hotKeys: 0.1, hotWrites: 0.9 } }],
    stream: { currentSize: "5GB" },
    targets: [{ stream: "s", under: "6.8GB" }],
  });

test.each([
  ["cleanerSpeed", "1MB/s", "100MB/s", fastCleaner],
  [
    "from",
    "-15d",
    "8d",
    (from) => ({
      ...SPAN,
      config: { ...COMPACT, "segment.bytes": "500MB", "segment.ms": "1d", "max.compaction.lag.ms": "3d" },
      writers: [{ ...SLOW, rate: "10/s", from, keys: { pattern: "lifecycle", writes: 4, lifetime: "2d", deleted: 1 } }],
      stream: { currentSize: "1GB" },
      targets: [{ stream: "s", under: "4GB", by: "5d" }],
    }),
  ],
  [
    "count",
    "200k",
    "2M",
    (count) =>
      two({
        config: BOTH,
        writers: [{ ...SLOW, keys: { pattern: "cycle", count } }],
        targets: [{ stream: "s", eraseWithin: "2d" }],
      }),
  ],
  [
    "min.cleanable.dirty.ratio",
    0.1,
    0.8,
    (ratio) =>
      two({
        config: {
          ...BOTH,
          "segment.bytes": "500MB",
          "segment.ms": "1d",
          "retention.ms": "3d",
          "min.cleanable.dirty.ratio": ratio,
        },
        writers: [
          {
            ...SLOW,
            rate: "10/s",
            valueSize: 200,
            keys: { pattern: "lifecycle", writes: 4, lifetime: "2d", deleted: 0.5 },
          },
        ],
        targets: [{ stream: "s", under: "2.2GB" }],
      }),
  ],
  [
    "rate",
    "2/s",
    "10/s",
    (rate) => ({
      ...SPAN,
      config: { "segment.bytes": "500MB", "retention.ms": "10d" },
      writers: [{ ...SLOW, rate, keys: { pattern: "cycle", count: "2M" } }],
      targets: [{ stream: "s", eraseWithin: "7d", by: "1d" }],
    }),
  ],
  [
    "by",
    "1d",
    "20d",
    (by) => ({
      config: { "segment.bytes": "100MB", "retention.ms": -1 },
      writers: [{ rate: "1GB/day" }],
      duration: "25d",
      targets: [{ stream: "s", under: "40GB", by }],
    }),
  ],
])("a target that fails at one end of %s is not met", (field, low, high, fields) => {
  const [atLow, atHigh, ranged] = [low, high, { low, high }].map((value) => run(oneStream(fields(value))).verdicts[0]);
  expect([atLow.status, atHigh.status].sort()).toEqual(["met", expect.stringMatching(/relapses|missed/)]);
  expect(ranged.status).toBe("uncertain");
  expect(ranged.doubts[0].message).toMatch(new RegExp(`other end of \\S*${field}, it comes to`));
});

test("a range that gets better does not hide one that gets worse", () => {
  const file = fastCleaner({ low: "1MB/s", high: "100MB/s" });
  file.stream.currentSize = { low: "1GB", high: "5GB" };
  expect(run(oneStream(file)).verdicts[0].status).toBe("uncertain");
});

test("roomy targets are met at both ends", () => {
  const file = oneStream({
    config: COMPACT,
    cluster: { cleanerSpeed: { low: "1MB/s", high: "100MB/s" } },
    writers: [{ keys: { pattern: "uniform", count: { low: "10k", high: "30k" } }, deletes: { low: 0, high: 0.1 } }],
    horizon: "6d",
    targets: [{ under: "1GB" }, { eraseWithin: "2d" }],
  });
  expect(run(file).verdicts.map(({ status }) => status)).toEqual(["met", "met"]);
});

test("the other end is tried with a study's edit, and in a copy for another thread", () => {
  const file = oneStream(fastCleaner({ low: "1MB/s", high: "100MB/s" }));
  const typed = new TypedScenario(draftOf(file));
  const statusWith = (edit) => judge(structuredClone(typed.resolved(edit).scenario)).verdicts[0].status;
  const changes = [{ at: -DAY, config: [["cleanup.policy", "delete"]] }];
  expect(statusWith({ cluster: { ...typed.fields.cluster, sparseFiles: true } })).toBe("uncertain");
  expect(typed.resolved({ changes }).scenario.otherEnds.all[0].scenario.changes).toHaveLength(1);
});

test("an end that is refused is a doubt that says why", () => {
  const file = oneStream({ writers: [{ from: { low: 0, high: "9h" }, until: "8h" }], targets: [{ under: "1GB" }] });
  expect(run(file).verdicts[0].doubts[0].message).toMatch(/refused: until is not after from/);
});

test("a range of rates is resolved once, unless a change may do harm", () => {
  const file = oneStream({ writers: [{ rate: { low: "1/s", high: "9/s" } }], targets: [{ under: "1GB" }] });
  const { otherEnds, rangedWriters } = scenarioOf(file);
  expect([otherEnds, rangedWriters]).toEqual([undefined, undefined]);
  const changed = scenarioOf({ ...file, changes: [{ at: "1h", config: { "retention.ms": "1h" } }] });
  expect(changed.rangedWriters.losingKeys[0][0].rate[0].recordsPerSecond).toBe(1);
});

test("a scenario that was edited after it was read is not doubted for what it was", () => {
  const file = oneStream({ writers: [{ valueSize: { low: "900B", high: "1KB" } }], targets: [{ under: "1GB" }] });
  const scenario = scenarioOf(file);
  scenario.streams[0].writers[0].rate[0].recordsPerSecond /= 100;
  expect(judge(scenario).verdicts[0]).toMatchObject({ status: "met", doubts: [] });
});

test("the run is not called the worst case where the other end is worse", async () => {
  const textOf = async (under) => {
    const file = { ...fastCleaner({ low: "1MB/s", high: "100MB/s" }), targets: [{ stream: "s", under }] };
    return runText(await study(oneStream(file)), { colour: false, width: 400 });
  };
  expect([await textOf("6.8GB"), await textOf("1TB")].map((text) => text.includes("worst case"))).toEqual([
    false,
    true,
  ]);
});
