import { ZERO } from "../../engine/numbers.js";
import type { Log } from "../../log/log.js";
import { rollTimeMs } from "../../rules/rolling.js";
import { dirtyEnoughBytes } from "../../rules/schedules.js";
import type { Replica } from "../replica.js";
import { addedIfLateBytes, type CloseCall, closeCalls, spareShare, wasNearlyDue } from "./close-calls.js";
import { mostBytesIn } from "./lumps.js";
import type { Observer } from "./observers.js";
import { comesByTheClock } from "./pass-times.js";

/** What one log has done since a deadline. */
export class Peaks {
  topBytes = 0;
  /** How much higher it was at the end than ever before. */
  riseBytes = 0;
  /** An age bound or a ceiling has taken segments. */
  cut = false;
  passes = 0;
  /** The clock brought one on all partitions at once. */
  inStep = false;
  /** A pass came by the clock, before the log was dirty enough. */
  timed = false;
  /** One came later than with the segment that made it so. */
  delayed = false;
  /** The most that was closed when a pass started, and might have been had the pass come a segment later. */
  closedBytes = 0;
  readonly ifLate: Record<CloseCall, number> = { byError: ZERO, likely: ZERO, byChance: ZERO };
  /** The most that a pass has written or would at the end, and the log's count of such bytes when the latest started. */
  outputBytes = 0;
  rewrittenBefore = Number.POSITIVE_INFINITY;
  /** The most that a bound took when a pass was about to be due, which could as well have rewritten it first. */
  racedBytes = 0;
  /** It had a close call before the deadline, so that its teeth may since be anywhere. */
  outOfStep = false;
  /** The most that it could have held, had a hold-up begun at the top of a tooth. */
  ifHeldUpBytes = 0;
  /** Its last peak before the deadline. */
  earlierBytes = 0;
  /** The pace of its writes changed before the deadline, so that it may never come back to that. */
  upset = false;

  constructor(readonly log: Log) {}
}

/** What each log's peaks say, from a target's deadline to its `until`, about how differently they could have fallen. */
export class PeakHistory implements Observer<Replica> {
  private readonly logs = new Map<Log, Peaks>();
  /** A pass or a check tells of one log many times in a row. */
  private latest: Peaks | undefined = undefined;
  private closed = false;

  constructor(
    readonly deadlineMs: number,
    readonly untilMs: number,
  ) {}

  /** What follows is not asked about. */
  close(replicas: Replica[]): void {
    this.noteEnd(replicas);
    this.closed = true;
  }

  noteEnd(replicas: Replica[]): void {
    for (const { log, stream } of this.closed ? [] : replicas) {
      log.contents.catchUp();
      const peaks = this.of(log);
      if (log.settings.keyed && !log.pass) log.dirty.measure(log.settings.keyed);
      peaks.upset = Number.isFinite(stream.paceChangedMs(this.deadlineMs));
      peaks.riseBytes = Math.max(0, log.bytes - peaks.topBytes);
      peaks.topBytes = Math.max(peaks.topBytes, log.bytes);
      peaks.outputBytes = Math.max(peaks.outputBytes, nextOutputBytes(log));
    }
  }

  of(log: Log): Peaks {
    if (this.latest?.log === log) return this.latest;
    this.latest = this.logs.get(log);
    if (this.latest) return this.latest;
    this.latest = new Peaks(log);
    this.logs.set(log, this.latest);
    return this.latest;
  }

  beforeRemoval(replica: Replica): void {
    if (this.closed) return;
    const { log, cleaner } = replica;
    const judging = log.clock.now > this.deadlineMs;
    const peaks = this.of(log);
    log.contents.catchUp();
    if (judging) peaks.topBytes = Math.max(peaks.topBytes, log.bytes);
    else peaks.earlierBytes = log.bytes;
    if (judging && replica.wasHeldUpSince(log.lastCycleMs))
      peaks.ifHeldUpBytes = Math.max(
        peaks.ifHeldUpBytes,
        Math.min(log.writtenBytes, log.bytes - log.unreadableBytes + toothBytes(log)),
      );
    const { keyed, segmentBytes } = log.settings;
    if (!keyed || !cleaner?.qualifies(replica)) return;
    const { cleanBytes, cleanableBytes } = log.dirty;
    const dueBytes = dirtyEnoughBytes(keyed, cleanBytes);
    const spare = spareShare(log, keyed);
    let calls = closeCalls(log, spare, peaks.passes);
    if (!judging) {
      peaks.outOfStep ||= calls.length > 0;
      return;
    }
    peaks.passes++;
    peaks.inStep ||= comesByTheClock(log, keyed);
    peaks.timed ||= !(spare > 0) && cleanBytes > 0;
    peaks.delayed ||= !(cleanableBytes <= dueBytes + segmentBytes);
    peaks.rewrittenBefore = log.rewrittenBytes;
    peaks.closedBytes = Math.max(peaks.closedBytes, log.closed.bytes);
    if (isFirstAtNewPace(replica)) calls = [...calls, "byError"];
    if (calls.length === 0) return;
    const lateBytes = log.closed.bytes + addedIfLateBytes(log, keyed, spare);
    for (const call of calls) peaks.ifLate[call] = Math.max(peaks.ifLate[call], lateBytes);
  }

  afterRemoval({ log }: Replica, fromStart: boolean): void {
    if (this.closed) return;
    const peaks = this.of(log);
    const { keyed } = log.settings;
    if (log.clock.now <= this.deadlineMs || !keyed) return;
    if (!fromStart) {
      peaks.outputBytes = Math.max(peaks.outputBytes, log.rewrittenBytes - peaks.rewrittenBefore);
      return;
    }
    peaks.cut = true;
    if (wasNearlyDue(log, keyed))
      peaks.racedBytes = Math.max(peaks.racedBytes, Math.min(log.dirty.cleanBytes, log.lastCutBytes));
  }
}

/** A stated size does not say when its segments close, which decides the first pass at a new pace. */
function isFirstAtNewPace({ stream, log }: Replica): boolean {
  return stream.spec.currentBytes !== undefined && stream.paceChangedMs(log.clock.now) > Math.max(0, log.lastCycleMs);
}

/** How much more than its top a log could have held, by where in a tooth a single event caught it. */
export function upsetBytes({ log, topBytes, ifHeldUpBytes, earlierBytes, upset }: Peaks): number {
  return Math.max(0, ifHeldUpBytes - topBytes, upset ? Math.min(toothBytes(log), earlierBytes - topBytes) : 0);
}

/** Its oldest segment may be of a time when it was written faster. */
function toothBytes(log: Log): number {
  const { settings, head, dirty, lastCutBytes } = log;
  const { keyed, segmentBytes } = settings;
  const rolledBytes = Math.min(
    segmentBytes,
    Math.max(mostBytesIn(log, rollTimeMs(settings)), head.bytes, lastCutBytes),
  );
  const dueBytes = keyed ? dirtyEnoughBytes(keyed, dirty.cleanBytes) : 0;
  return Math.max(rolledBytes, Number.isFinite(dueBytes) ? dueBytes : 0);
}

/** What a pass would write now, were the active segment closed. */
function nextOutputBytes({ settings, dirty, active, closed, census, bytes }: Log): number {
  if (!settings.keyed) return 0;
  const laggingBytes = settings.keyed.minLagMs > 0 ? active.byteMark - dirty.end.byteMark : 0;
  return Math.min(bytes - Math.max(0, laggingBytes), census.floorBytes() + closed.tombstoneBytes);
}
