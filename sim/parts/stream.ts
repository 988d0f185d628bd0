import { ascending, bisectRight } from "d3-array";
import type { Clock } from "../engine/clock.js";
import type { Journal } from "../engine/journal.js";
import { ZERO } from "../engine/numbers.js";
import { randomSource } from "../engine/random.js";
import { ExactFeed } from "../exact/feed.js";
import { ForecastFeed } from "../forecast/feed.js";
import type { Feed } from "../log/feed.js";
import { type StepJournal, TrackRecorder } from "../log/track.js";
import type { Cluster, LogSettings, Scenario, Stream } from "../model/scenario.js";
import { remoteRules, removalRules } from "../rules/removal.js";
import type { RemovalRule } from "../rules/rule.js";
import type { Openings } from "../writers/openings.js";
import type { StreamWrites } from "../writers/stream-writes.js";
import type { Brokers } from "./brokers.js";
import { Observers } from "./observers/observers.js";
import type { Notes } from "./opening-notes.js";
import { type Partition, Replica, type RunningStream } from "./replica.js";
import { type StreamStory, setupOf } from "./setup.js";
import type { Slot } from "./slots.js";

/** What a part's streams share. */
export interface Surroundings {
  scenario: Scenario;
  clock: Clock;
  brokers: Brokers;
  steps: StepJournal;
  holdings: Journal;
}

/** The logs on one track. */
export interface Tracked {
  slot: Slot;
  track: TrackRecorder;
  replicas: Replica[];
  /** A log that a move can drop has a track to itself. */
  beforeDrop?(): void;
}

/** A stream's replicas within one part, while it runs. */
export class StreamState implements RunningStream {
  readonly index: number;
  readonly spec: Stream;
  readonly clock: Clock;
  readonly cluster: Cluster;
  readonly writes: StreamWrites;
  readonly openings: Openings;
  readonly notes: Notes;
  readonly feed: Feed;
  readonly lastEventMs: number;
  readonly horizonMs: number;
  readonly observers = new Observers<Replica>();
  /** Each of its slots, with its order among the part's. */
  readonly slots = new Map<Slot, { order: number; tracked: Tracked }>();
  readonly tracks = new Map<string | Slot, Tracked>();
  readonly partitions = new Map<number, Partition>();
  /** Those that are there now, and those that a move has dropped. */
  replicas: Replica[] = [];
  readonly dropped: Replica[] = [];

  settings: LogSettings;
  rules: RemovalRule[] = [];
  remoteRules: RemovalRule[] = [];
  settingsChangedMs = ZERO;
  opened = false;
  private readonly watchesReplicas: boolean;
  private readonly paceChangesMs: number[];

  constructor(
    readonly surroundings: Surroundings,
    private readonly story: StreamStory,
  ) {
    const { scenario, clock } = surroundings;
    ({ index: this.index, spec: this.spec } = story);
    ({ writes: this.writes, openings: this.openings, notes: this.notes } = setupOf(scenario, story));
    this.clock = clock;
    this.cluster = scenario.cluster;
    this.horizonMs = Math.max(scenario.horizonMs, scenario.durationMs);
    const within = (times: number[]) => times.filter((ms) => ms > this.writes.span.fromMs && ms < scenario.horizonMs);
    const writersMs = within([
      ...this.writes.flows.flatMap(({ writer }) => [
        writer.fromMs,
        writer.untilMs,
        ...writer.rate.map(({ atMs }) => atMs),
      ]),
      ...story.changes.flatMap((change) => (change.kind === "purge" ? [change.atMs, change.atMs + change.overMs] : [])),
    ]);
    const readersMs = this.spec.readers.flatMap(({ fromMs, outages }) => [
      fromMs,
      ...outages.flatMap((outage) => [outage.fromMs, outage.untilMs]),
    ]);
    this.lastEventMs = Math.max(...writersMs, ...within(readersMs));
    this.paceChangesMs = [...writersMs, ...within(this.writes.epochs.map(({ fromMs }) => fromMs))].sort(ascending);
    this.watchesReplicas = scenario.targets.some(
      (target) =>
        target.kind === "size" && target.scope === "partition" && (target.stream ?? this.index) === this.index,
    );
    this.settings = this.spec.settings;
    this.changeSettings(this.settings);
    this.feed =
      scenario.engine === "exact"
        ? new ExactFeed(this, this.openings.largest, scenario.seed)
        : new ForecastFeed(this, story.settings);
  }

  /** When, up to a time, a writer last started, stopped or stepped, a purge began or ended, or partitions were added. */
  paceChangedMs(byMs: number): number {
    const passed = bisectRight(this.paceChangesMs, byMs);
    return passed > 0 ? this.paceChangesMs[passed - 1] : Number.NEGATIVE_INFINITY;
  }

  addSlot(slot: Slot, order: number): void {
    const { brokers, steps } = this.surroundings;
    const [{ partition }] = slot.homes;
    const disks =
      this.watchesReplicas || slot.changing ? slot : slot.homes.map((home) => `${home.broker}.${home.disk}`).join();
    const tracked = this.tracks.get(disks) ?? { slot, track: new TrackRecorder(this.clock, steps), replicas: [] };
    this.tracks.set(disks, tracked);
    this.slots.set(slot, { order, tracked });
    if (this.story.compacted) brokers.cleaner(slot).logs++;
    if (!this.partitions.has(partition))
      this.partitions.set(partition, {
        replicas: [],
        wanted: [],
        leader: undefined,
        uploader: undefined,
        uploadsStalled: false,
        stuck: false,
        unstuckMs: Number.NEGATIVE_INFINITY,
      });
    if (slot.later) return;
    const replica = this.addReplica(slot);
    if (slot.firstCopies > 0) this.lead(replica, this.spec.placement[partition][0]);
  }

  /** With a `source`, it starts by copying that. */
  addReplica(slot: Slot, source?: Replica): Replica {
    const { scenario, brokers } = this.surroundings;
    const [{ broker, partition }] = slot.homes;
    const [place, family] = [this.slots.get(slot), this.partitions.get(partition)];
    if (!place || !family) throw new Error("A replica needs a slot of its part.");
    const { openings, spec } = this;
    const own = slot.ownBytes === undefined ? openings.largest[partition] : openings.sized(partition, slot.ownBytes);
    const replica = new Replica({
      stream: this,
      slot,
      order: place.order,
      family,
      partition,
      opening: source?.log.opening ?? own,
      track: place.tracked.track,
      following: source !== undefined,
      cleaner: this.story.compacted ? brokers.cleaner(slot) : undefined,
      random: () => randomSource(scenario.seed, spec.name, "jitter", partition, this.cluster.brokers[broker].id),
    });
    for (const list of [this.replicas, family.replicas, place.tracked.replicas]) list.push(replica);
    return replica;
  }

  dropReplica(replica: Replica): void {
    const others = (list: Replica[]) => list.filter((other) => other !== replica);
    const tracked = this.slots.get(replica.slot)?.tracked;
    if (this.opened && replica.log.written) tracked?.beforeDrop?.();
    replica.drop();
    this.dropped.push(replica);
    this.replicas = others(this.replicas);
    for (const holder of [replica.family, tracked]) if (holder) holder.replicas = others(holder.replicas);
  }

  /** Makes a replica the one that uploads for its partition, through a broker. */
  lead(replica: Replica, broker: number): void {
    replica.family.leader = replica;
    if (this.story.tiered) replica.family.uploader = this.surroundings.brokers.uploader(broker);
  }

  open(): void {
    this.feed.open();
    this.opened = true;
    for (const replica of this.replicas) replica.settingsChanged();
  }

  changeSettings(settings: LogSettings): void {
    this.settings = settings;
    this.rules = removalRules(settings);
    this.remoteRules = remoteRules(settings);
    this.settingsChangedMs = this.clock.now;
    if (this.opened) for (const replica of this.replicas) replica.settingsChanged();
  }
}
