import { expect, test } from "vitest";
import { examples, loadScenario } from "../../index.js";
import { TypedScenario } from "../../scenarios/format/resolve.js";
import { planOf } from "../../studies/planned.js";
import { changedDraft, commandOf } from "../../studies/what-if/changed.js";
import { controlsOf } from "../../studies/what-if/controls.js";
import { amountOf, stepped } from "../../studies/what-if/scales.js";
import { estate } from "../bench/estate.js";
import { scenarioOf, streamOf, twoDisks, unevenDisks } from "../reports/runs.js";

const planFor = (source) => planOf(new TypedScenario(loadScenario(source)));
const controlsIn = (plan, chosen = {}) =>
  controlsOf(plan, plan, { stream: 0, broker: 0, ...chosen }).flatMap(({ controls }) => controls);

function tryOn(source, values, chosen?) {
  const plan = planFor(source);
  const controls = controlsIn(plan, chosen);
  const tried = Object.entries(values).map(([name, value]) => ({
    subject: controls.find((control) => control.name === name).subject,
    value,
  }));
  const changed = planFor(changedDraft(plan, tried));
  return { data: changed.typed.draft.data, scenario: changed.scenario, command: commandOf(changed, tried) };
}

test.each([...examples().map(({ name }) => [name, name]), ["an estate", estate(5, 3, 1)]])(
  "in %s every rung reads back as itself, and a step and a step back change nothing",
  (_, source) => {
    const numeric = controlsIn(planFor(source)).filter(({ scale }) => scale);
    expect(numeric.length).toBeGreaterThan(2);
    for (const { name, value, scale } of numeric) {
      for (const { amount, text } of scale.rungs) expect([name, amountOf(scale.measure, text)]).toEqual([name, amount]);
      const way = stepped(scale, value, -1) === value ? 1 : -1;
      expect(stepped(scale, value, way), name).not.toBe(value);
      expect(stepped(scale, stepped(scale, value, way), -way), name).toBe(value);
    }
  },
);

test.each([
  [
    "shrink-by-friday",
    "cleanup.policy retention.ms retention.bytes min.cleanable.dirty.ratio max.compaction.lag.ms segment.bytes at rate keys.count diskPerBroker by under",
  ],
  ["rented-age-only", "RetentionPeriodHours at rate keys.count by under by under"],
])("%s has its platform's controls", (example, names) => {
  expect(controlsIn(planFor(example)).map(({ name }) => name)).toEqual(names.split(" "));
});

test.each([
  ["4000/s", "4000/s"],
  ["9890109291B/day", "9.89GB/day"],
  ["2M per day", "2000000/day"],
  [{ low: "1GB/h", high: "3GB/h" }, "3GB/h"],
  [0, "0/s"],
])("the rate %o is shown as %s", (rate, shown) => {
  const streams = [streamOf("orders", { writers: [{ rate, keys: "fresh", valueSize: 500 }] })];
  expect(controlsIn(planFor(scenarioOf({ streams }))).find(({ name }) => name === "rate").value).toBe(shown);
});

test("a setting is a change at time zero, and leaves the history alone", () => {
  const { data, command } = tryOn(scenarioOf({ changes: [] }), { "retention.ms": "5h" });
  expect([data.streams, data.changes]).toEqual([
    scenarioOf().streams,
    [{ at: 0, stream: "orders", config: { "retention.ms": "5h" } }],
  ]);
  expect(command).toEqual({ atMs: 0, isAll: true, text: expect.stringMatching(/--add-config retention.ms=18000000$/) });
});

test("a setting joins the last planned change, so that no planned value overrides it", () => {
  const cut = (at, bound) => ({ at, config: { "retention.ms": bound } });
  const changes = [cut("2d", "1d"), cut("-1d", "3d"), cut("1h", "2h")];
  const { data, command } = tryOn(scenarioOf({ changes }), { "retention.ms": "5h", at: "3d" });
  expect(data.changes).toEqual([cut("3d", "5h"), changes[1], changes[2]]);
  expect(command.text).toMatch(/^kafka-configs.*=7200000\n# 71h later: kafka-configs.*=18000000$/);
});

test("a directory's new size is not held to its broker's old total", () => {
  const brokers = [
    { id: 1, disk: "1TB" },
    { ...twoDisks(2, "2TB", "1TB"), disk: "3TB" },
  ];
  const { scenario } = tryOn(unevenDisks({ cluster: { brokers } }), { size: "4TB" }, { broker: 1 });
  expect(scenario.cluster.brokers[1].disks.map(({ sizeBytes }) => sizeBytes)).toEqual([4e12, 1e12]);
});

test("a command says when the verdict rests on other planned changes too", () => {
  const source = scenarioOf({ streams: [streamOf("orders"), streamOf("other")] });
  expect(tryOn(source, { "retention.ms": "5h" }, { stream: 1 }).command).toMatchObject({ atMs: 0, isAll: false });
});
