/** Lowers bounds: the arithmetic proposes, a trial says how full each place then is, and the arithmetic starts from that. */
import { max, range } from "d3-array";
import type { Simulation } from "../../sim/simulation.js";
import { type Bound, turnsAt } from "./bounds.js";
import { cheapest, costOf, type Need } from "./cheapest.js";
import { type Choice, withTurns } from "./choice.js";
import type { Guard } from "./guards.js";
import { excessOf, isDisplaced, isRoomy, type Limit, type Trial, type Trials } from "./trials.js";

const ROUNDS = 10;
/** The share of a limit that is left free at first, since peaks shift with every change. It grows with each failure. */
const FIRST_SPARE = 0.001;
/** The same where a doubt fails a target that has room. */
const FIRST_DOUBTED_SPARE = 0.01;
/** Another round is not worth less than this share of the harm. */
const WORTH_A_ROUND = 0.01;
/** A cut that takes so many times the harm of the first estimate was misjudged. */
const FAR_OFF = 2;

/** `steps` are those at which the limits were seen. */
export function needsOf(limits: Limit[], bounds: Bound[], steps?: number[], spareOf = (_: Limit) => 0): Need[] {
  const options = new Map(bounds.map(({ stream }, option) => [stream, option]));
  return limits.map((limit) => {
    const need: Need = {
      amount: excessOf(limit) + spareOf(limit) * limit.limit,
      scale: limit.limit || 1,
      gives: new Map(),
    };
    for (const [stream, { bytes }] of limit.streams) {
      const option = options.get(stream);
      if (option === undefined) continue;
      const { frees, grownBy } = bounds[option];
      const whole = bytes / Math.min(1 - frees[steps?.[option] ?? 0], grownBy(limit.atMs)) || 0;
      need.gives.set(option, whole);
      need.amount += whole - bytes;
    }
    return need;
  });
}

/** Shortens each bound's steps to those that its guard allows, as it finds them out. */
export class Cutter {
  /** By bound: the strictest step that is known to be allowed. */
  private readonly safe: number[];
  /** The first that was tried, if it took far more. What is in the way there may be no history at all. */
  underestimate: Trial | undefined;

  constructor(
    private readonly trials: Trials,
    readonly bounds: Bound[],
    private readonly guard: Guard,
  ) {
    this.safe = bounds.map(() => 0);
  }

  /** The least harmful trial that works, or else the last. `limits` are those of `base`. */
  *from(base: Choice, limits: Limit[]): Simulation<Trial | undefined> {
    const { trials, bounds } = this;
    const spares = new Map<number, number>();
    const watched = new Set(limits.map(({ target }) => target));
    let seen = { limits, steps: bounds.map(() => 0) };
    /** What earlier trials lacked at times when other streams filled a place. */
    let others: (typeof seen)[] = [];
    let [last, best, bestCost]: [Trial | undefined, Trial | undefined, number] = [undefined, undefined, Infinity];
    let first: { trial: Trial; cost: number } | undefined;
    for (let round = 0, failures = 0; round < ROUNDS && (!best || trials.canRefine || isRoomy(best)); round++) {
      const spareOf = ({ target }: Limit) => spares.get(target) ?? FIRST_SPARE;
      const needs = [seen, ...others].flatMap((one) => needsOf(one.limits, bounds, one.steps, spareOf));
      const steps = this.allowedSteps(base, needs);
      const [choice, cost] = [this.choiceAt(base, steps), costOf(bounds, steps)];
      if (cost >= (1 - WORTH_A_ROUND) * bestCost) break;
      const trial = yield* trials.of(choice);
      if (!trial || (trial === last && steps.every((step, at) => step === 0 || step === this.lastStep(at)))) break;
      if (trial.works) [best, bestCost] = [trial, cost];
      for (const target of trial.failing) {
        watched.add(target);
        const now = trial.limitsOf(target);
        const [was, is] = [seen.limits.filter((one) => !isDisplaced(one, now)), now].map(
          (limits) => max(limits, (one) => (one.target === target ? excessOf(one) / (one.limit || 1) : undefined)) ?? 0,
        );
        // Where the last step did little, the guess at what a cut frees is far off, and the next aims much further.
        const further = was > 0 && is > was / 2 ? is + 2 * (spares.get(target) ?? 0) : 0;
        spares.set(target, further + (is < 0 ? FIRST_DOUBTED_SPARE * 2 ** failures - is : FIRST_SPARE * 2 ** failures));
      }
      if (trial.works && failures > 0) for (const [target, spare] of spares) spares.set(target, spare / 2);
      failures += Number(!trial.works);
      const didWork = last?.works;
      last = trial;
      const now = [...watched].flatMap((target) => trial.limitsOf(target));
      others = (didWork ? others : [seen, ...others]).map((one) => ({
        ...one,
        limits: one.limits.filter((old) => isDisplaced(old, now)),
      }));
      seen = { limits: now, steps };
      if (round === 0) first = { trial, cost };
    }
    this.underestimate = best && first && bestCost > FAR_OFF * first.cost ? first.trial : undefined;
    return best ?? last;
  }

  /** Finds out the limits of the guards that some needs run into. */
  allowedSteps(base: Choice, needs: Need[], roughly = false): number[] {
    for (;;) {
      const steps = cheapest(this.bounds, needs, roughly);
      const blocked = this.blockedAt(base, steps, range(steps.length));
      if (blocked.length === 0) return steps;
      // All are halved in on together, as one scenario serves for all.
      for (let open = blocked; open.length > 0; open = open.filter((at) => this.safe[at] < this.lastStep(at)))
        this.blockedAt(
          base,
          this.bounds.map((_, at) => Math.ceil((this.safe[at] + this.lastStep(at)) / 2) * Number(open.includes(at))),
          open,
        );
    }
  }

  /** Those that their guard refuses at these steps, which are then taken off them with all that are stricter. */
  private blockedAt(base: Choice, steps: number[], among: number[]): number[] {
    const choice = this.choiceAt(base, steps);
    const unknown = among.filter((at) => steps[at] > this.safe[at]);
    const blocked = unknown.filter((at) => !this.guard(choice, this.bounds[at].stream));
    for (const at of unknown) {
      const { costs, frees } = this.bounds[at];
      if (blocked.includes(at)) costs.length = frees.length = steps[at];
      else this.safe[at] = steps[at];
    }
    return blocked;
  }

  private lastStep(at: number): number {
    return this.bounds[at].costs.length - 1;
  }

  private choiceAt(base: Choice, steps: number[]): Choice {
    return withTurns(
      base,
      this.bounds.flatMap((bound, at) => turnsAt(bound, steps[at])),
    );
  }
}
