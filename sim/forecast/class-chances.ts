import { type Drawer, type KeyUsers, lastSweptMs } from "./key-users.js";

/** After this many expected writes, a key has been written. */
const SURELY = 40;
const MOST_KNOWN = 1000;

/** For a key of each class: the chance that its latest write at a horizon is one drawer's, within a range of time. */
export class ClassChances {
  /** Recent answers, since every partition is sampled at one time, and a partition's replicas have the same passes. */
  private readonly known = new Map<
    number,
    { firstClass: number; fromMs: number; toMs: number; horizonMs: number; chances: number[] }
  >();

  constructor(
    private readonly keys: KeyUsers,
    private readonly drawer: Drawer,
  ) {}

  /** For the classes from `firstClass` on. */
  between(firstClass: number, fromMs: number, toMs: number, horizonMs: number): number[] {
    const hash = horizonMs + Math.SQRT2 * toMs + Math.PI * fromMs;
    const known = this.known.get(hash);
    if (
      known?.fromMs === fromMs &&
      known.toMs === toMs &&
      known.horizonMs === horizonMs &&
      known.firstClass === firstClass
    )
      return known.chances;
    const chances = this.workOut(firstClass, fromMs, toMs, horizonMs);
    if (this.known.size >= MOST_KNOWN) this.known.clear();
    this.known.set(hash, { firstClass, fromMs, toMs, horizonMs, chances });
    return chances;
  }

  private workOut(firstClass: number, fromMs: number, toMs: number, horizonMs: number): number[] {
    const { drawer } = this;
    const { drawers, cyclers, classes } = this.keys;
    const exposures = (ms: number) => drawers.map(({ exposure }) => exposure.at(ms));
    const [atFrom, atTo, atHorizon] = [exposures(fromMs), exposures(toMs), exposures(horizonMs)];
    const cycling = cyclers.filter(({ records }) => records.at(horizonMs) > records.at(fromMs));
    const chances = [];
    for (let c = firstClass; c < drawer.weights.length; c++) {
      const sweptMs = lastSweptMs(cycling, (classes.edges[c] + classes.edges[c + 1]) / 2, horizonMs);
      let own = 0;
      let within = 0;
      let after = 0;
      for (let d = 0; d < drawers.length && sweptMs < toMs; d++) {
        const other = drawers[d];
        const birth = other.meanBirth(c, atHorizon[d]);
        const start = Math.max(birth, sweptMs > fromMs ? other.exposure.at(sweptMs) : atFrom[d]);
        const end = Math.max(birth, atTo[d]);
        const draws = other.weights[c] * (end - start);
        within += draws;
        after += other.weights[c] * (Math.max(birth, atHorizon[d]) - end);
        if (other === drawer) own = draws * other.bornShare(c, atHorizon[d]);
      }
      const possible = own > 0 && after < SURELY;
      chances.push(possible ? (own / within) * Math.exp(-after) * (within > SURELY ? 1 : -Math.expm1(-within)) : 0);
    }
    return chances;
  }
}
