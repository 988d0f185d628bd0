/** Every kind of page on paper, on a phone, by keyboard and to the eye. */
import axeCore from "axe-core";
import { extractText } from "unpdf";
import { describe, expect, test } from "vitest";
import { compare, comparisonFiles, plan, planFiles, run, runFiles, solutionFiles, solve } from "../../index.js";
import { scenarioOf, streamOf } from "../reports/runs.js";
import { control, open, untilState } from "./page.js";

const LONG_NAMES = "test/fixtures/long-names.yaml";
const writers = [{ rate: { low: "10/s", high: "100/s" }, keys: "fresh", valueSize: 500 }];
const ranged = scenarioOf({ streams: [streamOf("orders", { writers })] });
const longName = scenarioOf({ targets: [{ under: "5GB", by: "2d" }] }, "a_long_name_".repeat(12));
const PAGES = {
  run: runFiles(await run(LONG_NAMES)),
  "run --runs": runFiles(await run(ranged, { runs: 5, workers: 1 })),
  solve: solutionFiles(await solve("shrink-by-friday", { for: "retention.ms" })),
  plan: planFiles(await plan("full-broker", { noMoves: true })),
  compare: comparisonFiles(await compare(longName, { rules: ["keyed", "age=6h", "ack"] })),
};

/** The text that sticks out of the page, or out of a box that would clip it. */
function cutTexts() {
  const walker = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
  const cut = [];
  for (let text = walker.nextNode(); text; text = walker.nextNode()) {
    const range = document.createRange();
    range.selectNode(text);
    const { left, right, width } = range.getBoundingClientRect();
    const box = (text.parentElement.closest(".table") ?? document.documentElement).getBoundingClientRect();
    if (width > 0 && !text.parentElement.closest(".unseen") && (left < box.left - 1 || right > box.right + 1))
      cut.push(text.data);
  }
  return cut;
}

/** Axe does not look at the text of a chart, which is on the page's own ground. */
function leastChartContrast() {
  const { Color, getContrast } = axe.commons.color;
  const colourOf = (text) => new Color().parseString(text);
  const ground = colourOf(getComputedStyle(document.body).backgroundColor);
  const fills = [...document.querySelectorAll(".chart text")].map((text) => getComputedStyle(text).fill);
  return Math.min(...fills.map((fill) => getContrast(ground, colourOf(fill))));
}

async function expectNoFaults(page) {
  await page.evaluate(axeCore.source);
  const { violations } = await page.evaluate(() => axe.run({ runOnly: ["wcag2a", "wcag2aa"], preload: false }));
  expect(violations.map(({ id, nodes }) => [id, nodes[0].html, nodes[0].failureSummary])).toEqual([]);
  expect(await page.evaluate(leastChartContrast)).toBeGreaterThanOrEqual(4.5);
}

describe.each(Object.entries(PAGES))("the page of %s", (_, files) => {
  test.each(["A4", "Letter"])(
    "prints on %s with every figure and heading, and ends with its footer",
    async (format) => {
      const page = await open(files);
      const wanted = await page.locator("td.figure, main section h2").allInnerTexts();
      const { text } = await extractText(new Uint8Array(await page.pdf({ format })), { mergePages: true });
      const bare = (words) => words.replace(/\s/g, "");
      expect(bare(text)).toMatch(/Simulatedbystreamfit[\d.]+Sizesareinpowersof1000\.$/);
      expect(wanted.filter((words) => !bare(text).includes(bare(words)))).toEqual([]);
    },
  );

  test("cuts nothing at any width, from a phone's up", async () => {
    const page = await open(files, { viewport: { width: 320, height: 800 } });
    await control(page, "rate").waitFor();
    for (const width of [390, 320, 600, 800, 1060, 1200]) {
      await page.setViewportSize({ width, height: 800 });
      await page.waitForFunction(() =>
        [...document.querySelectorAll(".chart")].every(
          ({ clientWidth, firstChild }) => firstChild.width.baseVal.value === clientWidth,
        ),
      );
      expect([width, await page.evaluate(cutTexts)]).toEqual([width, []]);
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
    }
  });
});

test.each(["light", "dark"])(
  "in %s, text has a contrast of 4.5 to 1 and everything has a name",
  async (colorScheme) => {
    await expectNoFaults(await open(PAGES.compare, { colorScheme }));
    const page = await open(PAGES.run, { colorScheme });
    await control(page, "under").fill("2.3TB");
    await untilState(page, "judged");
    await control(page, "segment.bytes").fill("soon");
    await page.locator("[aria-invalid=true]").waitFor();
    await untilState(page, "judged");
    await expectNoFaults(page);
  },
);

test("the keyboard alone reaches everything, changes a value, reads a chart and chooses a stream", async () => {
  const page = await open(PAGES.run);
  await control(page, "rate").waitFor();
  const tabTo = async (locator) => {
    while (!(await locator.evaluate((element) => element === document.activeElement))) await page.keyboard.press("Tab");
  };
  // A slider repeats its field, and the arrow keys move among the streams.
  const stops = page.locator("a, button, select, .chart, input:not([type=range], [type=radio]), :checked:not(option)");
  for (const stop of await stops.filter({ visible: true }).all()) {
    await page.keyboard.press("Tab");
    expect(await stop.evaluate((element) => element === document.activeElement || element.outerHTML)).toBe(true);
  }

  await tabTo(page.locator("#answer .chart"));
  await page.keyboard.press("ArrowRight");
  await page.locator('#answer [aria-label="tip"] text').waitFor();
  expect(await page.locator("#spoken").textContent()).toMatch(/\d\d:\d\d.*\d GB/s);
  await tabTo(control(page, "rate"));
  await page.keyboard.press("ArrowUp");
  await untilState(page, "judged");
  await tabTo(page.locator("#stream-table :checked"));
  const before = await page.locator("#stream-curve h3").innerText();
  await page.keyboard.press("ArrowDown");
  expect(await page.locator("#stream-curve h3").innerText()).not.toBe(before);
});
