/** What has been found out of each topic and partition so far. */
import { sum } from "d3-array";
import type { TopicSettings } from "../merge/settings.js";
import type { Mark, Partition } from "./client.js";

/** A partition whose ends are known, at time zero. */
export interface Log extends Partition {
  /** The earliest that is on its broker. */
  local: number;
  latest: number;
  /** The latest offset once all else had been read. */
  later?: number;
  /** Of the leader's copy. */
  bytes?: number;
  /** How many offsets those bytes are of, unless a segment went while they were measured. */
  sizedOffsets?: number;
  /** Times by which it had reached an offset. */
  marks: Mark[];
}

export interface TopicLogs extends Pick<TopicSettings, "settings" | "largestBatchBytes"> {
  name: string;
  partitions: number;
  /** The longest first. */
  logs: Log[];
}

export const heldOffsets = ({ local, latest }: Log) => Math.max(0, latest - local);

export const filled = ({ logs }: TopicLogs) => logs.filter((log) => heldOffsets(log) > 0);

/** Where sizes are not listed, this only has to rank the topics. */
const USUAL_RECORD_BYTES = 500;

export const roughBytes = (logs: Log[]) => sum(logs, (log) => log.bytes ?? USUAL_RECORD_BYTES * heldOffsets(log));
