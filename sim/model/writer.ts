export type Writer = SyntheticWriter | TraceWriter;

export type Size =
  | { kind: "fixed"; bytes: number }
  | { kind: "uniform"; min: number; max: number }
  | { kind: "log-normal"; median: number; p99: number };

/** What decides how many bytes a writer's records take. */
export interface RecordShape {
  /** Absent for records with no key. */
  keySize?: Size;
  valueSize: Size;
  /** All of a record's headers as stored, apart from their count. */
  headerSize: Size;
  /** Records in one batch of one partition. */
  batch: number;
  /** The ratio at that batch size; 1 is none. */
  compression: number;
  /** An aborted transaction is written again, so aborted records come on top of the rate. */
  transactions?: { batches: number; aborted: number };
}

export interface SyntheticWriter extends RecordShape {
  kind: "synthetic";
  name: string;
  /** In order of time. The rate is 0 before the first step; a plain rate is one step at -Infinity. */
  rate: { atMs: number; recordsPerSecond: number }[];
  /** The rate was stated in bytes, which then stay the same if the records turn out to have another size. */
  ratedInBytes?: boolean;
  /** -Infinity unless stated: from the start of history, and the source of a stream's stated size. */
  fromMs: number;
  untilMs: number;
  dailySwing: number;
  /** Any moment at which the daily swing peaks. */
  peakAtMs: number;
  /** The rate is multiplied by exp(growthPerMs x time). */
  growthPerMs: number;
  /** Adds its rate for `lastsMs`, starting at `atMs` and at every multiple of `everyMs` before and after. */
  burst?: { everyMs: number; lastsMs: number; atMs: number; recordsPerSecond: number };
  keys: Keys;
  /** The share of records that are tombstones. 0 for `lifecycle` and `none`. */
  deletes: number;
  clockSkewMs: number;
  /** Always true for a transactional writer. */
  idempotent: boolean;
}

interface ExistingKeys {
  /** Keys that the log holds before the run, dormant ones included. */
  existing?: number;
}

export type Keys = ExistingKeys &
  (
    | { pattern: "none" | "fresh" }
    | { pattern: "lifecycle"; writes: number; lifetimeMs: number; deleted: number }
    | CountedKeys
  );

export const reusesKeys = ({ pattern }: Keys) => pattern !== "fresh" && pattern !== "none";

/** The patterns over a stated number of keys. Only these can share a space. */
export type CountedKeys = ExistingKeys & {
  /** At time zero; multiplied by exp(growthPerMs x time), where growth is never negative. */
  count: number;
  growthPerMs: number;
  space?: string;
} & (
    | { pattern: "uniform" | "cycle" }
    | { pattern: "zipf"; exponent: number }
    | { pattern: "hot"; hotKeys: number; hotWrites: number }
  );

export interface TraceWriter {
  kind: "trace";
  name: string;
  trace: Trace;
}

/** What a row of a trace is to its producer's transaction. Marker rows are batches of their own, with no key. */
export const TransactionRole = { none: 0, data: 1, commit: 2, abort: 3 } as const;

/** A recording of writes, as columns of equal length, in order of arrival. */
export interface Trace {
  timeMs: Float64Array;
  /** Absent if every record is stamped with its arrival time. */
  timestampMs?: Float64Array;
  partition: Int32Array;
  /**
   * -1 for no key. Otherwise a small number, counted from 0, that is the same exactly for rows with the same key on
   * the same partition, across all the traces of a stream.
   */
  key: Int32Array;
  /** -1 for no key. */
  keyBytes: Int32Array;
  /** -1 for a tombstone. */
  valueBytes: Int32Array;
  /** 1 where a row starts a batch. The rows of a batch share their arrival time, partition, producer and role. */
  startsBatch: Uint8Array;
  /** An idempotent producer's number, counted from 0, or -1. */
  producer?: Int32Array;
  /** A `TransactionRole`. */
  transaction?: Uint8Array;
}
