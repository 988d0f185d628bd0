import { sum } from "d3-array";
import type { StreamRecord } from "../model/part.js";
import { localBounds, type Stream } from "../model/scenario.js";
import { bytesText, countText, durationText } from "../model/words.js";
import { LEEWAY, type Opening } from "../writers/opening.js";
import { REMOTE_MS } from "../writers/remote-part.js";
import type { StreamWrites } from "../writers/stream-writes.js";

export type Notes = Pick<StreamRecord, "assumptions" | "warnings">;

/** What laying out a stream's existing data had to assume, and where the stated figures do not fit together. */
export function openingNotes(
  index: number,
  spec: Stream,
  writes: StreamWrites,
  openings: Opening[],
  agedOutMs: number,
): Notes {
  const { name, settings, currentBytes } = spec;
  const notes: Notes = { assumptions: [], warnings: [] };
  if (currentBytes === undefined) return notes;
  const misfit = (
    code: string,
    field: string,
    message: string,
    assumed: string,
    guessed: string,
    settledBy: string,
  ) => {
    const guess = { fields: [guessed], stream: index, settledBy };
    notes.warnings.push({ code, message });
    notes.assumptions.push({
      path: `streams.${name}.${field}`,
      stream: name,
      unbounded: true,
      guess,
      message: assumed,
    });
  };

  const guessed = sum(openings, ({ guessedKeys }) => guessedKeys);
  if (guessed > 0)
    notes.assumptions.push({
      path: `streams.${name}.writers.keys.existing`,
      stream: name,
      message: `${name} already holds ${countText(guessed)} live keys, the most that its key count and size allow.`,
      onlyFor: ["erase"],
      guess: { fields: ["past"], stream: index },
    });

  const isUnbounded = openings.some(({ remote }) => remote?.isGuessed);
  const keepsMoreRemote = ({ settings }: Opening) =>
    localBounds(settings).boundMs < settings.ageBoundMs || localBounds(settings).ceiling < settings.byteCeiling;
  if (isUnbounded || openings.some(keepsMoreRemote))
    notes.assumptions.push({
      path: `streams.${name}.writers.from`,
      stream: name,
      message: isUnbounded
        ? `Nothing bounds the remote part of ${name}, so it is taken to reach back ${durationText(REMOTE_MS.guessed)}.`
        : `The remote part of ${name} is taken to reach no further back than its size and its bounds show.`,
      unbounded: isUnbounded,
      onlyFor: ["erase", "keep-keys"],
      guess: { fields: ["past"], stream: index },
    });

  const gainedPartitions = writes.epochs[0].partitions > spec.placement.length;
  if (gainedPartitions && writes.spaces.some(({ classes, existing }) => classes && existing === undefined))
    notes.assumptions.push({
      path: `streams.${name}.writers.keys.existing`,
      stream: name,
      message: `Values that were left behind when ${name} gained partitions are not counted among its keys.`,
      ...(guessed === 0 && { onlyFor: ["keep-keys"] }),
      guess: { fields: ["movedKeys"], stream: index },
    });

  const supersedes = writes.flows.some(
    ({ writer, lastingKeysPerRecord }) => writer.keys.pattern !== "none" && lastingKeysPerRecord < 1 - writer.deletes,
  );
  const isCounted = writes.spaces.every(({ existing }) => existing !== undefined);
  // Where no pass was fitted to the size, nothing shows that its stocks of keys are clean.
  const isTakenAsLive = ({ stocks, cleaned, settings }: Opening) =>
    stocks.some(({ isFiller }) => isFiller || (settings.keyed && !cleaned));
  if (supersedes && !isCounted && openings.some(isTakenAsLive))
    notes.assumptions.push({
      path: `streams.${name}.currentSize`,
      stream: name,
      message: `What no writer of ${name} accounts for is taken to be live keys, though it may be superseded values. State keys.existing, or the rate and the until of what wrote it.`,
      unbounded: true,
      onlyFor: ["erase"],
      ...(Number.isFinite(agedOutMs) && { onlyUnderMs: agedOutMs }),
    });

  const bytes = sum(openings, (opening) => opening.bytes + opening.stayingBytes);
  const ceiling = localBounds(settings).ceiling + settings.segmentBytes;
  const explained = sum(openings, ({ bytes, overdueBytes, overhangBytes = 0 }) =>
    Math.min(ceiling, bytes, bytes - overdueBytes + overhangBytes),
  );
  if (explained < (1 - LEEWAY) * bytes)
    misfit(
      "size-unexplained",
      "currentSize",
      `One copy of ${name} holds ${bytesText(bytes)}, but its rate and retention explain only about ${bytesText(explained)}. The rate may be higher than stated, or something keeps old segments.`,
      `The part of ${name} that its rate and retention cannot explain goes like the rest.`,
      "unexplained",
      `the rate of ${name}'s writers or what keeps its old segments, so that they explain streams.${name}.currentSize`,
    );

  const leftOut = sum(openings, (opening) => opening.keysLeftOut);
  if (leftOut > LEEWAY * sum(writes.spaces, (space) => space.existing))
    misfit(
      "keys-exceed-size",
      "writers.keys.existing",
      `The current size of ${name} has no room for ${countText(leftOut)} of its existing keys. Their values may be smaller than stated, or compressed.`,
      `${name} holds only as many of its existing keys as its size has room for.`,
      "keys",
      `the valueSize and compression of ${name}'s writers, so that streams.${name}.writers.keys.existing fits its size`,
    );
  return notes;
}
