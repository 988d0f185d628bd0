/** What the studies give. Each is plain data, and its sentences are ready to print. */
import type { ScenarioFields } from "../scenarios/format/schema.js";
import type { Outcome, RunResult, Status, Verdict, Where } from "../sim/model/result.js";
import type { Scenario } from "../sim/model/scenario.js";

/** `run`: one simulation, with every range at its worse end. */
export interface RunStudy extends RunResult {
  /** What was run, so that a page can run it again. */
  source: RunSource;
  /** With `runs`: how the result spreads over the ranges. */
  uncertainty?: Uncertainty;
  /** With planned changes of settings, or `apply`. */
  harm?: Harm[];
  /** With `apply`. */
  gate?: Gate;
}

/** A scenario as it would be written, with all that a study changed in it. */
export interface RunSource {
  data: Record<string, unknown>;
  /** The text of each file that it names, by path. */
  files: Record<string, string>;
  /** The paths of its traces, which are not among them: a trace is large, and holds the keys of real records. */
  traces: string[];
}

export interface Gate {
  applied: AppliedChange[];
  /** Why the change may not go ahead. It passes if there is nothing here. */
  blocks: string[];
  /** What stays as it is though a file seems to change it, and the breaches that do not count against it. */
  notes: string[];
}

export interface AppliedChange {
  /** Null for the brokers. */
  stream: string | null;
  /** A setting's name, `partitions` or `replicas`. */
  setting: string;
  /** As a person would type them. */
  from: string;
  to: string;
  /** The file does not set it, so it goes back to its default. */
  removed: boolean;
  file: string;
}

/** How one stream is worse off over the horizon than under today's settings. */
export interface Harm {
  stream: string;
  compactedToday: boolean;
  /** On the worst partition. One that nothing bounds is the log's age at the horizon. */
  replayWindowMs: { from: number; to: number };
  /** Of one copy, beyond those that today's settings lose. Less than 1 is the chance of losing one. */
  lostKeys: number;
  /** Those that miss more records than today. */
  readers: { name: string; missedRecords: number; missesToday: boolean }[];
}

/** Something that a change takes, and may not unless an option allows it. */
export interface Block {
  stream: string;
  /** Such as "makes billing miss 3 million records of orders". */
  text: string;
  /** Absent for what nothing allows. */
  option?: string;
}

/** In the platform's own names and units, and as a person would type them. A `stream` of null is all brokers. */
export interface SettingChange {
  stream: string | null;
  setting: string;
  from: Settings[string];
  to: Settings[string];
  fromText: string;
  toText: string;
}

/** `from` and `to` are brokers' ids, which are the same for a move between directories. */
export interface ReplicaMove {
  stream: string;
  partition: number;
  from: number;
  to: number;
  fromDir?: string;
  toDir?: string;
}

/** `plan`: the least harmful changes that meet every target. */
export interface PlanStudy {
  /** The scenario's name. */
  name: string;
  /** Why there is no plan, if there is none. */
  obstacle?: Obstacle;
  /** `freedBytes` are on the fullest disk. What one stream's settings free together stands with the first of them. */
  changes: (SettingChange & { freedBytes: number | null; needsRestart: boolean })[];
  moves: (ReplicaMove & { bytes: number; freedBytes: number })[];
  fullest?: Where;
  /** When the moves start, and their throttle. */
  copying?: { atMs: number; bytesPerSecond: number };
  /** A throttle at which moves alone would do, where the given one is too low for that. */
  fasterThrottle?: number;
  /** The same for the scenario's own moves, as a multiple of their throttle. */
  fasterPlannedMoves?: number;
  /** From then on, the streams that it cuts can have today's settings again. */
  restorableMs?: number;
  /** The run's verdicts, but for the first hour of a disk that is too full at the start. */
  onceActed?: Verdict[];
  /** The faults that it counts on being ended by hand. */
  mends?: Mend[];
  /** The scenario's own planned changes that the plan counts on. Only a stream's plain settings have a command. */
  planned: { atMs: number; text: string; changes: SettingChange[]; command: string | null }[];
  /** It leaves out or replaces some of them. */
  dropsPlanned?: boolean;
  /** The disk for each broker that would do with no change, and the targets that no disk helps. */
  diskInstead: { bytes: number; unhelped: string[] };
  /** The scenario with the changes in it, as YAML. */
  scenarioText?: string;
  /** The run of that or, with no plan, of the scenario as it is. */
  result: RunStudy;
  /** What the scripts need to put the settings back. */
  today: { scenario: Scenario; fields: ScenarioFields };
}

export interface Obstacle {
  /** In the nearest try. */
  verdict: Verdict;
  place?: { where?: Where; bytes: number; limitBytes: number };
  /** The largest there, and why each is not smaller. */
  streams: { name: string; bytes: number; why: "internal" | "kept" | "compacted" | "unbounded" | "bounded" }[];
  /** The targets on replay that would fail if those were cut further. */
  conflicts?: string[];
  /** What would work, if more were allowed. */
  ifAllowed?: { changes: string; blocks: Block[] };
}

/** Settings in the platform's own names and units, as they would be applied. */
export type Settings = Record<string, string | number | boolean>;

/** What one stream's rules promise, whatever is written. */
export interface Guarantee {
  stream: string;
  /** Such as "the latest value of every key". */
  survives: string;
  /** What is sure to be gone, and by when. */
  gone: string;
}

export interface Comparison {
  /** The scenario's name. */
  name: string;
  /** The streams whose rules differ from row to row. A row's costs are those of these streams. */
  streams: string[];
  /** At least one is offered. */
  rules: ComparedRule[];
  /** The least harmful row that meets every target, and crosses no guard. */
  recommended: string | null;
  /** What belongs under the table, such as why a rule of the automatic set is missing. */
  notes: string[];
}

export type ComparedRule = {
  /** A SPEC such as `keyed+age=3d`, an alternative's name, `as-is` (no planned change of rules) or `as-planned`. */
  rule: string;
} & (
  | {
      offered: true;
      result: RunStudy;
      guarantees: Guarantee[];
      /** What keeps it from being recommended, whatever its verdict. */
      blocks: Block[];
      /** For a row that the search of `plan` found. */
      found?: { changes: SettingChange[]; moves: ReplicaMove[]; mends: Mend[] };
    }
  /** `reason` says what the platform offers instead. */
  | { offered: false; reason: string }
);

export interface Solution {
  /** What was solved for: a setting in the platform's own name, `diskPerBroker`, or `at` (the latest moment). */
  setting: string;
  /** The streams that the answer is for. Empty for `diskPerBroker`. */
  streams: string[];
  /** In the platform's own unit; bytes for `diskPerBroker`, ms from time zero for `at`. Null if no value works. */
  value: number | null;
  /** The value as a person would type it in a scenario, such as `36h`. */
  valueText: string | null;
  /** Every setting that must change. */
  settings: Settings;
  /** Each stream before and after. */
  changes: SettingChange[];
  /** When they must be in force, from time zero. */
  atMs: number;
  /** Ready to paste, one command a line. Null if no value works, or if there is nothing to set. */
  command: string | null;
  /** The answer; or why no value works, and what would. The first sentence is the headline. */
  explanation: string[];
  /** Live keys that the answer loses, of one copy. */
  lostKeys: number;
  /** The run at the value or, if none works, at the best try, with its harm. */
  result: RunStudy;
}

export interface Sweep {
  name: string;
  /** The varied paths, in the order given. */
  paths: string[];
  /** The whole grid; the last path varies fastest. */
  points: SweepPoint[];
}

export interface SweepPoint extends Omit<Outcome, "scenario">, Pick<RunStudy, "harm"> {
  /** One for each path, as given. */
  values: string[];
}

export interface Percentiles<Value = number> {
  p5: Value;
  p50: Value;
  p95: Value;
}

/** Runs with each range drawn evenly between its ends, and each with a seed of its own. */
export interface Uncertainty {
  runs: number;
  /** In the order of the scenario's targets. */
  targets: TargetSpread[];
  /** Disk bytes at the samples of the plain run, in the order of the scenario's streams. */
  streamDiskBytes: Percentiles<Float64Array>[];
  /** With the bytes that the scenario leaves out. */
  clusterDiskBytes: Percentiles<Float64Array>;
  /** The ranges, the one that matters most first. Empty if only the seed varies. */
  inputs: InputInfluence[];
}

export interface TargetSpread {
  name: string;
  /** The share of runs that gave `met`. */
  metShare: number;
  /** How many runs gave each status. */
  statuses: Record<Status, number>;
  /** The worst figure from the deadline on, in the verdict's unit. */
  worst: Percentiles;
  /** The target's measure at the samples of the plain run. */
  band: Percentiles<Float64Array>;
}

export interface InputInfluence {
  path: string;
  /**
   * The rank correlation, from -1 to 1, between the input and how near the run came to failing its tightest target
   * (without a target, its peak disk). Positive means that more of it is worse.
   */
  correlation: number;
}

/** A fault to end. With no stream it is the brokers'. */
export interface Mend {
  fault: "cleaner" | "transaction" | "uploads" | "removal";
  stream?: string;
}
