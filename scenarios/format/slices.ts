import { min, sum } from "d3-array";
import type { Scenario } from "../../sim/scenario.js";
import { settingsOver } from "../../sim/scenario.js";

const SLICES_A_BOUND = 500;
const MOST_SLICES_A_PARTITION = 100_000;
const MOST_SLICES = 2_000_000;
const FEWEST_SLICES_A_PARTITION = 2000;

/**
 * Where a store publishes no layout, segments are slices of time, thin beside the age bound and any outage, and
 * removal is checked once a slice. A slice goes whole, so this can only overstate the size.
 */
export function sliceThinly(scenario: Scenario): void {
  const { streams, cluster, historyMs, durationMs } = scenario;
  const spanMs = historyMs + durationMs;
  const affordable = MOST_SLICES / sum(streams, ({ placement }) => placement.length);
  const thinnestMs = spanMs / Math.min(MOST_SLICES_A_PARTITION, Math.max(FEWEST_SLICES_A_PARTITION, affordable));
  for (const [index, { readers }] of streams.entries()) {
    const all = settingsOver(scenario, index);
    const outages = readers.flatMap((reader) =>
      reader.outages.map(({ fromMs, untilMs }) => untilMs - fromMs || spanMs),
    );
    const shortestMs = min([spanMs, ...outages, ...all.map(({ ageBoundMs }) => ageBoundMs)]) ?? spanMs;
    const sliceMs = Math.ceil(Math.max(shortestMs / SLICES_A_BOUND, thinnestMs));
    for (const settings of all) settings.segmentMs = sliceMs;
    cluster.checkEveryMs = Math.min(cluster.checkEveryMs, sliceMs);
  }
}
