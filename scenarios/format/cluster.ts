import type { Cluster } from "../../sim/model/scenario.js";
import { VERSIONED } from "../platforms/kafka-versions.js";
import type { Knobs } from "../platforms/knobs.js";
import type { Platform } from "../platforms/platform.js";
import { settingNames } from "../platforms/settings.js";
import { listText } from "../values/errors.js";
import { readBrokers } from "./brokers.js";
import { cleanerSettings } from "./config.js";
import { assumeGuesses } from "./guesses.js";
import type { Reading } from "./reading.js";
import { clusterSchema, type ScenarioFields } from "./schema.js";

const USUAL_UPLOAD_BYTES_PER_SECOND = 100e6;
const ONLY_FOR = new Map<"tier" | "version", string[]>([
  ["tier", ["event-hubs"]],
  ["version", VERSIONED],
]);

export function readCluster(reading: Reading, fields: ScenarioFields, platform: Platform, knobs: Knobs): Cluster {
  const {
    diskPerBroker,
    utilisation = 0.7,
    sparseFiles = true,
    cleanerSpeed,
    uploadSpeed,
    prices,
  } = fields.cluster ?? {};
  for (const [field, names] of ONLY_FOR) {
    if (!fields.cluster?.[field] || names.includes(platform.name) || reading.isBroken(["cluster", "platform"]))
      continue;
    reading.refuse(
      ["cluster", field],
      `a ${field} is only for ${listText(names, "and")}, and the platform is ${platform.name}; leave it out`,
    );
  }
  assumeGuesses(reading, fields.cluster?.assumed, clusterSchema.shape, ["cluster"], "The cluster");
  return {
    platform: platform.name,
    brokers: readBrokers(reading, fields),
    ...(diskPerBroker !== undefined && { diskBytesPerBroker: diskPerBroker }),
    utilisation,
    sparseFiles,
    formatOverhead: platform.formatOverhead,
    firstCheckMs: knobs.firstCheckMs,
    checkEveryMs: knobs.checkEveryMs,
    uploadEveryMs: knobs.uploadEveryMs,
    uploadSpeed: { bytesPerSecond: uploadSpeed ?? USUAL_UPLOAD_BYTES_PER_SECOND, assumed: uploadSpeed === undefined },
    uploadQuotaBytesPerSecond: knobs.uploadQuotaBytesPerSecond,
    ...(prices && { prices }),
    producerExpiryMs: knobs.producerExpiryMs,
    cleaner: cleanerSettings(knobs, cleanerSpeed),
    settingNames: settingNames(platform),
  };
}
