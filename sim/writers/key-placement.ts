import { bisectRight, cumsum, sum } from "d3-array";
import { randomNormal } from "d3-random";
import { greatestCommonDivisor } from "../engine/numbers.js";
import { hashShare, type Random } from "../engine/random.js";

/** The hottest keys land on single partitions; spreading them evenly would keep partitions in lockstep. */
const HEAD_KEYS = 4096;
/** With this many equally busy keys a partition, hashing is even to a part in a thousand. */
const EVEN_KEYS = 1e6;
/** So many a partition can be dealt out in any stated shares. */
const DEALT_KEYS = 30;
const GOLDEN = (Math.sqrt(5) - 1) / 2;

/** From when a stream has how many partitions. The first epoch has always been. */
export interface Epoch {
  fromMs: number;
  partitions: number;
}

/** What placement needs to know of a counted set of keys. */
export interface KeyLoad {
  count: number;
  /** The share of the writes that each of the hottest keys takes. */
  headShares(keys: number): Float64Array;
  /** How many equally busy keys would be spread as unevenly as those from a rank on. */
  effectiveKeys(fromRank: number): number;
}

/** The keys that are on one partition from one epoch until another. */
export interface Stay {
  partition: number;
  fromEpoch: number;
  untilEpoch: number;
  /** Of the keys that are not placed one by one. */
  share: number;
  /** The ranks of those that are. */
  headKeys: number[];
}

/** Which partition holds each key of a key space. Both engines ask it, so they agree on where the skew is. */
export class KeyPlacement {
  readonly headCount: number;
  /** Every partition gets the same writes. */
  readonly even: boolean;
  private readonly salt: number;
  private readonly headPartitions: Int32Array;
  /** For each epoch: how the keys that arrive in it are shared out, and the share of keys that stay where they were. */
  private readonly arrivals: { shares: number[]; bounds: Float64Array; stays: number }[] = [];

  constructor(
    private readonly epochs: Epoch[],
    weights: number[] | undefined,
    private readonly load: KeyLoad | undefined,
    /** For keys with no count: how unevenly chance spreads the writes, if the placement is to show that itself. */
    drift: number,
    random: Random,
  ) {
    const { partitions } = epochs[0];
    const most = epochs[epochs.length - 1].partitions;
    const lumpy = load && most > 1 && load.effectiveKeys(0) < EVEN_KEYS * most;
    this.salt = random.int32();
    const drifts = !load && !weights && partitions > 1 && drift ** -2 < EVEN_KEYS;
    this.even = !lumpy && !drifts && !weights && epochs.length === 1;
    // Placed one by one, equally busy keys would fill one stated share after another, and a cycle would write them so.
    const isDealt = weights && load && load.effectiveKeys(0) >= Math.max(0.999 * load.count, DEALT_KEYS * most);
    this.headCount = lumpy && !isDealt ? Math.min(HEAD_KEYS, load.count) : 0;
    this.headPartitions = new Int32Array(this.headCount);
    let shares = normalised(
      Array.from({ length: partitions }, (_, partition) => (weights ? (weights[partition] ?? 0) : 1)),
    );
    if (lumpy && !isDealt) shares = weights ? this.fillStatedShares(shares, load) : this.scatter(shares, load, random);
    if (drifts) shares = unevenShares(partitions, drift, random);
    this.addArrivals(shares, 0);
    for (const [before, epoch] of epochs.slice(1).entries()) shares = this.addEpoch(shares, epochs[before], epoch);
  }

  partitionOf(key: number, epoch: number): number {
    let arrived = epoch;
    while (arrived > 0 && !this.movesIn(key, arrived)) arrived--;
    if (arrived === 0 && key < this.headCount) return this.headPartitions[key];
    // Stepping by the golden ratio deals ranks out in just the proportions that the forecast assumes.
    const dealt = arrived === 0 && this.load;
    const share = dealt ? key * GOLDEN - Math.floor(key * GOLDEN) : hashShare(key, this.salt + 2 * arrived);
    const { bounds } = this.arrivals[arrived];
    return bisectRight(bounds, share, 0, bounds.length - 1);
  }

  /** A key that moves starts afresh: what it left on its old partition is never superseded. */
  movesIn(key: number, epoch: number): boolean {
    return hashShare(key, this.salt + 2 * epoch + 1) >= this.arrivals[epoch].stays;
  }

  stays(): Stay[] {
    const epochs = this.epochs.length;
    const stays = new Map<number, Stay>();
    const id = (partition: number, from: number, until: number) => (partition * epochs + from) * epochs + until - 1;
    for (const [fromEpoch, { shares, stays: others }] of this.arrivals.entries())
      for (let untilEpoch = fromEpoch + 1, remaining = 1 - others; untilEpoch <= epochs; untilEpoch++) {
        const leaving = remaining * (1 - (this.arrivals[untilEpoch]?.stays ?? 0));
        for (const [partition, share] of shares.entries()) {
          const stay = { partition, fromEpoch, untilEpoch, share: share * leaving, headKeys: [] };
          stays.set(id(partition, fromEpoch, untilEpoch), stay);
        }
        remaining -= leaving;
      }
    for (let key = 0; key < this.headCount; key++)
      for (let from = 0, until = 1; until <= epochs; until++) {
        if (until < epochs && !this.movesIn(key, until)) continue;
        stays.get(id(this.partitionOf(key, from), from, until))?.headKeys.push(key);
        from = until;
      }
    return [...stays.values()];
  }

  /** Hashing: the head falls where it may, and the tail is as uneven as chance makes that many keys. */
  private scatter(shares: number[], load: KeyLoad, random: Random): number[] {
    for (let key = 0; key < this.headCount; key++) this.headPartitions[key] = Math.floor(random() * shares.length);
    return unevenShares(
      shares.length,
      Math.min(0.5, Math.sqrt(shares.length / load.effectiveKeys(this.headCount))),
      random,
    );
  }

  /** Stated shares already hold the skew: each head key goes where most is missing, and the tail makes up the rest. */
  private fillStatedShares(shares: number[], load: KeyLoad): number[] {
    const missing = Float64Array.from(shares);
    const headShares = load.headShares(this.headCount);
    for (let key = 0; key < this.headCount; key++) this.headPartitions[key] = takeFromMost(missing, headShares[key]);
    // If the head takes every write, what is missing is only rounding, and the rest are dormant keys.
    if (this.headCount === load.count) return shares;
    return normalised(Array.from(missing, (share, partition) => Math.max(share, 1e-12 * shares[partition])));
  }

  /** Under a hash modulo the partition count, gcd(old, new) / new of the keys keep their partition. */
  private addEpoch(shares: number[], before: Epoch, { partitions }: Epoch): number[] {
    const stays = greatestCommonDivisor(before.partitions, partitions) / partitions;
    const kept = Array.from({ length: partitions }, (_, partition) => stays * (shares[partition] ?? 0));
    const arriving = normalised(kept.map((share) => Math.max(0, 1 / partitions - share)));
    this.addArrivals(arriving, stays);
    return kept.map((share, partition) => share + (1 - stays) * arriving[partition]);
  }

  private addArrivals(shares: number[], stays: number): void {
    this.arrivals.push({ shares, bounds: cumsum(shares), stays });
  }
}

/** Takes a share from the partition that lacks most, and gives that partition. */
function takeFromMost(missing: Float64Array, share: number): number {
  let most = 0;
  for (let other = 1; other < missing.length; other++) if (missing[other] > missing[most]) most = other;
  missing[most] -= share;
  return most;
}

function unevenShares(partitions: number, spread: number, random: Random): number[] {
  const noise = randomNormal.source(random)(1, spread);
  return normalised(Array.from({ length: partitions }, () => Math.max(0.01, noise())));
}

function normalised(weights: number[]): number[] {
  const total = sum(weights);
  return weights.map((weight) => (total > 0 ? weight / total : 1 / weights.length));
}
