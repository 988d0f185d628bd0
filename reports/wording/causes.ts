/** Why a target has its verdict: the diagnoses, where the bytes are, and the streams that fill a disk. */
import { type Held, holds, type Verdict } from "../../sim/model/result.js";
import type { Scenario } from "../../sim/model/scenario.js";
import { bytesText } from "../../sim/model/words.js";
import { hasFloor, isSizeVerdict, type SizeVerdict } from "../figures.js";
import { type Section, shortened, tableOf } from "./section.js";
import { momentText, whenText } from "./time.js";
import { placeName, scopeText } from "./verdicts.js";

const heldLabels: Record<keyof Held, string> = {
  live: "live records",
  activeSegment: "superseded, in the active segment",
  minLag: "superseded, within the minimum lag",
  dirtyRatio: "superseded, below the dirty ratio",
  waitingForPass: "superseded, waiting for a pass",
  noKeyedRule: "superseded, but not compacted",
  tombstones: "tombstones",
  overhead: "batch headers and markers",
  pending: "on the disk, but not in the log",
  indexes: "indexes",
  other: "left out of the scenario",
};

export function causeSections(scenario: Scenario, verdict: Verdict, most: number, withBytes = true): Section[] {
  const why = shortened(
    { ...whyHeading(scenario, verdict), points: verdict.causes.map(({ message }) => message) },
    most,
  );
  if (!isSizeVerdict(verdict)) return why;
  const held = withBytes ? shortened(heldSection(scenario, verdict), Infinity) : [];
  return [...why, ...held, ...(scenario.streams.length > 1 ? shortened(fillersSection(verdict), most) : [])];
}

function whyHeading({ start }: Scenario, verdict: Verdict): Section {
  const { target, status, size, worst, worstAtMs } = verdict;
  if (holds(verdict)) return { title: `What counts against ${target.name}` };
  const title = `Why ${target.name} ${status === "relapses" ? "fails" : `is ${status}`}`;
  return { title, scope: size && `at its worst: ${bytesText(worst)} ${whenText(start, worstAtMs)}` };
}

function heldSection(scenario: Scenario, verdict: SizeVerdict): Section {
  const { size, worst, worstAtMs } = verdict;
  const buckets = (Object.keys(heldLabels) as (keyof Held)[]).filter((bucket) => size.held[bucket] >= 1);
  return {
    title: "Where the bytes are",
    scope: `${placeOfWorst(verdict)}; ${bytesText(worst)} at the worst moment, ${momentText(scenario.start, worstAtMs)}`,
    table: tableOf(buckets, {
      "held as": (bucket) => heldLabels[bucket],
      size: (bucket) => bytesText(size.held[bucket]),
      share: (bucket) => ({ share: size.held[bucket] / worst }),
    }),
    footnote: hasFloor(verdict)
      ? `The floor, the least that compaction could leave, is ${bytesText(size.floorBytes)} (${scopeText(verdict)}).`
      : undefined,
  };
}

function fillersSection(verdict: SizeVerdict): Section {
  const { fillers, where } = verdict.size;
  return {
    title: `What fills ${where ? placeName(where) : "the cluster"}`,
    scope: where ? `the replicas ${where.dir === undefined ? "on this broker" : "in this directory"}` : "all replicas",
    table: tableOf(fillers, {
      stream: ({ stream }) => stream,
      "at the\nworst moment": ({ bytes }) => bytesText(bytes),
      "growth\na day": ({ growthBytesPerDay: growth }) => `${growth >= 1 ? "+" : ""}${bytesText(growth)}`,
      "halving its\nretention frees": ({ halvingFreesBytes: bytes }) =>
        bytes === null ? "no retention" : bytesText(bytes),
    }),
  };
}

function placeOfWorst(verdict: SizeVerdict): string {
  const { where } = verdict.size;
  if (!where) return scopeText(verdict);
  return `${where.partition === undefined ? "" : "one replica of "}${placeName(where)}`;
}
