import { sum } from "d3-array";
import { unluckyExcess } from "../../engine/numbers.js";
import type { Log } from "../../log/log.js";
import { NEGLIGIBLE_KEYS } from "../../model/result.js";
import { sparedMs } from "../../writers/clocks.js";
import type { Replica } from "../replica.js";
import type { StreamState } from "../stream.js";
import { closeCalls, missedStepBytes, spareShare } from "./close-calls.js";
import { LostKeys } from "./lost-keys.js";
import { lumpBytes } from "./lumps.js";
import type { Prospects } from "./prospects.js";
import { ceilingError, DEVIATIONS, Watch } from "./watch.js";

/** No live key may lose its latest value. Fractions of keys add up over the parts, so the judge finds the breaches. */
export class KeysWatch extends Watch<"keep-keys"> {
  private readonly lost = new LostKeys();
  /** How far each log's bounds could have cut it, and the most live keys that lay before that. */
  private readonly exposed = new Map<Log, { position: number; keys: number }>();

  sample() {
    const value = sum(this.replicas, ({ firstCopies, log }) => firstCopies * log.census.lostKeys("time-zero"));
    return { value, worst: value };
  }

  protected override begin(): void {
    const beforeRemoval = (replica: Replica) => replica.log.settings.keyed && this.expose(replica, true);
    const afterRemoval = (replica: Replica, fromStart: boolean) => {
      if (!fromStart) return;
      this.see(replica, true);
      this.exposeToCeiling(replica);
    };
    for (const { observers } of this.streams) observers.add({ beforeRemoval, afterRemoval });
  }

  protected look() {
    for (const replica of this.replicas) this.expose(replica, replica.log.settings.keyed !== undefined);
    const value = sum(this.replicas, (replica) => this.see(replica));
    return { value, outside: value >= 1 };
  }

  override beforeNewSettings(stream: StreamState): void {
    if (this.clock.now > 0 && this.streams.includes(stream))
      for (const replica of stream.replicas) this.expose(replica, true);
  }

  /**
   * Counts the live keys that a bound would have taken, had segments closed and passes come at other moments. Only a
   * pass or new settings can save the oldest segment of a log that is over its ceiling, which `headInDoubt` says.
   */
  private expose(replica: Replica, headInDoubt: boolean): void {
    const { log, firstCopies } = replica;
    if (!this.byChance || firstCopies === 0 || !log.written) return;
    const { ageBoundMs, byteCeiling } = log.settings;
    if (Number.isFinite(ageBoundMs) || Number.isFinite(byteCeiling)) log.contents.catchUp();
    const aged = Number.isFinite(ageBoundMs) ? log.contents.seek(this.clock.now - ageBoundMs).position : log.start;
    const isCrowded = headInDoubt && Number.isFinite(byteCeiling) && unluckyBytes(replica) > byteCeiling;
    const crowded = isCrowded ? (log.head.next ?? log.head).position : log.start;
    this.exposeUpTo(replica, Math.max(aged, crowded));
  }

  /** With larger records, the cut that an uncompacted log's ceiling has just made would have gone further. */
  private exposeToCeiling(replica: Replica): void {
    const { log, firstCopies, remote } = replica;
    const { keyed, byteCeiling } = log.settings;
    if (!this.byChance || firstCopies === 0 || keyed || !Number.isFinite(byteCeiling)) return;
    const surelyKept = ((1 - ceilingError(log)) * byteCeiling) / (remote?.heldBytes ?? log.bytes);
    if (surelyKept < 1)
      this.exposeUpTo(replica, log.contents.seek(this.clock.now - surelyKept * log.replayWindowMs).position);
  }

  private exposeUpTo({ log, firstCopies }: Replica, position: number): void {
    const exposed = this.exposed.get(log) ?? { position: log.start, keys: 0 };
    this.exposed.set(log, exposed);
    exposed.position = Math.max(exposed.position, position);
    if (!this.judging || exposed.position <= log.start) return;
    const rise = Math.max(0, firstCopies * log.census.liveKeysBefore(exposed.position) - exposed.keys);
    exposed.keys += rise;
    this.reading.likely = (this.reading.likely || 0) + rise;
  }

  protected bounded(replica: Replica, prospects: Prospects) {
    const { settings, stream, clock } = replica.log;
    const { ageBoundMs, byteCeiling, removeAcknowledged } = settings;
    if (!stream.writes.spaces.some(({ keyed }) => keyed)) return { guaranteed: true, strain: 0 };
    // The ceiling of a tiered log counts what is remote, which no local bound takes.
    const highestBytes = replica.remote
      ? replica.remote.heldBytes + prospects.of(replica).pace.bytesIn(replica.stream.horizonMs - clock.now)
      : prospects.highestBytes(replica);
    const strain = highestBytes / byteCeiling || 0;
    const ages =
      sparedMs(ageBoundMs, stream.spec.writers, settings) <
      replica.stream.horizonMs - Math.min(clock.now, replica.log.census.oldestRecordMs());
    return { guaranteed: !ages && strain < 1 && !removeAcknowledged, strain };
  }

  private see(replica: Replica, removed = false): number {
    const { now } = this.clock;
    if (!this.judging) {
      const lost = replica.log.census.lostKeys("time-zero");
      if (lost >= 1) this.noteBreach(now, now);
      return lost;
    }
    const before = this.lost.count;
    const lost = this.lost.see(replica, removed);
    if (lost >= NEGLIGIBLE_KEYS && !this.reading.worst) this.noteWorst(replica, lost, "live-keys-removed");
    if (lost > 0) this.reading.losses.push([now, this.lost.count - before]);
    return lost;
  }
}

/** What a log could hold now: with more and larger records, and had it just missed the pass that is due. */
function unluckyBytes(replica: Replica): number {
  const { log, cleaner } = replica;
  const { keyed } = log.settings;
  const { written, leaning } = lumpBytes(log.stream);
  const isClose =
    keyed && cleaner?.qualifies(replica) && closeCalls(log, spareShare(log, keyed), log.passes).length > 0;
  return (
    log.bytes + unluckyExcess(DEVIATIONS, written * log.bytes, leaning) + (isClose ? missedStepBytes(log, keyed) : 0)
  );
}
