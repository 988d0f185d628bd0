/** The one reader of CSV as people save it: any common separator, a title above the header, blank rows, quotes. */

import { parse } from "csv-parse/sync";
import { countedText, InputError } from "./errors.js";
import { LineSplitter } from "./lines.js";

export const DELIMITERS = [",", ";", "\t", "|"];
const MOST_TITLE_LINES = 50;
const MOST_LINES_A_ROW = 100;

export interface TableOptions {
  file?: string;
  /** Recognises the header by its column names, as `columnName` spells them. */
  isHeader(columns: string[]): boolean;
  /** For the message when no header is found, such as "the columns time_ms, key and value_bytes". */
  expected: string;
}

export interface Header {
  /** In lower case with underscores: `Value Bytes` and `valueBytes` are both `value_bytes`. */
  columns: string[];
  /** As the file spells them. */
  titles: string[];
  delimiter: string;
  line: number;
}

export function columnName(title: string): string {
  return title
    .replace(/([a-z])([A-Z])/g, "$1_$2")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, " ")
    .trim()
    .replaceAll(" ", "_");
}

/** Takes a table a line at a time, so that it also serves files too large to hold. */
export class TableReader {
  header?: Header;
  /** Where the row last returned starts. */
  line = 0;
  private linesRead = 0;
  private unclosed?: string;

  constructor(private readonly options: TableOptions) {}

  /** The cells of a data row, one for each column, trimmed outside any quotes; undefined for any other line. */
  push(text: string): string[] | undefined {
    this.linesRead++;
    if (this.unclosed === undefined) this.line = this.linesRead;
    const { header } = this;
    if (!header) return this.findHeader(text);
    const row = this.unclosed === undefined ? text : `${this.unclosed}\n${text}`;
    const cells = splitCells(row, header.delimiter);
    this.unclosed = cells ? undefined : row;
    if (!cells) return this.linesRead - this.line > MOST_LINES_A_ROW ? this.failUnclosed() : undefined;
    if (cells.every(isBlank) || cells.every((cell, index) => cell === header.titles[index])) return undefined;
    const width = header.columns.length;
    if (cells.length === width) return cells;
    if (row.startsWith("#")) return undefined;
    if (cells.length < width && header.columns.slice(cells.length).every(isBlank)) {
      return header.columns.map((_, index) => cells[index] ?? "");
    }
    if (cells.length > width && cells.slice(width).every(isBlank)) return cells.slice(0, width);
    const advice =
      cells.length > width
        ? `put quotes round a cell that holds ${JSON.stringify(header.delimiter)}`
        : "keep the separator for an empty cell, and check that the file is not broken off";
    return this.fail(`this row has ${countedText(cells.length, "cell")} and the header has ${width}; ${advice}`);
  }

  /** Call after the last line. */
  end(): void {
    if (this.unclosed !== undefined) this.failUnclosed();
    if (!this.header) this.failNoHeader();
  }

  private findHeader(text: string): undefined {
    for (const delimiter of DELIMITERS) {
      const titles = splitCells(text, delimiter) ?? [];
      const columns = titles.map(columnName);
      if (titles.length < 2 || !this.options.isHeader(columns)) continue;
      this.header = { columns, titles, delimiter, line: this.line };
      return;
    }
    if (this.linesRead > MOST_TITLE_LINES) this.failNoHeader();
  }

  private failNoHeader(): never {
    this.line = 1;
    return this.fail(`no header row was found; expected ${this.options.expected}`);
  }

  private failUnclosed(): never {
    return this.fail('a quote opens in this row and never closes; close it, and write "" for a quote inside a cell');
  }

  private fail(message: string): never {
    throw new InputError({ file: this.options.file, line: this.line, message });
  }
}

function isBlank(cell: string): boolean {
  return cell.trim() === "";
}

/** Undefined while a quote is still open. Rows whose quotes hide nothing skip the full parser, which is far slower. */
export function splitCells(row: string, delimiter: string): string[] | undefined {
  const cells: string[] = [];
  for (let from = 0; from <= row.length; ) {
    const found = row.indexOf(delimiter, from);
    const to = found < 0 ? row.length : found;
    const cell = row.slice(from, to).trim();
    if (cell[0] !== '"') cells.push(cell);
    else if (cell.indexOf('"', 1) === cell.length - 1) cells.push(cell.slice(1, -1));
    else return splitQuotedCells(row, delimiter);
    from = to + 1;
  }
  return cells;
}

function splitQuotedCells(row: string, delimiter: string): string[] | undefined {
  try {
    return parse(row, { delimiter, trim: true, relax_quotes: true, record_delimiter: "\r" })[0];
  } catch {
    return undefined;
  }
}

/** Reads a whole table. `start` gets the header, and gives the function that takes each row. */
export function readTable(
  text: string,
  options: TableOptions,
  start: (header: Header) => (cells: string[], line: number) => void,
): void {
  const reader = new TableReader(options);
  let takeRow: ReturnType<typeof start> | undefined;
  const lines = new LineSplitter((line) => {
    const cells = reader.push(line);
    if (reader.header) takeRow ??= start(reader.header);
    if (cells) takeRow?.(cells, reader.line);
  });
  lines.push(text);
  lines.end();
  reader.end();
}
