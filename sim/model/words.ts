/** Figures as messages and reports spell them. */

import prettyBytes from "pretty-bytes";
import prettyMs from "pretty-ms";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../engine/time.js";
import type { Target } from "./scenario.js";

export function bytesText(bytes: number): string {
  return prettyBytes(Math.round(bytes));
}

/** A setting as it was likely typed: `1 GiB` for Kafka's default segment, and not `1.07 GB`. */
export function typedBytesText(bytes: number): string {
  return prettyBytes(bytes, { binary: bytes % 2 ** 20 === 0 && bytes % 1e6 !== 0 });
}

export function durationText(ms: number): string {
  if (!Number.isFinite(ms)) return "for ever";
  const whole = Math.round(ms);
  // Rounded to the unit below the largest, so that a week and three seconds is "7d".
  const stepMs =
    [DAY_MS, HOUR_MS, MINUTE_MS, 1000].find((_, i, units) => i > 0 && Math.abs(whole) >= units[i - 1]) ?? 1;
  return whole === 0 ? "0s" : prettyMs(Math.round(whole / stepMs) * stepMs, { unitCount: 2, secondsDecimalDigits: 0 });
}

const SCALES = [
  [1e12, "trillion"],
  [1e9, "billion"],
  [1e6, "million"],
] as const;

/** `12,345` or `3.2 million`. It avoids Intl, whose first use costs more than a small run. */
export function countText(count: number): string {
  const rounded = count < 999_999.5 ? count : Number(count.toPrecision(3));
  const scale = SCALES.find(([size]) => rounded >= size);
  if (scale) return `${Number((rounded / scale[0]).toPrecision(3))} ${scale[1]}`;
  return String(Math.round(count)).replace(/(?<=\d)(?=\d{3}$)/, ",");
}

export function shareText(share: number): string {
  return `${Number((100 * share).toPrecision(share < 0.1 ? 2 : 3))}%`;
}

/** A figure in the unit of its target. */
export function figureText({ kind }: Target, figure: number): string {
  if (kind === "size") return bytesText(figure);
  return kind === "keep-keys" ? countText(figure) : durationText(figure);
}

export function keysText(count: number): string {
  if (count < 1) return "perhaps a live key";
  return Math.round(count) === 1 ? "1 live key" : `${countText(count)} live keys`;
}
