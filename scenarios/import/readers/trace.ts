/** A trace, as scenarios take it, read a row at a time. */
import { TransactionRole } from "../../../sim/model/writer.js";
import { columnIndexes, isMarker, roleOf, sizeCell, TRACE_TABLE, wholeCell } from "../../format/trace-columns.js";
import { catching, InputError } from "../../values/errors.js";
import { type Header, TableReader } from "../../values/table.js";
import { UNNAMED } from "../facts.js";
import { decoded, type Listing, type Paste, type Reader } from "./reader.js";

export const trace: Reader = (paste) => {
  let rows: Listing | undefined;
  return {
    take(text) {
      if (rows) return rows.take(text);
      if (text.length > 1000 || !/time.{0,2}ms/i.test(paste.raw)) return false;
      const table = new TableReader(TRACE_TABLE);
      table.push(paste.raw);
      rows = table.header && traceRows(paste, table, table.header);
      return rows !== undefined;
    },
    stray: (text) => rows?.stray?.(text),
    end: () => rows?.end?.(),
  };
};

function traceRows(paste: Paste, table: TableReader, header: Header): Listing {
  const [time, key, value, partition, batch, , producer, transaction] = guarded(() => columnIndexes(header));
  const sample = paste.sample(UNNAMED);
  let label = "";
  let batchRecords = 0;

  function guarded<Result>(read: () => Result): Result {
    return catching(read, ({ problems }) => paste.fail(`a row of a trace: ${problems[0].message}`));
  }

  function takeRow(): void {
    const cells = table.push(paste.raw);
    if (!cells) return;
    const timeMs = wholeCell(lettersOf(cells[time]));
    if (timeMs === undefined) throw new InputError("time_ms is empty");
    const lane = sample.lane(partition < 0 ? undefined : sizeCell(lettersOf(cells[partition])));
    const role = transaction < 0 ? TransactionRole.none : roleOf(lettersOf(cells[transaction]));
    if (isMarker(role)) {
      sample.transactions.markers++;
      if (role === TransactionRole.abort) sample.transactions.aborts++;
      return;
    }
    const rowLabel = batch < 0 ? "" : cells[batch].trim();
    if (rowLabel === "" || rowLabel !== label) closeBatch();
    label = rowLabel;
    batchRecords++;
    if (producer >= 0 && cells[producer].trim() !== "") sample.idempotent = true;
    lane.count(1, timeMs);
    sample.addKey(lane, cells[key].length || -1, cells[key]);
    sample.addValue(sizeCell(lettersOf(cells[value])) ?? -1);
  }

  function closeBatch(): void {
    if (batchRecords > 0) sample.addBatch(batchRecords);
    batchRecords = 0;
  }

  return {
    take(text) {
      // Another command's output may follow. If no reader wants the line, it comes back as a stray.
      if (time === 0 && text.charCodeAt(0) > 0x39) return false;
      if (text !== "...") guarded(takeRow);
      return true;
    },
    stray(text) {
      if (!text.startsWith("```")) guarded(takeRow);
    },
    end() {
      closeBatch();
      guarded(() => table.end());
    },
  };
}

/** Thousands may be set off with a non-breaking space. Decoding every cell would slow a large trace down. */
function lettersOf(cell: string): string {
  for (let at = 0; at < cell.length; at++) if (cell.charCodeAt(at) > 0x7f) return decoded(cell);
  return cell;
}
