import fs from "node:fs";
import { range } from "d3-array";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { differences } from "./compare.js";
import { type KafkaRun, runKafka, scratchFolder } from "./driver.js";
import { writeRandomScenario } from "./random/scenario.js";
import { recordedSeries, recordingsOf, saveSeries, scenarioFile } from "./recordings.js";

const seeds = range(1, 1 + Number(process.env.KAFKA_SCENARIOS ?? 30));

describe("a random scenario", () => {
  const scratch = scratchFolder();
  let folders: string[];
  let runs: KafkaRun[];

  beforeAll(
    async () => {
      folders = seeds.map((seed) => writeRandomScenario(seed, scratch));
      runs = await runKafka(folders.map(scenarioFile));
      for (const [index, { series }] of runs.entries()) saveSeries(folders[index], series);
    },
    600_000 + 2000 * seeds.length,
  );

  afterAll(() => fs.rmSync(scratch, { recursive: true }));

  test.for(seeds)("gives Kafka's bytes in every row: seed %i", (seed, { skip }) => {
    skip(runs[seed - 1].indexOverflowed, "Kafka's own cleaner failed");
    expect(differences(folders[seed - 1])).toEqual([]);
  });
});

test("the recorded traces are what this Kafka does", async () => {
  const folders = recordingsOf("exact");
  const runs = await runKafka(folders.map(scenarioFile));
  expect(runs.map(({ series }) => series)).toEqual(folders.map(recordedSeries));
});
