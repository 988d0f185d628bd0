/** A topic's size today, and how fast it grew, for one copy of each partition. */

import { groups, max, mean, range, sum } from "d3-array";
import { type LogSettings, localBounds } from "../../../sim/model/scenario.js";
import { type Fact, type FactOf, factsOf, filesOf } from "../facts.js";
import type { Copy } from "./disks.js";
import { assumed, type Findings, type Sourced } from "./findings.js";
import { byPartition } from "./grouping.js";
import { gainPerMonth, risePerSecond, usualStepMs } from "./growth.js";
import type { Layout } from "./layout.js";
import { growthPerSecond, inOrder, type Reading, spanOf } from "./snapshots.js";

export interface Sizes {
  current?: Sourced<number[]>;
  /** Bytes a second, net of what was removed. */
  growth?: Sourced<number[]>;
  /** From a history: bytes a second between its falls, and its usual step. */
  rises?: Sourced<number[]> & { stepMs: number };
  /** From a history of weeks: the share by which it grows in a month, at its bound. */
  trend?: Sourced<number>;
  /** From the first size to the last. */
  watchedMs?: number;
}

/** Copies that are this near to the largest are written as one size. */
const ALIKE = 0.98;
/** A smaller trend is noise. */
const LEAST_TREND = 0.01;

/** The sizes of one copy of a partition, oldest first. */
type Track = Pick<Copy, "partition" | "readings">;

interface Measured {
  name: string;
  facts: Fact[];
  copies: Copy[];
  layout: Layout;
  settings: LogSettings;
}

export function mergeSizes(topic: Measured, intervalMs: number | undefined, findings: Findings): Sizes {
  const { name, copies, layout, settings } = topic;
  function eachPartition(tracks: Track[], figure: (readings: Reading[]) => number | undefined, files: string) {
    if (tracks.length === 0) return undefined;
    // Of the largest copy. A partition that was not listed is like the others, if it is known to exist.
    const figures = byPartition(tracks, layout.partitions.value).map((own) =>
      max(own, ({ readings }) => figure(readings)),
    );
    const [usual, unseen] = [mean(figures), figures.filter((each) => each === undefined).length];
    if (usual === undefined) return undefined;
    const value = figures.map((each) => each ?? (layout.described ? usual : 0));
    if (unseen === 0) return { value, comment: files };
    return assumed(
      value,
      `${files} lacks ${unseen} of the partitions, which count as ${layout.described ? "the mean of the others" : "empty"}`,
    );
  }
  const latest = (tracks: Track[]) =>
    eachPartition(
      tracks,
      (readings) => Math.round(readings[readings.length - 1].amount),
      filesOf(tracks.flatMap(({ readings }) => readings.slice(-1))),
    );

  const histories = factsOf(topic.facts, "history");
  const listed = latest(copies);
  const metered = historyTracks(histories, layout, listed?.value);
  const current = listed ?? latest(metered) ?? estimated(topic);
  if (!current || current.assumed) findings.lack("size", name);
  if (!current) return {};
  const isSplit =
    !listed &&
    metered.length > 0 &&
    layout.partitions.value > 1 &&
    histories.every(({ partition }) => partition === undefined);
  const spanMs = (tracks: Track[]) => max(tracks, ({ readings }) => spanOf(readings, intervalMs)) ?? 0;
  const tracks = spanMs(metered) > spanMs(copies) || copies.length === 0 ? metered : copies;
  const files = filesOf(
    tracks.flatMap(({ readings }) => (readings.length > 2 ? [readings[0], ...readings.slice(-1)] : readings)),
  );
  const growth = eachPartition(tracks, (readings) => growthPerSecond(readings, intervalMs), files);
  if (!growth && tracks.some(({ readings }) => readings.length > 1))
    findings.note(
      "There are several snapshots of sizes, but no dates. Say how far apart they are with --interval, such as --interval 1h.",
    );
  // A sum of partitions hides the fall of one.
  const stepMs =
    tracks === metered && histories.every(({ partition }) => partition === undefined)
      ? undefined
      : max(tracks, ({ readings }) => usualStepMs(readings));
  const rises = stepMs ? eachPartition(tracks, risePerSecond, files) : undefined;
  const { boundMs } = localBounds(settings);
  const gain = growth && !settings.keyed && eachPartition(tracks, (readings) => gainPerMonth(readings, boundMs), files);
  const trend = gain ? sum(gain.value) / sum(current.value) : 0;
  return {
    current: isSplit
      ? assumed(current.value.map(Math.round), `the total in ${current.comment}, split evenly`)
      : { ...current, value: current.value.map(Math.round) },
    growth,
    rises: rises && stepMs ? { ...rises, stepMs } : undefined,
    trend:
      trend > LEAST_TREND && Number.isFinite(trend)
        ? { value: trend, comment: `${files}: its last week against its first` }
        : undefined,
    watchedMs: spanMs(tracks),
  };
}

function estimated({ facts, layout }: Measured): Sourced<number[]> | undefined {
  const estimates = factsOf(facts, "estimate");
  const sizes = new Map(estimates.map(({ partition, bytes }) => [partition, bytes]));
  const value = range(layout.partitions.value).map((partition) => sizes.get(partition) ?? mean(sizes.values()) ?? 0);
  return sum(value) > 0
    ? assumed(value, `${filesOf(estimates)}: its offsets times the size of its records`)
    : undefined;
}

/** A series with no partition is of all the topic's replicas, or of those on one broker. It is split like `sizes`. */
function historyTracks(histories: FactOf<"history">[], layout: Layout, sizes?: number[]): Track[] {
  const readingsOf = (own: FactOf<"history">[]) =>
    inOrder(
      own.flatMap(({ timesMs, bytes, source }) =>
        bytes.map(
          (amount, at): Reading => ({ amount, source, takenAtMs: Number.isNaN(timesMs[at]) ? undefined : timesMs[at] }),
        ),
      ),
    );
  const copies = groups(histories, ({ partition, copy }) => `${partition} ${copy}`).map(([, own]) => ({
    partition: own[0].partition,
    readings: readingsOf(own),
  }));
  const tracks = copies.flatMap(({ partition, readings }) => (partition === undefined ? [] : { partition, readings }));
  if (tracks.length > 0 || copies.length === 0) return tracks;
  const moments = groups(
    copies.flatMap(({ readings }) => readings.map((reading, at) => ({ ...reading, at }))),
    ({ takenAtMs, at }) => takenAtMs ?? at,
  );
  const whole = moments.map(([, together]) => together).filter(({ length }) => length >= copies.length);
  const totals = whole.map((together) => ({
    ...together[0],
    amount: sum(together.slice(-copies.length), ({ amount }) => amount),
  }));
  const [partitions, replicas] = [layout.partitions.value, layout.replicas.value];
  return range(totals.length > 0 ? partitions : 0).map((partition) => {
    const share = sizes && sum(sizes) > 0 ? sizes[partition] / sum(sizes) : 1 / partitions;
    return { partition, readings: totals.map((total) => ({ ...total, amount: (share * total.amount) / replicas })) };
  });
}

/** Each partition's size, or each of its replicas' where they differ. One that is not listed is like the largest. */
export function sizesByReplica(largest: number[], copies: Copy[], placement: number[][]): (number | number[])[] {
  return byPartition(copies, largest.length).map((own, partition) => {
    const bytes = largest[partition];
    const each = (placement[partition] ?? []).map(
      (broker) => own.find((copy) => copy.broker === broker)?.bytes ?? bytes,
    );
    return each.some((copyBytes) => copyBytes < ALIKE * bytes) ? each.map(Math.round) : bytes;
  });
}
