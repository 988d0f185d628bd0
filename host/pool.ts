/**
 * Runs a job's tasks on the cores. This thread works too, and every thread takes its next number from one shared
 * counter. Workers stay for a moment after a batch, so that the next finds them started and their code compiled.
 */
import { EventEmitter, once } from "node:events";
import { availableParallelism } from "node:os";
import { MessageChannel, type MessagePort, receiveMessageOnPort, Worker } from "node:worker_threads";
import type { Batch, Job } from "../studies/host.js";
import { packageFile } from "./package-files.js";
import { readFile } from "./text-file.js";

/** A worker compiles the simulator anew, on the cores that do the work. Less than this is done sooner without one. */
const WORTH_A_NEW_WORKER_MS = 2000;
const WORTH_A_STARTED_WORKER_MS = 100;
const MOST_THREADS = 128;
const IDLE_MS = 2000;

export interface Tasks {
  count: number;
  /** In shared memory: how many tasks have been started, and how many of those by workers. */
  next: Int32Array;
}

/** What a worker is sent. It posts `[index, result]` to the port for each task, and then closes it. */
export interface Request extends Tasks {
  name: string;
  input: unknown;
  port: MessagePort;
}

const started = new Set<Worker>();
let runningBatches = 0;
let idleTimer: NodeJS.Timeout | undefined;

function threadsOf({ workers, leavesACore }: Pick<Batch<unknown>, "workers" | "leavesACore">): number {
  return Math.min(workers ?? availableParallelism() - (leavesACore ? 1 : 0), MOST_THREADS);
}

export function warmUp(workers?: number): void {
  startWorkers(threadsOf({ workers, leavesACore: true }) - 1);
}

function startWorkers(count: number): void {
  while (started.size < count) {
    const worker = new Worker(packageFile("dist", "worker.js"), { execArgv: [] });
    // What a worker that died left undone is done on this thread.
    worker.on("error", () => started.delete(worker)).unref();
    started.add(worker);
  }
  stopOnceIdle();
}

function stopOnceIdle(): void {
  clearTimeout(idleTimer);
  idleTimer = setTimeout(() => {
    if (runningBatches > 0) return;
    for (const worker of started) worker.terminate();
    started.clear();
  }, IDLE_MS).unref();
}

export async function eachResult<Input, Result>(
  job: Job<Input, Result>,
  batch: Batch<Input>,
  take: (result: Result, index: number) => void,
): Promise<void> {
  const { input, count, workers, onProgress, expectedTaskMs } = batch;
  const mostHelpers = threadsOf(batch) - 1;
  const tasks = { count, next: new Int32Array(new SharedArrayBuffer(8)) };
  const ports = new Set<MessagePort>();
  /** Each hands on a result that waits for its turn, or throws its task's error. */
  const waiting = new Map<number, () => void>();
  const news = new EventEmitter();
  const inbox: [number, Result][] = [];
  let taken = 0;

  function askForHelp(left: number, taskMs: number): void {
    const worthMs = started.size > 0 ? WORTH_A_STARTED_WORKER_MS : WORTH_A_NEW_WORKER_MS;
    const helpers = Math.min(mostHelpers, left);
    if (ports.size > 0 || helpers < 1 || (workers === undefined && left * taskMs <= worthMs)) return;
    startWorkers(helpers);
    for (const worker of [...started].slice(0, helpers)) {
      const { port1, port2: port } = new MessageChannel();
      ports.add(port1);
      port1.on("message", (message) => inbox.push(message) && news.emit("news"));
      port1.on("close", () => ports.delete(port1) && news.emit("news"));
      worker.postMessage({ ...tasks, name: job.name, input, port } satisfies Request, [port]);
    }
  }
  const receive = ([index, result]: [number, Result]) => {
    if (job.inAnyOrder) take(result, index);
    return waiting.set(index, job.inAnyOrder ? () => {} : () => take(result, index));
  };
  function handOn(): void {
    for (const message of inbox.splice(0)) receive(message);
    for (let result = waiting.get(taken); result; result = waiting.get(taken)) {
      waiting.delete(taken);
      taken++;
      result();
    }
    onProgress?.((taken + waiting.size) / count);
  }

  runningBatches++;
  try {
    askForHelp(count - 1, expectedTaskMs);
    const task = job.start(input, readFile);
    const startMs = performance.now();
    for (const index of untaken(tasks)) {
      try {
        receive([index, task(index)]);
      } catch (error) {
        // A task before it may yet fail, and that is the error that one thread would give.
        giveUp(tasks);
        waiting.set(index, () => {
          throw error;
        });
      }
      for (const port of ports)
        for (let got = receiveMessageOnPort(port); got; got = receiveMessageOnPort(port)) receive(got.message);
      handOn();
      askForHelp(count - Atomics.load(tasks.next, 0) - 1, (performance.now() - startMs) / (index + 1));
    }
    while (taken < count) {
      if (ports.size > 0) await once(news, "news");
      // A task that failed in a worker is repeated here, so that its error keeps its class.
      else if (!waiting.has(taken) && inbox.length === 0) receive([taken, task(taken)]);
      handOn();
    }
  } finally {
    giveUp(tasks);
    for (const port of ports) port.close();
    runningBatches--;
    stopOnceIdle();
  }
}

/** This thread starts from the first and workers from the last, so that unlike tasks need each be compiled only once. */
export function* untaken({ count, next }: Tasks, fromLast = false): Generator<number> {
  for (let own = 0; Atomics.add(next, 0, 1) < count; own++) yield fromLast ? count - 1 - Atomics.add(next, 1, 1) : own;
}

/** No thread starts another task. */
export function giveUp({ count, next }: Tasks): void {
  Atomics.store(next, 0, count);
}
