/**
 * A new replica fetches its partition from the start, and joins once it has caught up with the writers. Kafka fetches
 * a little of each partition in turn; here it is a segment of each.
 */
import { sum } from "d3-array";
import { type Clock, Rank } from "../engine/clock.js";
import { Output } from "../log/disk.js";
import type { Log } from "../log/log.js";
import type { Segment } from "../log/segment.js";

/** A replica has caught up once the rest would take less than this. */
const CAUGHT_UP_MS = 1000;

export class Copy {
  /** Absent if its source may send without limit. */
  outflow: Outflow | undefined = undefined;
  private readonly incoming: Output;
  /** Where it has got to, the source's segment that starts there, and how much of that has come. */
  private position = Number.NEGATIVE_INFINITY;
  private next: Segment | undefined = undefined;
  private fetchedBytes = 0;
  private inTransit: Segment | undefined = undefined;

  constructor(
    readonly log: Log,
    readonly source: Log,
    private readonly onJoined: () => void,
  ) {
    this.incoming = log.disk.incoming = new Output(log.clock, log.disk.track);
    log.dirty.inheritedPosition = source.dirty.thinnedPosition;
  }

  /** Starts on the next segment, or on what the source's active one has gained. */
  fetch(finishMs: (bytes: number) => number): number {
    const { log, source } = this;
    source.contents.catchUp();
    let segment = this.next && !this.next.released ? this.next : source.head;
    while (segment.next && segment.next.position <= this.position) segment = segment.next;
    this.next = segment.next ?? segment;
    this.inTransit = segment.next && log.contents.copy(segment, this.position);
    const bytes = Math.max(0, (this.inTransit ?? segment).bytes - this.fetchedBytes);
    const untilMs = finishMs(bytes);
    this.fetchedBytes += bytes;
    this.incoming.write(bytes, untilMs);
    log.clock.budget.step();
    return untilMs;
  }

  /** What it was fetching has come. Says whether only the source's active segment is left. */
  arrive(bytesPerMs: number): boolean {
    const { log, source, inTransit, next } = this;
    this.incoming.pause();
    if (inTransit && next) {
      log.receive(inTransit, next);
      this.position = next.position;
      this.fetchedBytes = 0;
      this.dropWhatSourceHas();
      log.owner.review();
      return false;
    }
    source.contents.catchUp();
    if (next !== source.active) return false;
    if (source.active.bytes - this.fetchedBytes <= CAUGHT_UP_MS * bytesPerMs) {
      this.dropWhatSourceHas();
      log.join(source);
      this.onJoined();
    }
    return true;
  }

  atOnce(): void {
    while (!this.log.written) {
      this.fetch(() => this.log.clock.now);
      this.arrive(Number.POSITIVE_INFINITY);
    }
  }

  private dropWhatSourceHas(): void {
    const { log, source } = this;
    let kept = log.head;
    while (!log.pass && kept.next && kept.next.position <= source.head.position) kept = kept.next;
    log.removeBefore(kept, source.lastRemoval);
  }
}

/** Counts what is written to some logs, each so many times. */
class WriteMeter {
  private readonly metered = new Map<Log, { times: number; countedBytes: number }>();

  add(log: Log, times = 1): void {
    if (!this.metered.has(log)) this.metered.set(log, { times, countedBytes: log.writtenBytes });
  }

  /** Since it was last taken. */
  take(): number {
    return sum(this.metered, ([log, metered]) => {
      const before = metered.countedBytes;
      metered.countedBytes = log.writtenBytes;
      return metered.times * (metered.countedBytes - before);
    });
  }
}

/** All that one broker sends of the partitions that are moving. The followers that are in sync come first. */
export class Outflow {
  private copies = 0;
  private followed = new WriteMeter();
  private bytesPerMs = 0;
  private readyMs = 0;

  constructor(private readonly clock: Clock) {}

  add(copy: Copy, followers: number, bytesPerSecond: number): void {
    if (this.copies++ === 0) [this.followed, this.readyMs] = [new WriteMeter(), this.clock.now];
    this.bytesPerMs = bytesPerSecond / 1000;
    this.followed.add(copy.source, followers);
    copy.outflow = this;
  }

  endCopy(): void {
    this.copies--;
  }

  /** The earliest that it can have sent so much more. */
  sentMs(bytes: number): number {
    this.readyMs += (bytes + this.followed.take()) / this.bytesPerMs;
    return this.readyMs;
  }
}

/** All that one broker is copying, which shares its throttle. */
export class Intake {
  private bytesPerMs = 0;
  /** The first is the one that is fetching. */
  private queue: Copy[] = [];
  /** Kafka counts the writes to replicas that have caught up against the throttle, until it is lifted. */
  private joined = new WriteMeter();
  private fetching: Copy | undefined;
  private readyMs = 0;

  constructor(private readonly clock: Clock) {}

  add(copy: Copy, bytesPerSecond: number): void {
    this.throttle(bytesPerSecond);
    this.queue.push(copy);
    if (this.fetching) return;
    this.joined = new WriteMeter();
    this.readyMs = this.clock.now;
    this.fetchNext();
  }

  throttle(bytesPerSecond: number): void {
    this.bytesPerMs = bytesPerSecond / 1000;
  }

  /** What is in transit for it still takes its time. */
  cancel(log: Log): void {
    for (const copy of this.queue) if (copy.log === log) copy.outflow?.endCopy();
    this.queue = this.queue.filter((copy) => copy.log !== log);
  }

  private fetchNext(): void {
    const [copy] = this.queue;
    this.fetching = copy;
    if (!copy) return;
    const untilMs = copy.fetch((bytes) => {
      this.readyMs += (bytes + this.joined.take()) / this.bytesPerMs;
      if (copy.outflow) this.readyMs = Math.max(this.readyMs, copy.outflow.sentMs(bytes));
      return Math.max(this.clock.now, Math.floor(this.readyMs));
    });
    this.clock.at(untilMs, Rank.upload, () => {
      if (this.queue[0] === copy) this.arrive(copy);
      this.fetchNext();
    });
  }

  private arrive(copy: Copy): void {
    const nearlyThere = copy.arrive(this.bytesPerMs);
    const { log } = copy;
    if (nearlyThere && !log.written) return;
    if (log.written) {
      this.cancel(log);
      this.joined.add(log);
    } else this.queue = [...this.queue.slice(1), copy];
  }
}
