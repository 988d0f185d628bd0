/** Whether a rate that was measured over part of a day can be taken for the whole day's. */
import { sum } from "d3-array";
import { localBounds } from "../../../sim/model/scenario.js";
import { bytesPerMs, type Evidence, overhangBytes, type Rate, type Shape } from "./evidence.js";
import type { Sourced } from "./findings.js";
import { ABOUT_A_DAY_MS } from "./snapshots.js";

/** Two measures of a rate agree within this share. */
export const AGREES = 0.1;

/** A log at its age bound holds the writes of whole days, so it shows whether their mean is any higher. */
export function isVouchedFor(rate: Sourced<Rate>, evidence: Evidence, shape: Shape): boolean {
  const { current, settings, fromEarliest, isWhole, purged } = evidence;
  const { boundMs, ceiling } = localBounds(settings);
  if (!current || settings.keyed || purged || isWhole || boundMs < ABOUT_A_DAY_MS || boundMs === Infinity) return false;
  if (current.value.some((bytes) => bytes >= ceiling)) return false;
  const writtenBytes = bytesPerMs({ rate, shape }) * boundMs;
  const isAtBound = fromEarliest || sum(current.value) >= (1 - AGREES) * writtenBytes;
  // On average, half of a segment waits to go whole.
  const withinBytes = sum(current.value, (bytes) => bytes - overhangBytes(bytes, settings) / 2);
  return isAtBound && withinBytes <= (1 + AGREES) * writtenBytes;
}
