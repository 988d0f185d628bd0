/** A `config` block: from the platform's names and units to knobs. */

import { KNOBS, type KnobValue } from "../platforms/knobs.js";
import type { Level, Platform, Setting } from "../platforms/platform.js";
import {
  checkedAmount,
  findSetting,
  isRealSetting,
  notOfferedText,
  parseSetting,
  typedValue,
  unitFactor,
  unknownSettingText,
} from "../platforms/settings.js";
import { isPastAdvised, type Stated } from "./config.js";
import type { Path } from "./paths.js";
import { readValue } from "./ranges.js";
import type { Reading } from "./reading.js";
import type { ConfigEntry } from "./values.js";

export function readConfig(
  reading: Reading,
  platform: Platform,
  level: Level,
  entries: ConfigEntry[] | undefined,
  configPath: Path,
): Stated {
  const stated: Stated = new Map();
  if (reading.isBroken(["cluster", "platform"])) return stated;
  for (const [name, written, typed] of entries ?? []) {
    const path = [...configPath, name];
    const setting = findSetting(platform, level, name);
    if (!setting) {
      const pasted = written === null && /[=:]/.test(name);
      if (pasted) reading.refuse(path, `write it as ${name.replace(/ ?[=:] ?/, ": ")}, with a colon and a space`);
      else if (!isRealSetting(platform, level, name)) reading.refuse(path, unknownSettingText(platform, level, name));
    } else if (typed === undefined && (written === null || written === undefined || written === "null")) {
      stated.set(setting, { path });
    } else {
      const value =
        typeof typed === "number"
          ? reading.attempt(path, () => checkedAmount(setting, typed))
          : (typed ?? readSetting(reading, setting, written, path));
      if (value !== undefined && isOffered(reading, platform, setting, value, path))
        stated.set(setting, { value, path });
    }
  }
  return stated;
}

function readSetting(reading: Reading, setting: Setting, written: unknown, path: Path): KnobValue | undefined {
  const { takes, knob } = setting;
  const range = takes === "flag" || typeof takes === "object" ? undefined : takes === "share" ? "real" : "whole";
  const parse = (end: unknown) => parseSetting(setting, end);
  const chosen = readValue(reading, { parse, range }, written, path, KNOBS[knob].worse);
  const unit = unitFactor(setting);
  return typeof chosen === "number" && range === "whole" ? Math.round(chosen / unit) * unit : chosen;
}

function isOffered(reading: Reading, platform: Platform, setting: Setting, value: KnobValue, path: Path) {
  const { knob, fixed, absent } = setting;
  const rule = knob === "tiered" && value ? "tiering" : knob === "policy" && /compact/.test(`${value}`) && "keyed";
  if (rule && !platform.offers[rule]) return reading.refuse(path, notOfferedText(platform, rule));
  const usual = platform.defaults[knob];
  if (fixed && usual !== undefined && value !== usual) {
    const why = absent ? `has no such setting, as ${absent}` : `fixes this at ${typedValue(setting, usual)}`;
    return reading.refuse(path, `${platform.title} ${why}; leave it out`);
  }
  if (isPastAdvised(setting, value)) {
    reading.warn("platform-limit", path, `${typedValue(setting, value)} may be refused: ${setting.advised?.why}.`);
  }
  return true;
}
