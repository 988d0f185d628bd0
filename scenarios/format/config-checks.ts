/** Settings that are each valid, judged together: what the platform refuses or ignores. */

import { KNOBS, type Knob, type KnobValue, knobsWhere, SAME_AS_TOTAL, topicSettingName } from "../platforms/knobs.js";
import type { Platform, Setting } from "../platforms/platform.js";
import { policyChangeRefusal } from "../platforms/rules.js";
import { limitsText, narrowed, settingFor, typedValue, within } from "../platforms/settings.js";
import { acts, cleanerSettings, compacts, type InForce, scheduleOf } from "./config.js";
import type { Path } from "./paths.js";
import type { Reading } from "./reading.js";

export const LOCAL_BOUNDS = knobsWhere(({ localOf }) => localOf);
const CONDITIONAL = knobsWhere(({ actsIf }) => actsIf);

/** Thousands of streams state the same defaults. */
const lastStated = new WeakMap<Setting, { value: KnobValue; text: string }>();

/** Such as `retention.ms=7d`; empty where the platform has no setting for the knob. */
export function stating(platform: Platform, { knobs, sources }: InForce, knob: Knob): string {
  const setting = sources.get(knob)?.setting ?? settingFor(platform, knob);
  const value = knob === "schedule" ? scheduleOf(knobs).kind : knobs[knob];
  if (!setting || value === undefined) return "";
  const last = lastStated.get(setting);
  const text = last?.value === value ? last.text : `${setting.name}=${typedValue(setting, value)}`;
  lastStated.set(setting, { value, text });
  return text;
}

/** Refuses a stream's combination of settings. `path` is blamed where no statement is. */
export function checkStreamSettings(reading: Reading, platform: Platform, force: InForce, path: Path): void {
  const { knobs, sources } = force;
  const say = (knob: Knob) => stating(platform, force, knob);
  const refuse = (involved: Knob[], message: string) => {
    const places = involved.flatMap((knob) => [sources.get(knob)?.path].filter((place) => place !== undefined));
    reading.refuse(
      places.find((place) => place[0] !== "streams" && place[0] !== "cluster") ?? places[0] ?? path,
      message,
    );
  };
  if (knobs.minLagMs > knobs.maxLagMs) {
    refuse(
      ["minLagMs", "maxLagMs"],
      `${say("minLagMs")} is above ${say("maxLagMs")}, which the broker refuses; lower the first or raise the second`,
    );
  }
  if (knobs.tiered && compacts(knobs)) {
    refuse(
      ["tiered", "policy"],
      `tiered storage is refused together with compaction (${say("tiered")}, ${say("policy")}); use the policy delete, or turn tiering off`,
    );
  }
  for (const [knob, { setting }] of sources)
    if (setting.unlimitedIfIdle && knobs[knob] === Number.POSITIVE_INFINITY && acts(knob, knobs))
      refuse([knob], `${say(knob)} is out of range under ${say("policy")}; ${limitsText(setting)}`);
  if (knobs.tiered) checkTiered(platform, force, refuse);
  const interval = topicSettingName("passEveryMs");
  if (
    knobs.schedule === "interval" &&
    knobs.passEveryMs === undefined &&
    !reading.isBroken([...(sources.get("schedule")?.path.slice(0, -1) ?? path), interval])
  ) {
    refuse(["schedule"], `a schedule by interval needs ${interval}, such as 6h`);
  }
  if (knobs.tiered && knobs.uploadLagMs !== 0) {
    reading.assume(
      path,
      `${say("uploadLagMs")} is not modelled: uploads start at once, so the local disk may hold more.`,
      { unbounded: true },
    );
  }
}

function checkTiered(platform: Platform, force: InForce, refuse: (involved: Knob[], message: string) => void): void {
  const { knobs, sources } = force;
  const say = (knob: Knob) => stating(platform, force, knob);
  const follow = `write ${SAME_AS_TOTAL} for the same as the total`;
  if (knobs.canTier === false) {
    refuse(
      ["tiered", "canTier"],
      `the broker refuses ${say("tiered")} while ${say("canTier")}; restart the brokers with a remote store, and state it as true`,
    );
  }
  for (const local of LOCAL_BOUNDS) {
    const [total, own] = [KNOBS[local].localOf, Number(knobs[local])];
    if (!total || own === SAME_AS_TOTAL) continue;
    if (own > knobs[total]) {
      refuse([local, total], `${say(local)} is above ${say(total)}, which the broker refuses; lower it, or ${follow}`);
    } else if (own < knobs[total] && knobs.uploadsDisabled) {
      refuse(
        ["uploadsDisabled", local, total],
        `the broker refuses ${say("uploadsDisabled")} while ${say(local)} is below ${say(total)}; for the local retention, ${follow}`,
      );
    } else if (own === knobs[total] && Number.isFinite(own) && platform.strictTiering) {
      refuse([local, total], `${platform.title} needs ${say(local)} to be below ${say(total)}; lower it, or ${follow}`);
    }
  }
  for (const [knob, { setting }] of sources) {
    if (!setting.ifTiered || within(Number(knobs[knob]), setting.ifTiered)) continue;
    refuse(
      [knob, "tiered"],
      `${say(knob)} is refused on a tiered stream, where ${limitsText(narrowed(setting, true))}`,
    );
  }
}

/** Refuses a step from a stream's earlier settings to new ones that would be valid by themselves. */
export function checkSettingsChange(
  reading: Reading,
  platform: Platform,
  earlier: InForce[],
  { knobs, sources }: InForce,
  path: Path,
): void {
  const before = earlier[earlier.length - 1].knobs;
  const refuse = (knob: Knob, message: string) => reading.refuse(sources.get(knob)?.path ?? path, message);
  const refusal = policyChangeRefusal(platform, before.policy, knobs.policy);
  if (refusal) refuse("policy", refusal);
  if (before.tiered && !knobs.tiered && !knobs.deletesRemote) refuse("tiered", untieringText(platform));
  if (platform.strictTiering && knobs.tiered && !before.tiered && earlier.some((force) => force.knobs.tiered))
    refuse("tiered", `${platform.title} cannot turn tiering on again once it has been turned off`);
}

function untieringText(platform: Platform): string {
  const [deleting, stopping] = [settingFor(platform, "deletesRemote"), settingFor(platform, "uploadsDisabled")];
  if (!deleting || deleting.absent) return `${platform.title} cannot turn tiering off; that came in 3.9`;
  const keeping = stopping && !stopping.advised ? `, or keep it with ${stopping.name}: true instead` : "";
  return `the broker turns tiering off only if what is remote is deleted; add ${deleting.name}: ${typedValue(deleting, true)}${keeping}`;
}

export function checkBrokerSettings(reading: Reading, { knobs, sources }: InForce): void {
  const path = (sources.get("keyMapBytes") ?? sources.get("keyMapLoad"))?.path;
  if (path && cleanerSettings(knobs, undefined).keyMapKeys < 1) {
    reading.refuse(path, "this leaves no room for one key in a cleaner thread's key map, at 24 bytes a key; raise it");
  }
}

/** `periods` holds what is in force for one stream from the start, and after each change. */
export function warnOfIgnoredSettings(reading: Reading, platform: Platform, periods: InForce[]): void {
  for (const knob of CONDITIONAL) {
    for (const [index, force] of periods.entries()) {
      const source = force.sources.get(knob);
      const value = force.knobs[knob];
      if (source?.setting.level !== "stream" || acts(knob, force.knobs) || value === Number.POSITIVE_INFINITY) continue;
      // A setting made ready for a later change is not ignored, and a pasted default is nobody's intent.
      const actsLater = periods
        .slice(index)
        .some((later) => later.sources.get(knob)?.path === source.path && acts(knob, later.knobs));
      const { actsIf } = KNOBS[knob];
      if (actsLater || (value === platform.defaults[knob] && actsIf !== "deletes")) continue;
      const isOffSchedule = actsIf !== "deletes" && compacts(force.knobs);
      const cause = stating(platform, force, actsIf === "tiered" ? "tiered" : isOffSchedule ? "schedule" : "policy");
      const afterChange = index > 0 && periods[index - 1].sources.get(knob)?.path === source.path;
      reading.warn(
        "ignored-setting",
        source.path,
        `this has no effect ${afterChange ? "after the change to" : "under"} ${cause}.`,
      );
      break;
    }
  }
}
