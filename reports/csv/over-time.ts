/** The other files that follow a run through time: reclaims, headroom and brokers. */
import type { RunStudy } from "../../scenarios/studies/results.js";
import type { BrokerSeries, Reclaim, RunResult } from "../../sim/result.js";
import { inTargetUnit, secondsOf, targetUnits } from "../figures.js";
import { percentileColumns, type SampleRow, sampleRows, samplesOf, timeColumns } from "./samples.js";
import { type Columns, csvTable } from "./table.js";

export function reclaimsCsv(run: RunResult): Iterable<string> {
  return csvTable<SampleRow<Reclaim>>(
    {
      ...timeColumns,
      stream: ({ item }) => run.streams[item.stream].name,
      rule: ({ item }) => item.reason,
      reclaimed_bytes: ({ item }) => Math.round(item.bytes),
      first_s: ({ item }) => secondsOf(item.firstMs),
      last_s: ({ item }) => secondsOf(item.lastMs),
    },
    function* () {
      const samples = samplesOf(run);
      for (const item of run.series.reclaims) yield { at: samples[item.sample], item };
    },
  );
}

export function headroomCsv(run: RunStudy): Iterable<string> {
  const targets = run.verdicts.map((verdict, index) => ({
    verdict,
    series: run.series.targets[index],
    band: run.uncertainty?.targets[index].band,
  }));
  type Row = SampleRow<(typeof targets)[number]>;
  // Targets differ in unit, so each unit has its own columns, and a row fills only those of its target.
  const units = new Set(["bytes", ...run.verdicts.map(({ target }) => targetUnits[target.kind])]);
  const columns: Columns<Row> = { ...timeColumns, target: ({ item }) => item.verdict.target.name };
  for (const unit of units) {
    const cell = ({ item }: Row, figure = Number.NaN) =>
      targetUnits[item.verdict.target.kind] === unit ? inTargetUnit(item.verdict, figure) : undefined;
    const worst = ({ at, item }: Row) => item.series.worst[at.sample];
    const sign = ({ item }: Row) => (item.verdict.target.kind === "replay" ? -1 : 1);
    columns[`value_${unit}`] = (row) => cell(row, row.item.series.value[row.at.sample]);
    columns[`worst_${unit}`] = (row) => cell(row, worst(row));
    columns[`limit_${unit}`] = (row) => cell(row, row.item.verdict.limit);
    columns[`headroom_${unit}`] = (row) => cell(row, sign(row) * (row.item.verdict.limit - worst(row)));
    if (run.uncertainty)
      Object.assign(
        columns,
        percentileColumns<Row>(`value_${unit}`, (row, percentile) =>
          cell(row, row.item.band?.[percentile][row.at.sample]),
        ),
      );
  }
  return csvTable(columns, () => sampleRows(run, targets));
}

export function brokersCsv(run: RunResult): Iterable<string> {
  return csvTable<SampleRow<BrokerSeries>>(
    {
      ...timeColumns,
      broker: ({ item }) => item.id,
      disk_bytes: ({ at, item }) => item.diskBytes[at.sample],
      peak_disk_bytes: ({ at, item }) => item.peakDiskBytes[at.sample],
      log_bytes: ({ at, item }) => item.logBytes[at.sample],
      cleaner_busy_share: ({ at, item }) => Math.round(1e4 * item.cleanerBusy[at.sample]) / 1e4,
      waiting_logs: ({ at, item }) => item.waitingLogs[at.sample],
    },
    () => sampleRows(run, run.series.brokers),
  );
}
