/** Time zero: every partition's ends and every replica's size, taken as nearly at once as can be. */

import { groups, sum } from "d3-array";
import { Rank } from "../facts.js";
import { namesText } from "../merge/findings.js";
import { listingOf } from "../readers/log-dirs.js";
import { type BrokerInfo, END, type LogDir, type Partition } from "./client.js";
import type { Log } from "./logs.js";
import { brokerSource, type Reading } from "./reading.js";

/** Two directories of one size are on one file system if what is free on them differs by less than this. */
const SAME_FREE_BYTES = 32e6;

export async function offsetsAt(reading: Reading, partitions: Partition[], timeMs: number) {
  const marks = await reading.client.marks(partitions.map((at) => ({ at, timeMs })));
  return marks.map((mark, at) => reading.shortfalls.of("offsets", partitions[at].topic, mark)?.offset);
}

export async function takeSnapshot(
  reading: Reading,
  brokers: BrokerInfo[],
  partitions: Partition[],
  isTiered: (topic: string) => boolean,
): Promise<Log[]> {
  const { client, shortfalls } = reading;
  const ends = (timeMs: number) => offsetsAt(reading, partitions, timeMs);
  const earliest = await ends(END.earliest);
  const tiered = partitions.filter(({ topic }) => isTiered(topic));
  const local = new Map((await offsetsAt(reading, tiered, END.local)).map((offset, at) => [tiered[at], offset]));
  const latest = await ends(END.latest);
  reading.takenAtMs = client.now();
  const answers = await Promise.all(brokers.map(({ id }) => client.logDirs(id)));
  const [latestAfter, earliestAfter] = await Promise.all([ends(END.latest), ends(END.earliest)]);

  const sizes = new Map<string, number>();
  for (const [at, { id }] of brokers.entries()) {
    const dirs = shortfalls.of("disks", id, answers[at]);
    if (dirs) stateDisks(reading, id, dirs);
    for (const { topic, partition, bytes, isFuture } of dirs?.flatMap(({ replicas }) => replicas) ?? [])
      if (!isFuture) sizes.set(`${id} ${topic} ${partition}`, bytes);
  }
  return partitions.flatMap((place, at): Log | [] => {
    const [first, last] = [earliest[at], latest[at]];
    if (first === undefined || last === undefined) return [];
    const { topic, partition, leader } = place;
    const offsets = { earliest: first, local: Math.max(first, local.get(place) ?? 0), latest: last };
    for (const end of ["earliest", "latest", ...(local.has(place) ? ["local" as const] : [])] as const)
      reading.state({ kind: "offset", topic, partition, offset: offsets[end], end });
    const sizedOffsets =
      earliestAfter[at] === first ? (last + (latestAfter[at] ?? last)) / 2 - offsets.local : undefined;
    return {
      ...place,
      local: offsets.local,
      latest: last,
      bytes: sizes.get(`${leader} ${topic} ${partition}`),
      sizedOffsets,
      marks: [],
    };
  });
}

const bytesIn = (replicas: LogDir["replicas"]) => sum(replicas, ({ bytes }) => bytes);

function stateDisks(reading: Reading, broker: number, dirs: LogDir[]): void {
  reading.state(listingOf(broker, dirs));
  const working = dirs.filter(({ failed }) => !failed);
  if (working.some(({ totalBytes }) => totalBytes <= 0)) return;
  // Like the output of df, these are tied to their broker by an id from the same source.
  const source = brokerSource(broker);
  reading.state({ kind: "broker-trait", name: "node.id", value: String(broker), rank: Rank.inForce }, source);
  const firstAlike = (one: LogDir) =>
    working.find(
      (other) => other.totalBytes === one.totalBytes && Math.abs(other.usableBytes - one.usableBytes) < SAME_FREE_BYTES,
    );
  for (const [, alike] of groups(working, firstAlike)) {
    const restBytes = alike[0].totalBytes - alike[0].usableBytes - sum(alike, ({ replicas }) => bytesIn(replicas));
    // One file system would have to hold the logs of them all.
    const isShared = alike.length > 1 && restBytes > -SAME_FREE_BYTES;
    if (isShared)
      reading.notes.push(
        `Broker ${broker}: ${namesText(alike.map(({ dir }) => dir))} seem to share a file system, so each is given an even part of what is free. If they do not, give --disk DIR=SIZE.`,
      );
    for (const { dir: mount, totalBytes, usableBytes, replicas } of alike) {
      const usedBytes = isShared ? bytesIn(replicas) + Math.max(0, restBytes) / alike.length : totalBytes - usableBytes;
      const freeBytes = usableBytes / (isShared ? alike.length : 1);
      reading.state({ kind: "filesystem", mount, usedBytes, freeBytes }, source);
    }
  }
}
