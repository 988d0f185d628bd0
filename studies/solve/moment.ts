/** The moment of a change as a lever: how long can it be put off? */
import { min, range } from "d3-array";
import { InputError } from "../../scenarios/values/errors.js";
import { isoTime } from "../../scenarios/values/times.js";
import { typedDuration } from "../../scenarios/values/units.js";
import { commandConfig, freesSpace, isPlannedConfig, type Plan, type WrittenChange } from "../planned.js";
import { remedyTexts } from "../remedies.js";
import type { Mend } from "../results.js";
import { parseRuleSpec } from "../rule-spec.js";
import { DURATION_STEPS_MS } from "../search/ladder.js";
import { isMendedBy, mendingText, mendsOf } from "../search/mends.js";
import type { Lever } from "./lever.js";
import { type Proposal, propose } from "./proposal.js";

export const MOMENT = "at";
const [STEPS_TO_DEADLINE, MOST_STEPS] = [100, 5000];

/** The change is to a rule, if one is given, or else the scenario's own. */
export function momentLever(plan: Plan, rule?: string): Lever {
  const { targets, durationMs, start, streams } = plan.scenario;
  const deadlineMs = min(targets, ({ byMs }) => byMs || undefined) ?? durationMs;
  const widestMs = Math.max(deadlineMs / STEPS_TO_DEADLINE, durationMs / MOST_STEPS);
  const stepMs = DURATION_STEPS_MS.findLast((step) => step <= widestMs) ?? DURATION_STEPS_MS[0];
  const rules = rule === undefined ? undefined : parseRuleSpec(rule);
  return {
    name: MOMENT,
    values: range(0, durationMs + 1, stepMs),
    firstTry: deadlineMs - stepMs,
    propose: rules
      ? (atMs) => propose(plan, { atMs, rulesFor: (stream) => rules(streams[stream]), knobs: {} })
      : mover(plan),
    spell: (atMs) => ({ value: atMs, text: start ? isoTime(atMs, start) : typedDuration(atMs) }),
  };
}

/** Moves the planned remedies together, so that the first is made at the given moment. */
function mover(plan: Plan): (atMs: number) => Proposal {
  const { changes, streams } = plan;
  const moved = changes.filter(
    (change) => isRemedy(change, plan) && (change.stream === undefined || streams.includes(change.stream)),
  );
  const firstMs = min(moved, ({ fields }) => fields.at);
  if (firstMs === undefined) {
    throw new InputError(
      "the scenario plans no change that could be put off; add one under changes, or give one with --rule, such as --rule age=3d",
    );
  }
  return (atMs) => {
    const movedMs = ({ fields }: WrittenChange) => fields.at - firstMs + atMs;
    const all = changes.map((change) =>
      moved.includes(change) ? { ...change.fields, at: movedMs(change) } : change.fields,
    );
    const steps = moved.flatMap((change) => {
      const config = commandConfig(change);
      return change.stream === undefined || Object.keys(config).length === 0
        ? []
        : [{ stream: change.stream, atMs: movedMs(change), config }];
    });
    const byHand = moved.flatMap((change) => {
      const name = change.stream === undefined ? "the brokers" : plan.scenario.streams[change.stream].name;
      const mend = mendIn(change, plan);
      const texts = [...remedyTexts(change.fields, name), ...(mend ? [`finish ${mendingText(mend)}`] : [])];
      return texts.map((text) => ({ atMs: movedMs(change), text }));
    });
    return { edit: { changes: all }, steps: steps.sort((a, b) => a.atMs - b.atMs), byHand, atMs };
  };
}

/** What an operator does, as against what befalls the cluster. */
function isRemedy(change: WrittenChange, plan: Plan): boolean {
  return isPlannedConfig(change) || freesSpace(change.fields) || mendIn(change, plan) !== undefined;
}

/** The end of a fault that has yet to start is part of that fault, and no remedy. */
function mendIn({ fields, stream }: WrittenChange, { scenario }: Plan): Mend | undefined {
  const underWay =
    fields.at >= 0 ? mendsOf(scenario, Math.min(0, fields.at - 1), (one) => (stream ?? one) === one) : [];
  return underWay.find((mend) => isMendedBy(mend, fields));
}
