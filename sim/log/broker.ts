import { type Clock, Rank } from "../engine/clock.js";
import { Cleaner } from "../rules/cleaner.js";
import type { Cluster } from "../scenario.js";
import { Gauge } from "./gauge.js";
import type { BrokerGroup } from "./layout.js";
import type { Log } from "./log.js";

/** A simulated broker, which stands for all the brokers of its group. */
export class BrokerState {
  readonly id: number;
  readonly gauge: Gauge;
  readonly cleaner: Cleaner;
  readonly logs: Log[] = [];

  constructor(
    private readonly clock: Clock,
    private readonly cluster: Cluster,
    readonly group: BrokerGroup,
    index: number,
  ) {
    const { id, otherBytes } = cluster.brokers[group.brokers[0]];
    this.id = id;
    this.gauge = new Gauge(clock, otherBytes);
    this.cleaner = new Cleaner(clock, cluster.cleaner, index);
  }

  /** The first periodic check, at or after a time, of the logs that are not compacted. */
  nextCheckMs(fromMs: number): number {
    const { clock, cluster } = this;
    return clock.nextTurn(clock.startMs + cluster.firstCheckMs, cluster.checkEveryMs, fromMs, Rank.check);
  }
}
