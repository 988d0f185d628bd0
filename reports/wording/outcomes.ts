/** Many runs of one scenario, a row each. */
import { extent, min } from "d3-array";
import type { Verdict } from "../../sim/model/result.js";
import { bytesText, countText, durationText } from "../../sim/model/words.js";
import type { RunStudy, SweepPoint } from "../../studies/results.js";
import { monthlyCosts } from "../budget.js";
import { costsOf, needsPlace, tabledVerdict, worstVerdict } from "../figures.js";
import { lostKeysText } from "./costs.js";
import { type Cell, type Table, tableOf } from "./section.js";
import { placeName, statusLabel } from "./verdicts.js";

type Run = Omit<SweepPoint, "values"> | RunStudy;

const SCOPES =
  "The verdict is the worst of all targets, and times count from the start. The replay window is the worst partition's. " +
  "Keys, and what a new reader must read to rebuild state, are one copy; what compaction rewrote is all replicas.";

/** The footnote of `outcomeTable`. */
export function outcomeScopes(runs: Run[]): string {
  const [first, last] = extent(
    runs.flatMap(({ verdicts }) => verdicts),
    ({ target }) => target.untilMs,
  );
  if (first === undefined) return SCOPES;
  return `Targets must hold until ${durationText(first)}${last > first ? `, and some until ${durationText(last)}` : ""}. ${SCOPES}`;
}

/** A missing run is one that the platform does not offer. Costs are those of the named streams, or of all. */
export function outcomeTable(
  heading: string,
  runs: { label: string; run?: Run; advice?: string }[],
  streams?: string[],
): Table {
  const rows = runs.map(({ label, run, advice }) => ({
    label,
    advice,
    run,
    size: run && tabledVerdict(run),
    failed: run && failing(run),
    laterMs: run && min(run.verdicts, ({ later }) => later?.atMs),
    costs: run && costsOf(run, streams),
    ...(run && "series" in run && monthlyCosts(run)),
  }));
  type Row = (typeof rows)[number];
  /** A column that is left out if no row has this part, and is empty in those that do not. */
  const of = <Part extends keyof Row>(part: Part, text: (value: NonNullable<Row[Part]>) => string) =>
    rows.some((row) => row[part] !== undefined) && ((row: Row) => (row[part] == null ? "" : text(row[part])));
  // Without its name, a verdict from another target would seem to contradict the sizes beside it.
  const namesTarget = rows.some(({ run, failed, size }) => run && run.verdicts.length > 1 && failed && failed !== size);
  const namesPlace = rows.some(({ size }) => needsPlace(size) || (size?.size.where && size.size.over.length > 0));
  const hasDeadline = rows.some(({ size }) => size?.target.byMs);
  const columns = {
    [heading]: ({ label }: Row) => label,
    verdict: ({ run }: Row) => statusCell(run),
    advice: of("advice", String),
    on: namesTarget && of("failed", ({ target }) => target.name),
    where: namesPlace && of("size", ({ size }) => placeName(size.where ?? {})),
    "its\nlimit": limitsDiffer(rows.map(({ size }) => size)) && of("size", ({ limit }) => bytesText(limit)),
    [hasDeadline ? "at the\ndeadline" : "at the\nstart"]: of("size", ({ atDeadline }) => bytesText(atDeadline)),
    [hasDeadline ? "peak\nafter it" : "peak in\nthe run"]: of("size", ({ worst }) => bytesText(worst)),
    "under\nfrom": of("size", ({ withinFromMs }) => underText(withinFromMs)),
    "fails\nlater": of("laterMs", durationText),
    "disk at\nthe end": !rows.some(({ size }) => size) && of("costs", (costs) => bytesText(costs.diskBytesAtEnd)),
    "shortest\nreplay window": of("costs", ({ replayWindowMs }) => durationText(replayWindowMs)),
    [runs.some(({ run }) => run?.harm) ? "more keys lost\nthan today" : "live keys\nlost"]: of(
      "costs",
      ({ lostKeys }) => lostKeysText(lostKeys),
    ),
    "to\nrebuild": of("costs", ({ rebuildBytes }) => bytesText(rebuildBytes)),
    "compaction\nrewrote":
      rows.some(({ costs }) => costs?.rewrittenBytes) && of("costs", ({ rewrittenBytes }) => bytesText(rewrittenBytes)),
    "disk cost\na month": of("disk_cost_per_month", moneyText),
    "remote cost\na month": of("remote_cost_per_month", moneyText),
  };
  return tableOf(rows, columns, 2 + Number(columns.advice !== false) + Number(namesTarget) + Number(namesPlace));
}

export function limitsDiffer(verdicts: (Verdict | undefined)[]): boolean {
  return new Set(verdicts.flatMap((verdict) => verdict?.limit ?? [])).size > 1;
}

export function failing({ verdicts }: Run): Verdict | undefined {
  return worstVerdict(verdicts.filter(({ status }) => status !== "met"));
}

export function statusCell(run: Run | undefined): Cell {
  if (!run) return { status: "not offered", label: "not offered" };
  const verdict = worstVerdict(run.verdicts);
  return verdict ? { status: verdict.status, label: statusLabel(verdict) } : "no target";
}

function underText(withinFromMs: number | null): string {
  if (withinFromMs === null) return "never";
  return withinFromMs === 0 ? "the start" : durationText(withinFromMs);
}

function moneyText(money: number): string {
  return money < 100 ? money.toFixed(2) : countText(money);
}
