/** A running cluster as one more source of facts. */
import { group, max, sum } from "d3-array";
import pLimit from "p-limit";
import { bytesText } from "../../../sim/model/words.js";
import { isRepartitionTopic } from "../../platforms/internal-topics.js";
import { InputError, unlessBad } from "../../values/errors.js";
import { Rank } from "../facts.js";
import type { ClusterFacts } from "../import.js";
import { Findings, namesText } from "../merge/findings.js";
import { brokerSettings, topicSettings } from "../merge/settings.js";
import { topicsNamed, wantedTopics } from "../merge/topics.js";
import type { ClusterOptions } from "../options.js";
import { allowances, Budget } from "./budget.js";
import { type BrokerInfo, type ClusterClient, END, type Partition } from "./client.js";
import { readGroups, stateGroups } from "./groups.js";
import { filled, heldOffsets, type TopicLogs } from "./logs.js";
import { paceOf } from "./pace.js";
import { Reading } from "./reading.js";
import { TopicRecords } from "./records.js";
import { readBrokerSettings, readTopicSettings } from "./settings.js";
import { offsetsAt, takeSnapshot } from "./snapshot.js";
import { readTimelines } from "./timeline.js";

const SAMPLE_BYTES = 256e6;
const TOPICS_AT_ONCE = 8;
/** A full fit of a topic's keys takes a tenth of a second or more. */
const MOST_FITS = 40;

export async function readCluster(client: ClusterClient, options: ClusterOptions): Promise<ClusterFacts> {
  const reading = new Reading(client);
  const progress = (from: number, to: number) => (share: number) => options.onProgress?.(from + share * (to - from));
  const { brokers, partitions } = await client.layout();
  await readBrokerSettings(reading, brokers);
  const described = await describeTopics(reading, partitions);
  const groups = await readGroups(reading, brokers);
  options.onProgress?.(0.1);
  const logs = await takeSnapshot(reading, brokers, partitions, (topic) => !!described.get(topic)?.settings.tiering);
  checkSight(reading, brokers, partitions);
  const { wanted } = wantedTopics(reading.facts, options.topics ?? []);

  const byTopic = group(
    logs.toSorted((one, other) => heldOffsets(other) - heldOffsets(one)),
    ({ topic }) => topic,
  );
  const topics = [...described].map(([name, rest]): TopicLogs => ({ ...rest, name, logs: byTopic.get(name) ?? [] }));
  await readTimelines(reading, topics, progress(0.15, 0.4));
  // A topic that is left out still fills the disks, and without its keys a compacted one would seem to grow for ever.
  const sampled = topics.filter(
    (topic) => filled(topic).length > 0 && (wanted.has(topic.name) || topic.settings.keyed),
  );
  const records = await readRecords(reading, sampled, options.sampleBytes ?? SAMPLE_BYTES, progress(0.4, 0.95));
  for (const [at, later] of (await offsetsAt(reading, logs, END.latest)).entries()) logs[at].later = later;
  const laterMs = client.now();
  const rates = new Map(topics.map((topic) => [topic.name, stateWrites(reading, topic, laterMs, records.get(topic))]));
  const emptied = topics.filter((topic) => filled(topic).length === 0 && topic.logs.some(({ latest }) => latest > 0));
  if (emptied.length > 0)
    reading.notes.push(
      `All that was written to ${namesText(emptied.map(({ name }) => name))} has gone, so no more is forecast. If loads still come there, state a rate.`,
    );
  await stateGroups(reading, groups, logs, rates);
  options.onProgress?.(1);

  const { facts, notes, shortfalls, takenAtMs } = reading;
  for (const fact of facts) fact.takenAtMs = takenAtMs;
  return { name: client.name, facts, notes: [...shortfalls.notes(), ...notes] };
}

async function describeTopics(reading: Reading, partitions: Partition[]) {
  const byTopic = group(partitions, ({ topic }) => topic);
  const defined = await readTopicSettings(reading, [...byTopic.keys()]);
  for (const [topic, own] of byTopic) {
    const counts = { partitions: own.length, replicas: max(own, ({ brokers }) => brokers.length) };
    reading.state({ kind: "topic", topic, rank: Rank.inForce, defined: defined.has(topic), ...counts });
    for (const { partition, brokers } of own) reading.state({ kind: "placement", topic, partition, brokers });
  }
  // The merger gives these findings again, and refuses a topic that cannot be simulated unless it is left out.
  const findings = new Findings();
  const ofBrokers = brokerSettings(reading.facts, findings);
  const facts = group(reading.facts, (fact) => ("topic" in fact ? fact.topic : undefined));
  const described = new Map<string, Omit<TopicLogs, "name" | "logs">>();
  for (const [topic, { length: partitions }] of byTopic) {
    const settings = unlessBad(() => topicSettings(topic, facts.get(topic) ?? [], ofBrokers, findings));
    if (settings) described.set(topic, { ...settings, partitions });
  }
  return described;
}

/** A cluster leaves out of its lists, with no error, the topics that may not be seen and the brokers that are down. */
function checkSight(reading: Reading, brokers: BrokerInfo[], partitions: Partition[]): void {
  const { client, facts, notes } = reading;
  const right = "the right Describe on the topics";
  if (partitions.length === 0)
    throw new InputError(`${client.name} lists no topic. Either it has none, or this user lacks ${right}.`);
  const seen = new Set(partitions.map(({ topic }) => topic));
  const hidden = [...topicsNamed(facts)].filter((topic) => !seen.has(topic));
  if (hidden.length > 0)
    notes.push(`Only the sizes of ${namesText(hidden)} are known, and the rest is guessed: that needs ${right}.`);
  if (!facts.some(({ kind }) => kind === "disk"))
    notes.push(`With no list of the disks, nothing shows whether topics are left out for lack of ${right}.`);
  const up = new Set(brokers.map(({ id }) => id));
  for (const id of new Set(partitions.flatMap(({ brokers }) => brokers)))
    if (!up.has(id))
      notes.push(`Broker ${id} is down. It is taken to come back, and to hold what the other copies do.`);
}

async function readRecords(reading: Reading, topics: TopicLogs[], bytes: number, onProgress: (share: number) => void) {
  const read = new Map<TopicLogs, TopicRecords>();
  if (bytes === 0) return read;
  const budget = new Budget(reading, bytes);
  const allowed = allowances(topics, bytes);
  const isKeyed = ({ topic }: (typeof allowed)[number]) => Number(!!topic.settings.keyed);
  const minor = new Set(allowed.toSorted((one, other) => isKeyed(other) - isKeyed(one)).slice(MOST_FITS));
  const totalBytes = sum(allowed, (each) => each.bytes);
  let claimedBytes = totalBytes;
  await pLimit(TOPICS_AT_ONCE).map(allowed, async (each) => {
    const allowedBytes = each.bytes * budget.shareFor(claimedBytes);
    claimedBytes = Math.max(1, claimedBytes - each.bytes);
    const records = new TopicRecords(each.topic, budget, allowedBytes, reading.takenAtMs);
    records.sample.isMinor = minor.has(each);
    await records.read();
    read.set(each.topic, records);
    onProgress(Math.min(1, Math.max(read.size / allowed.length, budget.spentBytes / totalBytes)));
  });
  if (budget.starved.size > 0)
    reading.notes.push(
      `--sample-bytes ${bytesText(bytes)} ran out before ${namesText([...budget.starved])} had been read enough. A fetch needs room for the topic's max.message.bytes.`,
    );
  return read;
}

/** Gives its offsets a second. */
function stateWrites(reading: Reading, topic: TopicLogs, laterMs: number, records?: TopicRecords): number {
  const { name, logs, settings } = topic;
  const { sample, census } = records ?? {};
  if (sample?.records) reading.state({ kind: "sample", topic: name, sample });
  if (census) reading.state({ kind: "census", topic: name, ...census });
  for (const log of logs) {
    const bytes = log.bytes === undefined ? records?.estimatedBytes(log) : undefined;
    if (bytes !== undefined) reading.state({ kind: "estimate", topic: name, partition: log.partition, bytes });
  }
  const pace = paceOf(topic, reading.takenAtMs, laterMs);
  if (!pace) return 0;
  const sized = logs.filter(({ bytes, sizedOffsets }) => bytes && sizedOffsets);
  const isExact = sized.length > 0 && !settings.keyed && !isRepartitionTopic(name);
  const offsetBytes = isExact ? sum(sized, (log) => log.bytes) / sum(sized, (log) => log.sizedOffsets) : undefined;
  reading.state({ kind: "pace", topic: name, ...pace, offsetBytes });
  return pace.idleMs ? 0 : sum(pace.rates);
}
