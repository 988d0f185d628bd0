/** `kafka-configs --describe`, with or without `--all`, of topics or of brokers. */
import { Rank, UNNAMED } from "../facts.js";
import { decoded, type Reader, topicOfCommand } from "./reader.js";
import { isTopicSetting } from "./setting-names.js";
import { settingList, stateBrokerSetting, stateTopicSetting } from "./settings.js";

const HEADER = /^(?:All |Dynamic |Default )?configs? for ([\w-]+?)s?[\s:](?:\s*'?([^\s']+)'?.*?)? are\b:?(.*)/i;
const SETTING = /^([a-z][\w.]*)=(.*?)(?:\s+sensitive=\w*(?:\s+synonyms=\{(.*?)\}?\s*$)?.*)?$/;
const FROM_BROKER = /(?:^|, ?)\w*BROKER_CONFIG:([\w.]+)=(.*?)(?=, ?[A-Z_]+:|$)/;

export const configsDescribe: Reader = (paste) => {
  /** What the last header was about. */
  let entity: { type: string; name: string; isAll: boolean } | undefined;

  function takeSetting(name: string, written: string, synonyms?: string): void {
    const [value, rank] = [decoded(written), Rank.inForce];
    const ofTopic = entity ? entity.type === "topic" : isTopicSetting(name);
    if (!ofTopic) {
      const broker = entity && /^\d+$/.test(entity.name) ? Number(entity.name) : undefined;
      const override = broker !== undefined && (!entity?.isAll || synonyms?.startsWith("DYNAMIC_BROKER_CONFIG:"));
      if (!entity || entity.type === "broker") stateBrokerSetting(paste, { name, value, rank, broker, override });
      return;
    }
    const topic = entity?.name ?? topicOfCommand(paste.command) ?? UNNAMED;
    const inherited = synonyms !== undefined && !synonyms.includes("TOPIC_CONFIG:");
    stateTopicSetting(paste, { topic, name, value, rank, inherited });
    // The first broker synonym is what the topic falls back to if its override goes.
    const fallback = FROM_BROKER.exec(synonyms ?? "");
    if (fallback) stateBrokerSetting(paste, { name: fallback[1], value: fallback[2], rank });
  }

  return {
    take(text) {
      const header = HEADER.exec(text);
      if (header) {
        entity = { type: header[1].toLowerCase(), name: header[2] ?? UNNAMED, isAll: /^all/i.test(text) };
        if (entity.type === "topic")
          paste.state({ kind: "topic", topic: entity.name, rank: Rank.inForce, defined: true, applies: "replaces" });
        else paste.state({ kind: "recognised" });
        for (const [name, value] of settingList(header[3].replace(/\s+sensitive=\w+ synonyms=\{.*?\}/g, ",")))
          takeSetting(name, value);
        return true;
      }
      const setting = SETTING.exec(text);
      if (!setting) return false;
      const described = text.includes(" sensitive=");
      if (!described && !(entity?.type === "topic" && isTopicSetting(setting[1]))) return false;
      if (described) takeSetting(setting[1], setting[2], setting[3]);
      else for (const [name, value] of settingList(text)) takeSetting(name, value);
      return true;
    },
  };
};
