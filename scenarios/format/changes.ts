import type { Knob, Knobs } from "../platforms/platform.js";
import { isRealSetting } from "../platforms/settings.js";
import { compacts, logSettings, readConfig } from "./config.js";
import { listText, quoted, suggestion } from "./errors.js";
import type { Path } from "./paths.js";
import { doubtRange } from "./ranges.js";
import type { Reading } from "./reading.js";
import type { ChangeFields } from "./schema.js";
import { checkReplicas } from "./streams.js";
import { type Opening, Timeline } from "./timeline.js";

const ACTIONS = [
  "config",
  "cleanerSpeed",
  "cleaner",
  "purge",
  "deleteRecordsBefore",
  "replicas",
  "partitions",
  "transaction",
  "uploads",
] as const;
const FIXED_FOR_A_RUN: Knob[] = ["firstCheckMs", "checkEveryMs", "uploadEveryMs", "producerExpiryMs"];

/** The index of the stream that a change or a target names. With no name, the only stream. */
export function streamIndex(
  reading: Reading,
  names: string[],
  name: string | undefined,
  path: Path,
): number | undefined {
  const index = name === undefined && names.length === 1 ? 0 : names.indexOf(name ?? "\0");
  if (index >= 0) return index;
  if (names.length === 0 || names.includes("")) return undefined;
  const problem =
    name === undefined ? "stream is required, as there are several" : `there is no stream ${quoted(name)}`;
  return reading.refuse([...path, "stream"], `${problem}; ${suggestion(name ?? "", names)}`);
}

export function readChanges(reading: Reading, opening: Opening, changes: ChangeFields[], listPath: Path): Timeline {
  const timeline = new Timeline(reading, opening);
  const inOrder = [...changes.entries()].sort(([, a], [, b]) => (a.at || 0) - (b.at || 0));
  for (const [index, change] of inOrder) readChange(reading, timeline, change, [...listPath, index]);
  return timeline;
}

function readChange(reading: Reading, timeline: Timeline, change: ChangeFields, path: Path): void {
  checkFieldsAgree(reading, change, path);
  const { at: atMs, config, cleanerSpeed, cleaner, purge, deleteRecordsBefore, transaction, uploads } = change;
  const { platform, streams } = timeline.opening;
  const names = streams.map(({ fields }) => fields.name);
  const stream = () => streamIndex(reading, names, change.stream, path);
  const withStream = (act: (stream: number) => void) => {
    const index = stream();
    if (index !== undefined) act(index);
  };
  const inPartition = (index: number) => {
    const partitions = timeline.now(index).placement.length;
    if (change.partition === undefined) return { atMs, stream: index };
    if (partitions > 0 && change.partition >= partitions) {
      reading.refuse(
        [...path, "partition"],
        `${names[index]} has no partition ${change.partition} at that time; they run from 0 to ${partitions - 1}`,
      );
    }
    return { atMs, stream: index, partition: change.partition };
  };

  if (config) {
    const isFor =
      (level: "stream" | "broker") =>
      ([name]: [string, unknown]) =>
        isRealSetting(platform, level, name);
    const forBrokers =
      change.stream === undefined &&
      !config.some((entry) => isFor("stream")(entry) && !isFor("broker")(entry)) &&
      config.some(isFor("broker"));
    configure(reading, timeline, change, path, forBrokers ? "brokers" : stream());
  }
  if (cleanerSpeed !== undefined) timeline.setCleanerSpeed(atMs, cleanerSpeed);
  if (cleaner && change.stream === undefined && change.partition === undefined) {
    const broker =
      change.broker === undefined ? {} : { broker: timeline.dealer.indexOf(change.broker, [...path, "broker"]) };
    timeline.changes.push({ atMs, kind: "cleaner", running: cleaner === "running", ...broker });
  } else if (cleaner) {
    withStream((index) =>
      timeline.changes.push({ kind: "uncleanable", ...inPartition(index), uncleanable: cleaner === "stopped" }),
    );
  }
  if (change.replicas !== undefined || change.partitions !== undefined)
    withStream((index) => grow(reading, timeline, index, change, path));
  if (purge !== undefined) {
    withStream((index) =>
      timeline.changes.push({
        atMs,
        kind: "purge",
        stream: index,
        share: purge,
        overMs: Math.max(1, change.over ?? 0),
      }),
    );
  }
  if (deleteRecordsBefore !== undefined) {
    withStream((index) => {
      if (timeline.now(index).knobs.policy === "compact") {
        reading.refuse(
          [...path, "deleteRecordsBefore"],
          "the broker refuses to delete records under plain compaction; change the policy to compact,delete first",
        );
      }
      timeline.changes.push({ kind: "delete-records", ...inPartition(index), beforeMs: deleteRecordsBefore });
    });
  }
  if (transaction)
    withStream((index) =>
      timeline.changes.push({ kind: "transaction", ...inPartition(index), open: transaction === "open" }),
    );
  if (uploads) {
    withStream((index) => {
      if (!timeline.now(index).knobs.tiered)
        reading.warn(
          "ignored-setting",
          [...path, "uploads"],
          `${names[index]} has no tiered storage at that time (remote.storage.enable).`,
        );
      timeline.changes.push({ atMs, kind: "uploads", stream: index, stalled: uploads === "stalled" });
    });
  }
}

function checkFieldsAgree(reading: Reading, change: ChangeFields, path: Path): void {
  const has = (field: keyof ChangeFields) => change[field] !== undefined || reading.isBroken([...path, field]);
  const needs = (field: keyof ChangeFields, allowed: boolean, message: string) => {
    if (change[field] !== undefined && !allowed) reading.refuse([...path, field], message);
  };
  if (!ACTIONS.some(has)) reading.refuse(path, `this change does nothing; give it ${listText(ACTIONS)}`);
  needs("over", has("purge"), "over says how long a purge takes; add purge, or leave it out");
  const onPartition = (field: string) => /^(cleaner|deleteRecordsBefore|transaction)$/.test(field);
  const actions = ACTIONS.filter(has);
  needs(
    "partition",
    actions.every(onPartition),
    "only cleaner, deleteRecordsBefore and transaction can be for one partition; leave it out",
  );
  needs(
    "broker",
    actions.every((field) => field === "cleaner") && !has("stream") && !has("partition"),
    "only cleaner can be for one broker, and then for all of its streams; leave it out",
  );
  needs(
    "stream",
    actions.join() !== "cleanerSpeed",
    "cleanerSpeed is that of the brokers, for every stream; leave stream out",
  );
}

function configure(
  reading: Reading,
  timeline: Timeline,
  { at, config }: ChangeFields,
  path: Path,
  subject?: number | "brokers",
): void {
  const configPath = [...path, "config"];
  const stated = readConfig(
    reading,
    timeline.opening.platform,
    subject === "brokers" ? "broker" : "stream",
    config,
    configPath,
  );
  if (subject === "brokers") {
    for (const [{ knob }, source] of stated) {
      if (FIXED_FOR_A_RUN.includes(knob))
        reading.refuse(source.path, "this cannot change during a run; state it in cluster.config");
    }
    timeline.configureBrokers(at, stated, configPath);
    doubtRange(reading, [...path, "at"]);
  } else if (subject !== undefined) {
    const before = timeline.now(subject).knobs;
    timeline.configureStream(at, subject, stated, configPath);
    if (!onlyRemovesMore(before, timeline.now(subject).knobs)) doubtRange(reading, [...path, "at"]);
  }
}

/** Only then is a later change sure to leave more bytes. */
function onlyRemovesMore(before: Knobs, after: Knobs): boolean {
  const [was, is] = [before, after].map((knobs) => logSettings(knobs, true));
  return is.ageBoundMs <= was.ageBoundMs && is.byteCeiling <= was.byteCeiling && compacts(after) >= compacts(before);
}

function grow(reading: Reading, timeline: Timeline, stream: number, change: ChangeFields, path: Path): void {
  const { placement } = timeline.now(stream);
  const now = { partitions: placement.length, replicas: placement[0]?.length ?? 1 };
  const { partitions = now.partitions, replicas = now.replicas } = change;
  for (const [field, wanted] of [
    ["partitions", partitions],
    ["replicas", replicas],
  ] as const) {
    if (wanted < now[field])
      reading.refuse(
        [...path, field],
        `${field} can only be added, and there are ${now[field]} at that time; give the new total`,
      );
  }
  if (change.replicas !== undefined) checkReplicas(reading, timeline.opening.platform, replicas, path);
  timeline.grow(change.at, stream, partitions, replicas, path);
}
