/** npm run bench -- [--kafka] [--only PATTERN] [SCENARIO...]. See docs/performance.md. */
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";
import { examples } from "streamfit";
import { timeKafka } from "../kafka/driver.js";
import { estate } from "./estate.js";
import { fleet, largeTopic, scratchFiles, wideTopic } from "./inputs.js";
import { measure } from "./measure.js";
import { rejudgeSeconds } from "./rejudge.js";
import { whatIfRow } from "./what-if.js";

const { values: options, positionals: ownScenarios } = parseArgs({
  options: { kafka: { type: "boolean" }, only: { type: "string", default: "" } },
  allowPositionals: true,
});

const RECORDED = "test/fixtures/kafka/forecast/default-sizes/scenario.json";
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "streamfit-bench-"));
const files = scratchFiles(scratch);
const cli = (...args) => ["dist/cli.js", ...args];
const reporting = (...args) => cli(...args, "--out", path.join(scratch, "out"));
const running = (name, file) => reporting("run", files.scenario(name, file));
const library = (file) => [
  "--input-type=module",
  "-e",
  `await (await import("streamfit")).run(${JSON.stringify(file)})`,
];
const ranged = ["--set", "streams.orders.writers.updates.rate={ low: 2000/s, high: 5000/s }"];
const grid = [
  "--vary",
  "cluster.cleanerSpeed=40MB/s,60MB/s,80MB/s,120MB/s,160MB/s,240MB/s",
  "--vary",
  "streams.topic.partitions=18,24,30,36,42,48",
];
const large = files.scenario("large", largeTopic());
const SEED = Number(process.env.SEED ?? 1);
const usual = files.scenario("estate", estate(2000, 24, SEED));
const keepingUp = { cleanerSpeed: "2000MB/s" };
const behind = { cleanerSpeed: "10MB/s" };

/** A name, Node's arguments, and the name of the case to compare its time with. */
const CASES = [
  ["bare Node", ["-e", "0"]],
  ["small example, all reports", reporting("run", "reused-keys"), "bare Node"],
  ["shrink-by-friday", reporting("run", "shrink-by-friday"), "bare Node"],
  ["library, small example", library("reused-keys"), "bare Node"],
  ["forecast, default-sizes", reporting("run", RECORDED), "Kafka"],
  ["exact, default-sizes", reporting("run", RECORDED, "--engine", "exact"), "Kafka"],
  ["exact, a trace of 2 million rows", reporting("run", files.replayed)],
  ["large topic", reporting("run", large)],
  ["library, large topic", library(large)],
  ["large topic, 1,000 x records and keys", running("dense", largeTopic({ scale: 1000 })), "large topic"],
  ["keeping up", running("fast", largeTopic(keepingUp))],
  ["keeping up, 10 x duration", running("fast-long", largeTopic({ ...keepingUp, days: 140 })), "keeping up"],
  [
    "keeping up, 10 x partitions",
    running("fast-wide", largeTopic({ cleanerSpeed: "20GB/s", partitions: 240 })),
    "keeping up",
  ],
  ["falling behind", running("slow", largeTopic(behind))],
  ["falling behind, 10 x duration", running("slow-long", largeTopic({ ...behind, days: 140 })), "falling behind"],
  [
    "falling behind, 10 x partitions",
    running("slow-wide", largeTopic({ ...behind, partitions: 240 })),
    "falling behind",
  ],
  ["30 streams", running("fleet-30", fleet(30))],
  ["300 streams", running("fleet-300", fleet(300)), "30 streams"],
  ["2,000 topics", reporting("run", usual)],
  ["library, 2,000 topics", library(usual)],
  ["10,000 topics", running("estate-large", estate(10_000, 60, SEED)), "2,000 topics"],
  ["fresh keys for ten years", reporting("run", "fresh-keys", "--set", "duration=3650d")],
  ["5,000 partitions for a year", running("wide", wideTopic)],
  ["compare", reporting("compare", "shrink-by-friday")],
  ["solve", reporting("solve", "shrink-by-friday", "--for", "retention.ms")],
  ["plan", reporting("plan", "shrink-by-friday")],
  ["plan, 200 topics", reporting("plan", files.scenario("estate-small", estate(200, 6, SEED)))],
  ["plan, 2,000 topics", reporting("plan", usual), "2,000 topics"],
  ["200 runs, one core", reporting("run", "shrink-by-friday", ...ranged, "--runs", "200", "--workers", "1")],
  ["200 runs, all cores", reporting("run", "shrink-by-friday", ...ranged, "--runs", "200"), "200 runs, one core"],
  ["sweep, one core", reporting("sweep", large, ...grid, "--workers", "1")],
  ["sweep, all cores", reporting("sweep", large, ...grid), "sweep, one core"],
  ["import, a trace of 2 million rows", cli("import", files.trace)],
  ["import, 200,000 replicas", cli("import", files.logDirs)],
  ["backtest", reporting("backtest", "reused-keys", "--observed", files.observed)],
  ["validate", cli("validate", "shrink-by-friday")],
  ["examples", cli("examples")],
  ["platforms", cli("platforms")],
  ...ownScenarios.map((file) => [path.basename(file), reporting("run", file)]),
];

try {
  const results = new Map(options.kafka ? [["Kafka", { seconds: await timeKafka(RECORDED) }]] : []);
  if (options.kafka)
    console.log(`Kafka's own code takes ${results.get("Kafka").seconds.toFixed(1)} s on default-sizes.\n`);
  console.log("| work | seconds | peak MB | against |\n|---|--:|--:|---|");
  for (const [name, args, baseline] of CASES.filter(([name]) => new RegExp(options.only).test(name))) {
    const { seconds, megabytes } = results.set(name, measure(args, name.endsWith("one core"))).get(name);
    const ratio = seconds / results.get(baseline)?.seconds;
    const against =
      ratio >= 1
        ? `${ratio.toFixed(1)} x the time of ${baseline}`
        : `${(1 / ratio).toFixed(1)} x as fast as ${baseline}`;
    console.log(
      `| ${name} | ${seconds.toFixed(2)} | ${megabytes.toFixed(0)} | ${Number.isNaN(ratio) ? "" : against} |`,
    );
  }
  for (const kind of ["an uncompacted", "a compacted"]) {
    const name = `2,000 topics judged again, ${kind} one changed`;
    if (new RegExp(options.only).test(name))
      console.log(`| ${name} | ${rejudgeSeconds(usual, kind === "a compacted").toFixed(2)} | | |`);
  }
  const changes = [
    ["a change in the page, shipped examples", examples().map(({ name }) => name)],
    ["a change in the page, 2,000 topics, an uncompacted one", [usual], "delete"],
    ["a change in the page, 2,000 topics, a compacted one", [usual], "compact"],
    ...ownScenarios.map((file) => [`a change in the page, ${path.basename(file)}`, [file]]),
  ];
  for (const [name, scenarios, filter] of changes.filter(([name]) => new RegExp(options.only).test(name)))
    console.log(await whatIfRow(name, scenarios, path.join(scratch, "out"), filter));
} finally {
  fs.rmSync(scratch, { recursive: true });
}
