/** The values that a numeric control steps through, and how a typed value is placed among them. */
import { range, sort } from "d3-array";
import { InputError } from "../../scenarios/values/errors.js";
import { isoTime, parseTime, type Start } from "../../scenarios/values/times.js";
import {
  type Amount,
  parseCount,
  parseDuration,
  parseRate,
  parseShare,
  parseSize,
  typedDuration,
  typedSize,
} from "../../scenarios/values/units.js";
import { DURATION_STEPS_MS, ladder, SIZE_STEPS_BYTES } from "../search/ladder.js";

const NO_LIMIT = "unlimited";

const STEP_SHARE = 0.2;
/** A scale reaches this many times below and above its middle. */
const REACH = 30;
const STEPS_OF_A_RUN = 40;

export type Measure =
  | { kind: "size" | "share" | "count" | "rate" }
  /** `unitMs` is what a bare number means. */
  | { kind: "duration"; unitMs: number }
  | { kind: "time"; start?: Start };

export interface Scale {
  measure: Measure;
  /** The least first. */
  rungs: { amount: number; text: string }[];
}

export function scaleOf(measure: Measure, amounts: number[], textOf: (amount: number) => string): Scale {
  const rungs = sort(new Set(amounts)).map((amount) => ({
    amount,
    text: Number.isFinite(amount) ? textOf(amount) : NO_LIMIT,
  }));
  return { measure, rungs };
}

/** Round values on both sides of `middle`, in whole units. */
export function around(middle: number, steps = SIZE_STEPS_BYTES, unit = 1): number[] {
  const whole = steps.filter((step) => step % unit === 0);
  const least = whole.findLast((step) => step <= middle / REACH) ?? whole[0];
  return ladder(least, Math.max(middle, least) * REACH, whole, STEP_SHARE).slice(0, -1);
}

/** To three digits, if it is long to read. The scenario keeps its own value until the control is moved. */
function readable(amount: number, textOf: (amount: number) => string): number {
  return /\d{6}/.test(textOf(amount)) ? Number(amount.toPrecision(3)) : amount;
}

export const readableSize = (bytes: number) => (Number.isFinite(bytes) ? readable(bytes, typedSize) : bytes);

export const sizeScale = (bytes: number) =>
  scaleOf({ kind: "size" }, [...around(bytes), readableSize(bytes)], typedSize);

export function countScale(count: number): Scale {
  const textOf = (one: number) => (one < 1e5 ? String(one) : one < 1e6 ? `${one / 1e3}k` : `${one / 1e6}M`);
  return scaleOf({ kind: "count" }, [...around(count), readable(count, String)], textOf);
}

/** In the rate's own unit, and over the period in which it was written. */
export function rateScale({ value, unit }: Amount<"records" | "bytes">, written: string): Scale {
  const [, period = "s"] = /(?:\/ ?| per )([a-z]+)$/i.exec(written) ?? [];
  const perSecond = parseRate(`1/${period}`).value;
  const textOf = (amount: number) =>
    `${unit === "records" ? amount : amount < 1000 ? `${amount}B` : typedSize(amount)}/${period}`;
  const own = readable(Number((value / perSecond).toPrecision(12)), textOf);
  const amounts = [0, own, ...around(own || (unit === "bytes" ? 1e6 : 100))];
  const { measure, rungs } = scaleOf({ kind: "rate" }, amounts, textOf);
  return { measure, rungs: rungs.map(({ text }) => ({ amount: parseRate(text).value, text })) };
}

/** Even steps over the run, which keep the moment's own time of day. */
export function timeScale(atMs: number, { start, durationMs }: { start?: Start; durationMs: number }): Scale {
  const stepMs = DURATION_STEPS_MS.findLast((step) => step <= durationMs / STEPS_OF_A_RUN) ?? DURATION_STEPS_MS[0];
  const amounts = [0, atMs, ...range(atMs % stepMs, durationMs + 1, stepMs)];
  return scaleOf({ kind: "time", start }, amounts, (ms) => (start ? dateText(ms, start) : typedDuration(ms)));
}

/** With its offset only in the hour that the clocks show twice. */
function dateText(ms: number, start: Start): string {
  const full = isoTime(ms, start);
  const short = full.slice(0, 16).replace("T", " ");
  return amountOf({ kind: "time", start }, short) === ms ? short : full;
}

/** NaN for text that is no such value. */
export function amountOf(measure: Measure, text: string): number {
  if (text === NO_LIMIT || text === "-1") return Number.POSITIVE_INFINITY;
  try {
    if (measure.kind === "duration") return parseDuration(text, measure.unitMs);
    if (measure.kind === "time") return parseTime(text, measure.start);
    if (measure.kind === "rate") return parseRate(text).value;
    return { size: parseSize, share: parseShare, count: parseCount }[measure.kind](text);
  } catch (error) {
    if (error instanceof InputError) return Number.NaN;
    throw error;
  }
}

/** The value so many rungs above, or below. At the end of the scale it stays as it is. */
export function stepped({ measure, rungs }: Scale, text: string, steps: number): string {
  const amount = amountOf(measure, text);
  const ahead =
    steps > 0 ? rungs.filter((rung) => rung.amount > amount) : rungs.filter((rung) => rung.amount < amount).reverse();
  return ahead.slice(0, Math.abs(steps)).at(-1)?.text ?? text;
}
