/** How a place's logs stand at the end of the run, and sums over them. */
import { sum } from "d3-array";
import { type Outlook, TOOTH_WIDTH, Tooth } from "../model/part.js";
import type { Place } from "./places.js";

/** A place's tracks at the end of the run, for one target. */
export interface Ending {
  outlook: Outlook;
  weight: number;
  stream: number;
  broker: number;
}

export function endingsOf({ tracks, weights }: Place, target: number, dropped = false): Ending[] {
  const endings: Ending[] = [];
  for (const [at, { outlooks, stream, homes }] of tracks.entries()) {
    const outlook = outlooks[target];
    if (outlook?.dropped === dropped) endings.push({ outlook, weight: weights[at], stream, broker: homes[0].broker });
  }
  return endings;
}

export function totalOf(endings: Ending[], figure: (outlook: Outlook) => number): number {
  return sum(endings, ({ outlook, weight }) => weight * figure(outlook));
}

export const partitionId = (stream: number, partition: number) => stream * 2 ** 20 + partition;

/** Adds up a column of the teeth by partition, since a partition's replicas go in step. Zeros are left out. */
export function byPartition(endings: Ending[], column: number): number[] {
  const totals = new Map<number, number>();
  for (const { outlook, weight, stream } of endings)
    for (let { teeth } = outlook, row = 0; row < teeth.length; row += TOOTH_WIDTH) {
      const partition = partitionId(stream, teeth[row + Tooth.partition]);
      if (teeth[row + column] > 0) totals.set(partition, (totals.get(partition) ?? 0) + weight * teeth[row + column]);
    }
  return [...totals.values()];
}

export const rootOfSquares = (values: number[]) => Math.sqrt(sum(values, (value) => value ** 2));

/** Where each partition is anywhere along its tooth: how far their sum is under that of their tops, and how it varies. */
export function sumOfTeeth(endings: Ending[], column: number): { belowTopsBytes: number; deviationBytes: number } {
  const teeth = byPartition(endings, column);
  return { belowTopsBytes: sum(teeth) / 2, deviationBytes: rootOfSquares(teeth) / Math.sqrt(12) };
}
