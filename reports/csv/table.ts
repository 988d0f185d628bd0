import { stringify } from "csv-stringify/sync";

export type Cell = string | number | null | undefined;

/** Each column's header, and how to get its cell from a row. */
export type Columns<Row> = Record<string, (row: Row) => Cell>;

const ROWS_A_CHUNK = 1000;

/**
 * A CSV file in chunks, made afresh each time that it is read. Only text goes through csv-stringify, once for each
 * distinct value: numbers need no escaping, and a fleet has millions of them.
 */
export function csvTable<Row>(columns: Columns<Row>, rows: () => Iterable<Row>): Iterable<string> {
  const getters = Object.values(columns);
  const escaped = new Map<string, string>();

  function field(cell: Cell): string | number {
    if (typeof cell === "number") return Number.isFinite(cell) ? cell : "";
    if (!cell) return "";
    const text = escaped.get(cell) ?? stringify([[cell]], { escape_formulas: true, eof: false });
    escaped.set(cell, text);
    return text;
  }

  return {
    *[Symbol.iterator]() {
      let lines = [Object.keys(columns).map(field).join()];
      for (const row of rows()) {
        if (lines.length === ROWS_A_CHUNK) {
          yield `${lines.join("\n")}\n`;
          lines = [];
        }
        lines.push(getters.map((get) => field(get(row))).join());
      }
      yield `${lines.join("\n")}\n`;
    },
  };
}
