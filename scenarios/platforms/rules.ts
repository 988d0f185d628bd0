/** From a set of removal rules to the settings and the command that give them on a platform. */
import { hasRemoteCopy, type LogSettings } from "../../sim/model/scenario.js";
import { KNOBS, type Knob, type Knobs, type KnobValue, type Policy } from "./knobs.js";
import type { Config, Platform, Setting } from "./platform.js";
import { commandValue, limitsText, narrowed, notOfferedText, settingFor, unitFactor, within } from "./settings.js";

/** Infinity is no bound. */
export interface Rules {
  keyed: boolean;
  ageBoundMs: number;
  /** Per partition. */
  byteCeiling: number;
  removeAcknowledged: boolean;
}

/** Whether it is one of the knobs that `settingsFor` replaces. */
export function isRemovalRule(knob: Knob | undefined): boolean {
  return knob !== undefined && KNOBS[knob].rule !== undefined && KNOBS[knob].rule !== "tiering";
}

export function rulesOf({ keyed, ageBoundMs, byteCeiling, removeAcknowledged }: LogSettings): Rules {
  return { keyed: keyed !== undefined, ageBoundMs, byteCeiling, removeAcknowledged };
}

export function isBounded({ ageBoundMs, byteCeiling }: Pick<Rules, "ageBoundMs" | "byteCeiling">): boolean {
  return Math.min(ageBoundMs, byteCeiling) < Infinity;
}

export function policyOf(rules: Rules): Policy {
  if (!rules.keyed) return "delete";
  return isBounded(rules) ? "compact,delete" : "compact";
}

/** Why the platform refuses to go straight from one policy to another, if it does. */
export function policyChangeRefusal(platform: Platform, from: Policy, to: Policy): string | undefined {
  if (platform.policyChanges === "never" && from !== to) {
    const [wanted] = Object.entries(configOf(platform, { policy: to })).map((pair) => pair.join("="));
    return `${platform.title} does not offer a change of policy, and this takes ${wanted}, which needs a new topic`;
  }
  if (platform.policyChanges !== "through-compact" || from !== "delete" || to !== "compact,delete") return undefined;
  return `${platform.title} cannot go from delete straight to compact,delete; change to compact first`;
}

/**
 * Every stream setting that states the rules, so that none is left over from before. They come as steps to apply in
 * order, of which there is more than one only where the platform refuses the direct change from `today`.
 */
export function settingsFor(
  platform: Platform,
  rules: Rules,
  today: LogSettings,
): { steps: Partial<Knobs>[] } | { notOffered: string } {
  // A reader that purges goes on doing so, with no setting.
  const ack = rules.removeAcknowledged && !today.removeAcknowledged;
  const asked = { keyed: rules.keyed, bytes: Number.isFinite(rules.byteCeiling), ack };
  const lacking = (["keyed", "bytes", "ack"] as const).find((rule) => asked[rule] && !platform.offers[rule]);
  if (lacking) return { notOffered: notOfferedText(platform, lacking) };
  const tiered = hasRemoteCopy(today);
  if (rules.keyed && tiered) return { notOffered: "Tiered storage cannot be combined with compaction" };

  const [from, policy] = [policyOf(rulesOf(today)), policyOf(rules)];
  const refusal = policyChangeRefusal(platform, from, policy);
  if (refusal && platform.policyChanges === "never") return { notOffered: refusal };

  const { ageBoundMs, byteCeiling, removeAcknowledged } = rules;
  const knobs: Partial<Knobs> = { policy, ageBoundMs, byteCeiling, removeAcknowledged };
  // Even to restate it may be refused.
  if (platform.policyChanges === "never") knobs.policy = undefined;
  const ageSetting = settingFor(platform, "ageBoundMs");
  const age = ageSetting && narrowed(ageSetting, tiered);
  const unbounded = !Number.isFinite(rules.ageBoundMs);
  // Where an age bound cannot be turned off, it stays as it is beside the rule that was asked for.
  if (age && unbounded && !age.unlimited) {
    if (!rules.keyed && !rules.removeAcknowledged) {
      return { notOffered: `${platform.title} always removes records by age; ${limitsText(age)}` };
    }
    knobs.ageBoundMs = undefined;
  } else if (age && !unbounded && !(within(rules.ageBoundMs, age) && rules.ageBoundMs % unitFactor(age) === 0)) {
    return { notOffered: `${platform.title} does not offer that retention; ${limitsText(age)}, in whole ${age.takes}` };
  }
  return { steps: refusal ? [{ policy: "compact" }, knobs] : [knobs] };
}

/** The platform's setting for each of these knobs that it has one for. */
export function settingValues(platform: Platform, knobs: Partial<Knobs>): [Setting, KnobValue][] {
  return Object.entries(knobs).flatMap(([knob, value]): [Setting, KnobValue][] => {
    const setting = settingFor(platform, knob as Knob);
    return setting && value !== undefined ? [[setting, value]] : [];
  });
}

export function configOf(platform: Platform, knobs: Partial<Knobs>): Config {
  const values = settingValues(platform, knobs);
  return Object.fromEntries(values.map(([setting, value]) => [setting.name, commandValue(setting, value)]));
}

/** What to paste into a shell to apply the steps to a stream. */
export function applyCommand(platform: Platform, stream: string, steps: Config[], today: LogSettings): string {
  const age = settingFor(platform, "ageBoundMs");
  const commands = steps.map((config) => {
    const lowersAgeBound = age !== undefined && Number(config[age.name]) * unitFactor(age) < today.ageBoundMs;
    return platform.command(stream, config, { lowersAgeBound });
  });
  return commands.join(" && ");
}
