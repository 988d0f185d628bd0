import { describe, expect, test } from "vitest";
import { run, solve } from "../../../index.js";
import { compacted, orders, statusesOf } from "../scenarios.js";

const DAY_MS = 86_400_000;
const changedTo = (scenario, config, at: string | number = 0) => run({ ...scenario, changes: [{ at, config }] });

describe("a setting", () => {
  test("the age bound is the longest that fits, and a tenth more does not", async () => {
    const { value, settings, result } = await solve(orders(), { for: "retention.ms" });
    // 50 GB is 2.85 days of two copies, less a segment a replica.
    expect(value / DAY_MS).toBeGreaterThan(2.55);
    expect(value / DAY_MS).toBeLessThan(2.85);
    expect(value % 3_600_000).toBe(0);
    expect(settings).toEqual({ "retention.ms": value });
    expect(result.harm[0].replayWindowMs).toEqual({ from: 7 * DAY_MS, to: value });
    expect(statusesOf(await changedTo(orders(), settings))).toEqual(["met"]);
    expect(statusesOf(await changedTo(orders(), { "retention.ms": Math.round(1.1 * value) }))).not.toEqual(["met"]);
  });

  test("a bound that outlasts the run still holds the size under the limit", async () => {
    const { value } = await solve(orders({ horizon: "5y", targets: [{ stream: "orders", under: "10TB" }] }), {
      for: "retention.ms",
    });
    // 10 TB is 570 days of two copies.
    expect(value / DAY_MS).toBeGreaterThan(500);
    expect(value / DAY_MS).toBeLessThanOrEqual(570);
  });

  test("the byte ceiling is for each partition", async () => {
    const { value, settings } = await solve(orders(), { for: "retention.bytes" });
    expect(value).toBeGreaterThan(11e9);
    expect(value).toBeLessThan(50e9 / 4);
    expect(settings).toEqual({ "retention.bytes": value });
  });

  test("the answer replaces the planned rules, and takes over what else that change set", async () => {
    const changes = [{ at: "1h", config: { "cleanup.policy": "compact", "segment.bytes": "64MiB" } }];
    const { value, settings, result } = await solve(orders({ changes }), { for: "retention.ms" });
    expect(settings).toEqual({ "cleanup.policy": "delete", "retention.ms": value, "segment.bytes": 64 * 2 ** 20 });
    expect(result.streams[0].rewrittenBytes).toBe(0);
  });

  test("the dirty ratio comes with the policy that it needs", async () => {
    const targets = [{ stream: "orders", under: "16GB", by: "2d" }];
    const { value, settings } = await solve(orders({ targets }), { for: "min.cleanable.dirty.ratio" });
    expect(settings).toEqual({ "cleanup.policy": "compact", "min.cleanable.dirty.ratio": value });
    expect(value).toBeLessThan(0.5);
    expect(statusesOf(await changedTo(orders({ targets }), settings))).toEqual(["met"]);
  });

  test("with several streams it asks which", async () => {
    const { streams } = orders();
    const both = orders({
      streams: [streams[0], { ...streams[0], name: "other" }],
      targets: [{ under: "200GB", by: "1d" }],
    });
    await expect(solve(both, { for: "retention.ms" })).rejects.toThrow(/--stream.*orders or other/);
    const { command } = await solve(both, { for: "retention.ms", streams: ["other"] });
    expect(command).toContain("--entity-name other ");
  });

  test.each([
    [{ for: "retension.ms" }, /did you mean "retention.ms"/],
    [{ for: "retention.ms", at: "40d" }, /outside the run/],
    [{ for: "retention.ms", streams: ["order"] }, /did you mean "orders"/],
    [{ for: "retention.ms", rule: "keyed" }, /--rule: this has no meaning/],
    [{ for: "local.retention.ms" }, /orders is not tiered/],
    [{ for: "at" }, /plans no change/],
  ])("%o is refused", (options, message) => expect(solve(orders(), options)).rejects.toThrow(message));
});

describe("live keys", () => {
  const table = orders({ stream: compacted, writer: { keys: "fresh" } });

  test("a compacted stream loses none unless that is allowed", async () => {
    const { value, command, explanation } = await solve(table, { for: "retention.ms" });
    expect([value, command]).toEqual([null, null]);
    expect(explanation.join(" ")).toMatch(/loses 3\.\d+ billion live keys.*--allow-key-loss/);
  });

  test.each(["retention.ms", "retention.bytes"])(
    "nor after the run's end, by a %s that acts only then",
    async (setting) => {
      const { value, result, explanation } = await solve({ ...table, targets: [{ under: "500GB" }] }, { for: setting });
      expect(result.streams[0].lostKeys).toBe(0);
      expect(value).toBeNull();
      expect(explanation[0]).toContain("without losing live keys");
    },
  );

  test("once allowed, the loss is stated, and the dormant default age bound is turned off", async () => {
    const { value, settings, lostKeys, result } = await solve(table, {
      for: "retention.bytes",
      allowKeyLoss: true,
    });
    expect(settings).toEqual({ "cleanup.policy": "compact,delete", "retention.ms": -1, "retention.bytes": value });
    expect(lostKeys).toBeGreaterThan(1e8);
    expect(result.harm).toMatchObject([{ stream: "orders", lostKeys }]);
  });
});

describe("when no value works", () => {
  test("a floor above the target is named, with a bound that would do", async () => {
    const { value, explanation } = await solve(orders({ writer: { keys: "fresh" } }), {
      for: "min.cleanable.dirty.ratio",
    });
    expect(value).toBeNull();
    expect(explanation.join(" ")).toMatch(
      /No compaction setting can help.*What would work.*: retention.ms=\d+h on orders/,
    );
  });

  test("a replay window that needs more than the size allows is a conflict", async () => {
    const targets = [...orders().targets, { name: "weekend", replayAtLeast: "4d" }];
    const { value, explanation } = await solve(orders({ targets }), { for: "retention.ms" });
    expect(value).toBeNull();
    expect(explanation[1]).toMatch(/meets small, but weekend .* conflict/);
  });

  test("a change after the deadline would work if made now", async () => {
    const { explanation } = await solve(orders(), { for: "retention.ms", at: "3d" });
    expect(explanation.at(-1)).toMatch(/at time zero: retention.ms=\d+h on orders/);
  });

  test("segments too large for the target are made smaller", async () => {
    const targets = [{ stream: "orders", under: "500MB", by: "2d" }];
    const { explanation } = await solve(orders({ targets }), { for: "retention.ms" });
    expect(explanation.at(-1)).toMatch(/segment.bytes=\dMiB with retention.ms=\w+ on orders/);
  });
});

describe("the disk and the moment", () => {
  test("the disk holds the fullest broker's peak, at the share that a target allows", async () => {
    const targets = [{ scope: "broker", under: "50%" }];
    const { value, command, result } = await solve(orders({ targets }), { for: "diskPerBroker" });
    expect(value / result.verdicts[0].worst).toBeGreaterThan(2);
    expect(value / result.verdicts[0].worst).toBeLessThan(2.3);
    expect(command).toBeNull();
  });

  test("an age bound can wait until just before the deadline", async () => {
    const changes = [{ at: "1h", config: { "retention.ms": "1d" } }];
    const { value, settings } = await solve(orders({ changes }), { for: "at" });
    expect(value).toBeGreaterThan(1.95 * DAY_MS);
    expect(value).toBeLessThan(2 * DAY_MS);
    expect(settings).toEqual({ "retention.ms": DAY_MS });
    expect((await solve(orders(), { for: "at", rule: "age=1d" })).value).toBe(value);
  });

  test("a slow pass must start long before it", async () => {
    const cluster = { brokers: 2, cleanerSpeed: "2MB/s" };
    const { value } = await solve(orders({ cluster }), { for: "at", rule: "keyed" });
    expect(value).toBeLessThan(1.6 * DAY_MS);
    const at = (ms) => changedTo(orders({ cluster }), { "cleanup.policy": "compact" }, `${ms}ms`);
    expect(statusesOf(await at(value))).toEqual(["met"]);
    expect(statusesOf(await at(value + DAY_MS / 8))).not.toEqual(["met"]);
  });
});

describe("platforms", () => {
  const kinesis = (under) =>
    orders({
      cluster: { platform: "kinesis" },
      stream: { replicas: 1, config: { RetentionPeriodHours: 168 } },
      targets: [{ stream: "orders", under, by: "2d" }],
    });

  test("the answer is in the platform's own name, unit and command", async () => {
    const { setting, value, command } = await solve(kinesis("20GB"), { for: "retention.ms" });
    expect(setting).toBe("RetentionPeriodHours");
    expect(value).toBeGreaterThan(48);
    expect(value).toBeLessThan(56);
    expect(command).toBe(
      `aws kinesis decrease-stream-retention-period --stream-name orders --retention-period-hours ${value}`,
    );
  });

  test("it never goes below the platform's shortest bound", async () => {
    const { value, explanation } = await solve(kinesis("2GB"), { for: "RetentionPeriodHours" });
    expect(value).toBeNull();
    expect(explanation[1]).toContain("RetentionPeriodHours=1d");
  });

  test("a setting that is lacking or fixed is refused", async () => {
    await expect(solve(kinesis("2GB"), { for: "retention.bytes" })).rejects.toThrow(/offers only retention by age/);
    const confluent = orders({ cluster: { platform: "confluent-cloud" }, stream: { replicas: 3 } });
    await expect(solve(confluent, { for: "min.cleanable.dirty.ratio" })).rejects.toThrow(/does not let/);
  });
});

const solved = (brokers) => solve(orders({ cluster: { brokers }, targets: [] }), { for: "diskPerBroker" });

test("the disk that is solved for is that of the brokers which state none", async () => {
  const { value } = await solved(2);
  const mixed = await solved([{ id: 0, disk: "1TB" }, 1]);
  expect(mixed.value).toBe(value);
  expect(mixed.result.scenario.cluster.brokers.map(({ disks }) => disks[0].sizeBytes)).toEqual([1e12, value]);
  expect(mixed.explanation[0]).toContain("on each broker that states none");
  expect((await solved([{ id: 0, disk: "1GB" }, 1])).value).toBeNull();
  await expect(solved([0, 1].map((id) => ({ id, disk: "1TB" })))).rejects.toThrow("every broker states its own disk");
});

test("a directory that states no size gets what the others leave", async () => {
  const { value } = await solved(2);
  const split = { id: 0, disks: [{ dir: "/a", size: "50GB" }, { dir: "/b" }] };
  expect((await solved([split, { id: 1, disk: "1TB" }])).value / (50e9 + value / 2)).toBeCloseTo(1, 1);
});

test("a planned move is a remedy that can be put off", async () => {
  const changes = [{ at: "1h", drain: 1, throttle: "100MB/s" }];
  const targets = [{ broker: 1, under: "1GB", by: "2d" }];
  const stream = { placement: [0, 1].map(() => [0, 1]) };
  const { value } = await solve(orders({ cluster: { brokers: 3 }, stream, changes, targets }), { for: "at" });
  expect(value / 86_400_000).toBeGreaterThan(1.9);
  expect(value / 86_400_000).toBeLessThanOrEqual(2);
});

test("a doubt that the strictest value leaves on one target does not excuse another target", async () => {
  const { value, result } = await solve("shrink-by-friday", { for: "min.cleanable.dirty.ratio" });
  expect(statusesOf(result)).toEqual(["met", "met"]);
  expect(value).toBeGreaterThanOrEqual(0.2);
});
