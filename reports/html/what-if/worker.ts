/** The script of a page's workers. The first message has the kit, and each one after it a question. */
import { InputError } from "../../../scenarios/values/errors.js";
import { Answers } from "./answers.js";

export interface Opening {
  /** As JSON, which is faster to send than the objects. */
  kit: string;
  traces: Record<string, string>;
}

export type Reply<Answer> = { answer: Answer } | { refusal: string[] };

let opening: Opening;
let answers: Answers | undefined;

addEventListener("message", async ({ data }: MessageEvent<Opening | [keyof Answers, never]>) => {
  if (Array.isArray(data)) postMessage(await replyTo(...data));
  else opening = data;
});

async function replyTo(question: keyof Answers, input: never): Promise<Reply<unknown>> {
  try {
    answers ??= new Answers(JSON.parse(opening.kit), opening.traces);
    return { answer: await answers[question](input) };
  } catch (error) {
    const problems = error instanceof InputError ? error.problems : [error as Error];
    return { refusal: [...new Set(problems.map(({ message }) => message))] };
  }
}
