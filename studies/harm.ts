/** What new settings and planned deletions take from each stream, against leaving things as they are. */

import { max, min, sum } from "d3-array";
import { dequal } from "dequal";
import type { ScenarioFields } from "../scenarios/format/schema.js";
import { isInternalTopic } from "../scenarios/platforms/internal-topics.js";
import { isBounded } from "../scenarios/platforms/rules.js";
import { clamp } from "../sim/engine/numbers.js";
import { DAY_MS } from "../sim/engine/time.js";
import { forecastSteps } from "../sim/estimates.js";
import { assuredReplayMs, NEGLIGIBLE_KEYS, type Outcome, type StreamOutcome } from "../sim/model/result.js";
import {
  type Change,
  hasRemoteCopy,
  type LogSettings,
  localBounds,
  type Scenario,
  settingsAt,
  type Target,
} from "../sim/model/scenario.js";
import type { Writer } from "../sim/model/writer.js";
import { retainedMs } from "../sim/rules/bounds.js";
import { judge } from "../sim/simulate.js";
import { skewMsOf } from "../sim/writers/clocks.js";
import { steadyPace } from "../sim/writers/pace.js";
import { ongoingRatePerMs } from "../sim/writers/rate.js";
import { allChanges, alone, bytesPerMs, lasting } from "./alone.js";
import type { Harm } from "./results.js";
import { meetsEveryTarget } from "./targets.js";

/** What one stream's run may cost, in segments started and rewritten: for the horizon's sake, and at most. */
const STEPS = { cheap: 10_000, most: 400_000 };
/** What is further off than this does not decide what is done today. */
export const FAR_MS = 30 * DAY_MS;
/** Two runs differ by this share with no cause but where their segments end. */
const NOISE = 0.01;

const isPlanned = ({ kind, atMs }: Change) => (kind === "settings" || kind === "delete-records") && atMs >= 0;

/** A study's own end to a fault lets the bounds take all that it held up. */
function isRelease(change: Change, own: Scenario): boolean {
  const ends = (change.kind === "removal" && !change.stuck) || (change.kind === "uploads" && !change.stalled);
  return ends && !allChanges(own).some((other) => dequal(other, change));
}

/** The streams whose settings change, or whose records are deleted, from time zero on. */
export function changedStreams(scenario: Scenario, own = scenario): number[] {
  const planned = allChanges(scenario).filter((change) => isPlanned(change) || isRelease(change, own));
  return [...new Set(planned.flatMap((change) => ("stream" in change ? change.stream : [])))].sort((a, b) => a - b);
}

/** Of the streams that are worse off. `own` has the user's own planned changes, where `changed` has a study's. */
export function harmOf(changed: Scenario, own = changed): Harm[] {
  return changedStreams(changed, own).flatMap((stream) => harmTo(changed, stream, own) ?? []);
}

/** What a run reports: there is harm to speak of only where something is planned. */
export function plannedHarm(scenario: Scenario): { harm?: Harm[] } {
  return changedStreams(scenario).length > 0 ? { harm: harmOf(scenario) } : {};
}

export function harmTo(changed: Scenario, stream: number, own = changed): Harm | undefined {
  const after = alone(changed, stream);
  const meant = alone(own, stream);
  const [spec] = after.streams;
  const ends = [spec.writers, ...Object.values(changed.rangedWriters ?? {}).map((all) => all[stream])];
  return ends
    .filter((writers, at) => !ends.slice(0, at).some((earlier) => dequal(earlier, writers)))
    .map((writers) => harmIn({ ...after, streams: [{ ...spec, writers }] }, meant))
    .reduce(worseOf);
}

function worseOf(harm: Harm | undefined, other: Harm | undefined): Harm | undefined {
  if (!harm || !other) return harm ?? other;
  const unlisted = other.readers.filter(({ name }) => !harm.readers.some((reader) => reader.name === name));
  return { ...harm, lostKeys: Math.max(harm.lostKeys, other.lostKeys), readers: [...harm.readers, ...unlisted] };
}

/** Both have one stream. `meant` has the user's own planned changes. */
function harmIn(after: Scenario, meant: Scenario): Harm | undefined {
  const releases = after.changes.filter((change) => isRelease(change, meant));
  const before = { ...after, changes: after.changes.filter((one) => !isPlanned(one) && !releases.includes(one)) };
  const today = settingsAt(before, 0, -1);
  const meantCompacted = [today, ...plannedSettings(meant)].some(({ keyed }) => keyed);
  const planned = plannedSettings(after).filter((settings) => !dequal(settings, today));

  const thinned = planned.some(({ keyed }) => keyed) && !meantCompacted;
  const undeletedMs = Math.min(...windowsAfterDeletions(after));
  const { name, readers, writers } = after.streams[0];
  const tightened = planned.some((settings) => isTighter(settings, today, writers)) || undeletedMs < today.ageBoundMs;
  // Smaller segments and earlier passes let a bound act sooner, on what it was free to take all along.
  // So does an end to compaction, as the log then grows into its ceiling.
  const acting = releases.length > 0 ? [today, ...planned] : planned;
  const exposed = acting.some((one) => hasBound(one) && (readers.length > 0 || one.keyed || today.keyed));
  if (!thinned && !tightened && !exposed) return undefined;

  const harm = { stream: name, compactedToday: today.keyed !== undefined };
  const isPlain = [today, ...planned].every(isAgedOnly) && readers.length === 0 && writers.every(isKeyless);
  // What is remote goes at once when tiering is turned off, and the window then grows again.
  const boundMs = Math.min(
    undeletedMs,
    ...planned.map((one) => (dropsRemote(one, today) ? localBounds(today).boundMs : one.ageBoundMs)),
  );
  if ((isPlain && today.ageBoundMs <= before.horizonMs) || (tightened && isInternalTopic(name))) {
    const from = Math.min(today.ageBoundMs, before.historyMs + before.horizonMs);
    return { ...harm, replayWindowMs: { from, to: Math.min(from, boundMs) }, lostKeys: 0, readers: [] };
  }

  const [was, is] = measured(before, after, { ...harm, keepsLess: thinned || tightened });
  const [from, to] = [windowMs(was), Math.min(windowMs(is), boundMs)];
  const lostKeys = keysLost(was, is, tightened);
  const missing = readersMissing(was, is, to);
  const compactedAsMeant = meantCompacted && planned.every(({ keyed }) => keyed);
  const shortened = (thinned || tightened) && !compactedAsMeant && to < (1 - NOISE) * from;
  if (!shortened && lostKeys === 0 && missing.length === 0) return undefined;
  return { ...harm, replayWindowMs: { from, to }, lostKeys, readers: missing };
}

/** Halving any stream's window costs the same, times its importance. */
export function historyLost(harm: Harm[], { streams }: ScenarioFields): number {
  const importances = new Map(streams.map(({ name, importance }) => [name, importance]));
  return sum(
    harm,
    ({ stream, replayWindowMs: { from, to } }) =>
      (importances.get(stream) ?? 1) * Math.log(Math.max(1, from / Math.max(1, to))),
  );
}

function plannedSettings({ changes }: Scenario): LogSettings[] {
  return changes.flatMap((change) =>
    change.kind === "settings" && change.atMs >= 0 ? settingsAt({ streams: [], changes }, 0, change.atMs) : [],
  );
}

function windowsAfterDeletions({ changes }: Scenario): number[] {
  return changes.flatMap((change) =>
    change.kind === "delete-records" && isPlanned(change) ? Math.max(0, change.atMs - change.beforeMs) : [],
  );
}

const hasBound = (settings: LogSettings) => isBounded(settings) || settings.removeAcknowledged;
const isAgedOnly = ({ keyed, byteCeiling, removeAcknowledged }: LogSettings) =>
  !keyed && !removeAcknowledged && byteCeiling === Number.POSITIVE_INFINITY;
const isKeyless = (writer: Writer) =>
  writer.kind === "synthetic" && writer.keys.pattern === "none" && writer.clockSkewMs === 0;

function isTighter(settings: LogSettings, than: LogSettings, writers: Writer[]): boolean {
  return (
    writers.some((writer) => skewMsOf(writer, settings) < Math.min(0, skewMsOf(writer, than))) ||
    settings.ageBoundMs < than.ageBoundMs ||
    settings.byteCeiling < than.byteCeiling ||
    (settings.removeAcknowledged && !than.removeAcknowledged) ||
    dropsRemote(settings, than)
  );
}

const dropsRemote = (settings: LogSettings, today: LogSettings) => hasRemoteCopy(today) && !hasRemoteCopy(settings);

/**
 * To the horizon if that is cheap, or if the harm would go on growing. Otherwise until the last event and a burst have
 * passed and the new bounds have acted twice, after which the stream only repeats itself.
 */
function measured(
  before: Scenario,
  after: Scenario,
  { compactedToday, keepsLess }: { compactedToday: boolean; keepsLess: boolean },
): Outcome[] {
  const { historyMs, horizonMs, changes, streams } = after;
  const [{ readers, writers, placement }] = streams;
  const events = [
    ...changes.map(({ atMs }) => atMs),
    ...readers.flatMap(({ fromMs, outages }) => [fromMs, ...outages.map(({ untilMs }) => untilMs)]),
    ...writers.flatMap((one) =>
      one.kind === "synthetic" ? [one.fromMs, one.untilMs, ...one.rate.map(({ atMs }) => atMs)] : [],
    ),
  ];
  const lastMs = max([0, ...events.filter((ms) => ms < horizonMs)]) ?? 0;
  const pace = steadyPace(bytesPerMs(after, 0, lastMs) / placement.length);
  const planned = plannedSettings(after);
  const keptMs = planned.map((settings) => retainedMs({ ...settings, tiering: undefined }, pace, true));
  const [nowPerMs, thenPerMs] = [lastMs, horizonMs].map((ms) => ongoingRatePerMs(writers, ms));
  const burstMs = max(writers, (one) => (one.kind === "synthetic" && one.burst ? one.burst.everyMs : 0)) ?? 0;
  const gainsKeys = writers.some((one) => one.kind === "synthetic" && !("count" in one.keys));
  const goesOn =
    readers.some(({ recordsPerSecond }) => recordsPerSecond < 1000 * Math.max(nowPerMs, thenPerMs)) ||
    (thenPerMs > nowPerMs && planned.some(({ byteCeiling }) => byteCeiling < Infinity)) ||
    (keepsLess && compactedToday && thenPerMs < nowPerMs) ||
    (keepsLess && compactedToday && gainsKeys && !isBounded(settingsAt(before, 0, -1)));
  const actsMs = 2 * (max(keptMs.filter(Number.isFinite)) ?? after.durationMs / 2);
  const neededMs = goesOn ? horizonMs : Math.min(horizonMs, lastMs + burstMs + actsMs);
  const steps = forecastSteps({ ...after, durationMs: horizonMs });
  const affordsMs = (most: number) => ((historyMs + horizonMs) * most) / Math.max(1, steps) - historyMs;
  const wantedMs = Math.max(keepsLess ? affordsMs(STEPS.cheap) : 0, Math.min(neededMs, affordsMs(STEPS.most)));
  const durationMs = Math.floor(clamp(wantedMs, Math.min(neededMs, after.durationMs) || 1, horizonMs));
  // The verdict allows for chance, and for what a run that is cut short has not shown.
  const untilMs = durationMs < neededMs ? horizonMs : durationMs;
  const targets: Target[] = compactedToday ? [{ name: "keys", kind: "keep-keys", byMs: 0, untilMs }] : [];
  // How far a reader was behind before the change is no risk of the change.
  const peaksFromMs = min(changes.filter(isPlanned), ({ atMs }) => atMs);
  const watched = [{ ...streams[0], readers: readers.map((reader) => ({ ...reader, peaksFromMs })) }];
  return [before, after].map((one) =>
    judge({ ...lasting(one, durationMs), streams: watched, targets }, { statusOnly: true }),
  );
}

/** What a bound promises, and not the part of a segment that happens to outlast it. */
function windowMs({ scenario, streams: [stream] }: Outcome): number {
  const unseenMs = stream.shortestReplayWindowMs === null ? scenario.horizonMs - scenario.durationMs : 0;
  return Math.min(assuredReplayMs(stream) + unseenMs, lastSettings({ scenario }).ageBoundMs);
}

const lastSettings = ({ scenario }: Pick<Outcome, "scenario">) => settingsAt(scenario, 0, Infinity);

/** What expires in any case over a long run must not hide what a tighter bound takes of the keys that are there. */
function keysLost(was: Outcome, is: Outcome, tightened: boolean): number {
  const [before, after] = [was, is].map(({ streams }) => streams[0].lostKeys);
  if (after - before > NOISE * (tightened ? Math.min(before, was.streams[0].liveKeys) : before)) return after - before;
  return meetsEveryTarget(was) && !meetsEveryTarget(is) ? NEGLIGIBLE_KEYS : 0;
}

/** A reader that is ever further behind than the window is saved only by where a segment happens to end. */
function readersMissing(was: Outcome, is: Outcome, afterMs: number): Harm["readers"] {
  const perMs = ongoingRatePerMs(is.scenario.streams[0].writers, 0);
  // Compaction keeps older records than its window says, and a deletion shortens the window only once.
  const isSteady = !lastSettings(is).keyed && windowsAfterDeletions(is.scenario).length === 0;
  const missed = ({ readers }: StreamOutcome, reader: number) => readers[reader].missedRecords;
  return is.streams[0].readers.flatMap(({ name, peakLagMs }, reader) => {
    const [before, after] = [was, is].map(({ streams }) => missed(streams[0], reader));
    const keptMs = isSteady ? afterMs : lastSettings(is).ageBoundMs;
    const atRisk = before === 0 && keptMs < (isSteady ? windowMs(was) : lastSettings(was).ageBoundMs);
    const missedRecords = after > (1 + NOISE) * before ? after - before : Number(atRisk) * (peakLagMs - keptMs) * perMs;
    return missedRecords >= 1
      ? {
          name,
          missedRecords: Math.round(missedRecords),
          missesToday: before > 0 && !fallsOffFarLater(was, is, reader),
        }
      : [];
  });
}

/** A reader that is at work is no lost cause because it would fall off much later in any case. */
function fallsOffFarLater(was: Outcome, is: Outcome, reader: number): boolean {
  const [beforeMs, afterMs] = [was, is].map(({ streams }) => streams[0].readers[reader].fellOffAtMs ?? 0);
  const { recordsPerSecond, outages } = was.scenario.streams[0].readers[reader];
  const isAbandoned = outages.some(({ fromMs, untilMs }) => fromMs <= afterMs && untilMs >= beforeMs);
  return beforeMs > afterMs + FAR_MS && recordsPerSecond > 0 && !isAbandoned;
}
