/** A small chart of size against the limit and the deadline. */
import asciichart from "asciichart";
import { range } from "d3-array";
import type { RunResult } from "../../sim/result.js";
import { bytesText } from "../../sim/words.js";
import { chartedVerdict, highest, peaksOf } from "../figures.js";
import { extremes } from "../thinning.js";
import { momentText } from "../wording/time.js";
import { measureText } from "../wording/verdicts.js";
import { paint, sectionText, type TextStyle, widthOf } from "./layout.js";

const ROWS = 10;
const LABEL_WIDTH = 9;
/** The label, a space and the axis. */
const PLOT_LEFT = LABEL_WIDTH + 2;
const LIMIT_LABEL = " limit";

export function chartText(run: RunResult, style: TextStyle): string {
  const { scenario, series } = run;
  const verdict = chartedVerdict(run);
  const columns = Math.min(80, widthOf(style) - PLOT_LEFT - LIMIT_LABEL.length);
  const timesMs = range(columns + 1).map((column) => Math.round((scenario.durationMs * column) / columns));
  const peaks = peaksOf(run, verdict);
  const byMs = verdict?.target.byMs ?? 0;
  const deadline = byMs > 0 ? Math.min(columns - 1, Math.floor((columns * byMs) / scenario.durationMs)) : undefined;
  const [from, until, by] = [0, scenario.durationMs, byMs].map((ms) => momentText(scenario.start, ms));
  return [
    sectionText({ title: `Size of ${measureText(scenario, verdict?.target)}` }, style),
    ...plotLines(extremes(series.timeMs, peaks, timesMs), verdict?.limit, deadline, style),
    " ".repeat(PLOT_LEFT) + from + ` ${until}`.padStart(columns - from.length),
    ...(deadline === undefined ? [] : [deadlineLine(`deadline ${by}`, PLOT_LEFT + deadline, PLOT_LEFT + columns)]),
  ].join("\n");
}

function plotLines(sizes: number[], limit: number | undefined, deadline: number | undefined, style: TextStyle) {
  const top = Math.max(highest(sizes), limit ?? 0, ROWS);
  // Where it can, the scale puts the limit exactly on a row. A size over the limit is always drawn above that row.
  const limitRow = limit === undefined ? undefined : Math.round((ROWS * limit) / top);
  const step = limit && limitRow ? limit / limitRow : top / ROWS;
  const rows = sizes.map((size) => {
    const over = limit !== undefined && size > limit;
    return Math.max(Math.round(size / step), over ? (limitRow ?? 0) + 1 : 0);
  });
  const height = Math.max(highest(rows), limitRow ?? 0, 1);
  const label = (row: number) => bytesText(limit !== undefined && row === limitRow ? limit : row * step);
  const format = (row: number) => label(Math.round(row)).padStart(LABEL_WIDTH);
  return asciichart
    .plot(rows, { min: 0, max: height, height, format })
    .split("\n")
    .map((line, index) => {
      const isLimit = height - index === limitRow;
      const cells = [...line.slice(PLOT_LEFT, -1)].map((cell, column) => {
        if (cell !== " ") return paint(cell, "cyan", style);
        if (column === deadline) return "┊";
        return isLimit ? paint("┄", "red", style) : cell;
      });
      return (line.slice(0, PLOT_LEFT) + cells.join("") + (isLimit ? LIMIT_LABEL : "")).trimEnd();
    });
}

function deadlineLine(label: string, column: number, width: number): string {
  const fitsAfter = column + label.length + 2 <= width;
  return fitsAfter ? `${" ".repeat(column)}▲ ${label}` : `${label} ▲`.padStart(column + 1);
}
