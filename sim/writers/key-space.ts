import { max, maxIndex, sum } from "d3-array";
import type { Random } from "../engine/random.js";
import type { Flow } from "./flow.js";
import { KeyClasses } from "./key-classes.js";
import { type Epoch, KeyPlacement } from "./key-placement.js";
import { keyCountAt } from "./popularity.js";
import { recordsCurve, type Span } from "./rate.js";

/** The keys of one space that are on one partition for one stretch of time. */
export interface Cohort {
  space: KeySpace;
  partition: number;
  fromMs: number;
  untilMs: number;
  /** How many keys of each class it has; empty where keys are not counted. */
  counts: Float64Array;
  /** For each of the space's flows, the share of its records that go to these keys. */
  shares: number[];
}

/** The writers that share a set of keys, and where those keys live. */
export class KeySpace {
  /** Absent for `fresh`, `lifecycle` and `none`, whose writers have a space to themselves. */
  readonly classes?: KeyClasses;
  readonly placement: KeyPlacement;
  readonly cohorts: Cohort[];
  /** As stated by any of the writers, less what a stated size is laid out without. */
  readonly existing?: number;
  readonly keyed: boolean;

  constructor(
    readonly flows: Flow[],
    readonly span: Span,
    epochs: Epoch[],
    weights: number[] | undefined,
    drift: number,
    random: Random,
  ) {
    const patterns = flows.map((flow) => flow.writer.keys);
    const counted = patterns.filter((keys) => "count" in keys);
    const busiest = maxIndex(flows, (flow) => flow.bytes.total);
    const classes =
      counted.length > 0
        ? new KeyClasses(
            counted,
            flows.map(({ records }) => records.total),
            span,
            busiest,
          )
        : undefined;
    this.classes = classes;
    this.keyed = patterns[0].pattern !== "none";
    const swung = span.reachesBack ? keysFromSwings(flows[0]) : 0;
    this.existing = max(patterns, (keys) => keys.existing && Math.max(0, Math.round(keys.existing - swung)));
    this.placement = new KeyPlacement(epochs, weights, classes, drift, random);
    this.cohorts = this.placement.stays().map(({ partition, fromEpoch, untilEpoch, share, headKeys }) => {
      const counts = classes?.countsOf(share, this.placement.headCount, headKeys) ?? new Float64Array(0);
      const shares = flows.map((_, writer) => classes?.writeShare(writer, counts) ?? share);
      const untilMs = epochs[untilEpoch]?.fromMs ?? Number.POSITIVE_INFINITY;
      return { space: this, partition, fromMs: epochs[fromEpoch].fromMs, untilMs, counts, shares };
    });
  }

  /** The ranks below this are the ones that an existing log can hold. */
  get existingRanks(): number {
    const { existing, span } = this;
    const count = this.classes?.count ?? 0;
    return span.reachesBack && !span.loaded ? Math.max(existing ?? 0, count) : (existing ?? count);
  }

  /** How many of those it does hold: its share of the stated number, or else all. */
  heldKeysIn(cohort: Cohort): number {
    const { existingRanks, existing = existingRanks } = this;
    return existing && this.existingKeysIn(cohort) * (existing / existingRanks);
  }

  existingKeysIn(cohort: Cohort): number {
    if (!this.classes) return this.existingRanks * cohort.shares[0];
    return sum(cohort.counts.subarray(0, this.classes.classesBelow(this.existingRanks)));
  }

  /** How many keys a writer chooses among. What a log already holds was written to keys that it already has. */
  keysInPlay(writer: number, ms: number): number {
    if (!this.classes) return 0;
    const count = keyCountAt(this.classes.writers[writer].keys, Math.max(ms, this.span.fromMs));
    return ms < this.span.fromMs ? Math.min(count, this.existingRanks || count) : count;
  }
}

/** How many more short-lived keys are under way at time zero than steady writes would leave. Those are not dormant. */
function keysFromSwings({ writer, births }: Flow): number {
  const { keys } = writer;
  if (keys.pattern !== "lifecycle" || !births) return 0;
  const lately = recordsCurve(writer, { fromMs: -keys.lifetimeMs, untilMs: 0, reachesBack: false });
  return lately.total / (keys.writes + keys.deleted) - (births.at(0) - births.at(-keys.lifetimeMs));
}
