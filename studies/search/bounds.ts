/** The bound that each stream could be cut by, with a guess at what each value frees and what it costs. */
import { max, sum } from "d3-array";
import { isInternalTopic } from "../../scenarios/platforms/internal-topics.js";
import type { Knob, Policy } from "../../scenarios/platforms/knobs.js";
import { policyChangeRefusal, settingValues } from "../../scenarios/platforms/rules.js";
import { settingFor } from "../../scenarios/platforms/settings.js";
import { type LogSettings, type Scenario, settingsAt } from "../../sim/model/scenario.js";
import { segmentSpanMs } from "../../sim/rules/rolling.js";
import { steadyPace } from "../../sim/writers/pace.js";
import { bytesPerMs } from "../alone.js";
import { localBoundsInStep, type Plan, settingsToday } from "../planned.js";
import type { Option } from "./cheapest.js";
import type { Turn } from "./choice.js";
import { dueMsOf, type Trial } from "./trials.js";
import { valuesOf } from "./values.js";

/** History that a stream would have had only after the deadline counts for this much of what it has by then. */
const LATER_HISTORY = 0.02;

export type BoundKnob = "ageBoundMs" | "byteCeiling";

export const isBound = (knob: Knob) => knob === "ageBoundMs" || knob === "byteCeiling";

/** Its steps count down from no change, so step 1 is the last of its values. */
export interface Bound extends Option, Omit<Turn, "value"> {
  stream: number;
  /** The strictest first. */
  values: number[];
  /** The share of its full size that it has grown to by a time. */
  grownBy(ms: number): number;
  /** What must change with it. */
  companions: Turn[];
  /** The stream has no bound today, and is kept whole or compacted. */
  isNew?: "kept" | "compacted";
}

export function turnsAt({ stream, setting, values, companions }: Bound, step: number): Turn[] {
  return step === 0 ? [] : [...companions, { stream, setting, value: values[values.length - step] }];
}

/** One for each stream in question: the bound that holds it, or else a new age bound. */
export function boundsFor(plan: Plan, trial: Trial, only?: BoundKnob): Bound[] {
  const dueMs = dueMsOf(trial);
  const untilMs = max(trial.failing, (target) => trial.verdicts[target].target.untilMs) ?? dueMs;
  return plan.streams.flatMap((stream) => boundFor(plan, trial, stream, { dueMs, untilMs }, only) ?? []);
}

function boundFor(
  plan: Plan,
  trial: Trial,
  stream: number,
  { dueMs, untilMs }: { dueMs: number; untilMs: number },
  only?: BoundKnob,
): Bound | undefined {
  const { scenario } = trial;
  const { name, placement, weights = [1] } = scenario.streams[stream];
  const settings = settingsAt(scenario, stream, dueMs);
  if (isInternalTopic(name) || (settings.tiering && !only && !hasStalled(scenario, stream))) return undefined;
  const { diskBytesAtZero, peakDiskBytes } = trial.streams[stream];
  const streamPerMs = bytesPerMs(scenario, stream, dueMs) || bytesPerMs(scenario, stream, 0);
  const perMs = streamPerMs / placement.length;
  const busiestPerMs = weights.length > 1 ? (streamPerMs * (max(weights) ?? 0)) / sum(weights) : perMs;
  const copiesPerMs = perMs * placement.flat().length;
  if (peakDiskBytes + copiesPerMs === 0) return undefined;

  const ceilingMs = settings.byteCeiling / busiestPerMs;
  const holdsByCeiling = settings.byteCeiling < Infinity && ceilingMs <= settings.ageBoundMs;
  const knob = only ?? (holdsByCeiling ? "byteCeiling" : "ageBoundMs");
  const setting = settingFor(plan.platform, knob);
  const isNew = settings[knob] < Infinity ? undefined : settings.keyed ? "compacted" : "kept";
  const companions = companionsOf(plan, stream, settings, knob);
  if (!setting || setting.fixed || !companions) return undefined;

  // All that follows is in time. An idle or a compacted log is older than its size suggests.
  const [boundMs, oldestMs] = [Math.min(settings.ageBoundMs, ceilingMs), Math.max(scenario.historyMs, untilMs)];
  const earlierPerMs = (bytesPerMs(scenario, stream, -1) || streamPerMs) * placement[0].length;
  const atZeroMs = copiesPerMs > 0 ? diskBytesAtZero / Math.min(copiesPerMs, earlierPerMs) : oldestMs;
  const ageMs = (ms: number) => Math.min(boundMs, (settings.keyed ? Math.max(atZeroMs, oldestMs) : atZeroMs) + ms);
  const heldMs =
    settings.keyed && copiesPerMs > 0 ? Math.min(ageMs(untilMs), peakDiskBytes / copiesPerMs) : ageMs(untilMs);
  const slackMs = perMs > 0 ? segmentSpanMs(settings, steadyPace(perMs)) / 2 : 0;
  const unit = knob === "ageBoundMs" ? 1 : busiestPerMs || peakDiskBytes / placement.flat().length / heldMs;
  const today = settingsToday(plan, stream);
  const below = Math.min(settings[knob], today[knob], (ageMs(untilMs) + 2 * slackMs) * unit);
  const values = valuesOf({ ...plan, streams: [stream] }, setting).filter((value) => value < below);
  if (values.length === 0) return undefined;

  const windowsMs = values.map((value) => value / unit).reverse();
  const { importance = 1 } = plan.typed.fields.streams[stream];
  const cost = (ms: number) =>
    importance * (Math.log(Math.max(1, ageMs(dueMs) / ms)) + LATER_HISTORY * Math.log(below / unit / ms));
  const freed = (ms: number) => 1 - (Math.min(ms, heldMs) + slackMs) / (heldMs + slackMs);
  return {
    stream,
    setting,
    values,
    companions,
    isNew,
    grownBy: (ms) => (settings.keyed ? 1 : 1 - freed(ageMs(ms))),
    costs: [0, ...windowsMs.map(cost)],
    frees: [0, ...windowsMs.map(freed)],
  };
}

/** The total bound of a tiered stream frees local disk only where segments cannot be uploaded. */
function hasStalled({ changes }: Scenario, stream: number): boolean {
  return changes.some((change) => change.kind === "uploads" && change.stream === stream && change.stalled);
}

/** Nothing if the platform cannot give the stream a bound. A dormant one must not wake with the new policy. */
function companionsOf(plan: Plan, stream: number, { keyed }: LogSettings, knob: BoundKnob): Turn[] | undefined {
  const now = plan.knobsAt(stream, -1);
  const policy: Policy = keyed ? "compact,delete" : "delete";
  const other = knob === "ageBoundMs" ? "byteCeiling" : "ageBoundMs";
  const isDormant = !plan.knobsAt(stream, Infinity).policy.includes("delete");
  if (
    isDormant &&
    (policyChangeRefusal(plan.platform, now.policy, policy) || now.policy.includes("compact") !== !!keyed)
  )
    return undefined;
  const knobs = { ...localBoundsInStep(plan, stream), ...(isDormant && { policy, [other]: Infinity }) } as const;
  return settingValues(plan.platform, knobs)
    .filter(([{ knob: one }, value]) => now[one] !== value)
    .map(([setting, value]) => ({ stream, setting, value }));
}
