/** What a chart says where it is pointed at. */
import * as Plot from "@observablehq/plot";
import { bisectCenter, sum } from "d3-array";
import { momentText } from "../../wording/time.js";
import { valueText } from "./axes.js";
import { type Chart, isStacked, type Layer } from "./chart.js";

/** A deadline takes the pointer from so far away. */
const PULL_PIXELS = 4;

export interface Stop {
  atMs: number;
  isDeadline: boolean;
  text(): string;
}

export function stopsOf(chart: Chart, plotWidth: number): Stop[] {
  const { timeMs, layers, moments } = chart;
  const isBars = layers.some(({ shape }) => shape === "bar");
  const deadlineMs = isBars
    ? undefined
    : moments.find(({ isDeadline, atMs }) => isDeadline && timeMs.includes(atMs))?.atMs;
  const pullMs = (2 * PULL_PIXELS * timeMs[timeMs.length - 1]) / plotWidth;
  return timeMs.flatMap((ms, point) => {
    if (deadlineMs !== undefined && ms !== deadlineMs && Math.abs(ms - deadlineMs) < pullMs) return [];
    const fromMs = isBars ? (timeMs[point - 1] ?? 0) : ms;
    const text = () => {
      const when = [...new Set([fromMs, ms])].map((one) => momentText(chart.start, one)).join(" to ");
      return [ms === deadlineMs ? `${when} (the deadline)` : when, ...figureLines(chart, point)].join("\n");
    };
    return { atMs: (fromMs + ms) / 2, isDeadline: ms === deadlineMs, text };
  });
}

function figureLines({ layers, unit, ghost, timeMs }: Chart, point: number): string[] {
  const figure = (value: number | null) => (value === null ? "unknown" : valueText(unit, value));
  const line = ({ label, values, lows }: Layer) =>
    `${label}: ${lows ? `${figure(lows[point])} to ` : ""}${figure(values[point])}`;
  const stacked = layers.filter(isStacked);
  const hasGhost = ghost && timeMs[point] <= ghost.timeMs[ghost.timeMs.length - 1];
  return [
    ...(stacked.length > 0 ? [`total: ${figure(sum(stacked, ({ values }) => values[point]))}`] : []),
    ...layers.map(line),
    ...(hasGhost ? [`${ghost.label}: ${figure(ghost.values[bisectCenter(ghost.timeMs, timeMs[point])])}`] : []),
  ];
}

export function tooltipMarks(stops: Stop[], top: number): Plot.Markish[] {
  const stroke = "var(--muted)";
  // The text is made for the one stop that is pointed at.
  const format = { x: false, y: false, title: (stop: Stop) => stop.text() };
  const tip = { x: "atMs", y: () => top / 2, title: (stop: Stop) => stop, format, lineHeight: 1.35, lineWidth: 30 };
  return [
    Plot.ruleX(stops, Plot.pointerX({ x: "atMs", stroke })),
    Plot.tip(stops, Plot.pointerX({ ...tip, preferredAnchor: "left", stroke })),
  ];
}
