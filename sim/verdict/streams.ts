import { max, min, sum } from "d3-array";
import type { Ledger } from "../model/part.js";
import { NEGLIGIBLE_KEYS, type StreamOutcome } from "../model/result.js";
import { type Scenario, type Stream, settingsOver } from "../model/scenario.js";
import { reusesKeys, type Writer } from "../model/writer.js";
import { ongoingRatePerMs } from "../writers/rate.js";
import type { Course } from "./course.js";

/**
 * By stream. A count of lost keys means nothing on one that is never compacted and whose keys are a guess. On a stream
 * of stated size, fresh keys are how `import` writes unknown ones. A target on kept keys always gets its count.
 */
export function whereKeysMatter(scenario: Scenario): boolean[] {
  const guessed = new Set(
    scenario.assumptions.map(({ guess }) => guess?.fields.some((field) => /^keys\b/.test(field)) && guess.stream),
  );
  const settings = settingsOver({ ...scenario, changes: [...scenario.changes, ...scenario.laterChanges] });
  const asked = new Set(scenario.targets.flatMap(({ kind, stream }) => (kind === "keep-keys" ? [stream] : [])));
  const reused = (writer: Writer) => writer.kind !== "synthetic" || reusesKeys(writer.keys);
  return scenario.streams.map(({ writers, currentBytes }, stream) => {
    const known = !guessed.has(stream) && (currentBytes === undefined || writers.some(reused));
    return known || asked.has(stream) || asked.has(undefined) || settings[stream].some(({ keyed }) => keyed);
  });
}

/** Joins the ledgers that a stream has in its parts. `course` is that of its disk, from time zero. */
export function outcomeOf(
  { name, readers, writers }: Stream,
  keysMatter: boolean,
  ledgers: Ledger[],
  course: Course,
  endMs: number,
): StreamOutcome {
  const total = (figure: (ledger: Ledger) => number) => Math.round(sum(ledgers, figure));
  const first = (figure: (ledger: Ledger) => number) => {
    const ms = min(ledgers, figure) ?? Number.POSITIVE_INFINITY;
    return Number.isFinite(ms) ? Math.round(ms) : null;
  };
  const lostKeys = keysMatter ? sum(ledgers, (ledger) => ledger.lostKeys) : 0;
  const weight = Math.max(
    1,
    total((ledger) => ledger.readerWeight),
  );
  return {
    name,
    startsEmpty: ledgers.every((ledger) => ledger.startsEmpty),
    diskBytesAtZero: course.atDeadline,
    diskBytesAtEnd: course.bytes,
    peakDiskBytes: course.peakBytes,
    replayWindowMs: first((ledger) => ledger.replayWindowMs) ?? 0,
    shortestReplayWindowMs: first((ledger) => ledger.shortestReplayWindowMs),
    lostKeys: lostKeys < NEGLIGIBLE_KEYS ? 0 : lostKeys,
    liveKeys: total((ledger) => ledger.liveKeys),
    rebuildBytes: total((ledger) => ledger.rebuildBytes),
    rewrittenBytes: total((ledger) => ledger.rewrittenBytes),
    firstReleaseMs: first((ledger) => ledger.firstReleaseMs),
    remoteBytes: total((ledger) => ledger.remoteBytes),
    readers: readers.map(({ name, recordsPerSecond }, reader) => {
      const gainPerMs = recordsPerSecond / 1000 - ongoingRatePerMs(writers, endMs);
      return {
        name,
        fellOffAtMs: first((ledger) => ledger.readers[reader].fellOffAtMs),
        missedRecords: total((ledger) => ledger.readers[reader].missedRecords / weight),
        missedBytes: total((ledger) => ledger.readers[reader].missedBytes / weight),
        peakBacklogBytes: total((ledger) => ledger.readers[reader].peakBacklogBytes / weight),
        peakLagMs: Math.round(max(ledgers, (ledger) => ledger.readers[reader].peakLagMs) ?? 0),
        catchUpMs: gainPerMs > 0 ? Math.round(total((ledger) => ledger.records) / gainPerMs) : null,
      };
    }),
  };
}
