import { writeFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { readFile } from "../../../host/text-file.js";
import { draftOf, parseDraft, withValue } from "../../../scenarios/format/draft.js";
import { replacedAt } from "../../../scenarios/format/paths.js";
import { resolveScenario } from "../../../scenarios/format/resolve.js";
import { TRACE_FILE } from "../../../scenarios/format/trace-file.js";
import { generic } from "../../../scenarios/platforms/kafka-like.js";
import { parseSetting } from "../../../scenarios/platforms/settings.js";
import { InputError } from "../../../scenarios/values/errors.js";
import { parseDate, parseTime, parseTimeOfDay } from "../../../scenarios/values/times.js";
import * as units from "../../../scenarios/values/units.js";
import { plan, scratchFile } from "./helpers.js";

/** Any input is either refused as bad input, or gives a result with no NaN in it. */
function expectSound(arbitrary, read, numRuns) {
  let accepted = 0;
  const property = fc.property(arbitrary, (input) => {
    try {
      JSON.stringify(read(input), (key, value) => {
        if (Number.isNaN(value)) throw new Error(`${key} is NaN`);
        return value;
      });
      accepted++;
    } catch (error) {
      if (!(error instanceof InputError) || /undefined|\[object/.test(error.message)) throw error;
    }
  });
  fc.assert(property, {
    seed: Number(process.env.FUZZ_SEED ?? 1),
    numRuns: numRuns * Number(process.env.FUZZ_TIMES ?? 1),
  });
  expect(accepted).toBeGreaterThan(0);
}

const joined = (pieces, maxLength) =>
  fc.array(fc.constantFrom(...pieces), { maxLength }).map((parts) => parts.join(""));
const amounts = joined([..."0159-+.,_ e%/", "000", "1e308", "ms", "h", "d", "M", "GB", "/s", "%/mo", "constructor"], 5);
const dates = joined(
  [
    "2027-01-08",
    "13/1/27",
    "0000-00-00",
    "Feb 29, 2027",
    " 17:00",
    "24",
    ":",
    " pm",
    "Z",
    "+99",
    "-05:30",
    " Europe/Berlin",
    " a/b",
    "[",
    "T",
  ],
  4,
);

test.each(Object.entries(units).filter(([name]) => name.startsWith("parse")))("%s is sound", (_, parse) => {
  expectSound(fc.oneof(amounts, fc.constantFrom("yes", "1GB/s", null, [], {})), parse, 1500);
});

test("dates are sound", () => {
  const start = parseDate("2027-01-04 Asia/Kolkata");
  expectSound(fc.oneof(dates, amounts), (text) => parseTime(text, start), 2000);
  expectSound(fc.oneof(dates, amounts), parseTimeOfDay, 1000);
});

test("settings are sound", () => {
  expectSound(
    fc.tuple(fc.constantFrom(...generic.settings), amounts),
    ([setting, text]) => parseSetting(setting, text),
    3000,
  );
});

test("traces are sound", () => {
  const rows = joined([...',,;"\n\r -.#', "1", "a", "1e99", "commit", "0,k,1,0,\n"], 16);
  expectSound(
    rows,
    (text) => TRACE_FILE.parse(`time_ms,key,value_bytes,partition,transaction\n${text}`, "t.csv"),
    3000,
  );
});

const full = plan({
  start: "2027-01-04 09:00 UTC",
  history: "1d",
  growth: "1%/mo",
  cluster: {
    platform: "generic",
    brokers: [
      0,
      {
        id: 1,
        rack: "a",
        disk: "2TB",
        disks: [
          { dir: "/a", size: "1TB" },
          { dir: "/b", otherBytes: 1 },
        ],
      },
      { id: 2, rack: "b" },
      { id: 3, rack: "b", from: "1d" },
    ],
    diskPerBroker: "1TB",
    otherBytes: [1, 2, 3, 0],
    uploadSpeed: "10MB/s",
    prices: { disk: 0.08, remote: 0.02 },
    config: { "log.cleaner.threads": 2 },
  },
  stream: {
    replicas: 2,
    placement: [
      [0, 1],
      ["1:/b", 2],
    ],
    weights: [1, 2],
    currentSize: "1GB",
    config: {
      "cleanup.policy": "compact,delete",
      "retention.ms": { low: "1d", high: "2d" },
      "compaction.interval.ms": "1h",
    },
    readers: [{ name: "r", rate: "1MB/s", from: 0, outages: [{ at: "1h", lasts: "1h" }] }],
  },
  writer: {
    rate: [{ at: "-1d", rate: "1GB/day" }],
    keys: { pattern: "hot", count: 100, hotKeys: "5%", hotWrites: "80%", existing: 50 },
    keySize: { min: 1, max: 9 },
    valueSize: { median: 100, p99: 900 },
    burst: { every: "1d", lasts: "1h", rate: "5/s" },
    transactions: { every: "1s", aborted: "1%" },
    dailySwing: "10%",
    batch: 2,
  },
  changes: [
    { at: "2027-01-05", config: { "retention.bytes": "1GB" } },
    {
      at: "1d",
      placement: [
        [0, "1:/a"],
        [3, 1],
      ],
    },
    { at: "2d", partitions: 3, replicas: 3, throttle: "9MB/s" },
    { at: "2d", partition: 2, removal: "stuck", uploads: "stalled" },
    { at: "3d", drain: 2 },
    { at: "3d", purge: "5%" },
  ],
  alternatives: [{ name: "a", changes: [{ at: 0, cleaner: "stopped", broker: 1 }] }],
  targets: [
    { under: "50%", broker: 1, by: "4d" },
    { stream: "orders", eraseWithin: "3d" },
  ],
});

function pathsIn(value, path = []) {
  const inner = typeof value === "object" ? Object.entries(value) : [];
  return inner.flatMap(([key, item]) => {
    const next = [...path, Array.isArray(value) ? Number(key) : key];
    return [next, ...pathsIn(item, next)];
  });
}

test("a scenario with any of its values replaced is sound", () => {
  const odd = [
    undefined,
    null,
    true,
    [],
    [[]],
    {},
    { low: 0, high: 1 },
    -1,
    0,
    1,
    1e300,
    "0/s",
    "100%",
    "1ms",
    "99y",
    "kinesis",
    "__proto__",
  ];
  const edit = fc.tuple(
    fc.constantFrom(...pathsIn(full)),
    fc.oneof(fc.constantFrom(...odd), fc.constantFrom(...odd), amounts),
  );
  const edited = (edits) => edits.reduce((data, [path, value]) => replacedAt(data, path, value), full);
  expectSound(fc.array(edit, { maxLength: 3 }), (edits) => resolveScenario(draftOf(edited(edits))), 2000);
});

test("a scenario's text with any piece replaced is sound", () => {
  const text = stringify(full);
  const edit = fc.tuple(
    fc.nat(text.length),
    fc.nat(12),
    joined([..."\n\t :-,[]{}&*!?|#'\"a1", "<<: ", "!!binary ", "!!set "], 3),
  );
  expectSound(
    edit,
    ([at, length, piece]) => resolveScenario(parseDraft(text.slice(0, at) + piece + text.slice(at + length))),
    400,
  );
});

test("a reassignment file with any piece replaced is sound", () => {
  const text = '{"partitions":[{"topic":"orders","partition":1,"replicas":[1,0],"log_dirs":["/a","any"]}]}';
  const reassign = scratchFile("moves.json", text);
  const edit = fc.tuple(fc.nat(text.length), fc.nat(8), joined([...'\n:,[]{}"-.01', "null"], 3));
  expectSound(
    edit,
    ([at, length, piece]) => {
      writeFileSync(reassign, text.slice(0, at) + piece + text.slice(at + length));
      return resolveScenario(draftOf({ ...full, changes: [{ at: 0, reassign }] }), { readFile });
    },
    400,
  );
});

test("paths are sound", () => {
  const paths = joined(["streams", "orders", "config", "writers", "0", "[0]", ".", ".", "__proto__", "length", "["], 7);
  expectSound(paths, (path) => withValue(draftOf(full), path, "1"), 1000);
});
