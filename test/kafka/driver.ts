/** Runs scenarios through Kafka's own log and cleaner, on one broker under a virtual clock. */
import { execFile } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { pipeline } from "node:stream/promises";
import { promisify } from "node:util";
import { driverLines } from "./batches.js";
import { javaEnvironment } from "./java.js";
import { bytes, ms, plainConfig } from "./units.js";

export interface KafkaRun {
  /** Sizes over time, as CSV. */
  series: string;
  /** In the driver alone: without starting Java or making up the writes. */
  seconds: number;
  /** Kafka gave up on a log because a pass's output did not fit a tiny index. The product does not model that. */
  indexOverflowed: boolean;
}

/** Kafka syncs each file that it rewrites, which costs nothing in memory. The largest recording needs about 10 GB. */
export function scratchFolder(): string {
  const memory = fs.existsSync("/dev/shm") && fs.statfsSync("/dev/shm");
  const parent = memory && memory.bavail * memory.bsize > 12e9 ? "/dev/shm" : os.tmpdir();
  return fs.mkdtempSync(path.join(parent, "streamfit-kafka-"));
}

/** Runs all the scenario files, which are JSON, in one JVM. */
export async function runKafka(files: string[]): Promise<KafkaRun[]> {
  const scratch = scratchFolder();
  try {
    const jobs = files.map((file, index) => path.join(scratch, `${index}-${path.basename(path.dirname(file))}`));
    for (const [index, file] of files.entries()) await prepare(file, jobs[index]);
    const { stdout } = await promisify(execFile)("java", ["-XX:+UseSerialGC", "Driver", ...jobs], {
      env: javaEnvironment(),
    });
    const reports = stdout.split("\n");
    return jobs.map((job, index) => ({
      series: fs.readFileSync(path.join(job, "series.csv"), "utf8"),
      ...JSON.parse(reports[index]),
    }));
  } finally {
    fs.rmSync(scratch, { recursive: true });
  }
}

export async function timeKafka(file: string): Promise<number> {
  const [{ seconds }] = await runKafka([file]);
  return seconds;
}

async function prepare(file: string, job: string): Promise<void> {
  const scenario = JSON.parse(fs.readFileSync(file, "utf8"));
  fs.mkdirSync(job);
  fs.writeFileSync(path.join(job, "plan.json"), JSON.stringify(planOf(scenario)));
  await pipeline(driverLines(scenario, path.dirname(file)), fs.createWriteStream(path.join(job, "batches.csv")));
}

function planOf({ history = 0, duration, sampleEvery, cluster, streams, changes = [] }) {
  return {
    historyMs: ms(history),
    durationMs: ms(duration),
    sampleEveryMs: ms(sampleEvery),
    sparseFiles: cluster.sparseFiles ?? true,
    cleanerBytesPerSecond: cluster.cleanerSpeed === "unlimited" ? 0 : bytes(cluster.cleanerSpeed.replace("/s", "")),
    broker: plainConfig(cluster.config),
    streams: streams.map(({ name, partitions, config }) => ({ name, partitions, config: plainConfig(config) })),
    changes: changes.map(({ at, config, deleteRecordsBefore, ...rest }) => ({
      ...rest,
      atMs: ms(at),
      config: config && plainConfig(config),
      deleteRecordsBeforeMs: deleteRecordsBefore && ms(deleteRecordsBefore),
    })),
  };
}
