import { Curve, Knots, type Shape, type Term } from "../engine/curve.js";
import type { Inflow } from "../model/part.js";
import type { Scenario } from "../model/scenario.js";
import type { Flow } from "../writers/flow.js";
import { flowsOf } from "../writers/stream-writes.js";
import type { Place } from "./places.js";

/** More curves than this are faster to add up once than to ask one by one. */
const FEW = 4;

/** Turns the tracks' inflows back into curves. */
export class Inflows {
  private readonly flows = new Map<number, Flow[]>();
  /** A stream's logs mostly take the same stretch of a writer, and curves add up fast only if they share a shape. */
  private readonly stretches = new Map<Curve, { fromMs: number; untilMs: number; curve: Curve }[]>();

  constructor(private readonly scenario: Scenario) {}

  /** A few curves each, whose sums are the bytes that have flowed into the logs and into their indexes. */
  into({ tracks, weights }: Pick<Place, "tracks" | "weights">): { log: Curve[]; index: Curve[] } {
    const [log, index] = [new Map<Shape, Term[]>(), new Map<Shape, Term[]>()];
    for (let at = 0; at < tracks.length; at++)
      for (const inflow of tracks[at].inflows) {
        const curve = this.curveOf(tracks[at].stream, inflow);
        addTerm(log, curve, weights[at] * inflow.factor);
        addTerm(index, curve, weights[at] * inflow.factor * inflow.indexShare);
      }
    return { log: fewCurves(log), index: fewCurves(index) };
  }

  private curveOf(stream: number, { writer, fromMs, untilMs }: Inflow): Curve {
    if (writer === undefined) {
      const times = untilMs > fromMs ? Float64Array.of(fromMs, untilMs) : Float64Array.of(fromMs);
      return Curve.through(new Knots(times), (ms) => ms - fromMs);
    }
    const flows = this.flows.get(stream) ?? flowsOf(this.scenario, this.scenario.streams[stream]);
    this.flows.set(stream, flows);
    const { bytes } = flows[writer];
    const stretches = this.stretches.get(bytes) ?? [];
    const known = stretches.find((one) => one.fromMs === fromMs && one.untilMs === untilMs);
    if (known) return known.curve;
    const curve = bytes.between(fromMs, untilMs);
    this.stretches.set(bytes, [...stretches, { fromMs, untilMs, curve }]);
    return curve;
  }
}

function addTerm(terms: Map<Shape, Term[]>, curve: Curve, times: number): void {
  if (!(times > 0 && curve.total > 0)) return;
  const alike = terms.get(curve.shape);
  if (alike) alike.push({ curve, times });
  else terms.set(curve.shape, [{ curve, times }]);
}

function fewCurves(terms: Map<Shape, Term[]>): Curve[] {
  const curves = [...terms.values()].map(Curve.mix);
  return curves.length > FEW ? [Curve.sum(curves)] : curves;
}

export function totalAt(curves: Curve[], ms: number): number {
  let total = 0;
  for (let i = 0; i < curves.length; i++) total += curves[i].at(ms);
  return total;
}
