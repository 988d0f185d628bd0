/** Situations that operators have reported: the product must give the value that they saw, and name its cause. */
import { max, mean, min, range } from "d3-array";
import { describe, expect, test } from "vitest";
import { draftOf } from "../scenarios/format/draft.js";
import { resolveScenario } from "../scenarios/format/resolve.js";
import { simulate } from "../sim/simulate.js";

const [MB, GB, MiB, GiB] = [1e6, 1e9, 2 ** 20, 2 ** 30];
const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];
const compact = { "cleanup.policy": "compact" };

/** Runs one stream, of one partition unless it says otherwise. */
function run(engine, { stream, target, ...scenario }) {
  const writers = stream.writers.map((writer) => ({
    keySize: "20B",
    valueSize: "100B",
    keys: { pattern: "fresh" },
    ...writer,
  }));
  const streams = [{ name: "topic", partitions: 1, replicas: 1, ...stream, writers }];
  const targets = target ? [{ name: "goal", stream: "topic", ...target }] : [];
  const result = simulate(resolveScenario(draftOf({ name: "field-case", engine, streams, targets, ...scenario })));
  const [series] = result.series.streams;
  const sampleAt = (timeMs) => result.series.timeMs.findIndex((sampleMs) => sampleMs >= timeMs);
  return {
    ...result,
    columns: series,
    at: (timeMs, column) => series[column][sampleAt(timeMs)],
    from: (timeMs, column) => series[column].slice(sampleAt(timeMs)),
    causes: result.verdicts[0]?.causes.map(({ code }) => code),
  };
}

const oneRecord = (atMs, writer = {}) => ({ rate: "1/s", from: `${atMs}ms`, until: `${atMs + 1000}ms`, ...writer });

describe.each(["forecast", "exact"])("in the %s engine", (engine) => {
  test("a byte ceiling is where the saw-tooth bottoms out", () => {
    const { from, causes } = run(engine, {
      duration: "10d",
      stream: {
        config: { "retention.bytes": "1GB", "segment.bytes": "512MB" },
        writers: [{ rate: "10000/day", valueSize: "100KB" }],
      },
      target: { under: "1.1GB", by: "2d" },
    });
    expect(min(from(2 * DAY, "logBytes"))).toBeGreaterThanOrEqual(GB);
    expect(min(from(2 * DAY, "logBytes"))).toBeLessThan(1.02 * GB);
    expect(max(from(2 * DAY, "peakLogBytes")) / GB).toBeCloseTo(1.5, 1);
    expect(causes[0]).toBe("ceiling-per-partition");
  });

  test.each([
    ["a week's writes", {}, 490 * GB, "within-age-bound"],
    ["the ceiling times the partitions", { "retention.bytes": "8GB" }, 192 * GB, "ceiling-per-partition"],
  ])("70 GB a day levels off at %s, plus up to a segment a partition", (_, ceiling, levelBytes, cause) => {
    const { from, causes } = run(engine, {
      duration: "14d",
      stream: {
        partitions: 24,
        config: { "retention.ms": "7d", ...ceiling },
        writers: [{ rate: "70GB/day", valueSize: "900KB" }],
      },
      target: { under: "10GB", by: "8d" },
    });
    expect(min(from(8 * DAY, "logBytes"))).toBeGreaterThanOrEqual(levelBytes);
    expect(max(from(8 * DAY, "peakLogBytes"))).toBeLessThanOrEqual(
      levelBytes + 24 * GiB + 70 * GB * ((5 * MINUTE) / DAY),
    );
    expect(causes[0]).toBe(cause);
  });

  test("a topic keyed by order number grows for ever, whatever its ceiling", () => {
    const { at, causes, warnings } = run(engine, {
      duration: "30d",
      stream: {
        config: { ...compact, "retention.bytes": "5MB", "segment.bytes": "1MiB" },
        writers: [{ rate: "10000/day" }],
      },
      target: { under: "10MB" },
    });
    expect(at(30 * DAY, "logBytes") / at(30 * DAY, "writtenBytes")).toBeCloseTo(1, 3);
    expect(at(30 * DAY, "logBytes")).toBeGreaterThan(50 * MB);
    expect(causes).toContain("keys-never-reused");
    expect(warnings.map(({ code }) => code)).toContain("ignored-setting");
  });

  test("a maximum lag removes nothing until one more record rolls the segment", () => {
    const { at, causes } = run(engine, {
      duration: "2h",
      sampleEvery: "1m",
      stream: {
        config: { ...compact, "max.compaction.lag.ms": "60s", "min.cleanable.dirty.ratio": 0.01 },
        writers: [{ rate: "10/s", until: "20s", keys: { pattern: "cycle", count: 3 } }, oneRecord(HOUR)],
      },
      target: { under: "5KB", by: "10m" },
    });
    expect(at(HOUR, "records")).toBe(200);
    expect(at(HOUR + MINUTE, "records")).toBe(3 + 1);
    expect(causes[0]).toBe("active-segment");
  });

  test("a quiet topic keeps its tombstones long after they expire", () => {
    const keys = { pattern: "cycle", count: 10_000, space: "users" };
    const { at, causes } = run(engine, {
      duration: "30d",
      stream: {
        config: { ...compact, "segment.ms": "30m", "delete.retention.ms": "1h" },
        writers: [
          { name: "values", rate: "100/s", until: "100s", keys },
          { name: "deletes", rate: "100/s", from: "100s", until: "200s", keys, deletes: "100%" },
          oneRecord(HOUR),
        ],
      },
      target: { under: "100KB", by: "7d" },
    });
    expect(at(30 * DAY, "passes")).toBe(1);
    expect(at(30 * DAY, "records")).toBe(10_000 + 1);
    expect(at(30 * DAY, "liveKeys")).toBe(1);
    expect(causes[0]).toBe("tombstones");
  });

  test("with the cleaner off, one partition of consumer offsets fills its broker while the mean looks fine", () => {
    const { series, verdicts, causes, at } = run(engine, {
      duration: "24d",
      cluster: { brokers: 10, diskPerBroker: "250MB" },
      stream: {
        partitions: 50,
        weights: range(50).map((partition) => (partition === 7 ? 1_000_000 : 1)),
        config: { ...compact, "segment.bytes": "10MB" },
        writers: [{ rate: "1/s", keys: { pattern: "cycle", count: 8 } }],
      },
      changes: [
        { at: "1d", cleaner: "stopped" },
        { at: "22d", cleaner: "running" },
      ],
    });
    const peaks = series.brokers.map(({ peakDiskBytes }) => max(peakDiskBytes));
    expect(max(peaks)).toBeGreaterThan(250 * MB);
    expect(mean(peaks)).toBeLessThan(50 * MB);
    expect(at(23 * DAY, "logBytes")).toBeLessThan(25 * MB);
    expect(verdicts[0].status).not.toMatch(/met|uncertain/);
    expect(causes[0]).toBe("cleaner-stopped");
  });

  test("nothing after an open transaction is cleaned, however dirty", () => {
    const { at, causes } = run(engine, {
      duration: "5d",
      stream: {
        config: { ...compact, "segment.bytes": "1MiB" },
        writers: [{ rate: "1/s", keys: { pattern: "uniform", count: 100 } }],
      },
      changes: [{ at: "1d", stream: "topic", transaction: "open" }],
      target: { under: "10MB" },
    });
    expect(at(DAY, "logBytes")).toBeLessThan(3 * MB);
    expect(at(5 * DAY, "records")).toBeGreaterThanOrEqual((4 * DAY) / 1000);
    expect(causes[0]).toBe("cleaner-stopped");
  });

  test("a timestamp far in the future holds its segment, and every one behind it, past the age bound", () => {
    const { at, causes } = run(engine, {
      duration: "10d",
      stream: {
        config: { "retention.ms": "48h", "segment.bytes": "1MiB", "message.timestamp.after.max.ms": -1 },
        writers: [{ rate: "0.2/s" }, oneRecord(3 * DAY, { clockSkew: "1y" })],
      },
      target: { under: "10MB" },
    });
    expect(at(3 * DAY, "oldestRecordMs")).toBeLessThan(2.5 * DAY);
    expect(at(10 * DAY, "oldestRecordMs")).toBeGreaterThan(6.9 * DAY);
    expect(at(10 * DAY, "records")).toBeGreaterThanOrEqual((0.2 * 7 * DAY) / 1000);
    expect(causes[0]).toBe("future-timestamps");
  });

  test("a backfill with old timestamps is gone at the next check", () => {
    const { at } = run(engine, {
      duration: "1h",
      sampleEvery: "1m",
      stream: {
        config: { "retention.ms": "7d" },
        writers: [{ rate: "100/s", from: "1m", until: "3m", clockSkew: "-6mo" }],
      },
    });
    expect([at(5 * MINUTE, "records"), at(5 * MINUTE, "lostKeys")]).toEqual([12_000, 0]);
    expect([at(6 * MINUTE, "records"), at(6 * MINUTE, "lostKeys")]).toEqual([0, 12_000]);
  });

  test("under both rules, a key written once loses its only value to the age bound", () => {
    const { at } = run(engine, {
      duration: "10d",
      stream: {
        config: { "cleanup.policy": "compact,delete", "retention.ms": "7d", "segment.ms": "1d" },
        writers: [oneRecord(0), oneRecord(5 * DAY)],
      },
    });
    expect([at(6 * DAY, "liveKeys"), at(6 * DAY, "lostKeys")]).toEqual([2, 0]);
    expect([at(10 * DAY, "liveKeys"), at(10 * DAY, "lostKeys")]).toEqual([1, 1]);
  });

  test("without sparse files, 50 empty partitions take 1,000 MiB of indexes", () => {
    const { at } = run(engine, {
      duration: "1h",
      cluster: { sparseFiles: false },
      stream: { partitions: 50, writers: [{ rate: "0/s" }] },
    });
    expect(at(HOUR, "logBytes")).toBe(0);
    expect(at(HOUR, "indexBytes") / MiB).toBeCloseTo(1000, 2);
  });

  test("12 keys leave several of 12 partitions empty, and give one several times its share", () => {
    const runs = range(1, 21).map((seed) => {
      const { series, verdicts, at } = run(engine, {
        seed,
        duration: "1h",
        cluster: { brokers: 12 },
        stream: { partitions: 12, writers: [{ rate: "1/s", keys: { pattern: "cycle", count: 12 } }] },
        target: { under: "1GB", scope: "partition", measure: "log" },
      });
      return {
        empty: series.brokers.filter(({ logBytes }) => logBytes.at(-1) === 0).length,
        largestShares: verdicts[0].worst / (at(HOUR, "logBytes") / 12),
      };
    });
    // Placed at random, 4.2 partitions stay empty on average, and the fullest has 2.9 keys.
    expect(Math.abs(mean(runs, ({ empty }) => empty) - 4.2)).toBeLessThan(0.8);
    expect(Math.abs(mean(runs, ({ largestShares }) => largestShares) - 2.9)).toBeLessThan(0.5);
  });
});

test("a pass over 15 million dirty keys covers 5,033,164 of them and rewrites the log from its start", () => {
  // Each key is written, cleaned, and written again while the cleaner is off. That is too much for the exact engine.
  const keys = { pattern: "cycle", count: 15_000_000 };
  const { columns, at, causes } = run("forecast", {
    history: "10h",
    duration: "6h",
    sampleEvery: "10s",
    cluster: { cleanerSpeed: "5MB/s" },
    stream: {
      config: { ...compact, "segment.bytes": "10MB", "min.cleanable.dirty.ratio": 0.01 },
      writers: [{ rate: "3M/h", until: "0s", batch: 100, keys }],
    },
    changes: [
      { at: "-5h", cleaner: "stopped" },
      { at: "1s", cleaner: "running" },
    ],
    target: { under: "2.5GB", by: "20m" },
  });
  const endOfPass = (pass) => columns.passes.indexOf(at(0, "passes") + pass);
  const removedBy = (pass) => columns.records[endOfPass(pass - 1)] - columns.records[endOfPass(pass)];
  // The first pass also maps what was left dirty of the first round.
  expect(removedBy(2) / 5_033_164).toBeCloseTo(1, 3);
  expect(columns.records[endOfPass(2)]).toBeGreaterThan(19_900_000);
  expect(causes).toContain("key-map-full");
});
