/** Kafka's tiered storage: a periodic task uploads closed segments, and applies the stream's bounds to the remote ones. */
import { Alarm, Rank } from "../engine/clock.js";
import type { Log } from "../log/log.js";
import type { Segment } from "../log/segment.js";

/** One log's remote copy. Its segments are the log's own, from `first` up to `notUploaded`. */
export class RemoteCopy {
  bytes = 0;
  private first: Segment;
  private notUploaded: Segment;
  private readonly alarm: Alarm;

  constructor(private readonly log: Log) {
    this.first = log.head;
    this.notUploaded = log.head;
    this.alarm = new Alarm(log.clock, Rank.upload, () => this.takeTurn());
  }

  holds(segment: Segment): boolean {
    return segment.position < this.notUploaded.position;
  }

  review(): void {
    const { log, first } = this;
    const { clock } = log;
    const dueTimes = this.holds(first)
      ? log.stream.remoteRules.map((rule) => rule.dueMs(log, first, this.heldBytes))
      : [];
    const dueMs = this.uploadable || this.unreadable ? clock.now : Math.min(...dueTimes);
    const { uploadEveryMs } = log.stream.cluster;
    this.alarm.noLaterThan(clock.nextTurn(clock.startMs + uploadEveryMs, uploadEveryMs, dueMs, Rank.upload));
  }

  /** Tiering is turned off, and what is only remote goes with it. */
  abandon(): void {
    this.alarm.cancel();
    while (this.first.position < this.log.head.position) this.expireFirst();
  }

  private takeTurn(): void {
    const { log } = this;
    log.contents.catchUp();
    for (let next = this.uploadable; next; next = this.uploadable) {
      this.bytes += this.notUploaded.bytes;
      this.notUploaded = next;
    }
    const expired = () =>
      this.unreadable || log.stream.remoteRules.some((rule) => rule.removes(log, this.first, this.heldBytes));
    while (this.holds(this.first) && expired()) this.expireFirst();
    log.review();
  }

  private expireFirst(): void {
    const { first, log } = this;
    this.first = first.next ?? log.active;
    this.bytes -= first.bytes;
    log.moveStart(this.first.position, first.lastAppendMs);
  }

  /** If the next segment can be uploaded, the one after it. */
  private get uploadable(): Segment | undefined {
    const { next } = this.notUploaded;
    const { stream, stablePosition, start } = this.log;
    return !stream.uploadsStalled && next && next.position <= Math.max(stablePosition, start) ? next : undefined;
  }

  private get unreadable(): boolean {
    return this.holds(this.first) && (this.first.next ?? this.first).position <= this.log.start;
  }

  /** The bounds apply to what is remote plus what is not yet. */
  get heldBytes(): number {
    const { active } = this.log;
    return this.bytes + active.byteMark + active.bytes - this.notUploaded.byteMark;
  }
}
