/** What a simulated part gives back. It is plain data, and all that the judge and the series are made from. */
import { columnsOf } from "../engine/journal.js";
import { type CauseCode, type Reclaim, type RemovalReason, streamColumns } from "./result.js";
import type { Assumption, Warning } from "./scenario.js";

export interface PartRecord {
  streams: StreamRecord[];
  /** By target, for those on something other than size that cover a stream of the part. */
  readings: (Reading | undefined)[];
  steps: number;
  /** Roughly what it cost, in steps. */
  work: number;
  samples?: Samples;
}

/** One stream's replicas within one part. */
export interface StreamRecord {
  stream: number;
  tracks: Track[];
  ledger: Ledger;
  assumptions: Assumption[];
  warnings: Warning[];
}

/** Where one real replica is. `disk` counts within the broker. */
export interface Home {
  broker: number;
  disk: number;
  partition: number;
}

/** The size over time of some logs that have the same homes, and so count alike in every place. */
export interface Track {
  stream: number;
  /** There is a copy of these logs at each. */
  homes: Home[];
  /** The change that added them, if it left their broker open. */
  unplacedBy?: number;
  /** Rows of `Step`, in order. The first is the state at time zero. */
  steps: Float64Array;
  inflows: Inflow[];
  /** Rows of `Holding`, in order. Empty with no size target. */
  holdings: Float64Array;
  /** By size target. */
  outlooks: (Outlook | undefined)[];
}

/** A change of size. `extra` is pending files and indexes. The fraction of `moment` orders one millisecond's steps. */
export const Step = columnsOf(["moment", "logBytes", "extraBytes", "extraBytesPerMs"]);
export const STEP_WIDTH = 4;

/** Log bytes that come in smoothly, on top of the steps: a multiple of a writer's, or without one so many a ms. */
export interface Inflow {
  writer?: number;
  factor: number;
  /** Index bytes for each. */
  indexShare: number;
  fromMs: number;
  untilMs: number;
}

export const KEEPERS = ["activeSegment", "minLag", "dirtyRatio", "waitingForPass"] as const;

/** The causes that answer for superseded values. Of two with the same bytes, the earlier is named first. */
export const SUPERSEDED_SUSPECTS = [
  "active-segment",
  "min-compaction-lag",
  "below-dirty-ratio",
  "pass-behind",
  "pass-not-scheduled",
  "key-map-full",
  "cleaner-stopped",
] as const satisfies CauseCode[];

export const SUSPECTS = [
  "move-under-way",
  "removal-stuck",
  "upload-stalled",
  "upload-behind",
  "unacknowledged",
  "future-timestamps",
  "ceiling-per-partition",
  "within-age-bound",
  "whole-segments",
  "check-interval",
  "no-removal-rule",
  "tombstones",
  "keys-never-reused",
  "live-values",
  ...SUPERSEDED_SUSPECTS,
] as const satisfies CauseCode[];

export type Suspect = (typeof SUSPECTS)[number];

const HOLDING_COLUMNS = [
  "moment",
  "logBytes",
  // Only at a deadline and at the end.
  "floorBytes",
  // Of the logs whose segments close by their age, not by their size.
  "closedByTime",
  // The partition with the most bytes that something holds up.
  "heldUpPartition",
  "indexes",
  "overhead",
  "live",
  // The part of the live bytes that is under keyed retention.
  "compactedLive",
  "tombstoneBytes",
  "noKeyedRule",
  ...KEEPERS,
  ...SUSPECTS,
] as const;

/** What a track's bytes are, and why they are still there: at its own peaks, and wherever something changes. */
export const Holding = columnsOf(HOLDING_COLUMNS);
export const HOLDING_WIDTH = HOLDING_COLUMNS.length;

export const heldUpIn = (row: Float64Array) => row[Holding["cleaner-stopped"]] + row[Holding["removal-stuck"]];

const TOOTH_COLUMNS = [
  "partition",
  // The engine's error that is this partition's own, like the outlook's.
  "errorBytes",
  // How far it falls after a peak: in the run, and from then on if it only repeats itself.
  "fallBytes",
  "regularFallBytes",
  // How much taller chance could have made it: at all, and with no more than usual luck.
  "lateBytes",
  "likelyLateBytes",
] as const;

/** One log's saw-tooth. */
export const Tooth = columnsOf(TOOTH_COLUMNS);
export const TOOTH_WIDTH = TOOTH_COLUMNS.length;

/** For each pass that a log made from time zero on, or nearly did. */
export interface PassTimes {
  atMs: number[];
  /** The standard deviation that chance gives that. */
  strayMs: number[];
  /** How many times as dense as usual the stream's passes then are: in a burst, or on a turn of the clock. */
  crowding: number[];
}

/** What one log's passes put beside the old files. */
export interface Passes {
  partition: number;
  times: PassTimes;
  /** Which of those are asked about: so many from the first on. */
  first: number;
  count: number;
  /** One of them was really made. */
  made: boolean;
  /** Its log was still growing at the end, and a pass could have come just then. */
  closing: boolean;
  /** The most of one pass, made or due, and how long that stays. */
  outputBytes: number;
  pendingMs: number;
  /** What it would write besides, had it come just before a bound took the oldest segments. */
  racedBytes: number;
  perMs: number;
}

/** A track at the end of the run, or when a move dropped it: how differently it could have gone after a deadline, and what may yet come. */
export interface Outlook {
  dropped: boolean;
  logs: number;
  bytes: number;
  indexBytes: number;
  /** The engine's error on all logs alike, as a share of each log's top + 1. */
  errorBytes: number;
  /** What its teeth would gain by waiting for the cleaner, and if the engine's error put off all their passes. */
  waitingBytes: number;
  allLateBytes: number;
  /** Its logs' own peaks, added up, and the variance that chance gives that. */
  topBytes: number;
  variance: number;
  /** How far under those they can be: by their teeth, and by what arrives between two checks. */
  swingBytes: number;
  /** The size of the rare records that make its high side longer. */
  leaningBytes: number;
  /** Rows of `Tooth`, one for each log. */
  teeth: number[];
  /** For each log that has an output. */
  passes: Passes[];
  /** The most output of passes that its cleaner can have pending. */
  mostPendingBytes: number;
  /** A round of that cleaner's passes can take longer than a released file stays. */
  outlastsUnlinks: boolean;
  /** The most that the rules let its logs hold by the horizon, and that their indexes and released files then take. */
  highestBytes: number;
  mostExtraBytes: number;
  /** What a pass over each would then write. */
  mostOutputBytes: number;
  /** What the logs that do not just repeat themselves could add to the least that they hold now. */
  unseenBytes: number;
  halvingFreesBytes: number;
  /** A full key map has met aborted transactions. */
  mayKeepDuplicates: boolean;
}

/** What a run did to a stream's replicas, and what that cost. See `StreamOutcome`. */
export interface Ledger {
  startsEmpty: boolean;
  replayWindowMs: number;
  /** Like `firstReleaseMs`, Infinity if there was none. */
  shortestReplayWindowMs: number;
  firstReleaseMs: number;
  rewrittenBytes: number;
  /** From here on, of one copy. */
  lostKeys: number;
  liveKeys: number;
  rebuildBytes: number;
  remoteBytes: number;
  writtenBytes: number;
  records: number;
  readerWeight: number;
  /** Each count is as if the whole stream were like a log, times that log's `readerWeight`. */
  readers: {
    fellOffAtMs: number;
    missedRecords: number;
    missedBytes: number;
    peakBacklogBytes: number;
    peakLagMs: number;
  }[];
}

/** When a measure was outside its limit. */
export interface Breaches {
  /** Pairs of a start and an end, from the deadline on. */
  spans: number[];
  /** The latest, whenever that was. */
  lastMs: number;
}

export function noteBreach(breaches: Breaches, fromMs: number, untilMs: number, judging: boolean): void {
  const { spans } = breaches;
  breaches.lastMs = Math.max(breaches.lastMs, untilMs);
  if (!judging) return;
  const last = spans.length - 1;
  if (fromMs >= spans[last - 1] && fromMs <= spans[last]) spans[last] = Math.max(spans[last], untilMs);
  else spans.push(fromMs, untilMs);
}

/** A part's share of a target on replay, kept keys or erasure. */
export interface Reading {
  atDeadline: number;
  atEnd: number;
  outsideAtDeadline: boolean;
  outsideAtEnd: boolean;
  breaches: Breaches;
  worst?: { value: number; atMs: number; stream: number; partition: number; cause: CauseCode; removal: RemovalReason };
  /** The rules' bounds keep every log within the limit to the horizon; or every log that they do not only repeats itself. */
  guaranteed: boolean;
  repeats: boolean;
  /** The worst that the measure is likely to be in the run, had chance fallen otherwise. For kept keys, how many. */
  likely: number;
  /** From 1 up, another placement of the keys could break the target. It grows with a partition's writes. */
  strain: number;
  /** For kept keys: each moment at which some were without a value, and by how many that raised the count. */
  losses: [ms: number, keys: number][];
  /** For erasure: the longest that a deleted key stayed readable. */
  keyErasureMs: number;
}

export const Sampled = columnsOf(streamColumns);
export const SAMPLE_WIDTH = streamColumns.length;

export interface Samples {
  /** In the order of the part's streams: a row of `Sampled` for each sample, with only what can be counted on logs. */
  streams: Float64Array[];
  reclaims: Reclaim[];
  cleaners: { brokers: number[]; busyMs: Float64Array; waitingLogs: Float64Array }[];
  readings: ({ value: Float64Array; worst: Float64Array } | undefined)[];
}
