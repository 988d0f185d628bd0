import { importCluster, importFiles } from "../host/library.js";
import { printable } from "../reports/index.js";
import type { ImportOptions } from "../scenarios/import/options.js";
import { InputError, quoted } from "../scenarios/values/errors.js";
import { parseCount, parseDuration, parseSize } from "../scenarios/values/units.js";
import { command, EXIT } from "./command.js";
import { countOf, pairsOf, parsed, repeated, single } from "./options.js";
import { print } from "./print.js";
import { withProgress } from "./progress.js";

/** The scenario has every note; beyond this many lines the terminal is spared them. */
const MOST_ADVICE_LINES = 40;

export const importCommand = command({
  usage: "import [files..]",
  describe: "Print a commented scenario from a running cluster, the output of Kafka's tools, du, or a sample",
  examples: [
    ["$0 import --bootstrap-server kafka-1:9092 > cluster.yaml", "Read a cluster, and change nothing"],
    ["$0 import topics.txt log-dirs.txt --disk 2TB > plan.yaml", "Start from today's topics and sizes"],
    ["du -sh /var/lib/kafka/data/* | $0 import -", "Read standard input"],
  ],
  options: (yargs) =>
    yargs.positional("files", { type: "string", array: true, describe: "Files of any of these kinds, or -" }).options({
      "bootstrap-server": { ...single, describe: "HOST:PORT of a running cluster, or several with commas" },
      "command-config": { ...single, describe: "The properties file that Kafka's tools take, for TLS and credentials" },
      "sample-bytes": { ...single, describe: "The most to fetch of its records (default: 256MB; 0 reads none)" },
      topic: { ...repeated, describe: "Keep the topics that match this name or pattern" },
      disk: { ...repeated, describe: "SIZE or DIR=SIZE: all of a broker's disk, such as 2TB, or one log directory's" },
      interval: { ...single, describe: "The time between snapshots that have no date, such as 1h" },
      broker: { ...repeated, describe: "ID=FILE: the broker on which a file of du output was taken" },
      "key-count": { ...repeated, describe: "N or TOPIC=N: how many keys a topic has" },
    }),
  async run(args) {
    // yargs drops a lone dash from a list.
    const named = new Set([...(args.files ?? []), "-"]);
    const files = [...new Set(process.argv.filter((word) => named.has(word)))];
    const { bootstrapServer, commandConfig, sampleBytes: sampled } = args;
    if (bootstrapServer === undefined && (commandConfig ?? sampled) !== undefined)
      throw new InputError("--command-config and --sample-bytes need --bootstrap-server");
    if (bootstrapServer === undefined && files.length === 0)
      throw new InputError(
        "name the files to import, - for standard input, or a cluster with --bootstrap-server (see streamfit import --help)",
      );
    const sampleBytes = parsed("--sample-bytes", sampled, parseSize);
    const options: ImportOptions = {
      topics: args.topic,
      ...diskSizes(args.disk ?? []),
      intervalMs: positive("--interval", args.interval, parseDuration),
      brokerOfFile: Object.fromEntries((args.broker ?? []).map(fileAndBroker)),
      keyCount: keyCounts(args.keyCount ?? []),
    };
    const { adviceLines } = await import("../scenarios/import/import.js");
    const inputs = files.map((file) => (file === "-" ? { name: "standard input", bytes: process.stdin } : file));
    const imported = await withProgress("Reading", (onProgress) =>
      bootstrapServer === undefined
        ? importFiles(inputs, { ...options, onProgress })
        : importCluster(bootstrapServer, { ...options, commandConfig, sampleBytes, files: inputs, onProgress }),
    );
    print(imported.text);
    // On a terminal the scenario's own comments are in view already.
    const { account, ...found } = imported;
    // Of many files, those that were not taken whole come first.
    const ordered =
      account.length > MOST_ADVICE_LINES ? account.toSorted((a, b) => b.left.length - a.left.length) : account;
    const parts = [adviceLines(found), adviceLines({ account: ordered })];
    const advice = process.stdout.isTTY ? [] : parts.flatMap(shortened).slice(1);
    process.stderr.write(advice.map((line) => `${printable(line)}\n`).join(""));
    return EXIT.ran;
  },
});

function shortened(lines: string[]): string[] {
  return lines.length > MOST_ADVICE_LINES
    ? [...lines.slice(0, MOST_ADVICE_LINES), "The rest is in the scenario's comments."]
    : lines;
}

function positive(field: string, text: string | undefined, parse: (text: string) => number): number | undefined {
  const amount = parsed(field, text, parse);
  if (amount !== undefined && amount <= 0) throw new InputError({ field, message: `${quoted(text)} must be above 0` });
  return amount;
}

function diskSizes(texts: string[]): ImportOptions {
  const totals = texts.filter((text) => !text.includes("="));
  if (totals.length > 1)
    throw new InputError({ field: "--disk", message: "give one total; for a directory, write it like /mnt/a=1TB" });
  const pairs = Object.entries(
    pairsOf(
      "--disk",
      texts.filter((text) => text.includes("=")),
      "/mnt/a=1TB",
    ),
  );
  return {
    diskBytesPerBroker: positive("--disk", totals[0], parseSize),
    diskBytesByDir: Object.fromEntries(pairs.map(([dir, size]) => [dir, positive("--disk", size, parseSize) ?? 1])),
  };
}

function fileAndBroker(text: string): [file: string, broker: number] {
  const [, id, file] = /^(\d+)=(.+)$/s.exec(text) ?? [];
  if (file) return [file === "-" ? "standard input" : file, parseCount(id)];
  throw new InputError({
    field: "--broker",
    message: `${quoted(text)} needs an id and a file; write it like 2=du.txt`,
  });
}

function keyCounts(texts: string[]): ImportOptions["keyCount"] {
  if (texts.length === 1 && !texts[0].includes("=")) return countOf("--key-count", texts[0]);
  const pairs = Object.entries(pairsOf("--key-count", texts, "orders=5M"));
  return Object.fromEntries(pairs.map(([topic, count]) => [topic, countOf("--key-count", count) ?? 1]));
}
