import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, expect, onTestFinished } from "vitest";
import { textOf } from "../reports/runs.js";
import { launchChromium } from "./chromium.js";

/** For what is sure to come, however busy the machine is. */
export const PATIENT = { timeout: 100_000 };

const browser = await launchChromium();
const folder = fs.mkdtempSync(path.join(os.tmpdir(), "streamfit-browser-"));
afterAll(async () => {
  await browser.close();
  fs.rmSync(folder, { recursive: true });
});

/** Every page must draw all its charts with no error, and ask for nothing but itself. */
export async function open(files, { scripts = [], ...options } = {}) {
  const file = path.join(folder, "report.html");
  fs.writeFileSync(file, textOf(files["report.html"]));
  const page = await browser.newPage({ viewport: { width: 1360, height: 900 }, offline: true, ...options });
  page.setDefaultTimeout(PATIENT.timeout);
  const [faults, requests] = [[], []];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => faults.push(message.text()));
  page.on("request", (request) => request.url().startsWith("blob:") || requests.push(request.url()));
  onTestFinished(async () => {
    await page.close();
    expect([faults, requests]).toEqual([[], [pathToFileURL(file).href]]);
  });
  for (const script of scripts) await page.addInitScript(script);
  await page.goto(pathToFileURL(file).href);
  expect(await page.locator(".chart > svg").count()).toBe(await page.locator(".chart").count());
  expect(await page.locator("main").innerHTML()).not.toMatch(/NaN|undefined|Infinity/);
  return page;
}

/** The field whose label starts with a setting's name. */
export function control(page, name) {
  return page.locator("#what-if").getByLabel(new RegExp(`^${name.replaceAll(".", "\\.")}(\\s|$)`));
}

export const untilState = (page, state) => page.waitForSelector(`body[data-state=${state}]`);
