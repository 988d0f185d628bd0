/** A synthetic writer's rate over time: steps, a daily swing, growth and bursts. */
import { max, range, sum } from "d3-array";
import { Curve, Knots, type Shape } from "../engine/curve.js";
import { sortedDistinct } from "../engine/numbers.js";
import { Recent } from "../engine/recent.js";
import { DAY_MS, MINUTE_MS } from "../engine/time.js";
import type { SyntheticWriter, Writer } from "../model/writer.js";

const SWING_STEP_MS = 30 * MINUTE_MS;
const GROWTH_PER_STEP = 0.005;
const RADIANS_PER_MS = (2 * Math.PI) / DAY_MS;

/** The stretch of time over which a stream's writers are simulated. */
export interface Span {
  fromMs: number;
  untilMs: number;
  /** The log's stated size is made of earlier output, so the writers reach back before `fromMs`. */
  reachesBack: boolean;
  /** When the first of them started. It is taken to have written for as long before that as the size needs. */
  startedMs?: number;
  /** That output is of this last stretch alone, and so shows the swing and the bursts of that time. */
  heldMs?: number;
  /** That output went only to the keys that are stated to exist. */
  loaded?: boolean;
}

export const isWriting = ({ fromMs, untilMs }: SyntheticWriter, ms: number) => fromMs <= ms && ms < untilMs;

/** Infinity for one that never writes. */
export function startMs({ fromMs, untilMs, rate, burst }: SyntheticWriter): number {
  const steppedMs = rate.find(({ recordsPerSecond }) => recordsPerSecond > 0)?.atMs ?? Number.POSITIVE_INFINITY;
  const ms = burst ? fromMs : Math.max(fromMs, steppedMs);
  return ms < untilMs ? ms : Number.POSITIVE_INFINITY;
}

/** Like the next, in records a second. */
function stepRate(writer: SyntheticWriter, ms: number): number {
  return writer.rate.findLast((step) => step.atMs <= ms)?.recordsPerSecond ?? 0;
}

function burstRate({ burst }: SyntheticWriter, ms: number): number {
  if (!burst) return 0;
  const sinceMs = ms - burst.atMs - Math.floor((ms - burst.atMs) / burst.everyMs) * burst.everyMs;
  return sinceMs < burst.lastsMs ? burst.recordsPerSecond : 0;
}

/** The most that a writer produces in a stretch of a given length, at its rate of a given time. */
export function mostRecordsIn(writer: SyntheticWriter, lengthMs: number, ms: number): number {
  const { burst } = writer;
  const steady = stepRate(writer, ms) * (lengthMs + writer.dailySwing * Math.min(lengthMs, DAY_MS / Math.PI));
  const burstMs = burst ? Math.min(lengthMs, Math.ceil(lengthMs / burst.everyMs) * burst.lastsMs) : 0;
  return ((steady + burstMs * (burst?.recordsPerSecond ?? 0)) / 1000) * Math.exp(writer.growthPerMs * ms);
}

/** The most that a writer gets ahead of its mean rate, by its swing and a burst. */
export function surplusRecords(writer: SyntheticWriter, ms: number): number {
  const { burst, dailySwing, growthPerMs } = writer;
  const swung = (stepRate(writer, ms) * dailySwing * DAY_MS) / Math.PI;
  return ((swung + (burst ? burst.recordsPerSecond * burst.lastsMs : 0)) / 1000) * Math.exp(growthPerMs * ms);
}

/** The least that it produces in a stretch that ends then. */
export function leastRecordsIn(writer: SyntheticWriter, lengthMs: number, ms: number): number {
  if (!isWriting(writer, ms)) return 0;
  const { burst, dailySwing, growthPerMs } = writer;
  const troughMs = dailySwing && (DAY_MS / Math.PI) * Math.abs(Math.sin((Math.PI * lengthMs) / DAY_MS));
  const steady = stepRate(writer, ms) * (lengthMs - dailySwing * troughMs);
  const bursts = burst ? burst.recordsPerSecond * burstMsIn(burst, burst.lastsMs, burst.lastsMs + lengthMs) : 0;
  const grown = Math.max(0, growthPerMs) * lengthMs;
  return ((steady + bursts) / 1000) * Math.exp(growthPerMs * ms) * (grown ? -Math.expm1(-grown) / grown : 1);
}

/** Records a millisecond around a time, with the swing and the bursts averaged out. */
export function meanRatePerMs(writer: SyntheticWriter, ms: number): number {
  const { burst } = writer;
  const bursts = burst ? (burst.recordsPerSecond / 1000) * Math.min(1, burst.lastsMs / burst.everyMs) : 0;
  return (stepRate(writer, ms) / 1000 + bursts) * Math.exp(writer.growthPerMs * ms);
}

/** The same over a stretch that ends at that time, with the swing and the bursts as they fall in it. */
function latestRatePerMs(writer: SyntheticWriter, ms: number, lengthMs = Number.POSITIVE_INFINITY): number {
  const { burst, dailySwing, peakAtMs, growthPerMs } = writer;
  if (!(lengthMs > 0 && Number.isFinite(lengthMs))) return meanRatePerMs(writer, ms);
  const fromMs = ms - lengthMs;
  const waveBy = (atMs: number) => Math.sin(RADIANS_PER_MS * (atMs - peakAtMs)) / RADIANS_PER_MS;
  const steady = stepRate(writer, ms) * (lengthMs + dailySwing * (waveBy(ms) - waveBy(fromMs)));
  const bursts = burst ? burst.recordsPerSecond * burstMsIn(burst, fromMs - burst.atMs, ms - burst.atMs) : 0;
  return ((steady + bursts) / lengthMs / 1000) * Math.exp(growthPerMs * ms);
}

/** The time in bursts between two moments, counted from the start of one. */
function burstMsIn(
  { everyMs, lastsMs }: NonNullable<SyntheticWriter["burst"]>,
  fromMs: number,
  untilMs: number,
): number {
  const burstMsBy = (ms: number, turns = Math.floor(ms / everyMs)) =>
    turns * Math.min(lastsMs, everyMs) + Math.min(lastsMs, ms - turns * everyMs);
  return burstMsBy(untilMs) - burstMsBy(fromMs);
}

/** At the top of its swing, and in a burst. */
export const peakRatePerMs = (writer: SyntheticWriter, ms: number) => mostRecordsIn(writer, 1, ms);

/** Records a millisecond from the synthetic writers that go on after a time. */
export function ongoingRatePerMs(writers: Writer[], ms: number, rateOf = meanRatePerMs): number {
  return sum(writers, (writer) => (writer.kind === "synthetic" && writer.untilMs > ms ? rateOf(writer, ms) : 0));
}

/** How fast its rate grows or falls, or its keys grow. */
export function driftPerMs({ growthPerMs, keys }: SyntheticWriter): number {
  return Math.max(Math.abs(growthPerMs), "count" in keys ? keys.growthPerMs : 0);
}

/** How finely a smoothly changing rate is cut into straight pieces. */
export function smoothStepMs(writer: SyntheticWriter): number {
  const growthStepMs = Math.ceil(GROWTH_PER_STEP / driftPerMs(writer));
  return writer.dailySwing > 0 ? Math.min(SWING_STEP_MS, growthStepMs) : growthStepMs;
}

/** The moments at which a writer starts, stops or steps. */
export function rateEdges(writer: SyntheticWriter, span: Span): number[] {
  const edges = [span.fromMs, span.untilMs, writer.fromMs, writer.untilMs, ...writer.rate.map((step) => step.atMs)];
  return edges.filter((ms) => ms >= span.fromMs && ms <= span.untilMs);
}

/** The moments at which its bursts start and end. */
export function burstEdges(writer: SyntheticWriter, span: Span): number[] {
  const { burst } = writer;
  return burst
    ? [burst.atMs, burst.atMs + burst.lastsMs].flatMap((phaseMs) => repeats(writer, span, phaseMs, burst.everyMs))
    : [];
}

/** The moments, while a writer runs, that are a whole number of periods from a phase. */
function repeats(writer: SyntheticWriter, span: Span, phaseMs: number, everyMs: number): number[] {
  const [fromMs, untilMs] = [Math.max(span.fromMs, writer.fromMs), Math.min(span.untilMs, writer.untilMs)];
  return range(phaseMs + Math.ceil((fromMs - phaseMs) / everyMs) * everyMs, untilMs, everyMs);
}

/** The rate that a writer's shape is a multiple of. */
function unitRate({ rate, burst }: SyntheticWriter): number {
  return Math.max(max(rate, (step) => step.recordsPerSecond) ?? 0, burst?.recordsPerSecond ?? 0) || 1;
}

/** The same for all writers whose records follow one table, whatever their rate and their swing. */
export function shapeName(writer: SyntheticWriter, span: Span): string {
  const { rate, burst, fromMs, untilMs, growthPerMs, dailySwing } = writer;
  const unit = unitRate(writer);
  const steps = rate.map(({ atMs, recordsPerSecond }) => [atMs, recordsPerSecond / unit]);
  const bursts = burst && [burst.atMs, burst.everyMs, burst.lastsMs, burst.recordsPerSecond / unit];
  const stepMs = smoothStepMs(writer);
  return [span.fromMs, span.untilMs, fromMs, untilMs, growthPerMs, dailySwing > 0, stepMs, steps, bursts].join(";");
}

const shapes = new Recent<Shape>(({ values }) => values.length, 1e6);

function shapeOf(writer: SyntheticWriter, span: Span): Shape {
  const stepMs = smoothStepMs(writer);
  const steps = Number.isFinite(stepMs) ? repeats(writer, span, 0, stepMs) : [];
  const times = sortedDistinct([...rateEdges(writer, span), ...burstEdges(writer, span), ...steps]);
  const values = new Float64Array(times.length);
  const waves = writer.dailySwing > 0 ? new Float64Array(2 * times.length) : undefined;
  const unit = unitRate(writer);
  for (let knot = 1; knot < times.length; knot++) {
    const [fromMs, untilMs] = [times[knot - 1], times[knot]];
    const middleMs = (fromMs + untilMs) / 2;
    const grown = isWriting(writer, middleMs) ? Math.exp(writer.growthPerMs * middleMs) : 0;
    const steady = (stepRate(writer, middleMs) / unit) * grown;
    values[knot] = values[knot - 1] + (steady + (burstRate(writer, middleMs) / unit) * grown) * (untilMs - fromMs);
    if (!waves) continue;
    const swung = (2 * steady * Math.sin((RADIANS_PER_MS * (untilMs - fromMs)) / 2)) / RADIANS_PER_MS;
    waves[2 * knot] = waves[2 * knot - 2] + swung * Math.cos(RADIANS_PER_MS * middleMs);
    waves[2 * knot + 1] = waves[2 * knot - 1] + swung * Math.sin(RADIANS_PER_MS * middleMs);
  }
  return { knots: new Knots(times), values, waves };
}

/** The records that a writer has produced by each time, counted from the start of the span. */
export function recordsCurve(writer: SyntheticWriter, span: Span): Curve {
  const shape = shapes.get(shapeName(writer, span), () => shapeOf(writer, span));
  shapes.trim();
  const perMs = unitRate(writer) / 1000;
  const [swing, peak] = [perMs * writer.dailySwing, RADIANS_PER_MS * writer.peakAtMs];
  const curve = (slopeBefore: number) =>
    new Curve(shape, perMs, slopeBefore, swing * Math.cos(peak), swing * Math.sin(peak));
  if (!span.reachesBack) return curve(0);
  const { fromMs, startedMs, heldMs = Number.POSITIVE_INFINITY } = span;
  const isFirst = startMs(writer) === startedMs && writer.fromMs < fromMs && startedMs <= fromMs;
  const edges = [writer.fromMs, writer.untilMs, ...writer.rate.map(({ atMs }) => atMs)].filter(
    (ms) => Number.isFinite(ms) && ms < fromMs && !(isFirst && ms <= startedMs),
  );
  const firstMs = Math.min(fromMs, ...edges);
  const slopeBefore = isFirst
    ? latestRatePerMs(writer, Math.max(startedMs, firstMs - 1), heldMs - (fromMs - firstMs))
    : 0;
  if (edges.length === 0) return curve(slopeBefore);
  return withPast(curve(0), writer, firstMs < fromMs - heldMs ? [...edges, fromMs - heldMs] : edges, slopeBefore);
}

/** Takes a curve back through the earlier moments at which its writer started, stopped or stepped. */
function withPast(run: Curve, writer: SyntheticWriter, edgesMs: number[], slopeBefore: number): Curve {
  const times = sortedDistinct([...edgesMs, ...run.knots.times]);
  const values = times.map((ms) => run.at(ms));
  for (let knot = times.indexOf(run.knots.firstMs); knot > 0; knot--) {
    const lengthMs = times[knot] - times[knot - 1];
    const perMs = isWriting(writer, times[knot - 1]) ? latestRatePerMs(writer, times[knot] - 1, lengthMs) : 0;
    values[knot - 1] = values[knot] - perMs * lengthMs;
  }
  return new Curve({ knots: new Knots(times), values }, 1, slopeBefore);
}
