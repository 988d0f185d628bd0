import { expect, test } from "vitest";
import { draftOf } from "../../../scenarios/format/draft.js";
import { TypedScenario } from "../../../scenarios/format/resolve.js";
import { DAY, plan, refusalsOf, resolve } from "./helpers.js";

const range = (low, high) => ({ low, high });
const doubted = ({ assumptions }) => assumptions.filter(({ unbounded }) => unbounded).map(({ path }) => path);
const [size, replay] = [{ under: "1TB" }, { replayAtLeast: "1d" }];

test("a plain run takes the end that leaves more bytes", () => {
  const scenario = resolve({
    cluster: { cleanerSpeed: range("10MB/s", "90MB/s") },
    writer: {
      rate: range("1/s", "9/s"),
      valueSize: { median: range(100, 200), p99: 900 },
      keys: { pattern: "zipf", count: range("1k", "5k"), exponent: range(0.3, 0.9) },
      batch: range(2, 8),
      compression: range(2, 4),
    },
    targets: [{ under: range("1TB", "2TB") }],
  });
  expect(scenario.streams[0].writers[0]).toMatchObject({
    rate: [{ recordsPerSecond: 9 }],
    valueSize: { median: 200 },
    keys: { count: 5000, exponent: 0.3 },
    batch: 2,
    compression: 2,
  });
  expect([scenario.cluster.cleaner.bytesPerSecond, scenario.targets[0].limitBytes]).toEqual([10e6, 1e12]);
  expect(doubted(scenario)).toEqual([]);
});

test("the worse end follows the targets, and is in doubt where they disagree", () => {
  const stream = { config: { "retention.ms": range("2d", "5d") } };
  const runs = [[size], [replay], [size, replay]].map((targets) => resolve({ stream, targets }));
  expect(runs.map(({ streams }) => streams[0].settings.ageBoundMs / DAY)).toEqual([5, 2, 5]);
  expect(runs.map(doubted)).toEqual([[], [], ["streams.orders.config.retention.ms"]]);
});

test("a later change is only sure to be worse if it removes more", () => {
  const changing = (bound) =>
    resolve({ targets: [size], changes: [{ at: range("1d", "2d"), config: { "retention.ms": bound } }] });
  expect(changing("1d").changes[0].atMs).toBe(2 * DAY);
  expect([doubted(changing("1d")), doubted(changing("30d"))]).toEqual([[], ["changes.0.at"]]);
});

test("a study chooses within each range, and whole fields are rounded", () => {
  const parts = { stream: { partitions: range(2, 5) } };
  expect(new TypedScenario(draftOf(plan(parts))).resolved().ranges).toEqual([
    {
      path: "streams.orders.partitions",
      place: ["streams", 0, "partitions"],
      low: 2,
      high: 5,
      worse: 5,
      worseForKeys: 5,
    },
  ]);
  expect(resolve(parts, { choose: () => 3.4 }).streams[0].placement).toHaveLength(3);
});

test.each([
  [range("9/s", "1/s"), /backwards/],
  [range("1/s", "1GB/day"), /mixes records and bytes/],
  [{ low: "1/s" }, /low and high/],
])("the range %o is refused", (rate, message) => {
  expect(refusalsOf({ writer: { rate } })).toEqual([expect.stringMatching(message)]);
});
