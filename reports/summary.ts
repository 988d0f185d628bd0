/** summary.json, which `--json` also prints. */
import metadata from "../package.json" with { type: "json" };
import type { Held, Outcome, ReaderOutcome, StreamOutcome, Verdict } from "../sim/model/result.js";
import type { Scenario } from "../sim/model/scenario.js";
import type {
  Comparison,
  Harm,
  PlanStudy,
  ReplicaMove,
  RunStudy,
  SettingChange,
  Solution,
  Sweep,
  Uncertainty,
} from "../studies/results.js";
import { mendingStep } from "../studies/search/mends.js";
import { monthlyCosts } from "./budget.js";
import {
  costsOf,
  inTargetUnit,
  isSizeVerdict,
  type SizeVerdict,
  secondsOf,
  snakeCase,
  targetUnits,
} from "./figures.js";
import { byHandSteps, planHeadline, planNotes, restartSteps } from "./wording/plan.js";

export function runIdentity({ name, engine, seed }: Scenario) {
  return { scenario: name, version: metadata.version, engine, seed };
}

export function runSummary(run: Outcome & Pick<RunStudy, "uncertainty" | "harm" | "gate">) {
  const { scenario, uncertainty } = run;
  return {
    ...runIdentity(scenario),
    platform: scenario.cluster.platform,
    start: scenario.start ? new Date(scenario.start.epochMs).toISOString() : null,
    duration_s: secondsOf(scenario.durationMs),
    horizon_s: secondsOf(scenario.horizonMs),
    ...outcomeSummary(run),
    ...(run.harm && { harm: run.harm.map(harmSummary) }),
    ...(run.gate && { gate: { passes: run.gate.blocks.length === 0, ...run.gate } }),
    ...(uncertainty && { uncertainty: uncertaintySummary(uncertainty, run.verdicts) }),
    assumptions: scenario.assumptions.map(({ guess: _, ...assumption }) => assumption),
  };
}

export function comparisonSummary({ name, streams, rules, recommended, notes }: Comparison) {
  return {
    scenario: name,
    version: metadata.version,
    streams,
    recommended,
    rules: rules.map((row) =>
      row.offered
        ? {
            rule: row.rule,
            offered: true as const,
            ...runSummary(row.result),
            ...monthlyCosts(row.result),
            guarantees: row.guarantees,
            recommended: row.rule === recommended,
            blocked_by: row.blocks.map(({ text }) => text),
            ...(row.found && { ...actionsSummary(row.found), by_hand: row.found.mends.map(mendingStep) }),
          }
        : { rule: row.rule, offered: false as const, status: "not offered", reason: row.reason, targets: [] },
    ),
    notes,
  };
}

export function solutionSummary(solution: Solution) {
  return {
    setting: solution.setting,
    value: solution.value,
    value_text: solution.valueText,
    command: solution.command,
    settings: solution.settings,
    changes: solution.changes.map(changeSummary),
    for_streams: solution.streams,
    at_s: secondsOf(solution.atMs),
    replay_window_s: secondsOf(
      costsOf(solution.result, solution.streams.length > 0 ? solution.streams : undefined).replayWindowMs,
    ),
    lost_keys: Math.round(solution.lostKeys),
    explanation: solution.explanation,
    ...runSummary(solution.result),
  };
}

export function planSummary(plan: PlanStudy) {
  return {
    found: plan.obstacle === undefined,
    ...actionsSummary(plan),
    throttle_bytes_per_s: plan.copying?.bytesPerSecond ?? null,
    by_hand: [...restartSteps(plan), ...byHandSteps(plan)],
    disk_instead_bytes: plan.diskInstead.bytes,
    explanation: [planHeadline(plan), ...planNotes(plan)],
    ...runSummary(plan.result),
    ...monthlyCosts(plan.result),
  };
}

function actionsSummary({ changes, moves }: { changes: SettingChange[]; moves: ReplicaMove[] }) {
  return {
    changes: changes.map(changeSummary),
    moves: moves.map(({ stream, partition, from, to, fromDir, toDir }) => ({
      stream,
      partition,
      from,
      to,
      ...(fromDir && { from_dir: fromDir }),
      ...(toDir && { to_dir: toDir }),
    })),
  };
}

const changeSummary = ({ stream, setting, from, to }: SettingChange) => ({ stream, setting, from, to });

export function sweepSummary({ name, paths, points }: Sweep) {
  return {
    scenario: name,
    version: metadata.version,
    paths,
    points: points.map((point) => ({
      values: Object.fromEntries(paths.map((path, index) => [path, point.values[index]])),
      ...outcomeSummary(point),
      harm: point.harm?.map(harmSummary),
    })),
  };
}

export function summaryJson(summary: object): string {
  return `${JSON.stringify(summary, null, 2)}\n`;
}

function harmSummary({ stream, replayWindowMs, lostKeys, readers }: Harm) {
  return {
    stream,
    replay_window_s: { from: secondsOf(replayWindowMs.from), to: secondsOf(replayWindowMs.to) },
    lost_keys: Math.ceil(lostKeys),
    readers: readers.map(({ name, missedRecords }) => ({ name, missed_records: missedRecords })),
  };
}

function outcomeSummary({ verdicts, streams, warnings }: Omit<Outcome, "scenario">) {
  return {
    targets: verdicts.map((verdict) => targetSummary(verdict, streams)),
    streams: streams.map(streamSummary),
    warnings,
  };
}

export function targetSummary(verdict: Verdict, streams: StreamOutcome[]) {
  const { target, keyErasureMs } = verdict;

  return {
    name: target.name,
    status: verdict.status,
    kind: target.kind,
    stream: target.stream === undefined ? null : streams[target.stream].name,
    deadline_s: secondsOf(target.byMs),
    ...(isSizeVerdict(verdict) ? sizeFigures(verdict) : guardFigures(verdict)),
    worst_at_s: secondsOf(verdict.worstAtMs),
    under_from_s: secondsOf(verdict.withinFromMs),
    until_s: secondsOf(verdict.target.untilMs),
    first_breach_s: secondsOf(verdict.firstBreachMs),
    later_breach: verdict.later
      ? { at_s: secondsOf(verdict.later.atMs), ...verdict.later.where, causes: verdict.later.causes }
      : null,
    ...(keyErasureMs !== undefined && { key_erasure_s: secondsOf(keyErasureMs) }),
    causes: verdict.causes,
    doubts: verdict.doubts,
    notes: verdict.notes,
  };
}

function sizeFigures({ target, size, limit, atDeadline, worst }: SizeVerdict) {
  return {
    scope: target.scope,
    measure: target.measure,
    limit_bytes: Math.round(limit),
    bytes_at_deadline: Math.round(atDeadline),
    peak_bytes_after_deadline: Math.round(worst),
    peak_bytes: Math.round(size.peakBytes),
    floor_bytes: Math.round(size.floorBytes),
    margin_bytes: Math.round(size.marginBytes),
    where: size.where ?? null,
    over: size.over.map(({ broker = null, dir = null, atMs, ...rest }) => ({
      broker,
      dir,
      ...rest,
      at_s: secondsOf(atMs),
    })),
    held: wholeBytes(size.held),
    fillers: size.fillers.map(({ stream, bytes, growthBytesPerDay, halvingFreesBytes }) => ({
      stream,
      bytes: Math.round(bytes),
      growth_bytes_per_day: Math.round(growthBytesPerDay),
      halving_frees_bytes: halvingFreesBytes === null ? null : Math.round(halvingFreesBytes),
    })),
  };
}

function guardFigures(verdict: Verdict) {
  return {
    unit: targetUnits[verdict.target.kind],
    limit: inTargetUnit(verdict, verdict.limit),
    at_deadline: inTargetUnit(verdict, verdict.atDeadline),
    worst: inTargetUnit(verdict, verdict.worst),
  };
}

/** Rounds the running total and not each bucket, so that the whole numbers still add up. */
function wholeBytes(held: Held): Record<string, number> {
  let total = 0;
  return Object.fromEntries(
    Object.entries(held).map(([bucket, bytes]) => {
      const before = Math.round(total);
      total += bytes;
      return [snakeCase(bucket), Math.round(total) - before];
    }),
  );
}

function streamSummary(stream: StreamOutcome) {
  return {
    name: stream.name,
    starts_empty: stream.startsEmpty,
    disk_bytes_at_zero: Math.round(stream.diskBytesAtZero),
    disk_bytes_at_end: Math.round(stream.diskBytesAtEnd),
    peak_disk_bytes: Math.round(stream.peakDiskBytes),
    remote_bytes: Math.round(stream.remoteBytes),
    replay_window_s: secondsOf(stream.replayWindowMs),
    shortest_replay_window_s: secondsOf(stream.shortestReplayWindowMs),
    live_keys: Math.round(stream.liveKeys),
    lost_keys: Math.round(stream.lostKeys),
    rebuild_bytes: Math.round(stream.rebuildBytes),
    rewritten_bytes: Math.round(stream.rewrittenBytes),
    first_release_s: secondsOf(stream.firstReleaseMs),
    readers: stream.readers.map(readerSummary),
  };
}

export function readerSummary(reader: ReaderOutcome) {
  return {
    name: reader.name,
    fell_off_at_s: secondsOf(reader.fellOffAtMs),
    missed_records: Math.round(reader.missedRecords),
    missed_bytes: Math.round(reader.missedBytes),
    peak_backlog_bytes: Math.round(reader.peakBacklogBytes),
    catch_up_s: secondsOf(reader.catchUpMs),
  };
}

function uncertaintySummary({ runs, targets, inputs }: Uncertainty, verdicts: Verdict[]) {
  return {
    runs,
    targets: targets.map(({ name, metShare, statuses, worst }, index) => ({
      name,
      met_share: metShare,
      statuses,
      unit: targetUnits[verdicts[index].target.kind],
      worst_p5: inTargetUnit(verdicts[index], worst.p5),
      worst_p50: inTargetUnit(verdicts[index], worst.p50),
      worst_p95: inTargetUnit(verdicts[index], worst.p95),
    })),
    inputs,
  };
}
