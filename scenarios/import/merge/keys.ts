/** Splits a topic's writes by how their keys are reused. Reuse that was not measured is taken to be none. */

import { sum } from "d3-array";
import { countText, shareText } from "../../../sim/model/words.js";
import { WORSE } from "../../../sim/worse-writers.js";
import { isInternalTopic } from "../../platforms/internal-topics.js";
import { InputError } from "../../values/errors.js";
import { typedShare } from "../../values/units.js";
import { filesOf } from "../facts.js";
import { AS_GOOD_AS_FRESH, distinctKeys, type Pool } from "../fit/key-mix.js";
import { fitKeyReuse, fitSkew, type KeyReuse } from "../fit/key-reuse.js";
import type { Value } from "../print.js";
import type { Writes } from "./evidence.js";
import { assumed, type Findings, type Sourced } from "./findings.js";
import { type KeyEvidence, keyEvidence } from "./key-evidence.js";

/** One writer's share of the records, and its keys. */
export interface KeyGroup {
  name: string;
  share: number;
  keys: Sourced<Record<string, Value>>;
  /** Where the number of keys is settled. */
  count?: number;
  /** What is a guess, if not all of `keys`. */
  guess?: "keys.count" | "keys.existing" | "deletes";
  /** The keys that so many of its records have. */
  distinctIn(records: number): number;
  /** The share of its records that are tombstones. */
  deletes: number;
}

export interface Keys {
  groups: KeyGroup[];
  /** The live keys at time zero, if passes have counted them. */
  held?: number;
}

type Source = Omit<Sourced<unknown>, "value">;

const FRESH = { pattern: "fresh" };
/** A key of Kafka's own topics is a group's partition or a transactional id. Few clusters have more than this. */
const INTERNAL_KEYS = 100_000;
/** A log that holds this share of all that was written to it has lost nothing to a pass. */
const WHOLE = 0.9;

export function mergeKeys(writes: Writes, findings: Findings): Keys {
  const { topic, settings } = writes;
  const { value: sample, comment = "" } = writes.sample ?? {};
  // A compacted topic refuses records with no key, so any in the sample are from before it was one.
  const keyless = sample && !settings.keyed ? sample.keyless / (sample.keyless + sample.keySizes.count) || 0 : 0;
  const none = { ...freshGroup(keyless, 0, { value: { pattern: "none" }, comment }), name: "no-keys" };
  if (keyless === 1) return { groups: [none] };
  const evidence = keyEvidence(writes);
  if (settings.keyed && isInternalTopic(topic) && writes.keyCount === undefined) return internalKeys(writes, evidence);
  const isEmpty = writes.pace && writes.rate.value.amount === 0;
  if (!sample?.keys.records && !isEmpty) findings.lack("records", topic);
  const isMeasured = evidence.spectrum || (evidence.growth.latest && writes.keyCount === undefined);
  const groups = (isMeasured ? measuredGroups(writes, evidence, findings) : unmeasuredGroups(writes))
    .map((group) => ({ ...group, share: group.share * (1 - keyless) }))
    .concat(none)
    .filter((group) => group.share > 0);
  return writes.keyCount === undefined ? withExisting(groups, writes, evidence) : { groups };
}

function freshGroup(share: number, deletes: number, keys: KeyGroup["keys"]): KeyGroup {
  return { name: "fresh-keys", share, keys, deletes, distinctIn: (records) => records };
}

function poolGroup(share: number, deletes: number, pool: Pool, source: Source): KeyGroup {
  const count = roundedCount(pool.count);
  const distinctIn = (records: number) => distinctKeys({ pool, freshShare: 0 }, records);
  return {
    name: "reused-keys",
    share,
    keys: { ...source, value: poolFields(pool, count) },
    count,
    deletes,
    distinctIn,
  };
}

const even = (count: number): Pool => ({ pattern: "uniform", count });

/** Their binary keys cannot be sampled, but they are few and always reused. */
function internalKeys(
  { shape, current, passes, census, committedKeys }: Writes,
  { growth: { level } }: KeyEvidence,
): Keys {
  const room = current ? sum(current.value) / shape.valueRecordBytes : Number.POSITIVE_INFINITY;
  // At the worse end of the guess it is full of keys.
  const guess = assumed(Math.min(INTERNAL_KEYS, room / WORSE), "Kafka reuses the keys of its own topics");
  const { value: count, ...source } = level
    ? { value: level.keys, comment: filesOf(census ? [census] : passes) }
    : (committedKeys ?? guess);
  const group = poolGroup(1, shape.deletes, even(Math.max(1, count)), { comment: source.comment });
  return { groups: [{ ...group, guess: "assumed" in source ? "keys.count" : undefined }], held: group.count };
}

function unmeasuredGroups({ keyCount, shape, settings, current, written, rate }: Writes): KeyGroup[] {
  const { deletes } = shape;
  if (keyCount !== undefined) {
    const group = poolGroup(1, deletes, even(keyCount), { comment: "--key-count; assumed: even, the most costly" });
    return [{ ...withCount(group, keyCount), guess: "keys.existing" }];
  }
  // New keys cannot have come faster than the log has kept them.
  const isWhole = settings.keyed && Math.min(settings.ageBoundMs, settings.byteCeiling) === Number.POSITIVE_INFINITY;
  const held = sum(current?.value ?? []) / shape.recordBytes;
  const share = isWhole && held > 0 && written && rate.value.unit === "records" ? held / sum(written.value) : 1;
  if (share >= WHOLE) {
    const keys = assumed(FRESH, "no file shows keys, so none is taken to be reused");
    return [{ ...freshGroup(1, deletes, keys), name: "writes" }];
  }
  const why = `it holds ${shareText(share)} of the records that were ever written, so no more are taken to have new keys`;
  return [
    poolGroup(1 - share, deletes, even(Math.max(1, share * held)), assumed(0, why)),
    freshGroup(share, deletes, assumed(FRESH, why)),
  ];
}

const withCount = (group: KeyGroup, count: number): KeyGroup => ({
  ...group,
  count,
  keys: { ...group.keys, value: { ...group.keys.value, count } },
});

function measuredGroups(writes: Writes, { spectrum, growth, reach }: KeyEvidence, findings: Findings): KeyGroup[] {
  const { topic, keyCount, shape, passes, census } = writes;
  const { value: sample, comment = "" } = (spectrum && writes.sample) ?? {};
  const seen = spectrum ? sum(spectrum.keysByBin) / spectrum.counts.followed : 0;
  if (keyCount !== undefined && keyCount < 0.99 * seen && sample?.garbledKeys === 0)
    throw new InputError({
      field: "--key-count",
      message: `${comment} alone has ${countText(seen)} keys of ${topic}, more than ${keyCount}`,
    });
  if (sample?.garbledKeys)
    findings.note(
      `${topic}: ${countText(sample.garbledKeys)} keys are binary and lost bytes in printing, so they count as fresh. kcat -J prints them whole, and log-cleaner.log counts them.`,
    );
  const from = [
    keyCount !== undefined && "--key-count",
    sample && `${comment}: ${countText(sample.keys.records)} records`,
    keyCount === undefined &&
      growth.level &&
      (census
        ? `${countText(growth.level.keys)} keys in its log`
        : `${filesOf(passes)}: ${countText(growth.level.keys)} keys after the last passes`),
  ]
    .filter(Boolean)
    .join(", and ");
  const isGuess = sample?.doubts.has("keys");
  const source = isGuess ? assumed(0, `the keys' column is a guess in ${from}`) : { comment: from };
  if (spectrum && keyCount !== undefined)
    return [withCount(poolGroup(1, shape.deletes, fitSkew(spectrum, growth, keyCount), source), keyCount)];

  const { reused, freshShare, undecided, turnsOver } = fitKeyReuse(spectrum, growth, sample?.isMinor);
  // A deleted key may be written again, so where the log shows how many stay, no more than the rest have ended.
  const ended = Math.min(Math.max(0, freshShare - (census ? growth.lastingShare : 0)), shape.deletes);
  const [freshDeletes, reusedDeletes] = turnsOver
    ? [ended / freshShare, (shape.deletes - ended) / (1 - freshShare)]
    : [shape.deletes, shape.deletes];
  // What such keys leave behind is the small difference of two figures.
  const fresh = {
    ...freshGroup(freshShare, freshDeletes, { ...source, value: FRESH }),
    guess: turnsOver && ended > 0 && !(growth.latest && ended === freshShare) ? ("deletes" as const) : undefined,
  };
  const groups = reused ? [reusedGroup(reused, reusedDeletes, source, reach), fresh] : [fresh];
  if (writes.settings.keyed && turnsOver && freshShare > ended)
    findings.note(`${topic}: new keys are taken to go on coming as they last did. --key-count bounds them.`);
  if (!undecided) return groups;
  const { share, keys, likeliest } = undecided;
  const tooFew = `${source.comment}: too few to tell these from fresh keys`;
  const count = { low: roundedCount(keys), high: AS_GOOD_AS_FRESH };
  const perhaps = likeliest
    ? {
        ...poolGroup(share, shape.deletes, even(keys), assumed(0, `the likeliest count, by ${from}`)),
        count: undefined,
      }
    : freshGroup(share, shape.deletes, { ...source, value: { pattern: "uniform", count }, comment: tooFew });
  const taken = likeliest
    ? "The likeliest count is taken, and a verdict allows for fresh ones."
    : "Their count is a range, and a run takes the worse end, which is as good as fresh.";
  findings.note(
    `${topic}: too few records were seen to tell whether ${shareText(share)} of them have fresh keys. ${taken} A longer sample or cleaner's log narrows it, and --key-count settles it.`,
  );
  findings.lack("keyCount", topic);
  return [...groups, { ...perhaps, name: "perhaps-fresh-keys" }];
}

/** Keys that only a pass has counted may be dormant, and a bound would lose them. At the guess's worse end none is. */
function reusedGroup(
  { share, pool, fewestKeys = pool.count }: NonNullable<KeyReuse["reused"]>,
  deletes: number,
  source: Source,
  reach: number,
): KeyGroup {
  if (Number.isFinite(reach) || fewestKeys >= pool.count / 2) return poolGroup(share, deletes, pool, source);
  const comment = `${source.comment}; assumed: most are dormant`;
  return {
    ...poolGroup(share, deletes, even(Math.max(fewestKeys, pool.count / WORSE)), { ...source, comment }),
    guess: "keys.count",
  };
}

/** Shares out the keys that the last passes left, and those added since. What no writer explains is dormant. */
function withExisting(groups: KeyGroup[], { written, sample, census }: Writes, { growth, reach }: KeyEvidence): Keys {
  const { level, deletes } = growth;
  if (!level) return { groups };
  const now = Math.max(level.records, (1 - (sample?.value.markerShare ?? 0)) * sum(written?.value ?? []));
  const live = (records: number) =>
    groups.map((group) => (1 - group.deletes) * group.distinctIn(group.share * records));
  const recent = Math.min(level.records, deletes.keptRecords);
  const tombstones = sum(groups, (group) => group.deletes * group.distinctIn(group.share * recent));
  const counted = level.live ?? Math.max(level.keys - tombstones, Math.min(level.keys, sum(live(level.records))));
  // Once a bound is at work, it decides what is held, unless that was counted just now.
  if (now > reach && !census) return { groups, held: counted };
  const wanted = live(now);
  const held = counted + sum(wanted) - sum(live(level.records));
  let left = held;
  const existing = wanted.map((keys) => {
    const taken = Math.min(keys, left);
    left -= taken;
    return taken;
  });
  existing[0] += left;
  const stated = groups.map((group, at) => ({
    ...group,
    keys: { ...group.keys, value: { ...group.keys.value, existing: Math.round(existing[at]) } },
  }));
  return { groups: stated, held };
}

const roundedCount = (count: number) =>
  Math.max(1, Math.round(Number(Math.min(AS_GOOD_AS_FRESH, count).toPrecision(4))));

function poolFields(pool: Pool, count: number): Record<string, Value> {
  if (pool.pattern === "hot") {
    const [hotKeys, hotWrites] = [pool.hotKeys, pool.hotWrites].map((share) =>
      Math.min(0.9999, Number(share.toPrecision(4))),
    );
    return { pattern: "hot", count, hotKeys: typedShare(hotKeys), hotWrites: typedShare(hotWrites) };
  }
  const exponent = pool.pattern === "zipf" ? Number(pool.exponent.toFixed(3)) : 0;
  return exponent < 0.05 ? { pattern: "uniform", count } : { pattern: "zipf", count, exponent };
}
