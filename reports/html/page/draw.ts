import * as Plot from "@observablehq/plot";
import { max, range, sum } from "d3-array";
import { levelMarks, momentLanes, momentMarks, paint } from "./annotations.js";
import { timeAxis, valueAxis } from "./axes.js";
import { type Chart, type Ghost, isStacked, type Layer } from "./chart.js";
import { type Stop, stopsOf, tooltipMarks } from "./tooltip.js";

const MARGIN = { left: 56, right: 24, rightOfLevels: 64, bottom: 26, top: 10, lane: 16 };

const isLine = ({ shape }: Layer) => shape === "line" || shape === "thin-line";

export interface Drawing {
  svg: SVGSVGElement | HTMLElement;
  /** Where the tooltip can be, in pixels from the left. */
  stops: (Stop & { x: number })[];
}

export function draw(chart: Chart, width: number): Drawing {
  const { timeMs, layers, levels, unit, height } = chart;
  const durationMs = timeMs[timeMs.length - 1];
  const points = range(timeMs.length);
  const stackedTo = (count: number) =>
    points.map((point) => sum(layers.slice(0, count).filter(isStacked), ({ values }) => values[point]));
  const figures = [
    ...stackedTo(layers.length),
    ...layers.flatMap(({ values }) => values),
    ...(chart.ghost?.values ?? []),
    chart.top,
  ];
  const top = 1.08 * (max([...figures, ...levels.map(({ value }) => value)], (value) => value) || 1);
  const marginRight = levels.length > 0 ? MARGIN.rightOfLevels : MARGIN.right;
  const plotWidth = width - MARGIN.left - marginRight;
  const moments = momentLanes(chart.moments, durationMs, plotWidth);
  const marginTop = MARGIN.top + MARGIN.lane * (max(moments, ({ lane }) => lane + 1) ?? 0);
  const values = valueAxis(unit, top, height / 60);
  const marks = layers.map((layer, index) => layerMark(layer, timeMs, stackedTo(index), stackedTo(index + 1)));
  const ghost = chart.ghost && ghostMarks(chart.ghost);
  const stops = stopsOf(chart, plotWidth);
  const svg = Plot.plot({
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
      ghost?.under,
      // Lines go over what is filled, and the first line, which matters most, over the others.
      ...marks.filter((_, index) => !isLine(layers[index])),
      ghost?.over,
      ...marks.filter((_, index) => isLine(layers[index])).reverse(),
      Plot.ruleY([0], { stroke: "var(--muted)" }),
      ...momentMarks(moments, MARGIN.lane),
      ...levelMarks(levels, durationMs, (value) => ((height - marginTop - MARGIN.bottom) * value) / top),
      ...tooltipMarks(stops, top),
    ],
  });
  return { svg, stops: stops.map((stop) => ({ ...stop, x: MARGIN.left + (plotWidth * stop.atMs) / durationMs })) };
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

/** Filled under the chart, and as a line over it, so that it shows whichever is the larger. */
function ghostMarks({ timeMs: x, values }: Ghost) {
  return {
    under: Plot.areaY(values, { x, y: values, fill: "var(--muted)", fillOpacity: 0.14, clip: true }),
    over: Plot.line(values, {
      x,
      y: values,
      stroke: "var(--muted)",
      strokeWidth: 1.5,
      strokeDasharray: "4 3",
      clip: true,
      ariaLabel: () => "ghost",
    }),
  };
}
