export const OFFSET_ENTRY_BYTES = 8;
export const TIME_ENTRY_BYTES = 12;

export function preallocatedIndexBytes(indexBytes: number): number {
  return 2 * indexBytes - (indexBytes % OFFSET_ENTRY_BYTES) - (indexBytes % TIME_ENTRY_BYTES);
}

/** Amounts that add up over segments. */
export class Tally {
  bytes = 0;
  records = 0;
  /** Batch headers and markers. */
  overheadBytes = 0;
  /** The records at the size that they were first stored at. A pass can lengthen them, or thin their compression. */
  recordBytes = 0;
  /** The part of `recordBytes` that is tombstones. */
  tombstoneBytes = 0;
  offsetEntries = 0;
  timeEntries = 0;

  get indexBytes(): number {
    return OFFSET_ENTRY_BYTES * this.offsetEntries + TIME_ENTRY_BYTES * this.timeEntries;
  }

  clear(): this {
    this.bytes = this.records = this.overheadBytes = this.recordBytes = this.tombstoneBytes = 0;
    this.offsetEntries = this.timeEntries = 0;
    return this;
  }

  add(other: Tally, sign: 1 | -1): void {
    this.bytes += sign * other.bytes;
    this.records += sign * other.records;
    this.overheadBytes += sign * other.overheadBytes;
    this.recordBytes += sign * other.recordBytes;
    this.tombstoneBytes += sign * other.tombstoneBytes;
    this.offsetEntries += sign * other.offsetEntries;
    this.timeEntries += sign * other.timeEntries;
  }
}

/** What waits to be unlinked under one name. */
interface ReleasedFile {
  bytes: number;
}

/** What the rules see of a segment. An engine adds what is inside it. */
export class Segment extends Tally {
  next: this | undefined = undefined;
  /** The largest timestamp of its first batch. */
  firstTimestampMs = Number.POSITIVE_INFINITY;
  maxTimestampMs = Number.NEGATIVE_INFINITY;
  lastAppendMs = Number.NEGATIVE_INFINITY;
  /** Differences of this give the bytes between two dirty segments without a walk. */
  byteMark = 0;
  /** Released files are named by base offset, so a segment shares this with those that a pass makes of it. */
  releasedFile: ReleasedFile | undefined = undefined;
  released = false;

  constructor(
    /** Where it starts, in the engine's own terms. Positions can only be compared. */
    readonly position: number,
    readonly baseOffset: number,
  ) {
    super();
  }

  /** Makes a new segment like this one, but of another replica. */
  copyInto(copy: this): this {
    return Object.assign(copy, this, {
      next: undefined,
      byteMark: 0,
      released: false,
      releasedFile: undefined,
    });
  }

  /** It holds no batch, though the forecast may have counted a fraction of one. */
  get empty(): boolean {
    return this.firstTimestampMs === Number.POSITIVE_INFINITY;
  }

  /** What it ages from. A segment that a pass has emptied has only its file's time. */
  get largestTimestampMs(): number {
    return this.empty ? this.lastAppendMs : this.maxTimestampMs;
  }
}

/** The segments from one up to, but without, another. */
export function segmentsBetween<S extends Segment>(first: S, end?: Segment): S[] {
  const segments = [];
  for (let segment: S | undefined = first; segment && segment !== end; segment = segment.next) segments.push(segment);
  return segments;
}
