/** A record's mean size on disk, with its share of the batch's header, where no sample lists records. */

import { max, mean, medianIndex, range, sum } from "d3-array";
import { localBounds } from "../../../sim/model/scenario.js";
import { isInternalTopic } from "../../platforms/internal-topics.js";
import { filesOf } from "../facts.js";
import type { Evidence } from "./evidence.js";
import { assumed, type Sourced } from "./findings.js";

/** A partition with this many times the usual bytes for its writes is not at its bound like the rest. */
const OUTLIER = 3;
/** Less than this is no record's size, but shows that passes have removed most of them. */
const SMALLEST_BYTES = 30;
const FEWEST_RECORDS = 100;
const INTERNAL_BYTES = 100;

export function storedBytes(evidence: Evidence): Sourced<number> | undefined {
  const { sample, current, written, fromEarliest, settings, passes, purged } = evidence;
  const stored = sample?.value.stored;
  if (sample && stored?.records) return { ...sample, value: stored.bytes / stored.records };
  if (purged) return purgedBytes(evidence);
  if (current && written && fromEarliest && !settings.keyed && sum(written.value) > 0 && sum(current.value) > 0)
    return { value: sum(current.value) / sum(written.value), comment: `${current.comment}, ${written.comment}` };
  const cleaned = mean(passes, (pass) => pass.recordBytes);
  if (cleaned) return { value: cleaned, comment: filesOf(passes) };
  return settings.keyed ? compactedBytes(evidence) : boundedBytes(evidence);
}

/** The records that each partition would hold if its age bound were the only thing to remove them. */
function recordsHeld({ written, rates, settings }: Evidence): number[] {
  const { boundMs } = localBounds(settings);
  const isBounded = Number.isFinite(boundMs);
  return (written?.value ?? []).map((records, at) =>
    isBounded ? Math.min(records, ((rates?.value[at] ?? 0) * boundMs) / 1000) : records,
  );
}

function boundedBytes(evidence: Evidence): Sourced<number> | undefined {
  const { current, growth, rates, settings } = evidence;
  const held = recordsHeld(evidence);
  const partitions = range(held.length).filter((at) => held[at] > 0 && current?.value[at]);
  if (!current || !rates || partitions.length === 0) return undefined;
  const each = (at: number) => current.value[at] / held[at];
  const usual = each(partitions[medianIndex(partitions, each)]);
  const over = (bytes: number[], records: number[], some: number[]) =>
    sum(some, (at) => bytes[at]) / sum(some, (at) => records[at]);
  const { boundMs, ceiling } = localBounds(settings);
  const isKept = Math.min(boundMs, ceiling) === Number.POSITIVE_INFINITY;
  // Where nothing was removed, what was gained is what was written.
  const whole = partitions.filter((at) => isKept || each(at) > OUTLIER * usual);
  const gained = growth ? over(growth.value, rates.value, whole) : 0;
  if (gained > (isKept ? 0 : usual / 2) && Number.isFinite(gained))
    return { value: gained, comment: `${growth?.comment}, ${rates.comment}` };
  const usuals = partitions.filter((at) => isKept || !whole.includes(at));
  return assumed(
    over(current.value, held, usuals),
    "today's size over the records that retention.ms keeps at this rate",
  );
}

/** Passes only take away, so the partition that shows the largest record is nearest the truth. */
function compactedBytes(evidence: Evidence): Sourced<number> | undefined {
  const { topic, current, growth, rates } = evidence;
  const ratios = (bytes: number[] = [], records: number[] = [], fewest = 0) =>
    bytes.map((each, at) => (records[at] > fewest ? each / records[at] : 0));
  const most =
    max([...ratios(current?.value, recordsHeld(evidence), FEWEST_RECORDS), ...ratios(growth?.value, rates?.value)]) ??
    0;
  if (most >= SMALLEST_BYTES) return assumed(most, "the most bytes for an offset that any partition shows");
  return isInternalTopic(topic) ? assumed(INTERNAL_BYTES, "usual for Kafka's own topics") : undefined;
}

/** On average it holds half a segment, and what came in half of the time between two checks. */
function purgedBytes({ current, rates, settings, checkEveryMs }: Evidence): Sourced<number> | undefined {
  const records = (sum(rates?.value ?? []) * checkEveryMs) / 2000;
  const bytes = sum(current?.value ?? [], (each) => Math.max(each / 2, each - settings.segmentBytes / 2));
  return bytes > 0 && records > FEWEST_RECORDS && bytes > settings.segmentBytes / 2
    ? assumed(bytes / records, "today's size over the records that come between two purges")
    : undefined;
}
