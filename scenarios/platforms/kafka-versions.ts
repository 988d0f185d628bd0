/** How Kafka's releases differ from the table of settings. A version is a major and a minor number, such as `3.9`. */
import { InputError, quoted } from "../values/errors.js";
import { valueText } from "../values/numbers.js";
import type { Platform, Setting } from "./platform.js";

/** The platforms whose version is the user's to choose. */
export const VERSIONED = ["kafka", "msk"];

/** The release that brought a setting, by the end of its name, which a topic's and a broker's share. */
const CAME_IN = {
  "max.compaction.lag.ms": "2.3",
  "timestamp.after.max.ms": "3.6",
  "timestamp.before.max.ms": "3.6",
  "remote.log.copy.disable": "3.9",
  "remote.log.delete.on.disable": "3.9",
  "remote.copy.lag.ms": "4.4",
};

/** It takes any release's full name, such as `3.9.1`, or `3.7.x.kraft` on MSK. */
export function parseVersion(written: unknown): string {
  const [, major, minor = "0"] = /^v?([1-4])(?:\.(\d+)(?:[.-][\w.-]+)?)?$/i.exec(valueText(written)) ?? [];
  if (major) return `${major}.${Number(minor)}`;
  throw new InputError(`${quoted(written)} is not a version of Apache Kafka from 1.0 to 4; write one like 3.9`);
}

export function atVersion(platform: Platform, version: string): Platform {
  const isBefore = (release: string) => version.localeCompare(release, "en", { numeric: true }) < 0;
  const inRelease = (setting: Setting): Setting[] => {
    const { name, knob, level } = setting;
    const [, since] = Object.entries(CAME_IN).find(([ending]) => name.endsWith(ending)) ?? [];
    if (since && isBefore(since)) return [{ ...setting, fixed: true, absent: `it came in ${since}` }];
    if (name.endsWith("timestamp.difference.max.ms") && !isBefore("4.0")) {
      // A broker ignores a name that it does not know, but a topic is refused one.
      return level === "broker" ? [] : [{ ...setting, fixed: true, absent: "it went in 4.0" }];
    }
    if (knob !== "segmentBytes") return [setting];
    return [{ ...setting, min: isBefore("4.0") ? setting.min : setting.advised?.min, advised: undefined }];
  };
  // MSK had it early, in a release of its own: 2.8.2.tiered.
  const tiers = !isBefore("3.6") || (platform.name === "msk" && version === "2.8");
  return {
    ...platform,
    title: `${platform.title} ${version}`,
    version,
    offers: tiers ? platform.offers : { ...platform.offers, tiering: undefined },
    tiersOneDirOnly: isBefore("3.8"),
    settings: platform.settings.flatMap(inRelease),
    defaults: {
      ...platform.defaults,
      ...(isBefore("4.0") && { mostAheadMs: Number.POSITIVE_INFINITY }),
      ...(isBefore("2.5") && { largestBatchBytes: 1_000_012 }),
    },
  };
}
