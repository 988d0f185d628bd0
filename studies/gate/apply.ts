/** Turns the difference between a scenario and new definitions of topics or brokers into changes at time zero. */
import { group, groups, max, sum } from "d3-array";
import type { Edit, TypedScenario } from "../../scenarios/format/resolve.js";
import type { ChangeFields } from "../../scenarios/format/schema.js";
import { type Fact, factsOf, filesOf, Rank } from "../../scenarios/import/facts.js";
import { namesText } from "../../scenarios/import/merge/findings.js";
import { brokerCount, poolBytes, poolsOf } from "../../scenarios/import/merge/pools.js";
import { type OperatorFile, readFacts } from "../../scenarios/import/read-facts.js";
import { countedText, InputError, nearestName, problemText } from "../../scenarios/values/errors.js";
import type { Cluster, Stream } from "../../sim/model/scenario.js";
import { bytesText } from "../../sim/model/words.js";
import { type Ledger, SettingChanges } from "./settings.js";

export interface Applied extends Ledger {
  edit: Edit;
}

type Change = Omit<ChangeFields, "at">;

/** Throws for what Kafka, or a file's own tool, would refuse. */
export async function applyFiles(typed: TypedScenario, files: OperatorFile[]): Promise<Applied> {
  const { streams, cluster } = typed.resolved().scenario;
  const facts = await readFacts(files);
  const ledger = openLedger(facts);
  const names = streams.map(({ name }) => name);
  const byTopic = group(
    facts.filter((fact) => fact.kind === "topic" || fact.kind === "topic-setting"),
    ({ topic, source }) => {
      if (topic || names.length === 1) return topic || names[0];
      throw new InputError({ ...source, message: `this does not say which of ${namesText(names)} it is about` });
    },
  );
  const known = new Set(names);
  const unknown = [...byTopic.keys()].filter((topic) => !known.has(topic));
  if (unknown.length > 0) ledger.unjudged.push(newTopicsText(unknown, names));
  checkBrokers(cluster, facts, ledger);

  const ids = cluster.brokers.map(({ id }) => id);
  const settings = new SettingChanges(typed.fields, ids, withoutPartial(facts, ids, ledger), ledger);
  const changes = streams.flatMap((stream, index) => {
    const own = byTopic.get(stream.name) ?? [];
    const definition = definitionOf(stream.name, own);
    const config = settings.ofStream(index, own, definition);
    const all = [...(config.length > 0 ? [{ config }] : []), ...layoutChanges(stream, own, ledger)];
    if (all.length > 0 && definition?.applies === "creates" && stream.currentBytes !== undefined)
      ledger.unjudged.push(
        `${definition.source.file} only creates topics, and ${stream.name} exists, so it would stay as it is. Give the kafka-configs --alter command that changes it.`,
      );
    return all.map((change) => ({ at: 0, stream: stream.name, ...change }));
  });
  return {
    ...ledger,
    edit: { ...settings.cluster, changes: [...typed.fields.changes, ...settings.ofBrokers, ...changes] },
  };
}

/** What a reader could not take may be the very change, so it cannot be judged. */
function openLedger(facts: Fact[]): Ledger {
  const remarks = facts.filter((fact) => fact.kind === "note" || fact.kind === "left");
  const refused = remarks.filter(({ refused }) => refused);
  if (refused.length > 0) throw new InputError(refused.map(({ source, message }) => ({ ...source, message })));
  const placed = ({ source, message }: Pick<Fact, "source"> & { message: string }) =>
    problemText({ ...source, message });
  const guesses = facts.flatMap((fact) =>
    (fact.kind === "topic-setting" || fact.kind === "broker-setting") && fact.guess
      ? { ...fact, message: `${fact.name} is ${fact.value} ${fact.guess}: give the output of docker compose config.` }
      : [],
  );
  const unjudged = [...factsOf(facts, "left"), ...guesses].map((fact) => `It cannot be judged whole. ${placed(fact)}`);
  if (unjudged.length === 0 && !facts.some(({ kind }) => /^(?:topic|broker|cluster)/.test(kind)))
    throw new InputError({
      field: "--apply",
      message: "the files define no topic and no broker setting that bears on size",
    });
  return { applied: [], unjudged, notes: factsOf(facts, "note").map(placed) };
}

/** A scenario's brokers are alike, so what is set on only some of them cannot be applied. */
function withoutPartial(facts: Fact[], ids: number[], { unjudged }: Ledger): Fact[] {
  const overrides = factsOf(facts, "broker-setting").filter(({ override }) => override);
  const partial = groups(overrides, ({ name }) => name).flatMap(([name, given]): Fact[] => {
    const lacking = ids.find((id) => !given.some(({ broker }) => broker === id));
    if (lacking === undefined) return [];
    unjudged.push(`${filesOf(given)} does not set ${name} on broker ${lacking}. Set it on all, with --entity-default.`);
    return given;
  });
  return facts.filter((fact) => !partial.includes(fact));
}

function newTopicsText(topics: string[], streams: string[]): string {
  const meant = topics.length === 1 && nearestName(topics[0], streams);
  return (
    `The scenario has no stream for ${namesText(topics)}${meant ? ` (it has ${meant})` : ""}, so nothing says how much is written there. ` +
    `Add one to its streams, as in { name: ${topics[0]}, partitions: 1, replicas: 1, writers: [{ rate: 10GB/day, valueSize: 1KB }] }.`
  );
}

/** More brokers or disk than the scenario has can only help, so they are left out. */
function checkBrokers({ brokers, diskBytesPerBroker }: Cluster, facts: Fact[], { unjudged, notes }: Ledger): void {
  const pools = poolsOf(facts);
  const count = brokerCount(pools);
  const has = `${filesOf(pools)} has ${countedText(count, "broker")} and the scenario ${brokers.length}`;
  if (count > brokers.length) notes.push(`${has}. New brokers take nothing until replicas are moved to them.`);
  else if (count > 0 && count < brokers.length)
    unjudged.push(`${has}. Give every pool of brokers, or state the drain under the scenario's changes.`);
  const sizes = brokers.map(({ disks }) => sum(disks, ({ sizeBytes }) => sizeBytes) || (diskBytesPerBroker ?? 0));
  for (const pool of pools) {
    const bytes = poolBytes(pool) ?? Number.NaN;
    // It is short of disk if too few of the scenario's brokers are that small.
    const asSmall = sizes.filter((size) => size <= bytes).length;
    const sized = `${pool.source.file} gives a broker ${bytesText(bytes || 0)}`;
    if (bytes && asSmall < Math.min(pool.count ?? sizes.length, sizes.length))
      unjudged.push(`${sized}, less than the scenario does. State that size in the scenario, or with --set.`);
    else if (bytes > 1.1 * (max(sizes) || Number.NaN))
      notes.push(`${sized}. It is judged on the scenario's smaller disks.`);
  }
}

function definitionOf(topic: string, facts: Fact[]) {
  const definitions = factsOf(facts, "topic").filter((fact) => fact.defined);
  const last = definitions.at(-1);
  // In one file, two of Kafka's tools may describe a topic, and each broker may try to create it.
  const others = definitions
    .slice(0, -1)
    .filter(
      ({ source, rank, applies }) =>
        source.file !== last?.source.file || (rank === Rank.declared && applies !== "creates"),
    );
  if (!last || others.length === 0) return last;
  throw new InputError({
    ...last.source,
    message: `${topic} is also defined in ${filesOf(others)}; give only its new definition`,
  });
}

function layoutChanges({ name, placement }: Stream, facts: Fact[], { applied, notes }: Ledger): Change[] {
  const today = { partitions: placement.length, replicas: placement[0].length };
  return (["partitions", "replicas"] as const).flatMap((setting): Change[] => {
    const stated = factsOf(facts, "topic").findLast((fact) => fact[setting] !== undefined);
    const [from, to] = [today[setting], stated?.[setting]];
    if (!stated || to === undefined || to === from) return [];
    if (to > from) {
      applied.push({ stream: name, setting, from: `${from}`, to: `${to}`, removed: false, file: stated.source.file });
      return [{ [setting]: to }];
    }
    if (setting === "partitions")
      throw new InputError({
        ...stated.source,
        message: `${name} has ${from} partitions, and Kafka cannot lower that to ${to}`,
      });
    notes.push(`${name} is judged with its ${from} replicas: fewer free nothing until they are reassigned.`);
    return [];
  });
}
