/** Which of the stated settings are in force, and what they are to the simulator. */

import type { CleanerSettings, LogSettings, PassSchedule } from "../../sim/model/scenario.js";
import { platformFor } from "../platforms/index.js";
import { KNOBS, type Knob, type Knobs, type KnobValue, SAME_AS_TOTAL, topicSettingName } from "../platforms/knobs.js";
import type { Platform, Setting } from "../platforms/platform.js";
import { within } from "../platforms/settings.js";
import { LARGEST_INT } from "../values/numbers.js";
import { meansYes } from "../values/units.js";
import type { Path } from "./paths.js";
import type { ScenarioFields } from "./schema.js";
import type { ConfigEntry } from "./values.js";

const TIERING_NAMES = [topicSettingName("tiered"), ...KNOBS.canTier.names.broker];

/** The settings that are stated, and where. No value means that an earlier one is removed. */
export type Stated = Map<Setting, { value?: KnobValue; path: Path }>;

/** MSK has other defaults and limits once a cluster has tiered storage, which only its settings show. */
export function platformOf({ cluster, streams }: Pick<ScenarioFields, "cluster" | "streams">): Platform {
  const turnsOn = ([name, written]: ConfigEntry) => TIERING_NAMES.includes(name) && meansYes(written);
  return platformFor(cluster ?? {}, () => [cluster, ...streams].some((holder) => holder?.config?.some(turnsOn)));
}

export function isPastAdvised({ advised, unlimitedIfIdle }: Setting, value: KnobValue | undefined): boolean {
  if (unlimitedIfIdle && value === Number.POSITIVE_INFINITY) return false;
  return advised !== undefined && !within(Number(value), advised);
}

/** What is in force, with the statement that decides each knob that is not at its default. */
export interface InForce {
  knobs: Knobs;
  sources: Map<Knob, { setting: Setting; path: Path }>;
}

export function inForce(platform: Platform, ...levels: Stated[]): InForce {
  const knobs = { ...platform.defaults };
  const sources: InForce["sources"] = new Map();
  const stated = levels.flatMap((level) => [...level]);
  const strength = (setting: Setting) =>
    (setting.level === "stream" ? 0 : platform.settings.length) + platform.settings.indexOf(setting);
  for (const [setting, { value, path }] of stated.sort(([a], [b]) => strength(b) - strength(a))) {
    if (value === undefined) continue;
    Object.assign(knobs, { [setting.knob]: value });
    sources.set(setting.knob, { setting, path });
  }
  return { knobs, sources };
}

export const compacts = ({ policy }: Knobs) => policy.includes("compact");
/** Tiering applies the bounds under an empty policy too. */
export const deletes = ({ policy, tiered, uploadsDisabled }: Knobs) =>
  policy.includes("delete") || (policy === "none" && tiered && !uploadsDisabled);

export function scheduleOf({ schedule, passEveryMs, dirtyRatio }: Knobs): PassSchedule {
  const kind = schedule ?? (passEveryMs === undefined ? "dirty-ratio" : "interval");
  if (kind === "interval") return { kind, everyMs: passEveryMs ?? Number.NaN };
  return kind === "dirty-ratio" ? { kind, ratio: dirtyRatio } : { kind };
}

/** Whether a knob has any effect beside these others. */
export function acts(knob: Knob, knobs: Knobs): boolean {
  const { actsIf } = KNOBS[knob];
  if (actsIf === undefined) return true;
  if (actsIf === "deletes" || actsIf === "tiered") return deletes(knobs) && (actsIf === "deletes" || knobs.tiered);
  return compacts(knobs) && (actsIf === "compacts" || scheduleOf(knobs).kind === actsIf);
}

/** With no reader nothing is ever acknowledged, so that rule is then off. */
export function logSettings(knobs: Knobs, readers: { purges?: boolean }[] = []): LogSettings {
  const { segmentBytes, segmentMs, segmentJitterMs, indexBytes, indexIntervalBytes, unlinkDelayMs, arrivalTimestamps } =
    knobs;
  const bound = (limit: number) => (deletes(knobs) ? limit : Number.POSITIVE_INFINITY);
  const local = (own: number, total: number) => bound(own === SAME_AS_TOTAL ? total : own);
  const settings: LogSettings = {
    segmentBytes,
    segmentMs,
    segmentJitterMs,
    indexBytes,
    indexIntervalBytes,
    unlinkDelayMs,
    arrivalTimestamps,
    ageBoundMs: bound(knobs.ageBoundMs),
    byteCeiling: bound(knobs.byteCeiling),
    removeAcknowledged: readers.some(({ purges }) => (purges && deletes(knobs)) || knobs.removeAcknowledged),
  };
  if (settings.removeAcknowledged && !knobs.removeAcknowledged) settings.purged = true;
  if (compacts(knobs)) {
    settings.keyed = {
      schedule: scheduleOf(knobs),
      minLagMs: knobs.minLagMs,
      maxLagMs: knobs.maxLagMs,
      tombstoneMs: knobs.tombstoneMs,
    };
  }
  if (knobs.tiered && knobs.uploadsDisabled) settings.remoteReadOnly = true;
  else if (knobs.tiered) {
    settings.tiering = {
      localAgeBoundMs: local(knobs.localAgeBoundMs, knobs.ageBoundMs),
      localByteCeiling: local(knobs.localByteCeiling, knobs.byteCeiling),
    };
  }
  return settings;
}

const KEY_MAP_ENTRY_BYTES = 24;
export const USUAL_CLEANER_BYTES_PER_SECOND = 50e6;

export function cleanerSettings(knobs: Knobs, statedSpeed: number | undefined): CleanerSettings {
  const mapBytes = Math.min(Math.floor(knobs.keyMapBytes / Math.max(1, knobs.cleanerThreads)), LARGEST_INT);
  return {
    threads: knobs.cleanerEnabled ? knobs.cleanerThreads : 0,
    bytesPerSecond: statedSpeed ?? USUAL_CLEANER_BYTES_PER_SECOND,
    speedAssumed: statedSpeed === undefined,
    sharedBytesPerSecond: knobs.throttleBytesPerSecond,
    keyMapKeys: Math.floor(Math.floor(mapBytes / KEY_MAP_ENTRY_BYTES) * knobs.keyMapLoad),
    backoffMs: knobs.backoffMs,
  };
}
