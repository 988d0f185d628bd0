import fc from "fast-check";
import { expect, test } from "vitest";
import { compare, loadScenario, run } from "../../index.js";
import { costsOf } from "../../reports/figures.js";
import { replayWindowsMs } from "../../reports/html/charts.js";
import { chartTimes, extremes, peaksAt, sizeThinning } from "../../reports/thinning.js";

const timesFor = (values) => Float64Array.from(values, (_, sample) => 1000 * sample);

test("thinning keeps the highest and the lowest value, and both ends of the run", () => {
  const series = fc.array(fc.nat(), { minLength: 2, maxLength: 400, size: "max" });
  fc.assert(
    fc.property(series, fc.integer({ min: 1, max: 50 }), (values, most) => {
      const times = timesFor(values);
      const fewer = chartTimes(
        { series: { timeMs: times }, scenario: { targets: [], changes: [], durationMs: times.at(-1) } },
        most,
      );
      expect(fewer.length).toBeLessThanOrEqual(most + 1);
      expect([fewer[0], fewer.at(-1)]).toEqual([0, times.at(-1)]);
      expect(Math.max(...extremes(times, Float64Array.from(values), fewer))).toBe(Math.max(...values));
      expect(Math.min(...extremes(times, Float64Array.from(values), fewer, -1))).toBe(Math.min(...values));
    }),
    { seed: 1 },
  );
});

test("a spike stays where it happened", () => {
  const values = Float64Array.of(1, 1, 1, 9, 1, 1, 1);
  expect(extremes(timesFor(values), values, [0, 2000, 4000, 6000])).toEqual([1, 1, 9, 1]);
});

test("a series has no value after its end", () => {
  const values = Float64Array.of(1, 2);
  expect(extremes(timesFor(values), values, [0, 1000, 2000])).toEqual([1, 2, Number.NaN]);
});

test.each([
  ["shrink-by-friday", {}],
  ["shrink-by-friday", { duration: "2y" }],
  ["full-broker", { sampleEvery: "7h" }],
])("the point at the deadline of %s %j is the verdict's figure, and each change has a point", async (name, set) => {
  const result = await run(loadScenario(name, { set }));
  const [verdict] = result.verdicts;
  const times = chartTimes(result, 600);
  const sizes = sizeThinning(result, verdict, times)((sample) => result.series.targets[0].value[sample]);
  expect(sizes[times.indexOf(verdict.target.byMs)]).toBe(Math.round(verdict.atDeadline));
  const peaks = peaksAt(result, verdict, times);
  expect(peaks[times.indexOf(verdict.target.byMs)]).toBe(Math.round(verdict.atDeadline));
  expect(Math.max(...peaks)).toBe(Math.max(...result.series.targets[0].worst));
  expect(times).toEqual(expect.arrayContaining(result.scenario.changes.map(({ atMs }) => atMs)));
});

test("the replay window that a chart draws dips to the figure in the table, though no sample falls there", async () => {
  const { rules } = await compare("erasure-deadline", { rules: ["keyed"], streams: ["users"], workers: 1 });
  const { result } = rules.at(-1);
  const { timeMs, streams } = result.series;
  const drawn = extremes(timeMs, streams[0].shortestReplayWindowMs, chartTimes(result, 250), -1);
  const { replayWindowMs } = costsOf(result, ["users"]);
  expect(Math.min(...drawn.slice(1))).toBe(Math.round(replayWindowMs));
  expect(Math.min(...streams[0].replayWindowMs.subarray(1))).toBeGreaterThan(2 * replayWindowMs);
});

test("a young log's chart starts with its first removal, and never lies below the table", async () => {
  const result = await run({
    duration: "10d",
    streams: [
      {
        name: "young",
        partitions: 1,
        replicas: 1,
        config: { "retention.ms": "3d", "segment.ms": "1d" },
        writers: [{ rate: "10/s", valueSize: "1KB" }],
      },
    ],
  });
  const drawn = replayWindowsMs(result, [0], chartTimes(result, 250));
  expect(drawn[1]).toBeNaN();
  expect(Math.min(...drawn.filter(Number.isFinite))).toBeCloseTo(costsOf(result).replayWindowMs, -1);
});

test("nor does that of a compacted log whose last pass is unknown", async () => {
  const { result } = (await compare("erasure-deadline", { workers: 1 })).rules.find(({ rule }) => rule === "plan");
  const drawn = replayWindowsMs(result, [0, 1], chartTimes(result, 250)).filter(Number.isFinite);
  expect(Math.min(...drawn)).toBeCloseTo(costsOf(result).replayWindowMs, -1);
});
