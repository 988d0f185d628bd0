/** What a topic's offsets tell, for each partition. */

import { mean } from "d3-array";
import { MINUTE_MS } from "../../../sim/engine/time.js";
import { durationText } from "../../../sim/model/words.js";
import { type Fact, type FactOf, factsOf, filesOf, type Pace } from "../facts.js";
import { assumed, type Findings, type Sourced } from "./findings.js";
import { byPartition, groupBy } from "./grouping.js";
import { ABOUT_A_DAY_MS, growthPerSecond, inOffsetOrder, inOrder, spanOf } from "./snapshots.js";

export interface Offsets {
  pace?: Sourced<Pace>;
  /** Records a second. */
  rates?: Sourced<number[]>;
  /** From the earliest offset, or else from 0, to the latest. */
  written?: Sourced<number[]>;
  /** Whether the earliest offsets on the broker are known, so that `written` is what an uncompacted log holds there. */
  fromEarliest: boolean;
  /** Every earliest offset is 0, so nothing has ever expired. */
  isWhole: boolean;
  /** What the rates were measured over. */
  countedMs: number;
}

type Latest = FactOf<"offset" | "commit">;

export function mergeOffsets(
  facts: Fact[],
  { partitions, tiered }: { partitions: number; tiered: boolean },
  intervalMs: number | undefined,
  findings: Findings,
): Offsets {
  const byEnd = groupBy(factsOf(facts, "offset"), ({ end = "latest" }) => end);
  const starts = byEnd.get("local") ?? byEnd.get("earliest") ?? [];
  const earliest = new Map(inOrder(starts).map((fact) => [fact.partition, fact.offset]));
  // Two tools, or two groups, in one snapshot are not two snapshots.
  const lists: Latest[][] = [
    byEnd.get("latest") ?? [],
    ...groupBy(factsOf(facts, "commit"), (fact) => fact.group).values(),
  ];
  const latest = lists.find((list) => list.length > 0) ?? [];

  function eachPartition(list: Latest[], figure: (readings: Latest[]) => number | undefined, files = filesOf(list)) {
    if (list.length === 0) return undefined;
    const figures = byPartition(list, partitions).map((readings) =>
      readings.length > 0 ? figure(inOffsetOrder(readings)) : undefined,
    );
    const usual = mean(figures);
    if (usual === undefined) return undefined;
    const value = figures.map((each) => each ?? usual);
    return figures.includes(undefined) ? assumed(value, `${files} lacks some partitions`) : { value, comment: files };
  }

  let countedMs = 0;
  function rateOf(readings: Latest[]): number | undefined {
    const offsets = readings.map((fact) => ({ ...fact, amount: fact.offset }));
    const rate = growthPerSecond(offsets, intervalMs);
    countedMs = Math.max(countedMs, spanOf(offsets, intervalMs));
    if (rate === undefined || rate >= 0) return rate;
    findings.note(
      `${readings[0].topic}: offsets fall between the snapshots, as when a topic is made anew: they give no rate.`,
    );
    return undefined;
  }

  const isLong = (readings: Latest[]) => (readings.at(-1)?.takenAtMs ?? 0) - (readings[0].takenAtMs ?? 0) >= MINUTE_MS;
  const dated = () => lists.flat().filter(({ takenAtMs }) => takenAtMs !== undefined);
  const pace = measuredPace(facts);
  const paced = pace && { ...pace, value: pace.value.rates.map((rate) => (pace.value.idleMs ? 0 : rate)) };
  const counted =
    lists.reduce<Offsets["rates"]>((found, list) => found ?? eachPartition(list, rateOf), undefined) ??
    eachPartition(dated(), (readings) => (isLong(readings) ? rateOf(readings) : undefined));
  const isOutlasted = pace && !pace.value.idleMs && pace.value.overMs < ABOUT_A_DAY_MS && countedMs >= ABOUT_A_DAY_MS;
  const rates = paced?.assumed || isOutlasted ? (counted ?? paced) : (paced ?? counted);
  if (!rates && new Set(latest.map(({ partition }) => partition)).size < latest.length)
    findings.note(
      "There are several snapshots of offsets, but no dates. If all are of latest offsets, say how far apart they are with --interval, such as --interval 1h.",
    );
  const written = eachPartition(
    latest,
    (readings) => {
      const { offset, partition } = readings[readings.length - 1];
      return Math.max(0, offset - (earliest.get(partition) ?? 0));
    },
    filesOf([...starts, ...latest]),
  );
  if (pace && rates === paced) countedMs = pace.value.overMs;
  const isWhole = earliest.size > 0 && [...earliest.values()].every((offset) => offset === 0);
  return { pace, rates, written, fromEarliest: tiered ? byEnd.has("local") : earliest.size > 0, isWhole, countedMs };
}

function measuredPace(facts: Fact[]): Sourced<Pace> | undefined {
  const [pace] = factsOf(facts, "pace");
  if (!pace) return undefined;
  const comment = `${pace.source.file}, over ${pace.overMs > 0 ? durationText(pace.overMs) : "an empty log"}`;
  return pace.guess ? assumed(pace, `${comment}; ${pace.guess}`) : { value: pace, comment };
}
