import seedrandom from "seedrandom";

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;

export type Dice = ReturnType<typeof diceFor>;

export function diceFor(seed: number) {
  const random = seedrandom.tychei(`differential ${seed}`);
  const whole = (low: number, high: number) => low + Math.floor(random() * (high - low + 1));
  const chance = (share: number) => random() < share;
  const pick = <Choice>(...choices: Choice[]) => choices[whole(0, choices.length - 1)];
  return {
    whole,
    chance,
    pick,
    /** Each order of magnitude is as likely as the next. */
    spread: (low: number, high: number) => Math.round(low * (high / low) ** random()),
    /** Often on the timers' own grid, so that things fall on the same millisecond. */
    time(lowMs: number, highMs: number) {
      const gridMs = pick(1, 15_000, 5 * MINUTE);
      return Math.max(lowMs, Math.floor(whole(lowMs, highMs) / gridMs) * gridMs);
    },
    /** Keeps each of the settings with the given chance. */
    some: (share: number, settings: object) => Object.fromEntries(Object.entries(settings).filter(() => chance(share))),
  };
}
