import { describe, expect, test } from "vitest";
import { judge } from "../../sim/simulate.js";
import { COMPACT, codes, DAY, ENGINES, HOUR, oneStream, scenarioOf } from "./support.js";

const verdictsOf = (file) => judge(scenarioOf(file)).verdicts;
const verdictOf = (target, file) => verdictsOf(oneStream({ ...file, targets: [{ stream: "s", ...target }] }))[0];
const fresh = { writers: [{ keys: { pattern: "fresh" } }] };
/** It holds 72 MB until it is cut to 12 MB at noon. */
const cutAtNoon = {
  history: "7h",
  config: { "retention.ms": "6h" },
  changes: [{ at: "12h", config: { "retention.ms": "1h" } }],
};

describe.each(ENGINES)("in the %s engine", (engine) => {
  test.each([
    ["met", { under: "30MB", by: "13h" }, cutAtNoon],
    ["late", { under: "30MB", by: "11h" }, cutAtNoon],
    ["missed", { under: "10MB", by: "13h" }, cutAtNoon],
    ["relapses", { under: "100MB", by: "2h" }, { ...fresh, config: COMPACT }],
    ["relapses", { under: "400MB", measure: "log" }, { ...fresh, config: COMPACT }],
    ["uncertain", { under: "400MB" }, { ...cutAtNoon, writers: [{ assumed: ["rate"] }] }],
  ])("a target is %s", (status, target, file) => {
    expect(verdictOf(target, { engine, ...file }).status).toBe(status);
  });

  test("a peak between two samples still counts", () => {
    const writers = [{ rate: "1/s", burst: { every: "1d", at: "5h", lasts: "10m", rate: "500/s" } }];
    const verdict = verdictOf(
      { under: "50MB" },
      { engine, writers, sampleEvery: "12h", config: { "retention.ms": "1h" } },
    );
    expect(verdict.status).toBe("relapses");
    expect(verdict.firstBreachMs / HOUR).toBeCloseTo(5.08, 1);
  });

  test("a saw-tooth that happens to end under the limit is not late", () => {
    const config = { "retention.bytes": "10MB", "segment.bytes": "25MB" };
    const { status, atDeadline, withinFromMs } = verdictOf(
      { under: "25MB", by: "2h 30m", measure: "log" },
      { engine, config, duration: "1d 1h" },
    );
    expect([status, atDeadline > 25e6, withinFromMs]).toEqual(["missed", true, null]);
  });

  test("a run that ends before the age bound has acted is judged by the size that the bound allows", () => {
    const young = { engine, config: { "retention.ms": "7d" } };
    const { status, firstBreachMs } = verdictOf({ under: "1GB", measure: "log" }, young);
    expect([status, (firstBreachMs / DAY).toFixed(1)]).toEqual(["relapses", (1e9 / 332.6 / 864_000).toFixed(1)]);
    expect(verdictOf({ under: "1GB" }, young).status).toBe("relapses");
    expect(verdictOf({ under: "2.5GB" }, young).status).toBe("met");
  });

  test("a deadline in a trough at the very end of the run is not met", () => {
    const config = { "retention.bytes": "10MB", "segment.bytes": "25MB" };
    const verdict = verdictOf({ under: "25MB", by: "25h", measure: "log" }, { engine, config, duration: "25h" });
    expect(verdict.status).toBe("relapses");
    expect(verdict.firstBreachMs / HOUR).toBeGreaterThan(25);
    expect(verdict.firstBreachMs / HOUR).toBeLessThan(27);
  });

  test("a replay window is judged once the rules remove something", () => {
    const judged = (replayAtLeast, config) => verdictOf({ replayAtLeast }, { engine, config });
    expect(judged("6h", { "retention.ms": "6h" }).status).toBe("met");
    expect(codes(judged("7h", { "retention.ms": "6h" }).causes)).toEqual(["history-removed"]);
    expect(judged("2h", COMPACT).status).toBe("relapses");
    expect(judged("2h", { ...COMPACT, "min.compaction.lag.ms": "2h" }).status).toBe("met");
    expect(judged("3d", { "retention.ms": "2d" }).status).toBe("relapses");
  });

  test("all keys are kept by compaction alone, and by a bound that every key is rewritten within", () => {
    const judged = (keys, config) => verdictOf({ keepAllKeys: true }, { engine, config, writers: [{ keys }] }).status;
    const both = { "cleanup.policy": "compact,delete", "retention.ms": "2h" };
    expect(judged({ pattern: "zipf", count: 1e5, exponent: 1 }, COMPACT)).toBe("met");
    expect(judged({ pattern: "cycle", count: 20_000 }, both)).toBe("met");
    expect(judged({ pattern: "zipf", count: 1e5, exponent: 1 }, both)).toBe("relapses");
    expect(judged({ pattern: "fresh" }, { "retention.ms": "7d" })).toBe("relapses");
  });

  test("erasure needs a maximum lag, and says what happens to keys and if writes stop", () => {
    const writers = [{ rate: "1/s", deletes: "5%", keys: { pattern: "uniform", count: 200_000, existing: 200_000 } }];
    const judged = (config) =>
      verdictOf({ eraseWithin: "8h" }, { engine, writers, duration: "3d", config: { ...COMPACT, ...config } });
    expect(codes(judged({}).causes)).toEqual(["below-dirty-ratio"]);
    expect(codes(judged({ "segment.bytes": "1GiB" }).causes)).toEqual(["active-segment"]);
    const { status, worst, keyErasureMs, notes } = judged({ "max.compaction.lag.ms": "3h", "segment.bytes": "1GiB" });
    expect(status).toBe("met");
    expect(worst / HOUR).toBeCloseTo(3, 1);
    expect(keyErasureMs).toBeGreaterThan(DAY);
    expect(notes.join()).toMatch(/tombstone keeps its key.*over the limit.*never rolls/);
  });

  test("what is promised if writes stop allows for a fast clock", () => {
    const config = { "retention.ms": "1h", "segment.ms": "1h" };
    const { notes } = verdictOf({ eraseWithin: "8h" }, { engine, config, writers: [{ clockSkew: "40m" }] });
    expect(notes.join()).toContain("within 2h 45m of its writing");
  });
});

test("a size under the limit by less than the forecast's error is uncertain", () => {
  const { worst } = verdictOf({ under: "1GB" }, { config: COMPACT });
  expect(codes(verdictOf({ under: Math.round(1.01 * worst) }, { config: COMPACT }).doubts)).toContain("within-error");
  expect(verdictOf({ under: Math.round(1.2 * worst) }, { config: COMPACT }).status).toBe("met");
});

test("an assumed cleaner speed must also do at a quarter of it", () => {
  const judged = (cleanerSpeed) =>
    verdictOf(
      { under: "50GB" },
      { cluster: { cleanerSpeed }, writers: [{ rate: "30000/s" }], config: { ...COMPACT, "segment.bytes": "1GiB" } },
    );
  expect(judged("50MB/s").status).toBe("met");
  expect(codes(judged(undefined).doubts)).toEqual(["assumed-input"]);
});

test("a stream that starts empty says so", () => {
  expect(verdictOf({ under: "1TB" }, {}).notes.join()).toMatch(/s starts empty/);
  expect(verdictOf({ under: "1TB" }, { history: "1h" }).notes).toEqual([]);
});

test("a full broker ranks its streams, with their growth and what halving their retention would free", () => {
  const [aged] = oneStream({ config: { "retention.ms": "8h" }, stream: { partitions: 2 } }).streams;
  const [growing] = oneStream({ ...fresh, config: COMPACT, stream: { name: "t", placement: [[1]] } }).streams;
  const cluster = { brokers: 2, diskPerBroker: "300MB", otherBytes: "20MB" };
  const [{ status, size }] = verdictsOf({ ...oneStream({ cluster, history: "9h" }), streams: [aged, growing] });
  const [largest, next] = size.fillers;
  expect([status, size.where.broker, size.held.other]).toEqual(["relapses", 1, 20e6]);
  expect([largest.stream, largest.halvingFreesBytes, next.stream]).toEqual(["t", null, "s"]);
  expect(largest.growthBytesPerDay / (864_000 * 332.6)).toBeCloseTo(1, 2);
  expect(Math.abs(next.growthBytesPerDay)).toBeLessThan(3e6);
  expect(Math.abs(next.halvingFreesBytes - 4 * 3600 * 5 * 332.6)).toBeLessThan(3e6);
});

test.each([
  ["min-compaction-lag", { config: { ...COMPACT, "min.compaction.lag.ms": "6h" } }],
  ["below-dirty-ratio", { config: { ...COMPACT, "min.cleanable.dirty.ratio": 0.9 } }],
  ["active-segment", { config: { ...COMPACT, "segment.bytes": "100MB" } }],
  ["pass-behind", { config: COMPACT, cluster: { cleanerSpeed: "3KB/s" } }],
  ["floor-above-target", { config: COMPACT, writers: [{ keys: { pattern: "uniform", count: 200_000 } }] }],
  ["no-removal-rule", { config: { "retention.ms": -1 } }],
])("the weightiest cause is %s", (code, file) => {
  expect(verdictOf({ under: "15MB", by: "12h" }, file).causes[0].code).toBe(code);
});

function expectRelapseAfterRun(target, file) {
  const { status, firstBreachMs } = verdictOf(target, file);
  expect([status, firstBreachMs > DAY]).toEqual(["relapses", true]);
  const longer = verdictOf(target, { ...file, duration: `${Math.ceil((1.1 * firstBreachMs) / DAY)}d` });
  expect(longer.firstBreachMs / firstBreachMs).toBeCloseTo(1, 2);
}

const aged = { "retention.ms": "3h" };
const tiered = { "remote.storage.enable": true, "local.retention.ms": "1h" };
const generic = { platform: "generic" };

test.each([
  ["a bound that is still far off", { config: { "retention.ms": "365d" } }, "50GB"],
  ["a ceiling that is still far off", { config: { "retention.bytes": "100GB", "retention.ms": -1 } }, "50GB"],
  ["a minimum lag longer than the run", { config: { ...COMPACT, "min.compaction.lag.ms": "365d" } }, "50GB"],
  [
    "tombstones that outlast the run",
    {
      config: { ...COMPACT, "delete.retention.ms": "3y" },
      writers: [{ keys: { pattern: "lifecycle", writes: 1, lifetime: "5m", deleted: 1 } }],
    },
    "10GB",
  ],
  [
    "an age bound that merged segments have kept from acting",
    {
      config: {
        "cleanup.policy": "compact,delete",
        "retention.ms": "3h",
        "segment.ms": "10m",
        "segment.bytes": "10MiB",
        "min.cleanable.dirty.ratio": 0.01,
        "delete.retention.ms": "10m",
      },
      writers: [{ rate: "0.05/s", keys: { pattern: "fresh" } }],
    },
    "8MB",
  ],
  ["stated growth", { config: aged, growth: "4%/mo" }, "50MB"],
  [
    "growing keys",
    { config: COMPACT, writers: [{ keys: { pattern: "uniform", count: 20_000, growth: "20%/mo" } }] },
    "60MB",
  ],
  [
    "a rate that has just risen",
    {
      config: aged,
      writers: [
        {
          rate: [
            { at: 0, rate: "10/s" },
            { at: "23.5h", rate: "20/s" },
          ],
        },
      ],
    },
    "60MB",
  ],
  [
    "timestamps that have just gone far ahead",
    {
      config: { ...aged, "message.timestamp.after.max.ms": -1 },
      writers: [{}, { from: "20h", rate: "0.1/s", clockSkew: "1y" }],
    },
    "100MB",
  ],
  [
    "uploads that have just stalled",
    {
      config: tiered,
      changes: [{ at: "23.5h", uploads: "stalled" }],
    },
    "100MB",
  ],
  [
    "uploads that are a little too slow",
    { cluster: { uploadSpeed: "3.3KB/s" }, config: { ...tiered, "retention.ms": -1, "segment.bytes": "1MiB" } },
    "100MB",
  ],
  ["a transaction that holds uploads back", { config: tiered, changes: [{ at: "1439m", transaction: "open" }] }, "1GB"],
  [
    "timed passes whose key map is too small for the growth",
    {
      cluster: { ...generic, config: { "log.cleaner.dedupe.buffer.size": 300_000 } },
      config: { ...COMPACT, "compaction.schedule": "interval", "compaction.interval.ms": "1h" },
      writers: [{ rate: "2/s", growth: "20%/mo" }],
    },
    "500MB",
  ],
  [
    "a transaction that has just been left open",
    { config: COMPACT, changes: [{ at: "1439m", transaction: "open" }] },
    "100MB",
  ],
  [
    "a reader that is a little too slow",
    {
      cluster: generic,
      config: { "remove.acknowledged": true, "retention.ms": -1 },
      stream: { readers: [{ rate: "9.9/s" }] },
    },
    "1GB",
  ],
])("a run that ends under the limit relapses when a longer run does, given %s", (_name, file, under) => {
  expectRelapseAfterRun({ under }, file);
});

test("a peak exactly at the limit leaves no room to spare", () => {
  const file = { engine: "exact", config: aged, horizon: "1d" };
  const { worst } = verdictOf({ under: "1GB", measure: "log" }, file);
  expect([worst, worst + 1].map((under) => verdictOf({ under, measure: "log" }, file).status)).toEqual([
    "uncertain",
    "met",
  ]);
});

test("a guess puts in doubt the targets that fail at its worse end, and no other", () => {
  const [known] = oneStream({ config: aged }).streams;
  const [guessed] = oneStream({ config: aged, writers: [{ assumed: ["rate"] }], stream: { name: "t" } }).streams;
  const targets = [{ under: "200MB" }, { scope: "broker", under: "200MB" }, { scope: "broker", under: "1GB" }].map(
    (target) => ({ ...target, stream: "s" }),
  );
  const statuses = (file) => verdictsOf({ ...file, targets }).map(({ status }) => status);
  expect(statuses({ ...oneStream(), streams: [known, guessed] })).toEqual(["met", "uncertain", "met"]);
  expect(statuses(oneStream({ config: aged, cluster: { otherBytes: "20MB", assumed: ["otherBytes"] } }))).toEqual([
    "met",
    "uncertain",
    "met",
  ]);
});

test.each([
  [
    "erasure, before the first deletion",
    { eraseWithin: "1h" },
    { config: COMPACT, writers: [{ keys: { pattern: "lifecycle", writes: 1, lifetime: "9d", deleted: 1 } }] },
  ],
  [
    "erasure, before a cycle comes round",
    { eraseWithin: "1h" },
    { config: { "retention.ms": -1 }, writers: [{ keys: { pattern: "cycle", count: 1e7 } }] },
  ],
  [
    "a replay window that growth is shrinking",
    { replayAtLeast: "3h" },
    { config: { "retention.bytes": "40MB" }, growth: "10%/mo" },
  ],
  [
    "keys whose writer has just stopped",
    { keepAllKeys: true },
    {
      config: { ...aged, "cleanup.policy": "compact,delete" },
      writers: [{ until: "22h", keys: { pattern: "cycle", count: 9000 } }],
    },
  ],
])("%s relapses when a longer run does", (_name, target, file) => {
  expectRelapseAfterRun(target, file);
});
