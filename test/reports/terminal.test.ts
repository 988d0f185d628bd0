import { stripVTControlCharacters } from "node:util";
import { expect, test } from "vitest";
import { compare, plan, planText, run, solve, sweep } from "../../index.js";
import { comparisonText, filesText, platformsText, runText, solutionText, sweepText } from "../../reports/index.js";
import { chartText } from "../../reports/terminal/chart.js";
import { fleetOf, scenarioOf, streamOf } from "./runs.js";

const plain = { colour: false, width: 80 };
const result = await run(scenarioOf());
const unfolded = (text) => text.replace(/\s+/g, " ");
const widest = (text) => Math.max(...text.split("\n").map((line) => line.length));

test("a run opens with the worst verdict, its scope and its date", () => {
  expect(unfolded(runText(result, plain))).toMatch(
    /^MISSED tuesday: orders \(disk, all replicas\) is .* at the deadline, Tue 5 Jan 17:00: .* over the limit of 400 MB\./,
  );
});

test("the bytes, the cost and the defaults follow the causes only when asked for", () => {
  expect(unfolded(runText(result, { ...plain, verbose: true }))).toMatch(
    /Why tuesday is missed.*No compaction setting can help.*Where the bytes are.*Replay window.*Assumed.*has the default/,
  );
  expect(runText(result, plain)).not.toMatch(/Where the bytes are|has the default|Assumed/);
});

test("a guess is given once if it bears on a target, and not if it does not", async () => {
  const guessed = (name) => streamOf(name, { writers: [{ rate: "100/s", valueSize: 500, assumed: ["rate"] }] });
  const streams = ["roomy", "tight", "aside"].map(guessed);
  const targets = Object.entries({ roomy: "1TB", tight: "50GB" }).map(([stream, under]) => ({ stream, under }));
  const text = runText(await run(scenarioOf({ cluster: {}, streams, changes: [], targets })), plain);
  expect(unfolded(text).match(/\w+(?= has a guess)/g)).toEqual(["tight", "roomy"]);
});

test("keys that today's settings lose are given without being asked for", async () => {
  const streams = [streamOf("orders", { config: { "retention.ms": "1h", "segment.bytes": "8MB" } })];
  expect(unfolded(runText(await run(scenarioOf({ streams, changes: [] })), plain))).toMatch(
    /Lost keys .* orders: up to [\d,]+ live keys/,
  );
});

test("the worst case of the ranges, and the chance over many runs, stand under the verdict", async () => {
  const streams = [streamOf("orders", { writers: [{ rate: { low: "50/s", high: "150/s" }, valueSize: 500 }] })];
  const text = runText(await run(scenarioOf({ streams, changes: [] }), { runs: 2, workers: 1 }), plain);
  expect(unfolded(text.split("\n\n")[0])).toMatch(/worst case: .* The chance that tuesday is met is 0%: 0 of 2 runs/);
});

test.each([
  [{}, /peaks at [\d.]+ [MG]B in the 2d 16h after the deadline/],
  [{ by: undefined }, /peaks at [\d.]+ GB in the 4d of the run/],
  [{ by: undefined, until: "2d" }, /peaks at [\d.]+ GB in the first 2d/],
])("a peak says over what time it is the highest: %j", async (times, words) => {
  const targets = [{ ...scenarioOf().targets[0], ...times }];
  expect(unfolded(runText(await run(scenarioOf({ targets })), plain))).toMatch(words);
});

const friday = await run("shrink-by-friday");

test.each([40, 60, 100])("a chart of %i columns shows the limit, the size at the deadline and the teeth", (width) => {
  const chart = chartText(friday, { colour: false, width });
  const labelOf = (mark) =>
    chart
      .split("\n")
      .find((line) => line.includes(mark))
      .split("┤")[0]
      .trim();
  expect([labelOf("limit"), labelOf("●"), labelOf("┤↑")]).toEqual(["2 TB", "2.3 TB", "2.9 TB"]);
  expect(chart.match(/╰╯|░/g).length).toBeGreaterThan(10);
  expect(chart).toMatch(/up to 8.7 TB.*deadline Fri 8 Jan 17:00: 2.32 TB/s);
  expect(widest(chart)).toBeLessThanOrEqual(width);
});

test("what goes just before the deadline is not drawn as if it were there after it", async () => {
  const changes = [{ at: "31h", stream: "orders", config: { "retention.ms": "1h" } }];
  const targets = [{ ...scenarioOf().targets[0], under: "5GB" }];
  const [, top] = chartText(await run(scenarioOf({ changes, targets })), plain)
    .split("\n")
    .filter((line) => /^Size|┤/.test(line));
  expect(top).toMatch(/^ +5 GB ┤↑+│┄+ limit$/);
  expect(top.indexOf("│")).toBe(10 + Math.ceil((64 * 32) / 96) - 1);
});

test("a plan's larger disk has a heading of its own", async () => {
  const targets = [{ name: "tuesday", stream: "orders", under: "10GB", by: "1d" }];
  const blocks = planText(await plan(scenarioOf({ targets, changes: [] }), { workers: 1 }), plain).split("\n\n");
  expect(blocks.find((block) => block.includes("With no change at all"))).toMatch(/^The disk that it would take\n/);
});

test.each([
  ["late", { atDeadline: 5e8, worst: 5e8, withinFromMs: 34 * 3_600_000 }, /under for good at Tue 5 Jan 19:00, 2h late/],
  ["relapses", { atDeadline: 1e8, worst: 5e8, firstBreachMs: 48 * 3_600_000 }, /but goes over it at Wed 6 Jan 09:00/],
  [
    "uncertain",
    { atDeadline: 1e8, worst: 3.99e8, doubts: [{ code: "within-error", message: "Too close." }] },
    /399 MB in the 2d 16h after the deadline, but that is in doubt. Too close/,
  ],
  ["uncertain", { atDeadline: 5e8, worst: 5e8 }, /may reach 500 MB, over the limit/],
  ["missed", { atDeadline: 4.001e8, worst: 4.001e8 }, /100 kB over the limit of 400 MB/],
])("a verdict of %s is put in words", (status, figures, words) => {
  const verdicts = [{ ...result.verdicts[0], status, ...figures }];
  expect(unfolded(runText({ ...result, verdicts }, plain))).toMatch(words);
});

test("one byte over the limit, for one sample, is drawn above the limit's line", () => {
  const verdict = { ...result.verdicts[0], atDeadline: 1e8 };
  const rowsAboveLimit = (spike) => {
    const worst = result.series.timeMs.map((_, sample) => (sample === 50 ? spike : 1e8));
    const series = { ...result.series, targets: [{ value: worst, worst }] };
    const chart = runText({ ...result, verdicts: [verdict], series }, plain).match(/^.* [┤┼].*$/gm);
    return chart.findIndex((line) => line.endsWith(" limit"));
  };
  expect([rowsAboveLimit(4e8), rowsAboveLimit(4e8 + 1)]).toEqual([0, 1]);
});

test("a full broker names the streams that fill it, largest first", async () => {
  const streams = [streamOf("small", { config: { "retention.ms": "1h" } }), streamOf("large")];
  const cluster = { brokers: 3, diskPerBroker: "1GB" };
  const text = unfolded(runText(await run(scenarioOf({ streams, cluster, changes: [], targets: [] })), plain));
  expect(text).toMatch(/What fills broker \d .*retention frees large .* small /);
});

test("a reader that falls off the log is told when, and what it missed", async () => {
  const readers = [{ name: "archiver", rate: "1000/s", outages: [{ at: 0, lasts: "3d" }] }];
  const text = runText(await run(scenarioOf({ streams: [streamOf("orders", { readers })], changes: [] })), plain);
  expect(unfolded(text)).toMatch(/archiver on orders falls off the end of the log at Wed 6 Jan .* million records/);
});

test("a store that compacts unseen is reported as a band", async () => {
  const streams = [
    streamOf("orders", { config: { "cleanup.policy": "compact", "compaction.schedule": "no-control" } }),
  ];
  const unseen = await run(scenarioOf({ cluster: { platform: "generic" }, streams, changes: [] }));
  expect(unfolded(runText(unseen, plain))).toMatch(
    /orders ends between [\d.]+ [MG]B if just compacted and [\d.]+ GB if never/,
  );
});

test("with no target and no writes, there is still a chart and a way on", async () => {
  const streams = [streamOf("idle", { writers: [{ rate: "0/s", valueSize: 1 }] })];
  const text = runText(await run({ name: "idle", duration: "10ms", streams }), plain);
  expect(text).toMatch(/^There is no target to judge/);
  expect(text).toContain("┼");
  expect(text).not.toMatch(/NaN|undefined|Infinity/);
});

test("300 streams, each with a target, stay short, and a full disk is not lost among them", async () => {
  const text = runText(await run(fleetOf(300)), plain);
  expect(text).toMatch(/^FILLS +diskPerBroker/);
  expect(text.split("\n").length).toBeLessThan(130);
  expect(text).toMatch(/293 more in targets.csv: 293 not met/);
});

test("every study fits the terminal, and has colour only when told", async () => {
  const compared = await compare(scenarioOf(), { rules: ["keyed", "bytes=50MB/partition", "ack"] });
  const swept = await sweep(scenarioOf(), { vary: { "cluster.cleanerSpeed": ["1MB/s", "50MB/s"] }, workers: 1 });
  const texts = (style) => [
    runText(result, style),
    comparisonText(compared, style),
    sweepText(swept, style),
    platformsText(style),
  ];
  for (const width of [60, 80, 100]) {
    const [without, coloured] = [false, true].map((colour) => texts({ colour, width }).join(""));
    expect(widest(without)).toBeLessThanOrEqual(width);
    expect(without).not.toContain("\u001b");
    expect(coloured).toContain("\u001b[");
    expect(stripVTControlCharacters(coloured).replace(/ +$/gm, "")).toBe(without);
  }
});

test("a comparison says which rules meet the targets, and what they lose", async () => {
  const targets = [{ name: "tuesday", stream: "orders", under: "1GB", by: "1d" }];
  const text = unfolded(comparisonText(await compare(scenarioOf({ targets }), { rules: ["none", "age=1h"] }), plain));
  expect(text).toMatch(
    /^1 of 2 rules meets every target\. Recommended: age=1h\. Its harm: orders, replay window 2d to 1h;/,
  );
  expect(text).toMatch(/age=1h - Harm: .* loses [\d,]+ live keys\. - Survives: .* - Gone: /);
});

test("a solution's command is one unbroken line, however narrow the terminal", async () => {
  const targets = [{ name: "tuesday", stream: "a'; rm x", under: "10GB", by: "1d" }];
  const solution = await solve(scenarioOf({ targets }, "a'; rm x"), { for: "retention.ms" });
  expect(solutionText(solution, { colour: true, width: 40 }).split("\n")).toContain(solution.command);
});

test("no control character in a user's text reaches the terminal", async () => {
  const evil = "x\u001b[2J\u009b\r\n\u0007\u202ey";
  const tainted = JSON.stringify(evil).slice(1, -1);
  const taint = (part) => JSON.parse(JSON.stringify(part).replace(/orders|tuesday/g, tainted));
  const scenario = { ...result.scenario, name: evil, streams: [{ ...result.scenario.streams[0], name: evil }] };
  const [verdicts, streams, warnings] = [result.verdicts, result.streams, result.warnings].map(taint);
  const text = runText({ ...result, scenario, verdicts, streams, warnings }, plain) + filesText(evil, ["a.csv"], plain);
  expect(text).toContain("x\\u001b[2J\\u009b\\u000d\\u000a\\u0007\\u202ey");
  expect(text.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\u202e]/u);
});

test("platforms says who offers what, and what was measured", () => {
  const text = platformsText({ colour: false, width: 100 });
  expect(text).toMatch(/^ {2}kafka +yes +yes +yes +no +yes +measurement$/m);
  expect(text).toMatch(/^ {2}kinesis +no +yes +no +no +no +documentation only$/m);
});

test("a broker's size is not put down to the one stream that its target names", async () => {
  const targets = [{ name: "room", stream: "orders", scope: "broker", under: "1TB" }];
  const text = runText(await run(scenarioOf({ targets })), plain);
  expect(unfolded(text)).toContain("room: the fullest broker (disk, one broker)");
});
