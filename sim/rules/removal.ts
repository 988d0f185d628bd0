/** The rules that remove whole segments from the start of a log, and the walk that they share. */
import type { Log } from "../log/log.js";
import type { Segment } from "../log/segment.js";
import { type LogSettings, localBounds } from "../model/scenario.js";
import { readerRules } from "./acknowledgement.js";
import { ageBound } from "./age-bound.js";
import { byteCeiling } from "./byte-ceiling.js";
import type { RemovalRule } from "./rule.js";

const belowStart: RemovalRule = {
  reason: "delete-records",
  removes: (log, { next }) => next !== undefined && next.position <= log.start,
  dueMs: (log, segment) => (belowStart.removes(log, segment, 0) ? log.clock.now : Number.POSITIVE_INFINITY),
  keepsMs: () => Number.POSITIVE_INFINITY,
  keepsBytes: () => Number.POSITIVE_INFINITY,
};

/** The ceiling is applied first. */
export function boundRules(ceilingBytes: number, boundMs: number): RemovalRule[] {
  return [
    ...(Number.isFinite(ceilingBytes) ? [byteCeiling(ceilingBytes)] : []),
    ...(Number.isFinite(boundMs) ? [ageBound(boundMs)] : []),
  ];
}

/** The rules for the local disk, in the order that they run. */
export function removalRules(settings: LogSettings): RemovalRule[] {
  const { ceiling, boundMs } = localBounds(settings);
  const bounds = boundRules(ceiling, boundMs).map((rule) =>
    settings.tiering ? { ...rule, reason: "tiered" as const } : rule,
  );
  return [belowStart, ...bounds, ...readerRules(settings)];
}

/** Those for a tiered stream's remote copy. */
export function remoteRules(settings: LogSettings): RemovalRule[] {
  return [...boundRules(settings.byteCeiling, settings.ageBoundMs), ...readerRules(settings)];
}

export function removalDueMs(log: Log, rules: RemovalRule[]): number {
  const { head, active } = log;
  let dueMs = log.stayingBytes > 0 ? stayingDueMs(log) : Number.POSITIVE_INFINITY;
  if (head === active) {
    if (head.empty) return dueMs;
    log.contents.catchUpFully();
  }
  const heldBytes = log.bytes - log.stayingBytes;
  for (const rule of rules)
    if (head === active || !pinned(log, head, rule)) dueMs = Math.min(dueMs, rule.dueMs(log, head, heldBytes));
  return dueMs;
}

/** Each rule works from the oldest segment on, and stops at the first that does not qualify. */
export function applyRemovalRules(log: Log, rules: RemovalRule[]): void {
  log.clock.budget.step();
  log.contents.catchUp();
  while (log.stayingBytes > 0 && stayingDueMs(log) <= log.clock.now) log.removeStaying(stayingStep(log), "bytes");
  for (const rule of rules) {
    let segment = log.head;
    let heldBytes = log.bytes - log.stayingBytes;
    while (segment.next && rule.removes(log, segment, heldBytes) && !pinned(log, segment, rule)) {
      heldBytes -= segment.bytes;
      segment = segment.next;
    }
    const reachesActive = segment === log.active && !segment.empty;
    if (reachesActive) log.contents.catchUpFully();
    const takesActive = reachesActive && rule.removes(log, segment, heldBytes);
    if (takesActive && !rule.sparesActive) {
      log.contents.closeActive();
      if (!pinned(log, segment, rule)) segment = log.active;
    }
    log.removeBefore(segment, rule.reason);
    if (takesActive && rule.sparesActive) log.moveStart(log.contents.endPosition(), segment.lastAppendMs, rule.reason);
  }
}

const stayingStep = ({ stayingBytes, settings }: Log) => Math.min(stayingBytes, settings.segmentBytes);

/** What never ages is the oldest, so a ceiling takes it first, a segment's worth at a time. */
function stayingDueMs(log: Log): number {
  log.contents.catchUp();
  const missingBytes = localBounds(log.settings).ceiling - (log.bytes - stayingStep(log));
  if (missingBytes <= 0) return log.clock.now;
  return Number.isFinite(missingBytes) ? log.contents.timeToGrow(missingBytes) : missingBytes;
}

/** A local bound leaves a segment until it is uploaded. */
function pinned(log: Log, segment: Segment, rule: RemovalRule): boolean {
  return segment.position >= log.notUploaded && rule.reason === "tiered";
}
