/** A scenario with a reader's values in it, and the commands that apply its settings. */
import { group, sort } from "d3-array";
import type { Draft } from "../../scenarios/format/draft.js";
import { type Path, replacedAt, valueAt } from "../../scenarios/format/paths.js";
import { parseSetting, settingFor } from "../../scenarios/platforms/settings.js";
import { commandConfig, freesSpace, isPlannedConfig, type Plan } from "../planned.js";
import { commandFor } from "../solve/proposal.js";
import { ADDED_TARGET, judgesOnlyDisks, lastPlanned, type Subject, sharingKeys } from "./controls.js";
import { amountOf } from "./scales.js";

/** As typed, so that the scenario's own checks judge it. */
export interface Tried {
  subject: Subject;
  value: string;
}

/** It has a name of its own, so that a run of it does not replace the report that was sent. */
export const whatIfName = (name: string) => `${name.replace(/-what-if$/, "")}-what-if`;

export function changedDraft(plan: Plan, tried: Tried[]): Draft {
  const fields = tried.flatMap(({ subject, value }) =>
    "path" in subject ? fieldValues(plan, subject.path, value) : [],
  );
  const addsTarget = judgesOnlyDisks(plan) && fields.some(([[field]]) => field === "targets");
  const values: [Path, unknown][] = [
    [["name"], whatIfName(plan.scenario.name)],
    ...(addsTarget ? [[["targets"], [ADDED_TARGET]] as [Path, unknown]] : []),
    ...fields,
    [["changes"], changesWith(plan, tried)],
  ];
  const data = values.reduce<unknown>((all, [path, value]) => replacedAt(all, path, value), plan.typed.draft.data);
  return { data: data as Draft["data"] };
}

/** The value, and whatever the scenario would refuse unless it followed. */
function fieldValues(plan: Plan, path: Path, value: string): [Path, unknown][] {
  const { scenario, typed } = plan;
  if (path.at(-1) === "count") {
    const writers = sharingKeys(plan, Number(path[1]), Number(path[3]));
    return writers.map((writer) => [path.with(3, writer), value]);
  }
  const own: [Path, unknown] = [path, value];
  if (path.at(-1) === "size" && path.length > 4) {
    const broker = path.slice(0, 3);
    const disks = valueAt(typed.fields, [...broker, "disks"]) as { size?: number }[];
    return disks.every(({ size }) => size) ? [own, [[...broker, "disk"], undefined]] : [own];
  }
  const isPastRun =
    path.at(-1) === "by" && amountOf({ kind: "time", start: scenario.start }, value) > scenario.durationMs;
  return isPastRun ? [own, [["duration"], undefined]] : [own];
}

function changesWith(plan: Plan, tried: Tried[]): unknown[] | undefined {
  const { platform, scenario, typed } = plan;
  const changes = plan.changes.map((_, index) => [valueAt(typed.draft.data, ["changes", index]) as object]);
  for (const [stream, own] of byStream(tried)) {
    const settings = own.flatMap(({ setting, value }) => (setting ? [[setting, value]] : []));
    const last = lastPlanned(plan, stream);
    if (!last && settings.length === 0) continue;
    const index = last ? plan.changes.indexOf(last) : changes.length;
    const [written] = changes[index] ?? [{ at: 0, stream: scenario.streams[stream].name }];
    const at = own.find(({ setting }) => !setting)?.value ?? valueAt(written, ["at"]);
    const config = { ...(valueAt(written, ["config"]) as object), ...Object.fromEntries(settings) };
    const policy = settingFor(platform, "policy");
    const goesThroughCompact =
      platform.policyChanges === "through-compact" &&
      plan.knobsAt(stream, (last?.fields.at ?? 0) - 1).policy === "delete" &&
      policy !== undefined &&
      parseSetting(policy, config[policy.name] ?? "delete") === "compact,delete";
    const first = goesThroughCompact && {
      at,
      stream: scenario.streams[stream].name,
      config: { [policy.name]: "compact" },
    };
    changes[index] = [...(first ? [first] : []), { ...written, at, config }];
  }
  return changes.length > 0 ? changes.flat() : undefined;
}

function byStream(tried: Tried[]) {
  const settings = tried.flatMap(({ subject, value }) => ("stream" in subject ? { ...subject, value } : []));
  return group(settings, ({ stream }) => stream);
}

/** All that is planned for the streams whose settings were changed, with the moment of the first. */
export function commandOf(changed: Plan, tried: Tried[]) {
  const streams = byStream(tried);
  const planned = sort(changed.changes, ({ fields }) => fields.at).filter(
    (change) => isPlannedConfig(change) || freesSpace(change.fields),
  );
  const steps = planned.flatMap((change) => {
    const { stream = -1, fields } = change;
    return streams.has(stream) && isPlannedConfig(change)
      ? { stream, atMs: fields.at, config: commandConfig(change) }
      : [];
  });
  if (steps.length === 0) return undefined;
  const [{ atMs }] = steps;
  const isAll = steps.length === planned.length && !planned.some(({ fields }) => freesSpace(fields));
  return { text: commandFor(changed, { steps, atMs }), atMs, isAll };
}

/** The streams whose settings or writers were changed. */
export function triedStreams(tried: Tried[]): number[] {
  const streams = tried.flatMap(({ subject }) =>
    "stream" in subject ? subject.stream : subject.path[0] === "streams" ? Number(subject.path[1]) : [],
  );
  return [...new Set(streams)];
}
