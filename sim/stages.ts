/** The stages of running on: how far each goes, and how coarsely. */
import { max, min, sum } from "d3-array";
import { reach } from "./engine/numbers.js";
import { estimates } from "./estimates.js";
import { withSettings } from "./model/edits.js";
import { covers, type Scenario, type Target } from "./model/scenario.js";
import type { Part } from "./parts/cut.js";
import { ifAffordable, type Judged, type Simulation, simulation } from "./simulation.js";
import type { Open } from "./verdict/status.js";

/** A place that is changing is run on in stages of so many times the work, since most breaches come early. */
const STAGE = 6;
/** A stage must be so many times as long as the last, unless it ends the matter. */
const LEAST_GAIN = 1.5;
/** A segment for each of a place's logs may come to this share of its limit, and make no difference to a verdict. */
const NEGLIGIBLE = 0.005;
/** In segments started and rewritten. */
const LITTLE_WORK = 200_000;
/** An index of this share of a segment does not fill first, at the usual interval. */
const INDEX_SHARE = 0.003;
/** Work can outrun its estimate. A stage is given up at this many times what it may cost. */
const OVERRUN = 2;

interface Asked {
  target: Target;
  open: Open;
}

const neededMsOf = (asked: Asked[]) => max(asked, ({ target }) => target.untilMs) ?? 0;
const wantedBy = (asked: Asked[]) => (part: Part) => asked.some(({ open }) => part.slots.some(open.bearsOn));

/** Only what follows the run so far is judged, and always by the forecast. */
function lengthened(scenario: Scenario, fromMs: number, durationMs: number): Scenario {
  const all = [...scenario.changes, ...scenario.laterChanges];
  return {
    ...scenario,
    engine: "forecast",
    durationMs,
    changes: all.filter(({ atMs }) => atMs <= durationMs),
    laterChanges: all.filter(({ atMs }) => atMs > durationMs),
    targets: scenario.targets.map((target) => ({
      ...target,
      // Lost keys add up from the deadline on.
      byMs: target.kind === "keep-keys" ? target.byMs : Math.min(target.untilMs, Math.max(target.byMs, fromMs)),
    })),
  };
}

/** The work follows the number of segments. Once a stage is much work, those far smaller than any limit are made larger. */
export function coarsened(scenario: Scenario, asked: Asked[], last: Stage): Scenario {
  const workTo = workEstimate(scenario, asked, last);
  if (Math.min(workTo(neededMsOf(asked)), STAGE * workTo(last.run.durationMs)) <= LITTLE_WORK) return scenario;
  const roomBytes = min(asked, ({ open }) => open.roomBytesEach) ?? 0;
  // A power of two, so that nearby limits share their parts.
  const leastBytes = 2 ** Math.floor(Math.log2(NEGLIGIBLE * roomBytes));
  const timed = asked.flatMap(({ target }) => (target.kind === "size" ? [] : target));
  const leastIndexBytes = Math.floor(INDEX_SHARE * leastBytes);
  return withSettings(scenario, (settings, stream) =>
    settings.segmentBytes >= leastBytes || timed.some((target) => covers(target, stream))
      ? settings
      : { ...settings, segmentBytes: leastBytes, indexBytes: Math.max(settings.indexBytes, leastIndexBytes) },
  );
}

export interface Stage {
  /** What was simulated, which may be coarser than what was stated. */
  run: Scenario;
  judged: Judged;
}

interface Task {
  stated: Scenario;
  run: Scenario;
  asked: Asked[];
  last: Stage;
}

/** Runs on from the last stage, if that is worth its work. `atOnce` goes as far as can be afforded. */
export function* nextStage(task: Task, affordable: number, atOnce: boolean): Simulation<Stage | undefined> {
  const { stated, asked, last } = task;
  const workTo = workEstimate(task.run, asked, last);
  const fromMs = last.run.durationMs;
  const neededMs = neededMsOf(asked);
  const leastMs = Math.min(neededMs, LEAST_GAIN * fromMs);
  const [leastWork, wholeWork] = [workTo(leastMs), workTo(neededMs)];
  if (!(leastWork <= affordable)) return undefined;
  const stageWork = Math.max(STAGE * workTo(fromMs), leastWork);
  const work = atOnce || 2 * stageWork > Math.min(wholeWork, affordable) ? affordable : stageWork;
  // Under growth, the work spans many orders of magnitude.
  const logWorkTo = (ms: number) => Math.log(Math.min(workTo(ms), Number.MAX_VALUE));
  const endMs = wholeWork <= work ? neededMs : Math.floor(reach(logWorkTo, Math.log(work), 0.05, leastMs, neededMs));
  const run = { ...lengthened(task.run, fromMs, endMs), mostSteps: OVERRUN * affordable };
  const focus = { wanted: wantedBy(asked), stated: lengthened(stated, fromMs, endMs) };
  const judged = yield* ifAffordable(simulation(run, focus));
  return judged && { run, judged };
}

/** What running some parts up to a time will cost, going by what the last stage did. */
export function workEstimate(run: Scenario, asked: Asked[], last: Stage): (ms: number) => number {
  const wanted = wantedBy(asked);
  const { parts, workOf } = last.judged;
  const streams = new Set(parts.filter(wanted).flatMap(({ stories }) => stories.map(({ index }) => index)));
  const stepsOf = (scenario: Scenario) =>
    1 + sum(estimates(scenario), ({ steps }, stream) => (streams.has(stream) ? steps : 0));
  const workEach = workOf(wanted) / stepsOf(last.run);
  return (ms) => workEach * stepsOf(lengthened(run, 0, ms));
}
