/** The two ways in which a writer goes over counted keys: by random draws, or round and round. */
import { Curve } from "../engine/curve.js";
import type { Flow } from "../writers/flow.js";
import type { KeyClasses } from "../writers/key-classes.js";
import type { KeySpace } from "../writers/key-space.js";
import { keyCountAt } from "../writers/popularity.js";

/** A writer that draws keys independently. A key of weight w is written w times for each unit of exposure. */
export class Drawer {
  readonly weights: Float64Array;
  readonly exposure: Curve;
  /** Drawers with the same shape write all classes in the same proportions. */
  readonly shape: string;
  /** The classes below these are in play all through the existing data, and from the opening on. */
  readonly classesBeforeOpening: number;
  readonly classesAtOpening: number;
  /** The exposure over which the keys of each class come into play. */
  readonly bornFrom: Float64Array;
  readonly bornUntil: Float64Array;

  constructor(space: KeySpace, classes: KeyClasses, writer: number) {
    const { keys, popularity, weights } = classes.writers[writer];
    const { records } = space.flows[writer];
    const openMs = space.span.fromMs;
    const massAt = (ms: number) => popularity.mass(space.keysInPlay(writer, ms));
    this.weights = weights;
    this.shape = JSON.stringify({ ...keys, existing: 0 });
    this.classesBeforeOpening = classes.classesBelow(space.keysInPlay(writer, openMs - 1));
    this.classesAtOpening = classes.classesBelow(space.keysInPlay(writer, openMs));

    const { times } = records.knots;
    const slopeBefore = records.slopeBefore / massAt(openMs - 1);
    let total = 0;
    const grown = (ms: number, knot: number) => {
      if (knot > 0) total += (records.at(ms) - records.at(times[knot - 1])) / massAt((times[knot - 1] + ms) / 2);
      return total;
    };
    this.exposure =
      keys.growthPerMs > 0 || times[0] < openMs
        ? Curve.through(records.knots, grown, slopeBefore)
        : records.scaled(1 / massAt(openMs), slopeBefore);

    const born = (rank: number, c: number) => {
      if (c < this.classesBeforeOpening) return Number.NEGATIVE_INFINITY;
      const added = c >= this.classesAtOpening && keys.growthPerMs > 0;
      return this.exposure.at(added ? Math.max(openMs, Math.log(rank / keys.count) / keys.growthPerMs) : openMs);
    };
    this.bornFrom = classes.edges.subarray(0, -1).map(born);
    this.bornUntil = classes.edges.subarray(1).map(born);
  }

  /** The share of a class that is in play at an exposure. */
  bornShare(c: number, exposure: number): number {
    if (exposure >= this.bornUntil[c]) return 1;
    return exposure <= this.bornFrom[c] ? 0 : (exposure - this.bornFrom[c]) / (this.bornUntil[c] - this.bornFrom[c]);
  }

  /** The exposure at which those keys came into play, on average. */
  meanBirth(c: number, exposure: number): number {
    return Math.max(this.bornFrom[c], (this.bornFrom[c] + Math.min(exposure, this.bornUntil[c])) / 2);
  }
}

/** A writer that goes through its keys in order. Its record number, modulo the count, is the rank that it writes. */
export class Cycler {
  readonly records: Curve;
  private readonly firstRecord: number;
  private last = { ms: Number.NaN, count: 0, written: 0 };

  constructor(
    flow: Flow,
    readonly countAt: (ms: number) => number,
  ) {
    this.records = flow.records;
    this.firstRecord = flow.records.at(Number.NEGATIVE_INFINITY);
  }

  /** When it last wrote a rank, as of a time; -Infinity if it has not. */
  lastWriteMs(rank: number, ms: number): number {
    if (this.last.ms !== ms) this.last = { ms, count: this.countAt(ms), written: this.records.at(ms) };
    const { count, written } = this.last;
    const record = rank + Math.floor((written - rank) / count) * count;
    return rank >= count || record < this.firstRecord ? Number.NEGATIVE_INFINITY : this.records.timeAt(record);
  }
}

export function keyUserOf(space: KeySpace, classes: KeyClasses, writer: number): Drawer | Cycler {
  const { keys } = classes.writers[writer];
  if (keys.pattern !== "cycle") return new Drawer(space, classes, writer);
  return new Cycler(space.flows[writer], (ms) => keyCountAt(keys, Math.max(ms, space.span.fromMs)));
}

export function lastSweptMs(cyclers: Cycler[], rank: number, horizonMs: number): number {
  let sweptMs = Number.NEGATIVE_INFINITY;
  for (const cycler of cyclers) sweptMs = Math.max(sweptMs, cycler.lastWriteMs(rank, horizonMs));
  return sweptMs;
}

/** The writers of a counted key space. */
export interface KeyUsers {
  readonly space: KeySpace;
  readonly classes: KeyClasses;
  readonly users: (Drawer | Cycler)[];
  readonly drawers: Drawer[];
  readonly cyclers: Cycler[];
  /** Where a writer starts or stops, latest first. */
  readonly edgesMs: Float64Array;
}
