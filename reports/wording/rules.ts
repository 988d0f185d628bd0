/** Compared rules in words. */

import { greatest, groups } from "d3-array";
import { countedText, listText } from "../../scenarios/values/errors.js";
import type { Outcome, Verdict } from "../../sim/model/result.js";
import { type Cluster, settingsAt } from "../../sim/model/scenario.js";
import { bytesText } from "../../sim/model/words.js";
import { leverName } from "../../sim/verdict/settings-named.js";
import { blocksText, harmsText } from "../../studies/harm-words.js";
import type { ComparedRule, Comparison, Guarantee } from "../../studies/results.js";
import { pairText } from "../../studies/search/changes.js";
import { mendingText } from "../../studies/search/mends.js";
import { tabledVerdict } from "../figures.js";
import { failing, limitsDiffer, outcomeScopes, outcomeTable } from "./outcomes.js";
import type { Section } from "./section.js";
import { momentText } from "./time.js";
import { comparedMeasureText } from "./verdicts.js";

const NAMES_LISTED = 3;
const MONEY_SCOPE =
  " Costs are the whole cluster's at the end of the run: the disk to buy, with its spare room, and one remote copy.";

/** `a, b, c and 12 more`. */
export function namesText(names: string[]): string {
  const more = names.length - NAMES_LISTED;
  return more > 1 ? `${names.slice(0, NAMES_LISTED).join(", ")} and ${more} more` : names.join(", ");
}

/** One promise if all the streams make the same; otherwise each promise, with the streams that make it. */
export function guaranteeText(guarantees: Guarantee[], part: "survives" | "gone", most = Infinity): string {
  const promises = groups(guarantees, (guarantee) => guarantee[part]);
  if (promises.length === 1) return promises[0][0];
  const texts = promises.map(([text, alike]) => `${text} (${namesText(alike.map(({ stream }) => stream))})`);
  return [...texts.slice(0, most), ...(texts.length > most ? ["the others are in comparison.csv"] : [])].join("; ");
}

export function offeredRules({ rules }: Comparison) {
  return rules.filter((row) => row.offered);
}

/** How many rules meet every target, and which one to take. */
export function comparisonHeadline(comparison: Comparison): string {
  const rules = offeredRules(comparison);
  const { verdicts } = rules[0].result;
  if (verdicts.length === 0) return "The scenario has no target, so the rules are compared by size and cost.";
  const goal = verdicts.length === 1 ? verdicts[0].target.name : "every target";
  const meeting = rules.filter(({ result }) => result.verdicts.every(({ status }) => status === "met"));
  const count =
    meeting.length === 0
      ? `No rule here meets ${goal}.`
      : `${meeting.length} of ${rules.length} rules ${meeting.length === 1 ? "meets" : "meet"} ${goal}.`;
  const best = rules.find(({ rule }) => rule === comparison.recommended);
  if (!best)
    return meeting.length === 0
      ? count
      : `${count} None is recommended, since each loses live keys or cuts off a reader.`;
  const { harm = [], scenario } = best.result;
  const cost = harm.length === 0 ? "It loses nothing." : `Its harm: ${harmsText(harm, scenario)}.`;
  const doubt = meeting.includes(best) ? "" : " Its verdict is uncertain.";
  const restsOnPasses = scenario.streams.some(({ name }, stream) => {
    const { keyed, ageBoundMs, byteCeiling } = settingsAt(scenario, stream, Infinity);
    const isChosen =
      comparison.streams.length === 1
        ? name === comparison.streams[0]
        : best.found?.changes.some((one) => one.stream === name);
    return isChosen && keyed && Math.min(ageBoundMs, byteCeiling) === Infinity;
  });
  const caveat = restsOnPasses ? " The size that compaction leaves is a forecast, which no rule enforces." : "";
  const isUnnamed = best.rule === "plan" || best.found?.mends.some((mend) => !best.rule.includes(mendingText(mend)));
  const steps = isUnnamed ? ` (${namesText(stepsOf(best))})` : "";
  return `${count} Recommended: ${best.rule}${steps}. ${cost}${doubt}${caveat}`;
}

/** What a row that the search found changes. */
function stepsOf({ found }: Extract<ComparedRule, { offered: true }>): string[] {
  const { changes = [], moves = [], mends = [] } = found ?? {};
  return [
    ...mends.map(mendingText),
    ...changes.map((one) => `${pairText(one)} on ${one.stream ?? "the brokers"}`),
    ...(moves.length > 0 ? [`${countedText(moves.length, "replica")} moved`] : []),
  ];
}

/** A rule is named as --rule takes it, which is not what an operator calls it. */
function ruleWordsText({ rules }: Comparison, cluster: Cluster): string {
  const words = { keyed: "compaction", age: leverName(cluster, "ageBound"), bytes: leverName(cluster, "byteCeiling") };
  const used = new Set(rules.flatMap(({ rule }) => rule.split(/[+=,]/)));
  const meanings = Object.entries(words).flatMap(([word, meaning]) =>
    used.has(word) ? `"${word}" is ${meaning}` : [],
  );
  return meanings.length > 0 ? `In a rule, ${listText(meanings, "and")}. ` : "";
}

export function adviceOf({ recommended }: Comparison, row: ComparedRule): string | undefined {
  return row.rule === recommended ? "recommended" : row.offered && row.blocks.length > 0 ? "not allowed" : undefined;
}

export function comparisonSection(comparison: Comparison): Section {
  const { rules, streams, notes } = comparison;
  const runs = offeredRules(comparison).map(({ result }) => result);
  const [{ start, cluster }, verdicts] = [runs[0].scenario, runs.map(tabledVerdict)];
  const against = ({ limit, target }: Verdict) =>
    `${limitsDiffer(verdicts) ? "its limit" : bytesText(limit)}${target.byMs > 0 ? ` by ${momentText(start, target.byMs)}` : ""}`;
  const sizes = verdicts[0]
    ? `Sizes are of ${comparedMeasureText(runs)}, against ${against(verdicts[0])}.`
    : "Disk is all replicas.";
  const rows = rules.map((row) => ({
    label: row.rule,
    run: row.offered ? row.result : undefined,
    advice: adviceOf(comparison, row),
  }));
  return {
    title: `Rules for ${namesText(streams)}`,
    table: outcomeTable("rule", rows, streams),
    points: notes,
    footnote: `${ruleWordsText(comparison, cluster)}${sizes} ${outcomeScopes(runs)}${cluster.prices ? MONEY_SCOPE : ""}`,
  };
}

/** What each rule promises whatever is written, and what it fails or loses in this scenario. */
export function guaranteeSections({ rules }: Comparison): Section[] {
  return rules.map((row) => {
    if (!row.offered) return { title: row.rule, points: [`Not offered: ${row.reason}`] };
    const { harm = [], scenario } = row.result;
    const steps = stepsOf(row);
    const verdict = failing(row.result);
    const [finding] = verdict ? [...verdict.doubts, ...verdict.causes] : [];
    const promise = (part: "survives" | "gone") =>
      guaranteeText(row.guarantees, part, NAMES_LISTED).replace(/\.?$/, ".");
    return {
      title: row.rule,
      points: [
        ...(steps.length > 0 ? [`Changes: ${namesText(steps)}.`] : []),
        `Harm: ${harm.length === 0 ? "none" : harmsText(harm, scenario)}.`,
        ...(row.blocks.length > 0 ? [`Not allowed: it ${blocksText(row.blocks)}`] : []),
        `Survives: ${promise("survives")}`,
        `Gone: ${promise("gone")}`,
        ...(verdict && finding ? [`Why ${verdict.target.name} is not met: ${finding.message}`] : []),
      ],
    };
  });
}

/** The first rule's run, with the warnings of every rule and the fullest form of each assumption. */
export function comparisonBasis(comparison: Comparison): Outcome {
  const results = offeredRules(comparison).map(({ result }) => result);
  const assumed = results.flatMap(({ scenario }) => scenario.assumptions);
  const assumptions = groups(assumed, ({ path }) => path).flatMap(
    ([, alike]) => greatest(alike, ({ message }) => message.length) ?? [],
  );
  const warnings = results.flatMap((result) => result.warnings);
  return { ...results[0], scenario: { ...results[0].scenario, assumptions }, warnings };
}
