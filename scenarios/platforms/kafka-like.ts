/** The platforms that take Kafka's setting names. */
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../sim/engine/time.js";
import { kafka, settingsOf } from "./kafka.js";
import { kafkaTools } from "./kafka-tools.js";
import { type Knob, knobsWhere } from "./knobs.js";
import { LEVELS, type Platform, type Setting } from "./platform.js";
import { SIGNED_IN_CONNECTION, shellQuote } from "./shell.js";

type Differences = Partial<Record<Knob, Partial<Setting>>>;

function kafkaSettingsWith(differences: Differences, others: Partial<Setting> = {}): Setting[] {
  return kafka.settings.map((setting) => ({ ...setting, ...(differences[setting.knob] ?? others) }));
}

const MIB = 2 ** 20;
const fixed = { fixed: true, advised: undefined };
const asInKafka = {};

/** A service that runs the brokers itself, and lists the few settings that can be changed. */
const hosted: Platform = {
  ...kafka,
  evidence: "documentation",
  offers: { ...kafka.offers, tiering: undefined },
  defaults: { ...kafka.defaults, mostAheadMs: Number.POSITIVE_INFINITY },
  placesReplicas: true,
  ...kafkaTools(SIGNED_IN_CONNECTION),
};
const hostedSettings: Differences = {
  policy: asInKafka,
  ageBoundMs: asInKafka,
  byteCeiling: asInKafka,
  arrivalTimestamps: asInKafka,
  mostAheadMs: asInKafka,
};

const reported = (limit: string) =>
  `Confluent Cloud is reported to ${limit}; check that against its reference of topic settings for your type of cluster`;

/** What can be set, and the defaults, follow its Terraform provider. Of reported ranges, the widest is enforced. */
export const confluentCloud: Platform = {
  ...hosted,
  name: "confluent-cloud",
  title: "Confluent Cloud",
  settings: kafkaSettingsWith(
    {
      ...hostedSettings,
      mostBehindMs: asInKafka,
      minLagMs: asInKafka,
      storesUncompressed: { ...fixed, takes: { producer: false } },
      segmentBytes: { min: 50 * MIB, max: 1024 * MIB, advised: undefined },
      tombstoneMs: { max: 701 * DAY_MS, unlimited: false },
      segmentMs: { advised: { min: 4 * HOUR_MS, why: reported("roll no sooner than 4h") } },
      maxLagMs: { advised: { min: 7 * DAY_MS, why: reported("take no less than 7d, or 6h on Dedicated") } },
      largestBatchBytes: {
        max: 20 * MIB,
        unlimited: false,
        advised: {
          max: 8 * MIB,
          why: reported("take more than 8MiB only on Enterprise and Dedicated"),
          shownByUse: true,
        },
      },
    },
    fixed,
  ),
  defaults: { ...hosted.defaults, segmentBytes: 100 * MIB, largestBatchBytes: 2_097_164 },
  replicas: 3,
  policyChanges: "through-compact",
  brokerChangesDoubt:
    "Confluent Cloud lets only Dedicated clusters change log.retention.ms and log.cleaner.max.compaction.lag.ms, and no other default; change the topics' own settings",
  closedCleaner: true,
  keyedCaveat: "Confluent Cloud's engine is closed, so Kafka's cleaner only approximates it.",
};

const tieringOnMsk = { advised: { max: 0, why: "MSK's guide does not list it; ask AWS whether your cluster has it" } };

/** The rules of tiering follow the MSK Developer Guide's topic guidelines. Its other defaults are Kafka's. */
export const msk: Platform = {
  ...kafka,
  name: "msk",
  title: "Amazon MSK",
  evidence: "documentation",
  settings: [
    ...LEVELS.map(
      (level): Setting => ({
        name: "remote.log.msk.disable.policy",
        knob: "deletesRemote",
        level,
        takes: { Delete: true, None: false },
      }),
    ),
    ...kafkaSettingsWith({
      ageBoundMs: { ifTiered: { min: 3 * DAY_MS } },
      segmentBytes: { ifTiered: { min: 48 * MIB } },
      segmentMs: { ifTiered: { min: 10 * MINUTE_MS } },
      uploadsDisabled: tieringOnMsk,
      deletesRemote: tieringOnMsk,
    }),
  ],
  strictTiering: true,
};

/** These hold for all of its topics, tiered or not. */
export const tieredMsk: Platform = {
  ...msk,
  title: "Amazon MSK with tiered storage",
  defaults: { ...msk.defaults, segmentBytes: 128 * MIB },
  policyChanges: "never",
};

export const mskServerless: Platform = {
  ...hosted,
  name: "msk-serverless",
  title: "Amazon MSK Serverless",
  offers: { ...hosted.offers, keyed: "by dirty ratio, if chosen at creation" },
  settings: kafkaSettingsWith(
    { ...hostedSettings, storesUncompressed: asInKafka, largestBatchBytes: { max: 8 * MIB, unlimited: false } },
    fixed,
  ).map((setting) =>
    setting.level === "broker" || setting.name === "message.timestamp.after.max.ms"
      ? { ...setting, ...fixed }
      : setting,
  ),
  defaults: { ...hosted.defaults, byteCeiling: 250 * 2 ** 30 },
  unconfirmedDefaults: {
    dirtyRatio: "AWS does not publish how it compacts; state the value once kafka-configs --describe --all shows it",
  },
  guessedDefaults: ["segment.bytes", "segment.ms"],
  policyChanges: "never",
};

export const generic: Platform = {
  ...kafka,
  name: "generic",
  title: "The generic store",
  evidence: "documentation",
  offers: {
    ...kafka.offers,
    keyed: "by dirty ratio, by interval, or with no control",
    ack: "the slowest reader pins the log",
  },
  settings: [
    ...kafkaSettingsWith({ segmentBytes: { max: undefined, advised: undefined } }),
    ...knobsWhere(({ generic }) => generic).flatMap(settingsOf),
  ],
  connection: undefined,
  noCommands: true,
  command(stream, config) {
    const pairs = Object.entries(config).map(([name, value]) => `${name}=${value}`);
    return `# On ${shellQuote(stream)}, set your store's equivalent of: ${pairs.join(" ")}`;
  },
};
