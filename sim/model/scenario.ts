/**
 * A scenario as the simulator takes it: checked, with every default filled in and no platform names left.
 * Times are whole milliseconds from time zero, sizes are bytes, shares run from 0 to 1, and "no limit" is Infinity.
 * It is plain data, so it can be sent to a worker.
 */

import { range } from "d3-array";
import { clamp } from "../engine/numbers.js";
import type { Writer } from "./writer.js";

export type Engine = "forecast" | "exact";

export interface Scenario {
  name: string;
  /** Time zero on the calendar, if the scenario gives it. */
  start?: { epochMs: number; timeZone: string };
  historyMs: number;
  durationMs: number;
  /** How far ahead the verdicts look. At least the duration. */
  horizonMs: number;
  sampleEveryMs: number;
  seed: number;
  engine: Engine;
  cluster: Cluster;
  streams: Stream[];
  /** In order of time; changes on the same millisecond apply in the order given. */
  changes: Change[];
  /** Those between the run's end and the horizon. */
  laterChanges: Change[];
  /** Each stream's writers, with their ranges at other ends than the run's. */
  rangedWriters?: Record<"losingKeys" | "fastest" | "reshaped", Writer[][]>;
  /** Resolved only when asked for. `own` has no range turned. */
  otherEnds?: { readonly own: OtherEnd; readonly all: OtherEnd[] };
  /** For a run that only checks another: a part that needs more steps is given up. */
  mostSteps?: number;
  /** With the always-on target of the brokers' disks last, if there is one. */
  targets: Target[];
  assumptions: Assumption[];
  warnings: Warning[];
}

/** The scenario with some of its ranges turned to the end that the run did not take, or why that is refused. */
export interface OtherEnd {
  turned: string[];
  scenario?: Scenario;
  refusal?: string;
}

/** A default that was used, or an input that the scenario marks as a guess. */
export interface Assumption {
  /** Where it would be stated, such as `cluster.cleanerSpeed`. */
  path: string;
  message: string;
  /** The stream that it is about, if it is about one. */
  stream?: string;
  /** A documented default, which a short report leaves out; or a range, settled at one end. */
  kind?: "default" | "range";
  /** It is no mere default. Without `guess` it has no worse end, and targets that depend on it are at best `uncertain`. */
  unbounded?: boolean;
  guess?: Guess;
  /** The kinds of target that it bears on, if not all. */
  onlyFor?: Target["kind"][];
  /** An erasure limit of at least this is met whatever it gets wrong, unless removal is held up. */
  onlyUnderMs?: number;
}

/** The fields that are tried at their worse end: the cluster's, a stream's, or those of one of its writers. */
export interface Guess {
  fields: string[];
  stream?: number;
  writer?: number;
  /** A usual speed, which is known better than what a scenario marks as assumed. */
  isDefault?: boolean;
  /** The scenario lists it under `assumed`. */
  isListed?: boolean;
  /** What to measure, where that is not the guessed field itself. */
  settledBy?: string;
}

export interface Warning {
  code: string;
  message: string;
}

export interface Cluster {
  /** A label for reports. The simulator never branches on it. */
  platform: string;
  /** Everywhere else in the simulator, a broker is an index into this list. */
  brokers: Broker[];
  /** As stated for the brokers that give no size of their own. Each disk has its size too. */
  diskBytesPerBroker?: number;
  /** How full a disk may be planned to get, for the budget. */
  utilisation: number;
  /** Without sparse files, an active segment's preallocated indexes take real space. */
  sparseFiles: boolean;
  /** False where a platform publishes no layout: only keys, values and headers count, with no framing or indexes. */
  formatOverhead: boolean;
  /** When the age, byte and acknowledgement rules first run, counted from the start of history, and then how often. */
  firstCheckMs: number;
  checkEveryMs: number;
  /** How often closed segments of a tiered stream are uploaded, and remote ones expired. */
  uploadEveryMs: number;
  /** What one broker can upload, for all the partitions whose first replica it holds. */
  uploadSpeed: Speed;
  uploadQuotaBytesPerSecond: number;
  /** For a GB-month, in the user's own currency. */
  prices?: { disk?: number; remote?: number };
  /** How long an idle idempotent producer's last batch header is kept. */
  producerExpiryMs: number;
  cleaner: CleanerSettings;
  /** What the platform calls each lever, so that a cause can name it. */
  settingNames?: Partial<Record<Lever, string>>;
}

export type Lever =
  | "ageBound"
  | "byteCeiling"
  | "localAgeBound"
  | "localByteCeiling"
  | "checkInterval"
  | "dirtyRatio"
  | "passInterval"
  | "minLag"
  | "maxLag"
  | "tombstoneAge"
  | "segmentSize"
  | "rollTime"
  | "unlinkDelay"
  | "threads"
  | "throttle"
  | "keyMap"
  | "futureTimestamps";

export interface Speed {
  bytesPerSecond: number;
  /** An assumed speed must also do at a quarter of it before a target is `met`. */
  assumed: boolean;
  /** Of a throttle: what it lets each leader send. Absent where only what each broker fetches is limited. */
  leaderBytesPerSecond?: number;
}

export interface Broker {
  id: number;
  rack?: string;
  /** When it joins, if it is not there from the start. It holds no replica before that. */
  fromMs?: number;
  /** Disk taken by whatever the scenario leaves out: the sum over its disks. */
  otherBytes: number;
  /** At least one. */
  disks: Disk[];
}

/** A log directory, which is what fills. */
export interface Disk {
  /** Absent for the one disk of a broker that names none. */
  dir?: string;
  sizeBytes?: number;
  otherBytes: number;
}

/** Where a stream's replicas are. */
export interface Layout {
  /** For each partition, the brokers that hold its replicas. The first is the copy that "one copy" figures count. */
  placement: number[][];
  /** In the same shape: which of its broker's disks each replica is on. Absent if all are on the first. */
  disks?: number[][];
}

export interface CleanerSettings {
  /** 0 turns the cleaner off. */
  threads: number;
  /** Bytes indexed + read + written by one thread. */
  bytesPerSecond: number;
  /** An assumed speed must also hold at a quarter of it before a target is `met`. */
  speedAssumed: boolean;
  /** The throttle that all of a broker's threads share. */
  sharedBytesPerSecond: number;
  /** How many keys one thread's key map holds. */
  keyMapKeys: number;
  backoffMs: number;
}

export interface Stream extends Layout {
  name: string;
  /** Each partition's relative share of the writes. Without it, keys are spread by hash. */
  weights?: number[];
  /** Picks another of the ways in which the hash could spread them. */
  dealing?: number;
  /**
   * Log bytes at time zero: one copy of the whole stream, to be split as writes are; or for each partition, the size of
   * every copy or of each replica in the order of its placement. Such a stream has no simulated history.
   */
  currentBytes?: (number | number[])[] | number;
  /** The part of that size which rate x bound cannot explain never goes by age. A byte ceiling still takes it. */
  unexplainedStays?: boolean;
  /** Where that size leaves its past open, it is the longest: to the last pass, and to the start of a remote part. */
  worstPast?: boolean;
  settings: LogSettings;
  /** Synthetic writers or traces, never both on a stream with `currentBytes` or existing keys. */
  writers: Writer[];
  readers: Reader[];
}

export interface LogSettings {
  segmentBytes: number;
  /** A pass joins only segments that closed within one such stretch of time. Default: any that fit together. */
  joinsWithinMs?: number;
  /** The roll time as stated; under keyed retention the simulator lowers it to the maximum lag. */
  segmentMs: number;
  segmentJitterMs: number;
  indexBytes: number;
  indexIntervalBytes: number;
  unlinkDelayMs: number;
  /** Records carry their arrival time, whatever the writer stamped. */
  arrivalTimestamps: boolean;
  /** Infinity where the policy ignores the bound. */
  ageBoundMs: number;
  /** Per partition. Infinity where the policy ignores the ceiling. */
  byteCeiling: number;
  /** Segments go once every reader is past them. */
  removeAcknowledged: boolean;
  /** That is done by the readers that purge, and not by the store. */
  purged?: true;
  keyed?: KeyedRetention;
  /** Tiered storage: the bounds on the local copy. The two above then bound remote plus not yet uploaded bytes. */
  tiering?: { localAgeBoundMs: number; localByteCeiling: number };
  /** In place of `tiering`: nothing more is uploaded, and what is remote already stays until the bounds take it. */
  remoteReadOnly?: true;
}

export interface KeyedRetention {
  schedule: PassSchedule;
  minLagMs: number;
  maxLagMs: number;
  tombstoneMs: number;
}

export type PassSchedule =
  | { kind: "dirty-ratio"; ratio: number }
  | { kind: "interval"; everyMs: number }
  /** The store decides, unseen: the result is a band from "just compacted" to "never compacted". */
  | { kind: "no-control" };

export interface Reader {
  name: string;
  /** For the whole stream. Infinity keeps up. */
  recordsPerSecond: number;
  /** When it first reads, from the oldest record then held. Under acknowledgement it holds nothing before that. */
  fromMs: number;
  outages: { fromMs: number; untilMs: number }[];
  /** How far behind it is at time zero, whatever came before. One that keeps up then stays that far behind. */
  lag?: { ms: number } | { records: number };
  purges?: true;
  /** Its peak lag and backlog count from then on, and not from time zero. */
  peaksFromMs?: number;
}

/** `stream` is an index into the scenario's streams. A missing `broker` or `partition` means all of them. */
export type Change = { atMs: number } & (
  | { kind: "settings"; stream: number; settings: LogSettings }
  | { kind: "cleaner-settings"; cleaner: CleanerSettings }
  | { kind: "cleaner"; running: boolean; broker?: number }
  | { kind: "uncleanable"; stream: number; partition?: number; uncleanable: boolean }
  | { kind: "transaction"; stream: number; partition?: number; open: boolean }
  | { kind: "uploads"; stream: number; partition?: number; stalled: boolean }
  /** While it is stuck, no rule and no pass removes anything there. */
  | { kind: "removal"; stream: number; partition?: number; stuck: boolean }
  /** Tombstones for a share of the keys that are live at `atMs`, spread over `overMs` (at least 1). */
  | { kind: "purge"; stream: number; share: number; overMs: number }
  /** Moves the log's start to the first record whose timestamp is at or after `beforeMs`. */
  | { kind: "delete-records"; stream: number; partition?: number; beforeMs: number }
  | Replacement
);

/** A stream's whole new layout: more partitions, and replicas that are added, moved or dropped. */
interface Replacement extends Layout {
  kind: "placement";
  stream: number;
  /**
   * Bytes into each broker, shared by the replicas that it is copying. An old replica goes once all the new ones of
   * its partition have caught up. Without it, a new replica is a whole copy at once.
   */
  throttle?: Speed;
  /** The brokers of the new partitions are not known, so a verdict must allow for any. */
  anywhere?: boolean;
}

export type Scope = "stream" | "cluster" | "broker" | "partition";

/** It must hold from `byMs` until `untilMs`. A missing `stream` means every stream. */
export type Target = { name: string; byMs: number; untilMs: number; stream?: number } & (
  | {
      kind: "size";
      /** With `shareOfDisk`, that of the smallest disk. The verdict has the limit of the disk that it is about. */
      limitBytes: number;
      /** For the broker scope: each disk that has a size is held to this share of it, not each broker to `limitBytes`. */
      shareOfDisk?: number;
      /** For the broker scope: each disk is held to `limitBytes`. */
      eachDisk?: boolean;
      scope: Scope;
      broker?: number;
      measure: "disk" | "log";
    }
  | { kind: "replay"; atLeastMs: number }
  | { kind: "keep-keys" }
  | { kind: "erase"; withinMs: number }
);

export type SizeTarget = Extract<Target, { kind: "size" }>;

/** For each stream, every set of settings that it has at some time. */
export function settingsOver({ streams, changes }: Pick<Scenario, "streams" | "changes">): LogSettings[][] {
  const all = streams.map(({ settings }) => [settings]);
  for (const change of changes) if (change.kind === "settings") all[change.stream].push(change.settings);
  return all;
}

/** The settings in force once the changes up to and at a moment have been made. */
export function settingsAt(
  { streams, changes }: Pick<Scenario, "streams" | "changes">,
  stream: number,
  atMs: number,
): LogSettings {
  const last = changes.findLast(
    (change) => change.kind === "settings" && change.stream === stream && change.atMs <= atMs,
  );
  return last?.kind === "settings" ? last.settings : streams[stream].settings;
}

/** The bounds on what a broker's own disk keeps. */
export function localBounds({ ageBoundMs, byteCeiling, tiering }: LogSettings): { boundMs: number; ceiling: number } {
  return { boundMs: tiering?.localAgeBoundMs ?? ageBoundMs, ceiling: tiering?.localByteCeiling ?? byteCeiling };
}

/** The one stream that a target measures, if it is not all of them. A broker or the cluster holds every stream. */
export function measuredStream(target: Target): number | undefined {
  return target.kind === "size" && (target.scope === "broker" || target.scope === "cluster")
    ? undefined
    : target.stream;
}

export function covers(target: Target, stream: number): boolean {
  return stream === (measuredStream(target) ?? stream);
}

/** A target's deadline and its end, as far as the run goes. */
export function withinRun({ durationMs }: Scenario, { byMs, untilMs }: Target): [byMs: number, untilMs: number] {
  return [clamp(byMs, 0, durationMs), clamp(untilMs, 0, durationMs)];
}

/** Whether a change is planned between the run's end and a target's. */
export function isStillToChange({ laterChanges }: Scenario, { untilMs }: Target): boolean {
  return laterChanges.some(({ atMs }) => atMs <= untilMs);
}

/** 0, the step, ... and the duration last. */
export function sampleTimes({ durationMs, sampleEveryMs }: Scenario): Float64Array {
  return Float64Array.from([...range(0, durationMs, sampleEveryMs), durationMs]);
}

const TICKS = 240;

/** Looks between falls of size. They time a crossing of the limit. */
export function tickTimes({ durationMs }: Scenario): number[] {
  return range(1, TICKS).map((tick) => Math.ceil((tick * durationMs) / TICKS));
}

export function hasRemoteCopy({ tiering, remoteReadOnly }: LogSettings): boolean {
  return tiering !== undefined || remoteReadOnly === true;
}

export function hasTraces({ streams }: Pick<Scenario, "streams">): boolean {
  return streams.some(({ writers }) => writers.some(({ kind }) => kind === "trace"));
}
