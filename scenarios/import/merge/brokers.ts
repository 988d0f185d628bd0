/** Which brokers there are, and each one's rack and log directories. */

import { greatest, group, min } from "d3-array";
import { MOST_BROKERS } from "../../format/stream-schema.js";
import { directoryOf } from "../../format/values.js";
import { countedText, InputError } from "../../values/errors.js";
import { type Fact, type FactOf, factsOf, filesOf } from "../facts.js";
import type { Disks } from "./disks.js";
import { assumed, type Findings, type Sourced } from "./findings.js";
import { brokerCount, type Pool, poolBytes, poolsByBroker } from "./pools.js";

export interface KnownBroker {
  id: number;
  rack?: Sourced<string>;
  /** Those that work. Empty if no file names any. */
  dirs: Sourced<string[]>;
  failedDirs: string[];
  /** All of its disk, and of that each directory's where it has a volume to itself. */
  size?: Sourced<number> & { byDir: Map<string, number> };
  /** What is taken on each of its file systems, with the directories on it. */
  used?: Sourced<{ dirs: string[]; bytes: number }[]>;
}

type Trait = FactOf<"broker-trait">;

export function describeBrokers(
  ids: number[],
  facts: Fact[],
  disks: Disks,
  namedDirs: string[],
  pools: Pool[],
): KnownBroker[] {
  const wereSeen = disks.listings.length > 0 || facts.some(({ kind }) => kind === "placement");
  const homes = poolsByBroker(pools, ids, wereSeen);
  return racksAndDirs(ids, facts, disks, namedDirs).map((broker, index) => {
    const { pool, isGuess } = homes[index];
    const bytes = pool && poolBytes(pool);
    if (!pool || !bytes) return broker;
    const { file } = pool.source;
    const mounts = pool.volumes.length > 1 ? pool.volumes.flatMap(({ mount }) => mount ?? []) : [];
    // A listing may show only the volumes that hold something.
    const within = (mount: string) =>
      [...broker.dirs.value, ...broker.failedDirs].find((dir) => `${dir}/`.startsWith(`${mount}/`));
    const isMounted = broker.dirs.value.every((dir) => mounts.some((mount) => within(mount) === dir));
    const named = isMounted ? mounts.map((mount) => within(mount) ?? mount) : [];
    const unseen = named.filter((dir) => !within(dir));
    const dirs = unseen.length > 0 ? { value: [...broker.dirs.value, ...unseen].sort(), comment: file } : broker.dirs;
    const byDir = new Map(named.map((dir, at) => [dir, pool.volumes[at].bytes ?? 0]));
    const size = isGuess
      ? assumed(bytes, `the least in ${filesOf(pools)}, as no status.nodeIds names this broker`)
      : { value: bytes, comment: file };
    return { ...broker, dirs, size: { ...size, byDir } };
  });
}

function racksAndDirs(ids: number[], facts: Fact[], disks: Disks, namedDirs: string[]): KnownBroker[] {
  const traits = withBrokers(factsOf(facts, "broker-trait"), ids);
  const traitsByBroker = group(traits, ({ broker }) => broker);
  const listings = group(disks.listings, ({ broker }) => broker);
  const roughCopies = group(
    [...disks.copiesByTopic.values()].flat().filter(({ rough }) => rough),
    ({ broker }) => broker,
  );
  const usual = settingDirs(traits) ?? { value: namedDirs, comment: "--disk" };
  return ids.map((id) => {
    const own = traitsByBroker.get(id) ?? [];
    const rack = strongest(own, "broker.rack");
    const known = { id, rack: rack && { value: rack.value, comment: rack.source.file }, failedDirs: [] };
    const exact = listings.get(id)?.findLast(({ tool, folders }) => tool !== "du" && folders.length > 0);
    if (exact) {
      const dirs = (failed: boolean) =>
        exact.folders
          .filter((folder) => folder.failed === failed)
          .map(({ dir }) => dir)
          .sort();
      return { ...known, dirs: { value: dirs(false), comment: exact.source.file }, failedDirs: dirs(true) };
    }
    const set = settingDirs(own) ?? (ids.length > 1 ? assumed(usual.value, `as in ${usual.comment}`) : usual);
    // du does not tell an empty log directory from any other folder, and may see them under other names.
    const copies = roughCopies.get(id) ?? [];
    const seen = [...new Set(copies.flatMap(({ dir }) => dir ?? []))].sort();
    const isOther = seen.length >= set.value.length && seen.some((dir) => !matchingDir(set.value, dir));
    return {
      ...known,
      dirs: isOther ? { value: seen, comment: filesOf(copies.map(({ readings }) => readings[0])) } : set,
    };
  });
}

/** The one of a broker's directories that a listing means. Its path may be relative, or reach into a container. */
export function matchingDir(dirs: string[], listed = "\0"): string | undefined {
  if (dirs.length === 1 || dirs.includes(listed)) return dirs.length === 1 ? dirs[0] : listed;
  const matches = dirs.filter((dir) => dir.endsWith(`/${listed}`) || listed.endsWith(dir));
  return matches.length === 1 ? matches[0] : undefined;
}

function strongest(traits: Trait[], name: string): Trait | undefined {
  return greatest(traits.filter((trait) => trait.name === name).reverse(), ({ rank }) => rank);
}

function settingDirs(traits: Trait[]): Sourced<string[]> | undefined {
  const setting = strongest(traits, "log.dirs") ?? strongest(traits, "log.dir");
  const dirs = setting?.value.split(",").map(directoryOf).filter(Boolean);
  return setting && { value: [...new Set(dirs)], comment: setting.source.file };
}

/** A file's settings are those of the id in it. Where it has several, the next broker starts when a name comes again. */
function withBrokers(traits: Trait[], ids: number[]): Trait[] {
  const isId = ({ name }: Trait) => name.endsWith(".id");
  return [...group(traits, ({ source }) => source.file).values()].flatMap((ofFile) => {
    const isOfSeveral = new Set(ofFile.filter(isId).map(({ value }) => value)).size > 1;
    const runs: Trait[][] = [[]];
    for (const trait of ofFile) {
      if (isOfSeveral && runs[runs.length - 1].some(({ name }) => name === trait.name)) runs.push([]);
      runs[runs.length - 1].push(trait);
    }
    return runs.flatMap((run) => {
      const id = run.findLast(isId)?.value ?? (ids.length === 1 ? ids[0] : Number.NaN);
      return run.map((trait) => ({ ...trait, broker: trait.broker ?? Number(id) }));
    });
  });
}

export function brokerIds(
  facts: Fact[],
  { listings }: Disks,
  mostReplicas: number,
  pools: Pool[],
  findings: Findings,
): Sourced<number[]> {
  const placements = factsOf(facts, "placement");
  const known = new Set([...placements.flatMap((fact) => fact.brokers), ...listings.map(({ broker }) => broker)]);
  const [seen, declared] = [known.size, brokerCount(pools)];
  if (declared > MOST_BROKERS)
    throw new InputError({ ...pools[0].source, message: `${declared} brokers are past the limit of ${MOST_BROKERS}` });
  const comment = filesOf([...placements, ...listings, ...(declared > 0 ? pools : [])]);
  const wanted = Math.max(mostReplicas, declared);
  if (declared > 0 && Math.max(seen, mostReplicas) > declared)
    findings.note(
      `${filesOf(pools)} has ${countedText(declared, "broker")}, but ${Math.max(seen, mostReplicas)} were seen or are needed for a topic's replicas.`,
    );
  for (const id of pools.flatMap(({ ids = [] }) => ids)) if (known.size < wanted) known.add(id);
  for (let id = declared > 0 ? (min(known) ?? 0) : 0; known.size < wanted; id++) known.add(id);
  const value = [...known].sort((one, other) => one - other);
  const guess = seen < declared && pools.find((pool) => pool.guess)?.guess;
  if (Math.max(seen, declared) < mostReplicas) return assumed(value, "as many as a topic has replicas");
  return guess ? assumed(value, `${comment}, with ${guess}`) : { value, comment };
}
