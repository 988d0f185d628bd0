import { stringify } from "csv-stringify/sync";

export type Cell = string | number | null | undefined;

/** Each column's header, and how to get its cell from a row. */
export type Columns<Row> = Record<string, (row: Row) => Cell>;

/** A CSV file, made afresh each time that it is read. */
export function csvTable<Row>(columns: Columns<Row>, rows: () => Row[]): Iterable<string> {
  const getters = Object.values(columns);
  return {
    *[Symbol.iterator]() {
      const line = lineWriter();
      yield `${line(Object.keys(columns))}\n`;
      yield rows()
        .map((row) => `${line(getters.map((get) => get(row)))}\n`)
        .join("");
    },
  };
}

/** Only text goes through csv-stringify, once for each distinct value: numbers need no escaping, and are many. */
export function lineWriter(): (cells: Cell[]) => string {
  const escaped = new Map<string, string>();
  function field(cell: Cell): string | number {
    if (typeof cell === "number") return Number.isFinite(cell) ? cell : "";
    if (!cell) return "";
    const text = escaped.get(cell) ?? stringify([[cell]], { escape_formulas: true, eof: false });
    escaped.set(cell, text);
    return text;
  }
  return (cells) => cells.map(field).join();
}
