/**
 * Which records of a counted key space are still their key's latest at a horizon. The general form is survival by key
 * class, multiplied across the writers; where they all draw alike, a table of distinct keys gives the same sum at once.
 */
import { bisectRight } from "d3-array";
import { sortedDistinct } from "../../engine/numbers.js";
import { HOUR_MS } from "../../engine/time.js";
import type { KeyClasses } from "../../writers/key-classes.js";
import type { Cohort, KeySpace } from "../../writers/key-space.js";
import { type DistinctKeys, DistinctKeysTables } from "./distinct-keys.js";
import { Cycler, Drawer, keyUserOf } from "./key-users.js";

/** Where several writers are at work, a range is cut so that its oldest part is at most this much older than its newest. */
const AGE_RATIO = 4;

export class SharedKeys {
  readonly users: (Drawer | Cycler)[];
  readonly drawers: Drawer[];
  readonly cyclers: Cycler[];
  /** Where a writer starts or stops, latest first. */
  readonly edgesMs: Float64Array;
  private readonly tables = new Map<string, DistinctKeysTables>();

  constructor(
    readonly space: KeySpace,
    readonly classes: KeyClasses,
  ) {
    this.users = space.flows.map((_, writer) => keyUserOf(space, classes, writer));
    this.drawers = this.users.filter((user) => user instanceof Drawer);
    this.cyclers = this.users.filter((user) => user instanceof Cycler);
    const edges = space.flows.length > 1 ? space.flows.flatMap((flow) => [flow.writer.fromMs, flow.endMs]) : [];
    const opening = space.span.reachesBack && space.existingRanks < classes.count ? [space.span.fromMs] : [];
    this.edgesMs = sortedDistinct([...edges, ...opening].filter(Number.isFinite)).reverse();
  }

  distinctKeys({ shape, weights }: Drawer, counts: Float64Array): DistinctKeys {
    const tables = this.tables.get(shape) ?? new DistinctKeysTables(weights);
    this.tables.set(shape, tables);
    return tables.of(counts);
  }
}

/** One writer's records to one cohort's keys, or to those of them in the first `classLimit` classes. */
export class CountedSurvival {
  private readonly user: Drawer | Cycler;
  private readonly distinct: DistinctKeys[] = [];

  constructor(
    private readonly keys: SharedKeys,
    private readonly cohort: Cohort,
    private readonly writer: number,
    private readonly classLimit = cohort.counts.length,
  ) {
    this.user = keys.users[writer];
  }

  latest(fromMs: number, toMs: number, horizonMs: number): number {
    if (this.user instanceof Cycler) return this.cycled(this.user, fromMs, toMs, horizonMs);
    let latest = 0;
    let untilMs = toMs;
    const { edgesMs } = this.keys;
    for (let i = 0; i < edgesMs.length; i++) {
      if (edgesMs[i] >= untilMs || edgesMs[i] <= fromMs) continue;
      latest += this.drawn(this.user, edgesMs[i], untilMs, horizonMs);
      untilMs = edgesMs[i];
    }
    return latest + this.drawn(this.user, fromMs, untilMs, horizonMs);
  }

  /** A cycle's records die in order, so none survives from before its last lap. */
  earliestMs(horizonMs: number): number {
    const { user } = this;
    if (user instanceof Drawer) return Number.NEGATIVE_INFINITY;
    return user.records.timeAt(user.records.at(horizonMs) - user.countAt(horizonMs));
  }

  private drawn(drawer: Drawer, fromMs: number, toMs: number, horizonMs: number): number {
    const atFrom = drawer.exposure.at(fromMs);
    const atTo = drawer.exposure.at(toMs);
    const own = atTo - atFrom;
    if (own <= 0) return 0;
    let within = own;
    let after = drawer.exposure.at(horizonMs) - atTo;
    let alike = true;
    let joined = false;
    for (const other of this.keys.users) {
      if (other === drawer) continue;
      const curve = other instanceof Drawer ? other.exposure : other.records;
      const [start, end, horizon] = [curve.at(fromMs), curve.at(toMs), curve.at(horizonMs)];
      alike &&= horizon === start || (other instanceof Drawer && other.shape === drawer.shape);
      joined ||= end > start && other instanceof Drawer;
      within += end - start;
      after += horizon - end;
    }
    // The writers' shares of a range count as constant, which holds best for a short one.
    const cutMs = horizonMs - AGE_RATIO * Math.max(HOUR_MS, horizonMs - toMs);
    if (joined && cutMs > fromMs)
      return this.drawn(drawer, cutMs, toMs, horizonMs) + this.drawn(drawer, fromMs, cutMs, horizonMs);

    const opened = toMs > this.keys.space.span.fromMs;
    const inPlay = opened ? drawer.classesAtOpening : drawer.classesBeforeOpening;
    const tabled = alike ? Math.min(inPlay, this.classLimit) : 0;
    let latest = 0;
    if (alike) {
      this.distinct[tabled] ??= this.keys.distinctKeys(drawer, this.cohort.counts.subarray(0, tabled));
      latest = (Math.max(0, this.distinct[tabled](after + within) - this.distinct[tabled](after)) * own) / within;
    }
    const classEnd = opened ? this.classLimit : Math.min(inPlay, this.classLimit);
    return tabled < classEnd ? latest + this.drawnByClass(drawer, tabled, classEnd, fromMs, toMs, horizonMs) : latest;
  }

  private drawnByClass(
    drawer: Drawer,
    first: number,
    end: number,
    fromMs: number,
    toMs: number,
    horizonMs: number,
  ): number {
    const { drawers, cyclers } = this.keys;
    const { counts } = this.cohort;
    const { edges } = this.keys.classes;
    const exposures = (ms: number) => drawers.map(({ exposure }) => exposure.at(ms));
    const [atFrom, atTo, atHorizon] = [exposures(fromMs), exposures(toMs), exposures(horizonMs)];
    const cycling = cyclers.filter(({ records }) => records.at(horizonMs) > records.at(fromMs));
    let latest = 0;
    for (let c = first; c < end; c++) {
      if (counts[c] === 0 || drawer.weights[c] === 0) continue;
      const sweptMs = cycling.length > 0 ? lastSweptMs(cycling, (edges[c] + edges[c + 1]) / 2, horizonMs) : fromMs;
      if (sweptMs >= toMs) continue;
      let own = 0;
      let within = 0;
      let after = 0;
      let born = 0;
      for (let d = 0; d < drawers.length; d++) {
        const other = drawers[d];
        const birth = other.meanBirth(c, atHorizon[d]);
        const start = Math.max(birth, sweptMs > fromMs ? other.exposure.at(sweptMs) : atFrom[d]);
        const draws = other.weights[c] * (Math.max(birth, atTo[d]) - start);
        within += draws;
        after += other.weights[c] * (Math.max(birth, atHorizon[d]) - Math.max(birth, atTo[d]));
        if (other !== drawer) continue;
        own = draws;
        born = other.bornShare(c, atHorizon[d]);
      }
      if (own <= 0 || after > 40) continue;
      latest += counts[c] * born * (own / within) * Math.exp(-after) * (within > 40 ? 1 : -Math.expm1(-within));
    }
    return latest;
  }

  private cycled(cycler: Cycler, fromMs: number, toMs: number, horizonMs: number): number {
    const { users, drawers, cyclers, classes } = this.keys;
    const { records } = cycler;
    const count = cycler.countAt(horizonMs);
    const [first, end] = [Math.max(records.at(fromMs), records.at(horizonMs) - count), records.at(toMs)];
    const share = this.cohort.shares[this.writer];
    if (end <= first) return 0;
    if (users.length === 1 && this.classLimit === this.cohort.counts.length) return share * (end - first);

    // Of two cycles that write a key at the same moment, the later in the list counts as later.
    const place = cyclers.indexOf(cycler);
    const [earlier, later] = [cyclers.slice(0, place), cyclers.slice(place + 1)];
    const atHorizon = drawers.map(({ exposure }) => exposure.at(horizonMs));
    const wrap = first - Math.floor(first / count) * count;
    let latest = 0;
    for (let record = first, rank = wrap, c = bisectRight(classes.edges, wrap) - 1; record < end; c++) {
      if (rank >= count) [rank, c] = [0, 0];
      const keys = Math.min(classes.edges[c + 1] - rank, count - rank, end - record);
      const writtenMs = records.timeAt(record + keys / 2);
      const middle = rank + keys / 2;
      const sweptMs = Math.max(lastSweptMs(earlier, middle, horizonMs) - 1, lastSweptMs(later, middle, horizonMs) + 1);
      if (c < this.classLimit && sweptMs <= writtenMs) {
        let draws = 0;
        for (const [d, { exposure, weights }] of drawers.entries())
          draws +=
            weights[c] *
            Math.max(0, atHorizon[d] - Math.max(exposure.at(writtenMs), drawers[d].meanBirth(c, atHorizon[d])));
        latest += keys * Math.exp(-draws);
      }
      record = keys === end - record ? end : record + keys;
      rank = Math.min(count, classes.edges[c + 1]);
    }
    return share * latest;
  }
}

function lastSweptMs(cyclers: Cycler[], rank: number, horizonMs: number): number {
  let sweptMs = Number.NEGATIVE_INFINITY;
  for (const cycler of cyclers) sweptMs = Math.max(sweptMs, cycler.lastWriteMs(rank, horizonMs));
  return sweptMs;
}
