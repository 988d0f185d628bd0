/** What new settings take, in words. */
import { sort } from "d3-array";
import { isBounded } from "../../scenarios/platforms/rules.js";
import { type Scenario, settingsAt } from "../../sim/model/scenario.js";
import { durationText } from "../../sim/model/words.js";
import { changedStreams } from "../../studies/harm.js";
import { harmText } from "../../studies/harm-words.js";
import type { Harm } from "../../studies/results.js";
import { namesText } from "./rules.js";
import { type Section, shortened } from "./section.js";

/** Harm takes each guess as it stands, so it names those that could hide a loss of live keys. */
function guessedText(scenario: Scenario): string {
  const atRisk = changedStreams(scenario).filter(
    (stream) => settingsAt(scenario, stream, -1).keyed && isBounded(settingsAt(scenario, stream, Infinity)),
  );
  const names = atRisk
    .filter((stream) =>
      scenario.assumptions.some(({ guess }) => guess?.stream === stream && guess.writer !== undefined),
    )
    .map((stream) => scenario.streams[stream].name);
  return names.length > 0
    ? `, if the guesses about the writers of ${namesText(names)} are right. Measure them first`
    : "";
}

/** Nothing where no setting changes. */
export function harmSections(harm: Harm[] | undefined, scenario: Scenario, most: number): Section[] {
  if (!harm) return [];
  const guessed = guessedText(scenario);
  if (harm.length === 0)
    return [
      {
        title: "Harm: none",
        scope: `no live key, unread record or history is lost, except superseded values${guessed}`,
      },
    ];
  const worstFirst = sort(
    harm,
    ({ readers }) => readers.every(({ missesToday }) => missesToday),
    ({ compactedToday, lostKeys }) => !(compactedToday && lostKeys > 0),
    ({ replayWindowMs: { from, to } }) => to / from,
  );
  const points = worstFirst.map((one) => `${one.stream}: ${harmText(one, scenario)}.`);
  return shortened(
    {
      title: "Harm",
      scope: `within ${durationText(scenario.horizonMs)}, against leaving the settings as they are${guessed}`,
      points,
    },
    most,
  );
}
