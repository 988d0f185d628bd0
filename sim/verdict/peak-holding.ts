import { clamp } from "../engine/numbers.js";
import { Holding } from "./holding.js";
import type { Place } from "./places.js";

/** Once this many replicas have been broken down, a new peak must be a little higher before it is broken down again. */
const FREE_BREAKDOWNS = 2000;

/** The breakdown of the highest size that it has been offered. Breaking down every new high would cost more than the run. */
export class PeakHolding {
  holding: Holding | undefined;
  private nextBytes = -1;
  private breakdowns = 0;

  constructor(private readonly wholeDisk: boolean) {}

  /** `regardless` takes any size that is no lower than the last. */
  offer(place: Place, bytes: number, regardless: boolean): void {
    if (regardless ? bytes < (this.holding?.bytes ?? 0) : bytes <= this.nextBytes) return;
    const logs = place.logs().length;
    this.holding = new Holding(place, bytes, this.wholeDisk);
    this.breakdowns += logs;
    this.nextBytes = bytes * (1 + (this.breakdowns < FREE_BREAKDOWNS ? 0 : clamp(2e-5 * logs, 0.005, 0.05)));
  }
}
