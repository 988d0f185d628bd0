/** A topic's writers: one for each way in which its keys are reused. */

import { sum } from "d3-array";
import { bytesText, shareText } from "../../../sim/model/words.js";
import { DAILY_MEAN } from "../../../sim/worse-writers.js";
import { utcText } from "../../values/times.js";
import { typedDuration, typedRate, typedShare, typedSize } from "../../values/units.js";
import type { Field } from "../print.js";
import type { Writes } from "./evidence.js";
import { type Findings, guessesField } from "./findings.js";
import type { KeyGroup, Keys } from "./keys.js";
import { cleanedBytes } from "./unexplained.js";

export function mergeWriters(writes: Writes, keys: Keys, findings: Findings): Field[][] {
  const { topic, keyCount, shape, rate, settings, current } = writes;
  let { groups } = keys;
  // A sample shows only the keys that are being written. Where some may be fresh, any size is explained.
  const isSampled = groups.length === 1 && settings.keyed && (keys.held ?? keyCount) === undefined;
  const count = isSampled ? groups[0].count : undefined;
  const heldBytes = sum(current?.value ?? []);
  const unexplained = count !== undefined && shape.measured && heldBytes > 2 * sum(cleanedBytes(writes, count));
  if (unexplained) {
    findings.note(
      `${topic}: at ${bytesText(heldBytes)} a copy, it is far larger than the sampled keys explain. ` +
        "Either most keys are dormant, or its cleaner has died. --key-count and log-cleaner.log tell which.",
    );
  }
  const room = Math.floor(heldBytes / shape.valueRecordBytes);
  if (count !== undefined && room > count) {
    const { value, ...source } = groups[0].keys;
    const comment = `${source.comment}; assumed: the log may also be full of dormant keys`;
    groups = [
      { ...groups[0], keys: { ...source, value: { ...value, existing: { low: count, high: room } }, comment } },
    ];
    findings.lack("keyCount", topic);
  }
  return groups.map((group) => {
    // Without compaction only the bytes a second matter.
    const guessed = {
      rate: rate.assumed,
      [DAILY_MEAN]: rate.value.isRough && !rate.assumed,
      keys: settings.keyed && (group.keys.assumed || unexplained),
      ...(group.guess && { [group.guess]: settings.keyed }),
      valueSize: !shape.measured && (settings.keyed || rate.value.unit === "records"),
    };
    const guesses = Object.entries(guessed).flatMap(([field, isGuess]) => (isGuess ? field : []));
    return [...writerFields(group, writes), ...guessesField(guesses)];
  });
}

function writerFields(group: KeyGroup, writes: Writes): Field[] {
  const { rate, shape, trend, pace } = writes;
  const { amount, low, unit, idleMs } = rate.value;
  const [lowRate, highRate] = [low ?? amount, amount].map((each) => typedRate(each * group.share, unit));
  const keyed = group.keys.value.pattern !== "none";
  const deletes = Math.min(group.count === undefined ? 1 : 0.99, group.deletes);
  return [
    {
      name: "name",
      value: group.name,
      comment: shape.from ? `${shape.from}: ${shareText(group.share)} of the records` : "assumed: one writer",
    },
    { name: "rate", value: lowRate === highRate ? highRate : { low: lowRate, high: highRate }, comment: rate.comment },
    ...(idleMs ? [{ name: "until", value: `-${typedDuration(idleMs)}`, comment: rate.comment }] : []),
    ...swingFields(pace),
    ...(trend ? [{ name: "growth", value: `${shareText(trend.value)}/mo`, comment: trend.comment }] : []),
    { name: "keys", ...group.keys },
    ...(keyed ? [shape.keySize] : []),
    ...shapeFields(group, writes),
    ...(deletes > 0
      ? [{ name: "deletes", value: typedShare(Number(deletes.toPrecision(3))), comment: shape.from }]
      : []),
  ];
}

/**
 * Fresh keys come in the same batches as reused ones, so a pass leaves them in thin batches, where a record costs more.
 * A writer of their own has batches that stay whole, so its records are given the difference.
 */
function shapeFields({ name, share }: KeyGroup, { shape, census }: Writes): Field[] {
  const extraBytes = ((census?.survivorBytes ?? 0) - shape.valueRecordBytes) * shape.compression;
  if (!name.endsWith("fresh-keys") || share === 1 || extraBytes < 1) return shape.fields;
  const comment = `${shape.from}: with what a record costs more once a pass has thinned its batch`;
  const headers = { name: "headerSize", value: typedSize(shape.headerBytes + extraBytes), comment };
  return [...shape.fields.filter((field) => field.name !== headers.name), headers];
}

function swingFields(pace: Writes["pace"]): Field[] {
  if (!pace?.value.swing) return [];
  const [{ share, peakAtMs }, { comment }] = [pace.value.swing, pace];
  return [
    { name: "dailySwing", value: typedShare(Number(share.toFixed(2))), comment },
    { name: "peakAt", value: utcText(peakAtMs).slice(11, 16), comment: `${comment}, in UTC` },
  ];
}
