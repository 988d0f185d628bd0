import { describe, expect, test } from "vitest";
import { at, COMPACT, codes, DAY, ENGINES, HOUR, last, MINUTE, oneStream, run } from "./support.js";

const onBroker = ({ series }, broker, ms) => series.brokers[broker].logBytes[series.timeMs.indexOf(ms)];
const near = (actual, expected, share = 0.03) => expect(Math.abs(actual / expected - 1)).toBeLessThan(share);

describe.each(ENGINES)("in the %s engine", (engine) => {
  /** 10 MB an hour into each partition, of which 12 hours are kept. */
  const aged = ({ partitions = 1, changes, config, ...rest }) =>
    run(
      oneStream({
        engine,
        history: "13h",
        duration: "30h",
        cluster: { brokers: 3 },
        config: { "retention.ms": "12h", "segment.bytes": "1MiB", ...config },
        stream: { partitions, placement: Array.from({ length: partitions }, () => [0]) },
        writers: [{ rate: `${240 * partitions}MB/day`, keys: { pattern: "fresh" } }],
        changes,
        ...rest,
      }),
    );
  const moveTo = (placement, perHour) => ({
    at: "1h",
    placement,
    throttle: `${Math.round((perHour * 1e6) / 3600)}B/s`,
  });

  test("a moved replica catches up with the writers, and only then does the old one go", () => {
    const result = aged({ changes: [moveTo([[1]], 40)] });
    // It gains 40 MB an hour, and what it has copied ages out at 10.
    near(onBroker(result, 1, 3 * HOUR), 60e6, 0.04);
    near(onBroker(result, 0, 4 * HOUR + 50 * MINUTE), 120e6);
    expect(onBroker(result, 0, 5 * HOUR + 10 * MINUTE)).toBe(0);
    near(onBroker(result, 1, 5 * HOUR + 10 * MINUTE), 120e6);
    expect(result.series.brokers[0].diskBytes.at(-1)).toBe(0);
    const moved = result.series.reclaims.filter(({ reason }) => reason === "moved");
    expect(moved).toHaveLength(1);
    near(moved[0].firstMs, 5 * HOUR);
  });

  test("a log is not cut while it moves to another directory of its broker", () => {
    const result = aged({
      cluster: { brokers: [{ id: 1, disks: [{ dir: "/a" }, { dir: "/b" }] }] },
      stream: { placement: [["1:/a"]] },
      changes: [moveTo([["1:/b"]], 40)],
      targets: [{ scope: "disk", measure: "log", under: "150MB" }],
    });
    // The copy gains 30 MB an hour on its source, which grows by 10 for those four hours.
    near(result.verdicts[0].worst, 160e6);
    near(onBroker(result, 0, 6 * HOUR), 120e6);
  });

  test("a copy on another broker is compacted while it is made", () => {
    const result = aged({
      history: "4h",
      config: { ...COMPACT, "min.cleanable.dirty.ratio": 0.03, "segment.bytes": "256KiB" },
      writers: [{ rate: "240MB/day", keys: { pattern: "uniform", count: 100_000 } }],
      changes: [moveTo([[1]], 15)],
    });
    // By then it has fetched 45 MB, of keys whose values take 33 MB.
    expect(onBroker(result, 0, 4 * HOUR)).toBeGreaterThan(0);
    expect(onBroker(result, 1, 4 * HOUR)).toBeLessThan(36e6);
  });

  test("a throttle below the writers' rate never lets the old replica go", () => {
    const result = aged({ changes: [moveTo([[1]], 8)], targets: [{ broker: 0, under: "10MB", by: "20h" }] });
    near(onBroker(result, 0, 30 * HOUR), 120e6);
    expect(result.verdicts[0].status).toBe("missed");
    expect(codes(result.verdicts[0].causes)).toContain("move-under-way");
  });

  test("replicas that move to one broker share its throttle, and those that move to two do not", () => {
    const doneMs = (placement) =>
      aged({ partitions: 2, changes: [moveTo(placement, 60)] }).series.reclaims.findLast(
        ({ reason }) => reason === "moved",
      ).lastMs;
    near(doneMs([[1], [1]]), HOUR + (240 / (60 - 20)) * HOUR);
    near(doneMs([[1], [2]]), HOUR + (120 / (60 - 10)) * HOUR);
  });

  test("a second placement takes the place of a move under way", () => {
    const result = aged({ changes: [moveTo([[1]], 20), { at: "3h", placement: [[0]] }] });
    expect(onBroker(result, 1, 2 * HOUR)).toBeGreaterThan(0);
    expect(result.series.brokers[1].diskBytes.at(-1)).toBe(0);
    near(onBroker(result, 0, 30 * HOUR), 120e6);
  });

  test("a move changes nothing that a reader sees", () => {
    const [still, moved] = [[], [moveTo([[1]], 40)]].map((changes) => aged({ changes }).streams[0]);
    for (const figure of ["replayWindowMs", "liveKeys", "lostKeys", "rebuildBytes"])
      near(moved[figure], still[figure], 1e-6);
  });

  test("a compacted replica keeps every key through a move, and is cleaned where it lands", () => {
    const file = (changes) =>
      oneStream({
        engine,
        history: "1d",
        cluster: { brokers: 2 },
        config: COMPACT,
        stream: { placement: [[0]] },
        changes,
      });
    const [still, moved] = [run(file([])), run(file([{ at: "1h", placement: [[1]], throttle: "6KB/s" }]))];
    expect(onBroker(moved, 0, DAY)).toBe(0);
    near(last(moved, "liveKeys"), last(still, "liveKeys"), 1e-6);
    expect(last(moved, "lostKeys")).toBe(0);
    near(
      Math.max(...moved.series.brokers[1].peakDiskBytes.slice(72)),
      Math.max(...still.series.brokers[0].peakDiskBytes),
      0.1,
    );
  });

  test("stuck removal holds one partition until it runs again", () => {
    const changes = [
      { at: 0, partition: 1, removal: "stuck" },
      { at: "20h", partition: 1, removal: "running" },
    ];
    const result = aged({ partitions: 2, changes, targets: [{ stream: "s", under: "300MB" }] });
    near(at(result, "logBytes", 19 * HOUR), 120e6 + 310e6);
    near(last(result, "logBytes"), 240e6);
    expect(result.verdicts[0].causes[0]).toMatchObject({
      code: "removal-stuck",
      message: expect.stringContaining("partition 1"),
    });
  });

  const TIERED = { "remote.storage.enable": true, "local.retention.ms": "1h", "retention.ms": "3d" };
  const tiering = (uploadSpeed, more) =>
    aged({
      partitions: 2,
      cluster: { brokers: 3, uploadSpeed },
      config: { "retention.ms": "3d" },
      changes: [{ at: 0, config: TIERED }],
      ...more,
    });

  test("tiering frees a disk no faster than its broker uploads", () => {
    const result = tiering(`${Math.round(50e6 / 3600)}B/s`, { targets: [{ stream: "s", under: "50MB", by: "4h" }] });
    near(at(result, "remoteBytes", 4 * HOUR), 200e6);
    near(at(result, "logBytes", 4 * HOUR), 260e6 + 80e6 - 200e6, 0.05);
    expect(last(result, "logBytes")).toBeLessThan(25e6);
    expect(result.verdicts[0].status).toBe("late");
    expect(codes(result.verdicts[0].causes)).toContain("upload-behind");
  });

  test("a moved replica of a tiered stream copies only what is local, and the remote history stays", () => {
    const changes = [
      { at: 0, config: TIERED },
      { at: "10h", placement: [[1], [2]], throttle: "1MB/s" },
    ];
    const [still, moved] = [tiering("1MB/s"), tiering("1MB/s", { changes })];
    expect(Math.max(...moved.series.brokers[1].peakDiskBytes)).toBeLessThan(15e6);
    for (const name of ["remoteBytes", "logBytes", "replayWindowMs"]) near(last(moved, name), last(still, name), 1e-6);
  });
});

describe("the throttle also limits what a leader sends", () => {
  const statusOf = (placement, moved, rate, by) =>
    run(
      oneStream({
        history: "2d",
        duration: "2d",
        cluster: { brokers: 5 },
        config: { "retention.ms": "1d", "segment.bytes": "1GB" },
        stream: { partitions: placement.length, replicas: placement[0].length, placement },
        writers: [{ rate, keys: { pattern: "none" }, keySize: undefined }],
        changes: [{ at: 0, placement: moved, throttle: "50MB/s" }],
        targets: [{ broker: 0, under: "1GB", by }],
      }),
    ).verdicts[0].status;

  // Its 864 GB go at 40 MB/s more than they come: in six hours, and not in a quarter of that.
  test.each([
    ["3h", "uncertain"],
    ["9h", "met"],
  ])("to all new replicas together: by %s is %s", (by, status) => {
    expect(statusOf([[0], [0], [0], [0]], [[1], [2], [3], [4]], "10MB/s", by)).toBe(status);
  });

  test("whenever each move starts, and whatever else moves", () => {
    const topic = (name, broker, rate) => ({
      name,
      partitions: 1,
      replicas: 1,
      placement: [[broker]],
      config: { "retention.ms": "1d" },
      writers: [{ rate, valueSize: "1KB", batch: 50 }],
    });
    const { verdicts } = run({
      history: "2d",
      duration: "2d",
      cluster: { brokers: 7 },
      streams: [...[1, 2, 3, 4].map((to) => topic(`to-${to}`, 0, "2.5MB/s")), topic("to-6", 5, "10MB/s")],
      changes: [1, 2, 3, 4, 6].map((to) => ({
        at: `${to}m`,
        stream: `to-${to}`,
        placement: [[to]],
        throttle: "50MB/s",
      })),
      targets: [
        { broker: 0, under: "1GB", by: "3h" },
        { broker: 5, under: "1GB", by: "9h" },
      ],
    });
    expect(verdicts.map(({ status }) => status)).toEqual(["uncertain", "met"]);
  });

  test.each([
    ["20MB/s", "uncertain"],
    ["5MB/s", "met"],
  ])("and to the followers that are in sync: at %s it is %s", (rate, status) => {
    expect(statusOf([[1, 2, 0]], [[1, 2, 3]], rate, "36h")).toBe(status);
  });
});

test("an assumed throttle or upload speed must also do at a quarter of it", () => {
  const big = {
    history: "1d",
    duration: "4d",
    writers: [{ rate: "1TB/day", keys: { pattern: "none" }, keySize: undefined }],
  };
  const config = { "retention.ms": "1d", "segment.bytes": "1GB" };
  const verdictOf = (rest) =>
    run(oneStream({ ...big, config, cluster: { brokers: 2 }, stream: { placement: [[0]] }, ...rest })).verdicts[0];
  const moving = (throttle) => ({
    changes: [{ at: 0, placement: [[1]], ...throttle }],
    targets: [{ broker: 0, under: "1GB", by: "12h" }],
  });
  const tiering = (speed) => ({
    cluster: { brokers: 2, ...speed },
    changes: [{ at: 0, config: { "remote.storage.enable": true, "local.retention.ms": "1h" } }],
    targets: [{ stream: "s", under: "200GB", by: "6h" }],
  });
  expect(verdictOf(moving({ throttle: "50MB/s" })).status).toBe("met");
  expect(verdictOf(moving()).doubts).toEqual([{ code: "assumed-input", message: expect.stringContaining("throttle") }]);
  expect(verdictOf(tiering({ uploadSpeed: "100MB/s" })).status).toBe("met");
  expect(verdictOf(tiering()).doubts).toEqual([
    { code: "assumed-input", message: expect.stringContaining("uploadSpeed") },
  ]);
});
