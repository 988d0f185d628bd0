import { min, sum } from "d3-array";
import type { Target } from "../../sim/model/scenario.js";
import { listText } from "../values/errors.js";
import { diskSizes } from "./brokers.js";
import { checkNamesDiffer, needsBrokers, streamIndex } from "./checks.js";
import type { Path } from "./paths.js";
import type { Reading } from "./reading.js";
import { lookUp, type Roster } from "./roster.js";
import type { ScenarioFields, TargetFields } from "./schema.js";

const KINDS = ["under", "replayAtLeast", "keepAllKeys", "eraseWithin"] as const;
const DISK_TARGET = "diskPerBroker";

export function readTargets(reading: Reading, fields: ScenarioFields, roster: Roster): Target[] {
  const { targets: stated = [] } = fields;
  checkNamesDiffer(reading, stated, ["targets"]);
  const targets = stated.flatMap((target, index) => readTarget(reading, fields, roster, target, index) ?? []);
  const limitBytes = min(diskSizes(roster.brokers));
  if (limitBytes === undefined) return targets;
  const name = targets.some((target) => target.name === DISK_TARGET) ? `cluster.${DISK_TARGET}` : DISK_TARGET;
  return [
    ...targets,
    {
      name,
      byMs: 0,
      untilMs: Number.POSITIVE_INFINITY,
      kind: "size",
      limitBytes,
      shareOfDisk: 1,
      scope: "broker",
      measure: "disk",
    },
  ];
}

function readTarget(
  reading: Reading,
  fields: ScenarioFields,
  roster: Roster,
  target: TargetFields,
  index: number,
): Target | undefined {
  const path = ["targets", index];
  const { name = `target-${index + 1}`, by = 0, under, replayAtLeast, eraseWithin } = target;
  const names = fields.streams.map((stream) => stream.name);
  const stream =
    target.stream !== undefined || target.scope === "stream"
      ? streamIndex(reading, names, target.stream, path)
      : undefined;
  // The run's length settles the usual one.
  const untilMs = target.until ?? (by > 0 ? Number.NaN : Number.POSITIVE_INFINITY);
  if (untilMs < by)
    reading.refuse([...path, "until"], "this is before the deadline; give a later time, or leave it out");
  const common = { name, byMs: by, untilMs, ...(stream !== undefined && { stream }) };
  if (by < 0) {
    reading.refuse([...path, "by"], "this deadline is before time zero; give a later one, or leave it out for always");
  }

  const kinds = KINDS.filter((kind) => (target[kind] ?? false) !== false || reading.isBroken([...path, kind]));
  if (kinds.length === 0) {
    return reading.refuse(
      path,
      "this target asks for nothing; give it under, replayAtLeast, keepAllKeys: true or eraseWithin",
    );
  }
  if (kinds.length > 1) {
    return reading.refuse(path, `a target asks for one thing; give ${listText(kinds, "and")} a target each`);
  }
  if (under) return { ...common, ...sizeTarget(reading, fields, roster, { ...target, under }, path) };
  for (const field of ["broker", "measure"] as const) {
    if (target[field] !== undefined && kinds[0] !== "under") {
      reading.refuse([...path, field], `${field} belongs to a size target, one with under; leave it out`);
    }
  }
  if (replayAtLeast !== undefined) return { ...common, kind: "replay", atLeastMs: replayAtLeast };
  return eraseWithin === undefined
    ? { ...common, kind: "keep-keys" }
    : { ...common, kind: "erase", withinMs: eraseWithin };
}

function sizeTarget(
  reading: Reading,
  fields: ScenarioFields,
  roster: Roster,
  target: TargetFields & Required<Pick<TargetFields, "under">>,
  path: Path,
) {
  const { under, broker, stream, measure = "disk" } = target;
  const isShare = under.unit === "share";
  const usualScope = broker !== undefined ? "broker" : stream !== undefined ? "stream" : isShare ? "broker" : "cluster";
  const eachDisk = target.scope === "disk";
  const scope = target.scope === "disk" ? "broker" : (target.scope ?? usualScope);
  const index = broker === undefined ? undefined : lookUp(reading, [...path, "broker"], () => roster.indexOf(broker));
  const disk =
    scope === "broker"
      ? min(diskSizes(index === undefined ? roster.brokers : [roster.brokers[index]]))
      : (fields.cluster?.diskPerBroker ?? min(roster.brokers, (each) => sum(diskSizes([each])) || undefined));
  if (scope === "broker" && !isShare)
    needsBrokers(reading, fields, [...path, broker === undefined ? "scope" : "broker"]);
  if (scope !== "broker" && broker !== undefined) {
    reading.refuse([...path, "broker"], `the scope is ${scope}; to measure one broker, write scope: broker`);
  }
  if (scope === "cluster" && stream !== undefined) {
    reading.refuse(
      [...path, "scope"],
      "the cluster scope covers every stream; leave out stream, or write scope: stream",
    );
  }
  if (isShare && disk === undefined && !reading.isBroken(["cluster", "diskPerBroker"])) {
    reading.refuse(
      [...path, "under"],
      "a share is of cluster.diskPerBroker, which is not given; state it, import with --disk, or write a size such as 2TB",
    );
  }
  if (isShare && target.scope === undefined && scope !== "broker" && roster.brokers.length > 1) {
    reading.warn(
      "share-of-one-disk",
      [...path, "under"],
      `this holds the whole ${scope} to a share of one broker's disk; for each broker, write scope: broker.`,
    );
  }
  return {
    kind: "size" as const,
    limitBytes: Math.round(under.value * (isShare ? (disk ?? 0) : 1)),
    ...(isShare && scope === "broker" && { shareOfDisk: under.value }),
    ...(eachDisk && !isShare && { eachDisk }),
    scope,
    measure,
    ...(index !== undefined && { broker: index }),
  };
}
