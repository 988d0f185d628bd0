/** The grid behind the figures in docs/accuracy.md. It takes a minute, so it runs only with KEY_GRID=1. */
import { extent, groups } from "d3-array";
import { expect, test } from "vitest";
import { forecastRatios } from "./key-samples.js";

const patterns = [20_000, 200_000].flatMap((count) => [
  { pattern: "uniform", count },
  ...[0.3, 0.7, 1].map((exponent) => ({ pattern: "zipf", count, exponent })),
  ...[
    [0.2, 0.8],
    [0.01, 0.5],
    [0.001, 0.1],
  ].map(([hotKeys, hotWrites]) => ({ pattern: "hot", count, hotKeys, hotWrites })),
]);

test.runIf(process.env.KEY_GRID)(
  "from 1,000 records on, every sample forecasts its pattern or a range that holds it",
  { timeout: 900_000 },
  async () => {
    const results = [];
    for (const keys of patterns)
      for (const freshShare of [0, 0.3, 0.6])
        for (const seed of [1, 2, 3]) results.push(await forecastRatios(keys, freshShare, seed));
    const byLength = groups(results, ({ records }) => [5000, 1000, 200].find((least) => records >= least));
    console.table(
      byLength.map(([fromRecords, own]) => ({
        fromRecords,
        samples: own.length,
        within10Percent: own.filter(({ close }) => close).length,
        onlyHeldByRange: own.filter(({ close, held }) => held && !close).length,
        worseEndOverExact: extent(own, ({ high }) => high)
          .map((ratio) => ratio.toFixed(3))
          .join(" to "),
      })),
    );
    expect(results.filter(({ records, close, held }) => records >= 1000 && !close && !held)).toEqual([]);
  },
);
