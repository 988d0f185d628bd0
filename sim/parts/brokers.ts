import type { Clock } from "../engine/clock.js";
import type { Cluster } from "../model/scenario.js";
import { Cleaner } from "../rules/cleaner.js";
import { Intake, Outflow } from "../rules/copying.js";
import { Uploader } from "../rules/tiering.js";

import type { Slot } from "./slots.js";

/** What a broker's replicas share, made for the brokers that a part needs it of. */
export class Brokers {
  readonly cleaners = new Map<number, Cleaner>();
  /** For each of those, the brokers that it stands for. */
  readonly alike = new Map<number, number[]>();
  private readonly uploaders: Uploader[] = [];
  private readonly intakes: Intake[] = [];
  private readonly outflows: Outflow[] = [];

  constructor(
    private readonly clock: Clock,
    private readonly cluster: Cluster,
  ) {}

  /** The cleaner that serves a slot. */
  cleaner({ homes }: Slot): Cleaner {
    const [{ broker }] = homes;
    const known = this.cleaners.get(broker);
    if (known) return known;
    const cleaner = new Cleaner(this.clock, this.cluster.cleaner, this.cleaners.size);
    this.cleaners.set(broker, cleaner);
    this.alike.set(
      broker,
      homes.map((home) => home.broker),
    );
    return cleaner;
  }

  uploader(broker: number): Uploader {
    this.uploaders[broker] ??= new Uploader(this.clock, this.cluster);
    return this.uploaders[broker];
  }

  outflow(broker: number): Outflow {
    this.outflows[broker] ??= new Outflow(this.clock);
    return this.outflows[broker];
  }

  intake(broker: number): Intake {
    this.intakes[broker] ??= new Intake(this.clock);
    return this.intakes[broker];
  }
}
