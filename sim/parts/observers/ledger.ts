import { max, min, sum } from "d3-array";
import { Rank } from "../../engine/clock.js";
import type { Log } from "../../log/log.js";
import type { ReaderCursor } from "../../log/reader.js";
import type { Ledger } from "../../model/part.js";
import type { RemovalReason } from "../../model/result.js";
import type { Replica } from "../replica.js";
import type { StreamState } from "../stream.js";
import { LostKeys } from "./lost-keys.js";
import type { Observer } from "./observers.js";

const NEVER = Number.POSITIVE_INFINITY;

/** A log with nothing on its broker has readers too. */
const weightOf = ({ contents, opening }: Log) => Math.max(1, contents.writtenBytes() + (opening.remote?.bytes ?? 0));

export class LedgerKeeper implements Observer<Replica> {
  private readonly lostKeys = new LostKeys();
  private startsEmpty = true;
  private firstReleaseMs = NEVER;
  private shortestWindow = { ms: NEVER, sinceMs: 0 };

  constructor(private readonly stream: StreamState) {
    const { clock, spec, openings } = stream;
    stream.observers.add(this);
    clock.at(0, Rank.judge, () => {
      const stated = spec.currentBytes !== undefined || openings.largest.some(({ bytes }) => bytes > 0);
      this.startsEmpty = !stated && (clock.startMs === 0 || stream.replicas.every(({ log }) => log.writtenBytes === 0));
    });
  }

  released(reason: RemovalReason, bytes: number): void {
    if (bytes > 0 && reason !== "moved") this.firstReleaseMs = Math.min(this.firstReleaseMs, this.stream.clock.now);
  }

  afterRemoval(replica: Replica, fromStart: boolean): void {
    const { clock, settingsChangedMs } = this.stream;
    if (clock.now < 0) return;
    if (fromStart) this.lostKeys.see(replica, true);
    if (this.shortestWindow.sinceMs < settingsChangedMs)
      this.shortestWindow = { ms: NEVER, sinceMs: settingsChangedMs };
    this.shortestWindow.ms = Math.min(this.shortestWindow.ms, clock.now - replica.log.removedUpToMs);
  }

  finish(): Ledger {
    const { spec, dropped, settingsChangedMs } = this.stream;
    const replicas = this.stream.replicas.filter(({ log }) => log.written);
    const { ms, sinceMs } = this.shortestWindow;
    const oneCopy = (figure: (log: Log, replica: Replica) => number) =>
      sum(replicas, (replica) => replica.firstCopies && replica.firstCopies * figure(replica.log, replica));
    for (const { log } of replicas) {
      log.contents.catchUp();
      for (const reader of log.readers) reader.catchUp();
    }
    return {
      startsEmpty: this.startsEmpty,
      replayWindowMs: min(replicas, ({ log }) => log.replayWindowMs) ?? NEVER,
      shortestReplayWindowMs: sinceMs >= settingsChangedMs ? ms : NEVER,
      firstReleaseMs: this.firstReleaseMs,
      rewrittenBytes: sum([...this.stream.replicas, ...dropped], ({ log, copies }) => copies * log.rewrittenBytes),
      lostKeys: this.lostKeys.count,
      liveKeys: oneCopy((log) => log.census.liveKeys()),
      rebuildBytes: oneCopy((log, { remote }) => (remote?.heldBytes ?? log.bytes) - log.unreadableBytes),
      remoteBytes: oneCopy((_, { remote }) => remote?.bytes ?? 0),
      writtenBytes: oneCopy((log) => log.contents.writtenBytes()),
      records: oneCopy((log) => log.closed.records + log.active.records + log.head.baseOffset - log.oldest.baseOffset),
      readerWeight: oneCopy(weightOf),
      readers: spec.readers.map((_, reader) => {
        const weighed = (figure: (cursor: ReaderCursor) => number) =>
          oneCopy((log) => figure(log.readers[reader]) * weightOf(log));
        return {
          fellOffAtMs: min(replicas, ({ log }) => log.readers[reader].fellOffAtMs) ?? NEVER,
          missedRecords: weighed(({ missedRecords }) => missedRecords),
          missedBytes: weighed(({ missedBytes }) => missedBytes),
          peakBacklogBytes: weighed(({ peakBacklog }) => peakBacklog.bytes),
          peakLagMs: max(replicas, ({ log }) => log.readers[reader].peakBacklog.lagMs) ?? 0,
        };
      }),
    };
  }
}
