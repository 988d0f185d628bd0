/** What the rules cost each stream and each reader. */

import { sort } from "d3-array";
import type { Outcome, ReaderOutcome, RunResult, StreamOutcome } from "../../sim/model/result.js";
import { assuredReplayMs } from "../../sim/model/result.js";
import { bytesText, countText, durationText, keysText } from "../../sim/model/words.js";
import { ongoingRatePerMs } from "../../sim/writers/rate.js";
import type { RunStudy } from "../../studies/results.js";
import { capitalised, type Section, shortened, tableOf } from "./section.js";
import { whenText } from "./time.js";

/** Rates that are stated alike can differ by rounding. */
const SLOWER = 0.999;

export function costSections(outcome: RunStudy, most: number): Section[] {
  const costs = outcome.streams.length === 1 ? [oneStream(outcome)] : shortened(severalStreams(outcome), most);
  return [
    ...costs,
    ...shortened(bandSection(outcome), most, "series.csv"),
    ...shortened(readersSection(outcome), most, "readers.csv"),
  ];
}

/** Only the costs that nobody should have to ask for. Where settings change, the harm has the keys. */
export function lossSections(run: RunStudy, most: number): Section[] {
  const losing = sort(run.harm ? [] : run.streams, ({ lostKeys }) => -lostKeys).filter(({ lostKeys }) => lostKeys > 0);
  const points = losing.map(({ name, lostKeys }) => `${name}: ${lostText(lostKeys)}`);
  return [
    ...shortened({ title: "Lost keys", scope: "one copy", points }, most),
    ...shortened(bandSection(run), most, "series.csv"),
    ...shortened(readersSection(run, true), most, "readers.csv"),
  ];
}

const lostText = (keys: number) => `${keys < 1 ? "" : "up to "}${keysText(keys)} would be left without a value.`;

function oneStream({ scenario, streams: [stream], harm }: RunStudy): Section {
  const { diskBytesAtZero, diskBytesAtEnd, peakDiskBytes, firstReleaseMs, remoteBytes, lostKeys } = stream;
  return {
    title: `Size and cost for ${stream.name}`,
    points: [
      `Disk (all replicas): ${bytesText(diskBytesAtZero)} at the start, ${bytesText(diskBytesAtEnd)} at the end, ${bytesText(peakDiskBytes)} at the peak.`,
      ...(remoteBytes > 0 ? [`Remote store (one copy): ${bytesText(remoteBytes)} at the end.`] : []),
      firstReleaseMs === null
        ? "No byte is released during the run."
        : `The first bytes are released ${whenText(scenario.start, firstReleaseMs)}.`,
      `Replay window (how far back every write is readable, worst partition): ${replayText(stream)}.`,
      // Where settings change, the harm has the keys: today's rules may take some before the change, and more without it.
      ...(harm ? [] : [lostKeys === 0 ? "No live key is lost." : capitalised(lostText(lostKeys))]),
    ],
  };
}

function replayText({ replayWindowMs, shortestReplayWindowMs }: StreamOutcome): string {
  const [atEnd, shortest] = [replayWindowMs, shortestReplayWindowMs ?? replayWindowMs].map(durationText);
  return shortest === atEnd ? `${atEnd} at the end` : `${atEnd} at the end, ${shortest} at its shortest`;
}

function severalStreams({ streams, verdicts, harm }: RunStudy): Section {
  const targeted = new Set(
    verdicts.flatMap(({ target }) => (target.stream === undefined ? [] : streams[target.stream])),
  );
  const ordered = sort(
    streams,
    (stream) => !targeted.has(stream),
    (stream) => -stream.peakDiskBytes,
  );
  return {
    title: "Size and cost",
    scope: "disk: all replicas; replay window: worst partition; the rest: one copy",
    table: tableOf(ordered, {
      stream: ({ name }) => name,
      "disk at\nthe start": (stream) => bytesText(stream.diskBytesAtZero),
      "disk at\nthe end": (stream) => bytesText(stream.diskBytesAtEnd),
      "remote at\nthe end": streams.some(({ remoteBytes }) => remoteBytes > 0) && ((s) => bytesText(s.remoteBytes)),
      "shortest\nreplay window": (stream) => durationText(assuredReplayMs(stream)),
      "live keys\nlost": !harm && (({ lostKeys }) => lostKeysText(lostKeys)),
    }),
  };
}

/** Short, for a table: `23.6M`, `7.24bn`. */
export function lostKeysText(count: number): string {
  if (count < 1) return count === 0 ? "none" : "perhaps 1";
  return countText(count)
    .replace(" million", "M")
    .replace(/ ([bt])r?illion/, "$1n");
}

function bandSection({ streams, series }: RunResult): Section {
  const points = streams.flatMap(({ name, diskBytesAtEnd }, index) => {
    const least = series.streams[index].compactedDiskBytes?.at(-1);
    if (least === undefined) return [];
    return `${name} ends between ${bytesText(least)} if just compacted and ${bytesText(diskBytesAtEnd)} if never compacted.`;
  });
  return { title: "Where the store decides when to compact", scope: "disk, all replicas", points };
}

function readersSection({ scenario, streams }: Outcome, onlyLosing = false): Section {
  const all = streams.flatMap(({ name, readers }, index) => {
    const stated = scenario.streams[index];
    const writtenPerSecond = readers.length && 1000 * ongoingRatePerMs(stated.writers, scenario.horizonMs - 1);
    return readers.map((reader, at) => ({
      stream: name,
      reader,
      isSlow: stated.readers[at].recordsPerSecond < SLOWER * writtenPerSecond,
    }));
  });
  const readers = all.filter(({ reader, isSlow }) => !onlyLosing || isSlow || reader.fellOffAtMs !== null);
  const slow =
    " in the run, but by the horizon it reads more slowly than the stream is written, and falls ever further behind";
  const fate = ({ fellOffAtMs, missedRecords, missedBytes }: ReaderOutcome, isSlow: boolean) =>
    fellOffAtMs === null
      ? `misses nothing${isSlow ? slow : ""}`
      : `falls off the end of the log ${whenText(scenario.start, fellOffAtMs)} and misses ${countText(missedRecords)} records (${bytesText(missedBytes)})`;
  return {
    title: "Readers",
    scope: "one copy",
    points: sort(readers, ({ reader }) => -reader.missedBytes).map(
      ({ stream, reader, isSlow }) =>
        `${reader.name} on ${stream} ${fate(reader, isSlow)}. Its largest backlog is ${bytesText(reader.peakBacklogBytes)}.${catchUpText(reader)}`,
    ),
  };
}

function catchUpText({ catchUpMs }: ReaderOutcome): string {
  if (catchUpMs === null) return " A new reader at its rate would never catch up.";
  return catchUpMs > 0 ? ` A new reader at its rate would need ${durationText(catchUpMs)} to catch up.` : "";
}
