/** Streams of production size, whose year is too long to simulate whole. */
import { describe, expect, test } from "vitest";
import { reach } from "../../sim/engine/numbers.js";
import { judge, weighing } from "../../sim/simulate.js";
import { workHere } from "../../sim/simulation.js";
import { COMPACT, DAY, HOUR, meanOf, oneStream, run, scenarioOf } from "./support.js";

const verdictOf = (file, target) => judge(scenarioOf({ ...file, targets: [{ stream: "s", ...target }] })).verdicts[0];

test("segments that passes have emptied are merged, however many offsets they span", () => {
  const keys = { pattern: "zipf", count: 1.83e6, exponent: 0.6 };
  const writers = [{ rate: "1480/s", keySize: "36B", valueSize: "190B", batch: 16, keys }];
  const config = { ...COMPACT, "segment.bytes": "1GiB" };
  const result = run(oneStream({ duration: "200d", sampleEvery: "1d", stream: { partitions: 2 }, config, writers }));
  const meanFrom = (day) => meanOf(result, "segments", day * DAY, (day + 50) * DAY);
  expect(meanFrom(150)).toBeLessThan(meanFrom(50) + 1);
});

test("a busy log that only repeats itself is run on far enough to be met at twice its peak", () => {
  const file = oneStream({
    history: "11d",
    duration: "7d",
    stream: { partitions: 12 },
    config: { ...COMPACT, "segment.bytes": "50MiB" },
    writers: [{ rate: "6000/s", valueSize: "240B", batch: 1, keys: { pattern: "zipf", count: 1.8e6, exponent: 1 } }],
  });
  const { worst } = verdictOf(file, { under: 1 });
  expect(verdictOf(file, { under: Math.round(1.8 * worst) })).toMatchObject({ status: "met", doubts: [] });
});

describe("a cleaner that is behind for good still applies the age bound", () => {
  const file = oneStream({
    duration: "10d",
    cluster: { cleanerSpeed: "20MB/s", config: { "log.cleaner.dedupe.buffer.size": "4MiB" } },
    config: { "cleanup.policy": "compact,delete", "retention.ms": "3d", "segment.bytes": "100MiB", "segment.ms": "1h" },
    writers: [{ rate: "3000/s", valueSize: "80B", keys: { pattern: "uniform", count: 9e8 } }],
  });
  const longer = { ...file, duration: "40d", horizon: "40d" };

  test("so a size is settled without running on, and none is met that a longer run passes", () => {
    const { worst } = verdictOf(longer, { under: 1 });
    const roomy = { under: Math.round(1.4 * worst) };
    expect(verdictOf(file, roomy).status).toBe("met");
    for (const work of weighing(scenarioOf({ ...file, targets: [roomy] }))) {
      expect(work.scenario.durationMs).toBe(10 * DAY);
      workHere(work);
    }
    expect(verdictOf(file, { under: worst - 1 }).status).not.toBe("met");
  });

  test("and so is erasure", () => {
    const { worst } = verdictOf(longer, { eraseWithin: "1h" });
    expect(verdictOf(file, { eraseWithin: "5d" }).status).toBe("met");
    expect(verdictOf(file, { eraseWithin: `${worst - 1}ms` }).status).not.toBe("met");
  });
});

describe("a cleaner that falls ever further behind does not count as repeating itself", () => {
  const writers = [{ rate: "130/s", valueSize: "6800B", keys: { pattern: "uniform", count: 2e7 } }];
  const config = { ...COMPACT, "segment.bytes": "128MiB", "min.cleanable.dirty.ratio": 0.01 };

  test.each([
    ["with a full key map", { cleanerSpeed: "2MB/s" }],
    ["with too little speed", { cleanerSpeed: "0.8MB/s", config: { "log.cleaner.dedupe.buffer.size": "1GiB" } }],
    ["beside idle threads", { cleanerSpeed: "2MB/s", config: { "log.cleaner.threads": 16 } }],
    [
      "beside idle threads, with room for every key",
      { cleanerSpeed: "0.8MB/s", config: { "log.cleaner.threads": 16, "log.cleaner.dedupe.buffer.size": "16GiB" } },
    ],
  ])("%s", (_name, cluster) => {
    const file = oneStream({ history: "5d", duration: "20d", cluster, config, writers });
    const { worst } = verdictOf({ ...file, duration: "365d" }, { under: 1 });
    expect(verdictOf(file, { under: Math.round(0.95 * worst) }).status).toBe("relapses");
  });
});

test("erasure allows for every partition's pass falling due at once, on logs that have grown for a year", () => {
  const file = oneStream({
    history: "45d",
    duration: "47d",
    cluster: { cleanerSpeed: "2MB/s" },
    stream: { partitions: 32 },
    config: { ...COMPACT, "segment.bytes": "1GiB", "max.compaction.lag.ms": "7d" },
    writers: [
      {
        rate: "1.8/s",
        valueSize: "14KB",
        batch: 1,
        keys: { pattern: "lifecycle", writes: 2, lifetime: "3d", deleted: 0 },
      },
    ],
  });
  const { worst } = verdictOf({ ...file, duration: "365d" }, { eraseWithin: "1h" });
  expect(verdictOf(file, { eraseWithin: `${worst - 1}ms` }).status).toBe("relapses");
});

test("a reader that stays so many records behind lags longest in the trough, though nothing happens then", () => {
  const file = oneStream({
    duration: "3d",
    history: "1d",
    config: { "retention.ms": -1, "segment.bytes": "1GiB" },
    writers: [{ dailySwing: 0.5 }],
    stream: { partitions: 3, readers: [{ name: "r", lag: 3000 }] },
  });
  const [{ peakLagMs }] = judge(scenarioOf(file)).streams[0].readers;
  expect(peakLagMs / (HOUR / 6)).toBeCloseTo(1, 1);
});

test.each([
  ["a straight line", (x) => 3 * x, 3],
  ["a wave on a line", (x) => x - 0.8e7 * Math.sin(x / 1e7), 30],
  ["a curve that levels off", (x) => -1e7 * Math.expm1(-x / 1e5), 50],
  ["a curve that overflows", (x) => Math.exp(x / 1e3), 100],
  ["a step", (x) => (x < 12_345_678 ? 0 : 2e6), 100],
])("a search finds where %s reaches a value, in few steps", (_name, rising, mostSteps) => {
  let steps = 0;
  const x = reach((at) => ++steps && rising(at), 1e6, 1, 0, 1e12);
  expect(rising(x)).toBeGreaterThanOrEqual(1e6 - 1);
  expect(rising(x - 0.5)).toBeLessThanOrEqual(1e6 + 1);
  expect(steps).toBeLessThanOrEqual(mostSteps);
});
