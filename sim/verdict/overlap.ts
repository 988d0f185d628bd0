/** A pass's output sits beside the old files until they are unlinked. Chance decides how many passes do so at once. */
import { max, sum } from "d3-array";
import type { Outlook } from "../model/part.js";
import { type Ending, partitionId } from "./endings.js";
import { metOutputBytes, type PartitionPasses } from "./meetings.js";

export interface Overlap {
  /** What passes that meet may add, as far as the cleaners could write it in that time. */
  moreBytes: number;
  /** How much more than at the peak was pending at some other moment. */
  offPeakBytes: number;
}

export const NO_OVERLAP: Overlap = { moreBytes: 0, offPeakBytes: 0 };

/** `seenBytes` were pending at the peak that was found. */
export function overlapOf(endings: Ending[], seenBytes: number): Overlap {
  const partitions = passesByPartition(endings);
  if (partitions.length === 0) return NO_OVERLAP;
  const madeBytes = max(partitions, ({ passes, outputBytes }) => (passes.made ? outputBytes : 0)) ?? 0;
  const offPeakBytes = Math.max(0, madeBytes - seenBytes);
  const possible = mostOutputBytes(endings, ({ passes }) => sum(passes, ({ outputBytes }) => outputBytes));
  const unseenBytes = Math.min(metOutputBytes(partitions), possible) - seenBytes - offPeakBytes;
  const closingBytes = max(partitions, ({ passes, outputBytes }) => (passes.closing ? outputBytes : 0)) ?? 0;
  return {
    moreBytes:
      Math.max(0, unseenBytes, closingBytes - seenBytes) + (max(partitions, ({ racedBytes }) => racedBytes) ?? 0),
    offPeakBytes,
  };
}

/** A partition's replicas go in step. */
function passesByPartition(endings: Ending[]): PartitionPasses[] {
  const partitions = new Map<number, PartitionPasses>();
  for (const { outlook, weight, stream } of endings)
    for (const passes of outlook.passes) {
      const id = partitionId(stream, passes.partition);
      const all = partitions.get(id) ?? { stream, passes, outputBytes: 0, racedBytes: 0 };
      all.outputBytes += weight * passes.outputBytes;
      all.racedBytes += weight * passes.racedBytes;
      partitions.set(id, all);
    }
  return [...partitions.values()];
}

/** Where a cleaner's passes outlast the wait for an unlink, a faster one has more of their output pending. */
export function pacedOutputBytes(endings: Ending[]): number {
  return mostOutputBytes(endings.filter(({ outlook }) => outlook.outlastsUnlinks));
}

/** The output of passes that can be pending at once: all of it, as far as each cleaner can write it in the time. */
export function mostOutputBytes(endings: Ending[], outputOf = (outlook: Outlook) => outlook.mostOutputBytes): number {
  const cleaners = new Map<number, { writable: number; output: number }>();
  for (const { outlook, weight, broker } of endings) {
    if (outlook.mostPendingBytes === 0) continue;
    const { writable = 0, output = 0 } = cleaners.get(broker) ?? {};
    cleaners.set(broker, {
      writable: Math.max(writable, weight * outlook.mostPendingBytes),
      output: output + weight * outputOf(outlook),
    });
  }
  return sum(cleaners.values(), ({ writable, output }) => Math.min(writable, output));
}
