/** What it would take to fit, where nothing that is allowed does. */

import { settingsAt } from "../../sim/model/scenario.js";
import type { Simulation } from "../../sim/simulation.js";
import { blocksOf } from "../allowances.js";
import { harmOf } from "../harm.js";
import type { Plan } from "../planned.js";
import type { Block } from "../results.js";
import { type Found, type SearchOptions, search } from "./search.js";

const ALL = { allowKeyLoss: true, allowReaderLoss: true, allowNewBounds: true };

/** Nothing if even that is not enough. */
export function* ifAllowed(
  plan: Plan,
  options: SearchOptions,
): Simulation<{ found: Found; blocks: Block[] } | undefined> {
  if (options.allowKeyLoss && options.allowNewBounds && options.allowReaderLoss === true) return undefined;
  const found = yield* search(plan, { ...options, ...ALL });
  if (!found.trial.works) return undefined;
  const blocks = blocksOf(harmOf(found.trial.scenario, plan.scenario), options);
  const bounded = found.trial.choice.turns.flatMap(({ stream, setting }) => {
    if (stream === undefined || setting.knob !== "ageBoundMs" || options.allowNewBounds) return [];
    const { name } = plan.scenario.streams[stream];
    const { ageBoundMs, keyed } = settingsAt(found.plan.scenario, stream, Infinity);
    const isCovered = keyed && (options.allowKeyLoss || blocks.some((block) => block.stream === name));
    if (ageBoundMs < Infinity || isCovered) return [];
    return {
      stream: name,
      text: `sets a retention on ${name}, which is kept for ever today`,
      option: "--allow-new-bounds",
    };
  });
  return blocks.length + bounded.length > 0 ? { found, blocks: [...blocks, ...bounded] } : undefined;
}
