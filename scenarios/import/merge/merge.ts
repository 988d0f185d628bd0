/** Joins the facts of all files into one scenario. */

import { max } from "d3-array";
import { InputError, quoted, suggestion } from "../../values/errors.js";
import { utcText } from "../../values/times.js";
import { type Fact, factsOf, filesOf } from "../facts.js";
import type { ImportOptions } from "../options.js";
import type { Field } from "../print.js";
import { clusterFields, namedDirs } from "./broker-fields.js";
import { brokerIds, describeBrokers } from "./brokers.js";
import { cleanerFailures, cleanerSpeed, stoppedCleaners } from "./cleaner.js";
import { readDisks } from "./disks.js";
import { withFilesystems } from "./filesystems.js";
import { type Findings, guessesField, namesText } from "./findings.js";
import { withHistories } from "./histories.js";
import { completePlacement, mergeLayout } from "./layout.js";
import { weighLeftOut } from "./left-out.js";
import { otherBytes } from "./other-bytes.js";
import { brokerCount, poolsOf } from "./pools.js";
import { brokerFields, brokerSettings, layoutDefaults, topicSettings } from "./settings.js";
import { mergeStream, type Topic } from "./stream.js";
import { wantedTopics } from "./topics.js";

export function mergeFacts(read: Fact[], options: ImportOptions, findings: Findings): Field[] {
  const facts = withHistories(read, findings);
  for (const { source, message } of factsOf(facts, "note")) findings.note(`${source.file}:${source.line}: ${message}`);
  const broker = brokerSettings(facts, findings);
  const disks = readDisks(facts, options, findings);
  const pools = poolsOf(facts);
  const { wanted, leftOut } = wantedTopics(facts, options.topics ?? []);
  const keyCounts = keyCountsByTopic(options.keyCount, wanted);
  const dated: Fact[] = disks.listings.length > 0 ? disks.listings : factsOf(facts, "history");
  const startMs = max(dated, ({ takenAtMs }) => takenAtMs);
  const common = { intervalMs: options.intervalMs, startMs, commits: factsOf(facts, "commit") };
  const topicOf = (name: string, own: Fact[], findings: Findings): Topic => {
    const copies = disks.copiesByTopic.get(name) ?? [];
    const naming = own.find((fact) => "topic" in fact && fact.topic === name) ?? copies[0]?.readings[0];
    return {
      name,
      nameFrom: naming?.source.file ?? "assumed: no file names the topic",
      facts: own,
      copies,
      layout: mergeLayout(name, own, copies, layoutDefaults(name, broker, brokerCount(pools)), findings),
      config: topicSettings(name, own, broker, findings),
      keyCount: keyCounts.get(name),
    };
  };
  const failures = cleanerFailures(facts);
  const { growing, unmeasured } = weighLeftOut(leftOut, topicOf, common, failures, findings);
  const topics = [...wanted, ...growing].map(([name, own]) => topicOf(name, own, findings));
  const mostReplicas = max(topics, ({ layout }) => layout.replicas.value) ?? 1;
  const ids = brokerIds(facts, disks, mostReplicas, pools, findings);
  const described = describeBrokers(ids.value, facts, disks, namedDirs(options), pools);
  const brokers = withFilesystems(described, facts, disks, findings);
  const dirs = new Map(brokers.map(({ id, dirs }) => [id, dirs.value]));
  const listed = new Set(disks.listings.map((listing) => listing.broker));
  const streams = topics.map((topic) => {
    const placement = completePlacement(topic.layout, ids.value, listed);
    const merged = mergeStream({ ...topic, placement, dirs }, common, findings);
    return { ...merged, name: topic.name, placement: placement?.value ?? [], replicas: topic.layout.replicas.value };
  });

  const others = otherBytes(
    brokers,
    disks,
    new Map(streams.map((stream) => [stream.name, stream])),
    unmeasured,
    findings,
  );

  const speed = cleanerSpeed(facts, findings);
  if (speed.length === 0 && topics.some(({ config }) => config.settings.keyed)) findings.lack("cleanerSpeed");
  if (broker.length === 0) findings.lack("brokerSettings");
  const cluster: Field[] = [
    ...versionField(facts),
    ...clusterFields({ ...ids, value: brokers }, others, options, findings),
    ...guessesField(others?.assumed ? ["otherBytes"] : []),
    ...speed,
    { name: "config", fields: brokerFields(broker) },
  ];

  const changes = [
    ...stoppedCleaners(failures, new Set(topics.map(({ name }) => name)), findings),
    ...streams.flatMap((stream) => stream.changes),
  ];
  return [
    topics.length === 1
      ? { name: "name", value: topics[0].name, comment: topics[0].nameFrom }
      : { name: "name", value: "cluster", comment: "assumed: any name will do" },
    ...startField(dated, startMs),
    { name: "cluster", fields: cluster },
    { name: "streams", items: streams.map((stream) => stream.fields) },
    { name: "changes", items: changes },
  ];
}

/** A log may span an upgrade, so the last start counts. */
function versionField(facts: Fact[]): Field[] {
  const last = factsOf(facts, "version").at(-1);
  return last ? [{ name: "version", value: last.version, comment: last.source.file }] : [];
}

/** Time zero is when the sizes were last taken. */
function startField(listings: Fact[], epochMs?: number): Field[] {
  if (epochMs === undefined) return [];
  const comment = filesOf(listings.filter((listing) => listing.takenAtMs === epochMs));
  return [{ name: "start", value: utcText(epochMs), comment }];
}

function keyCountsByTopic(keyCount: ImportOptions["keyCount"], topics: Map<string, Fact[]>): Map<string, number> {
  const names = [...topics.keys()];
  const refuse = (message: string) => new InputError({ field: "--key-count", message });
  if (typeof keyCount === "number") {
    const sampled =
      names.length === 1 ? names : names.filter((name) => topics.get(name)?.some((fact) => fact.kind === "sample"));
    if (sampled.length === 1) return keyCountsByTopic({ [sampled[0]]: keyCount }, topics);
    throw refuse(`say which of ${namesText(names)} it is for, as in --key-count ${names[0]}=${keyCount}`);
  }
  const counts = new Map(Object.entries(keyCount ?? {}));
  for (const [name, count] of counts) {
    if (!topics.has(name)) throw refuse(`${quoted(name)} is not an imported topic; ${suggestion(name, names)}`);
    if (!(Number.isInteger(count) && count >= 1)) throw refuse(`${count} is not a number of keys; write 1 or more`);
  }
  return counts;
}
