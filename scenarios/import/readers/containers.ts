/** Containers, as Compose and Kubernetes describe them: which are brokers, their variables, and the topics they make. */
import { sum } from "d3-array";
import { Rank } from "../facts.js";
import { takeCommands, takeCreatedTopics, withVariable } from "./commands.js";
import type { Part } from "./part.js";
import type { Paste } from "./reader.js";
import { bearsOnSize, isBrokersOwn, nearMiss, SIZE_WORDS, shown, variableSetting } from "./setting-names.js";
import { filledIn, stateBrokerSetting } from "./settings.js";
import { countOf } from "./topic.js";

const BROKER_IMAGE = /(?:^|\/)(?:(?:cp-)?(?:enterprise-)?kafka(?:-native|-kraft)?|cp-server|confluent-local)(?:[:@]|$)/;
const OF_A_BROKER = /^(?:(?:advertised\.)?listeners|advertised\.host\.name|process\.roles)$/;
const STARTS_BROKER = /kafka-server-start|docker\/run|\/run\.sh|start-kafka/;

type Settings = Map<string, string | undefined>;
type Role = "broker" | "part of a broker" | "controller" | "other";

interface Variable {
  name: string;
  value: string;
  line: number;
}

/** From a map, a list of `NAME=value`, or a list of `{ name, value }`. One with no value is filled in elsewhere. */
export function variablesOf(environment: Part): Variable[] {
  return environment.parts.map((part) => {
    const { line } = part;
    if (!environment.isList) return { name: part.key, value: part.text || "$", line };
    const [name = "", ...rest] = part.text?.split("=") ?? [part.at("name").text, part.at("value").text];
    return { name: name.trim(), value: rest.join("=") || "$", line };
  });
}

export function stateVariables(paste: Paste, variables: Variable[], broker?: number): void {
  for (const { name: variable, value, line } of variables) {
    const name = variableSetting(variable);
    if (variable === "KAFKA_CREATE_TOPICS") takeCreatedTopics(paste, value, line);
    else if (name) stateBrokerSetting(paste, { name, value, rank: Rank.declared, broker }, line);
    else leaveVariable(paste, { name: variable, value, line });
  }
}

/** Gives the broker, if it is known to be one. A part of a file may have a broker's settings and not say so. */
export function takeContainer(paste: Paste, container: Part): { isRead: boolean; broker?: { id?: number } } {
  const variables = variablesOf(container.first(["environment", "env"]));
  const settings = new Map(variables.map(({ name, value }) => [variableSetting(name) ?? "", filledIn(value)?.text]));
  const words = ["entrypoint", "command", "args"].map((field) => container.at(field));
  const script = words
    .flatMap((part) => (part.isList ? part.parts : part))
    .map(({ text }) => text ?? "")
    .join(" ");
  const { line } = words.findLast(({ exists }) => exists) ?? container;
  const makesTopics = takeCommands(
    paste,
    variables.reduce((text, { name, value }) => withVariable(text, name, value), script),
    line,
  );
  const role = roleOf(container, settings, script, makesTopics);
  if (role === "other") for (const variable of variables) leaveVariable(paste, variable);
  if (role === "other" || role === "controller") return { isRead: makesTopics };

  const id = idOf(settings);
  paste.state({ kind: "recognised" });
  stateVariables(paste, variables, id);
  for (const [, name, value] of script.matchAll(/--override[ =]["']?([\w.]+)=["']?([^\s"']*)/g))
    stateBrokerSetting(paste, { name, value, rank: Rank.declared, broker: id }, line);
  const mounted = container
    .at("volumes")
    .parts.filter(({ text }) => /(?:server|kafka)[\w.-]*\.properties/.test(text ?? ""));
  for (const { path, line } of [container.first(["env_file", "envFrom", "extends"]), ...mounted].filter(
    ({ exists }) => exists,
  ))
    paste.state(
      {
        kind: "left",
        message: `${shown(path)} may hold more settings: give that file in place of this one, or docker compose config.`,
      },
      line,
    );
  return { isRead: true, broker: role === "broker" ? { id } : undefined };
}

function idOf(settings: Settings): number | undefined {
  const id = settings.get("node.id") ?? settings.get("broker.id") ?? "";
  return /^\d{1,9}$/.test(id) ? Number(id) : undefined;
}

/** Kafka's image also runs its tools, and clients have variables that start with `KAFKA_` too. */
function roleOf(container: Part, settings: Settings, script: string, makesTopics: boolean): Role {
  if (!/broker/.test(settings.get("process.roles") ?? "broker")) return "controller";
  const names = [...settings.keys()];
  const image = (container.at("image").text ?? "").replace(/\$\{\w+:?-(.*)\}$/, "$1");
  const isKafka = BROKER_IMAGE.test(image) || (container.at("build").exists && /^kafka-?\d*$/.test(container.key));
  const isNamed = idOf(settings) !== undefined || names.some((name) => OF_A_BROKER.test(name));
  if (STARTS_BROKER.test(script) ? isNamed || isKafka : isNamed ? !makesTopics : isKafka && script.trim() === "")
    return "broker";
  const isOfLogs = (name: string) =>
    name.startsWith("log.") && (bearsOnSize("broker", name) || nearMiss("broker", name, ""));
  const isOfBrokers = (name: string) => name === "create.topics" || isBrokersOwn(name);
  return names.some(isOfLogs) || ((isKafka || image === "") && names.some(isOfBrokers)) ? "part of a broker" : "other";
}

function leaveVariable(paste: Paste, { name, value, line }: Variable): void {
  // Connect and ksqlDB say how many copies their own small topics have.
  if (!/kafka|topic|^log_/i.test(name) || !SIZE_WORDS.test(name.replace("REPLICATION", ""))) return;
  paste.state({ kind: "left", message: `${shown(name, value)} is not a variable that a broker reads.` }, line);
}

/** A Compose file, or a part of one: some services, one service, or its variables. */
export function takeCompose(paste: Paste, root: Part): boolean {
  const isService = (part: Part) => part.first(["environment", "env", "image", "command", "entrypoint"]).exists;
  const hasVariables = (part: Part) =>
    variablesOf(part.first(["environment", "env"])).some(({ name }) => variableSetting(name));
  if (root.isList && variablesOf(root).some(({ name }) => variableSetting(name))) {
    stateVariables(paste, variablesOf(root));
    return true;
  }
  const whole = root.at("services").parts.filter(isService);
  const services = whole.length > 0 ? whole : [...root.all()].filter(hasVariables);
  const brokers = services.flatMap((service) => {
    const { broker } = takeContainer(paste, service);
    return broker
      ? { ...broker, count: countOf(paste, "brokers", service.first(["deploy.replicas", "scale"]), 0) ?? 1 }
      : [];
  });
  const ids = brokers.flatMap(({ id }) => id ?? []);
  if (brokers.length > 0 && whole.length > 0)
    paste.state({ kind: "brokers", pool: "", count: sum(brokers, ({ count }) => count), ids, volumes: [] }, root.line);
  else if (whole.length > 0)
    paste.pass("this is a Compose file, but none of its services is a Kafka broker", false, root.line);
  return services.length > 0;
}
