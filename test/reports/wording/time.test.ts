import { expect, test } from "vitest";
import { momentText } from "../../../reports/wording/time.js";

const DAY = 86_400_000;
const startAt = (iso, timeZone) => ({ epochMs: Date.parse(iso), timeZone });

test("without a start, a moment is the time since time zero", () => {
  expect([0, 4.5 * DAY].map((ms) => momentText(undefined, ms))).toEqual(["time zero", "4d 12h"]);
});

test("a moment follows the scenario's clocks when they change", () => {
  const start = startAt("2027-03-27T09:00+01:00", "Europe/Berlin");
  expect([0, 2 * DAY].map((ms) => momentText(start, ms))).toEqual(["Sat 27 Mar 09:00", "Mon 29 Mar 10:00"]);
});

test("a moment in another year says so", () => {
  const start = startAt("2027-12-31T09:00-03:30", "-03:30");
  expect(momentText(start, DAY)).toBe("Sat 1 Jan 2028 09:00");
});
