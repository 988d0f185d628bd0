import type { Clock } from "../engine/clock.js";

/** Hears of each fall in size, just before it. Between falls a size only rises, so it misses no peak. */
export type FallListener = (logChange: number, diskChange: number) => void;

/** The running size of a set of replicas: a stream, a broker, the cluster or one replica. */
export class Gauge {
  readonly listeners: FallListener[] = [];
  /** The highest that the size has fallen from since the peaks were last forgotten. */
  fallenFromLogBytes = 0;
  fallenFromDiskBytes = 0;
  private sinceMs: number;
  private log = 0;
  private logPerMs = 0;
  /** Pending files and indexes. */
  private extra = 0;
  private extraPerMs = 0;

  constructor(
    private readonly clock: Clock,
    readonly otherBytes = 0,
  ) {
    this.sinceMs = clock.now;
  }

  get logBytes(): number {
    return Math.max(0, Math.round(this.log + this.logPerMs * (this.clock.now - this.sinceMs)));
  }

  get diskBytes(): number {
    const extra = Math.max(0, Math.round(this.extra + this.extraPerMs * (this.clock.now - this.sinceMs)));
    return this.logBytes + extra + this.otherBytes;
  }

  get peakLogBytes(): number {
    return Math.max(this.fallenFromLogBytes, this.logBytes);
  }

  get peakDiskBytes(): number {
    return Math.max(this.fallenFromDiskBytes, this.diskBytes);
  }

  forgetPeaks(): void {
    this.fallenFromLogBytes = 0;
    this.fallenFromDiskBytes = 0;
  }

  add(log: number, extra: number): void {
    if (log < 0 || log + extra < 0) {
      this.fallenFromLogBytes = this.peakLogBytes;
      this.fallenFromDiskBytes = this.peakDiskBytes;
      for (const listener of this.listeners) listener(log, log + extra);
    }
    this.log += log;
    this.extra += extra;
  }

  /** Changes how fast the size rises by itself. */
  accelerate(logPerMs: number, extraPerMs: number): void {
    const elapsedMs = this.clock.now - this.sinceMs;
    this.sinceMs = this.clock.now;
    this.log += this.logPerMs * elapsedMs;
    this.extra += this.extraPerMs * elapsedMs;
    this.logPerMs += logPerMs;
    this.extraPerMs += extraPerMs;
  }
}
