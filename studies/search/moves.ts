/** Picks the fewest bytes to move off crowded disks, to where there is room and time to copy them. */

import { least, max, range, sort, sum } from "d3-array";
import { rackMates } from "../../scenarios/format/roster.js";
import { type Scenario, settingsAt } from "../../sim/model/scenario.js";
import { largestCopy } from "../../sim/writers/openings.js";
import { allChanges, bytesPerMs } from "../alone.js";
import type { Plan } from "../planned.js";
import { type Move, type Seat, seatsOf } from "./choice.js";
import type { Limit } from "./trials.js";

/** Of the time and the throttle, the share that copying is planned to use. */
const COPYING_SHARE = 0.75;
/** Replicas smaller than this share of what must go are not worth a move each. */
const SMALL = 0.01;
/** A log is not cut while it moves within its broker, so that is for those that gain at most this share meanwhile. */
const PAUSED_GAIN = 0.05;
/** A compacted replica is cleaned anew where it lands, so it is moved only to spare this share of the bytes. */
const COMPACTED_SPARES = 0.15;

export interface Copying {
  atMs: number;
  bytesPerSecond: number;
}

type Replica = Pick<Move, "stream" | "partition" | "from" | "bytes">;

interface Place {
  limit: Limit;
  broker: number;
  /** Absent for all of the broker's. */
  disk?: number;
  room: number;
}

/** The targets that a move can help or harm. */
export function movableTargets({ scenario, platform }: Plan): number[] {
  const { targets } = scenario;
  return range(platform.placesReplicas ? 0 : targets.length).filter((index) => {
    const target = targets[index];
    return target.kind === "size" && target.scope === "broker";
  });
}

/** As many as help, which may not be enough. It gives the limits as they would then be. */
export function movesFor(plan: Plan, limits: Limit[], copying: Copying): { moves: Move[]; limits: Limit[] } {
  const mover = new Mover(plan, limits, copying);
  for (const place of sort(mover.places, ({ room, limit }) => room / limit.limit)) mover.relieve(place);
  return {
    moves: mover.moves,
    limits: mover.places.map(({ limit, room }) => ({ ...limit, load: limit.limit - room })),
  };
}

class Mover {
  readonly places: Place[];
  readonly moves: Move[] = [];
  private readonly scenario: Scenario;
  private readonly movable: Set<number>;
  private readonly open: (Seat & { places: Place[] })[];
  private readonly seats = new Map<number, Seat[][]>();
  /** Of the partitions that have a move: the brokers that held them before. */
  private readonly left = new Map<Seat[], number[]>();
  private readonly taken = new Set<Seat>();
  /** By broker. Kafka throttles what a leader sends, to all its followers, as well as what a follower fetches. */
  private readonly fetched: number[];
  private readonly sent: number[];

  constructor(
    { scenario, streams, typed }: Plan,
    limits: Limit[],
    private readonly copying: Copying,
  ) {
    const { brokers } = scenario.cluster;
    this.scenario = scenario;
    this.places = limits.map((limit) => {
      const broker = brokers.findIndex(({ id }) => id === limit.where?.broker);
      const disk =
        limit.where?.dir === undefined
          ? undefined
          : brokers[broker].disks.findIndex(({ dir }) => dir === limit.where?.dir);
      return { limit: { ...limit, streams: new Map(limit.streams) }, broker, disk, room: limit.limit - limit.load };
    });
    // A move restates its stream's layout, so it would undo a change before it, and a later placement would undo it.
    const placed = typed.fields.changes.filter(({ at, placement, reassign }) => at >= 0 && (placement ?? reassign));
    const relaid = allChanges(scenario).flatMap((change) => {
      if (change.kind !== "placement" || change.atMs < 0) return [];
      return change.atMs <= copying.atMs || placed.some(({ at }) => at === change.atMs) ? change.stream : [];
    });
    this.movable = new Set(streams.filter((stream) => !relaid.includes(stream)));
    const drained = new Set(typed.fields.changes.map(({ drain }) => drain));
    this.open = brokers.flatMap(({ id, disks, fromMs = -Infinity }, broker) =>
      range(drained.has(id) || fromMs > copying.atMs ? 0 : disks.length).map((disk) => ({
        broker,
        disk,
        places: this.placesOf({ broker, disk }),
      })),
    );
    [this.fetched, this.sent] = [brokers.map(() => 0), brokers.map(() => 0)];
  }

  relieve(place: Place): void {
    if (place.room >= 0 || place.limit.byMs <= this.copying.atMs) return;
    let replicas = sort(this.replicasIn(place), ({ bytes }) => -bytes);
    const wanted = -place.room;
    const smallest = Math.min(
      SMALL * wanted,
      (replicas.find((one) => this.destination(one, place))?.bytes ?? Infinity) / 2,
    );
    while (place.room < 0) {
      replicas = replicas.filter((one) => one.bytes >= smallest && this.destination(one, place));
      const plain = replicas.filter(({ stream }) => !settingsAt(this.scenario, stream, this.copying.atMs).keyed);
      const [fewest, fewestPlain] = [replicas, plain].map((some) => fewestOf(some, -place.room));
      const replica =
        (fewestPlain.bytes <= fewest.bytes + COMPACTED_SPARES * wanted && fewestPlain.first) || fewest.first;
      const to = replica && this.destination(replica, place);
      if (!to) return;
      this.move(replica, to, place);
    }
  }

  private replicasIn(place: Place): Replica[] {
    return [...place.limit.streams].flatMap(([stream, { bytes }]) => {
      if (!this.movable.has(stream) || !(bytes > 0)) return [];
      const { weights, currentBytes } = this.scenario.streams[stream];
      const sizes = weights ?? (Array.isArray(currentBytes) ? currentBytes.map(largestCopy) : []);
      const here = this.seatsOf(stream).flatMap((seats, partition) =>
        seats
          .filter((seat) => contains(place, seat))
          .map((from) => ({ stream, partition, from, bytes: sizes[partition] ?? 1 })),
      );
      const total = sum(here, (one) => one.bytes) || 1;
      return here.map((one) => ({ ...one, bytes: (bytes * one.bytes) / total }));
    });
  }

  /** The emptiest disk. One of the same broker takes no network, so it comes first for a quiet log, and last for a busy one. */
  private destination(replica: Replica, source: Place): Seat | undefined {
    const { stream, partition, from, bytes } = replica;
    const seats = this.seatsOf(stream)[partition];
    if (this.taken.has(from) || !seats.includes(from)) return undefined;
    const holders = this.holdersOf(seats);
    const staying = seats.flatMap((seat) => (seat === from ? [] : seat.broker));
    const mates = (broker: number) => rackMates(this.scenario.cluster.brokers, broker, staying);
    const copiedPerMs = (this.copying.bytesPerSecond / 1000) * COPYING_SHARE;
    const spare = copiedPerMs - this.ratePerMs(replica, source);
    const writtenPerMs = this.writtenPerMs(stream);
    const gain = writtenPerMs / (copiedPerMs - writtenPerMs);
    const bytesAt = (to: Seat) => (to.broker === from.broker ? bytes * (1 + gain) : bytes);
    const canSend = this.sent[holders[0]] + this.followedPerMs(stream, seats) <= spare;
    const possible = this.open.filter(
      (to) =>
        !contains(source, to) &&
        !staying.includes(to.broker) &&
        (to.broker === from.broker || (canSend && !holders.includes(to.broker))) &&
        mates(to.broker) <= mates(from.broker) &&
        to.places.every((place) => place.room >= bytesAt(to) || contains(place, from)) &&
        this.fetched[to.broker] <= spare,
    );
    const fullness = ({ places }: { places: Place[] }) =>
      max(places, ({ room, limit }) => (bytes - room) / limit.limit) ?? -1;
    const beside = gain <= PAUSED_GAIN ? -2 : 2;
    return least(possible, (to) => fullness(to) + (to.broker === from.broker ? beside : 0));
  }

  /** To have copied it in time, with what is written to it meanwhile. */
  private ratePerMs({ stream, bytes }: Replica, { limit }: Place): number {
    return bytes / (limit.byMs - this.copying.atMs) + this.writtenPerMs(stream);
  }

  /** What a partition's leader sends to the followers that are in sync, unless that is counted already. */
  private followedPerMs(stream: number, seats: Seat[]): number {
    return this.left.has(seats) ? 0 : (seats.length - 1) * this.writtenPerMs(stream);
  }

  private holdersOf(seats: Seat[]): number[] {
    return this.left.get(seats) ?? seats.map(({ broker }) => broker);
  }

  private writtenPerMs(stream: number): number {
    return bytesPerMs(this.scenario, stream, 0) / this.seatsOf(stream).length;
  }

  private move(replica: Replica, { broker, disk }: Seat, source: Place): void {
    const { stream, partition, from, bytes } = replica;
    for (const [seat, change] of [
      [from, -bytes],
      [{ broker, disk }, bytes],
    ] as const)
      for (const place of this.placesOf(seat)) {
        const held = place.limit.streams.get(stream) ?? { bytes: 0, floorBytes: 0 };
        place.limit.streams.set(stream, { ...held, bytes: Math.max(0, held.bytes + change) });
        place.room -= change;
      }
    const seats = this.seatsOf(stream)[partition];
    this.fetched[broker] += this.ratePerMs(replica, source);
    const holders = this.holdersOf(seats);
    if (broker !== from.broker)
      this.sent[holders[0]] += this.ratePerMs(replica, source) + this.followedPerMs(stream, seats);
    this.left.set(seats, holders);
    const to = { broker, disk };
    seats[seats.indexOf(from)] = to;
    this.taken.add(to);
    this.moves.push({ ...replica, to, ...this.copying });
  }

  private placesOf(seat: Seat): Place[] {
    return this.places.filter((place) => contains(place, seat));
  }

  private seatsOf(stream: number): Seat[][] {
    const seats = this.seats.get(stream) ?? seatsOf(this.scenario, stream);
    this.seats.set(stream, seats);
    return seats;
  }
}

const contains = (place: Place, { broker, disk }: Seat) => place.broker === broker && (place.disk ?? disk) === disk;

/** The fewest bytes in which some replicas make up an amount, and the first of those. They come largest first. */
function fewestOf(replicas: Replica[], amount: number): { bytes: number; first?: Replica } {
  const smaller = replicas.filter(({ bytes }) => bytes < amount);
  let [taken, together] = [0, Infinity];
  for (const { bytes } of smaller)
    if (taken + bytes >= amount) together = Math.min(together, taken + bytes);
    else taken += bytes;
  const alone = replicas.findLast(({ bytes }) => bytes >= amount);
  if (alone && alone.bytes <= (1 + SMALL) * together) return { bytes: alone.bytes, first: alone };
  return { bytes: together, first: smaller[0] };
}
