/** Room that the margin must not ask for, since chance cannot use it. Each case is set against the exact engine. */
import { max, range } from "d3-array";
import { expect, test } from "vitest";
import { judge } from "../../sim/simulate.js";
import { oneStream, scenarioOf } from "./support.js";

/** The least limit that is met, as a multiple of the highest peak of several exact runs. */
function priceOf(file, measure) {
  const targets = [{ stream: "s", scope: "partition", measure, under: 1 }];
  const verdictOf = (more) => judge(scenarioOf(oneStream({ ...file, targets, ...more }))).verdicts[0];
  const { worst, size } = verdictOf();
  return (worst + size.marginBytes) / max(range(1, 5), (seed) => verdictOf({ engine: "exact", seed }).worst);
}

const AGED = { "cleanup.policy": "compact,delete", "retention.ms": "118h" };

test("a late pass adds nothing to a log of fresh keys", () => {
  const price = priceOf(
    {
      history: "10d",
      duration: "12d",
      config: { ...AGED, "segment.bytes": 27_500_000, "segment.ms": "1d", "min.compaction.lag.ms": "1h" },
      writers: [{ rate: "0.08/s", keys: "fresh", valueSize: "4.5KB", batch: 4, dailySwing: 0.2 }],
    },
    "log",
  );
  expect(price).toBeGreaterThan(1);
  expect(price).toBeLessThan(1.12);
});
