/** The topics that `--topic` leaves out still fill the disks. Those that hold their size can be `otherBytes`; the rest stay. */

import { sum } from "d3-array";
import { YEAR_MS } from "../../../sim/engine/time.js";
import { localBounds } from "../../../sim/model/scenario.js";
import { unlessBad } from "../../values/errors.js";
import type { Fact } from "../facts.js";
import type { Failure } from "./cleaner.js";
import { bytesPerMs, type Writes } from "./evidence.js";
import { Findings, namesText } from "./findings.js";
import type { Keys } from "./keys.js";
import { type Common, measure, type Topic } from "./stream.js";

/** Together, those that are taken to hold their size may gain this share of it. */
const STEADY = 0.02;

export function weighLeftOut(
  leftOut: Map<string, Fact[]>,
  topicOf: (name: string, facts: Fact[], findings: Findings) => Topic,
  common: Common,
  failures: Failure[],
  findings: Findings,
): { growing: [string, Fact[]][]; unmeasured: string[] } {
  const weigh = (name: string, facts: Fact[]) => {
    const topic = topicOf(name, facts, new Findings());
    // A definition alone says nothing of what is on the disks.
    if (topic.copies.length === 0 && !facts.some(({ kind }) => ["history", "offset", "commit"].includes(kind)))
      return [];
    const { writes, keys, changes } = measure(topic, common, new Findings());
    const held = sum(topic.copies, ({ bytes }) => bytes);
    const isUnmeasured = writes.rate.assumed && topic.copies.every(({ readings }) => readings.length < 2);
    const { keyed } = writes.settings;
    const isUncleaned = !topic.config.cleanerRuns || failures.some(({ where }) => (where.stream ?? name) === name);
    // With no listing, it cannot be put in otherBytes.
    const unlisted = held > 0 ? 0 : sum(writes.current?.value ?? []);
    const gain = gainBytes(writes, keys, changes.length > 0 || (!!keyed && isUncleaned)) + unlisted;
    return { name, facts, held, gain: topic.layout.replicas.value * gain, isUnmeasured };
  };
  const weighed = [...leftOut].flatMap(([name, facts]) => {
    const found = unlessBad(() => weigh(name, facts));
    if (!found) findings.note(`${name} is too large to simulate, so it is taken not to grow.`);
    return found ?? [];
  });
  let room = STEADY * sum(weighed, ({ held }) => held);
  const steady = new Set<(typeof weighed)[number]>();
  for (const topic of weighed.toSorted((one, other) => one.gain - other.gain)) {
    room -= topic.gain;
    if (room >= 0) steady.add(topic);
  }
  const growing = weighed.filter((topic) => !steady.has(topic));
  if (growing.length > 0)
    findings.note(
      `--topic leaves out ${namesText(growing.map(({ name }) => name))}, but what grows stays as a stream: it fills the same disks.`,
    );
  return {
    growing: growing.map(({ name, facts }) => [name, facts]),
    unmeasured: [...steady].flatMap(({ name, isUnmeasured }) => (isUnmeasured ? name : [])),
  };
}

/** Roughly the most that a copy may gain within a year. `isStuck` says that its rules are not at work. */
function gainBytes(writes: Writes, { groups }: Keys, isStuck: boolean): number {
  const { settings, shape, current, partitions, trend, purged } = writes;
  const { boundMs, ceiling } = localBounds(settings);
  const [yearBytes, heldBytes] = [bytesPerMs(writes) * YEAR_MS, sum(current?.value ?? [])];
  if (isStuck || trend) return yearBytes;
  // A pass waits until half of the log is dirty.
  const keysBytes = sum(groups, ({ count, share }) =>
    Math.min(2 * shape.recordBytes * (count ?? Infinity), share * yearBytes),
  );
  const mostBytes = Math.min(
    settings.keyed ? keysBytes : yearBytes,
    (yearBytes * boundMs) / YEAR_MS,
    partitions * ceiling,
  );
  return purged ? 0 : Math.max(0, mostBytes - heldBytes) || 0;
}
