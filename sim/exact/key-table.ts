import { hashShare } from "../engine/random.js";

/** Where each key's latest record is. */
export class KeyTable {
  /** Two words a slot: 1 + the record's offset, and 1 + its bytes if it is a value. 0 stands for none. */
  readonly latest: Int32Array;
  /** Kept only so that the compiler cannot drop the reads of `prefetch`. */
  fetched = 0;

  constructor(slots: number) {
    this.latest = new Int32Array(2 * slots);
  }

  slotOf(key: number): number {
    return key;
  }

  /** Reading a batch's slots in a bare loop lets the processor wait for all their cache misses at once. */
  prefetch(slots: Int32Array, count: number): void {
    const { latest } = this;
    let fetched = 0;
    for (let i = 0; i < count; i++) {
      const slot = slots[i];
      if (slot >= 0) fetched |= latest[slot << 1];
    }
    this.fetched = fetched;
  }

  forget(which: (key: number) => boolean): void {
    for (let slot = 0; 2 * slot < this.latest.length; slot++)
      if (this.latest[2 * slot] !== 0 && which(this.keyIn(slot))) this.latest.fill(0, 2 * slot, 2 * slot + 2);
  }

  protected keyIn(slot: number): number {
    return slot;
  }
}

/** For far more keys than will ever be written: slots are handed out as keys turn up. A Map stops at 16 million. */
export class SparseKeyTable extends KeyTable {
  private readonly keys: Float64Array;
  /** Open addressing: 1 + a slot, or 0. */
  private readonly buckets: Int32Array;
  private used = 0;

  constructor(mostKeys: number) {
    super(mostKeys);
    this.keys = new Float64Array(mostKeys);
    this.buckets = new Int32Array(Math.ceil(1.5 * mostKeys) + 1);
  }

  override slotOf(key: number): number {
    const { buckets, keys } = this;
    let bucket = Math.floor(hashShare(key, 0) * buckets.length);
    for (; buckets[bucket] !== 0; bucket = (bucket + 1) % buckets.length)
      if (keys[buckets[bucket] - 1] === key) return buckets[bucket] - 1;
    keys[this.used] = key;
    buckets[bucket] = ++this.used;
    return this.used - 1;
  }

  protected override keyIn(slot: number): number {
    return this.keys[slot];
  }
}
