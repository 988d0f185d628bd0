/** What each change does to a running part. */
import { group } from "d3-array";
import type { Home } from "../model/part.js";
import type { Change } from "../model/scenario.js";
import { Copy } from "../rules/copying.js";
import type { Brokers } from "./brokers.js";
import type { Partition, Replica } from "./replica.js";
import { homesIn, sameDisk } from "./slots.js";
import type { StreamState } from "./stream.js";

type StreamChange = Extract<Change, { stream: number }>;

export function changeBrokers({ cleaners }: Brokers, change: Exclude<Change, StreamChange>): void {
  for (const [broker, cleaner] of cleaners)
    if (change.kind === "cleaner-settings") cleaner.configure(change.cleaner);
    else if ((change.broker ?? broker) === broker) cleaner.setRunning(change.running);
}

export function changeStream(stream: StreamState, change: StreamChange): void {
  if (change.kind === "settings") return void stream.changeSettings(change.settings);
  if (change.kind === "placement") replace(stream, change);
  if (change.kind === "purge" && stream.opened) stream.feed.purge(change);
  const named = "partition" in change ? change.partition : undefined;
  for (const [number, partition] of stream.partitions) {
    if ((named ?? number) !== number) continue;
    if (change.kind === "uploads") partition.uploadsStalled = change.stalled;
    if (change.kind === "removal" && partition.stuck) partition.unstuckMs = stream.clock.now;
    if (change.kind === "removal") partition.stuck = change.stuck;
    for (const replica of partition.replicas) {
      changeReplica(replica, change);
      replica.review();
    }
  }
}

function changeReplica(replica: Replica, change: StreamChange): void {
  const { log } = replica;
  if (change.kind === "uncleanable") replica.uncleanable = change.uncleanable;
  if (replica.shunned) replica.cleaner?.leave(log);
  if (change.kind === "transaction")
    log.openTransaction = change.open
      ? Math.min(log.openTransaction, log.contents.endPosition())
      : Number.POSITIVE_INFINITY;
  if (change.kind === "delete-records" && replica.stream.opened && log.written) {
    const { position, afterMs } = log.contents.seek(change.beforeMs);
    // What is only remote has no position, and goes by its time.
    const remoteMs = Math.min(change.beforeMs, log.opening.remote?.arrivalMs(0) ?? Number.NEGATIVE_INFINITY);
    if (position > log.start) log.moveStart(position, afterMs, change.kind);
    else if (remoteMs > log.removedUpToMs) log.moveStart(log.start, remoteMs, change.kind);
  }
}

/** As in Kafka, a new placement takes the place of a move that is still under way. */
function replace(stream: StreamState, change: Extract<Change, { kind: "placement" }>): void {
  const { clock, opened, surroundings } = stream;
  const intakeOf = ({ broker }: Replica) => surroundings.brokers.intake(broker);
  const changing = [...stream.slots.keys()].filter((slot) => slot.changing);
  const slotsOf = group(changing, ({ homes }) => homes[0].partition);
  for (const [number, partition] of stream.partitions) {
    const wanted = homesIn(change, number);
    if (!slotsOf.has(number) || wanted.length === 0) continue;
    partition.wanted = wanted;
    for (const replica of partition.replicas) {
      replica.leaving = !wanted.some((home) => isAt(replica, home));
      if (replica.log.written) continue;
      if (replica.leaving) {
        intakeOf(replica).cancel(replica.log);
        stream.dropReplica(replica);
      } else if (change.throttle) intakeOf(replica).throttle(change.throttle.bytesPerSecond);
    }
    const followers = partition.replicas.filter(({ log }) => log.written).length - 1;
    const copies: [Replica, Copy][] = [];
    for (const slot of slotsOf.get(number) ?? []) {
      const [home] = slot.homes;
      if (!wanted.some((other) => sameDisk(home, other)) || partition.replicas.some((one) => isAt(one, home))) continue;
      const beside = partition.replicas.find(({ log, broker }) => log.written && broker === home.broker);
      const source = opened ? (beside ?? partition.leader) : undefined;
      const replica = stream.addReplica(slot, source);
      const joined = () => {
        if (beside) replica.resumedMs = clock.now;
        replica.settingsChanged();
        settle(stream, partition);
      };
      if (source) {
        const copy = new Copy(replica.log, source.log, joined);
        const sentPerSecond = !beside && change.throttle?.leaderBytesPerSecond;
        if (sentPerSecond) surroundings.brokers.outflow(source.broker).add(copy, followers, sentPerSecond);
        copies.push([replica, copy]);
      } else if (opened) {
        if (clock.now >= 0) replica.log.startAtZero = replica.log.start;
        replica.settingsChanged();
      }
    }
    for (const [replica, copy] of copies)
      if (change.throttle) intakeOf(replica).add(copy, change.throttle.bytesPerSecond);
      else copy.atOnce();
    settle(stream, partition);
  }
  if (opened) stream.feed.partitionsAdded();
}

const isAt = ({ slot }: Replica, home: Home) => sameDisk(slot.homes[0], home);

/** Once every new replica has caught up, the first leads and the old ones go. */
function settle(stream: StreamState, partition: Partition): void {
  const { replicas, wanted } = partition;
  const first = replicas.find((replica) => isAt(replica, wanted[0]));
  if (!first || replicas.some(({ log }) => !log.written)) return;
  for (const replica of replicas) replica.firstCopies = replica === first ? 1 : 0;
  stream.lead(first, wanted[0].broker);
  for (const replica of replicas) if (replica.leaving) stream.dropReplica(replica);
  first.review();
}
