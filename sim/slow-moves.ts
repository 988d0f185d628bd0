/** The speed that moves are sure to reach, which can be well under their throttle. */
import { max, rollups, sum } from "d3-array";
import { withChanges } from "./model/edits.js";
import { type Change, type Layout, type Scenario, settingsAt } from "./model/scenario.js";
import { retainedMs } from "./rules/bounds.js";
import { largestCopy } from "./writers/opening.js";
import { steadyPace } from "./writers/pace.js";
import { isWriting, meanRatePerMs, ongoingRatePerMs } from "./writers/rate.js";
import { storedBytesPerRecord, tombstoneShare } from "./writers/record-bytes.js";

/** Replicas copy a little under their throttle, since they wait between fetches. See docs/accuracy.md. */
const THROTTLE_REACHED = 0.8;

type Move = Extract<Change, { kind: "placement" }>;

/** One new replica, roughly. */
interface Transfer {
  leader: number;
  to: number;
  bytes: number;
  writtenPerMs: number;
  /** Its share of what the leader sends to the followers that are in sync. */
  followedPerMs: number;
}

/** Moves that are slowed already stay as they are. Where none is slowed, it gives the same object. */
export function withSlowMoves(scenario: Scenario): Scenario {
  const transfers = transfersByStart(scenario);
  const speeds = new Map<string, number>();
  let slowed = false;
  const slow = withChanges(scenario, (change) => {
    if (change.kind !== "placement" || !change.throttle || change.throttle.reached) return change;
    const { bytesPerSecond: stated, assumed } = change.throttle;
    // An assumed throttle is tried far lower anyway.
    const perMs = ((assumed ? 1 : THROTTLE_REACHED) * stated) / 1000;
    const name = `${change.atMs} ${perMs}`;
    const speed = speeds.get(name) ?? fetchedPerMs(transfers.get(change.atMs) ?? [], perMs);
    speeds.set(name, speed);
    if (assumed && speed === perMs) return change;
    slowed = true;
    return { ...change, throttle: { bytesPerSecond: 1000 * speed, assumed, reached: true } };
  });
  return slowed ? slow : scenario;
}

/**
 * Kafka's throttle also limits what each leader sends, to new replicas and old. This is the speed into each broker
 * at which the moves take as long as the busiest leader needs.
 */
function fetchedPerMs(transfers: Transfer[], throttlePerMs: number): number {
  const sendingMs = (own: Transfer[]) =>
    sum(own, ({ bytes }) => bytes) /
    Math.max(0, throttlePerMs - sum(own, ({ writtenPerMs, followedPerMs }) => writtenPerMs + followedPerMs));
  const slowestMs = mostOf(transfers, "leader", sendingMs);
  const neededPerMs = mostOf(transfers, "to", (own) =>
    sum(own, ({ bytes, writtenPerMs }) => bytes / slowestMs + writtenPerMs),
  );
  return neededPerMs > 0 ? Math.min(throttlePerMs, neededPerMs) : throttlePerMs;
}

function mostOf(transfers: Transfer[], broker: "leader" | "to", figure: (own: Transfer[]) => number): number {
  return (
    max(
      rollups(transfers, figure, (one) => one[broker]),
      ([, value]) => value,
    ) ?? 0
  );
}

function transfersByStart(scenario: Scenario): Map<number, Transfer[]> {
  const layouts: Layout[] = [...scenario.streams];
  const byStart = new Map<number, Transfer[]>();
  for (const change of [...scenario.changes, ...scenario.laterChanges]) {
    if (change.kind !== "placement") continue;
    const together = byStart.get(change.atMs) ?? [];
    byStart.set(change.atMs, together);
    if (change.throttle) together.push(...transfersOf(scenario, layouts[change.stream], change));
    layouts[change.stream] = change;
  }
  return byStart;
}

function transfersOf(scenario: Scenario, { placement }: Layout, { stream, atMs, placement: wanted }: Move): Transfer[] {
  const { writers, weights = [], currentBytes = 0 } = scenario.streams[stream];
  const settings = settingsAt(scenario, stream, atMs);
  const allPerMs = ongoingRatePerMs(writers, atMs, (writer) => {
    const recordBytes = storedBytesPerRecord(writer, tombstoneShare(writer), scenario.cluster.formatOverhead);
    return Number(isWriting(writer, atMs)) * meanRatePerMs(writer, atMs) * recordBytes;
  });
  return placement.flatMap((holders, partition) => {
    const share = weights.length === placement.length ? weights[partition] / sum(weights) : 1 / placement.length;
    const writtenPerMs = share * allPerMs;
    const statedBytes = Array.isArray(currentBytes) ? largestCopy(currentBytes[partition] ?? 0) : share * currentBytes;
    const keptMs = Math.min(scenario.historyMs + atMs, retainedMs(settings, steadyPace(writtenPerMs), true));
    const bytes = Math.max(1, statedBytes, writtenPerMs * keptMs);
    const added = wanted[partition].filter((broker) => !holders.includes(broker));
    const followedPerMs = ((holders.length - 1) * writtenPerMs) / added.length;
    return added.map((to) => ({ leader: holders[0], to, bytes, writtenPerMs, followedPerMs }));
  });
}
