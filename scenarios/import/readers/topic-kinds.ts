/** The formats that declare topics. They differ in the names of their fields, and in what their tools do with them. */
import { HOUR_MS, MINUTE_MS } from "../../../sim/engine/time.js";
import { nearestName } from "../../values/errors.js";
import type { Applies } from "../facts.js";
import type { Part } from "./part.js";
import type { Paste } from "./reader.js";
import { bearsOnSize, isTopicSetting, shown } from "./setting-names.js";
import { type DeclaredTopic, stateTopic } from "./topic.js";

/** Each field is a list of paths, of which the first that exists counts. */
interface TopicKind {
  title: string;
  name: string[];
  partitions: string[];
  replicas: string[];
  settings: string[];
  applies: Applies;
  /** Fields that stand for a setting, with the setting's units in one of theirs. 0 leaves it unset. */
  shorthands?: Record<string, [setting: string, factor?: number]>;
  /** The other fields of its `spec`. */
  others?: string[];
  /** Annotations with which its tool does not apply it, and the value that does that. */
  halts?: Record<string, string>;
  /** Settings are written as `retention_ms`, and those that are not set are listed too. */
  underscores?: boolean;
}

/** A row lists the paths of the name, partitions, replicas and settings; `|` parts the choices. */
function row(title: string, applies: Applies, paths: string, more: Partial<TopicKind> = {}): TopicKind {
  const [name, partitions, replicas, settings] = paths.split(" ").map((choices) => choices.split("|"));
  return { title, applies, name, partitions, replicas, settings, ...more };
}

// biome-ignore format: a row's paths on one line, and what else it has on the next
export const TOPIC_KINDS = {
  strimzi: row("Strimzi", "replaces", "spec.topicName|metadata.name spec.partitions spec.replicas spec.config",
    { others: [], halts: { "strimzi.io/pause-reconciliation": "true", "strimzi.io/managed": "false" } }),
  confluent: row("Confluent for Kubernetes", "unclear", "spec.name|metadata.name spec.partitionCount spec.replicas spec.configs",
    { others: ["kafkaClusterRef", "kafkaRestClassRef", "kafkaRest"], halts: { "platform.confluent.io/block-reconcile": "true" } }),
  jikkou: row("Jikkou", "replaces", "metadata.name spec.partitions spec.replicas|spec.replicationFactor spec.configs",
    { others: ["configMapRefs"], halts: { "jikkou.io/ignore": "true", "jikkou.io/delete": "true" } }),
  topicctl: row("topicctl", "adds", "meta.name spec.partitions spec.replicationFactor spec.settings",
    { others: ["placement", "migration"], shorthands: { "spec.retentionMinutes": ["retention.ms", MINUTE_MS] } }),
  helm: row("the chart", "creates", "name partitions replicationFactor config"),
  kafka_topic: row("Terraform", "replaces", "name partitions replication_factor config"),
  // Confluent Cloud always keeps three copies, and the resource has no field for them.
  confluent_kafka_topic: row("Terraform", "adds", "topic_name partitions_count replication_factor config"),
  aiven_kafka_topic: row("Terraform", "unclear", "topic_name partitions replication config.0|config",
    { underscores: true, shorthands: { retention_hours: ["retention.ms", HOUR_MS], retention_bytes: ["retention.bytes", 1], cleanup_policy: ["cleanup.policy"] } }),
};

/** `around` is what the rest of the file gives the topic: counts that it lacks, and settings that win over its own. */
export function takeTopic(
  paste: Paste,
  kind: TopicKind,
  topic: Part,
  around: { partitions?: Part; replicas?: Part; settings?: Part[] } = {},
): void {
  const { line } = topic;
  const name = topic.first(kind.name).text ?? paste.fail(`the topic's ${kind.name.join(" or ")}`, line);
  const halt = Object.entries(kind.halts ?? {}).find(
    ([annotation, value]) => topic.at("metadata", "annotations", annotation).text?.toLowerCase() === value,
  );
  if (halt) {
    const message = `${shown(name)} has ${halt.join(": ")}, so ${kind.title} does not apply its settings.`;
    paste.state({ kind: "left", message }, line);
    const absent = { text: undefined, line };
    stateTopic(paste, { name, line, partitions: absent, replicas: absent, settings: [] });
    return;
  }
  if (kind.others) checkSpec(paste, kind, topic.at("spec"));
  const pinned = topic.at("spec", "placement", "staticAssignments");
  if (pinned.exists)
    paste.state(
      { kind: "note", message: `${pinned.path} is not read: kafka-topics --describe gives the placement.` },
      pinned.line,
    );
  const count = (field: "partitions" | "replicas") => {
    const own = topic.first(kind[field]);
    const { exists, text, line } = own.exists ? own : (around[field] ?? own);
    return { text: exists ? (text ?? "") : undefined, line };
  };
  const settings = [topic.first(kind.settings), ...(around.settings ?? [])].flatMap((map) =>
    settingsOf(paste, kind, map),
  );
  stateTopic(paste, {
    name,
    line,
    partitions: count("partitions"),
    replicas: count("replicas"),
    settings: [...shorthandsOf(kind, topic), ...settings],
    applies: kind.applies,
  });
}

/** A field that the format lacks is refused or dropped, with all that it holds. */
function checkSpec(paste: Paste, kind: TopicKind, spec: Part): void {
  if (typeof spec.value !== "object" || !spec.exists || spec.isList)
    paste.fail("the spec of this topic (spec: {} if it is empty)", spec.line);
  const paths = [kind.name, kind.partitions, kind.replicas, kind.settings, Object.keys(kind.shorthands ?? {})].flat();
  const known = [...paths.flatMap((path) => /^spec\.(.*)/.exec(path)?.[1] ?? []), ...(kind.others ?? [])];
  for (const field of spec.parts.filter(({ key }) => !known.includes(key))) {
    const meant = nearestName(field.key, known);
    const message = `${kind.title} has no field ${shown(field.path, field.text)}${meant ? `; did you mean ${meant}?` : "."}`;
    paste.state({ kind: "left", message, refused: true }, field.line);
  }
}

function settingsOf(paste: Paste, kind: TopicKind, map: Part): DeclaredTopic["settings"] {
  if (map.exists && (typeof map.value !== "object" || (map.isList && map.parts.length > 0)))
    paste.fail("a map of settings, each as name: value", map.line);
  return map.parts.flatMap(({ key, text, line, exists }) => {
    const name = kind.underscores ? key.replaceAll("_", ".") : key;
    const isUnset = !text || (text === "0" && name.endsWith("ratio")) || (text === "false" && !isTopicSetting(name));
    if (kind.underscores ? isUnset : kind.title === "Terraform" && !exists) return [];
    if (text === undefined && bearsOnSize("stream", name)) paste.fail(`a value for ${name}`, line);
    return { name, value: text ?? "", line };
  });
}

function shorthandsOf({ shorthands = {} }: TopicKind, topic: Part): DeclaredTopic["settings"] {
  return Object.entries(shorthands).flatMap(([path, [name, factor]]) => {
    const { text, line } = topic.first([path]);
    if (!text || text === "0") return [];
    if (!factor || text === "-1" || text.includes("$")) return { name, value: text, line };
    // Anything but a number is left for the setting to refuse.
    return { name, value: /^\d+$/.test(text) ? String(factor * Number(text)) : `${text} (${path})`, line };
  });
}
