import { min } from "d3-array";
import { Rank } from "../../engine/clock.js";
import { reusesKeys } from "../../model/writer.js";
import { holdersOf } from "../../rules/acknowledgement.js";
import { sparedMs } from "../../writers/clocks.js";
import { mostRecordsIn } from "../../writers/rate.js";
import type { Replica } from "../replica.js";
import type { StreamState } from "../stream.js";
import type { Prospects } from "./prospects.js";
import { ceilingError, Watch } from "./watch.js";

const NEVER = Number.POSITIVE_INFINITY;

/** Every write of the last so long must be readable. A log that is younger than that and whole has lost nothing. */
export class ReplayWatch extends Watch<"replay"> {
  private shortestSinceSample = NEVER;
  /** The newest write that the rules could have removed, had segments closed and passes come at other moments. */
  private exposedUpToMs = -NEVER;

  sample() {
    const value = this.windowMs;
    const worst = Math.min(value, this.shortestSinceSample);
    this.shortestSinceSample = NEVER;
    return { value, worst };
  }

  protected override begin(): void {
    for (const { observers } of this.streams)
      observers.add({ afterRemoval: (one, fromStart) => this.see(one, fromStart) });
    for (const replica of this.replicas) this.see(replica);
    // A pass could come just as a purge ends.
    for (const change of this.streams[0].surroundings.scenario.changes)
      if (change.kind === "purge" && change.atMs + change.overMs > 0)
        this.clock.at(change.atMs + change.overMs, Rank.judge, () => this.look());
  }

  protected look() {
    const outside = this.replicas.filter((replica) => this.see(replica)).length > 0;
    return { value: this.windowMs, outside };
  }

  /** What the old rules could have removed by now stays removed. */
  override beforeNewSettings(stream: StreamState): void {
    if (this.streams.includes(stream)) for (const replica of stream.replicas) this.expose(replica);
  }

  protected bounded(replica: Replica, prospects: Prospects) {
    const { byteCeiling, removeAcknowledged } = replica.log.settings;
    const { atLeastMs } = this.target;
    const keptMs = Math.min(this.agedMs(replica), this.unthinnedMs(replica));
    const strain =
      prospects.of(replica).pace.heldWithin(atLeastMs) / (byteCeiling * (1 - ceilingError(replica.log))) || 0;
    return { guaranteed: keptMs >= atLeastMs && strain <= 1 && !removeAcknowledged, strain };
  }

  private agedMs({ stream: { settings, spec } }: Replica): number {
    return sparedMs(settings.ageBoundMs, spec.writers, settings);
  }

  /** The age of the youngest write that a pass could remove now. When passes come is chance, in either engine. */
  private unthinnedMs({ stream: { settings, spec, writes, index } }: Replica): number {
    const [{ keyed }, { now }] = [settings, this.clock];
    if (!keyed) return NEVER;
    const lagMs = Math.max(0, sparedMs(keyed.minLagMs, spec.writers, settings));
    const sinceMs = (untilMs: number) => Math.max(lagMs, now - untilMs);
    const byWriters = writes.flows.map(({ writer: { keys, deletes, untilMs } }) => {
      if (reusesKeys(keys)) return sinceMs(untilMs);
      return deletes > 0 ? Math.max(sinceMs(untilMs), lagMs + keyed.tombstoneMs) : NEVER;
    });
    const byPurges = this.streams[0].surroundings.scenario.changes.map((one) =>
      one.kind === "purge" && one.stream === index && one.atMs <= now ? sinceMs(one.atMs + one.overMs) : NEVER,
    );
    return min([...byWriters, ...byPurges]) ?? NEVER;
  }

  /** The least time that a full log's ceiling holds: a segment could go just as the writers have been busiest. */
  private crowdedMs(replica: Replica): number {
    const { stream, log } = replica;
    const [{ now }, { atLeastMs }] = [this.clock, this.target];
    const share = 1 - ceilingError(replica.log);
    const heldBytes = share * stream.settings.byteCeiling;
    if (!(log.bytes + (replica.remote?.bytes ?? 0) >= heldBytes)) return NEVER;
    const mostBytes = stream.writes.sumFor(log.partition, now, ({ writer, recordBytes }) =>
      writer.untilMs > now ? mostRecordsIn(writer, atLeastMs, now) * recordBytes : 0,
    );
    const seenMs = log.lastRemoval === "bytes" ? share * (now - log.removedUpToMs) : NEVER;
    return Math.min(seenMs, mostBytes > 0 ? (atLeastMs * heldBytes) / mostBytes : NEVER);
  }

  /** What its readers are past could go at any moment. */
  private unreadMs({ log }: Replica): number {
    return Math.max(0, this.clock.now - (min(holdersOf(log), (one) => one.readUpToMs) ?? -NEVER));
  }

  private expose(replica: Replica): void {
    const { log } = replica;
    if (!log.written) return;
    const byBoundsMs = this.byChance
      ? Math.min(this.agedMs(replica), this.crowdedMs(replica), this.unreadMs(replica))
      : NEVER;
    const keptMs = Math.min(byBoundsMs, this.unthinnedMs(replica));
    // A log that is whole and younger than that has nothing to lose yet.
    if (keptMs < log.replayWindowMs) this.exposedUpToMs = Math.max(this.exposedUpToMs, this.clock.now - keptMs);
  }

  private get windowMs(): number {
    return Math.round(min(this.replicas, ({ log }) => log.replayWindowMs) ?? NEVER);
  }

  private see(replica: Replica, fromStart = !replica.log.settings.keyed): boolean {
    const { now, endMs } = this.clock;
    const { removedUpToMs } = replica.log;
    const { atLeastMs } = this.target;
    const windowMs = Math.round(now - removedUpToMs);
    if (this.judging && windowMs < (this.reading.worst?.value ?? NEVER))
      this.noteWorst(replica, windowMs, fromStart ? "within-age-bound" : "min-compaction-lag");
    this.expose(replica);
    const likelyMs = Math.round(now - this.exposedUpToMs);
    if (this.judging && !(this.reading.likely <= likelyMs)) this.reading.likely = likelyMs;
    this.shortestSinceSample = Math.min(this.shortestSinceSample, windowMs);
    if (windowMs < atLeastMs) this.noteBreach(now, Math.min(endMs, removedUpToMs + atLeastMs));
    return windowMs < atLeastMs;
  }
}
