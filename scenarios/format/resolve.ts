/** From a draft to the simulator's scenario: every field checked, every default filled in and listed. */

import * as path from "pathe";
import { refusals } from "../../sim/limits.js";
import type { Cluster, Scenario } from "../../sim/model/scenario.js";
import type { Knobs } from "../platforms/knobs.js";
import { parseDate } from "../values/times.js";
import { readChanges } from "./changes.js";
import { checkNamesDiffer } from "./checks.js";
import { readCluster } from "./cluster.js";
import { compacts, inForce, platformOf } from "./config.js";
import { checkBrokerSettings, checkStreamSettings } from "./config-checks.js";
import { assumeBrokerDefaults } from "./config-defaults.js";
import { assumeClusterDefaults, assumeOtherDefaults } from "./defaults.js";
import type { Draft } from "./draft.js";
import { readFields } from "./fields.js";
import { resolveMoves } from "./moves.js";
import { needsRun, otherEnds, rebased } from "./other-ends.js";
import { type Path, valueAt } from "./paths.js";
import { Dealer } from "./placement.js";
import { rangedWriters } from "./ranged-writers.js";
import { readConfig } from "./read-config.js";
import { type Range, Reading, type ResolveOptions } from "./reading.js";
import { Roster } from "./roster.js";
import { runLength } from "./run-length.js";
import { type ChangeFields, type ScenarioFields, scenarioSchema } from "./schema.js";
import { sliceThinly } from "./slices.js";
import { readStream } from "./streams.js";
import { readTargets } from "./targets.js";
import type { Opening } from "./timeline.js";

export type { Range, ResolveOptions };

/** Fields to take the place of the scenario's own, in milliseconds, bytes and shares. It is plain data. */
export type Edit = Partial<Omit<ScenarioFields, "start">>;

export interface Resolved {
  scenario: Scenario;
  /** The settings of a stream and of its brokers, once the changes up to a moment have been made. */
  knobsAt(stream: number, atMs: number): Knobs;
}

/** Throws an `InputError` with everything that is wrong with the draft. */
export function resolveScenario(draft: Draft, options: ResolveOptions = {}): Scenario {
  return new TypedScenario(draft, options).resolved().scenario;
}

/**
 * A draft whose text has been parsed and whose ranges are settled. It can be resolved with any edit: only the streams
 * that the edit bears on are checked again, and the others stay the very same objects.
 */
export class TypedScenario {
  /** They hold stand-ins for what is wrong, so rely on them only once the scenario has resolved. */
  readonly fields: ScenarioFields & { changes: ChangeFields[] };
  private readonly reading: Reading;
  private rangedWriters?: Scenario["rangedWriters"];
  private readonly rewind: ReturnType<Reading["checkpoint"]>;

  constructor(
    readonly draft: Draft,
    private readonly options: ResolveOptions = {},
  ) {
    this.reading = new Reading(draft, options);
    readStart(this.reading);
    const fields = readFields(this.reading, scenarioSchema);
    this.fields = { ...fields, changes: withOrigins(fields.changes ?? [], ["changes"]) };
    this.rewind = this.reading.checkpoint();
  }

  /** Throws an `InputError` with everything that is wrong. `ranges` are those that bear on the result. */
  resolved(edit: Edit = {}): Resolved & { ranges: Range[] } {
    const fields = { ...this.fields, ...edit };
    const changes = new Map(fields.changes?.map((change) => [change.origin?.join(), change]));
    this.rewind((place) => {
      const depth = place.indexOf("changes") + 2;
      const now =
        depth > 1 ? valueAt(changes.get(place.slice(0, depth).join()), place.slice(depth)) : valueAt(fields, place);
      return Object.is(now, valueAt(this.fields, place));
    });
    const resolved = { ...read(this.reading, fields), ranges: this.reading.ranges };
    if (!this.options.choose) this.addOtherEnds(resolved.scenario, resolved.ranges, edit);
    return resolved;
  }

  private addOtherEnds(scenario: Scenario, ranges: Range[], edit: Edit): void {
    const resolvedBy = (choose: ResolveOptions["choose"]) => {
      const other = new TypedScenario(this.draft, { ...this.options, choose });
      return other.resolved(rebased(edit, this.fields, other.fields)).scenario;
    };
    // Only a change can do harm.
    if (scenario.changes.length + scenario.laterChanges.length > 0) {
      this.rangedWriters ??= rangedWriters(scenario, ranges, (choose) =>
        resolveScenario(this.draft, { ...this.options, choose }),
      );
      if (this.rangedWriters) scenario.rangedWriters = this.rangedWriters;
    }
    const doubted = ranges.filter(needsRun);
    if (doubted.length > 0) scenario.otherEnds = otherEnds(doubted, resolvedBy);
  }
}

export function withOrigins(changes: ChangeFields[], listPath: Path): ChangeFields[] {
  return changes.map((change, index) => ({ ...change, origin: [...listPath, index] }));
}

function read(reading: Reading, fields: ScenarioFields): Resolved {
  if (fields.streams.length === 0) reading.refuse(["streams"], "the list is empty; give at least one stream");
  checkNamesDiffer(reading, fields.streams, ["streams"]);
  checkNamesDiffer(reading, fields.alternatives ?? [], ["alternatives"]);

  const { opening, cluster } = readOpening(reading, fields);
  const { platform, broker, dealer } = opening;
  const { periods, changes: steps } = readChanges(reading, opening, fields.changes ?? []);

  const shared = {
    platform,
    historyMs: fields.history ?? 0,
    growthPerMs: fields.growth ?? 0,
    sparseFiles: cluster.sparseFiles,
    hasSeveralDirs: cluster.brokers.some(({ disks }) => disks.length > 1),
  };
  const compacting = periods.some((ofStream) => ofStream.some(({ knobs }) => compacts(knobs)));
  const tiered = periods.some((ofStream) => ofStream.some(({ knobs }) => knobs.tiered));
  assumeClusterDefaults(reading, fields, platform, cluster, { compacting, tiered });
  assumeBrokerDefaults(reading, platform, inForce(platform, broker), compacting);
  const streams = opening.streams.map(({ fields: stream, layout }, index) =>
    reading.remembered(stream, [index, periods[index], layout, shared], () =>
      readStream(reading, stream, layout, ["streams", index], { periods: periods[index], ...shared }),
    ),
  );
  const estate = { cluster, streams, historyMs: shared.historyMs };
  const targets = readTargets(reading, fields, dealer.roster);
  const changes = resolveMoves(reading, dealer, estate, steps);
  for (const [index, alternative] of (fields.alternatives ?? []).entries()) {
    const own = withOrigins(alternative.changes, ["alternatives", index, "changes"]);
    reading.apart(() => resolveMoves(reading, dealer, estate, readChanges(reading, opening, own).changes));
  }
  const plan = { cluster, streams, changes, targets };
  const lengths = runLength(reading, fields, plan);
  reading.stopIfRefused();

  const { file } = reading.draft;
  let scenario: Scenario = {
    name: fields.name ?? (file ? path.parse(file).name : "scenario"),
    ...(reading.start && { start: reading.start }),
    seed: fields.seed ?? 1,
    engine: readEngine(reading, fields),
    ...plan,
    ...lengths,
    changes: changes.filter(({ atMs }) => atMs <= lengths.durationMs),
    laterChanges: changes.filter(({ atMs }) => atMs > lengths.durationMs && atMs <= lengths.horizonMs),
    assumptions: reading.assumptions,
    warnings: reading.warnings,
  };
  if (platform.sliced) scenario = sliceThinly(reading, scenario);
  for (const { stream, message } of refusals(scenario)) {
    reading.refuse(stream === undefined ? ["duration"] : ["streams", stream], message);
  }
  reading.stopIfRefused();
  assumeOtherDefaults(reading, fields, scenario);
  return {
    scenario,
    knobsAt: (stream, atMs) => (periods[stream].findLast(({ fromMs }) => fromMs <= atMs) ?? periods[stream][0]).knobs,
  };
}

/** The cluster, and each stream's settings and placement, before any change. */
function readOpening(reading: Reading, fields: ScenarioFields): { opening: Opening; cluster: Cluster } {
  const platform = platformOf(fields);
  const broker = readConfig(reading, platform, "broker", fields.cluster?.config, ["cluster", "config"]);
  const force = inForce(platform, broker);
  checkBrokerSettings(reading, force);
  const cluster = readCluster(reading, fields, platform, force.knobs);
  return reading.remembered(reading, [cluster, fields.cluster, fields.streams], () => {
    const dealer = new Dealer(reading, new Roster(cluster.brokers));
    dealer.open(fields.streams);
    const streams = fields.streams.map((stream, index) => {
      const configPath = ["streams", index, "config"];
      const stated = readConfig(reading, platform, "stream", stream.config, configPath);
      const layout = dealer.layout(index);
      const first = { fromMs: -Infinity, partitions: layout.placement.length, ...inForce(platform, broker, stated) };
      checkStreamSettings(reading, platform, first, configPath);
      return { fields: stream, stated, first, layout };
    });
    return { cluster, opening: { platform, broker, dealer, streams, cleanerSpeed: fields.cluster?.cleanerSpeed } };
  });
}

/** The start comes before every other field, as dates are read in its zone. */
function readStart(reading: Reading): void {
  const { start } = reading.draft.data;
  if (start === undefined || start === null) return;
  const date = reading.attempt(["start"], () => parseDate(start));
  reading.start = date ?? { epochMs: Number.NaN, timeZone: "UTC" };
  if (date?.timeZone === "UTC" && !/(Z|UTC|GMT)\W*$/i.test(String(start))) {
    reading.assume(["start"], "Dates are in UTC.");
  }
}

function readEngine(reading: Reading, { engine, streams }: ScenarioFields): Scenario["engine"] {
  if (!streams.some(({ writers }) => writers.some(({ trace }) => trace !== undefined))) return engine ?? "forecast";
  if (engine === "forecast") {
    reading.warn("ignored-setting", ["engine"], "a trace is always replayed by the exact engine.");
  }
  return "exact";
}
