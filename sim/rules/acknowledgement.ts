/** The rules by which readers let go of what they have read. */
import { max, min } from "d3-array";
import type { ReaderCursor } from "../log/reader.js";
import type { Segment } from "../log/segment.js";
import type { LogSettings } from "../model/scenario.js";
import type { Held, RemovalRule } from "./rule.js";

const NEVER = Number.POSITIVE_INFINITY;
const NONE: ReaderCursor[] = [];

/** The readers that a segment waits for. One that purges waits for none that does not, or that has yet to start. */
export function holdersOf({ readers, settings, clock }: Held): ReaderCursor[] {
  if (!settings.removeAcknowledged) return NONE;
  return settings.purged ? readers.filter(({ reader }) => reader.purges && reader.fromMs <= clock.now) : readers;
}

/** A segment goes once they are all past it, so the slowest pins the log. With none, nothing is acknowledged. */
const acknowledgement: RemovalRule = {
  reason: "ack",
  removes(log, segment) {
    const holders = holdersOf(log);
    return holders.length > 0 && holders.every((reader) => reader.hasRead(segment.lastAppendMs));
  },
  dueMs: (log, segment) =>
    max(holdersOf(log), (reader) => reader.earliestReadMs(segment.lastAppendMs)) ??
    min(log.readers, ({ reader }) => (reader.purges ? reader.fromMs : undefined)) ??
    NEVER,
  keepsMs: (_pace, readersKeepUp) => (readersKeepUp ? 0 : NEVER),
  keepsBytes: (_pace, readersKeepUp) => (readersKeepUp ? 0 : NEVER),
};

/** An application that writes in transactions reads only what is committed. */
const isCommitted = ({ openTransaction }: Held, { next }: Segment) => (next?.position ?? NEVER) <= openTransaction;

/** Kafka's delete-records closes no segment. */
const purge: RemovalRule = {
  ...acknowledgement,
  sparesActive: true,
  removes: (log, segment, heldBytes) => isCommitted(log, segment) && acknowledgement.removes(log, segment, heldBytes),
  dueMs(log, segment, heldBytes) {
    if (!isCommitted(log, segment)) return NEVER;
    const readMs = acknowledgement.dueMs(log, segment, heldBytes);
    if (segment.next) return readMs;
    // That frees nothing, so it need not be as often as a cleaner looks.
    const nextMs = log.removedUpToMs + log.stream.cluster.checkEveryMs;
    return Math.max(nextMs, segment.lastAppendMs > log.removedUpToMs ? readMs : log.contents.timeToGrow(1));
  },
};

export function readerRules({ removeAcknowledged, purged }: LogSettings): RemovalRule[] {
  return removeAcknowledged ? [purged ? purge : acknowledgement] : [];
}
