/** series.csv, and the same for every rule of a comparison. */
import type { Comparison, Percentiles, RunStudy } from "../../scenarios/studies/results.js";
import { type RunResult, type StreamSeries, streamColumns } from "../../sim/result.js";
import { secondsOf, snakeCase } from "../figures.js";
import { percentileColumns, type SampleRow, sampleRows, timeColumns } from "./samples.js";
import { type Columns, csvTable } from "./table.js";

interface NamedSeries {
  rule?: string;
  name: string;
  series: StreamSeries;
  band?: Percentiles<Float64Array>;
}

type Row = SampleRow<NamedSeries>;

export function seriesCsv(run: RunStudy): Iterable<string> {
  const bands = percentileColumns<Row>("disk_bytes", ({ at, item }, percentile) =>
    Math.round(item.band?.[percentile][at.sample] ?? Number.NaN),
  );
  return csvTable({ ...seriesColumns([run]), ...(run.uncertainty && bands) }, () => sampleRows(run, namedSeries(run)));
}

export function comparisonSeriesCsv({ rules }: Comparison): Iterable<string> {
  const offered = rules.filter((row) => row.offered);
  const columns: Columns<Row> = { rule: ({ item }) => item.rule, ...seriesColumns(offered.map((row) => row.result)) };
  return csvTable(columns, function* () {
    for (const { rule, result } of offered) yield* sampleRows(result, namedSeries(result, rule));
  });
}

function namedSeries({ streams, series, uncertainty }: RunStudy, rule?: string): NamedSeries[] {
  return streams.map(({ name }, index) => ({
    rule,
    name,
    series: series.streams[index],
    band: uncertainty?.streamDiskBytes[index],
  }));
}

function seriesColumns(runs: RunResult[]): Columns<Row> {
  const columns: Columns<Row> = { ...timeColumns, stream: ({ item }) => item.name };
  for (const column of streamColumns) {
    const header = snakeCase(column);
    if (column.endsWith("Ms"))
      columns[header.replace(/_ms$/, "_s")] = ({ at, item }) => secondsOf(item.series[column][at.sample]);
    else columns[header] = ({ at, item }) => item.series[column][at.sample];
  }
  if (runs.some(({ series }) => series.streams.some((stream) => stream.compactedDiskBytes)))
    columns.compacted_disk_bytes = ({ at, item }) =>
      (item.series.compactedDiskBytes ?? item.series.diskBytes)[at.sample];
  return columns;
}
