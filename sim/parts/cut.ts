/** Cuts a scenario into parts that do not affect each other. */
import { groups, sort, sum } from "d3-array";
import type { Scenario } from "../model/scenario.js";
import { type StreamStory, storiesOf } from "./setup.js";
import { type Slot, slotsOf } from "./slots.js";

export interface Part {
  slots: Slot[];
  stories: StreamStory[];
  /** A track's bytes are broken down again once it passes its peak by this share, or this share of the run goes by. */
  peakStep: number;
  /** The same for two parts only if they give the same record. */
  name: string | undefined;
}

/** The largest come first, so that threads finish together. */
export function cut(scenario: Scenario): Part[] {
  const stories = storiesOf(scenario);
  const slots = slotsOf(scenario, stories);
  const ties = new Ties();
  const firstTies = slots.map((slot) => ties.join(tiesOf(scenario, stories[slot.stream], slot)));
  const replicas = sum(slots, ({ homes }) => homes.length);
  const peakStep = replicas > 5000 ? 0.25 : replicas > 250 ? 0.05 : 0.005;
  const nameOf = namer(scenario, peakStep);
  const parts = groups(slots, (_, slot) => ties.rootOf(firstTies[slot])).map(([, own]) => {
    const ownStories = sort(new Set(own.map(({ stream }) => stream))).map((stream) => stories[stream]);
    return { slots: own, stories: ownStories, peakStep, name: nameOf(own, ownStories) };
  });
  return sort(parts, (part) => -part.slots.length);
}

/** What a replica shares with others. */
function tiesOf(
  { engine }: Scenario,
  { index, spec, changes, compacted, tiered }: StreamStory,
  { homes: [{ broker, partition }], changing }: Slot,
): string[] {
  // The exact engine writes its appends down only when something falls, so all that is added up must run together.
  if (engine === "exact") return ["records"];
  const ties = compacted ? [`cleaner ${broker}`] : [];
  if (changing || tiered) ties.push(`partition ${index} ${partition}`);
  if (tiered) ties.push(`uploads ${changing ? broker : spec.placement[partition][0]}`);
  if (changing && changes.some((change) => "throttle" in change)) ties.push(`throttle ${broker}`);
  // A partition that shares nothing runs with its stream's others, which have the same writers to set up.
  return ties.length > 0 ? ties : [`stream ${index}`];
}

class Ties {
  private readonly parents = new Map<string, string>();

  /** Gives the first. */
  join([first, ...others]: string[]): string {
    for (const other of others)
      if (this.rootOf(other) !== this.rootOf(first)) this.parents.set(this.rootOf(other), this.rootOf(first));
    return first;
  }

  rootOf(tie: string): string {
    let root = tie;
    for (let parent = this.parents.get(root); parent; parent = this.parents.get(root)) root = parent;
    if (root !== tie) this.parents.set(tie, root);
    return root;
  }
}

/** A name leaves out what cannot bear on the part, so that a change elsewhere does not have it simulated again. */
function namer({ engine, cluster, changes, targets, horizonMs }: Scenario, peakStep: number) {
  const { cleaner, uploadSpeed, brokers, diskBytesPerBroker, utilisation, prices, ...common } = cluster;
  const watched = targets.map((target) =>
    target.kind === "size" ? [target.byMs, target.untilMs, target.scope, target.stream] : target,
  );
  const shared = JSON.stringify([common, watched, peakStep, horizonMs]);
  const cleaners = JSON.stringify([cleaner, changes.filter((change) => !("stream" in change))]);
  return (slots: Slot[], stories: StreamStory[]) => {
    if (engine === "exact") return undefined;
    const cleaned = stories.some(({ compacted }) => compacted) && cleaners;
    const uploaded = stories.some(({ tiered }) => tiered) && uploadSpeed.bytesPerSecond;
    const places = slots.map(
      ({ stream, homes }) =>
        `${stream}:${homes.map((home) => `${brokers[home.broker].id}.${home.broker}.${home.partition}`)}`,
    );
    return [shared, cleaned, uploaded, places, ...stories.map(({ name }) => name)].join("\n");
  };
}
