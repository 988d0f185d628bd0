/** Why a place's bytes are still there at one moment, from the nearest breakdown of each of its tracks. */
import { sum } from "d3-array";
import { apportion, clamp } from "../engine/numbers.js";
import {
  HOLDING_WIDTH,
  Holding,
  heldUpIn,
  KEEPERS,
  STEP_WIDTH,
  Step,
  SUPERSEDED_SUSPECTS,
  type Track,
} from "../model/part.js";
import type { Held } from "../model/result.js";
import { type Inflows, totalAt } from "./inflows.js";
import type { Place } from "./places.js";

/** What one stream has in a place. */
export interface StreamHolding {
  bytes: number;
  pendingBytes: number;
  /** A row of `Holding`, over its replicas. */
  totals: Float64Array;
  /** Where its largest track is. */
  broker: number;
  largestBytes: number;
  /** The partition with the most bytes that something holds up. */
  heldUpPartition: number;
  heldUpBytes: number;
}

const SUPERSEDED = [...KEEPERS, ...SUPERSEDED_SUSPECTS].map((name) => Holding[name]);
const LASTING = (
  ["live", "live-values", "compactedLive", "tombstoneBytes", "noKeyedRule", "tombstones", "keys-never-reused"] as const
).map((name) => Holding[name]);

export class PlaceHolding {
  readonly streams = new Map<number, StreamHolding>();
  /** A row of `Holding`, over all its replicas. */
  readonly totals = new Float64Array(HOLDING_WIDTH);
  private pendingBytes = 0;
  private indexBytes = 0;

  /** Just before a moment. */
  constructor(
    readonly place: Place,
    readonly moment: number,
    inflows: Inflows,
    private readonly wholeDisk: boolean,
  ) {
    for (const [at, track] of place.tracks.entries())
      this.add(track, place.weights[at], sizeBefore(track, moment, inflows));
  }

  /** In whole bytes that add up to a total. With the log at its `largest`, only what comes on top of that is pending. */
  heldOf(totalBytes: number, largest: PlaceHolding = this): Held {
    const other = this.wholeDisk ? this.place.otherBytes : 0;
    const column = (name: keyof typeof Holding) => largest.totals[Holding[name]];
    const besides = clamp(totalBytes - other - column("logBytes"), 0, this.pendingBytes + this.indexBytes);
    const indexes = Math.min(besides, this.indexBytes);
    const simulated = {
      live: column("live"),
      activeSegment: column("activeSegment"),
      minLag: column("minLag"),
      dirtyRatio: column("dirtyRatio"),
      waitingForPass: column("waitingForPass"),
      noKeyedRule: column("noKeyedRule"),
      tombstones: column("tombstoneBytes"),
      overhead: column("overhead"),
      pending: besides - indexes,
      indexes,
    };
    const parts = apportion(Object.values(simulated), totalBytes - other);
    return { ...simulated, ...Object.fromEntries(Object.keys(simulated).map((name, at) => [name, parts[at]])), other };
  }

  private add(track: Track, weight: number, { logBytes, extraBytes }: Size): void {
    const row = resized(nearestHolding(track, this.moment, logBytes), logBytes);
    const besides = this.wholeDisk ? extraBytes : 0;
    // What is left over of a rounded byte is no pending file.
    const indexes = besides - row[Holding.indexes] < 1 ? besides : row[Holding.indexes];
    this.indexBytes += weight * indexes;
    this.pendingBytes += weight * (besides - indexes);
    const own = this.streams.get(track.stream) ?? emptyHolding();
    this.streams.set(track.stream, own);
    own.bytes += weight * (logBytes + besides);
    own.pendingBytes += weight * (besides - indexes);
    for (let column = 0; column < HOLDING_WIDTH; column++) {
      this.totals[column] += weight * row[column];
      own.totals[column] += weight * row[column];
    }
    const heldUpBytes = heldUpIn(row);
    if (heldUpBytes > own.heldUpBytes)
      [own.heldUpBytes, own.heldUpPartition] = [heldUpBytes, row[Holding.heldUpPartition]];
    if (logBytes > own.largestBytes) [own.largestBytes, own.broker] = [logBytes, track.homes[0].broker];
  }
}

function emptyHolding(): StreamHolding {
  const totals = new Float64Array(HOLDING_WIDTH);
  return { bytes: 0, pendingBytes: 0, totals, broker: 0, largestBytes: 0, heldUpPartition: 0, heldUpBytes: 0 };
}

interface Size {
  logBytes: number;
  extraBytes: number;
}

export function sizeBefore(track: Track, moment: number, inflows: Inflows): Size {
  const { steps } = track;
  const ms = Math.floor(moment);
  const { log, index } = inflows.into({ tracks: [track], weights: [1] });
  let logBytes = totalAt(log, ms);
  let extraBytes = totalAt(index, ms);
  for (let at = 0; at < steps.length && steps[at] < moment; at += STEP_WIDTH) {
    logBytes += steps[at + Step.logBytes];
    extraBytes += steps[at + Step.extraBytes] + steps[at + Step.extraBytesPerMs] * (ms - Math.floor(steps[at]));
  }
  return { logBytes: Math.max(0, logBytes), extraBytes: Math.max(0, extraBytes) };
}

/** The least that keyed retention could leave of a track, as noted at a deadline or at the end. */
export function floorAt({ holdings }: Track, ms: number): number {
  let bytes = 0;
  for (let at = 0; at < holdings.length; at += HOLDING_WIDTH)
    if (Math.floor(holdings[at]) === ms) bytes = Math.max(bytes, holdings[at + Holding.floorBytes]);
  return bytes;
}

/** Of the breakdowns on either side of a moment, the one of the likelier size. A size can be scaled down better than up. */
function nearestHolding({ holdings }: Track, moment: number, logBytes: number): Float64Array {
  let before = 0;
  while (before + HOLDING_WIDTH < holdings.length && holdings[before + HOLDING_WIDTH] <= moment)
    before += HOLDING_WIDTH;
  const after = Math.min(before + HOLDING_WIDTH, holdings.length - HOLDING_WIDTH);
  const distance = (at: number) => {
    const ratio = Math.log((holdings[at + Holding.logBytes] + 1) / (logBytes + 1));
    return Math.max(ratio, -2 * ratio);
  };
  const at = distance(after) < distance(before) - 0.01 ? after : before;
  return holdings.slice(at, at + HOLDING_WIDTH);
}

/** Between a compacted log's peaks it is the superseded values that are fewer. All else goes in proportion. */
function resized(row: Float64Array, logBytes: number): Float64Array {
  const scale = row[Holding.logBytes] > 0 ? logBytes / row[Holding.logBytes] : 0;
  const payload = row[Holding.logBytes] - row[Holding.overhead];
  const superseded = sum(KEEPERS, (keeper) => row[Holding[keeper]]);
  const lasting = payload - superseded;
  const kept = clamp(scale * payload - lasting, 0, scale * superseded);
  const scaled = row.map((bytes) => bytes * scale);
  for (const column of SUPERSEDED) scaled[column] = superseded > 0 ? (row[column] * kept) / superseded : scaled[column];
  for (const column of LASTING) scaled[column] = lasting > 0 ? (row[column] * (scale * payload - kept)) / lasting : 0;
  scaled[Holding.heldUpPartition] = row[Holding.heldUpPartition];
  return scaled;
}
