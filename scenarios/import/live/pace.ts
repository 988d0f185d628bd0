/** A topic's rate, daily swing and growth, from the times at which its partitions reached their offsets. */
import { bisector, max, mean, min, range, sum } from "d3-array";
import { DAY_MS, HOUR_MS, SECOND_MS } from "../../../sim/engine/time.js";
import { localBounds } from "../../../sim/model/scenario.js";
import type { Pace } from "../facts.js";
import type { Mark } from "./client.js";
import { filled, heldOffsets, type Log, roughBytes, type TopicLogs } from "./logs.js";
import { RATE_DAYS, SWING, TREND_DAYS, watched } from "./timeline.js";

const WEEK_MS = RATE_DAYS * DAY_MS;
const MONTH_DAYS = 30;
const SHORTEST_PAUSE_MS = 10 * SECOND_MS;
/** Writes that are lately so many times faster than on average have stepped up. A weekday is under this. */
const STEP = 1.5;
/** Fewer records than this show no shape. */
const FEWEST_RECORDS = 100;
const LEAST_SWING = 0.05;
/** Under the first a trend is noise. Over the second it is a start-up, which does not compound for a year. */
const [LEAST_TREND, MOST_TREND] = [0.01, 0.5];
/** In standard errors. A weekend at one end of a week gives 3. */
const SURE_SLOPE = 5;

const { left: firstAtOrAfter } = bisector((mark: Mark) => mark.timeMs);

/** The offset that one partition had reached by any time. */
class Course {
  readonly marks: Mark[] = [];

  constructor(
    readonly log: Log,
    nowMs: number,
  ) {
    for (const mark of log.marks.toSorted((one, other) => one.offset - other.offset || one.timeMs - other.timeMs))
      if (mark.timeMs >= (this.marks.at(-1)?.timeMs ?? 0)) this.marks.push(mark);
    const last = this.marks.at(-1);
    if (!last || last.offset >= log.latest) return;
    // Where only its last batch is left, that came at once.
    const isNewest = log.latest - last.offset <= Math.max(1, heldOffsets(log) / 100);
    this.marks.push({ offset: log.latest, timeMs: isNewest ? last.timeMs : Math.max(nowMs, last.timeMs) });
  }

  at(timeMs: number): number {
    const next = firstAtOrAfter(this.marks, timeMs);
    const [before, after] = [this.marks[next - 1], this.marks[next]];
    if (!before || !after) return (before ?? after)?.offset ?? 0;
    return before.offset + ((after.offset - before.offset) * (timeMs - before.timeMs)) / (after.timeMs - before.timeMs);
  }

  between(fromMs: number, toMs: number): number {
    return this.at(toMs) - this.at(fromMs);
  }
}

const gained = ({ latest, later = latest }: Log) => later - latest;

/** Offsets a second. A partition that gave none is like the others. */
function byPartition(topic: TopicLogs, perMs: (log: Log) => number): number[] {
  const rates = new Map(topic.logs.map((log) => [log.partition, SECOND_MS * perMs(log)]));
  return range(topic.partitions).map((partition) => rates.get(partition) ?? mean(rates.values()) ?? 0);
}

/** From the oldest timestamp to the newest, and from there to time zero. */
interface Span {
  oldestMs: number;
  newestMs: number;
  nowMs: number;
  /** No bound has removed anything. */
  isWhole: boolean;
}

const isGoing = ({ newestMs, nowMs }: Span, sinceMs: number) =>
  nowMs - newestMs < Math.max(SHORTEST_PAUSE_MS, (nowMs - sinceMs) / 4);

/** `laterMs` is when each log's `later` was taken. Undefined if nothing shows it. */
export function paceOf(topic: TopicLogs, nowMs: number, laterMs: number): Pace | undefined {
  const { logs, partitions } = topic;
  const times = filled(topic).flatMap(({ marks }) => marks.map(({ timeMs }) => timeMs));
  const [oldestMs = nowMs, newestMs = 0] = [min(times), max(times)];
  const isStale = newestMs < nowMs - HOUR_MS && sum(logs, gained) >= FEWEST_RECORDS / 5;
  // A partition that passes have emptied has no timestamp either.
  const undated = filled(topic).filter(({ marks }) => marks.length === 0);
  if (isStale || sum(undated, gained) > 0 || roughBytes(undated) > roughBytes(logs) / 10) {
    const guess = "its timestamps do not follow the clock, so this is the rate while it was read";
    const rates = byPartition(topic, (log) => gained(log) / Math.max(1, laterMs - nowMs));
    return sum(rates) > 0 ? { rates, overMs: Math.max(1, laterMs - nowMs), guess } : undefined;
  }
  if (logs.length === 0) return undefined;
  const guess = logs.length < partitions ? "some partitions gave no offsets" : undefined;
  if (times.length === 0) return { rates: byPartition(topic, () => 0), overMs: 0, guess };
  const span = { oldestMs, newestMs, nowMs, isWhole: logs.every(({ local }) => local === 0) };
  return { ...(isGoing(span, oldestMs) ? goingPace(topic, span) : pausedPace(topic, span)), guess };
}

function pausedPace(topic: TopicLogs, { oldestMs, newestMs, nowMs, isWhole }: Span): Pace {
  const [idleMs, activeMs] = [nowMs - newestMs, newestMs - oldestMs];
  // Where a bound has removed something, a pause may be the wait for the next nightly load.
  const hasStopped = (idleMs > WEEK_MS || (isWhole && idleMs > activeMs)) && sum(topic.logs, gained) === 0;
  const { boundMs, ceiling } = localBounds(topic.settings);
  // If only age removes records, what it holds is all that came within its bound.
  const isAll = !hasStopped && !isWhole && !topic.settings.keyed && !Number.isFinite(ceiling) && boundMs <= WEEK_MS;
  const overMs = Math.max(SECOND_MS, activeMs, isAll ? boundMs : 0);
  const rates = byPartition(topic, (log) => heldOffsets(log) / overMs);
  return { rates, overMs, ...(hasStopped && { idleMs }) };
}

function goingPace(topic: TopicLogs, span: Span): Pace {
  const { oldestMs, newestMs, nowMs, isWhole } = span;
  const courses = new Map(topic.logs.map((log) => [log, new Course(log, nowMs)]));
  const courseOf = (log: Log) => courses.get(log) as Course;
  const written = (fromMs: number, toMs: number) => sum(courses.values(), (course) => course.between(fromMs, toMs));
  const resumedMs = min(filled(topic), (log) => {
    const { marks } = courseOf(log);
    const before = courseOf(log).at(nowMs - WEEK_MS);
    return marks.findLast(({ offset }) => offset <= Math.ceil(before))?.timeMs;
  });
  const sinceMs = resumedMs && resumedMs > nowMs - DAY_MS && isGoing(span, resumedMs) ? resumedMs : oldestMs;
  const days = Math.floor((nowMs - sinceMs) / DAY_MS);
  // Up to its newest record, a short log's rate does not depend on how well two clocks agree.
  const toMs = days === 0 && newestMs > oldestMs ? newestMs : nowMs;
  let fromMs = days > 0 ? nowMs - Math.min(days, RATE_DAYS) * DAY_MS : sinceMs;
  const lateMs = nowMs - (days > 0 ? DAY_MS : (nowMs - sinceMs) / 2);
  /** A partition that has lost its start, to a bound or to a pass, is measured from what is left of it. */
  const rateOf = (log: Log, fromMs: number) => {
    const course = courseOf(log);
    const isCut = course.marks[0]?.offset > 0 && heldOffsets(log) >= FEWEST_RECORDS;
    const startMs = isCut ? Math.max(fromMs, course.marks[0].timeMs) : fromMs;
    return course.between(startMs, toMs) / Math.max(SECOND_MS, toMs - startMs);
  };
  const total = (fromMs: number) => sum(topic.logs, (log) => rateOf(log, fromMs));
  const hasShape = written(fromMs, toMs) >= 10 * FEWEST_RECORDS && toMs > lateMs;
  const late = total(lateMs) / total(fromMs);
  const wasLoaded = isWhole && days === 0 && late < 2 / (1 + STEP);
  const close = watched(topic).map(courseOf);
  const closeDays = Math.floor((nowMs - (max(close, ({ marks }) => marks[0]?.timeMs) ?? nowMs)) / DAY_MS);
  const closely = (ageMs: number, lengthMs: number) =>
    sum(close, (course) => course.between(nowMs - ageMs - lengthMs, nowMs - ageMs));
  const shapeDays = hasShape ? Math.min(days, closeDays) : 0;
  const trend = trendOf(range(Math.min(shapeDays, TREND_DAYS)).map((day) => closely(day * DAY_MS, DAY_MS)));
  if (hasShape && (late > STEP || wasLoaded || trend > MOST_TREND)) fromMs = lateMs;
  const grows = trend > LEAST_TREND && trend <= MOST_TREND;
  // The mean is the rate at the middle of its window.
  const gain = grows ? 1 + (trend * (toMs - fromMs)) / 2 / (MONTH_DAYS * DAY_MS) : 1;
  return {
    rates: byPartition(topic, (log) => gain * rateOf(log, fromMs)),
    overMs: Math.max(1, toMs - fromMs),
    ...(grows && { trend }),
    swing: swingOf(closely, Math.min(shapeDays, SWING.days), nowMs),
  };
}

/** The gain in a month, as a share of today's rate. The days are the latest first. */
function trendOf(days: number[]): number {
  const weeks = Math.floor(days.length / RATE_DAYS);
  if (weeks >= 2) {
    const [last, first] = [0, weeks - 1].map((week) => sum(days.slice(week * RATE_DAYS, (week + 1) * RATE_DAYS)));
    return ((1 - first / last) * MONTH_DAYS) / ((weeks - 1) * RATE_DAYS) || 0;
  }
  if (days.length < RATE_DAYS - 2) return 0;
  const [middle, usual] = [(days.length - 1) / 2, mean(days) ?? 0];
  const spread = sum(days, (_, day) => (middle - day) ** 2);
  const slope = sum(days, (records, day) => (middle - day) * records) / spread;
  const misfit = sum(days, (records, day) => (records - usual - slope * (middle - day)) ** 2);
  const isSure = slope > SURE_SLOPE * Math.sqrt(misfit / (days.length - 2) / spread);
  return isSure ? (slope * MONTH_DAYS) / (usual + slope * middle) : 0;
}

/** The day's first harmonic. */
function swingOf(written: (ageMs: number, lengthMs: number) => number, days: number, nowMs: number): Pace["swing"] {
  const { stepMs } = SWING;
  const steps = range(0, days * DAY_MS, stepMs).map((ageMs) => ({
    records: written(ageMs, stepMs),
    angle: (2 * Math.PI * (nowMs - ageMs - stepMs / 2)) / DAY_MS,
  }));
  const [across, up] = [Math.cos, Math.sin].map((wave) => sum(steps, ({ records, angle }) => records * wave(angle)));
  const [total, halfStep] = [sum(steps, ({ records }) => records), (Math.PI * stepMs) / DAY_MS];
  // Adding up a step flattens the wave a little.
  const share = Math.min(1, (2 * Math.hypot(across, up) * halfStep) / Math.sin(halfStep) / total);
  const peakAtMs = ((Math.atan2(up, across) / (2 * Math.PI) + 1) % 1) * DAY_MS;
  return share > Math.max(LEAST_SWING, 4 / Math.sqrt(total)) ? { share, peakAtMs } : undefined;
}
