/** report.html: one file that needs no network. */
import metadata from "../../package.json" with { type: "json" };
import type { Comparison, PlanStudy, RunStudy, Solution } from "../../studies/results.js";
import { planHeadline, planNoteSections, planSections, settingSections } from "../wording/plan.js";
import { comparisonBasis, comparisonHeadline, comparisonSection, offeredRules } from "../wording/rules.js";
import { replaysFigure, ruleFigures, sizesFigure } from "./comparison-figures.js";
import { commandMarkup, dataMarkup, html, listMarkup, Markup, pairsMarkup, sectionMarkup } from "./markup.js";
import { MOST, regionsOf } from "./regions.js";
import { streamTableOf } from "./stream-table.js";
import { kitOf, setupOf } from "./what-if/kit.js";

/** Gives the text of one of the page's scripts or of its style sheet, as build.js made it. */
export type BuiltFile = (name: "report-page.js" | "report-page.css" | "report-worker.js") => string;

const POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; worker-src blob:";

export function runPage(run: RunStudy, built: BuiltFile): Iterable<string> {
  return pageOf(built, run);
}

export function solutionPage({ explanation, changes, command, result }: Solution, built: BuiltFile): Iterable<string> {
  const [headline, ...details] = explanation;
  return pageOf(
    built,
    result,
    () => html`<p class="headline">${headline}</p>
${listMarkup(details)}
${settingSections(changes, MOST.inputs).map(sectionMarkup)}
${command !== null && commandMarkup(command)}`,
  );
}

export function planPage(plan: PlanStudy, built: BuiltFile): Iterable<string> {
  return pageOf(
    built,
    plan.result,
    () => html`<p class="headline">${planHeadline(plan)}</p>
${[...planSections(plan, MOST.inputs), ...planNoteSections(plan)].map(sectionMarkup)}`,
  );
}

/** The run under the comparison is that of the recommended rule, or else of the first. It has the warnings of all. */
export function comparisonPage(comparison: Comparison, built: BuiltFile): Iterable<string> {
  const rows = offeredRules(comparison);
  const { rule, result } = rows.find((row) => row.rule === comparison.recommended) ?? rows[0];
  const { warnings, scenario } = comparisonBasis(comparison);
  return pageOf(
    built,
    { ...result, warnings, scenario: { ...result.scenario, assumptions: scenario.assumptions } },
    () => html`<p class="headline">${comparisonHeadline(comparison)}</p>
${[comparisonSection(comparison), sizesFigure(comparison), replaysFigure(comparison)].map(sectionMarkup)}
${pairsMarkup(ruleFigures(comparison))}
<p class="headline in-detail">The rule ${rule} in detail</p>`,
  );
}

/** It is made when it is read, so that a caller who wants only the tables does not pay for it. `lead` is a study's answer. */
function pageOf(built: BuiltFile, run: RunStudy, lead?: () => Markup): Iterable<string> {
  return {
    *[Symbol.iterator]() {
      const { name } = run.scenario;
      const kit = kitOf(run);
      const { scope, answer, causes, details } = regionsOf(run, { planFile: lead ? undefined : kit.file });
      yield html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<title>${name} · streamfit</title>
<style>${new Markup(built("report-page.css"))}</style>
</head>
<body data-state="sent">
<header><div><h1>${name}</h1><p class="small" id="scope">${scope}</p></div>
<nav aria-label="In this page"><a href="#what-if">What if</a> <a href="#streams">Streams</a> <a href="#terms">Terms</a></nav></header>
<main>
${lead && html`<div id="lead">${lead()}</div>`}
<div id="run">
<div id="changed" hidden><p role="status"><span id="changed-status"></span> <b>Changed: this is no longer the report that was sent.</b></p><ul id="differences"></ul></div>
<div id="answer">${answer}</div>
${WHAT_IF}
<div id="causes">${causes}</div>
${streamsMarkup(run)}
<div id="details">${details}</div>
</div>
</main>
<footer class="small">Simulated by streamfit ${metadata.version}. Sizes are in powers of 1000.</footer>
<p id="spoken" class="unseen" aria-live="polite"></p>
${dataMarkup(streamTableOf(run), "stream-data")}
${dataMarkup(setupOf(run, kit), "setup")}
${dataMarkup(kit, "kit")}
<script type="text/plain" id="simulator">${new Markup(built("report-worker.js"))}</script>
<script>${new Markup(built("report-page.js"))}</script>
</body>
</html>
`.source;
    },
  };
}

const WHAT_IF = html`<aside id="what-if" tabindex="-1" aria-labelledby="what-if-title">
<div class="top"><h2 id="what-if-title">What if</h2>
<div id="actions" hidden><button type="button" id="reset">Reset</button> <button type="button" id="download">Download scenario</button></div></div>
<p class="choice" id="stream-choice" hidden><label for="stream">Stream</label> <select id="stream" name="stream"></select></p>
<p class="choice" id="broker-choice" hidden><label for="broker">Broker</label> <select id="broker" name="broker"></select></p>
<p class="refusal" id="refusal" role="alert"></p>
<div id="controls"><p class="small">Starting the simulator… <noscript>It needs JavaScript.</noscript></p></div>
</aside>`;

function streamsMarkup({ streams }: RunStudy): Markup {
  const ifSeveral = streams.length < 2 && "hidden";
  return html`<section id="streams"><h2>Streams</h2>
<p class="small">Size: disk at the start, all replicas. Peak and growth: over the run. The rest: one copy, at the end.</p>
<div id="stream-curve"></div>
<p class="choice" ${ifSeveral}><label for="stream-filter">Filter</label> <input type="search" id="stream-filter" autocomplete="off" spellcheck="false" placeholder="orders  compact  size&gt;1GB  retention&lt;7d"></p>
<div class="table" id="stream-table"></div>
<p class="small footnote" ${ifSeveral}><span id="stream-count" role="status"></span> <button type="button" id="more-streams" hidden>Show more</button></p>
</section>`;
}
