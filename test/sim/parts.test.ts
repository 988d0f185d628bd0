import { max, sum } from "d3-array";
import { expect, test } from "vitest";
import { run as runStudy, validate } from "../../index.js";
import { Recent } from "../../sim/engine/recent.js";
import { DAY_MS } from "../../sim/engine/time.js";
import { judge, simulate, simulating } from "../../sim/simulate.js";
import { forgetParts, workHere } from "../../sim/simulation.js";
import { bareHost } from "../../studies/host.js";
import { simulateInParts } from "../../studies/in-parts.js";
import { estate } from "../bench/estate.js";
import { COMPACT, last, oneStream, run, scenarioOf } from "./support.js";

const file = { ...estate(60, 5, 3), duration: "20d" };
const withConfig = (index, config) => ({
  ...file,
  streams: file.streams.with(index, { ...file.streams[index], config: { ...file.streams[index].config, ...config } }),
});
const isCompacted = ({ config }) => config["cleanup.policy"] === "compact";

/** The parts that a scenario needs simulated, and its result. */
function missingIn(scenario) {
  const steps = simulating(scenario);
  const { value: work } = steps.next();
  workHere(work);
  return { missing: work.missing.map((part) => work.parts[part]), result: steps.next().value };
}

test("the result is the same on any number of threads", async () => {
  const results = [];
  for (const workers of [1, 2, 3]) {
    forgetParts();
    results.push(await runStudy(file, { workers }));
  }
  expect(results[1]).toEqual(results[0]);
  expect(results[2]).toEqual(results[0]);
});

test("many short logs leave a core to the compiler, and a few long ones take them all", async () => {
  const leavesACore = (scenario) =>
    new Promise((resolve) => {
      forgetParts();
      const eachResult = (_job, batch) => new Promise(() => resolve(batch.leavesACore));
      simulateInParts(scenario, {}, { ...bareHost, eachResult });
    });
  expect(await leavesACore(scenarioOf(file))).toBe(true);
  expect(await leavesACore(validate("shrink-by-friday"))).toBe(false);
});

test("a change to one stream has only its own parts simulated again, and gives what a fresh run does", () => {
  const small = file.streams.findIndex((stream) => isCompacted(stream) && stream.partitions === 1);
  for (const [index, config, parts] of [
    [file.streams.findIndex((stream) => !isCompacted(stream)), { "retention.ms": "5h" }, 1],
    [small, { "min.cleanable.dirty.ratio": 0.2 }, 3],
  ]) {
    simulate(scenarioOf(file));
    const scenario = scenarioOf(withConfig(index, config));
    const { missing, result } = missingIn(scenario);
    expect(missing.map(({ stories }) => stories.some((story) => story.index === index))).toEqual(
      Array(parts).fill(true),
    );
    const { verdicts, streams } = judge(scenario);
    forgetParts();
    expect(simulate(scenario)).toEqual(result);
    expect(result).toMatchObject({ verdicts, streams });
  }
});

test("a small round of work between two large ones costs the large one nothing that it had", () => {
  const recent = new Recent<{ weight: number }>(({ weight }) => weight, 1);
  const round = (name, weight) => {
    recent.get(name, () => ({ weight }));
    recent.trim();
  };
  round("large", 100);
  round("small", 1);
  expect(recent.find("large")).toBeDefined();
  recent.trim();
  for (const name of ["second", "third"]) round(name, 100);
  expect(["small", "large", "second", "third"].filter((name) => recent.find(name))).toEqual(["second", "third"]);
});

test("another disk size or limit needs no part again, and a cleaner's speed only those with a cleaner", () => {
  simulate(scenarioOf(file));
  const withCluster = (fields) => scenarioOf({ ...file, cluster: { ...file.cluster, ...fields } });
  expect(missingIn(withCluster({ diskPerBroker: "9TB", otherBytes: "1TB" })).missing).toEqual([]);
  expect(missingIn(withCluster({ cleanerSpeed: "9MB/s" })).missing).toHaveLength(5);
});

test("a guess at its worse end has only the parts that it touches simulated again", () => {
  const index = file.streams.findIndex((stream) => !isCompacted(stream));
  const stream = file.streams[index];
  const streams = file.streams.with(index, { ...stream, writers: [{ ...stream.writers[0], assumed: ["rate"] }] });
  const targets = [
    { name: "missed", scope: "broker", under: "1MB", by: "4d" },
    { name: "met", scope: "cluster", under: "900TB", until: "10d" },
  ];
  forgetParts();
  const steps = simulating(scenarioOf({ ...file, streams, targets }));
  const rounds = [];
  for (let step = steps.next(); !step.done; step = steps.next()) {
    const { scenario, missing, parts } = step.value;
    workHere(step.value);
    if (scenario.durationMs === 20 * DAY_MS) rounds.push(missing.map((part) => parts[part].stories[0].index));
  }
  expect(rounds[0].length).toBeGreaterThan(40);
  expect(rounds.slice(1)).toEqual([[index]]);
});

test("a scenario that is edited in place is not taken for what it was", () => {
  const scenario = scenarioOf(oneStream({ config: COMPACT }));
  const before = judge(scenario).streams[0];
  scenario.streams[0].writers[0].keys.count *= 2;
  expect(judge(scenario).streams[0].liveKeys / before.liveKeys).toBeCloseTo(2, 2);
  expect(simulate(scenarioOf(oneStream({ config: COMPACT, sampleEvery: "1h" }))).streams[0]).toEqual(before);
});

test("a broker's peak is that of its replicas together, whatever the samples show", () => {
  const [coarse, fine] = ["5d", "10m"].map((sampleEvery) => run({ ...file, sampleEvery }));
  for (const [broker, { peakDiskBytes }] of coarse.series.brokers.entries()) {
    const { diskBytes } = fine.series.brokers[broker];
    expect(max(peakDiskBytes)).toBe(max(fine.series.brokers[broker].peakDiskBytes));
    expect(max(peakDiskBytes) / max(diskBytes)).toBeGreaterThanOrEqual(1);
    expect(max(peakDiskBytes) / max(diskBytes)).toBeLessThan(1.03);
  }
  const counted = sum(fine.series.streams, ({ diskBytes }) => diskBytes.at(-1));
  expect(Math.abs(fine.series.cluster.diskBytes.at(-1) - counted)).toBeLessThan(100);
});

test("passing over segments that cannot change keeps the passes' times, and overstates the disk by under a segment", () => {
  const fresh = (keys) =>
    run(
      oneStream({
        duration: "5d",
        cluster: { cleanerSpeed: "40KB/s", config: { "log.cleaner.dedupe.buffer.size": "8MB" } },
        config: COMPACT,
        writers: [{ keys }],
      }),
    );
  // So many keys are as good as fresh, but a pass cannot know that.
  const [skipping, stepping] = [fresh({ pattern: "fresh" }), fresh({ pattern: "cycle", count: 1e12 })];
  expect(last(skipping, "passes")).toBe(last(stepping, "passes"));
  expect(last(skipping, "segments")).toBeGreaterThan(500);
  const excess = skipping.series.streams[0].peakDiskBytes.map(
    (bytes, row) => bytes - stepping.series.streams[0].peakDiskBytes[row],
  );
  expect(Math.min(...excess)).toBeGreaterThan(-1000);
  expect(max(excess)).toBeGreaterThan(1000);
  expect(max(excess)).toBeLessThan(2 ** 21 + 1000);
});

test("1,200 topics with a daily swing of their own can run for a year", () => {
  const streams = Array.from({ length: 1200 }, (_, index) => ({
    name: `t${index}`,
    partitions: 1,
    replicas: 1,
    writers: [{ rate: "1MB/day", valueSize: 100, dailySwing: 0.1 + index / 2000, peakAt: `${index}m` }],
  }));
  const { streams: outcomes } = judge(scenarioOf({ duration: "365d", streams }));
  for (const { peakDiskBytes } of outcomes) expect(peakDiskBytes / 14e6).toBeCloseTo(1, 1);
});

test("a default run with too much work is cut short, and says so", () => {
  const keys = { pattern: "uniform", count: 1e12 };
  const {
    duration: _,
    sampleEvery,
    ...busy
  } = oneStream({ config: { ...COMPACT, "segment.bytes": "1MiB" }, writers: [{ rate: "2000/s", keys }] });
  const { durationMs, assumptions } = scenarioOf(busy);
  expect(durationMs).toBeLessThan(10 * 86_400_000);
  expect(assumptions.find(({ path }) => path === "duration").message).toContain("to show their full effect");
});
