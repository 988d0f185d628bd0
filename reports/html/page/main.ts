/** The script in report.html: draws each chart at the width that it is given. */
import "./style.css";
import type { Chart } from "./chart.js";
import { draw } from "./draw.js";

const LEAST_WIDTH = 280;

for (const frame of document.querySelectorAll<HTMLElement>(".chart")) {
  const chart: Chart = JSON.parse(frame.querySelector("script")?.textContent ?? "");
  let drawnWidth = 0;
  const redraw = () => {
    if (frame.clientWidth === drawnWidth) return;
    drawnWidth = frame.clientWidth;
    frame.replaceChildren(draw(chart, Math.max(drawnWidth, LEAST_WIDTH)));
  };
  redraw();
  addEventListener("resize", redraw);
  // Only this event comes once the page has been laid out for paper.
  matchMedia("print").addEventListener("change", redraw);
}
