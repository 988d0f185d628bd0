import { greatest, max, min } from "d3-array";
import { Holding } from "../model/part.js";
import type { DoubtCode, Finding, Verdict } from "../model/result.js";
import { isStillToChange, type Scenario, type SizeTarget, settingsAt, withinRun } from "../model/scenario.js";
import { bytesText } from "../model/words.js";
import type { Adder } from "./adder.js";
import { causesOf } from "./causes.js";
import type { Course, Question } from "./course.js";
import { type Ending, endingsOf, totalOf } from "./endings.js";
import { fillersOf } from "./fillers.js";
import { floorAt, PlaceHolding } from "./holding.js";
import { loadOf } from "./loads.js";
import { marginBytes } from "./margin.js";
import { pacedOutputBytes } from "./overlap.js";
import { type Limited, totalIn } from "./places.js";
import { type Reach, reachOf } from "./reach.js";
import { type Judgement, type Open, standingOf } from "./status.js";
import { floatingTracks, withFloating } from "./unplaced.js";

export interface Followed extends Limited {
  course: Course;
}

export function questionOf(scenario: Scenario, target: SizeTarget, { limitBytes }: Limited): Question {
  const [byMs, untilMs] = withinRun(scenario, target);
  return { wholeDisk: target.measure === "disk", byMs, untilMs, limitBytes };
}

const strainOf = (bytes: number, { limitBytes }: Limited) => bytes / (limitBytes || 1);

interface Ended extends Followed {
  endings: Ending[];
  /** Its worst with the margin. */
  likelyBytes: number;
}

/** Judges one size target, once its places have been added up. */
export class SizeJudge {
  /** The place that the verdict is about: the first to go over, or else the fullest. */
  readonly subject: Followed;
  private readonly over: (Followed & { atMs: number })[];
  readonly wholeDisk: boolean;

  constructor(
    private readonly scenario: Scenario,
    private readonly adder: Adder,
    private readonly target: SizeTarget,
    private readonly index: number,
    private readonly followed: Followed[],
  ) {
    const load = (one: Followed) => strainOf(one.course.worstBytes, one);
    const breached = followed.flatMap((one) => {
      const [fromMs] = one.course.breaches.spans;
      return fromMs === undefined ? [] : { atMs: Math.round(Math.max(fromMs, target.byMs)), ...one };
    });
    this.wholeDisk = target.measure === "disk";
    this.over = breached.sort((a, b) => a.atMs - b.atMs || load(b) - load(a));
    this.subject = this.over[0] ?? greatest(followed, load);
  }

  /** The places whose highest its figures and series show: the one that goes over first, or else all with the same limit. */
  get charted(): Followed[] {
    return this.over.length > 0
      ? [this.subject]
      : this.followed.filter(({ limitBytes }) => limitBytes === this.subject.limitBytes);
  }

  judge(): Judgement {
    const { scenario, target, followed, wholeDisk, over, adder } = this;
    const { place, course, limitBytes } = this.subject;
    const [byMs, untilMs] = withinRun(scenario, target);
    const standing = standingOf(
      followed.map(({ course: { breaches, atDeadline, bytes }, limitBytes }) => ({
        breaches,
        outsideAtDeadline: atDeadline > limitBytes,
        outsideAtEnd: bytes > limitBytes,
      })),
      target.byMs,
      untilMs,
    );
    const holdsAtEnd = over.length === 0 || standing.status === "late";
    const ended = (holdsAtEnd ? followed : [this.subject]).map((one) => this.ended(one));
    const unlucky = over.length === 0 ? this.withUnplaced(ended) : [];
    // Another place's margin counts by how near it comes to its own limit.
    const margined = over.length > 0 ? ended.filter((one) => one.place === place) : ended;
    const likelyBytes = (limitBytes || 1) * (max(margined, (one) => strainOf(one.likelyBytes, one)) ?? 0);
    const doubts = over.length > 0 ? [] : this.doubts(ended, unlucky, likelyBytes);
    const goesOn = holdsAtEnd && target.untilMs > scenario.durationMs;
    const reaches = (goesOn ? [...ended, ...unlucky] : []).map((one) =>
      Object.assign(reachOf(one.place, one.endings, one.course, wholeDisk), one),
    );
    const strain = Math.max(strainOf(likelyBytes, this.subject), max(reaches, (one) => strainOf(one.bytes, one)) ?? 0);
    const holding = new PlaceHolding(place, course.worstMoment, adder.inflows, wholeDisk);
    const isExplained = over.length + doubts.length > 0;
    const largest = isExplained ? new PlaceHolding(place, course.worstLogMoment, adder.inflows, false) : holding;
    const held = holding.heldOf(course.worstBytes, largest);
    const floorOf = (liveBytes: number, counts: (stream: number, ms: number) => unknown) => {
      const floorWhen = (ms: number, bytes: number) =>
        Math.min(
          bytes,
          totalIn(place, (track) => (counts(track.stream, ms) ? floorAt(track, ms) : 0)),
        );
      const atDeadline = floorWhen(byMs, course.atDeadline);
      return Math.round(Math.max(liveBytes, atDeadline, floorWhen(scenario.durationMs, course.bytes)));
    };
    const floorBytes = floorOf(held.live, () => true);
    const compactedLive = Math.min(held.live, largest.totals[Holding.compactedLive]);
    const compactedFloorBytes = floorOf(compactedLive, (stream, ms) => settingsAt(scenario, stream, ms).keyed);
    const figures = { limitBytes, worstBytes: course.worstBytes, compactedFloorBytes, held };
    const verdict: Verdict = {
      target,
      ...standing,
      status: doubts.length > 0 ? "uncertain" : standing.status,
      limit: limitBytes,
      atDeadline: max(this.charted, (one) => one.course.atDeadline) ?? 0,
      worst: course.worstBytes,
      worstAtMs: Math.floor(course.worstMoment),
      doubts,
      notes: [],
      causes: isExplained ? causesOf({ worst: holding, largest }, scenario, figures) : [],
      size: {
        peakBytes: max(this.charted, (one) => one.course.peakBytes) ?? 0,
        floorBytes,
        compactedFloorBytes,
        marginBytes: Math.round(likelyBytes - course.worstBytes),
        held,
        where: place.where,
        over: over.flatMap(({ place, atMs }) => (place.alike ?? [place.where]).map((where) => ({ ...where, atMs }))),
        fillers:
          target.scope === "broker" || target.scope === "cluster"
            ? fillersOf(scenario, holding, endingsOf(place, this.index), adder.inflows)
            : [],
      },
    };
    const peak = max(reaches, (one) => strainOf(one.newBytes, one)) ?? strainOf(course.worstBytes, this.subject);
    const loads = () => followed.map((one) => loadOf(this.ended(one), adder.inflows, wholeDisk, scenario.durationMs));
    return {
      verdict,
      margin: likelyBytes - course.worstBytes,
      strain,
      peak,
      pacedOutput: max(wholeDisk ? ended : [], (one) => strainOf(pacedOutputBytes(one.endings), one)) ?? 0,
      loads: [loads],
      open: goesOn ? this.open(reaches) : undefined,
    };
  }

  private ended(one: Followed): Ended {
    const endings = endingsOf(one.place, this.index);
    const marginOf = (logs: Ending[]) => marginBytes(this.scenario, one.place, logs, one.course, this.wholeDisk);
    // The real peak may come before a move has dropped any log, or after.
    const dropped = endingsOf(one.place, this.index, true);
    const margin = Math.max(marginOf(endings), dropped.length && marginOf([...endings, ...dropped]));
    // A spread that comes first would give each of thousands of places a shape of its own in V8.
    return { endings, likelyBytes: one.course.worstBytes + margin, ...one };
  }

  private open(reaches: (Ended & Reach)[]): Open | undefined {
    const planned = isStillToChange(this.scenario, this.target);
    const open = reaches.filter(({ bytes, limitBytes }) => planned || !(bytes <= limitBytes));
    const furthest = greatest(open, (one) => strainOf(one.bytes, one));
    if (!furthest) return undefined;
    const streams = new Set(open.flatMap(({ place }) => place.tracks.map(({ stream }) => stream)));
    const ids = new Set(open.map(({ place }) => place.where?.broker));
    const { brokers } = this.scenario.cluster;
    const known = Number.isFinite(furthest.bytes) && !planned;
    return {
      repeats: known && open.every(({ newBytes, limitBytes }) => newBytes <= limitBytes),
      roomBytesEach: planned
        ? 0
        : min(
            reaches,
            ({ limitBytes, endings }) =>
              limitBytes /
              Math.max(
                1,
                totalOf(endings, (one) => one.logs),
              ),
          ),
      why: known
        ? `the rules let it reach ${bytesText(furthest.bytes)} ${furthest.place.phrase}`
        : "more is to happen after that",
      bearsOn: ({ stream, homes }) =>
        planned ||
        (streams.has(stream) && (ids.has(undefined) || homes.some(({ broker }) => ids.has(brokers[broker].id)))),
    };
  }

  private doubts(ended: Ended[], unlucky: Ended[], likelyBytes: number): Finding<DoubtCode>[] {
    const { streams } = this.scenario;
    const { course, limitBytes } = this.subject;
    const misled = ended.flatMap(({ endings }) => endings).find(({ outlook }) => outlook.mayKeepDuplicates);
    const crowded = unlucky.find((one) => one.likelyBytes >= one.limitBytes);
    const doubts: Finding<DoubtCode>[] = [];
    if (likelyBytes >= limitBytes)
      doubts.push({
        code: "within-error",
        message: `The peak is ${bytesText(limitBytes - course.worstBytes)} under the limit, which leaves no room for the engine's error of ${bytesText(likelyBytes - course.worstBytes)}.`,
      });
    if (misled)
      doubts.push({
        code: "within-error",
        message: `The key map fills on ${streams[misled.stream].name}, whose writers abort transactions. Kafka's next pass can then skip a producer's records, and by chance leave the log far larger than this.`,
      });
    if (crowded)
      doubts.push({
        code: "assumed-input",
        message: `Kafka puts new partitions on any broker. If they land ${crowded.place.phrase}, it holds ${bytesText(crowded.course.worstBytes)} against a limit of ${bytesText(crowded.limitBytes)}. Choose their brokers, and state them as the change's placement.`,
      });
    return doubts;
  }

  private withUnplaced(ended: Ended[]): Ended[] {
    const floating = this.target.scope === "broker" ? floatingTracks(this.adder.tracks) : [];
    return (floating.length > 0 ? ended : []).map(({ place, limitBytes }) => {
      const unlucky = { place: withFloating(place, floating), limitBytes };
      const [{ courses }] = this.adder
        .add(new Map([[unlucky.place, [questionOf(this.scenario, this.target, unlucky)]]]))
        .values();
      return this.ended({ ...unlucky, course: courses[0] });
    });
  }
}
