import type { Segment } from "../log/segment.js";
import { BATCH_HEADER_BYTES } from "../writers/record-bytes.js";

/** The cleaner's threads divide this between them. */
const READ_BUFFERS_BYTES = 256 * 1024;

/**
 * How many bytes Kafka's throttle counts for each one that a pass reads. It counts the whole buffer at each read, and
 * the batch that the buffer cuts off is read again. The buffer doubles until a batch fits.
 */
export function rereadFactor({ bytes, overheadBytes }: Segment, threads: number): number {
  if (!(overheadBytes > 0 && bytes > 0)) return 1;
  const batchBytes = (bytes * BATCH_HEADER_BYTES) / overheadBytes;
  let bufferBytes = READ_BUFFERS_BYTES / threads;
  while (bufferBytes < batchBytes) bufferBytes *= 2;
  const reads = Math.ceil(bytes / (Math.floor(bufferBytes / batchBytes) * batchBytes));
  return 1 + ((reads - 1) * (bufferBytes % batchBytes)) / bytes;
}
