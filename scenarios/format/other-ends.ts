/** The end of a range that is usually worse is not always so. Only a run at the other end can tell. */
import { groups } from "d3-array";
import type { OtherEnd, Scenario } from "../../sim/model/scenario.js";
import { InputError } from "../values/errors.js";
import { isFields, valueAt } from "./paths.js";
import { otherEndOf } from "./ranges.js";
import type { Range, ResolveOptions } from "./reading.js";
import type { ScenarioFields } from "./schema.js";

/** So many ranges are each turned alone. More than that share the runs. */
const MOST_TRIES = 8;

export const needsRun = ({ low, high, isCertain }: Range) => low < high && !isCertain;

type Resolve = (choose: ResolveOptions["choose"]) => Scenario;

/** A search resolves many edits, and asks for the other ends of none but the last. */
export function otherEnds(ranges: Range[], resolved: Resolve): Scenario["otherEnds"] {
  let all: OtherEnd[] | undefined;
  return {
    get own() {
      return withTurned([], resolved);
    },
    get all() {
      all ??= turnsOf(ranges).map((turned) => withTurned(turned, resolved));
      return all;
    },
  };
}

/** Each range alone, since one that gets better would hide one that gets worse, and then all together. */
function turnsOf(ranges: Range[]): string[][] {
  const paths = [...new Set(ranges.map(({ path }) => path))];
  const apart = groups(paths, (_, at) => at % MOST_TRIES).map(([, some]) => some);
  return apart.length > 1 ? [...apart, paths] : apart;
}

function withTurned(turned: string[], resolved: Resolve): OtherEnd {
  const isTurned = new Set(turned);
  try {
    return { turned, scenario: resolved((range) => (isTurned.has(range.path) ? otherEndOf(range) : range.worse)) };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { turned, refusal: error.problems[0].message };
  }
}

/** An edit of `own` as one of `other`, which is the same file with its ranges settled otherwise. */
export function rebased<Edit extends Partial<ScenarioFields>>(
  edit: Edit,
  own: ScenarioFields,
  other: ScenarioFields,
): Edit {
  const changes = edit.changes?.map((change) =>
    change.origin ? merged(change, valueAt(own, change.origin), valueAt(other, change.origin)) : change,
  );
  return { ...merged(edit, own, other), ...(changes && { changes }) };
}

function merged<Value>(edited: Value, own: unknown, other: unknown): Value {
  if (Object.is(edited, own)) return other as Value;
  if (!isFields(edited)) return edited;
  return Object.fromEntries(
    Object.entries(edited).map(([name, value]) => [name, merged(value, valueAt(own, [name]), valueAt(other, [name]))]),
  ) as Value;
}
