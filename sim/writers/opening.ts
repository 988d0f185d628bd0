/**
 * What a log holds before the run, from a stated size or stated keys: stocks of keys written once each, then the
 * writers' own output, of which passes may have cleaned the older part.
 */
import { sum } from "d3-array";
import { clamp } from "../engine/numbers.js";
import { DAY_MS } from "../engine/time.js";
import { type LogSettings, localBounds } from "../model/scenario.js";
import { EarlierWrites } from "./earlier-writes.js";
import type { Flow } from "./flow.js";
import type { Cohort } from "./key-space.js";
import { batchedBytesPerRecord } from "./record-bytes.js";

/** How long a partition that nothing writes to is taken to have needed to fill. */
const IDLE_FILL_MS = DAY_MS;
/** Stated figures are rounded, so a log that holds this share of a bound has reached it. */
export const NEARLY = 0.97;
/** A stated size may be off by this much before it is called unexplained. */
export const LEEWAY = 0.1;

export interface Stock {
  cohort: Cohort;
  /** One record in all, over the time that the stock was written. */
  flow: Flow;
  records: number;
  /** Whether these are keys of the cohort, which its writers can supersede. Otherwise nothing writes them again. */
  inPlay: boolean;
  /** They stand for bytes that nothing else accounts for. */
  isFiller?: true;
}

/** The part of the existing data that passes have been over. */
export interface Cleaned {
  untilMs: number;
  bytes: number;
  /** Where earlier passes ended, oldest first. The first one's tombstones are gone, and the others' are expiring. */
  earlierMs: number[];
  /** The age bound has not taken its first segment, so that reaches at least to here. */
  keptFromMs: number;
}

export interface RemotePart {
  bytes: number;
  fromMs: number;
  isGuessed: boolean;
  /** When the write arrived that has so many of those bytes after it. */
  arrivalMs(laterBytes: number): number;
}

export interface Opening {
  stocks: Stock[];
  fromMs: number;
  /** Where the writers' own output starts. */
  tailFromMs: number;
  openMs: number;
  /** Those in force up to then. */
  settings: LogSettings;
  /** Without it, a compacted log's stocks are clean and all the output is dirty. */
  cleaned?: Cleaned;
  /** On a compacted log, what is older is in segments that were merged by size, however long it took to write. */
  rolledFromMs: number;
  /** Set if a rule is already removing its oldest data: when what that would take next arrived. */
  edgeMs?: number;
  /** When the newest write that can no longer be read arrived. */
  removedUpToMs: number;
  /** The same for what a deletion or a lull has taken from its start. */
  cutUpToMs?: number;
  /** At most 1. Ages are scaled by it where rate x bound cannot explain the size, so that the data is not just dropped. */
  squeeze: number;
  /** What is then beyond the bound, and how much of that a segment that waits to go whole explains. */
  overdueBytes: number;
  overhangBytes?: number;
  bytes: number;
  /** Under tiering: what is older than those, and only in the remote store. It has no records. */
  remote?: RemotePart;
  /** Beside those: what is taken never to go by age. It has no records. */
  stayingBytes: number;
  /** Stated keys that it does not hold. Negative if it holds more. */
  keysLeftOut: number;
  /** The live keys of a compacted log that the scenario gives no number for. */
  guessedKeys: number;
}

/** One partition, as it was written to before the run. */
export interface Site {
  cohorts: Cohort[];
  past: EarlierWrites;
  /** How far back it can reach, by when its writers started and what was deleted. Infinity if neither is stated. */
  statedMs: number;
  /** See the stream's. */
  worstPast: boolean;
  /** How far ahead of their arrival its records are stamped. */
  skewMs: number;
  settings: LogSettings;
  openMs: number;
}

/** A way in which a log may have come by what it holds. */
export interface Origin {
  /** What a partition's keys take if there is room. */
  keysBytes(site: Site): number;
  layOut(site: Site, bytes: number | undefined): Opening;
}

export type Draft = Pick<Stock, "cohort" | "records" | "inPlay" | "isFiller">;

export function keyBytes({ space }: Cohort): number {
  const [{ writer, formatOverhead }] = space.flows;
  return batchedBytesPerRecord(writer, 0, formatOverhead);
}

export const isUncounted = ({ space }: Cohort) => !space.classes && space.existing === undefined;

const stockBytes = (stocks: Draft[]) => sum(stocks, ({ cohort, records }) => records * keyBytes(cohort));

/** The keys that a partition holds if there is room: the stated ones, or on a compacted stream all that there are. */
function wantedStocks({ cohorts, settings }: Site, sized: boolean): Draft[] {
  return cohorts
    .filter(({ space }) => space.existing !== undefined || (sized && settings.keyed))
    .map((cohort) => ({ cohort, records: cohort.space.heldKeysIn(cohort), inPlay: !!cohort.space.classes }));
}

/** Its keys were loaded all at once, and the rest of its size has been written since. */
export const loaded: Origin = {
  keysBytes: (site) => stockBytes(wantedStocks(site, true)),
  layOut: (site, bytes) => afterLoading(site, bytes, wantedStocks(site, bytes !== undefined)),
};

export function afterLoading(site: Site, size: number | undefined, wanted: Draft[]): Opening {
  const { cohorts, settings, openMs } = site;
  const rate = site.past.bytesPerMs;
  const wantedBytes = stockBytes(wanted);
  const bytes = cohorts.length > 0 ? (size ?? wantedBytes) : 0;
  const room = wantedBytes > bytes ? bytes / wantedBytes : 1;
  const drafts = wanted.map((stock) => ({ ...stock, records: stock.records * room }));
  const keysLeftOut = sum(wanted, ({ cohort, records }) => (cohort.space.existing ? records * (1 - room) : 0));

  // Keys with no count can fill any size, and so must what no writer accounts for, or no pass took once they stopped.
  let tailBytes = Math.max(0, bytes - wantedBytes);
  const endless = cohorts.find(isUncounted);
  const filler = (settings.keyed && endless) || ((settings.keyed ? site.past.hasStopped : rate === 0) && cohorts[0]);
  if (filler && tailBytes > 0) {
    drafts.push({ cohort: filler, records: tailBytes / keyBytes(filler), inPlay: false, isFiller: true });
    tailBytes = 0;
  }

  const boundMs = keptMs(site, localBounds(settings).boundMs);
  const past = pastOf(site, bytes, boundMs);
  const tailFromMs = openMs - (bytes && past.ageOf(tailBytes));
  const msPerByte = (past.ageOf(bytes) - past.ageOf(tailBytes)) / (bytes - tailBytes);
  const { stocks, fromMs } = stocksBefore(tailFromMs, drafts, (draft) => stockBytes([draft]) * msPerByte || 0);
  const withinBytes = past.bytesWithin(boundMs);
  const lingersMs = lingeringMs(site, boundMs);
  const squeeze = openMs - fromMs > lingersMs ? boundMs / (openMs - fromMs) : 1;
  const guessed = stocks.filter(({ cohort }) => settings.keyed && cohort.space.existing === undefined);
  const heldMs = (openMs - fromMs) * squeeze;
  const bounded = size !== undefined && bytes > 0 && atBound(site, heldMs, bytes);
  const cleanMs = settings.keyed && stocks.length > 0 ? openMs - (openMs - tailFromMs) * squeeze : undefined;
  return {
    stocks,
    fromMs,
    tailFromMs,
    openMs,
    settings,
    rolledFromMs: Number.POSITIVE_INFINITY,
    edgeMs: bounded ? openMs - heldMs : undefined,
    removedUpToMs: cleanMs ?? (bounded ? openMs - assuredMs(site, heldMs) : Number.NEGATIVE_INFINITY),
    squeeze,
    overdueBytes: squeeze < 1 ? Math.max(0, bytes - withinBytes) : 0,
    overhangBytes: past.bytesWithin(lingersMs) - withinBytes || 0,
    bytes,
    stayingBytes: 0,
    keysLeftOut,
    guessedKeys: sum(guessed, ({ records }) => records),
  };
}

/** A partition that no writer accounts for is taken to have filled lately, within its bound. */
function pastOf({ past, cohorts }: Site, bytes: number, boundMs: number): EarlierWrites {
  return past.bytesPerMs > 0 ? past : new EarlierWrites([bytes / clamp(boundMs - cohorts.length, 1, IDLE_FILL_MS)]);
}

/** Puts one stock before another, going back from a time. They come back oldest first. */
export function stocksBefore<Kind extends Draft>(
  endMs: number,
  drafts: Kind[],
  lengthMs: (draft: Kind) => number,
): { stocks: Stock[]; fromMs: number } {
  let fromMs = endMs;
  const stocks = drafts
    .filter((draft) => draft.records > 0)
    .map((draft) => {
      const untilMs = fromMs;
      fromMs -= Math.max(1, lengthMs(draft));
      return { ...draft, flow: draft.cohort.space.flows[0].sweep(fromMs, untilMs, "values") };
    });
  return { stocks: stocks.reverse(), fromMs };
}

/** How long after its arrival an age bound keeps a record. */
export function keptMs({ settings, skewMs }: Site, boundMs = settings.ageBoundMs): number {
  return Math.max(1, boundMs + skewMs);
}

/** How old a log that is bounded at an age can be, since its oldest segment waits to go whole. */
export function lingeringMs({ past, settings }: Site, boundMs: number): number {
  if (past.bytesPerMs === 0) return boundMs;
  return Math.min(boundMs + settings.segmentMs, past.ageOf(past.bytesWithin(boundMs) + settings.segmentBytes));
}

/** Whether a rule must already be at work on a log that holds so much. */
export function atBound(site: Site, heldMs: number, bytes: number): boolean {
  const { byteCeiling, removeAcknowledged } = site.settings;
  return removeAcknowledged || heldMs >= NEARLY * keptMs(site) || bytes >= NEARLY * byteCeiling;
}

/** The replay window of such a log if it has just lost a segment, as it may have. */
export function assuredMs(site: Site, heldMs: number): number {
  const { past, settings } = site;
  return Math.min(heldMs, keptMs(site), past.bytesPerMs > 0 ? past.ageOf(settings.byteCeiling) : heldMs);
}

/** The time that a write carries, given when the opening lays it out. */
export function arrivalMs({ openMs, squeeze }: Opening, ms: number): number {
  return ms < openMs ? openMs + (ms - openMs) * squeeze : ms;
}

/** The inverse of `arrivalMs`. */
export function laidOutMs({ openMs, squeeze }: Opening, ms: number): number {
  return ms < openMs ? openMs + (ms - openMs) / squeeze : ms;
}
