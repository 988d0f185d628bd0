import type { Draft } from "../format/draft.js";
import { valueAt } from "../format/paths.js";
import { kafka } from "./kafka.js";
import { confluentCloud, generic, msk, mskServerless } from "./kafka-like.js";
import type { Platform } from "./platform.js";
import { eventHubs, kinesis, pubsub, TIERS } from "./services.js";

export const platforms: Platform[] = [kafka, confluentCloud, msk, mskServerless, eventHubs(), kinesis, pubsub, generic];

/** The platform that a draft names. An unknown name gives Kafka, and is refused when the draft is resolved. */
export function platformOf(draft: Draft): Platform {
  const [name, tier] = ["platform", "tier"].map((field) =>
    String(valueAt(draft.data, ["cluster", field]))
      .trim()
      .toLowerCase(),
  );
  if (name === "event-hubs") return eventHubs(TIERS.find((known) => known === tier));
  return platforms.find((platform) => platform.name === name) ?? kafka;
}
