/** Which replicas need simulating. Those that must go through the same states are simulated once, and counted often. */
import { ascending, groups, range, sum } from "d3-array";
import type { Home } from "../model/part.js";
import type { Layout, Scenario } from "../model/scenario.js";
import { type StreamStory, setupOf } from "./setup.js";

/** A place for one simulated log. */
export interface Slot {
  stream: number;
  /** The replicas that it stands for. It runs as the first. */
  homes: Home[];
  /** How many of them are their partition's first at the start. */
  firstCopies: number;
  /** Its size at time zero, where that is stated apart from its partition's other replicas'. */
  ownBytes?: number;
  /** Its partition's replicas change, so it stands for itself alone. One that is `later` is empty at the start. */
  changing?: boolean;
  later?: boolean;
  unplacedBy?: number;
}

export function homesIn({ placement, disks }: Layout, partition: number): Home[] {
  return (placement[partition] ?? []).map((broker, rank) => ({
    broker,
    disk: disks?.[partition][rank] ?? 0,
    partition,
  }));
}

export const sameDisk = (a: Home, b: Home) => a.broker === b.broker && a.disk === b.disk;

/** A broker's compacted ones come together, by stream name and then partition. */
export function slotsOf(scenario: Scenario, stories: StreamStory[]): Slot[] {
  const slots: Slot[] = [];
  const compacted = scenario.cluster.brokers.map((): [Slot, kind: string][] => []);
  for (const story of stories.toSorted((a, b) => ascending(a.spec.name, b.spec.name))) {
    const alike = partitionsAlike(scenario, story);
    const jittered = story.settings.some(({ segmentJitterMs }) => segmentJitterMs > 0);
    const kindOf = ({ homes: [{ broker, disk, partition }], ownBytes, changing }: Slot) =>
      changing || jittered ? `${partition}@${broker}.${disk}` : `${alike || partition},${ownBytes}`;
    const own = replicasOf(scenario, story);
    // Only a cleaner makes a replica depend on its neighbours, so any other is the same on any broker.
    if (!story.compacted) for (const [, same] of groups(own, kindOf)) slots.push(merged(same));
    else
      for (const slot of own)
        compacted[slot.homes[0].broker].push([slot, `${story.index},${slot.homes[0].disk},${kindOf(slot)}`]);
  }
  const singled = new Set(scenario.changes.map((change) => (change.kind === "cleaner" ? change.broker : undefined)));
  const alikeBrokers = groups(range(compacted.length), (broker) =>
    singled.has(broker) ? broker : compacted[broker].map(([, kind]) => kind).join(";"),
  );
  const cleaned = alikeBrokers.flatMap(([, brokers]) =>
    compacted[brokers[0]].map((_, order) => merged(brokers.map((broker) => compacted[broker][order][0]))),
  );
  return [...cleaned, ...slots];
}

function merged(same: Slot[]): Slot {
  if (same.length === 1) return same[0];
  return { ...same[0], homes: same.map(({ homes }) => homes[0]), firstCopies: sum(same, (one) => one.firstCopies) };
}

/** Every replica that a stream ever has. */
function replicasOf({ engine }: Scenario, { index: stream, spec, changes }: StreamStory): Slot[] {
  const later = changes.filter((change) => change.kind === "placement");
  const slots: Slot[] = [];
  for (const partition of (later.at(-1) ?? spec).placement.keys()) {
    // The exact engine's replicas share their records, so there the largest stands for all.
    const sizes = engine === "forecast" && Array.isArray(spec.currentBytes) ? spec.currentBytes[partition] : undefined;
    const first = homesIn(spec, partition);
    const own = first.map(
      (home, rank): Slot => ({
        stream,
        homes: [home],
        firstCopies: rank === 0 ? 1 : 0,
        ownBytes: Array.isArray(sizes) ? sizes[rank] : undefined,
      }),
    );
    let changing = false;
    for (const [step, change] of later.entries()) {
      const homes = homesIn(change, partition);
      const unplacedBy = change.anywhere && own.length === 0 ? step : undefined;
      changing ||= homes.length !== first.length || homes.some((home, rank) => !sameDisk(home, first[rank]));
      for (const home of homes.filter((home) => !own.some(({ homes }) => sameDisk(homes[0], home))))
        own.push({ stream, homes: [home], firstCopies: 0, later: true, unplacedBy });
    }
    for (const slot of own) slots.push(changing ? { ...slot, changing } : slot);
  }
  return slots;
}

function partitionsAlike(scenario: Scenario, story: StreamStory): boolean {
  const { spec, changes } = story;
  return (
    scenario.engine === "forecast" &&
    !spec.weights &&
    !Array.isArray(spec.currentBytes) &&
    !story.tiered &&
    changes.every(({ kind }) => kind === "settings") &&
    setupOf(scenario, story).writes.spaces.every((space) => space.placement.even)
  );
}
