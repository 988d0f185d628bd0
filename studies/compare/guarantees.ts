/** What a stream's rules promise, in words. A promise holds for any writer whose clock is no faster than stated. */

import { typedDuration } from "../../scenarios/values/units.js";
import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS, YEAR_MS } from "../../sim/engine/time.js";
import {
  type Cluster,
  type KeyedRetention,
  type LogSettings,
  type Scenario,
  settingsAt,
} from "../../sim/model/scenario.js";
import { bytesText, durationText } from "../../sim/model/words.js";
import { agedOutMs, supersededMs } from "../../sim/rules/bounds.js";
import { leadMs } from "../../sim/writers/clocks.js";
import type { Guarantee } from "../results.js";

/** Under the settings that the stream ends the run with. */
export function guaranteeOf(scenario: Scenario, stream: number): Guarantee {
  const { name, writers } = scenario.streams[stream];
  const settings = settingsAt(scenario, stream, Infinity);
  return {
    stream: name,
    survives: survives(settings),
    gone: gone(settings, scenario.cluster, leadMs(writers, settings)),
  };
}

function survives({ keyed, ageBoundMs, byteCeiling, removeAcknowledged, purged }: LogSettings): string {
  const bounds = [
    Number.isFinite(ageBoundMs) && `is at most ${typedDuration(ageBoundMs)} old`,
    Number.isFinite(byteCeiling) && `is in the newest ${bytesText(byteCeiling)} of its partition`,
    removeAcknowledged && (purged ? "has not been purged" : "has not been acknowledged by every reader"),
  ].filter(Boolean);
  const what = keyed ? "the latest value of every key" : "every record";
  if (bounds.length === 0) return `${what}, for ever`;
  return `${what}, ${keyed ? "but only while" : "while"} it ${bounds.join(" and ")}`;
}

function gone(settings: LogSettings, cluster: Cluster, aheadMs: number): string {
  const { keyed, ageBoundMs, byteCeiling, segmentBytes, removeAcknowledged, purged } = settings;
  const goneMs = agedOutMs(settings, cluster) + aheadMs + settings.unlinkDelayMs;
  const ofClock = aheadMs > 0 ? "a fast clock's lead, " : "";
  const ifCleanerRuns = keyed ? ", unless the cleaner is busy or stopped" : "";
  const promises = [
    Number.isFinite(ageBoundMs) &&
      (Number.isFinite(goneMs)
        ? `every record within ${atMostText(goneMs)} of being written (the retention, ${ofClock}a segment's span and a check)`
        : `every record ${typedDuration(ageBoundMs + aheadMs)} after the last write to its segment`) + ifCleanerRuns,
    Number.isFinite(byteCeiling) &&
      `all but the newest ${bytesText(byteCeiling + segmentBytes)} of each partition (the retention and a segment) ` +
        `at each check${ifCleanerRuns}${Number.isFinite(ageBoundMs) ? "" : "; no record by a set date"}`,
    removeAcknowledged &&
      (purged
        ? "a segment at the first check after it has closed and is purged"
        : "a segment at the first check after every reader has acknowledged all of it"),
    keyed && supersededGone(keyed, supersededMs(settings) + aheadMs),
  ].filter(Boolean);
  return promises.join("; ") || "nothing, ever";
}

function supersededGone({ schedule }: KeyedRetention, dueMs: number): string {
  if (schedule.kind === "no-control") return "no superseded value by a set date: the store decides when to compact";
  if (!Number.isFinite(dueMs)) return "no superseded value by a set date: only once a pass reaches its closed segment";
  return `a superseded value within ${atMostText(dueMs)} and a pass, but only while writes go on and the cleaner keeps up`;
}

/** Rounded up to what `durationText` shows, so that the promise is never early. */
function atMostText(ms: number): string {
  const [, shownMs] = [
    [YEAR_MS, DAY_MS],
    [DAY_MS, HOUR_MS],
    [HOUR_MS, MINUTE_MS],
  ].find(([fromMs]) => ms >= fromMs) ?? [0, SECOND_MS];
  return durationText(Math.ceil(ms / shownMs) * shownMs);
}
