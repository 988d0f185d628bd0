/**
 * A segment's batches as 32-bit words: a header, then the records. Keys are not kept. Each record names the offset of
 * its key's previous record instead, which is all that a pass needs to know.
 */

// A batch's header.
export const COUNT = 0;
export const LAST_OFFSET = 1;
export const BYTES = 2;
export const STYLE = 3;
/** Its arrival, in two words. */
export const TIME = 4;
export const HEADER_WORDS = 6;

// A record.
export const OFFSET = 0;
export const SIZE = 1;
/** -1 for a key's first. */
export const PREVIOUS = 2;
/** Two words, only in a stamped batch. */
export const TIMESTAMP = 3;

/** A record's size word: its bytes with a timestamp delta of 0, and flags. */
export const SIZE_MASK = 0x0fff_ffff;
export const SUPERSEDES_VALUE = 0x1000_0000;
export const KEYLESS = 0x2000_0000;
export const TOMBSTONE = 0x4000_0000;

const FIRST_BLOCK_WORDS = 64;
const BLOCK_WORDS = 16_384;
const TIME_SPLIT = 0x4000_0000;

export function readTime(words: Int32Array, at: number): number {
  return words[at] * TIME_SPLIT + words[at + 1];
}

export function writeTime(words: Int32Array, at: number, ms: number): void {
  const high = Math.floor(ms / TIME_SPLIT);
  words[at] = high;
  words[at + 1] = ms - high * TIME_SPLIT;
}

export interface Block {
  words: Int32Array;
  used: number;
}

export class Tape {
  readonly blocks: Block[] = [];

  /** Full-sized blocks are reused, so that a pass allocates nothing. */
  constructor(private readonly spare: Int32Array[]) {}

  /** The block in which so many more words fit. A batch never straddles two. */
  reserve(length: number): Block {
    const last = this.blocks.at(-1);
    if (last && last.used + length <= last.words.length) return last;
    const size = Math.max(length, Math.min(BLOCK_WORDS, last ? 4 * last.words.length : FIRST_BLOCK_WORDS));
    const block = { words: (size === BLOCK_WORDS && this.spare.pop()) || new Int32Array(size), used: 0 };
    this.blocks.push(block);
    return block;
  }

  append(source: Int32Array, length: number): void {
    const block = this.reserve(length);
    const { words, used } = block;
    for (let i = 0; i < length; i++) words[used + i] = source[i];
    block.used += length;
  }

  discard(): void {
    for (const { words } of this.blocks.splice(0)) if (words.length === BLOCK_WORDS) this.spare.push(words);
  }
}

/** A set of offsets. */
export class OffsetSet {
  private words = new Int32Array(8);

  has(offset: number): boolean {
    return this.count(offset) === 1;
  }

  /** 1 or 0, for loops that cannot afford a branch that goes either way at random. */
  count(offset: number): number {
    const word = offset >> 5;
    return word < this.words.length ? (this.words[word] >>> offset) & 1 : 0;
  }

  /** False if it was there already. */
  add(offset: number): boolean {
    const word = offset >> 5;
    if (word >= this.words.length) this.resize(Math.ceil(1.5 * word));
    const before = this.words[word];
    this.words[word] = before | (1 << offset);
    return (before & (1 << offset)) === 0;
  }

  addAll({ words }: OffsetSet): void {
    if (words.length > this.words.length) this.resize(words.length);
    for (let word = 0; word < words.length; word++) this.words[word] |= words[word];
  }

  private resize(length: number): void {
    const { words } = this;
    this.words = new Int32Array(length);
    this.words.set(words);
  }
}

/** A `PREVIOUS` below -1 says that the key has had only aborted records, and names the first. This is its own inverse. */
export const abortedLink = (offset: number) => -2 - offset;
