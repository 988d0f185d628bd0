/** One stream apart from its cluster, which is enough to tell what its rules keep. */
import { sum } from "d3-array";
import { bytesPerRecord } from "../scenarios/format/writers.js";
import { type Change, hasTraces, type Scenario } from "../sim/model/scenario.js";
import { isWriting, meanRatePerMs } from "../sim/writers/rate.js";

/** Many runs can be afforded only by the forecast, whose margin covers the exact engine. A trace has no forecast. */
export function byForecast(scenario: Scenario): Scenario {
  return { ...scenario, engine: hasTraces(scenario) ? "exact" : "forecast" };
}

export const allChanges = ({ changes, laterChanges }: Scenario) => [...changes, ...laterChanges];

/** It has no targets, and all of its changes up to the horizon are in `changes`. */
export function alone(scenario: Scenario, stream: number): Scenario {
  const own = (change: Change): Change[] =>
    "stream" in change ? (change.stream === stream ? [{ ...change, stream: 0 }] : []) : [change];
  return byForecast({
    ...scenario,
    streams: [scenario.streams[stream]],
    changes: allChanges(scenario).flatMap(own),
    laterChanges: [],
    targets: [],
    assumptions: scenario.assumptions
      .filter(({ guess }) => guess?.stream === stream)
      .map((one) => ({ ...one, guess: one.guess && { ...one.guess, stream: 0 } })),
    warnings: [],
  });
}

/** With the changes that it does not reach left for later. */
export function lasting(scenario: Scenario, durationMs: number): Scenario {
  const all = allChanges(scenario);
  return {
    ...scenario,
    durationMs,
    changes: all.filter(({ atMs }) => atMs <= durationMs),
    laterChanges: all.filter(({ atMs }) => atMs > durationMs),
  };
}

/** What is written to one copy of a whole stream around a time. A trace counts at its mean. */
export function bytesPerMs({ streams, cluster, historyMs, durationMs }: Scenario, stream: number, ms: number): number {
  return sum(streams[stream].writers, (writer) => {
    const records =
      writer.kind === "trace"
        ? writer.trace.timeMs.length / (historyMs + durationMs)
        : Number(isWriting(writer, ms)) * meanRatePerMs(writer, ms);
    return records * bytesPerRecord(writer, cluster.formatOverhead);
  });
}
