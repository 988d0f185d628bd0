import { type Clock, Rank } from "../engine/clock.js";
import { ZERO } from "../engine/numbers.js";
import type { Segment } from "./segment.js";
import type { TrackRecorder } from "./track.js";

/** A file that takes up room as it is written, before it is part of the log. */
export class Output {
  private bytes = 0;
  private untilMs = ZERO;
  private perMs = 0;

  constructor(
    private readonly clock: Clock,
    private readonly track: TrackRecorder,
  ) {}

  get soFar(): number {
    return this.bytes - this.perMs * Math.max(0, this.untilMs - this.clock.now);
  }

  /** It gains so many bytes by a time. What it was last told to gain must be there. */
  write(bytes: number, untilMs: number): void {
    const { now } = this.clock;
    this.bytes += bytes;
    this.untilMs = untilMs;
    this.runAt(untilMs > now ? bytes / (untilMs - now) : 0);
    if (untilMs <= now) this.track.add(0, bytes);
  }

  pause(): void {
    this.runAt(0);
  }

  /** Gives what it holds, which is still on the track. */
  end(): number {
    const bytes = this.soFar;
    this.bytes = 0;
    this.pause();
    return bytes;
  }

  abandon(): void {
    this.track.add(0, -this.end());
  }

  private runAt(perMs: number): void {
    if (perMs !== this.perMs) this.track.accelerate(perMs - this.perMs);
    this.perMs = perMs;
  }
}

/** One replica's files: puts each change of size on its track, and unlinks released files late. */
export class Disk {
  /** What a pass has written of its next segment. */
  readonly output: Output;
  /** What has come of the next segment that is being copied from another replica. */
  incoming: Output | undefined = undefined;
  /** Since time zero: gone from the log, and gone from the disk. */
  reclaimedBytes = ZERO;
  freedBytes = ZERO;
  private readonly order: number;
  private waitingBytes = 0;
  /** While unlinking is put off: the unlinks that have come due, and how long after the start of that. */
  private putOff: { fromMs: number; unlinks: [afterMs: number, unlink: () => void][] } | undefined = undefined;

  constructor(
    private readonly clock: Clock,
    readonly track: TrackRecorder,
  ) {
    this.order = clock.newOrder();
    this.output = new Output(clock, track);
  }

  get pendingBytes(): number {
    return this.waitingBytes + this.output.soFar + (this.incoming?.soFar ?? 0);
  }

  /**
   * The segments leave the log now and the disk later. A replacement is the output that a pass has finished. Gives
   * what the log loses.
   */
  release(segments: Segment[], replacement: Segment | undefined, unlinkDelayMs: number): number {
    const { clock } = this;
    let reclaimed = -(replacement?.bytes ?? 0);
    let indexChange = replacement?.indexBytes ?? 0;
    let overwritten = 0;
    for (const { bytes, indexBytes, releasedFile } of segments) {
      reclaimed += bytes;
      indexChange -= indexBytes;
      overwritten += releasedFile?.bytes ?? 0;
    }
    this.track.add(-reclaimed, reclaimed - overwritten + indexChange);
    if (replacement) this.output.end();
    for (const segment of segments) {
      segment.releasedFile ??= { bytes: 0 };
      this.waitingBytes += segment.bytes - segment.releasedFile.bytes;
      segment.releasedFile.bytes = segment.bytes;
    }
    const freed = clock.now > 0 ? reclaimed : 0;
    this.reclaimedBytes += freed;
    clock.at(clock.now + unlinkDelayMs, Rank.unlink, () => this.unlink(segments, freed), this.order);
    return reclaimed;
  }

  /** Keeps the released files as they are, to stand for a stretch in which each that goes is followed by another. */
  putOffUnlinks(): void {
    this.putOff = { fromMs: this.clock.now, unlinks: [] };
  }

  resumeUnlinks(): void {
    const { clock, putOff } = this;
    this.putOff = undefined;
    for (const [afterMs, unlink] of putOff?.unlinks ?? [])
      clock.at(clock.now + afterMs, Rank.unlink, unlink, this.order);
  }

  /** The earliest timer for a name unlinks whichever file then waits under it. */
  private unlink(segments: Segment[], freed: number): void {
    if (this.putOff) {
      this.putOff.unlinks.push([this.clock.now - this.putOff.fromMs, () => this.unlink(segments, freed)]);
      return;
    }
    let bytes = 0;
    for (const { releasedFile } of segments) bytes += releasedFile?.bytes ?? 0;
    this.track.add(0, -bytes);
    for (const { releasedFile } of segments) if (releasedFile) releasedFile.bytes = 0;
    this.waitingBytes -= bytes;
    this.freedBytes += freed;
  }
}
