import fs from "node:fs";
import { parse } from "csv-parse/sync";
import { cross, max, mean } from "d3-array";
import { expect, onTestFinished, test } from "vitest";
import { thinningFactor } from "../../sim/writers/compression.js";
import { BATCH_HEADER_BYTES, contentBytes, recordBytes } from "../../sim/writers/record-bytes.js";
import { runKafka, scratchFolder } from "./driver.js";
import { scenarioFile } from "./recordings.js";

const RECORDS = 640;
const KEY_BYTES = 16;
const BATCH_SIZES = [1, 2, 4, 16, 64];
const VALUE_SIZES = [100, 300, 1000, 4000];

/** What Kafka stores for a batch of each size, without its header. */
async function measureBatches(codec: string) {
  const points = cross(VALUE_SIZES, BATCH_SIZES, (valueSize, batch) => ({ valueSize, batch }));
  const streams = points.map((point, index) => ({
    name: `s${index}`,
    partitions: 1,
    config: { "compression.type": codec },
    writers: [{ ...point, rate: "1/s", keySize: KEY_BYTES, keys: { pattern: "uniform", count: 100_000 } }],
  }));
  const folder = scratchFolder();
  onTestFinished(() => fs.rmSync(folder, { recursive: true }));
  const span = `${RECORDS}s`;
  fs.writeFileSync(
    scenarioFile(folder),
    JSON.stringify({ duration: span, sampleEvery: span, cluster: { cleanerSpeed: "unlimited" }, streams }),
  );
  const [{ series }] = await runKafka([scenarioFile(folder)]);
  const rows = parse(series, { columns: true, cast: true }).slice(-points.length);
  return points.map((point, index) => ({
    ...point,
    bytes: (rows[index].log_bytes * point.batch) / RECORDS - BATCH_HEADER_BYTES,
  }));
}

test.each(["lz4", "zstd"])("a batch's ratio under %s foretells the size of a thinner one", async (codec) => {
  const points = await measureBatches(codec);
  const pairs = cross(points, points).filter(
    ([full, thin]) => full.valueSize === thin.valueSize && thin.batch < full.batch,
  );
  const errors = pairs.map(([full, thin]) => {
    const ratio = (full.batch * recordBytes(contentBytes(KEY_BYTES, full.valueSize, 0), 0, 0)) / full.bytes;
    const keptBytes = (full.bytes * thin.batch) / full.batch;
    const foretold = keptBytes * thinningFactor(ratio, full.bytes, keptBytes);
    return Math.abs((BATCH_HEADER_BYTES + foretold) / (BATCH_HEADER_BYTES + thin.bytes) - 1);
  });
  expect(errors).toHaveLength(40);
  expect(mean(errors)).toBeLessThan(0.05);
  expect(max(errors)).toBeLessThan(0.15);
});
