/** The one gate for settings. Only those that bear on size become facts, so no secret goes further than this. */

import { kafka } from "../../platforms/kafka.js";
import type { KnobValue } from "../../platforms/knobs.js";
import type { Level, Setting } from "../../platforms/platform.js";
import { commandValue, findSetting, parseSetting, platformValue } from "../../platforms/settings.js";
import { catching } from "../../values/errors.js";
import { parseCount } from "../../values/units.js";
import { type Inherited, Rank } from "../facts.js";
import type { Paste } from "./reader.js";
import { CREATION, isBrokerSetting, isTopicSetting, nearMiss, shown, unknownText } from "./setting-names.js";

const TRAIT = /^(?:broker\.id|node\.id|broker\.rack|log\.dirs?)$/;
const WITH_DEFAULT = /\$\$?\{(\w+):?[-=]([^${}]*)\}/;
const UNFILLED = /\$|\{\{|^%\w+%$/;
export const FILL_IN =
  "is filled in elsewhere: give the file as rendered, as by docker compose config or helm template.";

type Gate = Pick<Paste, "state" | "fail">;

/** The value is in letters, not bytes. */
interface Written {
  name: string;
  value: string;
  rank: number;
}

/** `a=1,b=x,y,c=2`: a comma starts a new setting only if a name and `=` follow it. */
export function settingList(text: string): [name: string, value: string][] {
  return text.split(/,\s*(?=[a-z][\w.]*=)/).flatMap((pair) => {
    const match = /^\s*([a-z][\w.]*)=(.*)/.exec(pair);
    return match ? [[match[1], match[2].replace(/,? ?(?:\.\.\.)?\s*$/, "")]] : [];
  });
}

/** With each `${NAME:-default}` at its default, which is a guess. Undefined if a variable has none. */
export function filledIn(written: string): { text: string; guess?: string } | undefined {
  const variable = WITH_DEFAULT.exec(written)?.[1];
  let text = written;
  while (WITH_DEFAULT.test(text)) text = text.replace(WITH_DEFAULT, "$2");
  return UNFILLED.test(text) ? undefined : { text, ...(variable && { guess: `unless ${variable} is set` }) };
}

export function stateTopicSetting(
  paste: Gate,
  fact: Written & { topic: string; inherited?: Inherited },
  line?: number,
): void {
  const { name, value, rank } = fact;
  const read = settingValue(paste, "stream", fact, line);
  if (read) paste.state({ ...fact, kind: "topic-setting", ...read }, line);
  else if (rank !== Rank.declared) return;
  else if (!isTopicSetting(name))
    paste.state({ kind: "left", message: unknownText("stream", name, value), refused: true }, line);
  else if (
    /\.(?:ms|bytes|insync\.replicas|messages|level)$/.test(name) &&
    !/^\s*-?\d+\s*$/.test(filledIn(value)?.text ?? "0")
  )
    paste.state({ kind: "note", message: `Kafka takes only a whole number for ${name}.`, refused: true }, line);
}

export function stateBrokerSetting(
  paste: Gate,
  fact: Written & { broker?: number; override?: boolean },
  line?: number,
): void {
  const { name, value, rank, broker, override } = fact;
  const trait = TRAIT.test(name) && filledIn(value)?.text.trim();
  // Not the -1 of an id that is not set.
  if (trait && !/^(?:null|-1)$/.test(trait))
    paste.state({ kind: "broker-trait", name, value: trait, rank, broker }, line);
  const read = settingValue(paste, "broker", fact, line);
  if (read) paste.state({ kind: "broker-setting", name, rank, broker, override, ...read }, line);
  const message = rank === Rank.declared && !isBrokerSetting(name) && nearMiss("broker", name, value);
  if (message) paste.state({ kind: "left", message }, line);
}

/** As Kafka would print it, however it was written. Undefined if it is not set, or has no bearing on size. */
function settingValue(
  paste: Gate,
  level: Level,
  { name, value, rank }: Written,
  line?: number,
): { value: KnobValue; guess?: string } | undefined {
  paste.state({ kind: "recognised" });
  const setting = findSetting(kafka, level, name);
  if (value.trim() === "null" || !(setting || (level === "broker" && CREATION.test(name)))) return undefined;
  const { text, guess } = filledIn(value) ?? {};
  if (text === undefined) return void paste.state({ kind: "left", message: `${name} ${FILL_IN}` }, line);
  const checked = <Value>(parse: (text: string) => Value) => checkedValue(paste, name, text, parse, line);
  if (!setting) return /^\s*[1-9]/.test(text) ? { value: checked(parseCount), guess } : undefined;
  const meaning = checked((text) => parseSetting(setting, text));
  if (rank === Rank.declared && !kafkaTakes(setting, text.trim(), meaning)) {
    const message = `Kafka refuses ${shown(name, text.trim())} as it is written; write ${commandValue(setting, meaning)}.`;
    paste.state({ kind: "note", message, refused: true }, line);
  }
  // Several codecs mean the same to the model, so a word stays as it is.
  return {
    value: setting.knob === "storesUncompressed" ? text.trim().toLowerCase() : platformValue(setting, meaning),
    guess,
  };
}

/** We take units, separators and any case, and -1 wherever there may be no limit. Kafka does not. */
function kafkaTakes(setting: Setting, text: string, meaning: KnobValue): boolean {
  const { takes } = setting;
  if (takes === "flag") return /^(?:true|false)$/i.test(text);
  if (typeof takes === "object") return text.split(/\s*,\s*/).every((word) => Object.hasOwn(takes, word));
  if (text === "-1") return commandValue(setting, meaning) === -1;
  return takes === "share" || takes === "bytes/s" ? Number.isFinite(Number(text)) : /^[-+]?\d+$/.test(text);
}

function checkedValue<Value>(
  paste: Gate,
  name: string,
  text: string,
  parse: (text: string) => Value,
  line?: number,
): Value {
  return catching(
    () => parse(text),
    ({ message }) => {
      // Another setting may have run into this one, and be a password.
      const isOneWord = /^\s*[\p{L}\d.,_+[\]%-]*(?: \p{L}{1,7})?\s*$/u.test(text);
      return paste.fail(`a value for ${name}${isOneWord ? `: ${message}` : ", and nothing after it"}`, line);
    },
  );
}
