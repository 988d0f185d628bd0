/** Tries a run's verdicts in other scenarios that could as well be the true one. */

import { group, max } from "d3-array";
import { tryGuesses } from "./guess-doubts.js";
import { type Horizon, toHorizon } from "./horizon.js";
import { unluckyFor } from "./luck.js";
import { withCleaner, withSettings } from "./model/edits.js";
import { holds, type Verdict } from "./model/result.js";
import { type LogSettings, measuredStream, type PassSchedule, type Scenario, settingsOver } from "./model/scenario.js";
import { shareText } from "./model/words.js";
import { tryOtherEnds } from "./range-doubts.js";
import { doubt, failingIn, isMet, judgementOf, metIn, onlyWithinError, outcomeText, unknownsFor } from "./retrial.js";
import type { Judged, Simulation } from "./simulation.js";
import { hasMovesAsStated, withSlowMoves } from "./slow-moves.js";
import { redealtStreams, type Skewed, skewedStreams } from "./throws.js";
import type { Judgement } from "./verdict/status.js";

/** A log that is cleaned whenever it is this dirty counts as "just compacted". */
const EAGER_RATIO = 0.02;
/** Fast, but not instant: an instant pass would hold a whole log twice for a moment. */
const EAGER_BYTES_PER_SECOND = 1e10;
/** An independent chance of this share of the margin widens it by only 0.5%. */
const LOST_IN_MARGIN = 0.1;

export function* tryAll(judged: Judged, options: Horizon): Simulation<void> {
  yield* tryCompacted(judged, options);
  for (const verdict of judged.verdicts) {
    const unknown = unknownsFor(verdict, judged.scenario);
    if (holds(verdict) && unknown.length > 0)
      doubt(
        verdict,
        "assumed-input",
        `It rests on this${unknown.length > 1 ? `, and ${unknown.length - 1} more like it` : ""}: ${unknown[0].message}`,
      );
  }
  yield* tryLuck(judged, skewedStreams, "To settle it, state each partition's weights or currentSize, as import does.");
  yield* tryLuck(judged, redealtStreams, "Adding partitions deals the keys out anew, so leave room for that.");
  yield* trySlowMoves(judged);
  if (options.statusOnly) return;
  yield* tryGuesses(judged);
  yield* tryOtherEnds(judged);
}

/** A store that schedules its passes unseen gives a band. The scenario as it stands is its top, "never compacted". */
function* tryCompacted({ scenario, verdicts, series }: Judged, { sampled }: Horizon): Simulation<void> {
  const isUnseen = ({ keyed }: LogSettings) => keyed?.schedule.kind === "no-control";
  const unseen = settingsOver(scenario).map((all) => all.some(isUnseen));
  if (!unseen.includes(true)) return;
  const eager = (settings: LogSettings): LogSettings => {
    // Where a pass joins only so much, it rewrites many groups, and one for each new group is all that a run can afford.
    const { keyed, joinsWithinMs: everyMs } = settings;
    if (!keyed || !isUnseen(settings)) return settings;
    const schedule: PassSchedule = everyMs
      ? { kind: "interval", everyMs }
      : { kind: "dirty-ratio", ratio: EAGER_RATIO };
    return { ...settings, unlinkDelayMs: 0, keyed: { ...keyed, schedule } };
  };
  const bottom = withCleaner(withSettings(scenario, eager), (cleaner) => ({
    ...cleaner,
    bytesPerSecond: EAGER_BYTES_PER_SECOND,
    keyMapKeys: Number.POSITIVE_INFINITY,
  }));
  const compacted = yield* toHorizon(bottom, { sampled, statusOnly: true });
  for (const [stream, { diskBytes }] of compacted.series?.streams.entries() ?? [])
    if (series && unseen[stream]) series.streams[stream].compactedDiskBytes = diskBytes;
  for (const [index, verdict] of verdicts.entries())
    if (
      unseen[measuredStream(verdict.target) ?? unseen.indexOf(true)] &&
      holds(verdict) !== holds(compacted.verdicts[index])
    )
      doubt(
        verdict,
        "no-control",
        "It depends on whether the store has just compacted, and the store alone decides when it does. Only an age bound, or room for all that is written, settles it.",
      );
}

function* tryLuck(judged: Judged, skewedIn: (scenario: Scenario) => Skewed[], wayOn: string): Simulation<void> {
  const met = metIn(judged);
  const skewed = met.length > 0 ? skewedIn(judged.scenario) : [];
  const alike = group(
    skewed.length > 0 ? met : [],
    ({ target }) =>
      `${target.kind} ${measuredStream(target)} ${target.kind === "size" && [target.scope, target.broker]}`,
  );
  const strainOf = (verdict: Verdict) => judgementOf(judged, verdict).strain;
  const tries = [...alike.values()].flatMap((same) =>
    unluckyFor(same[0].target, skewed, judged, 1 / (max(same, strainOf) ?? 1)).map((unlucky) => ({ same, unlucky })),
  );
  for (const { same, unlucky } of tries) {
    for (const [milder, scenario] of unlucky.scenarios.entries()) {
      const atRisk = same.filter(
        (verdict) => isMet(verdict) && strainOf(verdict) * unlucky.gain >= 1 && !isLostInMargin(verdict, unlucky.gain),
      );
      if (atRisk.length === 0) break;
      const { failing, judged: other } = yield* failingIn(judged, scenario, atRisk);
      for (const [verdict, there] of failing)
        if (milder || !bearsBoth(judgementOf(judged, verdict), other?.judgements[atRisk.indexOf(verdict)]))
          doubt(
            verdict,
            "within-error",
            `Where the busiest keys land is chance. With a placement that is up to ${shareText(unlucky.gain - 1)} harder on it, ${outcomeText(there)}. ${wayOn}`,
          );
    }
  }
}

/** Such a run would only throw the passes' timing again, which the margin has allowed for. */
function isLostInMargin({ worst, size }: Verdict, gain: number): boolean {
  return size !== undefined && (gain - 1) * worst < LOST_IN_MARGIN * size.marginBytes;
}

/** The worst luck with the keys and the margin are independent, so a limit need not have room for all of both. */
function bearsBoth({ verdict: { target, worst, limit }, peak }: Judgement, there: Judgement | undefined): boolean {
  if (!there || !onlyWithinError(there.verdict)) return false;
  if (target.kind === "keep-keys") return true;
  const sign = target.kind === "replay" ? -1 : 1;
  const both = Math.hypot(Math.max(0, sign * (there.verdict.worst - worst)), there.margin);
  return target.kind === "size" ? peak * limit * (1 + both / worst) < limit : both < sign * (limit - worst);
}

function* trySlowMoves(judged: Judged): Simulation<void> {
  const met = metIn(judged);
  if (met.length === 0 || !hasMovesAsStated(judged.scenario)) return;
  for (const [verdict, there] of (yield* failingIn(judged, withSlowMoves(judged.scenario), met)).failing)
    doubt(
      verdict,
      "within-error",
      `A move can take a quarter longer than its throttle suggests, and far longer where one leader sends much, since the throttle limits that too. Then ${outcomeText(there)}. To settle it, raise the throttle.`,
    );
}
