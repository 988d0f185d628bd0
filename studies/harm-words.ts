/** Harm in words, for the sentences of a study and for the reports. */
import { isInternalTopic } from "../scenarios/platforms/internal-topics.js";
import { fewOf, listText } from "../scenarios/values/errors.js";
import type { Scenario } from "../sim/model/scenario.js";
import { countText, durationText, keysText } from "../sim/model/words.js";
import type { Block, Harm } from "./results.js";

const someOf = (texts: string[]) => fewOf(texts, "more like that");

export function harmText(harm: Harm, scenario: Scenario): string {
  const text = [
    windowText(harm, scenario),
    harm.lostKeys > 0 && `loses ${keysText(harm.lostKeys)}`,
    ...harm.readers.map(({ name, missedRecords, missesToday }) =>
      missesToday
        ? `${name}, which misses records today too, misses ${countText(missedRecords)} more`
        : `${name} misses ${countText(missedRecords)} records`,
    ),
  ]
    .filter(Boolean)
    .join("; ");
  return (
    text || `no longer compacted, so it keeps only the keys written in the last ${durationText(harm.replayWindowMs.to)}`
  );
}

function windowText(
  { stream, replayWindowMs: { from, to }, compactedToday }: Harm,
  { horizonMs }: Scenario,
): string | false {
  if (isInternalTopic(stream)) return "a retention on Kafka's own state";
  if (compactedToday || to >= from) return false;
  return `replay window ${from >= horizonMs ? "everything" : durationText(from)} to ${durationText(to)}`;
}

export function harmsText(harm: Harm[], scenario: Scenario): string {
  return someOf(harm.map((one) => `${one.stream}, ${harmText(one, scenario)}`)).join("; ");
}

/** Follows "it", and ends with a full stop. */
export function blocksText(blocks: Block[]): string {
  const options = [...new Set(blocks.map(({ option }) => option))];
  const wayOut = options.includes(undefined)
    ? ""
    : ` If that is acceptable, add ${listText(options.map(String), "and")}.`;
  return `${listText(someOf(blocks.map(({ text }) => text)), "and")}.${wayOut}`;
}
