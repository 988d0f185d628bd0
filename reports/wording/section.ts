/** The parts of a report that are words and tables, apart from how the terminal or the page lays them out. */
import type { Status } from "../../sim/model/result.js";
import { shareText } from "../../sim/model/words.js";

export type Cell = string | { status: Status | "not offered"; label: string } | { share: number };

export interface Table {
  /** A line break in a heading is where it may be folded. */
  headings: string[];
  rows: Cell[][];
  /** How many columns hold words. The rest hold figures. */
  wordColumns?: number;
}

export interface Section {
  title: string;
  /** What the figures cover. */
  scope?: string;

  table?: Table;
  points?: string[];
  /** Small print: how to read the table, and what was left out for length. */
  footnote?: string;
}

/** Each column's heading, and how to get its cell from a row. `false` leaves the column out. */
type TableColumns<Row> = Record<string, ((row: Row) => Cell) | false>;

export function tableOf<Row>(rows: Row[], columns: TableColumns<Row>, wordColumns = 1): Table {
  const shown = Object.entries(columns).flatMap(([heading, cell]) => (cell ? [{ heading, cell }] : []));
  return {
    headings: shown.map(({ heading }) => heading),
    rows: rows.map((row) => shown.map(({ cell }) => cell(row))),
    wordColumns,
  };
}

/** The section cut to `most` rows and points, or nothing if it is empty. */
export function shortened(section: Section, most: number, file = "summary.json"): Section[] {
  const { table, points = [] } = section;
  const count = Math.max(table?.rows.length ?? 0, points.length);
  if (count <= most + 1) return count > 0 ? [section] : [];
  return [
    {
      ...section,
      table: table && { ...table, rows: table.rows.slice(0, most) },
      points: points.slice(0, most),
      footnote: `${count - most} more are in ${file}. ${section.footnote ?? ""}`.trim(),
    },
  ];
}

/** Never rounds a little down to none, or nearly all up to all. */
export function percentText(share: number): string {
  if (share > 0 && share < 0.001) return "<0.1%";
  return share > 0.999 && share < 1 ? ">99.9%" : shareText(share);
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
