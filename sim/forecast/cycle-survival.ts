import { bisectRight } from "d3-array";
import { type Cycler, type KeyUsers, lastSweptMs } from "./key-users.js";

/** Which of a cycle's records, over the whole stream, are still their key's latest at a horizon. */
export class CycleSurvival {
  /** The last question and its answer, since a sample asks the same for every partition. */
  private known = { first: Number.NaN, end: 0, horizonMs: 0, latest: 0 };

  constructor(
    private readonly keys: KeyUsers,
    private readonly cycler: Cycler,
    private readonly classLimit: number,
  ) {}

  latest(fromMs: number, toMs: number, horizonMs: number): number {
    const { cycler, keys, known } = this;
    const first = Math.max(cycler.records.at(fromMs), this.lastLapFrom(horizonMs));
    const end = cycler.records.at(toMs);
    if (end <= first) return 0;
    if (keys.users.length === 1 && this.classLimit >= keys.classes.edges.length - 1) return end - first;
    if (known.first !== first || known.end !== end || known.horizonMs !== horizonMs)
      this.known = { first, end, horizonMs, latest: this.sparedByOthers(first, end, horizonMs) };
    return this.known.latest;
  }

  /** Its records die in order, so none survives from before its last lap. */
  earliestMs(horizonMs: number): number {
    return this.cycler.records.timeAt(this.lastLapFrom(horizonMs));
  }

  private lastLapFrom(horizonMs: number): number {
    return this.cycler.records.at(horizonMs) - this.cycler.countAt(horizonMs);
  }

  /** Of the records between two numbers, those whose keys no other writer has written since. */
  private sparedByOthers(first: number, end: number, horizonMs: number): number {
    const { cycler } = this;
    const { drawers, cyclers, classes } = this.keys;
    const count = cycler.countAt(horizonMs);
    // Of two cycles that write a key at the same moment, the later in the list counts as later.
    const place = cyclers.indexOf(cycler);
    const [earlier, later] = [cyclers.slice(0, place), cyclers.slice(place + 1)];
    const atHorizon = drawers.map(({ exposure }) => exposure.at(horizonMs));
    const wrap = first - Math.floor(first / count) * count;
    let latest = 0;
    for (let record = first, rank = wrap, c = bisectRight(classes.edges, wrap) - 1; record < end; c++) {
      if (rank >= count) [rank, c] = [0, 0];
      const keys = Math.min(classes.edges[c + 1] - rank, count - rank, end - record);
      const writtenMs = cycler.records.timeAt(record + keys / 2);
      const middle = rank + keys / 2;
      const sweptMs = Math.max(lastSweptMs(earlier, middle, horizonMs) - 1, lastSweptMs(later, middle, horizonMs) + 1);
      if (c < this.classLimit && sweptMs <= writtenMs) {
        let draws = 0;
        for (let d = 0; d < drawers.length; d++) {
          const since = Math.max(drawers[d].exposure.at(writtenMs), drawers[d].meanBirth(c, atHorizon[d]));
          draws += drawers[d].weights[c] * Math.max(0, atHorizon[d] - since);
        }
        latest += keys * Math.exp(-draws);
      }
      record = keys === end - record ? end : record + keys;
      rank = Math.min(count, classes.edges[c + 1]);
    }
    return latest;
  }
}
