/** A small chart of size against the limit and the deadline. It has few rows, so they go to what the verdict is about. */

import { extent } from "d3-array";
import type { RunResult } from "../../sim/model/result.js";
import { bytesText } from "../../sim/model/words.js";
import { chartedVerdict, peaksOf, sizesOf } from "../figures.js";
import { extremes } from "../thinning.js";
import { momentText } from "../wording/time.js";
import { measureText } from "../wording/verdicts.js";
import { paint, sectionText, type TextStyle } from "./layout.js";
import { Plot, Scale } from "./plot.js";

const LIMIT_LABEL = " limit";
const BAND = "░";
/** What comes before the deadline is on the scale too, unless that would make the rest this many times flatter. */
const MOST_FLATTENING = 2;

export function chartText(run: RunResult, style: TextStyle): string {
  const { scenario, series } = run;
  const verdict = chartedVerdict(run);
  const plot = new Plot(scenario, style, LIMIT_LABEL.length);
  const peaks = extremes(series.timeMs, peaksOf(run, verdict), plot.timesMs);
  const lows = extremes(series.timeMs, sizesOf(run, verdict), plot.timesMs, -1);
  const byMs = verdict?.target.byMs ?? 0;
  const deadline = verdict && byMs > 0 ? { column: plot.columnOf(byMs), bytes: verdict.atDeadline } : undefined;

  // What went just before the deadline may share a column or a sample with it, and must not be drawn as still there.
  const first = deadline ? deadline.column + 1 : 0;
  const isAtDeadline = (point: number) => deadline && (point === first || point === first + 1);
  const highs = peaks.map((bytes, point) => (verdict && isAtDeadline(point) ? Math.min(bytes, verdict.worst) : bytes));

  const rangeOf = (sizes: number[]) =>
    extent([...sizes, verdict?.limit, deadline?.bytes], (bytes) => bytes) as number[];
  const [whole, judged] = [rangeOf([...peaks, ...lows]), rangeOf([...highs.slice(first), ...lows.slice(first + 1)])];
  const [low, high] = whole[1] - whole[0] > MOST_FLATTENING * (judged[1] - judged[0]) ? judged : whole;
  const scale = new Scale(low, high, verdict?.limit);
  const limitRow = verdict && scale.rowOf(verdict.limit);

  const { sizes, isInBand } = teethOf(highs, lows, scale);
  const lines = plot.lines(sizes, scale, (row, column, onCurve) => {
    if (column === deadline?.column && row === scale.rowOf(deadline.bytes)) return paint("●", "bold", style);
    if (onCurve) return undefined;
    if (column === deadline?.column) return "┊";
    if (row === limitRow) return paint("┄", "red", style);
    return isInBand(row, column + 1) ? paint(BAND, "cyan", style) : undefined;
  });
  const keys = [
    ...(scale.rowOf(whole[1]) > scale.height ? [`↑ up to ${bytesText(whole[1])}`] : []),
    ...(scale.rowOf(whole[0]) < 0 ? [`↓ down to ${bytesText(whole[0])}`] : []),
    ...(lines.some((line) => line.includes(BAND)) ? [`${BAND} rises and falls`] : []),
  ];
  return [
    sectionText({ title: [`Size of ${measureText(scenario, verdict)}`, ...keys].join("; ") }, style),
    ...lines.map((line, index) => (scale.height - index === limitRow ? line + LIMIT_LABEL : line)),
    plot.timeAxis(),
    ...(deadline
      ? [plot.pointer(deadline.column, `deadline ${momentText(scenario.start, byMs)}: ${bytesText(deadline.bytes)}`)]
      : []),
  ].join("\n");
}

/** The line follows each column's peak, and dips to the troughs. A saw-tooth too fine for that is a band under it. */
function teethOf(highs: number[], lows: number[], scale: Scale) {
  const [tops, bottoms] = [highs, lows].map((all) => all.map((bytes) => scale.rowOf(bytes)));
  const around = (rows: number[], point: number) => rows.slice(Math.max(1, point - 3), point + 4);
  const bands = tops.map((_, point) => [Math.max(...around(bottoms, point)), Math.min(...around(tops, point))]);
  const hasBand = (point: number) => bands[point][1] - bands[point][0] > 1;
  const isTrough = (point: number) =>
    tops[point] < tops[point - 1] && tops[point] <= tops[point + 1] && !hasBand(point);
  return {
    sizes: highs.map((bytes, point) => (isTrough(point) ? Math.min(lows[point - 1], lows[point]) : bytes)),
    isInBand: (row: number, point: number) => hasBand(point) && row >= bands[point][0] && row < tops[point],
  };
}
