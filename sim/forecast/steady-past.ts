/**
 * A stated size as steady writers would have left it. The survival formulas give how long they must have run to leave
 * its keys, and then where the last pass must have ended to leave its bytes. Both engines lay out what is found here.
 */
import { max, range, sum } from "d3-array";
import { clamp, reach } from "../engine/numbers.js";
import { MINUTE_MS, YEAR_MS } from "../engine/time.js";
import type { KeyedRetention } from "../model/scenario.js";
import { compactedBytes } from "../rules/bounds.js";
import { segmentSpanMs } from "../rules/rolling.js";
import { dirtyBytes } from "../rules/schedules.js";
import type { Cohort } from "../writers/key-space.js";
import {
  afterLoading,
  assuredMs,
  atBound,
  type Draft,
  isUncounted,
  keptMs,
  keyBytes,
  loaded,
  type Opening,
  type Origin,
  type Site,
  stocksBefore,
} from "../writers/opening.js";
import { steadyPace } from "../writers/pace.js";
import { varintBytes } from "../writers/record-bytes.js";
import { remotePart } from "../writers/remote-part.js";
import type { Lane } from "./lane.js";
import { ForecastPartition } from "./partition.js";
import { cleaningOf } from "./segment.js";
import { Survivors, stampedShare } from "./survivors.js";

const LONGEST_MS = 5 * YEAR_MS;
/** Bytes ever written must stay whole numbers. */
const MOST_BYTES = 1e15;
/** A longer past is of no interest once it adds so few keys. */
const NO_KEYS = 1e-3;
/** How closely sizes and numbers of keys are matched. */
const CLOSE = 1e-3;
/** Keys that level off within this share of the stated number say nothing of how long that took. */
const LEVEL = 0.01;
const MOST_EARLIER_PASSES = 4;

/** What is older than `writtenMs` is laid out as stocks, for an engine that writes the rest record by record. */
export function steady(writtenMs = Number.POSITIVE_INFINITY): Origin {
  return {
    keysBytes(site) {
      const { keyed } = site.settings;
      if (site.past.bytesPerMs === 0) return loaded.keysBytes(site);
      return keyed ? new Past(site, keyed, 0).keysBytes() : 0;
    },
    layOut(site, bytes) {
      const { keyed } = site.settings;
      if (!bytes || site.past.bytesPerMs === 0) return loaded.layOut(site, bytes);
      if (!keyed) return uncompacted(site, bytes);
      return new Past(site, keyed, bytes).layOut(writtenMs) ?? loaded.layOut(site, bytes);
    },
  };
}

const isStated = ({ space }: Cohort) => space.existing !== undefined;
const outputOf = (cohorts: Cohort[], lengthMs: number) =>
  new ForecastPartition(cohorts, { stocks: [], tailFromMs: -lengthMs }, () => 0);

function uncompacted(site: Site, bytes: number): Opening {
  const opening = afterLoading(site, bytes, []);
  const { fromMs } = (site.settings.tiering && remotePart(site, opening)) || opening;
  const leftOut = (cohort: Cohort) =>
    cohort.space.heldKeysIn(cohort) - outputOf([cohort], -fromMs).latest(fromMs, 0, 0).values;
  return Object.assign(opening, { keysLeftOut: sum(site.cohorts.filter(isStated), leftOut) });
}

/** A stock, with how many of its records are still live at time zero and how long those took to gather. */
type Shortfall = Draft & { keys: number; msPerKey: number };

/** The writers ran for `lengthMs` after the stocks, and the last `dirtyMs` of that has not been cleaned. */
interface Fit {
  lengthMs: number;
  dirtyMs: number;
  shortfalls: Shortfall[];
}

const scratch = new Survivors();

/** One compacted partition before time zero. */
class Past {
  /** For each cohort, all that its writers can have written. */
  private readonly outputs: ForecastPartition[];
  private readonly lanes: Lane[];
  /** How long its size takes to write. */
  private readonly sizeMs: number;
  private readonly longestMs: number;
  /** The least of it that no pass has been over. */
  private readonly leastDirtyMs: number;
  /** How long before the last pass the earlier ones ended. */
  private readonly passGapsMs: number[];

  constructor(
    private readonly site: Site,
    private readonly keyed: KeyedRetention,
    private readonly bytes: number,
  ) {
    const { cohorts, past, settings, statedMs } = site;
    const { bytesPerMs } = past;
    const flows = cohorts
      .flatMap(({ space }) => space.flows)
      .filter(({ records }) => records.at(-Infinity) < records.at(0));
    this.sizeMs = past.ageOf(bytes);
    this.longestMs = Math.max(this.sizeMs, Math.min(LONGEST_MS, past.ageOf(MOST_BYTES), statedMs), 1);
    this.outputs = cohorts.map((cohort) => outputOf([cohort], this.longestMs));
    this.lanes = this.outputs.flatMap(({ lanes }) => lanes);

    const pace = steadyPace(bytesPerMs);
    const sizeAround = (cleanBytes: number) => compactedBytes(settings, keyed, pace, cleanBytes);
    // Keys with no stated number are the most that fit, or at worst as few as leave the last pass furthest back.
    const mostDirtyMs =
      site.worstPast && bytes > 0 && !cohorts.every(isStated)
        ? past.ageOf(bytes - Math.min(bytes, reach(sizeAround, bytes, CLOSE * bytes, 0, bytes)))
        : 0;
    this.leastDirtyMs = Math.min(this.sizeMs, Math.max(keyed.minLagMs, mostDirtyMs));
    const cycleMs = Math.min(this.sizeMs, dirtyBytes(keyed, pace, bytes / 2) / bytesPerMs);
    const gapMs = Math.ceil(Math.max(cycleMs, segmentSpanMs(settings, pace), keyed.tombstoneMs / MOST_EARLIER_PASSES));
    const expiring = flows.some(({ tombstones, writer }) => tombstones || writer.transactions);
    const passes = expiring ? Math.max(1, Math.ceil(keyed.tombstoneMs / gapMs)) : 0;
    this.passGapsMs = range(passes, 0, -1).map((pass) => pass * gapMs);
  }

  keysBytes(): number {
    const lengthMs = this.lengthMs();
    const { stocks, tail } = this.lanesOf(lengthMs, this.shortfalls(lengthMs, this.wantedKeys(lengthMs)));
    return this.cleanBytes([...stocks, ...tail], Number.NEGATIVE_INFINITY, 0);
  }

  /** Undefined if the age bound would have removed some of it, or nothing says that the rest is superseded. */
  layOut(writtenMs: number): Opening | undefined {
    const { site, bytes, keyed } = this;
    const { cohorts, settings, past } = site;
    const lengthMs = this.lengthMs();
    const whole = this.fit(lengthMs, this.wantedKeys(lengthMs));
    const keys = cohorts.map((_, cohort) => this.heldKeys(whole, cohort));
    const shortMs = Math.max(writtenMs, whole.dirtyMs);
    const fit = whole.lengthMs > shortMs ? this.fit(shortMs, keys, whole.lengthMs - shortMs) : whole;

    const { stocks, fromMs } = stocksBefore(-fit.lengthMs, fit.shortfalls, (stock) => stock.keys * stock.msPerKey);
    const written = sum(this.lanes, (lane) => lane.recordsBy(0) - lane.recordsBy(-whole.lengthMs));
    const thinned = whole.shortfalls.length > 0 || written - sum(keys) > Math.max(0.5, 1e-9 * written);
    const ageBoundMs = keptMs(site);
    const pace = steadyPace(past.bytesPerMs);
    const spanMs = segmentSpanMs(settings, pace);
    const cleaned = {
      bytes: bytes - past.bytesWithin(fit.dirtyMs),
      // Not first, or V8 would give each of these a shape of its own.
      ...this.passesTo(-fit.dirtyMs),
      // Its first segment may go at once or only a segment later, so it is taken to be halfway.
      keptFromMs: spanMs / 2 - ageBoundMs,
    };
    const { segmentBytes } = settings;
    const overdueBytes = -fromMs > ageBoundMs ? this.bytesOlder(whole, ageBoundMs) : 0;
    if (fit.dirtyMs > ageBoundMs + spanMs || overdueBytes > segmentBytes + LEVEL * bytes) return undefined;
    // Each pass renews a log that fits in one segment, so its age bound takes nothing.
    const agingMs = cleaned.bytes > segmentBytes / 2 ? -fromMs : fit.dirtyMs;
    const bounded = atBound(site, agingMs, Math.max(bytes, cleaned.bytes + dirtyBytes(keyed, pace, cleaned.bytes)));
    const steadyBytes = compactedBytes(settings, keyed, pace, cleaned.bytes);
    // What such writers cannot explain may be live keys, which no pass takes.
    if (bytes > (1 + 2 * CLOSE) * steadyBytes && (past.hasStopped || cohorts.some(isUncounted))) return undefined;
    const tended = bytes <= 2 * steadyBytes;
    return {
      stocks,
      fromMs,
      tailFromMs: -fit.lengthMs,
      openMs: 0,
      settings,
      cleaned: fromMs < cleaned.untilMs ? cleaned : undefined,
      rolledFromMs: tended ? Math.floor(cleaned.untilMs) : Number.POSITIVE_INFINITY,
      edgeMs: bounded ? Math.max(fromMs, -ageBoundMs) : undefined,
      // The last pass may have ended later than the size suggests, so only the minimum lag is sure.
      removedUpToMs: thinned ? -keyed.minLagMs : bounded ? -assuredMs(site, -fromMs) : Number.NEGATIVE_INFINITY,
      squeeze: 1,
      overdueBytes: 0,
      bytes,
      stayingBytes: 0,
      keysLeftOut: sum(cohorts, (cohort, i) => (isStated(cohort) ? this.statedKeys(i) - keys[i] : 0)),
      guessedKeys: sum(cohorts, (cohort, i) => (isStated(cohort) ? 0 : keys[i])),
    };
  }

  /** The longest past that leaves no more than the stated keys, and no more than one segment beyond the age bound. */
  private lengthMs(): number {
    const { longestMs, outputs, site } = this;
    const [ageBoundMs, { segmentBytes }] = [keptMs(site), site.settings];
    let ms = Math.max(this.sizeMs, MINUTE_MS);
    while (ms < longestMs && sum(outputs, (output) => output.latest(-longestMs, -ms, 0).values) > NO_KEYS) ms *= 2;
    ms = Math.min(longestMs, ms + this.sizeMs + this.keyed.minLagMs + (max(this.passGapsMs) ?? 0));
    if (ms > ageBoundMs)
      ms = lengthFor((ms) => this.cleanBytes(this.lanes, -ms, 0, -ageBoundMs), segmentBytes, ageBoundMs, ms);
    for (const [i, cohort] of site.cohorts.entries()) {
      const keys = cohort.space.heldKeysIn(cohort);
      if (isStated(cohort) && this.live(i, ms).values > (1 + LEVEL) * keys)
        ms = lengthFor((ms) => this.live(i, ms).values, keys, 0, ms);
    }
    return ms;
  }

  /** For each cohort. Where nothing limits them, counted keys are all there, however seldom they are written. */
  private wantedKeys(lengthMs: number): number[] {
    const unbounded = !Number.isFinite(this.site.settings.ageBoundMs);
    return this.site.cohorts.map((cohort, i) =>
      isStated(cohort) || (unbounded && cohort.space.classes) ? this.statedKeys(i) : this.live(i, lengthMs).values,
    );
  }

  /** Unless some are dormant, the keys that are deleted at any one time are among them. */
  private statedKeys(i: number): number {
    const cohort = this.site.cohorts[i];
    const { classes, existing = 0 } = cohort.space;
    const keys = cohort.space.heldKeysIn(cohort);
    if (!classes || existing > classes.count || !this.lanes.some(({ flow }) => flow.tombstones)) return keys;
    return Math.min(keys, cohort.space.existingKeysIn(cohort) - this.live(i, this.longestMs).tombstones);
  }

  /** Sizes come first: where the keys do not fit, the oldest are left out. */
  private fit(lengthMs: number, wantedKeys: number[], spareMs = 0): Fit {
    const { bytes, sizeMs } = this;
    const { past } = this.site;
    const shortfalls = this.shortfalls(lengthMs, wantedKeys, spareMs);
    const { stocks, tail } = this.lanesOf(lengthMs, shortfalls);
    const cleanBytes = (lanes: Lane[], dirtyMs: number) => this.cleanBytes(lanes, Number.NEGATIVE_INFINITY, -dirtyMs);
    const leastMs = Math.min(this.leastDirtyMs, lengthMs);
    const room = bytes - past.bytesWithin(leastMs);
    const [stockBytes, tailBytes] = [cleanBytes(stocks, leastMs), cleanBytes(tail, leastMs)];
    if (tailBytes > room) {
      const cleanMs = lengthFor((ms) => this.cleanBytes(tail, -leastMs - ms, -leastMs), room, 0, lengthMs - leastMs);
      return { lengthMs: leastMs + cleanMs, dirtyMs: leastMs, shortfalls: [] };
    }
    if (stockBytes + tailBytes >= (1 - CLOSE) * room) {
      const share = Math.min(1, (room - tailBytes) / stockBytes || 0);
      const fewer = shortfalls.map((one) => ({ ...one, records: one.records * share, keys: one.keys * share }));
      return { lengthMs, dirtyMs: leastMs, shortfalls: fewer };
    }
    const lanes = [...stocks, ...tail];
    const sizeAt = (ms: number) => cleanBytes(lanes, ms) + past.bytesWithin(ms);
    const nearMs = Math.min(lengthMs, reach(sizeAt, bytes, CLOSE * bytes, leastMs, Math.min(lengthMs, sizeMs)));
    const dirtyMs = Math.max(leastMs, past.ageOf(Math.max(0, bytes - cleanBytes(lanes, nearMs))));
    return { lengthMs: Math.max(lengthMs, dirtyMs), dirtyMs, shortfalls };
  }

  /** The wanted keys that a past does not write. With `spareMs`, they stand for so much more of that past. */
  private shortfalls(lengthMs: number, wantedKeys: number[], spareMs = 0): Shortfall[] {
    return this.site.cohorts.flatMap((cohort, i) => {
      const { values, tombstones } = this.live(i, lengthMs);
      const missing = wantedKeys[i] - values;
      if (missing < Math.max(0.5, CLOSE * values)) return [];
      const ranks = cohort.space.classes ? cohort.space.existingKeysIn(cohort) : 0;
      const unwritten = Math.max(0, ranks - values - tombstones);
      const keys = Math.min(missing, unwritten);
      const nextMs = Math.min(spareMs, lengthMs);
      const thinnedMs =
        spareMs && Math.min(spareMs / missing, nextMs / (this.live(i, lengthMs + nextMs).values - values));
      const msPerKey = Math.max(thinnedMs, keyBytes(cohort) / this.site.past.bytesPerMs);
      return [
        { cohort, inPlay: true, records: (ranks * keys) / unwritten, keys, msPerKey },
        { cohort, inPlay: false, records: missing - keys, keys: missing - keys, msPerKey },
      ].filter(({ keys }) => keys >= 0.5);
    });
  }

  private lanesOf(lengthMs: number, shortfalls: Shortfall[]): { stocks: Lane[]; tail: Lane[] } {
    const { stocks } = stocksBefore(-lengthMs, shortfalls, ({ keys, msPerKey }) => keys * msPerKey);
    const { lanes } = new ForecastPartition(this.site.cohorts, { stocks, tailFromMs: -lengthMs }, () => 0);
    return { stocks: lanes.slice(0, stocks.length), tail: lanes.slice(stocks.length) };
  }

  private heldKeys({ lengthMs, shortfalls }: Fit, i: number): number {
    const own = shortfalls.filter(({ cohort }) => cohort === this.site.cohorts[i]);
    return this.live(i, lengthMs).values + sum(own, ({ keys }) => keys);
  }

  private bytesOlder({ lengthMs, shortfalls }: Fit, ageMs: number): number {
    const { stocks, tail } = this.lanesOf(lengthMs, shortfalls);
    return this.cleanBytes([...stocks, ...tail], Number.NEGATIVE_INFINITY, 0, -ageMs);
  }

  private live(cohort: number, lengthMs: number) {
    return this.outputs[cohort].latest(-lengthMs, 0, 0);
  }

  private passesTo(untilMs: number) {
    return { untilMs, earlierMs: this.passGapsMs.map((gapMs) => untilMs - gapMs) };
  }

  /** What a pass that ends at `horizonMs` leaves of a range. */
  private cleanBytes(lanes: Lane[], fromMs: number, horizonMs: number, toMs = horizonMs): number {
    const cleaning = cleaningOf(this.passesTo(horizonMs));
    const stampBytes = varintBytes(this.keyed.tombstoneMs) - 1;
    const survivors = scratch.clear();
    for (const lane of lanes)
      if (lane.keyed && lane.fromMs < toMs)
        survivors.addLane(lane, Math.max(fromMs, lane.fromMs), toMs, cleaning, stampBytes, stampedShare(lane));
    return survivors.bytes;
  }
}

/** The length at which a rising figure reaches a target, or else the longest. Lengths span many orders of magnitude. */
function lengthFor(figure: (ms: number) => number, target: number, leastMs: number, mostMs: number): number {
  const steps = 1e6;
  const [low, high] = [leastMs, mostMs].map((ms) => steps * Math.log1p(ms));
  const step = reach((step) => figure(Math.expm1(step / steps)), target, (CLOSE * target) / 10, low, high);
  return clamp(Math.expm1(step / steps), leastMs, mostMs);
}
