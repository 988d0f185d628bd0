/** The seam between the one log model and the two engines, which know what is inside a segment. */
import type { Segment } from "./segment.js";

/** How far a pass got in reading the dirty range into its key map. */
export interface KeyMap {
  endPosition: number;
  bytesRead: number;
  full: boolean;
}

export interface PassTerms extends KeyMap {
  startMs: number;
  /** The delete horizon that this pass gives to tombstones and markers that have none. */
  horizonMs: number;
}

export interface Rewritten<S extends Segment = Segment> {
  segment: S;
  /** When the newest record that it lost arrived; -Infinity if it lost none. */
  removedUpToMs: number;
}

export interface Contents<S extends Segment = Segment> {
  /** An empty segment that starts at the log's end, or where one of another replica does. */
  startSegment(like?: S): S;
  /** Brings the active segment's sizes up to now. */
  catchUp(): void;
  /** Brings its timestamps up to now as well. */
  catchUpFully(): void;
  closeActive(): void;
  settingsChanged(): void;
  /** When the log will have grown by so much. An engine that cannot foresee it says Infinity, and reviews the log then. */
  timeToGrow(bytes: number): number;
  /** Bytes ever appended to the partition, counted apart from its segments. */
  writtenBytes(): number;
  endPosition(): number;
  /** Where the oldest open transaction of the writers starts; Infinity if none is open. */
  stablePosition(): number;
  /** The first record stamped at or after a time, or the log's end, and when the write before it arrived. */
  seek(timestampMs: number): { position: number; afterMs: number };
  mapKeys(fromPosition: number, first: S, end: S, capacity: number): KeyMap;
  /** One segment made of what survives in a group. The group itself stays whole. */
  rewrite(group: S[], pass: PassTerms): Rewritten<S>;
  /** True only if a pass would leave a closed segment just as it is. */
  isFinal(segment: S): boolean;
  passFinished(pass: PassTerms): void;
  /** Of another replica's segment, without what lies before a position. */
  copy(segment: S, fromPosition?: number): S;
  /** The log is now a copy of another's, and takes the same writes. */
  join(source: this): void;
  /** The segment will never be read again. */
  discard(segment: S): void;
}

export type Since = "ever" | "time-zero" | "last-removal";

/** Questions about a log's records. Bytes are sizes as first stored, like a tally's `recordBytes`. */
export interface Census<S extends Segment = Segment> {
  /** Called when the log's start or its first local segment has moved on, while what they passed is still there. */
  startMoved(): void;
  /** The latest values that are readable on the local disk. */
  liveBytes(): number;
  liveKeys(): number;
  /** Live keys whose latest value lies between a former start of the log and its start now. */
  lostKeys(since: Since): number;
  /** Those whose latest value can be read, and lies before a position. */
  liveKeysBefore(position: number): number;
  /** The latest values with their batch headers, as stored after a perfect pass. */
  floorBytes(): number;
  /** The values that are superseded by records in this segment or later ones. */
  bytesSupersededFrom(segment: S): number;
  /** When the oldest readable record arrived. Like the two below, Infinity if there is none. */
  oldestRecordMs(): number;
  oldestTombstoneMs(): number;
  /** Since when some value that is still readable has been superseded or deleted, or so many are expected to have. */
  staleSinceMs(expected?: number): number;
}
