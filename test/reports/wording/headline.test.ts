import { expect, test } from "vitest";
import { run } from "../../../index.js";
import { glossaryOf } from "../../../reports/wording/glossary.js";
import { headlineOf } from "../../../reports/wording/headline.js";
import { statusLabel } from "../../../reports/wording/verdicts.js";
import { growing, scenarioOf, streamOf } from "../runs.js";

const firstOf = (result) => headlineOf(result, result.verdicts[0]);
const friday = await run("shrink-by-friday");

test("a missed target has one sentence of why, and goes on to plan", () => {
  expect(firstOf(friday)).toEqual({
    why: "Compaction waits until a partition is dirty enough, and old values pile up meanwhile.",
    next: "Let plan find the least harmful changes that meet every target.",
    needsPlan: true,
    basis: [],
  });
});

test("a met target says what it has to spare, and that all is well only if it is", () => {
  const met = friday.verdicts[1];
  const nextIf = (changed) => headlineOf({ ...friday, verdicts: [met], ...changed }, met).next;
  expect(headlineOf(friday, met)).toMatchObject({
    why: expect.stringContaining("2.55 TB to spare"),
    next: "See to the targets that are not met.",
  });
  expect(nextIf({})).toMatch(/^It needs no more than what is planned\./);
  expect(nextIf({ scenario: { ...friday.scenario, changes: [] } })).toMatch(/^Nothing needs to change/);
  expect(nextIf({ gate: { blocks: ["loses keys"] } })).toMatch(/^Do not make the change/);
  expect(nextIf({ verdicts: [{ ...met, later: { atMs: 864e5 } }] })).toMatch(/before it fails, at Tue 5 Jan 09:00/);
});

test("a fault is to be mended before any setting is changed", async () => {
  const stalled = await run("stalled-subscriber");
  expect(firstOf(stalled).next).toMatch(/^Get the slowest reader going again\. Or let plan/);
});

test("a doubt about a guess is settled by measuring, not by plan", async () => {
  const writers = [{ rate: "100/s", valueSize: 500, assumed: ["rate"] }];
  const targets = [{ name: "room", stream: "orders", under: "50GB" }];
  const result = await run(scenarioOf({ streams: [streamOf("orders", { writers })], changes: [], targets }));
  expect(firstOf(result)).toMatchObject({ why: expect.stringContaining("assumed"), needsPlan: false });
});

test("ranges make it the worst case, and many runs give its chance", async () => {
  const writers = [{ rate: { low: "50/s", high: "150/s" }, valueSize: 500 }];
  const targets = [{ name: "room", stream: "orders", under: "20GB" }];
  const scenario = scenarioOf({ streams: [streamOf("orders", { writers })], changes: [], targets });
  const result = await run(scenario, { runs: 10, workers: 1 });
  const { met } = result.uncertainty.targets[0].statuses;
  expect(met > 0 && met < 10).toBe(true);
  expect(firstOf(result).basis).toEqual([
    "This is the scenario's worst case: its one range is at the worse end.",
    `The chance that room is met is ${10 * met}%: ${met} of 10 runs with the ranges drawn at random.`,
  ]);
});

test("only what was over its limit before is said to relapse", async () => {
  const streams = [growing("grows", "10GB", [0]), { ...growing("shrinks", "10GB", [0]), currentSize: "500GB" }];
  const { verdicts } = await run({
    duration: "10d",
    cluster: { brokers: 1, diskPerBroker: "2TB" },
    streams,
    changes: [
      { at: 0, stream: "shrinks", config: { "retention.ms": "1d" } },
      { at: "2d", stream: "shrinks", config: { "retention.ms": -1 } },
    ],
    targets: [
      ...streams.map(({ name }) => ({ name, stream: name, under: "50GB", by: "1d" })),
      { name: "history", stream: "shrinks", replayAtLeast: "2d" },
    ],
  });
  expect(verdicts.map(({ status }) => status)).toEqual(Array(4).fill("relapses"));
  expect(verdicts.map(statusLabel)).toEqual(["goes over", "relapses", "fails", "fills"]);
});

test("the glossary names a platform's own settings, and leaves out what it does not have", async () => {
  const meanings = ({ scenario }) =>
    Object.fromEntries(glossaryOf(scenario).map(({ term, meaning }) => [term, meaning]));
  const [kafka, kinesis] = [friday, await run("rented-age-only")].map(meanings);
  expect(kafka.retention).toContain("(retention.ms, retention.bytes)");
  expect(kafka["dirty ratio"]).toContain("(min.cleanable.dirty.ratio)");
  expect(kinesis.retention).toContain("(RetentionPeriodHours)");
  expect(JSON.stringify(kinesis)).not.toMatch(/compaction|segment|\.ms/);
});
