import { describe, expect, test } from "vitest";
import {
  at,
  COMPACT,
  codes,
  column,
  DAY,
  ENGINES,
  HOUR,
  last,
  MINUTE,
  meanOf,
  oneStream,
  peakOf,
  run,
} from "./support.js";

/** What the plain writer stores: 10 records a second of 325 bytes, in batches of 8 with a 61-byte header. */
const RECORD_BYTES = 325 + 61 / 8;
const BYTES_PER_MS = RECORD_BYTES / 100;
const SEGMENT = 2 * 2 ** 20;

function expectBetween(value, low, high) {
  expect(value).toBeGreaterThanOrEqual(low);
  expect(value).toBeLessThanOrEqual(high);
}

const expectNear = (value, expected, share = 0.02) =>
  expectBetween(value, expected * (1 - share), expected * (1 + share));

describe.each(ENGINES)("in the %s engine", (engine) => {
  const simulated = (file) => run(oneStream({ engine, ...file }));
  const generic = { platform: "generic" };

  test("a transaction's marker has the broker's time, so a slow clock does not age its segment", () => {
    const peakWith = (writer) => peakOf(simulated({ config: { "retention.ms": "6h" }, writers: [writer] }), "logBytes");
    const transactions = { batches: 3 };
    expectNear(peakWith({ transactions, clockSkew: "-3h" }), peakWith({ transactions }));
    expect(peakWith({ clockSkew: "-3h" })).toBeLessThan(0.6 * peakWith({}));
  });

  test("a cycle's keys keep to the stated shares all the way round", () => {
    const stream = { partitions: 3, weights: [1, 5, 1] };
    const writers = [{ rate: "1/s", batch: 1, keys: { pattern: "cycle", count: 6000 } }];
    const targets = [{ scope: "partition", measure: "log", under: 1 }];
    const [{ worst }] = simulated({ duration: "30m", horizon: "30m", stream, writers, targets }).verdicts;
    expectNear(worst, (5 / 7) * 1800 * (325 + 61));
  });

  test("an age-only stream holds rate x bound, and up to a segment and a check more", () => {
    const sizes = column(simulated({ config: { "retention.ms": "6h" } }), "logBytes", 7 * HOUR);
    for (const bytes of sizes)
      expectBetween(bytes, 0.999 * BYTES_PER_MS * 6 * HOUR, BYTES_PER_MS * (6 * HOUR + 5 * MINUTE) + SEGMENT);
  });

  test("a store with no published layout holds rate x bound of what a reader gets", () => {
    const file = oneStream({
      engine,
      duration: "3d",
      cluster: { platform: "kinesis", brokers: undefined, cleanerSpeed: undefined },
    });
    file.streams[0].config = { RetentionPeriodHours: 24 };
    const result = run(file);
    expectNear(meanOf(result, "diskBytes", 2 * DAY), 10 * 316 * 86_400, 0.01);
    expect(peakOf(result, "overheadBytes") + peakOf(result, "indexBytes")).toBe(0);
  });

  test("a byte ceiling is where the saw-tooth bottoms out", () => {
    const sizes = column(simulated({ config: { "retention.bytes": "20MB" } }), "logBytes", 3 * HOUR);
    for (const bytes of sizes) expectBetween(bytes, 20e6, 20e6 + SEGMENT + BYTES_PER_MS * 5 * MINUTE);
  });

  test("released bytes leave the disk only after the unlink delay", () => {
    const changes = [{ at: "12h", config: { "retention.ms": "1h" } }];
    const result = simulated({ config: { "file.delete.delay.ms": "1h" }, changes });
    const reclaimed = at(result, "reclaimedBytes", 12 * HOUR + 10 * MINUTE);
    expectNear(reclaimed, BYTES_PER_MS * 11 * HOUR);
    expect(at(result, "pendingBytes", 12 * HOUR + 10 * MINUTE)).toBe(reclaimed);
    expect(at(result, "freedBytes", 13 * HOUR)).toBe(0);
    expect(at(result, "freedBytes", 13 * HOUR + 10 * MINUTE)).toBe(reclaimed);
  });

  test("a timed pass peaks at the floor plus one interval's writes and the active segment", () => {
    const config = { ...COMPACT, "compaction.schedule": "interval", "compaction.interval.ms": "4h" };
    const result = simulated({
      cluster: generic,
      config,
      targets: [{ stream: "s", under: "1GB", measure: "log", by: "8h" }],
    });
    const [{ worst, size }] = result.verdicts;
    expectBetween(
      worst,
      size.floorBytes + BYTES_PER_MS * 4 * HOUR,
      size.floorBytes + BYTES_PER_MS * 4 * HOUR + SEGMENT,
    );
    expect(last(result, "passes")).toBe(5);
  });

  test("a schedule that cannot be seen is a band, and only its top can be met", () => {
    const targets = ["5MB", "50MB", "1000GB"].map((under) => ({ stream: "s", under, by: "6h" }));
    const result = simulated({
      cluster: generic,
      config: { ...COMPACT, "compaction.schedule": "no-control" },
      targets,
    });
    expect(result.verdicts.map(({ status }) => status)).toEqual(["missed", "uncertain", "met"]);
    expect(codes(result.verdicts[1].doubts)).toEqual(["no-control"]);
    expectNear(last(result, "logBytes"), BYTES_PER_MS * DAY);
    expectBetween(last(result, "compactedDiskBytes"), 20_000 * 325, 20_000 * 386 + 2 * SEGMENT);
  });

  test("a stalled reader pins rate x outage, and drains it in backlog / (read rate - write rate)", () => {
    const readers = [{ name: "prompt" }, { name: "stalled", rate: "30/s", outages: [{ at: "2h", lasts: "10h" }] }];
    const result = simulated({
      cluster: generic,
      config: { "remove.acknowledged": true, "retention.ms": -1, "segment.bytes": "200KB" },
      stream: { readers },
      targets: [{ stream: "s", under: "2MB", measure: "log", by: "6h" }],
    });
    const [verdict] = result.verdicts;
    expectNear(verdict.worst, BYTES_PER_MS * 10 * HOUR);
    expectNear(verdict.withinFromMs, 12 * HOUR + (10 * HOUR * 10) / (30 - 10));
    expect([verdict.status, verdict.causes[0].code]).toEqual(["late", "unacknowledged"]);
    expect(result.streams[0].readers[1].fellOffAtMs).toBeNull();
  });

  describe("a reader that purges", () => {
    const config = { "retention.ms": -1 };
    const streams = { name: "streams", purges: true };

    test("frees no segment before it has closed, though what it has read is gone", () => {
      const targets = [{ stream: "s", under: 0.9 * SEGMENT, measure: "log" }];
      const result = simulated({ config, stream: { readers: [streams] }, targets });
      expectBetween(result.verdicts[0].worst, SEGMENT, SEGMENT + 5 * MINUTE * BYTES_PER_MS);
      expect(codes(result.verdicts[0].causes)[0]).toBe("whole-segments");
      expect(peakOf(result, "replayWindowMs")).toBeLessThanOrEqual(5 * MINUTE);
    });

    test("leaves the last segment on the disk once writes stop", () => {
      const result = simulated({ config, writers: [{ until: "5m" }], stream: { readers: [streams] } });
      expectNear(last(result, "logBytes"), 5 * MINUTE * BYTES_PER_MS);
      expect([last(result, "liveKeys"), result.streams[0].rebuildBytes]).toEqual([0, 0]);
    });

    test("waits for no reader that does not", () => {
      const readers = [streams, { name: "audit", outages: [{ at: "2h", lasts: "10h" }] }];
      const result = simulated({ config, stream: { readers } });
      expect(peakOf(result, "logBytes")).toBeLessThan(2 * SEGMENT);
      expectNear(result.streams[0].readers[1].missedRecords, 10 * 10 * 3600);
    });

    test.each([
      ["before it starts", { stream: { readers: [{ ...streams, from: "12h" }] } }],
      [
        "past an open transaction",
        {
          stream: { readers: [streams] },
          changes: [
            { at: 0, transaction: "open" },
            { at: "12h", transaction: "closed" },
          ],
        },
      ],
    ])("purges nothing %s", (_name, file) => {
      const result = simulated({ config, ...file });
      expectNear(at(result, "logBytes", 11 * HOUR), 11 * HOUR * BYTES_PER_MS);
      expect(peakOf(result, "logBytes", 13 * HOUR)).toBeLessThan(2 * SEGMENT);
    });

    test("goes on where the cleaner applies the rules", () => {
      const both = { ...config, "cleanup.policy": "compact,delete" };
      const result = simulated({ config: both, writers: [{ rate: "7/s" }], stream: { readers: [streams] } });
      expect(peakOf(result, "replayWindowMs")).toBeLessThanOrEqual(6 * MINUTE);
    });

    test("purges no more once the stream is only compacted", () => {
      const file = { config, writers: [{ keys: { pattern: "fresh" } }], stream: { readers: [streams] } };
      const result = simulated({ ...file, changes: [{ at: "12h", config: COMPACT }] });
      expectBetween(last(result, "logBytes") - 12 * HOUR * BYTES_PER_MS, 0, 1.5 * SEGMENT);
      expect(result.warnings.map(({ message }) => message).join()).toContain("nothing is purged then");
    });

    test("does not read an added partition's past, which it has none of", () => {
      const result = simulated({
        config,
        history: "3d",
        stream: { readers: [{ ...streams, rate: "12/s" }] },
        changes: [{ at: "2h", stream: "s", partitions: 2 }],
      });
      expect(peakOf(result, "logBytes")).toBeLessThan(2 * SEGMENT + 10 * MINUTE * BYTES_PER_MS);
    });

    test("keeps its lag on an added partition", () => {
      const changes = [{ at: "2h", stream: "s", partitions: 2 }];
      const result = simulated({ config, history: "1d", stream: { readers: [{ ...streams, lag: "6h" }] }, changes });
      expectBetween(last(result, "logBytes") - 6 * HOUR * BYTES_PER_MS, 0, 2.5 * SEGMENT);
    });

    test("is no further behind than the stated size of a tiered topic", () => {
      const result = simulated({
        config: { ...config, "remote.storage.enable": true, "local.retention.ms": "1d" },
        stream: { currentSize: SEGMENT, readers: [{ ...streams, rate: "20/s" }] },
      });
      expect(peakOf(result, "logBytes")).toBeLessThan(2 * SEGMENT);
    });

    test("takes what is remote too, and waits for no upload", () => {
      const result = simulated({
        config: { "remote.storage.enable": true, "local.retention.ms": "1h", "retention.ms": "3d" },
        stream: { readers: [{ ...streams, outages: [{ at: "2h", lasts: "6h" }] }] },
        changes: [{ at: "12h", uploads: "stalled" }],
      });
      expect(at(result, "remoteBytes", 7 * HOUR)).toBeGreaterThan(4 * HOUR * BYTES_PER_MS);
      expect(peakOf(result, "remoteBytes", 9 * HOUR)).toBeLessThanOrEqual(SEGMENT);
      expect(peakOf(result, "logBytes", 9 * HOUR)).toBeLessThan(2 * SEGMENT);
      expect(peakOf(result, "replayWindowMs", 9 * HOUR)).toBeLessThanOrEqual(5 * MINUTE);
    });
  });

  test("a reader that is away for longer than the bound falls off, and misses the difference", () => {
    const readers = [{ name: "away", rate: "40/s", outages: [{ at: "4h", lasts: "9h" }] }];
    const config = { "retention.ms": "3h", "segment.bytes": "200KB" };
    const [reader] = simulated({ config, stream: { readers, partitions: 2 } }).streams[0].readers;
    expectNear(reader.fellOffAtMs, 7 * HOUR);
    expectNear(reader.missedRecords, 10 * 6 * 3600);
    expectNear(reader.missedBytes, BYTES_PER_MS * 6 * HOUR);
    expectNear(reader.catchUpMs, (3 * HOUR * 10) / (40 - 10), 0.05);
  });

  test("tiering keeps the local bound on disk and the whole bound readable, until uploads stall", () => {
    const config = { "remote.storage.enable": true, "local.retention.ms": "1h", "retention.ms": "8h" };
    const changes = [
      { at: "12h", uploads: "stalled" },
      { at: "18h", uploads: "running" },
    ];
    const result = simulated({ config, changes });
    expectBetween(at(result, "logBytes", 11 * HOUR), BYTES_PER_MS * HOUR, BYTES_PER_MS * HOUR + 2 * SEGMENT);
    expectNear(at(result, "remoteBytes", 11 * HOUR), BYTES_PER_MS * 8 * HOUR, 0.03);
    expectNear(at(result, "replayWindowMs", 11 * HOUR), 8 * HOUR, 0.03);
    expectNear(at(result, "logBytes", 18 * HOUR), BYTES_PER_MS * 6 * HOUR, 0.04);
    expect(at(result, "logBytes", 19 * HOUR)).toBeLessThan(BYTES_PER_MS * HOUR + 2 * SEGMENT);
  });

  test("the broker's quota limits uploads, whatever their speed", () => {
    const config = { "remote.storage.enable": true, "local.retention.ms": "1h" };
    const quota = { "remote.log.manager.copy.max.bytes.per.second": Math.round(250 * BYTES_PER_MS) };
    const result = simulated({ config, cluster: { uploadSpeed: "100MB/s", config: quota } });
    expectNear(last(result, "logBytes"), 0.75 * DAY * BYTES_PER_MS);
  });

  test("a quota that keeps up is no guess", () => {
    const config = { "remote.storage.enable": true, "local.retention.ms": "1h" };
    const quota = { "remote.log.manager.copy.max.bytes.per.second": Math.round(2000 * BYTES_PER_MS) };
    const { verdicts } = simulated({ config, cluster: { config: quota }, targets: [{ stream: "s", under: "30MB" }] });
    expect(verdicts[0].status).toBe("met");
  });

  describe("once uploads are turned off", () => {
    const config = { "remote.storage.enable": true, "local.retention.ms": "1h", "retention.ms": "8h" };
    const off = { at: "10h", config: { "remote.log.copy.disable": true, "local.retention.ms": -2 } };
    const hoursOf = (result, name, hour) => at(result, name, hour * HOUR) / BYTES_PER_MS / HOUR;
    const expectWholeWindow = (result) => {
      for (const ms of column(result, "replayWindowMs", 9 * HOUR)) expectBetween(ms, 8 * HOUR, 8.3 * HOUR);
    };

    test("what is remote stays until it expires, while the disk takes over", () => {
      const result = simulated({ config, changes: [off] });
      expectWholeWindow(result);
      expectNear(hoursOf(result, "remoteBytes", 14), 4, 0.06);
      expectNear(hoursOf(result, "logBytes", 14), 5, 0.06);
      expect(hoursOf(result, "remoteBytes", 20)).toBe(0);
      expectNear(hoursOf(result, "logBytes", 20), 8, 0.04);
    });

    test.each(["13h", "21h"])("they can be turned on again at %s", (again) => {
      const on = { at: again, config: { "remote.log.copy.disable": false, "local.retention.ms": "1h" } };
      const result = simulated({ config, changes: [off, on] });
      expectWholeWindow(result);
      expectNear(hoursOf(result, "remoteBytes", 23), 8, 0.04);
      expectBetween(hoursOf(result, "logBytes", 23), 1, 1.4);
    });

    test("a replica that moves can still read what is remote", () => {
      const move = { at: "11h", placement: [[1]], throttle: "1MB/s" };
      const stream = { placement: [[0]] };
      expectWholeWindow(simulated({ config, stream, cluster: { brokers: 2 }, changes: [off, move] }));
    });
  });

  test("a purge first makes the log grow, and its tombstones take two passes to go", () => {
    const writers = [
      { rate: "20/s", until: "1h", keys: { pattern: "fresh" } },
      { from: "4h", keys: { pattern: "uniform", count: 10 } },
    ];
    const result = simulated({
      config: { ...COMPACT, "delete.retention.ms": "6h" },
      writers,
      changes: [{ at: "2h", purge: "50%", over: "10m" }],
    });
    expect(at(result, "logBytes", 3 * HOUR)).toBeGreaterThan(1.04 * at(result, "logBytes", 2 * HOUR));
    expectNear(at(result, "liveKeys", 3 * HOUR), 36_000);
    expect(at(result, "tombstoneBytes", 10 * HOUR)).toBeGreaterThan(0.9 * at(result, "tombstoneBytes", 3 * HOUR));
    expect(last(result, "tombstoneBytes")).toBe(0);
  });

  test("deleted records are unreadable at once, and their segments go at the next check", () => {
    const result = simulated({
      writers: [{ keys: { pattern: "fresh" } }],
      changes: [{ at: "12h", deleteRecordsBefore: "9h" }],
    });
    expectNear(at(result, "lostKeys", 12 * HOUR), 10 * 9 * 3600, 0.001);
    expect(at(result, "reclaimedBytes", 12 * HOUR)).toBe(0);
    expectBetween(last(result, "reclaimedBytes"), BYTES_PER_MS * 9 * HOUR - SEGMENT, BYTES_PER_MS * 9 * HOUR);
    expect(result.series.reclaims.map(({ reason }) => reason)).toEqual(["delete-records"]);
  });

  test("a new replica starts as a copy, and new partitions strand the values of keys that move", () => {
    const changes = [
      { at: "6h", replicas: 2 },
      { at: "12h", partitions: 3 },
    ];
    const result = simulated({ config: COMPACT, cluster: { brokers: 2 }, stream: { partitions: 2 }, changes });
    expectNear(at(result, "liveBytes", 6 * HOUR), 2 * 20_000 * 325);
    expectNear(last(result, "liveKeys"), 20_000 * (1 + 2 / 3));
  });

  test("a stopped cleaner holds up the age bound of a compacted stream too", () => {
    const config = { "cleanup.policy": "compact,delete", "retention.ms": "2h" };
    const changes = [
      { at: "6h", cleaner: "stopped" },
      { at: "18h", cleaner: "running" },
    ];
    const result = simulated({ config, changes, targets: [{ stream: "s", under: "50MB" }] });
    expect(at(result, "reclaimedBytes", 18 * HOUR - 10 * MINUTE)).toBe(at(result, "reclaimedBytes", 6 * HOUR));
    expect(at(result, "logBytes", 19 * HOUR)).toBeLessThan(20e6);
    expect(result.verdicts[0].causes[0].code).toBe("cleaner-stopped");
  });

  test("an uncleanable partition grows on its own", () => {
    const changes = [{ at: "12h", stream: "s", partition: 1, cleaner: "stopped" }];
    const [verdict] = simulated({
      config: COMPACT,
      stream: { partitions: 2 },
      changes,
      targets: [{ scope: "partition", under: "30MB" }],
    }).verdicts;
    expect(verdict.size.where.partition).toBe(1);
    expect(verdict.causes[0].code).toBe("cleaner-stopped");
  });

  test("a stated size of a stream that ages is laid out as recent output", () => {
    const result = simulated({
      config: { "retention.ms": "6h" },
      stream: { partitions: 2, currentSize: [10e6, 25e6] },
    });
    expectNear(at(result, "logBytes", 0), 35e6);
    expectNear(at(result, "oldestRecordMs", 0), 25e6 / (BYTES_PER_MS / 2));
    expect(result.warnings).toEqual([]);
  });

  test("a size that rate x bound cannot explain is not dropped at the first check, and may stay for good", () => {
    const result = simulated({
      config: { "retention.ms": "6h" },
      stream: { currentSize: "300MB" },
      targets: [{ under: "1GB" }, { under: "200MB", by: "12h" }],
    });
    expect(at(result, "logBytes", HOUR)).toBeGreaterThan(250e6);
    expect(result.verdicts.map(({ status }) => status)).toEqual(["met", "uncertain"]);
    expect(codes(result.warnings)).toEqual(["size-unexplained"]);
  });

  test.each([
    ["the most that the count allows", { pattern: "uniform", count: 20_000 }, 20_000],
    ["the most that the size allows", { pattern: "uniform", count: 1e6 }, 30e6 / RECORD_BYTES],
    ["all of it, for fresh keys", { pattern: "fresh" }, 30e6 / RECORD_BYTES],
    ["the stated keys, when there could be more", { pattern: "uniform", count: 1e6, existing: 9000 }, 9000],
    ["the stated keys, dormant ones included", { pattern: "zipf", count: 100, exponent: 1, existing: 50_000 }, 50_000],
  ])("a compacted stream of a stated size holds %s", (_name, keys, liveKeys) => {
    const result = simulated({ config: COMPACT, writers: [{ keys }], stream: { partitions: 3, currentSize: "30MB" } });
    expectNear(at(result, "logBytes", 0), 30e6);
    expectNear(at(result, "liveKeys", 0), liveKeys);
  });

  test("a stream that nothing writes to keeps its stated size", () => {
    const result = simulated({ config: COMPACT, writers: [{ rate: "0/s" }], stream: { currentSize: "30MB" } });
    expectNear(last(result, "logBytes"), 30e6, 0.001);
  });
});

test("each replica can open at a size of its own", () => {
  const stream = {
    partitions: 2,
    replicas: 2,
    placement: [
      [0, 1],
      [1, 0],
    ],
    currentSize: [[90e6, 10e6], 20e6],
  };
  const { brokers } = run(oneStream({ config: COMPACT, cluster: { brokers: 2 }, stream })).series;
  expectNear(brokers[0].logBytes[0], 110e6, 0.001);
  expectNear(brokers[1].logBytes[0], 30e6, 0.001);
});

test("a quiet compacted stream's existing data is in full segments, whatever its roll time", () => {
  const file = oneStream({
    config: { ...COMPACT, "segment.ms": "10m" },
    writers: [{ rate: "1/m" }],
    stream: { currentSize: "200MB" },
  });
  expectNear(at(run(file), "segments", 0), 200e6 / SEGMENT, 0.03);
});
