/** Adds up the tracks of places, to the byte and in order of time, in one pass for all that is asked of them. */
import { cumsum, groups } from "d3-array";
import { sortedDistinct } from "../engine/numbers.js";
import { STEP_WIDTH, type Track } from "../model/part.js";
import { type Scenario, tickTimes, withinRun } from "../model/scenario.js";
import { Course, type Question } from "./course.js";
import { Inflows } from "./inflows.js";
import type { Place } from "./places.js";
import { RunningSum, type SizeRows } from "./running-sum.js";
import { StepOrder } from "./step-order.js";

export interface Sums {
  /** In the order of the questions. */
  courses: Course[];
  rows?: SizeRows;
}

/** By its first track: a place whose tracks and questions are those of the run before is not added up again. */
const known = new WeakMap<Track, Map<string, { asked: string; tracks: Track[]; courses: Course[] }>>();

/** With more places than this, those with no track in common are added up one by one, to stay in the cache. */
const MANY_PLACES = 500;
/** With more tracks than this, so is every place, unless one has them all and they must be put in order anyway. */
const MANY_TRACKS = 5000;

export class Adder {
  readonly inflows: Inflows;
  private readonly order: StepOrder;
  private readonly ticksMs: Float64Array;
  private readonly endsMs: Float64Array;

  constructor(
    scenario: Scenario,
    readonly tracks: Track[],
  ) {
    const deadlines = scenario.targets.flatMap((target) => withinRun(scenario, target));
    this.inflows = new Inflows(scenario);
    this.order = new StepOrder(scenario.durationMs);
    this.endsMs = Float64Array.of(0, scenario.durationMs);
    this.ticksMs = sortedDistinct([...this.endsMs, ...deadlines, ...tickTimes(scenario)]);
  }

  add(questionsOf: Map<Place, Question[]>, samplesMs: Float64Array = new Float64Array(0)): Map<Place, Sums> {
    const sums = new Map<Place, Sums>();
    const fresh: { place: Place; asked: string; courses: Course[] }[] = [];
    for (const [place, questions] of questionsOf) {
      const { tracks, name, otherBytes, weights } = place;
      const asked = JSON.stringify([questions, otherBytes, weights]);
      const before = samplesMs.length === 0 ? known.get(tracks[0])?.get(name) : undefined;
      if (before?.asked === asked && tracks.every((track, at) => track === before.tracks[at])) sums.set(place, before);
      else
        fresh.push({
          place,
          asked,
          courses: questions.map((question) => new Course(question)),
        });
    }
    // Brokers with alike loads have the same tracks, as has a cluster of one stream.
    const numbers = new Map(fresh.length > 1 ? this.tracks.map((track, number) => [track, number]) : []);
    const alike = groups(
      fresh,
      ({ place }) => `${place.otherBytes} ${place.weights} ${place.tracks.map((track) => numbers.get(track))}`,
    );
    const running = alike.map(([, same]): [Place, RunningSum] => {
      const [{ place }] = same;
      const courses = same.flatMap((one) => one.courses);
      const ticksMs = courses.some(({ limitBytes }) => Number.isFinite(limitBytes)) ? this.ticksMs : this.endsMs;
      const sum = new RunningSum(place, this.inflows.into(place), courses, ticksMs, samplesMs);
      for (const one of same) sums.set(one.place, { courses: one.courses, rows: sum.rows });
      return [place, sum];
    });
    const { length } = this.tracks;
    const allApart = length > MANY_TRACKS && running.every(([place]) => place.tracks.length < length);
    const apart = ([place]: [Place, RunningSum]) =>
      allApart || running.length === 1 || (place.apart && running.length > MANY_PLACES);
    for (const [place, sum] of running.filter(apart)) this.runAlone(place, sum);
    if (!running.every(apart)) this.runTogether(running.filter((one) => !apart(one)));
    for (const [, sum] of running) sum.lookBefore(Number.POSITIVE_INFINITY);
    for (const {
      place: { tracks, name },
      asked,
      courses,
    } of fresh)
      if (tracks.length > 0)
        known.set(tracks[0], (known.get(tracks[0]) ?? new Map()).set(name, { asked, tracks, courses }));
    return sums;
  }

  private runAlone({ tracks, weights }: Place, sum: RunningSum): void {
    const { order } = this;
    order.start(tracks);
    while (order.nextBatch()) {
      const { rows, starts, count } = order;
      for (let i = 0; i < count; i++) sum.step(rows, starts[i], weights[rows[starts[i] + STEP_WIDTH] | 0]);
    }
  }

  private runTogether(running: [Place, RunningSum][]): void {
    const uses = new Map<Track, number[]>();
    for (const [number, [{ tracks, weights }]] of running.entries())
      for (const [at, track] of tracks.entries()) {
        const own = uses.get(track);
        if (own) own.push(number, weights[at]);
        else uses.set(track, [number, weights[at]]);
      }
    // Steps at one moment go by the order of the tracks, which must not depend on what else is added up.
    const tracks = this.tracks.filter((track) => uses.has(track));
    const lists = tracks.map((track) => uses.get(track) ?? []);
    const starts = Int32Array.from([0, ...cumsum(lists, ({ length }) => length)]);
    const [pairs, sums] = [Int32Array.from(lists.flat()), running.map(([, sum]) => sum)];
    const { order } = this;
    order.start(tracks);
    while (order.nextBatch()) deal(order, starts, pairs, sums);
  }
}

/** From `usesFrom` of its number on, each track has pairs of a sum that counts it and its weight there. */
function deal({ rows, starts, count }: StepOrder, usesFrom: Int32Array, pairs: Int32Array, sums: RunningSum[]): void {
  for (let i = 0; i < count; i++) {
    const track = rows[starts[i] + STEP_WIDTH] | 0;
    for (let use = usesFrom[track]; use < usesFrom[track + 1]; use += 2)
      sums[pairs[use]].step(rows, starts[i], pairs[use + 1]);
  }
}
