/** Commands that make or alter topics, pasted or in a container's script. */

import { Rank } from "../facts.js";
import { decoded, type Paste, type Reader } from "./reader.js";
import { settingList, stateBrokerSetting } from "./settings.js";
import { stateTopic } from "./topic.js";

/** What ends a command. In a folded block of YAML, only the next one's name does. */
const BETWEEN = /[\n;&|]|(?=kafka-(?:topics|configs)(?:\.\w+)? +-)/;
/** A script often has the tool's name in a variable. */
export const ALTERS =
  /(?:kafka-(?:topics|configs)\b|\$[{(]?\w+[})]?"? +--).*--(?:create|alter|delete)(?:\s|$)|\s--create\s.*--topic\b/;
const LOOP = /\bfor (\w+) in ([\w\s."'-]{1,5000}?)[;\n]\s*do\s(.{1,5000}?)\bdone\b/gs;
const OPTION = /\s--([a-z-]+)(?:[=\s]+(?!--)((?:"[^"\n]*"|'[^'\n]*'|[^\s"'])+))?/g;

export const pastedCommand: Reader = (paste) => {
  const { line } = paste;
  return {
    take: () => false,
    end() {
      if (!/^(?:#|\/\/)/.test(paste.command)) takeCommands(paste, decoded(paste.command), line);
      else if (ALTERS.test(paste.command))
        paste.state(
          { kind: "note", message: "This command is taken for a comment. If it was run, remove the #." },
          line,
        );
    },
  };
};

/** Gives whether any of them bears on a topic. */
export function takeCommands(paste: Paste, script: string, line: number): boolean {
  const commands = script
    .replace(/^\s*#.*/gm, "")
    .replace(/\\\s|\n *(?=--)/g, " ")
    .replace(LOOP, (_, name: string, words: string, body: string) =>
      (words.match(/[\w.-]+/g) ?? []).map((word) => withVariable(body, name, word)).join("\n"),
    )
    .split(BETWEEN);
  return commands.filter((command) => ALTERS.test(command) && takeCommand(paste, command, line)).length > 0;
}

/** Compose doubles the `$` of a variable that it leaves to the shell. */
export function withVariable(script: string, name: string, value: string): string {
  return script.replace(/\$\$?(?:\{(\w+)\}|(\w+))/g, (whole, braced, bare) =>
    (braced ?? bare) === name ? value : whole,
  );
}

function takeCommand(paste: Paste, command: string, line: number): boolean {
  const options = [...command.matchAll(OPTION)].map(([, name, value = ""]) => [name, value.replace(/["'\\]/g, "")]);
  const all = (wanted: string) => options.flatMap(([name, value]) => (name === wanted ? value : []));
  const creates = all("create").length > 0;
  const [name] = [...all("topic"), ...(/^topics?$/.test(all("entity-type")[0]) ? all("entity-name") : [])];
  if (/^(?:user|client|ip)s?$/.test(all("entity-type")[0])) return false;
  const unread = ["delete", "delete-config", "add-config-file"].find((option) => all(option).length > 0);
  const settings = [...all("config"), ...all("add-config")].flatMap((list) => settingList(list.replace(/[[\]]/g, "")));
  if (!unread && /^brokers?$/.test(all("entity-type")[0])) {
    const [id] = all("entity-name");
    const one = /^\d+$/.test(id) && { broker: Number(id), override: true };
    for (const [name, value] of settings) stateBrokerSetting(paste, { name, value, rank: Rank.declared, ...one }, line);
    return true;
  }
  if (unread || name === undefined) {
    const message = `A command with ${unread ? `--${unread}` : "no topic"}: give what --describe prints after it.`;
    paste.state({ kind: "left", message }, line);
    return true;
  }
  const assigned = all("replica-assignment")[0]?.split(",");
  stateTopic(paste, {
    name,
    line,
    partitions: { text: all("partitions")[0] ?? assigned?.length.toString(), line },
    replicas: { text: all("replication-factor")[0] ?? assigned?.[0].split(":").length.toString(), line },
    settings: settings.map(([name, value]) => ({ name, value, line })),
    applies: creates ? "creates" : undefined,
  });
  for (const [partition, holders] of assigned?.entries() ?? []) {
    const brokers = [...new Set(holders.split(":").map(Number))];
    if (brokers.every(Number.isSafeInteger)) paste.state({ kind: "placement", topic: name, partition, brokers }, line);
  }
  return true;
}

/** `KAFKA_CREATE_TOPICS`: a list of `name:partitions:replicas`, each with a policy if it is not the default. */
export function takeCreatedTopics(paste: Paste, list: string, line: number): void {
  const topics = list
    .replace(/^\$\{\w+:?-(.*)\}$/s, "$1")
    .split(/[,\s]+(?!(?:compact|delete)(?:[,\s]|$)|--config|[\w.]+=)/);
  for (const topic of topics.filter((each) => !/^(?:|true|false)$/.test(each))) {
    const [name, partitions, replicas, rest = ""] = topic.split(/:(?![^{]*\})/);
    // The image puts what follows on its command line, which people use to set more.
    const settings = rest ? settingList(`cleanup.policy=${rest.replace(/\s+--config[= ]/g, ",")}`) : [];
    stateTopic(paste, {
      name,
      line,
      partitions: { text: partitions || undefined, line },
      replicas: { text: replicas || undefined, line },
      settings: settings.map(([name, value]) => ({ name, value, line })),
      applies: "creates",
    });
  }
}
