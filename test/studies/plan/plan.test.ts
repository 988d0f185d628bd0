import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { compare, parseDraft, plan, planFiles, planSummary, run, solve } from "../../../index.js";
import { statusesOf } from "../scenarios.js";
import { cluster, DAY_MS, pairs, said, stream, table, windows } from "./builders.js";

describe("history", () => {
  const two = [stream("big", 10), stream("small", 4)];

  test("nothing changes where the targets are met", async () => {
    const made = await plan(cluster(two, "200GB"));
    expect([made.changes, made.moves, made.result.harm]).toEqual([[], [], []]);
    expect(said(made)).toMatch(/^Nothing needs to change/);
    expect([...planFiles(made)["apply.sh"]].join("")).not.toContain("--alter");
  });

  test("the largest gives first, and both once they are level", async () => {
    expect(windows(await plan(cluster(two, "105GB")))).toEqual({ big: 6.25 });
    const { big, small } = windows(await plan(cluster(two, "50GB")));
    expect(big / small).toBeCloseTo(1, 0);
    expect(big + small).toBeGreaterThan(4.7);
  });

  test("a stream that matters more keeps more", async () => {
    const { big, small } = windows(await plan(cluster([{ ...two[0], importance: 4 }, two[1]], "100GB")));
    expect(big / small).toBeGreaterThan(3);
    expect(big / small).toBeLessThan(5.5);
  });

  test("--keep and replayAtLeast put the cut on the others", async () => {
    expect(Object.keys(windows(await plan(cluster(two, "120GB"), { keep: ["b*"] })))).toEqual(["small"]);
    const floored = cluster(two, "100GB");
    floored.targets.push({ stream: "big", replayAtLeast: "8d" });
    const made = await plan(floored);
    expect(windows(made).big).toBeGreaterThanOrEqual(8);
    expect(statusesOf(made.result)).toEqual(["met", "met"]);
  });

  test("a ceiling is lowered only where it holds the stream", async () => {
    const capped = stream("capped", 30, { config: { "retention.bytes": "100GB" } });
    expect(pairs(await plan(cluster([capped], "60GB")))).toEqual(["capped retention.bytes"]);
  });

  test("an erasure target is met by a lag, or else by a shorter bound", async () => {
    const streams = [
      { ...table("users"), writers: [{ rate: "100/h", valueSize: "1KB", keys: { pattern: "uniform", count: 100 } }] },
      stream("events", 30, { writer: { keys: { pattern: "uniform", count: "1M" } } }),
    ];
    const made = await plan({ ...cluster(streams), duration: "20d", targets: [{ eraseWithin: "5d", by: "2d" }] });
    expect(statusesOf(made.result)).toEqual(["met"]);
    expect(Object.keys(windows(made))).toEqual(["events"]);
    expect(pairs(made)).toContain("users max.compaction.lag.ms");
    expect(windows(made).events).toBeGreaterThan(4);
  });

  test("none is given up for a far breach, and the plan says when to come back", async () => {
    const growing = { ...cluster([stream("big", 10)]), growth: "10%/mo", targets: [] };
    const made = await plan({ ...growing, cluster: { brokers: 1, diskPerBroker: "150GB" } });
    expect([made.obstacle, made.changes, statusesOf(made.result)]).toEqual([undefined, [], ["relapses"]]);
    expect(said(made)).toMatch(/diskPerBroker fails after 1\d\dd.*plan again after \d+d/);
  });
});

describe("guards", () => {
  const reader = { name: "batch", outages: [{ at: "3d", lasts: "8d" }] };
  const read = stream("read", 10, { readers: [reader] });

  test("a reader is kept whole, at the cost of another stream", async () => {
    const made = await plan(cluster([read, stream("other", 10)], "120GB"));
    expect(windows(made).read).toBeGreaterThanOrEqual(8);
    expect(made.result.harm.flatMap(({ readers }) => readers)).toEqual([]);
  });

  test("a reader that a burst after the run would cut off is kept whole", async () => {
    const writer = { burst: { every: "90d", lasts: "1d", rate: "50GB/day", at: "25d" } };
    const config = { "retention.ms": -1, "retention.bytes": "70GB" };
    const file = cluster(
      [stream("read", 7, { config, writer, readers: [{ name: "ledger", rate: "15GB/day" }] })],
      "30GB",
    );
    const refused = await plan(file);
    expect(refused.changes).toEqual([]);
    expect(said(refused)).toMatch(/makes ledger miss .* --allow-reader-loss/);
  });

  test("with no other way, the refusal names the reader and the option", async () => {
    const refused = await plan(cluster([read], "50GB"));
    expect([refused.changes, Object.keys(planFiles(refused)).includes("apply.sh")]).toEqual([[], false]);
    expect(said(refused)).toMatch(/^No plan .* makes batch miss .* --allow-reader-loss/);
    const made = await plan(cluster([read], "50GB"), { allowReaderLoss: ["bat*"] });
    expect(made.result.harm[0].readers[0].name).toBe("batch");
  });

  test("an allowance is only for the reader that it names", async () => {
    const readers = ["a.b", "a-b"].map((name) => ({ name, lag: "8d" }));
    const file = cluster([stream("read", 10, { readers })], "50GB");
    for (const pattern of ["a.b", "a.*"])
      expect(said(await plan(file, { allowReaderLoss: [pattern] }))).toMatch(/^No plan .* makes a-b miss/);
    expect((await plan(file, { allowReaderLoss: ["a?b"] })).obstacle).toBeUndefined();
  });

  test("an abandoned reader is listed, and blocks nothing", async () => {
    const abandoned = stream("read", 10, { readers: [{ name: "gone", outages: [{ at: "-1d", lasts: "5y" }] }] });
    const { result } = await plan(cluster([abandoned], "50GB"));
    expect(result.harm[0].readers).toMatchObject([{ name: "gone", missesToday: true }]);
  });

  test.each([
    [table("users"), "allowKeyLoss", "--allow-key-loss"],
    [stream("audit", -1), "allowNewBounds", "--allow-new-bounds"],
  ])("what is kept for ever is bounded only when allowed: %#", async (kept, allowance, option) => {
    expect(said(await plan(cluster([kept], "80GB")))).toMatch(new RegExp(`^No plan.*retention.ms=.*add ${option}\\.`));
    const made = await plan(cluster([kept], "80GB"), { [allowance]: true });
    expect(statusesOf(made.result)).toEqual(["met"]);
    expect(made.changes.find(({ setting }) => setting === "cleanup.policy")?.to ?? "compact").toContain("compact");
    const beside = await plan(cluster([kept, stream("logs", 10)], "230GB"), { [allowance]: true });
    expect(Object.keys(windows(beside))).toEqual(["logs"]);
  });

  test("a reader that only growth would overtake, months later, is still guarded", async () => {
    const billing = { name: "billing", lag: "4d", rate: "15GB/day" };
    const file = cluster([stream("read", 10, { readers: [billing] })], "30GB", { growth: "8%/mo" });
    expect(said(await plan(file))).toMatch(/^No plan .* makes billing miss/);
  });

  test("keys are counted at the end of a range that loses them", async () => {
    const config = { "cleanup.policy": "compact,delete", "min.compaction.lag.ms": "10d" };
    const state = (rate) => stream("state", 12, { config, writer: { rate, keys: { pattern: "cycle", count: "1M" } } });
    expect((await plan(cluster([state("10GB/day")], "40GB"))).result.harm).toEqual([]);
    const ranged = await plan(cluster([state({ low: "100MB/day", high: "10GB/day" })], "40GB"));
    expect(said(ranged)).toMatch(/^No plan .* --allow-key-loss/);
  });

  test("turning tiering off costs all that was remote", async () => {
    const tiered = stream("t", 10, { config: { "remote.storage.enable": true, "local.retention.ms": "1d" } });
    const changes = [{ at: 0, config: { "remote.storage.enable": false, "remote.log.delete.on.disable": true } }];
    expect(windows({ result: await run(cluster([tiered], "1TB", { changes })) })).toEqual({ t: 1 });
  });

  test("an end to compaction loses the keys that the ceiling then takes", async () => {
    const config = { "cleanup.policy": "compact,delete", "retention.bytes": "5GB" };
    const capped = stream("capped", -1, { config, writer: { keys: { pattern: "zipf", count: "1M", exponent: 1 } } });
    const changes = [{ at: 0, config: { "cleanup.policy": "delete" } }];
    const { harm, streams } = await run(cluster([capped], "1TB", { changes }));
    expect(streams[0].lostKeys).toBeGreaterThan(400_000);
    expect(harm[0].lostKeys / streams[0].lostKeys).toBeCloseTo(1, 1);
  });

  test("going by a writer's old timestamps shortens the window by their age", async () => {
    const late = stream("late", 10, {
      config: { "message.timestamp.type": "LogAppendTime" },
      writer: { clockSkew: "-8d" },
    });
    const changes = [{ at: 0, config: { "message.timestamp.type": "CreateTime" } }];
    const { harm } = await run(cluster([late], "1TB", { changes }));
    expect(harm[0].replayWindowMs.to / DAY_MS).toBeCloseTo(2, 1);
  });

  test("Kafka's own topics are never given a bound", async () => {
    const file = cluster([table("__consumer_offsets")], "80GB");
    const made = await plan(file, { allowKeyLoss: true, allowNewBounds: true });
    expect(said(made)).toMatch(/^No plan.*Kafka's own/);
    await expect(solve(file, { for: "retention.ms", allowKeyLoss: true })).rejects.toThrow(/Kafka's own state/);
    expect((await compare(file)).rules.map(({ rule }) => rule)).toEqual(["as-is"]);
  });

  test("keys that are a guess on a stream that is never compacted are not reported lost", async () => {
    const guessed = (assumed) => stream("s", 10, { writer: { keys: "fresh", assumed } });
    const lostKeys = async (assumed) => (await plan(cluster([guessed(assumed)], "50GB"))).result.harm[0].lostKeys;
    expect(await lostKeys(["keys"])).toBe(0);
    expect(await lostKeys([])).toBeGreaterThan(4e7);
  });
});

describe("what gives up nothing comes first", () => {
  test("smaller segments", async () => {
    const wide = stream("wide", 1, { partitions: 12, config: { "segment.bytes": "1GiB" } });
    const made = await plan({ ...cluster([wide], "15GB"), targets: [{ under: "15GB", by: "3d" }] });
    expect([pairs(made), made.result.harm]).toEqual([["wide segment.bytes"], []]);
  });

  test("less local retention under tiering", async () => {
    const made = await plan(cluster([stream("t", 10, { config: { "remote.storage.enable": true } })], "30GB"));
    expect([pairs(made), made.result.harm]).toEqual([["t local.retention.ms"], []]);
    expect(made.changes[0].to / DAY_MS).toBeGreaterThan(2.5);
  });

  test("a stopped cleaner is started by hand", async () => {
    const changes = [{ at: "-10d", cleaner: "stopped" }];
    const made = await plan(cluster([table("users", { pattern: "uniform", count: "1M" })], "10GB", { changes }));
    expect([made.changes, statusesOf(made.result)]).toEqual([[], ["met"]]);
    expect([...planFiles(made)["apply.sh"]].join("")).toMatch(/By hand: start the stopped cleaner/);
  });

  test("checks come more often, with a restart", async () => {
    const rare = { brokers: 1, config: { "log.retention.check.interval.ms": "3d" } };
    const made = await plan(cluster([stream("s", 1)], "15GB", { cluster: rare }));
    expect([pairs(made), made.result.harm]).toEqual([["null log.retention.check.interval.ms"], []]);
    expect(planSummary(made).by_hand).toEqual([expect.stringContaining("restart the brokers")]);
    expect(statusesOf(await run(parseDraft(made.scenarioText)))).toEqual(["met"]);
  });
});

describe("moves", () => {
  const placed = (name, placement) =>
    stream(name, 5, { partitions: placement.length, replicas: placement[0].length, placement });
  const on = (brokers, streams, by = "2d", rest = {}) =>
    cluster(streams, "", { cluster: { brokers, diskPerBroker: "125GB", ...rest }, targets: [{ under: "70%", by }] });
  const crowded = [
    placed("a", [[1, 2]]),
    placed("b", [
      [1, 2],
      [1, 3],
    ]),
  ];
  const racked = ["x", "y", "y", "y", "x"].map((rack, at) => ({ id: at + 1, rack }));

  test("the fewest bytes go, to a broker that keeps the racks apart", async () => {
    const { moves, result } = await plan(on(racked, crowded));
    expect(moves).toMatchObject([{ stream: "b", from: 1, to: 5 }]);
    expect([result.harm, statusesOf(result)]).toEqual([[], ["met", "met"]]);
  });

  test("all replicas of a partition go, where each is on a full broker", async () => {
    const brokers = [1, 2, 3, 4].map((id) => ({ id, rack: `rack-${id % 2}` }));
    const made = await plan(on(brokers, [placed("a", [[1, 2]]), placed("b", [[1, 2]])]));
    expect([made.result.harm, statusesOf(made.result)]).toEqual([[], ["met", "met"]]);
    expect(made.moves.map(({ from, to }) => [from, to]).sort()).toEqual([
      [1, 3],
      [2, 4],
    ]);
  });

  test("another directory of the same broker will do", async () => {
    const disks = ["/a", "/b"].map((dir) => ({ dir, size: "125GB" }));
    const made = await plan(on([{ id: 1, disks }], [placed("a", [["1:/a"]]), placed("b", [["1:/a"]])]));
    expect(made.moves).toMatchObject([{ from: 1, to: 1, fromDir: "/a", toDir: "/b" }]);
    expect(JSON.parse([...planFiles(made)["reassignment.json"]].join("")).partitions[0].log_dirs).toEqual(["/b"]);
  });

  test("a busy log goes to another broker, since nothing is cut while it changes directory", async () => {
    const disks = ["/a", "/b"].map((dir) => ({ dir, size: "125GB" }));
    const file = on([{ id: 1, disks }, { id: 2 }], [placed("a", [["1:/a"]]), placed("b", [["1:/a"]])]);
    expect((await plan(file)).moves).toMatchObject([{ to: 1 }]);
    expect((await plan(file, { throttle: "1MB/s" })).moves).toMatchObject([{ to: 2 }]);
  });

  test("where only the throttle stands in the way of moves, it names one that does not", async () => {
    const soon = on(racked, crowded, "8m");
    const [, throttle] = /plan again with --throttle (\S+\/s)/.exec(said(await plan(soon)));
    expect((await plan(soon, { throttle })).result.harm).toEqual([]);
    expect(said(await plan(soon, { noMoves: true }))).not.toContain("--throttle");
  });

  test("a copy that cannot finish in time is not made, unless the throttle is raised", async () => {
    const soon = on(racked, crowded, "8m");
    expect((await plan(soon)).moves).toEqual([]);
    expect((await plan(soon, { throttle: "200MB/s" })).moves).toHaveLength(1);
  });

  test("a broker that joins in time takes replicas once it has", async () => {
    const made = await plan(on([1, { id: 2, from: "1d" }], [placed("a", [[1]]), placed("b", [[1]])]));
    expect([made.moves.length, made.copying.atMs, made.result.harm]).toEqual([1, DAY_MS, []]);
  });

  test("where they are not enough, they still spare history", async () => {
    const streams = [
      placed("a", [[1], [1], [1], [1]]),
      placed("b", [[1], [1]]),
      placed("c", [[1], [1]]),
      placed("d", [[2]]),
    ];
    const [moved, unmoved] = [
      await plan(on([1, 2], streams, "2d", { diskPerBroker: "160GB" }), { under: "50%", by: "2d" }),
      await plan(on([1, 2], streams, "2d", { diskPerBroker: "160GB" }), { under: "50%", by: "2d", noMoves: true }),
    ];
    const lost = ({ result }) =>
      result.harm.reduce((all, { replayWindowMs: { from, to } }) => all + Math.log(from / to), 0);
    expect(moved.moves.length).toBeGreaterThan(0);
    expect(lost(moved)).toBeGreaterThan(0);
    expect(lost(moved)).toBeLessThan(0.7 * lost(unmoved));
  });

  test("the disk that would do instead does, and a tenth less does not", async () => {
    const { diskInstead } = await plan(on(racked, crowded));
    const withDisk = async (bytes) =>
      statusesOf(await run(on(racked, crowded, "2d", { diskPerBroker: Math.round(bytes) })));
    expect(await withDisk(diskInstead.bytes)).toEqual(["met", "met"]);
    expect(await withDisk(0.9 * diskInstead.bytes)).not.toEqual(["met", "met"]);
  });

  test("compare puts no one rule on several streams", async () => {
    const { rules, recommended } = await compare(on(racked, crowded));
    expect([rules.map(({ rule }) => rule), recommended]).toEqual([["as-is", "plan", "plan --no-moves"], "plan"]);
  });
});

describe("the scenario's own planned changes", () => {
  test("a switch to compaction that cannot work is dropped", async () => {
    const changes = [{ at: "1h", config: { "cleanup.policy": "compact" } }];
    const made = await plan(cluster([stream("s", 10, { writer: { keys: "fresh" } })], "50GB", { changes }));
    expect([pairs(made), made.dropsPlanned, made.planned]).toEqual([["s retention.ms"], true, []]);
    expect(made.scenarioText).not.toContain("compact");
  });

  test("the headline says whether all or only some are left out", async () => {
    const cut = (stream) => ({ at: 0, stream, config: { "retention.ms": "1d" } });
    const streams = [stream("read", 10, { readers: [{ name: "batch", lag: "3d" }] }), stream("logs", 10)];
    const headline = async (under, changes) => said(await plan(cluster(streams, under, { changes })));
    expect(await headline("1TB", [cut("read")])).toMatch(/^Leaving out what the scenario plans/);
    const needed = { at: 0, stream: "logs", deleteRecordsBefore: 0 };
    expect(await headline("180GB", [cut("read"), needed])).toMatch(/^Leaving out part of what/);
  });

  test("one that fits by breaking a target on replay is no plan, and the conflict is named", async () => {
    expect(said(await plan("age-bound"))).toMatch(
      /^No plan .* cannot fit the target friday.* friday conflicts with weekend-replay/,
    );
  });

  test("one that comes too late is brought forward, and eased", async () => {
    const changes = [{ at: "5d", config: { "retention.ms": "1d" } }];
    expect(windows(await plan(cluster([stream("s", 10)], "50GB", { changes }))).s).toBeGreaterThan(4.5);
  });

  test("one that crosses a guard is not taken over, though it fits", async () => {
    const changes = [{ at: 0, stream: "users", config: { "cleanup.policy": "compact,delete", "retention.ms": "2d" } }];
    const made = await plan(cluster([table("users"), stream("logs", 10)], "230GB", { changes }));
    expect(Object.keys(windows(made))).toEqual(["logs"]);
  });
});

describe("planned changes that a plan must not take over", () => {
  const read = stream("read", 10, { readers: [{ name: "batch", lag: "3d" }] });
  const offsets = table("__consumer_offsets", { pattern: "uniform", count: 1000 });

  test.each([
    [read, { stream: "read", config: { "retention.ms": "1d" } }, { keep: ["read"] }],
    [read, { config: { "log.retention.ms": "1d" } }, {}],
    [offsets, { stream: offsets.name, config: { "cleanup.policy": "compact,delete" } }, { allowKeyLoss: true }],
  ])("%#", async (guarded, change, options) => {
    const inheriting = { ...guarded, config: { ...guarded.config, "retention.ms": undefined } };
    const made = await plan(
      cluster([inheriting, stream("logs", 3)], "1TB", { changes: [{ at: 0, ...change }] }),
      options,
    );
    expect([made.dropsPlanned, made.planned, made.result.harm]).toEqual([true, [], []]);
  });
});

describe("a planned deletion", () => {
  const changes = [{ at: "1d", stream: "s", partition: 0, deleteRecordsBefore: 0 }];
  const readAfter = (at) => stream("s", 10, { readers: [{ name: "batch", outages: [{ at, lasts: "3d" }] }] });

  test("costs what it leaves of the window, and nothing to a reader that falls behind only later", async () => {
    const { harm } = await run(cluster([readAfter("2d")], "70GB", { changes }));
    expect(harm).toMatchObject([{ replayWindowMs: { from: 10 * DAY_MS, to: DAY_MS }, readers: [] }]);
  });

  test("costs nothing if retention has taken those records already", async () => {
    const { harm } = await run(
      cluster([stream("s", 10)], "1TB", { changes: [{ at: 0, deleteRecordsBefore: "-11d" }] }),
    );
    expect(harm).toEqual([]);
  });

  test("is not taken over if a reader would miss records", async () => {
    const file = cluster([readAfter("-1d")], "70GB", { changes });
    // A day of 10 GB in records of 1 KB.
    expect((await run(file)).harm[0].readers[0].missedRecords / 1e7).toBeCloseTo(1, 1);
    const made = await plan(file);
    expect([pairs(made), made.dropsPlanned, made.result.harm[0].readers]).toEqual([["s retention.ms"], true, []]);
    expect(made.scenarioText).not.toContain("deleteRecordsBefore");
    expect((await solve(file, { for: "retention.ms" })).value).toBeNull();
  });

  test("is named where an answer counts on it", async () => {
    const { explanation } = await solve(cluster([stream("s", 10)], "70GB", { changes }), { for: "retention.ms" });
    expect(explanation.join(" ")).toMatch(/^Set .* counts on the moves and deletions/);
  });
});

describe("planned changes that a plan counts on", () => {
  test("a move is a step to do by hand, and no part of the disk that would do instead", async () => {
    const streams = [stream("s", 10, { partitions: 2, placement: [[1], [1]] })];
    const changes = [{ at: 0, stream: "s", placement: [[1], [2]], throttle: "50MB/s" }];
    const file = cluster(streams, "60%", { changes, cluster: { brokers: [1, 2], diskPerBroker: "120GB" } });
    const made = await plan(file);
    expect(planSummary(made).by_hand).toEqual(["now, as the scenario plans, move the replicas of s."]);
    expect(made.diskInstead.bytes / (100e9 / 0.6)).toBeCloseTo(1.03, 1);
  });

  test("a cut that already fits is not made by a script that is said to change nothing", async () => {
    const made = await plan(
      cluster([stream("s", 10)], "50GB", { changes: [{ at: 0, config: { "retention.ms": "1h" } }] }),
    );
    expect([...planFiles(made)["apply.sh"]].join("")).not.toMatch(/^kafka-configs/m);
    expect(said(made)).toMatch(/^Nothing needs to change.*set retention.ms=1h on s.*Less harm may do/);
  });
});

describe("answers", () => {
  test("a plan that rests on a guess is given with its doubt, and gives up no more for it", async () => {
    const made = await plan(cluster([stream("s", 10, { writer: { assumed: ["rate"] } })], "50GB"));
    expect(statusesOf(made.result)).toEqual(["uncertain"]);
    expect(windows(made)).toEqual(windows(await plan(cluster([stream("s", 10)], "50GB"))));
  });

  test("it keeps within a platform's limits, or says that nothing fits", async () => {
    const kinesis = (under) => ({
      ...cluster([{ ...stream("s", 7), config: { RetentionPeriodHours: 168 } }], under),
      cluster: { platform: "kinesis" },
    });
    const made = await plan(kinesis("30GB"));
    expect(made.changes).toMatchObject([{ setting: "RetentionPeriodHours", from: 168 }]);
    expect([...planFiles(made)["apply.sh"]].join("")).toContain(`--retention-period-hours ${made.changes[0].to}\n`);
    expect((await plan(kinesis("5GB"))).obstacle.place.bytes).toBeGreaterThan(9e9);
  });

  test("a deadline after the scenario's duration lengthens the run", async () => {
    const { result } = await plan(cluster([stream("s", 10)], "1TB"), { under: "50GB", by: "10d" });
    expect([statusesOf(result), result.scenario.durationMs > 10 * DAY_MS]).toEqual([["met", "met"], true]);
  });

  test("a target that is over at time zero is named as what blocks", async () => {
    const file = { ...cluster([stream("s", 10)], "1TB"), targets: [{ name: "alert", under: "80GB" }] };
    expect(said(await plan(file, { under: "50GB", by: "2d" }))).toMatch(/^No plan.*limit of alert at time zero/);
  });

  test("the disk for a stream that grows for ever is no larger than it must be", async () => {
    const file = cluster([stream("s", -1)], "50%", {
      cluster: { brokers: 1, diskPerBroker: "200GB" },
      horizon: "100d",
    });
    const { value } = await solve(file, { for: "diskPerBroker" });
    expect((await plan(file)).diskInstead.bytes / value).toBeCloseTo(1, 1);
  });

  test("the nearest try is no further than the scenario as it is", async () => {
    const streams = [stream("a", -1), stream("b", -1)];
    for (const changes of [[], [{ at: 0, stream: "b", config: { "retention.ms": "1d" } }]]) {
      const file = cluster(streams, "60GB", { changes, horizon: "6d" });
      const { obstacle, result } = await plan(file);
      expect(obstacle.place.bytes).toBeGreaterThan(60e9);
      expect(obstacle.place.bytes).toBeLessThanOrEqual(1.001 * result.verdicts[0].worst);
    }
  });

  test("a planned cut that breaks a replay target is not the nearest try", async () => {
    const file = cluster([stream("s", 10)], "30GB", { changes: [{ at: 0, config: { "retention.ms": "1d" } }] });
    const { obstacle } = await plan({ ...file, targets: [...file.targets, { replayAtLeast: "5d" }] });
    expect(obstacle.verdict.target.name).toBe("fits");
    expect(obstacle.place.bytes / 50e9).toBeCloseTo(1, 1);
  });

  test.each(["215GB", "320GB"])("a bound for several streams holds %s to the horizon", async (diskPerBroker) => {
    const file = { ...cluster([stream("a", 10), stream("b", 10)]), growth: "50%/mo", horizon: "45d", targets: [] };
    const options = { for: "retention.ms", streams: ["a", "b"] };
    const { changes, result } = await solve({ ...file, cluster: { brokers: 1, diskPerBroker } }, options);
    expect([changes.length > 0, statusesOf(result)]).toEqual([true, ["met"]]);
  });

  test("a bound for several streams says what it does with the scenario's own plan", async () => {
    const streams = [stream("a", 3), stream("b", 3), stream("c", 10)];
    const changes = ["a", "c"].map((name) => ({ at: 0, stream: name, config: { "retention.ms": "1d" } }));
    const { explanation } = await solve(cluster(streams, "90GB", { changes }), {
      for: "retention.ms",
      streams: ["a", "b"],
    });
    expect(explanation.join(" ")).toMatch(/This replaces .* counts on the scenario's other planned settings/);
  });

  test("solve says first that today's settings do", async () => {
    const { explanation } = await solve(cluster([stream("s", 3)], "50GB"), { for: "retention.ms" });
    expect(explanation[0]).toMatch(/^Today's settings already meet every target/);
  });

  test("the written scenario finds its trace from any folder", async () => {
    const folder = fs.mkdtempSync(path.join(os.tmpdir(), "streamfit-"));
    const rows = Array.from({ length: 240 }, (_, hour) => `${hour * 3_600_000},k${hour},100000`);
    fs.writeFileSync(path.join(folder, "writes.csv"), ["time_ms,key,value_bytes", ...rows].join("\n"));
    const streams = [
      { name: "s", partitions: 1, replicas: 1, config: { "segment.ms": "6h" }, writers: [{ trace: "writes.csv" }] },
    ];
    fs.writeFileSync(
      path.join(folder, "s.json"),
      JSON.stringify({ streams, targets: [{ under: "10MB", by: "1d", measure: "log" }] }),
    );
    const made = await plan(path.join(folder, "s.json"));
    expect(statusesOf(await run(parseDraft(made.scenarioText, "elsewhere/s.yaml")))).toEqual(["met"]);
    fs.rmSync(folder, { recursive: true });
  });

  test.each([
    [{ under: "70%" }, /--by: --under and --by go together/],
    [{ under: "70%", by: "2d" }, /--under: a share is of cluster.diskPerBroker/],
    [{ under: "lots", by: "2d" }, /--under: .*lots/],
    [{ under: "1TB", by: "soon" }, /--by: .*soon/],
    [{ keep: ["ordres"] }, /--keep: "ordres" matches no stream; did you mean "orders"/],
    [{ allowReaderLoss: ["billing"] }, /--allow-reader-loss: "billing" matches no reader/],
    [{ throttle: "unlimited" }, /--throttle: "unlimited" is no speed/],
  ])("%o is refused", (options, message) =>
    expect(plan(cluster([stream("orders", 3)], "1TB"), options)).rejects.toThrow(message),
  );
});
