import type { RemovalReason } from "../../model/result.js";

/** Hears what leaves a stream's logs. */
export interface Observer<Replica> {
  /** A rule or a pass is about to remove records. */
  beforeRemoval?(replica: Replica): void;
  /** `fromStart` is true if the log's start moved, and false if a pass rewrote a part of it. */
  afterRemoval?(replica: Replica, fromStart: boolean): void;
  /** From time zero on, with the bytes of all the replicas that it stands for. */
  released?(reason: RemovalReason, bytes: number): void;
}

/** A stream's observers by what they hear, since asking all of them at every segment is slow. */
export class Observers<Replica> {
  readonly before: Observer<Replica>[] = [];
  readonly after: Observer<Replica>[] = [];
  readonly ofReleases: Observer<Replica>[] = [];

  add(observer: Observer<Replica>): void {
    if (observer.beforeRemoval) this.before.push(observer);
    if (observer.afterRemoval) this.after.push(observer);
    if (observer.released) this.ofReleases.push(observer);
  }
}
