import { KNOBS, type Knobs } from "../platforms/knobs.js";
import type { Platform } from "../platforms/platform.js";
import { isRealSetting } from "../platforms/settings.js";
import { listText } from "../values/errors.js";
import { streamIndex } from "./checks.js";
import { compacts, logSettings } from "./config.js";
import type { Path } from "./paths.js";
import { doubtRange } from "./ranges.js";
import { readConfig } from "./read-config.js";
import type { Reading } from "./reading.js";
import { lookUp } from "./roster.js";
import { type ChangeFields, pathOfChange } from "./schema.js";
import { readStreamEvents } from "./stream-events.js";
import { type Opening, Timeline } from "./timeline.js";
import type { ConfigEntry } from "./values.js";

export const ACTIONS = [
  "config",
  "cleanerSpeed",
  "cleaner",
  "purge",
  "deleteRecordsBefore",
  "replicas",
  "partitions",
  "transaction",
  "uploads",
  "removal",
  "placement",
  "reassign",
  "drain",
] as const;
const MOVES = ["placement", "reassign", "drain"] as const;

export function readChanges(reading: Reading, opening: Opening, changes: ChangeFields[]): Timeline {
  const timeline = new Timeline(reading, opening);
  for (const change of changes.toSorted((a, b) => (a.at || 0) - (b.at || 0)))
    readChange(reading, timeline, change, pathOfChange(change));
  return timeline;
}

function readChange(reading: Reading, timeline: Timeline, change: ChangeFields, path: Path): void {
  checkFieldsAgree(reading, change, path);
  const { at: atMs, config, cleanerSpeed, cleaner } = change;
  const { platform, dealer } = timeline.opening;
  for (const field of [...MOVES, "replicas" as const]) {
    if (!platform.placesReplicas || change[field] === undefined) continue;
    reading.refuse(
      [...path, field],
      `${platform.title} alone decides where replicas are, so they cannot be moved or added; leave it out`,
    );
  }
  for (const [field, instead] of Object.entries(platform.lacksChanges ?? {})) {
    if (instead && change[field as keyof ChangeFields] !== undefined)
      reading.refuse([...path, field], `${platform.title} does not offer this: ${instead}`);
  }
  if ((change.reassign ?? change.drain) !== undefined) {
    timeline.move(change, path);
    return;
  }
  const names = timeline.opening.streams.map(({ fields }) => fields.name);
  const forBrokers = config && change.stream === undefined && isBrokerConfig(platform, names.length, config);
  const wholeCleaner = cleaner && change.stream === undefined && change.partition === undefined;
  if (forBrokers) configureBrokers(reading, timeline, change, path);
  if (cleanerSpeed !== undefined) timeline.setCleanerSpeed(atMs, cleanerSpeed);
  if (wholeCleaner) {
    const { broker: id } = change;
    const broker =
      id === undefined ? {} : { broker: lookUp(reading, [...path, "broker"], () => dealer.roster.indexOf(id)) };
    timeline.changes.push({ atMs, kind: "cleaner", running: cleaner === "running", ...broker });
  }

  const rest = {
    ...change,
    cleanerSpeed: undefined,
    config: forBrokers ? undefined : config,
    cleaner: wholeCleaner ? undefined : cleaner,
  };
  if (ACTIONS.every((action) => rest[action] === undefined)) return;
  const stream = streamIndex(reading, names, change.stream, path);
  if (rest.config) configureStream(reading, timeline, change, path, stream);
  if (stream !== undefined) readStreamEvents(reading, timeline, stream, rest, path);
}

/** For a config that names no stream. Unknown names are taken for a stream's only where there is just one. */
export function isBrokerConfig(platform: Platform, streams: number, config: ConfigEntry[]): boolean {
  const names = config.map(([name]) => name);
  const isBrokers = (name: string) => isRealSetting(platform, "broker", name) || name.startsWith("log.");
  if (names.some((name) => isRealSetting(platform, "stream", name) && !isBrokers(name))) return false;
  return streams > 1 || names.some(isBrokers);
}

function checkFieldsAgree(reading: Reading, change: ChangeFields, path: Path): void {
  const has = (field: keyof ChangeFields) => change[field] !== undefined || reading.isBroken([...path, field]);
  const needs = (field: keyof ChangeFields, allowed: boolean, message: string) => {
    if (change[field] !== undefined && !allowed) reading.refuse([...path, field], message);
  };
  if (!ACTIONS.some(has)) reading.refuse(path, `this change does nothing; give it ${listText(ACTIONS)}`);
  needs("over", has("purge"), "over says how long a purge takes; add purge, or leave it out");
  const onPartition = (field: string) => /^(cleaner|deleteRecordsBefore|transaction|uploads|removal)$/.test(field);
  const actions = ACTIONS.filter(has);
  needs(
    "partition",
    actions.every(onPartition),
    "only cleaner, deleteRecordsBefore, transaction, uploads and removal can be for one partition; leave it out",
  );
  needs(
    "throttle",
    MOVES.some(has) || has("replicas"),
    "throttle says how fast replicas are copied; add placement, reassign, drain or replicas, or leave it out",
  );
  for (const field of ["reassign", "drain"] as const) {
    needs(
      field,
      actions.length === 1 && !has("stream"),
      `${field} is about every stream, and takes only at and throttle; give the rest a change of its own`,
    );
  }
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

function configureBrokers(reading: Reading, timeline: Timeline, { at, config }: ChangeFields, path: Path): void {
  const stated = readConfig(reading, timeline.opening.platform, "broker", config, [...path, "config"]);
  for (const [{ knob }, source] of stated) {
    if (KNOBS[knob].fixedForARun) {
      reading.refuse(source.path, "this cannot change during a run; state it in cluster.config");
    }
  }
  timeline.configureBrokers(at, stated, [...path, "config"]);
  doubtRange(reading, [...path, "at"]);
}

function configureStream(
  reading: Reading,
  timeline: Timeline,
  change: ChangeFields,
  path: Path,
  stream?: number,
): void {
  const stated = readConfig(reading, timeline.opening.platform, "stream", change.config, [...path, "config"]);
  if (stream === undefined) return;
  const before = timeline.now(stream).knobs;
  timeline.configureStream(change.at, stream, stated, [...path, "config"]);
  if (!onlyRemovesMore(before, timeline.now(stream).knobs)) doubtRange(reading, [...path, "at"]);
}

/** Only then is a later change sure to leave more bytes. */
function onlyRemovesMore(before: Knobs, after: Knobs): boolean {
  const [was, is] = [before, after].map((knobs) => logSettings(knobs, [{}]));
  return is.ageBoundMs <= was.ageBoundMs && is.byteCeiling <= was.byteCeiling && compacts(after) >= compacts(before);
}
