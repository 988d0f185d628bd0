import { execFileSync } from "node:child_process";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { max, median } from "d3-array";
import { launchChromium } from "../browser/chromium.js";

const STEPS = 3;
/** A reader takes at least this long to find the first control. */
const READING_MS = 1000;

/** In the page: the seconds from a key to the frame that shows the change, to the verdict, and of the longest freeze. */
async function press() {
  const rows = [...document.querySelectorAll(".control")].filter((row) => !row.textContent.includes("No effect"));
  const field = rows.map((row) => row.querySelector("[role=spinbutton]")).find(Boolean);
  field.dataset.key ??= field.ariaValueNow < 3 ? "ArrowUp" : "ArrowDown";
  const reaching = (state) =>
    new Promise((resolve, reject) => {
      setTimeout(() => reject(new Error(`${field.value} was never ${state}`)), 120_000);
      const check = () =>
        document.body.dataset.state === state && requestAnimationFrame(() => resolve(performance.now()));
      new MutationObserver(check).observe(document.body, { attributeFilter: ["data-state"] });
    });
  const freezes = [0];
  new PerformanceObserver((list) => freezes.push(...list.getEntries().map(({ duration }) => duration))).observe({
    type: "longtask",
  });
  const startMs = performance.now();
  const ends = [reaching("pending"), reaching("judged")];
  field.focus();
  field.dispatchEvent(new KeyboardEvent("keydown", { key: field.dataset.key, bubbles: true }));
  const [shownMs, judgedMs] = await Promise.all(ends);
  return {
    shown: (shownMs - startMs) / 1000,
    judged: (judgedMs - startMs) / 1000,
    frozen: Math.max(...freezes) / 1000,
  };
}

/**
 * Steps the first setting that has an effect three times, on a page that has just been opened. A `filter` chooses the
 * largest stream that matches it. Of several scenarios, the slowest counts.
 */
export async function whatIfRow(name, scenarios, folder, filter) {
  const browser = await launchChromium();
  const all = [];
  for (const scenario of scenarios) {
    execFileSync(process.execPath, ["dist/cli.js", "run", scenario, "--out", folder]);
    const page = await browser.newPage({ viewport: { width: 1360, height: 900 } });
    await page.goto(pathToFileURL(path.join(folder, "report.html")).href);
    if (filter) {
      await page.getByLabel("Filter").fill(filter);
      await page.getByRole("radio").first().check();
      await page.getByText(`Settings of ${await page.locator("#stream-table td").first().innerText()}`).waitFor();
      await page.locator("header").scrollIntoViewIfNeeded();
    }
    await page.locator(".control").first().waitFor();
    await page.waitForTimeout(READING_MS);
    const steps = [];
    while (steps.length < STEPS) {
      steps.push(await page.evaluate(press));
      await page.waitForTimeout(READING_MS / 4);
    }
    all.push({ scenario, steps, shown: median(steps, ({ shown }) => shown) });
    await page.close();
  }
  await browser.close();
  const steps = all.flatMap((one) => one.steps);
  const seconds = (of, figure) => of(steps, (step) => step[figure]).toFixed(2);
  const slowest = all.length > 1 ? all.toSorted((a, b) => b.shown - a.shown)[0] : undefined;
  const notes = [
    slowest ? `${slowest.shown.toFixed(2)} on the slowest, ${slowest.scenario}` : `${seconds(max, "shown")} at most`,
    `the verdict after ${seconds(median, "judged")}, ${seconds(max, "judged")} at most`,
    `the longest freeze ${seconds(max, "frozen")}`,
  ];
  return `| ${name} | ${seconds(median, "shown")} | | ${notes.join("; ")} |`;
}
