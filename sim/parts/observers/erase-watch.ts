import { max } from "d3-array";
import { DAY_MS } from "../../engine/time.js";
import type { Log } from "../../log/log.js";
import type { CauseCode } from "../../model/result.js";
import type { SyntheticWriter } from "../../model/writer.js";
import { agedOutMs, supersededMs } from "../../rules/bounds.js";
import { rollTimeMs } from "../../rules/rolling.js";
import { baseRatePerMs } from "../../writers/rate.js";
import type { Replica } from "../replica.js";
import { lumpBytes } from "./lumps.js";
import type { Prospects } from "./prospects.js";
import { DEVIATIONS, Watch } from "./watch.js";

/** The forecast's passes can come this share of their interval later than it says. */
const PASS_ERROR = 0.05;
/** A partition can go without a write for as long as so many batches take to come. */
const LULL_BATCHES = 4;
const NEVER = Number.POSITIVE_INFINITY;

interface Lingering {
  valueSinceMs: number;
  keySinceMs: number;
}

/** No superseded or deleted value may stay readable, on any replica, for longer than the limit. */
export class EraseWatch extends Watch<"erase"> {
  /** As found before the removal that is under way. A value counts as readable until its pass ends. */
  private readonly lingering = new Map<Log, Lingering>();
  private longestSinceSample = 0;

  constructor(...watched: ConstructorParameters<typeof Watch<"erase">>) {
    super(...watched);
    const beforeRemoval = (replica: Replica) => this.see(replica);
    const afterRemoval = (replica: Replica) => replica.log.pass && this.see(replica);
    for (const { observers } of this.streams) observers.add({ beforeRemoval, afterRemoval });
  }

  sample() {
    const value = max(this.replicas, ({ log }) => this.ageOf(this.find(log).valueSinceMs)) ?? 0;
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
    const waitMs = prospects.passWaitMs(replica) + lullMs(replica);
    // A segment closes only when a write arrives.
    const byPassMs = replica.stalled || pace.bytesPerMs === 0 ? NEVER : supersededMs(log.settings);
    const promisedMs = blocked ? NEVER : Math.min(agedOutMs(log.settings, log.stream.cluster), byPassMs) + waitMs;
    const guaranteed =
      promisedMs <= this.target.withinMs || (!supersedes && this.ageOf(this.find(log).valueSinceMs) === 0);
    return { guaranteed, strain: guaranteed ? 0 : NEVER };
  }

  /** Its segment, or the one that makes a pass due, can close as much later as one takes to fill at the slowest. */
  private likelyMs(replica: Replica, ageMs: number): number {
    const { settings, stream } = replica.log;
    if (!this.byChance || ageMs === 0) return ageMs;
    const { keyed, segmentBytes, byteCeiling } = settings;
    const { cluster } = stream;
    const spanMs = Math.min(rollTimeMs(settings), slowestMs(replica, segmentBytes));
    const agedMs = agedOutMs(settings, cluster, spanMs);
    const crowdedMs = keyed ? NEVER : slowestMs(replica, byteCeiling + segmentBytes) + cluster.checkEveryMs;
    const boundMs = Math.min(agedMs, crowdedMs, replica.stalled ? NEVER : supersededMs(settings));
    const leastMs = ageMs * (1 + (keyed ? PASS_ERROR : 0));
    // Without passes, one value that is superseded early waits as long as the bounds let it.
    const laterMs = leastMs + Math.min(ageMs, keyed || boundMs === NEVER ? spanMs : NEVER);
    return Math.max(leastMs, Math.min(boundMs, laterMs) + Math.min(ageMs, lullMs(replica)));
  }

  private find(log: Log): Lingering {
    const known = log.pass && this.lingering.get(log);
    if (known) return known;
    const found = { valueSinceMs: log.census.staleSinceMs(), keySinceMs: log.census.oldestTombstoneMs() };
    this.lingering.set(log, found);
    return found;
  }

  private ageOf(sinceMs: number): number {
    return Math.max(0, Math.round(this.clock.now - sinceMs));
  }

  private see(replica: Replica): number {
    const { valueSinceMs, keySinceMs } = this.find(replica.log);
    const { clock, reading, judging, target } = this;
    const ageMs = this.ageOf(valueSinceMs);
    if (clock.now < 0) return ageMs;
    if (judging) reading.keyErasureMs = Math.max(reading.keyErasureMs, this.ageOf(keySinceMs));
    if (judging && ageMs > (reading.worst?.value ?? -1))
      this.noteWorst(replica, ageMs, causeOfWait(replica, valueSinceMs, ageMs));
    if (judging) reading.likely = Math.max(reading.likely || 0, this.likelyMs(replica, ageMs));
    this.longestSinceSample = Math.max(this.longestSinceSample, ageMs);
    if (ageMs > target.withinMs) this.noteBreach(valueSinceMs + target.withinMs, clock.now);
    return ageMs;
  }
}

/** How long a log can take to get so many bytes: through the daily trough, with no burst, and with small records. */
function slowestMs({ stream, log: { partition, clock } }: Replica, bytes: number): number {
  const perMs = (share: (writer: SyntheticWriter) => number) =>
    stream.writes.sumFor(
      partition,
      clock.now,
      ({ writer, recordBytes }) => baseRatePerMs(writer, clock.now) * share(writer) * recordBytes,
    );
  const [mean, swing] = [perMs(() => 1), perMs(({ dailySwing }) => dailySwing)];
  const unluckyBytes = bytes + (DEVIATIONS * Math.sqrt(lumpBytes(stream).written * bytes) || 0);
  return Math.min(unluckyBytes / (mean - swing), (unluckyBytes + (swing * DAY_MS) / Math.PI) / mean);
}

/** A segment that is due to close stays open until the next batch. With no more writes, no segment grows any older. */
function lullMs(replica: Replica): number {
  const batchBytes = max(replica.stream.writes.flows, ({ writer, recordBytes }) => writer.batch * recordBytes) ?? 0;
  const ms = slowestMs(replica, LULL_BATCHES * batchBytes);
  return Number.isFinite(ms) ? Math.min(ms, rollTimeMs(replica.log.settings)) : 0;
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
