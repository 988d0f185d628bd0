import * as Plot from "@observablehq/plot";
import { max, range, sum } from "d3-array";
import { momentText } from "../../wording/time.js";
import { levelMarks, momentLanes, momentMarks, paint } from "./annotations.js";
import { timeAxis, valueAxis, valueText } from "./axes.js";
import type { Chart, Layer } from "./chart.js";

const MARGIN = { left: 56, right: 24, rightOfLevels: 64, bottom: 26, top: 10, lane: 16 };

const isStacked = ({ shape }: Layer) => shape === "area" || shape === "bar";
const isLine = ({ shape }: Layer) => shape === "line" || shape === "thin-line";

export function draw(chart: Chart, width: number): SVGSVGElement | HTMLElement {
  const { timeMs, layers, levels, unit, height } = chart;
  const durationMs = timeMs[timeMs.length - 1];
  const points = range(timeMs.length);
  const stackedTo = (count: number) =>
    points.map((point) => sum(layers.slice(0, count).filter(isStacked), ({ values }) => values[point]));
  const figures = [...stackedTo(layers.length), ...layers.flatMap(({ values }) => values), chart.top];
  const top = 1.08 * (max([...figures, ...levels.map(({ value }) => value)], (value) => value) || 1);
  const marginRight = levels.length > 0 ? MARGIN.rightOfLevels : MARGIN.right;
  const plotWidth = width - MARGIN.left - marginRight;
  const moments = momentLanes(chart.moments, durationMs, plotWidth);
  const marginTop = MARGIN.top + MARGIN.lane * (max(moments, ({ lane }) => lane + 1) ?? 0);
  const values = valueAxis(unit, top, height / 60);
  const marks = layers.map((layer, index) => layerMark(layer, timeMs, stackedTo(index), stackedTo(index + 1)));
  return Plot.plot({
    width,
    height,
    marginTop,
    marginLeft: MARGIN.left,
    marginRight,
    marginBottom: MARGIN.bottom,
    x: { domain: [0, durationMs] },
    y: { domain: [0, top] },
    marks: [
      Plot.gridY(values.ticks, { stroke: "var(--line)", strokeOpacity: 1 }),
      Plot.axisY({ ...values, label: null, tickSize: 0, tickPadding: 8, fill: "var(--muted)" }),
      Plot.axisX({ ...timeAxis(chart.start, durationMs, plotWidth / 80), label: null, color: "var(--muted)" }),
      // Lines go over what is filled, and the first line, which matters most, over the others.
      ...marks.filter((_, index) => !isLine(layers[index])),
      ...marks.filter((_, index) => isLine(layers[index])).reverse(),
      Plot.ruleY([0], { stroke: "var(--muted)" }),
      ...momentMarks(moments, MARGIN.lane),
      ...levelMarks(levels, durationMs, (value) => ((height - marginTop - MARGIN.bottom) * value) / top),
      ...tooltipMarks(chart, top),
    ],
  });
}

function layerMark({ shape, colour, values, lows }: Layer, timeMs: number[], below: number[], above: number[]) {
  const fill = paint(colour);
  switch (shape) {
    case "area":
      return Plot.areaY(values, { x: timeMs, y1: below, y2: above, fill, fillOpacity: 0.85 });
    case "band":
      return Plot.areaY(values, { x: timeMs, y1: lows, y2: values, fill, fillOpacity: 0.25 });
    case "bar":
      return Plot.rect(values, { x1: [0, ...timeMs], x2: timeMs, y1: below, y2: above, fill, insetRight: 1 });
    default:
      return Plot.line(values, { x: timeMs, y: values, stroke: fill, strokeWidth: shape === "line" ? 2 : 0.8 });
  }
}

function tooltipMarks({ timeMs, layers, unit, start }: Chart, top: number): Plot.Markish[] {
  const figure = (value: number | null) => (value === null ? "unknown" : valueText(unit, value));
  const line = ({ label, values, lows }: Layer, point: number) =>
    `${label}: ${lows ? `${figure(lows[point])} to ` : ""}${figure(values[point])}`;
  const isBars = layers.some(({ shape }) => shape === "bar");
  const x = timeMs.map((ms, point) => (isBars ? (ms + (timeMs[point - 1] ?? 0)) / 2 : ms));
  const title = (ms: number, point: number) =>
    [
      `${isBars ? `${momentText(start, timeMs[point - 1] ?? 0)} to ` : ""}${momentText(start, ms)}`,
      ...layers.map((layer) => line(layer, point)),
    ].join("\n");
  return [
    Plot.ruleX(timeMs, Plot.pointerX({ x, stroke: "var(--muted)" })),
    Plot.tip(
      timeMs,
      Plot.pointerX({
        x,
        y: () => top / 2,
        title,
        preferredAnchor: "left",
        stroke: "var(--muted)",
        lineHeight: 1.35,
        lineWidth: 30,
      }),
    ),
  ];
}
