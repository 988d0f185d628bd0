/** What is in force for each stream as a run goes on, so that every write can be checked against its own moment. */
import { dequal } from "dequal";
import type { Change, CleanerSettings, Layout } from "../../sim/model/scenario.js";
import type { Platform } from "../platforms/platform.js";
import { cleanerSettings, type InForce, inForce, logSettings, type Stated } from "./config.js";
import { checkBrokerSettings, checkSettingsChange, checkStreamSettings } from "./config-checks.js";
import type { Path } from "./paths.js";
import type { Dealer } from "./placement.js";
import type { Reading } from "./reading.js";
import type { ChangeFields } from "./schema.js";
import type { StreamFields } from "./stream-schema.js";

/** It lasts until the next one starts. The first starts at -Infinity. */
export interface Period extends InForce {
  fromMs: number;
  partitions: number;
}

/** What a stream's writers and readers are read against. */
export interface StreamContext {
  platform: Platform;
  periods: Period[];
  historyMs: number;
  /** The scenario's default. */
  growthPerMs: number;
  sparseFiles: boolean;
  hasSeveralDirs: boolean;
}

export interface Opening {
  platform: Platform;
  broker: Stated;
  cleanerSpeed?: number;
  streams: { fields: StreamFields; stated: Stated; first: Period; layout: Layout }[];
  dealer: Dealer;
}

/** It waits among the other changes until the streams have been read, since a drain goes by their sizes. */
export interface Move {
  kind: "move";
  change: ChangeFields;
  path: Path;
  stream?: number;
}

/** Takes changes in order of time, and turns them into the simulator's. */
export class Timeline {
  readonly periods: Period[][];
  readonly changes: (Change | Move)[] = [];
  private broker: Stated;
  private cleanerSpeed?: number;
  private readonly stated: Stated[];

  constructor(
    private readonly reading: Reading,
    readonly opening: Opening,
  ) {
    const { broker, streams } = opening;
    this.broker = broker;
    this.cleanerSpeed = opening.cleanerSpeed;
    this.stated = streams.map(({ stated }) => stated);
    this.periods = streams.map(({ first }) => [first]);
  }

  now(stream: number): Period {
    return this.periods[stream][this.periods[stream].length - 1];
  }

  configureStream(atMs: number, stream: number, stated: Stated, path: Path): void {
    this.stated[stream] = new Map([...this.stated[stream], ...stated]);
    this.refresh(atMs, stream, path, true);
  }

  configureBrokers(atMs: number, stated: Stated, path: Path): void {
    this.broker = new Map([...this.broker, ...stated]);
    checkBrokerSettings(this.reading, inForce(this.opening.platform, this.broker));
    for (const stream of this.periods.keys()) this.refresh(atMs, stream, path, false);
    this.changes.push({ atMs, kind: "cleaner-settings", cleaner: this.cleaner() });
  }

  setCleanerSpeed(atMs: number, bytesPerSecond: number): void {
    this.cleanerSpeed = bytesPerSecond;
    this.changes.push({ atMs, kind: "cleaner-settings", cleaner: this.cleaner() });
  }

  move(change: ChangeFields, path: Path, stream?: number): void {
    if (stream !== undefined && change.partitions) {
      this.periods[stream].push({ ...this.now(stream), fromMs: change.at, partitions: change.partitions });
    }
    this.changes.push({ kind: "move", change, path, stream });
  }

  private cleaner(): CleanerSettings {
    return cleanerSettings(inForce(this.opening.platform, this.broker).knobs, this.cleanerSpeed);
  }

  private refresh(atMs: number, stream: number, path: Path, addressed: boolean): void {
    const { platform, streams } = this.opening;
    const before = this.now(stream);
    const force = inForce(platform, this.broker, this.stated[stream]);
    if (!addressed && dequal(force.knobs, before.knobs)) return;
    checkSettingsChange(this.reading, platform, this.periods[stream], force, path);
    checkStreamSettings(this.reading, platform, force, path);
    this.periods[stream].push({ ...before, ...force, fromMs: atMs });
    const { readers } = streams[stream].fields;
    const settings = logSettings(force.knobs, readers);
    if (addressed || !dequal(settings, logSettings(before.knobs, readers))) {
      this.changes.push({ atMs, kind: "settings", stream, settings });
    }
  }
}

/** The periods that overlap a span of time. One that is replaced on the same millisecond never takes a write. */
export function periodsDuring(periods: Period[], fromMs: number, untilMs: number): Period[] {
  return periods.filter(
    (period, index) => Math.max(period.fromMs, fromMs) < Math.min(periods[index + 1]?.fromMs ?? untilMs, untilMs),
  );
}
