import { kafka } from "./kafka.js";
import { confluentCloud, generic, msk, mskServerless, tieredMsk } from "./kafka-like.js";
import { atVersion, VERSIONED } from "./kafka-versions.js";
import type { Platform } from "./platform.js";
import { eventHubs, kinesis, pubsub, type Tier } from "./services.js";

export const platforms: Platform[] = [kafka, confluentCloud, msk, mskServerless, eventHubs(), kinesis, pubsub, generic];

interface Choice {
  platform?: string;
  tier?: Tier;
  version?: string;
}

/** A choice always gives the same object, so that what was read against it need not be read again. */
const chosen = new Map<string, Platform>();

/** An unknown name gives Kafka, and is refused when the scenario is checked. */
export function platformFor({ platform: name, tier, version }: Choice, isTiered: () => boolean): Platform {
  const named = name === msk.name && isTiered() ? tieredMsk : (platforms.find((one) => one.name === name) ?? kafka);
  const key = [named.title, tier, version].join();
  const platform = chosen.get(key) ?? variantOf(named, { tier, version });
  chosen.set(key, platform);
  return platform;
}

function variantOf(platform: Platform, { tier, version }: Choice): Platform {
  if (platform.name === "event-hubs") return eventHubs(tier);
  if (!version || !VERSIONED.includes(platform.name)) return platform;
  return atVersion(platform, version);
}
