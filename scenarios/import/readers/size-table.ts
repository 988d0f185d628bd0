/** A table of times and sizes, as Grafana, CloudWatch or a spreadsheet exports it. */
import { group } from "d3-array";
import { bytesText } from "../../../sim/model/words.js";
import { catching, InputError, located } from "../../values/errors.js";
import { columnName, DELIMITERS, type Header, splitCells, TableReader } from "../../values/table.js";
import { looksLikeDate } from "../../values/times.js";
import type { Series } from "../facts.js";
import { LABEL_NAMES, labelsIn, subjectOf } from "./labels.js";
import { decoded, type Listing, type Paste, type Reader } from "./reader.js";
import { isUnit, sizeColumn } from "./size-column.js";
import { type Row, TIME_COLUMN, timeReader } from "./time-column.js";

const MOST_TITLE_LINES = 50;
const MOST_BYTES = 50e6;
const NO_VALUE = /^(?:|null|undefined|nan|n\/a|#n\/a|-|no data)$/i;
/** Columns that say which series a row is of, beside a metric's labels. */
const NAME_COLUMN = /^(?:series|metric|name|label|legend|stream)$/;
const SUMMARY_ROW = /^(?:grand )?(?:total|sum|average|mean|max|min)\b/i;

/** Headers come in any language, so a table is known by its first row: it has a time where the line above has a word. */
export const sizeTable: Reader = (paste) => {
  let above: { text: string; line: number } | undefined;
  let rows: Listing | undefined;
  return {
    take(text) {
      if (rows) return rows.take(text);
      if (paste.line > MOST_TITLE_LINES || paste.line === above?.line || /^[\s,;|]*$/.test(text)) return false;
      const row = decoded(paste.raw);
      rows = above && startTable(paste, above, row);
      if (above && !rows && isUnitsRow(above.text, row))
        paste.refuse("this row holds units; put each in its column's title, as in orders (GiB)");
      if (!above || !text.startsWith("#") || DELIMITERS.some((mark) => text.includes(mark)))
        above = { text: row.normalize("NFKC").replace(/^# ?/, ""), line: paste.line };
      return rows?.take(text) ?? false;
    },
    stray: (text) => rows?.stray?.(text),
    end() {
      if (rows) rows.end?.();
      else if (above && headerDelimiter(above.text)) paste.pass("this table has a header, but no rows", false);
    },
  };
};

/** If the line has several titles, and the first is that of a time. */
function headerDelimiter(text: string) {
  return DELIMITERS.find((delimiter) => {
    const titles = splitCells(text, delimiter) ?? [];
    return titles.length > 1 && TIME_COLUMN.test(columnName(titles[0]));
  });
}

/** Such a row would pass for the header, and the columns would lose their names. */
function isUnitsRow(header: string, row: string): boolean {
  const delimiter = headerDelimiter(header);
  const [time = "", ...cells] = (delimiter && splitCells(row, delimiter)) || [];
  return !/\d/.test(time) && cells.some(isUnit) && cells.every((cell) => !cell.trim() || isUnit(cell));
}

function startTable(paste: Paste, above: { text: string; line: number }, row: string): Listing | undefined {
  for (const delimiter of DELIMITERS) {
    const [titles = [], cells = []] = [above.text, row].map((text) => splitCells(text, delimiter));
    const isTime = (title: string, at: number) =>
      /^(?:[^\d=:{][^=:{]*)?$/.test(title) &&
      (looksLikeDate(cells[at]) || (TIME_COLUMN.test(columnName(title)) && /^-?\d/.test(cells[at] ?? "")));
    const times = titles.flatMap((title, at) => (isTime(title, at) ? at : []));
    // A line of a log also starts with a date and a comma.
    const isTable =
      times.some((at) => TIME_COLUMN.test(columnName(titles[at]))) ||
      cells.some(
        (cell, at) => !times.includes(at) && /^[-+]?[\d.,' ]+(?:e[-+]?\d+)? ?(?:[kmgtp]i?)?[b%]?$/i.test(cell),
      );
    if (titles.length < 2 || times.length === 0 || !isTable || titles.some(looksLikeDate)) continue;
    const table = new TableReader({ expected: "", isHeader: (columns) => columns.length === titles.length });
    table.push(above.text);
    if (table.header?.delimiter === delimiter)
      return tableRows(paste, table, { ...table.header, line: above.line }, times);
  }
  return undefined;
}

function atLine<Result>(paste: Paste, read: () => Result, line?: number): Result {
  return catching(read, ({ problems }) => paste.refuse(problems[0].message, line));
}

function tableRows(paste: Paste, table: TableReader, header: Header, times: number[]): Listing {
  const rows: Row[] = [];
  let bytes = 0;
  return {
    take(text) {
      bytes += text.length;
      if (bytes > MOST_BYTES) paste.fail(`a table of at most ${bytesText(MOST_BYTES)}: export it with a longer step`);
      if (/^(?:```|\.\.\.$|#)/.test(text)) return true;
      atLine(paste, () => {
        const cells = table.push(decoded(paste.raw))?.map((cell) => cell.trim());
        if (cells && !SUMMARY_ROW.test(cells[times[0]])) rows.push({ cells, line: paste.line });
      });
      return true;
    },
    end() {
      atLine(paste, () => table.end());
      const all = seriesOf(paste, header, rows, times);
      if (all.length === 0) paste.fail("a column of sizes beside the times", header.line);
      for (const series of all) paste.state({ kind: "series", ...series }, header.line);
    },
  };
}

function seriesOf(paste: Paste, header: Header, rows: Row[], times: number[]): Series[] {
  const { columns, titles } = header;
  const others = columns.flatMap((name, at) => (times.includes(at) || TIME_COLUMN.test(name) ? [] : at));
  const naming = others.filter((at) => LABEL_NAMES.has(columns[at]) || NAME_COLUMN.test(columns[at]));
  const figures = others.filter((at) => rows.some(({ cells }) => /^[-+]?[\d.]/.test(cells[at])));
  // A lone column of figures is the sizes, whatever it is called.
  const sizes = figures.length > 1 ? figures.filter((at) => !naming.includes(at)) : figures;
  const labels = naming.filter((at) => !sizes.includes(at));
  const filled = rows.filter(({ cells }) => sizes.some((at) => !NO_VALUE.test(cells[at])));
  if (filled.length === 0) return [];
  const readTime = timeReader(header, times, filled);
  const timed = filled.map((row) => ({ ...row, ...atLine(paste, () => readTime(row), row.line) }));
  const [{ clock }] = timed;
  const odd = timed.find((row) => row.clock !== clock);
  if (odd)
    paste.refuse(
      "this row's time is not of the first row's kind: use all dates with a zone, all without, or all durations",
      odd.line,
    );
  const byLabels = group(
    timed.sort((one, other) => one.ms - other.ms),
    ({ cells }) => labels.map((at) => cells[at]).join(" "),
  );

  return [...byLabels].flatMap(([named, own]) =>
    sizes.flatMap((at): Series | [] => {
      const stated = Object.fromEntries(labels.map((label) => [columns[label], own[0].cells[label]]));
      const title = [named, sizes.length > 1 || !named ? titles[at] : ""].filter(Boolean).join(" ");
      const of = subjectOf({ ...labelsIn(/\{.*\}/.exec(title)?.[0] ?? ""), ...stated });
      const measure = /kafka_log_/i.test(title) ? "log" : undefined;
      const series: Series = { title, of, measure, clock, timesMs: [], bytes: [] };
      const known = own.filter(({ cells }) => !NO_VALUE.test(cells[at]));
      const readAll = (): Series | [] => {
        const { read, unit } = located({ line: header.line }, () => sizeColumn(header, at, known));
        for (const [index, row] of known.entries())
          located({ line: row.line }, () => addPoint(series, row.ms, read(row), known[index - 1]));
        return known.length > 0 ? { ...series, unit } : [];
      };
      return catching(readAll, ({ problems: [{ message, line = header.line }] }) => ({
        ...series,
        fault: { message, line },
      }));
    }),
  );
}

function addPoint({ timesMs, bytes }: Series, ms: number, size: number, before?: Row): void {
  if (timesMs.at(-1) !== ms) {
    timesMs.push(ms);
    bytes.push(size);
  } else if (bytes.at(-1) !== size)
    throw new InputError(
      `this time is also on line ${before?.line}, with another size; export one series, or one a column`,
    );
}
