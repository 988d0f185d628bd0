/** `kafka-log-dirs --describe`: the `.log` bytes of each replica, by broker and folder. */
import type { ReplicaSize } from "../facts.js";
import { fieldsOf, isWhole, listOf } from "./document.js";
import { type Paste, splitPartition } from "./reader.js";

export function takeLogDirs(paste: Paste, brokers: unknown[], line: number): void {
  paste.state({ kind: "recognised" }, line);
  for (const { broker, logDirs } of brokers.map(fieldsOf)) {
    if (!isWhole(broker) || !Array.isArray(logDirs)) paste.fail('"broker" and "logDirs" for each broker', line);
    const replicas: ReplicaSize[] = [];
    let otherBytes = 0;
    let failed = false;
    for (const folder of logDirs.map(fieldsOf)) {
      if (folder.error) failed = true;
      for (const { partition, size, isFuture } of listOf(folder.partitions).map(fieldsOf)) {
        const name = typeof partition === "string" ? splitPartition(partition) : undefined;
        if (!name || !isWhole(size))
          paste.fail(`a "partition" such as orders-0 and a "size" on broker ${broker}`, line);
        // A replica on its way to another folder is a second copy on the same broker.
        if (isFuture === true) otherBytes += size;
        else replicas.push({ topic: name.topic, partition: name.partition, bytes: size });
      }
    }
    paste.state({ kind: "disk", tool: "kafka-log-dirs", broker, replicas, otherBytes, failed }, line);
  }
}
