/**
 * Why a size target is not met: which streams hold the bytes, and by which setting. A cause gives no remedy, since
 * only a simulation can tell whether one works and what it costs.
 */
import { descending, sort, sum } from "d3-array";
import { Holding, SUSPECTS, type Suspect } from "../model/part.js";
import type { CauseCode, Finding, Held } from "../model/result.js";
import { type CleanerSettings, type Layout, type Scenario, settingsAt } from "../model/scenario.js";
import { bytesText, countText } from "../model/words.js";
import type { PlaceHolding, StreamHolding } from "./holding.js";
import { leverName, NamedSettings } from "./settings-named.js";

/** A cause is named if it holds this share of the bytes, or a smaller share that is all of the excess. */
const WEIGHTY = 0.05;
const NEGLIGIBLE = 0.005;
const STREAMS_NAMED = 3;

interface Facts extends StreamHolding {
  named: NamedSettings;
  cleaner: CleanerSettings;
  /** How many replicas the cleaner of its broker serves. */
  compactedLogs(): number;
}

/** It continues "2 TB over all replicas", and says for each stream what does that. */
type Diagnosis = [what: string, detail?: (facts: Facts) => string];

const rolling = ({ named, totals }: Facts) => named.roll(2 * totals[Holding.closedByTime] > totals[Holding.logBytes]);
const heldUp = ({ heldUpPartition }: Facts) => `most in partition ${heldUpPartition}`;

const DIAGNOSES: Record<Suspect | "released-not-unlinked", Diagnosis> = {
  "live-values": ["is the latest value of each key, which compaction keeps"],
  "keys-never-reused": ["belongs to keys that are never written again, so compaction has nothing to remove"],
  "active-segment": ["is superseded by records in the active segment, which compaction does not read", rolling],
  "min-compaction-lag": [
    "is superseded by records that are too young for compaction to read",
    ({ named }) => named.time("minLag", named.settings.keyed?.minLagMs),
  ],
  "below-dirty-ratio": [
    "is superseded, and waits until its partition is dirty enough to be compacted",
    ({ named }) => named.dirtyRatio,
  ],
  "pass-behind": ["is due for removal, but compaction is behind", cleanerLimit],
  "key-map-full": [
    "is superseded in partitions with more dirty keys than a key map holds, so each pass covers only a part",
    ({ named, cleaner }) =>
      `${leverName(named.cluster, "keyMap")} gives a thread ${countText(cleaner.keyMapKeys)} keys`,
  ],
  "cleaner-stopped": [
    "cannot be removed while the cleaner is off, a partition is uncleanable or a transaction stays open",
    heldUp,
  ],
  "pass-not-scheduled": [
    "is superseded, and waits for the next pass",
    ({ named }) => {
      const schedule = named.settings.keyed?.schedule;
      return schedule?.kind === "interval"
        ? named.time("passInterval", schedule.everyMs)
        : "the store chooses when to compact, and promises no date";
    },
  ],
  tombstones: [
    "is tombstones and their batch headers, which go only in a later pass, and only new writes bring a pass about",
    ({ named }) => named.time("tombstoneAge", named.settings.keyed?.tombstoneMs),
  ],
  "ceiling-per-partition": [
    "is within a size limit that counts for each replica of each partition",
    ({ named }) => named.ceilingOnDisk,
  ],
  "within-age-bound": ["is not yet old enough to be removed", ({ named }) => named.ageOnDisk],
  "whole-segments": ["is past its retention, but only whole segments are removed", rolling],
  "check-interval": [
    "is past its retention, and waits for the broker's next check",
    ({ named }) => named.time("checkInterval", named.cluster.checkEveryMs),
  ],
  "future-timestamps": [
    "is in or behind a segment with timestamps in the future, which does not expire until they are old",
    ({ named }) => named.ageOnDisk,
  ],
  unacknowledged: ["has not been acknowledged by every reader, and the slowest one pins the log"],
  "upload-stalled": ["cannot leave the local disk until it is uploaded, and uploads are stalled"],
  "upload-behind": ["cannot leave the local disk until it is uploaded, and the broker's uploads are behind"],
  "removal-stuck": ["is where removal is stuck, whatever the settings", heldUp],
  "move-under-way": ["is in replicas that are moving away, and stay until their new copies have caught up"],
  "no-removal-rule": [
    "is under no rule that removes anything",
    ({ named }) =>
      `neither ${leverName(named.cluster, "ageBound")} nor ${leverName(named.cluster, "byteCeiling")} limits it`,
  ],
  "released-not-unlinked": [
    "is files that are on the disk but not in the log",
    ({ named }) =>
      (named.settings.keyed ? "compaction writes new files before it drops the old, and " : "") +
      named.time("unlinkDelay", named.settings.unlinkDelayMs),
  ],
};

/** A partition gets one thread, so their number counts only where there are more partitions. */
function cleanerLimit({ named, cleaner, compactedLogs }: Facts): string {
  const { threads, bytesPerSecond, sharedBytesPerSecond } = cleaner;
  const logs = compactedLogs();
  if (sharedBytesPerSecond < bytesPerSecond * Math.min(threads, logs))
    return named.is("throttle", `${bytesText(sharedBytesPerSecond)}/s`);
  const speed = Number.isFinite(bytesPerSecond) ? `, at ${bytesText(bytesPerSecond)}/s` : "";
  if (logs <= threads) return `a partition gets one thread${speed}`;
  return named.is("threads", `${threads} for ${countText(logs)} compacted partitions${speed && `${speed} a thread`}`);
}

interface Figures {
  limitBytes: number;
  worstBytes: number;
  compactedFloorBytes: number;
  held: Held;
}

/**
 * `worst` is the target's worst moment. A disk is fullest just after a release, when what had kept
 * the bytes can no longer be seen, so the logs are explained at their `largest`, as they are in `held`.
 */
export function causesOf(
  { worst, largest }: Record<"worst" | "largest", PlaceHolding>,
  scenario: Scenario,
  { limitBytes, worstBytes, compactedFloorBytes, held }: Figures,
): Finding<CauseCode>[] {
  const { phrase } = largest.place;
  const leastBytes = Math.max(
    NEGLIGIBLE * worstBytes,
    Math.min(WEIGHTY * worstBytes, Math.abs(worstBytes - limitBytes)),
  );
  const weigh = (code: keyof typeof DIAGNOSES, holding: PlaceHolding, bytes: number, share: Share) => {
    const [what, detail] = DIAGNOSES[code];
    const message = () => `${bytesText(bytes)} ${phrase} ${what}: ${holders(scenario, holding, bytes, share, detail)}.`;
    return { code, bytes, message };
  };
  const weighed: { code: CauseCode; bytes: number; message(): string }[] = [
    ...SUSPECTS.map((code) => weigh(code, largest, largest.totals[Holding[code]], (one) => one.totals[Holding[code]])),
    {
      code: "other-bytes",
      bytes: held.other,
      message: () => `${bytesText(held.other)} ${phrase} is taken by what the scenario leaves out.`,
    },
    weigh("released-not-unlinked", worst, held.pending, ({ pendingBytes }) => pendingBytes),
  ];
  // No setting holds the live values, so they come last, unless they alone are too much.
  const causes = sort(
    weighed.filter(({ bytes }) => bytes > leastBytes),
    (a, b) => Number(a.code === "live-values") - Number(b.code === "live-values") || descending(a.bytes, b.bytes),
  ).map(({ code, message }) => ({ code, message: message() }));

  const roomBytes = limitBytes - held.other;
  if (compactedFloorBytes <= roomBytes || roomBytes <= 0) return causes;
  const room =
    held.other > 0 ? `the ${bytesText(roomBytes)} that the target leaves` : `the target of ${bytesText(limitBytes)}`;
  const among = holders(scenario, largest, compactedFloorBytes, ({ totals }) => totals[Holding.compactedLive]);
  const message = `The latest value of every key takes ${bytesText(compactedFloorBytes)} ${phrase}${among && ` (${among})`}, which is more than ${room}. No compaction setting can help.`;
  return [{ code: "floor-above-target", message }, ...causes.filter(({ code }) => code !== "live-values")];
}

type Share = (stream: StreamHolding) => number;

/** The streams that hold most of some bytes, each with its part and its detail. */
function holders(scenario: Scenario, holding: PlaceHolding, bytes: number, share: Share, detail?: Diagnosis[1]) {
  const all = sort(holding.streams, ([, one]) => -share(one)).filter(([, one]) => share(one) > 0);
  const total = sum(all, ([, one]) => share(one));
  const shown = all.slice(0, STREAMS_NAMED).filter(([, one], rank) => rank === 0 || share(one) >= WEIGHTY * total);
  const part = (some: typeof all) =>
    all.length === 1 ? "all" : bytesText((bytes * sum(some, ([, one]) => share(one))) / total);
  const texts = shown.map(([stream, one]) => {
    const why = detail ? ` (${detail(factsOf(scenario, stream, one, holding.moment))})` : "";
    return `${part([[stream, one]])} in ${scenario.streams[stream].name}${why}`;
  });
  const rest = all.slice(shown.length);
  const others = `${countText(rest.length)} other ${rest.length === 1 ? "stream" : "streams"}`;
  return [...texts, ...(rest.length > 0 ? [`${part(rest)} in ${others}`] : [])].join(", ");
}

function factsOf(scenario: Scenario, stream: number, holding: StreamHolding, moment: number): Facts {
  const { cluster, streams, changes } = scenario;
  const past = changes.filter(({ atMs }) => atMs < moment);
  const compactedLogs = () => {
    const layouts: Layout[] = [...streams];
    for (const change of past) if (change.kind === "placement") layouts[change.stream] = change;
    return sum(layouts, ({ placement }, index) =>
      settingsAt(scenario, index, moment).keyed ? sum(placement, (brokers) => +brokers.includes(holding.broker)) : 0,
    );
  };
  return {
    ...holding,
    named: new NamedSettings(cluster, settingsAt(scenario, stream, moment)),
    cleaner: past.findLast((change) => change.kind === "cleaner-settings")?.cleaner ?? cluster.cleaner,
    compactedLogs,
  };
}
