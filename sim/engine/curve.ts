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
  private lastPiece = 0;

  /** `points` holds a value and a slope for each knot, side by side. Scaled curves share it, and so share the cache. */
  private constructor(
    readonly knots: Knots,
    private readonly points: Float64Array,
    private readonly factor: number,
    readonly slopeBefore: number,
  ) {
    this.total = factor * points[points.length - 2];
  }

  /** `valueAt` is asked for each knot in turn. */
  static through(knots: Knots, valueAt: (ms: number, knot: number) => number, slopeBefore = 0): Curve {
    const { times } = knots;
    const points = new Float64Array(2 * times.length);
    for (let i = 0; i < times.length; i++) {
      points[2 * i] = valueAt(times[i], i);
      if (i > 0) points[2 * i - 1] = (points[2 * i] - points[2 * i - 2]) / (times[i] - times[i - 1]);
    }
    return new Curve(knots, points, 1, slopeBefore);
  }

  static sum(curves: Curve[]): Curve {
    if (curves.length === 1) return curves[0];
    const knots = new Knots(sortedDistinct(curves.flatMap((curve) => [...curve.knots.times])));
    const slopeBefore = sum(curves, (curve) => curve.slopeBefore);
    return Curve.through(knots, (ms) => sum(curves, (curve) => curve.at(ms)), slopeBefore);
  }

  scaled(factor: number, slopeBefore = this.slopeBefore * factor): Curve {
    return new Curve(this.knots, this.points, this.factor * factor, slopeBefore);
  }

  at(ms: number): number {
    const { knots, points } = this;
    if (ms >= knots.lastMs) return this.total;
    if (ms <= knots.firstMs)
      return this.factor * points[0] + (this.slopeBefore && this.slopeBefore * (ms - knots.firstMs));
    const i = knots.indexAt(ms);
    return this.factor * (points[2 * i] + points[2 * i + 1] * (ms - knots.times[i]));
  }

  slopeAfter(ms: number): number {
    if (ms >= this.knots.lastMs) return 0;
    return ms < this.knots.firstMs ? this.slopeBefore : this.factor * this.points[2 * this.knots.indexAt(ms) + 1];
  }

  /** When the total first reaches a value; Infinity if it never does. */
  timeAt(total: number): number {
    const { points, knots, factor } = this;
    if (total > this.total) return Number.POSITIVE_INFINITY;
    if (total <= factor * points[0])
      return knots.firstMs + (this.slopeBefore && (total - factor * points[0]) / this.slopeBefore);
    const value = Math.min(total / factor, points[points.length - 2]);
    let low = this.lastPiece;
    if (!(points[2 * low] < value && value <= points[2 * low + 2])) {
      low = 0;
      for (let high = knots.times.length - 1; high - low > 1; ) {
        const middle = (low + high) >> 1;
        if (points[2 * middle] < value) low = middle;
        else high = middle;
      }
      this.lastPiece = low;
    }
    return Math.min(knots.times[low + 1], knots.times[low] + ((value - points[2 * low]) / points[2 * low + 1] || 0));
  }
}
