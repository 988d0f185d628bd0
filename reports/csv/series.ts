/** series.csv, and the same for every rule of a comparison. */

import { type RunResult, streamColumns } from "../../sim/model/result.js";
import type { Comparison, RunStudy } from "../../studies/results.js";
import { snakeCase } from "../figures.js";
import { bandFigures, sampleTable, type Track } from "./samples.js";

const columns = streamColumns.filter((column) => column !== "shortestReplayWindowMs");
const headers = columns.map((column) => snakeCase(column).replace(/_ms$/, "_s"));

export function seriesCsv(run: RunStudy): Iterable<string> {
  return sampleTable(["stream"], () => [[run, streamTracks(run, [])]]);
}

export function comparisonSeriesCsv({ rules }: Comparison): Iterable<string> {
  return sampleTable(["rule", "stream"], () =>
    rules
      .filter((row) => row.offered)
      .map(({ rule, result }): [RunResult, Track[]] => [result, streamTracks(result, [rule])]),
  );
}

function streamTracks({ streams, series, uncertainty }: RunStudy, labels: string[]): Track[] {
  return series.streams.map((stream, index) => {
    const figures: Track["figures"] = {};
    for (const [at, column] of columns.entries())
      figures[headers[at]] = column.endsWith("Ms") ? stream[column].map((ms) => ms / 1000) : stream[column];
    if (stream.compactedDiskBytes) figures.compacted_disk_bytes = stream.compactedDiskBytes;
    const band = bandFigures("disk_bytes", uncertainty?.streamDiskBytes[index]);
    return { labels: [...labels, streams[index].name], figures: Object.assign(figures, band) };
  });
}
