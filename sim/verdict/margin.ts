import { sum } from "d3-array";
import type { Log } from "../log/log.js";
import { meanSize, sizeVariance } from "../writers/sizes.js";
import type { Place } from "./places.js";

/** How far under Kafka's peak the forecast's has been measured, or may be. See docs/accuracy.md. */
const PEAK_ERROR = { uncompacted: 0.01, onePartition: 0.03, severalPartitions: 0.07, compressed: 0.1 };
const DEVIATIONS = 4;

/** How much more a place may really hold than the engine found. */
export function marginBytes(place: Place, bytes: number, deadlineMs: number): number {
  const logs = place.logs();
  if (logs.length === 0) return 0;
  const forecast = logs[0].stream.scenario.engine === "forecast";
  const weighed = (figure: (log: Log) => number) => sum(logs, (log) => place.weightOf(log) * figure(log));
  for (const log of logs) log.contents.catchUp();
  const share = weighed((log) => errorShare(log, forecast) * (log.bytes + 1)) / weighed((log) => log.bytes + 1);
  if (!forecast) return share * bytes;
  // With the ratio within a hair of its threshold, chance decides whether a pass starts one segment later.
  const phase = weighed(({ dirty }) => (dirty.closeCall.atMs >= deadlineMs ? dirty.closeCall.bytes : 0));
  const chance =
    DEVIATIONS * Math.sqrt(bytes * Math.max(...logs.map(lumpBytes)) * Math.max(...logs.map(place.weightOf)));
  return Math.max(share * bytes, phase) + Math.min(chance, bytes);
}

function errorShare({ stream }: Log, forecast: boolean): number {
  if (stream.totals.passes === 0) return forecast ? PEAK_ERROR.uncompacted : 0;
  if (stream.writes.flows.some(({ writer }) => writer.compression > 1)) return PEAK_ERROR.compressed;
  if (!forecast) return 0;
  return stream.writes.cohorts.length > 1 ? PEAK_ERROR.severalPartitions : PEAK_ERROR.onePartition;
}

/** The variance that one byte of writes brings, through record sizes and the partition that each record lands on. */
function lumpBytes({ stream: { writes } }: Log): number {
  const spread = writes.cohorts.length > 1;
  const lumps = writes.flows.map(({ writer, recordBytes }) => {
    const random = spread || writer.deletes > 0 ? recordBytes : 0;
    return random + sizeVariance(writer.valueSize) / Math.max(1, meanSize(writer.valueSize)) / writer.compression;
  });
  return Math.max(0, ...lumps);
}
