/** The table of every stream, and the curve of the one that is chosen. Only the first rows are ever in the page. */
import { ascending, range } from "d3-array";
import { bytesText, countText, durationText } from "../../../sim/model/words.js";
import { amountOf, type Measure } from "../../../studies/what-if/scales.js";
import { lostKeysText } from "../../wording/costs.js";
import { chartMarkup, html, rowMarkup, widthClass } from "../markup.js";
import { AS_SENT, type Chart, HEIGHTS } from "./chart.js";
import { element, fill, on } from "./dom.js";
import { drawNewCharts } from "./frames.js";
import { type FigureName, type StreamTable, unpacked } from "./stream-data.js";

const ROWS_AT_A_TIME = 50;
const BYTES = { measure: { kind: "size" }, text: bytesText } as const;
const TIME = { measure: { kind: "duration", unitMs: 1 }, text: durationText } as const;
const COUNT = { measure: { kind: "count" }, text: lostKeysText } as const;

const FIGURES: Record<FigureName, { heading: string; measure: Measure; text(value: number): string }> = {
  retention: { heading: "retention", ...TIME },
  ceiling: { heading: "ceiling", ...BYTES, text: (bytes) => (bytes < Infinity ? bytesText(bytes) : "none") },
  size: { heading: "size", ...BYTES },
  peak: { heading: "peak", ...BYTES },
  growth: { heading: "growth a day", ...BYTES, text: (bytes) => `${bytes > 0 ? "+" : ""}${bytesText(bytes)}` },
  remote: { heading: "remote", ...BYTES },
  replay: { heading: "replay window", ...TIME },
  keys: { heading: "live keys", ...COUNT },
  lost: { heading: "lost keys", ...COUNT },
};

type Column = FigureName | "stream" | "policy";
type Curve = { timeMs: number[]; values: number[] };

export class Streams {
  private table: StreamTable;
  private order: { by: Column; sign: number } = { by: "peak", sign: -1 };
  private shown = ROWS_AT_A_TIME;
  private readonly filter = element<HTMLInputElement>("stream-filter");

  constructor(
    readonly sent: StreamTable,
    private chosen: number,
  ) {
    this.table = sent;
    this.filter.addEventListener("input", () => this.list(ROWS_AT_A_TIME));
    element("more-streams").addEventListener("click", () => this.list(this.shown + 4 * ROWS_AT_A_TIME));
    on("click", "#stream-table [data-column]", ({ dataset }) => {
      const by = dataset.column as Column;
      this.order = { by, sign: by === this.order.by ? -this.order.sign : by in FIGURES ? -1 : 1 };
      this.list(ROWS_AT_A_TIME);
    });
    this.show(sent);
  }

  show(table: StreamTable): void {
    this.table = table;
    this.list(this.shown);
    this.drawCurve();
  }

  choose(stream: number): void {
    this.chosen = stream;
    for (const radio of element("stream-table").querySelectorAll("input"))
      radio.checked = Number(radio.value) === stream;
    this.drawCurve();
  }

  /** `pending` is a first look at it. */
  drawCurve(pending?: Curve): void {
    const { table, sent, chosen } = this;
    if (sent.curves.length === 0) return;
    const curveIn = ({ timeMs, curves }: StreamTable) => ({ timeMs, values: unpacked(curves[chosen]) });
    const { timeMs, values } = pending ?? curveIn(table);
    const chart: Chart = {
      start: table.start,
      unit: "bytes",
      timeMs,
      layers: [{ shape: "line", label: pending ? "a first estimate" : "peak", colour: "series-0", values }],
      levels: [],
      moments: [],
      height: HEIGHTS.minor,
      ghost: pending || table !== sent ? { label: AS_SENT, ...curveIn(sent) } : undefined,
    };
    const title = `Size of ${table.names[chosen]} (disk, all replicas)`;
    fill(
      "stream-curve",
      html`<h3>${title}</h3>${chartMarkup(chart, title)}<a class="to-controls" href="#what-if">Its controls</a>`,
    );
    drawNewCharts();
  }

  private list(most: number): void {
    const { names, policies, figures } = this.table;
    const { by, sign } = this.order;
    const own = (Object.keys(FIGURES) as FigureName[]).filter((name) => figures[name]);
    const columns: Column[] = ["stream", "policy", ...own];
    const headings = ["stream", "policy", ...own.map((name) => FIGURES[name].heading)];
    const tests = this.tests();
    const found = range(names.length).filter((stream) => tests.every((test) => test(stream)));
    found.sort((a, b) => sign * ascending(this.cellOf(by, a), this.cellOf(by, b)));
    const rows = found.slice(0, most).map((stream) => {
      const radio = html`<input type="radio" name="stream" value="${stream}" ${stream === this.chosen && "checked"}>`;
      const cells = own.map((name) => FIGURES[name].text(Number(this.cellOf(name, stream))));
      return rowMarkup(
        [html`<label>${radio}<span>${names[stream]}</span></label>`, policies[stream], ...cells],
        headings,
        2,
      );
    });
    const head = columns.map((column, at) => {
      const sorted = column === by && html` aria-sort="${sign > 0 ? "ascending" : "descending"}"`;
      return html`<th scope="col" class="${at < 2 ? "words" : "figure"}"${sorted}><button type="button" data-column="${column}">${headings[at]}</button></th>`;
    });
    const box = element("stream-table");
    const focused = [...box.querySelectorAll<HTMLElement>("button, input")].indexOf(
      document.activeElement as HTMLElement,
    );
    fill(
      "stream-table",
      html`<table class="${widthClass(columns.length)}"><thead><tr>${head}</tr></thead><tbody>${rows}</tbody></table>`,
    );
    box.querySelectorAll<HTMLElement>("button, input")[focused]?.focus({ preventScroll: true });
    const matching = found.length < names.length ? ` that match, of ${countText(names.length)}` : "";
    const first = found.length > most ? `The first ${most} of ` : "";
    element("stream-count").textContent =
      `${first}${countText(found.length)} stream${found.length === 1 ? "" : "s"}${matching}.`;
    element("more-streams").hidden = found.length <= most;
    this.shown = most;
  }

  private cellOf(column: Column, stream: number): number | string {
    const { names, policies, figures } = this.table;
    if (column === "stream" || column === "policy") return (column === "stream" ? names : policies)[stream];
    return figures[column]?.[stream] ?? Infinity;
  }

  /** Each word is part of a name or a policy, or a comparison such as `size>1GB`. */
  private tests(): ((stream: number) => boolean)[] {
    const words = this.filter.value.replace(/\s*([<>=]+)\s*/g, "$1").match(/\S+/g) ?? [];
    return words.map((word) => {
      const [, name = "", signs, text] = /^(\w+)([<>]=?|=)(.*)$/.exec(word) ?? [];
      const column = name.toLowerCase() as FigureName;
      if (!Object.hasOwn(FIGURES, column)) {
        const { names, policies } = this.table;
        return (stream) => `${names[stream]} ${policies[stream]}`.toLowerCase().includes(word.toLowerCase());
      }
      const amount = amountOf(FIGURES[column].measure, text);
      return (stream) => signs.includes("<=>"[1 + ascending(this.cellOf(column, stream), amount)]);
    });
  }
}
