import { sum } from "d3-array";
import type { Home, Track } from "../model/part.js";
import type { Where } from "../model/result.js";
import { measuredStream, type Scenario, type SizeTarget } from "../model/scenario.js";

/** Something whose size is added up: a stream, the cluster, a broker, a disk or a replica. */
export interface Place {
  /** Differs from that of any other place. */
  name: string;
  /** Says what a figure covers, such as "on broker 2". */
  phrase: string;
  where?: Where;
  /** The real replicas that a replica's place stands for. */
  alike?: Where[];
  /** It shares no track with another place of its kind: it is a stream or a replica. */
  apart?: boolean;
  otherBytes: number;
  tracks: Track[];
  /** How many replicas each track counts for here. */
  weights: number[];
}

export interface Limited {
  place: Place;
  limitBytes: number;
}

export class Places {
  readonly streams: Place[];
  readonly cluster: Place;
  readonly brokers: Place[];
  /** By broker. The only disk of a broker is the broker's own place. */
  readonly disks: Place[][];

  constructor(
    private readonly scenario: Scenario,
    tracks: Track[],
  ) {
    const { brokers } = scenario.cluster;
    const place = (name: string, phrase: string, otherBytes = 0, where?: Where): Place => ({
      name,
      phrase,
      where,
      otherBytes: Math.round(otherBytes),
      tracks: [],
      weights: [],
    });
    const on = (broker: number, dir: string | undefined, otherBytes: number) => {
      const phrase = `on broker ${broker}${dir === undefined ? "" : ` in ${dir}`}`;
      return place(phrase, phrase, otherBytes, { broker, ...(dir !== undefined && { dir }) });
    };
    this.streams = scenario.streams.map((_, stream) => ({
      apart: true,
      ...place(`stream ${stream}`, "over all replicas"),
    }));
    this.disks = brokers.map(({ id, disks }) => disks.map(({ dir, otherBytes }) => on(id, dir, otherBytes)));
    this.brokers = this.disks.map((disks, broker) =>
      disks.length === 1
        ? disks[0]
        : on(
            brokers[broker].id,
            undefined,
            sum(disks, (disk) => disk.otherBytes),
          ),
    );
    this.cluster = place(
      "cluster",
      "over the whole cluster",
      sum(this.brokers, (broker) => broker.otherBytes),
    );
    for (const track of tracks) {
      count(this.streams[track.stream], track, track.homes.length);
      count(this.cluster, track, track.homes.length);
      for (const { broker, disk } of track.homes) {
        count(this.disks[broker][disk], track, 1);
        if (this.disks[broker].length > 1) count(this.brokers[broker], track, 1);
      }
    }
  }

  /** What a target holds to a limit. */
  of(target: SizeTarget): Limited[] {
    const { scope, limitBytes, shareOfDisk } = target;
    const stream = measuredStream(target);
    const streams = stream === undefined ? this.streams : [this.streams[stream]];
    const limited = (places: Place[]) => places.map((place) => ({ place, limitBytes }));
    if (scope === "stream") return limited(streams);
    if (scope === "cluster") return limited([this.cluster]);
    // A longer run leaves out the streams that it has no need of.
    if (scope === "partition")
      return limited(
        streams.flatMap((own) =>
          own.tracks.length > 0 ? own.tracks.map((track, at) => this.replica(track, at)) : own,
        ),
      );
    return this.scenario.cluster.brokers.flatMap(({ disks }, broker) => {
      if (broker !== (target.broker ?? broker)) return [];
      if (shareOfDisk === undefined) return limited(target.eachDisk ? this.disks[broker] : [this.brokers[broker]]);
      return disks.flatMap(({ sizeBytes }, disk) =>
        sizeBytes === undefined
          ? []
          : { place: this.disks[broker][disk], limitBytes: Math.round(shareOfDisk * sizeBytes) },
      );
    });
  }

  private replica(track: Track, order: number): Place {
    const stream = this.scenario.streams[track.stream].name;
    const whereIs = ({ broker, disk, partition }: Home) =>
      Object.assign({}, this.disks[broker][disk].where, { stream, partition });
    const alike = track.homes.map(whereIs);
    const phrase = `in one replica of partition ${alike[0].partition}`;
    return {
      name: `replica ${track.stream} ${order}`,
      phrase,
      where: alike[0],
      alike,
      apart: true,
      otherBytes: 0,
      tracks: [track],
      weights: [1],
    };
  }
}

function count({ tracks, weights }: Place, track: Track, weight: number): void {
  if (tracks[tracks.length - 1] === track) weights[weights.length - 1] += weight;
  else {
    tracks.push(track);
    weights.push(weight);
  }
}

/** A figure of each track, added up over all the replicas in a place. */
export function totalIn({ tracks, weights }: Place, figure: (track: Track) => number): number {
  return sum(tracks, (track, at) => weights[at] * figure(track));
}
