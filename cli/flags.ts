/** A scenario of one stream, built from the flags of `run`. */
import { dump } from "js-yaml";
import type { Argv } from "yargs";
import { type Assumption, type Draft, InputError, loadScenario, type Problem, validate } from "../index.js";
import { listText, located } from "../scenarios/values/errors.js";
import { parseRate } from "../scenarios/values/units.js";
import { pairsOf, repeated, single } from "./options.js";

const [STREAM, WRITER] = ["streams.0", "streams.0.writers.0"];
const TARGET = "fits";
const ASSUMED_VALUE_SIZE = "1KB";

/** Each flag's field in the scenario, and its help. */
const FLAGS: Record<string, [path: string, describe: string]> = {
  rate: [`${WRITER}.rate`, "Records, such as 4000/s, or one copy's bytes, such as 70GB/day"],
  partitions: [`${STREAM}.partitions`, "How many partitions"],
  replicas: [`${STREAM}.replicas`, "How many copies of each"],
  "value-size": [`${WRITER}.valueSize`, "Such as 800B; needed with --keys, or a rate in records"],
  "key-size": [`${WRITER}.keySize`, "Such as 36B"],
  keys: [`${WRITER}.keys.pattern`, "fresh, uniform, cycle, zipf or none"],
  "key-count": [`${WRITER}.keys.count`, "How many keys there are, such as 5M"],
  exponent: [`${WRITER}.keys.exponent`, "For zipf keys, such as 0.7"],
  deletes: [`${WRITER}.deletes`, "The share of records that are tombstones"],
  batch: [`${WRITER}.batch`, "Records in a batch"],
  compression: [`${WRITER}.compression`, "The compression ratio, such as 4"],
  growth: ["growth", "Such as 4%/mo"],
  "current-size": [`${STREAM}.currentSize`, "Today's size, all replicas"],
  history: ["history", "Or how long the writer has already run"],
  start: ["start", "The date of time zero"],
  duration: ["duration", "How long to simulate"],
  platform: ["cluster.platform", "Default: kafka"],
  brokers: ["cluster.brokers", "How many brokers"],
  "disk-per-broker": ["cluster.diskPerBroker", "Each broker's disk, which must never fill"],
  "cleaner-speed": ["cluster.cleanerSpeed", "Such as 50MB/s"],
  under: ["targets.0.under", "The size to stay under"],
  by: ["targets.0.by", "The deadline (default: always)"],
  scope: ["targets.0.scope", "stream (all replicas), broker or partition"],
};
const ALL_FLAGS = [...Object.keys(FLAGS), "config", "name"];

type FlagArgs = Record<string, unknown> & { config?: string[] };

export function flagOptions<Args>(yargs: Argv<Args>) {
  for (const [flag, [, describe]] of Object.entries(FLAGS)) yargs.option(flag, { ...single, describe });
  return yargs
    .option("config", { ...repeated, describe: "A stream setting, such as retention.ms=3d" })
    .option("name", { ...single, describe: "The stream's name (default: my-stream)" })
    .group(ALL_FLAGS, "Instead of a file:");
}

export function givenFlags(args: FlagArgs): string[] {
  return ALL_FLAGS.filter((flag) => args[flag] !== undefined);
}

/** `text` is the scenario as a file. */
export function scenarioFromFlags(
  args: FlagArgs,
  override: (draft: Draft) => Draft,
): { draft: Draft; text: string; assumptions: Assumption[] } {
  const missing = ["rate", "partitions", "replicas"].filter((flag) => args[flag] === undefined);
  if (missing.length > 0) {
    const flags = listText(
      missing.map((flag) => `--${flag}`),
      "and",
    );
    throw new InputError(
      `name a scenario file or an example, as in streamfit run shrink-by-friday; or describe one stream, which needs ${flags}`,
    );
  }
  const name = args.name ?? "my-stream";
  // With a rate in stored bytes and no keys, the size of a record moves nothing but the indexes.
  const assumesSize =
    !args["value-size"] && !args.keys && located({ field: "--rate" }, () => parseRate(args.rate)).unit === "bytes";
  const config = pairsOf("--config", args.config ?? [], "retention.ms=3d");
  const set = Object.fromEntries([
    ...Object.entries(FLAGS).flatMap(([flag, [path]]) => (args[flag] === undefined ? [] : [[path, plain(args[flag])]])),
    ...Object.entries(config).map(([setting, value]) => [`${STREAM}.config.${setting}`, plain(value)]),
    ...(assumesSize ? [[`${WRITER}.valueSize`, ASSUMED_VALUE_SIZE]] : []),
  ]);
  const target = { name: TARGET, ...(args.scope === undefined || args.scope === "stream" ? { stream: name } : {}) };
  const hasTarget = Object.keys(set).some((path) => path.startsWith("targets."));
  const streams = [{ name, partitions: 0, replicas: 0, writers: [{}] }];
  const draft = override(loadScenario({ data: { name, streams, ...(hasTarget && { targets: [target] }) } }, { set }));
  try {
    validate(draft);
  } catch (error) {
    throw error instanceof InputError ? new InputError(error.problems.map(byFlag)) : error;
  }
  const message = `Values are ${ASSUMED_VALUE_SIZE} each; --value-size states it.`;
  const comments = [
    "Built from the flags of streamfit run. Copy it elsewhere to keep and edit it.",
    ...(assumesSize ? [`Assumed: ${message}`] : []),
  ];
  return {
    draft,
    text: comments.map((comment) => `# ${comment}\n`).join("") + dump(draft.data),
    assumptions: assumesSize ? [{ path: `streams.${name}.writers.0.valueSize`, message }] : [],
  };
}

/** So that the saved file reads `partitions: 24`, without quotes. */
function plain(value: unknown): unknown {
  return String(Number(value)) === value ? Number(value) : value;
}

/** Names the flag instead of the field. */
function byFlag(problem: Problem): Problem {
  const { field = "", message } = problem;
  const setting = /\.config\.(.+)$/.exec(field)?.[1];
  const missing = /^(\w+) is required/.exec(message)?.[1];
  const last = field === `targets.${TARGET}` ? "under" : (missing ?? field.split(".").at(-1));
  const flag = Object.keys(FLAGS).find((name) => name === last || FLAGS[name][0].split(".").at(-1) === last);
  return { ...problem, field: setting ? `--config ${setting}` : flag ? `--${flag}` : problem.field };
}
