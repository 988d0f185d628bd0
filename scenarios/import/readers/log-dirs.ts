/** `kafka-log-dirs --describe`: the `.log` bytes of each replica, by broker and folder. */
import { sum } from "d3-array";
import { directoryOf } from "../../format/values.js";
import type { Statement } from "../facts.js";
import { fieldsOf, isWhole, listOf } from "./document.js";
import { decoded, type JsonReader, type Paste, splitPartition } from "./reader.js";

export interface ListedDir {
  dir: string;
  failed: boolean;
  replicas: { topic: string; partition: number; bytes: number; isFuture: boolean }[];
}

export const logDirs: JsonReader = (paste: Paste, { brokers }, line) => {
  if (!Array.isArray(brokers)) return false;
  paste.state({ kind: "recognised" }, line);
  for (const { broker, logDirs } of brokers.map(fieldsOf)) {
    if (!isWhole(broker) || !Array.isArray(logDirs)) paste.fail('"broker" and "logDirs" for each broker', line);
    const dirs = logDirs.map(fieldsOf).map(({ logDir, error, partitions }, at) => ({
      dir: (typeof logDir === "string" && directoryOf(decoded(logDir))) || `dir-${at + 1}`,
      failed: Boolean(error),
      replicas: listOf(partitions).map((replica) => {
        const { partition, size, isFuture } = fieldsOf(replica);
        const name = typeof partition === "string" ? splitPartition(partition) : undefined;
        if (!name || !isWhole(size))
          paste.fail(`a "partition" such as orders-0 and a "size" on broker ${broker}`, line);
        return { topic: name.topic, partition: name.partition, bytes: size, isFuture: isFuture === true };
      }),
    }));
    paste.state(listingOf(broker, dirs), line);
  }
  return true;
};

/** A replica on its way to another directory is a second copy on the same broker. */
export function listingOf(broker: number, dirs: ListedDir[]): Statement {
  const folders = dirs.map(({ dir, failed, replicas }) => ({
    dir,
    failed,
    otherBytes: sum(replicas, ({ bytes, isFuture }) => (isFuture ? bytes : 0)),
  }));
  const replicas = dirs.flatMap(({ dir, replicas }) =>
    replicas
      .filter(({ isFuture }) => !isFuture)
      .map(({ topic, partition, bytes }) => ({ topic, partition, bytes, dir })),
  );
  const otherBytes = sum(folders, (folder) => folder.otherBytes);
  return { kind: "disk", tool: "kafka-log-dirs", broker, replicas, otherBytes, folders };
}
