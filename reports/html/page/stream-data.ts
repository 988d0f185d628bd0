/** The table of streams as plain data, a list for each column. */
import type { Start } from "../../wording/time.js";

export type FigureName = "retention" | "ceiling" | "size" | "peak" | "growth" | "remote" | "replay" | "keys" | "lost";

export interface StreamTable {
  start: Start;
  names: string[];
  policies: string[];
  /** Null is no limit. A column that says nothing is absent. */
  figures: Partial<Record<FigureName, (number | null)[]>>;
  timeMs: number[];
  /** Each stream's disk at those times, packed. None if there is only one stream. */
  curves: string[];
}

/** To the three digits that a size is shown with, since thousands of curves are most of a page. */
export function packed(bytes: number[]): string {
  const short = (value: number) => {
    const power = Math.max(0, Math.floor(Math.log10(value)) - 2);
    return power > 0 ? `${Math.round(value / 10 ** power)}e${power}` : value;
  };
  return bytes.map(short).join();
}

export const unpacked = (curve: string) => curve.split(",").map(Number);
