/** A set of changes that the search may propose, and the edit that makes them. */

import { groups } from "d3-array";
import type { Edit } from "../../scenarios/format/resolve.js";
import type { Seat as Dealt } from "../../scenarios/format/roster.js";
import type { ChangeFields } from "../../scenarios/format/schema.js";
import type { ConfigEntry } from "../../scenarios/format/values.js";
import { KNOBS, type Knob, type KnobValue } from "../../scenarios/platforms/knobs.js";
import type { Setting } from "../../scenarios/platforms/platform.js";
import { typedValue } from "../../scenarios/platforms/settings.js";
import type { Layout, Scenario } from "../../sim/model/scenario.js";
import { type Plan, replanned, type WrittenChange, withClusterConfig } from "../planned.js";
import type { Mend } from "../results.js";
import { mendingChange } from "./mends.js";

/** A new value for a stream's setting or, with no stream, the brokers'. */
export interface Turn {
  stream?: number;
  setting: Setting;
  value: KnobValue;
}

export type Seat = Required<Dealt>;

export interface Move {
  stream: number;
  partition: number;
  from: Seat;
  to: Seat;
  /** As estimated. */
  bytes: number;
  atMs: number;
  bytesPerSecond: number;
}

export interface Choice {
  turns: Turn[];
  moves: Move[];
  mends: Mend[];
}

export const NO_CHOICE: Choice = { turns: [], moves: [], mends: [] };

export const isEmpty = ({ turns, moves, mends }: Choice) => turns.length + moves.length + mends.length === 0;

export const sameSetting = (a: Omit<Turn, "value">, b: Omit<Turn, "value">) =>
  a.stream === b.stream && a.setting.knob === b.setting.knob;

export function withTurns(choice: Choice, turns: Turn[]): Choice {
  return {
    ...choice,
    turns: [...choice.turns.filter((old) => !turns.some((turn) => sameSetting(old, turn))), ...turns],
  };
}

/** The same for two choices only if they make the same changes. */
export function nameOf({ turns, moves, mends }: Choice): string {
  const settings = turns.map(({ stream, setting, value }) => `${stream} ${setting.knob} ${value}`);
  return JSON.stringify([settings.sort(), moves, mends]);
}

/** A turn takes the place of whatever was planned for its setting. Values are written as a person would. */
export function editOf(plan: Plan, { turns, moves, mends }: Choice, atMs = 0): Edit {
  const { scenario, typed } = plan;
  const entryOf = ({ setting, value }: Turn): ConfigEntry => [setting.name, typedValue(setting, value)];
  const isFixed = ({ setting }: Turn) => KNOBS[setting.knob].fixedForARun;
  const [fixed, live] = [turns.filter(isFixed), turns.filter((turn) => !isFixed(turn))];
  const settings = groups(live, ({ stream }) => stream).map(([stream, own]) => ({
    at: atMs,
    ...(stream !== undefined && { stream: scenario.streams[stream].name }),
    config: own.map(entryOf),
  }));
  const turned = new Set(turns.map(({ stream, setting }) => `${stream} ${setting.knob}`));
  const isReplaced = ({ stream }: WrittenChange, knob?: Knob) => turned.has(`${stream} ${knob}`);
  const mending = mends.map((mend) => mendingChange(mend, atMs));
  const edit = replanned(plan, isReplaced, [...settings, ...mending, ...placements(scenario, moves)]);
  return { ...edit, ...withClusterConfig(typed.fields, fixed.map(entryOf)) };
}

/** Where a stream's replicas are just before time zero. */
export function seatsOf({ streams, changes }: Scenario, stream: number): Seat[][] {
  const past = changes.findLast((one) => one.kind === "placement" && one.stream === stream && one.atMs < 0);
  const { placement, disks }: Layout = past?.kind === "placement" ? past : streams[stream];
  return placement.map((brokers, partition) =>
    brokers.map((broker, rank) => ({ broker, disk: disks?.[partition][rank] ?? 0 })),
  );
}

function placements(scenario: Scenario, moves: Move[]): ChangeFields[] {
  const { brokers } = scenario.cluster;
  return groups(moves, ({ stream }) => stream).map(([stream, own]) => ({
    at: own[0].atMs,
    stream: scenario.streams[stream].name,
    placement: seatsOf(scenario, stream).map((seats, partition) =>
      seats.map((seat) => {
        const to = own.find((move) => move.partition === partition && move.from.broker === seat.broker)?.to;
        const { id, disks } = brokers[(to ?? seat).broker];
        return { id, ...(to && disks.length > 1 && { dir: disks[to.disk].dir }) };
      }),
    ),
    throttle: own[0].bytesPerSecond,
  }));
}
