/** A plan in words. */

import { least, sum } from "d3-array";
import { countedText, fewOf, listText } from "../../scenarios/values/errors.js";
import { typedRate } from "../../scenarios/values/units.js";
import { holds, type Verdict } from "../../sim/model/result.js";
import { bytesText, figureText } from "../../sim/model/words.js";
import { FAR_MS } from "../../studies/harm.js";
import { blocksText, harmText } from "../../studies/harm-words.js";
import type { Obstacle, PlanStudy, SettingChange } from "../../studies/results.js";
import { pairText } from "../../studies/search/changes.js";
import { mendingStep, mendingText } from "../../studies/search/mends.js";
import { namesText } from "./rules.js";
import { capitalised, type Section, shortened, tableOf } from "./section.js";
import { whenText } from "./time.js";
import { placeName } from "./verdicts.js";

const HELD_WHY: Record<Obstacle["streams"][number]["why"], string> = {
  internal: "Kafka's own, never given a retention",
  kept: "left alone by --keep",
  compacted: "compacted",
  unbounded: "kept for ever",
  bounded: "cut as far as its readers, its keys, the targets and the platform allow",
};

type Shown = Pick<SettingChange, "stream" | "setting" | "fromText" | "toText">;

const CHANGE_COLUMNS: Record<string, (row: Shown) => string> = {
  stream: ({ stream }) => stream ?? "(brokers)",
  setting: ({ setting }) => setting,
  now: ({ fromText }) => fromText,
  proposed: ({ toText }) => toText,
};

const isOverAtFirst = ({ firstBreachMs }: Verdict) => firstBreachMs === 0;

export function planHeadline(plan: PlanStudy): string {
  const { obstacle, changes, moves, mends = [], planned, dropsPlanned, result, onceActed = [] } = plan;
  if (obstacle) return `No plan meets every target: ${obstacleText(plan, obstacle)}.`;
  const statuses = [...result.verdicts, ...onceActed].map(({ status }) => status);
  const isFarOff = !onceActed.every(holds);
  const once = result.verdicts.some(isOverAtFirst) ? ", except that a disk is full at the start" : "";
  const goal = `every target${isFarOff ? " for now" : ""}${once}${statuses.includes("uncertain") ? ", though that is in doubt" : ""}`;
  const steps = [
    ...(changes.length > 0 ? [`changing ${countedText(changes.length, "setting")}`] : []),
    ...(moves.length > 0
      ? [`moving ${countedText(moves.length, "replica")} (${bytesText(sum(moves, ({ bytes }) => bytes))})`]
      : []),
    ...fewOf(mends.map(mendingText), "more like that"),
  ];
  if (steps.length > 0) return `${capitalised(listText(steps, "and"))} meets ${goal}.`;
  if (dropsPlanned) return `Leaving out ${planned.length > 0 ? "part of " : ""}what the scenario plans meets ${goal}.`;
  return `Nothing needs to change: ${planned.length > 0 ? "the scenario's own plan meets" : "today's settings meet"} ${goal}.`;
}

function obstacleText({ result }: PlanStudy, { verdict, place }: Obstacle): string {
  const { target, worst, limit } = verdict;
  if (!place && verdict.size && verdict.firstBreachMs === 0)
    return `${verdict.size.where ? placeName(verdict.size.where) : "it"} is over the limit of ${target.name} at time zero, before any change can act. Give that target a deadline, or leave it out`;
  if (!place)
    return `${target.name} comes to ${figureText(target, worst)}, against ${figureText(target, limit)}, and plan has no change that mends it`;
  const stream = target.stream === undefined ? "the cluster" : result.streams[target.stream].name;
  const subject = place.where ? placeName(place.where) : stream;
  return `${subject} cannot fit the target ${target.name}. The nearest try leaves ${bytesText(place.bytes)} there, against ${bytesText(place.limitBytes)}`;
}

/** A row for each change, as the table and plan.csv have them. */
export function planRows({ changes, moves, result }: PlanStudy) {
  const harms = new Map(result.harm?.map((harm) => [harm.stream, harmText(harm, result.scenario)]));
  const seatName = (broker: number, dir?: string) => placeName({ broker, dir });
  return [
    ...changes.map((change, at) => {
      const isFirst = changes[at - 1]?.stream !== change.stream;
      return { ...change, harm: isFirst ? (harms.get(change.stream ?? "") ?? "none") : "" };
    }),
    ...moves.map(({ stream, partition, from, to, fromDir, toDir, freedBytes }) => ({
      stream,
      setting: `partition ${partition}`,
      from,
      to,
      fromText: seatName(from, fromDir),
      toText: seatName(to, toDir),
      freedBytes,
      harm: "none",
    })),
  ];
}

export function planSections(plan: PlanStudy, most: number): Section[] {
  const rows = planRows(plan);
  const table = tableOf(
    rows,
    {
      ...CHANGE_COLUMNS,
      [plan.fullest ? `frees on\n${placeName(plan.fullest)}` : "frees"]:
        rows.some(({ freedBytes }) => freedBytes !== null) &&
        (({ freedBytes }) => (freedBytes === null ? "" : bytesText(freedBytes))),
      harm: ({ harm }) =>
        harm
          .replace("replay window ", "")
          .replace(/;.* miss.*/, "; a reader misses records")
          .replace(/; loses .*/, "; loses keys"),
    },
    2,
  );
  return shortened({ title: "Changes", table }, most, "plan.csv");
}

/** What goes with the headline, under headings. */
export function planNoteSections(plan: PlanStudy): Section[] {
  return [
    ...shortened(
      { title: plan.obstacle ? "What stands in the way" : "What goes with it", points: stepNotes(plan) },
      Infinity,
    ),
    ...shortened({ title: "The disk that it would take", points: diskNotes(plan) }, Infinity),
  ];
}

export function planNotes(plan: PlanStudy): string[] {
  return [...stepNotes(plan), ...diskNotes(plan)];
}

function diskNotes({ diskInstead: { bytes, unhelped }, today }: PlanStudy): string[] {
  // On a hosted service nobody chooses a broker's disk.
  if (today.fields.cluster?.brokers === undefined && today.scenario.cluster.platform !== "kafka") return [];
  const disk = `With no change at all, a disk of ${bytesText(bytes)} on each broker would`;
  return [
    unhelped.length > 0
      ? `${disk} hold the data, but no size of disk meets the target ${listText(unhelped, "or")}.`
      : `${disk} do.`,
  ];
}

function stepNotes(plan: PlanStudy): string[] {
  const {
    obstacle,
    copying,
    fasterThrottle,
    fasterPlannedMoves,
    restorableMs,
    moves,
    dropsPlanned,
    planned,
    today,
    result,
  } = plan;
  const assumed = today.fields.streams.filter(
    ({ name, placement }) => !placement && moves.some(({ stream }) => stream === name),
  );

  const inScript = planned.filter((step) => isInScript(plan, step)).map(({ text }) => text);
  const keepsOwn = !hasSteps(plan) && !obstacle && !dropsPlanned && (result.harm ?? []).length > 0;
  return [
    ...(obstacle
      ? obstacleNotes(obstacle)
      : [...[...restartSteps(plan), ...byHandSteps(plan)].map((step) => `By hand: ${step}`), ...againNotes(plan)]),
    ...(dropsPlanned
      ? ["Do not make the scenario's planned changes as written: scenario.yaml has what is left of them."]
      : []),
    ...(copying
      ? [`Replicas are copied at ${bytesText(copying.bytesPerSecond)}/s into each broker (--throttle).`]
      : []),
    ...(fasterThrottle
      ? [
          `Moving replicas would do with no history cut, if the brokers can copy faster: plan again with --throttle ${typedRate(fasterThrottle, "bytes")}.`,
        ]
      : []),
    ...(fasterPlannedMoves
      ? [
          `The scenario's own moves would do with no history cut, if the brokers can copy faster: give them ${fasterPlannedMoves} times their throttle.`,
        ]
      : []),
    ...(restorableMs && !obstacle
      ? [
          `The cut is needed only for a while: ${whenText(result.scenario.start, restorableMs)}, today's retention can be put back.`,
        ]
      : []),
    ...(assumed.length > 0
      ? [
          `The scenario does not say where the replicas of ${namesText(assumed.map(({ name }) => name))} are. State or import their placement before you move them.`,
        ]
      : []),
    ...(inScript.length > 0 ? [`As the scenario plans, apply.sh will also ${listText(inScript, "and")}.`] : []),
    ...(keepsOwn ? ["Less harm may do. To find out, plan again without the scenario's own planned settings."] : []),
  ];
}

function obstacleNotes({ verdict, streams, conflicts = [], ifAllowed }: Obstacle): string[] {
  const held = streams.map(({ name, bytes, why }) => `${name} ${bytesText(bytes)} (${HELD_WHY[why]})`);

  const [finding] = [...verdict.doubts, ...verdict.causes];
  return [
    ...(held.length > 0 ? [`What is left there: ${held.join("; ")}.`] : []),
    ...conflicts.map((name) => `${verdict.target.name} conflicts with ${name}, which allows no shorter replay window.`),
    ...(finding ? [finding.message] : []),
    ...(ifAllowed ? [`What would work: ${ifAllowed.changes}. But it ${blocksText(ifAllowed.blocks)}`] : []),
  ];
}

export const hasSteps = ({ changes, moves }: PlanStudy) => changes.length + moves.length > 0;

/** A plan that changes nothing has a script that does nothing. */
export function isInScript(plan: PlanStudy, { atMs, command }: PlanStudy["planned"][number]): boolean {
  return atMs === 0 && command !== null && hasSteps(plan);
}

export const restartText = (edit: string) => `${edit} each broker's properties, and restart the brokers one at a time.`;

export function restartSteps({ changes }: PlanStudy): string[] {
  return changes.filter(({ needsRestart }) => needsRestart).map((change) => restartText(`set ${pairText(change)} in`));
}

/** What else the plan counts on, and apply.sh does not do. */
export function byHandSteps(plan: PlanStudy): string[] {
  const { mends = [], copying, planned, changes, result } = plan;
  const when = (ms: number) => (ms === 0 ? "now" : whenText(result.scenario.start, ms));
  const keyMap = changes.find(({ setting }) => setting === "log.cleaner.dedupe.buffer.size");
  return [
    ...mends.map(mendingStep),
    ...(copying?.atMs
      ? [
          `run apply.sh again ${when(copying.atMs)}, once the new broker has joined. Until then it makes the settings, and its moves are refused.`,
        ]
      : []),
    ...(keyMap ? [`check that each broker's heap has room for a key map of ${keyMap.toText}.`] : []),
    ...planned
      .filter((step) => !isInScript(plan, step))
      .map(({ atMs, text }) => `${when(atMs)}, as the scenario plans, ${text}.`),
  ];
}

function againNotes({ result: { scenario }, onceActed = [] }: PlanStudy): string[] {
  const breaches = onceActed.flatMap(({ target, status, firstBreachMs, later }) => {
    const atMs = (status === "uncertain" ? null : firstBreachMs) ?? later?.atMs;
    return atMs === undefined ? [] : { name: target.name, atMs };
  });
  const first = least(breaches, ({ atMs }) => atMs);
  if (!first) return [];
  const when = (ms: number) => whenText(scenario.start, ms);
  return [
    `${first.name} fails ${when(first.atMs)}. No history is given up for that now: plan again ${when(Math.max(first.atMs / 2, first.atMs - FAR_MS))}.`,
  ];
}

/** Each stream before and after. */
export function settingSections(changes: SettingChange[], most: number): Section[] {
  return shortened({ title: "Changes", table: tableOf(changes, CHANGE_COLUMNS, 2) }, most);
}
