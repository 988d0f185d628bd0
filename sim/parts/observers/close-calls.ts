/** Whether a pass that the forecast made, or did not make, could as well have gone the other way. */
import { clamp, unluckyExcess } from "../../engine/numbers.js";
import type { Log } from "../../log/log.js";
import type { KeyedRetention } from "../../model/scenario.js";
import { rollTimeMs } from "../../rules/rolling.js";
import { dirtyEnoughBytes } from "../../rules/schedules.js";
import { lumpBytes, mostBytesIn } from "./lumps.js";

/** By what share the forecast may be off in what a pass leaves, on all alike logs at once. */
const CLEAN_ERROR = { plain: 0.02, compressed: 0.06 };
/** Chance moves it on each log apart: for a single pass, by up to so many standard deviations. */
const DEVIATIONS = 3;
/** This share of so much comes often. */
const LIKELY_SHARE = 0.35;

/** A pass can be missed within the engine's error, by usual chance, or by any. */
export type CloseCall = "byError" | "likely" | "byChance";
const NO_CALLS: readonly CloseCall[] = [];

/** By what share the next pass may find a log less dirty than the forecast does. */
export function cleanStray(log: Log, passes: number): number {
  const { cleanBytes, cleanableBytes, newest } = log.dirty;
  const { kept, placed, written, leaning } = lumpBytes(log.stream);
  const closesByTime = 2 * (newest?.bytes ?? 0) < log.settings.segmentBytes;
  const variance = (kept - placed) / cleanBytes + (closesByTime ? written / cleanableBytes : 0);
  // Every pass is another throw, so that many of them go further for the same chance in all.
  const deviations = Math.sqrt(DEVIATIONS ** 2 + 2 * Math.log(1 + passes));
  const unlucky = unluckyExcess(deviations, variance, leaning / cleanBytes);
  return Math.sqrt(cleanError(log) ** 2 + (DEVIATIONS ** 2 * placed) / cleanBytes + unlucky ** 2);
}

/** What a bound took since the last pass could still be there, merged into a younger segment. */
export function withCut({ lastCutBytes, dirty }: Log, stray: number): number {
  return Math.sqrt(stray ** 2 + (lastCutBytes / dirty.cleanBytes) ** 2);
}

const cleanError = ({ stream }: Log) => CLEAN_ERROR[lumpBytes(stream).thinsCompressed ? "compressed" : "plain"];

/** By what share a log is dirtier than it need be for a pass. */
export function spareShare({ dirty }: Log, keyed: KeyedRetention): number {
  return dirty.cleanableBytes / dirtyEnoughBytes(keyed, dirty.cleanBytes) - 1;
}

/** The ways in which a log that is dirty enough by a `spare` share could as well not be. */
export function closeCalls(log: Log, spare: number, passes: number): readonly CloseCall[] {
  const stray = cleanStray(log, passes);
  if (!(spare > 0 && spare < withCut(log, stray))) return NO_CALLS;
  const calls: CloseCall[] = ["byChance"];
  if (spare < LIKELY_SHARE * stray) calls.push("likely");
  if (spare < cleanError(log)) calls.push("byError");
  return calls;
}

/** What is written while a pass that was just missed waits for the next segment, or for its maximum lag. */
export function missedStepBytes(log: Log, keyed: KeyedRetention): number {
  const { settings, dirty, clock } = log;
  const waitMs = clamp(dirty.overdueMs(keyed) - clock.now, 0, rollTimeMs(settings));
  return Math.min(settings.segmentBytes, 2 * (dirty.newest?.bytes ?? 0), mostBytesIn(log, waitMs));
}

/** The run has seen the writes of that wait as well, so they add no more than the pass could remove. */
export function addedIfLateBytes(log: Log, keyed: KeyedRetention, spare: number): number {
  const { dirty, closed, active, census } = log;
  const removableBytes = log.bytes * (1 - census.liveBytes() / (closed.recordBytes + active.recordBytes));
  // A pass is late because the last one left more, which is then there as well.
  return clamp(removableBytes, 0, missedStepBytes(log, keyed) + spare * dirty.cleanBytes);
}

/** Whether a log that was just cut could have been dirty enough before. Its dirty range is still as it was then. */
export function wasNearlyDue({ dirty, active, stream, closed, lastCutBytes }: Log, keyed: KeyedRetention): boolean {
  const closedBytes = closed.bytes + lastCutBytes;
  const chanceBytes = DEVIATIONS * Math.sqrt(closedBytes * lumpBytes(stream).written);
  const strayBytes = Math.hypot(CLEAN_ERROR.plain * closedBytes, chanceBytes);
  const closingBytes = active.bytes + strayBytes > (dirty.newest?.bytes ?? 0) ? active.bytes : 0;
  return closedBytes - dirty.cleanBytes + closingBytes > dirtyEnoughBytes(keyed, dirty.cleanBytes);
}
