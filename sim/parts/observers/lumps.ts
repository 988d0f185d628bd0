/** How coarse a stream's writes are, and so how far chance takes a real log from the forecast. */
import { max } from "d3-array";
import type { StreamView } from "../../log/view.js";
import type { Flow } from "../../writers/flow.js";
import { leaningSize, meanSize, sizeVariance } from "../../writers/sizes.js";

type Written = Pick<StreamView, "writes">;

interface Lumps {
  /** The variance that one byte brings, through record sizes and the partition that each lands on. */
  written: number;
  /** The same for a byte that a pass keeps. */
  kept: number;
  /** The part of that which comes from where counted keys land, and so is the same at every pass. */
  placed: number;
  batch: number;
  /** The third cumulant over the variance: the size of the rare records that make the high side longer. */
  leaning: number;
}

const known = new WeakMap<Written["writes"], Lumps>();

export function lumpBytes({ writes }: Written): Lumps {
  const lumpOf = ({ writer, recordBytes }: Flow, together: number) =>
    (writes.cohorts.length > 1 || writer.deletes > 0 ? together * recordBytes : 0) +
    sizeVariance(writer.valueSize) / Math.max(1, meanSize(writer.valueSize)) / writer.compression;
  const lumps = known.get(writes) ?? {
    // All the writes of a short-lived key land together.
    written: max(writes.flows, (flow) => lumpOf(flow, "writes" in flow.writer.keys ? flow.writer.keys.writes : 1)) ?? 0,
    kept: max(writes.flows, (flow) => lumpOf(flow, 1)) ?? 0,
    placed:
      writes.cohorts.length > 1 && writes.flows.every(({ writer }) => "count" in writer.keys && writer.deletes === 0)
        ? (max(writes.flows, ({ recordBytes }) => recordBytes) ?? 0)
        : 0,
    batch: max(writes.flows, ({ batchBytes }) => batchBytes) ?? 0,
    leaning: max(writes.flows, ({ writer }) => leaningSize(writer.valueSize) / writer.compression) ?? 0,
  };
  known.set(writes, lumps);
  return lumps;
}

/** Whether a pass leaves compressed batches part empty, whose size is then only estimated. */
export function thinsCompressed({ writes }: Written): boolean {
  return writes.flows.some(({ writer }) => writer.compression > 1 && writer.batch > 1);
}
