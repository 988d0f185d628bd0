/** Erasure and kept keys, where the moment at which a segment closes or a pass starts decides. */
import { max, range } from "d3-array";
import { expect, test } from "vitest";
import { judge, validate } from "../../index.js";
import { leastRecordsIn, recordsCurve } from "../../sim/writers/rate.js";
import { COMPACT, DAY, HOUR, oneStream, scenarioOf } from "./support.js";

const verdictOf = (name, overrides?) => judge(validate(`test/fixtures/verdicts/${name}.json`, overrides)).verdicts[0];
const exactly = (name) => [1, 2, 3].map((seed) => verdictOf(name, { engine: "exact", seed }));

test.each(["erase-between-bursts", "erase-of-cycling-keys", "erase-with-every-segment", "erase-by-a-sure-pass"])(
  "%s: a wait that chance cannot lengthen much is met with a quarter to spare",
  (name) => {
    const { status, limit } = verdictOf(name);
    expect(status).toBe("met");
    expect(limit / max(exactly(name), ({ worst }) => worst)).toBeLessThan(1.26);
  },
);

test.each([0, 1])("a dirty ratio of %i leaves the wait for a maximum lag a figure", (ratio) => {
  const config = { ...COMPACT, "min.cleanable.dirty.ratio": ratio, "max.compaction.lag.ms": "3h" };
  const within = (eraseWithin) => judge(scenarioOf(oneStream({ config, targets: [{ stream: "s", eraseWithin }] })));
  const [{ worst }] = within("1d").verdicts;
  expect([`${Math.round(1.01 * worst)}ms`, "1d"].map((limit) => within(limit).verdicts[0].status)).toEqual([
    "uncertain",
    "met",
  ]);
});

test.each([
  ["a daily swing", { dailySwing: 0.8 }],
  ["bursts", { burst: { every: "6h", lasts: "1h", rate: "50/s" } }],
])("the fewest records in a stretch are those of the leanest one, with %s", (_name, shape) => {
  const [writer] = scenarioOf(oneStream({ writers: [{ rate: "10/s", ...shape }] })).streams[0].writers;
  const records = recordsCurve(writer, { fromMs: 0, untilMs: 4 * DAY, reachesBack: false });
  for (const lengthMs of [3, 5.5, 13, 24, 31].map((hours) => hours * HOUR)) {
    const stretches = range(0, DAY, HOUR / 4).map((ms) => records.at(ms + lengthMs) - records.at(ms));
    expect(leastRecordsIn(writer, lengthMs, 0) / Math.min(...stretches)).toBeCloseTo(1, 1);
  }
});

test("a minimum lag protects less replay from a writer whose clock is slow", () => {
  const config = { ...COMPACT, "min.compaction.lag.ms": "2h", "segment.bytes": "100MiB", "segment.ms": "6h" };
  const statusWith = (clockSkew) =>
    judge(
      scenarioOf(oneStream({ config, writers: [{ clockSkew }], horizon: "1d", targets: [{ replayAtLeast: "62m" }] })),
    ).verdicts[0].status;
  expect(statusWith("0s")).toBe("met");
  expect(statusWith("-1h")).not.toBe("met");
});

test("a pass may come just as a purge ends, so only a minimum lag keeps replay sure", () => {
  const statusWith = (lag) => {
    const config = { ...COMPACT, "min.compaction.lag.ms": lag };
    const changes = [{ at: "13h", purge: "10%", over: "1m" }];
    const file = { config, changes, writers: [{ keys: "fresh" }], horizon: "1d", targets: [{ replayAtLeast: "1h" }] };
    return judge(scenarioOf(oneStream(file))).verdicts[0].status;
  };
  expect([0, "2h"].map(statusWith)).toEqual(["uncertain", "met"]);
});

test.each(["forecast", "exact"])("no value waits in a log that a lull has emptied, in the %s engine", (engine) => {
  const rate = ["-60d", "-20d", "30h"].map((at, step) => ({ at, rate: step === 1 ? "0/s" : "2/s" }));
  const file = oneStream({
    engine,
    history: "22d",
    duration: "20d",
    config: { "segment.bytes": "1GB", "segment.ms": "1d", "retention.ms": "7d" },
    stream: { partitions: 3 },
    writers: [{ rate, keys: { pattern: "zipf", count: "2M", exponent: 1 } }],
    targets: [{ stream: "s", eraseWithin: "10d" }],
  });
  const [{ status, worst }] = judge(scenarioOf(file)).verdicts;
  expect([status, Math.round(worst / DAY)]).toEqual(["met", 8]);
});
