/** The labelled lines across a chart: limits, floors, deadlines and changes. */
import * as Plot from "@observablehq/plot";
import { sort } from "d3-array";
import type { Colour, Level, Moment } from "./chart.js";

const CHARACTER_PIXELS = 7.2;
/** A label may reach this far into the margin on the left. */
const OVERHANG_PIXELS = 56;
const LEVEL_LABEL_PIXELS = 28;
const MOST_LANES = 3;
const halo = { stroke: "var(--paper)", strokeWidth: 4, fontWeight: 600 };

type PlacedMoment = Moment & { lane: number; readsLeft: boolean; shift: number };

export function paint(colour: Colour): string {
  return `var(--${colour})`;
}

/** Each label is right of the chart, its name above its figure, and moves up if the one below is in its way. */
export function levelMarks(levels: Level[], durationMs: number, pixelsOf: (value: number) => number): Plot.Markish[] {
  let clearFrom = 0;
  return sort(levels, ({ value }) => value).flatMap((level) => {
    const [line, colour] = [{ y: "value", x1: "fromMs", x2: durationMs }, paint(level.colour)];
    const dy = Math.min(0, pixelsOf(level.value) - clearFrom);
    clearFrom = pixelsOf(level.value) - dy + LEVEL_LABEL_PIXELS;
    const text = () => level.label.replace(" ", "\n");
    return [
      Plot.ruleY([level], { ...line, stroke: "var(--paper)", strokeWidth: 3, opacity: 0.7 }),
      Plot.ruleY([level], { ...line, stroke: colour, strokeWidth: 1.5, strokeDasharray: "6 3" }),
      Plot.text([level], {
        y: "value",
        text,
        frameAnchor: "right",
        textAnchor: "start",
        dx: 6,
        dy,
        fill: colour,
        ...halo,
      }),
    ];
  });
}

/** Gives each label the first row above the chart in which it fits. One that fits in none has only its line. */
export function momentLanes(moments: Moment[], durationMs: number, width: number): PlacedMoment[] {
  const taken: { lane: number; left: number; right: number }[] = [];
  // Later ones take the lower rows, so that their lines do not cross the labels of earlier ones.
  const ordered = sort(
    moments,
    ({ isDeadline }) => !isDeadline,
    ({ atMs }) => -atMs,
  );
  return ordered.map((moment) => {
    const [x, length] = [(width * moment.atMs) / durationMs, CHARACTER_PIXELS * moment.label.length + 10];
    const readsLeft = x + length > width && x > width / 2;
    const wantedLeft = readsLeft ? x - length : x;
    const left = Math.max(-OVERHANG_PIXELS, Math.min(wantedLeft, width - length));
    const [right, shift] = [left + length, left - wantedLeft];
    let lane = 0;
    while (taken.some((other) => other.lane === lane && other.left < right && left < other.right)) lane++;
    if (lane >= MOST_LANES || right > width + OVERHANG_PIXELS / 2)
      return { ...moment, label: "", lane: -1, readsLeft, shift };
    taken.push({ lane, left, right });
    return { ...moment, lane, readsLeft, shift };
  });
}

export function momentMarks(moments: PlacedMoment[], lanePixels: number): Plot.Markish[] {
  const colourOf = ({ isDeadline }: Moment) => (isDeadline ? paint("ink") : "var(--muted)");
  const lines = moments.map((moment) =>
    Plot.ruleX([moment.atMs], {
      // A label that had to shift stands on its line, and not beside it.
      insetTop: -lanePixels * (moment.lane + Number(moment.shift === 0)),
      stroke: colourOf(moment),
      strokeWidth: moment.isDeadline ? 1.5 : 1,
      strokeDasharray: moment.isDeadline ? undefined : "2 3",
    }),
  );
  const labels = moments.map((moment) =>
    Plot.text([moment], {
      x: "atMs",
      text: "label",
      frameAnchor: "top",
      textAnchor: moment.readsLeft ? "end" : "start",
      dx: moment.shift + (moment.readsLeft ? -5 : 5),
      dy: -lanePixels * (moment.lane + 1),
      fill: colourOf(moment),
      ...halo,
      fontWeight: moment.isDeadline ? 600 : 400,
    }),
  );
  return [...lines, ...labels];
}
