/** Partitions that hold more than their settings allow. What was measured is believed, and forecast to go on. */

import { quantile, range, sum } from "d3-array";
import { localBounds } from "../../../sim/model/scenario.js";
import { bytesText } from "../../../sim/model/words.js";
import { WORSE } from "../../../sim/worse-writers.js";
import { BATCH_HEADER_BYTES } from "../../../sim/writers/record-bytes.js";
import { isInternalTopic } from "../../platforms/internal-topics.js";
import type { Field } from "../print.js";
import { bytesPerMs, type Evidence, type Rate, type Shape, segmentBytesAt, type Writes } from "./evidence.js";
import { assumed, changeAtZero, type Findings, namesText, type Sourced } from "./findings.js";
import type { Keys } from "./keys.js";
import { listedWeights } from "./rate.js";

/** A size is unexplained at this many times what the settings keep, and plainly so at twice that. */
const OVER = 2;
/** A partition that gains this share of what is written to it has lost nothing. */
const KEPT = 0.7;

const CAUSES = {
  any: "the brokers run other settings than these (kafka-configs.sh --describe --all shows them)",
  aged: "a record with a timestamp in the future holds its oldest segment (kafka-dump-log.sh shows it)",
  tiered: "its uploads to tiered storage have stalled",
  faster: "it is written faster at other times than between the snapshots",
};

interface Unexplained {
  stuck: Set<number>;
  changes: Field[][];
  /** For a topic that holds its size although its measured rate would not. */
  heldRate?: Sourced<Rate>;
  /** It kept all that was written, but was not watched for long enough to see a segment go. */
  mayBeStuck?: boolean;
}

/** For a topic that is not compacted. */
export function unexplainedSizes(evidence: Evidence, shape: Shape, findings: Findings): Unexplained {
  const { topic, current, growth, rates, settings, checkEveryMs, watchedMs = 0 } = evidence;
  if (!current || settings.keyed || evidence.purged) return { stuck: new Set(), changes: [] };
  const { boundMs, ceiling } = localBounds(settings);
  const sizes = current.value;
  // With no offsets, each is taken to be written like the usual one.
  const usual = (1000 * (quantile(sizes, 0.25) ?? 0)) / boundMs;
  const written = sizes.map((_, at) => (rates ? rates.value[at] * shape.recordBytes : usual));
  const explained = written.map((perSecond) => {
    const segment = segmentBytesAt(perSecond, settings);
    const aged = perSecond > 0 ? (perSecond * boundMs) / 1000 + segment : Number.POSITIVE_INFINITY;
    return Math.min(aged, ceiling + settings.segmentBytes) + (perSecond * checkEveryMs) / 1000;
  });
  const isOverCeiling = (at: number) => sizes[at] > OVER * (ceiling + settings.segmentBytes);
  const over = range(sizes.length).filter((at) => sizes[at] > OVER * explained[at]);
  const areAllOver = over.length >= written.filter((perSecond) => perSecond > 0).length;
  const seemsStuck = (at: number) => {
    const gained = growth?.value[at];
    if (gained === undefined) return !!rates && !areAllOver && sizes[at] > 2 * OVER * explained[at];
    if (rates || isOverCeiling(at)) return gained > KEPT * (rates ? written[at] : 0);
    return watchedMs >= boundMs && gained > KEPT * usual && gained < usual / KEPT;
  };
  // A healthy log gains too, until its next segment goes. Only its peers or its ceiling can then tell the two apart.
  const isProven = (at: number, gained = growth?.value[at] ?? 0) =>
    (rates && !areAllOver) ||
    isOverCeiling(at) ||
    (gained * (watchedMs - checkEveryMs)) / 1000 > segmentBytesAt(gained, settings);
  const suspects = over.filter(seemsStuck);
  const stuck = suspects.some((at) => isProven(at)) ? suspects : [];
  const mayBeStuck = stuck.length < suspects.length;
  if (mayBeStuck) findings.lack("sizeLater", topic);
  const named = stuck.length > 0 ? stuck : over.filter((at) => rates || isOverCeiling(at));
  if (named.length === 0) return { stuck: new Set(), changes: [], mayBeStuck };

  const causes = [
    ...(settings.tiering ? [CAUSES.tiered] : named.some(isOverCeiling) ? [] : [CAUSES.aged]),
    CAUSES.any,
    ...(stuck.length === 0 && !named.some(isOverCeiling) ? [CAUSES.faster] : []),
  ];
  const excess = sum(over, (at) => sizes[at] - explained[at]);
  const falls = -sum(over, (at) => growth?.value[at] ?? 0) > (500 * excess) / Math.max(boundMs, watchedMs);
  const holds = stuck.length === 0 && areAllOver && growth && !falls && !named.some(isOverCeiling);
  const forecast =
    stuck.length > 0
      ? 'Nothing is forecast to be removed there: remove that entry of "changes" to see it mended.'
      : holds
        ? `It was not seen to fall, so it is forecast to hold its size${mayBeStuck ? ", and a verdict allows for nothing being removed" : ""}.`
        : "It is forecast to fall, and a verdict allows for its staying. Two snapshots of sizes tell which.";
  findings.note(
    `${sizesText(topic, named, sizes)}, where its writes and settings explain ${bytesText(sum(named, (at) => explained[at]))}. Likely causes: ${causes.join("; ")}. ${forecast}`,
  );
  const fault: Record<string, string> = settings.tiering ? { uploads: "stalled" } : { removal: "stuck" };
  const amount = (1000 * sum(sizes)) / (boundMs + checkEveryMs / 2);
  return {
    stuck: new Set(stuck),
    changes: changesFor(
      evidence,
      stuck,
      fault,
      `assumed: it holds far more than its settings keep, in ${current.comment}`,
    ),
    mayBeStuck,
    heldRate: holds ? assumed({ amount, unit: "bytes" }, `what holds the size in ${growth.comment}`) : undefined,
  };
}

/** For a compacted topic whose keys are counted: the partitions that a working cleaner would have left far smaller. */
export function uncleanedPartitions(writes: Writes, { groups, held }: Keys, findings: Findings): Field[][] {
  const { topic, current, growth, shape, keyCount } = writes;
  const count = keyCount ?? held;
  if (!current || count === undefined || !(shape.measured || isInternalTopic(topic))) return [];
  const explained = cleanedBytes(writes, isInternalTopic(topic) && groups[0].guess ? WORSE * count : count, OVER);
  const over = range(explained.length).filter(
    (at) => current.value[at] > OVER * explained[at] && !((growth?.value[at] ?? 0) < 0),
  );
  if (over.length === 0) return [];
  const advice = isInternalTopic(topic)
    ? " Do not give this topic a retention: that would delete committed state."
    : "";
  findings.note(
    `${sizesText(topic, over, current.value)}, where a working cleaner would leave at most ${bytesText(sum(over, (at) => explained[at]))}. ` +
      `Likely causes: the cleaner has died or given it up (log-cleaner.log says so, and a restart mends it); an open transaction; ${CAUSES.any}. ` +
      `It is forecast not to be cleaned: remove that entry of "changes" to see it mended.${advice}`,
  );
  return changesFor(writes, over, { cleaner: "stopped" }, "assumed: it is too large for its keys");
}

/**
 * The most that a working cleaner leaves in each partition, by the dirty ratio, the minimum lag and the segments.
 * A partition may have `skew` times its share of the keys.
 */
export function cleanedBytes(writes: Writes, count: number, skew = 1): number[] {
  const { current, settings, shape, partitions } = writes;
  const { keyed, segmentBytes } = settings;
  const weights = listedWeights(writes)?.value ?? [];
  const total = sum(weights);
  return (current?.value ?? []).map((bytes, at) => {
    if (keyed?.schedule.kind !== "dirty-ratio") return Number.POSITIVE_INFINITY;
    const share = weights[at] / total || 0;
    const keys = count * Math.min(1, skew * Math.max(share, 1 / partitions));
    const perMs = share * bytesPerMs(writes);
    const clean = keys * (shape.valueRecordBytes + BATCH_HEADER_BYTES) + perMs * shape.deletes * keyed.tombstoneMs;
    // The cleaner looks only at closed segments, and only now and then.
    const waiting = Math.min(bytes, skew * segmentBytes) + perMs * (keyed.minLagMs + writes.checkEveryMs);
    return clean / (1 - keyed.schedule.ratio) + waiting;
  });
}

function sizesText(topic: string, named: number[], sizes: number[]): string {
  const names = namesText(named.map((at) => `${topic}-${at}`));
  return `${names} ${named.length > 1 ? "hold" : "holds"} ${bytesText(sum(named, (at) => sizes[at]))}`;
}

function changesFor(
  { topic, partitions }: Evidence,
  named: number[],
  fault: Record<string, string>,
  why: string,
): Field[][] {
  if (named.length === partitions) return [changeAtZero({ stream: topic, ...fault }, why)];
  return named.map((partition) => changeAtZero({ stream: topic, partition, ...fault }, why));
}
