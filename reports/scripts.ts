/** A plan as files for an operator to run: `apply.sh`, `undo.sh` and, if it moves replicas, `reassignment.json`. */
import { groups } from "d3-array";
import { platformOf } from "../scenarios/format/config.js";
import type { ScenarioFields } from "../scenarios/format/schema.js";
import {
  addConfigCommand,
  deleteConfigCommand,
  executeOptions,
  needsRestart,
  placementCheckLines,
  reassignCommand,
  reassignLines,
  threadSteps,
} from "../scenarios/platforms/kafka-tools.js";
import type { KnobValue, Policy } from "../scenarios/platforms/knobs.js";
import type { Config, Platform, Setting } from "../scenarios/platforms/platform.js";
import { policyChangeRefusal } from "../scenarios/platforms/rules.js";
import { commandValue, findSetting, parseSetting } from "../scenarios/platforms/settings.js";
import { shellQuote } from "../scenarios/platforms/shell.js";
import { InputError, indexOfName, quoted } from "../scenarios/values/errors.js";
import type { Scenario } from "../sim/model/scenario.js";
import type { ReplicaMove, SettingChange } from "../studies/results.js";
import { seatsOf } from "../studies/search/choice.js";
import { restartText } from "./wording/plan.js";

/** As a word of the shell, wherever the script is run from. */
const REASSIGNMENT = '"$(dirname -- "$0")/reassignment.json"';

type Change = Omit<SettingChange, "fromText" | "toText">;

interface Actions {
  changes: Change[];
  moves: ReplicaMove[];
  /** Without it, moves are not throttled. */
  throttleBytesPerS?: number;
  /** What no command does, such as starting a stopped cleaner. A setting that needs a restart belongs in `changes`. */
  byHand?: string[];
}

/** The cluster as it is today. Only its `fields` tell a stream's own settings from those that it inherits. */
export interface Today {
  scenario: Scenario;
  fields: ScenarioFields;
}

/** A change in the knob's unit. */
interface Turn {
  stream: string | null;
  setting: Setting;
  from: KnobValue;
  to: KnobValue;
  /** The stream, or the brokers, are to be left with no value of their own. */
  thenInherits?: boolean;
}

export function planScripts({ scenario, fields }: Today, actions: Actions): Record<string, string> {
  const { changes, moves, throttleBytesPerS = Infinity, byHand = [] } = actions;
  const platform = platformOf(fields);
  const turns = changes.map((change) => turnOf(platform, change));
  const turnsBack = turns.map((turn) => ({
    ...turn,
    from: turn.to,
    to: turn.from,
    thenInherits: !isStated(fields, turn),
  }));
  const [there, back] = [reassignment(scenario, moves, "to"), reassignment(scenario, moves, "from")];
  const { connection } = platform;
  const ifMoving = (lines: () => string[]) => (moves.length > 0 ? lines() : []);
  const apply = script(platform, "Makes the changes of a plan. It is safe to run again.", [
    // These come first, so that they are seen even if a command fails.
    [...restartSteps(turns), ...byHand].map((step) => say(`By hand: ${step}`)),
    ifMoving(() => (connection ? placementCheckLines(connection, REASSIGNMENT, back.partitions) : [])),
    settingLines(platform, turns),
    ifMoving(() =>
      connection
        ? reassignLines(connection, REASSIGNMENT, throttleBytesPerS)
        : [say("By hand: move the replicas as in reassignment.json.")],
    ),
  ]);
  const undo = script(platform, "Puts back the settings that apply.sh changed. It is safe to run again.", [
    settingLines(platform, turnsBack),
    restartSteps(turnsBack).map((step) => say(`By hand: ${step}`)),
    ifMoving(() => wayBack(platform, back, throttleBytesPerS).map(say)),
    [say("Data that was removed in the meantime does not return.")],
  ]);
  return {
    "apply.sh": apply,
    "undo.sh": undo,
    ...(moves.length > 0 && { "reassignment.json": `${JSON.stringify(there, null, 2)}\n` }),
  };
}

const say = (text: string) => `printf '%s\\n' ${shellQuote(text)}`;

function script({ connection }: Platform, purpose: string, blocks: string[][]): string {
  // A default address could be that of another cluster.
  const aimed = connection
    ? [`: "\${BOOTSTRAP_SERVER:?set it to HOST:PORT, and COMMAND_CONFIG to any client properties}"`]
    : [];
  const head = ["#!/usr/bin/env bash", `# ${purpose}`, "set -eu", ...aimed];
  return `${[head, ...blocks].flatMap((lines) => (lines.length > 0 ? lines.join("\n") : [])).join("\n\n")}\n`;
}

/** It is not done unasked, since the disk that they left was too full. */
function wayBack({ connection }: Platform, back: object, throttleBytesPerS: number): string[] {
  const lines = ["Replicas stay where they are. To move them back, save this as back.json:", JSON.stringify(back)];
  if (!connection) return lines;
  const command = reassignCommand(connection, "back.json");
  return [
    ...lines,
    "Then start the moves, and repeat the second command until it clears the throttles:",
    `${command} ${executeOptions(throttleBytesPerS)}`,
    `${command} --verify`,
  ];
}

function turnOf(platform: Platform, { stream, setting: name, from, to }: Change): Turn {
  const setting = findSetting(platform, stream === null ? "broker" : "stream", name);
  if (!setting || setting.fixed) throw new InputError(`${platform.title} does not let ${quoted(name)} be changed`);
  const read = (value: KnobValue) => parseSetting(setting, value === Infinity ? -1 : value);
  return { stream, setting, from: read(from), to: read(to) };
}

function isStated({ cluster, streams, changes = [] }: ScenarioFields, { stream, setting }: Turn): boolean {
  const implied = streams.length === 1 && stream !== null ? stream : null;
  const history = changes.filter((change) => change.at < 0 && (change.stream ?? implied) === stream);
  const holders = [stream === null ? cluster : streams.find(({ name }) => name === stream)];
  const entries = [...holders, ...history.sort((a, b) => a.at - b.at)].flatMap((holder) => holder?.config ?? []);
  return (entries.findLast(([name]) => name === setting.name)?.[1] ?? null) !== null;
}

function restartSteps(turns: Turn[]): string[] {
  return turns
    .filter(({ setting }) => needsRestart(setting))
    .map(({ setting, to, thenInherits }) => {
      const edit = thenInherits ? `remove ${setting.name} from` : `set ${setting.name}=${commandValue(setting, to)} in`;
      return restartText(edit);
    });
}

function settingLines(platform: Platform, turns: Turn[]): string[] {
  const live = turns.filter(({ setting }) => !needsRestart(setting));
  return groups(live, ({ stream }) => stream).flatMap(([stream, own]) => {
    const { connection, noCommands } = platform;
    const lowersAgeBound = own.some(({ setting, from, to }) => setting.knob === "ageBoundMs" && to < from);
    const set = (config: Config) => {
      if (stream === null && connection) return addConfigCommand(connection, stream, config);
      const command = platform.command(stream ?? "every broker", config, { lowersAgeBound });
      return noCommands ? say(command.replace("#", "By hand:")) : command;
    };
    const config = Object.fromEntries(own.map(({ setting, to }) => [setting.name, commandValue(setting, to)]));
    const inherited = own.filter(({ thenInherits }) => thenInherits).map(({ setting }) => setting.name);
    return [
      // On a second run these may be refused, and are not needed.
      ...own.flatMap((turn) => stepsOnTheWay(platform, turn)).map((step) => `${set(step)} || true`),
      // It comes before a deletion too, which then has something to delete.
      set(config),
      ...(connection && inherited.length > 0 ? [deleteConfigCommand(connection, stream, inherited)] : []),
    ];
  });
}

/** Where the platform refuses to go straight there. */
function stepsOnTheWay(platform: Platform, { setting: { name, knob }, from, to }: Turn): Config[] {
  if (knob === "policy" && policyChangeRefusal(platform, from as Policy, to as Policy)) return [{ [name]: "compact" }];
  const isThreads = knob === "cleanerThreads" && platform.connection;
  return isThreads ? threadSteps(Number(from), Number(to)).map((count) => ({ [name]: count })) : [];
}

/** What kafka-reassign-partitions takes: every replica of each partition that has a move, at one end of the moves. */
function reassignment(scenario: Scenario, moves: ReplicaMove[], end: "from" | "to") {
  const { cluster, streams } = scenario;
  const names = streams.map(({ name }) => name);
  const partitions = groups(
    moves,
    ({ stream }) => stream,
    ({ partition }) => partition,
  ).flatMap(([topic, byPartition]) => {
    const stream = indexOfName(topic, names, "stream", "there is no stream");
    const seats = seatsOf(scenario, stream);
    return byPartition.map(([partition, own]) => {
      const ids = (seats[partition] ?? []).map(({ broker }) => cluster.brokers[broker].id);
      const stray = own.find(({ from }) => !ids.includes(from));
      if (stray)
        throw new InputError(`broker ${stray.from} has no replica of partition ${partition} of ${quoted(topic)}`);
      const moveOf = (id: number) => own.find(({ from }) => from === id);
      const dirs = ids.map((id) => moveOf(id)?.[`${end}Dir`] ?? "any");
      const replicas = ids.map((id) => moveOf(id)?.[end] ?? id);
      return { topic, partition, replicas, ...(dirs.some((dir) => dir !== "any") && { log_dirs: dirs }) };
    });
  });
  return { version: 1, partitions };
}
