import { min } from "d3-array";
import { Rank } from "../../engine/clock.js";
import type { Track } from "../../model/part.js";
import { covers, withinRun } from "../../model/scenario.js";
import type { Replica } from "../replica.js";
import type { StreamState, Tracked } from "../stream.js";
import { addHolding } from "./holding.js";
import { PassTimer } from "./pass-times.js";
import { PeakHistory } from "./peak-history.js";
import { Prospects } from "./prospects.js";
import { outlooksOf } from "./track-outlook.js";

interface Watched {
  tracked: Tracked;
  /** Its number in the journal of holdings. */
  table: number;
  /** The size from which a peak is worth breaking down. Doing so at every one would cost more than the run. */
  nextBytes: number;
  /** From then on the next one is, whatever its size. */
  nextMs: number;
  /** As of the move that last emptied it. */
  lastOutlooks: Track["outlooks"];
}

/**
 * Notes what the judge needs to explain the size of a stream's tracks. Where a sum of tracks peaks is not known here,
 * so each is broken down at its own peaks, and wherever something changes.
 */
export class SizeWatch {
  private readonly watched: Watched[];
  /** By target, for those on size that cover the stream. */
  private readonly histories: (PeakHistory | undefined)[];
  private readonly timer = new PassTimer();
  private readonly fromMs: number;

  constructor(
    private readonly stream: StreamState,
    private readonly peakStep: number,
  ) {
    const { clock, index, surroundings } = stream;
    const histories = new Map<string, PeakHistory>();
    this.histories = surroundings.scenario.targets.map((target) => {
      if (target.kind !== "size" || !covers(target, index)) return undefined;
      const [byMs, untilMs] = withinRun(surroundings.scenario, target);
      const history = histories.get(`${byMs} ${untilMs}`) ?? new PeakHistory(byMs, Math.max(byMs, untilMs));
      histories.set(`${byMs} ${untilMs}`, history);
      return history;
    });
    const deadlines = new Set([...histories.values()].map(({ deadlineMs }) => deadlineMs));
    this.fromMs = min(deadlines) ?? Number.POSITIVE_INFINITY;
    this.watched = [...stream.tracks.values()].map((tracked) => ({
      tracked,
      table: surroundings.holdings.addTable(),
      nextBytes: Number.POSITIVE_INFINITY,
      nextMs: Number.POSITIVE_INFINITY,
      lastOutlooks: [],
    }));
    for (const ms of deadlines) if (ms < clock.endMs) clock.at(ms, Rank.judge, () => this.mark(true), 1);
    for (const history of histories.values()) {
      stream.observers.add(history);
      if (history.untilMs < clock.endMs) clock.at(history.untilMs, Rank.judge, () => history.close(stream.replicas), 2);
    }
    // It measures the dirty range anew, which the histories need as it was.
    if (histories.size > 0) stream.observers.add(this.timer);
    for (const watched of this.watched) {
      watched.tracked.beforeDrop = () => {
        watched.lastOutlooks = this.outlooksAtDrop(watched.tracked.replicas);
      };
      watched.tracked.track.beforeFall = (moment) => {
        const { track, replicas } = watched.tracked;
        if (clock.now < watched.nextMs && track.logBytes <= watched.nextBytes) return;
        const bytes = addHolding(surroundings.holdings, watched.table, moment, replicas, false);
        watched.nextBytes = Math.max(watched.nextBytes, (1 + peakStep) * bytes);
        watched.nextMs = clock.now + peakStep * clock.endMs;
      };
    }
  }

  /** The peaks before it are forgotten, since the causes may differ from now on. */
  mark(withFloor = false): void {
    const { clock, surroundings } = this.stream;
    if (clock.now < this.fromMs) return;
    for (const watched of this.watched) {
      const { table, tracked } = watched;
      const bytes = addHolding(surroundings.holdings, table, clock.nextMoment(), tracked.replicas, withFloor);
      watched.nextBytes = (1 + this.peakStep) * bytes;
      watched.nextMs = Math.min(watched.nextMs, clock.now + this.peakStep * clock.endMs);
    }
  }

  /** With the tables of the two finished journals. */
  tracks(steps: Float64Array[], holdings: Float64Array[], prospects: Prospects): Track[] {
    for (const history of this.histories) history?.close(this.stream.replicas);
    return this.watched.map(({ tracked: { slot, track, replicas }, table, lastOutlooks }) => ({
      stream: slot.stream,
      homes: slot.homes,
      unplacedBy: slot.unplacedBy,
      steps: steps[track.table],
      inflows: track.inflows,
      holdings: holdings[table],
      outlooks:
        replicas.length > 0 ? outlooksOf(this.stream, replicas, this.histories, this.timer, prospects) : lastOutlooks,
    }));
  }

  private outlooksAtDrop(replicas: Replica[]): Track["outlooks"] {
    const { stream, timer } = this;
    const begun = this.histories.map((history) =>
      history && history.deadlineMs <= stream.clock.now ? history : undefined,
    );
    for (const history of begun) history?.noteEnd(replicas);
    const outlooks = outlooksOf(stream, replicas, begun, timer, new Prospects(replicas));
    return outlooks.map((outlook) => outlook && { ...outlook, dropped: true });
  }
}
