/** How much longer than in the forecast a value could wait: superseded sooner, with segments and passes that come later. */
import { max } from "d3-array";
import { clamp, reach } from "../../engine/numbers.js";
import type { Log } from "../../log/log.js";
import type { KeyedRetention } from "../../model/scenario.js";
import { agedOutMs, supersededMs } from "../../rules/bounds.js";
import { rollTimeMs } from "../../rules/rolling.js";
import { dirtyEnoughBytes } from "../../rules/schedules.js";
import { leadMs } from "../../writers/clocks.js";
import { arrivalMs } from "../../writers/opening.js";
import { leastRecordsIn } from "../../writers/rate.js";
import type { Replica } from "../replica.js";
import { cleanStray, withCut } from "./close-calls.js";
import { lumpBytes, mostBytesIn } from "./lumps.js";
import { DEVIATIONS } from "./watch.js";

/** The forecast's passes can come this share of their interval later than it says. */
const PASS_ERROR = 0.03;
/** A pass that comes later has more to read, and takes longer by this share. */
const LONGER_PASS = 0.3;
/** A partition can go without a write for as long as so many batches take to come. */
const LULL_BATCHES = 4;
/** Once so many values are expected to be superseded, one may be. */
const UNLIKELY = 0.001;
/** A search is not worth this share of the wait. */
const NEGLIGIBLE = 0.01;
const NEVER = Number.POSITIVE_INFINITY;

/** When the oldest write arrived that can have superseded a value that is still there. */
const dirtySinceMs = ({ opening, dirty }: Log) => arrivalMs(opening, Math.max(dirty.thinnedPosition, opening.fromMs));

/** Since when a value may have been superseded, given since when one is expected to have. */
export function earliestStaleMs({ log, stream }: Replica, expectedMs: number): number {
  const [sinceMs, { now }] = [dirtySinceMs(log), log.clock];
  // What a purge or a new writer supersedes could as well have been so since the first write after the last removal.
  if (Number.isFinite(expectedMs) && stream.paceChangedMs(expectedMs) > sinceMs)
    return Math.max(sinceMs, log.census.staleSinceMs(0));
  if (expectedMs - sinceMs < NEGLIGIBLE * (now - sinceMs)) return sinceMs;
  // The forecast takes a cycle's count of keys as it is by now, but it was smaller when their turn began.
  const unlikelyMs = log.census.staleSinceMs(UNLIKELY);
  const drift = max(stream.writes.flows, ({ writer: { keys } }) => (keys.pattern === "cycle" ? keys.growthPerMs : 0));
  return drift && unlikelyMs < NEVER
    ? sinceMs + (unlikelyMs - sinceMs) * Math.exp(drift * (sinceMs - now))
    : unlikelyMs;
}

/** For the pass or the cut that is about to be made. */
export function delayMs(replica: Replica): number {
  const { log, cleaner, stalled, resumedMs } = replica;
  const { settings, stream, dirty, clock, opening } = log;
  const { keyed, segmentBytes, byteCeiling } = settings;
  const isPass = keyed && cleaner?.qualifies(replica);
  // After a cut of what is clean, the rest still waits for the pass.
  if (keyed && !isPass && dirty.position > log.start) return 0;
  const waitedMs = clock.now - dirtySinceMs(log);
  const fullMs = slowestMs(log, segmentBytes);
  const spanMs = Math.min(rollTimeMs(settings), fullMs);
  const wasHeldUp = resumedMs > dirtySinceMs(log);
  const wasUpset = wasHeldUp || replica.stream.paceChangedMs(clock.now) > dirtySinceMs(log);
  const aheadMs = leadMs(stream.spec.writers, settings);
  const agedMs = wasHeldUp ? NEVER : agedOutMs(settings, stream.cluster, spanMs) + aheadMs;
  // The other bounds hold only while writes keep their pace.
  const pacedMs = keyed
    ? supersededMs(settings) + aheadMs
    : slowestMs(log, byteCeiling + segmentBytes) + stream.cluster.checkEveryMs;
  const boundMs = Math.min(agedMs, wasUpset || (keyed && stalled) ? NEVER : pacedMs);
  // A hold-up could have begun just as a pass was due.
  const filledMs = wasHeldUp ? 0 : arrivalMs(opening, dirty.end.position) - dirtySinceMs(log);
  const laterMs = isPass
    ? passDelayMs(log, keyed, fullMs, filledMs)
    : Math.min(waitedMs, Math.max(0, slowestMs(log, replica.remote?.heldBytes ?? log.bytes) - waitedMs) + spanMs);
  const cleaningMs =
    keyed && cleaner ? PASS_ERROR * waitedMs + cleaner.queueingMs + LONGER_PASS * cleaner.waitPerPassMs : 0;
  return clamp(laterMs, 0, boundMs - waitedMs) + Math.min(waitedMs, lullMs(log)) + cleaningMs;
}

/** The last pass may have left more, and the segments that outweigh that may take longer to close. */
function passDelayMs(log: Log, keyed: KeyedRetention, fullMs: number, filledMs: number): number {
  const { settings, stream, dirty } = log;
  const { segmentBytes } = settings;
  const rollMs = rollTimeMs(settings);
  if (keyed.schedule.kind !== "dirty-ratio") return Math.min(fullMs, rollMs);
  const cleanBytes = dirty.cleanBytes * (1 + withCut(log, cleanStray(log, log.passes)));
  // With nothing clean, any closed segment will do.
  const dueBytes = dirtyEnoughBytes(keyed, cleanBytes) || 1;
  const shortestBytes = Math.max(1, segmentBytes - lumpBytes(stream).batch);
  if (fullMs <= rollMs) return slowestMs(log, Math.ceil(dueBytes / shortestBytes) * segmentBytes) - filledMs;
  const dueMs = slowestMs(log, dueBytes);
  const allCloseByTime = mostBytesIn(log, rollMs) < shortestBytes;
  return (allCloseByTime ? Math.ceil(dueMs / rollMs) * rollMs : dueMs + rollMs) - filledMs;
}

/** How long a log can take to get so many bytes: through the daily trough, between bursts, and with small records. */
function slowestMs({ stream, partition, clock: { now } }: Log, bytes: number, atMs = now): number {
  const unluckyBytes = bytes + (DEVIATIONS * Math.sqrt(lumpBytes(stream).written * bytes) || 0);
  const leastBytesIn = (lengthMs: number) =>
    stream.writes.sumFor(partition, now, (flow) => leastRecordsIn(flow.writer, lengthMs, atMs) * flow.recordBytes);
  return reach(leastBytesIn, unluckyBytes, unluckyBytes / 1000, 0, 1e12);
}

/** How long a log can go without a write, at its rate of some time. A segment that is due to close stays open so long. */
export function longestLullMs(log: Log, atMs = log.clock.now): number {
  const batchBytes = max(log.stream.writes.flows, ({ writer, recordBytes }) => writer.batch * recordBytes) ?? 0;
  return slowestMs(log, LULL_BATCHES * batchBytes, atMs);
}

/** What that adds to a segment's span. With no more writes, no segment grows any older. */
export function lullMs(log: Log): number {
  const ms = longestLullMs(log);
  return Number.isFinite(ms) ? Math.min(ms, rollTimeMs(log.settings)) : 0;
}
