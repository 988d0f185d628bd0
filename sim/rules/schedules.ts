/** When a log qualifies for a removal pass. An expired tombstone qualifies nothing. */
import { Rank } from "../engine/clock.js";
import type { Log } from "../log/log.js";
import type { KeyedRetention } from "../model/scenario.js";

import type { Pace } from "../writers/pace.js";

/** From when a log qualifies if nothing else happens to it. Its dirty range must have been measured. */
export function passDueMs(log: Pick<Log, "dirty" | "clock">, keyed: KeyedRetention): number {
  const { dirty, clock } = log;
  const { schedule } = keyed;
  // A schedule that cannot be seen is run as "never", which is the top of its band.
  if (dirty.cleanableBytes === 0 || schedule.kind === "no-control") return Number.POSITIVE_INFINITY;
  if (schedule.kind === "dirty-ratio") return dirty.ratio > schedule.ratio ? clock.now : dirty.overdueMs(keyed);
  const { everyMs } = schedule;
  dirty.turnMs = Math.min(dirty.turnMs, clock.nextTurn(clock.startMs + everyMs, everyMs, clock.now, Rank.check));
  return Math.min(dirty.turnMs, dirty.overdueMs(keyed));
}

/** How long a write can wait for a pass to be due, where its segment closes within `rollMs`. */
export function passWaitMs({ schedule, minLagMs, maxLagMs }: KeyedRetention, rollMs: number): number {
  if (schedule.kind === "no-control") return Number.POSITIVE_INFINITY;
  const cleanableMs = rollMs + minLagMs;
  const turnMs = schedule.kind === "interval" ? cleanableMs + schedule.everyMs : Number.POSITIVE_INFINITY;
  return Math.min(turnMs, Math.max(maxLagMs, cleanableMs));
}

/** What the dirty ratio asks for. No amount is enough under another schedule. */
export function dirtyEnoughBytes({ schedule }: KeyedRetention, cleanBytes: number): number {
  const ratio = schedule.kind === "dirty-ratio" ? schedule.ratio : 1;
  return (cleanBytes * ratio) / (1 - ratio);
}

/** How much can be closed and dirty before a pass is due. */
export function dirtyBytes(keyed: KeyedRetention, pace: Pace, cleanBytes: number): number {
  const { schedule, minLagMs } = keyed;
  const byTime = pace.bytesIn(passWaitMs(keyed, 0));
  if (schedule.kind !== "dirty-ratio") return byTime;
  return Math.min(byTime, (dirtyEnoughBytes(keyed, cleanBytes) || 0) + pace.bytesIn(minLagMs));
}
