import { describe, expect, test } from "vitest";
import { judge } from "../../sim/simulate.js";
import { COMPACT, oneStream, run, scenarioOf } from "./support.js";

const SEGMENTS = { "segment.bytes": "64MiB" };
const AGED = { ...SEGMENTS, "retention.ms": "2d" };
const MANY_KEYS = { keys: { pattern: "uniform", count: "1M" } };

test.each([
  ["a dirty ratio", { ...SEGMENTS, ...COMPACT }, MANY_KEYS, ["config.min.cleanable.dirty.ratio"], { under: "2GB" }],
  ["compaction", { ...SEGMENTS, ...COMPACT }, {}, ["config.cleanup.policy"], { under: "2GB" }],
  [
    "compaction, for its keys",
    { ...SEGMENTS, ...COMPACT },
    MANY_KEYS,
    ["config.cleanup.policy"],
    { keepAllKeys: true },
  ],
  ["deletion", AGED, {}, ["config.cleanup.policy"], { under: "2GB" }],
  ["no growth", AGED, { growth: 0, assumed: ["growth"] }, [], { under: "800MB" }],
  [
    "no daily swing",
    { ...SEGMENTS, "retention.ms": "6h", "segment.ms": "10m" },
    { assumed: ["dailySwing"] },
    [],
    { under: "90MB" },
  ],
])("a guess at %s has a worse end", (_name, config, writer, assumed, target) => {
  const statusOf = (guessed) =>
    run(
      oneStream({
        history: "8d",
        config,
        writers: [guessed ? writer : { ...writer, assumed: undefined }],
        stream: guessed ? { assumed } : {},
        targets: [{ stream: "s", ...target }],
      }),
    ).verdicts[0].status;
  expect([statusOf(false), statusOf(true)]).toEqual(["met", "uncertain"]);
});

test("guesses that cancel are tried apart on however many streams", () => {
  const file = oneStream({
    history: "8d",
    config: { "segment.bytes": "256MiB", "retention.ms": "2d" },
    writers: [{ rate: "10/s", valueSize: "2KB", compression: 10, batch: 100, assumed: ["rate", "compression"] }],
    targets: [{ eraseWithin: "6d" }],
  });
  const streams = ["a", "b", "c", "d", "e"].map((name) => ({ ...file.streams[0], name }));
  expect(run({ ...file, streams }).verdicts[0].status).toBe("uncertain");
});

test("what no writer accounts for is no doubt where the age bound takes it in time", () => {
  const statusOf = (eraseWithin) =>
    run(
      oneStream({
        config: { "cleanup.policy": "compact,delete", "retention.ms": "7d", "segment.ms": "1d" },
        stream: { currentSize: "1GB" },
        writers: [{ rate: "0/s" }],
        targets: [{ eraseWithin }],
      }),
    ).verdicts[0].status;
  expect(["5d", "90d"].map(statusOf)).toEqual(["uncertain", "met"]);
});

describe("a cleaner whose speed is not stated may be faster, and then has more output beside the old files", () => {
  const verdictAt = (cleanerSpeed, target) =>
    judge(
      scenarioOf(
        oneStream({
          history: "10d",
          duration: "14d",
          cluster: { cleanerSpeed },
          config: { "cleanup.policy": "compact", "segment.bytes": "1GiB" },
          writers: [{ rate: "100/s", keys: { pattern: "uniform", count: 2e7 }, valueSize: "1KB" }],
          targets: [{ scope: "broker", ...target }],
        }),
      ),
    ).verdicts[0];

  test("so a disk that only the usual speed fits is in doubt, until the speed is stated", () => {
    const under = verdictAt("200MB/s", { under: 1 }).worst - 1;
    expect(verdictAt(undefined, { under }).doubts).toEqual([
      { code: "assumed-input", message: expect.stringMatching(/state cluster\.cleanerSpeed/) },
    ]);
    expect(verdictAt("50MB/s", { under }).status).toBe("met");
  });

  test("but not one with room for that, nor the size of the log", () => {
    const { worst } = verdictAt("200MB/s", { under: 1 });
    expect(verdictAt(undefined, { under: Math.ceil(1.01 * worst) }).status).toBe("met");
    expect(verdictAt(undefined, { under: worst - 1, measure: "log" }).status).toBe("met");
  });
});
