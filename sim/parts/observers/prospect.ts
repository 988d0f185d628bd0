/** What a log can do between the run's end and the horizon, by its rules' bounds and its writers' last rates. */

import { max, sum } from "d3-array";
import { DAY_MS } from "../../engine/time.js";
import type { Log } from "../../log/log.js";
import type { Segment } from "../../log/segment.js";
import { type KeyedRetention, localBounds } from "../../model/scenario.js";
import { reusesKeys } from "../../model/writer.js";
import { compactedBytes, retainedBytes } from "../../rules/bounds.js";
import { fullSegmentBytes } from "../../rules/rolling.js";
import { dirtyBytes } from "../../rules/schedules.js";
import { leadMs } from "../../writers/clocks.js";
import type { Flow } from "../../writers/flow.js";
import type { Pace } from "../../writers/pace.js";
import { keyCountAt } from "../../writers/popularity.js";
import { driftPerMs, meanRatePerMs, mostRecordsIn, peakRatePerMs, surplusRecords } from "../../writers/rate.js";
import { tombstoneShare } from "../../writers/record-bytes.js";
import type { Replica } from "../replica.js";
import { arePrompt, areSteady } from "./holders.js";

const UNKNOWN = Number.POSITIVE_INFINITY;
/** What a pass leaves may still grow by this factor, and count as steady. */
const STEADY = 1.02;
/** A cleaner that was idle within this share of the time since the last event has caught up. */
const BEHIND_SHARE = 0.25;

/** How long it can take from a pass, or a cut by the other rules, being due to its being done. */
export interface Waits {
  passMs: number;
  cutMs: number;
}

/** The bytes that one pass reads and writes, and how many of those that makes a millisecond. */
export interface Work {
  passBytes: number;
  bytesPerMs: number;
  /** A cleaner that is behind takes more in each pass, up to a key map's worth, and so has less to do. */
  leastBytesPerMs: number;
}

export interface Surge {
  times: number;
  aheadMs: number;
}

/** One log's future, if nothing more happens to it. */
export class Prospect {
  /** The most that can be written to it. */
  readonly pace: Pace;
  /** A writer or a reader has yet to start, stop or step, or a move to end, so no bound holds. */
  readonly eventful: boolean;
  /** The most that a pass leaves; 0 where none can be counted on. */
  readonly cleanBytes: number = 0;
  private readonly log: Log;
  private readonly aheadMs: number;
  private readonly floorBytes: number = 0;
  private readonly grownBytes: number = 0;

  constructor(private readonly replica: Replica) {
    const { log, stream } = replica;
    const { clock, settings } = log;
    log.contents.catchUpFully();
    this.log = log;
    this.aheadMs = stream.horizonMs - clock.now;
    this.eventful =
      stream.lastEventMs > clock.now || replica.family.replicas.some((one) => !one.log.written && !one.dropped);
    this.pace = {
      bytesPerMs: this.ongoing(
        ({ writer, recordBytes }) => meanRatePerMs(writer, this.busiestMs(writer)) * recordBytes,
      ),
      aheadMs: Math.max(this.skewMs, log.head.largestTimestampMs - clock.now),
      bytesIn: (lengthMs) => this.writtenIn(lengthMs, (flow) => flow.recordBytes),
      heldWithin: (lengthMs) => Math.max(this.pace.bytesIn(lengthMs), this.withEarlierBytes(lengthMs)),
    };
    if (!settings.keyed || this.blocked || this.passesHeld) return;
    this.floorBytes = log.census.floorBytes();
    this.grownBytes = this.mostLiveBytes();
    this.cleanBytes = Math.min(this.mostCleanBytes(settings.keyed), Math.max(log.bytes, this.boundedBytes));
  }

  /** The most that it can come to hold. */
  highestBytes({ passMs, cutMs }: Waits): number {
    const { log, pace, cleanBytes } = this;
    const { settings, bytes } = log;
    const { keyed } = settings;
    if (this.eventful) return UNKNOWN;
    const compacted = keyed && !this.passesHeld ? compactedBytes(settings, keyed, pace, cleanBytes) : UNKNOWN;
    const byPasses = this.blocked || passMs === UNKNOWN ? UNKNOWN : Math.max(bytes, compacted) + pace.bytesIn(passMs);
    return Math.min(byPasses, this.uncompactedBytes(cutMs));
  }

  /** The same, if no pass removes anything. */
  uncompactedBytes(cutMs: number): number {
    const { log, pace } = this;
    const unchecked = log.bytes + pace.bytesIn(this.aheadMs);
    if (this.blocked || cutMs === UNKNOWN) return unchecked;
    return Math.min(unchecked, Math.max(log.bytes, this.boundedBytes) + pace.bytesIn(cutMs));
  }

  /** How many times its mean rate it can be written at, and how far ahead of that mean it can get. */
  get surge(): Surge {
    const { bytesPerMs } = this.pace;
    const byMean = (records: typeof surplusRecords) =>
      bytesPerMs &&
      this.ongoing(({ writer, recordBytes }) => records(writer, this.busiestMs(writer)) * recordBytes) / bytesPerMs;
    return { times: byMean(peakRatePerMs), aheadMs: byMean(surplusRecords) };
  }

  /** How far it falls after a peak. */
  get toothBytes(): number {
    const { settings } = this.log;
    const dirty = settings.keyed && this.cleanBytes > 0 ? dirtyBytes(settings.keyed, this.pace, this.cleanBytes) : 0;
    return this.pace.bytesPerMs && Math.min(dirty, this.cleanBytes) + fullSegmentBytes(settings, this.pace);
  }

  work(keyMapKeys: number): Work {
    const { log, pace, cleanBytes } = this;
    const { keyed } = log.settings;
    if (!keyed || cleanBytes === 0 || pace.bytesPerMs === 0) return { passBytes: 0, bytesPerMs: 0, leastBytesPerMs: 0 };
    const fewestBytesEach =
      pace.bytesPerMs / this.ongoing(({ writer }) => meanRatePerMs(writer, this.busiestMs(writer)));
    const dirty = Math.max(
      fullSegmentBytes(log.settings, pace),
      dirtyBytes(keyed, pace, cleanBytes) - pace.bytesIn(keyed.minLagMs),
    );
    const mapped = cleanBytes > keyMapKeys * fewestBytesEach ? keyMapKeys * fewestBytesEach : UNKNOWN;
    const taken = Math.min(dirty, mapped);
    const passBytes = 2 * (cleanBytes + taken);
    // A timed schedule does not come again for what a full key map left.
    if (taken < dirty && keyed.schedule.kind === "interval")
      return { passBytes, bytesPerMs: UNKNOWN, leastBytesPerMs: UNKNOWN };
    const perMsTaking = (bytes: number) => 2 * pace.bytesPerMs * (1 + cleanBytes / bytes);
    return { passBytes, bytesPerMs: perMsTaking(taken), leastBytesPerMs: perMsTaking(mapped) };
  }

  /** Whether the run has shown its regular course after a deadline, and it will only go through that again. */
  repeats(deadlineMs: number, mayFallBehind: boolean): boolean {
    const { stream, clock, settings, cycles, lastCycleMs, written } = this.log;
    const { flows, span } = stream.writes;
    const longest = (figure: (flow: Flow) => number) => max(flows, figure) ?? 0;
    const { settingsChangedMs, lastEventMs, horizonMs } = this.replica.stream;
    const rhythmMs = longest(({ writer }) => Math.max(writer.dailySwing && DAY_MS, writer.burst?.everyMs ?? 0));
    const { boundMs } = localBounds(settings);
    const agedMs = Number.isFinite(boundMs) ? boundMs + this.skewMs : 0;
    const tombstonesMs =
      settings.keyed && longest(({ writer }) => tombstoneShare(writer)) > 0 ? settings.keyed.tombstoneMs : 0;
    // Passes renew a log that fits in one segment, so its age bound may not have acted yet.
    const aged = clock.now - Math.max(span.fromMs, settingsChangedMs) > 2 * boundMs && this.log.lastRemoval !== "keyed";
    const sinceEventMs = clock.now - Math.max(clock.startMs, lastEventMs, settingsChangedMs);
    const fallsBehind = mayFallBehind && (this.replica.cleaner?.workingMs ?? 0) > BEHIND_SHARE * sinceEventMs;
    return (
      written &&
      !this.eventful &&
      cycles >= 2 &&
      lastCycleMs > Math.max(deadlineMs, lastEventMs) &&
      clock.now - Math.max(deadlineMs, settingsChangedMs) >= rhythmMs &&
      clock.now - lastEventMs > Math.max(agedMs, settings.keyed?.minLagMs ?? 0) &&
      clock.now - Math.max(span.fromMs, settingsChangedMs) >= tombstonesMs &&
      longest(({ writer }) => driftPerMs(writer)) === 0 &&
      (!settings.keyed || aged || (this.grownBytes <= STEADY * this.floorBytes && !fallsBehind)) &&
      !this.blocked &&
      !this.passesHeld &&
      areSteady(this.log, horizonMs, Math.max(rhythmMs, stream.cluster.checkEveryMs))
    );
  }

  /** Whether a writer goes on writing keys again. */
  get supersedes(): boolean {
    const { stream, clock } = this.log;
    const rewrites = ({ writer: { keys, untilMs } }: Flow) => untilMs > clock.now && reusesKeys(keys);
    return stream.writes.flows.some(rewrites);
  }

  /** Whatever runs its rules is away, or cannot be counted on to keep up. */
  get blocked(): boolean {
    const { cleaner, shunned, family, log } = this.replica;
    if (log.settings.keyed) return shunned || cleaner?.stopped === true;
    if (!log.settings.tiering) return family.stuck;
    const grows = log.stream.writes.flows.some(({ writer }) => writer.growthPerMs > 0);
    return (
      family.stuck ||
      family.uploadsStalled ||
      family.uploader?.behind === true ||
      grows ||
      Number.isFinite(log.openTransaction)
    );
  }

  /** No pass can be counted on, though its other rules still run. */
  private get passesHeld(): boolean {
    const { settings, openTransaction } = this.log;
    return (
      settings.keyed !== undefined &&
      (this.replica.stalled || Number.isFinite(openTransaction) || settings.keyed.schedule.kind === "no-control")
    );
  }

  /** The most that the rules other than compaction leave. */
  private get boundedBytes(): number {
    const { log, pace } = this;
    const { settings, stream } = log;
    const prompt = arePrompt(log, this.replica.stream.horizonMs);
    // Passes merge segments that closed by time, and the oldest must then go whole.
    const mergedBytes = settings.keyed ? settings.segmentBytes - fullSegmentBytes(settings, pace) : 0;
    return retainedBytes(settings, stream.cluster, pace, prompt) + mergedBytes;
  }

  /** A log that was written faster than it will be goes on growing until those writes are so old. */
  private withEarlierBytes(lengthMs: number): number {
    const { log, pace, aheadMs } = this;
    if (lengthMs === 0) return 0;
    let [mostBytes, laterBytes] = [0, log.bytes + log.head.byteMark - log.oldest.byteMark];
    for (let segment: Segment | undefined = log.oldest; segment; segment = segment.next) {
      const leftMs = Math.min(aheadMs, segment.lastAppendMs + lengthMs - log.clock.now);
      if (leftMs > 0) mostBytes = Math.max(mostBytes, laterBytes + pace.bytesPerMs * leftMs);
      laterBytes -= segment.bytes;
    }
    // Each bound allows for one segment besides.
    return mostBytes + pace.bytesPerMs * this.surge.aheadMs - fullSegmentBytes(log.settings, pace);
  }

  private mostCleanBytes({ tombstoneMs }: KeyedRetention): number {
    // A counted key has a tombstone instead of a value, but other keys' tombstones pile up until they expire.
    const piling = ({ writer, tombstoneBytes, headerBytes }: Flow) =>
      "count" in writer.keys ? 0 : tombstoneShare(writer) * (tombstoneBytes + headerBytes);
    return this.grownBytes + this.log.closed.tombstoneBytes + this.writtenIn(2 * tombstoneMs, piling);
  }

  /** The latest values at the horizon, once every counted key has one. */
  private mostLiveBytes(): number {
    const { log, floorBytes, aheadMs } = this;
    const { stream, clock, partition, census } = log;
    const liveKeys = census.liveKeys();
    // A survivor may end up in a batch of its own, which does not compress.
    const alone = (flow: Flow) => flow.valueBytes * flow.writer.compression + flow.headerBytes;
    const counted = sum(stream.writes.cohorts[partition], ({ space: { classes, flows }, counts, untilMs }) => {
      if (!classes || Number.isFinite(untilMs)) return 0;
      const ranks = max(classes.writers, ({ keys }) => keyCountAt(keys, clock.now + aheadMs)) ?? 0;
      const keys = (ranks * sum(counts)) / classes.edges[counts.length];
      const valued = max(flows, ({ writer }) => 1 - writer.deletes) ?? 1;
      return (
        Math.max(0, keys * valued - (stream.writes.cohorts[partition].length > 1 ? 0 : liveKeys)) *
        (max(flows, alone) ?? 0)
      );
    });
    const uncounted = (flow: Flow) => {
      const { keys } = flow.writer;
      const unborn =
        keys.pattern === "lifecycle" &&
        (flow.writer.growthPerMs > 0 ||
          clock.now - Math.max(stream.writes.span.fromMs, this.replica.stream.lastEventMs) < keys.lifetimeMs);
      const share = unborn ? 1 : flow.lastingKeysPerRecord;
      return share * alone(flow);
    };
    return floorBytes + Math.min(counted, this.writtenIn(aheadMs, alone)) + this.writtenIn(aheadMs, uncounted);
  }

  private get skewMs(): number {
    const { settings, stream } = this.log;
    return leadMs(stream.spec.writers, settings);
  }

  private busiestMs({ growthPerMs }: Flow["writer"]): number {
    return this.log.clock.now + (growthPerMs > 0 ? this.aheadMs : 0);
  }

  private writtenIn(lengthMs: number, bytesEach: (flow: Flow) => number): number {
    const spanMs = Math.min(lengthMs, this.log.clock.now + this.aheadMs - this.log.clock.startMs);
    return (
      spanMs &&
      this.ongoing((flow) => mostRecordsIn(flow.writer, spanMs, this.busiestMs(flow.writer)) * bytesEach(flow))
    );
  }

  private ongoing(figure: (flow: Flow) => number): number {
    const { stream, partition, clock } = this.log;
    return stream.writes.sumFor(partition, clock.now, (flow) => (flow.writer.untilMs > clock.now ? figure(flow) : 0));
  }
}
