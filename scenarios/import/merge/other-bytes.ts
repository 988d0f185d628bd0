/** What lies on each broker that the scenario's streams do not account for. */

import { group, max, sum } from "d3-array";
import { bytesText } from "../../../sim/model/words.js";
import { type Folder, filesOf } from "../facts.js";
import { type KnownBroker, matchingDir } from "./brokers.js";
import { type Disks, type Listing, replicaName } from "./disks.js";
import { assumed, type Findings, namesText, type Sourced } from "./findings.js";

/** A stream as the scenario will lay it out. */
interface Placed {
  placement: number[][];
  currentBytes: (number | number[])[];
  replicas: number;
}

/** What is left out may grow by this share between snapshots and still count as steady. */
const STEADY = 0.01;

function placedBytes({ placement, currentBytes }: Omit<Placed, "replicas">, partition: number, broker: number): number {
  const copies = currentBytes[partition] ?? 0;
  return Array.isArray(copies) ? copies[placement[partition].indexOf(broker)] : copies;
}

/** A stream with no placement is dealt evenly. */
function heldBytes(stream: Placed, broker: number, brokers: number): number {
  if (stream.placement.length === 0) return (sum(stream.currentBytes.flat()) * stream.replicas) / brokers;
  return sum(stream.placement, (holders, at) => (holders.includes(broker) ? placedBytes(stream, at, broker) : 0));
}

/** For each broker, on each of its directories or on the one disk. */
export function otherBytes(
  brokers: KnownBroker[],
  disks: Disks,
  streams: Map<string, Placed>,
  unmeasured: string[],
  findings: Findings,
): Sourced<number[][]> | undefined {
  const dirsOf = new Map(brokers.map(({ id, dirs }) => [id, dirs.value]));
  const others = new Map(brokers.map(({ id, dirs }) => [id, Array<number>(dirs.value.length || 1).fill(0)]));
  /** What is in no known directory is spread over them all. */
  const addOther = (broker: number, bytes: number, dir?: string) => {
    const [dirs, totals] = [dirsOf.get(broker) ?? [], others.get(broker) ?? []];
    const known = dirs.indexOf(matchingDir(dirs, dir) ?? "");
    for (const at of known < 0 ? totals.keys() : [known]) totals[at] += bytes / (known < 0 ? totals.length : 1);
  };
  /** What the streams hold on each broker beyond the replicas that were listed there. */
  const unlisted = new Map<number, number>();
  const addUnlisted = (broker: number, bytes: number) => unlisted.set(broker, (unlisted.get(broker) ?? 0) + bytes);
  let grownBytes = 0;
  for (const [topic, copies] of disks.copiesByTopic) {
    const stream = streams.get(topic) ?? { placement: [], currentBytes: [] };
    for (const [partition, holders] of stream.placement.entries())
      for (const broker of holders) addUnlisted(broker, placedBytes(stream, partition, broker));
    for (const { partition, broker, dir, bytes, readings } of copies) {
      if (stream.placement[partition]?.includes(broker)) addUnlisted(broker, -placedBytes(stream, partition, broker));
      else {
        addOther(broker, bytes, dir);
        grownBytes += bytes - readings[0].amount;
      }
    }
  }
  const listingsByBroker = group(disks.listings, ({ broker }) => broker);
  for (const [broker, listings] of listingsByBroker) {
    const exact = listings.findLast(({ tool }) => tool !== "du");
    // A folder's total also covers the replicas that a cut listing leaves out, which may be counted already.
    const rough = latestFolders(listings.filter(({ tool }) => tool === "du"));
    const onlyExact = sum(exact?.replicas ?? [], (replica) =>
      rough.names.has(replicaName(replica)) ? 0 : replica.bytes,
    );
    const beyond = rough.otherBytes - onlyExact - (unlisted.get(broker) ?? 0);
    const folders = beyond > (exact?.otherBytes ?? 0) ? rough.folders : (exact?.folders ?? []);
    const extra = Math.max(0, exact?.otherBytes ?? 0, beyond);
    const placed = Math.min(1, extra / sum(folders, (folder) => folder.otherBytes)) || 0;
    for (const folder of folders) addOther(broker, placed * folder.otherBytes, folder.dir);
    addOther(broker, extra - placed * sum(folders, (folder) => folder.otherBytes));
  }
  const measured = brokers.filter(({ used }) => used);
  const rests = measured.map((broker) => {
    const rest = unaccounted(broker, others.get(broker.id) ?? [], disks, streams, brokers.length);
    for (const { dir, bytes } of rest) addOther(broker.id, bytes, dir);
    return sum(rest, ({ bytes }) => bytes);
  });
  for (const { id, used } of brokers) if (!used && listingsByBroker.has(id)) addOther(id, max(rests) ?? 0);
  const seen = brokers.filter(({ id, used }) => used || listingsByBroker.has(id));
  const most = max(seen, ({ id }) => sum(others.get(id) ?? [])) ?? 0;
  if (most === 0) return undefined;
  findings.note("What is left out is in otherBytes, where it does not grow.");
  for (const broker of brokers) if (!seen.includes(broker)) addOther(broker.id, most);
  const value = [...others.values()].map((totals) => totals.map(Math.round));
  const files = new Set([filesOf(disks.listings), ...measured.map(({ used }) => used?.comment)]);
  const comment = `${[...files].filter(Boolean).join(", ")}: other topics and files`;
  const unmeasuredBytes = sum(unmeasured, (topic) => sum(disks.copiesByTopic.get(topic) ?? [], ({ bytes }) => bytes));
  if (unmeasuredBytes > STEADY * sum(value.flat()))
    return assumed(value, `${comment}; no file shows how fast ${namesText(unmeasured)} are written`);
  if (grownBytes > STEADY * sum(value.flat()))
    return assumed(
      value,
      `${comment}; they grew by ${bytesText(grownBytes)} between the snapshots, so import those topics too`,
    );
  return {
    value,
    comment:
      (measured.length || seen.length) === brokers.length
        ? comment
        : `${comment}; assumed: the most, where a disk is not listed`,
  };
}

/** For each directory, what `df` shows in use beyond the streams and the `known` other bytes. */
function unaccounted(
  { id, dirs, used }: KnownBroker,
  known: number[],
  disks: Disks,
  streams: Map<string, Placed>,
  brokers: number,
) {
  const held = sum(streams.values(), (stream) => heldBytes(stream, id, brokers));
  const copies = [...streams.keys()].flatMap(
    (topic) => disks.copiesByTopic.get(topic)?.filter(({ broker }) => broker === id) ?? [],
  );
  const listed = sum(copies, ({ bytes }) => bytes);
  return (used?.value ?? []).flatMap(({ dirs: sharing, bytes }) => {
    const isHere = (dir?: string) =>
      sharing.length >= dirs.value.length || sharing.includes(matchingDir(dirs.value, dir) ?? "");
    const share =
      listed > 0
        ? sum(copies, (copy) => (isHere(copy.dir) ? copy.bytes : 0)) / listed
        : sharing.length / Math.max(1, dirs.value.length);
    const rest = bytes - share * held - sum(known, (other, at) => (isHere(dirs.value[at]) ? other : 0));
    return sharing.map((dir) => ({ dir, bytes: Math.max(0, rest) / sharing.length }));
  });
}

/** Listings that share a replica are snapshots of one folder, and the rest are of a broker's other folders. */
function latestFolders(listings: Listing[]): { names: Set<string>; otherBytes: number; folders: Folder[] } {
  const latest = { names: new Set<string>(), otherBytes: 0, folders: [] as Folder[] };
  for (const { replicas, otherBytes, folders } of listings.toReversed()) {
    const names = replicas.map(replicaName);
    if (!names.some((name) => latest.names.has(name))) {
      latest.otherBytes += otherBytes;
      latest.folders.push(...folders);
    }
    for (const name of names) latest.names.add(name);
  }
  return latest;
}
