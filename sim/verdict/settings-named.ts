/** Settings with their values, by the platform's own names: `retention.ms is 7d`. */
import { type Cluster, type Lever, type LogSettings, localBounds } from "../model/scenario.js";
import { durationText, shareText, typedBytesText } from "../model/words.js";

/** For a platform that has no name for it, or does not let it be changed. */
const WORDS: Record<Lever, string> = {
  ageBound: "retention by age",
  byteCeiling: "retention by size",
  localAgeBound: "local retention by age",
  localByteCeiling: "local retention by size",
  checkInterval: "the time between checks",
  dirtyRatio: "the dirty ratio",
  passInterval: "the time between passes",
  minLag: "the minimum lag",
  maxLag: "the maximum lag",
  tombstoneAge: "the tombstone retention",
  segmentSize: "the segment size",
  rollTime: "the segment time",
  unlinkDelay: "the delay before files are deleted",
  threads: "the number of cleaner threads",
  throttle: "the cleaner's throttle",
  keyMap: "the key map",
  futureTimestamps: "the allowed skew",
};

export function leverName({ settingNames }: Cluster, lever: Lever): string {
  return settingNames?.[lever] ?? WORDS[lever];
}

/** One stream's settings at one moment. */
export class NamedSettings {
  constructor(
    readonly cluster: Cluster,
    readonly settings: LogSettings,
  ) {}

  is(lever: Lever, value: string): string {
    return `${leverName(this.cluster, lever)} is ${value}`;
  }

  time(lever: Lever, ms = 0): string {
    return this.is(lever, Number.isFinite(ms) ? durationText(ms) : "unlimited");
  }

  size(lever: Lever, bytes: number): string {
    return this.is(lever, Number.isFinite(bytes) ? typedBytesText(bytes) : "unlimited");
  }

  /** Under tiering, the total bounds hold nothing on a broker's disk. */
  get ageOnDisk(): string {
    return this.time(this.settings.tiering ? "localAgeBound" : "ageBound", localBounds(this.settings).boundMs);
  }

  get ceilingOnDisk(): string {
    return this.size(this.settings.tiering ? "localByteCeiling" : "byteCeiling", localBounds(this.settings).ceiling);
  }

  get dirtyRatio(): string {
    const schedule = this.settings.keyed?.schedule;
    return this.is("dirtyRatio", shareText(schedule?.kind === "dirty-ratio" ? schedule.ratio : 0));
  }

  /** Those that remove data for good, if they are set. */
  bounds(only?: "age" | "bytes"): string[] {
    const { ageBoundMs, byteCeiling } = this.settings;
    return [
      ...(only !== "bytes" && Number.isFinite(ageBoundMs) ? [this.time("ageBound", ageBoundMs)] : []),
      ...(only !== "age" && Number.isFinite(byteCeiling) ? [this.size("byteCeiling", byteCeiling)] : []),
    ];
  }

  /** What closes a segment. */
  roll(byTime: boolean): string {
    const { segmentBytes, segmentMs, keyed } = this.settings;
    if (!byTime) return this.size("segmentSize", segmentBytes);
    return keyed && keyed.maxLagMs < segmentMs ? this.time("maxLag", keyed.maxLagMs) : this.time("rollTime", segmentMs);
  }
}
