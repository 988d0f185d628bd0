/** A rule as the command line spells it: `keyed`, `age=3d`, `bytes=20GB/partition`, `ack`, `none`, or several with `+`. */
import type { Rules } from "../scenarios/platforms/rules.js";
import { InputError, located, quoted } from "../scenarios/values/errors.js";
import { parseDuration, parseSize } from "../scenarios/values/units.js";
import type { Stream } from "../sim/model/scenario.js";

export const NO_RULES: Rules = { keyed: false, ageBoundMs: Infinity, byteCeiling: Infinity, removeAcknowledged: false };

/** The rules depend on the stream, since a ceiling for a whole stream is shared among its replicas. */
export function parseRuleSpec(spec: string): (stream: Stream) => Rules {
  return located({ field: `rule ${quoted(spec)}` }, () => {
    const parts = spec.split(/(?<!\de)\+/i).map(parsePart);
    const names = parts.map(({ name }) => name);
    if (new Set(names).size < names.length) throw new InputError("it gives the same rule twice; keep one");
    if (names.includes("none") && names.length > 1) throw new InputError("none cannot be joined to another rule");
    return (stream) => Object.assign({ ...NO_RULES }, ...parts.map(({ rules }) => rules(stream)));
  });
}

function parsePart(part: string): { name: string; rules(stream: Stream): Partial<Rules> } {
  const [, typed = "", value] = /^\s*([a-z]+)\s*(?:=(.*))?$/is.exec(part) ?? [];
  const name = typed.toLowerCase();
  const plain = new Map([
    ["keyed", { keyed: true }],
    ["ack", { removeAcknowledged: true }],
    ["none", {}],
  ]).get(name);
  if (plain && value === undefined) return { name, rules: () => plain };
  if (name === "age" && value) {
    const ageBoundMs = notNegative(parseDuration(value));
    return { name, rules: () => ({ ageBoundMs }) };
  }
  if (name === "bytes" && value) return { name, rules: parseCeiling(value) };
  throw new InputError(
    `${quoted(part)} is not a rule; write keyed, age=3d, bytes=20GB/partition, bytes=2TB/stream, ack or none, or join several with +`,
  );
}

function parseCeiling(value: string): (stream: Stream) => Partial<Rules> {
  const [size, ...rest] = value.split("/").map((part) => part.trim());
  const [bytes, scope] = [notNegative(parseSize(size)), rest.join("/").toLowerCase()];
  if (scope === "partition") return () => ({ byteCeiling: bytes });
  if (scope === "stream") return ({ placement }) => ({ byteCeiling: Math.floor(bytes / placement.flat().length) });
  throw new InputError(
    `retention by size must name its scope; write bytes=${size}/partition for each partition, as retention.bytes means it, ` +
      `or bytes=${size}/stream for all partitions and replicas together`,
  );
}

function notNegative(bound: number): number {
  if (bound < 0) throw new InputError("a retention cannot be negative; to keep everything, write none");
  return bound;
}
