/** Rented stores with names of their own, which publish no storage layout. */
import { DAY_MS, HOUR_MS, MINUTE_MS, YEAR_MS } from "../../sim/engine/time.js";
import { LARGEST_INT } from "../values/numbers.js";
import { kafka } from "./kafka.js";
import type { Knobs } from "./knobs.js";
import type { Platform } from "./platform.js";
import { shellQuote } from "./shell.js";

const service = { evidence: "documentation", sliced: true, placesReplicas: true } as const;

/** Only time closes a slice, nothing waits to be unlinked, and the service stamps each record. */
const slices: Knobs = {
  ...kafka.defaults,
  segmentBytes: 2 ** 50,
  segmentMs: MINUTE_MS,
  indexBytes: LARGEST_INT,
  unlinkDelayMs: 0,
  largestBatchBytes: Number.POSITIVE_INFINITY,
  arrivalTimestamps: true,
  firstCheckMs: 0,
};

const ONLY_BY_AGE = "records leave only as they expire";
const streamNames = (...names: string[]) => ({ stream: { names }, broker: { names: [] } });
const readableBytes = (title: string) =>
  `${title} publishes no storage layout, so sizes are readable bytes: keys, values and headers.`;

export const TIERS = ["basic", "standard", "premium", "dedicated"] as const;
export type Tier = (typeof TIERS)[number];
const LONGEST_DAYS = { basic: 1, standard: 7, premium: 90, dedicated: 90 };

/** With no tier, the limits are the highest tier's, and passing Standard's raises a doubt. */
export function eventHubs(tier?: Tier): Platform {
  const longestDays = LONGEST_DAYS[tier ?? "premium"];
  const policies = { Delete: "delete", Compact: "compact", DeleteOrCompact: "compact,delete" };
  const hours = { level: "stream", takes: "hours", min: HOUR_MS } as const;
  const advised = tier
    ? undefined
    : {
        max: 7 * DAY_MS,
        why: "more than 7d needs the premium or dedicated tier; state cluster.tier",
        shownByUse: true as const,
      };
  return {
    ...service,
    name: "event-hubs",
    title: tier ? `Azure Event Hubs (${tier})` : "Azure Event Hubs",
    offers: {
      keyed: tier === "basic" ? undefined : "with no control, if chosen at creation",
      age: tier ? `1h to ${longestDays}d` : "up to 1d, 7d or 90d by tier",
    },
    settings: [
      { name: "cleanupPolicy", knob: "policy", level: "stream", takes: policies },
      {
        name: "retentionTimeInHours",
        knob: "ageBoundMs",
        ...hours,
        max: longestDays * DAY_MS,
        advised,
        unlimitedIfIdle: true,
      },
      { name: "tombstoneRetentionTimeInHours", knob: "tombstoneMs", ...hours },
    ],
    otherNames: streamNames("partitionCount", "status", "userMetadata", "minCompactionLagTimeInMinutes"),
    defaults: { ...slices, ageBoundMs: HOUR_MS, schedule: "no-control" },
    policyChanges: "never",
    lacksChanges: {
      partitions:
        tier === "premium" || tier === "dedicated"
          ? undefined
          : "it adds partitions only where cluster.tier is premium or dedicated",
      deleteRecordsBefore: ONLY_BY_AGE,
    },
    formatOverhead: true,
    caveat: "Event Hubs publishes no storage layout, so records are sized in Kafka's format and leave promptly.",
    keyedCaveat:
      "Event Hubs alone decides when to compact. A compacted partition may hold 1 GB on the standard tier and " +
      "250 GB above it (2023 figures): check that with a target of scope partition.",
    command(stream, config) {
      const option = (name: string) =>
        `--${name.replace("TimeInMinutes", "InMins").replace(/[A-Z]/g, "-$&").toLowerCase()}`;
      const options = Object.entries(config).map(([name, value]) => `${option(name)} ${shellQuote(String(value))}`);
      return `az eventhubs eventhub update --resource-group "$RESOURCE_GROUP" --namespace-name "$NAMESPACE" --name ${shellQuote(stream)} ${options.join(" ")}`;
    },
  };
}

export const kinesis: Platform = {
  ...service,
  name: "kinesis",
  title: "Amazon Kinesis",
  offers: { age: "24h to 365d" },
  settings: [
    {
      name: "RetentionPeriodHours",
      knob: "ageBoundMs",
      level: "stream",
      takes: "hours",
      min: DAY_MS,
      max: YEAR_MS,
    },
  ],
  otherNames: streamNames("ShardCount", "StreamMode", "EncryptionType", "KeyId"),
  defaults: { ...slices, ageBoundMs: DAY_MS },
  lacksChanges: { deleteRecordsBefore: ONLY_BY_AGE },
  formatOverhead: false,
  caveat: readableBytes("Kinesis"),
  command: (stream, config, { lowersAgeBound }) =>
    `aws kinesis ${lowersAgeBound ? "decrease" : "increase"}-stream-retention-period ` +
    `--stream-name ${shellQuote(stream)} --retention-period-hours ${config.RetentionPeriodHours}`,
};

export const pubsub: Platform = {
  ...service,
  name: "pubsub",
  title: "Google Cloud Pub/Sub",
  offers: { age: "10m to 31d", ack: "unless acknowledged messages are retained" },
  settings: [
    {
      name: "message_retention_duration",
      knob: "ageBoundMs",
      level: "stream",
      takes: "seconds",
      min: 10 * MINUTE_MS,
      max: 31 * DAY_MS,
    },
    { name: "retain_acked_messages", knob: "removeAcknowledged", level: "stream", takes: { true: false, false: true } },
  ],
  otherNames: streamNames("ack_deadline_seconds", "enable_message_ordering", "enable_exactly_once_delivery"),
  defaults: { ...slices, removeAcknowledged: true },
  formatOverhead: false,
  caveat: readableBytes("Pub/Sub"),
  command(stream, { message_retention_duration: seconds, retain_acked_messages: retain }) {
    const words = ["gcloud pubsub subscriptions update", shellQuote(stream)];
    if (seconds !== undefined) words.push(`--message-retention-duration=${seconds}s`);
    if (retain !== undefined) {
      words.push(String(retain) === "true" ? "--retain-acked-messages" : "--no-retain-acked-messages");
    }
    return words.join(" ");
  },
};
