/** A platform's settings as levers. */

import { max, min, sum } from "d3-array";
import { KNOBS, type Knob } from "../../scenarios/platforms/knobs.js";
import type { Setting } from "../../scenarios/platforms/platform.js";
import { type Rules, rulesOf } from "../../scenarios/platforms/rules.js";
import { platformValue, typedValue } from "../../scenarios/platforms/settings.js";
import { DAY_MS } from "../../sim/engine/time.js";
import { type Scope, settingsAt } from "../../sim/model/scenario.js";
import { type Plan, settingsToday } from "../planned.js";
import { NO_RULES } from "../rule-spec.js";
import { LARGEST_BYTES, onStreams, valuesOf, valuesToday } from "../search/values.js";
import type { Lever } from "./lever.js";
import { propose } from "./proposal.js";

interface SettingOptions {
  atMs: number;
  /** The rules beside the one that is solved for. Default: those of today. */
  beside?: Rules;
}

export function solvableSettings({ platform }: Plan): Setting[] {
  return platform.settings.filter(({ knob, level, fixed }) => level === "stream" && !fixed && KNOBS[knob].solvable);
}

/** Whether it acts only on a compacted stream. */
export function isKeyed(knob: Knob): boolean {
  const { actsIf } = KNOBS[knob];
  return actsIf === "compacts" || actsIf === "dirty-ratio" || actsIf === "interval";
}

export function settingLever(plan: Plan, general: Setting, { atMs, beside }: SettingOptions): Lever {
  const setting = onStreams(plan, general);
  const { name, knob, takes } = setting;
  const today = valuesToday(plan, knob);
  const rulesFor = (stream: number, value: number): Rules => {
    if (knob === "ageBoundMs" || knob === "byteCeiling")
      return { ...(beside ?? rulesOf(settingsToday(plan, stream))), [knob]: value };
    const planned = rulesOf(settingsAt(plan.scenario, stream, Infinity));
    return isKeyed(knob) && !planned.keyed ? { ...NO_RULES, keyed: true } : planned;
  };
  // Of several streams, none is given a laxer value than it has.
  const lowered = (value: number) =>
    plan.streams.filter(
      (stream) => plan.streams.length === 1 || !(valuesToday({ ...plan, streams: [stream] }, knob)[0] <= value),
    );
  const values = valuesOf(plan, setting);
  return {
    name,
    scope: takes === "bytes" ? " for each partition" : "",
    values,
    floor: floorText(plan, setting, values[0]),
    firstTry: takes === "bytes" ? fairShareBytes(plan) : (max(today) ?? (takes === "share" ? 0.5 : DAY_MS)),
    rescale: (value, load) => value / load,
    propose: (value) =>
      propose(
        { ...plan, streams: lowered(value) },
        { atMs, rulesFor: (stream) => rulesFor(stream, value), knobs: { [knob]: value } },
      ),
    spell: (value) => ({ value: Number(platformValue(setting, value)), text: typedValue(setting, value) }),
  };
}

function floorText({ platform }: Plan, { min, advised }: Setting, strictest: number): string | undefined {
  if (strictest === advised?.min) return `Nothing stricter was tried: ${advised.why}.`;
  return strictest === min ? `${platform.title} takes nothing stricter here.` : undefined;
}

/** What each replica in question could hold, if they shared the tightest size target evenly. */
function fairShareBytes({ scenario: { targets, streams }, streams: inQuestion }: Plan): number {
  const replicasIn = (scope: Scope) =>
    sum(inQuestion, (stream) => measuredReplicas(streams[stream].placement.flat(), scope));
  return (
    min(targets, (target) => (target.kind === "size" ? target.limitBytes / replicasIn(target.scope) : null)) ??
    LARGEST_BYTES
  );
}

/** How many of a stream's replicas a scope measures, if they are spread evenly. */
function measuredReplicas(holders: number[], scope: Scope): number {
  if (scope === "partition") return 1;
  return holders.length / (scope === "broker" ? new Set(holders).size : 1);
}
