/** A topic's size today, and how fast it grew, for one copy of each partition. */
import { group, max, mean, min, range } from "d3-array";
import { bytesText } from "../../../sim/words.js";
import { filesOf } from "../facts.js";
import type { Copy } from "./disks.js";
import { assumed, type Findings, type Sourced } from "./findings.js";
import type { Layout } from "./layout.js";
import { growthPerSecond } from "./snapshots.js";

export interface Sizes {
  current?: Sourced<number[]>;
  /** Bytes a second, net of what was removed. */
  growth?: Sourced<number[]>;
}

/** Copies differ by a segment or so in the ordinary way. */
const NOTABLE_BYTES = 2 ** 30;

export function mergeSizes(
  topic: string,
  copies: Copy[],
  layout: Layout,
  intervalMs: number | undefined,
  findings: Findings,
): Sizes {
  if (copies.length === 0) {
    findings.lack("size", topic);
    return {};
  }
  const byPartition = group(copies, (copy) => copy.partition);
  /** The largest copy stands for all. A partition that was not listed is like the others, if it is known to exist. */
  function eachPartition(figure: (copy: Copy) => number | undefined, files: string): Sourced<number[]> | undefined {
    const figures = range(layout.partitions.value).map((partition) => max(byPartition.get(partition) ?? [], figure));
    const [usual, unseen] = [mean(figures), figures.filter((each) => each === undefined).length];
    if (usual === undefined) return undefined;
    const value = figures.map((each) => each ?? (layout.described ? usual : 0));
    if (unseen === 0) return { value, comment: files };
    return assumed(
      value,
      `${files} lacks ${unseen} of the partitions, which count as ${layout.described ? "the mean of the others" : "empty"}`,
    );
  }

  for (const [partition, own] of byPartition) {
    const [least = 0, most = 0] = [min(own, (copy) => copy.bytes), max(own, (copy) => copy.bytes)];
    if (most - least <= NOTABLE_BYTES || most < 1.25 * least) continue;
    const broker = own.find((copy) => copy.bytes === most)?.broker;
    findings.note(
      `${topic}: the copies of partition ${partition} range from ${bytesText(least)} to ${bytesText(most)} on broker ${broker}. ` +
        "The largest stands for all, so the other brokers start too full. A dead cleaner or a lagging replica does this.",
    );
    break;
  }
  const current = eachPartition((copy) => copy.bytes, filesOf(copies.flatMap((copy) => copy.readings.slice(-1))));
  const growth = eachPartition(
    (copy) => growthPerSecond(copy.readings, intervalMs),
    filesOf(copies.flatMap((copy) => copy.readings)),
  );
  if (current?.assumed) findings.lack("size", topic);
  if (!growth && copies.some((copy) => copy.readings.length > 1))
    findings.note(
      "There are several snapshots of sizes, but no dates. Say how far apart they are with --interval, such as --interval 1h.",
    );
  return { current: current && { ...current, value: current.value.map(Math.round) }, growth };
}
