import { groups, min, range } from "d3-array";
import { Curve, Knots } from "../engine/curve.js";
import { sortedDistinct } from "../engine/numbers.js";
import { randomSource } from "../engine/random.js";
import type { Change, LogSettings, Scenario, Stream } from "../model/scenario.js";
import type { Trace } from "../model/writer.js";
import { EarlierWrites } from "./earlier-writes.js";
import { Flow } from "./flow.js";
import type { Epoch } from "./key-placement.js";
import { type Cohort, KeySpace } from "./key-space.js";
import { type Span, startMs } from "./rate.js";
import { payloadBytes } from "./record-bytes.js";

const MOST_DRIFT = 0.01;

export function spanOf(
  { historyMs, durationMs }: Pick<Scenario, "historyMs" | "durationMs">,
  { currentBytes, settings, writers }: Stream,
): Span {
  const reachesBack = currentBytes !== undefined;
  const heldMs = settings.keyed ? undefined : settings.ageBoundMs;
  const startedMs = min(writers, (writer) => (writer.kind === "synthetic" ? startMs(writer) : undefined));
  return { fromMs: reachesBack ? 0 : 0 - historyMs, untilMs: durationMs, reachesBack, startedMs, heldMs };
}

/** Those of the synthetic writers. */
export function flowsOf(scenario: Scenario, stream: Stream): Flow[] {
  return stream.writers.flatMap((writer) =>
    writer.kind === "synthetic" ? [Flow.of(writer, spanOf(scenario, stream), scenario.cluster.formatOverhead)] : [],
  );
}

/** All that is written to one stream, as both engines see it. */
export class StreamWrites {
  readonly span: Span;
  readonly epochs: Epoch[];
  readonly flows: Flow[];
  readonly traces: Trace[];
  readonly spaces: KeySpace[];
  /** By partition. */
  readonly cohorts: Cohort[][];
  private totalsOnce?: { records: Curve; bytes: Curve };

  /** `changes` are the stream's own. */
  constructor(scenario: Scenario, stream: Stream, changes: Change[], loaded = false) {
    const { name, writers, weights, dealing } = stream;
    const later = changes.flatMap((change) => (change.kind === "settings" ? change.settings : []));
    const compacted =
      scenario.engine === "forecast" ? [stream.settings, ...later].find(({ keyed }) => keyed) : undefined;
    // A spread that comes first would give each span a shape of its own in V8.
    this.span = { loaded, ...spanOf(scenario, stream) };
    this.epochs = epochsOf(stream, changes, this.span);
    this.traces = writers.flatMap((writer) => (writer.kind === "trace" ? [writer.trace] : []));
    this.flows = flowsOf(scenario, stream);
    const sharing = groups(this.flows, ({ writer: { keys } }, i) => ("count" in keys ? (keys.space ?? i) : i));
    this.spaces = sharing.map(([, flows], space) => {
      const random = randomSource(scenario.seed, name, `placement${dealing ?? ""}`, space);
      return new KeySpace(flows, this.span, this.epochs, weights, compacted ? driftOf(compacted, flows[0]) : 0, random);
    });
    this.cohorts = range(this.epochs[this.epochs.length - 1].partitions).map(() => []);
    for (const cohort of this.spaces.flatMap((space) => space.cohorts)) this.cohorts[cohort.partition].push(cohort);
  }

  /** One copy of the whole stream over time, which is what a reader has to get through. */
  get totals(): { records: Curve; bytes: Curve } {
    if (!this.totalsOnce) {
      const parts = [...this.flows, ...this.traces.map((trace) => traceTotals(trace, this.span))];
      const [records, bytes] = [parts.map((part) => part.records), parts.map((part) => part.bytes)].map(Curve.sum);
      this.totalsOnce = { records, bytes };
    }
    return this.totalsOnce;
  }

  /** By partition. Where a history is simulated, stated keys came as fast as its first writes do. */
  earlierWrites(): EarlierWrites[] {
    const { fromMs, reachesBack } = this.span;
    const edgesMs = this.flows.flatMap(({ bytes: { knots } }) =>
      knots.firstMs < fromMs ? [...knots.times.filter((ms) => ms < fromMs)] : [],
    );
    const agesMs = [...sortedDistinct(edgesMs.map((ms) => fromMs - ms))];
    const times = reachesBack ? [...agesMs, Number.POSITIVE_INFINITY].map((ageMs) => fromMs - ageMs) : [fromMs];
    return this.cohorts.map((_, partition) => {
      const rates = times.map((ms) => this.sumFor(partition, fromMs - 1, ({ bytes }) => bytes.slopeAfter(ms)));
      return new EarlierWrites(rates, agesMs);
    });
  }

  /** The sum over the synthetic writers of a figure for the whole stream, times a partition's share at a time. */
  sumFor(partition: number, ms: number, figure: (flow: Flow) => number): number {
    let total = 0;
    for (const { space, shares, fromMs, untilMs } of this.cohorts[partition])
      for (let writer = 0; writer < shares.length && fromMs <= ms && ms < untilMs; writer++)
        total += shares[writer] * figure(space.flows[writer]) || 0;
    return total;
  }
}

/**
 * Chance soon puts the passes of alike partitions out of step. The forecast has no chance, so it gives them shares
 * that differ by as much as their first few segments would.
 */
function driftOf(compacted: LogSettings, { writer, recordBytes }: Flow): number {
  const writesPerKey = writer.keys.pattern === "lifecycle" ? writer.keys.writes : 1;
  return Math.min(MOST_DRIFT, Math.sqrt((writesPerKey * recordBytes) / (4 * compacted.segmentBytes)));
}

function epochsOf({ placement }: Stream, changes: Change[], span: Span): Epoch[] {
  const epochs = [{ fromMs: Number.NEGATIVE_INFINITY, partitions: placement.length }];
  for (const change of changes) {
    if (change.kind !== "placement") continue;
    const [last, partitions] = [epochs[epochs.length - 1], change.placement.length];
    if (change.atMs < span.fromMs || change.atMs === last.fromMs) last.partitions = partitions;
    else if (partitions > last.partitions) epochs.push({ fromMs: change.atMs, partitions });
  }
  return epochs;
}

function traceTotals({ timeMs, keyBytes, valueBytes }: Trace, span: Span): { records: Curve; bytes: Curve } {
  const [times, records, bytes] = [[Math.min(span.fromMs, timeMs[0] ?? 0) - 1], [0], [0]];
  for (let row = 0, total = 0; row < timeMs.length; row++) {
    total += payloadBytes(keyBytes[row], valueBytes[row], 0);
    if (timeMs[row] === timeMs[row + 1]) continue;
    times.push(timeMs[row]);
    records.push(row + 1);
    bytes.push(total);
  }
  const knots = new Knots(Float64Array.from(times));
  return {
    records: Curve.through(knots, (_, knot) => records[knot]),
    bytes: Curve.through(knots, (_, knot) => bytes[knot]),
  };
}
