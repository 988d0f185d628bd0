import {
  KAFKA_BROKER_NAMES,
  KAFKA_TOPIC_NAMES,
  OLDER_BROKER_NAMES,
  OLDER_TOPIC_NAMES,
  OPEN_BROKER_FAMILIES,
  OPEN_TOPIC_FAMILIES,
} from "./kafka-names.js";
import { kafkaTools } from "./kafka-tools.js";
import { KNOBS, type Knob, knobsWhere, USUAL_KNOBS } from "./knobs.js";
import { LEVELS, type Platform, type Setting } from "./platform.js";
import { CONNECTION } from "./shell.js";

/** A setting for each of a knob's names in the table. */
export function settingsOf(knob: Knob): Setting[] {
  const { names, takes, min, max, unlimited, advised } = KNOBS[knob];
  return LEVELS.flatMap((level) =>
    names[level].map((name) => {
      const ownUnit = (["minutes", "hours"] as const).find((unit) => name.endsWith(`.${unit}`));
      return { name, knob, level, takes: ownUnit ?? takes, min, max, unlimited, advised };
    }),
  );
}

export const kafka: Platform = {
  name: "kafka",
  title: "Apache Kafka",
  evidence: "measured",
  offers: { keyed: "by dirty ratio", age: "any length", bytes: "per partition", tiering: "not with compaction" },
  settings: knobsWhere(({ generic }) => !generic).flatMap(settingsOf),
  otherNames: {
    stream: { names: [...KAFKA_TOPIC_NAMES, ...OLDER_TOPIC_NAMES], families: OPEN_TOPIC_FAMILIES },
    broker: { names: [...KAFKA_BROKER_NAMES, ...OLDER_BROKER_NAMES], families: OPEN_BROKER_FAMILIES },
  },
  defaults: USUAL_KNOBS,
  formatOverhead: true,
  ...kafkaTools(CONNECTION),
};
