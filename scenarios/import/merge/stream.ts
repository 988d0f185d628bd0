/** One topic's facts, joined into a stream of the scenario. */
import { greatest, sum } from "d3-array";
import { bytesText, shareText } from "../../../sim/words.js";
import { BATCH_HEADER_BYTES } from "../../../sim/writers/record-bytes.js";
import { typedRate, typedShare } from "../../format/units.js";
import { type Fact, factsOf, filesOf } from "../facts.js";
import type { Field, Value } from "../print.js";
import type { Sample } from "../sample/sample.js";
import type { Copy } from "./disks.js";
import type { Findings, Sourced } from "./findings.js";
import { type KeyGroup, mergeKeys } from "./keys.js";
import type { Layout } from "./layout.js";
import { mergeOffsets } from "./offsets.js";
import { type Evidence, mergeRate, mergeWeights, type Rate } from "./rate.js";
import type { TopicSettings } from "./settings.js";
import { mergeShape, type Shape } from "./shape.js";
import { mergeSizes } from "./sizes.js";

export interface Topic {
  name: string;
  nameFrom: string;
  facts: Fact[];
  copies: Copy[];
  layout: Layout;
  placement?: Sourced<number[][]>;
  config: TopicSettings;
  keyCount?: number;
}

export interface MergedStream {
  fields: Field[];
  /** One copy of each partition. */
  currentBytes: number[];
  /** Set if the topic is far larger than a working cleaner would leave its stated keys. */
  bloated: boolean;
}

export function mergeStream(topic: Topic, intervalMs: number | undefined, findings: Findings): MergedStream {
  const { name, facts, layout, config, keyCount } = topic;
  const evidence: Evidence = {
    ...mergeSizes(name, topic.copies, layout, intervalMs, findings),
    ...mergeOffsets(facts, layout.partitions.value, intervalMs, findings),
    partitions: layout.partitions.value,
    settings: config.settings,
    largestBatchBytes: config.largestBatchBytes,
    sample: largestSample(name, facts, findings),
  };
  const shape = mergeShape(evidence, factsOf(facts, "pass"));
  const rate = mergeRate(evidence, shape.measured ? shape.recordBytes : undefined);
  if (rate.assumed) findings.lack("rate", name);
  if (evidence.sample?.value.batches.count === 0) findings.lack("batches", name);
  const groups = mergeKeys(name, evidence, keyCount, findings);
  const unexplained = isUnexplained(evidence, groups, shape, rate.value);
  if (unexplained && keyCount === undefined) {
    findings.note(
      `${name}: at ${bytesText(sum(evidence.current?.value ?? []))} a copy, it is far larger than the sampled keys explain. ` +
        "Either most keys are dormant, or its cleaner has died. --key-count and log-cleaner.log tell which.",
    );
  }
  const writers = groups.map((group) => {
    const existing = existingKeys(topic, evidence, groups, shape, findings);
    const keys = existing
      ? {
          ...group.keys,
          value: { ...group.keys.value, existing: existing.value },
          comment: `${group.keys.comment}${existing.comment}`,
        }
      : group.keys;
    const matters = {
      keys: !!config.settings.keyed,
      valueSize: !!config.settings.keyed || rate.value.unit === "records",
    };
    const guesses = [
      ...(rate.assumed ? ["rate"] : []),
      ...(matters.keys && (keys.assumed || (unexplained && keyCount === undefined)) ? ["keys"] : []),
      ...(matters.valueSize && !shape.measured ? ["valueSize"] : []),
    ];
    return [...writerFields({ ...group, keys }, rate, shape), ...guessesField(guesses)];
  });

  const stated: Record<string, Sourced<Value> | undefined> = {
    partitions: layout.partitions,
    replicas: layout.replicas,
    placement: topic.placement,
    currentSize: evidence.current,
    weights: mergeWeights(evidence),
  };
  const guesses = Object.keys(stated).filter((field) => field !== "weights" && stated[field]?.assumed);
  const fields: Field[] = [
    { name: "name", value: name, comment: topic.nameFrom },
    ...Object.entries(stated).flatMap(([field, sourced]) => (sourced ? { name: field, ...sourced } : [])),
    { name: "config", fields: [...config.fields, ...roomForBatches(config, shape)] },
    ...guessesField(config.known ? guesses : [...guesses, "config"]),
    { name: "writers", items: writers },
  ];
  return { fields, currentBytes: evidence.current?.value ?? [], bloated: unexplained && keyCount !== undefined };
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

function writerFields(group: KeyGroup, rate: Sourced<Rate>, shape: Shape): Field[] {
  const { amount, low, unit } = rate.value;
  const [lowRate, highRate] = [low ?? amount, amount].map((each) => typedRate(each * group.share, unit));
  const keyed = group.keys.value.pattern !== "none";
  const deletes = keyed ? Math.min(0.99, (shape.deletes * (group.tombstoneShare ?? group.share)) / group.share) : 0;
  return [
    {
      name: "name",
      value: group.name,
      comment: shape.from ? `${shape.from}: ${shareText(group.share)} of the records` : "assumed: one writer",
    },
    { name: "rate", value: lowRate === highRate ? highRate : { low: lowRate, high: highRate }, comment: rate.comment },
    { name: "keys", ...group.keys },
    ...(keyed ? [shape.keySize] : []),
    ...shape.fields,
    ...(deletes > 0
      ? [{ name: "deletes", value: typedShare(Number(deletes.toPrecision(3))), comment: shape.from }]
      : []),
  ];
}

/** Batches that were seen were accepted, even if they are past the default limit or were compressed unseen. */
function roomForBatches({ fields, largestBatchBytes }: TopicSettings, { batchBytes }: Shape): Field[] {
  const name = "max.message.bytes";
  if (batchBytes <= largestBatchBytes || fields.some((field) => field.name === name)) return [];
  return [{ name, value: Math.ceil(2 * batchBytes), comment: "assumed: room for the records that were seen" }];
}

function guessesField(fields: string[]): Field[] {
  return fields.length === 0
    ? []
    : [{ name: "assumed", value: fields, comment: "assumed values make a verdict at best uncertain" }];
}

/** A sample shows only the keys that are being written. The log may hold dormant ones, up to its whole size. */
function existingKeys(
  topic: Topic,
  { current, settings }: Evidence,
  groups: KeyGroup[],
  shape: Shape,
  findings: Findings,
): Sourced<Value> | undefined {
  const low = groups.length === 1 ? groups[0].count : undefined;
  if (!current || !settings.keyed || topic.keyCount !== undefined || low === undefined) return undefined;
  const high = Math.floor(sum(current.value) / shape.valueRecordBytes);
  if (high <= low) return undefined;
  findings.lack("keyCount", topic.name);
  return { value: { low, high }, comment: "; assumed: the log may also be full of dormant keys" };
}

/** Whether a compacted topic holds over twice what its keys, its dirty ratio, its lag and its segments allow. */
function isUnexplained({ current, settings }: Evidence, groups: KeyGroup[], shape: Shape, rate: Rate): boolean {
  const count = groups.length === 1 ? groups[0].count : undefined;
  const { keyed, segmentBytes } = settings;
  if (!current || keyed?.schedule.kind !== "dirty-ratio" || count === undefined || !shape.measured) return false;
  const bytesPerMs = (rate.amount * (rate.unit === "bytes" ? 1 : shape.recordBytes)) / 1000;
  const cleanBytes =
    count * (shape.valueRecordBytes + BATCH_HEADER_BYTES) + bytesPerMs * shape.deletes * keyed.tombstoneMs;
  const uncleanedBytes = sum(current.value, (bytes) => Math.min(bytes, segmentBytes)) + bytesPerMs * keyed.minLagMs;
  return sum(current.value) > 2 * (cleanBytes / (1 - keyed.schedule.ratio) + uncleanedBytes);
}
