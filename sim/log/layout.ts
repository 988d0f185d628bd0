import { ascending, groups, range } from "d3-array";
import { type Scenario, settingsOver } from "../scenario.js";
import type { StreamWrites } from "../writers/stream-writes.js";

/** A replica that is simulated. It stands for those in the same place on every broker that is like its own. */
export interface Replica {
  stream: number;
  partition: number;
  /** The change that adds it, as an index; -1 if it is there from the start. */
  addedBy: number;
  /** Its place among its broker's replicas, by stream name and then partition. */
  order: number;
  copies: number;
  /** How many of those are their partition's first replica. */
  firstCopies: number;
}

/** Brokers that hold alike replicas go through the same states, so one simulation serves them all. */
export interface BrokerGroup {
  brokers: number[];
  replicas: Replica[];
}

export function brokerGroups(scenario: Scenario, writes: StreamWrites[]): BrokerGroup[] {
  const held = replicasByBroker(scenario);
  const alike = scenario.streams.map((_, stream) => partitionsAlike(scenario, stream, writes[stream]));
  const singled = new Set(scenario.changes.map((change) => (change.kind === "cleaner" ? change.broker : undefined)));
  const jittered = scenario.streams.map((_, stream) =>
    settingsOver(scenario, stream).some((s) => s.segmentJitterMs > 0),
  );
  const signature = (broker: number) => {
    const own = singled.has(broker) || held[broker].some(({ stream }) => jittered[stream]);
    const places = held[broker].map(({ stream, partition, addedBy }) => [stream, alike[stream] || partition, addedBy]);
    return own ? broker : `${scenario.cluster.brokers[broker].otherBytes};${places.join(";")}`;
  };
  return groups(range(held.length), signature).map(([, brokers]) => ({
    brokers,
    replicas: held[brokers[0]].map((replica, order) => ({
      ...replica,
      order,
      copies: brokers.length,
      firstCopies: brokers.filter((broker) => held[broker][order].firstCopies > 0).length,
    })),
  }));
}

function replicasByBroker({ cluster, streams, changes }: Scenario): Replica[][] {
  const held: Replica[][] = cluster.brokers.map(() => []);
  const placed = streams.map((): number[][] => []);
  const place = (stream: number, placement: number[][], addedBy: number) => {
    for (const [partition, brokers] of placement.entries())
      for (const [rank, broker] of brokers.entries())
        if (!placed[stream][partition]?.includes(broker))
          held[broker].push({ stream, partition, addedBy, order: 0, copies: 1, firstCopies: rank === 0 ? 1 : 0 });
    placed[stream] = placement;
  };
  for (const [stream, { placement }] of streams.entries()) place(stream, placement, -1);
  for (const [index, change] of changes.entries())
    if (change.kind === "placement") place(change.stream, change.placement, index);
  return held.map((replicas) =>
    replicas.sort((a, b) => ascending(streams[a.stream].name, streams[b.stream].name) || a.partition - b.partition),
  );
}

function partitionsAlike({ engine, streams, changes }: Scenario, stream: number, writes: StreamWrites): boolean {
  return (
    engine === "forecast" &&
    writes.spaces.every((space) => space.placement.even) &&
    !Array.isArray(streams[stream].currentBytes) &&
    changes.every((change) => change.kind === "settings" || !("stream" in change) || change.stream !== stream)
  );
}
