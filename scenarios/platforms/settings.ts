/** One setting: finding it by name, reading its value, and writing one back. */
import { HOUR_MS, MINUTE_MS, SECOND_MS } from "../../sim/engine/time.js";
import type { Cluster } from "../../sim/model/scenario.js";
import { InputError, listText, nearestName, quoted, suggestion } from "../values/errors.js";
import { LARGEST_INT, valueText } from "../values/numbers.js";
import {
  parseCount,
  parseDuration,
  parseFlag,
  parseShare,
  parseSize,
  parseSpeed,
  typedDuration,
  typedSize,
} from "../values/units.js";
import { generic } from "./kafka-like.js";
import { KNOBS, type Knob, type KnobValue, type Limits, type Rule, SAME_AS_TOTAL } from "./knobs.js";
import type { Level, Platform, Setting } from "./platform.js";

const TIME_UNITS_MS = new Map<unknown, number>([
  ["ms", 1],
  ["seconds", SECOND_MS],
  ["minutes", MINUTE_MS],
  ["hours", HOUR_MS],
]);
const LONG_MAX = "9223372036854775807";
/** 2^63 - 1 does not survive as a double, and some tools round it further. */
const NEAR_LONG_MAX = 9.22e18;

/** How many of the knob's units (ms, bytes) one of the setting's own units is. */
export function unitFactor(setting: Setting): number {
  return TIME_UNITS_MS.get(setting.takes) ?? 1;
}

/** The setting of that name, if it bears on size. */
export function findSetting(platform: Platform, level: Level, name: string): Setting | undefined {
  return platform.settings.find((setting) => setting.name === name && setting.level === level);
}

/** The strongest setting for a knob: a stream's own, if there is one. */
export function settingFor(platform: Platform, knob: Knob): Setting | undefined {
  return platform.settings.find((setting) => setting.knob === knob);
}

/** What the platform calls each of the simulator's levers, if it lets it be changed. */
export function settingNames(platform: Platform): Cluster["settingNames"] {
  const names = platform.settings.filter((setting) => !setting.fixed && setting === settingFor(platform, setting.knob));
  return Object.fromEntries(names.flatMap(({ knob, name }) => (KNOBS[knob].lever ? [[KNOBS[knob].lever, name]] : [])));
}

export function isRealSetting(platform: Platform, level: Level, name: string): boolean {
  const { names, families } = platform.otherNames[level];
  return findSetting(platform, level, name) !== undefined || names.includes(name) || families?.test(name) === true;
}

export const RULE_NAMES: Record<Rule, string> = {
  keyed: "compaction",
  age: "retention by age",
  bytes: "retention by size",
  ack: "removal on acknowledgement",
  tiering: "tiered storage",
};

function offersText(platform: Platform): string {
  const offered = Object.entries(KNOBS).flatMap(([knob, { rule }]) => {
    const how = rule && platform.offers[rule];
    return how ? `${RULE_NAMES[rule]} (${settingFor(platform, knob as Knob)?.name}: ${how})` : [];
  });
  return `it offers ${offered.length === 1 ? "only " : ""}${listText(offered, "and")}`;
}

export function notOfferedText(platform: Platform, rule: Rule): string {
  return `${platform.title} does not offer ${RULE_NAMES[rule]}; ${offersText(platform)}`;
}

/** Why a name is not one of the platform's at this level, and what to write. */
export function unknownSettingText(platform: Platform, level: Level, name: string): string {
  const otherLevel = level === "stream" ? "broker" : "stream";
  const namesAt = (at: Level) =>
    platform.settings.filter((setting) => setting.level === at).map((setting) => setting.name);
  const knob = (findSetting(platform, otherLevel, name) ?? generic.settings.find((setting) => setting.name === name))
    ?.knob;
  const own = platform.settings.find((setting) => setting.knob === knob && setting.level === level);
  if (isRealSetting(platform, otherLevel, name)) {
    const place = level === "stream" ? "cluster.config" : "a stream's config";
    return `this is a ${otherLevel} setting; move it to ${place}${own ? `, or write ${own.name} here` : ""}`;
  }
  if (own) return `${platform.title} calls this ${own.name}; ${offersText(platform)}`;
  const rule = knob && KNOBS[knob].rule;
  if (rule) return notOfferedText(platform, rule);
  if (knob) return `${platform.title} does not offer this setting; ${offersText(platform)}`;
  const nearest = nearestName(name, [...namesAt(level), ...platform.otherNames[level].names]);
  const advice = nearest
    ? `did you mean ${quoted(nearest)}?`
    : suggestion(name, namesAt(namesAt(level).length ? level : otherLevel));
  return `${platform.title} has no ${level} setting ${quoted(name)}; ${advice}`;
}

/** A value in the knob's unit, checked against the setting's limits. */
export function parseSetting(setting: Setting, value: unknown): KnobValue {
  const { takes } = setting;
  if (takes === "flag") return parseFlag(value);
  if (typeof takes === "object") return parseWord(takes, value);
  const bare = /^[-+]?[\d.]/.test(valueText(value)) ? Number(valueText(value)) : Number.NaN;
  if (isSameAsTotal(setting, bare)) return bare;
  const noLimit = bare === -1 || bare >= NEAR_LONG_MAX || /^(unlimited|infinite|for ?ever)$/i.test(valueText(value));
  return checkedAmount(setting, noLimit ? Number.POSITIVE_INFINITY : parseAmount(setting, value), quoted(value));
}

const isSameAsTotal = ({ knob }: Setting, amount: number) => amount === SAME_AS_TOTAL && KNOBS[knob].localOf;

/** Refuses an amount that the platform would. */
export function checkedAmount(setting: Setting, amount: number, shown = typedValue(setting, amount)): number {
  const { takes, unlimited, unlimitedIfIdle } = setting;
  if ((amount === Number.POSITIVE_INFINITY && (unlimited || unlimitedIfIdle)) || isSameAsTotal(setting, amount))
    return amount;
  if (!Number.isFinite(amount) || !within(amount, setting)) {
    throw new InputError(`${shown} is out of range; ${limitsText(setting)}`);
  }
  if (Number.isInteger(amount / unitFactor(setting)) || takes === "share" || takes === "bytes/s") return amount;
  throw new InputError(`${shown} is not a whole number of ${takes}`);
}

function parseAmount(setting: Setting, value: unknown): number {
  if (setting.takes === "share") return parseShare(value);
  if (setting.takes === "count") return parseCount(value);
  if (setting.takes === "bytes/s" && valueText(value).includes("/")) return parseSpeed(value);
  return TIME_UNITS_MS.has(setting.takes) ? parseDuration(value, unitFactor(setting)) : parseSize(value);
}

/** Lists may come as `[delete, compact]`, as Kafka prints them, or as a YAML list. */
function parseWord(words: Record<string, KnobValue>, value: unknown): KnobValue {
  const items = [value].flat().map((item) => (typeof item === "object" ? "?" : String(item)));
  const parts = items
    .join(",")
    .replace(/^\s*\[|\]\s*$/g, "")
    .split(",");
  const typed = [...new Set(parts.map((part) => part.trim().toLowerCase()))].sort().join(",");
  const word = Object.keys(words).find((known) => known.toLowerCase() === typed);
  if (word !== undefined) return words[word];
  const known = Object.keys(words).filter(Boolean);
  throw new InputError(
    `${quoted(Array.isArray(value) ? items.join(",") : value)} is not a value of this setting; ${suggestion(typed, known)}`,
  );
}

export function within(amount: number, { min = 0, max = Number.POSITIVE_INFINITY }: Limits): boolean {
  return amount >= min && amount <= max;
}

/** With the limits that it has on a stream that is, or is not, tiered. */
export function narrowed(setting: Setting, tiered: boolean): Setting {
  return tiered && setting.ifTiered ? { ...setting, ...setting.ifTiered } : setting;
}

export function limitsText(setting: Setting): string {
  const { min = 0, max } = setting;
  const range =
    max === undefined
      ? `${typedValue(setting, min)} or more`
      : `${typedValue(setting, min)} to ${typedValue(setting, max)}`;
  return `${setting.name} takes ${range}${setting.unlimited ? ", or -1 for no limit" : ""}`;
}

/** A knob's value in the setting's own unit or words, as the platform takes it. */
export function platformValue(setting: Setting, value: KnobValue): KnobValue {
  if (typeof setting.takes === "object") {
    return Object.entries(setting.takes).find(([, meaning]) => meaning === value)?.[0] ?? value;
  }
  if (typeof value !== "number") return value;
  return Number.isFinite(value) ? value / unitFactor(setting) : -1;
}

/** The same for a command. Only a bound takes -1; elsewhere Kafka's word for no limit is the largest number. */
export function commandValue(setting: Setting, value: KnobValue): KnobValue {
  const { rule, localOf } = KNOBS[setting.knob];
  if (value !== Number.POSITIVE_INFINITY || rule || localOf) return platformValue(setting, value);
  return setting.takes === "ms" ? LONG_MAX : LARGEST_INT;
}

/** A knob's value as a person would type it for this setting, such as `7d`. */
export function typedValue(setting: Setting, value: KnobValue): string {
  if (typeof value !== "number" || !Number.isFinite(value) || value < 0) return String(platformValue(setting, value));
  if (TIME_UNITS_MS.has(setting.takes)) return typedDuration(value);
  return setting.takes === "bytes" ? typedSize(value) : String(value);
}
