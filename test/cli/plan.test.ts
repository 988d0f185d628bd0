import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { workspace } from "./streamfit.js";

test("plan writes its table, its scripts and a scenario on which run agrees", () => {
  const { streamfit, read, list } = workspace();
  const { status, stdout } = streamfit("plan", "full-broker", "--json");
  const summary = JSON.parse(stdout);
  expect(status).toBe(0);
  expect(summary).toMatchObject({ changes: [], harm: [], disk_instead_bytes: 1.3e12 });
  expect(summary.moves).toMatchObject([0, 1].map(() => ({ stream: "logs", from: 2 })));
  expect(parse(read("out/full-broker/plan.csv"), { columns: true })).toHaveLength(2);
  expect(read("out/full-broker/report.html")).toContain("Moving 2 replicas");

  const again = JSON.parse(streamfit("run", "out/full-broker/scenario.yaml", "--json").stdout);
  expect(again.targets).toEqual(summary.targets);
  expect(list()).toEqual(
    expect.arrayContaining(["apply.sh", "reassignment.json"].map((name) => `out/full-broker/${name}`)),
  );
});

test("a later run takes away a stale apply.sh, and leaves the way back", () => {
  const { streamfit, list } = workspace();
  expect(streamfit("plan", "full-broker").stdout).toMatch(/ bash out\/full-broker\/apply.sh\n$/);
  streamfit("run", "full-broker");
  expect(list().filter((name) => name.endsWith(".sh"))).toEqual(["out/full-broker/undo.sh"]);
});

test("it exits with 1 for no plan, and with --check for one that is only uncertain", () => {
  const { streamfit } = workspace();
  const none = streamfit("plan", "full-broker", "--no-moves", "--keep", "*");
  expect([none.status, none.stdout]).toEqual([
    1,
    expect.stringMatching(/^No plan meets every target: broker 2 cannot fit/),
  ]);
  const guessed = ["plan", "full-broker", "--set", "streams.logs.writers.0.assumed=[rate]"];
  expect([streamfit(...guessed).status, streamfit(...guessed, "--check").status]).toEqual([0, 1]);
});

test("--under with a size holds each directory to it, and hostile names stay text", () => {
  const name = '=cmd|"<b>$(x)';
  const writers = [{ rate: "10GB/day", valueSize: "1KB", batch: 100 }];
  const { streamfit, read } = workspace({
    history: "8d",
    cluster: { brokers: [{ id: 1, disks: ["/a", "/b"].map((dir) => ({ dir, size: "1TB" })) }] },
    streams: [{ name, partitions: 2, replicas: 1, writers }],
  });
  const { changes } = JSON.parse(streamfit("plan", "plan.json", "--under", "20GB", "--by", "1d", "--json").stdout);
  // Each directory has half of the writes.
  expect(changes.find(({ setting }) => setting === "retention.ms").to / 86_400_000).toBeCloseTo(3.8, 0);
  expect(parse(read("out/plan/plan.csv"), { columns: true })[0].stream).toBe(`'${name}`);
  expect(read("out/plan/report.html")).not.toContain("<b>$(x)");
  expect(streamfit("validate", "out/plan/scenario.yaml").status).toBe(0);
});
