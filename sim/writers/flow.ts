import { range, sum } from "d3-array";
import { Curve, Knots } from "../engine/curve.js";
import { sortedDistinct } from "../engine/numbers.js";
import type { Keys, SyntheticWriter } from "../model/writer.js";
import { burstEdges, rateEdges, recordsCurve, type Span } from "./rate.js";
import {
  BATCH_HEADER_BYTES,
  batchedBytesPerRecord,
  meanRecordBytes,
  storedBytesPerRecord,
  tombstoneShare,
} from "./record-bytes.js";

type Lifecycle = Extract<Keys, { pattern: "lifecycle" }>;

/** A lifecycle with more writes than this is summed over this many evenly spaced stages. */
const MOST_STAGES = 64;
/** Bursts are many, so the flow bends after each for only this many of the stages. */
const BURST_STAGES = 6;

/** Records of one shape over time, for one copy of a whole stream. */
export class Flow {
  readonly bytes: Curve;
  /** The mean size of one record as first stored: compressed, without its batch's header. */
  readonly valueBytes: number;
  readonly tombstoneBytes: number;
  /** The mean for a record of its rate, with its share of all overhead. */
  readonly recordBytes: number;
  readonly batchBytes: number;
  /** When the last record is written; Infinity if it is still writing where its curve ends. */
  readonly endMs: number;

  constructor(
    readonly writer: SyntheticWriter,
    readonly formatOverhead: boolean,
    /** With tombstones. */
    readonly records: Curve,
    /** A share of the records, or a curve where that share changes. */
    readonly tombstones: Curve | number,
    /** For `lifecycle` keys: how many have had their first write. */
    readonly births?: Curve,
  ) {
    this.valueBytes = meanRecordBytes(writer, false, formatOverhead) / writer.compression;
    this.tombstoneBytes = meanRecordBytes(writer, true, formatOverhead) / writer.compression;
    const deleted = typeof tombstones === "number" ? tombstones : tombstoneShare(writer);
    this.recordBytes = this.storedBytes(deleted);
    this.batchBytes = writer.batch * batchedBytesPerRecord(writer, deleted, formatOverhead);
    const lastMs = records.timeAt(records.total);
    this.endMs = lastMs < records.knots.lastMs - 0.5 ? lastMs : Number.POSITIVE_INFINITY;
    if (typeof tombstones === "number") this.bytes = records.scaled(this.storedBytes(tombstones));
    else {
      const [perValue, perTombstone] = [this.storedBytes(0), this.storedBytes(1)];
      const bytes = (all: number, deleted: number) => (all - deleted) * perValue + deleted * perTombstone;
      const slopeBefore = bytes(records.slopeBefore, tombstones.slopeBefore);
      this.bytes = Curve.through(records.knots, (ms) => bytes(records.at(ms), tombstones.at(ms)), slopeBefore);
    }
  }

  static of(writer: SyntheticWriter, span: Span, formatOverhead: boolean): Flow {
    if (writer.keys.pattern === "lifecycle") return lifecycleFlow(writer, writer.keys, span, formatOverhead);
    return new Flow(writer, formatOverhead, recordsCurve(writer, span), writer.deletes);
  }

  /** One record in all, spread evenly, to be scaled: values or tombstones with this flow's keys and batches. */
  sweep(fromMs: number, untilMs: number, kind: "values" | "tombstones"): Flow {
    const records = Curve.through(new Knots(Float64Array.of(fromMs, untilMs)), (_, knot) => knot);
    const writer = { ...this.writer, transactions: undefined, clockSkewMs: 0 };
    return new Flow(writer, this.formatOverhead, records, kind === "values" ? 0 : 1);
  }

  /** Bytes for each record, with batch headers and markers, at a given share of tombstones. */
  storedBytes(deleted: number): number {
    return storedBytesPerRecord(this.writer, deleted, this.formatOverhead);
  }

  get headerBytes(): number {
    return this.formatOverhead ? BATCH_HEADER_BYTES : 0;
  }

  /** How many keys each record adds that are never written again, nor deleted. */
  get lastingKeysPerRecord(): number {
    const { keys, deletes } = this.writer;
    if (keys.pattern === "lifecycle") return (1 - keys.deleted) / (keys.writes + keys.deleted);
    return keys.pattern === "fresh" ? 1 - deletes : 0;
  }

  tombstonesBetween(fromMs: number, toMs: number): number {
    const { tombstones, records } = this;
    if (typeof tombstones !== "number") return tombstones.at(toMs) - tombstones.at(fromMs);
    return tombstones && tombstones * (records.at(toMs) - records.at(fromMs));
  }
}

/** Each stage of a lifecycle repeats the births later on, so the flow takes a lifetime to reach its steady rate. */
function lifecycleFlow(writer: SyntheticWriter, keys: Lifecycle, span: Span, formatOverhead: boolean): Flow {
  const births = recordsCurve(writer, span).scaled(1 / (keys.writes + keys.deleted));
  const stages = Math.min(keys.writes, MOST_STAGES);
  const lastDelayMs = keys.lifetimeMs * (1 - 1 / keys.writes);
  const delays = range(stages).map((stage) => (stage * lastDelayMs) / Math.max(1, stages - 1));
  const echoes = (edgesMs: number[], after: number[]) =>
    edgesMs.flatMap((ms) => after.map((delayMs) => Math.round(ms + delayMs)));
  const fewDelays = delays.filter((_, stage) => stage % Math.ceil(stages / BURST_STAGES) === 0);
  const times = [
    ...births.knots.times,
    ...echoes(
      [...births.knots.times.filter((ms) => ms < span.fromMs), ...rateEdges(writer, span)],
      [...delays, keys.lifetimeMs],
    ),
    ...echoes(burstEdges(writer, span), [...fewDelays, keys.lifetimeMs]),
  ].filter((ms) => ms <= span.untilMs);
  const knots = new Knots(sortedDistinct(times));
  const bornBy = (ms: number, delayMs: number) => births.at(Math.min(ms, writer.untilMs) - delayMs);
  const values = (ms: number) => (sum(delays, (delay) => bornBy(ms, delay)) * keys.writes) / stages;
  const tombstones = (ms: number) => keys.deleted * bornBy(ms, keys.lifetimeMs);
  return new Flow(
    writer,
    formatOverhead,
    Curve.through(knots, (ms) => values(ms) + tombstones(ms), births.slopeBefore * (keys.writes + keys.deleted)),
    Curve.through(knots, tombstones, births.slopeBefore * keys.deleted),
    births,
  );
}
