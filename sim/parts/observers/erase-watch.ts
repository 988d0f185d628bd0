import { max } from "d3-array";
import type { Log } from "../../log/log.js";
import type { CauseCode } from "../../model/result.js";
import { agedOutMs, supersededMs } from "../../rules/bounds.js";
import type { Replica } from "../replica.js";
import { delayMs, earliestStaleMs, longestLullMs, lullMs } from "./delays.js";
import type { Prospects } from "./prospects.js";
import { Watch } from "./watch.js";

const NEVER = Number.POSITIVE_INFINITY;
/** A wait grows as its partition's writes fall, and by whole segments and passes up to so many times that. */
const MOST_STRETCH = 4;

interface Lingering {
  valueSinceMs: number;
  keySinceMs: number;
  /** With bad luck: since when a value has been superseded, and how much later the removal comes. */
  earliestMs: number;
  laterMs: number;
}

/** No superseded or deleted value may stay readable, on any replica, for longer than the limit. */
export class EraseWatch extends Watch<"erase"> {
  /** As found before the removal that is under way. A value counts as readable until its pass ends. */
  private readonly lingering = new Map<Log, Lingering>();
  private longestSinceSample = 0;

  constructor(...watched: ConstructorParameters<typeof Watch<"erase">>) {
    super(...watched);
    const beforeRemoval = (replica: Replica) => this.see(replica, true);
    const afterRemoval = (replica: Replica) => replica.log.pass && this.see(replica);
    for (const { observers } of this.streams) observers.add({ beforeRemoval, afterRemoval });
  }

  sample() {
    const value = max(this.replicas, ({ log }) => this.ageOf(this.staleSinceMs(log))) ?? 0;
    const worst = Math.max(value, this.longestSinceSample);
    this.longestSinceSample = 0;
    return { value, worst };
  }

  protected look() {
    const value = max(this.replicas, (replica) => this.see(replica)) ?? 0;
    return { value, outside: value > this.target.withinMs };
  }

  protected bounded(replica: Replica, prospects: Prospects) {
    const { log } = replica;
    const { supersedes, pace, blocked } = prospects.of(replica);
    const { passMs, cutMs } = prospects.waits(replica);
    // A segment closes only when a write arrives.
    const quietMs = () => Math.max(longestLullMs(log), longestLullMs(log, replica.stream.horizonMs - 1));
    const dueMs = replica.stalled || pace.bytesPerMs === 0 ? NEVER : supersededMs(log.settings);
    const byPassMs = dueMs < NEVER ? dueMs + quietMs() : NEVER;
    const byAgeMs = agedOutMs(log.settings, log.stream.cluster) + lullMs(log);
    const promisedMs = blocked ? NEVER : Math.min(byAgeMs + cutMs, byPassMs + passMs) + pace.aheadMs;
    const guaranteed = promisedMs <= this.target.withinMs || (!supersedes && this.ageOf(this.staleSinceMs(log)) === 0);
    return { guaranteed, strain: guaranteed ? 0 : this.seenStrain };
  }

  protected override get seenStrain(): number {
    const { likely, worst } = this.reading;
    return (MOST_STRETCH * Math.max(likely || 0, worst?.value ?? 0)) / this.target.withinMs;
  }

  private staleSinceMs(log: Log): number {
    return (log.pass && this.lingering.get(log))?.valueSinceMs ?? log.census.staleSinceMs();
  }

  private find(replica: Replica, isRemoval: boolean): Lingering {
    const { log } = replica;
    const { census, clock } = log;
    const known = log.pass && this.lingering.get(log);
    if (known) return known;
    const byChance = this.byChance && clock.now >= 0;
    const valueSinceMs = census.staleSinceMs();
    const found = {
      valueSinceMs,
      keySinceMs: census.oldestTombstoneMs(),
      earliestMs: byChance ? earliestStaleMs(replica, valueSinceMs) : valueSinceMs,
      laterMs: byChance && isRemoval ? delayMs(replica) : 0,
    };
    this.lingering.set(log, found);
    return found;
  }

  private ageOf(sinceMs: number): number {
    return Math.max(0, Math.round(this.clock.now - sinceMs));
  }

  private see(replica: Replica, isRemoval = false): number {
    const { valueSinceMs, keySinceMs, earliestMs, laterMs } = this.find(replica, isRemoval);
    const { clock, reading, judging, target } = this;
    const ageMs = this.ageOf(valueSinceMs);
    if (clock.now < 0) return ageMs;
    if (judging) reading.keyErasureMs = Math.max(reading.keyErasureMs, this.ageOf(keySinceMs));
    if (judging && ageMs > (reading.worst?.value ?? -1))
      this.noteWorst(replica, ageMs, causeOfWait(replica, valueSinceMs, ageMs));
    const earlyMs = this.ageOf(earliestMs);
    // A removal from before the deadline could have come after it.
    if (judging || (clock.now <= target.byMs && clock.now + laterMs > target.byMs))
      reading.likely = Math.max(reading.likely || 0, earlyMs && earlyMs + laterMs);
    this.longestSinceSample = Math.max(this.longestSinceSample, ageMs);
    if (ageMs > target.withinMs) this.noteBreach(valueSinceMs + target.withinMs, clock.now);
    return ageMs;
  }
}

/** The longest of the stages that a superseded value waits through. */
function causeOfWait({ log, stalled, family }: Replica, sinceMs: number, ageMs: number): CauseCode {
  const { settings, dirty, clock, pass } = log;
  const { keyed } = settings;
  if (family.stuck) return "removal-stuck";
  if (!keyed) return Number.isFinite(settings.ageBoundMs) ? "within-age-bound" : "no-removal-rule";
  if (stalled) return "cleaner-stopped";
  if (keyed.schedule.kind !== "dirty-ratio") return "pass-not-scheduled";
  if (2 * keyed.minLagMs >= ageMs) return "min-compaction-lag";
  const { next, lastAppendMs } = dirty.first;
  const closedMs = next && lastAppendMs >= sinceMs ? lastAppendMs : clock.now;
  const inActiveMs = next?.next && lastAppendMs < sinceMs ? 0 : closedMs - sinceMs;
  if (2 * inActiveMs >= ageMs) return "active-segment";
  return keyed.maxLagMs < ageMs / 2 || (pass && 2 * (clock.now - pass.startMs) >= ageMs)
    ? "pass-behind"
    : "below-dirty-ratio";
}
