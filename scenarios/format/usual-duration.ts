/** How long a run lasts if the scenario does not say. */
import { max, sum } from "d3-array";
import { DAY_MS, MINUTE_MS, SECOND_MS } from "../../sim/engine/time.js";
import type { LogSettings, Scenario, Stream } from "../../sim/model/scenario.js";
import { durationText } from "../../sim/model/words.js";
import type { SyntheticWriter } from "../../sim/model/writer.js";
import { retainedMs } from "../../sim/rules/bounds.js";
import { segmentSpanMs } from "../../sim/rules/rolling.js";
import { steadyPace } from "../../sim/writers/pace.js";
import type { Reading } from "./reading.js";
import { bytesPerRecord, peakRate } from "./writers.js";

export type Plan = Pick<Scenario, "cluster" | "streams" | "changes" | "targets">;

const SHORTEST_WATCH_MS = 7 * DAY_MS;
const GROWTH_WATCH_MS = 90 * DAY_MS;
/** A trickle can take years to fill its ceiling. The horizon takes over where a run ends too soon. */
const LONGEST_FILL_MS = 45 * DAY_MS;
const LONGEST_AGE_MS = 366 * DAY_MS;

export function usualDuration(
  reading: Reading,
  plan: Plan,
  lastRowMs: number | undefined,
  affords: (ms: number) => boolean,
  horizonMs = Number.POSITIVE_INFINITY,
): number {
  const { lastMs, watchMs } = usualWatch(plan, lastRowMs);
  const roundedUp = (ms: number, unitMs: number) => Math.max(1, Math.ceil(ms / unitMs)) * unitMs;
  const wantedMs = Math.min(horizonMs, roundedUp(lastMs + watchMs, watchMs > 0 ? DAY_MS : MINUTE_MS));
  let durationMs = wantedMs;
  for (let ms = watchMs / 2; ms >= DAY_MS / 2 && !affords(durationMs); ms /= 2)
    durationMs = Math.min(wantedMs, roundedUp(lastMs + ms, DAY_MS));
  const cut = ` Its rules need ${durationText(wantedMs)} to show their full effect, which would take long: state duration for that.`;
  const lasts = `The run lasts ${durationText(durationMs)}.`;
  if (durationMs < wantedMs) reading.assume(["duration"], lasts + cut);
  else reading.assumeDefault(["duration"], lasts);
  return durationMs;
}

/** Two turns of the slowest saw-tooth after the last thing that happens. A run of traces alone ends with them. */
function usualWatch(plan: Plan, lastRowMs: number | undefined): { lastMs: number; watchMs: number } {
  const { streams, changes, targets, cluster } = plan;
  const writers = streams.flatMap(syntheticWriters);
  const moments = [
    ...targets.map((target) => target.byMs + (target.kind === "erase" ? 2 * target.withinMs : 0)),
    ...changes.map((change) => change.atMs + (change.kind === "purge" ? change.overMs : 0)),
    ...writers.flatMap(({ fromMs, rate }) => [fromMs, ...rate.map(({ atMs }) => atMs)]),
    ...streams.flatMap(({ readers }) =>
      readers.flatMap(({ fromMs, outages }) => [fromMs, ...outages.map(({ untilMs }) => untilMs)]),
    ),
  ];
  const lastMs = max([0, lastRowMs ?? 0, ...moments]) ?? 0;
  if (writers.length === 0 && lastRowMs !== undefined) return { lastMs, watchMs: 0 };
  const lastSettings = new Map(
    changes.flatMap((change) => (change.kind === "settings" ? [[change.stream, change.settings]] : [])),
  );
  const watches = [
    SHORTEST_WATCH_MS,
    ...streams.map(
      (stream, index) => 2 * turnMs(stream, lastSettings.get(index) ?? stream.settings, cluster.formatOverhead),
    ),
    ...targets.map((target) => (target.kind === "replay" ? 2 * target.atLeastMs : 0)),
    ...writers.map(({ burst }) => 2 * (burst?.everyMs ?? 0)),
    ...writers.map(({ growthPerMs, keys }) =>
      growthPerMs > 0 || ("count" in keys && keys.growthPerMs > 0) ? GROWTH_WATCH_MS : 0,
    ),
  ];
  return { lastMs, watchMs: max(watches) ?? 0 };
}

function syntheticWriters({ writers }: Stream): SyntheticWriter[] {
  return writers.filter((writer) => writer.kind === "synthetic");
}

/** Roughly how long a stream takes to fill to its steady size and shed a segment. */
function turnMs(stream: Stream, settings: LogSettings, formatOverhead: boolean): number {
  const { keyed, ageBoundMs } = settings;
  const writers = syntheticWriters(stream).filter((writer) => peakRate(writer) > 0);
  const bytesPerMs =
    sum(writers, (writer) => peakRate(writer) * bytesPerRecord(writer, formatOverhead)) /
    SECOND_MS /
    stream.placement.length;
  const upTo = (longest: number, ms: number) => (Number.isFinite(ms) ? Math.min(ms, longest) : 0);
  const pace = steadyPace(bytesPerMs);
  const rollMs = upTo(LONGEST_FILL_MS, segmentSpanMs(settings, pace));
  // A remote copy takes as long to fill as a local one would.
  const keptMs = retainedMs({ ...settings, tiering: undefined }, pace);
  const boundMs = upTo(keptMs === ageBoundMs ? LONGEST_AGE_MS : LONGEST_FILL_MS, keptMs);
  if (!keyed) return rollMs + boundMs;
  const keysMs = max(writers, (writer) => {
    const { keys } = writer;
    return "count" in keys
      ? (2 * keys.count * SECOND_MS) / peakRate(writer)
      : "lifetimeMs" in keys
        ? keys.lifetimeMs
        : 0;
  });
  const waitMs = keyed.minLagMs + keyed.tombstoneMs + (keyed.schedule.kind === "interval" ? keyed.schedule.everyMs : 0);
  return rollMs + Math.max(boundMs, upTo(LONGEST_FILL_MS, keysMs ?? 0) + upTo(LONGEST_AGE_MS, waitMs));
}
