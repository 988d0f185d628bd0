/** What every reader gives: facts, each with the place where it was read. Only the merger joins them. */

import type { KnobValue } from "../platforms/knobs.js";
import type { Level, Stretch } from "./fit/key-growth.js";
import type { Sample } from "./sample/sample.js";

export interface Source {
  file: string;
  line: number;
}

/** The topic of output that does not name its own, until the merger finds out which it is. */
export const UNNAMED = "";

/** Of two values for one setting, the higher rank wins. */
export const Rank = { declared: 1, startUp: 2, inForce: 3 } as const;

/** What a definition's tool does to a topic's other overrides: removes them, leaves them, either, or never alters a topic. */
export type Applies = "replaces" | "adds" | "unclear" | "creates";

/** Whether a topic only has a value from its broker. `kafka-topics` does not say. */
export type Inherited = boolean | "perhaps";

export type Statement =
  /** A topic exists. `defined` says that the file lists all of its overrides, so that one left out is not set. */
  | {
      kind: "topic";
      topic: string;
      rank: number;
      partitions?: number;
      replicas?: number;
      defined?: boolean;
      applies?: Applies;
    }
  | { kind: "placement"; topic: string; partition: number; brokers: number[] }
  /** `guess` says what the value, or the count, depends on. */
  | {
      kind: "topic-setting";
      topic: string;
      name: string;
      value: KnobValue;
      rank: number;
      inherited?: Inherited;
      guess?: string;
    }
  | { kind: "version"; version: string }
  /** An `override` was set on that one broker, and says nothing of the others. */
  | {
      kind: "broker-setting";
      name: string;
      value: KnobValue;
      rank: number;
      broker?: number;
      override?: boolean;
      guess?: string;
    }
  /** A resource that lists all of its brokers' settings. */
  | { kind: "cluster"; name: string }
  /** Brokers that are alike. Those of a `pool` with no name count only if no pool has one. */
  | { kind: "brokers"; pool: string; count?: number; ids?: number[]; volumes: Volume[]; guess?: string }
  | {
      kind: "disk";
      tool: "kafka-log-dirs" | "du" | "metrics";
      broker?: number;
      replicas: ReplicaSize[];
      otherBytes: number;
      /** The log directories that it names. */
      folders: Folder[];
    }
  /** Up to `roundedBytes` less may be free. */
  | { kind: "filesystem"; mount: string; usedBytes: number; freeBytes: number; roundedBytes?: number }
  | ({ kind: "series" } & Series)
  /** A series that is known to be a topic's. `copy` names the broker or host, if it is of only one. */
  | {
      kind: "history";
      topic: string;
      partition?: number;
      broker?: number;
      copy: string;
      timesMs: number[];
      bytes: number[];
    }
  /** A setting that tells one broker from the others: its id, rack or directories. */
  | { kind: "broker-trait"; name: string; value: string; rank: number; broker?: number }
  | {
      kind: "offset";
      topic: string;
      partition: number;
      offset: number;
      /** `local` is the earliest that a tiered partition has on its broker. */
      end?: "earliest" | "local" | "latest";
      takenAtMs?: number;
    }
  /** How far a consumer group has read, and the partition's latest offset then. */
  | {
      kind: "commit";
      group: string;
      topic: string;
      partition: number;
      read?: number;
      offset: number;
      stopped?: boolean;
    }
  | ({ kind: "pace"; topic: string } & Pace)
  | ({ kind: "census"; topic: string } & KeyCensus)
  /** A partition's size from its offsets and batches, where nothing lists it. */
  | { kind: "estimate"; topic: string; partition: number; bytes: number }
  | { kind: "sample"; topic: string; sample: Sample }
  | {
      kind: "pass";
      topic: string;
      partition: number;
      /** Indexed + read + written. */
      workBytes: number;
      seconds: number;
      recordBytes?: number;
      /** The dirty offsets, and the records up to their end before the pass and after it. */
      counts?: { from: number; to: number; before: number; after: number };
    }
  | { kind: "cleaner"; running: boolean }
  | { kind: "uncleanable"; topic: string; partition: number }
  /** `refused` marks what Kafka, or the file's own tool, would not accept. */
  | { kind: "note"; message: string; refused?: boolean }
  /** Something that bears on size and was not taken, with why or what to do. It must hold no secret. */
  | { kind: "left"; message: string; refused?: boolean }
  /** The file is of a known kind, though this part of it has no bearing on size. */
  | { kind: "recognised" };

/** How a topic has been written, by its own timestamps. */
export interface Pace {
  /** Offsets a second, for each partition. */
  rates: number[];
  /** What that was measured over, or 0 for an empty log. */
  overMs: number;
  /** Why it cannot be relied on. */
  guess?: string;
  /** The writes stopped so long ago. */
  idleMs?: number;
  /** The share by which the rate grows in a month. */
  trend?: number;
  /** The peak is a time of day in UTC. */
  swing?: { share: number; peakAtMs: number };
  /** For each offset, on average over all that an uncompacted topic holds. */
  offsetBytes?: number;
}

/** The keys that a compacted topic holds, and how they came, in terms of the whole topic. */
export interface KeyCensus {
  level: Level;
  stretches: Stretch[];
  /** A record as stored in the batches that a pass has thinned, if there are some. */
  survivorBytes?: number;
}

export interface Volume {
  /** Where it is, if a broker may have several. */
  mount?: string;
  bytes?: number;
}

/** The sizes of one thing, in order of time. */
export interface Series {
  /** As its file calls it. */
  title: string;
  /** What its labels say that it is of. */
  of: { topic?: string; partition?: number; broker?: number; host?: string };
  /** Set if it is known to count only `.log` files. */
  measure?: "log";
  /** `local` times name no zone, and are given as if in UTC. `elapsed` ones count from time zero. */
  clock: "utc" | "local" | "elapsed";
  /** NaN where a sample has no time. */
  timesMs: number[];
  bytes: number[];
  /** Shares of a disk instead of bytes; or bare numbers, which are taken as bytes. */
  unit?: "share" | "unstated";
  /** Why it cannot be read, which matters only if it is wanted. */
  fault?: { line: number; message: string };
}

export interface ReplicaSize {
  topic: string;
  partition: number;
  bytes: number;
  dir?: string;
}

export interface Folder {
  dir: string;
  /** Its part of the listing's. */
  otherBytes: number;
  /** The disk did not answer. */
  failed: boolean;
}

export type Fact = Statement & {
  source: Source;
  /** When the output was taken, if it says. */
  takenAtMs?: number;
};

export type FactOf<Kind extends Fact["kind"]> = Extract<Fact, { kind: Kind }>;

export function factsOf<Kind extends Fact["kind"]>(facts: Fact[], kind: Kind): FactOf<Kind>[] {
  return facts.filter((fact): fact is FactOf<Kind> => fact.kind === kind);
}

export function filesOf(facts: { source: Source }[]): string {
  return [...new Set(facts.map((fact) => fact.source.file))].join(", ");
}
