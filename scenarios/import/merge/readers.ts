/** A topic's readers: the consumer groups that have committed on it, and the application that purges it. */

import { group, max, rollup, sum } from "d3-array";
import { MINUTE_MS } from "../../../sim/engine/time.js";
import { bytesText } from "../../../sim/model/words.js";
import { isRepartitionTopic } from "../../platforms/internal-topics.js";
import { typedRate } from "../../values/units.js";
import { type Fact, type FactOf, factsOf, filesOf } from "../facts.js";
import type { Field } from "../print.js";
import type { Evidence } from "./evidence.js";
import type { Findings, Sourced } from "./findings.js";
import { growthPerSecond, inOffsetOrder, spanOf } from "./snapshots.js";

/** A group that reads within this share of the writes keeps up, unless it loses more time than lies between commits. */
const IN_STEP = 0.1;
const BETWEEN_COMMITS_MS = MINUTE_MS;
/** With no rate to go by, a purged partition holds no more than this many segments. */
const MOST_SEGMENTS = 20;
const [SMALL_RECORD_BYTES, LARGE_RECORD_BYTES] = [30, 2000];

export function mergeReaders(facts: Fact[], { purged }: Evidence, intervalMs?: number): Field[][] {
  const commits = factsOf(facts, "commit").flatMap(({ read, ...commit }) =>
    read === undefined ? [] : { ...commit, read },
  );
  const groups = [...group(commits, (commit) => commit.group)];
  const readers = groups.map(([name, commits]): Field[] => {
    const comment = filesOf(commits);
    const partitions = [...group(commits, ({ partition }) => partition).values()].map(inOffsetOrder);
    const [reads, writes] = (["read", "offset"] as const).map((figure) =>
      sum(partitions, (own) =>
        growthPerSecond(
          own.map((commit) => ({ ...commit, amount: commit[figure] })),
          intervalMs,
        ),
      ),
    );
    const lag = sum(partitions, (own) => Math.max(0, own[own.length - 1].offset - own[own.length - 1].read));
    const lostMs = (1 - reads / writes) * (max(partitions, (own) => spanOf(own, intervalMs)) ?? 0);
    const isOutOfStep =
      lag > 0 && reads >= 0 && (Math.abs(reads - writes) > IN_STEP * writes || lostMs > BETWEEN_COMMITS_MS);
    const hasStopped = reads === 0 && commits.some(({ stopped }) => stopped);
    return [
      { name: "name", value: name, comment },
      ...(isOutOfStep || hasStopped ? [{ name: "rate", value: typedRate(reads), comment }] : []),
      ...(lag > 0 || hasStopped ? [{ name: "lag", value: lag, comment }] : []),
    ];
  });
  if (!purged) return readers;
  const comment = "assumed: Kafka Streams deletes what it has read of a repartition topic";
  if (readers.length === 0) readers.push([{ name: "name", value: "streams", comment }]);
  return readers.map((fields) => [...fields, { name: "purges", value: true, comment }]);
}

/** A name says that it should be purged, and its size says whether it is. */
export function isPurged(evidence: Evidence, findings: Findings): boolean {
  const { topic, settings, current, rates, growth, watchedMs = 0, checkEveryMs } = evidence;
  if (!isRepartitionTopic(topic) || settings.keyed) return false;
  const waitingBytes = (at: number) => ((rates?.value[at] ?? 0) * LARGE_RECORD_BYTES * checkEveryMs) / 1000;
  const segments = rates ? 2 : MOST_SEGMENTS;
  const gainsAll = (at: number, gain = growth?.value[at] ?? 0) =>
    (gain * watchedMs) / 1000 > 2 * settings.segmentBytes && gain > SMALL_RECORD_BYTES * (rates?.value[at] ?? 0);
  const isOver = (bytes: number, at: number) =>
    bytes > segments * settings.segmentBytes + waitingBytes(at) || gainsAll(at);
  const over = current?.value.findIndex(isOver) ?? -1;
  if (over < 0) return true;
  findings.note(
    `${topic}-${over} holds ${bytesText(current?.value[over] ?? 0)}, though Kafka Streams deletes what it has read of a repartition topic. ` +
      "Its application may be stopped or far behind, so it is forecast to keep all. A retention there would drop unprocessed records.",
  );
  return false;
}

/** `__consumer_offsets` has a key for each group, and one for each partition that a group reads. */
export function committedKeys(topic: string, commits: FactOf<"commit">[]): Sourced<number> | undefined {
  if (topic !== "__consumer_offsets" || commits.length === 0) return undefined;
  const keys = rollup(
    commits,
    (own) => 1 + new Set(own.map((one) => `${one.topic}-${one.partition}`)).size,
    (one) => one.group,
  );
  return { value: sum(keys.values()), comment: `assumed: ${filesOf(commits)} lists every group`, assumed: true };
}
