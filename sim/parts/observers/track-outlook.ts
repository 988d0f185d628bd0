/** Sums up, at the end of the run, how differently a track's logs could have gone and what may yet come. */
import type { Log } from "../../log/log.js";
import { OFFSET_ENTRY_BYTES, TIME_ENTRY_BYTES } from "../../log/segment.js";
import type { Outlook } from "../../model/part.js";
import { localBounds } from "../../model/scenario.js";
import { checkWaitMs } from "../../rules/bounds.js";
import { boundRules } from "../../rules/removal.js";
import { fullSegmentBytes } from "../../rules/rolling.js";
import { dirtyEnoughBytes } from "../../rules/schedules.js";
import { BATCH_HEADER_BYTES } from "../../writers/record-bytes.js";
import type { Replica } from "../replica.js";
import type { StreamState } from "../stream.js";
import { lumpBytes, mostBytesIn } from "./lumps.js";
import type { PassTimer } from "./pass-times.js";
import { type PeakHistory, type Peaks, upsetBytes } from "./peak-history.js";
import type { Prospects } from "./prospects.js";

/** How far under Kafka's peak the engines' may be. See docs/accuracy.md. */
const PEAK_ERROR = { uncompacted: 0.01, compacted: 0.03, strained: 0.07, compressed: 0.1 };
/** Each of several compacted partitions can be off by this much more, in its own direction. */
const OWN_ERROR = 0.05;
/** That error already allows for this share of the chance in where keys land. */
const PLACED_SHARE = 0.67;
/** Shares of its time that a cleaner spends in passes. */
const BUSY = 0.05;
const STRAINED = 0.25;
/** Chance decides which segments a pass merges, and so how much of one outstays a bound: by this share of a segment. */
const MERGED_SHARE = 0.4;
/** Segments close short of their size, so a log has reached its ceiling's bound once within this share of a segment. */
const SHORT_SHARE = 0.1;
/** A log that ends this share above all its peaks is growing, and the moments of its passes drift far. */
const OUTGROWN = 0.05;

export function outlooksOf(
  stream: StreamState,
  replicas: Replica[],
  histories: (PeakHistory | undefined)[],
  timer: PassTimer,
  prospects: Prospects,
) {
  if (!histories.some(Boolean)) return [];
  const { settings, writes } = stream;
  const forecast = stream.surroundings.scenario.engine === "forecast";
  const passed = stream.replicas.some(({ log }) => log.passes > 0);
  const ownError = forecast && passed && writes.cohorts.length > 1 ? OWN_ERROR : 0;
  const { boundMs, ceiling } = localBounds(settings);
  const halved = boundRules(ceiling / 2, boundMs / 2);
  const indexShare =
    (OFFSET_ENTRY_BYTES + TIME_ENTRY_BYTES) / Math.max(BATCH_HEADER_BYTES, settings.indexIntervalBytes);
  const all: Outlook = {
    dropped: false,
    logs: replicas.length,
    bytes: 0,
    indexBytes: 0,
    errorBytes: 0,
    waitingBytes: 0,
    allLateBytes: 0,
    topBytes: 0,
    variance: 0,
    swingBytes: 0,
    leaningBytes: lumpBytes(stream).leaning,
    teeth: [],
    passes: [],
    mostPendingBytes: replicas[0]?.cleaner?.mostPendingBytes(settings) ?? 0,
    outlastsUnlinks: replicas.some((one) => prospects.waits(one).passMs > settings.unlinkDelayMs),
    highestBytes: 0,
    mostExtraBytes: 0,
    mostOutputBytes: 0,
    unseenBytes: 0,
    halvingFreesBytes: 0,
    mayKeepDuplicates: false,
  };
  const futures = replicas.map((replica) => {
    const { log, cleaner } = replica;
    const { pace, toothBytes, cleanBytes } = prospects.of(replica);
    const rolledBytes = fullSegmentBytes(settings, pace);
    const highestBytes = prospects.highestBytes(replica);
    const indexBytes = Math.max(
      log.indexBytes,
      (log.indexBytes * highestBytes) / log.bytes || indexShare * highestBytes,
    );
    const extraBytes =
      Math.min(indexBytes, log.indexBytes + indexShare * highestBytes) + pace.bytesIn(settings.unlinkDelayMs);
    all.bytes += log.bytes;
    all.indexBytes += log.indexBytes;
    if (passed && settings.keyed && cleaner) all.waitingBytes += mostBytesIn(log, cleaner.queueingMs);
    all.highestBytes += highestBytes;
    all.mostExtraBytes += extraBytes;
    all.halvingFreesBytes += freedBy(halved, log);
    // A trace settles where its aborts fall; for other writers it is chance. See `mistakenForAborted`.
    all.mayKeepDuplicates ||= log.dirty.anyMapFull && writes.flows.some(({ writer }) => writer.transactions?.aborted);
    all.mostOutputBytes += cleanBytes && cleanBytes + rolledBytes;
    const unseenBytes = Math.max(0, highestBytes - Math.max(0, log.bytes - toothBytes));
    return { toothBytes, rolledBytes, unseenBytes, isIdle: pace.bytesPerMs === 0 };
  });
  return histories.map((history) => {
    if (!history) return undefined;
    const outlook: Outlook = { ...all, teeth: [], passes: [] };
    for (const [index, replica] of replicas.entries()) {
      const { log, cleaner } = replica;
      const { toothBytes, rolledBytes, unseenBytes, isIdle } = futures[index];
      const peaks = history.of(log);
      const { topBytes } = peaks;
      const closing = !isIdle && peaks.riseBytes > OUTGROWN * topBytes;
      const outputBytes = passed || closing ? peaks.outputBytes : 0;
      const chance = settings.keyed
        ? compactedChance(log, peaks, outputBytes, rolledBytes)
        : plainChance(log, topBytes, history.deadlineMs);
      const repeats = prospects.repeats(replica, history.deadlineMs);
      outlook.topBytes += topBytes;
      outlook.errorBytes += errorShare(replica, passed, forecast) * (topBytes + 1);
      outlook.variance += chance.variance;
      const unsureBytes = upsetBytes(peaks);
      // Alike logs whose writers stop are left alike for good.
      outlook.allLateBytes += Math.max(isIdle ? unsureBytes : 0, peaks.ifLate.byError - peaks.closedBytes);
      if (!repeats) outlook.unseenBytes += unseenBytes;
      const fallBytes = Math.min(topBytes, Math.max(rolledBytes, Math.min(toothBytes, topBytes - outputBytes)));
      outlook.teeth.push(
        log.partition,
        ownError * (topBytes + 1),
        fallBytes,
        repeats ? toothBytes : 0,
        Math.max(chance.lateBytes, unsureBytes),
        Math.max(0, peaks.ifLate.likely - peaks.closedBytes),
      );
      // Its writers may have slowed since its top, which had teeth all the same.
      const dueBytes = settings.keyed && peaks.passes > 0 ? dirtyEnoughBytes(settings.keyed, outputBytes) || 0 : 0;
      const mostFallBytes = Math.max(fallBytes, Math.min(topBytes, settings.segmentBytes + dueBytes));
      outlook.swingBytes += mostFallBytes + mostBytesIn(log, checkWaitMs(settings, stream.cluster));
      if (outputBytes > 0)
        outlook.passes.push({
          made: peaks.passes > 0,
          closing,
          partition: log.partition,
          outputBytes: Math.min(outputBytes, all.mostPendingBytes),
          pendingMs: 1 + settings.unlinkDelayMs + (cleaner?.waitPerPassMs ?? 0) / 2,
          racedBytes: peaks.racedBytes,
          perMs: Math.max(1, peaks.passes) / (1 + Math.min(history.untilMs, log.clock.now) - history.deadlineMs),
          // Last, so that V8 gives all of these one shape.
          ...timer.between(log, history.deadlineMs, history.untilMs),
        });
    }
    return outlook;
  });
}

/** Chance is in what a log holds for a time. Up to a ceiling it holds bytes, however long those took. */
function plainChance(log: Log, topBytes: number, deadlineMs: number) {
  const { settings, stream } = log;
  const fullBytes = localBounds(settings).ceiling + settings.segmentBytes;
  const reached = topBytes >= fullBytes - SHORT_SHARE * settings.segmentBytes;
  const uncheckedBytes = reached ? mostBytesIn(log, stream.cluster.checkEveryMs) : 0;
  const capped = reached && topBytes <= (1 + PEAK_ERROR.uncompacted) * fullBytes + uncheckedBytes;
  // A stated total does not say how much of it each partition holds, whatever their ceiling.
  const unsplitBytes = deadlineMs <= 0 && typeof stream.spec.currentBytes === "number" ? log.opening.bytes : 0;
  return {
    lateBytes: capped ? Math.max(0, fullBytes + uncheckedBytes - topBytes) : 0,
    variance: (capped ? Math.max(uncheckedBytes, unsplitBytes) : topBytes) * lumpBytes(stream).written,
  };
}

/** Where the dirty ratio alone brings the passes, and segments close by size, chance is only in what a pass leaves. */
function compactedChance(log: Log, peaks: Peaks, outputBytes: number, rolledBytes: number) {
  const { settings, stream, dirty, closed } = log;
  const { schedule, minLagMs = 0 } = settings.keyed ?? {};
  const { written, kept, placed } = lumpBytes(stream);
  const bySize = !peaks.timed && !peaks.delayed && !peaks.cut && !peaks.inStep;
  const anyVariance = peaks.topBytes * written;
  const sizedVariance = outputBytes * (kept - PLACED_SHARE * placed) + mostBytesIn(log, minLagMs) * written;
  const unseenTooth = peaks.outOfStep && peaks.passes === 0 && schedule?.kind === "dirty-ratio";
  return {
    lateBytes: Math.max(
      peaks.ifLate.byChance - peaks.closedBytes,
      unseenTooth ? dirty.cleanBytes / (1 - schedule.ratio) - closed.bytes : 0,
      peaks.cut ? MERGED_SHARE * Math.min(rolledBytes, outputBytes) : 0,
    ),
    variance: bySize && peaks.passes > 0 && peaks.riseBytes === 0 ? Math.min(anyVariance, sizedVariance) : anyVariance,
  };
}

function freedBy(rules: ReturnType<typeof boundRules>, log: Log): number {
  let heldBytes = log.bytes;
  for (
    let segment = log.head;
    segment.next && rules.some((rule) => rule.removes(log, segment, heldBytes));
    segment = segment.next
  )
    heldBytes -= segment.bytes;
  return log.bytes - heldBytes;
}

function errorShare({ stream, cleaner }: Replica, passed: boolean, forecast: boolean): number {
  const { clock } = stream;
  if (!passed || !cleaner) return forecast ? PEAK_ERROR.uncompacted : 0;
  if (lumpBytes(stream).thinsCompressed) return PEAK_ERROR.compressed;
  const busy = cleaner.busyMs / (clock.now - clock.startMs);
  // The exact engine is exact but for how long a pass takes.
  if (!forecast) return busy > BUSY ? PEAK_ERROR.compacted : 0;
  // Passes and an age bound that take turns at one log fall differently far more often than passes alone.
  const isBounded = Number.isFinite(stream.settings.ageBoundMs);
  return busy > STRAINED || isBounded ? PEAK_ERROR.strained : PEAK_ERROR.compacted;
}
