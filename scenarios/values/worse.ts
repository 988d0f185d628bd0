type Guarded = "size" | "largestPartition" | "replay" | "keys" | "erasure";

/** Which end of a range is usually the worse one, for each thing that a target can guard. */
export interface WorseEnds extends Partial<Record<Guarded, "low" | "high">> {
  /** For a size or a replay window, the other end needs no run. */
  always?: true;
}

/** More of it, or less of it, means more bytes. */
export const MORE: WorseEnds = { size: "high" };
export const LESS: WorseEnds = { size: "low" };
/** It puts removal off: more bytes, and more to replay. */
export const DELAY: WorseEnds = { size: "high", replay: "low", erasure: "high" };
/** It puts off a removal that takes live keys too. */
export const BOUND: WorseEnds = { ...DELAY, keys: "low" };
/** A slow writer leaves a key unwritten for longer, and is slow to roll and to dirty its log. */
export const WRITING: WorseEnds = { size: "high", keys: "low", erasure: "low" };
export const WRITE_RATE: WorseEnds = { ...WRITING, replay: "high", always: true };
export const HELD_KEYS: WorseEnds = { ...MORE, always: true };
export const CLEANING: WorseEnds = { size: "low", replay: "high", erasure: "low" };
/** A skewed writer has fewer keys in all, but a larger largest partition. */
export const SKEW: WorseEnds = { size: "low", largestPartition: "high", keys: "high" };
