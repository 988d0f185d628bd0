import type { Outcome, Verdict } from "../../sim/model/result.js";
import type { Assumption, Scenario, Warning } from "../../sim/model/scenario.js";
import { bearsOn } from "../../sim/retrial.js";
import type { RunStudy } from "../../studies/results.js";
import { explainedVerdicts } from "../figures.js";
import { causeSections } from "../wording/causes.js";
import { costSections, lossSections } from "../wording/costs.js";
import { gateSections } from "../wording/gate.js";
import { harmSections } from "../wording/harm.js";
import { headlineOf } from "../wording/headline.js";
import { assumptionSections, runLine, uncertaintySections, warningSections } from "../wording/inputs.js";
import type { Section } from "../wording/section.js";
import { shownVerdicts, statusLabel, verdictSentence } from "../wording/verdicts.js";
import { chartText } from "./chart.js";
import { page, paint, paintStatus, paragraph, sectionText, type TextStyle } from "./layout.js";

/** How much of each list is shown, so that a fleet reads as quickly as one stream. */
export const MOST = { verdicts: 8, explained: 2, rows: 6, verboseAssumptions: 20 };

export function runText(run: RunStudy, style: TextStyle): string {
  const { scenario, verdicts, uncertainty } = run;
  const spread = uncertainty ? uncertaintySections(uncertainty, verdicts, MOST.rows) : [];
  // With no target, the sizes are the answer.
  const costs = style.verbose || verdicts.length === 0 ? costSections(run, MOST.rows) : lossSections(run, MOST.rows);
  return page(
    verdictsText(run, style),
    ...sectionTexts([...harmSections(run.harm, scenario, MOST.rows), ...gateSections(run.gate), ...spread], style),
    chartText(run, style),
    ...sectionTexts([...whySections(run, MOST.explained, style), ...costs], style),
    basisText(run, style),
  );
}

export function verdictsText(run: RunStudy, style: TextStyle): string {
  const { shown, footnote } = shownVerdicts(run.verdicts, MOST.verdicts);
  const leadWidth = Math.max(...shown.map((verdict) => statusLabel(verdict).length)) + 2;
  const lines = shown.map((verdict) => verdictText(run.scenario, verdict, leadWidth, style));
  const basis = new Set(shown.flatMap((verdict) => headlineOf(run, verdict).basis));
  const notes = [footnote ?? "", [...basis].join(" ")].filter(Boolean);
  return [...lines, ...notes.map((note) => paragraph(note, style))].join("\n");
}

export function whySections(run: RunStudy, most: number, { verbose = false }: TextStyle): Section[] {
  return explainedVerdicts(run, most).flatMap((verdict) => causeSections(run.scenario, verdict, MOST.rows, verbose));
}

/** What every study ends with: the warnings, the assumed inputs, and what was simulated. */
export function basisText(outcome: Outcome, style: TextStyle): string {
  const { scenario, warnings } = outcome;
  const assumed = style.verbose
    ? assumptionSections(scenario.assumptions, MOST.verboseAssumptions)
    : assumptionSections(tellingAssumptions(outcome), MOST.rows);
  const more = style.verbose ? "" : " --verbose adds the defaults and more.";
  const line = paint(paragraph(`${scenario.name}: ${runLine(scenario)}.${more}`, style), "dim", style);
  return [...sectionTexts([...warningSections(warnings, MOST.rows), ...assumed], style), line].join("\n\n");
}

/** Those that are no mere default and bear on a target, unless its doubt has named them already. */
function tellingAssumptions({ scenario, verdicts }: Outcome): Assumption[] {
  const { assumptions, targets } = scenario;
  const doubts = shownVerdicts(verdicts, MOST.verdicts).shown.flatMap((verdict) => verdict.doubts);
  return assumptions.filter(
    (one) =>
      one.kind !== "default" &&
      (targets.length === 0 || targets.some((target) => bearsOn(one, target, scenario))) &&
      !doubts.some(({ message }) => message.includes(one.message)),
  );
}

export function sectionTexts(sections: Section[], style: TextStyle): string[] {
  return sections.map((section) => sectionText(section, style));
}

/** Every warning, or nothing if there are none. */
export function warningsText(warnings: Warning[], style: TextStyle): string {
  return warnings.length === 0 ? "" : page(...sectionTexts(warningSections(warnings, Infinity), style));
}

function verdictText(scenario: Scenario, verdict: Verdict, leadWidth: number, style: TextStyle): string {
  const { status, target } = verdict;
  const label = statusLabel(verdict);
  const sentence = `${target.name}: ${verdictSentence(scenario, verdict)}`;
  const text = paragraph(sentence, style, label.padEnd(leadWidth));
  return paint(paintStatus(label.toUpperCase(), status, style), "bold", style) + text.slice(label.length);
}
