/**
 * A broker's cleaner threads, which serve all of its replicas. A thread looks for the dirtiest log that qualifies,
 * does one pass and looks again at once; if it finds none it sleeps. Looks that can find nothing are skipped.
 */

import { range } from "d3-array";
import { Alarm, type Clock, Rank } from "../engine/clock.js";
import { ZERO } from "../engine/numbers.js";
import type { Log } from "../log/log.js";
import type { Segment } from "../log/segment.js";
import type { CleanerSettings, LogSettings } from "../model/scenario.js";
import { type FinishMs, Pass } from "./pass.js";
import { rereadFactor } from "./read-buffer.js";
import { passDueMs } from "./schedules.js";

/** A replica, as its cleaner sees it. */
export interface Served {
  readonly log: Log;
  /** Breaks ties: by stream name, then partition. */
  readonly order: number;
  /** The cleaner leaves it alone. */
  readonly shunned: boolean;
  applyRules(): void;
}

interface Thread {
  alarm: Alarm;
  pass: Pass | undefined;
  /** When its work so far is done, in fractions of a millisecond; for a sleeping thread, the time of its next look. */
  readyMs: number;
  finishMs: FinishMs;
}

export class Cleaner {
  /** How many it ever serves. */
  logs = 0;
  private threads: Thread[] = [];
  private running = true;
  private busyThreads = 0;
  private busySinceMs = ZERO;
  private busyThreadMs = ZERO;
  private saturatedSinceMs = ZERO;
  private workingSinceMs = ZERO;
  private passesStarted = 0;
  /** The logs that qualify, with their dirty ratios. */
  private readonly candidates = new Map<Served, number>();
  /** Compacted logs whose other rules have something to remove: it is the cleaner that runs those. */
  private readonly removalsDue = new Set<Served>();

  constructor(
    private readonly clock: Clock,
    public settings: CleanerSettings,
    private readonly index: number,
  ) {
    this.restart();
  }

  get stopped(): boolean {
    return this.threads.length === 0;
  }

  /** False if all its threads have been busy for the last quarter of the run. */
  get keepsUp(): boolean {
    const { now, startMs } = this.clock;
    return this.busyThreads < this.threads.length || now - this.saturatedSinceMs < (now - startMs) / 4;
  }

  /** How long it is since all its threads were idle. */
  get workingMs(): number {
    return this.busyThreads && this.clock.now - this.workingSinceMs;
  }

  get waitingLogs(): number {
    return this.candidates.size;
  }

  /** The time that a thread has spent in passes, on average. */
  get busyMs(): number {
    return (
      this.busyThreadMs +
      (this.busyThreads && (this.busyThreads / this.threads.length) * (this.clock.now - this.busySinceMs))
    );
  }

  /** How long one pass ahead in the queue holds up a log, on average. */
  get waitPerPassMs(): number {
    return this.passesStarted && this.busyMs / this.passesStarted;
  }

  /** Chance decides whether a log just misses a look, and how many others qualify just before it. */
  get queueingMs(): number {
    return this.settings.backoffMs + this.waitPerPassMs * Math.ceil(Math.sqrt(this.logs - 1));
  }

  /** The most output that can lie beside files not yet unlinked. A thread reads at least as much as it writes. */
  mostPendingBytes({ unlinkDelayMs, segmentBytes }: LogSettings): number {
    return this.threads.length * ((this.settings.bytesPerSecond * (unlinkDelayMs + 1)) / 1000 / 2 + 2 * segmentBytes);
  }

  qualifies(served: Served): boolean {
    return this.candidates.has(served);
  }

  configure(settings: CleanerSettings): void {
    this.settings = settings;
    this.restart();
  }

  setRunning(running: boolean): void {
    if (running === this.running) return;
    this.running = running;
    this.restart();
  }

  /** Cuts short the pass over a log, if there is one. */
  leave(log: Log): void {
    const thread = this.threads.find(({ pass }) => pass?.log === log);
    if (!thread) return;
    this.abort(thread);
    thread.readyMs = this.clock.now + this.settings.backoffMs;
    this.wake();
  }

  /** Takes note of whether a log has work for it now. Gives the time at which to ask again. */
  consider(served: Served, removalDue: boolean): number {
    const { log } = served;
    const { keyed } = log.settings;
    const tended = keyed !== undefined && !log.pass && !served.shunned;
    if (tended && removalDue) this.removalsDue.add(served);
    else if (this.removalsDue.size > 0) this.removalsDue.delete(served);
    if (tended) log.dirty.measure(keyed);
    const dueMs = tended ? passDueMs(log, keyed) : Number.POSITIVE_INFINITY;
    const qualifies = dueMs <= this.clock.now;
    if (qualifies) this.candidates.set(served, log.dirty.ratio);
    else if (this.candidates.size > 0) this.candidates.delete(served);
    if (!tended) return dueMs;
    if (qualifies || removalDue) this.wake();
    return qualifies ? log.dirty.growsAtMs : Math.min(dueMs, log.dirty.growsAtMs);
  }

  private dirtiest(): Served | undefined {
    let best: Served | undefined;
    let most = -1;
    this.candidates.forEach((ratio, served) => {
      if (best && (ratio < most || (ratio === most && served.order > best.order))) return;
      best = served;
      most = ratio;
    });
    return best;
  }

  private restart(): void {
    const stopping = this.threads;
    for (const thread of stopping) this.abort(thread);
    for (const thread of stopping) thread.alarm.cancel();
    const count = this.running ? this.settings.threads : 0;
    this.threads = range(count).map((number) => {
      const thread: Thread = {
        alarm: new Alarm(this.clock, Rank.cleaner, () => this.work(thread), this.index * count + number),
        pass: undefined,
        readyMs: this.clock.now,
        finishMs: (read, written, like) => this.finishMs(thread, read, written, like),
      };
      return thread;
    });
    this.wake();
  }

  private abort(thread: Thread): void {
    const { pass } = thread;
    thread.alarm.cancel();
    this.assign(thread, undefined);
    pass?.abort();
  }

  /** Sets the alarm of the sleeping thread whose look comes first, if there is anything for it to find. */
  private wake(): void {
    const { clock, threads } = this;
    if (this.busyThreads === threads.length || this.candidates.size + this.removalsDue.size === 0) return;
    let first: Thread | undefined;
    let firstMs = Number.POSITIVE_INFINITY;
    for (const thread of threads) {
      const lookMs = thread.pass
        ? firstMs
        : clock.nextTurn(thread.readyMs, this.settings.backoffMs, clock.now, Rank.cleaner);
      if (lookMs >= firstMs) continue;
      first = thread;
      firstMs = lookMs;
    }
    first?.alarm.noLaterThan(firstMs);
  }

  private work(thread: Thread): void {
    const { now } = this.clock;
    let nextMs: number | undefined = now;
    while (nextMs === undefined || nextMs <= now) {
      if (thread.pass) {
        nextMs = thread.pass.step(
          thread.finishMs,
          this.threads.length === 1 || !Number.isFinite(this.settings.sharedBytesPerSecond),
        );
        if (nextMs === undefined) this.applyOtherRules();
      } else nextMs = undefined;
      if (nextMs === undefined) nextMs = this.look(thread);
    }
    if (thread.pass) thread.alarm.noLaterThan(nextMs);
    this.wake();
  }

  /** Starts a pass or goes to sleep. Gives the time of the thread's next step. */
  private look(thread: Thread): number {
    const { now } = this.clock;
    const best = this.dirtiest();
    const keyed = best?.log.settings.keyed;
    if (!best || !keyed) {
      thread.readyMs = now + Math.max(1, this.settings.backoffMs);
      this.assign(thread, undefined);
      this.applyOtherRules();
      return thread.readyMs;
    }
    const pass = new Pass(best.log, keyed, Math.max(1, this.settings.keyMapKeys));
    this.candidates.delete(best);
    this.removalsDue.delete(best);
    this.assign(thread, pass);
    this.passesStarted++;
    thread.alarm.cancel();
    thread.readyMs = now;
    return this.finishMs(thread, pass.terms.bytesRead, 0, best.log.dirty.first);
  }

  private applyOtherRules(): void {
    if (this.removalsDue.size > 0) for (const served of [...this.removalsDue]) served.applyRules();
  }

  private assign(thread: Thread, pass: Pass | undefined): void {
    this.busyThreadMs = this.busyMs;
    this.busySinceMs = this.clock.now;
    if (this.busyThreads === 0) this.workingSinceMs = this.clock.now;
    if (pass && !thread.pass) this.saturatedSinceMs = this.clock.now;
    this.busyThreads += (pass ? 1 : 0) - (thread.pass ? 1 : 0);
    thread.pass = pass;
  }

  /** The shared throttle is divided among the threads that are busy when a step starts. */
  private finishMs(thread: Thread, readBytes: number, writtenBytes: number, like: Segment): number {
    const { bytesPerSecond, sharedBytesPerSecond, threads } = this.settings;
    const throttledBytes = Number.isFinite(sharedBytesPerSecond)
      ? readBytes * rereadFactor(like, threads) + writtenBytes
      : 0;
    thread.readyMs += Math.max(
      (1000 * (readBytes + writtenBytes)) / bytesPerSecond,
      (1000 * throttledBytes * this.busyThreads) / sharedBytesPerSecond,
    );
    return Math.floor(thread.readyMs);
  }
}
