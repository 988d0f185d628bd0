/** A candidate answer: the settings to apply, and the edit that puts them in place of the planned change of rules. */

import { groups, sort } from "d3-array";
import { dequal } from "dequal";
import type { Edit } from "../../scenarios/format/resolve.js";
import type { Knob, Knobs } from "../../scenarios/platforms/knobs.js";
import type { Config } from "../../scenarios/platforms/platform.js";
import { applyCommand, configOf, isRemovalRule, type Rules, settingValues } from "../../scenarios/platforms/rules.js";
import { unlessBad } from "../../scenarios/values/errors.js";
import { typedDuration } from "../../scenarios/values/units.js";
import { settingsAt } from "../../sim/model/scenario.js";
import {
  changesOf,
  changesRules,
  type Plan,
  plannedValues,
  replanned,
  resolved,
  ruleSteps,
  type Step,
  settingsToday,
  type WrittenChange,
} from "../planned.js";

export interface Proposal {
  edit: Edit;
  /** What to apply, in the platform's own names and units. */
  steps: { stream: number; atMs: number; config: Config }[];
  /** What else it counts on being done, at another time than the scenario plans. */
  byHand?: { atMs: number; text: string }[];
  atMs: number;
  /** The same with no setting in its steps that could be left out. */
  trimmed?(): Proposal;
}

interface Wanted {
  rulesFor(stream: number): Rules;
  /** Settings that the command names even if they are in force already. */
  knobs: Partial<Knobs>;
  atMs: number;
}

/**
 * Whatever else the replaced change would have set, such as a segment size, becomes part of the answer: the command
 * must not depend on a change that will no longer be made.
 */
export function propose(plan: Plan, { rulesFor, knobs, atMs }: Wanted): Proposal {
  const replaced = sort(
    plan.changes.filter((change) => changesRules(plan, change)),
    ({ fields }) => fields.at,
  );
  const plannedFor = (stream: number) => replaced.filter((change) => change.stream === stream);
  const steps = plan.streams.flatMap((stream) => {
    const carried = plannedFor(stream)
      .flatMap((change) => plannedValues(change))
      .flatMap(({ setting, value }) => (setting && !isRemovalRule(setting.knob) ? [[setting.knob, value]] : []));
    return ruleSteps(plan, stream, rulesFor(stream), atMs).map((step, index, all) =>
      index < all.length - 1 ? step : { ...step, knobs: { ...step.knobs, ...Object.fromEntries(carried), ...knobs } },
    );
  });
  const isReplaced = (change: WrittenChange, knob?: Knob) =>
    replaced.includes(change) || (knob !== undefined && knob in knobs && plan.streams.includes(change.stream ?? -1));
  const withSteps = (own: Step[]): Proposal => ({
    edit: replanned(plan, isReplaced, changesOf(plan, own)),
    steps: own.map((step) => ({ ...step, config: configOf(plan.platform, step.knobs) })),
    atMs,
  });

  // A rule that was to change is restated, in case that change has been made already.
  const isKept = (stream: number, knob: Knob) =>
    knob in knobs ||
    (isRemovalRule(knob) &&
      plannedFor(stream).some(({ planned }) => planned.some(({ setting }) => setting?.knob === knob)));
  // The platform may refuse these steps without the setting that was left out.
  const effect = (own: Step[]) =>
    unlessBad(() => {
      const scenario = resolved(plan, withSteps(own).edit);
      return plan.streams.map((stream) => [atMs, Infinity].map((ms) => settingsAt(scenario, stream, ms)));
    });
  return { ...withSteps(steps), trimmed: () => withSteps(withoutIdleSettings(plan, steps, isKept, effect)) };
}

function withoutIdleSettings(
  { platform }: Plan,
  steps: Step[],
  isKept: (stream: number, knob: Knob) => boolean,
  effect: (steps: Step[]) => unknown,
): Step[] {
  const wanted = effect(steps);
  let needed = steps;
  for (const [index, step] of steps.entries()) {
    for (const [{ knob }] of settingValues(platform, step.knobs)) {
      const knobs = { ...needed[index].knobs, [knob]: undefined };
      if (isKept(step.stream, knob) || settingValues(platform, knobs).length === 0) continue;
      const fewer = needed.with(index, { ...step, knobs });
      if (dequal(effect(fewer), wanted)) needed = fewer;
    }
  }
  return needed;
}

/** A line for each stream and moment. */
export function commandFor(plan: Plan, { steps, atMs }: Pick<Proposal, "steps" | "atMs">): string {
  const lines = groups(
    steps,
    (step) => step.atMs,
    (step) => step.stream,
  ).flatMap(([ms, streams]) =>
    streams.map(([stream, own]) => {
      const configs = own.map(({ config }) => config);
      const command = applyCommand(
        plan.platform,
        plan.scenario.streams[stream].name,
        configs,
        settingsToday(plan, stream),
      );
      // A later step is a comment, so that pasting the whole does not make it early.
      return ms === atMs ? command : `# ${typedDuration(ms - atMs)} later: ${command}`;
    }),
  );
  return lines.join("\n");
}
