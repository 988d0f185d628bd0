/** The brokers and their disks. */
import { max, range, sum } from "d3-array";
import type { Broker, Disk } from "../../sim/model/scenario.js";
import { bytesText } from "../../sim/model/words.js";
import { quoted } from "../values/errors.js";
import { checkOneEach, needsBrokers } from "./checks.js";
import type { Path } from "./paths.js";
import type { Reading } from "./reading.js";
import type { BrokerFields, ScenarioFields } from "./schema.js";
import { MOST_BROKERS } from "./stream-schema.js";

const PATH = ["cluster", "brokers"];
/** Sizes that are typed to a few digits need not add up to the byte. */
const ROUNDING = 0.005;

export function readBrokers(reading: Reading, fields: ScenarioFields): Broker[] {
  const { brokers, otherBytes = 0, diskPerBroker } = fields.cluster ?? {};
  const listed = typeof brokers === "number" ? range(brokers || 1) : (brokers ?? impliedIds(fields));
  const stated = listed.map((broker): BrokerFields => (typeof broker === "number" ? { id: broker } : broker));
  if (stated.length === 0 || stated.length > MOST_BROKERS) {
    reading.refuse(PATH, `this lists ${stated.length} brokers; list from 1 to ${MOST_BROKERS} ids, or give a count`);
    reading.markBroken(PATH);
  } else if (new Set(stated.map(({ id }) => id)).size < stated.length) {
    reading.refuse(PATH, "an id is listed twice; give each broker once");
  }
  if (diskPerBroker !== undefined) needsBrokers(reading, fields, ["cluster", "diskPerBroker"]);
  if (otherBytes !== 0) needsBrokers(reading, fields, ["cluster", "otherBytes"]);
  if (Array.isArray(otherBytes) && brokers !== undefined && !reading.isBroken(PATH)) {
    checkOneEach(reading, otherBytes, stated.length, "broker", ["cluster", "otherBytes"]);
  }

  const read = stated.map((broker, index): Broker => {
    const { id, rack, from } = broker;
    const path = [...PATH, index];
    if (Array.isArray(otherBytes) && broker.otherBytes !== undefined) {
      reading.refuse([...path, "otherBytes"], "cluster.otherBytes lists this broker's too; keep one of them");
    }
    const disks = Array.isArray(otherBytes)
      ? readDisks(reading, { ...broker, otherBytes: otherBytes[index] }, diskPerBroker, 0, path)
      : readDisks(reading, broker, diskPerBroker, otherBytes, path);
    return {
      id,
      ...(rack !== undefined && { rack }),
      ...(from !== undefined && { fromMs: from }),
      otherBytes: sum(disks, (disk) => disk.otherBytes),
      disks,
    };
  });
  if (diskSizes(read).length > 0) checkAllSized(reading, read);
  return read;
}

/** The brokers that placements name, and as many more as the largest replica count needs. */
function impliedIds({ streams, changes = [], alternatives = [] }: ScenarioFields): number[] {
  const counted = [...streams, ...changes, ...alternatives.flatMap((alternative) => alternative.changes)];
  const needed = max(counted, ({ replicas }) => replicas) ?? 1;
  const ids = new Set(counted.flatMap(({ placement = [] }) => placement.flat().map(({ id }) => id)));
  for (let id = 0; ids.size < needed; id++) ids.add(id);
  return [...ids].sort((a, b) => a - b);
}

function readDisks(
  reading: Reading,
  broker: BrokerFields,
  usualSize: number | undefined,
  usualOther: number,
  path: Path,
): Disk[] {
  const { disks, disk: size = usualSize, otherBytes = usualOther } = broker;
  if (!disks?.length) return [{ sizeBytes: size, otherBytes }];
  const dirs = disks.map(({ dir }) => dir);
  if (new Set(dirs).size < dirs.length) {
    reading.refuse([...path, "disks"], "a directory is listed twice; give each once");
  }
  const [sizes, others] = [disks.map((disk) => disk.size), disks.map((disk) => disk.otherBytes)];
  const checkTotal = (field: "disk" | "otherBytes", parts: (number | undefined)[]) => {
    const total = broker[field] ?? Number.NaN;
    const excess = sum(parts) - total;
    if ((parts.includes(undefined) ? excess : Math.abs(excess)) > ROUNDING * total) {
      const stated = `this is ${bytesText(total)}, and its directories state ${bytesText(sum(parts))} in all`;
      reading.refuse([...path, field], `${stated}; make them agree, or leave ${field} out`);
    }
  };
  checkTotal("disk", sizes);
  checkTotal("otherBytes", others);
  const [sizeEach, otherEach] = [evenRest(size ?? Number.NaN, sizes), evenRest(otherBytes, others)];
  if (size !== undefined && sizes.includes(undefined) && sizeEach < 1) {
    reading.refuse(
      [...path, "disks", sizes.indexOf(undefined)],
      `the other directories take all of the broker's ${bytesText(size)}; give this one a size`,
    );
  }
  return disks.map((disk) => ({
    dir: disk.dir,
    sizeBytes: disk.size ?? (size === undefined ? undefined : sizeEach),
    otherBytes: disk.otherBytes ?? otherEach,
  }));
}

/** What each part that is not stated gets of a total. */
function evenRest(total: number, parts: (number | undefined)[]): number {
  return Math.floor(Math.max(0, total - sum(parts)) / parts.filter((part) => part === undefined).length);
}

/** A disk with no size would never be seen to fill. */
function checkAllSized(reading: Reading, brokers: Broker[]): void {
  if (reading.isBroken(["cluster", "diskPerBroker"])) return;
  for (const [index, { id, disks }] of brokers.entries()) {
    const unsized = disks.find(({ sizeBytes }) => sizeBytes === undefined);
    if (!unsized) continue;
    const [what, field] = unsized.dir ? [`${quoted(unsized.dir)} of broker ${id}`, "size"] : [`broker ${id}`, "disk"];
    reading.refuse(
      [...PATH, index],
      `${what} has no size, and other disks have; give it ${field}, or state cluster.diskPerBroker`,
    );
  }
}

export function diskSizes(brokers: Broker[]): number[] {
  return brokers.flatMap(({ disks }) => disks.flatMap(({ sizeBytes }) => sizeBytes ?? []));
}
