/** A scenario's planned changes, and edits that put other changes in their place. History is never touched. */

import { ACTIONS, isBrokerConfig } from "../scenarios/format/changes.js";
import { platformOf } from "../scenarios/format/config.js";
import { isRange } from "../scenarios/format/ranges.js";
import type { Edit, Resolved, TypedScenario } from "../scenarios/format/resolve.js";
import type { ChangeFields, ScenarioFields } from "../scenarios/format/schema.js";
import type { ConfigEntry } from "../scenarios/format/values.js";
import { isInternalTopic } from "../scenarios/platforms/internal-topics.js";
import { type Knob, type Knobs, knobsWhere, SAME_AS_TOTAL } from "../scenarios/platforms/knobs.js";
import type { Config, Platform, Setting } from "../scenarios/platforms/platform.js";
import { isRemovalRule, type Rules, settingsFor, settingValues } from "../scenarios/platforms/rules.js";
import { commandValue, findSetting, parseSetting } from "../scenarios/platforms/settings.js";
import { InputError, indexOfName } from "../scenarios/values/errors.js";
import { type LogSettings, type Scenario, settingsAt } from "../sim/model/scenario.js";

export interface Plan extends Resolved {
  typed: TypedScenario;
  /** What every trial of the study has in common. */
  base: Edit;
  platform: Platform;
  /** The streams whose rules are in question. */
  streams: number[];
  changes: WrittenChange[];
}

/** An entry of the scenario's `changes`. */
export interface WrittenChange {
  fields: ChangeFields;
  /** Absent for a change to the brokers. */
  stream?: number;
  /** The settings that it plans: none if it is history. `setting` is absent for one that does not bear on size. */
  planned: { entry: ConfigEntry; setting?: Setting }[];
}

/** New values for one stream's settings. */
export interface Step {
  stream: number;
  atMs: number;
  knobs: Partial<Knobs>;
}

/** A rule that the platform lacks. */
export class NotOffered extends InputError {}

/** With no names, it is about the streams that the targets name, or else those that are to be changed, or else all but Kafka's own. */
export function planOf(typed: TypedScenario, names: string[] = [], edit: Edit = {}): Plan {
  const base = { ...edit, alternatives: undefined };
  const { scenario, knobsAt } = typed.resolved(base);
  const platform = platformOf(typed.fields);
  const known = scenario.streams.map(({ name }) => name);
  const changes = typed.fields.changes.map((fields): WrittenChange => {
    const { at, config = [], stream: name } = fields;
    const forBrokers = name === undefined && config.length > 0 && isBrokerConfig(platform, known.length, config);
    const implied = known.length === 1 && !forBrokers ? 0 : undefined;
    const level = forBrokers ? "broker" : "stream";
    const settings = config.map((entry) => ({ entry, setting: findSetting(platform, level, entry[0]) }));
    return { fields, stream: name === undefined ? implied : known.indexOf(name), planned: at < 0 ? [] : settings };
  });
  const choices = [
    names.map((name) => indexOfName(name, known, "stream", "there is no stream")),
    scenario.targets.flatMap(({ stream }) => stream ?? []),
    changes.filter(isPlannedConfig).flatMap(({ stream }) => stream ?? []),
    [...known.keys()].filter((stream) => !isInternalTopic(known[stream])),
  ];
  const streams = [...new Set(choices.find((indexes) => indexes.length > 0) ?? known.keys())];
  return { typed, base, scenario, knobsAt, platform, streams, changes };
}

export function resolved({ typed, base }: Plan, edit: Edit): Scenario {
  return typed.resolved({ ...base, ...edit }).scenario;
}

export function streamNames({ scenario, streams }: Plan): string[] {
  return streams.map((stream) => scenario.streams[stream].name);
}

export function refuseInternal(plan: Plan): void {
  const [name] = streamNames(plan).filter(isInternalTopic);
  if (name)
    throw new InputError(
      `${name} holds Kafka's own state, which a retention would lose; streamfit plan finds what is safe for it`,
    );
}

export function settingsToday({ scenario }: Plan, stream: number): LogSettings {
  return settingsAt(scenario, stream, -1);
}

export function isPlannedConfig({ planned }: WrittenChange): boolean {
  return planned.length > 0;
}

/** Whether it is a planned move or deletion. */
export function freesSpace({ at, purge, deleteRecordsBefore, placement, reassign, drain }: ChangeFields): boolean {
  return at >= 0 && (purge ?? deleteRecordsBefore ?? placement ?? reassign ?? drain) !== undefined;
}

/** Whether it is a planned change to the removal rules of a stream in question. */
export function changesRules({ streams }: Plan, { stream, planned }: WrittenChange): boolean {
  return (
    stream !== undefined && streams.includes(stream) && planned.some(({ setting }) => isRemovalRule(setting?.knob))
  );
}

/** Leaves out the planned settings that `isReplaced` picks, and adds more changes. */
export function replanned(
  { changes }: Plan,
  isReplaced: (change: WrittenChange, knob?: Knob) => boolean,
  added: ChangeFields[],
): Edit {
  const kept = changes.flatMap((change): ChangeFields[] => {
    if (!isPlannedConfig(change)) return [change.fields];
    return leftOf(
      change.fields,
      change.planned.filter(({ setting }) => !isReplaced(change, setting?.knob)),
    );
  });
  return { changes: [...kept, ...added] };
}

/** Leaves out every planned setting. */
export const inPlaceOfPlanned = (plan: Plan, added: ChangeFields[] = []) => replanned(plan, () => true, added);

/** Without the settings and the deletions that are planned for some streams. `undefined` stands for the brokers. */
export function withoutPlanned(plan: Plan, streams: (number | undefined)[]): Plan {
  const deletes = ({ at, deleteRecordsBefore }: ChangeFields) => at >= 0 && deleteRecordsBefore !== undefined;
  const isDropped = (change: WrittenChange) =>
    (isPlannedConfig(change) || deletes(change.fields)) && streams.includes(change.stream);
  if (!plan.changes.some(isDropped)) return plan;
  const changes = plan.changes.flatMap((change) => {
    if (!isDropped(change)) return change;
    const { deleteRecordsBefore: _, ...others } = change.fields;
    return leftOf(others, []).map((fields) => ({ ...change, fields, planned: [] }));
  });
  return { ...plan, ...plan.typed.resolved({ ...plan.base, changes: changes.map(({ fields }) => fields) }), changes };
}

function leftOf(fields: ChangeFields, planned: WrittenChange["planned"]): ChangeFields[] {
  if (planned.length > 0) return [{ ...fields, config: planned.map(({ entry }) => entry) }];
  const { config: _, ...others } = fields;
  return ACTIONS.some((action) => action in others) ? [others] : [];
}

/** For settings that cannot change during a run, which are taken to have been so all along. */
export function withClusterConfig({ cluster }: ScenarioFields, entries: ConfigEntry[]): Pick<Edit, "cluster"> {
  if (entries.length === 0) return {};
  const others = cluster?.config?.filter(([name]) => entries.every(([other]) => other !== name)) ?? [];
  return { cluster: { ...cluster, config: [...others, ...entries] } };
}

export function changesOf({ scenario, platform }: Plan, steps: Step[]): ChangeFields[] {
  return steps.map(({ stream, atMs, knobs }) => ({
    at: atMs,
    stream: scenario.streams[stream].name,
    config: settingValues(platform, knobs).map(([{ name }, value]) => [name, undefined, value]),
  }));
}

/** The steps that leave a stream with these rules and no others. */
export function ruleSteps(plan: Plan, stream: number, rules: Rules, atMs: number): Step[] {
  const settings = settingsFor(plan.platform, rules, settingsToday(plan, stream));
  if ("notOffered" in settings) throw new NotOffered(settings.notOffered);
  return settings.steps.map((knobs) => ({ stream, atMs, knobs: { ...knobs, ...localBoundsInStep(plan, stream) } }));
}

/** A local bound that is the same as the total follows it, as the broker refuses one that is left above it. */
export function localBoundsInStep(plan: Plan, stream: number): Partial<Knobs> {
  const both = [settingsToday(plan, stream), settingsAt(plan.scenario, stream, Infinity)];
  const inStep = knobsWhere(({ localOf, solvable }) =>
    both.every((settings) => localOf && (settings.remoteReadOnly || solvable?.(settings) === settings[localOf])),
  );
  return Object.fromEntries(inStep.map((knob) => [knob, SAME_AS_TOTAL]));
}

/** The streams in question follow other rules from time zero, whatever was planned for their rules. */
export function withRules(plan: Plan, rulesFor: (stream: number) => Rules): Edit {
  const steps = plan.streams.flatMap((stream) => ruleSteps(plan, stream, rulesFor(stream), 0));
  return replanned(plan, (change, knob) => changesRules(plan, change) && isRemovalRule(knob), changesOf(plan, steps));
}

/** A range, or an override to remove, has no one value. */
export function plannedValues({ planned }: Pick<WrittenChange, "planned">) {
  return planned.flatMap(({ entry: [name, written], setting }) => {
    if (written === null || isRange(written)) return [];
    return { name, setting, value: setting ? parseSetting(setting, written) : String(written) };
  });
}

/** A written change's settings as the platform takes them. */
export function commandConfig(change: Pick<WrittenChange, "planned">): Config {
  return Object.fromEntries(
    plannedValues(change).map(({ name, setting, value }) => [name, setting ? commandValue(setting, value) : value]),
  );
}
