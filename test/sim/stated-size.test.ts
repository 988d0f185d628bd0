import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { parseDraft, withValues } from "../../scenarios/format/draft.js";
import { resolveScenario } from "../../scenarios/format/resolve.js";
import { simulate } from "../../sim/simulate.js";
import { at, COMPACT, codes, DAY, ENGINES, HOUR, last, oneStream, peakOf, run, scenarioOf } from "./support.js";

const expectNear = (actual, expected, within) => expect(Math.abs(actual / expected - 1)).toBeLessThan(within);

function fixture(name, values = {}) {
  const text = readFileSync(new URL(`../fixtures/stated-size/${name}.yaml`, import.meta.url), "utf8");
  return simulate(resolveScenario(withValues(parseDraft(text), values)));
}

const readerOf = ({ streams }) => streams[0].readers[0];

describe("against its history", () => {
  test("a compacted log's old records go when an age bound is added", () => {
    const [stated, history] = [fixture("current-size-age"), fixture("current-size-age-history")];
    expect([stated.verdicts[0].status, history.verdicts[0].status]).toEqual(["met", "met"]);
    expectNear(stated.verdicts[0].worst, history.verdicts[0].worst, 0.1);
    const counted = fixture("current-size-age", { "streams.s.writers.0.keys.existing": at(history, "liveKeys", 0) });
    expectNear(counted.streams[0].lostKeys, history.streams[0].lostKeys, 0.02);
  });

  test("an age bound takes keys in its last hour", () => {
    const [stated, history] = [fixture("keys-before-switch"), fixture("keys-before-switch-history")];
    expect(stated.verdicts[0].status).toBe(history.verdicts[0].status);
    expect(stated.verdicts[0].status).not.toBe("met");
    // The history loses one whole segment, where 0.7 of one is due on average.
    expectNear(stated.streams[0].lostKeys, 0.7 * history.streams[0].lostKeys, 0.1);
  });

  test.each([
    ["is cut", { changes: [{ at: 0, config: { "retention.ms": "1d" } }] }, 0.03],
    ["is too short for the size", { "streams.orders.config.retention.ms": "1d" }, 0.11],
  ])("a reader that has been away for two days misses one where retention %s", (_name, values, within) => {
    const lagging = { ...values, "streams.orders.readers": [{ name: "billing", lag: "2d", rate: "110GB/day" }] };
    expectNear(readerOf(fixture("lag-history", values)).missedRecords, 98e6, 0.01);
    expectNear(readerOf(fixture("lag-history", lagging)).missedRecords, 98e6, 0.01);
    expectNear(readerOf(fixture("lag-outage", values)).missedRecords, 98e6, within);
    expectNear(readerOf(fixture("lag-outage", lagging)).missedRecords, 98e6, within);
  });
});

describe.each(ENGINES)("in the %s engine", (engine) => {
  const simulated = (fields) => run(oneStream({ engine, ...fields }));

  test.each([
    ["after a trough", { dailySwing: 0.8, peakAt: "09:00" }],
    ["after a peak", { dailySwing: 0.8, peakAt: "21:00" }],
    ["between bursts", { burst: { every: "1d", lasts: "1h", at: "12h", rate: "200/s" } }],
  ])("a size that is stated %s is as old as its history", (_name, pace) => {
    const file = {
      duration: "2h",
      config: { "retention.ms": "6h", "segment.bytes": "64KiB" },
      writers: [{ keys: { pattern: "fresh" }, ...pace }],
      targets: [{ stream: "s", keepAllKeys: true }],
    };
    const history = simulated({ ...file, history: "1d" });
    const stated = simulated({ ...file, stream: { currentSize: at(history, "logBytes", 0) } });
    expectNear(at(stated, "replayWindowMs", HOUR), 6 * HOUR, 0.03);
    // It is laid out evenly, so a third of it goes in a third of the bound.
    expectNear(stated.streams[0].lostKeys, at(history, "liveKeys", 0) / 3, 0.05);
    expect(stated.scenario.assumptions.filter(({ guess }) => guess)).toEqual([]);
  });

  test("a stated total leaves a busy partition at its ceiling, as its history does", () => {
    const file = {
      duration: "1h",
      config: { "retention.ms": "12h", "retention.bytes": "20MB", "segment.bytes": "1MiB" },
      targets: [{ stream: "s", scope: "partition", measure: "log", under: "24MB" }],
    };
    const stream = { partitions: 4, weights: [20, 5, 1, 1] };
    const history = simulated({ ...file, stream, history: "1d" });
    const stated = simulated({ ...file, stream: { ...stream, currentSize: at(history, "logBytes", 0) } });
    expect([history, stated].map(({ verdicts }) => verdicts[0].status)).toEqual(["met", "met"]);
    expectNear(stated.verdicts[0].worst, history.verdicts[0].worst, 0.02);
    expectNear(last(stated, "logBytes"), last(history, "logBytes"), 0.04);
    expect(stated.scenario.assumptions).toEqual(history.scenario.assumptions);
  });

  test.each([
    { pattern: "fresh" },
    { pattern: "uniform", count: 100_000 },
    { pattern: "cycle", count: 200_000 },
    { pattern: "zipf", count: 1e6, exponent: 1 },
    { pattern: "hot", count: 100_000, hotKeys: "2%", hotWrites: "85%" },
    { pattern: "lifecycle", writes: 5, lifetime: "2h", deleted: 0.5 },
  ])("a stated size of $pattern keys is as old as its history", (keys) => {
    const changes = [{ at: "10m", config: { "cleanup.policy": "compact,delete", "retention.ms": "3h" } }];
    const file = { config: { ...COMPACT, "segment.bytes": "1MiB" }, duration: "2h", changes };
    const history = simulated({ ...file, history: "1d", writers: [{ keys }] });
    const [currentSize, existing] = ["logBytes", "liveKeys"].map((name) => at(history, name, 0));
    const stated = simulated({ ...file, stream: { currentSize }, writers: [{ keys: { ...keys, existing } }] });
    expectNear(at(stated, "logBytes", 0), currentSize, 0.015);
    expectNear(peakOf(stated, "peakLogBytes"), peakOf(history, "peakLogBytes"), 0.02);
    // One may start a pass while the removed files still wait to be unlinked, and the other just after.
    expectNear(stated.streams[0].peakDiskBytes, history.streams[0].peakDiskBytes, 0.2);
    expect(Math.abs(last(stated, "liveKeys") - last(history, "liveKeys"))).toBeLessThan(0.05 * existing);
    expect(Math.abs(stated.streams[0].lostKeys - history.streams[0].lostKeys)).toBeLessThan(0.05 * existing);
    expect(at(stated, "reclaimedBytes", 0) + stated.warnings.length).toBe(0);
  });

  describe.each([
    ["an age bound", { "retention.ms": "6h" }],
    ["a byte ceiling", { "retention.bytes": "72MB" }],
  ])("%s that is lifted", (_name, config) => {
    const lifted = (currentSize, when) =>
      simulated({
        config,
        duration: "1h",
        writers: [{ keys: "fresh" }],
        stream: { currentSize },
        changes: [{ at: when, config: COMPACT }],
        targets: [{ keepAllKeys: true }],
      });

    test("has taken keys until then, though no segment was due", () => {
      const { streams, verdicts } = lifted("72.1MB", "4m");
      expectNear(streams[0].lostKeys, 2400, 0.02);
      expect(verdicts[0].status).not.toBe("met");
    });

    test("has taken none if it goes at once, or had not been reached", () => {
      expect([lifted("72.1MB", 0), lifted("40MB", "4m")].map(({ streams }) => streams[0].lostKeys)).toEqual([0, 0]);
    });
  });

  test.each(["delete", "compact,delete"])("under %s, a size with old timestamps is not dropped at once", (policy) => {
    const result = simulated({
      config: { "cleanup.policy": policy, "retention.ms": "6h" },
      duration: "10m",
      writers: [{ keys: { pattern: "uniform", count: 300_000 }, clockSkew: "-3h" }],
      stream: { currentSize: "60MB" },
    });
    expectNear(last(result, "logBytes"), 60e6, 0.08);
  });

  test("a log at its age bound has no more to replay when the bound is raised", () => {
    const [verdict] = simulated({
      config: { "retention.ms": "6h" },
      stream: { currentSize: "73MB" },
      changes: [{ at: 0, config: { "retention.ms": "3d" } }],
      targets: [{ replayAtLeast: "12h" }],
    }).verdicts;
    expect(verdict.status).not.toBe("met");
    expectNear(verdict.worst, 6 * HOUR, 0.05);
  });

  describe.each([
    ["a history", { history: "12h" }, {}],
    ["a stated size", {}, { currentSize: "73MB" }],
  ])("with %s", (_name, top, stream) => {
    const reading = (reader, retention = "2h") =>
      readerOf(
        simulated({
          ...top,
          config: { "retention.ms": "6h", "segment.bytes": "1MiB" },
          stream: { ...stream, readers: [reader] },
          changes: [{ at: 0, config: { "retention.ms": retention } }],
        }),
      );

    test.each([{ lag: "5h" }, { lag: 180_000 }, { outages: [{ at: "-5h", lasts: "5h" }] }])(
      "a reader with %j misses what a cut takes from ahead of it",
      (behind) => expectNear(reading({ rate: "11/s", ...behind }).missedRecords, 3 * 36_000, 0.04),
    );

    test("a reader has worked off a part of an earlier outage", () => {
      const { peakBacklogBytes } = reading({ rate: "15/s", outages: [{ at: "-5h", lasts: "3h" }] }, "6h");
      expectNear(peakBacklogBytes, reading({ rate: "15/s", lag: "2h" }, "6h").peakBacklogBytes, 0.001);
      expect(peakBacklogBytes).toBeGreaterThan(20e6);
    });

    test("a lag that reaches beyond the log is missed at once", () => {
      const { missedRecords, fellOffAtMs } = reading({ rate: "100/s", lag: "9h" }, "6h");
      // The log holds up to a segment and a check, ten minutes, beyond its bound.
      expectNear(missedRecords, 175 * 600, 0.03);
      expect(fellOffAtMs).toBe(0);
    });

    test("what a reader missed and got over before time zero does not count", () => {
      expect(reading({ rate: "100/s", outages: [{ at: "-11h", lasts: "8h" }] }).missedRecords).toBe(0);
    });

    test("a reader with a lag and no rate keeps that lag, or as much as the log holds", () => {
      expectNear(reading({ lag: "5h" }).missedRecords, 3 * 36_000, 0.04);
      expect(reading({ lag: "1h" }).missedRecords).toBe(0);
    });

    test("under acknowledgement a lag holds just its own records", () => {
      const scenario = scenarioOf(oneStream({ engine, ...top, stream: { ...stream, readers: [{ lag: "3h" }] } }));
      const [own] = scenario.streams;
      const streams = [{ ...own, settings: { ...own.settings, removeAcknowledged: true } }];
      const result = simulate({ ...scenario, streams });
      for (const ms of [HOUR, DAY]) expectNear(at(result, "oldestRecordMs", ms), 3.1 * HOUR, 0.05);
    });
  });
});

describe.each(ENGINES)("in the %s engine, a size that cannot be explained and is taken to stay", (engine) => {
  const staying = (fields) => {
    const file = oneStream({ engine, config: { "retention.ms": "6h" }, stream: { currentSize: "300MB" }, ...fields });
    const scenario = scenarioOf(file);
    return simulate({ ...scenario, streams: [{ ...scenario.streams[0], unexplainedStays: true }] });
  };

  test("never goes by age, while later data does", () => {
    const result = staying({ targets: [{ under: "1GB", measure: "log" }] });
    expectNear(at(result, "logBytes", 0), 300e6, 0.001);
    expectNear(last(result, "logBytes"), 300e6, 0.02);
    expectNear(result.verdicts[0].worst, 300e6, 0.02);
    expectNear(last(result, "replayWindowMs"), 6 * HOUR, 0.06);
    expect(codes(result.warnings)).toEqual(["size-unexplained"]);
  });

  test("goes to a byte ceiling before anything newer does", () => {
    const result = staying({ changes: [{ at: "2h", config: { "retention.bytes": "100MB" } }] });
    expectNear(peakOf(result, "logBytes", 3 * HOUR, DAY), 102e6, 0.02);
    expectNear(last(result, "replayWindowMs"), 6 * HOUR, 0.06);
  });

  test("moves with its replica", () => {
    const changes = [{ at: "2h", placement: [[1]] }];
    const { brokers } = staying({ cluster: { brokers: 2 }, changes }).series;
    expect(brokers[0].logBytes.at(-1)).toBe(0);
    expectNear(brokers[1].logBytes.at(-1), 300e6, 0.02);
  });

  test("changes nothing where the size is explained", () => {
    const stream = { currentSize: "70MB" };
    const plain = run(oneStream({ engine, config: { "retention.ms": "6h" }, stream }));
    expect(staying({ stream }).series).toEqual(plain.series);
  });
});

test("a total that a skewed history leaves is explained, though slow partitions hold older data", () => {
  const file = { config: { "retention.ms": "1h", "segment.bytes": "4MiB" }, writers: [{ keys: { pattern: "fresh" } }] };
  const stream = { partitions: 6, weights: [20, 1, 1, 1, 1, 1] };
  const history = run(oneStream({ ...file, stream, history: "2d" }));
  const stated = run(oneStream({ ...file, stream: { ...stream, currentSize: peakOf(history, "logBytes") } }));
  expect(codes(stated.warnings)).toEqual([]);
});

test("a compacted log starts the forecast with its stated size, to the byte", () => {
  for (let currentSize = 9_160_312; currentSize < 3e7; currentSize += 1_000_003)
    expect(at(run(oneStream({ duration: "1h", config: COMPACT, stream: { currentSize } })), "logBytes", 0)).toBe(
      currentSize,
    );
});

describe.each(ENGINES)("a tiered stream's stated size, in the %s engine", (engine) => {
  const config = { "remote.storage.enable": true, "local.retention.ms": "4h", "retention.ms": "2d" };
  const tiered = {
    engine,
    horizon: "1d",
    config,
    writers: [{ rate: "2/s" }],
    changes: [{ at: "2h", config: { "retention.ms": "1d" } }],
    targets: [{ stream: "s", replayAtLeast: "30h" }],
  };

  test("has its history's remote part, which a shorter bound cuts at once", () => {
    const history = run(oneStream({ ...tiered, history: "3d" }));
    const stated = run(oneStream({ ...tiered, stream: { currentSize: at(history, "logBytes", 0) } }));
    for (const ms of [HOUR, 3 * HOUR, DAY])
      expectNear(at(stated, "remoteBytes", ms), at(history, "remoteBytes", ms), 0.05);
    expect(stated.verdicts[0].status).toBe("relapses");
    expectNear(stated.verdicts[0].firstBreachMs, history.verdicts[0].firstBreachMs, 0.01);
  });

  test("has none if it is short of the local bound", () => {
    expect(at(run(oneStream({ ...tiered, stream: { currentSize: "1MB" } })), "remoteBytes", 0)).toBe(0);
  });
});
