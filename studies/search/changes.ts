/** A choice in the platform's own names, for people and for scripts. */

import { groups, sort } from "d3-array";
import { KNOBS, type KnobValue, SAME_AS_TOTAL } from "../../scenarios/platforms/knobs.js";
import type { Config } from "../../scenarios/platforms/platform.js";
import { commandValue, findSetting, parseSetting, typedValue } from "../../scenarios/platforms/settings.js";
import { countedText, fewOf, listText } from "../../scenarios/values/errors.js";
import type { Plan } from "../planned.js";
import type { ReplicaMove, SettingChange } from "../results.js";
import type { Choice, Move, Turn } from "./choice.js";
import { mendingText } from "./mends.js";

const LISTED = 3;

export function changeOf({ scenario, knobsAt }: Plan, { stream, setting, value }: Turn): SettingChange {
  const today = knobsAt(stream ?? 0, -1);
  const { localOf } = KNOBS[setting.knob];
  const from = (localOf && today[setting.knob] === SAME_AS_TOTAL ? today[localOf] : today[setting.knob]) ?? "";
  const textOf = (one: KnobValue) => (one === Infinity ? "no limit" : typedValue(setting, one));
  return {
    stream: stream === undefined ? null : scenario.streams[stream].name,
    setting: setting.name,
    from: commandValue(setting, from),
    to: commandValue(setting, value),
    fromText: textOf(from),
    toText: textOf(value),
  };
}

/** Of a stream or, with none, of the brokers. */
export function changesTo(plan: Plan, stream: number | undefined, config: Config): SettingChange[] {
  return Object.entries(config).flatMap(([name, value]) => {
    const setting = findSetting(plan.platform, stream === undefined ? "broker" : "stream", name);
    return setting ? changeOf(plan, { stream, setting, value: parseSetting(setting, value) }) : [];
  });
}

/** The brokers' first, and then by stream. */
export function changesIn(plan: Plan, { turns }: Choice): SettingChange[] {
  return sort(turns, ({ stream = -1 }) => stream).map((turn) => changeOf(plan, turn));
}

export function moveOf({ scenario }: Plan, { stream, partition, from, to }: Move): ReplicaMove {
  const [source, destination] = [from, to].map(({ broker }) => scenario.cluster.brokers[broker]);
  return {
    stream: scenario.streams[stream].name,
    partition,
    from: source.id,
    to: destination.id,
    ...(source.disks.length > 1 && { fromDir: source.disks[from.disk].dir }),
    ...(destination.disks.length > 1 && { toDir: destination.disks[to.disk].dir }),
  };
}

export const pairText = ({ setting, toText }: SettingChange) => `${setting}=${toText}`;

/** Such as `retention.ms=2d on orders and moving 2 replicas`. */
export function choiceText(plan: Plan, choice: Choice): string {
  const settings = groups(changesIn(plan, choice), ({ stream }) => stream).map(
    ([stream, own]) => `${own.map(pairText).join(" with ")} on ${stream ?? "the brokers"}`,
  );
  const more = settings.length - LISTED;
  return listText(
    [
      ...settings.slice(0, LISTED),
      ...(more > 0 ? [`changes to ${countedText(more, "more stream")}`] : []),
      ...(choice.moves.length > 0 ? [`moving ${countedText(choice.moves.length, "replica")}`] : []),
      ...fewOf(choice.mends.map(mendingText), "more like that"),
    ],
    "and",
  );
}
