import type { Clock } from "../engine/clock.js";
import { ZERO } from "../engine/numbers.js";
import type { RemovalReason } from "../model/result.js";
import type { LogSettings } from "../model/scenario.js";
import { arrivalMs, type Opening } from "../writers/opening.js";
import type { Census, Contents, PassTerms, Rewritten } from "./contents.js";
import { DirtyRange } from "./dirty-range.js";
import { Disk } from "./disk.js";
import { ReaderCursor } from "./reader.js";
import { preallocatedIndexBytes, Segment, segmentsBetween, Tally } from "./segment.js";
import type { TrackRecorder } from "./track.js";
import type { Chain, StreamView } from "./view.js";

/** Whoever runs a log's rules, and hears what becomes of it. */
export interface Owner {
  /** Something happened that may change when a rule next acts. */
  review(): void;
  beforeRemoval(): void;
  /** `fromStart` is true if the log's start moved, and false if a pass rewrote a part of it. */
  afterRemoval(fromStart: boolean): void;
  released(reason: RemovalReason, bytes: number): void;
  /** A number from 0 up to 1, of the replica's own. */
  chance(): number;
}

export interface LogSite {
  stream: StreamView;
  partition: number;
  opening: Opening;
  track: TrackRecorder;
  /** It starts by copying another replica, and takes no writes until it has caught up. */
  following: boolean;
}

export type Attach<S extends Segment> = (log: Log<S>) => { contents: Contents<S>; census: Census<S> };

/** One replica of one partition: a chain of segments, from the oldest to the active one. */
export class Log<S extends Segment = Segment> implements Chain {
  readonly clock: Clock;
  readonly stream: StreamView;
  readonly partition: number;
  readonly opening: Opening;
  readonly contents: Contents<S>;
  readonly census: Census<S>;
  readonly disk: Disk;
  readonly dirty: DirtyRange;
  readonly readers: ReaderCursor[];

  /** The first segment that is held anywhere. Under tiering it comes before `head`, the first on the local disk. */
  oldest: S;
  head: S;
  active: S;
  /** The local segments other than the active one. */
  readonly closed = new Tally();
  closedSegments = 0;
  /** The part of `closed` that is in no segment: existing data that is older than all of them, and never ages. */
  stayingBytes = 0;
  /** Whether the writers' batches reach it. They do not while it copies another replica, or once it is dropped. */
  written: boolean;

  /** Where reading starts, now and at time zero. */
  start: number;
  startAtZero = Number.POSITIVE_INFINITY;
  /** Keys whose latest value lies before this count as lost, even where it can still be read. */
  doubtedUpTo = Number.NEGATIVE_INFINITY;
  /** When the newest write that can no longer be read arrived. */
  removedUpToMs: number;
  /** The rule that last took segments from its start. */
  lastRemoval: RemovalReason = "keyed";
  /** What that took, if no pass has been made since. */
  lastCutBytes = ZERO;
  /** Under tiering, where the segments that are not yet uploaded start. */
  notUploaded = Number.POSITIVE_INFINITY;
  /** Where a transaction that was left open starts. */
  openTransaction = Number.POSITIVE_INFINITY;
  pass: PassTerms | undefined = undefined;

  passes = 0;
  /** By passes, from time zero on. */
  rewrittenBytes = ZERO;
  /** Passes and removals since the settings last changed, and when the last one was. */
  cycles = 0;
  lastCycleMs = Number.NEGATIVE_INFINITY;

  /** What it has taken in, less what the writers have written to its partition while it is `written`. */
  private copiedBytes = 0;
  private preallocatedBytes: number;

  constructor(
    site: LogSite,
    readonly owner: Owner,
    attach: Attach<S>,
  ) {
    ({ stream: this.stream, partition: this.partition, opening: this.opening } = site);
    this.clock = site.stream.clock;
    this.removedUpToMs = this.opening.removedUpToMs;
    this.written = !site.following;
    this.disk = new Disk(this.clock, site.track);
    ({ contents: this.contents, census: this.census } = attach(this));
    this.oldest = this.head = this.active = this.contents.startSegment();
    this.start = site.following ? Number.NEGATIVE_INFINITY : this.head.position;
    this.preallocatedBytes = preallocatedIndexBytes(this.settings.indexBytes);
    site.track.add(0, this.indexBytes);
    if (this.written) this.addStaying(this.opening.stayingBytes);
    this.dirty = new DirtyRange(this);
    this.readers = site.stream.spec.readers.map((reader) => new ReaderCursor(reader, this));
  }

  get settings(): LogSettings {
    return this.stream.settings;
  }

  /** As of the last `catchUp`. */
  get bytes(): number {
    return this.closed.bytes + this.active.bytes;
  }

  get indexBytes(): number {
    return this.closed.indexBytes + this.activeIndexBytes;
  }

  /** All that it has ever taken in. */
  get writtenBytes(): number {
    return this.copiedBytes + (this.written ? this.contents.writtenBytes() : 0);
  }

  /** How far back every write can still be read. */
  get replayWindowMs(): number {
    return (
      this.clock.now -
      Math.max(this.removedUpToMs, this.opening.remote?.fromMs ?? arrivalMs(this.opening, this.opening.fromMs))
    );
  }

  get stablePosition(): number {
    return Math.min(this.openTransaction, this.contents.stablePosition());
  }

  /** Closes the active segment, whose figures the engine has made final but for its last time index entry. */
  roll(next: S, extraTimeEntries: number): void {
    const { active } = this;
    const before = this.activeIndexBytes;
    active.timeEntries += extraTimeEntries;
    this.link(active, next);
    this.active = next;
    this.preallocatedBytes = preallocatedIndexBytes(this.settings.indexBytes);
    this.disk.track.add(0, active.indexBytes + this.activeIndexBytes - before);
  }

  /** Takes the closed segments before one off the local disk. */
  removeBefore(end: S, reason: RemovalReason): void {
    if (end === this.head) return;
    const removed = segmentsBetween(this.head, end);
    this.owner.beforeRemoval();
    const { bytes } = this.closed;
    this.release(removed, undefined, reason);
    this.lastCutBytes = bytes - this.closed.bytes;
    this.head = end;
    this.dirty.followHead();
    this.lastRemoval = reason;
    this.noteCycle();
    if (reason === "tiered" && Number.isFinite(this.notUploaded)) this.census.startMoved();
    else this.startAt(end.position, removed[removed.length - 1].lastAppendMs);
    this.forgetUnreadable();
  }

  removeStaying(bytes: number, reason: RemovalReason): void {
    if (bytes === 0) return;
    const files = Object.assign(new Segment(this.start, 0), { bytes, overheadBytes: bytes });
    this.owner.released(reason, this.disk.release([files], undefined, this.settings.unlinkDelayMs));
    this.closed.add(files, -1);
    this.stayingBytes -= bytes;
  }

  /** About how much of its first segment lies before its start. */
  get unreadableBytes(): number {
    if (this.start <= this.head.position) return 0;
    this.contents.catchUpFully();
    const { position, next, bytes, lastAppendMs } = this.head;
    if (this.removedUpToMs >= lastAppendMs) return bytes;
    return bytes * Math.min(1, (this.start - position) / ((next?.position ?? this.contents.endPosition()) - position));
  }

  /** Makes what lies before a position unreadable. Its files stay until a rule takes them. */
  moveStart(position: number, removedUpToMs: number, reason = this.lastRemoval): void {
    this.owner.beforeRemoval();
    this.lastRemoval = reason;
    this.startAt(position, removedUpToMs);
  }

  /** Swaps in what a pass made of a group, which follows `previous` or else is the log's first. */
  replace(previous: S | undefined, group: S[], { segment, removedUpToMs }: Rewritten<S>): void {
    const next = group[group.length - 1].next ?? this.active;
    this.release(group, segment, "keyed");
    segment.releasedFile = group[0].releasedFile;
    segment.byteMark = next.byteMark - segment.bytes;
    this.link(segment, next);
    if (previous) previous.next = segment;
    else this.oldest = this.head = segment;
    for (const old of group) this.contents.discard(old);
    this.removedUpToMs = Math.max(this.removedUpToMs, removedUpToMs);
    if (this.clock.now >= 0) this.rewrittenBytes += segment.bytes;
    this.owner.afterRemoval(false);
  }

  /** A pass has rewritten so many bytes just as they were, while unlinks were put off. */
  passOver(bytes: number): void {
    this.disk.resumeUnlinks();
    if (this.clock.now >= 0) this.rewrittenBytes += bytes;
  }

  /** With the last segment that it cleaned, or none if it was cut short: the log then counts as no cleaner than before. */
  endPass(lastCleaned: S | undefined): void {
    const { pass } = this;
    this.pass = undefined;
    if (pass && lastCleaned) {
      this.dirty.cleanedTo(pass.endPosition, lastCleaned);
      this.contents.passFinished(pass);
      this.passes++;
      this.lastCutBytes = 0;
      this.noteCycle();
    } else this.dirty.reset();
    this.owner.review();
  }

  /** The closed segments are existing data that passes have already been over. */
  assumeClean(): void {
    this.dirty.cleanedTo(this.active.position, this.active);
  }

  /** Puts what passes before the run left of the closed segments in their place. Nothing counts as released. */
  restock(segments: S[]): void {
    const { bytes, indexBytes } = this.closed;
    const earlier = segmentsBetween(this.head, this.active);
    this.unlink(earlier);
    for (const segment of earlier) this.contents.discard(segment);
    for (const [i, segment] of segments.entries()) this.link(segment, segments[i + 1] ?? this.active);
    this.oldest = this.head = segments[0] ?? this.active;
    this.disk.track.add(this.closed.bytes - bytes, this.closed.indexBytes - indexBytes);
  }

  settingsChanged(): void {
    if (this.written && this.start === this.startAtZero) this.doubtOldest();
    this.cycles = 0;
    this.dirty.reset();
    this.contents.settingsChanged();
  }

  /** While it follows: its empty active segment becomes the copy of another replica's, and is closed before `next`. */
  receive(copy: S, next?: S): void {
    const before = this.activeIndexBytes;
    const { byteMark } = this.active;
    copy.copyInto(this.active).byteMark = byteMark;
    this.start = Math.max(this.start, this.head.position);
    this.copiedBytes += copy.bytes;
    this.disk.track.add(copy.bytes, this.activeIndexBytes - before - (this.disk.incoming?.end() ?? 0));
    if (next) this.roll(this.contents.startSegment(next), 0);
  }

  /** It has all the closed segments of another replica, and from now on takes the same writes. */
  join(source: Log<S>): void {
    source.contents.catchUpFully();
    this.receive(this.contents.copy(source.active));
    const remote = source.oldest !== source.head ? segmentsBetween(source.oldest) : [];
    for (const segment of remote.filter(({ position }) => position < this.head.position).reverse())
      this.oldest = Object.assign(this.contents.copy(segment), { next: this.oldest });
    ({ start: this.start, startAtZero: this.startAtZero, openTransaction: this.openTransaction } = source);
    ({ removedUpToMs: this.removedUpToMs, doubtedUpTo: this.doubtedUpTo } = source);
    this.addStaying(source.stayingBytes);
    this.copiedBytes += source.stayingBytes;
    for (const [index, reader] of this.readers.entries()) reader.takeOver(source.readers[index]);
    this.written = true;
    this.contents.join(source.contents);
    this.copiedBytes -= this.contents.writtenBytes();
  }

  /** All its files go. */
  drop(): void {
    this.contents.catchUp();
    this.copiedBytes = this.writtenBytes;
    this.written = false;
    this.removeStaying(this.stayingBytes, "moved");
    const unwritten = this.activeIndexBytes - this.active.indexBytes;
    const bytes = this.disk.release(segmentsBetween(this.head), undefined, this.settings.unlinkDelayMs);
    this.disk.incoming?.abandon();
    this.disk.track.add(0, -unwritten);
    this.disk.track.stopInflows();
    this.clock.budget.holdSegments(-this.closedSegments);
    this.owner.released("moved", bytes);
  }

  /**
   * A stated size does not tell when its oldest segment is due. If a rule that was at work on it is eased before that
   * has gone, the keys that it takes in that time on average count as lost. The bytes stay, which is their worse end.
   */
  private doubtOldest(): void {
    const { settings, opening, clock } = this;
    const openedWith = opening.settings;
    const eased =
      settings.ageBoundMs > openedWith.ageBoundMs ||
      settings.byteCeiling > openedWith.byteCeiling ||
      (settings.keyed && !openedWith.keyed) ||
      (openedWith.removeAcknowledged && !settings.removeAcknowledged);
    if (!eased || opening.edgeMs === undefined || Number.isFinite(this.doubtedUpTo)) return;
    const { position } = this.contents.seek(opening.edgeMs + clock.now);
    this.doubtedUpTo = clock.now > 0 ? Math.min(position, (this.head.next ?? this.head).position) : this.start;
    this.census.startMoved();
    this.owner.afterRemoval(true);
  }

  private startAt(position: number, removedUpToMs: number): void {
    if (position > this.start || removedUpToMs > this.removedUpToMs)
      for (const reader of this.readers) reader.loseUpTo(removedUpToMs);
    this.start = Math.max(this.start, position);
    this.removedUpToMs = Math.max(this.removedUpToMs, removedUpToMs);
    this.census.startMoved();
    this.forgetUnreadable();
    this.owner.afterRemoval(true);
  }

  private addStaying(bytes: number): void {
    this.stayingBytes += bytes;
    this.closed.bytes += bytes;
    this.closed.overheadBytes += bytes;
    this.disk.track.add(bytes, 0);
  }

  private noteCycle(): void {
    if (this.clock.now > this.lastCycleMs) this.cycles++;
    this.lastCycleMs = this.clock.now;
  }

  private get activeIndexBytes(): number {
    const { sparseFiles, formatOverhead } = this.stream.cluster;
    return sparseFiles || !formatOverhead ? this.active.indexBytes : this.preallocatedBytes;
  }

  private link(segment: S, next: S): void {
    segment.next = next;
    next.byteMark = segment.byteMark + segment.bytes;
    this.closed.add(segment, 1);
    this.closedSegments++;
    this.clock.budget.holdSegments(1);
  }

  private release(segments: S[], replacement: S | undefined, reason: RemovalReason): void {
    this.owner.released(reason, this.disk.release(segments, replacement, this.settings.unlinkDelayMs));
    this.unlink(segments);
  }

  private unlink(segments: S[]): void {
    for (const segment of segments) {
      this.closed.add(segment, -1);
      segment.released = true;
    }
    this.closedSegments -= segments.length;
    this.clock.budget.holdSegments(-segments.length);
  }

  private forgetUnreadable(): void {
    for (
      let { next } = this.oldest;
      next && this.oldest !== this.head && next.position <= this.start;
      next = next.next
    ) {
      this.contents.discard(this.oldest);
      this.oldest = next;
    }
  }
}
