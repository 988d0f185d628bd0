/** Roughly how full a place would be with other shares of the writes, to choose which placement to simulate. */
import { max, min, sum } from "d3-array";
import { reach } from "./engine/numbers.js";
import type { Outcome } from "./model/result.js";
import { type LogSettings, localBounds } from "./model/scenario.js";

/** No throw leaves a partition less. */
export const LEAST_SHARE = 1e-6;

/** From the shares of each stream's partitions. */
export type Strain = (shares: number[][]) => number;

interface Sized {
  index: number;
  /** What a replica holds with a share of the writes. */
  bytesAt(share: number): number;
}

export function freeSize(index: number, { scenario, streams }: Outcome): Sized {
  const copyBytes = streams[index].peakDiskBytes / scenario.streams[index].placement[0].length;
  return { index, bytesAt: (share) => share * copyBytes };
}

/** A partition's size follows its writes up to its ceiling, at the scale that gives a copy so many bytes. */
export function cappedSize(index: number, shares: number[], settings: LogSettings[], bytes: number): Sized | undefined {
  const fullBytes = min(settings, (one) => localBounds(one).ceiling + one.segmentBytes) ?? Infinity;
  if (fullBytes === Infinity) return undefined;
  const totalAt = (scale: number) => sum(shares, (share) => Math.min(fullBytes, share * scale));
  const allFull = fullBytes / Math.max(LEAST_SHARE, min(shares) ?? 0);
  const scale = Math.min(allFull, reach(totalAt, bytes, bytes / 1000, 0, allFull));
  return { index, bytesAt: (share) => Math.min(fullBytes, share * scale) };
}

export function totalStrain(sizes: Sized[]): Strain {
  return (shares) => sum(sizes, ({ bytesAt }, at) => sum(shares[at], bytesAt)) || 1;
}

/** The fullest broker against its disks. */
export function brokerStrain(
  outcome: Outcome,
  only: number | undefined,
  own: Sized[],
  placements: number[][][],
): Strain {
  const { cluster, streams } = outcome.scenario;
  const fixed = Float64Array.from(cluster.brokers, ({ otherBytes }) => otherBytes);
  const place = (loads: Float64Array, placement: number[][], bytesOf: (partition: number) => number) => {
    for (let partition = 0; partition < placement.length; partition++) {
      const bytes = bytesOf(partition);
      for (const broker of placement[partition]) loads[broker] += bytes;
    }
  };
  const thrown = new Set(own.map(({ index }) => index));
  for (const [stream, { placement }] of streams.entries()) {
    const evenBytes = freeSize(stream, outcome).bytesAt(1 / placement.length);
    if (!thrown.has(stream)) place(fixed, placement, () => evenBytes);
  }
  const rooms = cluster.brokers.map(({ disks }) => sum(disks, ({ sizeBytes }) => sizeBytes) || 1);
  return (shares) => {
    const loads = fixed.slice();
    for (const [at, { bytesAt }] of own.entries())
      place(loads, placements[at], (partition) => bytesAt(shares[at][partition]));
    return max(loads, (bytes, broker) => (broker === (only ?? broker) ? bytes / rooms[broker] : 0)) || 1;
  };
}
