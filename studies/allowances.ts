/** The two guards on harm, and the options that lift them. */
import { isInternalTopic } from "../scenarios/platforms/internal-topics.js";
import { globMatcher, matching } from "../scenarios/values/patterns.js";
import type { Scenario } from "../sim/model/scenario.js";
import { countText, keysText } from "../sim/model/words.js";
import type { Block, Harm } from "./results.js";

export interface Allowances {
  /** Lets the answer lose live keys of a stream that is compacted today. */
  allowKeyLoss?: boolean;
  /** Lets it make readers miss records: any, or those whose names match a glob. */
  allowReaderLoss?: boolean | string[];
}

export function checkAllowances({ streams }: Scenario, { allowReaderLoss }: Allowances): void {
  const names = streams.flatMap(({ readers }) => readers.map(({ name }) => name));
  if (Array.isArray(allowReaderLoss)) matching(names, allowReaderLoss, "--allow-reader-loss", "reader", globMatcher);
}

export function mayMiss(reader: string, { allowReaderLoss = false }: Allowances): boolean {
  return Array.isArray(allowReaderLoss)
    ? allowReaderLoss.some((pattern) => pattern === reader || globMatcher(pattern)(reader))
    : allowReaderLoss;
}

/** What a harm takes that it may not. */
export function blocksOf(harm: Harm[], allowances: Allowances): Block[] {
  return harm.flatMap(({ stream, compactedToday, lostKeys, readers }) => [
    ...(isInternalTopic(stream)
      ? [{ stream, text: `sets a retention on ${stream}, which holds Kafka's own state` }]
      : []),
    ...(compactedToday && lostKeys > 0 && !allowances.allowKeyLoss
      ? [
          {
            stream,
            text: `loses ${keysText(lostKeys)} of ${stream} (compacted today)`,
            option: "--allow-key-loss",
          },
        ]
      : []),
    ...readers
      .filter(({ name, missesToday }) => !missesToday && !mayMiss(name, allowances))
      .map(({ name, missedRecords }) => ({
        stream,
        text: `makes ${name} miss ${countText(missedRecords)} records of ${stream}`,
        option: "--allow-reader-loss",
      })),
  ]);
}
