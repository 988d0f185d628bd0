/** Roughly how much work a scenario is, before it is run. */
import { max, sum } from "d3-array";
import { type Layout, type LogSettings, type Scenario, type Stream, settingsOver } from "./model/scenario.js";
import type { SyntheticWriter } from "./model/writer.js";
import { checkWaitMs, retainedMs } from "./rules/bounds.js";
import { segmentSpanMs } from "./rules/rolling.js";
import { statedBytes } from "./writers/openings.js";
import { steadyPace } from "./writers/pace.js";
import { meanRatePerMs, shapeName, smoothStepMs } from "./writers/rate.js";
import { storedBytesPerRecord, tombstoneShare } from "./writers/record-bytes.js";
import { spanOf } from "./writers/stream-writes.js";

export type Estimate = ReturnType<typeof estimate>;

/** What an estimate needs of a scenario. */
type Sized = Pick<Scenario, "streams" | "changes" | "cluster" | "historyMs" | "durationMs"> & Partial<Scenario>;

/** A study edits one stream among thousands, and the others stay the same objects. */
const known = new WeakMap<Stream, { span: string; writes: Writes }>();

/** Roughly how much work each stream is. */
export function estimates(scenario: Sized): Estimate[] {
  const settings = settingsOver(scenario);
  const layouts = new Map(
    scenario.changes.flatMap((change) => (change.kind === "placement" ? [[change.stream, change]] : [])),
  );
  const span = `${scenario.historyMs} ${scenario.durationMs} ${scenario.cluster.formatOverhead}`;
  const shapes = new Set<string>();
  return scenario.streams.map((stream, index) => {
    const before = known.get(stream);
    const writes = before?.span === span ? before.writes : writesOf(scenario, stream);
    known.set(stream, { span, writes });
    // Writers share their tables of rates.
    const rateSteps = sum(writes.shapes, ([name, steps]) => (shapes.has(name) ? 0 : shapes.add(name) && steps));
    return estimate(scenario, writes, rateSteps, layouts.get(index) ?? stream, settings[index]);
  });
}

export function forecastSteps(scenario: Sized): number {
  return sum(estimates(scenario), ({ steps }) => steps);
}

function estimate(scenario: Sized, writes: Writes, rateSteps: number, { placement }: Layout, settings: LogSettings[]) {
  const replicas = sum(placement, (brokers) => brokers.length);
  const copies = replicas / placement.length;
  const { records, batches, bytes, spanMs, fresh, keys } = writes;
  const freshShare = fresh / records;
  const pace = steadyPace(bytes / spanMs / placement.length);
  // Records that are stamped as too old already go at every check, and their segment with them.
  const lifeMs = (settings: LogSettings) =>
    settings.ageBoundMs + writes.skewMs <= 0 && !settings.arrivalTimestamps
      ? checkWaitMs(settings, scenario.cluster)
      : Number.POSITIVE_INFINITY;
  const rolls = (settings: LogSettings) =>
    Math.min(
      batches,
      (placement.length * spanMs) / Math.min(lifeMs(settings), segmentSpanMs(settings, pace, bytes / batches || 0)),
    );
  // Of one copy, and only what is sure to stay: the run itself stops if there turn out to be more.
  const held = (settings: LogSettings) => {
    const { keyed } = settings;
    const dirtyShare = keyed?.schedule.kind === "dirty-ratio" ? (freshShare * keyed.schedule.ratio) / 2 : 0;
    return rolls(settings) * Math.min(keyed ? dirtyShare : 1, retainedMs(settings, pace, true) / spanMs);
  };

  // Each key map of new keys takes a pass, which rewrites all that is kept, unless all of that is fresh.
  const rewrites = (settings: LogSettings) => {
    const { keyMapKeys, bytesPerSecond, threads } = scenario.cluster.cleaner;
    if (!settings.keyed || freshShare === 1) return 0;
    const kept = rolls(settings) * Math.min(keys / records, retainedMs(settings, pace) / spanMs);
    const possible =
      (scenario.cluster.brokers.length * threads * bytesPerSecond * spanMs) / 2000 / settings.segmentBytes;
    return Math.min(possible, (copies * kept * keys) / placement.length / keyMapKeys / 4) || 0;
  };

  const segments = (max(settings, rolls) ?? batches) * copies;
  const samples = scenario.durationMs / (scenario.sampleEveryMs ?? scenario.durationMs) + 1;
  return {
    exactRecords: scenario.engine === "exact" ? records * copies : 0,
    segments,
    /** The segments that are started and rewritten, which is what the forecast's time follows. */
    steps: segments + (max(settings, rewrites) ?? 0),
    heldSegments: Math.min(...settings.map(held)) * (settings[0].keyed ? copies : 1),
    rateSteps,
    samples,
    replicaSamples: replicas * samples,
  };
}

type Writes = ReturnType<typeof writesOf>;

/** One copy of all that a stream holds or is written. A trace counts only as records: it is small enough to be read. */
function writesOf(scenario: Sized, stream: Stream) {
  const { writers } = stream;
  const existingBytes = statedBytes(stream);
  const span = spanOf(scenario, stream);
  const { fromMs, untilMs } = span;
  const all = { records: 0, batches: 0, bytes: existingBytes, fresh: 0, keys: 0, spanMs: untilMs - fromMs };
  const shapes = new Map<string, number>();
  for (const writer of writers) {
    if (writer.kind === "trace") {
      all.records += writer.trace.timeMs.length;
      continue;
    }
    const recordBytes = storedBytesPerRecord(writer, tombstoneShare(writer), scenario.cluster.formatOverhead);
    const [startMs, endMs] = [Math.max(fromMs, writer.fromMs), Math.min(untilMs, writer.untilMs)];
    const written = recordsBetween(writer, startMs, endMs) + (existingBytes ? 0 : (writer.keys.existing ?? 0));
    const records = written + existingBytes / writers.length / Math.max(1, recordBytes);
    const stepsPerMs = 1 / smoothStepMs(writer) + (writer.burst ? 2 / writer.burst.everyMs : 0);
    all.records += records;
    all.batches += records / writer.batch;
    all.bytes += written * recordBytes;
    all.keys += Math.min(records, "count" in writer.keys ? writer.keys.count : records);
    shapes.set(shapeName(writer, span), Math.max(0, endMs - startMs) * stepsPerMs);
    if (writer.keys.pattern === "fresh") all.fresh += records;
  }
  const skewMs = max(writers, (writer) => (writer.kind === "synthetic" ? writer.clockSkewMs : 0)) ?? 0;
  return { shapes, skewMs, ...all };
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
