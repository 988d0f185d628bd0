/** What a metric's labels, or a column's title, say that its sizes are of. */
import type { Series } from "../facts.js";

/** The JMX exporter's usual name, and those that its default rules give. */
const LOG_SIZE = /^kafka_log_(?:log_)?size(?:_value|_bytes)?$/i;
/** `{a="b", c="d"}`; Grafana may leave the quotes out. */
const LABEL = /([A-Za-z_]\w*)\s*[=:]\s*(?:"((?:[^"\\]|\\.)*)"|([^\s,}"~]+))/g;
const BROKER_LABELS = ["broker_id", "brokerid", "kafka_broker_id", "node_id", "broker"];
/** A pod keeps its name when its address changes. */
const HOST_LABELS = ["kubernetes_pod_name", "pod", "pod_name", "broker", "hostname", "host", "instance"];
export const LABEL_NAMES = new Set(["topic", "partition", ...BROKER_LABELS, ...HOST_LABELS]);

export type Labels = Partial<Record<string, unknown>>;

export function labelsIn(text: string): Labels {
  return Object.fromEntries(
    [...text.matchAll(LABEL)].map(([, name, quoted, bare]) => [name.toLowerCase(), quoted ?? bare]),
  );
}

export function isLogSize(name: string, labels: Labels): boolean {
  return LOG_SIZE.test(name) || (/^kafka_log_log(?:_value)?$/i.test(name) && /^size$/i.test(String(labels.name)));
}

export function subjectOf(labels: Labels): Series["of"] {
  const text = (name: string) => (typeof labels[name] === "string" && labels[name] ? labels[name] : undefined);
  const whole = (name: string) => (/^\d{1,9}$/.test(text(name) ?? "") ? Number(text(name)) : undefined);
  const broker = BROKER_LABELS.map(whole).find((id) => id !== undefined);
  return {
    topic: /^[\w.-]+$/.test(text("topic") ?? "") ? text("topic") : undefined,
    partition: whole("partition"),
    broker,
    host: broker === undefined ? HOST_LABELS.map(text).find(Boolean) : undefined,
  };
}
