/** The rules by which readers let go of what they have read. */
import { max } from "d3-array";
import type { ReaderCursor } from "../log/reader.js";
import type { LogSettings } from "../model/scenario.js";
import type { Held, RemovalRule } from "./rule.js";

const NONE: ReaderCursor[] = [];

/** The readers that a segment waits for. One that purges waits for none that does not. */
export function holdersOf({ readers, settings }: Held): ReaderCursor[] {
  if (!settings.removeAcknowledged) return NONE;
  return settings.purged ? readers.filter(({ reader }) => reader.purges) : readers;
}

/** A segment goes once they are all past it, so the slowest pins the log. With no reader, nothing is acknowledged. */
const acknowledgement: RemovalRule = {
  reason: "ack",
  removes: (log, segment) =>
    log.readers.length > 0 && holdersOf(log).every((reader) => reader.hasRead(segment.lastAppendMs)),
  dueMs: (log, segment) =>
    max(holdersOf(log), (reader) => reader.earliestReadMs(segment.lastAppendMs)) ?? Number.POSITIVE_INFINITY,
  keepsMs: (_pace, readersKeepUp) => (readersKeepUp ? 0 : Number.POSITIVE_INFINITY),
  keepsBytes: (_pace, readersKeepUp) => (readersKeepUp ? 0 : Number.POSITIVE_INFINITY),
};

/** Kafka's delete-records closes no segment. */
const purge: RemovalRule = {
  ...acknowledgement,
  sparesActive: true,
  dueMs(log, segment, heldBytes) {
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
