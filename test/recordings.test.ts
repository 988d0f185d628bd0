import { describe, expect, test } from "vitest";
import { differences, errors } from "./kafka/compare.js";
import { recordingsOf } from "./kafka/recordings.js";

const ONE_PARTITION = { mean: [-0.01, 0.01], peak: [-0.03, 0.03], peakDisk: [-0.03, 0.06] };
// The peak of several partitions depends on how their passes happen to line up, and on where hot keys land.
const SEVERAL_PARTITIONS = { mean: [-0.015, 0.015], peak: [-0.07, 0.12], peakDisk: [-0.07, 0.15] };
const COMPRESSED = { mean: [-0.1, 0.1], peak: [-0.1, 0.1] };

// Kafka's files are measured only before an unlink, which misses a brief peak: only too little disk is an error.
const withAnyHigherDisk = (tolerances) => ({
  ...tolerances,
  peakDisk: [tolerances.peakDisk[0], Number.POSITIVE_INFINITY],
});
// These cleaners fall behind, so an error in the time that a pass takes builds up.
const SEVERAL_THREADS = { ...SEVERAL_PARTITIONS, mean: [-0.03, 0.03] };

const byPartitions = ({ partitions }) => (partitions > 1 ? SEVERAL_PARTITIONS : ONE_PARTITION);

function expectNearKafka(folder, engine, tolerancesOf) {
  for (const stream of errors(folder, engine)) {
    for (const [figure, [under, over]] of Object.entries(tolerancesOf(stream))) {
      expect(stream[figure], `${stream.name}: ${figure}`).toBeGreaterThanOrEqual(under);
      expect(stream[figure], `${stream.name}: ${figure}`).toBeLessThanOrEqual(over);
    }
  }
}

test.each(recordingsOf("exact"))("a trace gives Kafka's bytes in every row: %s", (folder) => {
  expect(differences(folder)).toEqual([]);
});

test.each(recordingsOf("forecast"))("the forecast has Kafka's mean and peak: %s", (folder) => {
  expectNearKafka(folder, "forecast", byPartitions);
});

describe.each(["forecast", "exact"] as const)("the %s engine has Kafka's mean and peak", (engine) => {
  test.each(recordingsOf("features"))("with jitter, transactions and faults: %s", (folder) => {
    expectNearKafka(folder, engine, (stream) => withAnyHigherDisk(byPartitions(stream)));
  });

  test.each(recordingsOf("threads"))("with several cleaner threads: %s", (folder) => {
    expectNearKafka(folder, engine, () => SEVERAL_THREADS);
  });

  test.each(recordingsOf("compressed"))("under compression: %s", (folder) => {
    expectNearKafka(folder, engine, () => COMPRESSED);
  });
});
