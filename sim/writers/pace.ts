/** How fast one partition is written to, which is all that a rule needs to know to give its bounds. */
export interface Pace {
  bytesPerMs: number;
  /** How far into the future its records may be stamped. */
  aheadMs: number;
  /** The most that arrives in a stretch of time. */
  bytesIn(lengthMs: number): number;
  /** The same, for a stretch that may begin with what the log holds already. */
  heldWithin(lengthMs: number): number;
}

export function steadyPace(bytesPerMs: number): Pace {
  const bytesIn = (lengthMs: number) => bytesPerMs && bytesPerMs * lengthMs;
  return { bytesPerMs, aheadMs: 0, bytesIn, heldWithin: bytesIn };
}
