/** Tries the verdicts that are met with each guess at its worse end, and names the guesses that decide them. */

import { group, groups, max, range, sort, union } from "d3-array";
import { atWorseEnds, type Ends, endsOf, type Guessed } from "./guesses.js";
import type { Verdict } from "./model/result.js";
import {
  bearsOn,
  doubt,
  failingIn,
  isMet,
  judgementOf,
  metIn,
  mostStepsBeside,
  onlyWithinError,
  outcomeText,
} from "./retrial.js";
import type { Judged, Simulation } from "./simulation.js";
import type { Judgement } from "./verdict/status.js";

/** So many guesses are tried alone, to find those that decide a verdict. */
const TRIED_ALONE = 4;

export function* tryGuesses(judged: Judged): Simulation<void> {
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

/** Spares the runs at ends that are no worse for a target. */
function canFailAt(ends: Ends, { verdict, peak, pacedOutput }: Judgement): boolean {
  if (ends.timesFaster) return pacedOutput > 0 && peak + ends.timesFaster * pacedOutput >= 1;
  return verdict.target.kind !== "size" || !(ends.lowSettings || ends.lowWriters);
}

function* tryAtWorseEnds(judged: Judged, guesses: Guessed[], verdicts: Verdict[]): Simulation<void> {
  const { scenario, streams } = judged;
  if (guesses.length === 0) return;
  const mostSteps = mostStepsBeside(judged);
  for (const ends of endsOf(guesses)) {
    const met = verdicts.filter((one) => isMet(one) && canFailAt(ends, judgementOf(judged, one)));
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
