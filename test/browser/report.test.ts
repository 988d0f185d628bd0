import { expect, test } from "vitest";
import { compare, comparisonFiles, examples, run, runFiles, solutionFiles, solve } from "../../index.js";
import { bytesText } from "../../sim/model/words.js";
import { fleetOf, HOSTILE_NAMES, scenarioOf, streamOf, textOf, unevenDisks } from "../reports/runs.js";
import { open, PATIENT } from "./page.js";

async function tooltipAt(page, share, pixelsOff = 0) {
  await page.locator(".chart").first().scrollIntoViewIfNeeded();
  const box = await page.locator(".chart").first().boundingBox();
  await page.mouse.move(box.x + 56 + share * (box.width - 120) + pixelsOff, box.y + box.height / 2);
  const tip = page.locator('[aria-label="tip"] text');
  await tip.waitFor();
  return tip.textContent();
}

const brightness = (page) =>
  page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)[0]) / 255);

const result = await run(scenarioOf());

test("a run's page gives the verdict, then a stack with the limit, the floor, the deadline and the change", async () => {
  const page = await open(runFiles(result));
  expect(await page.locator(".verdicts").innerText()).toMatch(/^MISSED\s+tuesday: orders/);
  const first = page.locator("section").first();
  expect(await first.locator(".legend").innerText()).toMatch(/live\s+superseded\s+tombstones\s+overhead/);
  expect(await first.locator('[aria-label="area"]').count()).toBeGreaterThanOrEqual(5);
  const labels = await first.locator("svg").textContent();
  for (const label of ["limit400 MB", "floor", "deadline Tue 5 Jan 17:00", "compaction"])
    expect(labels).toContain(label);
  expect(await page.locator("h2").allInnerTexts()).toEqual(
    expect.arrayContaining(["When bytes are released", "How far back every write is readable", "Disks", "Assumed"]),
  );
});

test("a tooltip gives the scenario's own date and readable sizes, wherever the reader is", async () => {
  const page = await open(runFiles(result), { timezoneId: "Asia/Tokyo" });
  const tooltip = await tooltipAt(page, 0.5);
  expect(tooltip).toContain("Wed 6 Jan 09:00");
  expect(tooltip).toContain(`live: ${bytesText(result.series.streams[0].liveBytes[48])}`);
});

test("a spike in one of many thousand samples is still drawn", async () => {
  const dense = await run(scenarioOf({ sampleEvery: "30s" }));
  const { worst } = dense.series.targets[0];
  worst[Math.floor(worst.length / 2) - 3] = 777e9;
  const page = await open(runFiles(dense));
  expect(await tooltipAt(page, 0.5)).toContain("peak: 777 GB");
});

test("the page follows a dark setting on screen, and prints in light", async () => {
  const page = await open(runFiles(result), { colorScheme: "dark" });
  expect(await brightness(page)).toBeLessThan(0.2);
  await page.emulateMedia({ media: "print" });
  expect(await brightness(page)).toBe(1);
});

test.each([{}, { duration: "2y" }])("the deadline has the verdict's figure as its total, with %o", async (set) => {
  const friday = await run("shrink-by-friday", { set });
  const [{ atDeadline, target }] = friday.verdicts;
  const page = await open(runFiles(friday));
  for (const pixelsOff of [-2, 2])
    expect(await tooltipAt(page, target.byMs / friday.scenario.durationMs, pixelsOff)).toMatch(
      new RegExp(`Fri 8 Jan 17:00 \\(the deadline\\).*total: ${bytesText(atDeadline)}`),
    );
});

test("the verdict box says why and what to do, and the page explains its terms", async () => {
  const page = await open(runFiles(result));
  expect(await page.locator(".verdict").first().innerText()).toMatch(
    /Why: The latest value of every key is itself over.*What to do: Give it more room.*streamfit plan small-what-if/s,
  );
  expect(await page.locator("dt").allInnerTexts()).toEqual(expect.arrayContaining(["floor", "replay window"]));
});

test("a comparison has a row for each rule, and a line and a stack for each that is offered", async () => {
  const page = await open(comparisonFiles(await compare(scenarioOf(), { rules: ["keyed", "age=1h", "ack"] })));
  expect(await page.locator("tbody .status").allInnerTexts()).toEqual(["missed", expect.any(String), "not offered"]);
  expect(await page.locator(".chart").first().locator('[aria-label="line"]').count()).toBe(2);
  expect(await page.locator("#lead .pairs .chart").count()).toBe(2);
});

test("many runs add a band and the share of runs that meet the target", async () => {
  const writers = [{ rate: { low: "10/s", high: "100/s" }, keys: { pattern: "none" }, valueSize: 500 }];
  const scenario = scenarioOf({ streams: [streamOf("orders", { writers })], changes: [] });
  const page = await open(runFiles(await run(scenario, { runs: 10, workers: 1 })));
  expect(await page.locator("section", { hasText: "p5 to p95" }).locator('[aria-label="area"]').count()).toBe(1);
  expect(await page.locator("section", { hasText: "How sure: 10 runs" }).innerText()).toMatch(/tuesday.*\s+0%/);
  expect(await page.locator(".verdicts").innerText()).toMatch(/worst case.*The chance that tuesday is met is 0%/);
});

test("unequal disks are charted against their own sizes, and a drain is one mark", async () => {
  const { cluster } = unevenDisks();
  const brokers = [...cluster.brokers, { id: 3, disk: "4TB", from: "5d" }];
  const changes = [{ at: "6d", drain: 2, throttle: "50MB/s" }];
  const page = await open(runFiles(await run(unevenDisks({ cluster: { brokers }, changes }))));
  const first = page.locator("section").first();
  expect(await first.locator("h2").innerText()).toContain("Size of broker 2:/mnt/b");
  const labels = await first.locator("svg").textContent();
  expect(labels.match(/limit100 GB|broker 3 joins|broker 2 is drained/g)).toHaveLength(3);
  const disks = page.locator("section", { has: page.getByRole("heading", { name: "Disks" }) });
  expect(await disks.locator(".legend").innerText()).toMatch(/^broker 2:\/mnt\/b \(100 GB\)\s+broker 1 \(1 TB\)/);
  expect(await disks.locator("td:nth-child(-n + 2)").allInnerTexts()).toEqual([
    ...["broker 2:/mnt/b", expect.stringMatching(/^at Wed 6 Jan/), "broker 1", expect.stringMatching(/^at Sat 9 Jan/)],
    ...["broker 3", "not by Tue 12 Jan 09:00", "broker 2:/mnt/a", "not by Tue 12 Jan 09:00"],
  ]);
});

test("300 streams make a page little larger than one does, whose table sorts, filters and chooses", async () => {
  const fleet = await run({ ...fleetOf(300), sampleEvery: "1m" });
  const page = await open(runFiles(fleet));
  const lengthOf = (one) => textOf(runFiles(one)["report.html"]).length;
  expect(lengthOf(fleet)).toBeLessThan(1.5 * lengthOf(result));
  const names = () => page.locator("#stream-table td:first-child").allInnerTexts();
  expect(await names()).toHaveLength(50);
  await page.getByRole("button", { name: "Show more" }).click();
  expect(await names()).toHaveLength(250);

  for (const first of ["stream-299", "stream-0"]) {
    await page.getByRole("button", { name: "retention" }).click();
    expect((await names())[0]).toBe(first);
  }
  await page.getByLabel("Filter").fill("M-1 delete retention > 195m");
  expect(await names()).toEqual(["stream-195", "stream-196", "stream-197", "stream-198", "stream-199"]);
  expect(await page.locator("#stream-count").innerText()).toBe("5 streams that match, of 300.");

  await page.getByRole("radio", { name: "stream-197" }).check();
  expect(await page.locator("#stream-table tr:has(:checked)").innerText()).toContain(
    bytesText(fleet.streams[197].peakDiskBytes),
  );
  expect(await page.locator("#stream-curve h3").innerText()).toContain("stream-197");
  await expect.poll(() => page.getByLabel("retention.ms").inputValue(), PATIENT).toBe("3h18m");
});

test.each(HOSTILE_NAMES.filter((name) => name.includes("<")))(
  "the name %s stays text in a run, a comparison and a solution",
  async (name) => {
    const targets = [{ name, stream: name, under: "10GB", by: "1d" }];
    const scenario = scenarioOf({ name, targets, alternatives: [{ name, changes: [] }] }, name);
    const solution = await solve(scenario, { for: "retention.ms" });
    for (const files of [
      runFiles(await run(scenario)),
      comparisonFiles(await compare(scenario)),
      solutionFiles(solution),
    ]) {
      const page = await open(files);
      expect(await page.locator("h1").innerText()).toBe(name);
      expect(await page.locator("h2", { hasText: "Size of" }).first().innerText()).toContain(name);
      expect(await page.locator("img").count()).toBe(0);
    }
  },
);

test.each(examples().map(({ name }) => name))("the page of %s draws", async (name) => {
  const page = await open(runFiles(await run(name)));
  expect(await page.locator(".chart path").count()).toBeGreaterThan(2);
});
