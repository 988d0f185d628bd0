/** Draws each chart at the width of its frame, on the screen and for paper, and lets the keys move its tooltip. */
import type { Chart } from "./chart.js";
import { element, on } from "./dom.js";
import { type Drawing, draw } from "./draw.js";

const LEAST_WIDTH = 280;
/** What the margins leave of A4 or Letter, and half of that. */
const PAPER_WIDTHS = { whole: 690, paired: 330 };

interface Framed extends Partial<Drawing> {
  chart: Chart;
  width?: number;
  /** The one that the keys are at. */
  stop?: number;
}

const frames = new WeakMap<HTMLElement, Framed>();
const allFrames = () => [...document.querySelectorAll<HTMLElement>(".chart")];
let isPrinting = false;

function drawIn(frame: HTMLElement, width = Math.max(frame.clientWidth, LEAST_WIDTH)): void {
  const framed: Framed = frames.get(frame) ?? { chart: JSON.parse(frame.querySelector("script")?.textContent ?? "") };
  if (framed.width === width) return;
  const drawing = draw(framed.chart, width);
  frames.set(frame, { chart: framed.chart, width, ...drawing });
  // The frame speaks for it.
  drawing.svg.ariaHidden = "true";
  frame.replaceChildren(drawing.svg);
}

/** Those out of sight wait their turn, so that no key is held up by them. */
export function drawNewCharts(): void {
  for (const frame of allFrames().filter((one) => !frames.has(one))) {
    const { top, bottom } = frame.getBoundingClientRect();
    if (top < innerHeight && bottom > 0) drawIn(frame);
    else setTimeout(() => frame.isConnected && !isPrinting && drawIn(frame));
  }
}

export function startCharts(): void {
  const fit = () => {
    for (const frame of isPrinting ? [] : allFrames()) drawIn(frame);
  };
  fit();
  addEventListener("resize", fit);
  // Pages are counted right after this event. A chart that is drawn again later pushes the end off the last one.
  addEventListener("beforeprint", () => {
    isPrinting = true;
    for (const frame of allFrames()) drawIn(frame, PAPER_WIDTHS[frame.closest(".pairs") ? "paired" : "whole"]);
  });
  addEventListener("afterprint", () => {
    isPrinting = false;
    fit();
  });
  on("keydown", ".chart", moveTooltip);
  on("focusout", ".chart", (frame) => point(frame, "pointerleave"));
}

function moveTooltip(frame: HTMLElement, event: KeyboardEvent): void {
  const framed = frames.get(frame);
  if (!framed?.stops) return;
  const { stops, stop } = framed;
  const step = (count: number) =>
    stop === undefined
      ? Math.max(
          0,
          stops.findIndex(({ isDeadline }) => isDeadline),
        )
      : stop + count;
  const stride = Math.ceil(stops.length / 10);
  const moves = {
    ArrowRight: step(1),
    ArrowLeft: step(-1),
    PageUp: step(stride),
    PageDown: step(-stride),
    Home: 0,
    End: Infinity,
  };
  if (event.key === "Escape") point(frame, "pointerleave");
  if (!Object.hasOwn(moves, event.key)) return;
  event.preventDefault();
  framed.stop = Math.max(0, Math.min(stops.length - 1, moves[event.key as keyof typeof moves]));
  point(frame, "pointermove", stops[framed.stop].x);
  element("spoken").textContent = stops[framed.stop].text();
}

function point(frame: HTMLElement, type: string, x = 0): void {
  const { left, top, height } = frame.getBoundingClientRect();
  const where = { clientX: left + x, clientY: top + height / 2, pointerType: "mouse" };
  frames.get(frame)?.svg?.dispatchEvent(new PointerEvent(type, where));
}
