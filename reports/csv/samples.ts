/** What the files with a row for each sample share. */
import type { Percentiles } from "../../scenarios/studies/results.js";
import type { RunResult } from "../../sim/result.js";
import type { Scenario } from "../../sim/scenario.js";
import { secondsOf } from "../figures.js";
import type { Columns } from "./table.js";

export interface Sample {
  sample: number;
  elapsedMs: number;
  time: string;
}

export const timeColumns: Columns<{ at: Sample }> = {
  elapsed_s: ({ at }) => secondsOf(at.elapsedMs),
  time: ({ at }) => at.time,
};

/** In UTC, so that a column of them sorts through a change of the clocks. Empty without a start. */
export function utcTime({ start }: Scenario, elapsedMs: number): string {
  return start ? new Date(start.epochMs + elapsedMs).toISOString().replace(".000", "") : "";
}

export function samplesOf({ scenario, series }: RunResult): Sample[] {
  return Array.from(series.timeMs, (elapsedMs, sample) => ({ sample, elapsedMs, time: utcTime(scenario, elapsedMs) }));
}

export interface SampleRow<Item> {
  at: Sample;
  item: Item;
}

/** A row for each sample and item, in order of time. */
export function* sampleRows<Item>(run: RunResult, items: Item[]): Generator<SampleRow<Item>> {
  for (const at of samplesOf(run)) for (const item of items) yield { at, item };
}

/** The columns `NAME_p5`, `NAME_p50` and `NAME_p95`. */
export function percentileColumns<Row>(
  name: string,
  figure: (row: Row, percentile: keyof Percentiles) => number | undefined,
): Columns<Row> {
  return {
    [`${name}_p5`]: (row) => figure(row, "p5"),
    [`${name}_p50`]: (row) => figure(row, "p50"),
    [`${name}_p95`]: (row) => figure(row, "p95"),
  };
}
