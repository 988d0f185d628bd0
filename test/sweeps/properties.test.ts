import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { streamColumns } from "../../sim/model/result.js";
import { judge, simulate } from "../../sim/simulate.js";
import { forgetParts } from "../../sim/simulation.js";
import { anyScenario, keyedScenario, moving } from "../sim/arbitraries.js";
import { ENGINES, run, runsOf, scenarioOf } from "../sim/support.js";

const holds = (arbitrary, check, numRuns = 60) =>
  fc.assert(fc.property(arbitrary, check), { seed: Number(process.env.SEED ?? 1), numRuns, endOnFailure: true });

const TARGETS = [
  { stream: "s", under: "600KB", by: "6h" },
  { scope: "broker", under: "2MB", by: "13h", measure: "log" },
  { scope: "partition", under: "300KB" },
  { scope: "cluster", under: "20MB" },
  { stream: "s", replayAtLeast: "2h", by: "3h" },
  { stream: "t", keepAllKeys: true },
  { stream: "t", eraseWithin: "9h" },
];

function eachRow({ series }, check) {
  for (const columns of series.streams)
    for (const row of series.timeMs.keys())
      check(Object.fromEntries(streamColumns.map((name) => [name, columns[name][row]])), columns, row);
}

const KINDS = ENGINES.flatMap((engine) => [
  [engine, "scenarios", anyScenario, keyedScenario],
  [engine, "moves", moving(anyScenario), moving(keyedScenario)],
]);

describe.each(KINDS)("in the %s engine, on random %s", (engine, _kind, scenarios, keyed) => {
  test("opening bytes + written = held + reclaimed, and the byte columns add up", () =>
    holds(scenarios, (file) => {
      const faults = new Set();
      eachRow(run({ ...file, engine }), (row, columns) => {
        const check = (fault, fine) => fine || faults.add(fault);
        check("conserved", columns.logBytes[0] + row.writtenBytes === row.logBytes + row.reclaimedBytes);
        check("log", row.liveBytes + row.supersededBytes + row.tombstoneBytes + row.overheadBytes === row.logBytes);
        check("disk", row.logBytes + row.pendingBytes + row.indexBytes === row.diskBytes);
        check("active", row.activeBytes <= row.logBytes);
        check("peaks", row.peakLogBytes >= row.logBytes && row.peakDiskBytes >= row.diskBytes);
        for (const [name, value] of Object.entries(row))
          check(name, Number.isInteger(value) && (value >= 0 || /reclaimed|freed/.test(name)));
      });
      expect([...faults]).toEqual([]);
    }));

  test("the brokers' running sizes agree with a count of their segments", () =>
    holds(scenarios, (file) => {
      const { series } = run({ ...file, engine });
      for (const row of series.timeMs.keys()) {
        const total = (parts) => parts.reduce((bytes, part) => bytes + part.diskBytes[row], 0);
        const allowed = engine === "exact" ? 4 : 40;
        expect(Math.abs(total(series.brokers) - total(series.streams))).toBeLessThanOrEqual(allowed);
        expect(Math.abs(series.cluster.diskBytes[row] - total(series.streams))).toBeLessThanOrEqual(allowed);
      }
    }));

  test("the same seed gives the same bytes", () =>
    holds(
      scenarios,
      (file) => {
        const { series } = run({ ...file, engine });
        forgetParts();
        expect(run({ ...file, engine }).series).toEqual(series);
      },
      10,
    ));

  test("the sampling step never changes a verdict, and the buckets add up to the worst size", () =>
    holds(scenarios, (file) => {
      const scenario = (sampleEvery) => scenarioOf({ ...file, engine, sampleEvery, horizon: "4d", targets: TARGETS });
      const { verdicts, streams } = judge(scenario("1d"));
      forgetParts();
      expect(simulate(scenario("7m"))).toMatchObject({ verdicts, streams });
      for (const { size, worst } of verdicts.filter((verdict) => verdict.size)) {
        expect(Math.min(...Object.values(size.held))).toBeGreaterThanOrEqual(0);
        expect(Object.values(size.held).reduce((a, b) => a + b)).toBe(worst);
      }
      expect(JSON.stringify(verdicts)).not.toMatch(/NaN|undefined|Infinity/);
    }));

  test("keyed retention alone loses no key, and never touches the active segment", () =>
    holds(keyed, (file) => {
      const touched = [];
      for (const stepped of runsOf(scenarioOf({ ...file, engine }))) {
        for (const stream of stepped.streams)
          stream.observers.add({
            beforeRemoval: ({ log }) => touched.push(log.dirty.end.position > log.active.position),
            afterRemoval: ({ log }) => touched.push(log.pass.endPosition > log.active.position),
          });
        stepped.finish(false);
      }
      eachRow(run({ ...file, engine }), (row) => touched.push(row.lostKeys > 0));
      expect(touched).not.toContain(true);
    }));
});
