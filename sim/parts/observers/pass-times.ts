/** When a log's passes came, and how differently they could have. */
import { bisectRight } from "d3-array";
import type { Log } from "../../log/log.js";
import type { PassTimes } from "../../model/part.js";
import type { KeyedRetention } from "../../model/scenario.js";
import { rollTimeMs } from "../../rules/rolling.js";
import { dirtyEnoughBytes } from "../../rules/schedules.js";
import { isWriting, meanRatePerMs } from "../../writers/rate.js";
import type { Replica } from "../replica.js";
import { lumpBytes } from "./lumps.js";
import type { Observer } from "./observers.js";

/** A segment that closes by size lacks less than so many batches. */
const SHORT_BATCHES = 1.5;
/** A segment that is due waits for the next batch. A turn is as wide as so many standard deviations of those waits. */
const WAITS_APART = 3.5;
/** A log that lacks less than this share of a segment could as well be dirty enough. */
const NEARLY_DUE = 0.6;

/** Whether the pass that is due comes on all partitions' same turn: by a schedule, or as a segment closed by time. */
export function comesByTheClock({ dirty, settings, stream }: Log, { schedule }: KeyedRetention): boolean {
  const fullBytes = settings.segmentBytes - SHORT_BATCHES * lumpBytes(stream).batch;
  return schedule.kind === "interval" || (dirty.newest?.bytes ?? 0) < fullBytes;
}

export class PassTimer implements Observer<Replica> {
  private readonly logs = new Map<Log, PassTimes>();

  between(log: Log, fromMs: number, untilMs: number) {
    const times = this.of(log);
    const first = bisectRight(times.atMs, fromMs);
    return { times, first, count: bisectRight(times.atMs, untilMs) - first };
  }

  beforeRemoval(replica: Replica): void {
    const { log, cleaner } = replica;
    const { keyed } = log.settings;
    if (keyed && log.clock.now > 0 && cleaner?.qualifies(replica)) this.note(log, ...timingOf(log, keyed));
  }

  /** A stated size's data expires at set moments, the same in many logs. A pass that one nearly brings counts too. */
  afterRemoval({ log }: Replica, fromStart: boolean): void {
    const { settings, dirty, clock, stream } = log;
    const { keyed, ageBoundMs, segmentBytes } = settings;
    if (!fromStart || !keyed || log.pass || log.lastRemoval !== "age") return;
    if (clock.now - ageBoundMs > stream.writes.span.fromMs) return;
    dirty.measure(keyed);
    const missingBytes = dirtyEnoughBytes(keyed, dirty.cleanBytes) - dirty.cleanableBytes;
    if (missingBytes > 0 && missingBytes < NEARLY_DUE * segmentBytes) this.note(log, 0, 1);
  }

  private of(log: Log): PassTimes {
    const times = this.logs.get(log) ?? { atMs: [], strayMs: [], crowding: [] };
    this.logs.set(log, times);
    return times;
  }

  private note(log: Log, strayMs: number, crowding: number): void {
    const times = this.of(log);
    times.atMs.push(log.clock.now);
    times.strayMs.push(strayMs);
    times.crowding.push(crowding);
  }
}

function timingOf(log: Log, keyed: KeyedRetention): [strayMs: number, crowding: number] {
  const { stream, partition, settings, clock } = log;
  const { now } = clock;
  const { written, waited } = lumpBytes(stream);
  const meanPerMs = stream.writes.sumFor(partition, now, ({ writer, recordBytes }) =>
    isWriting(writer, now) ? meanRatePerMs(writer, now) * recordBytes : 0,
  );
  // Chance starts with the stream's own writes: a stated size is the same in every run.
  const sinceMs = Math.max(1, now - stream.writes.span.fromMs);
  const fillStrayMs = meanPerMs && Math.sqrt((sinceMs * written) / meanPerMs);
  if (!comesByTheClock(log, keyed))
    return [fillStrayMs, stream.writes.sumFor(partition, now, ({ bytes }) => bytes.slopeAfter(now)) / meanPerMs || 1];
  const everyMs = keyed.schedule.kind === "interval" ? keyed.schedule.everyMs : undefined;
  const turnMs = everyMs ?? Math.min(rollTimeMs(settings), settings.segmentBytes / meanPerMs, sinceMs);
  const waitsMs = everyMs ? 0 : WAITS_APART * (waited / meanPerMs) * Math.sqrt(sinceMs / turnMs);
  const spreadMs = Math.sqrt(waitsMs ** 2 + (settings.unlinkDelayMs + 1) ** 2);
  // With a stray of a third of a turn, the passes that count as near are those of the same turn.
  return [Math.max(fillStrayMs, turnMs / 3), Math.max(1, turnMs / spreadMs || 1)];
}
