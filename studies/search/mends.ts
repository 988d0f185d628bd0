/** Faults that hold bytes up, and what an operator does by hand to end them. That comes before any history is given up. */
import { groups } from "d3-array";
import type { ChangeFields } from "../../scenarios/format/schema.js";
import type { Change, Scenario } from "../../sim/model/scenario.js";
import type { Mend } from "../results.js";

type Fault = Mend["fault"];

/** Each with the change that ends it, and how to say that: in a list, and as a step. */
const MENDS: Record<Fault, { fields: Partial<ChangeFields>; doing: string; step(on: string): string }> = {
  cleaner: {
    fields: { cleaner: "running" },
    doing: "restarting the cleaner",
    step: (on) => `start the stopped cleaner${on}, by restarting its broker once the cause is mended.`,
  },
  transaction: {
    fields: { transaction: "closed" },
    doing: "ending the open transaction",
    step: (on) => `end the open transaction${on}. If its producer is gone, kafka-transactions.sh finds and aborts it.`,
  },
  uploads: {
    fields: { uploads: "running" },
    doing: "resuming uploads",
    step: (on) => `get the stalled uploads${on} running again.`,
  },
  removal: {
    fields: { removal: "running" },
    doing: "freeing the stuck removal",
    step: (on) =>
      `find and mend what keeps old segments${on}, such as a timestamp in the future. All that is past its retention then goes.`,
  },
};

/** Which fault a change starts or ends. A restart also mends the logs that a cleaner has given up on. */
function faultOf(change: Change): { fault: Fault; starts: boolean; at?: number } | undefined {
  if (change.kind === "cleaner") return { fault: "cleaner", starts: !change.running, at: change.broker };
  if (change.kind === "uncleanable") return { fault: "cleaner", starts: change.uncleanable, at: change.partition };
  if (change.kind === "transaction") return { fault: "transaction", starts: change.open, at: change.partition };
  if (change.kind === "uploads") return { fault: "uploads", starts: change.stalled, at: change.partition };
  return change.kind === "removal" ? { fault: "removal", starts: change.stuck, at: change.partition } : undefined;
}

/** For the faults that are under way at a time: the brokers' own, and those of some streams. */
export function mendsOf({ changes, streams }: Scenario, atMs: number, among: (stream: number) => boolean): Mend[] {
  const events = changes.flatMap((change) => {
    const [event, stream] = [faultOf(change), "stream" in change ? change.stream : undefined];
    if (!event || change.atMs > atMs || (stream !== undefined && !among(stream))) return [];
    return { ...event, stream: stream === undefined ? undefined : streams[stream].name };
  });
  return groups(events, ({ fault, stream }) => `${fault} ${stream}`).flatMap(([, own]) => {
    const goesOn = own.some(
      ({ starts, at }, order) => starts && !own.slice(order).some((later) => !later.starts && (later.at ?? at) === at),
    );
    return goesOn ? { fault: own[0].fault, stream: own[0].stream } : [];
  });
}

export function mendingChange({ fault, stream }: Mend, atMs: number): ChangeFields {
  return { at: atMs, ...(stream && { stream }), ...MENDS[fault].fields };
}

export function isMendedBy({ fault }: Mend, change: ChangeFields): boolean {
  return change[fault] === MENDS[fault].fields[fault];
}

const onText = ({ stream }: Mend) => (stream ? ` on ${stream}` : "");

export const mendingText = (mend: Mend) => `${MENDS[mend.fault].doing}${onText(mend)}`;
export const mendingStep = (mend: Mend) => MENDS[mend.fault].step(onText(mend));
