/** HTML in which whatever is not itself markup stays text. */
import { type Cell, capitalised, percentText, type Section, type Table } from "../wording/section.js";
import type { Chart, Layer } from "./page/chart.js";

/** A longer table scrolls in a box of its own. */
const MOST_PLAIN_ROWS = 16;

export class Markup {
  constructor(readonly source: string) {}
}

export type Part = Markup | string | number | undefined | false | Part[];

/** A section with a chart between its title and its table. */
export interface Figure extends Section {
  /** Beside the title. */
  badge?: Cell;
  chart?: Chart;
}

export function html(literals: TemplateStringsArray, ...parts: Part[]): Markup {
  return new Markup(String.raw({ raw: literals }, ...parts.map(sourceOf)));
}

function sourceOf(part: Part): string {
  if (part instanceof Markup) return part.source;
  if (Array.isArray(part)) return part.map(sourceOf).join("\n");
  if (part === undefined || part === false) return "";
  return String(part).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** For the page's script. Its text is not unescaped, and only a "<" could end it early. */
export function dataMarkup(data: unknown, id?: string): Markup {
  const text = new Markup(JSON.stringify(data).replaceAll("<", "\\u003c"));
  return html`<script type="application/json"${id && html` id="${id}"`}>${text}</script>`;
}

export function sectionMarkup({ title, badge, scope, chart, table, points = [], footnote }: Figure): Markup {
  return html`<section>
<h2>${title} ${typeof badge === "object" && cellMarkup(badge)}</h2>
${scope && html`<p class="small">${capitalised(scope)}</p>`}
${chart && chartMarkup(chart, title)}
${table && tableMarkup(table, title)}
${listMarkup(points)}
${footnote && html`<p class="small footnote">${footnote}</p>`}
</section>`;
}

/** Side by side where there is room. */
export function pairsMarkup(figures: Figure[]): Markup {
  return html`<div class="pairs">${figures.map(sectionMarkup)}</div>`;
}

export function listMarkup(points: string[]): Part {
  return points.length > 0 && html`<ul>${points.map((point) => html`<li>${point}</li>`)}</ul>`;
}

export function statusMarkup(status: string, label = status): Markup {
  return html`<span class="status ${status}">${label}</span>`;
}

export function commandMarkup(command: string, label = "Copy command"): Markup {
  return html`<div class="command"><pre>${command}</pre><button type="button" class="copy" aria-live="polite" data-label="${label}">${label}</button></div>`;
}

export function chartMarkup(chart: Chart, title: string): Markup {
  const key = ({ shape, colour, label }: Layer) =>
    html`<span><i class="key ${shape}" style="background: var(--${colour})"></i>${label}</span>`;
  const ghost = chart.ghost && html`<span><i class="key ghost"></i>${chart.ghost.label}</span>`;
  return html`<div class="legend">${chart.layers.map(key)} ${ghost}</div>
<div class="chart" style="--height: ${chart.height}px" tabindex="0" role="img" aria-label="${title}. The arrow keys read it out.">${dataMarkup(chart)}<noscript>This chart needs JavaScript.</noscript></div>`;
}

function tableMarkup({ headings, rows, wordColumns = 1 }: Table, title: string): Markup {
  const kind = (column: number) => (column < wordColumns ? "words" : "figure");
  const head = headings.map((heading, column) => html`<th scope="col" class="${kind(column)}">${heading}</th>`);
  const body = rows.map((cells) => rowMarkup(cells.map(cellMarkup), headings, wordColumns));
  const scrolls = rows.length > MOST_PLAIN_ROWS && html` tabindex="0" role="group" aria-label="${title}"`;
  return html`<div class="table"${scrolls}><table class="${widthClass(headings.length)}">
<thead><tr>${head}</tr></thead>
<tbody>${body}</tbody>
</table></div>`;
}

/** Where its columns do not fit, a table lists each row's cells under their headings. */
export const widthClass = (columns: number) =>
  columns > 6 ? "wide" : columns > 4 ? "medium" : columns > 3 && "narrow";

export function rowMarkup(cells: Part[], headings: string[], wordColumns: number): Markup {
  const cellOf = (cell: Part, column: number) =>
    html`<td class="${column < wordColumns ? "words" : "figure"}" data-heading="${headings[column]}">${cell}</td>`;
  return html`<tr>${cells.map(cellOf)}</tr>`;
}

function cellMarkup(cell: Cell): Part {
  if (typeof cell === "string") return /\S{14}/.test(cell) ? html`<span class="long">${cell}</span>` : cell;
  if ("status" in cell) return statusMarkup(cell.status, cell.label);
  return html`${percentText(cell.share)}<i class="share ${cell.share > 1 && "missed"}" style="--share: ${(100 * cell.share).toFixed(1)}%"></i>`;
}
