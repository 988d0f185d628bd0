/** How long a run lasts, and how often it is sampled. */

import { least, max, min, sum } from "d3-array";
import { clamp } from "../../sim/engine/numbers.js";
import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS, YEAR_MS } from "../../sim/engine/time.js";
import { forecastSteps } from "../../sim/estimates.js";
import { MOST_YEARS } from "../../sim/limits.js";
import type { Scenario } from "../../sim/model/scenario.js";
import { durationText } from "../../sim/model/words.js";
import { typedDuration } from "../values/units.js";
import type { Path } from "./paths.js";
import type { Reading } from "./reading.js";
import { pathOfChange, type ScenarioFields } from "./schema.js";
import { type Plan, usualDuration } from "./usual-duration.js";

const USUAL_SAMPLES = 1000;
/** Many streams or replicas get fewer samples each. No peak is lost, since each row has its own. */
const USUAL_SERIES_ROWS = 60_000;
const USUAL_REPLICA_SAMPLES = 1_200_000;
const FEWEST_SAMPLES = 18;
/** A default run is cut short to about this much work, which is a few seconds for a cluster of usual size. */
const USUAL_STEPS = 1_500_000;
const USUAL_STEPS_A_REPLICA = 150;
const ROUND_STEPS_MS = [
  1,
  10,
  100,
  ...[1, 2, 5, 10, 15, 30].flatMap((steps) => [steps * SECOND_MS, steps * MINUTE_MS]),
  ...[1, 2, 3, 6, 12].map((hours) => hours * HOUR_MS),
  ...[1, 2, 7, 30].map((days) => days * DAY_MS),
];
const HOLDS_FOR_MS = 30 * DAY_MS;

export function runLength(
  reading: Reading,
  fields: ScenarioFields,
  plan: Plan,
): Pick<Scenario, "historyMs" | "durationMs" | "horizonMs" | "sampleEveryMs" | "targets"> {
  const traces = plan.streams.flatMap(({ writers }) =>
    writers.flatMap((writer) => (writer.kind === "trace" ? [writer.trace.timeMs] : [])),
  );
  const historyMs = readHistory(reading, fields, min(traces, (times) => times.at(0)) ?? 0);
  const lastRowMs = max(traces, (times) => times.at(-1));
  const replicas = sum(plan.streams, ({ placement }) => placement.length * (placement[0]?.length ?? 1));
  const affords = (durationMs: number) =>
    !(forecastSteps({ ...plan, historyMs, durationMs }) > USUAL_STEPS + USUAL_STEPS_A_REPLICA * replicas);
  let durationMs = fields.duration ?? usualDuration(reading, plan, lastRowMs, affords, fields.horizon);

  for (const [index, { by = 0 }] of (fields.targets ?? []).entries()) {
    if (by <= durationMs || Number.isNaN(by + durationMs)) continue;
    reading.refuse(
      ["targets", index, "by"],
      `this deadline (${durationText(by)}) is after the run's end (${durationText(durationMs)}); raise ${fields.duration === undefined ? "horizon" : "duration, or leave duration out"}`,
    );
  }
  const erasureMs = 2 * (max(plan.targets, (target) => (target.kind === "erase" ? target.withinMs : 0)) ?? 0);
  if (erasureMs > durationMs) {
    reading.warn(
      "run-extended",
      ["duration"],
      `the run is extended to ${durationText(erasureMs)}, twice its eraseWithin.`,
    );
    durationMs = erasureMs;
  }
  for (const change of fields.changes ?? []) {
    const [{ at }, path] = [change, [...pathOfChange(change), "at"]];
    if (at < -historyMs) {
      reading.refuse(path, `this is before the start of history; give a later time, or history: ${typedDuration(-at)}`);
    }
  }
  const statedMs = max(plan.targets, ({ untilMs }) => (Number.isFinite(untilMs) ? untilMs : 0)) ?? 0;
  const aheadMs =
    fields.horizon ?? Math.max(YEAR_MS, statedMs, ...plan.targets.map(({ byMs }) => byMs && byMs + HOLDS_FOR_MS));
  const horizonMs = lastRowMs === undefined ? Math.max(durationMs, aheadMs) : durationMs;
  if (historyMs + horizonMs > MOST_YEARS * YEAR_MS && horizonMs > Math.max(durationMs, YEAR_MS))
    reading.refuse(["horizon"], `with the history, this is over the limit of ${MOST_YEARS} years; give a nearer one`);
  const targets = plan.targets.map((target) => {
    const untilMs = Number.isNaN(target.untilMs) ? Math.max(durationMs, target.byMs + HOLDS_FOR_MS) : target.untilMs;
    return { ...target, untilMs: Math.min(horizonMs, untilMs) };
  });
  warnOfLateEvents(reading, fields, horizonMs);
  if (lastRowMs !== undefined && lastRowMs < 0.99 * durationMs) {
    reading.assume(
      ["streams"],
      `A trace writes nothing after its last row, at ${typedDuration(lastRowMs - (lastRowMs % SECOND_MS))}.`,
    );
  }
  const affordable = Math.min(USUAL_SERIES_ROWS / plan.streams.length, USUAL_REPLICA_SAMPLES / replicas);
  const samples = clamp(affordable, FEWEST_SAMPLES, USUAL_SAMPLES);
  const steps = samples < USUAL_SAMPLES ? [...ROUND_STEPS_MS, 3 * DAY_MS, 5 * DAY_MS] : ROUND_STEPS_MS;
  const sampleEveryMs =
    fields.sampleEvery ?? least(steps, (step) => Math.abs(Math.log(durationMs / step / samples))) ?? 1;
  return { historyMs, durationMs, horizonMs, sampleEveryMs, targets };
}

/** A verdict says nothing of what comes after the horizon, even where the scenario states it. */
function warnOfLateEvents(reading: Reading, { changes = [], streams }: ScenarioFields, horizonMs: number): void {
  const check = (atMs: number, path: Path) => {
    if (!(atMs > horizonMs)) return;
    const message = `this is after the horizon (${durationText(horizonMs)}), so it never happens.`;
    reading.warn("change-after-end", path, message);
  };
  for (const change of changes) check(change.at, [...pathOfChange(change), "at"]);
  for (const [stream, { writers }] of streams.entries()) {
    for (const [writer, { from = 0, rate }] of writers.entries()) {
      const path = ["streams", stream, "writers", writer];
      check(from, [...path, "from"]);
      if (Array.isArray(rate)) for (const [step, { at }] of rate.entries()) check(at, [...path, "rate", step, "at"]);
    }
  }
}

function readHistory(reading: Reading, { history }: ScenarioFields, firstRowMs: number): number {
  if (history === undefined && firstRowMs < 0) {
    reading.assume(
      ["history"],
      `History starts with the first row of a trace, ${durationText(-firstRowMs)} before time zero.`,
    );
    return -firstRowMs;
  }
  if (history !== undefined && firstRowMs < -history) {
    reading.refuse(
      ["history"],
      `a trace starts before this; write ${typedDuration(-firstRowMs)} or more, or leave history out`,
    );
  }
  return history ?? 0;
}
