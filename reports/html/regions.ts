/** The parts of a run's page that a what-if replaces. The same code fills them for the report and for the changed page. */
import { shellQuote } from "../../scenarios/platforms/shell.js";
import type { Outcome, RunResult } from "../../sim/model/result.js";
import type { RunStudy } from "../../studies/results.js";
import { chartedVerdict, explainedVerdicts, isSizeVerdict, type SizeVerdict } from "../figures.js";
import { causeSections } from "../wording/causes.js";
import { changeSections } from "../wording/changes.js";
import { costSections } from "../wording/costs.js";
import { gateSections } from "../wording/gate.js";
import { glossaryOf } from "../wording/glossary.js";
import { harmSections } from "../wording/harm.js";
import { assumptionSections, runLine, uncertaintySections, warningSections } from "../wording/inputs.js";
import { measuresAllReplicas } from "./charts.js";
import { diskFigures } from "./disk-figure.js";
import { html, type Markup, type Part, pairsMarkup, sectionMarkup } from "./markup.js";
import { bandFigures, releaseFigure, replayFigure, sizeFigure } from "./run-figures.js";
import { verdictBox } from "./verdict-box.js";
import { type Ghosts, withGhost } from "./what-if/ghosts.js";

export const MOST = { explained: 4, rows: 10, inputs: 40 };

/** By the id of the element that holds each. */
export type Regions = Record<"scope" | "answer" | "causes" | "details", Markup>;

interface Extras {
  /** The name under which the scenario is downloaded, if the page may send its reader on to `plan`. */
  planFile?: string;
  ghosts?: Ghosts;
  /** Under the harm. */
  commands?: Part;
}

export function regionsOf(run: RunStudy, { planFile, ghosts, commands }: Extras): Regions {
  const { scenario, uncertainty, verdicts } = run;
  const charted = chartedVerdict(run);
  const size = (verdict?: SizeVerdict) => ghostedSize(run, verdict, ghosts);
  const explained = explainedVerdicts(run, MOST.explained).map((verdict) => [
    ...(verdict !== charted && isSizeVerdict(verdict) ? [size(verdict)] : []),
    ...causeSections(scenario, verdict, MOST.rows),
  ]);
  // The table of all streams stands in for that of the largest.
  const costs = costSections(run, MOST.rows).filter(({ table }) => !table);
  // Each verdict's chart and causes take the page's width. Its tables pair up, the last one's with the costs.
  const explanations = explained.map((figures) => [
    figures.filter(({ table }) => !table).map(sectionMarkup),
    pairsMarkup([...figures.filter(({ table }) => table), ...(figures === explained.at(-1) ? costs : [])]),
  ]);
  const stack = charted && !measuresAllReplicas(charted) ? [size()] : [];
  const replay = replayFigure(run);
  return {
    scope: html`${runLine(scenario)}`,
    answer: html`${verdictBox(run, planFile && `streamfit plan ${shellQuote(planFile)}`)}
${[size(charted), ...harmSections(run.harm, scenario, MOST.rows), ...gateSections(run.gate)].map(sectionMarkup)}
${commands}`,
    causes: html`${bandFigures(run).map(sectionMarkup)}
${uncertainty && pairsMarkup(uncertaintySections(uncertainty, verdicts, MOST.rows))}
${explained.length > 0 ? explanations : pairsMarkup(costs)}`,
    details: html`${[...diskFigures(run), ...stack].map(sectionMarkup)}
${pairsMarkup([releaseFigure(run), withGhost(replay, ghosts?.replay)])}
${changeSections(scenario, MOST.rows).map(sectionMarkup)}
${basisMarkup(run)}`,
  };
}

export function ghostedSize(run: RunResult, verdict: SizeVerdict | undefined, ghosts: Ghosts | undefined) {
  const ghost = ghosts?.sizes.find(({ target }) => target === verdict?.target.name);
  return withGhost(sizeFigure(run, verdict), ghost);
}

function basisMarkup({ scenario, warnings }: Outcome): Markup {
  const sections = [
    ...warningSections(warnings, MOST.inputs),
    ...assumptionSections(scenario.assumptions, MOST.inputs),
  ];
  const terms = glossaryOf(scenario).map(({ term, meaning }) => html`<div><dt>${term}</dt> <dd>${meaning}</dd></div>`);
  return html`${sections.map(sectionMarkup)}
<section id="terms"><h2>Terms</h2><dl>${terms}</dl></section>`;
}
