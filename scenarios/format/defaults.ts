/** Lists the defaults of a scenario's own fields and of its cluster's as assumptions. */
import type { Cluster, Scenario } from "../../sim/model/scenario.js";
import type { Platform } from "../platforms/platform.js";
import { countedText, listText } from "../values/errors.js";
import { typedDuration, typedRate, typedShare } from "../values/units.js";
import { diskSizes } from "./brokers.js";
import { USUAL_CLEANER_BYTES_PER_SECOND } from "./config.js";
import type { Reading } from "./reading.js";
import type { BrokerFields, ScenarioFields } from "./schema.js";
import type { StreamFields } from "./stream-schema.js";

export function assumeClusterDefaults(
  reading: Reading,
  fields: ScenarioFields,
  platform: Platform,
  { brokers: all, uploadSpeed }: Cluster,
  { compacting, tiered }: { compacting: boolean; tiered: boolean },
): void {
  const brokers = all.length;
  const { cluster = {}, streams, history } = fields;
  const assume = (field: keyof typeof cluster, used: boolean, message: string) => {
    if (!used || cluster[field] !== undefined) return;
    const guess = { fields: [field], isDefault: true };
    reading.assume(["cluster", field], message, field.endsWith("Speed") ? { guess } : { kind: "default" });
  };
  assume("brokers", true, `The cluster has ${countedText(brokers, "broker")}, as many as the replicas need.`);
  const statesOther = Array.isArray(cluster.brokers) && cluster.brokers.some(statesOtherBytes);
  assume(
    "otherBytes",
    diskSizes(all).length > 0 && !statesOther,
    "Nothing but these streams takes space on the disks.",
  );
  assume(
    "uploadSpeed",
    tiered,
    `Each broker uploads ${typedRate(uploadSpeed.bytesPerSecond, "bytes")} to tiered storage (uploadSpeed).`,
  );
  assume(
    "cleanerSpeed",
    compacting && !platform.sliced,
    `Each cleaner thread reads and writes ${typedRate(USUAL_CLEANER_BYTES_PER_SECOND, "bytes")} (cleanerSpeed).`,
  );
  for (const caveat of [platform.caveat, compacting && platform.keyedCaveat]) {
    if (caveat) reading.assume(["cluster", "platform"], caveat);
  }
  if (cluster.brokers !== undefined && streams.some(({ placement, replicas }) => !placement && replicas < brokers)) {
    reading.assumeDefault(
      ["cluster", "brokers"],
      "Replicas with no stated placement are spread evenly over the brokers.",
    );
  }
  const hasChoiceOfDisk = ({ id, dir }: { id: number; dir?: string }) => dir === undefined && severalDisks.has(id);
  const severalDisks = new Set(all.filter(({ disks }) => disks.length > 1).map(({ id }) => id));
  if (severalDisks.size > 0 && streams.some(({ placement }) => placement?.flat().some(hasChoiceOfDisk) ?? true)) {
    reading.assumeDefault(
      ["cluster", "brokers"],
      "A replica with no stated directory is in the one that had the fewest partitions.",
    );
  }
  const isDescribed = ({ writers }: StreamFields) => writers.every(({ trace }) => trace === undefined);
  if (history === undefined && streams.some((stream) => stream.currentSize === undefined && isDescribed(stream))) {
    reading.assumeDefault(["history"], "There is no history: a stream that states no existing data starts empty.");
  }
}

function statesOtherBytes(broker: number | BrokerFields): boolean {
  return (
    typeof broker === "object" && [broker, ...(broker.disks ?? [])].some(({ otherBytes }) => otherBytes !== undefined)
  );
}

/** Those that seldom matter share one line. */
export function assumeOtherDefaults(reading: Reading, fields: ScenarioFields, scenario: Scenario): void {
  const { cluster } = scenario;
  const defaults = [
    [fields.cluster?.platform, `platform ${cluster.platform}`],
    [fields.engine, `engine ${scenario.engine}`],
    [fields.seed, `seed ${scenario.seed}`],
    [fields.sampleEvery, `sampleEvery ${typedDuration(scenario.sampleEveryMs)}`],
    [fields.cluster?.sparseFiles, `sparseFiles ${cluster.sparseFiles}`],
    [fields.cluster?.utilisation, `utilisation ${typedShare(cluster.utilisation)}`],
  ].flatMap(([stated, text]) => (stated === undefined ? String(text) : []));
  if (defaults.length > 0) reading.assumeDefault(["defaults"], `The run has the default ${listText(defaults, "and")}.`);
}
