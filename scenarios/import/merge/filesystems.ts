/** Each broker's disks as `df` saw them. */
import { greatest, group, least, sum } from "d3-array";
import { type Fact, factsOf } from "../facts.js";
import { type Filesystem, filesystemOf } from "../subjects.js";
import type { KnownBroker } from "./brokers.js";
import type { Disks } from "./disks.js";
import { assumed, type Findings, namesText } from "./findings.js";
import { inOrder } from "./snapshots.js";

/** Sizes are rounded, and taken at different moments. */
const LEEWAY = 1.1;
/** Rounding by up to this share of a disk is within a verdict's margin. */
const ROUGH = 0.005;

/** Gives each broker its size and what is used of it. One that was not measured is like the smallest that was. */
export function withFilesystems(
  brokers: KnownBroker[],
  facts: Fact[],
  disks: Disks,
  findings: Findings,
): KnownBroker[] {
  const measured = new Map<number, KnownBroker>();
  const files = [...group(inOrder(factsOf(facts, "filesystem")), ({ source }) => source.file)];
  const statedFor = (file: string) =>
    disks.brokerOfFile(file) ??
    disks.listings.find(({ tool, source }) => tool === "du" && source.file === file)?.broker;
  const isStated = ([file]: [string, unknown]) => Number(statedFor(file) !== undefined);
  for (const [file, rows] of files.sort((one, other) => isStated(other) - isStated(one))) {
    const free = brokers.filter(({ id }) => brokers.length === 1 || !measured.has(id));
    const stated = brokers.find(({ id }) => id === statedFor(file));
    const broker = stated ?? likeliest(free, rows, disks);
    const mounted = broker && mountedOn(broker, rows);
    if (!broker || !mounted) {
      const why = broker
        ? `no path shows which of ${namesText(rows.map(({ mount }) => mount))} holds the logs; run df on the log directories`
        : "it is of no broker that is left";
      findings.note(`${file}: df is left out, as ${why}.`);
      continue;
    }
    if (!stated && brokers.length > 1)
      findings.note(
        `${file}: df is taken to be of broker ${broker.id}. If it is another's, say so with --broker ID=${file}.`,
      );
    const byDir = new Map<string, number>();
    for (const [{ mount, usedBytes, freeBytes, roundedBytes = 0 }, dirs] of mounted) {
      const isRough = roundedBytes > ROUGH * (usedBytes + freeBytes);
      const sizeBytes = usedBytes + freeBytes - (isRough ? roundedBytes : 0);
      if (isRough)
        findings.note(
          `${file}: df rounded its sizes, so ${mount} is taken to be as full as it may be. df -k is exact.`,
        );
      for (const dir of dirs) byDir.set(dir, Math.floor(sizeBytes / dirs.length));
      if (dirs.length > 1)
        findings.note(`${file}: ${namesText(dirs)} share ${mount}, so each is given an even part of it.`);
    }
    const used = [...mounted].map(([{ usedBytes }, dirs]) => ({ dirs, bytes: usedBytes }));
    const size = { value: sum(byDir.values()), comment: `${file}: used + available`, byDir };
    measured.set(broker.id, { ...broker, size, used: { value: used, comment: file } });
  }
  const smallest = least(measured.values(), ({ size }) => size?.value ?? 0)?.size;
  return brokers.map((broker) => {
    if (measured.has(broker.id) || broker.size || !smallest) return measured.get(broker.id) ?? broker;
    const isAlike =
      broker.dirs.value.length === smallest.byDir.size && broker.dirs.value.every((dir) => smallest.byDir.has(dir));
    return {
      ...broker,
      size: { ...assumed(smallest.value, `as in ${smallest.comment}`), byDir: isAlike ? smallest.byDir : new Map() },
    };
  });
}

/** The directories on each file system. */
function mountedOn({ dirs }: KnownBroker, rows: Filesystem[]): Map<Filesystem, string[]> | undefined {
  const mounted = new Map<Filesystem, string[]>();
  for (const dir of dirs.value.length > 0 ? dirs.value : [""]) {
    const row = filesystemOf(rows, dir);
    if (!row) return undefined;
    mounted.set(row, [...(mounted.get(row) ?? []), dir]);
  }
  return mounted;
}

/** The fullest broker whose listed replicas fit in what is used. */
function likeliest(brokers: KnownBroker[], rows: Filesystem[], { listings }: Disks): KnownBroker | undefined {
  return greatest(brokers, (broker) => {
    const listed = sum(
      listings.findLast((listing) => listing.broker === broker.id)?.replicas ?? [],
      ({ bytes }) => bytes,
    );
    const used = sum(mountedOn(broker, rows)?.keys() ?? [], ({ usedBytes }) => usedBytes);
    return listed <= LEEWAY * used ? listed : -listed;
  });
}
