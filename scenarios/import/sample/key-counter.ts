/** How often each key of a sample was written, in bounded memory. Only hashes are kept, never a key. */

import { sum } from "d3-array";
import { scramble } from "../../../sim/engine/random.js";

const MOST_SLOTS = 2 ** 20;
/** A slot holds: two halves of the hash, the writes (0 if empty), the lane, and the position of the first write. */
const WIDTH = 5;

export interface KeyCounts {
  /** The share of all keys that was followed; the rest were skipped by their hash, whole. */
  followed: number;
  /** For a number of writes, how many of the followed keys got it. */
  keysByWrites: Map<number, number>;
  /** The followed keys first seen in the later half of their partition's records. */
  lateKeys: number;
}

export class KeyCounter {
  private slots = new Int32Array(64 * WIDTH);
  private used = 0;
  /** A key is followed if these bits of its hash are 0. */
  private skipMask = 0;
  private readonly recordsByLane: number[] = [];

  get records(): number {
    return sum(this.recordsByLane);
  }

  /** `lane` numbers the partitions from 0. A key of null cannot be read, and counts as one never seen again. */
  add(key: string | null, lane: number): void {
    const position = this.recordsByLane[lane] ?? 0;
    this.recordsByLane[lane] = position + 1;
    // A pass sees one partition, so the same key on another partition is another key.
    let first = lane;
    let second = key === null ? position : -1;
    if (key === null) first = Math.imul(first + 1, 0x9e3779b1) ^ position;
    else
      for (let at = 0; at < key.length; at++) {
        const code = key.charCodeAt(at);
        first = Math.imul((first << 13) ^ (first >>> 19) ^ code, 0xcc9e2d51);
        second = Math.imul(second ^ code, 0x01000193);
      }
    first = scramble(first);
    if ((first & this.skipMask) !== 0) return;
    second = scramble(second ^ first);
    const slot = this.find(first, second);
    if (this.slots[slot + 2]++ > 0) return;
    this.slots[slot] = first;
    this.slots[slot + 1] = second;
    this.slots[slot + 3] = lane;
    this.slots[slot + 4] = position;
    if (++this.used * 2 * WIDTH > this.slots.length) this.makeRoom();
  }

  counts(): KeyCounts {
    const { slots } = this;
    const counts = { followed: 1 / (this.skipMask + 1), keysByWrites: new Map<number, number>(), lateKeys: 0 };
    for (let slot = 0; slot < slots.length; slot += WIDTH) {
      const writes = slots[slot + 2];
      if (writes === 0) continue;
      counts.keysByWrites.set(writes, (counts.keysByWrites.get(writes) ?? 0) + 1);
      if (2 * slots[slot + 4] >= this.recordsByLane[slots[slot + 3]]) counts.lateKeys++;
    }
    return counts;
  }

  private find(first: number, second: number): number {
    const { slots } = this;
    const mask = slots.length / WIDTH - 1;
    for (let index = second & mask; ; index = (index + 1) & mask) {
      const slot = index * WIDTH;
      if (slots[slot + 2] === 0 || (slots[slot] === first && slots[slot + 1] === second)) return slot;
    }
  }

  /** Doubles the table or, once it is as large as it may be, stops following half of the keys. */
  private makeRoom(): void {
    const old = this.slots;
    const full = old.length === MOST_SLOTS * WIDTH;
    if (full) this.skipMask = 2 * this.skipMask + 1;
    this.slots = new Int32Array(full ? old.length : 2 * old.length);
    this.used = 0;
    for (let from = 0; from < old.length; from += WIDTH) {
      if (old[from + 2] === 0 || (old[from] & this.skipMask) !== 0) continue;
      const to = this.find(old[from], old[from + 1]);
      for (let field = 0; field < WIDTH; field++) this.slots[to + field] = old[from + field];
      this.used++;
    }
  }
}
