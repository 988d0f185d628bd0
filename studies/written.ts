/** A scenario with a study's edit in it, as a file that can be run from anywhere. */
import { dump } from "js-yaml";
import * as path from "pathe";
import { platformOf } from "../scenarios/format/config.js";
import type { Draft } from "../scenarios/format/draft.js";
import type { ReadFile } from "../scenarios/format/files.js";
import { isFields, type Path, valueAt } from "../scenarios/format/paths.js";
import { REASSIGNMENT_FILE } from "../scenarios/format/reassignment-file.js";
import type { Edit, TypedScenario } from "../scenarios/format/resolve.js";
import type { ChangeFields } from "../scenarios/format/schema.js";
import type { ConfigEntry } from "../scenarios/format/values.js";
import { findSetting, typedValue } from "../scenarios/platforms/settings.js";
import { typedDuration, typedRate, typedSize } from "../scenarios/values/units.js";
import type { Plan } from "./planned.js";
import type { RunSource } from "./results.js";

const REASSIGNMENT_TEXT = { ...REASSIGNMENT_FILE, parse: (text: string) => text };

/** It has a name of its own, so that a run of it does not replace the plan's reports and scripts. */
export function draftWith({ typed, scenario }: Plan, edit: Edit): Draft {
  const { data } = written(typed, { changes: [], ...edit, duration: scenario.durationMs });
  return { data: { ...data, name: `${scenario.name.replace(/-planned$/, "")}-planned` } };
}

export function sourceOf(typed: TypedScenario, edit: Edit, readFile: ReadFile): RunSource {
  const { data, reassign, trace } = written(typed, edit);
  const texts = [...reassign].map((file) => [file, readFile(file, REASSIGNMENT_TEXT)]);
  return { data, files: Object.fromEntries(texts), traces: [...trace] };
}

export function draftText({ data }: Draft, heading: string): string {
  return `# ${heading}\n${dump(data, { flowLevel: 3, lineWidth: -1, noRefs: true })}`;
}

/** The data, and the files that it names. */
function written(typed: TypedScenario, edit: Edit) {
  const { data, file } = typed.draft;
  const { changes, cluster, duration } = edit;
  const files = { trace: new Set<string>(), reassign: new Set<string>() };
  const withPaths = (holder: unknown): unknown => {
    if (Array.isArray(holder)) return holder.map(withPaths);
    if (!isFields(holder)) return holder;
    const entries = Object.entries(holder).map(([name, value]) => {
      if (["streams", "writers", "changes", "alternatives"].includes(name)) return [name, withPaths(value)];
      if ((name !== "trace" && name !== "reassign") || typeof value !== "string") return [name, value];
      const whole = path.resolve(path.dirname(file ?? "."), value);
      files[name].add(whole);
      return [name, whole];
    });
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  };
  const { config, diskPerBroker } = cluster ?? {};
  const edited = {
    ...data,
    ...("alternatives" in edit && { alternatives: undefined }),
    ...(duration !== undefined && duration !== typed.fields.duration && { duration: typedDuration(duration) }),
    ...(cluster && {
      cluster: {
        ...fieldsAt(data, ["cluster"]),
        ...(config && { config: configOf(typed, config) }),
        ...(diskPerBroker &&
          diskPerBroker !== typed.fields.cluster?.diskPerBroker && { diskPerBroker: typedSize(diskPerBroker) }),
      },
    }),
    ...(changes && { changes: changes.map((change) => writtenChange(typed, change)) }),
  };
  return { data: withPaths(edited) as Draft["data"], ...files };
}

function fieldsAt(data: unknown, place: Path): Record<string, unknown> {
  const fields = valueAt(data, place);
  return isFields(fields) ? fields : {};
}

function configOf({ fields }: TypedScenario, entries: ConfigEntry[]): object {
  const pairs = entries.map(([name, text, value]) => {
    const setting = value === undefined ? undefined : findSetting(platformOf(fields), "stream", name);
    return [name, setting && value !== undefined ? typedValue(setting, value) : text];
  });
  return Object.fromEntries(pairs);
}

/** One of the scenario's own stays as it was written, less what the study replaces or drops. */
function writtenChange(typed: TypedScenario, change: ChangeFields): object {
  const { origin, at, config, placement, throttle, ...rest } = change;
  const moment = { at: at && typedDuration(at) };
  const settings = config && { config: configOf(typed, config) };
  if (origin) {
    const own = Object.entries(fieldsAt(typed.draft.data, origin)).filter(
      ([name]) => name !== "config" && name in change,
    );
    return { ...Object.fromEntries(own), ...(at !== fieldsAt(typed.fields, origin).at && moment), ...settings };
  }
  return {
    ...moment,
    ...rest,
    ...settings,
    ...(placement && { placement: placement.map((seats) => seats.map(({ id, dir }) => (dir ? `${id}:${dir}` : id))) }),
    ...(throttle && { throttle: typedRate(throttle, "bytes") }),
  };
}
