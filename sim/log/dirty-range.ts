import type { KeyedRetention } from "../model/scenario.js";
import { type Segment, segmentsBetween } from "./segment.js";
import type { Chain } from "./view.js";

/** The part of a log that the next pass would read into its key map. `measure` brings it up to date. */
export class DirtyRange {
  /** The segment that holds the first dirty position, and the first that a pass may not touch. */
  first: Segment;
  end: Segment;
  /** The segment that most recently became cleanable. */
  newest: Segment | undefined = undefined;
  /** A half-cleaned segment counts in both. */
  cleanBytes = 0;
  cleanableBytes = 0;
  /** When the minimum lag lets `end` move on. */
  growsAtMs = Number.POSITIVE_INFINITY;
  /** Under a timed schedule, the turn that this log is waiting for. */
  turnMs = Number.POSITIVE_INFINITY;
  lastMapFull = false;
  anyMapFull = false;
  /** Of a copy: where its original's passes had got to when the copying began. */
  inheritedPosition = Number.NEGATIVE_INFINITY;
  private checkpoint = Number.NEGATIVE_INFINITY;
  /** From this position up to `compared`, no closed segment's first batch is stamped before the one before's. */
  private inOrderFrom = Number.NEGATIVE_INFINITY;
  private compared: Segment;

  constructor(private readonly log: Chain) {
    this.first = log.head;
    this.end = log.head;
    this.compared = log.head;
    this.reset();
  }

  /** Where the last pass ended, or the log's start if that is later. */
  get position(): number {
    return Math.max(this.checkpoint, this.log.start);
  }

  /** No record before this supersedes a value that is still there. A copy is all dirty, but thinned as its original was. */
  get thinnedPosition(): number {
    return Math.max(this.position, this.inheritedPosition);
  }

  get ratio(): number {
    return this.cleanableBytes && this.cleanableBytes / (this.cleanBytes + this.cleanableBytes);
  }

  /** Lets go of removed segments, each of which keeps all that follow it in memory. */
  followHead(): void {
    const { head } = this.log;
    if (this.first.position < head.position) this.first = head;
    if (this.end.position < head.position) this.end = head;
    if (this.compared.position < head.position) this.compared = head;
  }

  measure({ minLagMs }: KeyedRetention): void {
    this.followHead();
    const { active, closed, clock, stablePosition } = this.log;
    const { position } = this;
    let { first } = this;
    while (first.next && first.next.position <= position) first = first.next;
    let end = this.end.position <= first.position ? first : this.end;
    this.growsAtMs = Number.POSITIVE_INFINITY;
    for (; end.next && end.next.position <= stablePosition; end = end.next) {
      // One figure both decides and sets the alarm. Two could round apart, and it would ring for ever.
      const oldEnoughMs = Math.ceil(end.largestTimestampMs + minLagMs);
      if (minLagMs > 0 && oldEnoughMs > clock.now) {
        this.growsAtMs = oldEnoughMs;
        break;
      }
      this.newest = end;
    }
    this.first = first;
    this.end = end;
    const uncleaned = end !== first && !Number.isFinite(this.checkpoint) ? this.log.stayingBytes : 0;
    this.cleanableBytes = end.byteMark - first.byteMark + uncleaned;
    this.cleanBytes =
      closed.bytes - uncleaned - (active.byteMark - first.byteMark) + (first.position < position ? first.bytes : 0);
  }

  /** When the first batch of some dirty closed segment is older than the maximum lag. */
  overdueMs({ maxLagMs }: KeyedRetention): number {
    const { first } = this;
    if (!Number.isFinite(maxLagMs) || !first.next) return Number.POSITIVE_INFINITY;
    for (let { next } = this.compared; next?.next; next = next.next) {
      if (next.firstTimestampMs < this.compared.firstTimestampMs) this.inOrderFrom = next.position;
      this.compared = next;
    }
    let earliestMs = first.firstTimestampMs;
    for (let segment = first.next; segment.next && segment.position <= this.inOrderFrom; segment = segment.next)
      earliestMs = Math.min(earliestMs, segment.firstTimestampMs);
    return Math.floor(earliestMs + maxLagMs) + 1;
  }

  /** A pass has ended at a position inside or just after a segment. */
  cleanedTo(position: number, lastCleaned: Segment): void {
    this.checkpoint = position;
    this.first = lastCleaned;
    this.end = lastCleaned;
    this.compared = lastCleaned;
    this.turnMs = Number.POSITIVE_INFINITY;
  }

  /** Forgets what it had worked out, after the settings changed or a pass was cut short. */
  reset(): void {
    const { head } = this.log;
    this.first = head;
    this.end = head;
    this.compared = head;
    this.turnMs = Number.POSITIVE_INFINITY;
    for (const segment of segmentsBetween(head))
      if (segment.next) segment.next.byteMark = segment.byteMark + segment.bytes;
  }
}
