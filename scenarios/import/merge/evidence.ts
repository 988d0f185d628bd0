/** What was measured of one topic, and what is made of it step by step. */
import { type LogSettings, localBounds } from "../../../sim/model/scenario.js";
import type { FactOf } from "../facts.js";
import type { Field } from "../print.js";
import type { Sample } from "../sample/sample.js";
import type { Sourced } from "./findings.js";
import type { Offsets } from "./offsets.js";
import type { Sizes } from "./sizes.js";

export interface Shape {
  /** The fields that all of the topic's writers share. */
  fields: Field[];
  keySize: Field;
  /** As stored, tombstones apart. */
  valueRecordBytes: number;
  /** As stored, on average. */
  recordBytes: number;
  batchBytes: number;
  headerBytes: number;
  compression: number;
  deletes: number;
  measured: boolean;
  /** The sample's files, if there is one. */
  from: string;
}

/** For the whole topic, a second. Where `low` is given, the rate lies between it and `amount`. */
export interface Rate {
  amount: number;
  low?: number;
  unit: "records" | "bytes";
  /** The writes stopped so long before time zero. */
  idleMs?: number;
  /** The whole day's mean may be up to twice this. */
  isRough?: boolean;
}

export interface Evidence extends Sizes, Offsets {
  topic: string;
  /** Time zero. */
  startMs?: number;
  partitions: number;
  settings: LogSettings;
  largestBatchBytes: number;
  sample?: Sourced<Sample>;
  passes: FactOf<"pass">[];
  census?: FactOf<"census">;
  /** How often the rules are checked. */
  checkEveryMs: number;
  /** Its readers delete what they have read. */
  purged: boolean;
  /** The partitions from which nothing is being removed, against their settings. */
  stuck: Set<number>;
}

/** The evidence, with what has been made of it. */
export interface Writes extends Evidence {
  keyCount?: number;
  /** For `__consumer_offsets`, the keys that the listed groups need. */
  committedKeys?: Sourced<number>;
  shape: Shape;
  rate: Sourced<Rate>;
}

export function segmentBytesAt(bytesPerSecond: number, { segmentBytes, segmentMs }: LogSettings): number {
  return Math.min(segmentBytes, (bytesPerSecond * segmentMs) / 1000);
}

/** The most of a partition's size that can be past its age bound, in a segment that waits to go whole. */
export function overhangBytes(bytes: number, settings: LogSettings): number {
  return Math.min(settings.segmentBytes, bytes / (1 + localBounds(settings).boundMs / settings.segmentMs) || 0);
}

export function bytesPerMs({ rate: { value }, shape }: Pick<Writes, "rate" | "shape">): number {
  return value.idleMs ? 0 : (value.amount * (value.unit === "bytes" ? 1 : shape.recordBytes)) / 1000;
}
