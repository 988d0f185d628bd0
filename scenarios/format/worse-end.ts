/** Which end of a range is worse, by what its field does and by what the scenario's targets guard. */
import type { WorseEnds } from "../values/worse.js";
import { type Path, valueAt } from "./paths.js";
import type { Reading } from "./reading.js";

/** `sure` is false where targets pull opposite ways, or where only a run could tell. */
export function worseEnd(
  { draft, options }: Reading,
  path: Path,
  worse: WorseEnds,
): { end: "low" | "high"; sure: boolean; isCertain?: boolean } {
  const { data } = draft;
  const isMomentOfChange = path.at(-3) === "changes" && path.at(-1) === "at";
  if (isMomentOfChange && startsTrouble(valueAt(data, path.slice(0, -1)))) return { end: "low", sure: false };
  const [targets, brokers] = [[data.targets].flat(), [valueAt(data, ["cluster", "brokers"])].flat()];
  const has = (list: unknown[], field: string) => list.some((item) => valueAt(item, [field]) !== undefined);
  const hasDisk = has([data.cluster], "diskPerBroker") || has(brokers, "disk") || has(brokers, "disks");
  const votes = [
    (has(targets, "under") || hasDisk || options.guardsSize) && worse.size,
    has(targets, "replayAtLeast") && worse.replay,
    has(targets, "keepAllKeys") && worse.keys,
    has(targets, "eraseWithin") && worse.erasure,
    targets.some((target) => valueAt(target, ["scope"]) === "partition") && worse.largestPartition,
  ].flatMap((vote) => vote || []);
  const end = votes[0] ?? worse.size ?? worse.replay;
  const sure = end !== undefined && votes.every((vote) => vote === end);
  // Whether a value is superseded or lost in time can go either way on any field.
  const isCertain = worse.always && !has(targets, "keepAllKeys") && !has(targets, "eraseWithin");
  return { end: end ?? "high", sure, isCertain };
}

function startsTrouble(change: unknown): boolean {
  const states = ["cleaner", "transaction", "uploads", "removal"].map((field) => valueAt(change, [field]));
  return (
    states.some((state) => /^(stopped|open|stalled|stuck)$/i.test(String(state))) ||
    valueAt(change, ["replicas"]) !== undefined
  );
}
