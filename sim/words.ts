/** Figures as messages and reports spell them. */
import prettyBytes from "pretty-bytes";
import prettyMs from "pretty-ms";

export function bytesText(bytes: number): string {
  return prettyBytes(Math.round(bytes));
}

export function durationText(ms: number): string {
  if (!Number.isFinite(ms)) return "for ever";
  return Math.round(ms) === 0 ? "0s" : prettyMs(Math.round(ms), { unitCount: 2, secondsDecimalDigits: 0 });
}

const SCALES = [
  [1e12, "trillion"],
  [1e9, "billion"],
  [1e6, "million"],
] as const;

/** `12,345` or `3.2 million`. It avoids Intl, whose first use costs more than a small run. */
export function countText(count: number): string {
  const scale = SCALES.find(([size]) => count >= size);
  if (scale) return `${Number((count / scale[0]).toPrecision(3))} ${scale[1]}`;
  return String(Math.round(count)).replace(/(?<=\d)(?=\d{3}$)/, ",");
}

export function shareText(share: number): string {
  return `${Number((100 * share).toPrecision(share < 0.1 ? 2 : 3))}%`;
}
