import { statusesIn } from "./horizon.js";
import { type DoubtCode, holds, type Verdict } from "./model/result.js";
import { type Assumption, type Change, measuredStream, type Scenario, type Target } from "./model/scenario.js";
import { figureText } from "./model/words.js";
import { ifAffordable, type Judged, type Simulation } from "./simulation.js";

/** The changes that can keep an age bound from acting. */
const HOLD_UPS: Change["kind"][] = ["cleaner", "uncleanable", "transaction", "removal"];
/** A worse end is given up once it takes so many steps, and so many times the work of the run. */
const WORSE_STEPS = { least: 5e6, times: 50 };

export const mostStepsBeside = (judged: Judged) => WORSE_STEPS.least + WORSE_STEPS.times * judged.workOf(() => true);
export const isMet = ({ status }: Verdict) => status === "met";
export const onlyWithinError = (verdict: Verdict) =>
  holds(verdict) && verdict.doubts.every(({ code }) => code === "within-error");
export const metIn = ({ verdicts }: Judged) => verdicts.filter(isMet);
export const judgementOf = ({ judgements, verdicts }: Judged, verdict: Verdict) =>
  judgements[verdicts.indexOf(verdict)];

export function doubt(verdict: Verdict, code: DoubtCode, message: string): void {
  verdict.status = "uncertain";
  verdict.doubts.push({ code, message });
}

/** Of some verdicts, each that does not hold in another scenario, with its verdict there if that could be run. */
export function* failingIn(
  run: Judged,
  other: Scenario,
  verdicts: Verdict[],
  passes = isMet,
): Simulation<{ failing: Map<Verdict, Verdict | undefined>; judged?: Judged }> {
  const only = verdicts.map((verdict) => run.verdicts.indexOf(verdict));
  const judged = yield* ifAffordable(statusesIn(other, run, only));
  const there = verdicts.map((verdict, at) => [verdict, judged?.verdicts[at]] as const);
  return { judged, failing: new Map(there.filter(([, one]) => !holdsIn(judged, one, passes))) };
}

/** The other scenario may rest on something that the run did not. */
export function holdsIn(other: Judged | undefined, there: Verdict | undefined, passes = isMet): boolean {
  return !!other && !!there && passes(there) && unknownsFor(there, other.scenario).length === 0;
}

export const outcomeText = (there: Verdict | undefined) =>
  there && !holds(there) ? `it comes to ${figureText(there.target, there.worst)}` : "it cannot be shown to hold";

/** The assumptions behind a verdict that have no worse end to try. */
export function unknownsFor({ target }: Verdict, scenario: Scenario): Assumption[] {
  return scenario.assumptions.filter((one) => one.unbounded && !one.guess && bearsOn(one, target, scenario));
}

export function bearsOn(
  { path, stream, onlyFor, onlyUnderMs = Infinity }: Assumption,
  target: Target,
  { streams, changes }: Scenario,
): boolean {
  if (onlyFor && !onlyFor.includes(target.kind)) return false;
  const holdsUp = (change: Change) =>
    HOLD_UPS.includes(change.kind) && (!("stream" in change) || streams[change.stream].name === stream);
  if (target.kind === "erase" && target.withinMs >= onlyUnderMs && !changes.some(holdsUp)) return false;
  const measured = measuredStream(target);
  if (stream) return measured === undefined || stream === streams[measured].name;
  return path !== "cluster.otherBytes" || (target.kind === "size" && measured === undefined);
}
