/** Figures that several reports derive from a result in the same way. */

import { greatest, groups, max, min, sort, sum } from "d3-array";
import {
  assuredReplayMs,
  holds,
  type Outcome,
  type RunResult,
  type SizeDetail,
  type Status,
  type StreamColumn,
  type StreamSeries,
  type Verdict,
} from "../sim/model/result.js";
import type { SizeTarget } from "../sim/model/scenario.js";
import type { RunStudy } from "../studies/results.js";

export type SizeVerdict = Verdict & { target: SizeTarget; size: SizeDetail };

export const statusesBestFirst: Status[] = ["met", "uncertain", "relapses", "late", "missed"];

export function isSizeVerdict(verdict: Verdict): verdict is SizeVerdict {
  return verdict.target.kind === "size" && verdict.size !== undefined;
}

/** The first of those with the worst status. */
export function worstVerdict(verdicts: Verdict[]): Verdict | undefined {
  return greatest(verdicts, ({ status }) => statusesBestFirst.indexOf(status));
}

/** A broker over its limit comes before all else: a full disk must never be lost in a list that is cut. */
export function worstFirst(verdicts: Verdict[]): Verdict[] {
  const fillsBroker = ({ target, status }: Verdict) =>
    target.kind === "size" && target.scope === "broker" && !holds({ status });
  return sort(
    verdicts,
    (verdict) => !fillsBroker(verdict),
    ({ status }) => -statusesBestFirst.indexOf(status),
  );
}

/** The verdicts whose causes a report gives: the worst few or, if all are met, the one that is charted. */
export function explainedVerdicts(outcome: Outcome, most: number): Verdict[] {
  const unmet = worstFirst(outcome.verdicts).filter(({ status }) => status !== "met");
  const charted = chartedVerdict(outcome);
  // Two limits on one disk have one explanation.
  const subjectOf = ({ target, size, worst, worstAtMs }: Verdict) => (size ? `${worst} ${worstAtMs}` : target);
  const distinct = groups(unmet, subjectOf).map(([, [first]]) => first);
  return unmet.length > 0 || !charted ? distinct.slice(0, most) : [charted];
}

/** The size target that a run's chart is drawn against. */
export function chartedVerdict({ verdicts }: Pick<Outcome, "verdicts">): SizeVerdict | undefined {
  return worstFirst(verdicts).find(isSizeVerdict);
}

/** The size target that a table of runs is measured by: the same one in every row. */
export function tabledVerdict({ verdicts }: Pick<Outcome, "verdicts">): SizeVerdict | undefined {
  return verdicts.find(isSizeVerdict);
}

/** The highest since each sample before, of what a verdict measures or else of the cluster's disk. */
export function peaksOf({ series, verdicts }: RunResult, verdict: Verdict | undefined): Float64Array {
  return verdict ? series.targets[verdicts.indexOf(verdict)].worst : series.cluster.peakDiskBytes;
}

/** The same at each sample itself. */
export function sizesOf({ series, verdicts }: RunResult, verdict: Verdict | undefined): Float64Array {
  return verdict ? series.targets[verdicts.indexOf(verdict)].value : series.cluster.diskBytes;
}

/** The floor says something only where most of it is in compacted streams. */
export function hasFloor({ size }: SizeVerdict): boolean {
  return 2 * size.compactedFloorBytes > size.floorBytes;
}

/** What the rules cost on the named streams together, or on all. Where settings change, the keys are those of the harm. */
export function costsOf({ streams, harm }: Pick<RunStudy, "streams" | "harm">, names?: string[]) {
  const named = new Set(names);
  const chosen = names ? streams.filter(({ name }) => named.has(name)) : streams;
  return {
    diskBytesAtEnd: sum(chosen, (stream) => stream.diskBytesAtEnd),
    replayWindowMs: min(chosen, assuredReplayMs) ?? 0,
    lostKeys: sum<{ lostKeys: number }>(harm ?? chosen, (stream) => stream.lostKeys),
    rebuildBytes: sum(chosen, (stream) => stream.rebuildBytes),
    rewrittenBytes: sum(chosen, (stream) => stream.rewrittenBytes),
  };
}

/** One column of these streams' series, added up. */
export function totalOf(streams: StreamSeries[], column: StreamColumn): Float64Array {
  const total = new Float64Array(streams[0][column].length);
  for (const { [column]: values } of streams)
    for (let sample = 0; sample < total.length; sample++) total[sample] += values[sample];
  return total;
}

/** Every disk of the cluster, with its series and its broker's id. */
export function disksOf({ scenario, series }: RunResult) {
  return series.brokers.flatMap(({ id, disks, cleanerBusy }, index) =>
    scenario.cluster.brokers[index].disks.map((disk, at) => ({ ...disk, ...disks[at], broker: id, cleanerBusy })),
  );
}

/** Whether a verdict's limit means nothing without its place: a directory, or one of several unequal disks. */
export function needsPlace(verdict: Verdict | undefined): boolean {
  if (!verdict || !isSizeVerdict(verdict)) return false;
  return verdict.size.where?.dir !== undefined || verdict.limit !== verdict.target.limitBytes;
}

export function highest(values: Iterable<number>): number {
  return max(values) ?? 0;
}

export function secondsOf(ms: number): number;
export function secondsOf(ms: number | null | undefined): number | null;
export function secondsOf(ms: number | null | undefined): number | null {
  return ms === null || ms === undefined ? null : Math.round(ms) / 1000;
}

/** `diskBytes` as `disk_bytes`. */
export function snakeCase(name: string): string {
  return name.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`);
}

/** The unit of a target's figures in CSV and JSON. */
export const targetUnits = { size: "bytes", replay: "s", erase: "s", "keep-keys": "keys" } as const;

/** A verdict's figure as a plain number in that unit. */
export function inTargetUnit({ target }: Verdict, figure: number): number {
  if (target.kind === "size") return Math.round(figure);
  return target.kind === "keep-keys" ? Number(figure.toFixed(2)) : secondsOf(figure);
}
