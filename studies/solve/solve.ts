import { sum } from "d3-array";
import type { Draft } from "../../scenarios/format/draft.js";
import { USUAL_THROTTLE_BYTES_PER_SECOND } from "../../scenarios/format/moves.js";
import { TypedScenario } from "../../scenarios/format/resolve.js";
import type { Setting } from "../../scenarios/platforms/platform.js";
import { InputError, located, quoted, suggestion } from "../../scenarios/values/errors.js";
import { parseTime } from "../../scenarios/values/times.js";
import { holds } from "../../sim/model/result.js";
import { durationText } from "../../sim/model/words.js";
import { weighing } from "../../sim/simulate.js";
import type { Simulation } from "../../sim/simulation.js";
import { type Allowances, blocksOf, checkAllowances } from "../allowances.js";
import { harmOf } from "../harm.js";
import { bareHost, type ParallelOptions } from "../host.js";
import { inParts, simulateInParts } from "../in-parts.js";
import { type Plan, planOf, refuseInternal, resolved, streamNames, withoutPlanned } from "../planned.js";
import type { RunStudy, Solution } from "../results.js";
import { isBound } from "../search/bounds.js";
import { changesTo } from "../search/changes.js";
import { trialCounter } from "../search/search.js";
import { meetsEveryTarget, wantsLess } from "../targets.js";
import { sourceOf } from "../written.js";
import { DISK, diskLever, LARGEST_DISK_BYTES, withDisk } from "./disk.js";
import { type Answer, answerSentences, failureSentences, TODAY_WILL_DO } from "./explain.js";
import { type Lever, searchAlong } from "./lever.js";
import { MOMENT, momentLever } from "./moment.js";
import { settingNamed } from "./naming.js";
import { commandFor, type Proposal } from "./proposal.js";
import { settingLever } from "./settings.js";
import { sharedBound } from "./shared-bound.js";
import { whatWouldWork } from "./way-out.js";

const NO_BROKER_TO_SIZE = `every broker states its own disk, so ${DISK} changes nothing; leave out the sizes that are to be found`;

export interface SolveOptions extends Pick<ParallelOptions, "onProgress">, Allowances {
  /** A setting in the platform's own name, `diskPerBroker`, or `at` for the latest moment of the planned change. */
  for: string;
  /** The streams that get the setting. Default: the one that the targets name. */
  streams?: string[];
  /** When the setting is applied, as a duration or a date. Default: time zero. */
  at?: string;
  /** With `for: "at"`: a rule such as `age=3d`, to take the place of the planned change. */
  rule?: string;
}

/** Finds the most generous round value that meets every target. */
export async function solve(draft: Draft, options: SolveOptions, host = bareHost): Promise<Solution> {
  const isDisk = [DISK, `cluster.${DISK}`].includes(options.for);
  const typed = new TypedScenario(draft, { ...host, guardsSize: isDisk });
  const plan = planOf(typed, options.streams, isDisk ? withDisk(typed, LARGEST_DISK_BYTES) : {});
  checkAllowances(plan.scenario, options);
  const atMs = located({ field: "--at" }, () => momentOf(plan, options.at));
  const setting = isDisk ? undefined : settingOf(plan, options);
  const lever = isDisk
    ? diskLever(plan)
    : setting
      ? settingLever(plan, setting, { atMs })
      : momentLever(plan, options.rule);
  if (!lever) throw new InputError({ field: "--for", message: NO_BROKER_TO_SIZE });
  refuseUnused(lever, options);

  const { allowKeyLoss, allowReaderLoss } = options;
  const onTrial = trialCounter(options.onProgress);
  const means = {
    allowKeyLoss,
    allowReaderLoss,
    throttle: USUAL_THROTTLE_BYTES_PER_SECOND,
    untilMs: Infinity,
    onTrial,
  };
  const doing = <Result>(steps: Simulation<Result>) => inParts(steps, {}, host);
  const resultOf = async ({ edit }: Proposal): Promise<RunStudy> => {
    const scenario = resolved(plan, edit);
    const source = sourceOf(typed, { ...plan.base, ...edit }, host.readFile);
    return { ...(await simulateInParts(scenario, {}, host)), harm: harmOf(scenario, plan.scenario), source };
  };
  const solution = ({ value, streams, proposal, sentences }: Answer, result: RunStudy, solved = true): Solution => {
    const steps = solved ? proposal.steps : [];
    // Nothing more is given up for a doubt that no value removes, or for what a guess could be at its worse end.
    const doubts = solved ? result.verdicts.flatMap((verdict) => verdict.doubts) : [];
    return {
      setting: lever.name,
      streams: streamNames({ ...plan, streams }),
      value: solved ? lever.spell(value).value : null,
      valueText: solved ? lever.spell(value).text : null,
      settings: Object.assign({}, ...steps.map(({ config }) => config)),
      changes: steps
        .flatMap(({ stream, config }) => changesTo(plan, stream, config))
        .filter(({ from, to }) => from !== to),
      atMs: proposal.atMs,
      command: steps.length > 0 ? commandFor(plan, proposal) : null,
      explanation: [...sentences, ...doubts.map(({ message }) => `It is not certain. ${message}`)],
      lostKeys: sum(result.harm ?? [], ({ lostKeys }) => lostKeys),
      result,
    };
  };

  if (plan.streams.length > 1 && setting && isBound(setting.knob)) {
    const answer = await doing(sharedBound(plan, setting, setting.knob, { ...means, atMs }));
    if (answer) return solution(answer, await resultOf(answer.proposal));
  }
  const best = await doing(searchAlong(plan, lever, onTrial));
  const proposal = best.trial.proposal.trimmed?.() ?? best.trial.proposal;
  const result = await resultOf(proposal);
  const meets = best.found && result.verdicts.every(holds);
  const blocks = meets && !isDisk ? blocksOf(result.harm ?? [], options) : [];
  const solved = meets && blocks.length === 0;
  const today = solved && setting && (await doing(weighing(withoutPlanned(plan, plan.streams).scenario)));
  const sentences = solved
    ? [...(today && meetsEveryTarget(today) ? [TODAY_WILL_DO] : []), ...answerSentences(plan, best, result)]
    : [...failureSentences(best, blocks), await doing(whatWouldWork(plan, best, blocks.length > 0, means))];
  return solution(
    { value: best.trial.value, streams: isDisk ? [] : plan.streams, proposal, sentences },
    result,
    solved,
  );
}

function momentOf({ scenario }: Plan, at: string | undefined): number {
  const atMs = at === undefined ? 0 : parseTime(at, scenario.start);
  if (atMs >= 0 && atMs <= scenario.durationMs) return atMs;
  throw new InputError(`${quoted(at)} is outside the run; give a time from 0 to ${durationText(scenario.durationMs)}`);
}

/** Nothing if it is the moment that is solved for. */
function settingOf(plan: Plan, { for: name, rule, streams = [] }: SolveOptions): Setting | undefined {
  const setting = name === MOMENT ? undefined : located({ field: "--for" }, () => settingNamed(plan, name));
  if (!plan.scenario.targets.some(wantsLess)) {
    const message =
      "there is nothing to solve for; add a target with under or eraseWithin, or state cluster.diskPerBroker";
    throw new InputError({ file: plan.typed.draft.file, field: "targets", message });
  }
  if (plan.streams.length > 1 && streams.length === 0 && (setting || rule !== undefined)) {
    throw new InputError({
      field: "--stream",
      message: `say which stream is to change; ${suggestion("", streamNames(plan))}`,
    });
  }
  if (setting && isBound(setting.knob)) refuseInternal(plan);
  return setting;
}

function refuseUnused({ name }: Lever, { at, rule, streams = [] }: SolveOptions): void {
  const unused = [
    at !== undefined && [DISK, MOMENT].includes(name) && "--at",
    rule !== undefined && name !== MOMENT && "--rule",
    streams.length > 0 && name === DISK && "--stream",
  ].filter((option) => option !== false);
  if (unused.length > 0)
    throw new InputError(
      unused.map((field) => ({ field, message: `this has no meaning with --for ${name}; leave it out` })),
    );
}
