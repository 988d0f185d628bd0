/** One topic's facts, joined into a stream of the scenario. */

import { greatest } from "d3-array";
import { REMOVAL } from "../../../sim/guesses.js";
import { type Fact, type FactOf, factsOf, filesOf } from "../facts.js";
import type { Field, Value } from "../print.js";
import type { Sample } from "../sample/sample.js";
import type { Copy } from "./disks.js";
import type { Evidence, Shape, Writes } from "./evidence.js";
import { type Findings, guessesField, type Sourced } from "./findings.js";
import { type Keys, mergeKeys } from "./keys.js";
import { type Layout, withDirectories } from "./layout.js";
import { mergeOffsets } from "./offsets.js";
import { mergeRate, mergeWeights } from "./rate.js";
import { committedKeys, isPurged, mergeReaders } from "./readers.js";
import { inheritedField, type TopicSettings } from "./settings.js";
import { mergeShape } from "./shape.js";
import { mergeSizes, sizesByReplica } from "./sizes.js";
import { uncleanedPartitions, unexplainedSizes } from "./unexplained.js";
import { mergeWriters } from "./writers.js";

export interface Topic {
  name: string;
  nameFrom: string;
  facts: Fact[];
  copies: Copy[];
  layout: Layout;
  placement?: Sourced<number[][]>;
  /** By broker. */
  dirs?: Map<number, string[]>;
  config: TopicSettings;
  keyCount?: number;
}

interface Measured {
  writes: Writes;
  keys: Keys;
  /** What must happen at time zero for it to go on as it was seen to. */
  changes: Field[][];
  mayBeStuck?: boolean;
}

/** What the streams have in common. */
export interface Common {
  intervalMs?: number;
  startMs?: number;
  commits: FactOf<"commit">[];
}

export function measure(topic: Topic, { intervalMs, startMs, commits }: Common, findings: Findings): Measured {
  const { name, facts, layout, config, keyCount } = topic;
  const { settings, largestBatchBytes, checkEveryMs } = config;
  const partitions = layout.partitions.value;
  const measured: Evidence = {
    ...mergeSizes({ ...topic, settings }, intervalMs, findings),
    ...mergeOffsets(facts, { partitions, tiered: !!settings.tiering }, intervalMs, findings),
    topic: name,
    startMs,
    partitions,
    settings,
    largestBatchBytes,
    checkEveryMs,
    sample: largestSample(name, facts, findings),
    passes: factsOf(facts, "pass"),
    census: factsOf(facts, "census")[0],
    purged: false,
    stuck: new Set(),
  };
  measured.purged = isPurged(measured, findings);
  const shape = mergeShape(measured);
  const { stuck, heldRate, changes, mayBeStuck } = unexplainedSizes(measured, shape, findings);
  const evidence = { ...measured, stuck };
  const rate = heldRate ?? mergeRate(evidence, shape);
  if (rate.assumed) findings.lack(evidence.rates && rate.value.amount === 0 ? "wholeDay" : "rate", name);
  else if (rate.value.isRough) findings.lack("wholeDay", name);
  if (evidence.sample?.value.batches.count === 0) findings.lack("batches", name);
  const { pace } = evidence;
  const paceTrend = pace?.value.trend ? { value: pace.value.trend, comment: pace.comment } : undefined;
  const trend = paceTrend ?? (stuck.size > 0 ? undefined : evidence.trend);
  const writes = { ...evidence, trend, keyCount, shape, rate, committedKeys: committedKeys(name, commits) };
  const keys = mergeKeys(writes, findings);
  return { writes, keys, mayBeStuck, changes: [...changes, ...uncleanedPartitions(writes, keys, findings)] };
}

export function mergeStream(topic: Topic, common: Common, findings: Findings) {
  const { name, facts, layout, config } = topic;
  const { writes, keys, changes, mayBeStuck } = measure(topic, common, findings);
  const { current, shape } = writes;
  const currentBytes = sizesByReplica(current?.value ?? [], topic.copies, topic.placement?.value ?? []);
  const stated: Record<string, Sourced<Value> | undefined> = {
    partitions: layout.partitions,
    replicas: layout.replicas,
    placement: topic.placement && withDirectories(topic.placement, topic.copies, topic.dirs ?? new Map()),
    currentSize: current && { ...current, value: currentBytes },
    weights: mergeWeights(
      writes,
      keys.groups.some((group) => group.count !== undefined),
    ),
  };
  const guesses = Object.keys(stated).filter((field) => field !== "weights" && stated[field]?.assumed);
  const fields: Field[] = [
    { name: "name", value: name, comment: topic.nameFrom },
    ...Object.entries(stated).flatMap(([field, sourced]) => (sourced ? { name: field, ...sourced } : [])),
    { name: "config", fields: [...config.fields, ...roomForBatches(config, shape)] },
    ...inheritedField(config),
    ...guessesField([...guesses, ...config.guesses, ...(mayBeStuck ? [REMOVAL] : [])]),
    { name: "writers", items: mergeWriters(writes, keys, findings) },
    { name: "readers", items: mergeReaders(facts, writes, common.intervalMs) },
  ];
  return { fields, changes, currentBytes };
}

function largestSample(topic: string, facts: Fact[], findings: Findings): Sourced<Sample> | undefined {
  const samples = factsOf(facts, "sample").filter(({ sample }) => sample.records > 0);
  const sample = greatest(samples, (fact) => fact.sample.records)?.sample;
  const [used, unused] = [true, false].map((same) =>
    filesOf(samples.filter((fact) => (fact.sample === sample) === same)),
  );
  if (unused) findings.note(`${topic}: of its samples the longest, ${used}, is used, and not ${unused}.`);
  return sample && { value: sample, comment: used };
}

/** Batches that were seen were accepted, even if they are past the default limit or were compressed unseen. */
function roomForBatches({ fields, largestBatchBytes }: TopicSettings, { batchBytes }: Shape): Field[] {
  const name = "max.message.bytes";
  if (batchBytes <= largestBatchBytes || fields.some((field) => field.name === name)) return [];
  return [{ name, value: Math.ceil(2 * batchBytes), comment: "assumed: room for the records that were seen" }];
}
