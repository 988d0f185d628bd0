/** `du` of a broker's data folder: the rounded size of each replica's folder, and perhaps of what holds them. */

import { rollup, sum } from "d3-array";
import * as posix from "pathe";
import type { Folder, ReplicaSize } from "../facts.js";
import { blockBytes, unitBytes } from "./blocks.js";
import { decoded, type Paste, type Reader, splitPartition } from "./reader.js";

/** A size, with `--time` a date, and a path. */
const LINE = /^(\d+(?:[.,]\d+)?) ?(?:([KMGTP])(i?B)?|(B))?\s+(?:\d{4}-\d\d-\d\d \d\d:\d\d\s+)?(\S+)\s*$/i;
/** More than any broker has. Each takes a pass over the listing. */
const MOST_FOLDERS = 100;

interface Entry {
  amount: number;
  /** Absent for a bare number. */
  unitBytes?: number;
}

export const du: Reader = (paste) => {
  let entries = new Map<string, Entry>();
  let firstLine = 0;
  let lastLine = 0;

  function end(): void {
    if (entries.size > 0) stateDisk(paste, entries, firstLine);
    entries = new Map();
  }

  return {
    take(text) {
      const match = LINE.exec(text);
      if (!match) return false;
      const [, amount, power, suffix, bytes, rawPath] = match;
      const path = posix.normalize(decoded(rawPath)).replace(/(?<=.)\/$/, "");
      if (/,\d{3}$/.test(amount))
        paste.fail(`a size as du prints it: ${amount} may have a thousands or a decimal comma`);
      if (entries.has(path)) end();
      if (entries.size === 0) firstLine = paste.line;
      const unit = power || bytes ? unitBytes(power, suffix, /\s--si\b/.test(paste.command)) : undefined;
      entries.set(path, { amount: Number(amount.replace(",", ".")), unitBytes: unit });
      lastLine = paste.line;
      return true;
    },
    stray(text) {
      if (paste.line === lastLine + 1 && /^\d+(?:[.,]\d*)?[KMGTP]?\s*$/.test(text) && entries.size > 0)
        paste.fail("a folder after this size: the output of du is broken off");
    },
    end,
  };
};

function stateDisk(paste: Paste, entries: Map<string, Entry>, line: number): void {
  const humanReadable = [...entries.values()].some((entry) => entry.unitBytes !== undefined);
  const bareBytes = humanReadable ? 1 : blockBytes(paste.command);
  const sizes = new Map([...entries].map(([path, entry]) => [path, entry.amount * (entry.unitBytes ?? bareBytes)]));
  const grandTotal = sizes.get("total") ?? 0;
  sizes.delete("total");
  // A folder such as kafka-logs-0 looks like a partition, but holds some.
  const holders = new Set([...sizes.keys()].filter(partitionAt).flatMap(ancestors));
  const replicas = new Map<string, ReplicaSize>();
  for (const [path, bytes] of sizes) {
    // Files count only where their partition's folder has no line of its own.
    const isLog = path.endsWith(".log") && !sizes.has(posix.dirname(path));
    const folder = isLog ? posix.dirname(path) : path;
    const name = holders.has(folder) ? undefined : partitionAt(folder);
    if (!name || name.topic === "__cluster_metadata") continue;
    replicas.set(folder, {
      ...name,
      dir: posix.dirname(folder),
      bytes: Math.round(bytes) + (replicas.get(folder)?.bytes ?? 0),
    });
  }
  if (replicas.size === 0 && ![...sizes.keys()].some((path) => /kafka/i.test(path))) return;
  const listed = [...replicas.values()];
  const listedBytes = sum(listed, (replica) => replica.bytes);
  const otherBytes = Math.max(0, Math.round(Math.max(grandTotal, totalOf(sizes))) - listedBytes);
  const folders = foldersOf(sizes, listed);
  // The folder that du was run in has no name.
  for (const replica of listed) if (replica.dir === ".") replica.dir = undefined;
  paste.state({ kind: "disk", tool: "du", replicas: listed, otherBytes, folders }, line);
  if (!humanReadable && !/\bdu\s/.test(paste.command)) {
    const message = "Sizes have no unit, and are read as KiB. If they are bytes, put the command (du -b) above them.";
    paste.state({ kind: "note", message }, line);
  }
}

/** Of the lines that no other line covers. */
function totalOf(sizes: Map<string, number>): number {
  return sum(sizes, ([path, bytes]) => (ancestors(path).some((folder) => sizes.has(folder)) ? 0 : bytes));
}

/** A log directory shares its disk with all that is under the highest folder that holds no other. */
function foldersOf(sizes: Map<string, number>, replicas: ReplicaSize[]): Folder[] {
  const listed = rollup(
    replicas,
    (own) => sum(own, ({ bytes }) => bytes),
    ({ dir }) => dir ?? ".",
  );
  listed.delete(".");
  if (listed.size > MOST_FOLDERS) return [];
  return [...listed].map(([dir, listedBytes]) => {
    const shared = new Set([...listed.keys()].filter((other) => other !== dir).flatMap(ancestors));
    const top = ancestors(dir).findLast((folder) => !shared.has(folder)) ?? dir;
    const within = new Map([...sizes].filter(([path]) => path === top || ancestors(path).includes(top)));
    return { dir, otherBytes: Math.max(0, Math.round(totalOf(within)) - listedBytes), failed: false };
  });
}

const partitionAt = (path: string) => splitPartition(posix.basename(path));

function ancestors(path: string): string[] {
  const parent = posix.dirname(path);
  return parent === path ? [] : [parent, ...ancestors(parent)];
}
