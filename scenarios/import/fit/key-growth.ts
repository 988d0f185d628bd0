/**
 * What passes show of the curve of distinct keys against records written. They reach far beyond any sample: a pass's
 * report says how many of its dirty records had a new key, and a cleaned segment how many of its own were the last.
 */
import { greatest, mean, min, rollup, sum } from "d3-array";
import { type KeyMix, keyCurve } from "./key-mix.js";

/** From one count of the whole topic's records to another, so many keys were added among the share that was followed. */
export interface Stretch {
  from: number;
  to: number;
  keys: number;
  followed: number;
}

/** The keys that the whole topic held after so many records. Some may be dormant. */
export interface Level {
  records: number;
  keys: number;
  /** Those of them that are not deleted, if that was counted. */
  live?: number;
}

interface Deletes {
  share: number;
  /** A tombstone stays for this many records, and its key is then gone from the log. */
  keptRecords: number;
}

/** Beyond chance, partitions and times differ by about this share. */
const UNEVEN = 0.03;
/** Tombstones expire a pass at a time, so this share of a stretch's may fall on either side of its end. */
const LUMPY = 0.1;
const FEW_DELETES = 0.05;
/** The deviance that dormant keys cost: so little that they only lose a tie to keys that are still written. */
const DORMANT = 3;

export class KeyGrowth {
  /** Those of like reach are pooled, since a cleaner's log may report thousands. */
  readonly stretches: Stretch[];

  constructor(
    stretches: Stretch[],
    readonly deletes: Deletes,
    readonly level?: Level,
  ) {
    const reach = ({ from, to }: Stretch) => [from, to].map((records) => Math.round(2 * Math.log2(1 + records))).join();
    this.stretches = [...rollup(stretches, pooled, reach).values()];
  }

  get latest(): Stretch | undefined {
    return greatest(this.stretches, ({ from, to }) => from + to);
  }

  /** With only its latest stretch, for a topic whose keys came another way before, as in a bulk load. */
  lately(): KeyGrowth {
    return new KeyGrowth(this.latest ? [this.latest] : [], this.deletes, this.level);
  }

  /** The share of the latest records that had a new key, with what expired meanwhile put back. */
  get newShare(): number {
    const { deletes, stretches } = this;
    // What one pass's expiring tombstones add or take is lumpy, and evens out over the later half of them.
    const fromRecords = Math.max(deletes.keptRecords, (this.latest?.from ?? 0) / 2);
    const later = stretches.filter(({ from }) => deletes.share > FEW_DELETES && from >= fromRecords);
    const latest = later.length > 0 ? pooled(later) : this.latest;
    if (!latest) return 1;
    const slope = ({ from, to, keys, followed }: Stretch) => Math.max(0, keys) / followed / (to - from);
    const expiring = Math.max(0, latest.to - Math.max(latest.from, deletes.keptRecords)) / (latest.to - latest.from);
    // It is not known just when tombstones began to expire, but new keys came no slower before that.
    const before = min(stretches, (each) => (each.to <= deletes.keptRecords ? slope(each) : undefined)) ?? 1;
    return Math.min(1, Math.max(slope(latest), Math.min(before, slope(latest) + deletes.share * expiring)));
  }

  /** The share of records that added a key for good, in the latest stretch whose tombstones have all gone. */
  get lastingShare(): number {
    const { latest, deletes } = this;
    if (!latest || latest.from < deletes.keptRecords) return 0;
    return Math.max(0, latest.keys) / latest.followed / (latest.to - latest.from);
  }

  deviance(mix: KeyMix): number {
    const { deletes, level } = this;
    const distinct = keyCurve(mix);
    const recent = deletes.share > 0 ? distinct(deletes.keptRecords) : 0;
    const held = (records: number) => {
      const keys = distinct(records);
      return keys - deletes.share * Math.max(0, keys - recent);
    };
    const misfit = sum(this.stretches, ({ from, to, keys, followed }) => {
      const lumps = LUMPY * deletes.share * followed * (to - from);
      const variance = 1 + Math.abs(keys) + (UNEVEN * keys) ** 2 + lumps ** 2;
      return (followed * (held(to) - held(from)) - Math.max(0, keys)) ** 2 / variance;
    });
    if (!level) return misfit;
    const excess = Math.log((1 + held(level.records)) / (1 + level.keys));
    return misfit + (excess > 0 ? (excess / UNEVEN) ** 2 : (DORMANT * excess ** 2) / (1 + excess ** 2));
  }
}

function pooled(alike: Stretch[]): Stretch {
  const followed = sum(alike, (each) => each.followed);
  const from = mean(alike, (each) => each.from) ?? 0;
  const records = sum(alike, (each) => each.followed * (each.to - each.from)) / followed;
  return { from, to: from + records, keys: sum(alike, (each) => each.keys), followed };
}
