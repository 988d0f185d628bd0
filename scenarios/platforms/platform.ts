/** What a platform is: a table of names, defaults and limits over the one log model. */
import type { Knob, Knobs, KnobValue, Limits, Values } from "./knobs.js";

export const LEVELS = ["stream", "broker"] as const;
export type Level = (typeof LEVELS)[number];

export interface Setting extends Values {
  name: string;
  knob: Knob;
  level: Level;
  /** It cannot be changed from the default. */
  fixed?: boolean;
  /** Why this version has no such setting. It is then fixed too. */
  absent?: string;
  /** The platform shows "no limit" for it where it has no effect, and takes that only there. */
  unlimitedIfIdle?: true;
  /** Narrower limits, for a stream that is tiered. */
  ifTiered?: Limits;
}

/** Settings by name, in the platform's own units, as a scenario's `config` takes them. */
export type Config = Record<string, KnobValue>;

export interface Platform {
  name: string;
  title: string;
  /** Kafka's, where the scenario states it. */
  version?: string;
  /** Whether the model was measured against the real thing. */
  evidence: "measured" | "documentation";
  /** How it offers each rule. A rule that is absent is not offered. */
  offers: { keyed?: string; age: string; bytes?: string; ack?: string; tiering?: string };
  /** The settings that bear on size. Of several for one knob, the first that is set wins. */
  settings: Setting[];
  /** Real settings are accepted whether or not they bear on size. */
  otherNames: Record<Level, { names: string[]; families?: RegExp }>;
  defaults: Knobs;
  /** Defaults that the vendor does not publish, with what to check. A target that rests on one is in doubt. */
  unconfirmedDefaults?: Partial<Record<Knob, string>>;
  /** Settings whose defaults are not published, but have a worse end: a target is in doubt if it fails there. */
  guessedDefaults?: string[];
  /** Where no layout is published, thin slices of time stand in for segments. */
  sliced?: boolean;
  formatOverhead: boolean;
  /** The replica count, where it cannot be chosen. */
  replicas?: number;
  /** The service decides where replicas are, so they cannot be moved. */
  placesReplicas?: boolean;
  policyChanges?: "never" | "through-compact";
  /** A local bound must be below the total one, and tiering that was turned off stays off. */
  strictTiering?: boolean;
  /** It has no tiering on a broker with several log directories. */
  tiersOneDirOnly?: boolean;
  /** Why a change of a broker's setting may be refused, though topics have the same setting. */
  brokerChangesDoubt?: string;
  /** Its passes need not come when Kafka's would, so erasure can count only on a bound or a maximum lag. */
  closedCleaner?: true;
  /** The changes to a stream that it lacks, each with what it does instead. */
  lacksChanges?: { partitions?: string; deleteRecordsBefore?: string };
  /** What a user should know about every run on it, or about every run that compacts. */
  caveat?: string;
  keyedCaveat?: string;
  /** The options that point Kafka's own tools at it, if it takes those. */
  connection?: string;
  /** Its `command` is only a comment that says what to do. */
  noCommands?: true;
  /** The shell command that applies settings to a stream. */
  command(stream: string, config: Config, context: { lowersAgeBound: boolean }): string;
}
