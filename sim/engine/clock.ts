import FlatQueue from "flatqueue";
import { Budget } from "./budget.js";
import { ZERO } from "./numbers.js";

/** The order of things that fall on one millisecond. Samples come after all of them. */
export const Rank = { change: 0, append: 1, unlink: 2, upload: 3, check: 4, cleaner: 5, judge: 6 } as const;
export type Rank = (typeof Rank)[keyof typeof Rank];

// Time, rank and order are packed into one number, which is exact for 34 years either side of time zero.
const ORDERS = 1024;
const KEYS_PER_MS = 8 * ORDERS;

const keyOf = (ms: number, rank: Rank, order: number) => ms * KEYS_PER_MS + rank * ORDERS + (order & (ORDERS - 1));

/** The virtual clock and its queue of events, in whole milliseconds. */
export class Clock {
  now = ZERO;
  private readonly queue = new FlatQueue<() => void>();
  private key = Number.NEGATIVE_INFINITY;
  private stopKey = Number.NEGATIVE_INFINITY;

  private ordersGiven = 0;
  private lastMoment = Number.NEGATIVE_INFINITY;

  constructor(
    readonly startMs: number,
    readonly endMs: number,
    readonly budget = new Budget(),
  ) {
    this.now = startMs;
  }

  /** `order` breaks ties within a rank. What falls after the end never runs. */
  at(ms: number, rank: Rank, action: () => void, order = 0): void {
    if (ms <= this.endMs) this.queue.push(action, keyOf(ms, rank, order));
  }

  /** A place of its own within a rank, so that ties do not depend on what else has been in the queue. */
  newOrder(): number {
    return this.ordersGiven++;
  }

  /** The time, with a fraction that puts what happens within one millisecond in order. */
  nextMoment(): number {
    const next = this.lastMoment + 1 / KEYS_PER_MS;
    if (next < this.now + 1) this.lastMoment = Math.max(this.now, next);
    return this.lastMoment;
  }

  runThrough(ms: number): void {
    const { queue } = this;
    this.stopKey = (ms + 1) * KEYS_PER_MS;
    for (let key = queue.peekValue(); key !== undefined && key < this.stopKey; key = queue.peekValue()) {
      this.key = key;
      this.now = Math.floor(key / KEYS_PER_MS);
      queue.pop()?.();
    }
    this.now = ms;
  }

  /** Moves straight to a moment if nothing else comes first. It spares a busy writer the queue. */
  skipTo(ms: number, rank: Rank, order: number): boolean {
    const key = keyOf(ms, rank, order);
    if (key >= this.stopKey || key > (this.queue.peekValue() ?? key)) return false;
    this.key = key;
    this.now = ms;
    return true;
  }

  /** The first turn of a periodic task, at or after a time, that has not already gone by. */
  nextTurn(originMs: number, everyMs: number, fromMs: number, rank: Rank): number {
    const earliestMs = keyOf(this.now, rank, 0) <= this.key ? this.now + 1 : this.now;
    const stepMs = Math.max(1, everyMs);
    return originMs + Math.max(0, Math.ceil((Math.max(fromMs, earliestMs) - originMs) / stepMs)) * stepMs;
  }
}

/** A wake-up that is only ever brought forward. Waking too early must be harmless to its owner. */
export class Alarm {
  private dueMs = Number.POSITIVE_INFINITY;
  private readonly ring: () => void;

  constructor(
    private readonly clock: Clock,
    private readonly rank: Rank,
    action: () => void,
    private readonly order = clock.newOrder(),
  ) {
    this.ring = () => {
      if (clock.now !== this.dueMs) return;
      this.cancel();
      action();
    };
  }

  noLaterThan(ms: number): void {
    const dueMs = Math.ceil(ms);
    if (dueMs >= this.dueMs) return;
    this.dueMs = dueMs;
    this.clock.at(dueMs, this.rank, this.ring, this.order);
  }

  cancel(): void {
    this.dueMs = Number.POSITIVE_INFINITY;
  }
}

/** No earlier than any moment within a millisecond. */
export const lastMomentOf = (ms: number) => ms + 1 - 1 / KEYS_PER_MS;
