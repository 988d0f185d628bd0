/** A trace's rows as its file gives them, before they are placed on partitions. */
import { statSync } from "node:fs";
import { countText } from "../../sim/words.js";
import { TransactionRole } from "../../sim/writers/writer.js";
import { InputError, nearestName, type Problem, quoted } from "./errors.js";
import { type Header, readTable, type TableOptions } from "./table.js";
import { readTextFile } from "./text-file.js";
import { parseNumber } from "./units.js";

const NEEDED = ["time_ms", "key", "value_bytes"];
const COLUMNS = [...NEEDED, "partition", "batch", "timestamp_ms", "producer", "transaction"];
const LARGEST_FILE_BYTES = 500_000_000;
const MOST_KEYS = 16_000_000;
const LARGEST_INT = 2 ** 31 - 1;
export const MOST_ROW_PROBLEMS = 10;
const WAY_OUT = "`streamfit import` turns a trace of any size into a writer for the forecast engine";

export const TRACE_TABLE: TableOptions = {
  isHeader: (columns) => NEEDED.every((name) => columns.includes(name)),
  expected: "the columns time_ms, key and value_bytes",
};

/** Columns of `rows` items, with -1 for an empty cell. */
export interface TraceRows {
  file: string;
  rows: number;
  line: Int32Array;
  timeMs: Float64Array;
  /** The row's time where the cell is empty. */
  timestampMs?: Float64Array;
  partition?: Int32Array;
  /** An index into `keys`. */
  key: Int32Array;
  keys: string[];
  valueBytes: Int32Array;
  startsBatch: Uint8Array;
  /** An index into `producers`. */
  producer?: Int32Array;
  producers: string[];
  transaction?: Uint8Array;
}

/** A cell's whole number, however a spreadsheet has spelled it; undefined if the cell is empty. */
export function wholeCell(cell: string): number | undefined {
  let plain = 0;
  for (let at = 0; at < cell.length && plain >= 0; at++) {
    const digit = cell.charCodeAt(at) - 48;
    plain = digit >= 0 && digit <= 9 ? plain * 10 + digit : -1;
  }
  if (plain >= 0 && cell !== "") return plain;
  if (cell.trim() === "") return undefined;
  const number = parseNumber(cell.replace(/[.,]0{1,2}$/, ""), true);
  if (Number.isInteger(number)) return number;
  throw new InputError(`${quoted(cell)} is not a whole number; round it`);
}

const read = new Map<string, { version: string; rows: TraceRows }>();

/** A study resolves its scenario many times, so a file is only read again once it has changed. */
export function readTraceFile(file: string): TraceRows {
  const stats = statSync(file, { throwIfNoEntry: false });
  const version = `${stats?.mtimeMs} ${stats?.size}`;
  const known = read.get(file);
  if (known?.version === version) return known.rows;
  const rows = parseTrace(readTextFile(file, LARGEST_FILE_BYTES, WAY_OUT), file);
  read.set(file, { version, rows });
  return rows;
}

/** Numbers labels in the order in which they first appear. */
export class Labels<Label> extends Map<Label, number> {
  numberOf(label: Label): number {
    const known = this.get(label);
    if (known !== undefined) return known;
    if (this.size === MOST_KEYS) {
      throw new InputError(`the trace has more than ${countText(MOST_KEYS)} keys; ${WAY_OUT}`);
    }
    return this.set(label, this.size).size - 1;
  }
}

export function parseTrace(text: string, file: string): TraceRows {
  const capacity = lineCount(text);
  const [keys, producers] = [new Labels<string>(), new Labels<string>()];
  const trace: TraceRows = {
    file,
    rows: 0,
    line: new Int32Array(capacity),
    timeMs: new Float64Array(capacity),
    key: new Int32Array(capacity),
    keys: [],
    valueBytes: new Int32Array(capacity),
    startsBatch: new Uint8Array(capacity),
    producers: [],
  };
  const problems: Problem[] = [];
  readTable(text, { ...TRACE_TABLE, file }, (header) => {
    const [time, key, value, partition, batch, timestamp, producer, transaction] = columnIndexes(header, file);
    if (partition >= 0) trace.partition = new Int32Array(capacity);
    if (timestamp >= 0) trace.timestampMs = new Float64Array(capacity);
    if (producer >= 0) trace.producer = new Int32Array(capacity);
    if (transaction >= 0) trace.transaction = new Uint8Array(capacity);
    let lastBatch = "";
    let column = 0;
    const whole = (cells: string[], index: number) => {
      column = index;
      return wholeCell(cells[index]);
    };
    const size = (cells: string[], index: number) => {
      const number = whole(cells, index) ?? -1;
      if (number <= LARGEST_INT && (number >= 0 || cells[index].trim() === "")) return number;
      throw new InputError(
        `${quoted(cells[index])} is out of range; write 0 to ${LARGEST_INT}${index === value ? ", or nothing for a tombstone" : ""}`,
      );
    };
    return (cells, line) => {
      const row = trace.rows;
      try {
        const timeMs = whole(cells, time);
        if (timeMs === undefined) throw new InputError("this is empty; give the milliseconds from time zero");
        trace.timeMs[row] = timeMs;
        trace.valueBytes[row] = size(cells, value);
        if (trace.partition) trace.partition[row] = size(cells, partition);
        if (trace.timestampMs) trace.timestampMs[row] = whole(cells, timestamp) ?? timeMs;
        column = transaction;
        if (trace.transaction) trace.transaction[row] = roleOf(cells[transaction]);
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        problems.push({ file, line, field: header.columns[column], message: error.message });
        if (problems.length === MOST_ROW_PROBLEMS) throw new InputError(problems);
      }
      trace.key[row] = cells[key] === "" ? -1 : keys.numberOf(cells[key]);
      if (trace.producer) {
        trace.producer[row] = cells[producer].trim() === "" ? -1 : producers.numberOf(cells[producer].trim());
      }
      const label = batch < 0 ? "" : cells[batch].trim();
      trace.startsBatch[row] = label === "" || label !== lastBatch ? 1 : 0;
      lastBatch = label;
      trace.line[trace.rows++] = line;
    };
  });
  if (problems.length > 0) throw new InputError(problems);
  return { ...trace, keys: [...keys.keys()], producers: [...producers.keys()] };
}

function lineCount(text: string): number {
  const lineEnd = text.includes("\n") ? "\n" : "\r";
  let lines = 1;
  for (let at = text.indexOf(lineEnd); at >= 0; at = text.indexOf(lineEnd, at + 1)) lines++;
  return lines;
}

/** Other columns are left alone, unless one looks like a misspelt optional one. */
export function columnIndexes({ columns, line }: Header, file: string): number[] {
  const absent = COLUMNS.filter((name) => !columns.includes(name));
  const problems = columns.flatMap((name, index): Problem[] => {
    if (COLUMNS.includes(name)) {
      return columns.indexOf(name) < index
        ? [{ file, line, message: `the column ${name} appears twice; keep one` }]
        : [];
    }
    const meant = nearestName(name, absent);
    return meant
      ? [
          {
            file,
            line,
            message: `a trace has no column ${quoted(name)}; did you mean "${meant}"? If not, remove or rename it`,
          },
        ]
      : [];
  });
  if (problems.length > 0) throw new InputError(problems);
  return COLUMNS.map((name) => columns.indexOf(name));
}

const ROLES = new Map<string, number>([["", TransactionRole.none], ...Object.entries(TransactionRole)]);

export function roleOf(cell: string): number {
  const role = ROLES.get(cell.trim().toLowerCase());
  if (role !== undefined) return role;
  throw new InputError(`${quoted(cell)} is not a part in a transaction; write data, commit, abort or nothing`);
}
