/** Whether a pass that the forecast made, or did not make, could as well have gone the other way. */
import { unluckyExcess } from "../../engine/numbers.js";
import type { Log } from "../../log/log.js";
import type { KeyedRetention } from "../../model/scenario.js";
import { lumpBytes, thinsCompressed } from "./lumps.js";

/** By what share the forecast may be off in what a pass leaves, on all alike logs at once. */
const CLEAN_ERROR = { plain: 0.02, compressed: 0.06 };
/** Chance moves it on each log apart: for a single pass, by up to so many standard deviations. */
const DEVIATIONS = 3;

export const cleanError = ({ stream }: Log) => CLEAN_ERROR[thinsCompressed(stream) ? "compressed" : "plain"];

export function dirtyEnoughBytes({ schedule }: KeyedRetention, cleanBytes: number): number {
  const ratio = schedule.kind === "dirty-ratio" ? schedule.ratio : 1;
  return (cleanBytes * ratio) / (1 - ratio);
}

/** By what share a log that is dirty enough for a pass could really be less so. */
export function strayShare(log: Log, closesByTime: boolean, passes: number, lastCutBytes: number): number {
  const { cleanBytes, cleanableBytes } = log.dirty;
  const { kept, placed, written, leaning } = lumpBytes(log.stream);
  const variance = (kept - placed) / cleanBytes + (closesByTime ? written / cleanableBytes : 0);
  // Every pass is another throw, so that many of them go further for the same chance in all.
  const deviations = Math.sqrt(DEVIATIONS ** 2 + 2 * Math.log(1 + passes));
  return Math.hypot(
    cleanError(log),
    // What a bound took since the last pass could still be there, merged into a younger segment.
    lastCutBytes / cleanBytes,
    DEVIATIONS * Math.sqrt(placed / cleanBytes),
    unluckyExcess(deviations, variance, leaning / cleanBytes),
  );
}

/** Whether a log that was just cut could have been dirty enough before. Its dirty range is still as it was then. */
export function wasNearlyDue({ dirty, active, stream }: Log, keyed: KeyedRetention, closedBytes: number): boolean {
  const chanceBytes = DEVIATIONS * Math.sqrt(closedBytes * lumpBytes(stream).written);
  const strayBytes = Math.hypot(CLEAN_ERROR.plain * closedBytes, chanceBytes);
  const closingBytes = active.bytes + strayBytes > (dirty.newest?.bytes ?? 0) ? active.bytes : 0;
  return closedBytes - dirty.cleanBytes + closingBytes > dirtyEnoughBytes(keyed, dirty.cleanBytes);
}
