import { expect, test } from "vitest";
import { run } from "../../../index.js";
import { causeSections } from "../../../reports/wording/causes.js";

const ROWS = {
  "below-dirty-ratio": "superseded, below the dirty ratio",
  "active-segment": "superseded, in the active segment",
  "live-values": "live records",
  "released-not-unlinked": "on the disk, but not in the log",
};

test.each(["three-schedules", "reused-keys", "large-values", "change-data-capture"])(
  "the causes of %s and the table under them give one figure for one thing",
  async (name) => {
    const { scenario, verdicts } = await run(name);
    const [verdict] = verdicts;
    const { rows } = causeSections(scenario, verdict, 10).find(({ table }) => table).table;
    const tabled = Object.fromEntries(rows);
    const causes = verdict.causes.filter(({ code }) => code in ROWS);
    expect(causes.length).toBeGreaterThan(0);
    expect(causes.map(({ message }) => message.split(" over ")[0])).toEqual(
      causes.map(({ code }) => tabled[ROWS[code]]),
    );
    expect(Object.values(verdict.size.held).reduce((a, b) => a + b)).toBeCloseTo(verdict.worst, -1);
  },
);
