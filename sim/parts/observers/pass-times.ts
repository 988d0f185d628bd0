/** When a log's passes came, and how differently they could have. */
import type { Log } from "../../log/log.js";
import type { PassTimes } from "../../model/part.js";
import type { KeyedRetention } from "../../model/scenario.js";
import { rollTimeMs } from "../../rules/rolling.js";
import { meanRatePerMs } from "../../writers/rate.js";
import type { Observer, Replica } from "../replica.js";
import { lumpBytes } from "./lumps.js";

/** A segment that closes by size lacks less than so many batches. */
const SHORT_BATCHES = 1.5;
/** A segment that is due waits for the next batch. Logs' turns spread over so many of that's standard deviations. */
const WAITS_APART = 3.5;

/** Whether the pass that is due comes on all partitions' same turn: by a schedule, or as a segment closed by time. */
export function comesByTheClock({ dirty, settings, stream }: Log, { schedule }: KeyedRetention): boolean {
  const fullBytes = settings.segmentBytes - SHORT_BATCHES * lumpBytes(stream).batch;
  return schedule.kind === "interval" || (dirty.newest?.bytes ?? 0) < fullBytes;
}

export class PassTimer implements Observer {
  private readonly logs = new Map<Log, PassTimes>();

  of(log: Log): PassTimes {
    const times = this.logs.get(log) ?? { atMs: [], strayMs: [], crowding: [] };
    this.logs.set(log, times);
    return times;
  }

  beforeRemoval(replica: Replica): void {
    const { log, cleaner } = replica;
    const { keyed } = log.settings;
    if (keyed && log.clock.now > 0 && cleaner?.qualifies(replica)) notePass(this.of(log), log, keyed);
  }
}

function notePass({ atMs, strayMs, crowding }: PassTimes, log: Log, keyed: KeyedRetention): void {
  const { stream, partition, settings, clock } = log;
  const { now } = clock;
  const { written, waited } = lumpBytes(stream);
  const meanPerMs = stream.writes.sumFor(partition, now, (flow) => meanRatePerMs(flow.writer, now) * flow.recordBytes);
  // Chance starts with the stream's own writes: a stated size is the same in every run.
  const sinceMs = Math.max(1, now - stream.writes.span.fromMs);
  const fillStrayMs = meanPerMs && Math.sqrt((sinceMs * written) / meanPerMs);
  atMs.push(now);
  if (!comesByTheClock(log, keyed)) {
    strayMs.push(fillStrayMs);
    crowding.push(stream.writes.sumFor(partition, now, ({ bytes }) => bytes.slopeAfter(now)) / meanPerMs || 1);
    return;
  }
  const everyMs = keyed.schedule.kind === "interval" ? keyed.schedule.everyMs : undefined;
  const turnMs = everyMs ?? Math.min(rollTimeMs(settings), settings.segmentBytes / meanPerMs, sinceMs);
  const waitsMs = everyMs ? 0 : WAITS_APART * (waited / meanPerMs) * Math.sqrt(sinceMs / turnMs);
  strayMs.push(Math.max(fillStrayMs, turnMs / 3));
  crowding.push(Math.max(1, turnMs / Math.sqrt(waitsMs ** 2 + (settings.unlinkDelayMs + 1) ** 2) || 1));
}
