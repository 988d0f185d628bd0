/** The changes that happen to one stream, apart from its settings. */
import { noSuchPartitionText } from "./checks.js";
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
  const { at: atMs, partition, cleaner, purge, over = 0, deleteRecordsBefore, transaction, uploads, removal } = change;
  if ((change.replicas ?? change.partitions ?? change.placement) !== undefined) timeline.move(change, path, stream);
  const { changes } = timeline;
  const { knobs, partitions } = timeline.now(stream);
  const where = { atMs, stream, ...(partition !== undefined && { partition }) };
  if (partition !== undefined && partitions > 0 && partition >= partitions) {
    reading.refuse([...path, "partition"], noSuchPartitionText(partition, partitions));
  }
  if (cleaner) changes.push({ kind: "uncleanable", ...where, uncleanable: cleaner === "stopped" });
  if (removal) changes.push({ kind: "removal", ...where, stuck: removal === "stuck" });
  if (transaction) changes.push({ kind: "transaction", ...where, open: transaction === "open" });
  if (purge !== undefined) changes.push({ kind: "purge", ...where, share: purge, overMs: Math.max(1, over) });
  if (purge !== undefined && !timeline.opening.streams[stream].fields.writers.some(mayWriteKeys)) {
    reading.refuse([...path, "purge"], "a purge deletes keys, and no writer of this stream has any; give one keys");
  }
  if (purge && atMs < 0 && timeline.opening.streams[stream].fields.currentSize !== undefined) {
    const message = "A currentSize does not show what an earlier purge has left. Give a history in its place.";
    reading.assume(["streams", stream, "currentSize"], message, { unbounded: true, onlyFor: ["erase", "replay"] });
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

function mayWriteKeys(writer: WriterFields): boolean {
  return writer.trace !== undefined || keyFieldsOf(writer).pattern !== "none";
}
