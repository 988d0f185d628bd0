/** What a reader may change in a scenario: each control, with its value there and the values that it steps through. */
import { greatest, least, range } from "d3-array";
import { acts } from "../../scenarios/format/config.js";
import { type Path, valueAt } from "../../scenarios/format/paths.js";
import { isRange } from "../../scenarios/format/ranges.js";
import type { TargetFields } from "../../scenarios/format/schema.js";
import { KNOBS, type Knob, type Knobs, SAME_AS_TOTAL } from "../../scenarios/platforms/knobs.js";
import type { Setting } from "../../scenarios/platforms/platform.js";
import { narrowed, settingFor, typedValue, unitFactor, within } from "../../scenarios/platforms/settings.js";
import { typedShare } from "../../scenarios/values/units.js";
import { DAY_MS } from "../../sim/engine/time.js";
import { bytesPerMs } from "../alone.js";
import { isPlannedConfig, type Plan, type WrittenChange } from "../planned.js";
import { DURATION_STEPS_MS } from "../search/ladder.js";
import { SEGMENT_SIZES } from "../search/values.js";
import { around, countScale, rateScale, readableSize, type Scale, scaleOf, sizeScale, timeScale } from "./scales.js";

/** What a control sets: a setting of a stream's change, the moment of that change, or any field of the file. */
export type Subject = { stream: number; setting?: string } | { path: Path };

export interface Control {
  subject: Subject;
  /** As the platform or the scenario spells it. */
  name: string;
  /** The stream, writer, broker or target that it belongs to. */
  owner: string;
  /** Beside the name, where that does not say enough. */
  caption?: string;
  value: string;
  hint?: string;
  choices?: string[];
  scale?: Scale;
}

export interface ControlGroup {
  title: string;
  note?: string;
  controls: Control[];
}

/** Indexes into the scenario's streams and brokers. */
export interface Chosen {
  stream: number;
  broker: number;
}

const MOST_TARGETS = 6;
const TWENTIETHS = range(1, 21).map((count) => count / 20);

/** Each with the condition on which it is shown. */
const SHOWN_KNOBS: [Knob, ((knobs: Knobs) => unknown)?][] = [
  ["policy"],
  ["ageBoundMs"],
  ["byteCeiling"],
  ["localAgeBoundMs", ({ tiered }) => tiered],
  ["dirtyRatio"],
  ["passEveryMs", ({ passEveryMs }) => passEveryMs],
  ["maxLagMs"],
  ["segmentBytes"],
];

/** The values are those of `plan`. The hints follow `changed`, which is the same scenario as the reader has it now. */
export function controlsOf(plan: Plan, changed: Plan, { stream, broker }: Chosen): ControlGroup[] {
  const traced = plan.scenario.streams[stream].writers.some(({ kind }) => kind === "trace");
  return [
    { title: `Settings of ${plan.scenario.streams[stream].name}`, controls: settingControls(plan, changed, stream) },
    {
      title: "Traffic",
      note: traced ? "A trace is replayed as it is." : "As if it had always been so.",
      controls: writerControls(plan, stream),
    },
    { title: "Disk and deadline", controls: [...diskControls(plan, broker), ...targetControls(plan, stream)] },
  ].filter(({ controls, note }) => controls.length > 0 || note);
}

/** New settings go into the last change that is planned for the stream. Without one, they are made at time zero. */
export function lastPlanned({ changes }: Plan, stream: number): WrittenChange | undefined {
  const own = changes.filter((change) => change.stream === stream && isPlannedConfig(change));
  return greatest(own.reverse(), ({ fields }) => fields.at);
}

function settingControls(plan: Plan, changed: Plan, stream: number): Control[] {
  const momentOf = (one: Plan) => lastPlanned(one, stream)?.fields.at ?? 0;
  const [knobs, now] = [plan, changed].map((one) => one.knobsAt(stream, momentOf(one)));
  const owner = plan.scenario.streams[stream].name;
  const controls = SHOWN_KNOBS.flatMap(([knob, isShown]): Control[] => {
    const setting = settingFor(plan.platform, knob);
    if (setting?.level !== "stream" || setting.fixed || (isShown && !isShown(knobs))) return [];
    if (knob === "policy" && plan.platform.policyChanges === "never") return [];
    const { name, takes } = setting;
    const { localOf } = KNOBS[knob];
    const value = (localOf && knobs[knob] === SAME_AS_TOTAL ? knobs[localOf] : knobs[knob]) ?? 0;
    const subject = { stream, setting: name };
    if (typeof takes === "object") {
      const own = typedValue(setting, value);
      return [{ subject, name, owner, value: own, choices: Object.keys(takes).filter((word) => word || !own) }];
    }
    const scale = settingScale(plan, stream, narrowed(setting, knobs.tiered), Number(value));
    const hint = acts(knob, now) ? undefined : "No effect under this policy.";
    return [{ ...numeric(subject, name, owner, scale, Number(value)), hint }];
  });
  const moment = numeric({ stream }, "at", owner, timeScale(momentOf(plan), plan.scenario), momentOf(plan));
  return controls.length > 0 ? [...controls, { ...moment, caption: "when to apply" }] : [];
}

function settingScale({ scenario }: Plan, stream: number, setting: Setting, value: number): Scale {
  const textOf = (amount: number) => typedValue(setting, amount);
  const taken = (amounts: number[]) => [
    setting.takes === "bytes" ? readableSize(value) : value,
    ...amounts.filter((amount) => within(amount, setting)),
    ...(setting.unlimited ? [Infinity] : []),
  ];
  if (setting.takes === "share") return scaleOf({ kind: "share" }, taken([0.01, ...TWENTIETHS]), textOf);
  if (setting.knob === "segmentBytes") return scaleOf({ kind: "size" }, taken(SEGMENT_SIZES), textOf);
  // The step down from no limit is to one that a month of writes reaches.
  const usual = (perDay: number) => (Number.isFinite(value) && value > 0 ? value : perDay);
  if (setting.takes === "bytes") {
    const dayBytes = (bytesPerMs(scenario, stream, 0) * DAY_MS) / scenario.streams[stream].placement.length;
    return scaleOf({ kind: "size" }, taken(around(usual(dayBytes || 1e9))), textOf);
  }
  const unitMs = unitFactor(setting);
  return scaleOf({ kind: "duration", unitMs }, taken(around(usual(DAY_MS), DURATION_STEPS_MS, unitMs)), textOf);
}

function writerControls(plan: Plan, stream: number): Control[] {
  const { name, writers } = plan.typed.fields.streams[stream];
  return writers.flatMap(({ rate, keys, ...writer }, index) => {
    const path = ["streams", stream, "writers", index];
    const caption = writers.length > 1 ? (writer.name ?? `writer ${index + 1}`) : undefined;
    const control = (field: Path, scale: Scale, amount: number) => ({
      ...fieldControl(
        plan,
        [...path, ...field],
        field.join("."),
        caption ? `${name}, ${caption}` : name,
        scale,
        amount,
      ),
      caption,
    });
    const rates = Array.isArray(rate)
      ? rate.map((step, at) => ({ ...step.rate, field: ["rate", at, "rate"] }))
      : rate
        ? [{ ...rate, field: ["rate"] }]
        : [];
    const controls = rates.map(({ field, ...amount }) => {
      const written = valueAt(plan.typed.draft.data, [...path, ...field]);
      const step = field.length > 1 && {
        hint: `From ${valueAt(plan.typed.draft.data, [...path, "rate", field[1], "at"])}.`,
      };
      return {
        ...step,
        ...control(field, rateScale(amount, String(isRange(written) ? written.high : written)), amount.value),
      };
    });
    const count = typeof keys === "object" ? keys.count : undefined;
    // Writers that share their keys have one count, which is set on the first.
    const isFirst = sharingKeys(plan, stream, index)[0] === index;
    if (count === undefined || !isFirst) return controls;
    return [...controls, control(["keys", "count"], countScale(count), count)];
  });
}

/** The writers that write the same keys as one, itself included. */
export function sharingKeys({ typed }: Plan, stream: number, writer: number): number[] {
  const spaces = typed.fields.streams[stream].writers.map(({ keys }) => typeof keys === "object" && keys.space);
  return [...spaces.keys()].filter((other) => other === writer || (spaces[writer] && spaces[other] === spaces[writer]));
}

function diskControls(plan: Plan, broker: number): Control[] {
  const { brokers, diskPerBroker } = plan.typed.fields.cluster ?? {};
  const size = (path: Path, name: string, owner: string, bytes?: number) =>
    bytes === undefined
      ? []
      : [
          {
            ...fieldControl(plan, ["cluster", ...path], name, owner, sizeScale(bytes), bytes),
            caption: path.length > 1 ? owner : undefined,
          },
        ];
  const stated = Array.isArray(brokers) ? brokers[broker] : undefined;
  const shared = size(["diskPerBroker"], "diskPerBroker", "the cluster", diskPerBroker);
  if (typeof stated !== "object") {
    const isUnsized = brokers !== undefined && plan.scenario.cluster.brokers[0].disks[0].sizeBytes === undefined;
    const subject = { path: ["cluster", "diskPerBroker"] };
    const hint = "Not stated. Type a size such as 2TB.";
    return isUnsized ? [{ subject, name: "diskPerBroker", owner: "the cluster", value: "", hint }] : shared;
  }
  const { id, disk, disks = [] } = stated;
  const dirs = disks.flatMap(({ dir, size: bytes }, at) =>
    size(["brokers", broker, "disks", at, "size"], "size", `broker ${id}:${dir}`, bytes),
  );
  if (disks.length > 0 && dirs.length === disks.length) return dirs;
  return [...(disk === undefined ? shared : size(["brokers", broker, "disk"], "disk", `broker ${id}`, disk)), ...dirs];
}

/** An imported cluster has no target but its disks. Its reader can give it a deadline, which adds this one. */
export const judgesOnlyDisks = ({ typed, scenario }: Plan) =>
  !typed.fields.targets?.length && scenario.targets.length > 0;
export const ADDED_TARGET = { name: "what-if", under: "100%" };

function targetControls(plan: Plan, stream: number): Control[] {
  const { streams } = plan.typed.fields;
  const targets: TargetFields[] = judgesOnlyDisks(plan)
    ? [{ under: { unit: "share", value: 1 } }]
    : (plan.typed.fields.targets ?? []);
  const all = [...targets.entries()];
  const about = (name?: string) => all.filter(([, target]) => target.stream === name);
  const shown = all.length <= MOST_TARGETS ? all : [...about(streams[stream].name), ...about()].slice(0, MOST_TARGETS);
  return shown.flatMap(([index, { by = 0, under }]) => {
    const { name } = judgesOnlyDisks(plan) ? ADDED_TARGET : plan.scenario.targets[index];
    const control = (field: string, what: string, scale: Scale, amount: number) => ({
      ...fieldControl(plan, ["targets", index, field], field, name, scale, amount),
      caption: shown.length > 1 ? `${what} of ${name}` : what,
    });
    const deadline = control("by", "deadline", timeScale(by, plan.scenario), by);
    if (!under) return [deadline];
    const { unit, value } = under;
    const limits = unit === "share" ? scaleOf({ kind: "share" }, [value, ...TWENTIETHS], typedShare) : sizeScale(value);
    return [deadline, control("under", "limit", limits, value)];
  });
}

function fieldControl(plan: Plan, path: Path, name: string, owner: string, scale: Scale, amount: number): Control {
  const written = valueAt(plan.typed.draft.data, path);
  const hint =
    isRange(written) && `The worse end of ${written.low} to ${written.high}. A new value replaces the range.`;
  return { ...numeric({ path }, name, owner, scale, amount), ...(hint && { hint }) };
}

function numeric(subject: Subject, name: string, owner: string, scale: Scale, amount: number): Control {
  return {
    subject,
    name,
    owner,
    scale,
    value: least(scale.rungs, (rung) => Math.abs(rung.amount - amount) || 0)?.text ?? "",
  };
}
