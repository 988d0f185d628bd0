/** Kafka puts a new partition on any broker, so one with no stated brokers is tried on each. */
import { greatest, group, range } from "d3-array";
import type { Track } from "../model/part.js";
import type { Place } from "./places.js";

/** Of the partitions that each change adds with no stated brokers, the most that one broker gets. */
export function floatingTracks(tracks: Track[]): Track[] {
  const added = group(
    tracks.filter(({ unplacedBy }) => unplacedBy !== undefined),
    (track) => `${track.stream} ${track.unplacedBy}`,
    (track) => track.homes[0].broker,
  );
  return [...added.values()].flatMap((byBroker) => greatest(byBroker.values(), ({ length }) => length) ?? []);
}

/** A broker's place as it is if it gets those. */
export function withFloating(place: Place, floating: Track[]): Place {
  const own = range(place.tracks.length).filter((at) => place.tracks[at].unplacedBy === undefined);
  return {
    ...place,
    name: `${place.name}, unlucky`,
    tracks: [...own.map((at) => place.tracks[at]), ...floating],
    weights: [...own.map((at) => place.weights[at]), ...floating.map(() => 1)],
  };
}
