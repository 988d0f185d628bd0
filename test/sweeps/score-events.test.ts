/** The verdict score with faults, moves, tiering and changes of pace. See docs/accuracy.md. */
import { EVENTS, eventfulScenario } from "./eventful.js";
import { testScore } from "./scoring.js";

/** What the default seeds give. */
const MOST = {
  "size from a history": { price: 1.1, uncertain: [0.19, 0.01] },
  "size from a stated size": { price: 1.15, uncertain: [0.22, 0.01] },
  "replay from a history": { price: 1.02, uncertain: [0.24, 0.15] },
  "replay from a stated size": { price: 1.02, uncertain: [0.24, 0.15] },
  "keep-keys from a history": { price: 1.02, uncertain: [0.29, 0.29] },
  "keep-keys from a stated size": { price: 1.02, uncertain: [0.29, 0.29] },
  "erase from a history": { price: 1.25, uncertain: [0.35, 0.1] },
  "erase from a stated size": { price: 1.25, uncertain: [0.38, 0.13] },
};

testScore((seed) => eventfulScenario(seed, EVENTS), MOST);
