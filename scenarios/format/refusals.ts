/** Writes that the broker would refuse. A run that let them through would describe a log that cannot exist. */
import { bytesText, durationText } from "../../sim/model/words.js";
import type { SyntheticWriter } from "../../sim/model/writer.js";
import { batchedBytesPerRecord, tombstoneShare } from "../../sim/writers/record-bytes.js";
import { VERSIONED } from "../platforms/kafka-versions.js";
import { type Knobs, topicSettingName } from "../platforms/knobs.js";
import { compacts } from "./config.js";
import type { Path } from "./paths.js";
import type { Reading } from "./reading.js";
import { periodsDuring, type StreamContext } from "./timeline.js";

export const KEYLESS_REFUSAL = "the broker refuses a record with no key while the stream is compacted";

export function batchRefusal(bytes: number, { largestBatchBytes, segmentBytes }: Knobs): string | undefined {
  if (!(bytes > Math.min(largestBatchBytes, segmentBytes))) return undefined;
  const name = topicSettingName(bytes > largestBatchBytes ? "largestBatchBytes" : "segmentBytes");
  const limit = bytes > largestBatchBytes ? largestBatchBytes : segmentBytes;
  return `the broker refuses a batch of ${bytesText(bytes)}, as ${name} is ${limit}; write smaller batches, or raise ${name}`;
}

export function timestampRefusal(
  aheadMs: number,
  { arrivalTimestamps, mostAheadMs, mostBehindMs }: Knobs,
): string | undefined {
  if (arrivalTimestamps || !(aheadMs > mostAheadMs || -aheadMs > mostBehindMs)) return undefined;
  const [way, limit] = aheadMs > 0 ? ["ahead", mostAheadMs] : ["behind", mostBehindMs];
  const name = topicSettingName(aheadMs > 0 ? "mostAheadMs" : "mostBehindMs");
  return (
    `the broker refuses a timestamp ${durationText(Math.abs(aheadMs))} ${way}, as ${name} ` +
    `is ${durationText(limit)}; raise that setting, or state a cluster.version before 4.0, if your broker allows such timestamps`
  );
}

/** Checks a writer under each of the settings that it writes under. */
export function checkWriter(
  reading: Reading,
  writer: SyntheticWriter,
  path: Path,
  context: StreamContext,
  statesKeys: boolean,
): void {
  const { rate, burst, batch } = writer;
  const spans = rate.flatMap(({ atMs, recordsPerSecond }, index) =>
    recordsPerSecond > 0 || burst
      ? [
          [
            Math.max(atMs, writer.fromMs, -context.historyMs),
            Math.min(rate[index + 1]?.atMs ?? writer.untilMs, writer.untilMs),
          ],
        ]
      : [],
  );
  const inForce = new Set(spans.flatMap(([fromMs, untilMs]) => periodsDuring(context.periods, fromMs, untilMs)));
  const batchBytes =
    batch * batchedBytesPerRecord(writer, batch > 1 ? tombstoneShare(writer) : 0, context.platform.formatOverhead);
  const mayBeOlder = VERSIONED.includes(context.platform.name) && !context.platform.version;
  let needsOlder = false;
  for (const { knobs, sources } of inForce) {
    if (statesKeys && writer.keys.pattern === "none" && compacts(knobs)) {
      reading.refuse(
        [...path, "keys"],
        `${KEYLESS_REFUSAL}; give the writer keys, or stop it with until before compaction starts`,
      );
    }
    const tooLarge = batchRefusal(batchBytes, knobs);
    if (tooLarge) reading.refuse([...path, batch > 1 ? "batch" : "valueSize"], tooLarge);
    const outOfTime = timestampRefusal(writer.clockSkewMs, knobs);
    if (!outOfTime) continue;
    if (mayBeOlder && writer.clockSkewMs > 0 && !sources.has("mostAheadMs")) needsOlder = true;
    else reading.refuse([...path, "clockSkew"], outOfTime);
  }
  if (needsOlder) {
    const message = `By default Kafka takes timestamps ${durationText(writer.clockSkewMs)} ahead only before 4.0; state cluster.version, or ${topicSettingName("mostAheadMs")}.`;
    reading.assume([...path, "clockSkew"], message, { unbounded: true });
  }
}
