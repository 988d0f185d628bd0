import { max, rollup, sum } from "d3-array";
import type { Cleaner } from "../../rules/cleaner.js";
import { type Uploader, uploadedPerMs } from "../../rules/tiering.js";
import type { Replica } from "../replica.js";
import { Prospect, type Surge, type Waits, type Work } from "./prospect.js";

/** A cleaner or an uploader that would be busier than this cannot be counted on to keep up. */
const MOST_LOAD = 0.8;
/** A pass goes through a log at most so many times: for its key map, and to read and write it. */
const MOST_READINGS = 3;
const NEVER = Number.POSITIVE_INFINITY;
const NO_WAITS = { passMs: 0, cutMs: 0, mayFallBehind: false };

/** With whether a backlog could grow for good. */
type Service = Waits & { mayFallBehind: boolean };

/** The futures of a part's logs, which depend on each other through their cleaners. */
export class Prospects {
  private readonly known = new Map<Replica, Prospect>();
  private byCleaner: Map<Cleaner | undefined, Service> | undefined;
  private byUploader: Map<Uploader | undefined, Service> | undefined;

  constructor(private readonly replicas: Replica[]) {}

  of(replica: Replica): Prospect {
    const prospect = this.known.get(replica) ?? new Prospect(replica);
    this.known.set(replica, prospect);
    return prospect;
  }

  highestBytes(replica: Replica): number {
    return this.of(replica).highestBytes(this.waits(replica));
  }

  repeats(replica: Replica, deadlineMs: number): boolean {
    return this.of(replica).repeats(deadlineMs, this.waits(replica).mayFallBehind);
  }

  waits(replica: Replica): Service {
    const { cleaner, log } = replica;
    if (!log.settings.keyed) return log.settings.tiering ? this.uploadWaits(replica) : NO_WAITS;
    this.byCleaner ??= rollup(
      this.replicas,
      (served) => this.waitsOf(served),
      (one) => one.cleaner,
    );
    return this.byCleaner.get(cleaner) ?? NO_WAITS;
  }

  private uploadWaits({ log, family }: Replica): Service {
    const bytesPerMs = uploadedPerMs(log.stream.cluster);
    this.byUploader ??= rollup(
      this.replicas.filter((one) => one.log.settings.tiering && one.uploader),
      (leaders) => {
        const work = leaders.map((one) => this.of(one)).map(({ pace, surge }) => ({ pace, surge }));
        const loadOf = (weight: (surge: Surge) => number) =>
          sum(work, ({ pace, surge }) => pace.bytesPerMs * weight(surge)) / bytesPerMs;
        const waitMs = loadOf(() => 1) < MOST_LOAD ? backlogMs(loadOf) : NEVER;
        return { passMs: waitMs, cutMs: waitMs, mayFallBehind: waitMs === NEVER };
      },
      (one) => one.family.uploader,
    );
    return this.byUploader.get(family.uploader) ?? NO_WAITS;
  }

  private waitsOf(served: Replica[]): Service {
    const [{ cleaner }] = served;
    if (!cleaner) return NO_WAITS;
    const { threads, keyMapKeys, backoffMs } = cleaner.settings;
    const work = served.map((replica) => this.of(replica).work(keyMapKeys));
    const surges = served.map((replica) => this.of(replica).surge);
    // The threads share the logs, but one log gets only one of them.
    const msOf = (bytes: (one: Work, at: number) => number) =>
      Math.max(sum(work, bytes) / threads, max(work, bytes) ?? 0) / bytesPerMsOf(cleaner);
    const load = msOf(({ bytesPerMs }) => bytesPerMs);
    // Passes that come by the clock are all due at once, and the last waits for all the others.
    const roundMs = msOf(({ passBytes }) => passBytes);
    const behindMs = backlogMs((weight) => msOf(({ bytesPerMs }, at) => bytesPerMs * weight(surges[at])));
    const passMs = load < MOST_LOAD && cleaner.keepsUp ? backoffMs + (roundMs + behindMs) / (1 - load) : NEVER;
    return {
      passMs,
      cutMs: Math.min(passMs, this.cutWaitMs(cleaner, served)),
      mayFallBehind: !(msOf(({ leastBytesPerMs }) => leastBytesPerMs) < MOST_LOAD),
    };
  }

  /** However far behind a cleaner is, it applies the other rules after each pass. A log grows while it waits for that. */
  private cutWaitMs(cleaner: Cleaner, served: Replica[]): number {
    const compacted = served.filter(({ log }) => log.settings.keyed).map((replica) => this.of(replica));
    const longestMs = (waitMs: number) =>
      cleaner.settings.backoffMs +
      (MOST_READINGS * (max(compacted, (one) => one.uncompactedBytes(waitMs)) ?? 0)) / bytesPerMsOf(cleaner);
    const amplyMs = 2 * longestMs(0);
    const waitMs = longestMs(amplyMs);
    return waitMs <= amplyMs ? waitMs : NEVER;
  }
}

/** The work that can pile up while swings and bursts outrun what keeps up with the mean. `loadOf` weighs each log's load. */
function backlogMs(loadOf: (weight: (surge: Surge) => number) => number): number {
  return loadOf(({ times }) => times) < MOST_LOAD ? 0 : loadOf(({ aheadMs }) => aheadMs);
}

/** Of one thread. */
function bytesPerMsOf({ settings: { bytesPerSecond, sharedBytesPerSecond, threads } }: Cleaner): number {
  return Math.min(bytesPerSecond, sharedBytesPerSecond / threads) / 1000;
}
