/** Which brokers, and which of their disks, hold each partition. */

import { least, minIndex, range, sum } from "d3-array";
import type { Layout } from "../../sim/model/scenario.js";
import { countText } from "../../sim/model/words.js";
import { checkOneEach, differ } from "./checks.js";
import type { Path } from "./paths.js";
import type { Reading } from "./reading.js";
import { lookUp, type Roster, rackMates, type Seat } from "./roster.js";
import { MOST_REPLICAS, type StreamFields } from "./stream-schema.js";

export const LISTED_TWICE = "a broker is listed twice; each holds at most one replica of a partition";
const BEFORE_ALL = Number.NEGATIVE_INFINITY;

/** For each partition of a stream, its replicas. */
export type Seating = Seat[][];
type Counts = Pick<StreamFields, "partitions" | "placement"> & { replicas?: number };

/** Keeps track of where every replica is, and finds places for those that have none. */
export class Dealer {
  /** By stream. */
  readonly seatings: Required<Seat>[][][] = [];
  readonly drained = new Set<number>();
  /** By broker and disk. */
  private readonly held: number[][];
  /** The broker whose turn it is comes first. Each stream starts where the last one stopped. */
  private readonly turns: number[];
  private total = 0;

  constructor(
    private readonly reading: Reading,
    readonly roster: Roster,
  ) {
    this.held = roster.brokers.map(({ disks }) => disks.map(() => 0));
    this.turns = range(roster.brokers.length);
  }

  copy(): Dealer {
    return Object.assign(new Dealer(this.reading, this.roster), {
      seatings: [...this.seatings],
      held: this.held.map((disks) => [...disks]),
      turns: [...this.turns],
      total: this.total,
    });
  }

  /** Gives each stream the placement that it states, or else one that is dealt. */
  open(streams: StreamFields[]): void {
    this.settle(
      new Map(streams.map((stream, index) => [index, this.wanted([], stream, BEFORE_ALL, ["streams", index])])),
    );
  }

  layout(stream: number): Layout {
    const seating = this.seatings[stream];
    const each = (field: keyof Seat) => seating.map((seats) => seats.map((seat) => seat[field]));
    const onFirstDisks = seating.every((seats) => seats.every(({ disk }) => disk === 0));
    return { placement: each("broker"), ...(!onFirstDisks && { disks: each("disk") }) };
  }

  isOpen(broker: number, atMs: number): boolean {
    return this.roster.hasJoined(broker, atMs) && !this.drained.has(broker);
  }

  /** The placement that `counts` states, or else `before` with partitions and replicas added. `path` holds them. */
  wanted(before: Seating, counts: Counts, atMs: number, path: Path): Seating {
    const { placement, partitions, replicas } = counts;
    if (!placement) return this.grown(before, counts, atMs, path);
    const { reading } = this;
    checkOneEach(reading, placement, partitions, "partition", [...path, "placement"]);
    this.makeRoom(sum(placement, lengthOf) - sum(before, lengthOf), path);
    return placement.map((named, partition) => {
      const place = [...path, "placement", partition];
      if (new Set(named.map(({ id }) => id)).size < named.length) {
        reading.refuse(place, LISTED_TWICE);
      } else if (differ(named.length, replicas ?? named.length)) {
        reading.refuse(place, `this lists ${named.length} brokers and replicas is ${replicas}; make them agree`);
      } else if (named.length === 0) {
        reading.refuse(place, "this lists no broker; a partition needs at least one replica");
      }
      return named.flatMap((one, index) => lookUp(reading, [...place, index], () => this.roster.seat(one, atMs)) ?? []);
    });
  }

  /**
   * Takes new seatings by stream. A replica with no stated disk stays on the one that it is on, or else goes to its
   * broker's disk with the fewest partitions, as in Kafka. Old copies count, since they go last.
   */
  settle(wanted: Map<number, Seating>): void {
    const left = [...wanted.keys()].flatMap((stream) => this.seatings[stream]?.flat() ?? []);
    const [stayed, homeless] = [new Set<Seat>(), [] as Seat[]];
    for (const [stream, seating] of wanted) {
      const before = this.seatings[stream] ?? [];
      const take = ({ broker, disk }: Seat, partition: number) => {
        const old = before[partition]?.find((seat) => seat.broker === broker && seat.disk === (disk ?? seat.disk));
        const seat = old ?? { broker, disk: disk ?? 0 };
        if (old) stayed.add(old);
        else if (disk === undefined) homeless.push(seat);
        else this.held[broker][disk]++;
        return seat;
      };
      this.seatings[stream] = seating.map((seats, partition) => seats.map((seat) => take(seat, partition)));
    }
    for (const seat of homeless) {
      seat.disk = minIndex(this.held[seat.broker]);
      this.held[seat.broker][seat.disk]++;
    }
    for (const seat of left) if (!stayed.has(seat)) this.held[seat.broker][seat.disk]--;
  }

  /** Without a count of replicas, new partitions get as many as the first has. */
  private grown(before: Seating, { partitions, replicas }: Counts, atMs: number, path: Path): Seating {
    const open = this.turns.filter((broker) => this.isOpen(broker, atMs));
    const asked = replicas ?? before[0]?.length;
    if (asked > open.length && !this.reading.isBroken(["cluster", "brokers"])) {
      const when = open.length < this.turns.length ? " that have joined and are not drained by then" : "";
      this.reading.refuse(
        [...path, replicas === undefined ? "partitions" : "replicas"],
        `${asked} replicas need ${asked} brokers, and the cluster has ${open.length}${when}; lower replicas or raise cluster.brokers`,
      );
    }
    const copies = Math.min(asked || 1, open.length);
    this.makeRoom(partitions * copies - sum(before, lengthOf) || 0, path);
    const held = this.held.map((disks) => sum(disks));
    const topUp = (seats: Seat[]) => {
      const holders = seats.map(({ broker }) => broker);
      while (replicas !== undefined && holders.length < copies) {
        const order = (broker: number) =>
          rackMates(this.roster.brokers, broker, holders) * MOST_REPLICAS + held[broker];
        const free = open.filter((broker) => !holders.includes(broker));
        const broker = least(free, (a, b) => order(a) - order(b) || a - b) ?? 0;
        holders.push(broker);
        held[broker]++;
      }
      return holders;
    };
    const deal = (partition: number) => {
      const holders = this.deal(copies, atMs);
      for (const broker of holders) held[broker]++;
      // Racks make the same brokers come up together, so they take turns at being the first.
      const first = this.roster.brokers[holders[0]]?.rack === undefined ? 0 : partition % copies;
      return [...holders.slice(first), ...holders.slice(0, first)];
    };
    return range(partitions || 0).map((partition) =>
      (before[partition] ? topUp(before[partition]) : deal(partition)).map((broker) => ({ broker })),
    );
  }

  /** The next brokers in turn, passing over those whose rack has more of the replicas than it must. */
  private deal(copies: number, atMs: number): number[] {
    const holders: number[] = [];
    for (let mates = 0; holders.length < copies; ) {
      const turn = this.turns.findIndex(
        (broker) =>
          this.isOpen(broker, atMs) &&
          !holders.includes(broker) &&
          rackMates(this.roster.brokers, broker, holders) <= mates,
      );
      if (turn < 0) mates++;
      else {
        holders.push(this.turns[turn]);
        this.turns.push(...this.turns.splice(turn, 1));
      }
    }
    return holders;
  }

  private makeRoom(replicas: number, path: Path): void {
    this.total += replicas;
    if (this.total <= MOST_REPLICAS) return;
    this.reading.refuse(
      [...path, "partitions"],
      `this makes ${countText(this.total)} partition replicas in all, and the limit is ${countText(MOST_REPLICAS)}; ` +
        "simulate the largest streams, and put the rest in cluster.otherBytes",
    );
    this.reading.stopIfRefused();
  }
}

const lengthOf = (list: unknown[]) => list.length;
