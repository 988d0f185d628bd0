import { expect, test } from "vitest";
import { compare, run } from "../../index.js";
import { orders, statusesOf } from "./scenarios.js";

const labels = ({ rules }) => rules.map(({ rule }) => rule);
const planned = { changes: [{ at: "1h", config: { "cleanup.policy": "compact" } }] };

test("a rule replaces today's rules and the planned ones, and leaves history alone", async () => {
  const { rules } = await compare(orders(planned), { rules: ["age=2d", "none"] });
  const direct = await run(orders({ changes: [{ at: 0, config: { "retention.ms": "2d" } }] }));
  expect(rules[0].result.series.streams).toEqual(direct.series.streams);
  const [unbounded] = rules[1].result.streams;
  expect(unbounded.diskBytesAtZero).toBe(direct.streams[0].diskBytesAtZero);
  expect(unbounded.firstReleaseMs).toBeNull();
});

test("planned changes that are not rules still happen", async () => {
  const changes = [{ at: "1d", replicas: 2, config: { "retention.ms": "1h", "segment.bytes": "64MiB" } }];
  const { rules } = await compare(orders({ changes, stream: { replicas: 1 } }), { rules: ["age=2d"] });
  const made = rules[0].result.scenario.changes;
  expect(made.some(({ kind }) => kind === "placement")).toBe(true);
  const last = made.findLast(({ kind }) => kind === "settings");
  expect(last.settings).toMatchObject({ ageBoundMs: 2 * 86_400_000, segmentBytes: 64 * 2 ** 20 });
});

test("a ceiling for the stream is shared among all its replicas", async () => {
  const { rules } = await compare(orders(), { rules: ["bytes=40GB/stream", "bytes=10GB/partition"] });
  expect(rules[0].result.streams).toEqual(rules[1].result.streams);
});

test.each([
  ["bytes=20GB", /must name its scope/],
  ["age=3", /has no unit/],
  ["age=-1d", /cannot be negative/],
  ["age=1d+age=2d", /twice/],
  ["none+keyed", /cannot be joined/],
  ["compact", /is not a rule; write keyed/],
])("%s is refused", (rule, message) => expect(compare(orders(), { rules: [rule] })).rejects.toThrow(message));

test("with no rules, it finds the bounds that just meet the target", async () => {
  const table = await compare(orders(planned));
  expect(labels(table).join(" ")).toMatch(
    /^as-is as-planned keyed age=(\d+h) bytes=[\d.]+GB\/partition keyed\+age=\1$/,
  );
  expect(statusesOf(table.rules[0].result)).toEqual(["missed"]);
  for (const { result } of table.rules.slice(3, 5)) {
    expect(statusesOf(result)).toEqual(["met"]);
    expect(result.verdicts[0].worst).toBeGreaterThan(45e9);
  }
});

test("the table is the same on any number of workers", async () => {
  const busy = orders({ writer: { rate: "5000/s" }, targets: [{ under: "2TB", by: "2d" }] });
  expect(await compare(busy, { workers: 3 })).toEqual(await compare(busy, { workers: 1 }));
});

test("keyed retention for writers with no keys is left out, unless it was asked for", async () => {
  const keyless = orders({ writer: { keys: "none" } });
  const table = await compare(keyless);
  expect(labels(table).join()).not.toContain("keyed");
  expect(table.notes[0]).toMatch(/keyed is left out: .*no key/);
  await expect(compare(keyless, { rules: ["keyed"] })).rejects.toThrow(/no key/);
});

test("alternatives keep their own timing", async () => {
  const at = (time) => ({ name: `at ${time}`, changes: [{ at: time, config: { "retention.ms": "1d" } }] });
  const table = await compare(orders({ ...planned, alternatives: [at("1d"), at("3d")] }));
  expect(labels(table)).toEqual(["at 1d", "at 3d"]);
  expect(table.rules.flatMap(({ result }) => statusesOf(result))).toEqual(["met", "late"]);
});

test("what the platform lacks is a row that says what it offers", async () => {
  const alternatives = [{ name: "ceiling", changes: [{ at: 0, config: { "retention.bytes": "1GB" } }] }];
  const kinesis = { cluster: { platform: "kinesis" }, stream: { replicas: 1, config: {} } };
  const asked = await compare(orders(kinesis), { rules: ["keyed", "age=1h", "age=2d"] });
  expect(asked.rules.map(({ offered }) => offered)).toEqual([false, false, true]);
  expect(asked.rules[0].reason).toContain("offers only retention by age");
  const named = await compare(orders({ ...kinesis, alternatives }));
  expect(named.rules.map(({ rule, offered }) => [rule, offered])).toEqual([
    ["as-is", true],
    ["ceiling", false],
  ]);
});

test("every rule runs for the same time, where the scenario states none", async () => {
  const { rules } = await compare(orders({ duration: undefined }), { rules: ["age=1d", "age=20d"] });
  const [short, long] = rules.map(({ result }) => result.scenario.durationMs);
  expect(short).toBe(long);
  expect(long).toBeGreaterThan(40 * 86_400_000);
});

test("each rule says what survives, and what is gone by when", async () => {
  const stream = { config: { "segment.ms": "1d" } };
  const { rules } = await compare(orders({ stream }), { rules: ["age=3d", "keyed", "keyed+age=3d", "none"] });
  const [age, keyed, both, none] = rules.map(({ guarantees }) => guarantees[0]);
  expect(age.gone).toMatch(/^every record within 4d 1h/);
  expect(keyed.survives).toBe("the latest value of every key, for ever");
  expect(keyed.gone).toMatch(/^no superseded value by a set date/);
  expect(both.survives).toContain("but only while it is at most 3d old");
  expect(none.gone).toBe("nothing, ever");
});

test.each([
  ["CreateTime", /^every record within 2h 46m .*fast clock/],
  ["LogAppendTime", /^every record within 2h 6m /],
])("a fast clock delays what is promised only where it counts: %s", async (type, promise) => {
  const stream = { config: { "segment.ms": "1h", "message.timestamp.type": type } };
  const { rules } = await compare(orders({ stream, writer: { clockSkew: "40m" } }), { rules: ["age=1h"] });
  expect(rules[0].guarantees[0].gone).toMatch(promise);
});
