/** A trace's rows as its file gives them, before they are placed on partitions. */

import { countText } from "../../sim/model/words.js";
import { InputError, type Problem } from "../values/errors.js";
import { lineCount } from "../values/lines.js";
import { readTable } from "../values/table.js";
import type { FileFormat } from "./files.js";
import { columnIndexes, roleOf, sizeCell, TRACE_TABLE, wholeCell } from "./trace-columns.js";

const MOST_KEYS = 16_000_000;
export const MOST_ROW_PROBLEMS = 10;
const WAY_OUT = "`streamfit import` turns a trace of any size into a writer for the forecast engine";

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

export const TRACE_FILE: FileFormat<TraceRows> = { limitBytes: 500e6, wayOut: WAY_OUT, parse: parseTrace };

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

function parseTrace(text: string, file: string): TraceRows {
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
    /** Notes the column, so that a fault can name it. */
    const cell = (cells: string[], index: number) => {
      column = index;
      return cells[index];
    };
    return (cells, line) => {
      const row = trace.rows;
      try {
        const timeMs = wholeCell(cell(cells, time));
        if (timeMs === undefined) throw new InputError("this is empty; give the milliseconds from time zero");
        trace.timeMs[row] = timeMs;
        trace.valueBytes[row] = sizeCell(cell(cells, value), ", or nothing for a tombstone") ?? -1;
        if (trace.partition) trace.partition[row] = sizeCell(cell(cells, partition)) ?? -1;
        if (trace.timestampMs) trace.timestampMs[row] = wholeCell(cell(cells, timestamp)) ?? timeMs;
        if (trace.transaction) trace.transaction[row] = roleOf(cell(cells, transaction));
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
