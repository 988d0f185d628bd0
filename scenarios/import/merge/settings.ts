/** Of all the values given for a setting, the one that Kafka would use. */

import { greatest, groups } from "d3-array";
import type { LogSettings } from "../../../sim/model/scenario.js";
import { cleanerSettings, inForce, logSettings, type Stated } from "../../format/config.js";
import { kafka } from "../../platforms/kafka.js";
import { KNOBS, type Knob, type KnobValue, keepsMore, knobsWhere, topicSettingName } from "../../platforms/knobs.js";
import type { Level } from "../../platforms/platform.js";
import { findSetting, parseSetting, platformValue, typedValue } from "../../platforms/settings.js";
import { InputError } from "../../values/errors.js";
import { type Fact, type FactOf, factsOf, filesOf, type Inherited, Rank, type Source } from "../facts.js";
import type { Field } from "../print.js";
import { brokersOfFiles } from "../subjects.js";
import { assumed, type Findings, type Sourced } from "./findings.js";
import { groupBy } from "./grouping.js";

/** What a topic is created with when it states nothing. */
export interface LayoutDefaults {
  partitions?: Sourced<number>;
  replicas?: Sourced<number>;
}

export const USUAL_REPLICAS = 3;
/** A batch's header and one tiny record. */
const SMALLEST_SEGMENT_BYTES = 85;

/** `elsewhere` is what it means on the brokers that differ. */
type SettingFact = FactOf<"topic-setting" | "broker-setting"> & { elsewhere?: KnobValue[] };

export interface TopicSettings {
  fields: Field[];
  settings: LogSettings;
  largestBatchBytes: number;
  checkEveryMs: number;
  cleanerRuns: boolean;
  /** For the stream's `assumed`. */
  guesses: string[];
  /** Those of its settings that it may only have from its brokers. */
  perhapsInherited: string[];
}

/** Kafka's own topics are compacted, and are created from broker settings that start like this. */
const INTERNAL_TOPICS = new Map([
  ["__consumer_offsets", "offsets.topic"],
  ["__transaction_state", "transaction.state.log"],
]);
const INTERNAL_DEFAULTS = { "num.partitions": 50, "replication.factor": 3, "segment.bytes": 100 * 2 ** 20 };

/** What a running cluster reports beats what a file declares; among equals the last wins, as in a properties file. */
export function winner<Given extends { value: KnobValue; rank: number; source: Source }>(
  what: string,
  given: Given[],
  findings: Findings,
): Given {
  const best = greatest(given.toReversed(), ({ rank }) => rank) ?? given[0];
  const loser = given.find(({ value }) => value !== best.value);
  const place = ({ value, source }: Given) => `${value} (${source.file}:${source.line})`;
  if (loser) findings.note(`${what} is given as ${place(loser)} and as ${place(best)}: ${best.value} wins.`);
  return best;
}

/** A scenario's brokers are alike, so each setting is that of the one which keeps most. */
export function brokerSettings(all: Fact[], findings: Findings, seen = brokersSeen(all)): SettingFact[] {
  const ofFiles = brokersOfFiles(all);
  const facts = factsOf(all, "broker-setting").map((fact) =>
    fact.rank === Rank.inForce ? fact : { ...fact, broker: fact.broker ?? ofFiles.get(fact.source.file) },
  );
  const listed = new Set(facts.flatMap(({ broker }) => broker ?? []));
  const hasOthers = seen.length === 0 || seen.some((id) => !listed.has(id));
  // A broker whose settings are not all given is like the first whose are, but for that one's overrides.
  const whole = new Set(facts.flatMap(({ broker, override }) => (override ? [] : (broker ?? []))));
  const [first] = whole;
  const ofEach = [...listed, ...(hasOthers ? [undefined] : [])].map((id) => {
    const like = id !== undefined && whole.has(id) ? id : first;
    const usual = facts.filter(({ broker = like, override }) => broker === like && !override);
    const overrides = facts.filter(({ broker, override }) => broker === id && override);
    return settingsInForce("", "broker", [...usual, ...overrides], findings);
  });
  return groups(ofEach.flat(), ({ name }) => knobOf("broker", name) ?? name).map(([, stated]) =>
    keepingMost(stated, stated.length === ofEach.length, findings),
  );
}

function brokersSeen(facts: Fact[]): number[] {
  return facts.flatMap((fact) =>
    fact.kind === "placement" ? fact.brokers : fact.kind === "disk" ? (fact.broker ?? []) : [],
  );
}

/** A broker for which no value is stated may have Kafka's default, or any other. */
function keepingMost(stated: SettingFact[], isOfAll: boolean, findings: Findings): SettingFact {
  const setting = findSetting(kafka, "broker", stated[0].name);
  if (!setting) return stated[0];
  const meant = (fact: SettingFact) => meaning("broker", fact);
  const best = stated.reduce((kept, one) => (keepsMore(setting.knob, meant(kept), meant(one)) ? kept : one));
  const others = stated.filter((fact) => meant(fact) !== meant(best));
  const place = ({ name, value, source }: SettingFact) => `${name}=${value} (${source.file}:${source.line})`;
  const usual = kafka.defaults[setting.knob];
  if (!isOfAll && usual !== undefined && keepsMore(setting.knob, usual, meant(best))) {
    findings.note(`Only some brokers are shown to have ${place(best)}: all are taken to have Kafka's default.`);
    const guess = "Kafka's default, for the brokers that it leaves out";
    return { ...best, name: setting.name, value: platformValue(setting, usual), guess, elsewhere: stated.map(meant) };
  }
  if (others.length > 0)
    findings.note(`The brokers differ: all are taken to have ${place(best)}, and not ${place(others[0])}.`);
  const guess = isOfAll || meant(best) === usual ? best.guess : "which shows it for only some brokers";
  return { ...best, guess, elsewhere: others.map(meant) };
}

const knobOf = (level: Level, name: string) => findSetting(kafka, level, name)?.knob;

/** One fact for each thing that can be set: of synonyms, only the strongest. */
export function settingsInForce<Given extends SettingFact>(
  owner: string,
  level: Level,
  facts: Given[],
  findings: Findings,
): Given[] {
  const byName = [...groupBy(facts, (fact) => fact.name)].map(([name, given]) =>
    winner(`${owner}${name}`, given, findings),
  );
  const byKnob = groupBy(byName, ({ name }) => knobOf(level, name) ?? name);
  return [...byKnob.values()].map((synonyms) => {
    const [best, ...weaker] = synonyms.toSorted((one, other) => strength(level, other) - strength(level, one));
    for (const other of weaker.filter((fact) => meaning(level, fact) !== meaning(level, best)))
      findings.note(
        `${owner}${best.name}=${best.value} (${best.source.file}) wins over ${other.name}=${other.value} (${other.source.file}).`,
      );
    return best;
  });
}

const strength = (level: Level, { name }: SettingFact) =>
  -kafka.settings.findIndex((setting) => setting.name === name && setting.level === level);

function meaning(level: Level, { name, value }: SettingFact): KnobValue {
  const setting = findSetting(kafka, level, name);
  return setting ? parseSetting(setting, value) : value;
}

export function brokerFields(broker: SettingFact[]): Field[] {
  return broker.filter(({ name }) => findSetting(kafka, "broker", name)).map((fact) => settingField("broker", fact));
}

function settingField(level: Level, { name, value, source, guess }: SettingFact): Field {
  const setting = findSetting(kafka, level, name);
  const typed =
    setting?.takes === "ms" || setting?.takes === "bytes" ? typedValue(setting, parseSetting(setting, value)) : "";
  const comment = typed && Number.parseFloat(typed) !== value ? `${source.file} (${typed})` : source.file;
  return { name, ...(guess ? assumed(value, `${comment}, ${guess}`) : { value, comment }) };
}

export function topicSettings(topic: string, facts: Fact[], broker: SettingFact[], findings: Findings): TopicSettings {
  const given = settingsInForce(`${topic}: `, "stream", factsOf(facts, "topic-setting"), findings);
  const inherited = (fact: FactOf<"topic-setting">) => inheritance(fact, facts, broker);
  const own = given.filter((fact) => inherited(fact) !== true || !goesWithoutSaying(fact, broker));
  const live = factsOf(facts, "topic").filter((fact) => fact.defined && fact.rank === Rank.inForce);
  for (const { name, source } of live.length > 0 ? own.filter((fact) => fact.rank === Rank.declared) : [])
    findings.note(
      `${topic}: ${source.file} sets ${name}, which ${filesOf(live)} does not show in force. It is taken to be; to judge it as a change, use run --apply.`,
    );
  const known = given.length > 0 || factsOf(facts, "topic").some((fact) => fact.defined);
  const implied = known ? {} : impliedSettings(topic, facts, broker);
  const fields: Field[] = [
    ...own.map((fact) => settingField("stream", fact)),
    ...Object.entries(implied).map(([name, sourced]) => ({ name, ...sourced })),
  ];
  if (!known) findings.lack("layout", topic);
  const { knobs } = inForce(kafka, statedIn("broker", broker), statedIn("stream", fields));
  const forKnob = (knob: Knob) => factFor("stream", knob, given) ?? factFor("broker", knob, broker);
  const segment = forKnob("segmentBytes");
  if (segment && knobs.segmentBytes < SMALLEST_SEGMENT_BYTES) {
    const message = `${topic} has ${segment.name}=${segment.value}, which holds hardly a record; mend it, or leave the topic out with --topic`;
    throw new InputError({ ...segment.source, message });
  }
  const isDefault = /delete/.test(knobs.policy) && !forKnob("ageBoundMs");
  if (isDefault) findings.lack("brokerSettings");
  const guessed = knobsWhere(({ names }) => names.stream.length > 0).filter(
    (knob) => forKnob(knob)?.guess || (isDefault && knob === "ageBoundMs"),
  );
  return {
    fields,
    guesses: known ? guessed.map((knob) => `config.${topicSettingName(knob)}`) : ["config"],
    perhapsInherited: own.filter((fact) => inherited(fact) && typeof fact.value === "number").map(({ name }) => name),
    settings: logSettings(knobs),
    largestBatchBytes: Math.min(knobs.largestBatchBytes, knobs.segmentBytes),
    checkEveryMs: knobs.checkEveryMs,
    cleanerRuns: cleanerSettings(knobs, undefined).threads > 0,
  };
}

export function inheritedField({ perhapsInherited: value }: TopicSettings): Field[] {
  return value.length > 0
    ? [{ name: "perhapsInherited", value, comment: "assumed: no file shows that these are overrides" }]
    : [];
}

function factFor(level: Level, knob: Knob | undefined, facts: SettingFact[]): SettingFact | undefined {
  return facts.find(({ name }) => knob && KNOBS[knob].names[level].includes(name));
}

const brokersOwn = ({ name }: SettingFact, broker: SettingFact[]) => factFor("broker", knobOf("stream", name), broker);

/** `kafka-topics` prints overrides and the brokers' settings alike. Another file may tell them apart. */
function inheritance(fact: FactOf<"topic-setting">, facts: Fact[], broker: SettingFact[]): Inherited {
  if (fact.inherited !== "perhaps") return fact.inherited ?? false;
  const told = factsOf(facts, "topic-setting").find(
    ({ name, inherited }) => name === fact.name && inherited !== "perhaps",
  );
  if (told) return told.inherited ?? false;
  const fallback = brokersOwn(fact, broker);
  if (fallback?.elsewhere?.includes(meaning("stream", fact))) return true;
  return fallback && meaning("broker", fallback) !== meaning("stream", fact) ? false : "perhaps";
}

/** `--all` lists some twenty settings that the topic would have anyway. The policy is worth stating even so. */
function goesWithoutSaying(fact: SettingFact, broker: SettingFact[]): boolean {
  const knob = knobOf("stream", fact.name) ?? "policy";
  const fallback = brokersOwn(fact, broker);
  const usual: unknown[] = fallback
    ? [meaning("broker", fallback), ...(fallback.elsewhere ?? [])]
    : [kafka.defaults[knob]];
  return knob !== "policy" && usual.includes(meaning("stream", fact));
}

function impliedSettings(topic: string, facts: Fact[], broker: SettingFact[]): Record<string, Sourced<KnobValue>> {
  const segmentBytes = creationDefault(topic, "segment.bytes", broker);
  if (segmentBytes)
    return { "cleanup.policy": assumed("compact", "Kafka creates it so"), "segment.bytes": segmentBytes };
  const cleaned = facts.filter((fact) => fact.kind === "pass" || fact.kind === "uncleanable");
  return cleaned.length > 0
    ? { "cleanup.policy": assumed("compact", `${filesOf(cleaned)} shows the cleaner on it`) }
    : {};
}

function creationDefault(
  topic: string,
  suffix: keyof typeof INTERNAL_DEFAULTS,
  broker: SettingFact[],
): Sourced<number> | undefined {
  const prefix = INTERNAL_TOPICS.get(topic);
  const name = prefix ? `${prefix}.${suffix}` : suffix === "replication.factor" ? `default.${suffix}` : suffix;
  const fact = broker.find((each) => each.name === name);
  if (fact) return assumed(Number(fact.value), `${name} in ${fact.source.file}`);
  return prefix ? assumed(INTERNAL_DEFAULTS[suffix], "Kafka creates it so") : undefined;
}

/** `brokers` is how many the files declare, or 0. */
export function layoutDefaults(topic: string, broker: SettingFact[], brokers: number): LayoutDefaults {
  const replicas = creationDefault(topic, "replication.factor", broker);
  const areFewer = brokers > 0 && brokers < (replicas?.value ?? USUAL_REPLICAS);
  return {
    partitions: creationDefault(topic, "num.partitions", broker),
    replicas: areFewer ? assumed(brokers, "one on each broker") : replicas,
  };
}

function statedIn(level: Level, settings: { name: string; value?: unknown }[]): Stated {
  const stated: Stated = new Map();
  for (const { name, value } of settings) {
    const setting = findSetting(kafka, level, name);
    if (setting) stated.set(setting, { value: parseSetting(setting, value), path: [] });
  }
  return stated;
}
