const MIX = 0x5bd1e995;
const SEED = 0x9747b28c;

/** The hash by which Kafka's Java producer places a key, made positive. The partition is this modulo their count. */
export function keyHash(key: Buffer): number {
  const wholeWords = key.length & ~3;
  let hash = SEED ^ key.length;
  for (let at = 0; at < wholeWords; at += 4) {
    const word = Math.imul(key.readInt32LE(at), MIX);
    hash = Math.imul(hash, MIX) ^ Math.imul(word ^ (word >>> 24), MIX);
  }
  if (wholeWords < key.length) hash = Math.imul(hash ^ key.readUIntLE(wholeWords, key.length - wholeWords), MIX);
  hash = Math.imul(hash ^ (hash >>> 13), MIX);
  return (hash ^ (hash >>> 15)) & 0x7fffffff;
}
