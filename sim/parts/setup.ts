import { dequal } from "dequal";
import { Recent } from "../engine/recent.js";
import { existingData } from "../forecast/existing-data.js";
import { type Change, type LogSettings, type Scenario, type Stream, settingsOver } from "../model/scenario.js";
import { agedOutMs } from "../rules/bounds.js";
import { leadMs } from "../writers/clocks.js";
import type { Openings } from "../writers/openings.js";
import { type StreamWrites, spanOf } from "../writers/stream-writes.js";
import { type Notes, openingNotes } from "./opening-notes.js";

/** What all the parts with replicas of a stream work out alike. */
export interface StreamSetup {
  /** What it was made from, and goes on reading. */
  spec: Stream;
  writes: StreamWrites;
  /** What each partition holds before the run. */
  openings: Openings;
  notes: Notes;
}

/** One stream, with all of the scenario that bears on it alone. */
export interface StreamStory {
  index: number;
  spec: Stream;
  changes: Extract<Change, { stream: number }>[];
  /** Every set of settings that it has at some time. */
  settings: LogSettings[];
  /** At some time. */
  compacted: boolean;
  tiered: boolean;
  /** The same for two stories only if they give the same logs. Absent where that is too long to spell. */
  name: string | undefined;
}

export function storiesOf(scenario: Scenario): StreamStory[] {
  const { streams, engine, seed, historyMs, durationMs, cluster } = scenario;
  const own = streams.map((): StreamStory["changes"] => []);
  for (const change of scenario.changes) if ("stream" in change) own[change.stream].push(change);
  const allSettings = settingsOver(scenario);
  return streams.map((spec, index) => {
    const [changes, settings] = [own[index], allSettings[index]];
    const [compacted, tiered] = [settings.some(({ keyed }) => keyed), settings.some(({ tiering }) => tiering)];
    const name =
      engine === "forecast"
        ? JSON.stringify([index, spec, changes, seed, historyMs, durationMs, cluster.formatOverhead])
        : undefined;
    return { index, spec, changes, settings, compacted, tiered, name };
  });
}

/** A compacted stream is in a part for each broker, and its keys are costly to place. */
export const setups = new Recent<StreamSetup>(({ writes }) => writes.cohorts.length, 2000);

export function setupOf(scenario: Scenario, story: StreamStory): StreamSetup {
  const { name, spec, changes, compacted } = story;
  if (!name || (changes.length === 0 && !compacted)) return newSetup(scenario, story);
  const kept = setups.find(name);
  // A caller may have edited the stream since.
  return kept && dequal(kept.spec, spec) ? kept : setups.set(name, newSetup(scenario, story));
}

function newSetup(scenario: Scenario, { index, spec, changes, settings }: StreamStory): StreamSetup {
  const { fromMs } = spanOf(scenario, spec);
  const earlier = changes.filter(({ kind, atMs }) => kind === "settings" && atMs < fromMs);
  const { writes, openings } = existingData(scenario, spec, changes, settings[earlier.length]);
  const goneMs = Math.max(...settings.map((one) => agedOutMs(one, scenario.cluster) + leadMs(spec.writers, one)));
  return { spec, writes, openings, notes: openingNotes(index, spec, writes, openings.largest, goneMs) };
}
