import type { Layout, Reader, Stream } from "../../sim/model/scenario.js";
import { checkNamesDiffer, checkOneEach, checkReplicas } from "./checks.js";
import { deletes, logSettings } from "./config.js";
import { warnOfIgnoredSettings } from "./config-checks.js";
import { assumeStreamDefaults } from "./config-defaults.js";
import { doubtUnconfirmed } from "./config-doubts.js";
import { assumeGuesses } from "./guesses.js";
import type { Path } from "./paths.js";
import type { Reading } from "./reading.js";
import { type ReaderFields, type StreamFields, streamSchema } from "./stream-schema.js";
import type { StreamContext } from "./timeline.js";
import { meanBytesPerRecord, readWriters } from "./writers.js";

export function readStream(
  reading: Reading,
  fields: StreamFields,
  layout: Layout,
  path: Path,
  context: StreamContext,
): Stream {
  const { name, partitions, replicas, currentSize, weights, readers = [] } = fields;
  const { platform, periods } = context;
  checkReplicas(reading, platform, replicas, path);
  if (Array.isArray(currentSize)) {
    checkOneEach(reading, currentSize, partitions, "partition", [...path, "currentSize"]);
    for (const [partition, copies] of currentSize.entries()) {
      if (!Array.isArray(copies)) continue;
      const held = fields.placement?.[partition]?.length ?? replicas;
      checkOneEach(reading, copies, held, "replica", [...path, "currentSize", partition]);
    }
  }
  if (weights) checkOneEach(reading, weights, partitions, "partition", [...path, "weights"]);
  if (weights?.every((weight) => weight === 0)) {
    reading.refuse([...path, "weights"], "every weight is 0; give at least one partition a share");
  }
  if (currentSize !== undefined && fields.writers.length === 0 && !reading.isBroken([...path, "writers"])) {
    reading.refuse(
      [...path, "currentSize"],
      "a size needs a writer that says what its records are like; for an idle stream, give one with rate: 0/s",
    );
  }
  warnOfIgnoredSettings(reading, platform, periods);
  doubtUnconfirmed(reading, context, [...path, "config"], name);
  assumeStreamDefaults(reading, platform, periods, [...path, "config"], name);
  if (readers.length === 0 && periods.some(({ knobs }) => knobs.removeAcknowledged)) {
    reading.assume([...path, "readers"], `${name} lists no readers, so nothing is ever acknowledged.`);
  }
  const purging = readers.findIndex(({ purges }) => purges);
  if (purging >= 0 && !periods.every(({ knobs }) => deletes(knobs))) {
    const refusal = "the broker refuses to delete records under plain compaction, so nothing is purged then.";
    reading.warn("ignored-setting", [...path, "readers", purging, "purges"], refusal);
  }
  if (!context.sparseFiles && periods.some(({ knobs }) => knobs.preallocate)) {
    reading.assume(
      [...path, "config"],
      `${name} preallocates segments, which is not modelled: each active one takes its full size.`,
      { unbounded: true },
    );
  }
  assumeGuesses(reading, fields.assumed, streamSchema.shape, path, `The stream ${name}`);
  if (fields.assumed?.includes("config") && !periods[0].sources.has("policy")) {
    const message = `Nothing says whether ${name} is compacted. State its cleanup policy, as kafka-topics --describe shows it.`;
    reading.assume([...path, "config"], message, { unbounded: true, onlyFor: ["erase", "replay", "keep-keys"] });
  }

  const writers = readWriters(reading, fields, path, context);
  checkNamesDiffer(reading, readers, [...path, "readers"]);
  const bytesPerRecord = () => meanBytesPerRecord(writers, platform.formatOverhead);
  return {
    name,
    ...layout,
    ...(weights && { weights }),
    ...(currentSize !== undefined && {
      currentBytes: Array.isArray(currentSize) ? currentSize : currentSize / replicas,
    }),
    settings: logSettings(periods[0].knobs, readers),
    writers,
    readers: readers.map((reader, index) => {
      const named = { ...reader, name: reader.name ?? `reader-${index + 1}` };
      return readReader(reading, named, [...path, "readers", index], name, bytesPerRecord);
    }),
  };
}

function readReader(
  reading: Reading,
  { name, rate, from = Number.NEGATIVE_INFINITY, lag, outages = [], purges }: ReaderFields & { name: string },
  path: Path,
  stream: string,
  bytesPerRecord: () => number,
): Reader {
  if (!rate) {
    const pace = lag?.value ? "keeps pace with the writers, and so keeps its lag" : "keeps up";
    reading.assumeDefault([...path, "rate"], `${name} of ${stream} ${pace}, and catches up at once after an outage.`);
  }
  if (lag && from > 0) {
    reading.refuse([...path, "lag"], "a lag is for time zero, and this reader starts later; leave out lag or from");
  }
  return {
    name,
    recordsPerSecond: rate ? rate.value / (rate.unit === "bytes" ? bytesPerRecord() : 1) : Number.POSITIVE_INFINITY,
    fromMs: from,
    outages: outages.map(({ at, lasts }) => ({ fromMs: at, untilMs: at + lasts })).sort((a, b) => a.fromMs - b.fromMs),
    ...(lag && { lag: lag.unit === "time" ? { ms: lag.value } : { records: lag.value } }),
    ...(purges && { purges }),
  };
}
