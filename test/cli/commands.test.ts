import fs from "node:fs";
import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { loadScenario, run } from "../../index.js";
import { compacted, orders, statusesOf } from "../studies/scenarios.js";
import { workspace } from "./streamfit.js";

/** What the printed command hands to kafka-configs.sh, once a shell has read it. */
function pasted(bash, command) {
  const words = bash(`kafka-configs.sh() { printf '%s\\0' "$@"; }\n${command}`).stdout.split("\0");
  const after = (option) => words[words.indexOf(option) + 1];
  return {
    stream: after("--entity-name"),
    config: Object.fromEntries(
      after("--add-config")
        .split(/,(?![^[]*\])/)
        .map((pair) => pair.split("=")),
    ),
  };
}

test("on shrink-by-friday, keyed retention misses and an age bound meets the date", () => {
  const { streamfit, read } = workspace();
  const { rules } = JSON.parse(streamfit("compare", "shrink-by-friday", "--json").stdout);
  const statusOf = (pattern) => rules.find(({ rule }) => pattern.test(rule)).targets[0].status;
  expect([statusOf(/^keyed$/), statusOf(/^age=/)]).toEqual(["missed", "met"]);
  expect(parse(read("out/shrink-by-friday/comparison.csv"), { columns: true })[0].rule).toBe("as-is");
});

test("the command that solve prints, put back in shrink-by-friday, gives met", async () => {
  const { streamfit, bash } = workspace();
  const { command } = JSON.parse(streamfit("solve", "shrink-by-friday", "--for", "retention.ms", "--json").stdout);
  const changes = [{ at: 0, ...pasted(bash, command) }];
  expect(statusesOf(await run(loadScenario("shrink-by-friday", { set: { changes } })))).toEqual(["met", "met"]);
});

test("solve exits with 1 and a null value when nothing works", () => {
  const { streamfit } = workspace(orders({ stream: compacted, writer: { keys: "fresh" } }));
  const { status, stdout } = streamfit("solve", "plan.json", "--for", "retention.ms", "--json");
  expect(status).toBe(1);
  expect(JSON.parse(stdout)).toMatchObject({ setting: "retention.ms", value: null, command: null });
});

test("solve gives an answer that a guess puts in doubt, and --check does not pass it", () => {
  const { streamfit } = workspace(orders({ writer: { assumed: ["rate"] } }));
  const solving = ["solve", "plan.json", "--for", "retention.ms", "--json"];
  const { status, stdout } = streamfit(...solving);
  expect(status).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({ value: expect.any(Number), targets: [{ status: "uncertain" }] });
  expect(streamfit(...solving, "--check")).toMatchObject({ status: 1, stdout });
});

test("sweep writes a row a run, and takes a bracketed list as one value", () => {
  const { streamfit, read } = workspace(orders());
  const policy = "streams.orders.config.cleanup.policy";
  streamfit("sweep", "plan.json", "--vary", `${policy}=delete,[compact,delete]`, "--vary", "seed=1,2");
  const rows = parse(read("out/plan/sweep.csv"), { columns: true });
  expect(rows.map((row) => `${row[policy]} ${row.seed}`)).toEqual([
    "delete 1",
    "delete 2",
    "[compact,delete] 1",
    "[compact,delete] 2",
  ]);
});

test.each(["</script><img src=x>", "=1+1", "a'; rm x", "$(rm x)", "../../up"])(
  "a stream named %s stays text, and steers no file",
  (name) => {
    const { streamfit, bash, read, list } = workspace(orders({ name, stream: { name } }));
    bash("touch x");
    const { command } = JSON.parse(
      streamfit("solve", "plan.json", "--for", "retention.ms", "--stream", name, "--json").stdout,
    );
    expect(pasted(bash, command).stream).toBe(name);
    const [page] = list().filter((file) => file.endsWith("report.html"));
    expect(page).toMatch(/^out\/[\w-]+\/report.html$/);
    expect(read(page)).not.toContain("<img src=x>");
    expect(parse(read(page.replace("report.html", "series.csv")), { columns: true })[0].stream).toBe(
      name.replace(/^=/, "'="),
    );
    expect(list().filter((file) => !file.startsWith("out"))).toEqual(["plan.json", "x"]);
  },
);

test("init writes a starter that meets its targets, and never overwrites", () => {
  const { streamfit, bash, read } = workspace();
  expect(streamfit("init").status).toBe(0);
  expect(streamfit("run", "scenario.yaml", "--check").status).toBe(0);
  bash("echo mine > scenario.yaml");
  expect(streamfit("init")).toMatchObject({ status: 2, stderr: expect.stringContaining("exists already") });
  expect(read("scenario.yaml")).toBe("mine\n");
});

test("an example can be listed, printed and validated, which writes nothing", () => {
  const { streamfit, bash, list } = workspace();
  expect(streamfit("examples").stdout).toMatch(/^fresh-keys +Nothing is superseded/m);
  expect(bash("streamfit examples fresh-keys > a.yaml && streamfit validate a.yaml").stdout).toMatch(
    /^a.yaml is valid/,
  );
  expect(list()).toEqual(["a.yaml"]);
});

test("platforms tells measured from documented", () => {
  const { platforms } = JSON.parse(workspace().streamfit("platforms", "--json").stdout);
  expect(platforms.filter(({ evidence }) => evidence === "measured").map(({ name }) => name)).toEqual(["kafka"]);
});

test("--version is the package's, and every command's help has an example", () => {
  const { streamfit } = workspace();
  expect(streamfit("--version").stdout.trim()).toBe(JSON.parse(fs.readFileSync("package.json", "utf8")).version);
  const names = [
    ...streamfit("--help")
      .stdout.split("Options:")[0]
      .matchAll(/^ {2}streamfit (\w+)/gm),
  ].map((match) => match[1]);
  expect(names).toHaveLength(11);
  for (const name of names)
    expect(streamfit(name, "--help").stdout.split("Examples:")[1]).toContain(`streamfit ${name}`);
  expect(streamfit("help", "run").stdout).toBe(streamfit("run", "--help").stdout);
});
