/** The frame that the terminal's charts of size over a run share. */
import asciichart from "asciichart";
import { range } from "d3-array";
import { clamp } from "../../sim/engine/numbers.js";
import type { Scenario } from "../../sim/model/scenario.js";
import { bytesText } from "../../sim/model/words.js";
import { momentText } from "../wording/time.js";
import { paint, type TextStyle, widthOf } from "./layout.js";

const MOST = { columns: 80, rows: 10 };
const LABEL_WIDTH = 8;
/** The label, a space and the axis. */
const LEFT = LABEL_WIDTH + 2;
const STEPS = range(20).flatMap((power) =>
  [1, 1.5, 2, 2.5, 3, 4, 5, 6, 8].map((step) => Math.round(step * 10 ** power)),
);
/** A smaller step, as a share of the top, would give two rows one label. */
const LEAST_STEP = 0.01;
/** A size may share the limit's row only if it is under it, and by no more than this share. */
const NEAR_LIMIT = 0.1;

/** Rows a round number of bytes apart that cover `low` to `high`. A limit is exactly on one of them. */
export class Scale {
  /** The top row. The lowest is 0. */
  readonly height: number;
  private readonly step: number;
  private readonly lowest: number;

  constructor(
    low: number,
    high: number,
    private readonly limit?: number,
  ) {
    const fits = (step: number) =>
      step >= LEAST_STEP * high && this.stepsTo(high, step) - this.stepsTo(low, step) < MOST.rows;
    this.step = STEPS.find(fits) ?? high;
    this.lowest = this.stepsTo(low, this.step);
    this.height = Math.max(1, this.rowOf(high));
  }

  rowOf(bytes: number): number {
    return this.stepsTo(bytes, this.step) - this.lowest;
  }

  labelOf(row: number): string {
    return bytesText(Math.max(0, (this.limit ?? 0) + (this.lowest + row) * this.step)).padStart(LABEL_WIDTH);
  }

  private stepsTo(bytes: number, step: number): number {
    const { limit } = this;
    const steps = Math.round((bytes - (limit ?? 0)) / step);
    if (limit === undefined || steps !== 0) return steps;
    return bytes > limit ? 1 : bytes < (1 - NEAR_LIMIT) * limit ? -1 : 0;
  }
}

export class Plot {
  readonly columns: number;
  /** Time zero, then the end of each column. */
  readonly timesMs: number[];

  constructor(
    private readonly scenario: Scenario,
    private readonly style: TextStyle,
    rightMargin: number,
  ) {
    this.columns = Math.min(MOST.columns, widthOf(style) - LEFT - rightMargin);
    this.timesMs = range(this.columns + 1).map((column) => Math.round((scenario.durationMs * column) / this.columns));
  }

  columnOf(ms: number): number {
    return clamp(Math.ceil((this.columns * ms) / this.scenario.durationMs) - 1, 0, this.columns - 1);
  }

  /** A curve through a size for each of the times, top line first. `mark` may put something else in a cell. */
  lines(
    sizes: number[],
    scale: Scale,
    mark: (row: number, column: number, onCurve: boolean) => string | undefined,
  ): string[] {
    const { height } = scale;
    // One row more at each end takes what is off the scale, and is left out.
    const rows = sizes.map((bytes) => clamp(scale.rowOf(bytes), -1, height + 1));
    const format = () => " ".repeat(LABEL_WIDTH);
    const lines = asciichart.plot(rows, { min: -1, max: height + 1, height: height + 2, format }).split("\n");
    return lines.slice(1, -1).map((line, index) => {
      const row = height - index;
      const cells = [...line.slice(LEFT, -1)].map((drawn, column) => {
        const isOff = (row === height && rows[column + 1] > height) || (row === 0 && rows[column + 1] < 0);
        const cell = drawn === " " && isOff ? (row === 0 ? "↓" : "↑") : drawn;
        return mark(row, column, cell !== " ") ?? (cell === " " ? cell : paint(cell, "cyan", this.style));
      });
      return `${scale.labelOf(row)} ${row === rows[0] ? "┼" : "┤"}${cells.join("")}`.trimEnd();
    });
  }

  /** Both ends, and the middle where there is room. */
  timeAxis(): string {
    const { start, durationMs } = this.scenario;
    const [from, middle, until] = [0, 0.5, 1].map((share) => momentText(start, Math.round(share * durationMs)));
    const toMiddle = Math.ceil((this.columns + middle.length) / 2) - from.length;
    const head = toMiddle > middle.length + 4 ? from + middle.padStart(toMiddle) : from;
    return `${head} ${until.padStart(this.columns - head.length - 1)}`.padStart(LEFT + this.columns);
  }

  /** A pointer up at a column, with its label on the side that has room, or else under it. */
  pointer(column: number, label: string): string {
    const at = LEFT + column;
    if (at + label.length + 2 <= widthOf(this.style)) return `${" ".repeat(at)}▲ ${label}`;
    if (label.length < at) return `${label} ▲`.padStart(at + 1);
    return `${" ".repeat(at)}▲\n${label}`;
  }
}
