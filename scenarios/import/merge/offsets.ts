/** What a topic's offsets tell, for each partition. */
import { group, mean, range } from "d3-array";
import { type Fact, type FactOf, factsOf, filesOf } from "../facts.js";
import { assumed, type Findings, type Sourced } from "./findings.js";
import { growthPerSecond, inOrder } from "./snapshots.js";

export interface Offsets {
  /** Records a second. */
  rates?: Sourced<number[]>;
  /** From the earliest offset, or else from 0, to the latest. */
  written?: Sourced<number[]>;
  /** Whether the earliest offsets are known, so that `written` is what an uncompacted log holds. */
  fromEarliest: boolean;
}

export function mergeOffsets(
  facts: Fact[],
  partitions: number,
  intervalMs: number | undefined,
  findings: Findings,
): Offsets {
  const all = factsOf(facts, "offset");
  const latest = all.filter((fact) => fact.end !== "earliest");
  const earliest = new Map(all.filter((fact) => fact.end === "earliest").map((fact) => [fact.partition, fact.offset]));
  const byPartition = group(latest, (fact) => fact.partition);

  function eachPartition(figure: (readings: FactOf<"offset">[]) => number | undefined, files: string) {
    const figures = range(partitions).map((partition) => {
      const readings = byPartition.get(partition);
      // Offsets only grow, which puts undated snapshots in order.
      return readings && figure(inOrder(readings.toSorted((one, other) => one.offset - other.offset)));
    });
    const usual = mean(figures);
    if (usual === undefined) return undefined;
    const value = figures.map((each) => each ?? usual);
    return figures.includes(undefined) ? assumed(value, `${files} lacks some partitions`) : { value, comment: files };
  }

  const rates = eachPartition((readings) => {
    const rate = growthPerSecond(
      readings.map((fact) => ({ ...fact, amount: fact.offset })),
      intervalMs,
    );
    if (rate === undefined || rate >= 0) return rate;
    findings.note(
      `${readings[0].topic}: offsets fall between the snapshots, as when a topic is made anew: they give no rate.`,
    );
    return undefined;
  }, filesOf(latest));
  if (!rates && byPartition.size < latest.length)
    findings.note(
      "There are several snapshots of offsets, but no dates. If all are of latest offsets, say how far apart they are with --interval, such as --interval 1h.",
    );
  const written = eachPartition((readings) => {
    const { offset, partition } = readings[readings.length - 1];
    return Math.max(0, offset - (earliest.get(partition) ?? 0));
  }, filesOf(all));
  return { rates, written, fromEarliest: earliest.size > 0 };
}
