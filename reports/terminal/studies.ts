import type { Comparison, PlanStudy, Solution, Sweep } from "../../studies/results.js";
import { tabledVerdict } from "../figures.js";
import { costSections, lossSections } from "../wording/costs.js";
import { harmSections } from "../wording/harm.js";
import { warningSections } from "../wording/inputs.js";
import { outcomeScopes, outcomeTable } from "../wording/outcomes.js";
import { planHeadline, planNoteSections, planSections, settingSections } from "../wording/plan.js";
import { comparisonBasis, comparisonHeadline, comparisonSection, guaranteeSections } from "../wording/rules.js";
import { shortened } from "../wording/section.js";
import { scopeText } from "../wording/verdicts.js";
import { chartText } from "./chart.js";
import { page, paint, paragraph, printable, sectionText, type TextStyle } from "./layout.js";
import { basisText, MOST, sectionTexts, verdictsText, whySections } from "./run.js";

const [MOST_POINTS, MOST_CHANGES] = [40, 20];

const headlineText = (text: string, style: TextStyle) => paint(paragraph(text, style), "bold", style);

export function comparisonText(comparison: Comparison, style: TextStyle): string {
  return page(
    headlineText(comparisonHeadline(comparison), style),
    sectionText(comparisonSection(comparison), style),
    sectionTexts(guaranteeSections(comparison), style).join("\n"),
    basisText(comparisonBasis(comparison), style),
  );
}

export function solutionText({ value, explanation, changes, command, result }: Solution, style: TextStyle): string {
  const [title, ...points] = explanation;
  const solved = value !== null;
  const answer = solved
    ? [...harmSections(result.harm, result.scenario, MOST.rows), ...settingSections(changes, MOST_CHANGES)]
    : [];
  const costs = style.verbose ? costSections(result, MOST.rows) : lossSections(result, MOST.rows);
  return page(
    headlineText(title, style),
    ...sectionTexts([...answer, ...shortened({ title: solved ? "Notes" : "Why not", points }, Infinity)], style),
    // Never folded or indented, so that it can be pasted.
    command?.split("\n").map(printable).join("\n"),
    `${headlineText(solved ? "With that in place" : "The nearest try", style)}\n${verdictsText(result, style)}`,
    chartText(result, style),
    ...sectionTexts(solved ? costs : whySections(result, 1, style), style),
    basisText(result, style),
  );
}

export function planText(plan: PlanStudy, style: TextStyle): string {
  const { result, obstacle } = plan;
  const harm = obstacle ? [] : harmSections(result.harm, result.scenario, MOST_CHANGES);
  return page(
    headlineText(planHeadline(plan), style),
    ...sectionTexts([...planSections(plan, MOST_CHANGES), ...harm, ...planNoteSections(plan)], style),
    `${headlineText(obstacle ? "As it stands" : "With that in place", style)}\n${verdictsText(result, style)}`,
    chartText(result, style),
    basisText(result, style),
  );
}

export function sweepText({ paths, points }: Sweep, style: TextStyle): string {
  const meeting = points.filter(({ verdicts }) => verdicts.every(({ status }) => status === "met"));
  const headline =
    points[0].verdicts.length === 0
      ? "The scenario has no target, so the runs are compared by size and cost."
      : `Every target is met in ${meeting.length} of ${points.length} runs.`;
  // The values share a column, so that each part of a table that is too wide still names its rows.
  const rows = points.map((run) => ({ label: run.values.join(" / "), run }));
  const table = outcomeTable(paths.map(lastPartOf).join(" /\n"), rows);
  const sized = tabledVerdict(points[0]);
  const sizes = sized ? `Sizes are those of ${sized.target.name} (${scopeText(sized)}).` : "Disk is all replicas.";
  const grid = { title: `Varying ${paths.join(" and ")}`, table, footnote: `${sizes} ${outcomeScopes(points)}` };
  const warnings = points.flatMap((point) => point.warnings);
  return page(
    headlineText(headline, style),
    ...sectionTexts([...shortened(grid, MOST_POINTS, "sweep.csv"), ...warningSections(warnings, MOST.rows)], style),
  );
}

/** `streams.orders.config.retention.ms` as `retention.ms`. */
function lastPartOf(field: string): string {
  return field.replace(/^.*\bconfig\.|^.*\./, "");
}
