/** What `run` prints. */
import path from "pathe";
import { shellQuote } from "../../scenarios/platforms/shell.js";
import type { Outcome, Verdict } from "../../sim/model/result.js";
import type { Scenario, Warning } from "../../sim/model/scenario.js";
import type { RunStudy } from "../../studies/results.js";
import { explainedVerdicts } from "../figures.js";
import { causeSections } from "../wording/causes.js";
import { costSections } from "../wording/costs.js";
import { gateSections } from "../wording/gate.js";
import { harmSections } from "../wording/harm.js";
import { assumptionSections, runLine, uncertaintySections, warningSections } from "../wording/inputs.js";
import type { Section } from "../wording/section.js";
import { shownVerdicts, statusLabel, verdictSentence } from "../wording/verdicts.js";
import { chartText } from "./chart.js";
import { page, paint, paintStatus, paragraph, printable, sectionText, type TextStyle } from "./layout.js";

/** How much of each list is shown, so that a fleet reads as quickly as one stream. */
export const MOST = { verdicts: 8, explained: 2, rows: 6, assumptions: 10 };

export function runText(run: RunStudy, style: TextStyle): string {
  const { scenario, verdicts, uncertainty } = run;
  const spread = uncertainty ? uncertaintySections(uncertainty, verdicts, MOST.rows) : [];
  const sections = [
    ...explainedVerdicts(run, MOST.explained).flatMap((verdict) => causeSections(scenario, verdict, MOST.rows)),
    ...costSections(run, MOST.rows),
  ];
  return page(
    verdictsText(run, style),
    ...sectionTexts(harmSections(run.harm, scenario, MOST.rows), style),
    ...sectionTexts(gateSections(run.gate), style),
    ...sectionTexts(spread, style),
    chartText(run, style),
    ...sectionTexts(sections, style),
    basisText(run, style),
  );
}

export function verdictsText({ scenario, verdicts }: Outcome, style: TextStyle): string {
  const { shown, footnote } = shownVerdicts(verdicts, MOST.verdicts);
  const leadWidth = Math.max(...shown.map((verdict) => statusLabel(verdict).length)) + 2;
  const lines = shown.map((verdict) => verdictText(scenario, verdict, leadWidth, style));
  return [...lines, ...(footnote ? [paragraph(footnote, style)] : [])].join("\n");
}

/** What every study ends with: the warnings, the assumed inputs, and what was simulated. */
export function basisText({ scenario, warnings }: Outcome, style: TextStyle): string {
  const sections = [
    ...warningSections(warnings, MOST.rows),
    ...assumptionSections(scenario.assumptions, MOST.assumptions),
  ];
  const line = paint(paragraph(`${scenario.name}: ${runLine(scenario)}.`, style), "dim", style);
  return [...sectionTexts(sections, style), line].join("\n\n");
}

export function sectionTexts(sections: Section[], style: TextStyle): string[] {
  return sections.map((section) => sectionText(section, style));
}

/** Every warning, or nothing if there are none. */
export function warningsText(warnings: Warning[], style: TextStyle): string {
  return warnings.length === 0 ? "" : page(...sectionTexts(warningSections(warnings, Infinity), style));
}

export function filesText(folder: string, names: string[], style: TextStyle): string {
  const first = names.find((name) => name.endsWith(".html")) ?? names.find((name) => name.endsWith(".csv")) ?? names[0];
  const others = names.filter((name) => name !== first);
  const lines = [`${paint("Reports", "bold", style)}  ${printable(path.join(folder, first))}`];
  if (others.length > 0) lines.push(paragraph(`Beside it: ${others.join(", ")}`, style, " ".repeat(9)));
  return page(lines.join("\n"));
}

/** Where a target is not met, `run` gives no remedy of its own, since it has tried none. The command is never wrapped. */
export function planHintText({ verdicts }: Outcome, words: string[], style: TextStyle): string {
  if (verdicts.every(({ status }) => status === "met")) return "";
  const command = ["streamfit", "plan", ...words].map(shellQuote).join(" ");
  return `\n${paragraph("To find the least harmful changes that meet every target:", style)}\n  ${command}\n`;
}

function verdictText(scenario: Scenario, verdict: Verdict, leadWidth: number, style: TextStyle): string {
  const { status, target } = verdict;
  const label = statusLabel(verdict);
  const sentence = `${target.name}: ${verdictSentence(scenario, verdict)}`;
  const text = paragraph(sentence, style, label.padEnd(leadWidth));
  return paint(paintStatus(label.toUpperCase(), status, style), "bold", style) + text.slice(label.length);
}
