/** The verdict score on steady streams. See docs/accuracy.md. */
import { scoredScenario } from "./scored.js";
import { testScore } from "./scoring.js";

/** In these, the moment at which a segment closes or a pass starts decides a target on keys or erasure. */
const HARD_SEEDS = [60, 62, 86, 158, 163, 192, 207, 214];

/**
 * The most that the median price may be, and the shares that are uncertain with 1.25 and with 2 times the room. For
 * sizes from a history these are the goals, and for the rest what the default seeds give.
 */
const MOST = {
  "size from a history": { price: 1.1, uncertain: [0.08, 0.01] },
  "size from a stated size": { price: 1.1, uncertain: [0.09, 0.01] },
  "replay from a history": { price: 1.02, uncertain: [0.2, 0.05] },
  "replay from a stated size": { price: 1.02, uncertain: [0.2, 0.05] },
  "keep-keys from a history": { price: 1.02, uncertain: [0.15, 0.15] },
  "keep-keys from a stated size": { price: 1.02, uncertain: [0.15, 0.15] },
  "erase from a history": { price: 1.15, uncertain: [0.26, 0.05] },
  "erase from a stated size": { price: 1.15, uncertain: [0.26, 0.05] },
};

testScore(scoredScenario, MOST, HARD_SEEDS);
