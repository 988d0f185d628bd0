import { max } from "d3-array";
import { Alarm, Rank } from "../engine/clock.js";
import { clamp } from "../engine/numbers.js";
import type { Contents, KeyMap, PassTerms, Rewritten } from "../log/contents.js";
import type { Log } from "../log/log.js";
import { OFFSET_ENTRY_BYTES, TIME_ENTRY_BYTES } from "../log/segment.js";
import { RollRule } from "../rules/rolling.js";
import { skewMsOf } from "../writers/clocks.js";
import type { Flow } from "../writers/flow.js";
import { arrivalMs, type Cleaned, laidOutMs } from "../writers/opening.js";
import { ForecastCleaning } from "./cleaning.js";
import type { ForecastPartition } from "./partition.js";
import { ForecastSegment } from "./segment.js";

/** One replica in the forecast. Of all its batches, only those that start a segment are events. */
export class ForecastContents implements Contents<ForecastSegment> {
  private readonly cleaning: ForecastCleaning;
  private readonly rolling: RollRule;
  private readonly alarm: Alarm;
  private lanesOnTrack = 0;
  /** The time that the active segment's sizes are of. */
  private filledMs = Number.NaN;
  /** Where the active segment starts, in time and in bytes and records ever written. */
  private activeFromMs: number;
  private bytesBeforeActive = 0;
  private recordsBeforeActive = 0;
  /** The active segment's first batch: when it arrived, and what it was stamped. */
  private firstBatchMs = 0;
  private firstStampMs = 0;
  /** The next batch that will be the first of a segment. */
  private plannedMs = Number.POSITIVE_INFINITY;
  private plannedSkewMs = 0;

  constructor(
    private readonly log: Log<ForecastSegment>,
    readonly partition: ForecastPartition,
  ) {
    this.rolling = new RollRule(log);
    this.cleaning = new ForecastCleaning(log, partition);
    this.alarm = new Alarm(log.clock, Rank.append, () => {
      if (!log.written) return;
      this.writeUntil(log.clock.now);
      log.owner.review();
    });
    this.activeFromMs = log.stream.opened ? log.clock.now : log.opening.fromMs;
    if (log.stream.opened && log.written) this.flowIn();
  }

  join({ activeFromMs, bytesBeforeActive, recordsBeforeActive, firstBatchMs, firstStampMs }: this): void {
    Object.assign(this, { activeFromMs, bytesBeforeActive, recordsBeforeActive, firstBatchMs, firstStampMs });
    this.flowIn();
  }

  /** Has the log's track rise by itself with each lane that it lacks, so that no batch has to be an event. */
  flowIn(): void {
    const { clock, disk, stream } = this.log;
    const { lanes } = this.partition;
    for (const { flow, share, fromMs: startMs, untilMs } of lanes.slice(this.lanesOnTrack)) {
      const fromMs = Math.max(startMs, clock.now);
      if (untilMs <= fromMs) continue;
      const indexShare = this.indexEntryBytes * this.partition.indexEntriesPerByte(flow);
      const writer = stream.writes.flows.indexOf(flow);
      if (writer >= 0) disk.track.flowIn({ writer, factor: share, indexShare, fromMs, untilMs }, flow.bytes);
      else disk.track.flowIn({ factor: share * flow.bytes.slopeAfter(fromMs), indexShare, fromMs, untilMs }, undefined);
    }
    this.lanesOnTrack = lanes.length;
  }

  /** Cuts the existing data into segments. */
  open(): void {
    const { log } = this;
    const { stocks, tailFromMs, cleaned } = log.opening;
    if (cleaned) this.openCleaned(cleaned);
    this.plan(this.activeFromMs);
    if (stocks.length > 0 && !cleaned) {
      this.writeUntil(tailFromMs);
      this.stamp(tailFromMs, true);
      this.close(tailFromMs);
      this.plan(tailFromMs);
      if (log.settings.keyed) log.assumeClean();
    }
    this.writeUntil(log.clock.now);
    this.fill(log.clock.now);
    // Rolling has counted only the closing entries.
    const indexBytes = this.indexEntryBytes && log.indexBytes - TIME_ENTRY_BYTES * log.closedSegments;
    log.disk.track.add(log.bytes - log.stayingBytes, indexBytes);
    this.flowIn();
  }

  startSegment(like?: ForecastSegment): ForecastSegment {
    return new ForecastSegment(like?.position ?? this.activeFromMs, like?.baseOffset ?? this.recordsBeforeActive);
  }

  catchUp(): void {
    const { written, clock, stream } = this.log;
    if (written && stream.opened && this.filledMs !== clock.now) this.fill(clock.now);
  }

  catchUpFully(): void {
    this.catchUp();
    if (!this.log.active.empty) this.stamp(this.log.clock.now, true);
  }

  closeActive(): void {
    this.close(this.stamp(this.log.clock.now, true));
    this.plan(this.activeFromMs);
    this.setAlarm();
  }

  settingsChanged(): void {
    if (!this.log.written) return;
    this.plan(Math.max(this.firstBatchMs, this.log.clock.now - 1));
    this.setAlarm();
  }

  timeToGrow(bytes: number): number {
    const { active, clock } = this.log;
    const total = this.bytesBeforeActive + active.bytes + bytes;
    return Math.ceil(this.partition.timeAtBytes(total, this.activeFromMs, clock.endMs));
  }

  writtenBytes(): number {
    return Math.round(this.partition.bytesBy(this.log.clock.now));
  }

  endPosition(): number {
    return this.log.clock.now;
  }

  stablePosition(): number {
    return Number.POSITIVE_INFINITY;
  }

  seek(timestampMs: number): { position: number; afterMs: number } {
    const { clock, start, opening, stream } = this.log;
    const skewMs = max(stream.writes.flows, (flow) => this.newestSkewMs(flow)) ?? 0;
    const afterMs = Math.min(timestampMs - skewMs, clock.now);
    const position = clamp(laidOutMs(opening, afterMs), start, clock.now);
    const passesAny = this.partition.bytesBy(position) > this.partition.bytesBy(start);
    return { position: passesAny ? position : start, afterMs };
  }

  mapKeys(fromMs: number, first: ForecastSegment, end: ForecastSegment, capacity: number): KeyMap {
    return this.cleaning.mapKeys(fromMs, first, end, capacity);
  }

  rewrite(group: ForecastSegment[], pass: PassTerms): Rewritten<ForecastSegment> {
    return this.cleaning.rewrite(group, pass);
  }

  isFinal({ cleaning, next }: ForecastSegment): boolean {
    return this.partition.keepsAll && next !== undefined && cleaning.horizonMs >= next.position;
  }

  passFinished(pass: PassTerms): void {
    this.cleaning.finished(pass);
  }

  copy(segment: ForecastSegment, fromMs = segment.position): ForecastSegment {
    this.cleaning.inherit(segment.cleaning);
    if (fromMs > segment.position) return this.cleaning.restOf(segment, fromMs);
    return segment.copyInto(new ForecastSegment(segment.position, segment.baseOffset));
  }

  discard(): void {}

  private openCleaned(cleaned: Cleaned): void {
    const { log, partition } = this;
    const skewMs = Math.max(...partition.lanes.map((lane) => this.skewMs(lane.flow)));
    const closing = log.stream.cluster.formatOverhead ? 1 : 0;
    this.activeFromMs = cleaned.untilMs;
    this.bytesBeforeActive = Math.round(partition.bytesBy(cleaned.untilMs));
    this.recordsBeforeActive = partition.recordsBy(cleaned.untilMs);
    const dirtyBytes = this.writtenBytes() - this.bytesBeforeActive;
    const segments = this.cleaning.open(cleaned, Math.max(0, Math.round(log.opening.bytes) - dirtyBytes));
    for (const [i, segment] of segments.entries()) {
      segment.firstTimestampMs = segment.position + skewMs;
      segment.maxTimestampMs = segment.lastAppendMs + skewMs;
      // Rolling adds the closing entry.
      segment.timeEntries = segment.offsetEntries;
      const { byteMark } = log.active;
      segment.copyInto(log.active).byteMark = byteMark;
      log.roll(this.startSegment(segments[i + 1]), closing);
    }
    log.assumeClean();
  }

  private writeUntil(untilMs: number): void {
    while (this.plannedMs <= untilMs) {
      const { plannedMs } = this;
      if (!this.log.active.empty) this.close(this.stamp(plannedMs, false));
      const { active } = this.log;
      this.firstBatchMs = plannedMs;
      this.firstStampMs = plannedMs + this.plannedSkewMs;
      active.oldestMs = active.lastAppendMs = arrivalMs(this.log.opening, plannedMs);
      active.firstTimestampMs = active.maxTimestampMs = active.oldestMs + this.plannedSkewMs;
      this.plan(plannedMs);
    }
    this.setAlarm();
  }

  /** Finds the first batch after a time that the active segment has no room for, or the first of an empty one. */
  private plan(afterMs: number): void {
    const { active, clock } = this.log;
    const { partition, activeFromMs, rolling } = this;
    const fullMs = active.empty
      ? 0
      : partition.timeAtBytes(this.bytesBeforeActive + this.maxBytes, activeFromMs, clock.endMs);
    const lastStampMs = this.firstStampMs + rolling.maxSpanMs / (this.log.stream.opened ? 1 : this.log.opening.squeeze);
    this.plannedMs = Number.POSITIVE_INFINITY;
    for (const lane of partition.lanes) {
      const skewMs = this.skewMs(lane.flow);
      const batchMs = lane.nextBatchMs(
        active.empty ? activeFromMs : Math.max(afterMs, Math.min(fullMs, lastStampMs - skewMs)),
      );
      if (batchMs >= this.plannedMs) continue;
      this.plannedMs = batchMs;
      this.plannedSkewMs = skewMs;
    }
  }

  /** A full index rolls a segment as surely as its size does. */
  private get maxBytes(): number {
    const { rolling } = this;
    let bytes = this.log.settings.segmentBytes;
    for (const { flow } of this.partition.lanes)
      bytes = Math.min(bytes, Math.max(1, rolling.maxTimeEntries) / this.partition.indexEntriesPerByte(flow));
    return bytes;
  }

  /** Where files are not sparse, an active segment's indexes take all their room from the start. */
  private get indexEntryBytes(): number {
    const { sparseFiles, formatOverhead } = this.log.stream.cluster;
    return sparseFiles && formatOverhead ? OFFSET_ENTRY_BYTES + TIME_ENTRY_BYTES : 0;
  }

  private setAlarm(): void {
    this.alarm.cancel();
    this.alarm.noLaterThan(Math.max(this.log.clock.now, Math.ceil(this.plannedMs)));
  }

  /** Gives the active segment the times of its last batch up to a time, and returns when that arrived. */
  private stamp(byMs: number, inclusive: boolean): number {
    const { active } = this.log;
    let lastMs = this.firstBatchMs;
    for (const lane of this.partition.lanes) {
      const batchMs = lane.lastBatchMs(byMs, inclusive);
      if (batchMs < this.firstBatchMs) continue;
      lastMs = Math.max(lastMs, batchMs);
      const stampMs = arrivalMs(this.log.opening, batchMs) + this.newestSkewMs(lane.flow);
      active.maxTimestampMs = Math.max(active.maxTimestampMs, stampMs);
    }
    active.lastAppendMs = arrivalMs(this.log.opening, lastMs);
    return lastMs;
  }

  private close(atMs: number): void {
    const { active, stream } = this.log;
    if (active.empty) return;
    this.fill(atMs);
    this.filledMs = Number.NaN;
    this.activeFromMs = atMs;
    this.bytesBeforeActive += active.bytes;
    this.recordsBeforeActive += active.records;
    this.log.roll(this.startSegment(), stream.cluster.formatOverhead ? 1 : 0);
    this.rolling.segmentStarted();
  }

  private fill(untilMs: number): void {
    const { active } = this.log;
    this.filledMs = untilMs;
    this.partition.addWritten(active.clear(), this.activeFromMs, untilMs);
    active.bytes = Math.max(0, Math.round(this.partition.bytesBy(untilMs)) - this.bytesBeforeActive);
  }

  private skewMs({ writer }: Flow): number {
    return skewMsOf(writer, this.log.settings);
  }

  /** A transaction's marker is stamped by the broker. */
  private newestSkewMs(flow: Flow): number {
    return Math.max(this.skewMs(flow), flow.writer.transactions ? 0 : Number.NEGATIVE_INFINITY);
  }
}
