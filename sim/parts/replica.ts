import { Alarm, Rank } from "../engine/clock.js";
import type { Random } from "../engine/random.js";
import { RemoteCensus } from "../forecast/remote-census.js";
import type { Feed } from "../log/feed.js";
import { Log, type LogSite, type Owner } from "../log/log.js";
import type { StreamView } from "../log/view.js";
import type { Home } from "../model/part.js";
import type { RemovalReason } from "../model/result.js";
import { holdersOf } from "../rules/acknowledgement.js";
import type { Cleaner, Served } from "../rules/cleaner.js";
import { applyRemovalRules, removalDueMs } from "../rules/removal.js";
import type { RemovalRule } from "../rules/rule.js";
import { RemoteCopy, type Tiered, type Uploader } from "../rules/tiering.js";
import type { Observers } from "./observers/observers.js";
import type { Slot } from "./slots.js";

/** What a replica needs of its stream. */
export interface RunningStream extends StreamView {
  readonly index: number;
  readonly feed: Feed;
  /** For the local disk, and for a tiered stream's remote copy. */
  readonly rules: RemovalRule[];
  readonly remoteRules: RemovalRule[];
  readonly settingsChangedMs: number;
  /** The last moment within the horizon at which a writer, a reader or a purge starts, stops or steps. */
  readonly lastEventMs: number;
  paceChangedMs(byMs: number): number;
  readonly horizonMs: number;
  readonly observers: Observers<Replica>;
}

/** A partition's replicas within one part. */
export interface Partition {
  replicas: Replica[];
  /** Where the last change of placement wants them. */
  wanted: Home[];
  /** Its first replica, if that is in this part. */
  leader: Replica | undefined;
  uploader: Uploader | undefined;
  uploadsStalled: boolean;
  stuck: boolean;
  unstuckMs: number;
}

export interface ReplicaSite extends LogSite {
  stream: RunningStream;
  slot: Slot;
  order: number;
  family: Partition;
  cleaner: Cleaner | undefined;
  random(): Random;
}

const NO_RULES: RemovalRule[] = [];

/** A log with the rules that act on it. */
export class Replica implements Owner, Served, Tiered {
  readonly log: Log;
  readonly stream: RunningStream;
  readonly slot: Slot;
  readonly family: Partition;
  readonly order: number;
  /** Absent if the stream is never compacted. */
  readonly cleaner: Cleaner | undefined;
  /** How many replicas it stands for, and how many of those are their partition's first. */
  readonly copies: number;
  firstCopies: number;
  remote: RemoteCopy | undefined = undefined;
  uncleanable = false;
  /** A move will drop it, or has. */
  leaving = false;
  dropped = false;
  /** When a hold-up last ended. What is older built up meanwhile. */
  resumedMs = Number.NEGATIVE_INFINITY;
  private readonly alarm: Alarm;
  private random: Random | undefined = undefined;

  constructor(private readonly site: ReplicaSite) {
    ({ stream: this.stream, slot: this.slot, family: this.family, order: this.order, cleaner: this.cleaner } = site);
    const { stream, slot } = site;
    this.copies = slot.homes.length;
    this.firstCopies = slot.firstCopies;
    this.alarm = new Alarm(stream.clock, Rank.check, () => (stream.settings.keyed ? this.review() : this.applyRules()));
    this.log = new Log(site, this, (log) => {
      const { contents, census } = stream.feed.attach(log);
      const { remote } = log.opening;
      return { contents, census: remote ? new RemoteCensus(log, census, remote.fromMs) : census };
    });
  }

  /** The first of those that it stands for. One that can move stands for itself alone. */
  get broker(): number {
    return this.slot.homes[0].broker;
  }

  get shunned(): boolean {
    return this.uncleanable || this.family.stuck || this.dropped || this.paused;
  }

  /** Kafka neither cuts nor compacts a log while it copies that to another directory of the same broker. */
  get paused(): boolean {
    const { slot, family, log } = this;
    if (!slot.changing) return false;
    const isBeside = (one: Replica) => one !== this && one.broker === this.broker;
    return family.replicas.some((one) => isBeside(one) && !(one.log.written && log.written));
  }

  /** No pass can get at what is dirty, whatever the settings. */
  get stalled(): boolean {
    return this.cleaner?.stopped === true || this.shunned || this.inTransaction;
  }

  /** How many things keep its rules from acting. Each may hold up a different rule. */
  get holdUps(): number {
    return [this.cleaner?.stopped, this.shunned, this.inTransaction, this.uploadsStalled].filter(Boolean).length;
  }

  /** A fault has ended since then, or a reader that its segments wait for has been away. */
  wasHeldUpSince(ms: number): boolean {
    for (const reader of holdersOf(this.log)) if (reader.wasAwaySince(ms)) return true;
    return this.resumedMs > ms;
  }

  get uploadsStalled(): boolean {
    return this.family.uploadsStalled;
  }

  get remoteRules(): RemovalRule[] {
    return this.family.stuck ? NO_RULES : this.stream.remoteRules;
  }

  get uploader(): Uploader | undefined {
    return this.family.leader === this ? this.family.uploader : undefined;
  }

  get leaderLog(): Log {
    return (this.family.leader ?? this).log;
  }

  /** Works out when each rule next has something to do here. Called after anything that could change that. */
  review(): void {
    const { stream, log } = this;
    if (!stream.opened) return;
    const { clock, cluster } = stream;
    this.remote?.review();
    const dueMs = this.removing ? removalDueMs(log, stream.rules) : Number.POSITIVE_INFINITY;
    const passDueMs = this.cleaner?.consider(this, dueMs <= clock.now) ?? Number.POSITIVE_INFINITY;
    if (stream.settings.keyed) this.alarm.noLaterThan(dueMs > clock.now ? Math.min(dueMs, passDueMs) : passDueMs);
    else
      this.alarm.noLaterThan(
        clock.nextTurn(clock.startMs + cluster.firstCheckMs, cluster.checkEveryMs, dueMs, Rank.check),
      );
  }

  applyRules(): void {
    if (this.removing) applyRemovalRules(this.log, this.stream.rules);
    this.review();
  }

  settingsChanged(): void {
    this.alarm.cancel();
    const { log } = this;
    const { tiering, remoteReadOnly } = this.stream.settings;
    const keepsRemote = tiering || (remoteReadOnly && (this.remote || log.oldest !== log.head));
    if (keepsRemote && log.written) {
      this.remote ??= new RemoteCopy(this);
      this.remote.settingsChanged();
    } else if (this.remote) {
      this.remote.abandon();
      this.remote = undefined;
    }
    log.settingsChanged();
    this.review();
  }

  uploaded(): void {
    this.review();
    if (this.uploader) for (const other of this.family.replicas) if (other !== this) other.remote?.takeTurn();
  }

  drop(): void {
    this.dropped = true;
    this.cleaner?.leave(this.log);
    this.remote?.stop();
    this.remote = undefined;
    this.log.drop();
    this.review();
  }

  beforeRemoval(): void {
    if (this.log.written) for (const observer of this.stream.observers.before) observer.beforeRemoval?.(this);
  }

  afterRemoval(fromStart: boolean): void {
    if (this.log.written) for (const observer of this.stream.observers.after) observer.afterRemoval?.(this, fromStart);
  }

  released(reason: RemovalReason, bytes: number): void {
    if (this.stream.clock.now >= 0)
      for (const observer of this.stream.observers.ofReleases) observer.released?.(reason, bytes * this.copies);
  }

  chance(): number {
    this.random ??= this.site.random();
    return this.random();
  }

  private get inTransaction(): boolean {
    return this.log.stablePosition < this.log.active.position;
  }

  private get removing(): boolean {
    return this.log.written && !this.log.pass && !this.family.stuck && !this.paused;
  }
}
