/** A bound for several streams. Each gets a value of its own, so that the least is given up, and none is lengthened. */
import { least } from "d3-array";
import type { Setting } from "../../scenarios/platforms/platform.js";
import { configOf } from "../../scenarios/platforms/rules.js";
import { listText } from "../../scenarios/values/errors.js";
import type { Simulation } from "../../sim/simulation.js";
import { type Plan, settingsToday, streamNames, withoutPlanned } from "../planned.js";
import type { BoundKnob } from "../search/bounds.js";
import { choiceText } from "../search/changes.js";
import { editOf } from "../search/choice.js";
import { type SearchOptions, search } from "../search/search.js";
import { type Answer, planSentences, TODAY_WILL_DO, whenText } from "./explain.js";

/** Nothing if no values work. The answer's one value is the lowest. */
export function* sharedBound(
  plan: Plan,
  setting: Setting,
  knob: BoundKnob,
  options: SearchOptions,
): Simulation<Answer | undefined> {
  const { atMs = 0 } = options;
  const found = yield* search(withoutPlanned(plan, plan.streams), {
    ...options,
    only: knob,
    allowNewBounds: true,
    throttle: undefined,
  });
  const { choice, works } = found.trial;
  if (!works) return undefined;
  const streams = plan.streams.filter((stream) => choice.turns.some((turn) => turn.stream === stream));
  const steps = streams.map((stream) => {
    const own = choice.turns.filter((turn) => turn.stream === stream);
    return {
      stream,
      atMs,
      config: configOf(plan.platform, Object.fromEntries(own.map((turn) => [turn.setting.knob, turn.value]))),
    };
  });
  const cut = choice.turns.filter((turn) => turn.setting === setting).map(({ value }) => Number(value));
  const value =
    least(cut.length > 0 ? cut : plan.streams.map((stream) => settingsToday(plan, stream)[knob])) ?? Infinity;
  const spared = streamNames({ ...plan, streams: plan.streams.filter((stream) => !streams.includes(stream)) });
  const sentences = [
    `Set ${choiceText(found.plan, choice)} ${whenText(atMs)}: that gives up the least history that meets every target.`,
    ...(spared.length > 0
      ? [`${listText(spared, "and")} can stay as ${spared.length > 1 ? "they are" : "it is"}.`]
      : []),
  ];
  return {
    value,
    streams: streams.length > 0 ? streams : plan.streams,
    proposal: { edit: editOf(found.plan, choice, atMs), steps, atMs },
    sentences: [
      ...(streams.length > 0 ? sentences : [TODAY_WILL_DO]),
      ...planSentences(plan, (change) => !found.plan.changes.includes(change)),
    ],
  };
}
