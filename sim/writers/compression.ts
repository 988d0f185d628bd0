/** Fitted to lz4 and zstd on JSON-like values: what a batch gives up by having only so many bytes to learn from. */
const penalty = (rawBytes: number) => (95 / rawBytes) ** (2 / 3);

/**
 * By what factor its survivors grow when a pass thins a compressed batch, since thin batches compress badly.
 * Both sizes are of records at the full batch's ratio.
 */
export function thinningFactor(ratio: number, fullBytes: number, keptBytes: number): number {
  if (ratio === 1 || keptBytes >= fullBytes || keptBytes <= 0) return 1;
  return ratio * Math.min(1, 1 / ratio + penalty(keptBytes * ratio) - penalty(fullBytes * ratio));
}
