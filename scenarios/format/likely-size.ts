/** Roughly what a partition holds at some time, without a run: enough to tell an empty broker from a full one. */
import { bisectRight, range, sum } from "d3-array";
import type { Cluster, LogSettings, Stream } from "../../sim/model/scenario.js";
import type { Writer } from "../../sim/model/writer.js";
import { compactedBytes, retainedBytes, retainedMs } from "../../sim/rules/bounds.js";
import { largestCopy } from "../../sim/writers/openings.js";
import { steadyPace } from "../../sim/writers/pace.js";
import { recordsCurve } from "../../sim/writers/rate.js";
import { bytesPerRecord } from "./writers.js";

/** A time through which a stream's settings stay the same. */
export interface Stretch {
  fromMs: number;
  untilMs: number;
  settings: LogSettings;
}

/** For one copy of each partition, at the end of the last stretch. */
export function likelyBytes(stream: Stream, cluster: Cluster, stretches: Stretch[], partitions: number): number[] {
  const { writers, weights = [], currentBytes = 0 } = stream;
  const bytesOf = (records: (writer: Writer) => number) =>
    sum(writers, (writer) => records(writer) * bytesPerRecord(writer, cluster.formatOverhead));
  const written = stretches.map((stretch) => bytesOf((writer) => recordsIn(writer, stretch)));
  const cleanBytes = bytesOf(keysOf);
  const statedBytes = stream.currentBytes === undefined ? bytesOf(existingKeysOf) : currentBytes;
  const totalWeight = weights.length === partitions ? sum(weights) : undefined;

  return range(partitions).map((partition) => {
    const share = totalWeight ? weights[partition] / totalWeight : 1 / partitions;
    const stated = Array.isArray(statedBytes) ? largestCopy(statedBytes[partition] ?? 0) : share * statedBytes;
    return stretches.reduce((held, { fromMs, untilMs, settings }, index) => {
      const pace = steadyPace((share * written[index]) / (untilMs - fromMs) || 0);
      const bound = Math.min(
        retainedBytes(settings, cluster, pace),
        (settings.keyed && compactedBytes(settings, settings.keyed, pace, share * cleanBytes)) ||
          Number.POSITIVE_INFINITY,
      );
      // A stated size that today's settings do not explain goes by age. What new settings cut goes at once.
      const lingering = index === 0 ? held * (1 - (untilMs - fromMs) / retainedMs(settings, pace)) || 0 : 0;
      return Math.min(held + share * written[index], Math.max(bound, lingering));
    }, stated);
  });
}

function recordsIn(writer: Writer, { fromMs, untilMs }: Stretch): number {
  if (writer.kind === "trace")
    return bisectRight(writer.trace.timeMs, untilMs) - bisectRight(writer.trace.timeMs, fromMs);
  return untilMs > fromMs
    ? recordsCurve({ ...writer, dailySwing: 0 }, { fromMs, untilMs, reachesBack: false }).total
    : 0;
}

const existingKeysOf = (writer: Writer) => (writer.kind === "synthetic" && writer.keys.existing) || 0;

function keysOf(writer: Writer): number {
  if (writer.kind === "trace" || !("count" in writer.keys)) return Number.POSITIVE_INFINITY;
  return Math.max(writer.keys.count, existingKeysOf(writer));
}
