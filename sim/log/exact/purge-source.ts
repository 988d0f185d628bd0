import type { Random } from "../../engine/random.js";
import type { Change } from "../../scenario.js";
import { Batch, type Catalogue, PLAIN, type Sink, type Source, type Style } from "./batch.js";
import type { ExactCensus } from "./census.js";
import { KeyTable } from "./key-table.js";
import { TOMBSTONE } from "./tape.js";

/** Tombstones for a share of one partition's live keys. The keys are known only by where their values are. */
export function purgeSource(
  { atMs, overMs, share }: Extract<Change, { kind: "purge" }>,
  { partition, census, start }: { partition: number; census: ExactCensus; start: number },
  catalogue: Catalogue,
  random: Random,
  sink: Sink,
): Source | undefined {
  const doomed: { offset: number; bytes: number; style: Style }[] = [];
  census.forEachLive(start, Number.POSITIVE_INFINITY, (offset, bytes, style) => {
    if (random() < share) doomed.push({ offset, bytes, style });
  });
  if (doomed.length === 0) return undefined;
  const table = new KeyTable(doomed.length);
  for (const [slot, { offset, bytes }] of doomed.entries()) table.latest.set([offset + 1, bytes + 1], 2 * slot);
  const sizes = Int32Array.from(doomed, ({ style }) => style.tombstoneBytes | TOMBSTONE);
  const style = catalogue.style({ ...doomed[doomed.length - 1].style, ...PLAIN });
  const batch = new Batch(style, table, partition, style.batch);
  const dueMs = (sent: number) =>
    atMs + Math.floor((overMs * Math.min(sizes.length, sent + style.batch)) / sizes.length);
  let sent = 0;
  return {
    nextMs: dueMs(0),
    emit() {
      for (let full = false; !full && sent < sizes.length; sent++) full = batch.add(sent, sizes[sent]);
      batch.timeMs = this.nextMs;
      sink(batch);
      batch.clear();
      this.nextMs = sent < sizes.length ? dueMs(sent) : Number.POSITIVE_INFINITY;
    },
  };
}
