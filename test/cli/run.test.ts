import fs from "node:fs";
import { expect, test } from "vitest";
import { orders } from "../studies/scenarios.js";
import { cli, workspace } from "./streamfit.js";

const FLAGS = ["--rate", "70GB/day", "--partitions", "24", "--replicas", "3"];

test("run prints the verdict first, with no colour or bar in a pipe, and writes the reports", () => {
  const { streamfit, list } = workspace(orders());
  const { status, stdout, stderr } = streamfit("run", "plan.json");
  expect([status, stderr]).toEqual([0, ""]);
  expect(stdout).toMatch(/^MISSED +small/);
  expect(stdout).not.toContain("\x1b");
  expect(list()).toEqual(expect.arrayContaining(["out/plan/report.html", "out/plan/series.csv"]));
});

test("npm start gives the verdict, the chart, why and the next command within 44 lines, and no defaults", () => {
  const { streamfit } = workspace();
  const { stdout } = streamfit("run", "shrink-by-friday");
  const linesOfNpm = 4;
  expect(linesOfNpm + stdout.trimEnd().split("\n").length).toBeLessThanOrEqual(44);
  expect(stdout).toMatch(/^MISSED.*┤.*Why friday is missed.*\n {2}streamfit plan shrink-by-friday\n$/s);
  expect(stdout).not.toContain("has the default");
});

test.each([["run"], ["plan"], ["compare", "--rule", "age=1d"], ["solve", "--for", "retention.ms"]])(
  "%s prints the defaults with --verbose",
  (command, ...options) => {
    const { streamfit } = workspace(orders());
    expect(streamfit(command, "plan.json", ...options, "--verbose").stdout).toContain("orders has the default");
  },
);

test("--json prints summary.json and nothing else", () => {
  const { streamfit, read } = workspace(orders());
  const { stdout } = streamfit("run", "plan.json", "--json", "--out", "here", "--seed", "7", "--runs", "3");
  expect(stdout).toBe(read("here/summary.json"));
  expect(JSON.parse(stdout)).toMatchObject({ seed: 7, uncertainty: { runs: 3 } });
});

test("--check exits with 0 when met, 1 when not, and 2 with nothing to check", () => {
  const { streamfit } = workspace(orders());
  const check = (...args) => streamfit("run", "plan.json", "--check", ...args).status;
  expect(check("--set", "streams.orders.config.retention.ms=1d")).toBe(0);
  expect(check()).toBe(1);
  expect(check("--set", "targets=[]")).toBe(2);
});

test("flags alone build a scenario, which is saved and gives the same result again", () => {
  const { streamfit, list } = workspace();
  const first = JSON.parse(
    streamfit("run", ...FLAGS, "--under", "1TB", "--config", "retention.ms=3d", "--name", "logs", "--json").stdout,
  );
  expect(first.targets[0].status).toBe("met");
  expect(first.targets[0].peak_bytes).toBeGreaterThan(3 * 3 * 70e9);
  expect(first.assumptions.at(-1).message).toContain("--value-size");
  expect(JSON.parse(streamfit("run", "out/logs/scenario.yaml", "--json").stdout).targets).toEqual(first.targets);
  expect(list()).toContain("out/logs/scenario.yaml");
});

test.each([
  [["rnu"], /did you mean "run"/],
  [["run", "missing.yaml"], /missing.yaml: there is no such file/],
  [["run", "plan.json", "--jsn"], /did you mean --json/],
  [["run", "plan.json", "extra"], /"extra" is one argument too many/],
  [["run", "plan.json", "--seed", "1", "--seed", "2"], /--seed is given twice/],
  [["run", "plan.json", "--check=yes"], /--check takes no value/],
  [["run", "plan.json", "--runs", "abc"], /--runs: "abc" is not a whole number/],
  [["run", "plan.json", "--set", "duration"], /--set: "duration" needs a name and a value/],
  [["run", "plan.json", "--rate", "1/s"], /use --set/],
  [["run", "--rate", "1/s"], /needs --partitions and --replicas/],
  [["run", "--rate", "9/s", "--partitions", "x", "--replicas", "1"], /--partitions: "x".*\n--value-size: /],
  [["sweep", "plan.json", "--vary", "seed=1,000"], /stray comma/],
  [["solve", "plan.json"], /it needs --for/],
])("%j exits with 2, says why and writes nothing", (args, message) => {
  const { streamfit, list } = workspace(orders());
  const { status, stdout, stderr } = streamfit(...args);
  expect([status, stdout]).toEqual([2, ""]);
  expect(stderr).toMatch(message);
  expect(stderr).not.toMatch(/^\s+at /m);
  expect(list()).toEqual(["plan.json"]);
});

test("a closed pipe is not an error", () => {
  // The pipe's only reader has gone before the command starts.
  const { status, stderr } = workspace(orders()).bash(
    "mkfifo pipe; exec 3<>pipe 4>pipe 3<&-; streamfit run plan.json >&4",
  );
  expect([status, stderr]).toEqual([0, ""]);
});

test("runs into one folder take turns, and leave one whole set", () => {
  const { bash, read, list } = workspace(orders());
  const script =
    "for seed in 1 2 3 4; do (streamfit run plan.json --seed $seed --out here >/dev/null; echo $?) & done; wait";
  expect(bash(script)).toMatchObject({ stdout: "0\n0\n0\n0\n", stderr: "" });
  expect(JSON.parse(read("here/summary.json")).seed).toBeGreaterThan(0);
  expect(list().join()).not.toContain("unfinished");
});

// util-linux's script gives a command a terminal.
test.runIf(process.platform === "linux" && fs.existsSync("/usr/bin/script"))(
  "a terminal gets colour, unless NO_COLOR is set",
  () => {
    const { bash } = workspace(orders());
    const onTerminal = (env) =>
      bash(`env -i PATH="$PATH" TERM=xterm ${env} script -qc "$0 ${cli} run plan.json" /dev/null`).stdout;
    expect(onTerminal("")).toContain("\x1b[31m");
    expect(onTerminal("NO_COLOR=1")).toMatch(/^MISSED/);
  },
);

test("a run that misses a target ends with the plan command for the same scenario, which can be pasted", () => {
  const { streamfit, bash, folder } = workspace();
  const file = "it's $HOME.json";
  fs.writeFileSync(`${folder}/${file}`, JSON.stringify(orders()));
  const lastLine = (...args) =>
    streamfit("run", ...args)
      .stdout.trimEnd()
      .split("\n")
      .at(-1)
      .trim();
  const command = lastLine(file, "--set", "name=a; b", "--seed", "7", "--horizon", "60d", "--workers", "1");
  expect(command).toBe(`streamfit plan 'it'\\''s $HOME.json' --set 'name=a; b' --seed 7 --horizon 60d`);
  expect(JSON.parse(bash(`${command} --json`).stdout)).toMatchObject({ seed: 7, changes: [{ stream: "orders" }] });

  const built = lastLine(...FLAGS, "--under", "1TB", "--by", "9d", "--seed", "3", "--out", "here");
  expect(built).toBe("streamfit plan here/scenario.yaml");
  expect(JSON.parse(bash(`${built} --json`).stdout)).toMatchObject({ seed: 3, targets: [{ status: "met" }] });
  expect(lastLine(file, "--set", "streams.orders.config.retention.ms=1d")).not.toContain("streamfit plan");
});

test("the plan command of a run with --apply starts from the same definitions", () => {
  const { streamfit, bash, folder, read } = workspace(orders());
  const spec = { partitions: 4, config: { "retention.ms": 604_800_000 } };
  const topic = { apiVersion: "kafka.strimzi.io/v1beta2", kind: "KafkaTopic", metadata: { name: "orders" }, spec };
  fs.writeFileSync(`${folder}/topic.json`, JSON.stringify(topic));
  const command = streamfit("run", "plan.json", "--apply", "topic.json", "--allow-key-loss")
    .stdout.trimEnd()
    .split("\n")
    .at(-1)
    .trim();
  expect(command).toBe("streamfit plan plan.json --apply topic.json --allow-key-loss");
  expect(bash(command).status).toBe(0);
  expect(read("out/plan/scenario.yaml")).toMatch(/stream: orders.*partitions: 4/s);
});
