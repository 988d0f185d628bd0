/** The brokers as placements, changes and targets name them. */
import type { Broker } from "../../sim/model/scenario.js";
import { InputError, listText, quoted, suggestion } from "../values/errors.js";
import type { Path } from "./paths.js";
import type { Reading } from "./reading.js";

/** Where a replica is, or is to be: indexes into the brokers, and into that broker's disks if that is decided. */
export interface Seat {
  broker: number;
  disk?: number;
}

/** Finds brokers and directories by the names that people give them, and throws an `InputError` for any other. */
export class Roster {
  private readonly indexes: Map<number, number>;

  constructor(readonly brokers: Broker[]) {
    this.indexes = new Map(brokers.map(({ id }, index) => [id, index]));
  }

  indexOf(id: number): number {
    const index = this.indexes.get(id);
    if (index !== undefined) return index;
    const ids = this.brokers.map((broker) => broker.id);
    const known = ids.length > 12 ? `${ids.slice(0, 12).join(", ")} and so on` : listText(ids, "and");
    throw new InputError(`there is no broker ${id}; the ids are ${known}. For other ids, list them in cluster.brokers`);
  }

  hasJoined(broker: number, atMs: number): boolean {
    return !((this.brokers[broker].fromMs ?? Number.NEGATIVE_INFINITY) > atMs);
  }

  seat({ id, dir }: { id: number; dir?: string }, atMs: number): Seat {
    const broker = this.indexOf(id);
    if (!this.hasJoined(broker, atMs)) {
      throw new InputError(`broker ${id} has not joined by then; use it in a change at or after its from`);
    }
    if (dir === undefined) return { broker };
    const dirs = this.brokers[broker].disks.flatMap((disk) => disk.dir ?? []);
    if (dirs.includes(dir)) return { broker, disk: dirs.indexOf(dir) };
    const advice = dirs.length > 0 ? suggestion(dir, dirs) : "list it under the broker's disks in cluster.brokers";
    throw new InputError(`broker ${id} has no directory ${quoted(dir)}; ${advice}`);
  }
}

/** How many of `holders` are in the rack of `broker`. A broker with no rack shares none. */
export function rackMates(brokers: Broker[], broker: number, holders: number[]): number {
  const { rack } = brokers[broker];
  return rack === undefined ? 0 : holders.filter((holder) => brokers[holder].rack === rack).length;
}

/** The result of a look-up in the roster, or undefined once it has been refused. */
export function lookUp<Found>(reading: Reading, path: Path, find: () => Found): Found | undefined {
  return reading.isBroken(["cluster", "brokers"]) ? undefined : reading.attempt(path, find);
}
