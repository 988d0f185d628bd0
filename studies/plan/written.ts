/** A scenario with a plan's changes in it, as a file that can be run from anywhere. */
import { dump } from "js-yaml";
import * as path from "pathe";
import type { Draft } from "../../scenarios/format/draft.js";
import { isFields, type Path, valueAt } from "../../scenarios/format/paths.js";
import type { Edit } from "../../scenarios/format/resolve.js";
import type { ChangeFields } from "../../scenarios/format/schema.js";
import type { ConfigEntry } from "../../scenarios/format/values.js";
import { typedDuration, typedRate } from "../../scenarios/values/units.js";
import type { Plan } from "../planned.js";

/** It has a name of its own, so that a run of it does not replace the plan's reports and scripts. */
export function draftWith({ typed: { draft }, scenario }: Plan, { changes = [], cluster }: Edit): Draft {
  const { data, file } = draft;
  const withPaths = (holder: unknown): unknown => {
    if (Array.isArray(holder)) return holder.map(withPaths);
    if (!isFields(holder)) return holder;
    const entries = Object.entries(holder).map(([name, value]) => {
      if (["streams", "writers", "changes", "alternatives"].includes(name)) return [name, withPaths(value)];
      const isPath = (name === "trace" || name === "reassign") && typeof value === "string";
      return [name, isPath ? path.resolve(path.dirname(file ?? "."), value) : value];
    });
    return Object.fromEntries(entries);
  };
  const edited = {
    ...data,
    name: `${scenario.name.replace(/-planned$/, "")}-planned`,
    duration: data.duration ?? typedDuration(scenario.durationMs),
    ...(cluster?.config && { cluster: { ...fieldsAt(data, ["cluster"]), config: configOf(cluster.config) } }),
    changes: changes.map((change) => writtenChange(data, change)),
  };
  return { data: withPaths(edited) as Draft["data"] };
}

export function draftText({ data }: Draft): string {
  return `# Written by streamfit plan: the scenario with the plan's changes.\n${dump(data, { flowLevel: 3, lineWidth: -1, noRefs: true })}`;
}

function fieldsAt(data: Draft["data"], place: Path): Record<string, unknown> {
  const fields = valueAt(data, place);
  return isFields(fields) ? fields : {};
}

const configOf = (entries: ConfigEntry[]) => Object.fromEntries(entries.map(([name, written]) => [name, written]));

/** One of the scenario's own stays as it was written, less what the plan replaces or drops. */
function writtenChange(data: Draft["data"], change: ChangeFields): object {
  const { origin, at, config, placement, throttle, ...rest } = change;
  const settings = config && { config: configOf(config) };
  if (origin) {
    const own = Object.entries(fieldsAt(data, origin)).filter(([name]) => name !== "config" && name in change);
    return { ...Object.fromEntries(own), ...settings };
  }
  return {
    at: at && typedDuration(at),
    ...rest,
    ...settings,
    ...(placement && { placement: placement.map((seats) => seats.map(({ id, dir }) => (dir ? `${id}:${dir}` : id))) }),
    ...(throttle && { throttle: typedRate(throttle, "bytes") }),
  };
}
