/** One pass over a scenario as it is stated: cut it, get each part's record, and judge them. */
import { sum } from "d3-array";
import { Budget, TooMuchWork } from "./engine/budget.js";
import { Recent } from "./engine/recent.js";
import type { PartRecord } from "./model/part.js";
import type { Scenario, Target } from "./model/scenario.js";
import { cut, type Part } from "./parts/cut.js";
import { PartRun, type Progress } from "./parts/run.js";
import { setups } from "./parts/setup.js";
import { type Judgements, judgeRecords } from "./verdict/judge.js";
import { SeriesMaker } from "./verdict/series.js";

const LEAST_KEPT_CELLS = 2e6;
/** Beyond this, a run's samples are added up and let go. */
let mostKeptSampleCells = 8e6;
/** With this many parts, counting them shows progress well enough. */
const MANY_PARTS = 20;

interface Kept {
  record: PartRecord;
  sampleEveryMs: number | undefined;
  cells: number;
}

const records = new Recent<Kept>(({ cells }) => cells, LEAST_KEPT_CELLS);

/** Parts that are still to be simulated, in any order and on any thread. */
export interface Work {
  scenario: Scenario;
  sampled: boolean;
  parts: Part[];
  /** Indexes into `parts`, which `cut(scenario)` gives again. */
  missing: number[];
  take(part: number, record: PartRecord): void;
}

/** Whoever drives it does each piece of work before asking for the next. */
export type Simulation<Result> = Generator<Work, Result, void>;

export interface Judged extends Judgements {
  /** The targets that its parts were simulated for. */
  watched: Target[];
  parts: Part[];
  /** What some of them cost. */
  workOf(which: (part: Part) => boolean): number;
}

interface Focus {
  sampled?: boolean;
  /** The places of other parts come out too small. */
  wanted?(part: Part): boolean;
  /** What the verdicts speak of, if that is not what is simulated. */
  stated?: Scenario;
  /** The only targets to judge. */
  only?: number[];
}

export function* simulation(scenario: Scenario, focus: Focus): Simulation<Judged> {
  const { sampled = false, wanted = () => true, stated = scenario, only = [...scenario.targets.keys()] } = focus;
  const parts = cut(scenario);
  const maker = sampled ? new SeriesMaker(scenario) : undefined;
  const budget = new Budget();
  const found: PartRecord[] = [];
  let sampleCells = 0;
  const use = (part: number, { samples, ...record }: PartRecord) => {
    budget.step(record.steps);
    if (samples) maker?.take(part, record, samples);
    found[part] = record;
  };
  const take = (part: number, record: PartRecord) => {
    use(part, record);
    const cells = sum(record.samples?.streams ?? [], ({ length }) => length);
    sampleCells += cells;
    const whole = sampled && sampleCells <= mostKeptSampleCells;
    const tracked = sum(record.streams, ({ tracks }) =>
      sum(tracks, ({ steps, holdings }) => steps.length + holdings.length + 200),
    );
    const { name } = parts[part];
    const kept = whole
      ? { record, sampleEveryMs: scenario.sampleEveryMs }
      : { record: found[part], sampleEveryMs: undefined };
    if (name) records.set(name, { cells: tracked + (whole ? cells : 0), ...kept });
  };
  const missing = [...parts.keys()].filter((part) => {
    if (!wanted(parts[part])) return false;
    const { name } = parts[part];
    const kept = name ? records.find(name) : undefined;
    if (!kept || (sampled && kept.sampleEveryMs !== scenario.sampleEveryMs)) return true;
    use(part, kept.record);
    return false;
  });
  yield { scenario, sampled, parts, missing, take };
  records.trim();
  setups.trim();
  const work = parts.map((_, part) => found[part]?.work ?? 0);
  const workOf = (which: (part: Part) => boolean) => sum(parts, (part, at) => (which(part) ? work[at] : 0));
  return { ...judgeRecords(stated, only, found.filter(Boolean), maker), watched: scenario.targets, parts, workOf };
}

/** Gives nothing for a simulation that turns out to be too much work. */
export function* ifAffordable<Result>(steps: Simulation<Result>): Simulation<Result | undefined> {
  try {
    return yield* steps;
  } catch (error) {
    if (error instanceof TooMuchWork) return undefined;
    throw error;
  }
}

export function runPart(scenario: Scenario, part: Part, sampled: boolean, onProgress?: Progress): PartRecord {
  return new PartRun(scenario, part, onProgress).finish(sampled);
}

export function workHere({ scenario, sampled, parts, missing, take }: Work, onProgress?: Progress): void {
  for (const [done, part] of missing.entries()) {
    const within = onProgress && ((share: number) => onProgress((done + share) / missing.length));
    take(part, runPart(scenario, parts[part], sampled, missing.length < MANY_PARTS ? within : undefined));
    within?.(1);
  }
}

/** Has every part simulated anew. No result depends on it. */
export function forgetParts(): void {
  records.clear();
  setups.clear();
}

/** For a process that samples only one run. */
export function keepNoSamples(): void {
  mostKeptSampleCells = 0;
}
