import type { Log } from "../log/log.js";
import type { Observer } from "../log/stream.js";

/** Chance and the forecast's own error move a dirty ratio by up to about this much. */
const HAIR = 0.015;

/** Where the forecast starts a pass with the ratio only a hair over its threshold, a real one may start a segment later. */
export class CloseCalls implements Observer {
  private readonly tops = new Map<Log, { seenBytes: number; ifLateBytes: number }>();

  beforeRemoval(log: Log): void {
    const { keyed, segmentBytes } = log.settings;
    if (keyed?.schedule.kind !== "dirty-ratio" || !log.broker.cleaner.qualifies(log)) return;
    const { ratio, newest } = log.dirty;
    const top = this.tops.get(log) ?? { seenBytes: 0, ifLateBytes: 0 };
    this.tops.set(log, top);
    top.seenBytes = Math.max(top.seenBytes, log.closed.bytes);
    const excess = ratio - keyed.schedule.ratio;
    if (excess > 0 && excess < HAIR)
      top.ifLateBytes = Math.max(top.ifLateBytes, log.closed.bytes + Math.min(segmentBytes, 2 * (newest?.bytes ?? 0)));
  }

  /** How much taller a log's tallest tooth might have been. */
  extraBytes(log: Log): number {
    const top = this.tops.get(log);
    return top ? Math.max(0, top.ifLateBytes - top.seenBytes) : 0;
  }
}
