/** What a log may yet do after the run's end, worked out from its rules and its writers' last rates. */
import { DAY_MS } from "../engine/time.js";
import type { Log } from "../log/log.js";
import { rollTimeMs } from "../rules/rolling.js";
import { localBounds, type Scenario } from "../scenario.js";
import type { Flow } from "../writers/flow.js";
import { keyCountAt } from "../writers/popularity.js";
import { meanRatePerMs, mostRecordsIn } from "../writers/rate.js";

/** A size that nothing can stop is "climbing toward" a limit that it would reach within this time after the run. */
export const LASTING_HORIZON_MS = 5 * 365 * DAY_MS;

/** The same for a size that is only seen to be rising, and may well level off. */
export function horizonMs({ durationMs }: Scenario): number {
  return Math.max(90 * DAY_MS, durationMs / 2);
}

/** Whether the run has shown this log's regular peak, under its last settings and after a deadline. */
export function settled(log: Log, deadlineMs: number): boolean {
  const { stream, clock } = log;
  const rhythmMs = Math.max(
    0,
    ...stream.writes.flows.map(({ writer }) => Math.max(writer.dailySwing && DAY_MS, writer.burst?.everyMs ?? 0)),
  );
  return (
    log.cycles >= 2 &&
    log.lastCycleMs > deadlineMs &&
    clock.now - Math.max(deadlineMs, stream.settingsChangedMs) >= rhythmMs
  );
}

/** How fast a log gains bytes that no rule will ever remove. */
export function lastingBytesPerMs(log: Log): number {
  const { keyed, removeAcknowledged } = log.settings;
  const { boundMs, ceiling } = localBounds(log.settings);
  if (Number.isFinite(Math.min(boundMs, ceiling)) || removeAcknowledged) return 0;
  const compacted = keyed && keyed.schedule.kind !== "no-control" && !log.stalled;
  const lasting = (flow: Flow) => (compacted ? flow.lastingKeysPerRecord * flow.storedBytes(0) : flow.recordBytes);
  return ongoing(log, (flow) => meanRatePerMs(flow.writer, log.clock.now) * lasting(flow));
}

/** The most that the log can hold within the horizon. */
export function highestBytes(log: Log): number {
  log.contents.catchUp();
  const { settings, stream, clock, bytes } = log;
  const aheadMs = horizonMs(stream.scenario);
  const { keyed, tiering } = settings;
  // Without passes, a log is sure to grow until a bound acts.
  const longestMs = keyed ? aheadMs : LASTING_HORIZON_MS;
  const writtenIn = (lengthMs: number) =>
    ongoing(log, ({ writer, recordBytes }) => {
      const most = (ms: number) => mostRecordsIn(writer, Math.min(lengthMs, longestMs), ms);
      return Math.max(most(clock.now), most(clock.now + aheadMs)) * recordBytes;
    });
  const unchecked = bytes + writtenIn(longestMs);
  if ((keyed && (log.stalled || !log.broker.cleaner.keepsUp)) || (tiering && stream.uploadsStalled)) return unchecked;

  const segment = Math.min(settings.segmentBytes, writtenIn(rollTimeMs(settings)));
  const slack = segment + writtenIn(stream.cluster.checkEveryMs);
  const { boundMs, ceiling } = localBounds(settings);
  const skewMs = settings.arrivalTimestamps
    ? 0
    : Math.max(0, ...stream.writes.flows.map(({ writer }) => writer.clockSkewMs));
  const bounds = [unchecked, ceiling + slack];
  if (Number.isFinite(boundMs) && log.head.largestTimestampMs <= clock.now + skewMs)
    bounds.push(writtenIn(boundMs + skewMs) + slack);
  if (settings.removeAcknowledged && log.readers.length > 0 && log.readers.every((reader) => reader.hasRead(clock.now)))
    bounds.push(slack);
  if (keyed && keyed.schedule.kind !== "no-control") {
    const clean =
      Math.max(log.census.floorBytes() + log.closed.tombstoneBytes, countedKeysBytes(log, aheadMs)) +
      lastingBytesPerMs(log) * aheadMs;
    const { schedule } = keyed;
    const dirty =
      schedule.kind === "interval" ? writtenIn(schedule.everyMs) : (clean * schedule.ratio) / (1 - schedule.ratio);
    bounds.push(clean + Math.min(dirty || 0, writtenIn(keyed.maxLagMs)) + writtenIn(keyed.minLagMs) + 2 * segment);
  }
  return Math.max(bytes, Math.min(...bounds));
}

/** A value of every counted key that is still being written to, each in a batch of its own. */
function countedKeysBytes(log: Log, aheadMs: number): number {
  const { writes } = log.stream;
  let bytes = 0;
  for (const { space, counts, untilMs } of writes.cohorts[log.replica.partition]) {
    if (!space.classes || Number.isFinite(untilMs)) continue;
    const ranks = Math.max(...space.classes.writers.map(({ keys }) => keyCountAt(keys, log.clock.now + aheadMs)));
    const share = counts.reduce((all, keys) => all + keys, 0) / space.classes.edges[counts.length];
    bytes += ranks * share * Math.max(...space.flows.map((flow) => flow.valueBytes + flow.headerBytes));
  }
  return bytes;
}

function ongoing(log: Log, figure: (flow: Flow) => number): number {
  const { now } = log.clock;
  return log.stream.writes.sumFor(log.replica.partition, now, (flow) => (flow.writer.untilMs > now ? figure(flow) : 0));
}
