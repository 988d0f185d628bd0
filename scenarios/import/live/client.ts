/** What an import asks of a running cluster. Nothing here can change one. */
import type { ListedDir } from "../readers/log-dirs.js";

export interface BrokerInfo {
  id: number;
  rack?: string;
}

export interface Partition {
  topic: string;
  partition: number;
  /** -1 if it has none. */
  leader: number;
  brokers: number[];
}

export interface SettingEntry {
  name: string;
  value: string;
  isOverride: boolean;
}

export interface LogDir extends ListedDir {
  /** Of its file system. Negative where the broker does not say. */
  totalBytes: number;
  usableBytes: number;
}

/** A record's place in its partition. The offset is -1 if there is no such record. */
export interface Mark {
  offset: number;
  timeMs: number;
}

/** The times that stand for a partition's ends. */
export const END = { latest: -1, earliest: -2, local: -4 };

export interface Group {
  name: string;
  /** Whether it has members. Undefined if its readers assign themselves partitions, and so never join. */
  isJoined?: boolean;
}

export interface Commit {
  topic: string;
  partition: number;
  offset: number;
}

/** Sizes are -1 for what is null. A key has one character for each byte. */
export interface RecordInfo {
  offset: number;
  keyBytes: number;
  key?: string;
  valueBytes: number;
}

export interface Batch {
  /** As it was written. A pass may have left fewer `records`. */
  firstOffset: number;
  lastOffset: number;
  records: number;
  bytes: number;
  timeMs: number;
  isIdempotent: boolean;
  marker?: "commit" | "abort";
  /** Decompresses it. */
  open(): Promise<RecordInfo[]>;
}

export interface Fetched {
  batches: Batch[];
  /** With those of a last batch that was cut off. */
  bytes: number;
}

/** A request that got no answer. The import goes on without it. */
export class Unanswered extends Error {
  constructor(
    /** `gone` is for what was removed or moved meanwhile. */
    readonly why: "denied" | "unsupported" | "unreachable" | "gone" | "failed",
    message: string,
  ) {
    super(message);
  }
}

export type Answer<Value> = Promise<Value | Unanswered>;

export interface ClusterClient {
  /** As messages and comments call the cluster. */
  readonly name: string;
  now(): number;
  /** The brokers that are up, and the partitions that may be seen. */
  layout(): Promise<{ brokers: BrokerInfo[]; partitions: Partition[] }>;
  brokerSettings(broker: number, names: string[]): Answer<SettingEntry[]>;
  topicSettings(topics: string[], names: string[]): Promise<(SettingEntry[] | Unanswered)[]>;
  logDirs(broker: number): Answer<LogDir[]>;
  /** For each partition, at most once, the first record of a time or later. */
  marks(asked: { at: Partition; timeMs: number }[]): Promise<(Mark | Unanswered)[]>;
  /** Those that this broker coordinates. */
  groups(broker: number): Answer<Group[]>;
  commits(broker: number, group: string): Answer<Commit[]>;
  /** From the batch that holds an offset. The first comes whole, even if it is larger than `mostBytes`. */
  fetch(at: Partition, offset: number, mostBytes: number): Answer<Fetched>;
}
