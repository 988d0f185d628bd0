/** How long a verdict holds, and how sure it is. */
import { readdirSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { runInNewContext } from "node:vm";
import { max, range } from "d3-array";
import { describe, expect, test } from "vitest";
import { importFiles, run, runSummary, runText, solve, validate } from "../../index.js";
import { parseDraft, withValues } from "../../scenarios/format/draft.js";
import { resolveScenario } from "../../scenarios/format/resolve.js";
import { judge } from "../../sim/simulate.js";
import { COMPACT, codes, DAY, ENGINES, HOUR, oneStream, scenarioOf } from "./support.js";

const textIn = (name) => readFileSync(new URL(`../fixtures/verdicts/${name}.yaml`, import.meta.url), "utf8");
const fixture = (name, values = {}) => resolveScenario(withValues(parseDraft(textIn(name)), values));

const firstOf = (...named) => judge(fixture(...named)).verdicts[0];
const verdictOf = (target, file) =>
  judge(scenarioOf(oneStream({ ...file, targets: [{ stream: "s", ...target }] }))).verdicts[0];
const textOf = (result) => runText(result, { colour: false, width: 110 }).replace(/\s+/g, " ");

describe("the horizon", () => {
  /** 287 MB a day, for good. */
  const growing = { config: { "retention.ms": -1, "segment.bytes": "1GiB" } };
  const tenGb = { under: "10GB", measure: "log" };
  const fullOnDay = 1e10 / 332.6 / 864_000;

  test.each([
    ["disk-after-run", 16],
    ["zipf-still-filling", 190],
    ["burst-outruns-uploads", 60],
    ["burst-outruns-a-reader", 61],
    ["burst-outruns-the-cleaner", 320],
    ["erase-as-writes-dwindle", 263],
  ])("%s goes over on day %i", (name, day) => {
    const { status, firstBreachMs } = firstOf(name);
    expect([status, Math.round(firstBreachMs / DAY)]).toEqual(["relapses", day]);
  });

  test("a peak that never moves is met", () => {
    expect(firstOf("false-climbing").status).toBe("met");
  });

  test("nothing is said beyond it, and it is never nearer than a stated duration", () => {
    const statusOf = (lengths) => verdictOf(tenGb, { ...growing, ...lengths }).status;
    expect([{}, { horizon: "30d" }, { horizon: "30d", duration: "40d" }].map(statusOf)).toEqual([
      "relapses",
      "met",
      "relapses",
    ]);
  });

  test("it caps a default duration", () => {
    expect(scenarioOf(oneStream({ duration: undefined, horizon: "2d" })).durationMs).toBe(2 * DAY);
  });

  test("a change after the run counts", () => {
    const changes = [{ at: "100d", config: { "retention.ms": "3d" } }];
    const { status, firstBreachMs } = verdictOf({ under: "100MB" }, { config: { "retention.ms": "3h" }, changes });
    expect([status, Math.floor(firstBreachMs / DAY)]).toEqual(["relapses", 100]);
  });

  test.each([
    ["tiny segments", "1MiB", 0, "1TB", 1e12 / 332.6 / 86_400_000],
    ["fast growth", "1GiB", 0.05, "2000TB", Math.log1p((2e15 * Math.log(1.05)) / 332.6 / 86_400_000) / Math.log(1.05)],
  ])("%s do not keep a distant breach from being found", (_name, segment, growth, under, day) => {
    const writers = [{ rate: "1000/s", ...(growth && { growth: `${100 * growth}%/day` }) }];
    const file = { duration: "6h", config: { "retention.ms": -1, "segment.bytes": segment }, writers };
    const { status, firstBreachMs } = verdictOf({ under, measure: "log" }, file);
    expect(status).toBe("relapses");
    expect(firstBreachMs / DAY / day).toBeCloseTo(1, 1);
  });

  test("nor do the many passes of a small key map", () => {
    const file = {
      cluster: { config: { "log.cleaner.dedupe.buffer.size": "2MiB" } },
      config: { ...COMPACT, "segment.bytes": "1MiB" },
      writers: [{ rate: "100/s", keys: { pattern: "uniform", count: 1e12 } }],
    };
    const { status, firstBreachMs } = verdictOf({ under: "800GB", measure: "log" }, file);
    expect(status).toBe("relapses");
    expect(firstBreachMs / DAY / (8e11 / 332.6 / 8_640_000)).toBeCloseTo(1, 1);
  });

  const freshAndAged = (cleanerSpeed) => ({
    duration: "10d",
    cluster: { cleanerSpeed, config: { "log.cleaner.dedupe.buffer.size": "2MiB" } },
    stream: { partitions: 3 },
    config: { "cleanup.policy": "compact,delete", "retention.ms": "1h", "segment.bytes": "1MiB" },
    writers: [{ rate: "1000/s", keys: { pattern: "fresh" } }],
  });

  test("fresh keys that an age bound takes are no work for the cleaner of a year later", () => {
    expect(verdictOf({ under: "4GB" }, freshAndAged("50MB/s")).status).toBe("met");
  });

  test("nor does a cleaner that is behind keep the age bound from settling it", () => {
    expect(verdictOf({ under: "4GB" }, freshAndAged("10MB/s"))).toMatchObject({ status: "met", doubts: [] });
  });

  test("what neither the bounds nor an affordable run can settle asks for a longer run, and not for more room", () => {
    const growing = { ...freshAndAged("0.5MB/s"), growth: "1%/mo" };
    expect(codes(verdictOf({ under: "4GB" }, growing).doubts)).toEqual(["run-too-short"]);
  });

  test("a log that grew at first, and then repeats itself for several runs, is settled", () => {
    const file = {
      history: "74h",
      duration: "7d",
      cluster: { brokers: 3 },
      stream: { partitions: 6, replicas: 2, currentSize: "433MB" },
      config: { ...COMPACT, "min.cleanable.dirty.ratio": 0.1, "min.compaction.lag.ms": "6h" },
      writers: [
        { rate: "0.86/s", keys: { pattern: "hot", count: 77_400, hotKeys: 0.2, hotWrites: 0.8 }, valueSize: 2460 },
      ],
    };
    expect(verdictOf({ under: "810MB" }, file)).toMatchObject({ status: "met", doubts: [] });
    expect(verdictOf({ under: "810MB" }, { ...file, duration: "1y", sampleEvery: "7d" }).firstBreachMs).toBeNull();
  });

  test("a deadline must hold for 30 days, or to its until", () => {
    const statusOf = (target) => verdictOf({ ...tenGb, by: "1d", ...target }, growing).status;
    expect([{}, { until: "34d" }, { until: "36d" }].map(statusOf)).toEqual(["met", "met", "relapses"]);
  });

  test("a breach after until stands in the verdict, with its date and cause", async () => {
    const result = await run(oneStream({ ...growing, targets: [{ stream: "s", ...tenGb, by: "1d" }] }));
    const [{ status, target, later }] = result.verdicts;
    expect([status, target.untilMs, ...codes(later.causes)]).toEqual(["met", 31 * DAY, "no-removal-rule"]);
    expect(later.atMs / DAY).toBeCloseTo(fullOnDay, 1);
    expect(runSummary(result).targets[0].until_s).toBe(31 * 86_400);
    expect(textOf(result)).toMatch(/^MET .* until /);
  });
});

describe("a guess", () => {
  const withoutGuesses = (file) =>
    JSON.parse(JSON.stringify(file, (key, value) => (key === "assumed" ? undefined : value)));
  const aged = { history: "4h", config: { "retention.ms": "3h" } };

  test("about a topic with no writes, or a part that a ceiling removes, changes nothing", () => {
    expect(judge(fixture("idle-guess")).verdicts[1].status).toBe("met");
    expect(firstOf("size-unexplained").status).toBe("met");
  });

  test.each(["rate", "valueSize"])("at %s is tried ten times worse, and the figures use the guess", (field) => {
    const { worst } = verdictOf({ under: "1TB" }, aged);
    const [tight, roomy] = [8, 11].map((times) =>
      verdictOf({ under: times * worst }, { ...aged, writers: [{ assumed: [field] }] }),
    );
    expect([tight.status, tight.worst, roomy.status]).toEqual(["uncertain", worst, "met"]);
    expect(tight.doubts).toEqual([{ code: "assumed-input", message: expect.stringMatching(`measure.*${field}`) }]);
  });

  test("at keys is tried as fresh keys", () => {
    const statusOf = (under) => verdictOf({ under }, { config: COMPACT, writers: [{ assumed: ["keys"] }] }).status;
    expect(["50GB", "300GB"].map(statusOf)).toEqual(["uncertain", "met"]);
  });

  const rewritten = {
    config: { ...COMPACT, "cleanup.policy": "compact,delete", "retention.ms": "12h" },
    history: "2d",
  };
  const guessing = (...assumed) => ({ ...aged, stream: { assumed } });
  test.each([
    ["a rate that keeps keys alive", { keepAllKeys: true }, { ...rewritten, writers: [{ assumed: ["rate"] }] }],
    ["the settings behind a replay window", { replayAtLeast: "2h" }, guessing("config")],
    ["one bound", { under: "200MB" }, guessing("config.retention.ms")],
    [
      "a bound that a change leaves alone",
      { under: "200MB" },
      { ...guessing("config.retention.ms"), changes: [{ at: "1h", config: { "segment.ms": "1d" } }] },
    ],
  ])("at %s is tried at the end that is worse for the target", (_name, target, file) => {
    expect([withoutGuesses(file), file].map((one) => verdictOf(target, one).status)).toEqual(["met", "uncertain"]);
  });

  function withGuesses(under) {
    const stream = (name, writer) => oneStream({ ...aged, stream: { name }, writers: [writer] }).streams[0];
    const streams = [stream("tiny", { rate: "1/h", assumed: ["valueSize"] }), stream("large", { assumed: ["rate"] })];
    return { ...oneStream(aged), streams, targets: [{ scope: "broker", under }] };
  }

  test("is named only if it decides", () => {
    const [{ doubts }] = judge(scenarioOf(withGuesses("200MB"))).verdicts;
    expect(doubts[0].message).toMatch(/large/);
    expect(doubts[0].message).not.toMatch(/tiny/);
  });

  test("is not named if it only brings the size within the margin", () => {
    const file = withGuesses("1TB");
    file.streams[0].writers[0].rate = "1/s";
    const tenfold = withoutGuesses(file);
    tenfold.streams[0].writers[0].valueSize = "3000B";
    const under = judge(scenarioOf(tenfold)).verdicts[0].worst + 1e5;
    const [{ doubts }] = judge(scenarioOf({ ...file, targets: [{ scope: "broker", under }] })).verdicts;
    expect(doubts[0].message).toMatch(/large/);
    expect(doubts[0].message).not.toMatch(/tiny/);
  });

  test("about a small topic with no sample does not keep a large one from an answer", async () => {
    const folder = fileURLToPath(new URL("../fixtures/verdicts/one-small-guess/", import.meta.url));
    const files = readdirSync(folder).map((name) => folder + name);
    const { text } = await importFiles(files, { diskBytesPerBroker: 1e12 });
    const { value } = await solve(parseDraft(text), { for: "retention.ms", streams: ["orders"] });
    expect(Math.round(value / DAY)).toBe(105);
  });

  test("at segments that a vendor does not publish is tried with larger ones", () => {
    const onServerless = (under, config) => {
      const file = oneStream({ history: "2d", writers: [{ rate: "100/s" }], targets: [{ stream: "s", under }] });
      const streams = [{ ...file.streams[0], config: { "retention.ms": "1d", ...config } }];
      return judge(scenarioOf({ ...file, cluster: { platform: "msk-serverless" }, streams })).verdicts[0];
    };
    expect(onServerless("5GB").doubts).toEqual([
      { code: "assumed-input", message: expect.stringMatching(/segment.bytes/) },
    ]);
    expect(onServerless("20GB").status).toBe("met");
    expect(onServerless("5GB", { "segment.bytes": "1GiB" }).status).toBe("met");
  });

  test("costs no retention in an answer", async () => {
    const guessed = withGuesses("200MB");
    const answerTo = async (file) => (await solve(file, { for: "retention.ms", streams: ["large"] })).value;
    expect(await answerTo(guessed)).toBeGreaterThan(12 * HOUR);
    expect(await answerTo(guessed)).toBe(await answerTo(withoutGuesses(guessed)));
  });

  test.each(ENGINES)("that a size never goes by age still lets a pass take it, in the %s engine", (engine) => {
    const statusOf = (keys) =>
      verdictOf(
        { under: "100MB", by: "6h", until: "7h" },
        {
          engine,
          config: { "retention.ms": "1h" },
          stream: { currentSize: "300MB" },
          writers: [{ keys }],
          changes: [{ at: "2h", config: COMPACT }],
        },
      ).status;
    expect([{ pattern: "uniform", count: 2000 }, { pattern: "fresh" }].map(statusOf)).toEqual(["met", "uncertain"]);
  });

  test("is not made that short-lived keys will clear a compacted size far beyond them", () => {
    const writers = [{ keys: { pattern: "lifecycle", writes: 2, lifetime: "10m", deleted: 1 } }];
    const file = { config: COMPACT, writers, stream: { currentSize: "5GB" } };
    expect(verdictOf({ under: "1GB", by: "12h" }, file).status).toBe("missed");
  });
});

describe("chance", () => {
  test("in where hot keys land leaves a doubt, until weights say", () => {
    const { status, doubts } = firstOf("hot-key-placement");
    expect([status, doubts[0].message]).toEqual(["uncertain", expect.stringMatching(/busiest keys.*weights/)]);
    expect(firstOf("hot-key-placement", { seed: 11 }).status).toBe("missed");
    expect(firstOf("hot-key-placement", { "streams.s.weights": [1, 1, 1, 1, 1, 1] }).status).toBe("met");
    expect(firstOf("hot-key-placement", { "targets.0.under": "150GB" }).status).toBe("met");
  });

  test("in where hot keys land is no doubt on a broker that has every partition", () => {
    expect(judge(validate("test/fixtures/verdicts/every-broker-has-all.json")).verdicts[0].status).toBe("met");
  });

  test("in where hot keys land is covered on a compacted log, which need not be largest with the most writes", () => {
    const file = {
      duration: "2d",
      horizon: "2d",
      config: {
        "segment.bytes": "16MB",
        "cleanup.policy": "compact,delete",
        "retention.ms": "31h",
        "min.cleanable.dirty.ratio": 0.3,
        "min.compaction.lag.ms": "6h",
      },
      stream: { partitions: 6, currentSize: "2240MB" },
      writers: [
        {
          rate: "0.47/s",
          keys: { pattern: "zipf", count: 134_400, exponent: 1 },
          valueSize: "43KB",
          batch: 1,
          deletes: 0.2,
        },
      ],
    };
    const most = max(range(1, 20), (seed) => verdictOf({ scope: "partition", under: 1 }, { ...file, seed }).worst);
    expect(verdictOf({ scope: "partition", under: most - 1 }, file).status).toBe("uncertain");
  });

  test.each(["replay-ceiling", "erase-swing", "keys-switch-exact", "small-log-met"])("puts %s in doubt", (name) => {
    expect(firstOf(name).status).toBe("uncertain");
  });

  test.each(["keys-brief-loss", "few-keys-lost"])(
    "is sure to take a key of %s in time, and says so once",
    async (name) => {
      const result = await run(parseDraft(textIn(name)));
      expect(result.verdicts[0].status).toBe("relapses");
      expect(textOf(result)).not.toMatch(/No live key is lost/);
    },
  );

  const lumpy = { rate: "1/s", valueSize: { median: "2KB", p99: "16KB" }, batch: 1 };
  test.each([
    ["record sizes", { config: { "retention.ms": "2h" }, writers: [lumpy] }],
    [
      "which partition",
      {
        config: { "retention.ms": "2h" },
        writers: [{ ...lumpy, keys: { pattern: "fresh" } }],
        stream: { partitions: 6 },
      },
    ],
    ["passes", { config: COMPACT, writers: [{ ...lumpy, keys: { pattern: "uniform", count: 5000 } }] }],
  ])("in %s stays within the margin, and uses a fair part of it", (_name, file) => {
    const target = { scope: "partition", under: "1TB" };
    const { worst, size } = verdictOf(target, file);
    const exact = max(range(1, 13), (seed) => verdictOf(target, { ...file, engine: "exact", seed }).worst);
    expect((exact - worst) / size.marginBytes).toBeLessThan(1);
    expect((exact - worst) / size.marginBytes).toBeGreaterThan(0.2);
  });

  const shortLived = {
    rate: "0.14/s",
    keys: { pattern: "lifecycle", writes: 10, lifetime: "5h", deleted: 1 },
    valueSize: "800B",
  };
  const hot = {
    rate: "1.5/s",
    keys: { pattern: "hot", count: 184_000, hotKeys: 0.01, hotWrites: 0.5 },
    valueSize: "200B",
    deletes: 0.2,
  };
  const timed = {
    "cleanup.policy": "compact,delete",
    "retention.ms": "63h",
    "segment.ms": "6h",
    "max.compaction.lag.ms": "12h",
  };
  test.each([
    ["a key's writes landing together", "partition", shortLived, { ...COMPACT, "segment.ms": "1d" }],
    ["timed passes falling together", "stream", hot, timed],
  ])("in %s stays within the margin", (_name, scope, writer, config) => {
    const file = {
      history: "3d",
      duration: "6d",
      horizon: "6d",
      stream: { partitions: 12 },
      writers: [writer],
      config: { ...config, "segment.bytes": "1MiB" },
    };
    const exact = max(range(1, 4), (seed) => verdictOf({ scope, under: 1 }, { ...file, engine: "exact", seed }).worst);
    const { worst, size } = verdictOf({ scope, under: 1 }, file);
    expect(worst + size.marginBytes).toBeGreaterThan(exact);
  });

  test("in record sizes does not move a log that a ceiling holds", () => {
    const marginUnder = (config) => {
      const { worst, size } = verdictOf({ under: "1TB" }, { config, writers: [lumpy] });
      return size.marginBytes / worst;
    };
    expect(marginUnder({ "retention.ms": "12h" })).toBeGreaterThan(0.025);
    expect(marginUnder({ "retention.bytes": "110MB" })).toBeLessThan(0.017);
  });

  test("counts for less in a larger log", () => {
    const shareAt = (rate) => {
      const { worst, size } = verdictOf(
        { under: "1TB" },
        { config: { "retention.ms": "2h" }, writers: [{ ...lumpy, rate }] },
      );
      return size.marginBytes / worst;
    };
    expect(shareAt("1/s")).toBeGreaterThan(0.04);
    expect(shareAt("1000/s")).toBeLessThan(0.015);
  });
});

test.each([
  "merged-segment-outstays",
  "passes-in-step",
  "burst-on-a-tooth",
  "large-values-delay-a-pass",
  "pass-before-the-bound",
  "one-rare-large-value",
  "short-lived-keys-race-the-bound",
  "timed-passes-after-a-switch",
  "lagging-passes-together",
  "cut-segment-outstays",
  "total-over-the-ceiling",
  "passes-often-late",
  "two-late-passes-meet",
  "first-segment-not-yet-due",
  "first-segment-delays-a-pass",
  "keys-fill-more-ceilings",
  "hot-keys-before-the-ceiling",
  "hot-keys-reach-the-ceiling",
  "burst-crowds-passes",
  "burst-crowds-short-passes",
  "long-passes-meet",
  "pass-on-another-peak",
  "large-batches-stay-in-step",
  "teeth-yet-to-line-up",
  "teeth-line-up-further",
  "many-hot-keys-on-one-partition",
  "large-value-over-the-ceiling",
  "erase-after-more-segments",
  "erase-after-slower-rolls",
  "erase-after-a-missed-pass",
  "erase-after-compaction-ends",
  "erase-behind-other-passes",
  "erase-by-a-longer-pass",
  "erase-a-whole-pass-later",
  "erase-on-a-quiet-partition",
  "erase-just-after-a-cycle",
  "erase-where-none-is-expected",
  "large-values-reach-the-ceiling",
  "late-pass-reaches-the-ceiling",
  "more-keys-reach-the-ceiling",
  "writers-stop-before-a-cut",
  "writers-stop-before-a-pass",
  "cut-falls-after-the-deadline",
  "cleaner-stops-on-a-tooth",
  "move-on-a-tooth",
  "erase-behind-an-open-transaction",
  "erase-behind-stalled-uploads",
  "erase-after-writers-stop",
  "aborts-crowd-the-ceiling",
  "large-values-cut-into-a-cycle",
  "erase-under-a-remote-ceiling",
  "erase-beside-a-passing-writer",
  "erase-after-stuck-removal",
  "move-catches-teeth-in-step",
  "growing-log-passes-at-the-end",
  "hot-keys-dealt-anew",
  "growing-log-with-a-whole-horizon",
  "erase-after-a-purge",
  "erase-behind-a-fast-clock",
  "hot-keys-before-writers-stop",
  "outage-catches-a-full-segment",
  "erase-of-a-growing-cycle",
  "slow-pass-over-a-cycle",
  "slow-passes-after-a-move",
])("%s: a target that the exact engine breaks is not met", (name) => {
  const file = `test/fixtures/verdicts/${name}.json`;
  const breaks = (seed) => judge(validate(file, { engine: "exact", seed })).verdicts[0].firstBreachMs !== null;
  expect([1, 2, 3].some(breaks)).toBe(true);
  expect(judge(validate(file)).verdicts[0].status).toBe("uncertain");
});

test.each(["hourly-passes-together", "records-deleted-by-a-slow-clock"])(
  "%s: the forecast finds the breach that the exact engine has",
  (name) => {
    const file = `test/fixtures/verdicts/${name}.json`;
    expect(judge(validate(file, { engine: "exact" })).verdicts[0].firstBreachMs).not.toBeNull();
    expect(judge(validate(file)).verdicts[0].status).toBe("relapses");
  },
);

test.each(["markers-of-deleted-keys", "moved-log-with-tombstones"])(
  "%s: the forecast keeps nothing that passes remove",
  (name) => {
    const [forecast, exact] = ENGINES.map(
      (engine) => judge(validate(`test/fixtures/verdicts/${name}.json`, { engine })).verdicts[0].worst,
    );
    expect(Math.abs(forecast / exact - 1)).toBeLessThan(0.07);
  },
);

test.each(["short-lived-keys-stated", "short-lived-keys-at-the-daily-peak", "tiered-keys-stated"])(
  "%s: keys that are under way are not dormant",
  (name) => {
    expect(judge(validate(`test/fixtures/verdicts/${name}.json`)).verdicts[0].status).toBe("met");
  },
);

test.each(ENGINES)("a fresh copy holds no value that its original had erased, in the %s engine", (engine) => {
  const [{ worst }] = judge(validate("test/fixtures/verdicts/erase-on-a-fresh-copy.json", { engine })).verdicts;
  expect(worst / HOUR).toBeCloseTo(9.6, 0);
});

test("a move's peak may come just before a check, whenever the brokers started", () => {
  const file = "test/fixtures/verdicts/move-between-rare-checks.json";
  const scenario = validate(file);
  const worstWith = (firstCheckMs) =>
    judge({ ...scenario, cluster: { ...scenario.cluster, firstCheckMs } }).verdicts[0].worst;
  const [{ worst, size }] = judge(scenario).verdicts;
  const most = max(range(0, 6 * HOUR, HOUR / 2), worstWith);
  expect(most).toBeGreaterThan(1.1 * worst);
  expect(most).toBeLessThan(worst + size.marginBytes);
});

test("a broker keeps its margin for the time before it is drained", () => {
  const file = { cluster: { brokers: 2 }, config: { "retention.ms": "3h" }, changes: [{ at: "12h", drain: 0 }] };
  const target = { stream: undefined, scope: "broker", broker: 0, under: "1TB" };
  const [drained, kept] = [file, { ...file, changes: [] }].map((one) => verdictOf(target, one).size.marginBytes);
  expect(drained / kept).toBeCloseTo(1, 1);
});

test("teeth-back-in-step: a breach after the run is found, though only all teeth together make it", () => {
  const [{ status, firstBreachMs }] = judge(validate("test/fixtures/verdicts/teeth-back-in-step.json")).verdicts;
  expect([status, Math.floor(firstBreachMs / DAY)]).toEqual(["relapses", 16]);
});

test.each(["lag-brings-the-pass", "lag-brings-a-burst"])("%s: a pass that cannot be late costs no room", (name) => {
  const file = `test/fixtures/verdicts/${name}.json`;
  const [{ status, limit }] = judge(validate(file)).verdicts;
  expect(status).toBe("met");
  expect(limit / judge(validate(file, { engine: "exact" })).verdicts[0].worst).toBeLessThan(1.3);
});

test("a run ends though a minimum lag is over within rounding of a millisecond", () => {
  const scenario = validate("test/fixtures/verdicts/lag-ends-between-milliseconds.json");
  // Vitest's own timeout cannot stop a loop that never yields.
  const { verdicts } = runInNewContext("judge(scenario)", { judge, scenario }, { timeout: 20_000 });
  expect(verdicts).toHaveLength(1);
  expect(verdicts[0].worst).toBeGreaterThan(0);
});

test("one stream can be run on while another has a target on its partitions", () => {
  const stream = (name, config) => ({
    name,
    partitions: 2,
    replicas: 1,
    config,
    writers: [{ rate: "1GB/day", valueSize: "1KB" }],
  });
  const streams = [stream("bounded", { "retention.ms": "1d" }), stream("kept", { "retention.ms": -1 })];
  const targets = [
    { stream: "bounded", scope: "partition", under: "1TB" },
    { stream: "kept", under: "100GB" },
  ];
  const { verdicts } = judge(validate({ duration: "5d", streams, targets }));
  expect(verdicts.map(({ status }) => status)).toEqual(["met", "relapses"]);
});

test("a growing log's margin has room for a pass, though none falls within the run", () => {
  const file = { horizon: "1d", config: COMPACT, stream: { currentSize: "1GB" }, writers: [{ keys: "fresh" }] };
  const [growing, idle] = [file, { ...file, writers: [{ keys: "fresh", rate: "0/s" }] }].map((one) =>
    verdictOf({ under: "2GB" }, one),
  );
  expect([growing.status, idle.status]).toEqual(["uncertain", "met"]);
  expect(verdictOf({ under: "2GB" }, { ...file, horizon: "5d" }).status).toBe("relapses");
});

test("the peaks of a topic and of the one that takes over from it are not added up", () => {
  const { status, worst, size } = firstOf("one-topic-takes-over");
  expect([status, Math.round(worst / 1e11)]).toEqual(["met", 35]);
  expect(size.marginBytes).toBeLessThan(0.03 * worst);
});

test("a size that its rate cannot explain asks for the rate, which settles it", () => {
  expect(firstOf("size-beyond-its-rate").doubts[0].message).toContain("state the rate of ev's writers");
  expect(firstOf("size-beyond-its-rate", { "streams.ev.writers.0.rate": "1430GB/day" }).status).toBe("missed");
});

test.each([
  ["backfill-within-retention", 16.7],
  ["backfill-within-the-lag", 16.8],
  ["backfill-reaches-the-ceiling", 17],
  ["keys-stamped-in-the-past", 311],
  ["dense-indexes", 56.4],
])("%s: the bounds do not settle it after a week, and it fails on day %d", (name, day) => {
  const { status, firstBreachMs } = firstOf(name, { duration: "7d" });
  expect(status).toBe("relapses");
  expect(firstBreachMs / DAY).toBeCloseTo(day, 0);
});

test.each([
  ["compacted-before-another-starts", 0.01, 0.06],
  ["plain-peak-beside-compression", 0.01, 0.02],
  ["compressed-until-after-its-peak", 0.08, 0.11],
])("%s: the margin is that of the logs at their peaks", (name, least, most) => {
  const { status, worst, size } = firstOf(name);
  expect(status).toBe("met");
  expect(size.marginBytes / worst).toBeGreaterThan(least);
  expect(size.marginBytes / worst).toBeLessThan(most);
});

test.each([
  ["keys-reach-a-remote-ceiling", { duration: "7d" }, 50],
  ["replay-as-a-reader-catches-up", {}, 130],
  ["erase-between-rare-bursts", {}, 23],
  ["erase-as-writes-grow-rare", {}, 314],
  ["remote-backfill-reaches-the-ceiling", {}, 15],
])("%s: it fails after the run", (name, values, day) => {
  const { status, firstBreachMs } = firstOf(name, values);
  expect([status, Math.round(firstBreachMs / DAY)]).toEqual(["relapses", day]);
});

test.each(["guessed-ceiling-and-rate", "guessed-clock", "guessed-value-size", "guessed-fresh-keys"])(
  "%s: the guess is tried at the end that is worse for each target",
  (name) => {
    const { verdicts } = judge(fixture(name));
    expect(verdicts.map(({ doubts }) => codes(doubts))).toEqual(verdicts.map(() => ["assumed-input"]));
  },
);

test("a reader that is too slow is named, though it falls off only after the run", async () => {
  const textFor = async (rate) => textOf(await run(oneStream({ stream: { readers: [{ name: "billing", rate }] } })));
  expect(await textFor("9/s")).toMatch(/billing on s misses nothing in the run, but .* ever further behind/);
  expect(await textFor("10/s")).not.toContain("further behind");
});
