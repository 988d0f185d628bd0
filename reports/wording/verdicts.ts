/** A verdict in words, the same in the terminal and on the page. */

import { groups } from "d3-array";
import { listText } from "../../scenarios/values/errors.js";
import type { Outcome, Verdict, Where } from "../../sim/model/result.js";
import type { Scenario } from "../../sim/model/scenario.js";
import { bytesText, durationText, keysText } from "../../sim/model/words.js";
import { isSizeVerdict, type SizeVerdict, tabledVerdict, worstFirst } from "../figures.js";
import { momentText, whenText } from "./time.js";

const NO_TARGET = "There is no target to judge: add one under targets, or state cluster.diskPerBroker.";

const OTHERS_LISTED = 4;

export function scopeText({ target: { scope }, size }: SizeVerdict): string {
  if (scope === "broker") return size.where?.dir === undefined ? "one broker" : "one directory";
  return scope === "partition" ? "one replica of one partition" : "all replicas";
}

/** `broker 2`, `broker 2:/mnt/b` or `partition 0 of orders, on broker 2`. */
export function placeName({ broker, dir, stream, partition }: Partial<Where>): string {
  if (broker === undefined) return stream ?? "the cluster";
  const disk = `broker ${broker}${dir === undefined ? "" : `:${dir}`}`;
  return partition === undefined ? disk : `partition ${partition} of ${stream}, on ${disk}`;
}

/** The status for a person. In files every later failure `relapses`, but only what was over its limit before can. */
export function statusLabel({ target, status, size, worst, limit }: Verdict): string {
  if (status !== "relapses") return status;
  if (target.kind !== "size" || !size) return "fails";
  if (target.shareOfDisk === 1) return "fills";
  return size.peakBytes > Math.max(worst, limit) ? status : "goes over";
}

/** The worst few, and a word on the rest or on there being none. */
export function shownVerdicts(verdicts: Verdict[], most: number): { shown: Verdict[]; footnote?: string } {
  const ordered = worstFirst(verdicts);
  if (ordered.length <= most) return { shown: ordered, footnote: ordered.length === 0 ? NO_TARGET : undefined };
  const unmet = ordered.slice(most).filter(({ status }) => status !== "met").length;
  const footnote = `${ordered.length - most} more in targets.csv: ${unmet === 0 ? "all met" : `${unmet} not met`}.`;
  return { shown: ordered.slice(0, most), footnote };
}

/** What a size target measures, such as `orders (disk, all replicas)`. Without a target, reports show the cluster. */
export function measureText(scenario: Scenario, verdict: SizeVerdict | undefined): string {
  if (!verdict) return "the cluster (disk, all replicas)";
  return `${subjectText(scenario, verdict)} (${verdict.target.measure}, ${scopeText(verdict)})`;
}

/** The same for the rows of a table, each of which may be about another place. */
export function comparedMeasureText(runs: Outcome[]): string {
  const texts = new Set(runs.map((run) => measureText(run.scenario, tabledVerdict(run))));
  const [first] = texts;
  return texts.size === 1 ? first : "the first place to go over its limit (or else the fullest)";
}

export function verdictSentence(scenario: Scenario, verdict: Verdict): string {
  const doubts = verdict.doubts.map(({ message }) => message);
  return [outcomeSentence(scenario, verdict), ...doubts, ...laterSentences(scenario, verdict), ...verdict.notes].join(
    " ",
  );
}

function laterSentences({ start, durationMs }: Scenario, { later, firstBreachMs }: Verdict): string[] {
  if ((firstBreachMs ?? 0) > durationMs)
    return [`That is after the ${durationText(durationMs)} of the run, where the charts end.`];
  if (!later) return [];
  const where = later.where ? ` on ${placeName(later.where)}` : "";
  return [
    `It fails later${where}, ${whenText(start, later.atMs)}.`,
    ...later.causes.slice(0, 1).map(({ message }) => message),
  ];
}

const untilText = ({ start }: Scenario, { target }: Verdict) =>
  `until ${momentText(start, target.untilMs)}${start || target.untilMs === 0 ? "" : " from the start"}`;

function outcomeSentence(scenario: Scenario, verdict: Verdict): string {
  const { target, limit, worst, firstBreachMs } = verdict;
  if (isSizeVerdict(verdict))
    return `${measureText(scenario, verdict)} ${sizeCourse(scenario, verdict)}.${othersText(scenario, verdict)}`;
  const stream = target.stream === undefined ? undefined : scenario.streams[target.stream].name;
  const where = stream === undefined ? "" : ` in ${stream}`;
  const breach =
    firstBreachMs === null
      ? ` That holds ${untilText(scenario, verdict)}.`
      : ` It first fails ${whenText(scenario.start, firstBreachMs)}.`;
  switch (target.kind) {
    case "replay":
      return `the replay window${where} (worst partition) is ${durationText(worst)} at its shortest, and must be at least ${durationText(limit)}.${breach}`;
    case "keep-keys":
      return worst < 1
        ? `every live key${where} keeps its latest value ${untilText(scenario, verdict)}.`
        : `${keysText(worst)}${where} would be left without a value.${breach}`;
    default:
      return `a superseded or deleted value${where} stays readable for up to ${durationText(worst)}, against a limit of ${durationText(limit)}.${breach}`;
  }
}

/** A place that goes over is named, since the first to do so need not be the fullest. */
function subjectText({ streams, cluster }: Scenario, { target, size: { where, over } }: SizeVerdict): string {
  const name = target.stream === undefined ? undefined : streams[target.stream].name;
  if (where && over.length > 0) return placeName(where);
  if (target.scope === "partition") return `the largest partition${name === undefined ? "" : ` of ${name}`}`;
  if (target.scope !== "broker") return name ?? "the cluster";
  // A broker's size is that of all its streams, even if the target names one.
  const broker = target.broker === undefined ? undefined : `broker ${cluster.brokers[target.broker].id}`;
  if (where?.dir === undefined) return broker ?? "the fullest broker";
  return `the fullest disk${broker ? ` of ${broker}` : ""}`;
}

/** Which one the fullest or the largest turned out to be. */
function whereText({ target, size: { where, over } }: SizeVerdict): string {
  if (!where || over.length > 0 || (target.broker !== undefined && where.dir === undefined)) return "";
  return where.partition === undefined
    ? ` on ${placeName(where)}`
    : ` in partition ${where.partition} of ${where.stream}`;
}

function othersText({ start }: Scenario, { status, size }: SizeVerdict): string {
  const others = size.over.slice(1);
  if (others.length === 0) return "";
  const listed = groups(others.slice(0, OTHERS_LISTED), ({ atMs }) => whenText(start, atMs)).map(
    ([when, places]) => `${listText(places.map(placeName), "and")} ${when}`,
  );
  const more = others.length > OTHERS_LISTED ? `; and ${others.length - OTHERS_LISTED} more in summary.json` : "";
  return ` ${status === "uncertain" ? "Also perhaps" : "Also"} over the limit: ${listed.join("; ")}${more}.`;
}

/** The worst figure, with the time that it is the highest of. One from after the run is only where a longer one ended. */
function peakText({ start, durationMs }: Scenario, verdict: SizeVerdict): string {
  const { target, worst, worstAtMs } = verdict;
  const size = bytesText(worst) + whereText(verdict);
  const endMs = Math.min(target.untilMs, durationMs);
  if (worstAtMs > durationMs || endMs <= target.byMs) return `is ${size} ${whenText(start, worstAtMs)}`;
  const span = durationText(endMs - target.byMs);
  if (target.byMs > 0) return `peaks at ${size} in the ${span} after the deadline`;
  return `peaks at ${size} in the ${endMs < durationMs ? `first ${span}` : `${span} of the run`}`;
}

function sizeCourse(scenario: Scenario, verdict: SizeVerdict): string {
  const { start, durationMs } = scenario;
  const { target, status, limit, atDeadline, worst, withinFromMs, firstBreachMs } = verdict;
  const ofLimit = `the limit of ${bytesText(limit)}`;
  const deadline = target.byMs > 0 ? `the deadline, ${momentText(start, target.byMs)}` : "the start";
  const peak = peakText(scenario, verdict);
  if (worst <= limit) {
    const until = untilText(scenario, verdict);
    const span = target.byMs > 0 ? `from ${deadline}, ${until}` : until;
    const doubt = status === "met" ? "" : ", but that is in doubt";
    return `stays under ${ofLimit} ${span}, and ${peak}${doubt}`;
  }
  if (status === "uncertain") return `may reach ${bytesText(worst)}, over ${ofLimit}, or may stay under it`;
  if (atDeadline <= limit) {
    const then = target.byMs > 0 ? `is under ${ofLimit} at ${deadline}, but goes over it` : `goes over ${ofLimit}`;
    return `${then} ${whenText(start, firstBreachMs ?? verdict.worstAtMs)} and ${peak}`;
  }
  const over = `is ${bytesText(atDeadline)} at ${deadline}: ${bytesText(atDeadline - limit)} over ${ofLimit}`;
  // The status is that of all the places together.
  const alone = verdict.size.over.length < 2;
  if (status === "late" && withinFromMs !== null)
    return `${over}. ${alone ? "It gets" : "All get"} under${verdict.later ? "" : " for good"} ${whenText(start, withinFromMs)}, ${durationText(withinFromMs - target.byMs)} late`;
  const end = target.untilMs < durationMs ? momentText(start, target.untilMs) : "the end of the run";
  return `${over}. It ${peak}, and ${alone ? "is not" : "not all are"} under for good by ${end}`;
}
