/** What a command's text ends with, once its files are written: where they are, and what to do next. */
import path from "pathe";
import { platformOf } from "../../scenarios/format/config.js";
import { shellQuote } from "../../scenarios/platforms/shell.js";
import { listText } from "../../scenarios/values/errors.js";
import type { PlanStudy, RunStudy } from "../../studies/results.js";
import { headlineOf } from "../wording/headline.js";
import { hasSteps } from "../wording/plan.js";
import { shownVerdicts } from "../wording/verdicts.js";
import { page, paint, paragraph, printable, type TextStyle, widthOf } from "./layout.js";
import { MOST } from "./run.js";

export function filesText(folder: string, names: string[], style: TextStyle): string {
  const first = names.find((name) => name.endsWith(".html")) ?? names.find((name) => name.endsWith(".csv")) ?? names[0];
  const tables = names.filter((name) => name !== first && name.endsWith(".csv"));
  const counted = style.verbose || tables.length < 3 ? [] : tables;
  const others = names.filter((name) => name !== first && !counted.includes(name));
  if (counted.length > 0) others.push(`${counted.length} CSV files`);
  // The path is never folded, so that it can be copied.
  const [title, file] = ["Reports  ", printable(path.join(folder, first))];
  const beside = `with ${listText(others, "and")}`;
  const fits = `${title}${file} ${beside}`.length <= widthOf(style);
  const rest = fits ? ` ${beside}` : `\n${paragraph(beside, style, " ".repeat(title.length))}`;
  return page(paint(title, "bold", style) + file + (others.length > 0 ? rest : ""));
}

/** What to do about the worst verdict. `run` has tried no remedy, so it gives the command that does, with these words. */
export function nextText(run: RunStudy, planWords: string[], style: TextStyle): string {
  const headlines = shownVerdicts(run.verdicts, MOST.verdicts).shown.map((verdict) => headlineOf(run, verdict));
  const headline = headlines.find(({ needsPlan }) => needsPlan) ?? headlines[0];
  if (!headline) return "";
  return stepText(
    headline.next,
    headline.needsPlan && ["streamfit", "plan", ...planWords].map(shellQuote).join(" "),
    style,
  );
}

/** How to carry a plan out, once its scripts are in their folder. */
export function applyText(plan: PlanStudy, folder: string, style: TextStyle): string {
  if (plan.obstacle || !hasSteps(plan)) return "";
  const server = platformOf(plan.today.fields).connection ? "BOOTSTRAP_SERVER=HOST:PORT " : "";
  const script = shellQuote(path.join(folder, "apply.sh").replace(/^-/, "./-"));
  return stepText(
    "Nothing has been changed. Read apply.sh, then run it; undo.sh puts the settings back.",
    `${server}bash ${script}`,
    style,
  );
}

/** A command is never folded. */
function stepText(advice: string, command: string | false, style: TextStyle): string {
  return `\n${paragraph(advice, style)}\n${command ? `  ${printable(command)}\n` : ""}`;
}
