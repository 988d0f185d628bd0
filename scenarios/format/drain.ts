/** Where the replicas of a drained broker go. */

import { group, least, range, sum } from "d3-array";
import type { Change, Scenario, Stream } from "../../sim/model/scenario.js";
import { InputError, quoted } from "../values/errors.js";
import { diskSizes } from "./brokers.js";
import { likelyBytes, type Stretch } from "./likely-size.js";
import type { Dealer, Seating } from "./placement.js";
import { rackMates } from "./roster.js";

/** A scenario with its changes up to the drain. */
type SoFar = Pick<Scenario, "cluster" | "streams" | "historyMs" | "changes">;

/** The largest replica first, each to the broker that is then the emptiest of those that keep its racks apart. */
export function drained(dealer: Dealer, soFar: SoFar, leaving: number, atMs: number): Map<number, Seating> {
  const { roster, seatings } = dealer;
  const { brokers } = roster;
  const held = brokers.map(({ otherBytes }) => otherBytes);
  const room = brokers.map((broker) => sum(diskSizes([broker])) || 1);
  const replicas: { stream: number; partition: number; bytes: number }[] = [];
  const changesOf = group(soFar.changes, (change) => "stream" in change && change.stream);
  for (const [stream, seating] of seatings.entries()) {
    const stretches = stretchesOf(soFar.streams[stream], changesOf.get(stream) ?? [], soFar.historyMs, atMs);
    for (const [partition, bytes] of likelyBytes(
      soFar.streams[stream],
      soFar.cluster,
      stretches,
      seating.length,
    ).entries()) {
      for (const { broker } of seating[partition]) {
        // An empty replica counts for a byte, so that empty ones are spread too.
        held[broker] += bytes + 1;
        if (broker === leaving) replicas.push({ stream, partition, bytes: bytes + 1 });
      }
    }
  }

  const open = range(brokers.length).filter((broker) => dealer.isOpen(broker, atMs));
  const wanted = new Map<number, Seating>();
  for (const { stream, partition, bytes } of replicas.sort((a, b) => b.bytes - a.bytes)) {
    const seating = wanted.get(stream) ?? [...seatings[stream]];
    const staying = seating[partition].map(({ broker }) => broker).filter((broker) => broker !== leaving);
    const mates = (broker: number) => rackMates(brokers, broker, staying);
    const free = open.filter((broker) => !staying.includes(broker));
    const broker = least(free, (a, b) => mates(a) - mates(b) || held[a] / room[a] - held[b] / room[b]);
    if (broker === undefined || (mates(broker) > 0 && mates(leaving) === 0)) {
      const why = broker === undefined ? "holds it" : "holds it or shares a rack with one that does";
      throw new InputError(
        `partition ${partition} of ${quoted(soFar.streams[stream].name)} has nowhere to go: every other broker ` +
          `that is in use by then ${why}; add a broker, or state a placement instead`,
      );
    }
    held[broker] += bytes;
    seating[partition] = seating[partition].map((seat) => (seat.broker === leaving ? { broker } : seat));
    wanted.set(stream, seating);
  }
  return new Map([...wanted].sort(([a], [b]) => a - b));
}

function stretchesOf(
  { settings, currentBytes }: Stream,
  changes: Change[],
  historyMs: number,
  atMs: number,
): Stretch[] {
  const startMs = currentBytes === undefined ? -historyMs : 0;
  const starts = [{ atMs: startMs, settings }, ...changes.filter((change) => change.kind === "settings")];
  return starts.map((start, index) => ({
    fromMs: Math.max(startMs, start.atMs),
    untilMs: Math.max(startMs, starts[index + 1]?.atMs ?? atMs),
    settings: start.settings,
  }));
}
