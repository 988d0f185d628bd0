/** An answer must name all that it counts on, and all that it takes. */
import { expect, test } from "vitest";
import { compare, comparisonSummary, run, solve } from "../../../index.js";
import { comparisonHeadline } from "../../../reports/wording/rules.js";
import { statusesOf } from "../scenarios.js";
import { cluster, DAY_MS, stream, table } from "./builders.js";

const removal = (at, state) => ({ at, stream: "a", removal: state });
const shorter = { at: "3d", stream: "a", config: { "retention.ms": "3d" } };

test.each([
  [[stream("a", 3)], "50GB"],
  [[stream("a", 3), stream("b", 7)], "80GB"],
])("compare names the fault that its row ends: %#", async (streams, under) => {
  const compared = await compare(cluster(streams, under, { changes: [removal("-5d", "stuck")] }));
  expect(comparisonHeadline(compared)).toMatch(/Recommended: .*freeing the stuck removal on a/);
  expect(comparisonSummary(compared).rules.find(({ recommended }) => recommended).by_hand).toHaveLength(1);
});

test("the latest moment names the end of a fault that it brings forward", async () => {
  const changes = [removal("-2d", "stuck"), shorter, removal("4d", "running")];
  const { explanation } = await solve(cluster([stream("a", 7)], "50GB", { changes }), { for: "at" });
  expect(explanation.join()).toMatch(/It counts on this, 1d\S* from time zero: finish freeing the stuck removal on a/);
});

test("the latest moment leaves a later fault where it is", async () => {
  const changes = [shorter, removal("5d", "stuck"), removal("126h", "running")];
  const { value } = await solve(cluster([stream("a", 7)], "50GB", { changes }), { for: "at" });
  expect(value).toBeGreaterThan(1.9 * DAY_MS);
});

test("a replay window that compaction ends is no conflict between targets", async () => {
  const targets = [
    { stream: "a", under: "10GB" },
    { stream: "a", replayAtLeast: "1d", by: "3d" },
  ];
  const file = cluster([table("a", { pattern: "uniform", count: "1M" })], "", { targets });
  const text = (await solve(file, { for: "min.cleanable.dirty.ratio" })).explanation.join();
  expect(text).toMatch(/No other value changes that.*min.compaction.lag.ms/);
});

test("a reader is guarded at the fast end of a range that erasure takes the slow end of", async () => {
  const writer = { rate: { low: "100/s", high: "190/s" }, keys: { pattern: "uniform", count: 1000 } };
  const readers = [{ name: "r", rate: "200/s", outages: [{ at: "2d", lasts: "2d" }] }];
  const burst = { every: "30d", lasts: "1d", rate: "400/s", at: "5d" };
  const targets = [{ stream: "a", eraseWithin: "3d", by: "1d" }];
  const file = cluster([stream("a", 14, { writer: { ...writer, burst }, readers })], "", { targets, duration: "20d" });
  expect((await solve(file, { for: "retention.ms" })).explanation.join()).toMatch(/makes r miss/);
});

test.each([
  [
    "compression",
    { "retention.ms": "2d" },
    { rate: "10/s", batch: 10, compression: { low: 1, high: 6 } },
    "5d",
    "uncertain",
  ],
  [
    "record size",
    { "cleanup.policy": "compact" },
    { rate: "5GB/day", valueSize: { low: "200B", high: "5KB" } },
    "1d",
    "uncertain",
  ],
])("erasure is not met at the kinder end of a range of %s", async (_name, config, shape, eraseWithin, status) => {
  const writer = { keys: { pattern: "uniform", count: "2M" }, ...shape };
  const streams = [stream("a", 7, { config: { "segment.bytes": "1GiB", ...config }, writer })];
  const file = cluster(streams, "", { duration: "20d", targets: [{ stream: "a", eraseWithin }] });
  expect(statusesOf(await run(file))).toEqual([status]);
});

test("a narrow range of compression leaves roomy targets met", async () => {
  const writer = { keys: { pattern: "uniform", count: "2M" }, compression: { low: 3, high: 4 } };
  const targets = [
    { stream: "a", under: "1TB" },
    { stream: "a", eraseWithin: "90d" },
  ];
  expect(statusesOf(await run(cluster([stream("a", 3, { writer })], "", { targets })))).toEqual(["met", "met"]);
});
