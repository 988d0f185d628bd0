/** What new settings take, in words. */
import { sort } from "d3-array";
import type { Scenario } from "../../sim/model/scenario.js";
import { durationText } from "../../sim/model/words.js";
import { harmText } from "../../studies/harm-words.js";
import type { Harm } from "../../studies/results.js";
import { type Section, shortened } from "./section.js";

/** Nothing where no setting changes. */
export function harmSections(harm: Harm[] | undefined, scenario: Scenario, most: number): Section[] {
  if (!harm) return [];
  if (harm.length === 0)
    return [
      {
        title: "Harm: none",
        scope: "no live key, unread record or history is lost, except superseded values",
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
      scope: `within ${durationText(scenario.horizonMs)}, against leaving the settings as they are`,
      points,
    },
    most,
  );
}
