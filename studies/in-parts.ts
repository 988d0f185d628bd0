import { sum } from "d3-array";
import type { PartRecord } from "../sim/model/part.js";
import type { RunResult } from "../sim/model/result.js";
import type { Scenario } from "../sim/model/scenario.js";
import { cut } from "../sim/parts/cut.js";
import { simulating } from "../sim/simulate.js";
import { runPart, type Simulation, type Work, workHere } from "../sim/simulation.js";
import { type Host, type Job, type ParallelOptions, roughCostMs } from "./host.js";

type Input = Pick<Work, "scenario" | "sampled" | "missing">;

/** Logs that take less than this are mostly set up and summed up, in much code that each thread has to compile anew. */
const SHORT_LOG_MS = 2;

/** Another thread cuts the scenario again, which is faster than being sent the parts. */
const cutHere = new WeakMap<Input, Work["parts"]>();

export const partsJob: Job<Input, PartRecord> = {
  name: "parts",
  start(input) {
    const { scenario, sampled, missing } = input;
    const parts = cutHere.get(input) ?? cut(scenario);
    return (index) => runPart(scenario, parts[missing[index]], sampled);
  },
  handsOver: ({ streams, samples }) => [
    streams.map(({ tracks }) => tracks.map(({ steps, holdings }) => [steps, holdings])),
    samples?.streams,
  ],
  inAnyOrder: true,
};

/** `simulate`, with the parts shared among the host's threads. */
export function simulateInParts(scenario: Scenario, options: ParallelOptions, host: Host): Promise<RunResult> {
  return inParts(simulating(scenario), options, host);
}

export async function inParts<Result>(
  steps: Simulation<Result>,
  options: ParallelOptions,
  host: Host,
): Promise<Result> {
  let step = steps.next();
  for (let first = true; !step.done; first = false) {
    const work = step.value;
    const { scenario, sampled, parts, missing, take } = work;
    // Sending the other ends to a thread would have them all resolved.
    const input = { scenario: { ...scenario, otherEnds: undefined }, sampled, missing };
    cutHere.set(input, parts);
    const onProgress = first ? options.onProgress : undefined;
    const costMs = roughCostMs(scenario);
    const batch = {
      workers: options.workers,
      onProgress,
      input,
      count: missing.length,
      expectedTaskMs: costMs / parts.length,
      leavesACore: costMs < SHORT_LOG_MS * sum(parts, ({ slots }) => slots.length),
    };
    const done = async () =>
      missing.length < 2
        ? workHere(work, onProgress)
        : host.eachResult(partsJob, batch, (record, index) => take(missing[index], record));
    step = await done().then(
      () => steps.next(),
      (error) => steps.throw(error),
    );
  }
  return step.value;
}
