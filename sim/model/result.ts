/** What a simulation gives. Sizes cover all partitions and replicas unless a name or comment says otherwise. */
import type { Scenario, Target, Warning } from "./scenario.js";

export type Status = "met" | "uncertain" | "relapses" | "late" | "missed";

/** The verdicts and totals of a run, without its time series. None of it depends on the sampling step. */
export interface Outcome {
  scenario: Scenario;
  /** In the order of the scenario's targets. */
  verdicts: Verdict[];
  /** In the order of the scenario's streams. */
  streams: StreamOutcome[];
  /** The scenario's own warnings, then those that only a run can find. */
  warnings: Warning[];
}

export interface RunResult extends Outcome {
  series: Series;
}

export interface Verdict {
  target: Target;
  status: Status;
  /** The limit and the figures below are in bytes for a size, ms for replay and erasure, and keys for kept keys. */
  limit: number;
  atDeadline: number;
  /** The worst from the deadline to the end of the run, or of a breach after it: the highest, or for a replay window the shortest. */
  worst: number;
  worstAtMs: number;
  /** From when it stays within the limit to the end of the run: 0 if always, null if it ends outside. */
  withinFromMs: number | null;
  /** The first moment outside the limit, from the deadline on. */
  firstBreachMs: number | null;
  /** A breach between the target's `until` and the horizon, which does not change its status. */
  later?: { atMs: number; causes: Finding<CauseCode>[]; where?: Where };
  /** Weightiest first, but for live values that fit. They may overlap. */
  causes: Finding<CauseCode>[];
  /** Why the status is `uncertain`. Empty for any other status. */
  doubts: Finding<DoubtCode>[];
  /** What else belongs beside the verdict, such as that a stream starts empty. */
  notes: string[];
  /** For a size target. */
  size?: SizeDetail;
  /** For an erasure target: the longest that a deleted key stayed readable in its tombstone. */
  keyErasureMs?: number;
}

export interface Finding<Code extends string> {
  code: Code;
  message: string;
}

export type CauseCode =
  | "floor-above-target"
  | "live-values"
  | "keys-never-reused"
  | "active-segment"
  | "below-dirty-ratio"
  | "min-compaction-lag"
  | "pass-behind"
  | "key-map-full"
  | "cleaner-stopped"
  | "tombstones"
  | "ceiling-per-partition"
  | "within-age-bound"
  | "whole-segments"
  | "check-interval"
  | "future-timestamps"
  | "unacknowledged"
  | "upload-stalled"
  | "upload-behind"
  | "removal-stuck"
  | "move-under-way"
  | "no-removal-rule"
  | "pass-not-scheduled"
  | "released-not-unlinked"
  | "other-bytes"
  | "history-removed"
  | "live-keys-removed";

export type DoubtCode = "within-error" | "run-too-short" | "assumed-input" | "no-control";

export interface SizeDetail {
  /** The highest from time zero to the end. */
  peakBytes: number;
  /** The least that keyed retention could leave: live values and their batch headers, at its highest after the deadline. */
  floorBytes: number;
  /** The part of it in streams that are compacted. */
  compactedFloorBytes: number;
  /** How far over the worst figure the real size may be, by the engine's measured error. */
  marginBytes: number;
  /** The measured bytes. They add up to `worst`. Where there are causes, the log is taken at its largest, as for them. */
  held: Held;
  /** The place that the verdict is about, for the broker and partition scopes. */
  where?: Where;
  /** Every place that goes over its limit from the deadline on, the earliest first. The verdict is about the first. */
  over: (Partial<Where> & { atMs: number })[];
  /** For the broker and cluster scopes: the streams that fill it, largest first. */
  fillers: Filler[];
}

/** `broker` is an id. `dir` is there if the place is one named disk. */
export interface Where {
  broker: number;
  dir?: string;
  stream?: string;
  partition?: number;
}

export interface Held {
  live: number;
  /** Superseded values, by what keeps them. */
  activeSegment: number;
  minLag: number;
  dirtyRatio: number;
  waitingForPass: number;
  noKeyedRule: number;
  tombstones: number;
  overhead: number;
  pending: number;
  indexes: number;
  /** What the scenario leaves out. */
  other: number;
}

export interface Filler {
  stream: string;
  /** At the worst moment. */
  bytes: number;
  /** From time zero to the end of the run. */
  growthBytesPerDay: number;
  /** What halving its age bound and byte ceiling would free at the end of the run; null if it has neither. */
  halvingFreesBytes: number | null;
}

export interface StreamOutcome {
  name: string;
  startsEmpty: boolean;
  diskBytesAtZero: number;
  diskBytesAtEnd: number;
  peakDiskBytes: number;
  /** On the worst partition at the end of the run. */
  replayWindowMs: number;
  /** The shortest that any removal left, from the last change of the stream's settings on; null if none removed. */
  shortestReplayWindowMs: number | null;
  /** Of one copy: the most live keys that were at one time without a value because of removals from time zero on. */
  lostKeys: number;
  /** Of one copy, at the end. */
  liveKeys: number;
  /** One copy of all that is readable at the end: what a new reader must read to rebuild state. */
  rebuildBytes: number;
  /** Written by removal passes from time zero on. */
  rewrittenBytes: number;
  /** The first moment from time zero on at which bytes left the log. */
  firstReleaseMs: number | null;
  /** One copy in the remote store at the end. */
  remoteBytes: number;
  readers: ReaderOutcome[];
}

/** The replay window that a reader could count on: the shortest that a removal left, or all there is at the end. */
export function assuredReplayMs(stream: StreamOutcome): number {
  return stream.shortestReplayWindowMs ?? stream.replayWindowMs;
}

/** The forecast counts expected keys, so a fraction is the chance of losing one. Less than this is no risk. */
export const NEGLIGIBLE_KEYS = 0.01;

export interface ReaderOutcome {
  name: string;
  /** When records that it had not read were first removed. */
  fellOffAtMs: number | null;
  missedRecords: number;
  missedBytes: number;
  /** The most that it was behind, in one copy's bytes as written. */
  peakBacklogBytes: number;
  /** The oldest that its next record was. */
  peakLagMs: number;
  /** How long a new reader at this rate needs to reach the end of the log as it ends up; null if it never does. */
  catchUpMs: number | null;
}

export const streamColumns = [
  "diskBytes",
  "logBytes",
  "liveBytes",
  "supersededBytes",
  "tombstoneBytes",
  "overheadBytes",
  "pendingBytes",
  "indexBytes",
  "activeBytes",
  "peakLogBytes",
  "peakDiskBytes",
  "writtenBytes",
  "reclaimedBytes",
  "freedBytes",
  "segments",
  "passes",
  "records",
  "liveKeys",
  "lostKeys",
  "replayWindowMs",
  "oldestRecordMs",
  "remoteBytes",
  "shortestReplayWindowMs",
] as const;

export type StreamColumn = (typeof streamColumns)[number];

/** Every column has one whole number a sample. A peak, and the shortest window, are since the sample before. */
export interface Series {
  /** 0, the step, ... and the duration last. */
  timeMs: Float64Array;
  streams: StreamSeries[];
  brokers: BrokerSeries[];
  /** With the bytes that the scenario leaves out. */
  cluster: { diskBytes: Float64Array; peakDiskBytes: Float64Array };
  /** In the order of the targets, each in its verdict's unit. */
  targets: TargetSeries[];
  /** In order of sample. */
  reclaims: Reclaim[];
}

export type StreamSeries = Record<StreamColumn, Float64Array> & {
  /** Where the passes cannot be scheduled the columns show "never compacted"; this is the disk "just compacted". */
  compactedDiskBytes?: Float64Array;
};

export interface BrokerSeries {
  id: number;
  /** With the bytes that the scenario leaves out. */
  diskBytes: Float64Array;
  peakDiskBytes: Float64Array;
  logBytes: Float64Array;
  /** The share of its cleaner threads' time spent in passes since the sample before, from 0 to 1. */
  cleanerBusy: Float64Array;
  /** Logs that qualify for a pass and have not got one. */
  waitingLogs: Float64Array;
  /** In the order of the broker's disks. */
  disks: { diskBytes: Float64Array; peakDiskBytes: Float64Array }[];
}

export interface TargetSeries {
  value: Float64Array;
  /** The worst since the sample before. */
  worst: Float64Array;
}

export type RemovalReason = "keyed" | "age" | "bytes" | "ack" | "delete-records" | "tiered" | "moved";

/** What one rule released from one stream's log in the interval that ends at one sample. */
export interface Reclaim {
  sample: number;
  stream: number;
  reason: RemovalReason;
  bytes: number;
  firstMs: number;
  lastMs: number;
}

/** It was never outside its limit, though that may be in doubt. */
export const holds = ({ status }: Pick<Verdict, "status">) => status === "met" || status === "uncertain";
