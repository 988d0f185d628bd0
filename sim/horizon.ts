/** Takes a run's verdicts on to the horizon: by the rules' bounds where they decide, and otherwise by running on. */
import { withCleaner } from "./model/edits.js";
import { type DoubtCode, type Finding, holds, type Verdict } from "./model/result.js";
import { type CleanerSettings, type Scenario, settingsOver, type Target } from "./model/scenario.js";
import { durationText, figureText } from "./model/words.js";
import { type Judged, type Simulation, simulation } from "./simulation.js";
import { coarsened, nextStage, type Stage, workEstimate } from "./stages.js";
import type { Open } from "./verdict/status.js";

/** In segments started and rewritten. Running on may cost this much, and a share of what the run itself did. */
const AFFORDABLE = { repeating: 150_000, changing: 800_000, shareOfRun: 0.3 };
/** A place that has only repeated itself in a run so many times as long is taken to go on so. */
const REPEATED = 4;
/** A stage may end a little short of what it could afford. */
const SPARE = 1.1;

export interface Horizon {
  sampled: boolean;
  /** Leaves out what cannot change a status, and takes each guess to be right. */
  statusOnly: boolean;
}

export function* toHorizon(scenario: Scenario, { sampled, statusOnly }: Horizon): Simulation<Judged> {
  const { targets, horizonMs } = scenario;
  // What follows a target's `until` is judged as a target of its own.
  const ending = statusOnly ? [] : [...targets.keys()].filter((index) => targets[index].untilMs < horizonMs);
  const sequels = ending.map(
    (index): Target => ({ ...targets[index], byMs: targets[index].untilMs, untilMs: horizonMs }),
  );
  const first = yield* simulation({ ...scenario, targets: [...targets, ...sequels] }, { sampled });
  const { verdicts } = first;
  yield* runOn(first, AFFORDABLE.repeating, (index) => {
    const { status } = verdicts[index < targets.length ? index : ending[index - targets.length]];
    if (index >= targets.length && !holds(verdicts[index])) return false;
    return status === "met" || (!statusOnly && (status === "uncertain" || status === "late"));
  });
  for (const [at, sequel] of verdicts.splice(targets.length).entries()) noteSequel(verdicts[ending[at]], sequel);
  first.judgements.splice(targets.length);
  first.series?.targets.splice(targets.length);
  first.scenario.targets = targets;
  return first;
}

/** The statuses that some of a run's targets have in another scenario. Its parts watch them all, to be the run's own where they can. */
export function* statusesIn(other: Scenario, { watched }: Judged, only: number[]): Simulation<Judged> {
  const first = yield* simulation({ ...other, targets: watched }, { only });
  // The run itself has looked far for peaks that fall together, so what repeats gets only as much as settles it.
  yield* runOn(first, 0, (index) => first.verdicts[index].status === "met");
  return first;
}

function* runOn(first: Judged, forRepeats: number, matters: (target: number) => boolean): Simulation<void> {
  const { judgements, scenario } = first;
  const pending = () =>
    judgements.flatMap(({ verdict, open }, index) =>
      open && matters(index) ? { index, target: verdict.target, open } : [],
    );
  const compacts = settingsOver(scenario).some((all) => all.some(({ keyed }) => keyed));
  let [last, spent]: [Stage, number] = [{ run: scenario, judged: first }, 0];
  for (let asked = pending(); asked.length > 0; asked = pending()) {
    const repeating = asked.every(({ open }) => open.repeats);
    const coarse = coarsened(scenario, asked, last);
    const ofRun = AFFORDABLE.shareOfRun * first.workOf(() => true);
    const most = AFFORDABLE.changing + ofRun;
    // What repeats gets less, unless more would settle it.
    const settling = SPARE * workEstimate(coarse, asked, last)(REPEATED * scenario.durationMs) + spent;
    const affordable = repeating ? Math.max(forRepeats + ofRun, settling <= most ? settling : 0) : most;
    const next = yield* nextStage({ stated: scenario, run: coarse, asked, last }, affordable - spent, repeating);
    // A key map that never fills saves many passes and leaves no more, so a size that fails with one fails in any case.
    const kinder =
      next || repeating || !compacts
        ? undefined
        : yield* nextStage({ stated: scenario, run: withCleaner(coarse, roomy), asked, last }, affordable, true);
    const longer = (next ?? kinder)?.judged;
    for (const { index, target, open } of asked) {
      const [own, there] = [judgements[index], longer?.judgements[index]];
      own.open = undefined;
      if (!there || (kinder && (holds(there.verdict) || target.kind !== "size"))) {
        const repeated = open.repeats && last.run.durationMs >= REPEATED * scenario.durationMs;
        if (!repeated) leaveUnsettled(own.verdict, open, last.run.durationMs);
        continue;
      }
      takeOver(own.verdict, there.verdict, open.repeats);
      own.loads.push(...there.loads);
      own.strain = Math.max(own.strain, there.strain);
      own.peak = Math.max(own.verdict.worst / own.verdict.limit, there.peak);
      if (holds(there.verdict)) own.open = there.open;
    }
    if (!next) return;
    spent += next.judged.workOf(() => true);
    last = next;
  }
}

const roomy = (cleaner: CleanerSettings) => ({ ...cleaner, keyMapKeys: Number.POSITIVE_INFINITY });

/** The figures stay those of the run, unless the target fails after it. */
function takeOver(verdict: Verdict, later: Verdict, repeats: boolean): void {
  const { target, status, atDeadline, firstBreachMs } = verdict;
  if (!holds(later) && status === "late") Object.assign(verdict, { status: "missed", withinFromMs: null });
  else if (!holds(later))
    Object.assign(verdict, later, {
      target,
      status: "relapses",
      atDeadline,
      firstBreachMs: later.firstBreachMs ?? firstBreachMs,
    });
  else if (later.status === "uncertain" && status === "met" && !(repeats && onlyPeaksTogether(verdict, later))) {
    const after = ({ code, message }: Finding<DoubtCode>) => ({
      code,
      message: `After the run it comes to ${figureText(target, later.worst)}. ${message}`,
    });
    const causes = later.causes.map(({ code, message }) => ({ code, message: `After the run: ${message}` }));
    Object.assign(verdict, { status: "uncertain", doubts: later.doubts.map(after), causes });
  }
}

/** A long run finds peaks that fall together, which the margin allows for already. They count once. */
function onlyPeaksTogether({ worst, limit, size }: Verdict, later: Verdict): boolean {
  return (
    size !== undefined &&
    later.size !== undefined &&
    later.doubts.length === 1 &&
    worst + Math.hypot(Math.max(0, later.worst - worst), later.size.marginBytes) < limit
  );
}

function leaveUnsettled(verdict: Verdict, { why }: Open, simulatedMs: number): void {
  if (verdict.status === "late") return;
  const wayOn = `To settle it, state a longer duration, up to ${durationText(verdict.target.untilMs)}, or a horizon of ${durationText(simulatedMs)}.`;
  verdict.status = "uncertain";
  verdict.doubts.push({
    code: "run-too-short",
    message: `It holds for the ${durationText(simulatedMs)} that were simulated, but ${why}, and running on would take long. ${wayOn}`,
  });
}

function noteSequel(verdict: Verdict, sequel: Verdict): void {
  if (verdict.status === "relapses" || verdict.status === "missed") return;
  if (sequel.firstBreachMs !== null)
    verdict.later = { atMs: sequel.firstBreachMs, causes: sequel.causes, where: sequel.size?.where };
  else if (sequel.status === "uncertain" && verdict.status === "met")
    verdict.notes.push(`Beyond that it is in doubt. ${sequel.doubts[0].message}`);
}
