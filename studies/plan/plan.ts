/** The least harmful changes, over all streams, that meet every target. */

import { type Draft, withValue, withValues } from "../../scenarios/format/draft.js";
import { USUAL_THROTTLE_BYTES_PER_SECOND } from "../../scenarios/format/moves.js";
import { isFields } from "../../scenarios/format/paths.js";
import { type Edit, TypedScenario } from "../../scenarios/format/resolve.js";
import type { OperatorFile } from "../../scenarios/import/read-facts.js";
import { InputError, located, quoted, reworded } from "../../scenarios/values/errors.js";
import { matching } from "../../scenarios/values/patterns.js";
import { parseSpeed } from "../../scenarios/values/units.js";
import { holds } from "../../sim/model/result.js";
import type { Simulation } from "../../sim/simulation.js";
import { type Allowances, checkAllowances } from "../allowances.js";
import { harmOf } from "../harm.js";
import { bareHost, type Host, type ParallelOptions, warmUpFor } from "../host.js";
import { inParts, simulateInParts } from "../in-parts.js";
import { freesSpace, inPlaceOfPlanned, type Plan, planOf, resolved } from "../planned.js";
import type { PlanStudy, RunStudy } from "../results.js";
import type { RunOptions } from "../run.js";
import { choiceText } from "../search/changes.js";
import { editOf } from "../search/choice.js";
import { withGrace } from "../search/grace.js";
import { ifAllowed } from "../search/if-allowed.js";
import { type Found, type SearchOptions, search, toTheHorizon, trialCounter } from "../search/search.js";
import { draftText, draftWith, sourceOf } from "../written.js";
import { accountOf, obstacleOf } from "./account.js";
import { diskInstead } from "./disk-instead.js";
import { fasterPlannedMoves, fasterThrottle, restorableMs } from "./sparing.js";

/** The share of the work that the search takes. The rest is the run that confirms it. */
const SEARCH_SHARE = 0.8;

export interface PlanOptions extends ParallelOptions, Allowances, Pick<RunOptions, "apply"> {
  /** A size, or a share such as `70%`, that every disk must be under from `by` on. */
  under?: string;
  /** A duration from time zero, or a date. */
  by?: string;
  /** Patterns of streams to leave alone. */
  keep?: string[];
  /** Moves no replica. */
  noMoves?: boolean;
  /** How fast replicas may be copied. Default `50MB/s`. */
  throttle?: string;
  /** Lets it bound a stream that is kept for ever today. */
  allowNewBounds?: boolean;
}

export async function plan(draft: Draft, options: PlanOptions = {}, host = bareHost): Promise<PlanStudy> {
  const { workers, onProgress } = options;
  warmUpFor(draft, host, workers);
  const applied = await withApplied(draft, options.apply ?? [], host);
  const own = planFor(applied.draft, options, host);
  const doing = <Result>(steps: Simulation<Result>) => inParts(steps, { workers }, host);
  const onTrial = trialCounter(onProgress && ((share) => onProgress(SEARCH_SHARE * share)));
  const means: SearchOptions = { ...options, throttle: throttleOf(options), relievesFullDisks: true, onTrial };
  const unplanned = inPlaceOfPlanned(own).changes?.filter((change) => !freesSpace(change));
  const near = await doing(search(own, means));
  const common = {
    fasterThrottle: await doing(fasterThrottle(near, means.throttle)),
    fasterPlannedMoves: await doing(fasterPlannedMoves(near)),
    restorableMs: await doing(restorableMs(near)),
    name: own.scenario.name,
    diskInstead: await doing(diskInstead(resolved(own, { changes: unplanned }))),
    today: { scenario: own.scenario, fields: own.typed.fields },
  };
  const runOf = async (typed: TypedScenario, edit: Edit = {}): Promise<RunStudy> => {
    const { scenario } = typed.resolved(edit);
    const onRun = onProgress && ((share: number) => onProgress(SEARCH_SHARE + (1 - SEARCH_SHARE) * share));
    const warnings = [...scenario.warnings, ...applied.warnings];
    const result = await simulateInParts({ ...scenario, warnings }, { workers, onProgress: onRun }, host);
    return { ...result, harm: harmOf(scenario, own.scenario), source: sourceOf(typed, edit, host.readFile) };
  };
  /** What is run is the file that is written, so that the two cannot differ. */
  const confirmed = async (found: Found) => {
    const edit = editOf(found.plan, found.trial.choice);
    const written = draftWith(own, edit);
    const result = await runOf(new TypedScenario(written, host));
    const scenarioText = draftText(written, "Written by streamfit plan: the scenario with the plan's changes.");
    const graced = withGrace(result.scenario, found.goal.grace);
    const { verdicts } = found.goal.grace.some(Boolean) ? await simulateInParts(graced, { workers }, host) : result;
    return { ...common, ...accountOf(own, found, edit), scenarioText, result, onceActed: verdicts };
  };

  const made = near.trial.works ? await confirmed(near) : undefined;
  if (made?.onceActed.every(holds)) return made;
  if (made?.onceActed.every((one) => holds(one) || (one.firstBreachMs ?? 0) > near.goal.untilMs)) {
    const far = await doing(toTheHorizon(near, own.scenario, means));
    return far === near ? made : confirmed(far);
  }
  const allowed = made ? undefined : await doing(ifAllowed(own, means));
  const wayOut = allowed && {
    changes: choiceText(allowed.found.plan, allowed.found.trial.choice),
    blocks: allowed.blocks,
  };
  const obstacle = { ...obstacleOf(near), ifAllowed: wayOut };
  return { ...common, obstacle, changes: [], moves: [], planned: [], result: await runOf(own.typed, own.base) };
}

/** What files of new settings alter becomes a planned change of the scenario's own. */
async function withApplied(draft: Draft, files: OperatorFile[], host: Host) {
  if (files.length === 0) return { draft, warnings: [] };
  const typed = new TypedScenario(draft, host);
  const { edit, unjudged } = await (await import("../gate/gate.js")).applyFiles(typed, files);
  const warnings = unjudged.map((message) => ({ code: "apply", message }));
  const { changes, cluster } = draftWith(planOf(typed), edit).data;
  return { draft: withValues(draft, { changes, cluster }), warnings };
}

/** The default duration depends on the settings, so it is fixed: choices are then judged alike, and share their runs. */
function planFor(draft: Draft, options: PlanOptions, host: Host): Plan {
  const { under, by, keep = [] } = options;
  if ((under === undefined) !== (by === undefined))
    throw new InputError({
      field: under ? "--by" : "--under",
      message: "--under and --by go together, as in --under 70% --by 4d",
    });
  const stated = Array.isArray(draft.data.targets) ? draft.data.targets : [];
  const name = `under ${under}`;
  const others = stated.filter((target) => !isFields(target) || target.name !== name);
  const asked =
    under === undefined ? draft : withValue(draft, "targets", [...others, { name, scope: "disk", under, by }]);
  const typed = new TypedScenario(asked, host);
  if (by !== undefined && (typed.fields.targets?.at(-1)?.by ?? 0) > (typed.fields.duration ?? Infinity))
    return planFor(withValue(draft, "duration", undefined), options, host);
  const { durationMs, streams, targets } = blamingOptions(name, () => typed.resolved().scenario);
  if (targets.length === 0) {
    const message =
      "there is nothing to plan for; add --under 70% --by 4d, add a target, or state cluster.diskPerBroker";
    throw new InputError({ file: draft.file, field: "targets", message });
  }
  const whole = planOf(typed, [], { duration: durationMs });
  checkAllowances(whole.scenario, options);
  const names = streams.map((stream) => stream.name);
  const kept = new Set(matching(names, keep, "--keep", "stream"));
  return { ...whole, streams: [...names.keys()].filter((stream) => !kept.has(names[stream])) };
}

/** A fault in the target that the options add is theirs, and not the file's. */
function blamingOptions<Result>(target: string, read: () => Result): Result {
  return reworded(read, (problem) =>
    problem.field?.includes(target)
      ? { field: problem.field.endsWith(".by") ? "--by" : "--under", message: problem.message }
      : problem,
  );
}

function throttleOf({ throttle, noMoves }: PlanOptions): number | undefined {
  if (throttle === undefined) return noMoves ? undefined : USUAL_THROTTLE_BYTES_PER_SECOND;
  return located({ field: "--throttle" }, () => {
    const speed = parseSpeed(throttle);
    if (noMoves) throw new InputError("this has no meaning with --no-moves; leave it out");
    if (speed > 0 && speed < Infinity) return speed;
    throw new InputError(
      `${quoted(throttle)} is no speed to plan with; give one that the network and the disks can bear, such as 100MB/s`,
    );
  });
}
