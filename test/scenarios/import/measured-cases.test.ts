/** Operators' files whose measurements were once misread or refused, each with its right answer. */
import fs from "node:fs";
import { max, mean } from "d3-array";
import { expect, test } from "vitest";
import { backtest, importFiles, run } from "../../../index.js";
import { runText } from "../../../reports/index.js";
import { parseDraft } from "../../../scenarios/format/draft.js";
import { resolveScenario } from "../../../scenarios/format/resolve.js";
import { storedBytesPerRecord } from "../../../sim/writers/record-bytes.js";
import { imported, rateOf } from "./pastes.js";

const FOLDER = "test/fixtures/measured";
const [GIB, DAY_MS] = [2 ** 30, 86_400_000];

async function importedCase(name, options) {
  const files = fs.readdirSync(`${FOLDER}/${name}`).map((file) => `${FOLDER}/${name}/${file}`);
  const { text, notes, missing } = await importFiles(files, options);
  const draft = parseDraft(text);
  const scenario = resolveScenario(draft);
  return { draft, scenario, stream: scenario.streams[0], notes: notes.join("\n"), missing };
}

const breachDays = async (draft) => {
  const [{ status, firstBreachMs }] = (await run(draft)).verdicts;
  expect(status).toBe("relapses");
  return firstBreachMs / DAY_MS;
};

test("kafka-consumer-groups gives a rate, and a reader with its lag", async () => {
  const { stream } = await importedCase("consumer-groups-refused");
  expect([rateOf(stream), stream.readers]).toMatchObject([100, [{ lag: { records: 1000 } }]]);
});

test("a topic's name may be all digits, but a time of day is no offset", async () => {
  const snapshot = (hour, offset) =>
    `Sat Jan  2 ${hour}:00:00 UTC 2027\n${hour}:00:05\n2024:0:${offset}\nabc:0:${offset}\n`;
  const { streams } = (await imported(snapshot(11, 100) + snapshot(12, 3700))).scenario;
  expect(streams.map((stream) => `${stream.name} ${rateOf(stream)}`)).toEqual(["2024 1", "abc 1"]);
});

test("df gives the usable size of a disk, and what else is on it", async () => {
  const { scenario } = await importedCase("df-not-read");
  expect(scenario.cluster.brokers[0].disks).toMatchObject([{ sizeBytes: 380 * GIB, otherBytes: 40 * GIB }]);
});

test("an exporter's text gives each partition's size", async () => {
  expect((await importedCase("prometheus-refused")).stream).toMatchObject({
    name: "fares",
    currentBytes: [42e9, 38e9],
  });
});

test("a huge partition of __consumer_offsets is blamed on the cleaner, not on its keys", async () => {
  const { draft, scenario, notes } = await importedCase("offsets-topic-blamed-on-keys", { diskBytesPerBroker: 600e9 });
  expect(notes).toMatch(/^__consumer_offsets-1 holds 408 GB.*the cleaner has died/);
  expect(scenario.changes).toMatchObject([{ kind: "uncleanable", partition: 1 }]);
  expect(runText(await run(draft), { colour: false, width: 500 })).not.toMatch(/never written again|add an age bound/);
  const mended = await run(draft, { set: { changes: [] } });
  expect(mended.series.streams[0].logBytes.at(-1)).toBeLessThan(0.5e9);
});

test("a partition that has stopped deleting is named, and fills the disk as it was seen to", async () => {
  const { draft, notes } = await importedCase("removal-stuck-unnoticed", { diskBytesPerBroker: 100e9 });
  expect(notes).toMatch(/^gps-fixes-1 holds 76 GB.*timestamp in the future/);
  expect(await breachDays(draft)).toBeCloseTo(5.4, 0);
});

test("a repartition topic is purged, and stays flat", async () => {
  const { verdicts, series } = await run((await importedCase("repartition-purge", { diskBytesPerBroker: 50e9 })).draft);
  expect(verdicts[0].status).toBe("met");
  expect(mean(series.streams[0].logBytes) / 70e6).toBeCloseTo(1, 0);
  expect(max(series.streams[0].logBytes)).toBeLessThan(150e6);
});

test("offsets that include remote records do not size a tiered topic's", async () => {
  const { stream, draft } = await importedCase("tiered-offsets");
  expect(storedBytesPerRecord(stream.writers[0], 0, true)).toBeCloseTo(1000, -1);
  expect(draft.data.streams[0].writers[0].assumed).toEqual(["valueSize"]);
});

test("a topic that --topic leaves out still fills the disk", async () => {
  const days = async (topics) =>
    breachDays((await importedCase("topic-filter", { topics, diskBytesPerBroker: 1e12 })).draft);
  expect(await days(["orders"])).toBeCloseTo(1.9, 0);
  expect(await days(["orders"])).toBe(await days([]));
});

test("a volume's total is Kafka's data on one broker, which a shorter retention frees", async () => {
  const { draft, scenario, missing } = await importedCase("volume-total-only", { diskBytesPerBroker: 30e9 });
  expect(scenario.cluster.brokers).toMatchObject([{ otherBytes: 0 }]);
  expect(missing.flatMap(({ commands }) => commands)).toContain("du -k $LOG_DIRS > du.txt");
  const changes = [{ at: 0, config: { "log.retention.minutes": 10 } }];
  const { logBytes } = (await run(draft, { set: { changes, duration: "1d" } })).series.streams[0];
  expect([logBytes[0], logBytes.at(-1) < 6e9]).toEqual([34 * GIB, true]);
});

const observed = (file, options = { stream: "orders" }) =>
  backtest(`${FOLDER}/observed-sizes/s.yaml`, { observed: `${FOLDER}/observed-sizes/${file}`, ...options });

test.each([
  ...["cloudwatch", "dfk", "excel-1252", "excel-de", "free", "grafana-excel16", "grafana-name-gb"].map((name) => [
    `${name}.csv`,
    undefined,
  ]),
  ["prom.json", undefined],
  ["cloudwatch-pct.csv", { broker: 0 }],
])("backtest reads 650 GB in %s", async (file, options) => {
  expect((await observed(file, options)).points[0].observedBytes / 650e9).toBeCloseTo(1, 2);
});

test.each([
  ["cloudwatch-pct.csv", "is a share of a disk"],
  ["excel-de-thou.csv", "the point could mark decimals or thousands"],
  ["excel-us-thou2.csv", "the comma could mark decimals or thousands"],
  ["sizeG.csv", "605GB for powers of 1000 or 605GiB"],
])("backtest says why %s is ambiguous", async (file, why) => {
  await expect(observed(file)).rejects.toThrow(why);
});

test("a real cluster's files, unedited, forecast what it went on to hold", async () => {
  const { draft } = await importedCase("three-brokers");
  const { scores } = await backtest(draft, { observed: `${FOLDER}/three-brokers-observed.csv`, measure: "log" });
  const [streams, brokers] = ["stream", "broker"].map((kind) => scores.filter(({ subject }) => subject[kind]));
  const worst = (some, figure) => max(some, (score) => Math.abs(score[figure].error));
  expect([streams.length, brokers.length]).toEqual([8, 3]);
  expect(worst(streams, "mean")).toBeLessThan(0.25);
  expect(worst(brokers, "mean")).toBeLessThan(0.05);
  expect(worst(brokers, "peak")).toBeLessThan(0.1);
});
