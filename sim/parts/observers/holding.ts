/** Why some logs' bytes are still there, at one moment. */
import type { Journal } from "../../engine/journal.js";
import { clamp } from "../../engine/numbers.js";
import { MINUTE_MS } from "../../engine/time.js";
import type { Log } from "../../log/log.js";
import type { Segment } from "../../log/segment.js";
import { HOLDING_WIDTH, Holding, heldUpIn, KEEPERS, type Suspect } from "../../model/part.js";
import { type KeyedRetention, localBounds } from "../../model/scenario.js";
import { rollTimeMs } from "../../rules/rolling.js";
import type { Replica } from "../replica.js";
import { ByteSplit } from "./byte-split.js";
import { keepersOf } from "./keepers.js";

/** A bound is at work on a compacted log once it has taken this share of the live keys. */
const CUTTING = 0.05;

const split = new ByteSplit();
const row = new Float64Array(HOLDING_WIDTH);

/** Adds a row of `Holding`, and gives the logs' bytes. */
export function addHolding(
  journal: Journal,
  table: number,
  moment: number,
  replicas: Replica[],
  withFloor: boolean,
): number {
  row.fill(0);
  row[Holding.moment] = moment;
  let mostHeldUp = 0;
  for (const replica of replicas) {
    const { log } = replica;
    const heldUpBefore = heldUpIn(row);
    add(replica);
    const heldUp = heldUpIn(row) - heldUpBefore;
    if (heldUp > mostHeldUp) [mostHeldUp, row[Holding.heldUpPartition]] = [heldUp, log.partition];
    if (withFloor && log.written) row[Holding.floorBytes] += log.census.floorBytes();
  }
  const at = journal.addRow(table);
  journal.cells.set(row, at);
  return row[Holding.logBytes];
}

function add(replica: Replica): void {
  const { log } = replica;
  const { live, superseded, tombstones, overhead } = split.of(log);
  const { keyed } = log.settings;
  row[Holding.logBytes] += log.bytes;
  row[Holding.live] += live;
  row[Holding.tombstoneBytes] += tombstones;
  row[Holding.overhead] += overhead;
  row[Holding.indexes] += log.indexBytes;
  if (replica.leaving) row[Holding["move-under-way"]] += log.bytes;
  const suspect = boundSuspect(replica);
  const bounded = suspect === "bounds";
  if (!keyed) {
    row[Holding.noKeyedRule] += superseded;
    const purgedBytes = suspect === "unacknowledged" ? log.unreadableBytes : 0;
    row[Holding["whole-segments"]] += purgedBytes;
    if (bounded) addBounded(log, 1);
    else if (suspect) row[Holding[suspect]] += log.bytes - purgedBytes;
    return;
  }
  // Where keys are written again before a bound reaches them, that bound holds nothing.
  const [liveKeys, lostKeys] = [log.census.liveKeys(), log.census.lostKeys("ever")];
  const neverReused = neverReusedShare(log, liveKeys + lostKeys);
  const boundedShare = bounded && lostKeys > CUTTING * liveKeys ? 1 : neverReused;
  if (bounded) addBounded(log, (boundedShare * (replica.stalled ? log.bytes : live + overhead)) / log.bytes || 0);
  else if (suspect && replica.stalled) row[Holding[suspect]] += suspect === "cleaner-stopped" ? live : log.bytes;
  else if (suspect) row[Holding[suspect]] += live + overhead;
  if (bounded || !suspect) row[Holding["live-values"]] += live * (1 - boundedShare);
  if (closesByTime(log, log.dirty.newest)) row[Holding.closedByTime] += log.bytes;
  row[Holding.compactedLive] += live;
  row[Holding.tombstones] += tombstones * (1 + overhead / Math.max(1, log.bytes - overhead));
  row[Holding["keys-never-reused"]] += live * neverReused;
  addSuperseded(replica, keyed);
}

/**
 * Splits a share of a log into what its bounds keep, what stays with that because a segment goes whole, and what only
 * waits for the next check. A peak comes just as a segment is due, so one that is due counts as whole.
 */
function addBounded(log: Log, share: number): void {
  const { boundMs, ceiling } = localBounds(log.settings);
  const expiredMs = log.clock.now - boundMs;
  const crowdedBytes = log.bytes - ceiling;
  let [agedBytes, walkedBytes, largest] = [0, 0, log.head];
  for (let segment: Segment | undefined = log.head; segment; segment = segment.next) {
    const untilMs = segment.next ? segment.largestTimestampMs : log.clock.now;
    const fromMs = Math.min(segment.firstTimestampMs, untilMs - 1);
    // An old segment behind a young one stays.
    const expiredShare = agedBytes < walkedBytes ? 0 : clamp((expiredMs - fromMs) / (untilMs - fromMs), 0, 1) || 0;
    if (expiredShare === 0 && walkedBytes >= crowdedBytes) break;
    agedBytes += expiredShare * segment.bytes;
    walkedBytes += segment.bytes;
    if (segment.bytes > largest.bytes) largest = segment;
  }
  const byCeiling = crowdedBytes >= agedBytes || !Number.isFinite(boundMs);
  const excessBytes = Math.max(agedBytes, crowdedBytes);
  const wholeBytes = Math.min(excessBytes, largest.bytes);
  // The cleaner, not the check, removes a compacted log's segments.
  const remover = log.settings.keyed ? "pass-behind" : "check-interval";
  const waitsFor = log.head.position >= log.notUploaded ? "upload-behind" : remover;
  row[Holding[byCeiling ? "ceiling-per-partition" : "within-age-bound"]] += share * (log.bytes - excessBytes);
  row[Holding["whole-segments"]] += share * wholeBytes;
  row[Holding[waitsFor]] += share * (excessBytes - wholeBytes);
  if (!log.settings.keyed && closesByTime(log, largest)) row[Holding.closedByTime] += log.bytes;
}

/** Whether a segment got further towards its roll time than towards its size. An active one that is larger says more. */
function closesByTime({ active, settings, clock }: Log, closed: Segment | undefined): boolean {
  const { bytes, firstTimestampMs, next } = closed && closed.bytes > active.bytes ? closed : active;
  const spanMs = Math.min(clock.now, next?.firstTimestampMs ?? clock.now) - firstTimestampMs;
  return spanMs / rollTimeMs(settings) > bytes / settings.segmentBytes;
}

function addSuperseded(replica: Replica, keyed: KeyedRetention): void {
  const { log, stalled, resumedMs, family } = replica;
  const kept = keepersOf(replica, keyed, split);
  for (const keeper of KEEPERS) row[Holding[keeper]] += kept[keeper];
  if (family.stuck) return;
  row[Holding["active-segment"]] += kept.activeSegment;
  row[Holding["min-compaction-lag"]] += kept.minLag;
  row[Holding["below-dirty-ratio"]] += kept.dirtyRatio;
  const waiting = keyed.schedule.kind === "dirty-ratio" ? "pass-behind" : "pass-not-scheduled";
  row[Holding[stalled || log.dirty.first.lastAppendMs < resumedMs ? "cleaner-stopped" : waiting]] +=
    kept.waitingForPass;
  if (log.dirty.lastMapFull && !stalled) row[Holding["key-map-full"]] += kept.waitingForPass;
}

/** What the rules other than keyed retention answer for. */
function boundSuspect({ log, family, resumedMs, cleaner, uncleanable }: Replica): Suspect | "bounds" | undefined {
  const { removeAcknowledged, keyed, tiering } = log.settings;
  const { boundMs, ceiling } = localBounds(log.settings);
  const { head, clock } = log;
  // What built up is still there until the first check after that.
  if (family.stuck || clock.now - family.unstuckMs <= log.stream.cluster.checkEveryMs) return "removal-stuck";
  if (tiering && (family.uploadsStalled || head.lastAppendMs + boundMs < resumedMs)) return "upload-stalled";
  if (tiering && family.uploader?.behind && log.notUploaded < log.active.position) return "upload-behind";
  if (removeAcknowledged) return "unacknowledged";
  const overdue = () => Number.isFinite(boundMs) && clock.now - log.census.oldestRecordMs() > boundMs;
  const stampedAhead =
    head.largestTimestampMs > head.lastAppendMs + MINUTE_MS &&
    head.largestTimestampMs + boundMs > clock.now + 5 * MINUTE_MS;
  if (stampedAhead && overdue()) return "future-timestamps";
  if (keyed && (cleaner?.stopped || uncleanable) && overdue()) return "cleaner-stopped";
  if (Number.isFinite(Math.min(ceiling, boundMs))) return "bounds";
  return keyed ? undefined : "no-removal-rule";
}

/** The share of a log's live keys that nothing will ever write again. For a trace, that is judged by its past. */
function neverReusedShare({ stream, clock, partition, active, opening }: Log, keys: number): number {
  if (stream.writes.traces.length > 0) return keys >= 0.9 * (active.baseOffset + active.records) ? 1 : 0;
  const stocked = opening.stocks.reduce((all, stock) => all + (stock.inPlay ? 0 : stock.records), 0);
  const written = stream.writes.sumFor(
    partition,
    clock.now,
    (flow) => flow.lastingKeysPerRecord * (flow.records.at(clock.now) - flow.records.at(opening.tailFromMs)),
  );
  return keys > 0 ? Math.min(1, (stocked + written) / keys) : 0;
}
