/** Adds tunings for as long as they help. In each trial, every stream that has one left tries its next. */
import { sum } from "d3-array";
import type { CauseCode } from "../../sim/model/result.js";
import type { Simulation } from "../../sim/simulation.js";
import { type Choice, type Turn, withTurns } from "./choice.js";
import type { Guard } from "./guards.js";
import { mendsOf } from "./mends.js";
import { type Subject, subjectsOf, WORTHWHILE } from "./subjects.js";
import { crowded, isDisplaced, isNearer, type Trial, type Trials } from "./trials.js";
import { cleanerTunings, restartTunings, type Tuning, tuningsOf, turnAt } from "./tunings.js";

/** Tunings that cannot be enough get this share of the trials. */
const SHARE_OF_TRIALS = 0.3;
/** A second, stronger tuning costs a broker more work, and must have more to gain. */
const WORTH_MORE = 3 * WORTHWHILE;
/** A tuning that is not enough is not built on if it makes more work than this. */
const BEARABLE = { work: 80_000, times: 3 };
const STRONGER = 2.5;

export class Tuner {
  /** All that it has tried. */
  readonly dials: Tuning[] = [];
  /** By stream: smaller segments, which free nothing in time unless its bound is lowered too. */
  readonly besideCuts = new Map<number | undefined, Turn[]>();
  private best: Trial;
  private readonly left = new Map<number, Tuning[]>();

  /** `thorough` takes small gains too, and counts no trials. */
  constructor(
    private readonly trials: Trials,
    private readonly start: Trial,
    private readonly guard: Guard,
    private readonly thorough: boolean,
  ) {
    this.best = start;
  }

  /** Gives the first trial that works, or else the nearest, whose figures may be those of a few idle changes more. */
  *tuned(): Simulation<Trial> {
    const { plan } = this.trials;
    // A cleaner that is behind is not helped by being asked for more.
    if (this.causes[0] === "pass-behind") yield* this.tuneCleaner();
    yield* this.tuneStreams();
    const before = this.best;
    if (this.goesOn) yield* this.tuneCleaner();
    if (!this.best.works) yield* this.mend();
    for (const tuning of this.best.works ? [] : restartTunings(plan, this.best)) yield* this.tuneBrokers(tuning);
    if (this.best !== before) {
      // A cleaner that has caught up makes use of settings that it could not before.
      for (const [stream] of this.left)
        if (this.best.choice.turns.every((turn) => turn.stream !== stream)) this.left.delete(stream);
      yield* this.tuneStreams();
    }
    if (this.thorough && !this.best.works) yield* this.tuneWithoutLags();
    return this.best;
  }

  /** A low ratio acts only on small segments. Unlike a maximum lag, the two do not bring all passes at once. */
  private *tuneWithoutLags(): Simulation<void> {
    const knobOf = ({ setting }: Omit<Turn, "value">) => setting.knob;
    const streams = new Set(this.dials.flatMap((dial) => (knobOf(dial) === "dirtyRatio" ? [dial.stream] : [])));
    const turns = this.dials
      .filter((dial) => streams.has(dial.stream) && ["dirtyRatio", "segmentBytes"].includes(knobOf(dial)))
      .map((dial) => turnAt(dial, dial.rungs[1] ?? dial.rungs[0]));
    const others = this.best.choice.turns.filter(({ stream }) => !streams.has(stream));
    const choice = withTurns(withTurns({ ...this.best.choice, turns: others }, this.start.choice.turns), [
      ...new Map(turns.map((turn) => [`${turn.stream} ${knobOf(turn)}`, turn])).values(),
    ]);
    if (streams.size === 0 || ![...streams].every((stream = 0) => this.guard(choice, stream))) return;
    const trial = yield* this.trials.of(choice);
    if (trial?.works) this.best = trial;
  }

  private get goesOn(): boolean {
    return !this.best.works && (this.thorough || this.trials.hasUsedLessThan(SHARE_OF_TRIALS));
  }

  private subjects(): Subject[] {
    const least = this.thorough ? 0 : this.left.size === 0 ? WORTHWHILE : WORTH_MORE;
    const { subjects, mayBeEnough } = subjectsOf(this.trials.plan, this.best, least);
    // A stronger tuning makes about as much more work as the last did.
    const isSpent = this.best.work > this.start.work && this.best.work * STRONGER > this.mostWork;
    return isSpent || (this.thorough && !mayBeEnough) ? [] : subjects;
  }

  private get mostWork(): number {
    return (this.thorough ? 2 : 1) * Math.max(BEARABLE.work, BEARABLE.times * this.start.work);
  }

  /** Of the targets that fail, the weightiest first. */
  private get causes(): CauseCode[] {
    const { verdicts, failing } = this.best;
    return failing.flatMap((target) => verdicts[target].causes.map(({ code }) => code));
  }

  private *mend(): Simulation<void> {
    const { plan, goal } = this.trials;
    const held = new Set(crowded(this.best).flatMap(({ streams }) => [...streams.keys()]));
    const mends = mendsOf(plan.scenario, goal.atMs, (stream) => held.has(stream) && plan.streams.includes(stream));
    const all = { ...this.best.choice, mends };
    const indexOf = (name: string) => plan.scenario.streams.findIndex((stream) => stream.name === name);
    const allowed = mends.filter(({ stream }) => stream === undefined || this.guard(all, indexOf(stream)));
    if (allowed.length > 0) yield* this.tries({ ...all, mends: allowed });
  }

  private *tuneCleaner(): Simulation<void> {
    for (const tuning of cleanerTunings(this.trials.plan)) {
      const mends: CauseCode[] =
        tuning.setting.knob === "keyMapBytes" ? ["key-map-full"] : ["pass-behind", "cleaner-stopped"];
      if (this.causes.some((code) => mends.includes(code))) yield* this.tuneBrokers(tuning);
    }
  }

  private *tuneStreams(): Simulation<void> {
    for (let first = this.left.size === 0 && !this.best.works; first || this.goesOn; first = false) {
      const next = this.subjects().flatMap((subject) => {
        const own = this.left.get(subject.stream) ?? tuningsOf(this.trials.plan, subject, this.start.choice);
        if (!this.left.has(subject.stream)) this.dials.push(...own);
        this.left.set(subject.stream, own);
        // On a compacted stream, earlier rolls are worth their work only once it is the active segments that hold the bytes.
        const helps = ({ setting }: Tuning) =>
          subject.waitsForRoll ||
          subject.erases ||
          !subject.settings.keyed ||
          setting.knob === "dirtyRatio" ||
          setting.knob === "passEveryMs";
        return own.find((tuning) => tuning.tries.length > 0 && helps(tuning)) ?? [];
      });
      if (next.length === 0) return;
      yield* this.tryNext(next);
    }
  }

  private *tryNext(tunings: Tuning[]): Simulation<void> {
    const before = this.best;
    const turns = new Map(tunings.map((tuning) => [tuning, turnAt(tuning, tuning.tries.shift() ?? 0)]));
    const choiceOf = (some: Tuning[]) =>
      withTurns(
        before.choice,
        some.flatMap((tuning) => turns.get(tuning) ?? []),
      );
    const all = choiceOf(tunings);
    const allowed = tunings.filter(({ stream = 0 }) => this.guard(all, stream));
    const trial = yield* this.trials.of(choiceOf(allowed));
    const limits = crowded(before);
    const heldIn = (one: Trial, stream = 0) => {
      const names = new Set(limits.map(({ name }) => name));
      const places = [...new Set(limits.map(({ target }) => target))].flatMap((target) => one.limitsOf(target));
      return sum(places, ({ name, streams }) => (names.has(name) ? streams.get(stream)?.bytes : 0));
    };

    const isNear =
      trial &&
      trial.work <= this.mostWork &&
      (isNearer(trial, before, before === this.start ? WORTHWHILE / 2 : WORTHWHILE) ||
        limits.some((limit) => isDisplaced(limit, trial.limitsOf(limit.target))));

    const frees = ({ stream, helpsCuts, spareBytes = 0 }: Tuning) =>
      trial && heldIn(before, stream) - heldIn(trial, stream) > (helpsCuts && !this.thorough ? spareBytes / 4 : 0);
    const kept = allowed.filter((tuning) => trial?.works || (isNear && (allowed.length === 1 || frees(tuning))));
    if (trial && kept.length > 0) this.best = { ...trial, choice: choiceOf(kept) };
    for (const [tuning, turn] of turns)
      if (tuning.helpsCuts && allowed.includes(tuning))
        this.besideCuts.set(turn.stream, kept.includes(tuning) ? [] : [turn]);
    // A lag or a segment that is too long to act may still work once it is shorter.
    const didNotAct = trial && trial.work < 1.25 * before.work;
    const mayAct = (tuning: Tuning) => this.thorough && didNotAct && allowed.includes(tuning) && tuning.isThreshold;
    for (const tuning of tunings) if (!kept.includes(tuning) && !mayAct(tuning)) tuning.tries = [];
  }

  private *tuneBrokers(tuning: Tuning): Simulation<void> {
    this.dials.push(tuning);
    for (const rung of tuning.tries)
      if (this.best.works || !(yield* this.tries(withTurns(this.best.choice, [turnAt(tuning, rung)])))) return;
  }

  private *tries(choice: Choice): Simulation<boolean> {
    const trial = yield* this.trials.of(choice);
    const helps = trial !== undefined && isNearer(trial, this.best, WORTHWHILE);
    if (helps) this.best = trial;
    return helps;
  }
}
