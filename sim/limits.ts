/** What is too much to simulate. The limits are far above what a cluster needs, and are checked before a run starts. */

import { maxIndex, sum } from "d3-array";
import { MOST_HELD_SEGMENTS } from "./engine/budget.js";
import { YEAR_MS } from "./engine/time.js";
import { type Estimate, estimates } from "./estimates.js";
import type { Scenario } from "./model/scenario.js";
import { countText } from "./model/words.js";

export const MOST_YEARS = 30;
const LARGER_SEGMENTS = "use larger segments, a longer segment.ms, less growth or a shorter run";

const LIMITS: [figure: keyof Estimate, most: number, what: string, wayOut: string][] = [
  ["exactRecords", 1e9, "records over all replicas", "use the forecast engine"],
  ["segments", 1e8, "segments", LARGER_SEGMENTS],
  ["heldSegments", MOST_HELD_SEGMENTS, "segments at once", LARGER_SEGMENTS],
  ["rateSteps", 5e7, "changes of rate", "average frequent bursts into the rate, or shorten the run"],
  ["samples", 5e6, "rows of series", "raise sampleEvery"],
  ["replicaSamples", 5e8, "samples of replicas", "raise sampleEvery"],
];

export interface Refusal {
  /** The stream that has the largest part in it. */
  stream?: number;
  message: string;
}

export function refusals(scenario: Scenario): Refusal[] {
  const years = (scenario.historyMs + scenario.durationMs) / YEAR_MS;
  if (years > MOST_YEARS)
    return [
      {
        message: `The run covers ${countText(years)} years, and the limit is ${MOST_YEARS}: shorten the history or the duration.`,
      },
    ];
  const work = estimates(scenario);
  return LIMITS.flatMap(([figure, most, what, wayOut]) => {
    const total = sum(work, (own) => own[figure]);
    if (total <= most) return [];
    const amount = Number.isFinite(total) ? `about ${countText(total)}` : "uncountably many";
    const message = `The run needs ${amount} ${what}, and the limit is ${countText(most)}: ${wayOut}.`;
    return { stream: maxIndex(work, (own) => own[figure]), message };
  });
}
