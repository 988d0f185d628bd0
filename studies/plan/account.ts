/** What a search found, as the rows and the reasons of a plan. */

import { greatest, sort, sum } from "d3-array";
import { isRange } from "../../scenarios/format/ranges.js";
import type { Edit } from "../../scenarios/format/resolve.js";
import type { ChangeFields } from "../../scenarios/format/schema.js";
import { isInternalTopic } from "../../scenarios/platforms/internal-topics.js";
import { needsRestart } from "../../scenarios/platforms/kafka-tools.js";
import { applyCommand } from "../../scenarios/platforms/rules.js";
import { listText } from "../../scenarios/values/errors.js";
import { holds, type Verdict } from "../../sim/model/result.js";
import { covers, localBounds, settingsAt } from "../../sim/model/scenario.js";
import { commandConfig, type Plan, settingsToday } from "../planned.js";
import { remedyTexts } from "../remedies.js";
import type { Obstacle, PlanStudy } from "../results.js";
import { isBound } from "../search/bounds.js";
import { changeOf, changesTo, moveOf } from "../search/changes.js";
import type { Move } from "../search/choice.js";
import type { Found } from "../search/search.js";
import { crowded, isPastHelp, type Limit, type Trial } from "../search/trials.js";

const LARGEST = 4;
/** Bounds are round values, so the lowest that meets a target on replay may be this many times above it. */
const NEXT_ROUND = 1.1;

/** `own` has all of the user's planned changes, and `edit` what is left of them beside the plan's. */
export function accountOf(own: Plan, found: Found, { changes = [] }: Edit) {
  const {
    moves: [move],
    mends,
  } = found.trial.choice;
  const planned = plannedOf(found.plan, changes);
  const textsOf = (steps: PlanStudy["planned"]) => steps.map(({ text }) => text).join();
  return {
    ...rowsOf(found),
    copying: move && { atMs: move.atMs, bytesPerSecond: move.bytesPerSecond },
    mends,
    planned,
    dropsPlanned: textsOf(planned) !== textsOf(plannedOf(own, own.typed.fields.changes)),
  };
}

/** The disk that is fullest for its limit or, where no target on a disk fails, whatever else is. */
function fullestOf(trial: Trial): Limit | undefined {
  const sizes = crowded(trial).filter(({ target }) => trial.scenario.targets[target].kind === "size");
  const disks = sizes.filter(({ where }) => where);
  return greatest(disks.length > 0 ? disks : sizes, ({ load, limit }) => load / limit);
}

/** Those that free most come first. What a stream's settings free together stands with the first of them. */
function rowsOf({ plan, start, trial }: Found): Pick<PlanStudy, "changes" | "moves" | "fullest"> {
  const { turns, moves } = trial.choice;
  const before = fullestOf(start);
  const after = before && trial.limitsOf(before.target).find(({ name }) => name === before.name);
  const { brokers } = plan.scenario.cluster;
  const isThere = ({ broker, disk }: Move["from"]) =>
    brokers[broker].id === before?.where?.broker &&
    brokers[broker].disks[disk].dir === (before.where.dir ?? brokers[broker].disks[disk].dir);
  const movedOff = ({ from, to, bytes }: Move) => bytes * (Number(isThere(from)) - Number(isThere(to)));
  const freedOf = (stream: number) =>
    (before?.streams.get(stream)?.bytes ?? 0) -
    (after?.streams.get(stream)?.bytes ?? 0) -
    sum(moves, (move) => (move.stream === stream ? movedOff(move) : 0));
  const turned = new Set(turns.map(({ stream }) => stream));
  const others = [...(before?.streams.keys() ?? [])].filter((stream) => !turned.has(stream));
  const freedBy = new Map(
    [...turned].map((stream) => [stream, Math.max(0, sum(stream === undefined ? others : [stream], freedOf))]),
  );

  const ordered = sort(
    turns,
    ({ stream }) => -(freedBy.get(stream) ?? 0),
    ({ stream = -1 }) => stream,
    (turn) => !isBound(turn.setting.knob),
  );
  return {
    fullest: before?.where,
    changes: ordered.map((turn, at) => ({
      ...changeOf(plan, turn),
      needsRestart: needsRestart(turn.setting),
      freedBytes:
        !before || (at > 0 && ordered[at - 1].stream === turn.stream)
          ? null
          : Math.round(freedBy.get(turn.stream) ?? 0),
    })),
    moves: moves.map((move) => ({
      ...moveOf(plan, move),
      bytes: Math.round(move.bytes),
      freedBytes: Math.round(movedOff(move)),
    })),
  };
}

/** What is left of the scenario's own planned changes, with the command for each stream's settings. */
function plannedOf(plan: Plan, left: ChangeFields[]): PlanStudy["planned"] {
  const { platform, scenario } = plan;
  return plan.changes.flatMap((change) => {
    const { stream, fields } = change;
    const { config = [] } = left.find(({ origin }) => origin === fields.origin) ?? {};
    const planned = change.planned.filter(({ entry }) => config.includes(entry));
    const name = stream === undefined ? "the brokers" : scenario.streams[stream].name;
    const settings = commandConfig({ planned });
    const changes = changesTo(plan, stream, settings);
    const isPlain = stream !== undefined && changes.length === planned.length;
    const command = isPlain ? applyCommand(platform, name, [settings], settingsToday(plan, stream)) : null;
    const texts = planned.map(({ entry: [setting, written] }) =>
      written === null
        ? `remove ${setting}`
        : `set ${setting}=${isRange(written) ? `${written.low} to ${written.high}` : written}`,
    );
    const others = fields.at < 0 ? [] : remedyTexts(fields, name);
    return [
      ...(planned.length > 0
        ? [{ atMs: fields.at, text: `${listText(texts, "and")} on ${name}`, changes, command }]
        : []),
      ...others.map((text) => ({ atMs: fields.at, text, changes: [], command: null })),
    ];
  });
}

/** The margin is counted only where it is what does not fit, so that the figure compares with that of a run. */
const shownBytes = ({ peak, load, limit }: Limit) => (peak > limit ? peak : load);

/** What the nearest try leaves in the place that is furthest from fitting. */
export function obstacleOf({ plan, trial, goal }: Found): Omit<Obstacle, "ifAllowed"> {
  const { verdicts, scenario, failing } = trial;
  const past = failing.find((target) => isPastHelp(verdicts[target], goal));
  if (past !== undefined) return { verdict: verdicts[past], streams: [] };
  const fullest = fullestOf(trial);
  const verdict = verdicts[fullest?.target ?? failing.find((target) => !holds(verdicts[target])) ?? failing[0] ?? 0];
  const whyOf = (stream: number): Obstacle["streams"][number]["why"] => {
    const settings = settingsAt(scenario, stream, Infinity);
    const { boundMs, ceiling } = localBounds(settings);
    if (isInternalTopic(scenario.streams[stream].name)) return "internal";
    if (!plan.streams.includes(stream)) return "kept";
    return Math.min(boundMs, ceiling) < Infinity ? "bounded" : settings.keyed ? "compacted" : "unbounded";
  };
  const largest = sort(fullest?.streams ?? [], ([, { bytes }]) => -bytes).filter(
    ([, { bytes }]) => bytes > (fullest?.load ?? 0) / 20,
  );
  const stopsCut = ({ target, worst, limit }: Verdict) =>
    target.kind === "replay" &&
    worst <= NEXT_ROUND * limit &&
    largest.some(([stream]) => covers(target, stream) && whyOf(stream) === "bounded");
  return {
    verdict,
    conflicts: verdicts.filter(stopsCut).map(({ target }) => target.name),
    place: fullest && { where: fullest.where, bytes: shownBytes(fullest), limitBytes: fullest.limit },
    streams: largest
      .slice(0, LARGEST)
      .map(([stream, { bytes }]) => ({ name: scenario.streams[stream].name, bytes, why: whyOf(stream) })),
  };
}
