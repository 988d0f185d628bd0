/** A worker that answers one question at a time, and skips those that a newer one has made stale. */
import type { Answers } from "../what-if/answers.js";
import type { Opening, Reply } from "../what-if/worker.js";
import { element } from "./dom.js";

type Question = keyof Answers;
type ReplyTo<Name extends Question> = Reply<Awaited<ReturnType<Answers[Name]>>>;

interface Asked {
  message: [Question, unknown];
  hear(reply: Reply<unknown> | undefined): void;
}

let scriptUrl: string | undefined;

export class Simulator {
  private worker?: Worker;
  private running?: Asked;
  private waiting?: Asked;
  private timer?: number;

  /** A stale question that is still running after `patienceMs` is cut short, at the cost of all that the worker knows. */
  constructor(
    private readonly opening: Opening,
    private readonly patienceMs: number,
  ) {}

  /** Gives nothing for a question that was skipped or cut short. */
  ask<Name extends Question>(name: Name, input: Parameters<Answers[Name]>[0]): Promise<ReplyTo<Name> | undefined> {
    return new Promise((hear) => {
      this.waiting?.hear(undefined);
      this.waiting = { message: [name, input], hear: hear as Asked["hear"] };
      if (this.running) this.timer ??= window.setTimeout(() => this.stop(), this.patienceMs);
      else this.next();
    });
  }

  stop(reply?: Reply<unknown>): void {
    this.worker?.terminate();
    this.worker = undefined;
    this.next(reply);
  }

  private next(reply?: Reply<unknown>): void {
    clearTimeout(this.timer);
    this.running?.hear(reply);
    [this.running, this.waiting, this.timer] = [this.waiting, undefined, undefined];
    if (!this.running) return;
    this.worker ??= this.start();
    this.worker.postMessage(this.running.message);
  }

  private start(): Worker {
    scriptUrl ??= URL.createObjectURL(new Blob([element("simulator").textContent], { type: "text/javascript" }));
    const worker = new Worker(scriptUrl);
    worker.onmessage = ({ data }) => worker === this.worker && this.next(data);
    worker.onerror = () => this.stop({ refusal: ["this browser could not run the simulator"] });
    worker.postMessage(this.opening);
    return worker;
  }
}

/** On a worker of its own, which no other question holds up. */
export async function askOnce<Name extends Question>(
  opening: Opening,
  name: Name,
  input: Parameters<Answers[Name]>[0],
) {
  const simulator = new Simulator(opening, 0);
  const reply = await simulator.ask(name, input);
  simulator.stop();
  return reply;
}
