/** Kafka's tiered storage: a periodic task uploads closed segments, and applies the stream's bounds to the remote ones. */
import { Alarm, type Clock, Rank } from "../engine/clock.js";
import type { Log } from "../log/log.js";
import { Segment, segmentsBetween } from "../log/segment.js";
import type { Cluster } from "../model/scenario.js";
import type { RemovalRule } from "./rule.js";

/** A backlog that lasts this many turns is more than segments that happened to close together. */
const BEHIND_TURNS = 120;
/** What was only remote before the run goes in at least so many pieces, since its segments may have closed by time. */
const EARLIER_PIECES = 100;

export interface Tiered {
  readonly log: Log;
  readonly uploadsStalled: boolean;
  /** The stream's bounds, or none while removal is stuck. */
  readonly remoteRules: RemovalRule[];
  /** The partition's first replica uploads, through its broker. The others only learn what it has uploaded. */
  readonly uploader: Uploader | undefined;
  readonly leaderLog: Log;
  uploaded(): void;
}

export function uploadedPerMs({ uploadSpeed, uploadQuotaBytesPerSecond }: Cluster): number {
  return Math.min(uploadSpeed.bytesPerSecond, uploadQuotaBytesPerSecond) / 1000;
}

function nextTurnMs(clock: Clock, { uploadEveryMs }: Cluster, fromMs: number): number {
  return clock.nextTurn(clock.startMs + uploadEveryMs, uploadEveryMs, fromMs, Rank.upload);
}

/** A broker's uploads. At each turn it finishes what its speed allows, a segment of each waiting partition at a time. */
export class Uploader {
  private readonly waiting = new Set<RemoteCopy>();
  private readonly alarm: Alarm;
  /** When it finished the segment before, or would have started if it was idle. */
  private readyMs = Number.NEGATIVE_INFINITY;
  private idleAtMs = 0;

  constructor(
    private readonly clock: Clock,
    private readonly cluster: Cluster,
  ) {
    this.alarm = new Alarm(clock, Rank.upload, () => this.takeTurn());
  }

  /** It is slower than what it is given. */
  get behind(): boolean {
    return this.waiting.size > 0 && this.idleAtMs < this.clock.now - BEHIND_TURNS * this.cluster.uploadEveryMs;
  }

  enlist(copy: RemoteCopy): void {
    if (this.waiting.has(copy)) return;
    const turnMs = nextTurnMs(this.clock, this.cluster, this.clock.now);
    if (this.waiting.size === 0) {
      this.readyMs = turnMs - this.cluster.uploadEveryMs;
      this.idleAtMs = this.clock.now;
    }
    this.waiting.add(copy);
    this.alarm.noLaterThan(turnMs);
  }

  private takeTurn(): void {
    const { clock, cluster, waiting } = this;
    const served = new Set<RemoteCopy>();
    for (const copy of waiting) {
      const segment = copy.uploadable;
      const doneMs = this.readyMs + (segment?.bytes ?? 0) / uploadedPerMs(cluster);
      if (doneMs > clock.now) {
        this.alarm.noLaterThan(nextTurnMs(clock, cluster, doneMs));
        break;
      }
      this.readyMs = doneMs;
      waiting.delete(copy);
      if (!segment) continue;
      copy.upload();
      served.add(copy);
      waiting.add(copy);
    }
    for (const copy of served) copy.takeTurn();
  }
}

/** One log's remote copy. Its segments are the log's own, from `first` up to `notUploaded`. */
export class RemoteCopy {
  bytes = 0;
  private first: Segment;
  private notUploaded: Segment;
  /** Of `bytes`, those that were only remote before the run, and so are in none of the log's segments. */
  private earlierBytes = 0;
  private readonly log: Log;
  private readonly alarm: Alarm;

  constructor(private readonly replica: Tiered) {
    const { log } = replica;
    this.log = log;
    this.first = log.oldest;
    this.notUploaded = log.head;
    log.notUploaded = log.head.position;
    for (const segment of segmentsBetween(log.oldest, log.head)) this.bytes += segment.bytes;
    if (log.removedUpToMs === log.opening.remote?.fromMs) this.earlierBytes = log.opening.remote.bytes;
    this.bytes += this.earlierBytes;
    this.alarm = new Alarm(log.clock, Rank.upload, () => this.takeTurn());
    this.learn();
  }

  /** The bounds apply to what is remote plus what is not yet. */
  get heldBytes(): number {
    const { head, active } = this.log;
    return this.bytes + active.byteMark + active.bytes - Math.max(this.notUploaded.byteMark, head.byteMark);
  }

  /** While it is read-only, the local log's rules wait for no upload, and take the start of the log with them. */
  settingsChanged(): void {
    const { log } = this;
    if (this.notUploaded.position < log.head.position) {
      this.first = this.notUploaded = log.head;
      this.bytes = this.earlierBytes = 0;
    }
    log.notUploaded = log.settings.tiering ? this.notUploaded.position : Number.POSITIVE_INFINITY;
  }

  /** The next segment, if it can be uploaded. */
  get uploadable(): Segment | undefined {
    const { next } = this.notUploaded;
    const { stablePosition, start, notUploaded } = this.log;
    const running = !this.replica.uploadsStalled && Number.isFinite(notUploaded);
    return running && next && next.position <= Math.max(stablePosition, start) ? this.notUploaded : undefined;
  }

  review(): void {
    const { log, oldest, replica } = this;
    if (this.uploadable) replica.uploader?.enlist(this);
    let dueMs = this.unreadable || this.learnable ? log.clock.now : Number.POSITIVE_INFINITY;
    if (this.holdsAny)
      for (const rule of replica.remoteRules) dueMs = Math.min(dueMs, rule.dueMs(log, oldest, this.heldBytes));
    // What is stated to be there at time zero is seen before it goes.
    if (this.earlierBytes > 0) dueMs = Math.max(dueMs, 1);
    this.alarm.noLaterThan(nextTurnMs(log.clock, log.stream.cluster, dueMs));
  }

  upload(): void {
    this.bytes += this.notUploaded.bytes;
    this.notUploaded = this.notUploaded.next ?? this.notUploaded;
    this.log.notUploaded = this.notUploaded.position;
  }

  takeTurn(): void {
    const { log, replica } = this;
    log.contents.catchUp();
    this.learn();
    const expired = () =>
      this.unreadable || replica.remoteRules.some((rule) => rule.removes(log, this.oldest, this.heldBytes));
    while (this.holdsAny && expired()) this.expireFirst();
    replica.uploaded();
  }

  /** Tiering is turned off, and what is only remote goes with it. */
  abandon(): void {
    while (this.earlierBytes > 0 || this.first.position < this.log.head.position) this.expireFirst();
    this.stop();
  }

  stop(): void {
    this.alarm.cancel();
    this.log.notUploaded = Number.POSITIVE_INFINITY;
  }

  private learn(): void {
    while (this.learnable) this.upload();
  }

  private get learnable(): boolean {
    const { next } = this.notUploaded;
    const { notUploaded } = this.replica.leaderLog;
    return next !== undefined && next.position <= notUploaded && Number.isFinite(notUploaded);
  }

  /** What a rule would take next. */
  private get oldest(): Segment {
    const { first, log, earlierBytes } = this;
    const { remote, settings } = log.opening;
    if (!remote || earlierBytes === 0) return first;
    const bytes = Math.min(earlierBytes, settings.segmentBytes, Math.ceil(remote.bytes / EARLIER_PIECES));
    const lastMs = remote.arrivalMs(earlierBytes - bytes);
    return Object.assign(new Segment(first.position, 0), {
      bytes,
      next: first,
      lastAppendMs: lastMs,
      maxTimestampMs: lastMs,
    });
  }

  private expireFirst(): void {
    const { oldest: first, log } = this;
    if (this.earlierBytes > 0) this.earlierBytes -= first.bytes;
    this.first = first.next ?? log.active;
    this.bytes -= first.bytes;
    log.moveStart(this.first.position, first.lastAppendMs);
  }

  private get holdsAny(): boolean {
    return this.earlierBytes > 0 || this.first.position < this.notUploaded.position;
  }

  private get unreadable(): boolean {
    if (this.earlierBytes > 0)
      return this.first.position < this.log.start || this.oldest.lastAppendMs <= this.log.removedUpToMs;
    return this.holdsAny && (this.first.next ?? this.first).position <= this.log.start;
  }
}
