/** The one judge. Every kind of target says when it was outside its limit, and the status follows from that alone. */
import { max, range, sort } from "d3-array";
import type { Breaches, Home } from "../model/part.js";
import type { Status, Verdict } from "../model/result.js";
import type { Load } from "./loads.js";

/** A last stretch within the limit counts as "for good" only if it is this much longer than any earlier one. */
const FOR_GOOD = 1.5;

export interface Outside {
  breaches: Breaches;
  outsideAtDeadline: boolean;
  outsideAtEnd: boolean;
}

/** `met` here means only that nothing was breached. */
export function standingOf(
  all: Outside[],
  byMs: number,
  endMs: number,
): Pick<Verdict, "status" | "withinFromMs" | "firstBreachMs"> {
  const spans = all.flatMap(({ breaches: { spans } }) =>
    range(0, spans.length, 2).map((at) => [spans[at], spans[at + 1]]),
  );
  const inOrder = sort(spans, ([fromMs]) => fromMs);
  let [untilMs, longestLullMs] = [inOrder[0]?.[0], 0];
  for (const [fromMs, toMs] of inOrder) {
    longestLullMs = Math.max(longestLullMs, fromMs - untilMs);
    untilMs = Math.max(untilMs, toMs);
  }
  const lastMs = max(all, ({ breaches }) => breaches.lastMs) ?? 0;
  const forGood = !all.some((one) => one.outsideAtEnd) && endMs - lastMs >= FOR_GOOD * longestLullMs;
  let status: Status = spans.length > 0 ? "relapses" : "met";
  if (all.some((one) => one.outsideAtDeadline)) status = forGood ? "late" : "missed";
  return {
    status,
    withinFromMs: forGood ? Math.round(lastMs) : null,
    firstBreachMs: spans.length > 0 ? Math.round(Math.max(inOrder[0][0], byMs)) : null,
  };
}

/** A target that has held so far, but that the rules' bounds do not settle to its `until`. */
export interface Open {
  /** Its logs only go through what they have shown, so that all that is open is how their peaks fall together. */
  repeats: boolean;
  /** For a size: the least limit that a place has for each of its logs; 0 while a change may yet bring it more. */
  roomBytesEach?: number;
  /** Continues "It holds so far, but ...". */
  why: string;
  /** Whether some replicas have a part in that. */
  bearsOn(replicas: { stream: number; homes: Home[] }): boolean;
}

export interface Judgement {
  verdict: Verdict;
  open: Open | undefined;
  /** How much worse than its worst the figure may really be, by chance and the engine's error. */
  margin: number;
  /** Like a reading's. */
  strain: number;
  /** For a size: the most that it is expected to come to by its `until`, as a share of the limit. */
  peak: number;
  /** For a disk: the pending output that only the cleaners' speed keeps from being more, as a share of the limit. */
  pacedOutput: number;
  /** For a size: each of its places, in the run and in each longer one that followed it. */
  loads: (() => Load[])[];
}
