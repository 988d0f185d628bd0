import { describe, expect, test } from "vitest";
import { at, COMPACT, codes, DAY, ENGINES, HOUR, oneStream, run } from "./support.js";

const expectNear = (actual, expected, within) => expect(Math.abs(actual / expected - 1)).toBeLessThan(within);
const FRESH = { pattern: "fresh" };
const UNIFORM = { pattern: "uniform", count: 2000 };
const SEGMENTS = { "segment.bytes": "1MiB" };
const STEPPED_UP = [
  { at: "-20d", rate: "0.05/s" },
  { at: "-2d", rate: "1/s" },
];
const TIERED = { ...SEGMENTS, "remote.storage.enable": true, "local.retention.ms": "1d" };
const eraseWithin = (limit) => [{ stream: "s", eraseWithin: limit }];
const KEEP_KEYS = [{ stream: "s", keepAllKeys: true }];

describe.each(ENGINES)("in the %s engine, a stated size", (engine) => {
  function twins({ stream, ...fields }) {
    const file = { engine, duration: "6d", horizon: "6d", ...fields };
    const history = run(oneStream({ ...file, stream, history: "20d" }));
    const currentSize = at(history, "logBytes", 0);
    return [run(oneStream({ ...file, stream: { ...stream, currentSize }, history: "2d" })), history];
  }

  test.each([
    ["a rate that has stepped up", [{ rate: STEPPED_UP, keys: FRESH }]],
    [
      "a writer that has joined",
      [
        { rate: "0.1/s", keys: FRESH },
        { rate: "1/s", keys: FRESH, from: "-2d" },
      ],
    ],
    [
      "a writer that has taken over",
      [
        { rate: "0.5/s", keys: FRESH, until: "-1d" },
        { rate: "0.5/s", keys: FRESH, valueSize: "4KB", from: "-1d" },
      ],
    ],
    [
      "short-lived keys that have stepped up",
      [{ rate: STEPPED_UP, keys: { pattern: "lifecycle", writes: 2, lifetime: "6h", deleted: 0.5 } }],
    ],
    ["a cycle that has stopped", [{ rate: "0.5/s", keys: { pattern: "cycle", count: 150_000 }, until: "-2d" }]],
  ])("with %s loses the keys that its history does", (_name, writers) => {
    const [stated, history] = twins({ config: { ...SEGMENTS, "retention.ms": "7d" }, writers, targets: KEEP_KEYS });
    expect(stated.verdicts[0].status).toBe("relapses");
    expectNear(stated.verdicts[0].worst, history.verdicts[0].worst, 0.05);
    expectNear(at(stated, "logBytes", 3 * DAY), at(history, "logBytes", 3 * DAY), 0.02);
    expect(codes(stated.warnings)).not.toContain("size-unexplained");
  });

  test("after a rate has stepped down is explained, and a cut takes what its reader had not reached", () => {
    const rate = STEPPED_UP.map(({ at }, step) => ({ at, rate: STEPPED_UP[1 - step].rate }));
    const [stated, history] = twins({
      config: { ...SEGMENTS, "retention.ms": "7d" },
      writers: [{ rate }],
      stream: { readers: [{ name: "r", lag: "5d", rate: "2/s" }] },
      changes: [{ at: 0, config: { "retention.ms": "3d" } }],
    });
    expectNear(stated.streams[0].readers[0].missedRecords, history.streams[0].readers[0].missedRecords, 0.02);
    expect(stated.warnings).toEqual([]);
  });

  test.each([
    ["kept for ever", { "retention.ms": -1 }],
    ["in an active segment", { ...COMPACT, "segment.ms": "1y" }],
  ])("holds what a writer that has stopped left superseded, %s", (_name, config) => {
    const writers = [{ rate: "0.1/s", keys: UNIFORM, until: "-10d" }];
    const [stated, history] = twins({ config, writers, targets: eraseWithin("5d") });
    expect(stated.verdicts[0].status).toBe("missed");
    expectNear(stated.verdicts[0].worst, history.verdicts[0].worst, 0.02);
  });

  test("has keys in its remote part, which the total bound takes", () => {
    const [stated, history] = twins({
      config: { ...TIERED, "retention.ms": "10d" },
      writers: [{ rate: "0.5/s", keys: FRESH }],
      changes: [{ at: "3d", config: { "retention.ms": -1 } }],
      targets: KEEP_KEYS,
    });
    expectNear(at(stated, "liveKeys", 0), at(history, "liveKeys", 0), 0.02);
    expectNear(stated.verdicts[0].worst, history.verdicts[0].worst, 0.03);
  });

  test("has superseded values in its remote part", () => {
    const [stated, history] = twins({
      config: { ...TIERED, "retention.ms": "10d" },
      writers: [{ rate: "0.5/s", keys: UNIFORM }],
      changes: [{ at: "1d", config: { "retention.ms": "2d" } }],
      targets: eraseWithin("4d"),
    });
    expect(stated.verdicts[0].status).toBe("late");
    expectNear(stated.verdicts[0].worst, history.verdicts[0].worst, 0.02);
  });

  test.each([
    ["its writer's start", { "retention.ms": -1 }, [{ at: "1h", config: { "retention.ms": "5d" } }]],
    ["its ceiling", { "retention.ms": -1, "retention.bytes": "100MB" }, []],
  ])("has a remote part back to %s, for its readers", (_name, config, changes) => {
    const [stated, history] = twins({
      config: { ...TIERED, ...config },
      writers: [{ rate: "0.5/s", from: "-20d" }],
      stream: { readers: [{ name: "r", lag: "10d", rate: "2/s" }] },
      changes,
    });
    // The local part is uploaded once the run is under way.
    expectNear(at(stated, "remoteBytes", HOUR / 2), at(history, "remoteBytes", HOUR / 2), 0.02);
    expectNear(stated.streams[0].readers[0].missedRecords, history.streams[0].readers[0].missedRecords, 0.02);
  });

  test("of nothing on an idle tiered stream has all of its past remote", () => {
    const [stated, history] = twins({
      config: { ...TIERED, "retention.ms": "12d", "segment.ms": "6h" },
      writers: [{ rate: "0.5/s", keys: FRESH, until: "-3d" }],
      targets: KEEP_KEYS,
    });
    expect(at(stated, "logBytes", 0)).toBe(0);
    expectNear(stated.verdicts[0].worst, history.verdicts[0].worst, 0.03);
  });

  test("has a remote part that a ceiling cuts by when it was written", () => {
    const rate = [0.05, 2, 0.05].map((each, step) => ({ at: ["-20d", "-5d", "-2d"][step], rate: `${each}/s` }));
    const [stated, history] = twins({
      config: { ...TIERED, "retention.ms": "30d" },
      writers: [{ rate }],
      changes: [{ at: "1h", config: { "retention.bytes": "100MB" } }],
    });
    expectNear(at(stated, "replayWindowMs", DAY), at(history, "replayWindowMs", DAY), 0.02);
  });

  test("has a slow reader that is as far behind in its remote part as it was left", () => {
    const rate = [2, 0.2].map((each, step) => ({ at: ["-20d", "-4d"][step], rate: `${each}/s` }));
    const [stated, history] = twins({
      config: { ...TIERED, "retention.ms": "10d" },
      writers: [{ rate }],
      stream: { readers: [{ name: "r", rate: "0.4/s" }] },
    });
    expectNear(stated.streams[0].readers[0].missedRecords, history.streams[0].readers[0].missedRecords, 0.03);
  });

  test("may have a remote segment past its ceiling, with values that are still to be erased", () => {
    const file = {
      engine,
      duration: "6d",
      horizon: "6d",
      config: {
        ...TIERED,
        "segment.bytes": "60MB",
        "segment.ms": "30d",
        "retention.ms": -1,
        "retention.bytes": "60MB",
      },
      writers: [{ rate: "0.29/s", keys: UNIFORM, from: "-14d" }],
      changes: [{ at: "1h", config: { "retention.ms": "3d", "segment.ms": "1h" } }],
      targets: eraseWithin("11d"),
    };
    const history = run(oneStream({ ...file, history: "20d" }));
    const stated = run(oneStream({ ...file, stream: { currentSize: at(history, "logBytes", 0) } }));
    expect(twins(file)[0].verdicts[0].status).toBe("uncertain");
    expect([stated, history].map(({ verdicts }) => verdicts[0].status)).toEqual(["uncertain", "late"]);
  });

  test("of nothing on its brokers has a reader miss what a cut takes of its remote part", () => {
    const [stated, history] = twins({
      config: { ...TIERED, "retention.ms": "14d", "segment.ms": "6h" },
      writers: [{ rate: "0.5/s", until: "-3d" }],
      stream: { readers: [{ name: "r", lag: "10d", rate: "0/s" }] },
      changes: [{ at: "1h", config: { "retention.ms": "5d" } }],
    });
    expectNear(stated.streams[0].readers[0].missedRecords, history.streams[0].readers[0].missedRecords, 0.03);
  });

  test("loses nothing, like its history, to a deletion up to before its first write", () => {
    const both = twins({
      config: { ...SEGMENTS, "retention.ms": "7d" },
      writers: [{ rate: "0.5/s", from: "-2d" }],
      changes: [{ at: "1h", deleteRecordsBefore: "-3d" }],
      targets: [{ stream: "s", replayAtLeast: "4d" }],
    });
    expect(both.map(({ verdicts }) => verdicts[0].status)).toEqual(["met", "met"]);
  });

  test("that is a little over what was written since a lull keeps its ages", () => {
    const file = {
      engine,
      duration: "6d",
      horizon: "6d",
      config: { ...SEGMENTS, "retention.ms": "3d" },
      writers: [
        { rate: [0.5, 0, 0.5].map((each, step) => ({ at: ["-20d", "-15d", "-3d"][step], rate: `${each}/s` })) },
      ],
      targets: [{ stream: "s", under: "1TB" }],
    };
    const history = run(oneStream({ ...file, history: "20d" }));
    const stated = run(oneStream({ ...file, stream: { currentSize: Math.round(1.02 * at(history, "logBytes", 0)) } }));
    expectNear(at(stated, "oldestRecordMs", DAY), at(history, "oldestRecordMs", DAY), 0.05);
    expectNear(stated.verdicts[0].worst, history.verdicts[0].worst, 0.05);
  });

  test.each([
    ["nothing", [], "late"],
    ["a day's writes", [{ rate: "0.5/s", keys: FRESH, from: "-1d" }], "missed"],
  ])("of %s after a lull has lost what came before it", (_name, since, status) => {
    const [stated, history] = twins({
      config: { ...SEGMENTS, "retention.ms": "3d" },
      writers: [{ rate: "0.5/s", keys: FRESH, until: "-4d" }, ...since],
      targets: [{ stream: "s", replayAtLeast: "5d" }],
    });
    expect([stated, history].map(({ verdicts }) => verdicts[0].status)).toEqual([status, status]);
    expectNear(stated.verdicts[0].worst, history.verdicts[0].worst, 0.01);
  });

  test.each([
    ["on its brokers", SEGMENTS],
    ["that is tiered", TIERED],
    ["that is compacted", { ...SEGMENTS, "cleanup.policy": "compact,delete" }],
  ])("%s has lost to a deletion what a lagging reader had not reached", (_name, config) => {
    const [stated, history] = twins({
      config: { ...config, "retention.ms": "14d" },
      writers: [{ rate: "0.5/s", keys: FRESH }],
      stream: { readers: [{ name: "r", lag: "10d" }] },
      changes: [{ at: "-5h", deleteRecordsBefore: "-5h" }],
    });
    expectNear(stated.streams[0].readers[0].missedRecords, history.streams[0].readers[0].missedRecords, 0.03);
  });

  test.each([
    ["joins later, at the start of its remote part", { from: "1h", rate: "0.25/s" }, undefined],
    ["is slow, though its local part is more than its rate explains", { rate: "0.1/s" }, "60MB"],
  ])("has a reader fall off that %s", (_name, reader, currentSize) => {
    const fields = {
      config: { ...TIERED, "retention.ms": "10d" },
      writers: [{ rate: "0.5/s", from: "-20d" }],
      stream: { readers: [{ name: "r", ...reader }] },
    };
    const [twin, history] = twins(fields);
    const larger = { ...fields, engine, duration: "6d", stream: { ...fields.stream, currentSize } };
    const stated = currentSize ? run(oneStream(larger)) : twin;
    expectNear(stated.streams[0].readers[0].missedRecords, history.streams[0].readers[0].missedRecords, 0.05);
  });

  test.each([
    ["from its remote part", TIERED, { at: "1h", deleteRecordsBefore: "-3d" }],
    ["before time zero", SEGMENTS, { at: "-1d", deleteRecordsBefore: "-1d" }],
  ])("has lost the records that are deleted %s", (_name, config, deletion) => {
    const [stated, history] = twins({
      config: { ...config, "retention.ms": "14d" },
      writers: [{ rate: "0.5/s", keys: FRESH }],
      changes: [deletion],
      targets: [{ stream: "s", replayAtLeast: "7d" }],
    });
    expect(stated.verdicts[0].status).toBe(history.verdicts[0].status);
    expectNear(stated.verdicts[0].worst, history.verdicts[0].worst, 0.01);
  });

  test.each([
    ["moved", [[2]]],
    ["added", [[1, 2]]],
  ])("is on the replicas that were %s before time zero", (_name, placement) => {
    const [stated, history] = twins({
      cluster: { brokers: [1, 2] },
      stream: { placement: [[1]] },
      writers: [{ rate: "0.5/s" }],
      changes: [{ at: "-2d", placement }],
      targets: [1, 2].map((broker) => ({ scope: "broker", broker, measure: "log", under: "1GB" })),
    });
    for (const [index, { worst }] of history.verdicts.entries())
      expect(Math.abs(stated.verdicts[index].worst - worst)).toBeLessThan(1e6);
    expect(codes(stated.warnings)).not.toContain("size-unexplained");
  });
});

describe("what a stated size leaves open", () => {
  const verdictsOf = (currentSize, fields, stream) =>
    run(oneStream({ duration: "14d", horizon: "60d", stream: { currentSize, ...stream }, ...fields })).verdicts;
  const doubtOf = ({ doubts }) => doubts.map(({ message }) => message).join();

  test("the time since its last pass is tried at its longest, for erasure alone", () => {
    const fields = (keys) => ({
      config: { ...COMPACT, "segment.bytes": "1GiB" },
      writers: [{ rate: "100/s", valueSize: "1KB", keys }],
      changes: [{ at: 0, config: { "max.compaction.lag.ms": "1d" } }],
      targets: [...eraseWithin("4d"), { stream: "s", under: "2TB" }],
    });
    const keys = { pattern: "uniform", count: "500M" };
    const [erasure, size] = verdictsOf("250GB", fields(keys), { partitions: 3 });
    expect([erasure.status, size.status]).toEqual(["uncertain", "met"]);
    expect(doubtOf(erasure)).toContain("state streams.s.writers.keys.existing");
    expect(verdictsOf("250GB", fields({ ...keys, existing: "200M" }), { partitions: 3 })[0].status).toBe("late");
  });

  test("an age bound cannot vouch for erasure while removal is stuck", () => {
    const fields = (changes) => ({
      history: "2d",
      config: {
        "cleanup.policy": "compact,delete",
        "retention.ms": "3d",
        "segment.bytes": "200MB",
        "segment.ms": "1d",
      },
      writers: [{ rate: "2/s", keys: { pattern: "uniform", count: "1M" }, until: "-4d" }],
      changes,
      targets: eraseWithin("10d"),
    });
    const stuck = fields([{ at: "-2d", removal: "stuck" }]);
    const history = run(oneStream({ ...stuck, duration: "14d", history: "60d" }));
    const size = at(history, "logBytes", 0);
    expect(
      [history.verdicts, verdictsOf(size, stuck), verdictsOf(size, fields([]))].map(([{ status }]) => status),
    ).toEqual(["relapses", "uncertain", "met"]);
  });

  test("the age of a remote part that nothing bounds counts where a bound is added", () => {
    const statusOf = (bound, writer) =>
      verdictsOf("9GB", {
        config: { ...TIERED, "segment.bytes": "1GiB", "retention.ms": -1 },
        writers: [{ rate: "100/s", keys: FRESH, ...writer }],
        changes: [{ at: "1h", config: { "retention.ms": bound } }],
        targets: KEEP_KEYS,
      })[0].status;
    expect([-1, "20d", "2y"].map((bound) => statusOf(bound))).toEqual(["met", "relapses", "uncertain"]);
    expect(statusOf("2y", { from: "-100d" })).toBe("met");
  });

  test("a tiered size that is a little under its local bound may have a remote part", () => {
    const statusOf = (writer) =>
      verdictsOf("250MB", {
        config: { ...TIERED, "retention.ms": "90d" },
        writers: [{ keys: FRESH, ...writer }],
        targets: KEEP_KEYS,
      })[0].status;
    expect([{}, { from: "-100d" }, { from: "-1d" }].map(statusOf)).toEqual(["uncertain", "relapses", "met"]);
  });

  test("values that added partitions left behind are tried at their most", () => {
    const [{ status }] = verdictsOf("2.6GB", {
      history: "2d",
      config: { ...COMPACT, "segment.bytes": "1GiB" },
      writers: [{ valueSize: "1KB", batch: 1, keys: { pattern: "uniform", count: "1M" } }],
      changes: [{ at: "-2d", partitions: 2 }],
      targets: [{ stream: "s", under: "4.5GB" }],
    });
    expect(status).toBe("uncertain");
  });

  test.each([
    [
      "values that added partitions left behind",
      "6GB",
      { config: { "retention.ms": "7d" }, changes: [{ at: "-1d", partitions: 2 }], targets: KEEP_KEYS },
      { rate: "30/s" },
    ],
    [
      "what an earlier purge has left",
      "20GB",
      { config: COMPACT, changes: [{ at: "-1d", purge: "30%" }], targets: eraseWithin("20d") },
      { keys: FRESH },
    ],
    [
      "what no pass had taken when its writer stopped",
      "5GB",
      { config: { "cleanup.policy": "compact,delete", "retention.ms": "30d" }, targets: eraseWithin("20d") },
      {
        rate: "5/s",
        valueSize: "1KB",
        keys: { pattern: "zipf", count: "20M", exponent: 1 },
        from: "-60d",
        until: "-6d",
      },
    ],
  ])("a size does not show %s", (_name, size, fields, writer) => {
    const config = { "segment.bytes": "50MB", "segment.ms": "1d", ...fields.config };
    const [{ status, doubts }] = verdictsOf(size, { ...fields, config, history: "2d", writers: [writer] });
    expect([status, codes(doubts)]).toEqual(["uncertain", ["assumed-input"]]);
  });

  test("short-lived keys beside fresh ones are not all taken to be live", () => {
    const lifecycle = { pattern: "lifecycle", writes: 4, lifetime: "2h", deleted: 0.5 };
    const [{ status }] = verdictsOf("34.7GB", {
      config: { ...COMPACT, "segment.bytes": "50MB", "max.compaction.lag.ms": "1d" },
      writers: [
        { rate: "50/s", valueSize: "1KB", batch: 1, keys: lifecycle, from: "-60d", until: "-5h" },
        { valueSize: "1KB", batch: 1, keys: FRESH, from: "-1d" },
      ],
      targets: eraseWithin("18h"),
    });
    expect(status).not.toBe("met");
  });

  test.each([
    ["no writer accounts for", { "retention.ms": -1 }, { rate: "0/s" }],
    ["no pass has taken since its writer stopped", COMPACT, { until: "-10d" }],
  ])("what %s stays, and may be superseded", (_name, config, writer) => {
    const [erasure, size] = verdictsOf("20GB", {
      config,
      writers: [{ keys: UNIFORM, ...writer }],
      targets: [...eraseWithin("5d"), { stream: "s", under: "30GB" }],
    });
    expect([erasure.status, size.status]).toEqual(["uncertain", "met"]);
    expect(size.worst).toBeGreaterThan(20e9);
  });
});

test("a stated size does not say when in a backfill its segments close, and so when the pass comes", () => {
  const rate = [2, 20].map((each, step) => ({ at: ["-35d", "30h"][step], rate: `${each}/s` }));
  const keys = { pattern: "uniform", count: "2M", space: "ids" };
  const runOf = (history, stream) =>
    run(
      oneStream({
        history,
        duration: "20d",
        horizon: "20d",
        config: { ...COMPACT, "segment.bytes": "1GB", "segment.ms": "1d" },
        stream: { partitions: 3, ...stream },
        writers: [
          { rate: "2/s", keySize: "36B", valueSize: "200B", batch: 1, keys, from: "-1d" },
          { rate, keySize: "36B", valueSize: "1KB", keys, until: "3d" },
        ],
        targets: [{ under: "4.85GB", measure: "log" }],
      }),
    );
  const history = runOf("60d");
  const stated = runOf(0, { currentSize: at(history, "logBytes", 0) });
  expect([history, stated].map(({ verdicts }) => verdicts[0].status)).toEqual(["relapses", "uncertain"]);
});
