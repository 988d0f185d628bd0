/** The changes that add, move or drop replicas. Each comes out as the whole new layout of the streams that it touches. */

import { max } from "d3-array";
import type { Change, Scenario, Speed } from "../../sim/model/scenario.js";
import { InputError, quoted, reworded, suggestion } from "../values/errors.js";
import { typedRate } from "../values/units.js";
import { noSuchPartitionText } from "./checks.js";
import { drained } from "./drain.js";
import { valueAt } from "./paths.js";
import { type Dealer, LISTED_TWICE, type Seating } from "./placement.js";
import { doubtRange } from "./ranges.js";
import type { Reading } from "./reading.js";
import { REASSIGNMENT_FILE } from "./reassignment-file.js";
import { lookUp } from "./roster.js";
import type { ChangeFields } from "./schema.js";
import type { Move } from "./timeline.js";

export const USUAL_THROTTLE_BYTES_PER_SECOND = 50e6;

type Estate = Pick<Scenario, "cluster" | "streams" | "historyMs">;

export function resolveMoves(reading: Reading, opening: Dealer, estate: Estate, steps: (Change | Move)[]): Change[] {
  const dealer = opening.copy();
  const drains = steps.filter((step): step is Move => step.kind === "move" && step.change.drain !== undefined);
  const changes: Change[] = [];
  for (const step of steps) {
    if (step.kind !== "move") {
      changes.push(step);
      continue;
    }
    const { change, path, stream } = step;
    let wanted: Map<number, Seating> | undefined;
    if (stream !== undefined) wanted = new Map([[stream, restated(reading, dealer, stream, step)]]);
    else if (change.drain === undefined) {
      wanted = lookUp(reading, [...path, "reassign"], () => reassigned(reading, dealer, estate, change));
    } else {
      reading.stopIfRefused();
      // Brokers that are drained at one moment take nothing from each other.
      const [broker] = [step, ...drains.filter((other) => other.change.at === change.at)].map((drain) =>
        lookUp(reading, [...drain.path, "drain"], () => retire(dealer, drain.change)),
      );
      if (broker === undefined) continue;
      wanted = lookUp(reading, [...path, "drain"], () => drained(dealer, { ...estate, changes }, broker, change.at));
      if (wanted?.size === 0) reading.warn("ignored-setting", [...path, "drain"], "the broker holds nothing by then.");
    }
    if (wanted) for (const replacement of replacements(reading, dealer, wanted, step)) changes.push(replacement);
  }
  return changes;
}

function retire(dealer: Dealer, { at, drain = 0 }: ChangeFields): number {
  const { broker } = dealer.roster.seat({ id: drain }, at);
  dealer.drained.add(broker);
  return broker;
}

function restated(reading: Reading, dealer: Dealer, stream: number, { change, path }: Move): Seating {
  const before = dealer.seatings[stream];
  const now = { partitions: before.length, replicas: max(before, (seats) => seats.length) ?? 1 };
  for (const field of change.placement ? (["partitions"] as const) : (["partitions", "replicas"] as const)) {
    if (!((change[field] ?? Number.NaN) < now[field])) continue;
    const wayOut = field === "replicas" ? ", or a placement to say which go" : "";
    reading.refuse(
      [...path, field],
      `${field} can only be added, and there are ${now[field]} by then; give the new total${wayOut}`,
    );
  }
  return dealer.wanted(before, { partitions: now.partitions, ...change }, change.at, path);
}

function reassigned(reading: Reading, dealer: Dealer, { streams }: Estate, change: ChangeFields): Map<number, Seating> {
  const { at, reassign: file = "" } = change;
  const indexes = new Map(streams.map((stream, index) => [stream.name, index]));
  const wanted = new Map<number, Seating>();
  for (const { topic, partition, replicas } of reading.file(file, REASSIGNMENT_FILE)) {
    const stream = indexes.get(topic);
    const take = () => {
      if (stream === undefined) {
        throw new InputError(`the scenario has no such stream; add it, or ${suggestion(topic, [...indexes.keys()])}`);
      }
      const before = dealer.seatings[stream];
      const seating = wanted.get(stream) ?? [...before];
      if (partition >= before.length) throw new InputError(noSuchPartitionText(partition, before.length));
      if (seating[partition] !== before[partition]) throw new InputError("it is listed twice; keep one");
      if (new Set(replicas.map(({ id }) => id)).size < replicas.length) throw new InputError(LISTED_TWICE);
      seating[partition] = replicas.map((replica) => dealer.roster.seat(replica, at));
      wanted.set(stream, seating);
    };
    reworded(take, ({ message }) => ({ file, message: `partition ${partition} of ${quoted(topic)}: ${message}` }));
  }
  return wanted;
}

function replacements(reading: Reading, dealer: Dealer, wanted: Map<number, Seating>, move: Move): Change[] {
  const { change, path } = move;
  const before = [...dealer.seatings];
  dealer.settle(wanted);
  const arrivals = [...wanted.keys()].flatMap((stream) =>
    before[stream].flatMap(
      (old, partition) => dealer.seatings[stream][partition]?.filter((seat) => !old.includes(seat)) ?? [],
    ),
  );
  for (const { broker } of arrivals.filter((seat) => dealer.drained.has(seat.broker))) {
    const { id } = dealer.roster.brokers[broker];
    reading.warn("drained-broker", path, `this puts replicas on broker ${id}, which has been drained.`);
  }
  const throttle = arrivals.length > 0 ? throttleOf(reading, move) : undefined;
  if (throttle) doubtRange(reading, [...path, "at"]);
  return [...wanted.keys()].map((stream) => {
    const layout = dealer.layout(stream);
    const added = change.placement ? undefined : layout.placement[before[stream].length];
    const hasChoice =
      added && dealer.roster.brokers.some((_, other) => dealer.isOpen(other, change.at) && !added.includes(other));
    const anywhere = hasChoice && valueAt(reading.draft.data, ["cluster", "brokers"]) !== undefined;
    return {
      atMs: change.at,
      kind: "placement",
      stream,
      ...layout,
      ...(throttle && { throttle }),
      ...(anywhere && { anywhere }),
    };
  });
}

/** Replicas that are only counted up, with no throttle, are whole copies at once. */
function throttleOf(reading: Reading, { change, path, stream }: Move): Speed | undefined {
  const { throttle, placement } = change;
  if (throttle !== undefined)
    return Number.isFinite(throttle) ? { bytesPerSecond: throttle, assumed: false } : undefined;
  if (stream !== undefined && !placement) return undefined;
  const usual = typedRate(USUAL_THROTTLE_BYTES_PER_SECOND, "bytes");
  reading.assume([...path, "throttle"], `Moved replicas are copied at ${usual} into each broker (throttle).`, {
    guess: { fields: ["throttle"], isDefault: true },
  });
  return { bytesPerSecond: USUAL_THROTTLE_BYTES_PER_SECOND, assumed: true };
}
