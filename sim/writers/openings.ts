/** Shares a stream's stated size out among its partitions, and has each laid out. */
import { max, range, sort, sum } from "d3-array";
import { clamp } from "../engine/numbers.js";
import { type Change, type LogSettings, localBounds, type Stream } from "../model/scenario.js";
import { skewMsOf } from "./clocks.js";
import { keptMs, LEEWAY, NEARLY, type Opening, type Origin, type Site } from "./opening.js";
import { remotePart } from "./remote-part.js";
import type { StreamWrites } from "./stream-writes.js";

export interface Openings {
  /** For each partition that the stream ever has, the opening of its largest replica. */
  largest: Opening[];
  /** The opening of a replica that has a size of its own. */
  sized(partition: number, bytes: number): Opening;
}

/** `earlier` are the stream's own changes before it opens, and `settings` what they leave in force. */
export function openingsOf(
  stream: Stream,
  earlier: Change[],
  settings: LogSettings,
  writes: StreamWrites,
  origin: Origin,
): Openings {
  const { currentBytes, unexplainedStays, worstPast = false, placement } = stream;
  const { fromMs: openMs, startedMs = openMs } = writes.span;
  const pasts = writes.earlierWrites();
  const skewMs = max(writes.flows, ({ writer }) => skewMsOf(writer, settings)) ?? 0;
  const deletions = earlier.filter((change) => change.kind === "delete-records");
  const deletedMs = (partition: number) =>
    max(deletions, (one) =>
      (one.partition ?? partition) === partition ? Math.min(one.beforeMs, one.atMs) : undefined,
    ) ?? Number.NEGATIVE_INFINITY;
  const sites = writes.cohorts.map((all, partition) => ({
    cohorts: all.filter((cohort) => cohort.fromMs < openMs),
    past: pasts[partition],
    statedMs: openMs - Math.max(startedMs, deletedMs(partition)),
    worstPast,
    skewMs,
    settings,
    openMs,
  }));
  const sized = (partition: number, bytes?: number): Opening => {
    const site = sites[partition];
    const whole = origin.layOut(site, bytes);
    const stayingBytes =
      whole.squeeze < 1 && bytes && (unexplainedStays || tipsOverALull(whole))
        ? Math.min(bytes, Math.floor(whole.overdueBytes) + 1)
        : 0;
    const local = stayingBytes > 0 ? origin.layOut(site, whole.bytes - stayingBytes) : whole;
    const remote = settings.tiering && bytes !== undefined ? remotePart(site, local) : undefined;
    const cutUpToMs = Math.max(deletedMs(partition), agedUpToMs(site, bytes && bytes - stayingBytes));
    const removedUpToMs = remote?.fromMs ?? Math.max(local.removedUpToMs, cutUpToMs);
    // A spread would give each opening a shape of its own in V8.
    return Object.assign(local, { stayingBytes, remote, removedUpToMs, cutUpToMs });
  };
  // A total is of the replicas that there are by now.
  const copies = (earlier.findLast((change) => change.kind === "placement")?.placement ?? placement)[0].length;
  const sizes =
    typeof currentBytes === "number"
      ? split(currentBytes * (placement[0].length / copies), sites, origin)
      : currentBytes?.map(largestCopy);
  return { sized, largest: sites.map((_, partition) => sized(partition, sizes && (sizes[partition] ?? 0))) };
}

/** A little more than its bound explains may reach back over a lull. That must not make all the rest far younger. */
const tipsOverALull = ({ bytes, overdueBytes, squeeze }: Opening) =>
  overdueBytes <= LEEWAY * bytes && squeeze < 1 - 2 * LEEWAY;

/** A log that holds just the writes within its age bound has lost the earlier ones, even across a lull. */
function agedUpToMs(site: Site, bytes = Number.NaN): number {
  if (site.settings.ageBoundMs === Infinity) return -Infinity;
  const withinBytes = site.past.bytesWithin(keptMs(site));
  const holdsThose = site.past.bytesPerMs > 0 && bytes >= NEARLY * withinBytes && NEARLY * bytes <= withinBytes;
  return holdsThose ? site.openMs - site.past.ageOf(withinBytes) : Number.NEGATIVE_INFINITY;
}

export const largestCopy = (bytes: number | number[]) => Math.max(0, ...[bytes].flat());

/** One copy of a stream's stated size. */
export const statedBytes = ({ currentBytes = 0 }: Stream) => sum([currentBytes].flat(), largestCopy);

/** A whole stream's size goes first to the partitions' keys, and the rest follows the writes, as far as each one's bounds let it. */
function split(bytes: number, sites: Site[], origin: Origin): number[] {
  const stocks = sites.map((site) => origin.keysBytes(site));
  const stocked = Math.min(bytes, sum(stocks));
  const rates = sites.map(({ past }) => past.bytesPerMs);
  const weights = sum(rates) > 0 ? rates : sites.map(({ cohorts }) => sum(cohorts, (cohort) => cohort.shares[0]));
  // At its bound, each partition also holds part of a segment, which is no larger for being written faster.
  const segments = sites.map(({ settings, past: { bytesPerMs } }) =>
    settings.keyed ? 0 : Math.min(settings.segmentBytes, bytesPerMs && bytesPerMs * settings.segmentMs),
  );
  const bounds = sites.map(mostWrittenBytes);
  const written = Math.min(bytes - stocked, sum(bounds));
  const overhang = clamp(bytes - stocked - written, 0, sum(segments));
  const [perStock, perSegment] = [stocked && stocked / sum(stocks), overhang && overhang / sum(segments)];
  const perWeight = (bytes - stocked - written - overhang) / sum(weights);
  return filled(rates, bounds, written).map(
    (own, at) => own + stocks[at] * perStock + segments[at] * perSegment + weights[at] * perWeight,
  );
}

function mostWrittenBytes(site: Site): number {
  const { boundMs, ceiling } = localBounds(site.settings);
  return Math.min(ceiling, site.past.bytesWithin(keptMs(site, boundMs)));
}

/** What each holds once they hold so much together, if each grows at its rate up to its bound. */
function filled(rates: number[], bounds: number[], bytes: number): number[] {
  const held = rates.map(() => 0);
  let [leftBytes, leftRate] = [bytes, sum(rates)];
  const growing = range(rates.length).filter((at) => rates[at] > 0);
  for (const at of sort(growing, (one) => bounds[one] / rates[one])) {
    held[at] = Math.min(bounds[at], (leftBytes * rates[at]) / Math.max(rates[at], leftRate));
    leftBytes -= held[at];
    leftRate -= rates[at];
  }
  return held;
}
