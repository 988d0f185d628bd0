/**
 * Which of a writer's random draws are still their key's latest at a horizon. The general form is survival by key
 * class, multiplied across the writers; where they all draw alike, a table of distinct keys gives the same sum at once.
 */
import { HOUR_MS } from "../engine/time.js";
import type { Cohort } from "../writers/key-space.js";
import type { ClassChances } from "./class-chances.js";
import type { DistinctKeys } from "./distinct-keys.js";
import { Drawer, type KeyUsers } from "./key-users.js";
import type { Survival } from "./lane.js";

/** Where several writers are at work, a range is cut so that its oldest part is at most this much older than its newest. */
const AGE_RATIO = 4;

/** One writer's records to one cohort's keys, or to those of them in the first `classLimit` classes. */
export class DrawnSurvival implements Survival {
  private readonly distinct: DistinctKeys[] = [];
  private horizonMs = Number.NaN;
  private atHorizon = Number.NaN;
  private fromMs = Number.NaN;
  private atFrom = Number.NaN;

  constructor(
    private readonly keys: KeyUsers,
    private readonly cohort: Cohort,
    private readonly drawer: Drawer,
    private readonly chances: ClassChances,
    private readonly classLimit: number,
    /** The table for its keys of the first so many classes. */
    private readonly distinctKeys: (classes: number) => DistinctKeys,
  ) {}

  latest(fromMs: number, toMs: number, horizonMs: number): number {
    let latest = 0;
    let untilMs = toMs;
    const { edgesMs } = this.keys;
    for (let i = 0; i < edgesMs.length; i++) {
      if (edgesMs[i] >= untilMs || edgesMs[i] <= fromMs) continue;
      latest += this.drawn(edgesMs[i], untilMs, horizonMs);
      untilMs = edgesMs[i];
    }
    return latest + this.drawn(fromMs, untilMs, horizonMs);
  }

  /** A pass asks about many ranges at one horizon. */
  private exposureAt(horizonMs: number): number {
    if (horizonMs !== this.horizonMs) this.atHorizon = this.drawer.exposure.at(horizonMs);
    this.horizonMs = horizonMs;
    return this.atHorizon;
  }

  private drawn(fromMs: number, toMs: number, horizonMs: number): number {
    const { drawer } = this;
    const atHorizon = this.exposureAt(horizonMs);
    // A range is taken in pieces from the newest on, so each ends where the one before began.
    const atTo = toMs === horizonMs ? atHorizon : toMs === this.fromMs ? this.atFrom : drawer.exposure.at(toMs);
    const atFrom = drawer.exposure.at(fromMs);
    this.fromMs = fromMs;
    this.atFrom = atFrom;
    const own = atTo - atFrom;
    if (own <= 0) return 0;
    let within = own;
    let after = atHorizon - atTo;
    let alike = true;
    let joined = false;
    const { users } = this.keys;
    for (let i = 0; i < users.length; i++) {
      const other = users[i];
      if (other === drawer) continue;
      const curve = other instanceof Drawer ? other.exposure : other.records;
      const start = curve.at(fromMs);
      const end = curve.at(toMs);
      const horizon = curve.at(horizonMs);
      alike &&= horizon === start || (other instanceof Drawer && other.shape === drawer.shape);
      joined ||= end > start && other instanceof Drawer;
      within += end - start;
      after += horizon - end;
    }
    // The writers' shares of a range count as constant, which holds best for a short one.
    const cutMs = horizonMs - AGE_RATIO * Math.max(HOUR_MS, horizonMs - toMs);
    if (joined && cutMs > fromMs) return this.drawn(cutMs, toMs, horizonMs) + this.drawn(fromMs, cutMs, horizonMs);

    const opened = toMs > this.keys.space.span.fromMs;
    const inPlay = opened ? drawer.classesAtOpening : drawer.classesBeforeOpening;
    const tabled = alike ? Math.min(inPlay, this.classLimit) : 0;
    let latest = 0;
    if (alike) {
      this.distinct[tabled] ??= this.distinctKeys(tabled);
      latest = (Math.max(0, this.distinct[tabled](after + within) - this.distinct[tabled](after)) * own) / within;
    }
    const classEnd = opened ? this.classLimit : Math.min(inPlay, this.classLimit);
    if (tabled >= classEnd) return latest;
    const { counts } = this.cohort;
    const chances = this.chances.between(tabled, fromMs, toMs, horizonMs);
    for (let c = tabled; c < classEnd; c++) latest += counts[c] * chances[c - tabled];
    return latest;
  }
}
