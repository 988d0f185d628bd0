/** One removal pass over one log: map the dirty keys, then rewrite the log from its start, group by group. */
import type { PassTerms, Rewritten } from "../log/contents.js";
import type { Log } from "../log/log.js";
import { OFFSET_ENTRY_BYTES, type Segment, TIME_ENTRY_BYTES } from "../log/segment.js";
import type { KeyedRetention, LogSettings } from "../model/scenario.js";
import { MAX_OFFSET_SPAN } from "./rolling.js";

/** When so many bytes will have been read, in batches like a segment's, and written. */
export type FinishMs = (readBytes: number, writtenBytes: number, like: Segment) => number;

/** A run of final segments is passed over at once if it has more than this many. */
const LONG_RUN = 32;
/** Looking at so many segments takes as long as rewriting one. */
const LOOKS_A_STEP = 64;

export class Pass {
  readonly terms: PassTerms;
  private readonly settings: LogSettings;
  private lastSwapped: Segment | undefined;
  private group: Segment[] = [];
  private output: Rewritten | undefined;
  /** Since when it has met only final segments, and the bytes of those that the step under way passes over. */
  private finalSinceMs = Number.POSITIVE_INFINITY;
  private skippedBytes = 0;
  private readBytes = 0;
  private keptBytes = 0;

  constructor(
    readonly log: Log,
    keyed: KeyedRetention,
    keyMapKeys: number,
  ) {
    const { dirty, contents, clock } = log;
    log.owner.beforeRemoval();
    dirty.measure(keyed);
    const { endPosition, bytesRead, full } = contents.mapKeys(dirty.position, dirty.first, dirty.end, keyMapKeys);
    this.terms = { endPosition, bytesRead, full, startMs: clock.now, horizonMs: clock.now + keyed.tombstoneMs };
    this.settings = log.settings;
    dirty.lastMapFull = full;
    dirty.anyMapFull ||= full;
    log.pass = this.terms;
  }

  /**
   * Swaps in the group that was being rewritten, and starts on the next. Gives the time of the next step, or
   * undefined once the pass is over. `steady` says that the pass keeps its speed whatever other threads do.
   */
  step(finishMs: FinishMs, steady: boolean): number | undefined {
    const { log, terms } = this;
    if (this.output) {
      if (this.skippedBytes > 0) log.passOver(this.skippedBytes);
      log.replace(this.lastSwapped, this.group, this.output);
      this.lastSwapped = this.output.segment;
      this.output = undefined;
    }
    this.skippedBytes = steady ? this.skipFinal() : 0;
    const first = this.lastSwapped?.next ?? log.head;
    if (first.position >= terms.endPosition) {
      // What never goes by age is still compacted like the rest.
      if (this.keptBytes < this.readBytes)
        log.removeStaying(Math.floor(log.stayingBytes * (1 - this.keptBytes / this.readBytes)), "keyed");
      log.endPass(this.lastSwapped ?? first);
      return undefined;
    }
    const bytesRead = this.gather(first);
    log.clock.budget.step();
    this.output = log.contents.rewrite(this.group, terms);
    const { bytes } = this.output.segment;
    this.readBytes += bytesRead + this.skippedBytes;
    this.keptBytes += bytes + this.skippedBytes;
    const untilMs = finishMs(bytesRead + this.skippedBytes, bytes + this.skippedBytes, first);
    if (this.skippedBytes > 0) log.disk.putOffUnlinks();
    log.disk.output.write(bytes, this.skippedBytes > 0 ? log.clock.now : untilMs);
    return untilMs;
  }

  /** Groups that were swapped in stay. */
  abort(): void {
    const { log, output } = this;
    if (output) {
      log.disk.resumeUnlinks();
      log.disk.output.abandon();
      log.contents.discard(output.segment);
    }
    log.endPass(undefined);
  }

  /**
   * Rewriting one final segment after another changes nothing but the time, once the files that wait to be unlinked
   * are at their most. Years of fresh keys are mostly that. Gives the bytes that it passes over.
   */
  private skipFinal(): number {
    const { log, settings, lastSwapped, terms } = this;
    const { contents, clock } = log;
    const next = lastSwapped?.next;
    this.finalSinceMs =
      next && contents.isFinal(next) ? Math.min(this.finalSinceMs, clock.now) : Number.POSITIVE_INFINITY;
    if (!next || clock.now - this.finalSinceMs <= settings.unlinkDelayMs) return 0;
    let [last, count, bytes] = [next, 0, 0];
    for (let segment = next; segment.next && segment.next.position < terms.endPosition; segment = segment.next) {
      if (!contents.isFinal(segment.next) || segment.bytes + segment.next.bytes <= settings.segmentBytes) break;
      last = segment;
      bytes += segment.bytes;
      count++;
    }
    log.clock.budget.step(count / LOOKS_A_STEP);
    if (count <= LONG_RUN) return 0;
    this.lastSwapped = last;
    return bytes;
  }

  /** Neighbours are grouped greedily by their sizes *before* cleaning. Gives the group's size. */
  private gather(first: Segment): number {
    const { segmentBytes, indexBytes, joinsWithinMs } = this.settings;
    let { bytes, offsetEntries, timeEntries } = first;
    this.group = [first];
    for (let segment = first.next; segment?.next && segment.position < this.terms.endPosition; segment = segment.next) {
      offsetEntries += segment.offsetEntries;
      timeEntries += segment.timeEntries;
      const fits =
        bytes + segment.bytes <= segmentBytes &&
        (!joinsWithinMs ||
          Math.floor(segment.lastAppendMs / joinsWithinMs) === Math.floor(first.lastAppendMs / joinsWithinMs)) &&
        Math.max(offsetEntries * OFFSET_ENTRY_BYTES, timeEntries * TIME_ENTRY_BYTES) <= indexBytes &&
        (segment.bytes === 0 || segment.next.baseOffset - 1 - first.baseOffset <= MAX_OFFSET_SPAN);
      if (!fits) break;
      bytes += segment.bytes;
      this.group.push(segment);
    }
    return bytes;
  }
}
