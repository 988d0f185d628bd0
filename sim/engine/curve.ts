import { sum } from "d3-array";
import { sortedDistinct } from "./numbers.js";

/** Moments in rising order, indexed so that finding a time among them takes constant time. */
export class Knots {
  readonly firstMs: number;
  readonly lastMs: number;
  private readonly bucketsPerMs: number;
  private readonly lastKnotBefore: Int32Array;

  constructor(readonly times: Float64Array) {
    this.firstMs = times[0];
    this.lastMs = times[times.length - 1];
    this.bucketsPerMs = times.length / Math.max(1, this.lastMs - this.firstMs);
    this.lastKnotBefore = new Int32Array(times.length + 2);
    for (let bucket = 0, knot = 0; bucket < this.lastKnotBefore.length; bucket++) {
      while (knot + 1 < times.length && this.bucketOf(times[knot + 1]) < bucket) knot++;
      this.lastKnotBefore[bucket] = knot;
    }
  }

  /** The last knot at or before a time that lies within the knots. */
  indexAt(ms: number): number {
    const bucket = this.bucketOf(ms);
    let low = this.lastKnotBefore[bucket];
    for (let high = this.lastKnotBefore[bucket + 1]; low < high; ) {
      const middle = (low + high + 1) >> 1;
      if (this.times[middle] <= ms) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  after(ms: number): number {
    if (ms >= this.lastMs) return Number.POSITIVE_INFINITY;
    return ms < this.firstMs ? this.firstMs : this.times[this.indexAt(ms) + 1];
  }

  private bucketOf(ms: number): number {
    return ((ms - this.firstMs) * this.bucketsPerMs) | 0;
  }
}

/** A running total over time: straight between knots, at `slopeBefore` ahead of the first, flat after the last. */
export class Curve {
  readonly total: number;
  private readonly slopes: Float64Array;
  private lastPiece = 0;

  constructor(
    readonly knots: Knots,
    readonly values: Float64Array,
    readonly slopeBefore = 0,
  ) {
    const { times } = knots;
    this.total = values[values.length - 1];
    this.slopes = new Float64Array(values.length);
    for (let i = 1; i < values.length; i++)
      this.slopes[i - 1] = (values[i] - values[i - 1]) / (times[i] - times[i - 1]);
  }

  static sampled(knots: Knots, valueAt: (ms: number) => number, slopeBefore = 0): Curve {
    return new Curve(knots, knots.times.map(valueAt), slopeBefore);
  }

  static sum(curves: Curve[]): Curve {
    if (curves.length === 1) return curves[0];
    const knots = new Knots(sortedDistinct(curves.flatMap((curve) => [...curve.knots.times])));
    const slopeBefore = sum(curves, (curve) => curve.slopeBefore);
    return Curve.sampled(knots, (ms) => sum(curves, (curve) => curve.at(ms)), slopeBefore);
  }

  scaled(factor: number): Curve {
    const values = this.values.map((value) => value * factor);
    return new Curve(this.knots, values, this.slopeBefore * factor);
  }

  at(ms: number): number {
    const { knots } = this;
    if (ms >= knots.lastMs) return this.total;
    if (ms <= knots.firstMs) return this.values[0] + (this.slopeBefore && this.slopeBefore * (ms - knots.firstMs));
    const i = knots.indexAt(ms);
    return this.values[i] + this.slopes[i] * (ms - knots.times[i]);
  }

  slopeAfter(ms: number): number {
    if (ms >= this.knots.lastMs) return 0;
    return ms < this.knots.firstMs ? this.slopeBefore : this.slopes[this.knots.indexAt(ms)];
  }

  /** When the total first reaches a value; Infinity if it never does. */
  timeAt(value: number): number {
    const { values, knots } = this;
    if (value > this.total) return Number.POSITIVE_INFINITY;
    if (value <= values[0]) return knots.firstMs + (this.slopeBefore && (value - values[0]) / this.slopeBefore);
    let low = this.lastPiece;
    if (!(values[low] < value && value <= values[low + 1])) {
      low = 0;
      for (let high = values.length - 1; high - low > 1; ) {
        const middle = (low + high) >> 1;
        if (values[middle] < value) low = middle;
        else high = middle;
      }
      this.lastPiece = low;
    }
    return Math.min(knots.times[low + 1], knots.times[low] + (value - values[low]) / this.slopes[low]);
  }
}
