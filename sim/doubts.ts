/** Tries a run's verdicts in other scenarios that could as well be the true one. */

import { group, groups, max, range, sort, union } from "d3-array";
import { atWorseEnds, endsOf, type Guessed } from "./guesses.js";
import { type Horizon, statusesIn, toHorizon } from "./horizon.js";
import { unluckyFor } from "./luck.js";
import { withCleaner, withSettings } from "./model/edits.js";
import { type DoubtCode, holds, type Verdict } from "./model/result.js";
import {
  type Assumption,
  type LogSettings,
  measuredStream,
  type PassSchedule,
  type Scenario,
  settingsOver,
  type Target,
} from "./model/scenario.js";
import { figureText, shareText } from "./model/words.js";
import { ifAffordable, type Judged, type Simulation } from "./simulation.js";
import { hasMovesAsStated, withSlowMoves } from "./slow-moves.js";
import { redealtStreams, type Skewed, skewedStreams } from "./throws.js";
import type { Judgement } from "./verdict/status.js";

/** A log that is cleaned whenever it is this dirty counts as "just compacted". */
const EAGER_RATIO = 0.02;
/** Fast, but not instant: an instant pass would hold a whole log twice for a moment. */
const EAGER_BYTES_PER_SECOND = 1e10;
/** So many guesses are tried alone, to find those that decide a verdict. */
const TRIED_ALONE = 4;
/** A worse end is given up once it takes so many steps, and so many times the work of the run. */
const WORSE_STEPS = { least: 5e6, times: 50 };
/** An independent chance of this share of the margin widens it by only 0.5%. */
const LOST_IN_MARGIN = 0.1;

export function* tryAll(judged: Judged, options: Horizon): Simulation<void> {
  yield* tryCompacted(judged, options);
  for (const verdict of judged.verdicts) {
    const unknown = judged.scenario.assumptions.filter(
      (one) => one.unbounded && !one.guess && bearsOn(one, verdict.target, judged.scenario),
    );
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
  if (!options.statusOnly) yield* tryGuesses(judged);
}

const isMet = ({ status }: Verdict) => status === "met";
const onlyWithinError = (verdict: Verdict) =>
  holds(verdict) && verdict.doubts.every(({ code }) => code === "within-error");
const metIn = ({ verdicts }: Judged) => verdicts.filter(isMet);

function doubt(verdict: Verdict, code: DoubtCode, message: string): void {
  verdict.status = "uncertain";
  verdict.doubts.push({ code, message });
}

/** Of some verdicts, each that does not hold in another scenario, with its verdict there if that could be run. */
function* failingIn(
  run: Judged,
  other: Scenario,
  verdicts: Verdict[],
  passes = isMet,
): Simulation<{ failing: Map<Verdict, Verdict | undefined>; judged?: Judged }> {
  const only = verdicts.map((verdict) => run.verdicts.indexOf(verdict));
  const judged = yield* ifAffordable(statusesIn(other, run, only));
  const there = verdicts.map((verdict, at) => [verdict, judged?.verdicts[at]] as const);
  return { judged, failing: new Map(there.filter(([, one]) => !one || !passes(one))) };
}

const outcomeText = (there: Verdict | undefined) =>
  there && !holds(there) ? `it comes to ${figureText(there.target, there.worst)}` : "it cannot be shown to hold";

export function bearsOn(
  { path, stream, onlyFor, onlyUnderMs = Infinity }: Assumption,
  target: Target,
  { streams }: Scenario,
): boolean {
  if (onlyFor && !onlyFor.includes(target.kind)) return false;
  if (target.kind === "erase" && target.withinMs >= onlyUnderMs) return false;
  const measured = measuredStream(target);
  if (stream) return measured === undefined || stream === streams[measured].name;
  return path !== "cluster.otherBytes" || (target.kind === "size" && measured === undefined);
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

function* tryGuesses(judged: Judged): Simulation<void> {
  const all = judged.scenario.assumptions.filter((one): one is Guessed => one.guess !== undefined);
  // A guess that is safe for one kind of target must not offset the others there.
  const guessesFor = ({ target }: Verdict) =>
    all.filter((one) => !one.onlyFor || bearsOn(one, target, judged.scenario));
  const isApart = (verdict: Verdict) => guessesFor(verdict).some(({ onlyFor }) => onlyFor) && verdict.target.kind;
  for (const verdicts of group(metIn(judged), isApart).values())
    yield* tryAtWorseEnds(judged, [...union(...verdicts.map(guessesFor))], verdicts);
  // More is not always worse for the other kinds, so there a stream's guesses can cancel. Each is tried without them.
  for (const [kind, verdicts] of group(metIn(judged), ({ target }) => target.kind)) {
    const own = all.filter((one) => verdicts.some(({ target }) => bearsOn(one, target, judged.scenario)));
    const byStream = groups(own.flatMap(byField), ({ guess }) => guess.stream).map(([, fields]) => fields);
    const several = kind === "size" ? [] : byStream.filter(({ length }) => length > 1);
    for (const nth of range(max(several, ({ length }) => length) ?? 0))
      yield* tryAtWorseEnds(
        judged,
        several.flatMap((fields) => fields[nth] ?? []),
        verdicts,
      );
  }
}

function byField(guessed: Guessed): Guessed[] {
  const { path, guess } = guessed;
  return guess.fields.map((field) => ({
    ...guessed,
    path: path.replace(/assumed$/, field),
    guess: { ...guess, fields: [field] },
  }));
}

function* tryAtWorseEnds(judged: Judged, guesses: Guessed[], verdicts: Verdict[]): Simulation<void> {
  const { scenario, streams } = judged;
  if (guesses.length === 0) return;
  const mostSteps = WORSE_STEPS.least + WORSE_STEPS.times * judged.workOf(() => true);
  for (const ends of endsOf(guesses)) {
    const low = ends.lowSettings || ends.lowWriters;
    const met = verdicts.filter((one) => isMet(one) && (!low || one.target.kind !== "size"));
    if (met.length === 0) continue;
    // A worse end is an extreme already, and needs no margin on top.
    const failingAt = (some: Guessed[], asked: Verdict[]) =>
      failingIn(judged, { ...atWorseEnds(scenario, some, ends), mostSteps }, asked, onlyWithinError);
    const { failing, judged: worse } = yield* failingAt(guesses, met);
    if (failing.size === 0) continue;
    // The streams that grow most at their worse end are the likeliest to decide it, after the cluster's own guesses.
    const growthOf = ({ guess: { stream } }: Guessed) =>
      stream === undefined
        ? Number.MAX_VALUE
        : (worse?.streams[stream]?.peakDiskBytes ?? 0) - streams[stream].peakDiskBytes;
    const suspects = sort(guesses, (one) => -growthOf(one));
    const deciding = new Map([...failing.keys()].map((verdict): [Verdict, Guessed[]] => [verdict, []]));
    for (const suspect of guesses.length > 1 ? suspects.slice(0, TRIED_ALONE) : [])
      for (const verdict of (yield* failingAt([suspect], [...failing.keys()])).failing.keys())
        deciding.get(verdict)?.push(suspect);
    for (const [verdict, there] of failing) {
      const alone = deciding.get(verdict) ?? [];
      const named =
        alone.length > 0
          ? alone
          : suspects.filter((one) => bearsOn(one, verdict.target, scenario)).slice(0, TRIED_ALONE);
      const which = guesses.length === 1 ? "a guess" : "the guesses";
      const measure = named.map(
        ({ path, guess }) =>
          guess.settledBy ??
          (guess.fields.length > 1 ? path.replace(/assumed$/, `{${guess.fields.join(", ")}}`) : path),
      );
      doubt(
        verdict,
        "assumed-input",
        `With ${which} at the worse end, ${outcomeText(there)}. ${named.map(({ message }) => message).join(" ")} To settle it, measure and state ${measure.join(" and ")}.${named.some(({ guess }) => guess.isListed) ? " Then take it off the assumed list." : ""}`,
      );
    }
  }
}

function* tryLuck(judged: Judged, skewedIn: (scenario: Scenario) => Skewed[], wayOn: string): Simulation<void> {
  const met = metIn(judged);
  const skewed = met.length > 0 ? skewedIn(judged.scenario) : [];
  const alike = group(
    skewed.length > 0 ? met : [],
    ({ target }) =>
      `${target.kind} ${measuredStream(target)} ${target.kind === "size" && [target.scope, target.broker]}`,
  );
  const judgementOf = (verdict: Verdict) => judged.judgements[judged.verdicts.indexOf(verdict)];
  const strainOf = (verdict: Verdict) => judgementOf(verdict).strain;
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
        if (milder || !bearsBoth(judgementOf(verdict), other?.judgements[atRisk.indexOf(verdict)]))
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
