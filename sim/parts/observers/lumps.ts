/** How coarse a stream's writes are, and so how far chance takes a real log from the forecast. */
import { max } from "d3-array";
import type { Log } from "../../log/log.js";
import type { StreamView } from "../../log/view.js";
import type { Flow } from "../../writers/flow.js";
import { mostRecordsIn } from "../../writers/rate.js";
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
  /** The standard deviation of the wait for the next batch, in bytes written. */
  waited: number;
  /** The size of the rare records that make the high side longer. */
  leaning: number;
  /** A pass leaves compressed batches part empty, whose size is then only estimated. */
  thinsCompressed: boolean;
}

const known = new WeakMap<Written["writes"], Lumps>();

export function lumpBytes({ writes }: Written): Lumps {
  return known.get(writes) ?? lumpsOf(writes);
}

function lumpsOf(writes: Written["writes"]): Lumps {
  const isSpread = writes.cohorts.length > 1;
  const lumpOf = ({ writer, recordBytes }: Flow, records: number) =>
    records * recordBytes +
    sizeVariance(writer.valueSize) / Math.max(1, meanSize(writer.valueSize)) / writer.compression;
  // All the writes of a short-lived key land together.
  const writtenTogether = ({ keys, deletes }: Flow["writer"]) =>
    isSpread || deletes > 0 ? ("writes" in keys ? keys.writes : 1) : 0;
  // A counted key stays where it is, and only its being deleted comes and goes.
  const keptTogether = ({ keys, deletes }: Flow["writer"]) =>
    "count" in keys ? Number(isSpread) + Math.min(1, 2 * deletes) : Number(isSpread || deletes > 0);
  const arePlaced = isSpread && writes.flows.every(({ writer }) => "count" in writer.keys);
  const lumps = {
    written:
      max(writes.flows, (flow) => lumpOf(flow, writtenTogether(flow.writer) + abortedTogether(flow.writer))) ?? 0,
    kept: max(writes.flows, (flow) => lumpOf(flow, keptTogether(flow.writer))) ?? 0,
    placed: (arePlaced && max(writes.flows, ({ recordBytes }) => recordBytes)) || 0,
    batch: max(writes.flows, ({ batchBytes }) => batchBytes) ?? 0,
    waited: max(writes.flows, ({ batchBytes, writer }) => batchBytes * Math.sqrt(waitVariance(writer))) ?? 0,
    leaning: max(writes.flows, ({ writer }) => leaningSize(writer.valueSize) / writer.compression) ?? 0,
    thinsCompressed: writes.flows.some(({ writer }) => writer.compression > 1 && writer.batch > 1),
  };
  known.set(writes, lumps);
  return lumps;
}

/** Whole transactions are aborted, and written again. */
const abortedTogether = ({ transactions, batch }: Flow["writer"]) =>
  transactions ? (transactions.aborted * transactions.batches * batch) / (1 - transactions.aborted) : 0;

/** In gaps between batches: 1 where they come at random, and a twelfth where they come evenly, as a cycle's do. */
const waitVariance = ({ keys, batch }: Flow["writer"]) => (1 + (keys.pattern === "cycle" ? 0 : 11 / batch)) / 12;

export function mostBytesIn({ stream, partition, clock: { now } }: Log, lengthMs: number): number {
  return stream.writes.sumFor(
    partition,
    now,
    ({ writer, recordBytes }) => mostRecordsIn(writer, lengthMs, now) * recordBytes,
  );
}
