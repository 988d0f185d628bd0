/** What is too much to simulate. The limits are far above what a cluster needs, and are checked before a run starts. */
import { max, sum } from "d3-array";
import { rollTimeMs } from "./rules/rolling.js";
import { type Scenario, settingsOver } from "./scenario.js";
import { countText } from "./words.js";
import { meanRatePerMs, smoothStepMs } from "./writers/rate.js";
import { storedBytesPerRecord, tombstoneShare } from "./writers/record-bytes.js";
import { spanOf } from "./writers/stream-writes.js";
import type { SyntheticWriter } from "./writers/writer.js";

export const LIMITS = {
  /** Records appended by the exact engine, over all replicas. */
  exactRecords: 1e9,
  /** Segments started, over all replicas. */
  segments: 1e8,
  /** Samples times streams, and samples times replicas. */
  seriesRows: 5e6,
  replicaSamples: 5e8,
  /** Moments at which some writer's rate changes. */
  rateSteps: 2e7,
  /** Of history and duration together. */
  years: 30,
};

/** Segments rewritten by passes, and runs of the other rules. */
export const MAX_STEPS = 1e8;

/** A run turned out to have more work than could be foreseen. */
export class TooMuchWork extends Error {
  constructor() {
    super(
      `The run needs more than ${countText(MAX_STEPS)} segment rewrites and rule checks. ` +
        "Shorten it, or give it larger segments, a larger key map, a higher dirty ratio or a finite cleaner speed.",
    );
    this.name = "TooMuchWork";
  }
}

export interface Refusal {
  /** The stream that has the largest part in it. */
  stream?: number;
  message: string;
}

export function refusals(scenario: Scenario): Refusal[] {
  const years = (scenario.historyMs + scenario.durationMs) / 31_536e6;
  if (years > LIMITS.years)
    return [
      {
        message: `The run covers ${countText(years)} years, and the limit is ${LIMITS.years}: shorten the history or the duration.`,
      },
    ];
  const work = scenario.streams.map((_, stream) => estimate(scenario, stream));
  const samples = scenario.durationMs / scenario.sampleEveryMs + 1;
  const check = (each: number[], limit: number, what: string, wayOut: string): Refusal[] => {
    const total = sum(each);
    if (total <= limit) return [];
    const amount = Number.isFinite(total) ? `about ${countText(total)}` : "uncountably many";
    return [
      {
        stream: each.indexOf(max(each) ?? 0),
        message: `The run needs ${amount} ${what}, and the limit is ${countText(limit)}: ${wayOut}.`,
      },
    ];
  };
  const fewerSamples = "raise sampleEvery";
  return [
    ...check(
      work.map(({ records }) => (scenario.engine === "exact" ? records : 0)),
      LIMITS.exactRecords,
      "records over all replicas",
      "use the forecast engine",
    ),
    ...check(
      work.map(({ segments }) => segments),
      LIMITS.segments,
      "segments",
      "use larger segments, a longer roll time, less growth or a shorter run",
    ),
    ...check(
      work.map(({ rateSteps }) => rateSteps),
      LIMITS.rateSteps,
      "changes of rate",
      "average frequent bursts into the rate, or shorten the run",
    ),
    ...check(
      work.map(() => samples),
      LIMITS.seriesRows,
      "rows of series",
      fewerSamples,
    ),
    ...check(
      work.map(({ replicas }) => replicas * samples),
      LIMITS.replicaSamples,
      "samples of replicas",
      fewerSamples,
    ),
  ];
}

/** Roughly how much work one stream is. */
export function estimate(scenario: Scenario, index: number) {
  const { writers, currentBytes = 0, placement } = scenario.streams[index];
  const last = scenario.changes.findLast((change) => change.kind === "placement" && change.stream === index);
  const widest = last?.kind === "placement" ? last.placement : placement;
  const replicas = sum(widest, (brokers) => brokers.length);
  const { fromMs, untilMs } = spanOf(scenario, index);
  let [records, batches, bytes, rateSteps] = [
    0,
    0,
    typeof currentBytes === "number" ? currentBytes : sum(currentBytes),
    0,
  ];
  const existingBytes = bytes;
  for (const writer of writers) {
    if (writer.kind === "trace") {
      records += writer.trace.timeMs.length;
      continue;
    }
    const recordBytes = storedBytesPerRecord(writer, tombstoneShare(writer), scenario.cluster.formatOverhead);
    const [startMs, endMs] = [Math.max(fromMs, writer.fromMs), Math.min(untilMs, writer.untilMs)];
    const written = recordsBetween(writer, startMs, endMs) + (existingBytes ? 0 : (writer.keys.existing ?? 0));
    const own = written + existingBytes / writers.length / Math.max(1, recordBytes);
    records += own;
    batches += own / writer.batch;
    bytes += written * recordBytes;
    rateSteps +=
      Math.max(0, endMs - startMs) * (1 / smoothStepMs(writer) + (writer.burst ? 2 / writer.burst.everyMs : 0));
  }
  const rolls = max(settingsOver(scenario, index), (settings) => {
    const indexedBytes = (settings.indexBytes / 12) * Math.max(settings.indexIntervalBytes, bytes / batches || 0);
    return (
      bytes / Math.min(settings.segmentBytes, indexedBytes) +
      (widest.length * (untilMs - fromMs)) / rollTimeMs(settings)
    );
  });
  const copies = replicas / widest.length;
  return { replicas, rateSteps, records: records * copies, segments: Math.min(batches, rolls ?? batches) * copies };
}

/** Roughly: each step of the rate is taken in a few slices, for its growth. */
function recordsBetween(writer: SyntheticWriter, fromMs: number, untilMs: number): number {
  const slices = 16;
  const edges = [fromMs, ...writer.rate.map((step) => step.atMs).filter((ms) => ms > fromMs && ms < untilMs), untilMs];
  let records = 0;
  for (let i = 1; i < edges.length && fromMs < untilMs; i++) {
    const sliceMs = (edges[i] - edges[i - 1]) / slices;
    for (let slice = 0.5; slice < slices; slice++)
      records += sliceMs * meanRatePerMs(writer, edges[i - 1] + slice * sliceMs) || 0;
  }
  return records;
}
