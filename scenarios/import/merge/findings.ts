/** What the merger has to say beside the scenario: notes, and what is missing with the command that supplies it. */

import { CONNECTION, shellQuote } from "../../platforms/shell.js";
import { fewOf, listText } from "../../values/errors.js";
import type { Field } from "../print.js";

/** A value, with the file that it came from or the reason that it is assumed. */
export interface Sourced<Value> {
  value: Value;
  comment: string;
  assumed?: boolean;
}

export function assumed<Value>(value: Value, why: string): Sourced<Value> {
  return { value, comment: `assumed: ${why}`, assumed: true };
}

export function guessesField(fields: string[]): Field[] {
  return fields.length === 0
    ? []
    : [{ name: "assumed", value: fields, comment: "assumed values are also tried at their worse end" }];
}

export function changeAtZero(change: Record<string, string | number>, comment: string): Field[] {
  return Object.entries({ at: 0, ...change }).map(([name, value]) => ({ name, value, comment }));
}

export interface Missing {
  what: string;
  commands: string[];
}

const OFFSETS = `(date -u; kafka-get-offsets.sh ${CONNECTION})`;

/** The newest records of the topic's largest partition on this broker, without their values: a few megabytes at most. */
function dumpCommands(topic: string): string[] {
  const folders = `find $LOG_DIRS -maxdepth 1 -regex ${shellQuote(`.*/${topic}-[0-9]*`)} -exec du -s {} +`;
  return [
    `dir=$(${folders} | sort -n | tail -n 1 | cut -f 2)`,
    `kafka-dump-log.sh --print-data-log --max-bytes 20000000 --files "$(ls "$dir"/*.log | tail -n 2 | paste -sd, -)" | grep -aE '^(Dumping|baseOffset:|\\| offset:) ' | LC_ALL=C sed 's/ payload: .*//' | gzip > ${shellQuote(`sample-${topic}-`)}"$(hostname)".gz`,
  ];
}

/** For each thing that may be missing: how to name it, and the commands that supply it for one topic. */
const SUPPLIES = {
  layout: ["partitions, replicas and topic settings", () => [`kafka-topics.sh ${CONNECTION} --describe > topics.txt`]],
  brokerSettings: [
    "the brokers' settings",
    () => [`kafka-configs.sh ${CONNECTION} --describe --all --entity-type brokers > brokers.txt`],
  ],
  size: ["today's size", () => [`(date -u; kafka-log-dirs.sh ${CONNECTION} --describe) > log-dirs.txt`]],
  sizeLater: [
    "whether anything is removed, from its size a day later",
    () => [`sleep 86400; (date -u; kafka-log-dirs.sh ${CONNECTION} --describe) > log-dirs-later.txt`],
  ],
  partitionSizes: ["the size of each partition (on a broker)", () => ["du -k $LOG_DIRS > du.txt"]],
  rate: [
    "a measured rate, from a first and a second snapshot",
    () => [`${OFFSETS} > offsets-1.txt; sleep 3600; ${OFFSETS} > offsets-2.txt`],
  ],
  wholeDay: [
    "how it is written at other hours, from snapshots a day apart",
    () => [`${OFFSETS} > offsets-1.txt; sleep 86400; ${OFFSETS} > offsets-2.txt`],
  ],
  records: ["record sizes, batches and key reuse, from a partition's newest segments (on a broker)", dumpCommands],
  batches: ["batch sizes and compression, which only a dump shows (on a broker)", dumpCommands],
  keyCount: [
    "the number of keys, which the team that writes them may know",
    (topic: string) => [`streamfit import ... --key-count ${shellQuote(`${topic}=`)}COUNT`],
  ],
  cleanerSpeed: [
    "the cleaner's speed and health, and the keys that it counts (on a broker)",
    () => ['tail -n 100000 "$KAFKA_HOME"/logs/log-cleaner.log | gzip > cleaner.gz'],
  ],
  disk: [
    "the size of a broker's disk, or with DIR=SIZE of each directory's, to judge against",
    () => ["df -k $LOG_DIRS > df.txt", "streamfit import ... --disk SIZE"],
  ],
} satisfies Record<string, [string, (topic: string) => string[]]>;

type Supply = keyof typeof SUPPLIES;

export class Findings {
  readonly notes = new Set<string>();
  private readonly topicsBySupply = new Map<Supply, Set<string>>();

  note(message: string): void {
    this.notes.add(message);
  }

  lack(supply: Supply, topic?: string): void {
    const topics = this.topicsBySupply.get(supply) ?? new Set();
    this.topicsBySupply.set(supply, topic === undefined ? topics : topics.add(topic));
  }

  missing(): Missing[] {
    return (Object.keys(SUPPLIES) as Supply[]).flatMap((supply) => {
      const lacking = this.topicsBySupply.get(supply);
      if (!lacking) return [];
      const [[what, commands], topics] = [SUPPLIES[supply], [...lacking]];
      return {
        what: topics.length > 0 ? `For ${namesText(topics)}: ${what}` : `For the cluster: ${what}`,
        commands: commands(topics[0]),
      };
    });
  }
}

export const namesText = (names: string[]) => listText(fewOf(names), "and");
