/** The box that a run's page opens with: each verdict, why, and what to do. */
import type { Outcome, Verdict } from "../../sim/model/result.js";
import type { Scenario } from "../../sim/model/scenario.js";
import { durationText, figureText } from "../../sim/model/words.js";
import type { RunStudy } from "../../studies/results.js";
import { isSizeVerdict, worstFirst } from "../figures.js";
import { headlineOf } from "../wording/headline.js";
import { measureText, shownVerdicts, statusLabel, verdictSentence } from "../wording/verdicts.js";
import { commandMarkup, html, type Markup, type Part, statusMarkup } from "./markup.js";

const MOST_VERDICTS = 20;
/** A first verdict of up to this length is set large. */
const BRIEF_CHARACTERS = 220;

/** `planCommand` is absent on a page that is itself the answer to what should be done. */
export function verdictBox(run: RunStudy, planCommand?: string): Markup {
  const { shown, footnote } = shownVerdicts(run.verdicts, MOST_VERDICTS);
  const headlines = shown.map((verdict) => headlineOf(run, verdict));
  const rows = shown.map((verdict, index) => {
    const { why, next, needsPlan } = headlines[index];
    const command = needsPlan && planCommand;
    const toDo = html`<p><b>What to do:</b> ${next} ${command && "Download the scenario, then run:"}</p>${command && commandMarkup(command, "Copy")}`;
    return rowMarkup(
      statusMarkup(verdict.status, statusLabel(verdict)),
      verdict.target.name,
      verdictSentence(run.scenario, verdict),
      [
        (index === 0 || verdict.status !== "met") && html`<p><b>Why:</b> ${why}</p>`,
        index === 0 && (command || !needsPlan) && toDo,
      ],
    );
  });
  const basis = [...new Set(headlines.flatMap((headline) => headline.basis))];
  return html`${shown.length > 0 && html`<div class="verdicts">${rows}${basis.length > 0 && html`<p class="basis">${basis.join(" ")}</p>`}</div>`}
${footnote && html`<p class="footnote">${footnote}</p>`}`;
}

/** It has the figures of `span`, if that was simulated whole, and says of no target that it holds. */
export function pendingBox(scenario: Scenario, span?: Outcome): Part {
  const rows = span
    ? worstFirst(span.verdicts).map((verdict) => [verdict.target.name, figuresText(scenario, verdict)])
    : scenario.targets.map(({ name }) => [name, "all of the streams are being run together."]);
  const shown = rows
    .slice(0, MOST_VERDICTS)
    .map(([name, text]) => rowMarkup(statusMarkup("pending"), name, `not judged yet: ${text}`));
  return shown.length > 0 && html`<div class="verdicts">${shown}</div>`;
}

function figuresText(scenario: Scenario, verdict: Verdict): string {
  const { target, worst, limit } = verdict;
  const subject = isSizeVerdict(verdict) ? `${measureText(scenario, verdict)} peaks at` : "its worst is";
  const span = `${target.byMs > 0 ? "from the deadline on " : ""}in the ${durationText(scenario.durationMs)} of the chart`;
  return `${subject} ${figureText(target, worst)} ${span}, against a limit of ${figureText(target, limit)}.`;
}

function rowMarkup(status: Markup, name: string, sentence: string, more: Part = []): Markup {
  return html`${status}<div class="verdict"><p class="${sentence.length <= BRIEF_CHARACTERS && "brief"}"><b>${name}:</b> ${sentence}</p>${more}</div>`;
}
