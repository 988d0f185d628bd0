/** Segments rewritten by passes, and runs of the other rules. */
const MOST_STEPS = 5e7;
/** Segments in memory at one time. */
export const MOST_HELD_SEGMENTS = 3e6;

/** A run turned out to have more work than could be foreseen. */
export class TooMuchWork extends Error {
  override name = "TooMuchWork";
}

/** Counts the work that cannot be estimated beforehand, so that a run ends even if it has too much of it. */
export class Budget {
  steps = 0;
  segmentsMade = 0;
  private heldSegments = 0;

  constructor(private readonly mostSteps = MOST_STEPS) {}

  step(steps = 1): void {
    this.steps += steps;
    if (this.steps <= Math.min(MOST_STEPS, this.mostSteps)) return;
    throw new TooMuchWork(
      `The run needs more than ${MOST_STEPS / 1e6} million segment rewrites and rule checks: shorten it, or give it larger segments, a larger key map, a higher dirty ratio or a finite cleaner speed.`,
    );
  }

  holdSegments(change: number): void {
    this.heldSegments += change;
    if (change > 0) this.segmentsMade++;
    if (this.heldSegments <= MOST_HELD_SEGMENTS) return;
    throw new TooMuchWork(
      `The logs come to hold more than ${MOST_HELD_SEGMENTS / 1e6} million segments at once: use larger segments, a longer segment.ms or a shorter run.`,
    );
  }
}
