/** Which settings the files really change, for the brokers and for each stream. */

import { platformOf } from "../../scenarios/format/config.js";
import type { Edit } from "../../scenarios/format/resolve.js";
import type { ChangeFields, ScenarioFields } from "../../scenarios/format/schema.js";
import type { ConfigEntry } from "../../scenarios/format/values.js";
import { type Fact, type FactOf, factsOf } from "../../scenarios/import/facts.js";
import { Findings } from "../../scenarios/import/merge/findings.js";
import { brokerSettings, settingsInForce } from "../../scenarios/import/merge/settings.js";
import { kafka } from "../../scenarios/platforms/kafka.js";
import { KNOBS, type Knob, type KnobValue, keepsMore } from "../../scenarios/platforms/knobs.js";
import type { Level, Platform, Setting } from "../../scenarios/platforms/platform.js";
import { findSetting, parseSetting, typedValue } from "../../scenarios/platforms/settings.js";
import { unlessBad } from "../../scenarios/values/errors.js";
import { withClusterConfig } from "../planned.js";
import type { AppliedChange } from "../results.js";

export interface Ledger {
  applied: AppliedChange[];
  /** What cannot be judged, each with what to do about it. */
  unjudged: string[];
  notes: string[];
}

interface Value {
  setting: Setting;
  /** Absent for a range. */
  meaning?: KnobValue;
}

/** For each knob, the values of its settings, the strongest first. */
type Values = Map<Knob, Value[]>;
type Given = Map<Knob, Value & { written: KnobValue; file: string }>;

export class SettingChanges {
  readonly ofBrokers: ChangeFields[] = [];
  readonly cluster: Pick<Edit, "cluster">;
  private readonly platform: Platform;
  private readonly brokersToday: Values;
  /** What the files make of the brokers' settings. */
  private readonly brokersGiven = new Map<Knob, KnobValue | undefined>();
  private readonly past: ChangeFields[];

  constructor(
    private readonly fields: ScenarioFields,
    private readonly brokerIds: number[],
    facts: Fact[],
    private readonly ledger: Ledger,
  ) {
    this.platform = platformOf(fields);
    this.past = (fields.changes ?? []).filter(({ at, config }) => at <= 0 && config).sort((a, b) => a.at - b.at);
    this.brokersToday = this.today("broker", fields.cluster?.config, ({ stream }) => stream === undefined);
    const entries = this.brokerEntries(facts);
    const isFixed = ([name]: ConfigEntry) => KNOBS[findSetting(kafka, "broker", name)?.knob ?? "policy"].fixedForARun;
    const [fixed, config] = [entries.filter(isFixed), entries.filter((entry) => !isFixed(entry))];
    if (config.length > 0) this.ofBrokers.push({ at: 0, config });
    this.cluster = withClusterConfig(fields, fixed);
  }

  ofStream(index: number, facts: Fact[], definition?: FactOf<"topic">): ConfigEntry[] {
    const { name: stream, config, perhapsInherited = [] } = this.fields.streams[index];
    if (facts.length === 0 && perhapsInherited.length === 0) return [];
    const isOnly = this.fields.streams.length === 1;
    const today = this.today("stream", config, (change) => (change.stream ?? (isOnly && stream)) === stream);
    const overrides = factsOf(facts, "topic-setting").filter(({ inherited }) => inherited !== true);
    const given = this.given("stream", (findings) => settingsInForce(`${stream}: `, "stream", overrides, findings));
    const entries: ConfigEntry[] = [];
    for (const [knob, { setting, meaning, written, file }] of given) {
      const from = today.get(knob)?.[0] ?? { meaning: this.fallback(knob) };
      if (from.meaning === meaning) continue;
      entries.push([setting.name, written]);
      this.list(stream, setting, today.has(knob) ? from.meaning : this.brokersValue(knob), meaning, file, false);
    }
    for (const [knob, values] of today) {
      const [{ setting, meaning }, fallback] = [values[0], this.fallback(knob)];
      if (given.has(knob) || meaning === fallback) continue;
      const doubted = perhapsInherited.includes(setting.name);
      const stays = this.whyItStays(knob, meaning, doubted, definition);
      if (stays) this.ledger.notes.push(`${stream} keeps ${setting.name}=${valueText(setting, meaning)}: ${stays}.`);
      if (stays !== undefined) continue;
      entries.push(...values.map(({ setting }): ConfigEntry => [setting.name, null]));
      this.list(stream, setting, meaning, fallback, definition?.source.file ?? "", true);
    }
    return entries;
  }

  /** Of an override that no file gives. Undefined if it goes, and empty if nothing suggests that it would. */
  private whyItStays(knob: Knob, value: KnobValue | undefined, doubted: boolean, definition?: FactOf<"topic">) {
    const applies = definition && (definition.applies ?? "replaces");
    const brokersChange = this.brokersGiven.has(knob);
    const isKnown = brokersChange || this.brokersToday.has(knob);
    if (applies === "replaces" && (!doubted || isKnown)) return undefined;
    if (applies !== "replaces" && applies !== "unclear" && !(doubted && brokersChange))
      return applies === "adds" && !doubted
        ? `the tool of ${definition?.source.file} leaves what a file does not list`
        : "";
    // Either may happen, so it is the one that keeps more. A policy that may go is judged as gone.
    if (typeof value !== "number" || keepsMore(knob, this.fallback(knob), value)) return undefined;
    return doubted
      ? "it may be the brokers' setting, or an override; import kafka-configs --describe --all of the topics to tell"
      : `the tool of ${definition?.source.file} may leave what a file does not list`;
  }

  private brokerEntries(facts: Fact[]): ConfigEntry[] {
    const given = this.given("broker", (findings) => brokerSettings(facts, findings, this.brokerIds));
    // An operator's resource lists all that is set, so the rest goes back to its default.
    const whole = factsOf(facts, "cluster").at(-1)?.source.file;
    const knobs = new Set([...given.keys(), ...(whole === undefined ? [] : this.brokersToday.keys())]);
    return [...knobs].flatMap((knob): ConfigEntry[] => {
      const [today = [], own] = [this.brokersToday.get(knob), given.get(knob)];
      const [from, to] = [this.brokersValue(knob), own ? own.meaning : this.platform.defaults[knob]];
      if (own || from !== to) this.brokersGiven.set(knob, to);
      if (from === to) return [];
      const { setting } = own ?? today[0];
      const [strongest] = today.map((value) => value.setting);
      if (whole === undefined && strongest && kafka.settings.indexOf(strongest) < kafka.settings.indexOf(setting))
        this.ledger.unjudged.push(
          `${own?.file} sets ${setting.name}, which does nothing while the brokers have ${strongest.name}. Set that one.`,
        );
      this.list(null, setting, from, to, own?.file ?? whole ?? "", !own);
      const others = today.filter((value) => value.setting !== own?.setting);
      return [
        ...others.map((value): ConfigEntry => [value.setting.name, null]),
        ...(own ? [[setting.name, own.written] as ConfigEntry] : []),
      ];
    });
  }

  private brokersValue(knob: Knob): KnobValue | undefined {
    return (this.brokersToday.get(knob)?.[0] ?? { meaning: this.platform.defaults[knob] }).meaning;
  }

  /** What a stream with no override has, once the files are applied. */
  private fallback(knob: Knob): KnobValue | undefined {
    return this.brokersGiven.get(knob) ?? this.brokersValue(knob);
  }

  private today(level: Level, config: ConfigEntry[] = [], isOwn: (change: ChangeFields) => boolean): Values {
    const all = [...config, ...this.past.filter(isOwn).flatMap((change) => change.config ?? [])];
    const written = new Map(all.map(([name, value]) => [name, value ?? "null"]));
    const values: Values = new Map();
    for (const setting of kafka.settings) {
      const value = written.get(setting.name) ?? "null";
      if (setting.level !== level || value === "null") continue;
      values.set(setting.knob, [...(values.get(setting.knob) ?? []), { setting, meaning: meaningOf(setting, value) }]);
    }
    return values;
  }

  private given(level: Level, inForce: (findings: Findings) => FactOf<"topic-setting" | "broker-setting">[]): Given {
    const findings = new Findings();
    const given: Given = new Map();
    for (const { name, value, source } of inForce(findings)) {
      const setting = findSetting(kafka, level, name);
      if (setting)
        given.set(setting.knob, { setting, meaning: meaningOf(setting, value), written: value, file: source.file });
    }
    this.ledger.notes.push(...findings.notes);
    return given;
  }

  private list(
    stream: string | null,
    setting: Setting,
    from: KnobValue | undefined,
    to: KnobValue | undefined,
    file: string,
    removed: boolean,
  ): void {
    const [before, after] = [from, to].map((value) => valueText(setting, value));
    this.ledger.applied.push({ stream, setting: setting.name, from: before, to: after, removed, file });
  }
}

const valueText = (setting: Setting, value?: KnobValue) =>
  value === undefined ? "a range" : typedValue(setting, value);

function meaningOf(setting: Setting, written: unknown): KnobValue | undefined {
  return unlessBad(() => parseSetting(setting, written));
}
