/** What Kafka did with each scenario under test/fixtures/kafka. A recording is a folder; its parent names its kind. */
import fs from "node:fs";
import path from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";

const FIXTURES = "test/fixtures/kafka";

export function recordingsOf(kind: string): string[] {
  return fs.readdirSync(path.join(FIXTURES, kind)).map((name) => path.join(FIXTURES, kind, name));
}

export function allRecordings(): string[] {
  return fs.readdirSync(FIXTURES).flatMap(recordingsOf);
}

export const scenarioFile = (folder: string) => path.join(folder, "scenario.json");

const seriesFile = (folder: string) => path.join(folder, "kafka.csv.gz");

/** Empty for a scenario that has not been recorded yet. */
export function recordedSeries(folder: string): string {
  return fs.existsSync(seriesFile(folder)) ? gunzipSync(fs.readFileSync(seriesFile(folder))).toString() : "";
}

export function saveSeries(folder: string, series: string): void {
  fs.writeFileSync(seriesFile(folder), gzipSync(series, { level: 9 }));
}
