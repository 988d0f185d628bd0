import fc from "fast-check";
import { expect, test } from "vitest";
import { importFiles } from "../../../host/library.js";
import { InputError } from "../../../scenarios/values/errors.js";
import { CLUSTER_FILES, composeFile, TOPIC_FILES, USUAL } from "./declared-files.js";
import {
  batchLine,
  cleanerPass,
  described,
  imported,
  kafkaTopic,
  kcatLine,
  lines,
  logDirs,
  recordLine,
  traceOf,
} from "./pastes.js";

test.each([
  ["Dear all,\n3 disks are full", /paste\.txt:1: expected the output of kafka-topics/],
  ["", /paste\.txt:1: expected/],
  [logDirs({ 1: { "a-0": 5 } }).slice(0, -20), /paste\.txt:3: expected the rest of the JSON/],
  ["Querying brokers for log directories information\n", /paste\.txt:1: expected the JSON/],
  [`${described("a", [[1]])}Topic: b\tPartitionCount: `, /paste\.txt:3: expected a whole line of kafka-topics/],
  ["a:0:5\na:1:", /paste\.txt:2: expected an offset/],
  ["5G a-0\n7", /paste\.txt:2: expected a folder/],
  ["\nlog.retention.hours=soon", /paste\.txt:2: expected a value for log\.retention\.hours/],
  [kafkaTopic("a", ["partitions: [1"]), /paste\.txt:\d: expected valid YAML/],
  [kafkaTopic("a", ["partitions: {{ .Values.n }}"]), /paste\.txt:6: .*helm template/],
  [`${kcatLine(0, "k", "v").slice(0, 40)}\n${kcatLine(1, "k", "v")}`, /paste\.txt:1: expected a whole JSON record/],
  [batchLine(0, 1, 90).slice(0, 60), /paste\.txt:1: expected a whole batch/],
  [cleanerPass.slice(0, 200), /paste\.txt:2: expected the rest of this pass/],
  ["title\ntime_ms,key,value_bytes\n1,a,5\n2,b,five", /paste\.txt:4: expected a row of a trace: "five"/],
  ["time_ms,key,value_bytes\n1,a,fünf", /a row of a trace: "fünf"/],
  ["log.retention.hours=fünf", /log\.retention\.hours: "fünf"/],
  [kafkaTopic("a", ["config:", "  retention.ms: fünf"]), /retention\.ms: "fünf"/],
  ["k\tv\nProcessed a total of 1 messages", /paste\.txt:2: .*print\.timestamp=true/],
  ["a:999999999:5", /past the limit/],
])("%j is refused, with the line and what was expected", async (text, message) => {
  await expect(imported(text)).rejects.toThrow(message);
});

test("every bad file is named at once", async () => {
  await expect(importFiles(["no-such-file.txt", "."])).rejects.toThrow(
    /no-such-file\.txt: there is no such file\n\.: this is a folder/,
  );
});

test("a sample that head cut short loses only its last record", async () => {
  const { notes, stream } = await imported(lines(3, (row) => kcatLine(row, "k", "value")).slice(0, -9));
  expect([stream.name, notes[0]]).toEqual(["orders", "paste.txt:3: The last record is broken off: left out."]);
});

test("options that fit nothing are refused", async () => {
  const files = { topics: described("orders", [[1]]) + described("users", [[1]]) };
  await expect(imported(files, { topics: ["order"] })).rejects.toThrow('matches no topic; did you mean "orders"?');
  await expect(imported(files, { keyCount: 5 })).rejects.toThrow("--key-count orders=5");
  await expect(imported(files, { brokerOfFile: { topics: 1 } })).rejects.toThrow("du output");
  await expect(imported(traceOf(50, String), { keyCount: 5 })).rejects.toThrow("has 50 keys");
});

const wholeFiles = {
  "kafka-topics": described(
    "a",
    [
      [1, 2],
      [2, 3],
    ],
    "cleanup.policy=compact,delete,retention.ms=500000",
  ),
  "kafka-configs":
    "All configs for topic a are:\n  retention.ms=500000 sensitive=false synonyms={STATIC_BROKER_CONFIG:log.retention.hours=1}",
  "kafka-log-dirs": logDirs({ 1: { "a-0": 5000, "a-1": 70 }, 2: { "a-0": 4000 } }),
  du: "$ du -h\n1.5G\t./a-0\n12K\t./a-1\n2G\t.",
  offsets: "1798000000\na:0:5\na:1:9\n1798000600\na:0:500\na:1:900",
  properties: "log.retention.hours=5\nKAFKA_NUM_PARTITIONS: 3\nlog.cleanup.policy = [compact]",
  strimzi: kafkaTopic("a", ["partitions: 3", "replicas: 2", "config:", "  retention.ms: 7200000"]),
  dump: `Dumping /d/a-0/0.log\n${lines(3, (row) => `${batchLine(row, 1, 90)}\n${recordLine(row, "k", "value")}`)}`,
  kcat: lines(3, (row) => kcatLine(row, "k", "value")),
  console: lines(3, (row) => `CreateTime:179800000000${row}\tPartition:0\tOffset:${row}\th:1\tk\tvalue`),
  trace: traceOf(4, String),
  cleaner: cleanerPass,
  jikkou: TOPIC_FILES.Jikkou(USUAL),
  terraform: TOPIC_FILES["Terraform's Aiven provider"](USUAL),
  command: TOPIC_FILES["a pasted command"](USUAL),
  "node pools": CLUSTER_FILES["Strimzi's node pools"](USUAL),
  helm: CLUSTER_FILES["newer Helm values"](USUAL),
  compose: composeFile(USUAL),
};

const scraps = fc.constantFrom(
  "",
  "\n",
  " ",
  "\t",
  ",",
  ":",
  "=",
  '"',
  "{",
  "}",
  "[",
  "-",
  "0",
  "-1",
  "...",
  "null",
  "é",
  "\0",
  "*x",
);
const edits = fc.array(fc.tuple(fc.nat(), fc.nat(12), scraps), { minLength: 1, maxLength: 4 });

test.each(Object.entries(wholeFiles))("damaged %s output gives a valid scenario or a plain error", async (_, whole) => {
  const property = fc.asyncProperty(edits, async (changes) => {
    const text = changes.reduce(
      (sofar, [at, cut, scrap]) =>
        sofar.slice(0, at % (sofar.length + 1)) + scrap + sofar.slice((at % (sofar.length + 1)) + cut),
      whole,
    );
    const result = await imported(text).catch((error) => error);
    if (result instanceof Error)
      expect([result instanceof InputError, result.problems?.[0].file], result.stack).toEqual([true, "paste.txt"]);
    else expect(result.text).not.toMatch(/NaN|Infinity|undefined/);
  });
  await fc.assert(property, { seed: 1, numRuns: 150 });
});

test.each([
  ["Time,orders\nUTC,GB\n2027-01-05 09:00,42.5\n", ":2: this row holds units"],
  ["Time;orders;broker 1\n;[GiB];\n2027-01-05 09:00;42;15 GB\n", ":2: this row holds units"],
  ["Time,orders\n", ":1: this table has a header, but no rows"],
])("the table %j is refused for what it is", async (text, message) => {
  await expect(imported(text)).rejects.toThrow(message);
});
