/** The verdict score with growth, compression, jitter, shared keys, slow cleaners and readers that purge. See docs/accuracy.md. */
import { eventfulScenario, VARIATIONS } from "./eventful.js";
import { testScore } from "./scoring.js";

/** What the default seeds give. */
const MOST = {
  "size from a history": { price: 1.1, uncertain: [0.17, 0.04] },
  "size from a stated size": { price: 1.15, uncertain: [0.22, 0.04] },
  "replay from a history": { price: 1.02, uncertain: [0.1, 0] },
  "replay from a stated size": { price: 1.02, uncertain: [0.1, 0] },
  "keep-keys from a history": { price: 1.02, uncertain: [0.14, 0.14] },
  "keep-keys from a stated size": { price: 1.02, uncertain: [0.15, 0.15] },
  "erase from a history": { price: 1.25, uncertain: [0.29, 0.16] },
  "erase from a stated size": { price: 1.25, uncertain: [0.32, 0.16] },
};

testScore((seed) => eventfulScenario(seed, VARIATIONS), MOST);
