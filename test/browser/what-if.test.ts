import fs from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { run, runFiles } from "../../index.js";
import { estate } from "../bench/estate.js";
import { workspace } from "../cli/streamfit.js";
import { HOSTILE_NAMES, scenarioOf, streamOf, unevenDisks } from "../reports/runs.js";
import { control, open, PATIENT, untilState } from "./page.js";

/** The page that the command line writes, in a folder with these files. */
async function pageOf(args, files = {}, scripts = []) {
  const space = workspace();
  for (const [name, contents] of Object.entries(files)) {
    const isData = typeof contents === "object" && !Buffer.isBuffer(contents);
    fs.writeFileSync(path.join(space.folder, name), isData ? JSON.stringify(contents) : contents);
  }
  expect(space.streamfit(...args, "--out", "sent").stderr).toBe("");
  const page = await open(
    { "report.html": [space.read("sent/report.html")] },
    { permissions: ["clipboard-read", "clipboard-write"], scripts },
  );
  return Object.assign(page, { space });
}

async function tryValues(page, values) {
  for (const [name, value] of Object.entries(values)) {
    const field = control(page, name);
    if (/^Arrow/.test(value)) await field.press(value);
    else await (name.endsWith("olicy") ? field.selectOption(value) : field.fill(value));
  }
  await untilState(page, "judged");
}

const figuresOn = (page) =>
  page.locator(".verdicts, #answer > section:not(#commands), #causes, #stream-table, #details").evaluateAll((parts) =>
    parts.map((part) => {
      const words = part.querySelectorAll(".status, .verdict > :first-child, h2, li, td");
      return [...words].map((one) => one.textContent);
    }),
  );

/** Downloads the scenario, runs it, and compares every sentence and table of the two pages. Gives that run's summary. */
async function expectFiguresOfRun(page) {
  const { space } = page;
  const [download] = await Promise.all([page.waitForEvent("download"), page.locator("#download").click()]);
  const file = path.join("downloads", download.suggestedFilename());
  await download.saveAs(path.join(space.folder, file));
  const { stdout, stderr } = space.streamfit("run", file, "--out", "again", "--json");
  expect(stderr).toBe("");
  const again = await open({ "report.html": [space.read("again/report.html")] });
  expect(await figuresOn(page)).toEqual(await figuresOn(again));
  return JSON.parse(stdout);
}

async function copiedCommand(page) {
  await page.locator("#commands").getByRole("button", { name: "Copy command" }).click();
  await page.getByRole("button", { name: "Copied" }).waitFor();
  return page.evaluate(() => navigator.clipboard.readText());
}

test("every control moves the figures to those of run, over a ghost, and reset brings the report back", async () => {
  const page = await pageOf(["run", "shrink-by-friday"]);
  const sent = await figuresOn(page);
  expect(await page.getByText("no longer the report that was sent").isVisible()).toBe(false);
  let before = sent;
  for (const values of [
    { "min.cleanable.dirty.ratio": "0.2" },
    { "segment.bytes": "ArrowDown" },
    { rate: "ArrowUp" },
    { "keys.count": "300M" },
    { diskPerBroker: "ArrowDown" },
    { by: "ArrowUp" },
    { "cleanup.policy": "compact,delete", "retention.ms": "ArrowDown" },
    { "retention.bytes": "15GB" },
  ]) {
    await tryValues(page, values);
    const now = await figuresOn(page);
    expect(now, Object.keys(values).join()).not.toEqual(before);
    before = now;
  }
  const { harm } = await expectFiguresOfRun(page);
  expect(harm[0].lost_keys).toBeGreaterThan(0);
  expect(await page.locator("#changed").innerText()).toMatch(
    /no longer the report that was sent.*7d → 6d.*Harm: orders, .*loses/s,
  );
  expect(await page.locator('#answer [aria-label="ghost"]').count()).toBe(1);
  expect(await copiedCommand(page)).toMatch(
    /^kafka-configs\.sh .* --entity-name orders --add-config 'cleanup\.policy=\[compact,delete\],min\.cleanable\.dirty\.ratio=0\.2,segment\.bytes=536870912,retention\.ms=518400000,retention\.bytes=15000000000'$/,
  );

  await page.getByRole("button", { name: "Reset" }).click();
  expect(await figuresOn(page)).toEqual(sent);
  expect([await page.locator("#changed").isVisible(), await control(page, "rate").inputValue()]).toEqual([
    false,
    "4000/s",
  ]);
});

test("a slider that is dragged and a value that is typed key by key end at the figures of run", async () => {
  const page = await pageOf(["run", "s.json"], { "s.json": scenarioOf({ changes: [] }) });
  const slider = page.locator(".control", { hasText: "retention.ms" }).locator("[type=range]");
  const { x, y, width, height } = await slider.boundingBox();
  await page.mouse.move(x + width / 2, y + height / 2);
  await page.mouse.down();
  await page.mouse.move(x, y, { steps: 12 });
  await page.mouse.up();
  await control(page, "segment.bytes").clear();
  await control(page, "segment.bytes").pressSequentially("16MB");
  await page.locator("#differences", { hasText: /2d → 1h.*64MB → 16MB/s }).waitFor();
  await untilState(page, "judged");
  await expectFiguresOfRun(page);
});

const keyed = (space) => ({ pattern: "uniform", count: 100_000, space });
const several = scenarioOf({
  streams: [
    streamOf("orders", {
      writers: [
        { name: "app", rate: { low: "10/s", high: "100/s" }, keys: keyed("ids"), valueSize: 500 },
        { name: "batch", rate: [{ at: 0, rate: "1GB/day" }], keys: keyed("ids"), valueSize: 500 },
      ],
    }),
  ],
});
const reachable = scenarioOf({ targets: [{ name: "tuesday", stream: "orders", under: "5GB", by: "2d" }] });
const moves = { partitions: [{ topic: "audit", partition: 0, replicas: [2] }] };
const moving = unevenDisks({ changes: [{ at: "1d", reassign: "moves.json", throttle: "50MB/s" }] });
const confluent = scenarioOf({
  cluster: { platform: "confluent-cloud" },
  streams: [streamOf("orders", { replicas: 3 })],
  changes: [],
});

test.each([
  [
    "ranges and several writers",
    ["run", "s.json", "--runs", "3"],
    several,
    { "rate app": "ArrowDown", "rate.0.rate": "2GB/day", "keys.count": "50k" },
  ],
  ["Kinesis", ["run", "rented-age-only"], {}, { RetentionPeriodHours: "ArrowUp", at: "2d" }],
  ["a policy in two steps", ["run", "s.json"], confluent, { "cleanup.policy": "compact,delete" }],
  [
    "the exact engine",
    ["run", "s.json", "--engine", "exact", "--set", "streams.orders.writers.0.rate=1/s"],
    scenarioOf(),
    { "segment.bytes": "2MiB" },
  ],
  [
    "--apply",
    ["run", "s.json", "--apply", "orders.properties"],
    scenarioOf({ changes: [] }),
    { "segment.bytes": "8MiB" },
  ],
  ["a reassignment file and unequal disks", ["run", "s.json"], moving, { "size broker 2:/mnt/b": "3TB" }],
  ["no target but the disks", ["run", "s.json"], unevenDisks(), { under: "70%", by: "1d" }],
  ["a deadline after the run", ["run", "s.json"], scenarioOf(), { by: "9d" }],
  ["solve", ["solve", "s.json", "--for", "retention.ms"], reachable, { "retention.ms": "ArrowUp" }],
  ["plan", ["plan", "full-broker"], {}, { "retention.ms": "ArrowDown" }],
  ["compare", ["compare", "s.json", "--rule", "age=6h"], reachable, { "retention.ms": "ArrowUp" }],
])("with %s, a changed page has the figures of run", async (_, args, scenario, values) => {
  const page = await pageOf(args, {
    "s.json": scenario,
    "moves.json": moves,
    "orders.properties": "retention.ms=3600000",
  });
  const sent = await figuresOn(page);
  await tryValues(page, values);
  expect(await figuresOn(page)).not.toEqual(sent);
  await expectFiguresOfRun(page);
});

test("a trace stays out of the page, and is tried on once the reader hands it in", async () => {
  const rows = Array.from({ length: 500 }, (_, row) => `${row * 60_000},customer-secret-${row % 40},50000`);
  const streams = [streamOf("orders", { config: { "segment.bytes": "1MiB" }, writers: [{ trace: "t.csv.gz" }] })];
  const scenario = { streams, targets: [{ under: "20MB" }] };
  const trace = gzipSync(["time_ms,key,value_bytes", ...rows].join("\n"));
  const page = await pageOf(["run", "s.json"], { "s.json": scenario, "t.csv.gz": trace });
  expect(await page.content()).not.toContain("customer-secret");
  await page.getByLabel("t.csv.gz").setInputFiles(path.join(page.space.folder, "s.json"));
  await expect.poll(() => page.getByRole("alert").textContent(), PATIENT).toMatch(/column|quote/i);
  await page.getByLabel("t.csv.gz").setInputFiles(path.join(page.space.folder, "t.csv.gz"));
  await tryValues(page, { "retention.ms": "1h" });
  await expectFiguresOfRun(page);
});

test("a refused value is explained beside its field, and what was tried before it stays", async () => {
  const page = await pageOf(["run", "s.json"], { "s.json": scenarioOf({ changes: [] }) });
  await tryValues(page, { "retention.ms": "5h" });
  const before = await figuresOn(page);
  await control(page, "segment.bytes").fill("5M");
  await expect.poll(() => page.getByRole("alert").textContent(), PATIENT).toContain("ambiguous: write 5MB");
  await untilState(page, "judged");
  expect(await control(page, "segment.bytes").getAttribute("aria-invalid")).toBe("true");
  expect([await control(page, "segment.bytes").inputValue(), await figuresOn(page)]).toEqual(["5M", before]);
  await expectFiguresOfRun(page);
  await tryValues(page, { "segment.bytes": "5MB" });
  expect(await page.getByRole("alert").textContent()).toBe("");
  expect(await page.locator("#differences code").count()).toBe(2);
});

/** Holds back the answer of each full run of changed values, until the test lets it through. */
function holdFullRuns() {
  globalThis.held = [];
  globalThis.Worker = class extends Worker {
    postMessage(message) {
      this.isHeld = message[0] === "judge" && message[1].length > 0;
      super.postMessage(message);
    }
    set onmessage(hear) {
      super.onmessage = (event) => (this.isHeld ? held.push(() => hear(event)) : hear(event));
    }
  };
}

/** A worker that is late is given up by a timer, which would let no stale answer arrive. */
function neverGiveUp() {
  const { setTimeout: later } = globalThis;
  globalThis.setTimeout = (act, ms) => later(act, ms >= 1000 ? 1e9 : ms);
}

const untilHeld = (page, count = 1) => page.waitForFunction((least) => held.length >= least, count);

async function release(page) {
  await untilHeld(page);
  await page.evaluate(() => held.pop()());
}

/** The full run of a value that is met has ended, but its answer has not come when one that is missed is asked for. */
async function overtaken(scripts) {
  const page = await open(runFiles(await run({ ...reachable, changes: [] })), { scripts });
  await control(page, "retention.ms").fill("1h");
  await untilHeld(page);
  expect(await page.locator(".verdicts").innerText()).not.toMatch(/\bmet\b|stays under/i);
  await control(page, "retention.ms").fill("3d");
  await untilState(page, "pending");
  return Object.assign(page, { statuses: () => page.locator("#changed .status, .verdicts .status").allTextContents() });
}

test("a verdict is pending until its own run is in, and a stale one is never shown", async () => {
  const page = await overtaken([holdFullRuns, neverGiveUp]);
  await release(page);
  await untilHeld(page);
  expect(await page.statuses()).toEqual(["pending", "pending", "pending"]);
  await release(page);
  await untilState(page, "judged");
  expect(await page.statuses()).toEqual(["missed", "missed", "met"]);
});

test("a stale run that does not end is given up, and its answer counts for nothing", async () => {
  const page = await overtaken([holdFullRuns]);
  await untilHeld(page, 2);
  await release(page);
  await untilState(page, "judged");
  await release(page);
  expect(await page.statuses()).toEqual(["missed", "missed", "met"]);
});

test("in a large estate, the first estimate for a chosen stream is close to its full run", async () => {
  const page = await pageOf(["run", "s.json"], { "s.json": { ...estate(40, 3, 1), duration: "20d" } }, [holdFullRuns]);
  const totalAtEnd = async () => {
    await page.locator("#answer .chart").press("End");
    const [, amount, unit] = /(?:estimate|peak): ([\d.]+) (\w+)/.exec(await page.locator("#spoken").textContent());
    return amount * { GB: 1e9, TB: 1e12 }[unit];
  };
  const sent = await totalAtEnd();
  await page.getByRole("radio").nth(1).check();
  const name = await page.locator("#stream-table tr:has(:checked) td").first().innerText();
  await page.getByRole("group", { name: `Settings of ${name}` }).waitFor();
  await control(page, "rate").fill("100GB/day");
  await untilState(page, "pending");
  const estimated = await totalAtEnd();
  await release(page);
  await untilState(page, "judged");
  const judged = await totalAtEnd();
  expect(judged).toBeGreaterThan(1.1 * sent);
  expect(estimated / judged).toBeCloseTo(1, 1);
  await expectFiguresOfRun(page);
});

test.each(HOSTILE_NAMES)("the name %s stays text in a changed page, its command and its download", async (name) => {
  const streams = [streamOf(name), streamOf("other")];
  const scenario = scenarioOf({ name, streams, changes: [], targets: [{ name, stream: name, under: "5GB" }] });
  const page = await pageOf(["run", "s.json"], { "s.json": scenario });
  await tryValues(page, { "retention.ms": "1d" });
  expect(await page.locator("#differences").innerText()).toContain(`${name}: retention.ms`);
  expect(await page.locator("img").count()).toBe(0);
  const echoed = page.space.bash(`kafka-configs.sh() { printf '%s\\n' "$@"; }\n${await copiedCommand(page)}`);
  expect(echoed.stdout).toContain(`--entity-name\n${name}\n--add-config\nretention.ms=86400000\n`);
  await expectFiguresOfRun(page);
});
