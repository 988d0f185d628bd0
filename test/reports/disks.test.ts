/** The reports of clusters whose disks fill at different times. */
import { range, sum } from "d3-array";
import { expect, test } from "vitest";
import {
  compare,
  comparisonFiles,
  comparisonSummary,
  comparisonText,
  run,
  runFiles,
  runSummary,
  runText,
} from "../../index.js";
import { growing, rowsOf, scenarioOf, textOf, twoDisks, unevenDisks } from "./runs.js";

const DAY_S = 86_400;
const plain = { colour: false, width: 110 };
const unfolded = (text) => text.replace(/\s+/g, " ");
const uneven = await run(unevenDisks());

test("the summary lists every disk that goes over, the earliest first", () => {
  const [{ over, limit_bytes, where }] = runSummary(uneven).targets;
  expect(over).toEqual([
    { broker: 2, dir: "/mnt/b", at_s: expect.any(Number) },
    { broker: 1, dir: null, at_s: expect.any(Number) },
  ]);
  expect(over.map(({ at_s }) => (at_s / DAY_S).toFixed(1))).toEqual(["2.0", "5.0"]);
  expect([limit_bytes, where]).toEqual([100e9, { broker: 2, dir: "/mnt/b" }]);
});

test("the verdict, the chart and the causes are about the first disk to fill, though another gets larger", () => {
  const text = unfolded(runText(uneven, plain));
  expect(text).toMatch(
    /^FILLS diskPerBroker: broker 2:\/mnt\/b \(disk, one directory\) goes over the limit of 100 GB at Wed 6 Jan 08:\d\d and peaks at 40\d GB in the 8d of the run\. Also over the limit: broker 1 at Sat 9 Jan 08:\d\d\./,
  );
  expect(text).toMatch(/Size of broker 2:\/mnt\/b .* 100 GB [┤┼]\S* limit/);
  expect(text).toMatch(
    /What fills broker 2:\/mnt\/b \(the replicas in this directory\) .*retention frees payments [^A-Z]*GB/,
  );
  expect(rowsOf(runFiles(uneven)["targets.csv"])).toMatchObject([{ broker: 2, dir: "/mnt/b", limit_bytes: 100e9 }]);
});

test("a verdict that is met names the directory that came nearest", async () => {
  expect(unfolded(runText(await run(unevenDisks({ duration: "1d", horizon: "1d" })), plain))).toMatch(
    /the fullest disk \(disk, one directory\) stays under the limit of 100 GB .* peaks at 50.?\d? GB on broker 2:\/mnt\/b/,
  );
});

test("a long list of full brokers is cut, and the summary has them all", async () => {
  const streams = range(9).map((broker) => growing(`s${broker}`, `${10 + broker}GB`, [broker]));
  const full = await run({ duration: "3d", cluster: { brokers: 9, diskPerBroker: "20GB" }, streams });
  expect(unfolded(runText(full, plain))).toMatch(
    /diskPerBroker: broker 8 .* Also over the limit: broker 7 after [^;]+; broker 6 [^;]+; broker 5 [^;]+; broker 4 [^;]+; and 4 more in summary.json\./,
  );
  expect(runSummary(full).targets[0].over.map(({ broker }) => broker)).toEqual(range(8, -1, -1));
});

test("disks.csv has each disk with its size, and they add up to their broker", async () => {
  const files = runFiles(uneven);
  const [disks, brokers] = ["disks.csv", "brokers.csv"].map((name) =>
    rowsOf(files[name]).filter((row) => row.elapsed_s === DAY_S),
  );
  expect(disks.map(({ broker, dir, size_bytes }) => [broker, dir, size_bytes])).toEqual([
    [1, "", 1e12],
    [2, "/mnt/a", 2e12],
    [2, "/mnt/b", 100e9],
  ]);
  expect(disks[2].disk_bytes / 50e9).toBeCloseTo(1, 1);
  expect(sum(disks.slice(1), (row) => row.disk_bytes) / brokers[1].disk_bytes).toBeCloseTo(1, 6);
  expect(runFiles(await run(scenarioOf()))).not.toHaveProperty(["disks.csv"]);
});

test("a directory's name stays text", async () => {
  const brokers = [{ id: 1, disks: [{ dir: "=<img src=x>", size: "1GB" }, twoDisks(1, "1GB").disks[0]] }];
  const files = runFiles(await run({ duration: "2d", cluster: { brokers }, streams: [growing("a", "1GB", [1])] }));
  expect(rowsOf(files["disks.csv"])[0].dir).toBe("'=<img src=x>");
  expect(textOf(files["report.html"])).not.toContain("<img");
});

test("a comparison says where each rule's figures are from, and what it costs a month", async () => {
  const { cluster } = unevenDisks();
  const alternatives = [
    { name: "kept", changes: [] },
    { name: "trim", changes: [{ at: 0, stream: "payments", config: { "retention.ms": "1h" } }] },
  ];
  const compared = await compare(unevenDisks({ cluster: { ...cluster, prices: { disk: 0.1 } }, alternatives }));
  const rows = rowsOf(comparisonFiles(compared)["comparison.csv"]);
  const [kept, trim] = rows;
  expect(kept).toMatchObject({ broker: 2, dir: "/mnt/b", limit_bytes: 100e9 });
  expect(trim).toMatchObject({ rule: "trim", broker: 1, dir: "", limit_bytes: 1e12 });
  const budget = rowsOf(runFiles(compared.rules.at(-1).result)["budget.csv"]).at(-1);
  expect(trim.disk_cost_per_month).toBeCloseTo(budget.disk_to_buy_cluster_bytes / 1e10, 1);
  expect(trim.disk_cost_per_month).toBeLessThan(kept.disk_cost_per_month);
  expect(comparisonSummary(compared).rules.at(-1).disk_cost_per_month).toBe(trim.disk_cost_per_month);
  const text = unfolded(comparisonText(compared, plain));
  expect(text).toMatch(/broker 2:\/mnt\/b 100 GB .* trim fills broker 1 1 TB .* against its limit/);
  expect(text).toMatch(new RegExp(`a month .* ${Math.round(trim.disk_cost_per_month)} `));
});

test("a real drain is released as a move, and its broker leaves the budget once it is empty", async () => {
  const streams = [growing("orders", "10GB", [0, 1], { config: { "retention.ms": "1d" } })];
  const changes = [{ at: "2d", drain: 1, throttle: "1MB/s" }];
  const files = runFiles(await run({ duration: "5d", cluster: { brokers: 3 }, streams, changes }));
  expect(rowsOf(files["reclaims.csv"]).map((row) => row.rule)).toContain("moved");
  const bought = rowsOf(files["budget.csv"]).map(
    (row) => row.disk_to_buy_cluster_bytes / row.disk_to_buy_per_broker_bytes,
  );
  expect(bought).toEqual([3, 3, 3, 2, 2]);
});
