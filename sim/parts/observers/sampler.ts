import type { Samples } from "../../model/part.js";
import type { Reclaim, RemovalReason } from "../../model/result.js";
import { type Scenario, sampleTimes } from "../../model/scenario.js";
import type { Brokers } from "../brokers.js";
import type { StreamState } from "../stream.js";
import { StreamSampler } from "./stream-sampler.js";
import type { Watch } from "./watch.js";

/** Records a part's share of the time series. It only reads, so the sampling step cannot change what happens. */
export class Sampler {
  readonly timesMs: Float64Array;
  private row = 0;
  private readonly streams: StreamSampler[];
  private readonly samples: Samples;

  constructor(
    scenario: Scenario,
    streams: StreamState[],
    private readonly brokers: Brokers,
    private readonly watches: (Watch | undefined)[],
  ) {
    this.timesMs = sampleTimes(scenario);
    const column = () => new Float64Array(this.timesMs.length);
    this.streams = streams.map((stream) => new StreamSampler(stream, this.timesMs.length));

    this.samples = {
      streams: this.streams.map(({ cells }) => cells),
      reclaims: [],
      cleaners: [...brokers.alike.values()].map((alike) => ({
        brokers: alike,
        busyMs: column(),
        waitingLogs: column(),
      })),
      readings: watches.map((watch) => watch && { value: column(), worst: column() }),
    };
    for (const stream of streams) this.followReleases(stream);
  }

  /** Fills the next row, whose time the clock has just run through. */
  sample(): void {
    const { samples, row } = this;
    for (const stream of this.streams) stream.sample(row);
    let index = 0;
    for (const { busyMs, waitingLogs } of this.brokers.cleaners.values()) {
      samples.cleaners[index].busyMs[row] = busyMs;
      samples.cleaners[index++].waitingLogs[row] = waitingLogs;
    }
    for (const [target, watch] of this.watches.entries()) {
      const columns = samples.readings[target];
      if (watch && columns) ({ value: columns.value[row], worst: columns.worst[row] } = watch.sample());
    }
    this.row++;
  }

  finish(): Samples {
    return this.samples;
  }

  private followReleases({ index: stream, clock, observers }: StreamState): void {
    const latest: Partial<Record<RemovalReason, Reclaim>> = {};
    const released = (reason: RemovalReason, bytes: number) => {
      if (bytes === 0 || this.row === 0) return;
      let reclaim = latest[reason];
      if (reclaim?.sample !== this.row) {
        reclaim = { sample: this.row, stream, reason, bytes: 0, firstMs: clock.now, lastMs: clock.now };
        latest[reason] = reclaim;
        this.samples.reclaims.push(reclaim);
      }
      reclaim.bytes += bytes;
      reclaim.lastMs = clock.now;
    };
    observers.add({ released });
  }
}
