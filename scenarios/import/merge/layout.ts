/** A topic's partitions, replicas and placement, from its description or else from where its replicas were seen. */

import { extent, greatest } from "d3-array";
import { countedText, InputError } from "../../values/errors.js";
import { type Fact, factsOf, filesOf } from "../facts.js";
import { matchingDir } from "./brokers.js";
import type { Copy } from "./disks.js";
import { assumed, type Findings, type Sourced } from "./findings.js";
import { byPartition } from "./grouping.js";
import { type LayoutDefaults, USUAL_REPLICAS, winner } from "./settings.js";

export interface Layout {
  partitions: Sourced<number>;
  replicas: Sourced<number>;
  /** The brokers known to hold each partition, which may be too few. */
  holders: number[][];
  holdersFrom: string;
  /** Whether a description gave the partitions, so that one missing from a disk's listing is somewhere else. */
  described: boolean;
}

const MOST_PARTITIONS = 200_000;
const MOST_REPLICAS = 100;
const NOT_GIVEN = "no file gives it";

export function mergeLayout(
  topic: string,
  facts: Fact[],
  copies: Copy[],
  defaults: LayoutDefaults,
  findings: Findings,
): Layout {
  const stated = (field: "partitions" | "replicas") => {
    const given = factsOf(facts, "topic").flatMap((fact) =>
      fact[field] === undefined ? [] : { ...fact, value: fact[field] },
    );
    const chosen = given.length > 0 ? winner(`${topic}: ${field}`, given, findings) : undefined;
    return chosen && { value: chosen.value, comment: chosen.source.file };
  };
  const checked = (count: Sourced<number>, most: number, what: string) => {
    if (count.value <= most) return count;
    const message = `${topic} would have ${count.value} ${what}, past the limit of ${most}; leave it out with --topic`;
    throw new InputError({ ...(facts[0] ?? copies[0]?.readings[0])?.source, message });
  };

  const described = stated("partitions");
  const seen = partitionsSeen(facts, copies, defaults);
  if (!described) findings.lack("layout", topic);
  const outgrown = described && seen && seen.least > described.value;
  if (outgrown)
    findings.note(
      `${topic}: ${described.comment} gives ${described.value} partitions, but more were seen, so ${seen.value} wins.`,
    );
  const partitions = checked(
    (outgrown ? seen : (described ?? seen)) ?? defaults.partitions ?? assumed(1, NOT_GIVEN),
    MOST_PARTITIONS,
    "partitions",
  );

  const placements = factsOf(facts, "placement");
  const placed = new Map(placements.map(({ partition, brokers }) => [partition, brokers]));
  const holders = byPartition(copies, partitions.value).map(
    (own, partition) => placed.get(partition) ?? own.map((copy) => copy.broker),
  );
  const holdersFrom = filesOf(
    placed.size === holders.length ? placements : [...placements, ...copies.map((copy) => copy.readings[0])],
  );
  const [fewest = 0, most = 0] = extent(holders, (brokers) => brokers.length);
  const counted = { value: most, comment: `the copies in ${holdersFrom}` };
  const sure = placed.size > 0 || (fewest > 0 && !copies.some((copy) => copy.rough));
  let replicas: Sourced<number> | undefined = stated("replicas");
  // One extra copy on a disk is a replica on the move. One for every partition is a description that is out of date.
  if (replicas && (placed.size > 0 ? most : fewest) > replicas.value) replicas = counted;
  if (most > 0) replicas ??= sure ? counted : assumed(most, counted.comment);
  replicas = checked(replicas ?? defaults.replicas ?? assumed(USUAL_REPLICAS, NOT_GIVEN), MOST_REPLICAS, "replicas");
  return { partitions, replicas, holders, holdersFrom, described: described !== undefined };
}

/** The highest partition that any file shows settles the count only if the file lists them all. */
function partitionsSeen(
  facts: Fact[],
  copies: Copy[],
  defaults: LayoutDefaults,
): (Sourced<number> & { least: number }) | undefined {
  const sightings = [
    ...copies.map(({ partition, readings, rough }) => ({ partition, source: readings[0].source, listed: !rough })),
    ...facts.flatMap((fact) => {
      const partitions =
        fact.kind === "sample" ? [...fact.sample.lanes.keys()] : "partition" in fact ? [fact.partition] : [];
      return partitions.map((partition = 0) => ({ partition, source: fact.source, listed: fact.kind === "offset" }));
    }),
  ];
  const highest = greatest(sightings, ({ partition }) => partition);
  if (!highest) return undefined;
  const least = highest.partition + 1;
  const listed = new Set(sightings.filter((sighting) => sighting.listed).map(({ partition }) => partition));
  if (listed.size === least) return { least, value: least, comment: highest.source.file };
  const why = `${highest.source.file} has partition ${highest.partition}`;
  return { least, ...assumed(Math.max(least, defaults.partitions?.value ?? 1), why) };
}

/**
 * Fills in the replicas that no file placed, in turn over the brokers. A described topic's go first to brokers whose
 * disks were not listed, as they would have been seen on the others.
 */
export function completePlacement(
  layout: Layout,
  brokers: number[],
  listed: Set<number>,
): Sourced<number[][]> | undefined {
  const { holders, replicas, holdersFrom } = layout;
  if (holders.every((known) => known.length === 0)) return undefined;
  const unlisted = brokers.filter((broker) => !listed.has(broker));
  const value = holders.map((known, partition) => {
    if (known.length >= replicas.value) return known.slice(0, replicas.value);
    const inTurn = (ids: number[]) => ids.map((_, step) => ids[(partition + step) % ids.length]);
    return [...new Set([...known, ...inTurn(unlisted), ...inTurn(brokers)])].slice(0, replicas.value);
  });
  const complete = holders.every((known) => known.length >= replicas.value);
  return complete ? { value, comment: holdersFrom } : assumed(value, `${holdersFrom} places only some replicas`);
}

/** Adds each replica's directory on the brokers that have several. It is a guess unless a listing shows them all. */
export function withDirectories(
  placement: Sourced<number[][]>,
  copies: Copy[],
  dirsOf: Map<number, string[]>,
): Sourced<(number | string)[][]> {
  const listed = new Map(copies.map(({ partition, broker, dir }) => [`${partition} ${broker}`, dir]));
  let unseen = 0;
  const value = placement.value.map((holders, partition) =>
    holders.map((broker) => {
      const dirs = dirsOf.get(broker) ?? [];
      if (dirs.length < 2) return broker;
      const dir = matchingDir(dirs, listed.get(`${partition} ${broker}`));
      if (dir === undefined) unseen++;
      return dir === undefined ? broker : `${broker}:${dir}`;
    }),
  );
  if (unseen === 0 || placement.assumed) return { ...placement, value };
  return assumed(value, `${placement.comment}, but no file shows the directory of ${countedText(unseen, "replica")}`);
}
