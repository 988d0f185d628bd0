/** What import can only infer must be a guess, with a worse end that is worse. */
import { expect, test } from "vitest";
import { run } from "../../../index.js";
import { described, imported, logDirs, NOON_MS } from "./pastes.js";

const [HOUR_S, DAY_S] = [3600, 86_400];
const offsets = (seconds, offset, time = "latest") =>
  `${NOON_MS / 1000 + seconds}\n$ kafka-get-offsets.sh --time ${time}\nt:0:${offset}\n`;

async function statusesOf(config, bytes, snapshots, extra, options = {}) {
  const texts = [config !== undefined && described("t", [[1]], config), logDirs({ 1: { "t-0": bytes } }), ...snapshots];
  const files = Object.fromEntries(texts.filter(Boolean).map((text, at) => [`${at}.txt`, text]));
  const { text, data } = await imported(files, options);
  const { verdicts } = await run({ ...data, ...extra });
  return { text, statuses: verdicts.map(({ status }) => status) };
}
const under = (limit) => ({ targets: [{ stream: "t", under: limit }] });

test("a topic is idle for sure only after a quiet day", async () => {
  const quietFor = (seconds) =>
    statusesOf("retention.ms=-1", 85e9, [offsets(0, 1e8), offsets(seconds, 1e8)], under("150GB"));
  const [hour, day] = [await quietFor(HOUR_S), await quietFor(DAY_S)];
  expect([hour.statuses, day.statuses]).toEqual([["uncertain"], ["met"]]);
  expect(hour.text).toContain("sleep 86400");
});

test("a topic from which nothing has expired may be far younger than its retention", async () => {
  const startingAt = (offset) =>
    statusesOf(
      "retention.ms=2592000000",
      8.5e9,
      [offsets(0, offset, "earliest"), offsets(0, offset + 1e7)],
      under("150GB"),
    );
  expect([(await startingAt(0)).statuses, (await startingAt(1e9)).statuses]).toEqual([["uncertain"], ["met"]]);
});

test("keys that are only counted may be dormant", async () => {
  const changes = [{ at: 0, stream: "t", config: { "cleanup.policy": "compact,delete", "retention.ms": "14d" } }];
  const snapshots = [offsets(0, 1e9), offsets(HOUR_S, 1e9 + 360_000)];
  const { statuses } = await statusesOf(
    "cleanup.policy=compact,segment.bytes=100000000",
    2e9,
    snapshots,
    { changes, targets: [{ stream: "t", keepAllKeys: true }] },
    { keyCount: { t: 1e6 } },
  );
  expect(statuses).toEqual(["uncertain"]);
});

test("with no word of a topic's settings, only its size can be met", async () => {
  const targets = [...under("1TB").targets, { stream: "t", replayAtLeast: "6h" }];
  expect((await statusesOf(undefined, 1e9, [], { targets })).statuses).toEqual(["met", "uncertain"]);
});
