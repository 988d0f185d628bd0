/** History and readers that a plan must not give up for nothing. */
import { describe, expect, test } from "vitest";
import { readDraft } from "../../../host/scenario-file.js";
import { parseDraft, plan, planSummary, run, runSummary, solve } from "../../../index.js";
import { harmSections } from "../../../reports/wording/harm.js";
import { harmText } from "../../../studies/harm-words.js";
import { statusesOf } from "../scenarios.js";
import { cluster, DAY_MS, pairs, said, stream, table, windows } from "./builders.js";

const users = table("users", { pattern: "uniform", count: "1M" });

describe("a fault", () => {
  const tiered = stream("held", 30, { config: { "remote.storage.enable": true, "local.retention.ms": "1d" } });

  test.each([
    [{ ...users, name: "held" }, { transaction: "open" }, /end the open transaction on held/],
    [tiered, { uploads: "stalled" }, /get the stalled uploads on held running/],
    [stream("held", 1), { removal: "stuck" }, /mend what keeps old segments on held/],
  ])("is ended by hand before a healthy stream is cut: %#", async (held, fault, step) => {
    const changes = [{ at: "-6d", stream: "held", ...fault }];
    const made = await plan(cluster([held, stream("logs", 10)], "150GB", { changes }));
    expect([made.changes, made.result.harm, statusesOf(made.result)]).toEqual([[], [], ["met"]]);
    expect(planSummary(made).by_hand).toEqual([expect.stringMatching(step)]);
  });

  test("that holds what a reader has yet to read is ended only if that reader may miss it", async () => {
    const held = stream("held", 2, { readers: [{ name: "billing", lag: "6d", rate: "20GB/day" }] });
    const file = cluster([held], "50GB", { changes: [{ at: "-6d", stream: "held", removal: "stuck" }] });
    expect(said(await plan(file))).toMatch(/^No plan .* freeing the stuck removal on held. But it makes billing miss/);
    const { mends, result } = await plan(file, { allowReaderLoss: true });
    expect([mends.length, result.harm[0].readers[0].name]).toEqual([1, "billing"]);
  });

  test("is left alone if it has ended, is not in the way, or is on a stream that is kept", async () => {
    const stuck = (name, at = "-6d", removal = "stuck") => ({ at, stream: name, removal });
    const streams = [stream("held", 1), stream("past", 1), stream("tiny", 1, { writer: { rate: "1MB/day" } })];
    const changes = [stuck("held"), stuck("past"), stuck("past", "-1d", "running"), stuck("tiny")];
    expect((await plan(cluster(streams, "50GB", { changes }))).mends).toEqual([{ fault: "removal", stream: "held" }]);
    expect((await plan(cluster(streams, "50GB", { changes }), { keep: ["held"] })).obstacle).toBeDefined();
  });
});

describe("a reader", () => {
  test.each([
    ["at the slow end of a range", { rate: { low: "10/s", high: "110/s" } }, { lag: "5M" }],
    ["that would fall off in any case, but months later", { rate: "110/s" }, { lag: "4d", rate: "108/s" }],
  ])("is guarded %s", async (_name, writer, reader) => {
    const file = cluster([stream("read", 7, { writer, readers: [{ name: "etl", ...reader }] })], "30GB");
    expect(said(await plan(file))).toMatch(/^No plan .* makes etl miss/);
  });

  test("that has caught up by then is no obstacle to a later cut", async () => {
    const read = stream("read", 7, { readers: [{ name: "etl", lag: "6d", rate: "100GB/day" }] });
    const cutAt = (at) =>
      cluster([read], "50GB", { changes: [{ at, stream: "read", config: { "retention.ms": "4d" } }] });
    const missing = async (at) => runSummary(await run(cutAt(at))).harm[0].readers.map(({ name }) => name);
    expect([await missing(0), await missing("1d")]).toEqual([["etl"], []]);
    expect((await solve(cluster([read], "50GB"), { for: "retention.ms", at: "1d" })).valueText).toMatch(/^4d/);
  });
});

describe("a disk that is nearly full", () => {
  const filled = (currentSize, rate) => ({
    cluster: { brokers: 1, diskPerBroker: "100GB" },
    streams: [stream("logs", 7, { currentSize, writer: { rate } })],
  });

  test("gets a plan though it is over its size at the start", async () => {
    const made = await plan(filled("100GB", "14.2GB/day"), { under: "70%", by: "1d" });
    expect(statusesOf(made.result).sort()).toEqual(["late", "met"]);
    expect(windows(made).logs).toBeGreaterThan(4.5);
    expect(said(made)).toMatch(/meets every target, except that a disk is full at the start/);
  });

  test("is said to fill again where it will", async () => {
    const made = await plan({ ...filled("100GB", "14.2GB/day"), growth: "10%/mo" });
    expect(said(made)).toMatch(/every target for now, except that a disk is full at the start.* plan again after/);
  });

  test("has its margin back once the plan has acted", async () => {
    const made = await plan(filled("99GB", "20.5GB/day"));
    const { changes } = parseDraft(made.scenarioText).data;
    const later = await run({ ...filled("99GB", "20.5GB/day"), changes, targets: [{ under: "100%", by: "1d" }] });
    expect(statusesOf(later)).toEqual(["met", "uncertain"]);
    const { value } = await solve(filled("99GB", "20.5GB/day"), { for: "retention.ms" });
    expect(value).toBe(made.changes.find(({ setting }) => setting === "retention.ms").to);
  });
});

describe("a cut", () => {
  test("for a backfill that has passed can be taken back", async () => {
    const rate = [10, 100, 10].map((gb, step) => ({ at: ["-12d", "-3d", "-2d"][step], rate: `${gb}GB/day` }));
    const made = await plan(
      cluster([stream("logs", 7, { writer: { rate } })], "130GB", {
        duration: "8d",
        targets: [{ under: "130GB", by: "1d" }],
      }),
    );
    expect(made.restorableMs).toBe(2 * DAY_MS);
    expect(said(made)).toMatch(/after 2d, today's retention can be put back/);
    expect((await plan(cluster([stream("logs", 7)], "50GB"))).restorableMs).toBeUndefined();
  });

  test("is not said to be for a while where only the planned retention would do afterwards", async () => {
    const logs = stream("logs", 14);
    logs.writers.push({ ...logs.writers[0], rate: "60GB/day", from: "3d", until: "4d" });
    const changes = [{ at: 0, stream: "logs", config: { "retention.ms": "7d" } }];
    const made = await plan(
      cluster([logs], "100GB", { duration: "20d", changes, targets: [{ under: "100GB", by: "1d" }] }),
    );
    expect([windows(made).logs < 7, made.restorableMs]).toEqual([true, undefined]);
  });

  test("does not take a stream for young because a backfill is under way at the deadline", async () => {
    const audit = stream("audit", 10);
    audit.writers.push({ ...audit.writers[0], rate: "200GB/day", from: "2d", until: "50h" });
    const made = await plan(cluster([audit, stream("clicks", 7, { writer: { rate: "200GB/day" } })], "1450GB"));
    expect(Object.keys(windows(made))).toEqual(["clicks"]);
  });

  test("for a planned move that may be slow names the throttle that would spare it", async () => {
    const made = await plan({
      history: "10d",
      cluster: { brokers: [1, 2], diskPerBroker: "1TB" },
      streams: [stream("logs", 7, { partitions: 2, placement: [[1], [1]], writer: { rate: "120GB/day" } })],
      changes: [{ at: 0, stream: "logs", placement: [[1], [2]], throttle: "10MB/s" }],
      targets: [{ under: "60%", by: "15h" }],
    });
    expect(said(made)).toMatch(/own moves would do with no history cut.* 1.5 times their throttle/);
  });

  test("is slight on each of two topics that fill a disk at different times", async () => {
    const { data } = readDraft("test/fixtures/verdicts/one-topic-takes-over.yaml");
    expect(windows(await plan(data, { under: "3.5TB", by: "1d" }))).toEqual({ v1: 6.75, v2: 6.75 });
  });

  test("is not deepened for bytes that a compacted stream's tuning frees", async () => {
    const burst = { every: "7d", lasts: "3h", rate: "200GB/day", at: "3d" };
    const keys = { pattern: "lifecycle", writes: 5, lifetime: "2d", deleted: "100%" };
    const streams = [
      { name: "logs", partitions: 12, replicas: 3, writers: [{ rate: "2GB/day", valueSize: "1KB", burst }] },
      {
        name: "jobs",
        partitions: 6,
        replicas: 2,
        config: { "cleanup.policy": "compact" },
        writers: [{ rate: "20GB/day", valueSize: "1KB", keys }],
      },
    ];
    const targets = [{ scope: "broker", under: "57862MB", by: "3d" }];
    const file = { history: "20d", growth: "5%/mo", cluster: { brokers: 3, cleanerSpeed: "50MB/s" }, streams, targets };
    const made = await plan(file, { noMoves: true });
    expect(windows(made).logs).toBeGreaterThan(5);
    expect(pairs(made)).toContain("jobs max.compaction.lag.ms");
  });
});

test("an end to compaction that loses no key still says what it takes", async () => {
  const config = { "cleanup.policy": "delete", "retention.ms": "5d" };
  const lagging = { ...users, config: { ...users.config, "min.compaction.lag.ms": "7d" } };
  const { harm, scenario } = await run(cluster([lagging], "80GB", { changes: [{ at: 0, stream: "users", config }] }));
  expect(harm.map((one) => harmText(one, scenario))).toEqual([expect.stringMatching(/^no longer compacted.* 5d$/)]);
});

test("harm that rests on guessed keys says so", async () => {
  const guessed = { ...users, writers: [{ ...users.writers[0], assumed: ["keys"] }] };
  const changes = [{ at: 0, stream: "users", config: { "cleanup.policy": "compact,delete", "retention.ms": "5d" } }];
  const scopeOf = async (one) => {
    const { harm, scenario } = await run(cluster([one], "80GB", { changes }));
    return harmSections(harm, scenario, 10)[0].scope;
  };
  expect(await scopeOf(guessed)).toMatch(/if the guesses about the writers of users are right/);
  expect(await scopeOf(users)).not.toMatch(/guess/);
});

test("harm counts the keys that a bound takes once a falling rate no longer renews them", async () => {
  const config = { "cleanup.policy": "compact,delete", "retention.ms": "5d", "segment.ms": "1d" };
  const lostWith = async (growth) => {
    const fading = table("users", { pattern: "uniform", count: "1M" });
    fading.writers[0].growth = growth;
    const { harm } = await run(cluster([fading], "80GB", { changes: [{ at: 0, stream: "users", config }] }));
    return harm[0]?.lostKeys ?? 0;
  };
  expect(await lostWith(0)).toBe(0);
  expect(await lostWith("-50%/mo")).toBeGreaterThan(100_000);
});

test("a stream that starts only later is tuned, and not cut", async () => {
  const late = stream("late", 2, { config: { "segment.bytes": "1GiB" }, partitions: 12, writer: { from: "3d" } });
  const made = await plan(cluster([late], "24GB", { duration: "12d", targets: [{ under: "24GB", by: "1d" }] }));
  expect([pairs(made), made.result.harm]).toEqual([["late segment.bytes"], []]);
});

test("keys that expire in any case do not hide those that a shorter bound takes", async () => {
  const state = stream("state", 3, { config: { "cleanup.policy": "compact,delete" }, writer: { keys: "fresh" } });
  state.writers.push({ rate: "5/s", valueSize: "1KB", keys: { pattern: "cycle", count: 400_000 } });
  const changes = [{ at: 0, stream: "state", config: { "retention.ms": "1h" } }];
  const { harm } = await run(cluster([state], "80GB", { changes }));
  expect(harm[0].lostKeys).toBeGreaterThan(380_000);
});

test("small segments with a low dirty ratio are tried before there is said to be no plan", async () => {
  const compacted = (name, writer) => ({
    name,
    partitions: 3,
    replicas: 3,
    config: { "cleanup.policy": "compact" },
    writers: [{ valueSize: "1KB", ...writer }],
  });
  const streams = [
    compacted("accounts", { rate: "10GB/day", keys: { pattern: "uniform", count: "10M" }, growth: "20%/mo" }),
    compacted("carts", { rate: "50GB/day", keys: { pattern: "uniform", count: "1M" }, from: "15d" }),
  ];
  const targets = [{ scope: "broker", by: "8d", under: "17GB" }];
  const made = await plan({
    history: "20d",
    horizon: "40d",
    cluster: { brokers: 3, cleanerSpeed: "50MB/s" },
    streams,
    targets,
  });
  expect([made.obstacle, made.result.harm]).toEqual([undefined, []]);
});
