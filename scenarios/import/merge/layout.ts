/** A topic's partitions, replicas and placement, from its description or else from where its replicas were seen. */
import { greatest, group, max, range } from "d3-array";
import { InputError } from "../../format/errors.js";
import { type Fact, factsOf, filesOf } from "../facts.js";
import type { Copy } from "./disks.js";
import { assumed, type Findings, type Sourced } from "./findings.js";
import { winner } from "./settings.js";

export interface Layout {
  partitions: Sourced<number>;
  replicas: Sourced<number>;
  /** The brokers known to hold each partition, which may be too few. */
  holders: number[][];
  holdersFrom: string;
  /** Whether a description gave the partitions, so that one missing from a disk's listing is somewhere else. */
  described: boolean;
}

/** What a topic is created with when it states nothing. */
export interface LayoutDefaults {
  partitions?: Sourced<number>;
  replicas?: Sourced<number>;
}

const MOST_PARTITIONS = 200_000;
const MOST_REPLICAS = 100;
const USUAL_REPLICAS = 3;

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
  const placements = factsOf(facts, "placement");
  const copiesByPartition = group(copies, (copy) => copy.partition);
  const sightings = [
    ...copies.map(({ partition, readings }) => ({ partition, source: readings[0].source })),
    ...facts.flatMap((fact) => {
      const partitions =
        fact.kind === "sample" ? [...fact.sample.lanes.keys()] : "partition" in fact ? [fact.partition] : [];
      return partitions.map((partition = 0) => ({ partition, source: fact.source }));
    }),
  ];
  const highest = greatest(sightings, ({ partition }) => partition);
  const seen = (highest?.partition ?? -1) + 1;
  const exact = copies.length > 0 && copies.every((copy) => !copy.rough) && copiesByPartition.size === seen;

  let partitions: Sourced<number> | undefined = stated("partitions");
  const described = partitions !== undefined;
  if (highest && seen > (partitions?.value ?? 0)) {
    const why = `${highest.source.file} has partition ${highest.partition}`;
    if (partitions)
      findings.note(
        `${topic}: ${partitions.comment} gives ${partitions.value} partitions, but ${why}, so ${seen} wins.`,
      );
    const listsAll = exact || factsOf(facts, "offset").length >= seen;
    partitions = listsAll
      ? { value: seen, comment: highest.source.file }
      : assumed(Math.max(seen, defaults.partitions?.value ?? 1), why);
  }
  partitions ??= defaults.partitions ?? assumed(1, "no file gives it");
  if (partitions.value > MOST_PARTITIONS) {
    const message = `${topic} would have ${partitions.value} partitions, past the limit of ${MOST_PARTITIONS}; leave it out with --topic`;
    throw new InputError({ ...(highest ?? facts[0])?.source, message });
  }

  const placed = new Map(placements.map(({ partition, brokers }) => [partition, brokers]));
  const holders = range(partitions.value).map(
    (partition) => placed.get(partition) ?? copiesByPartition.get(partition)?.map((copy) => copy.broker) ?? [],
  );
  const holdersFrom = filesOf(
    placed.size === holders.length ? placements : [...placements, ...copies.map((copy) => copy.readings[0])],
  );
  const mostCopies = max(holders, (brokers) => brokers.length) ?? 0;
  const counted = { value: mostCopies, comment: `the copies in ${holdersFrom}` };
  let replicas: Sourced<number> | undefined = stated("replicas");
  if (replicas && placed.size > 0 && mostCopies > replicas.value) replicas = counted;
  if (mostCopies > 0) replicas ??= exact || placed.size > 0 ? counted : assumed(mostCopies, counted.comment);
  replicas ??= defaults.replicas ?? assumed(USUAL_REPLICAS, "no file gives it");
  if (replicas.value > MOST_REPLICAS)
    throw new InputError({
      ...facts[0]?.source,
      message: `${topic} would have ${replicas.value} replicas, past the limit of ${MOST_REPLICAS}`,
    });
  if (!described) findings.lack("layout", topic);
  return { partitions, replicas, holders, holdersFrom, described };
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
