import { YEAR_MS } from "../engine/time.js";
import type { Reader } from "../model/scenario.js";
import { arrivalMs, laidOutMs } from "../writers/opening.js";
import { Backlog, trailingBacklog } from "./backlog.js";
import type { Chain } from "./view.js";

/**
 * How far one reader has got in one log. It reads each partition at that partition's share of its rate, so its place
 * is counted in records of the whole stream. It gets no credit for records that a pass has removed ahead of it.
 */
export class ReaderCursor {
  fellOffAtMs: number | null = null;
  /** These and the backlog are as if the whole stream were like this log. */
  missedRecords = 0;
  missedBytes = 0;
  private backlog = new Backlog();
  /** When its log was made, and when it starts on that. */
  private madeMs: number;
  private fromMs: number;
  private atMs: number;
  private read = Number.NaN;
  /** How many records a reader that keeps up stays behind: its lag, less what it has missed of that. */
  private behind = 0;
  private behindSinceMs = 0;

  constructor(
    readonly reader: Reader,
    private readonly log: Chain,
  ) {
    this.madeMs = Math.max(log.stream.writes.span.fromMs, log.clock.now);
    this.fromMs = Math.max(reader.fromMs, this.madeMs);
    this.atMs = this.fromMs;
  }

  /** Goes on from where it is in another replica. */
  takeOver(other: ReaderCursor): void {
    Object.assign(this, other, { log: this.log, backlog: new Backlog().add(other.backlog) });
  }

  /** As of the last `catchUp`. */
  get peakBacklog(): Backlog {
    return new Backlog()
      .add(this.backlog)
      .add(trailingBacklog(this.totals, this.behind, Math.max(this.behindSinceMs, this.peaksFromMs), this.atMs));
  }

  get away(): boolean {
    return this.outageAt(this.log.clock.now) !== undefined;
  }

  wasAwaySince(ms: number): boolean {
    return this.reader.outages.some(({ fromMs, untilMs }) => untilMs > ms && fromMs < this.log.clock.now);
  }

  /** When the newest write that it has read arrived. One that has not started holds nothing back. */
  get readUpToMs(): number {
    const { clock, opening } = this.log;
    return this.catchUp() ? arrivalMs(opening, this.records.timeAt(this.read)) : clock.now;
  }

  /** Whether it is past every write that arrived by a time. One that has not started holds nothing back. */
  hasRead(arrivedMs: number): boolean {
    return !this.catchUp() || this.read >= this.placeOf(arrivedMs);
  }

  /** A time before which it cannot be past such a write. */
  earliestReadMs(arrivedMs: number): number {
    const { now } = this.log.clock;
    if (this.hasRead(arrivedMs)) return now;
    const place = this.placeOf(arrivedMs);
    const readingMs = (1000 * (place - this.read)) / this.reader.recordsPerSecond;
    const ms = Math.ceil((this.outageAt(now)?.untilMs ?? now) + readingMs);
    if (now < 0 && this.reader.lag) return place > this.placeAtZero() ? 0 : Math.min(0, ms);
    return this.behind > 0 ? Math.max(ms, Math.floor(this.records.timeAt(place + this.behind))) : ms;
  }

  /** The writes that arrived by a time are about to go. */
  loseUpTo(arrivedMs: number): void {
    if (!this.hasRead(arrivedMs)) this.fallTo(this.placeOf(arrivedMs), this.log.clock.now);
  }

  /** Reads on until now. False if it has not started. */
  catchUp(): boolean {
    const { now } = this.log.clock;
    if (now < this.fromMs) return false;
    if (Number.isNaN(this.read)) this.begin();
    while (this.atMs < now) this.readOn(this.atMs < 0 ? Math.min(0, now) : now);
    return true;
  }

  /** Up to a time, or to where its pace changes before that. The writers' pace matters only to one with a rate. */
  private readOn(limitMs: number): void {
    const { records, reader } = this;
    const outage = this.outageAt(this.atMs);
    const bendMs = Number.isFinite(reader.recordsPerSecond) ? records.knots.after(this.atMs) : limitMs;
    let untilMs = Math.min(limitMs, outage?.untilMs ?? bendMs);
    for (const { fromMs } of reader.outages) if (fromMs > this.atMs) untilMs = Math.min(untilMs, fromMs);
    if (this.peaksFromMs > this.atMs) untilMs = Math.min(untilMs, this.peaksFromMs);
    const reach = this.read + (reader.recordsPerSecond * (untilMs - this.atMs)) / 1000;
    const held = untilMs <= 0 && reader.lag ? this.placeAtZero() : Number.POSITIVE_INFINITY;
    if (!outage) this.read = Math.max(this.read, Math.min(records.at(untilMs) - this.behind, reach, held));
    this.arriveAt(untilMs);
  }

  private arriveAt(ms: number): void {
    this.atMs = ms;
    if (ms === 0 && this.reader.lag) {
      this.read = Math.max(this.read, this.placeAtZero());
      this.keepLag(this.read);
    }
    if (ms >= this.peaksFromMs) this.backlog.see(this.totals, this.read, ms);
  }

  /** With no rate, it stays as far behind as it is at time zero. */
  private keepLag(placeAtZero: number): void {
    if (!Number.isFinite(this.reader.recordsPerSecond)) this.behind = this.records.at(0) - placeAtZero;
  }

  /** What goes before time zero counts only if the reader has yet to find it gone. */
  private fallTo(place: number, ms: number): void {
    const { reader, read } = this;
    const stillAway = (this.outageAt(ms)?.untilMs ?? ms) >= 0;
    const from = ms < 0 && reader.lag ? Math.max(read, this.placeAtZero()) : stillAway ? read : place;
    this.read = Math.max(read, place);
    if (place <= from) return;
    this.fellOffAtMs ??= Math.max(0, ms);
    this.missedRecords += place - from;
    this.missedBytes += this.bytesBy(place) - this.bytesBy(from);
    const behind = Math.max(0, this.records.at(ms) - place);
    if (behind >= this.behind) return;
    this.backlog = this.peakBacklog;
    this.behind = behind;
    this.behindSinceMs = ms;
  }

  private begin(): void {
    const { removedUpToMs, opening, stream } = this.log;
    const { reader, records, fromMs } = this;
    const { openMs } = opening;
    // A partition that was added holds none of what came before.
    if (this.madeMs > openMs) {
      this.read = records.at(Math.max(this.madeMs, removedUpToMs));
      if (fromMs > 0) this.keepLag(this.placeAtZero());
    } else if (reader.lag) {
      this.read = this.oldestPlace(Math.min(openMs, records.timeAt(this.placeAtZero())));
      this.fallTo(this.oldestPlace(openMs), openMs - 1);
    } else if (reader.fromMs >= openMs)
      this.read = Math.max(this.placeOf(removedUpToMs), records.at(opening.remote?.fromMs ?? opening.fromMs - 1));
    // With no lag to say otherwise, being unread is what keeps existing data under acknowledgement.
    else if (stream.settings.removeAcknowledged) this.read = records.at(opening.remote?.fromMs ?? opening.fromMs);
    else if (stream.writes.span.reachesBack && fromMs === openMs) this.readThePast();
    else this.read = records.at(fromMs);
    this.arriveAt(fromMs);
  }

  /** A stated size has no history, but its readers do: they have read since that, or its stated past, began. */
  private readThePast(): void {
    const { opening } = this.log;
    const { fromMs, outages } = this.reader;
    const joined = Number.isFinite(fromMs);
    const wholeFromMs = opening.remote?.fromMs ?? opening.cleaned?.untilMs ?? opening.tailFromMs;
    const statedMs = [this.log.stream.writes.span.startedMs ?? 0, this.records.knots.firstMs].filter(Number.isFinite);
    this.atMs = joined ? fromMs : Math.min(wholeFromMs, ...statedMs, ...outages.map((outage) => outage.fromMs));
    this.read = Math.max(this.oldestPlace(this.atMs), joined ? Number.NEGATIVE_INFINITY : this.records.at(this.atMs));
    for (let ms = this.atMs; ms < opening.openMs; ms = this.atMs) {
      this.readOn(opening.openMs);
      this.fallTo(this.oldestPlace(this.atMs), ms);
    }
  }

  /** Where the log started at a time up to its opening. */
  private oldestPlace(ms: number): number {
    const { fromMs, openMs, edgeMs, settings, guessedKeys, remote, cutUpToMs = -Infinity } = this.log.opening;
    // A stated size is only the local part of a tiered log.
    if (remote) return this.records.at(remote.fromMs + ms - openMs);
    if (edgeMs === undefined && Number.isFinite(cutUpToMs)) return this.records.at(cutUpToMs + ms - openMs);
    if (settings.tiering) return this.records.at(Math.min(fromMs, ms - Math.min(settings.ageBoundMs, YEAR_MS)));
    if (edgeMs === undefined) return this.records.at(fromMs);
    // With no count of its keys, a compacted log is laid out as long as it can be, and may as well end at its bound.
    return this.records.at(
      (guessedKeys > 0 ? (fromMs + laidOutMs(this.log.opening, edgeMs)) / 2 : fromMs) + ms - openMs,
    );
  }

  private placeAtZero(): number {
    const { lag = { ms: 0 } } = this.reader;
    return "ms" in lag ? this.records.at(-lag.ms) : this.records.at(0) - lag.records;
  }

  private placeOf(arrivedMs: number): number {
    const { opening } = this.log;
    // Only the local part's ages are squeezed.
    const isRemote = opening.remote && arrivedMs < arrivalMs(opening, opening.fromMs);
    return this.records.at(isRemote ? arrivedMs : laidOutMs(opening, arrivedMs));
  }

  private get peaksFromMs(): number {
    return this.reader.peaksFromMs ?? 0;
  }

  private get totals() {
    return this.log.stream.writes.totals;
  }

  private get records() {
    return this.totals.records;
  }

  private bytesBy(place: number): number {
    const { records, bytes } = this.totals;
    return bytes.at(records.timeAt(place));
  }

  private outageAt(ms: number) {
    return this.reader.outages.find((outage) => outage.fromMs <= ms && ms < outage.untilMs);
  }
}
