/** Kubernetes resources in YAML: Strimzi's `KafkaTopic`, a list of them, or anything that holds broker settings. */

import { isNode, LineCounter, parseDocument } from "yaml";
import type { Path } from "../../format/paths.js";
import { Rank } from "../facts.js";
import { brokerSettings } from "./broker-settings.js";
import { fieldsOf, listOf } from "./document.js";
import { decoded, type Paste, type Reader } from "./reader.js";
import { stateTopicSetting } from "./settings.js";

const TOP_KEY = /^(?:apiVersion|kind|metadata|spec|status|items):/;
const MOST_LINES = 500_000;

export const strimzi: Reader = (paste) => {
  let open: { lines: string[]; line: number; indent: number } | undefined;

  function end(): void {
    if (!open) return;
    const { lines, line } = open;
    open = undefined;
    const text = lines.join("\n");
    if (!/^[\s-]*kind:\s*["']?KafkaTopic\b/m.test(text)) {
      readAsBrokerSettings(paste, lines, line);
      return;
    }
    const lineCounter = new LineCounter();
    const document = parseDocument(text, { lineCounter, uniqueKeys: false, merge: true, prettyErrors: false });
    const lineAt = (position: number) => line + lineCounter.linePos(position).line - 1;
    const template = lines.findIndex((each) => /^[^#]*\{\{/.test(each));
    if (template >= 0) paste.fail("plain YAML: render the chart with helm template first", line + template);
    const [error] = document.errors;
    if (error) paste.fail(`valid YAML for a KafkaTopic (${decoded(error.message)})`, lineAt(error.pos[0]));
    let resource: unknown;
    try {
      resource = document.toJS();
    } catch {
      paste.fail("a KafkaTopic whose aliases all have anchors, and are few", line);
    }
    takeResource(paste, resource, (path) => {
      const node = document.getIn(path, true);
      return lineAt(isNode(node) ? (node.range?.[0] ?? 0) : 0);
    });
  }

  return {
    take(text) {
      const indent = paste.indent.length;
      if (open && (indent > open.indent || text === "" || /^(?:#|- |\{\{)/.test(text) || TOP_KEY.test(text))) {
        // Files that were joined with no `---` between them.
        const key = indent <= open.indent && /^(?:apiVersion|kind):/.exec(text)?.[0];
        if (key && open.lines.some((earlier) => earlier.startsWith(key))) end();
      } else {
        end();
        if (!TOP_KEY.test(text)) return false;
      }
      open ??= { lines: [], line: paste.line, indent };
      if (open.lines.push(paste.indent.slice(open.indent) + text) > MOST_LINES)
        paste.fail(`a YAML document of at most ${MOST_LINES} lines: split it with ---`, open.line);
      return true;
    },
    end,
  };
};

export function takeResource(paste: Paste, resource: unknown, lineOf: (path: Path) => number): void {
  const { kind, items, metadata, spec } = fieldsOf(resource);
  for (const [index, item] of listOf(items).entries())
    takeResource(paste, item, (path) => lineOf(["items", index, ...path]));
  if (kind !== "KafkaTopic") return;
  const fields = fieldsOf(spec);
  const name = fields.topicName ?? fieldsOf(metadata).name;
  if (typeof name !== "string" && typeof name !== "number") paste.fail("metadata.name or spec.topicName", lineOf([]));
  if (spec === undefined || spec === null)
    paste.fail("the spec of this KafkaTopic (spec: {} if it is empty)", lineOf([]));
  const [partitions, replicas] = ["partitions", "replicas"].map((field) => {
    if (fields[field] === undefined) return undefined;
    const count = Number(String(fields[field]).replaceAll("_", ""));
    return Number.isInteger(count) && count > 0 ? count : paste.fail(`a count of ${field}`, lineOf(["spec", field]));
  });
  const topic = decoded(String(name));
  if (typeof (fields.config ?? {}) !== "object" || Array.isArray(fields.config))
    paste.fail("a map of settings, each as name: value", lineOf(["spec", "config"]));
  paste.state({ kind: "topic", topic, rank: Rank.declared, partitions, replicas, defined: true }, lineOf([]));
  for (const [name, value] of Object.entries(fieldsOf(fields.config))) {
    const setting = { topic, name, value: String(value ?? ""), rank: Rank.declared };
    stateTopicSetting(paste, setting, lineOf(["spec", "config", name]));
  }
}

function readAsBrokerSettings(paste: Paste, lines: string[], firstLine: number): void {
  let line = firstLine;
  const listing = brokerSettings({
    ...paste,
    state: (statement) => paste.state(statement, line),
    fail: (expected) => paste.fail(expected, line),
  });
  for (; line < firstLine + lines.length; line++) listing.take(lines[line - firstLine].trimStart());
}
