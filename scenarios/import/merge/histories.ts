/** Turns series of sizes, and totals that name no partition, into what the merger knows: listings and topics' histories. */
import { group, max } from "d3-array";
import { InputError, quoted } from "../../values/errors.js";
import { type Fact, type FactOf, factsOf, type Series, UNNAMED } from "../facts.js";
import { splitPartition } from "../readers/reader.js";
import { nameIn } from "../readers/size-column.js";
import {
  brokersOfHosts,
  checked,
  filesystemOf,
  isOfFreeSpace,
  type SeriesFact,
  subjectAmong,
  timesOf,
} from "../subjects.js";
import { type Findings, namesText } from "./findings.js";
import { topicsNamed } from "./topics.js";

/** The stream that stands for a volume whose partitions no file lists. */
const ALL_TOPICS = "all-topics";

export function withHistories(facts: Fact[], findings: Findings): Fact[] {
  const all = factsOf(facts, "series");
  const derived = all.length > 0 ? historiesOf(all, facts, findings) : [];
  return withTotalsAsTopic([...facts, ...derived], findings);
}

function historiesOf(all: SeriesFact[], facts: Fact[], findings: Findings): Fact[] {
  const topics = topicsNamed(facts);
  const listed = new Set(factsOf(facts, "disk").flatMap(({ broker }) => broker ?? []));
  const ids = [...new Set([...listed, ...factsOf(facts, "placement").flatMap(({ brokers }) => brokers)])];
  const hosts = brokersOfHosts(all, ids);
  const histories = [...group(all, ({ source }) => source.file)].flatMap(([file, own]) => {
    const tied = own.map((series) => {
      const name = nameIn(series.title);
      const isName = topics.size === 0 && /^[\w.-]+$/.test(name) && !isOfFreeSpace(series);
      const of: Series["of"] | undefined =
        subjectAmong(series, topics) ?? (isName ? (splitPartition(name) ?? { topic: name }) : undefined);
      const isUnnamed = of && own.length === 1 && (of.broker ?? of.host) === undefined;
      const topic = series.unit === "share" ? undefined : (of?.topic ?? (isUnnamed ? UNNAMED : undefined));
      return { series, of, topic };
    });
    const unused = tied.flatMap(({ series, topic }) => (topic === undefined ? quoted(series.title) : []));
    const why = `${namesText(unused)} ${unused.length > 1 ? "are not the sizes of topics" : "is not the size of a topic"} here; query kafka_log_log_size by topic, or title a column with its topic`;
    if (unused.length === own.length) throw new InputError({ ...own[0].source, message: why });
    if (unused.length > 0) findings.note(`${file}: left out, as ${why}.`);
    return tied.flatMap(({ series, of, topic }): FactOf<"history"> | [] => {
      if (topic === undefined || !of) return [];
      const { bytes, source, clock } = checked(series);
      const timesMs = timesOf(series);
      const takenAtMs = clock === "utc" ? timesMs.at(-1) || undefined : undefined;
      const [broker, copy] = [of.broker ?? hosts.get(of.host ?? ""), String(of.broker ?? of.host ?? "")];
      return { kind: "history", topic, partition: of.partition, broker, copy, timesMs, bytes, source, takenAtMs };
    });
  });
  const current = withoutEnded(histories);
  const replicas = current.filter(
    ({ broker, partition }) => broker !== undefined && partition !== undefined && !listed.has(broker),
  );
  const listings = [...group(replicas, ({ broker }) => broker)].map(([broker, own]): Fact => {
    const latest = new Map(
      own
        .toSorted((one, other) => (one.takenAtMs ?? 0) - (other.takenAtMs ?? 0))
        .map((one) => [`${one.topic} ${one.partition}`, one]),
    );
    return {
      kind: "disk",
      tool: "metrics",
      broker,
      replicas: [...latest.values()].map(({ topic, partition = 0, bytes }) => ({
        topic,
        partition,
        bytes: bytes[bytes.length - 1],
      })),
      otherBytes: 0,
      folders: [],
      source: own[0].source,
      takenAtMs: max(own, ({ takenAtMs }) => takenAtMs),
    };
  });
  return [...current, ...listings];
}

/** A series that stops well before the others of its file is of a replica that has moved, or a topic that is gone. */
function withoutEnded(histories: FactOf<"history">[]): FactOf<"history">[] {
  return [...group(histories, ({ source }) => source.file).values()].flatMap((own) => {
    const endMs = max(own, ({ timesMs }) => timesMs.at(-1)) ?? 0;
    return own.filter(({ timesMs }) => {
      const [before, last] = timesMs.slice(-2);
      return !(endMs - last > 3 * (last - before));
    });
  });
}

/** Left in `otherBytes`, such a total would be beyond the reach of any setting. */
function withTotalsAsTopic(facts: Fact[], findings: Findings): Fact[] {
  if (
    facts.some(
      (fact) => fact.kind === "history" || (fact.kind === "disk" && (fact.tool !== "du" || fact.replicas.length > 0)),
    )
  )
    return facts;
  const totals = factsOf(facts, "disk");
  const snapshots = group(factsOf(facts, "filesystem"), ({ source, takenAtMs }) => `${takenAtMs} ${source.file}`);
  const used = [...snapshots.values()].flatMap((rows) => filesystemOf(rows) ?? []);
  const volumes = totals.length > 0 ? totals.map((total) => ({ ...total, usedBytes: total.otherBytes })) : used;
  if (volumes.length === 0) return facts;
  findings.note(
    `${volumes[0].source.file} gives only a volume's total. It is taken to be Kafka's data, as one stream called ${ALL_TOPICS} under the brokers' settings. That is no real topic: change a setting on the brokers, or on each topic.`,
  );
  findings.lack("partitionSizes");
  const listings = volumes.map(({ source, takenAtMs, usedBytes }): Fact => {
    const replicas = [{ topic: ALL_TOPICS, partition: 0, bytes: usedBytes }];
    return { kind: "disk", tool: "du", replicas, otherBytes: 0, folders: [], source, takenAtMs };
  });
  return [...facts.filter(({ kind }) => kind !== "disk"), ...listings];
}
