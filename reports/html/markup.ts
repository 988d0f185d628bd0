/** HTML in which whatever is not itself markup stays text. */
import { type Cell, capitalised, percentText, type Section, type Table } from "../wording/section.js";
import type { Chart, Layer } from "./page/chart.js";

export class Markup {
  constructor(readonly source: string) {}
}

type Part = Markup | string | number | undefined | false | Part[];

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

export function sectionMarkup({ title, badge, scope, chart, table, points = [], footnote }: Figure): Markup {
  return html`<section>
<h2>${title} ${typeof badge === "object" && cellMarkup(badge)}</h2>
${scope && html`<p class="small">${capitalised(scope)}</p>`}
${chart && chartMarkup(chart, title)}
${table && tableMarkup(table)}
${points.length > 0 && html`<ul>${points.map((point) => html`<li>${point}</li>`)}</ul>`}
${footnote && html`<p class="small footnote">${footnote}</p>`}
</section>`;
}

/** Side by side where there is room. */
export function pairsMarkup(figures: Figure[]): Markup {
  return html`<div class="pairs">${figures.map(sectionMarkup)}</div>`;
}

export function statusMarkup(status: string, label: string): Markup {
  return html`<span class="status ${status}">${label}</span>`;
}

function chartMarkup(chart: Chart, title: string): Markup {
  const key = ({ shape, colour, label }: Layer) =>
    html`<span><i class="key ${shape}" style="background: var(--${colour})"></i>${label}</span>`;
  // A script's text is not unescaped, and only a "<" could end it early.
  const data = new Markup(JSON.stringify(chart).replaceAll("<", "\\u003c"));
  return html`<div class="legend">${chart.layers.map(key)}</div>
<div class="chart" role="img" aria-label="${title}"><script type="application/json">${data}</script><noscript>This chart needs JavaScript.</noscript></div>`;
}

function tableMarkup({ headings, rows, wordColumns = 1 }: Table): Markup {
  const kind = (column: number) => (column < wordColumns ? "words" : "figure");
  const rowMarkup = (cells: Cell[]) =>
    html`<tr>${cells.map((cell, column) => html`<td class="${kind(column)}">${cellMarkup(cell)}</td>`)}</tr>`;
  return html`<div class="scrolls"><table>
<thead><tr>${headings.map((heading, column) => html`<th class="${kind(column)}">${heading}</th>`)}</tr></thead>
<tbody>${rows.map(rowMarkup)}</tbody>
</table></div>`;
}

function cellMarkup(cell: Cell): Part {
  if (typeof cell === "string") return cell;
  if ("status" in cell) return statusMarkup(cell.status, cell.label);
  return html`${percentText(cell.share)}<i class="share ${cell.share > 1 && "missed"}" style="--share: ${(100 * cell.share).toFixed(1)}%"></i>`;
}
