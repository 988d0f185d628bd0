import type { Log } from "../log/log.js";

/** The forecast counts expected keys, so a fraction is the chance of losing one. Less than this is no risk. */
export const NEGLIGIBLE_KEYS = 0.01;

/**
 * The live keys of one copy that removals from time zero on have left without a value. A key that is written again is
 * no longer lost, so each log is counted just after each removal, when it has most.
 */
export class LostKeys {
  /** The sum of each log's highest count. */
  peak = 0;
  private readonly peaks = new Map<Log, number>();

  /** Gives the log's count now. */
  see(log: Log): number {
    const { firstCopies } = log.replica;
    const lost = firstCopies && firstCopies * log.census.lostKeys("time-zero");
    const rise = lost - (this.peaks.get(log) ?? 0);
    if (rise > 0) {
      this.peak += rise;
      this.peaks.set(log, lost);
    }
    return lost;
  }
}
