/** report.html: one file that needs no network. */
import metadata from "../../package.json" with { type: "json" };
import type { Outcome } from "../../sim/model/result.js";
import type { Comparison, PlanStudy, RunStudy, Solution } from "../../studies/results.js";
import { chartedVerdict, explainedVerdicts, isSizeVerdict } from "../figures.js";
import { causeSections } from "../wording/causes.js";
import { changeSections } from "../wording/changes.js";
import { costSections } from "../wording/costs.js";
import { gateSections } from "../wording/gate.js";
import { harmSections } from "../wording/harm.js";
import { assumptionSections, runLine, uncertaintySections, warningSections } from "../wording/inputs.js";
import { planHeadline, planNotes, planSections, settingSections } from "../wording/plan.js";
import { comparisonBasis, comparisonHeadline, comparisonSection } from "../wording/rules.js";
import { shownVerdicts, statusLabel, verdictSentence } from "../wording/verdicts.js";
import { measuresAllReplicas } from "./charts.js";
import { replaysFigure, ruleFigures, sizesFigure } from "./comparison-figures.js";
import { html, Markup, pairsMarkup, sectionMarkup, statusMarkup } from "./markup.js";
import { bandFigures, diskFigures, releaseFigure, replayFigure, sizeFigure } from "./run-figures.js";

const MOST = { verdicts: 20, explained: 4, rows: 10, inputs: 40 };

/** Gives the text of the page's script or style sheet, as build.js made it. */
export type BuiltFile = (name: "report-page.js" | "report-page.css") => string;

export function runPage(run: RunStudy, built: BuiltFile): Iterable<string> {
  return pageOf(built, run, () => runMarkup(run));
}

export function solutionPage({ explanation, changes, command, result }: Solution, built: BuiltFile): Iterable<string> {
  const [headline, ...details] = explanation;
  return pageOf(
    built,
    result,
    () => html`<p class="headline">${headline}</p>
<ul>${details.map((sentence) => html`<li>${sentence}</li>`)}</ul>
${settingSections(changes, MOST.inputs).map(sectionMarkup)}
${command !== null && html`<pre>${command}</pre>`}
${runMarkup(result)}`,
  );
}

export function planPage(plan: PlanStudy, built: BuiltFile): Iterable<string> {
  return pageOf(
    built,
    plan.result,
    () => html`<p class="headline">${planHeadline(plan)}</p>
${planSections(plan, MOST.inputs).map(sectionMarkup)}
<ul>${planNotes(plan).map((sentence) => html`<li>${sentence}</li>`)}</ul>
${runMarkup(plan.result)}`,
  );
}

export function comparisonPage(comparison: Comparison, built: BuiltFile): Iterable<string> {
  return pageOf(
    built,
    comparisonBasis(comparison),
    () => html`<p class="headline">${comparisonHeadline(comparison)}</p>
${[comparisonSection(comparison), sizesFigure(comparison), replaysFigure(comparison)].map(sectionMarkup)}
${pairsMarkup(ruleFigures(comparison))}`,
  );
}

function runMarkup(run: RunStudy): Markup {
  const { scenario, uncertainty, verdicts } = run;
  const charted = chartedVerdict(run);
  const stack = charted && !measuresAllReplicas(charted) ? [sizeFigure(run, undefined)] : [];
  const explained = explainedVerdicts(run, MOST.explained).map((verdict) => [
    ...(verdict !== charted && isSizeVerdict(verdict) ? [sizeFigure(run, verdict)] : []),
    ...causeSections(scenario, verdict, MOST.rows),
  ]);
  const costs = costSections(run, MOST.rows);
  // Each verdict's chart and causes take the page's width. Its tables pair up, the last one's with the costs.
  const explanations = explained.map((figures) => [
    figures.filter(({ table }) => !table).map(sectionMarkup),
    pairsMarkup([...figures.filter(({ table }) => table), ...(figures === explained.at(-1) ? costs : [])]),
  ]);
  return html`${verdictsMarkup(run)}
${[sizeFigure(run, charted), ...bandFigures(run)].map(sectionMarkup)}
${harmSections(run.harm, scenario, MOST.rows).map(sectionMarkup)}
${gateSections(run.gate).map(sectionMarkup)}
${uncertainty && pairsMarkup(uncertaintySections(uncertainty, verdicts, MOST.rows))}
${explained.length > 0 ? explanations : pairsMarkup(costs)}
${stack.map(sectionMarkup)}
${pairsMarkup([releaseFigure(run), replayFigure(run)])}
${[...diskFigures(run), ...changeSections(scenario, MOST.rows)].map(sectionMarkup)}`;
}

function verdictsMarkup({ scenario, verdicts }: Outcome): Markup {
  const { shown, footnote } = shownVerdicts(verdicts, MOST.verdicts);
  const rows = shown.map(
    (verdict) =>
      html`${statusMarkup(verdict.status, statusLabel(verdict))}<p><b>${verdict.target.name}:</b> ${verdictSentence(scenario, verdict)}</p>`,
  );
  return html`${shown.length > 0 && html`<div class="verdicts">${rows}</div>`}
${footnote && html`<p class="footnote">${footnote}</p>`}`;
}

/** The page is made when it is read, so that a caller who wants only the tables does not pay for it. */
function pageOf(built: BuiltFile, { scenario, warnings }: Outcome, body: () => Markup): Iterable<string> {
  const basis = [...warningSections(warnings, MOST.inputs), ...assumptionSections(scenario.assumptions, MOST.inputs)];
  return {
    *[Symbol.iterator]() {
      yield html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'">
<title>${scenario.name} · streamfit</title>
<style>${new Markup(built("report-page.css"))}</style>
</head>
<body>
<header><h1>${scenario.name}</h1><p class="small">${runLine(scenario)}</p></header>
<main>
${body()}
${basis.map(sectionMarkup)}
</main>
<footer class="small">Simulated by streamfit ${metadata.version}. Sizes are in powers of 1000.</footer>
<script>${new Markup(built("report-page.js"))}</script>
</body>
</html>
`.source;
    },
  };
}
