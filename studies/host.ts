/** What a study needs of the place where it runs: files and threads. */
import { sum } from "d3-array";
import type { Draft } from "../scenarios/format/draft.js";
import { type ReadFile, readNoFile } from "../scenarios/format/files.js";
import { estimates } from "../sim/estimates.js";
import type { Scenario } from "../sim/model/scenario.js";

/** Numbered tasks over one input. Input and results are plain data, and a result depends on its number alone. */
export interface Job<Input, Result> {
  /** Its key in jobs.ts, by which another thread finds it. */
  name: string;
  /** Called once on each thread. */
  start(input: Input, readFile: ReadFile): (index: number) => Result;
  /** The part of a result whose typed arrays are moved between threads, not copied. The task must not keep them. */
  handsOver?(result: Result): unknown;
  /** Its results are taken as they come, since their order changes nothing. */
  inAnyOrder?: boolean;
}

export interface ParallelOptions {
  /** The threads to use. Default: up to one a core, if the work is long enough to gain by it. */
  workers?: number;
  /** Hears the share of the work that is done, from 0 to 1. */
  onProgress?: (share: number) => void;
}

export interface Batch<Input> extends ParallelOptions {
  input: Input;
  count: number;
  /** A guess, so that other threads can start before the first task has been timed. */
  expectedTaskMs: number;
  /** Its tasks keep a core busy with compiling and collecting, so by default no thread takes the last one. */
  leavesACore?: boolean;
}

export interface Host {
  readFile: ReadFile;
  /** Has other threads start up while this one is busy, for many streams that are about to be simulated. */
  warmUp(workers?: number): void;
  /** `take` gets each result as soon as all those before it are in, so it sees the same on any number of threads. */
  eachResult<Input, Result>(
    job: Job<Input, Result>,
    batch: Batch<Input>,
    take: (result: Result, index: number) => void,
  ): Promise<void>;
}

/** No files, and one thread. */
export const bareHost: Host = {
  readFile: readNoFile,
  warmUp() {},
  async eachResult(job, { input, count, onProgress }, take) {
    const task = job.start(input, this.readFile);
    for (let index = 0; index < count; index++) {
      take(task(index), index);
      onProgress?.((index + 1) / count);
    }
  },
};

/** Several hundred streams: other threads are sure to be wanted, and can start while it is checked. */
const LONG_SCENARIO_CHARACTERS = 250_000;

export function warmUpFor({ text = "" }: Draft, host: Host, workers?: number): void {
  if (text.length > LONG_SCENARIO_CHARACTERS) host.warmUp(workers);
}

export async function allResults<Input, Result>(host: Host, job: Job<Input, Result>, batch: Batch<Input>) {
  const results: Result[] = [];
  await host.eachResult(job, batch, (result) => results.push(result));
  return results;
}

const ROUGH_COST_MS = { segment: 0.005, exactRecord: 0.0001 };

/** How long one run may take, to within a few times. */
export function roughCostMs(scenario: Scenario): number {
  return sum(
    estimates(scenario),
    (work) => work.steps * ROUGH_COST_MS.segment + work.exactRecords * ROUGH_COST_MS.exactRecord,
  );
}
