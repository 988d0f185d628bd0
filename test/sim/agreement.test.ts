import fc from "fast-check";
import { expect, test } from "vitest";
import { judge } from "../../sim/simulate.js";
import { compactedScenario } from "./arbitraries.js";
import { last, meanOf, run, scenarioOf } from "./support.js";
import { ON_THE_THRESHOLD, WORKLOADS } from "./workloads.js";

const BYTE_COLUMNS = ["disk", "log", "live", "superseded", "tombstone", "overhead", "pending", "index", "active"];

const targets = [{ stream: "s" }, { stream: "s", measure: "log" }, { scope: "broker" }, { scope: "partition" }].map(
  (target) => ({ ...target, under: "1TB", by: "4h" }),
);

/** With each limit one byte under the exact engine's peak, the forecast may say anything but `met`. */
function expectNoWrongMet(file, exact) {
  const tight = targets.map((target, i) => ({ ...target, under: exact.verdicts[i].worst - 1 }));
  expect(judge(scenarioOf({ ...file, targets: tight })).verdicts.map(({ status }) => status)).not.toContain("met");
}

test.each(Object.entries(WORKLOADS))("the forecast agrees with the exact engine on %s", (_name, file) => {
  const [forecast, exact] = [run(file), run({ ...file, targets, engine: "exact" })];
  expect(last(exact, "passes")).toBeGreaterThanOrEqual(10);
  for (const column of BYTE_COLUMNS) {
    const error = (meanOf(forecast, `${column}Bytes`) - meanOf(exact, `${column}Bytes`)) / meanOf(exact, "logBytes");
    expect(Math.abs(error), column).toBeLessThan(0.02);
  }
  expect(meanOf(forecast, "liveKeys") / meanOf(exact, "liveKeys")).toBeCloseTo(1, 1);
  expectNoWrongMet(file, exact);
});

test("where chance decides when passes start, the margin still holds the exact engine's peak", () => {
  expectNoWrongMet(ON_THE_THRESHOLD, run({ ...ON_THE_THRESHOLD, targets, engine: "exact" }));
});

test("on random scenarios the forecast never says met where the exact engine goes over", () => {
  const property = fc.property(compactedScenario, (file) =>
    expectNoWrongMet(file, run({ ...file, targets, engine: "exact" })),
  );
  fc.assert(property, { seed: Number(process.env.SEED ?? 1), numRuns: 25, endOnFailure: true });
});
