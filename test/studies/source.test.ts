import { expect, test } from "vitest";
import { compare, plan, run, solve } from "../../index.js";
import { scenarioOf } from "../reports/runs.js";

const reachable = scenarioOf({ targets: [{ name: "tuesday", stream: "orders", under: "5GB", by: "2d" }] });
const apply = [{ name: "orders.properties", bytes: [Buffer.from("retention.ms=3600000\nsegment.bytes=10000000\n")] }];
const solved = async (options) => [(await solve(reachable, options)).result];

test.each([
  ["run --apply", async () => [await run(reachable, { apply })]],
  ["solve for a setting", () => solved({ for: "retention.ms", at: "3h" })],
  ["solve for the disk", () => solved({ for: "diskPerBroker" })],
  ["solve for the moment", () => solved({ for: "at" })],
  ["plan", async () => [(await plan(reachable)).result]],
  ["a plan that fails", async () => [(await plan(scenarioOf(), { keep: ["orders"] })).result]],
  ["compare", async () => (await compare(reachable, { rules: ["keyed", "age=6h"] })).rules.map(({ result }) => result)],
])("the source in a result of %s gives that result again", async (_, study) => {
  for (const { source, verdicts, streams } of await study()) {
    const again = await run(JSON.parse(JSON.stringify(source.data)));
    expect([again.verdicts, again.streams]).toEqual([verdicts, streams]);
  }
});
