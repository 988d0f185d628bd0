import fs from "node:fs";
import path from "node:path";
import { parse } from "csv-parse/sync";
import { sum } from "d3-array";
import { expect, test } from "vitest";
import { jsonSchema, run, runSummary } from "../dist/index.js";
import { workspace } from "./cli/streamfit.js";
import { at, DAY, HOUR, MINUTE } from "./sim/support.js";

const MANUAL = fs
  .readdirSync("docs")
  .filter((name) => name.endsWith(".md"))
  .map((name) => `docs/${name}`);
const PAGES = ["README.md", "CHANGELOG.md", ...MANUAL];

const wordsOf = (page) => fs.readFileSync(page, "utf8").trim().split(/\s+/);

const blocks = (page, language) =>
  [...fs.readFileSync(page, "utf8").matchAll(new RegExp(`\`\`\`${language}\\n(.*?)\\n\`\`\``, "gs"))].map(
    (match) => match[1],
  );

test("the manual is at most 13,600 words", () => {
  expect(sum(MANUAL, (page) => wordsOf(page).length)).toBeLessThanOrEqual(13_600);
});

test("the manual names every field of a scenario", () => {
  const fields = new Set<string>();
  JSON.stringify(jsonSchema(), (key, value) => {
    if (key === "properties") for (const field of Object.keys(value)) fields.add(field);
    return value;
  });
  const named = new Set(
    fs
      .readFileSync("docs/scenarios.md", "utf8")
      .match(/```.*?```|`.*?`/gs)
      .flatMap((code) => code.match(/[\w$]+/g)),
  );
  expect(fields).toContain("hotWrites");
  expect([...fields].filter((field) => !named.has(field))).toEqual([]);
});

/** A figure as the manual quotes it: to three digits. */
const rounded = (figure) => Number(figure.toPrecision(3));
const [MB, GB, TB] = Object.entries({ MB: 1e6, GB: 1e9, TB: 1e12 }).map(
  ([unit, size]) =>
    (bytes) =>
      `${rounded(bytes / size)} ${unit}`,
);
const proseOf = (page) => wordsOf(page).join(" ");

test("the guide can be followed with no cluster, and its figures are the product's", () => {
  const { bash, read } = workspace();
  const steps = blocks("docs/guide.md", "sh").filter((block) => !block.includes("kafka-1:9092"));
  const { stdout, ...followed } = bash(["set -e", ...steps].join("\n"));
  expect(followed).toMatchObject({ status: 0, stderr: "" });
  expect(stdout).toMatch(/kafka-configs.sh .* logs --add-config retention.ms=/);
  expect(read("out/full-broker/report.html")).toContain("friday");

  const [today, moved, cut, checked] = ["out/full-broker", "moves", "plan", "out/full-broker-planned-backtest"].map(
    (folder) => JSON.parse(read(`${folder}/summary.json`)),
  );
  const [friday] = today.targets;
  const rowsOf = (folder) => parse(read(`${folder}/plan.csv`), { columns: true, cast: true });
  const movedBytes = sum(rowsOf("moves"), (row) => row.freed_bytes);
  const [{ stream, setting, now_text, proposed_text }] = rowsOf("plan");
  expect([moved.changes, cut.moves, cut.changes.length, checked.passed]).toEqual([[], [], 1, true]);
  for (const words of [
    `\`${friday.status}\`: broker ${friday.where.broker} will hold ${GB(friday.bytes_at_deadline)} at the deadline`,
    `a limit of ${GB(friday.limit_bytes)}`,
    `${/(\d+ GB) in logs/.exec(friday.causes[0].message)[1]} of that is the topic \`logs\``,
    `moves ${moved.moves.length} replicas of \`${moved.moves[0].stream}\`, ${GB(movedBytes)} in all`,
    `lowers \`${setting}\` on \`${stream}\` from ${now_text} to ${proposed_text}`,
    `disks of ${TB(cut.disk_instead_bytes)} would do`,
  ])
    expect(proseOf("docs/guide.md")).toContain(words);
});

const millions = (keys) => `${rounded(keys / 1e6)} million`;
const wholeDays = ({ worst }) => `${Math.round(worst / 86_400)} days`;

/** What the page on compaction says of each example, given its summary and its run. */
const QUOTED = {
  "shrink-by-friday": ({ targets: [friday], streams: [orders] }) => [
    `a week of orders, ${TB(orders.disk_bytes_at_zero)}`,
    `take only ${TB(friday.floor_bytes)}`,
    `holds ${TB(friday.bytes_at_deadline)}, and it later climbs to ${TB(friday.peak_bytes_after_deadline)}`,
  ],
  "large-values": ({ targets: [budget] }) => [`make a floor of ${GB(budget.floor_bytes)}`],
  "fresh-keys": ({ targets: [budget] }) => [`grows to ${TB(budget.peak_bytes)}`],
  "reused-keys": ({ targets: [near] }) => [`is ${GB(near.floor_bytes)}, and the teeth reach ${GB(near.peak_bytes)}`],
  "active-segment": ({ targets: [small] }) => [`${GB(small.peak_bytes)} over a floor of ${MB(small.floor_bytes)}`],
  "switch-moves-nothing"(_, { series }) {
    const { firstMs } = series.reclaims.find(({ reason }) => reason === "keyed");
    return [`nothing is freed for ${Math.round((firstMs - 2 * HOUR) / MINUTE)} minutes`];
  },
  "pass-falls-behind": ({ targets: [steady] }) => [
    `${TB(steady.peak_bytes)} over a floor of ${GB(steady.floor_bytes)}`,
  ],
  "change-data-capture": ({ targets: [purged] }, result) => [
    `of ${TB(at(result, "diskBytes", 20 * DAY))}, and two days later it holds ${TB(purged.bytes_at_deadline)}`,
  ],
  "erasure-deadline": ({ targets: [byDefault, withMaxLag] }) => [
    `takes up to ${wholeDays(byDefault)}`,
    `at 10d it takes ${wholeDays(withMaxLag)}`,
  ],
  "age-bound": ({ targets: [friday], harm: [orders] }) => [
    `hold ${TB(friday.bytes_at_deadline)} on Friday`,
    `${millions(orders.lost_keys)} keys`,
  ],
  "byte-ceiling": ({ targets: [friday] }) => [`come to ${TB(friday.peak_bytes_after_deadline)}`],
  "keyed-plus-age": ({ harm: [accounts] }) => [`${millions(accounts.lost_keys)} accounts`],
};

test.each(Object.keys(QUOTED))("the page on compaction has the figures of %s", async (example) => {
  const result = await run(example);
  for (const words of [example, ...QUOTED[example](runSummary(result), result)])
    expect(proseOf("docs/compaction.md")).toContain(words);
});

test.each(
  ["commands", "compaction", "model", "plan", "reports"]
    .flatMap((page) => blocks(`docs/${page}.md`, "sh"))
    .flatMap((block) => block.split("\n")),
)("the manual's %s works", (line) => {
  expect(workspace().bash(line)).toMatchObject({ status: 0, stderr: "", stdout: expect.stringContaining("Reports") });
});

test("the library's page opens with a program that works", () => {
  const { folder, bash, list } = workspace();
  fs.writeFileSync(`${folder}/use.mjs`, blocks("docs/library.md", "js")[0]);
  const { stdout } = bash(
    `mkdir node_modules && ln -s '${process.cwd()}' node_modules/streamfit && "$0" use.mjs; rm node_modules/streamfit`,
  );
  expect(stdout).toMatch(/^missed\n\w+ kafka-configs.sh /);
  expect(list()).toContain("out/orders/report.html");
});

/** Those that need a cluster are run in test/kafka/live-import.test.ts. */
const readmeCommands = blocks("README.md", "sh")
  .filter((block) => !block.includes("--bootstrap-server"))
  .flatMap((block) => block.split("\n"))
  .filter((line) => line.startsWith("streamfit"));

test.each(readmeCommands)("the README's %s works", (line) => {
  expect(workspace().bash(line)).toMatchObject({ status: 0, stderr: "", stdout: expect.stringMatching(/\w/) });
});

test("the README shows what its example prints", () => {
  expect(workspace().streamfit("plan", "full-broker", "--no-moves").stdout).toContain(blocks("README.md", "text")[0]);
});

test.each(PAGES.flatMap((page) => blocks(page, "yaml").map((snippet) => [page, snippet])))(
  "the scenario in %s runs",
  (_page, snippet) => {
    const { folder, streamfit } = workspace();
    const stream = "streams: [{ name: orders, partitions: 3, replicas: 3, writers: [{ rate: 10/s, valueSize: 1KB }] }]";
    fs.writeFileSync(`${folder}/plan.yaml`, /^streams:/m.test(snippet) ? snippet : `${snippet}\n${stream}`);
    expect(streamfit("run", "plan.yaml")).toMatchObject({ status: 0, stderr: "" });
  },
);

test.each(PAGES)("the links in %s lead somewhere", (page) => {
  const anchorsOf = (file) =>
    [...fs.readFileSync(file, "utf8").matchAll(/^#+ (.*)$/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const broken = [...fs.readFileSync(page, "utf8").matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].filter(
    ([, link, anchor]) => {
      const file = link ? path.join(path.dirname(page), link) : page;
      return !fs.existsSync(file) || (anchor && !anchorsOf(file).includes(anchor));
    },
  );
  expect(broken.map(([link]) => link)).toEqual([]);
});
