/** What a reader with no time takes from a verdict: why, what to do, and how sure it is. */
import { min } from "d3-array";
import { countedText } from "../../scenarios/values/errors.js";
import type { CauseCode, DoubtCode, Verdict } from "../../sim/model/result.js";
import { bytesText, countText } from "../../sim/model/words.js";
import type { RunStudy } from "../../studies/results.js";
import { percentText } from "./section.js";
import { whenText } from "./time.js";

type Judged = Pick<RunStudy, "scenario" | "verdicts" | "uncertainty" | "harm" | "gate">;

export interface Headline {
  /** One plain sentence. The verdict's causes have the figures. */
  why: string;
  next: string;
  /** `next` ends by sending the reader to `streamfit plan`. */
  needsPlan: boolean;
  /** That it shows the worst case of the ranges, and its chance over many runs. */
  basis: string[];
}

/** Some causes are a fault to mend or a choice to make, which no change of a setting stands in for. */
const CAUSES: Record<CauseCode, [why: string, first?: string]> = {
  "floor-above-target": [
    "The latest value of every key is itself over the limit, and compaction never removes that.",
    "Give it more room.",
  ],
  "live-values": ["Most of it is the latest value of each key, which compaction keeps."],
  "keys-never-reused": ["Keys are not written a second time, so compaction has nothing to remove."],
  "active-segment": ["Compaction does not read the segment being written, and that stays open for long."],
  "below-dirty-ratio": ["Compaction waits until a partition is dirty enough, and old values pile up meanwhile."],
  "min-compaction-lag": ["Compaction may not touch recent records, and old values pile up meanwhile."],
  "pass-behind": ["Compaction is due, but the cleaner does not keep up."],
  "key-map-full": ["There are more new keys than the cleaner can hold in memory, so each pass does only a part."],
  "cleaner-stopped": [
    "Compaction is held up, so nothing is removed there.",
    "Get compaction going again: look for a dead cleaner, an uncleanable partition or an open transaction.",
  ],
  "pass-not-scheduled": ["Old values stay until the store next compacts."],
  tombstones: ["Deleting a key writes a tombstone, and those stay until a later pass."],
  "ceiling-per-partition": ["Retention by size counts for each replica of each partition, and together they are more."],
  "within-age-bound": ["Retention keeps records for longer than this target allows."],
  "whole-segments": ["Retention removes only whole segments, so expired records wait for the rest of theirs."],
  "check-interval": ["Expired segments stay until the broker next checks for them."],
  "future-timestamps": [
    "Records are stamped in the future, so their segments do not expire.",
    "Mend the writers' clocks.",
  ],
  unacknowledged: [
    "Records stay until every reader has acknowledged them, and one is behind.",
    "Get the slowest reader going again.",
  ],
  "upload-stalled": [
    "Uploads to tiered storage are stalled, so nothing leaves the disk.",
    "Get the uploads going again.",
  ],
  "upload-behind": ["Uploads to tiered storage are slower than the writers, so segments wait on the disk."],
  "removal-stuck": [
    "Removal is stuck, whatever the settings say.",
    "Look in the broker's log for what holds up removal.",
  ],
  "move-under-way": ["A replica that is moving keeps its old copy until the new one has caught up."],
  "no-removal-rule": ["No setting removes these records, so they stay for ever."],
  "released-not-unlinked": [
    "Files that have left the log stay on the disk for a while, beside those that replace them.",
  ],
  "other-bytes": [
    "Much of the disk is taken by things that are not in the scenario.",
    "See what else is on that disk, and whether it can go.",
  ],
  "history-removed": ["Records are removed sooner than they must stay readable."],
  "live-keys-removed": ["Retention removes whole segments, even those with the only value of a key."],
};

/** A plan cannot settle a doubt about the inputs. */
const DOUBTS: Record<DoubtCode, [why: string, instead?: string]> = {
  "within-error": ["It holds in this run, but with too little to spare for the forecast's error and for chance."],
  "assumed-input": [
    "It holds only if what had to be assumed is right.",
    "Check what the verdict names, state it in the scenario, and run it again.",
  ],
  "run-too-short": [
    "It holds as far as was simulated, but may not after that.",
    "State a longer duration, and run it again.",
  ],
  "no-control": ["It holds only if the store compacts in time, which it does not promise."],
};

const PLAN = "Let plan find the least harmful changes that meet every target.";

export function headlineOf(run: Judged, verdict: Verdict): Headline {
  const basis = [...worstCaseText(run, verdict), ...chanceText(run, verdict)];
  if (verdict.status === "met") return { why: metText(verdict), next: stepIfMet(run), needsPlan: false, basis };
  const [[doubt], [cause]] = [verdict.doubts, verdict.causes];
  if (doubt) {
    const [why, instead] = DOUBTS[doubt.code];
    return { why, next: instead ?? PLAN, needsPlan: !instead, basis };
  }
  const [why, first] = cause ? CAUSES[cause.code] : ["No one thing stands out: it holds more than the limit allows."];
  return { why, next: first ? `${first} Or ${PLAN.replace("L", "l")}` : PLAN, needsPlan: true, basis };
}

function metText({ target, size, limit, worst }: Verdict): string {
  if (size)
    return `At its largest in the run it has ${bytesText(limit - worst)} to spare, which is more than the forecast's error.`;
  const what = target.kind === "erase" ? "Old values are removed in time" : "Nothing that it needs is removed";
  return `${what}, with room for the forecast's error.`;
}

/** It speaks for every target, so that one that is met never says that all is well beside one that is not. */
function stepIfMet({ scenario, verdicts, uncertainty, harm = [], gate }: Judged): string {
  if (verdicts.some(({ status }) => status !== "met")) return "See to the targets that are not met.";
  if (gate?.blocks.length) return "Do not make the change as it stands: it does not pass.";
  if (uncertainty?.targets.some(({ metShare }) => metShare < 1))
    return "Leave more room, since some of the runs do not meet every target.";
  const laterMs = min(verdicts, ({ later }) => later?.atMs);
  const now =
    scenario.changes.length === 0
      ? "Nothing needs to change"
      : `It needs no more than what is planned${harm.length > 0 ? ", if its harm is acceptable" : ""}`;
  if (laterMs === undefined) return `${now}. Run it again when the traffic or the settings change.`;
  return `${now}. Plan again well before it fails, ${whenText(scenario.start, laterMs)}.`;
}

function worstCaseText({ scenario }: Judged, { doubts }: Verdict): string[] {
  const ranges = scenario.assumptions.filter(({ kind }) => kind === "range");
  if (ranges.length === 0) return [];
  const which = ranges.length === 1 ? "its one range is" : `each of its ${countText(ranges.length)} ranges is`;
  const unsure = ranges.some(({ unbounded }) => unbounded) ? ", as far as that end is known" : "";
  // Such a doubt has found a worse case.
  if (!unsure && doubts.some(({ code }) => code === "assumed-input")) return [];
  return [`This is the scenario's worst case: ${which} at the worse end${unsure}.`];
}

function chanceText({ uncertainty }: Judged, verdict: Verdict): string[] {
  const spread = uncertainty?.targets.find(({ name }) => name === verdict.target.name);
  if (!uncertainty || !spread) return [];
  const drawn = uncertainty.inputs.length > 0 ? "the ranges drawn at random" : "different seeds";
  const count = `${countText(spread.statuses.met)} of ${countedText(uncertainty.runs, "run")}`;
  const doubted =
    spread.statuses.uncertain > 0 ? `, and ${countText(spread.statuses.uncertain)} more that are in doubt` : "";
  return [
    `The chance that ${verdict.target.name} is met is ${percentText(spread.metShare)}: ${count} with ${drawn}${doubted}.`,
  ];
}
