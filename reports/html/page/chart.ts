/** A chart as plain data: what a report hands to the script in its page. */
import type { Start } from "../../wording/time.js";

export const HEIGHTS = { main: 330, minor: 220 };
export const AS_SENT = "as sent";

/** The name of a colour in the style sheet. */
export type Colour =
  | "live"
  | "superseded"
  | "tombstones"
  | "overhead"
  | "pending"
  | "indexes"
  | "other"
  | "ink"
  | "limit"
  | `series-${number}`;

export interface Chart {
  start: Start;
  unit: "bytes" | "ms";
  timeMs: number[];
  layers: Layer[];
  /** Horizontal lines, such as a limit. */
  levels: Level[];
  /** Vertical lines, such as a deadline. */
  moments: Moment[];
  /** In pixels. */
  height: number;
  /** The least that the value axis reaches, so that charts side by side can share it. */
  top?: number;
  ghost?: Ghost;
}

/** The curve that the report had before it was changed. */
export interface Ghost {
  label: string;
  timeMs: number[];
  values: Layer["values"];
}

/** Areas stack on areas and bars on bars. A bar covers the time since the one before. Null is no value. */
export interface Layer {
  shape: "area" | "bar" | "line" | "thin-line" | "band";
  label: string;
  colour: Colour;
  values: (number | null)[];
  /** A band's lower edge. */
  lows?: (number | null)[];
}

export const isStacked = ({ shape }: Layer) => shape === "area" || shape === "bar";

export interface Level {
  label: string;
  value: number;
  fromMs: number;
  colour: Colour;
}

export interface Moment {
  label: string;
  atMs: number;
  isDeadline?: boolean;
}
