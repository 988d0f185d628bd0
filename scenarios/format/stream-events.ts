/** The changes that happen to one stream, apart from its settings. */
import { checkReplicas, noSuchPartitionText } from "./checks.js";
import { keyFieldsOf } from "./keys.js";
import type { Path } from "./paths.js";
import type { Reading } from "./reading.js";
import type { ChangeFields } from "./schema.js";
import type { WriterFields } from "./stream-schema.js";
import type { Timeline } from "./timeline.js";

export function readStreamEvents(
  reading: Reading,
  timeline: Timeline,
  stream: number,
  change: ChangeFields,
  path: Path,
): void {
  const { at: atMs, partition, cleaner, purge, over = 0, deleteRecordsBefore, transaction, uploads } = change;
  if (change.replicas !== undefined || change.partitions !== undefined) grow(reading, timeline, stream, change, path);
  const { changes } = timeline;
  const { knobs, placement } = timeline.now(stream);
  const where = { atMs, stream, ...(partition !== undefined && { partition }) };
  if (partition !== undefined && placement.length > 0 && partition >= placement.length) {
    reading.refuse([...path, "partition"], noSuchPartitionText(partition, placement.length));
  }
  if (cleaner) changes.push({ kind: "uncleanable", ...where, uncleanable: cleaner === "stopped" });
  if (transaction) changes.push({ kind: "transaction", ...where, open: transaction === "open" });
  if (purge !== undefined) changes.push({ kind: "purge", ...where, share: purge, overMs: Math.max(1, over) });
  if (purge !== undefined && !timeline.opening.streams[stream].fields.writers.some(mayWriteKeys)) {
    reading.refuse([...path, "purge"], "a purge deletes keys, and no writer of this stream has any; give one keys");
  }
  if (deleteRecordsBefore !== undefined) {
    changes.push({ kind: "delete-records", ...where, beforeMs: deleteRecordsBefore });
    const refusal = "the broker refuses this under plain compaction; change the policy to compact,delete first";
    if (knobs.policy === "compact") reading.refuse([...path, "deleteRecordsBefore"], refusal);
  }
  if (uploads) {
    changes.push({ kind: "uploads", ...where, stalled: uploads === "stalled" });
    if (!knobs.tiered) reading.warn("ignored-setting", [...path, "uploads"], "the stream is not tiered at that time.");
  }
}

function grow(reading: Reading, timeline: Timeline, stream: number, change: ChangeFields, path: Path): void {
  const { placement } = timeline.now(stream);
  const now = { partitions: placement.length, replicas: placement[0]?.length ?? 1 };
  const wanted = { ...now, ...change };
  for (const field of ["partitions", "replicas"] as const) {
    if (wanted[field] < now[field]) {
      reading.refuse(
        [...path, field],
        `${field} can only be added, and there are ${now[field]} by then; give the new total`,
      );
    }
  }
  if (change.replicas !== undefined) checkReplicas(reading, timeline.opening.platform, change.replicas, path);
  timeline.grow(change.at, stream, wanted.partitions, wanted.replicas, path);
}

function mayWriteKeys(writer: WriterFields): boolean {
  return writer.trace !== undefined || keyFieldsOf(writer).pattern !== "none";
}
