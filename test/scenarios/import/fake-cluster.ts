/** One broker in memory, whose topics have one partition and a batch for each record. */
import { bisector, range } from "d3-array";
import { parse } from "yaml";
import { importFiles } from "../../../scenarios/import/import.js";
import { END, Unanswered } from "../../../scenarios/import/live/client.js";
import { readCluster } from "../../../scenarios/import/live/read.js";

/** A Wednesday noon. */
export const NOW_MS = Date.UTC(2027, 0, 6, 12);
export const BATCH_BYTES = 180;

const byOffset = bisector(({ offset }) => offset).left;

/** The records of a writer whose rate a second depends on the time, up to now. */
export function written(spanMs, rateAt, stepMs = 60_000) {
  let owed = 0;
  const times = range(NOW_MS - spanMs, NOW_MS, stepMs).flatMap((ms) => {
    owed += (rateAt(ms) * stepMs) / 1000;
    const count = Math.floor(owed);
    owed -= count;
    return range(count).map((at) => Math.round(ms + (at * stepMs) / count));
  });
  return times.map((timeMs, offset) => ({ offset, timeMs, key: offset }));
}

/** A topic has `records` and may have `config`, `earliest`, and `gain`, the offsets that come while it is read. */
export async function importFake(topics, { options = {}, files = [], ...overrides } = {}) {
  let [fetchedBytes, nowMs] = [0, NOW_MS];
  const markOf = ({ records, earliest = 0, gain = 0 }, timeMs) => {
    if (timeMs === END.earliest) return { offset: earliest, timeMs: -1 };
    if (timeMs === END.latest)
      return { offset: (records.at(-1)?.offset ?? earliest - 1) + 1 + (nowMs > NOW_MS ? gain : 0), timeMs: -1 };
    nowMs = NOW_MS + 2000;
    const newest = () => records.reduce((best, record) => (record.timeMs > best.timeMs ? record : best));
    return (timeMs < 0 ? newest() : records.find((record) => record.timeMs >= timeMs)) ?? { offset: -1, timeMs: -1 };
  };
  const batchOf = ({ offset, timeMs, key, marker, deleted }) => ({
    firstOffset: offset,
    lastOffset: offset,
    records: 1,
    bytes: marker ? 78 : BATCH_BYTES,
    timeMs,
    marker,
    open: async () => [{ offset, keyBytes: 10, key: String(key), valueBytes: deleted ? -1 : 100 }],
  });
  const replicas = Object.entries(topics).map(([topic, { records }]) => ({
    topic,
    partition: 0,
    bytes: records.reduce((bytes, record) => bytes + batchOf(record).bytes, 0),
  }));
  const client = {
    name: "kafka:9092",
    now: () => nowMs,
    layout: async () => ({
      brokers: [{ id: 1 }],
      partitions: replicas.map(({ topic }) => ({ topic, partition: 0, leader: 1, brokers: [1] })),
    }),
    brokerSettings: async () => [{ name: "log.retention.ms", value: "-1" }],
    topicSettings: async (names) =>
      names.map((name) =>
        Object.entries({ "max.message.bytes": 1000, ...topics[name].config }).map(([name, value]) => ({
          name,
          value: String(value),
          isOverride: true,
        })),
      ),
    logDirs: async () => [{ dir: "/data", failed: false, totalBytes: 1e12, usableBytes: 9e11, replicas }],
    marks: async (asked) => asked.map(({ at, timeMs }) => markOf(topics[at.topic], timeMs)),
    groups: async () => [],
    commits: async () => new Unanswered("denied", ""),
    async fetch({ topic }, offset, mostBytes) {
      const { records } = topics[topic];
      const first = byOffset(records, offset);
      const batches = records.slice(first, first + Math.max(1, Math.floor(mostBytes / BATCH_BYTES))).map(batchOf);
      fetchedBytes += batches.length * BATCH_BYTES;
      return { batches, bytes: batches.length * BATCH_BYTES };
    },
    ...overrides,
  };
  const { text, notes } = await importFiles(files, options, () => readCluster(client, options));
  return { ...parse(text), text, notes: notes.join("\n"), fetchedBytes };
}
