/** How far a reader is behind the writers, at worst. */
import type { StreamWrites } from "../writers/stream-writes.js";

type Totals = StreamWrites["totals"];

export class Backlog {
  bytes = 0;
  lagMs = 0;

  /** The reader is at a place, counted in records of the whole stream, at a time. */
  see({ records, bytes }: Totals, place: number, ms: number): void {
    const writtenMs = records.timeAt(place);
    const waitingBytes = bytes.at(ms) - bytes.at(writtenMs);
    this.bytes = Math.max(this.bytes, waitingBytes);
    if (waitingBytes >= 1) this.lagMs = Math.max(this.lagMs, ms - writtenMs);
  }

  add({ bytes, lagMs }: Backlog): this {
    this.bytes = Math.max(this.bytes, bytes);
    this.lagMs = Math.max(this.lagMs, lagMs);
    return this;
  }
}

/** From time zero, by how far behind. Each of a stream's logs asks for the same, unless the reader falls off it. */
const known = new WeakMap<Totals, Map<number, { untilMs: number; backlog: Backlog }>>();

/** Of a reader that stays so many records behind for a stretch of time. */
export function trailingBacklog(totals: Totals, behind: number, fromMs: number, untilMs: number): Backlog {
  const backlog = new Backlog();
  if (behind === 0) return backlog;
  const byLag = known.get(totals) ?? new Map();
  const before = byLag.get(behind);
  if (fromMs === 0 && before?.untilMs === untilMs) return before.backlog;
  const { records } = totals;
  for (let ms = records.knots.after(fromMs); ms < untilMs; ms = records.knots.after(ms))
    backlog.see(totals, records.at(ms) - behind, ms);
  if (fromMs === 0) known.set(totals, byLag.set(behind, { untilMs, backlog }));
  return backlog;
}
