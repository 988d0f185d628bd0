/** How fast a topic is written, from the best evidence that there is, and how the writes fall on its partitions. */

import { max, min, sum } from "d3-array";
import { DAY_MS, MINUTE_MS, SECOND_MS } from "../../../sim/engine/time.js";
import { localBounds } from "../../../sim/model/scenario.js";
import { durationText } from "../../../sim/model/words.js";
import type { Lane, Sample } from "../sample/sample.js";
import { AGREES, isVouchedFor } from "./daily-mean.js";
import { type Evidence, overhangBytes, type Rate, type Shape } from "./evidence.js";
import { assumed, type Sourced } from "./findings.js";
import { ABOUT_A_DAY_MS } from "./snapshots.js";

/** A sample with less than this is too short to measure a rate. */
const FEWEST_RECORDS = 100;
const SHORTEST_MS = MINUTE_MS;
const GUESSED_AGE_MS = 7 * DAY_MS;
const GUESSED_BYTES_PER_SECOND = 1e5;

export function mergeRate(evidence: Evidence, shape: Shape): Sourced<Rate> {
  const { rates, current, written, settings, sample, purged, pace } = evidence;
  const recordsPerOffset = sample?.value.recordsPerOffset ?? 1;
  if (pace?.value.idleMs) {
    const [amount, { idleMs }] = [recordsPerOffset * sum(pace.value.rates), pace.value];
    return { value: { amount, unit: "records", idleMs }, comment: `${pace.comment}: idle since then` };
  }
  const sampled = sample && sampleRate(evidence, sample);
  const stopped = sampled && rates && sum(rates.value) === 0 && stoppedRate(evidence, sampled);
  if (stopped) return stopped;
  // What comes and goes between two sizes leaves no trace in them, so there even a guessed record size is better.
  const recordBytes = shape.measured || (rates && (settings.keyed || purged)) ? shape.recordBytes : undefined;
  const counted: Sourced<Rate> | undefined = rates
    ? { ...rates, value: { amount: recordsPerOffset * sum(rates.value), unit: "records" } }
    : sampled;
  const grown = growthRate(evidence);
  // A disk that grew faster than the records explain has the last word.
  const netBytes = sum(evidence.growth?.value ?? []);
  const outgrown = grown && (recordBytes === undefined || netBytes > 1.1 * recordBytes * (counted?.value.amount ?? 0));
  const isLull =
    rates && !pace && sum(rates.value) === 0 && evidence.countedMs < ABOUT_A_DAY_MS && sum(current?.value ?? []) > 0;
  if (counted && isLull && !outgrown)
    return assumed(counted.value, `${counted.comment} show no writes, but in less than a day`);
  const measuredOver = (spanMs: number, rate: Sourced<Rate>): Sourced<Rate> =>
    spanMs >= ABOUT_A_DAY_MS || rate.value.amount === 0 || isVouchedFor(rate, evidence, shape)
      ? rate
      : { ...rate, value: { ...rate.value, isRough: true } };
  if (counted && !counted.assumed && !outgrown)
    return measuredOver(rates ? evidence.countedMs : spanMsOf([...(sample?.value.lanes.values() ?? [])]), counted);
  if (grown) return measuredOver(evidence.watchedMs ?? 0, grown);
  if (counted && (rates || !current || (sample?.value.records ?? 0) >= FEWEST_RECORDS)) return counted;
  const held = current ?? written;
  if (!held)
    return assumed(
      { amount: Math.min(GUESSED_BYTES_PER_SECOND, settings.segmentBytes / 600), unit: "bytes" },
      "no file gives it",
    );
  const boundMs = purged ? evidence.checkEveryMs : localBounds(settings).boundMs;
  // One from which nothing has expired is younger than its bound.
  const isYoung = evidence.isWhole && boundMs > GUESSED_AGE_MS;
  const bounded = !settings.keyed && Number.isFinite(boundMs) && boundMs > 0 && !isYoung;
  const ageMs = bounded ? boundMs : GUESSED_AGE_MS;
  return assumed(
    { amount: (1000 * sum(held.value)) / ageMs, unit: current ? "bytes" : "records" },
    `what the topic holds, spread over ${durationText(ageMs)}${bounded ? " of retention; this draws a flat line even on a filling disk" : ""}`,
  );
}

/** An idle topic's writers, as its newest records show them. They say how old its data is, and so when that goes. */
function stoppedRate({ sample, startMs }: Evidence, { value }: Sourced<Rate>): Sourced<Rate> | undefined {
  const lastMs = max(sample?.value.lanes.values() ?? [], (lane) => lane.lastMs);
  const idleMs = SECOND_MS * Math.floor(((startMs ?? Number.NaN) - (lastMs ?? Number.NaN)) / SECOND_MS);
  return idleMs > 0
    ? { value: { ...value, idleMs }, comment: `${sample?.comment}: idle since its newest record` }
    : undefined;
}

/** For each partition, the bytes a second that its age bound may be removing. */
function agedRates({ current, settings, stuck }: Evidence): number[] {
  const boundMs = Math.max(1, localBounds(settings).boundMs);
  return (current?.value ?? []).map((bytes, partition) => (stuck.has(partition) ? 0 : (1000 * bytes) / boundMs));
}

/** Growth is what was written less what was removed meanwhile. */
function growthRate(evidence: Evidence): Sourced<Rate> | undefined {
  const { growth, current, settings, watchedMs = 0 } = evidence;
  if (!growth || !current) return undefined;
  const agedEach = agedRates(evidence);
  const risen = risenRate(evidence, agedEach);
  if (risen) return risen;
  const aged = sum(agedEach);
  const segment = aged > 0 ? (1000 * settings.segmentBytes) / watchedMs : 0;
  const hidden =
    settings.keyed ||
    current.value.some((bytes) => bytes >= localBounds(settings).ceiling) ||
    growth.value.some((each, at) => -each > agedEach[at] + segment);
  const low = hidden ? sum(growth.value, (each) => Math.max(0, each)) : Math.max(0, sum(growth.value));
  const rate: Rate = { amount: low + aged, unit: "bytes" };
  if (hidden)
    return low > 0 ? assumed(rate, `growth in ${growth.comment}; what was removed meanwhile is not known`) : undefined;
  if (aged === 0) return { ...growth, value: rate };
  const likely = sum(agedEach, (each, at) => likelyRate(evidence, at, each));
  if (likely < (1 - AGREES) * rate.amount) {
    const value: Rate = { amount: likely, unit: "bytes", isRough: true };
    return { ...growth, value, comment: `${growth.comment}: the growth, in which no removal need lie` };
  }
  const comment = `${growth.comment}: the growth, up to that plus what retention.ms may have removed`;
  return { ...growth, value: { ...rate, low }, comment };
}

/** Segments go whole, so a partition that gained may have lost a segment less than its age bound takes on average. */
function likelyRate({ growth, current, settings, watchedMs = 0 }: Evidence, partition: number, aged: number): number {
  const [gained, bytes] = [growth?.value[partition] ?? 0, current?.value[partition] ?? 0];
  if (gained <= 0 || bytes === 0) return aged;
  const segment = overhangBytes(bytes, settings);
  return Math.max(aged * (1 - segment / bytes), gained + Math.max(0, aged - (1000 * segment) / watchedMs));
}

/** Where a history's step is too short to hide a removal, the rises between its falls are the writes. */
function risenRate({ rises, settings }: Evidence, aged: number[]): Sourced<Rate> | undefined {
  const amount = sum(rises?.value ?? []);
  if (!rises || amount === 0) return undefined;
  const stepBytes = ((max([...rises.value, ...aged]) ?? 0) * rises.stepMs) / 1000;
  const isFine = stepBytes < settings.segmentBytes / 2 && rises.stepMs < settings.segmentMs / 2;
  return isFine ? { ...rises, value: { amount, unit: "bytes" } } : undefined;
}

function sampleRate(evidence: Evidence, { value: sample, comment }: Sourced<Sample>): Sourced<Rate> | undefined {
  const lanes = [...sample.lanes.values()];
  const spanMs = spanMsOf(lanes);
  if (!(spanMs > 0)) return undefined;
  const amount = (sample.committed * sum(lanes, (lane) => laneRate(lane, spanMs))) / sampledShare(evidence, sample);
  const rate: Rate = { amount, unit: "records" };
  const from = `${comment}, over ${durationText(spanMs)}`;
  if (sample.records < FEWEST_RECORDS || spanMs < SHORTEST_MS)
    return assumed(rate, `${from}, which is too short to rely on`);
  if (lanes.some(hasStrayTimes)) return assumed(rate, `${from}, with timestamps far out of order`);
  if (sample.doubts.has("rate") && evidence.partitions > 1)
    return assumed(rate, `${from}, which may not hold every partition`);
  return { value: rate, comment: from };
}

function spanMsOf(lanes: Lane[]): number {
  return (max(lanes, (lane) => lane.lastMs) ?? 0) - (min(lanes, (lane) => lane.firstMs) ?? 0);
}

function hasStrayTimes(lane: Lane): boolean {
  return (
    lane.records >= FEWEST_RECORDS &&
    lane.stretches.length < 2 &&
    lane.closingMs - lane.openingMs < (lane.lastMs - lane.firstMs) / 2
  );
}

/** A consumer reads one partition further than another, so each has its own span if it has records enough. */
function laneRate(lane: Lane, sampleSpanMs: number): number {
  const written = offsetsSpanned(lane);
  const listedMs = lane.closingMs - lane.openingMs;
  const spanMs = hasStrayTimes(lane) && listedMs > 0 ? listedMs : lane.lastMs - lane.firstMs;
  const ownSpan = spanMs > 0 && (written >= FEWEST_RECORDS || spanMs === sampleSpanMs);
  return ownSpan ? (1000 * (written - lane.recordsAtFirstMs)) / spanMs : (1000 * written) / sampleSpanMs;
}

/** Offsets also count the records that a pass has removed, or that lie between two files. */
function offsetsSpanned({ stretches, records, markers }: Lane): number {
  const spanned = (max(stretches, ({ last }) => last) ?? -1) - (min(stretches, ({ first }) => first) ?? 0) + 1;
  return Math.max(records, (spanned * records) / Math.max(1, records + markers));
}

/** The share of the topic's writes that go to the partitions in the sample. */
function sampledShare(evidence: Evidence, sample: Sample): number {
  if (sample.lanes.has(undefined)) return 1;
  const weights = listedWeights(evidence)?.value ?? [];
  return (
    sum(sample.lanes.keys(), (partition = 0) => weights[partition]) / sum(weights) ||
    sample.lanes.size / evidence.partitions
  );
}

export function listedWeights(evidence: Evidence): Sourced<number[]> | undefined {
  const { rates, growth, current, written } = evidence;
  const aged = growth ? agedRates(evidence) : [];
  const grown = growth?.value.every((each, at) => each >= 0 || aged[at] > 0)
    ? { ...growth, value: growth.value.map((each, at) => Math.max(0, each) + aged[at]) }
    : undefined;
  return [rates, grown, current, written].find((figures) => figures && sum(figures.value) > 0);
}

/**
 * Each partition's share of the writes in percent. Even shares go without saying only for fresh keys: a run would
 * otherwise hash a counted set of keys unevenly, against what was measured.
 */
export function mergeWeights(evidence: Evidence, countedKeys: boolean): Sourced<number[]> | undefined {
  const figures = listedWeights(evidence) ?? sampledWeights(evidence);
  if (!figures || evidence.partitions === 1) return undefined;
  const total = sum(figures.value);
  const even = figures.value.every((each) => Math.abs((each * figures.value.length) / total - 1) < 0.05);
  if (even && !countedKeys) return undefined;
  return { ...figures, value: figures.value.map((each) => Number(((100 * each) / total).toPrecision(3))) };
}

function sampledWeights({ sample, partitions }: Evidence): Sourced<number[]> | undefined {
  const lanes = [...(sample?.value.lanes ?? [])].sort(([one = 0], [other = 0]) => one - other).map(([, lane]) => lane);
  if (!sample || lanes.length < partitions || sample.value.records < 10 * FEWEST_RECORDS * partitions) return undefined;
  const spanMs = spanMsOf(lanes);
  const value = lanes.map((lane) => laneRate(lane, spanMs));
  return sum(value) > 0 && value.every(Number.isFinite) ? { value, comment: sample.comment } : undefined;
}
