/** `server.properties`, the dump that a broker logs as it starts, and `KAFKA_*` or `KAFKA_CFG_*` variables. */
import { Rank } from "../facts.js";
import type { Reader } from "./reader.js";
import { isBrokerSetting, isTopicSetting, stateBrokerSetting } from "./settings.js";

const ASSIGNMENT =
  /^(?:export |ENV |- |-e |--env |--override )?\s*["']?([A-Za-z][\w.]*)["']?(\s*[=:]\s*|\s+(?=[\d-]))(.*)/;
/** Kubernetes gives a variable's name and its value a line each. */
const VARIABLE_NAME = /^(?:- )?name:\s*["']?(KAFKA_\w+)/;

export const brokerSettings: Reader = (paste) => {
  let variable: string | undefined;
  let inStartUpDump = false;
  /** A start-up log also dumps its clients' and its topics' settings, under names that the broker's share. */
  let inOtherDump = false;

  return {
    take(text) {
      const dump = /(\w+Config) values:/.exec(text);
      if (dump) [inStartUpDump, inOtherDump] = [true, !/^(?:Kafka|RemoteLogManager)Config$/.test(dump[1])];
      const named = variable;
      variable = VARIABLE_NAME.exec(text)?.[1];
      if (dump || variable) return true;
      const match = ASSIGNMENT.exec(text);
      if (!match || (inOtherDump && match[2] === " = ")) return false;
      const name = settingName(match[1] === "value" && named ? named : match[1]);
      const value = match[3].replace(/(?<!\s)\s+#.*|(?<!\s)\s*[,\\]\s*$/, "").replace(/["']/g, "");
      if (isBrokerSetting(name)) stateBrokerSetting(paste, name, value, inStartUpDump ? Rank.startUp : Rank.declared);
      else if (!isTopicSetting(name)) return false;
      else paste.state({ kind: "note", message: `${name} is a topic's setting, which a broker ignores: left out.` });
      return true;
    },
  };
};

function settingName(name: string): string {
  return name.startsWith("KAFKA_")
    ? name
        .replace(/^KAFKA_(?:CFG_)?/, "")
        .replaceAll("_", ".")
        .toLowerCase()
    : name;
}
