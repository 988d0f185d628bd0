import fc from "fast-check";
import { expect, test } from "vitest";
import { extremes, thinnedTimes } from "../../reports/thinning.js";

const timesFor = (values) => Float64Array.from(values, (_, sample) => 1000 * sample);

test("thinning keeps the highest and the lowest value, and both ends of the run", () => {
  const series = fc.array(fc.nat(), { minLength: 2, maxLength: 400, size: "max" });
  fc.assert(
    fc.property(series, fc.integer({ min: 1, max: 50 }), (values, most) => {
      const times = timesFor(values);
      const fewer = thinnedTimes(times, most);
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
