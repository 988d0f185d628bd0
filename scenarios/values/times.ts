/** Dates as people and spreadsheets write them, to and from time zero. */
import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from "../../sim/engine/time.js";
import type { Scenario } from "../../sim/model/scenario.js";
import { InputError, quoted } from "./errors.js";
import { valueText } from "./numbers.js";
import { parseDuration } from "./units.js";
import { offsetAt } from "./zones.js";

export type Start = NonNullable<Scenario["start"]>;

interface DateOptions {
  /** For a date that names no zone. Default UTC. */
  timeZone?: string;
  /** Settles `03/04/2027`; see `dayFirstIn`. */
  dayFirst?: boolean;
}

const MONTHS = "january february march april may june july august september october november december".split(" ");
const WEEKDAY = /^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? /i;
const YEAR_FIRST = /^(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?!\d)/;
const YEAR_LAST = /^(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)(?![\d:])/;
const DAY_THEN_MONTH = /^(\d\d?)(?:st|nd|rd|th|\.)?[- ]([a-z]{3,9})\.?[-, ]+(\d{4}|\d\d)(?![\d:])/i;
const MONTH_THEN_DAY = /^([a-z]{3,9})\.? (\d\d?)(?:st|nd|rd|th)?[, ]+(\d{4})(?!\d)/i;
const CLOCK = /^(\d\d?)(?::(\d\d)(?::(\d\d)(?:[.,](\d+))?)?|(?= ?[ap]m\b))(?: ?([ap])m\b)?/i;
const OFFSET = /^(?:UTC|GMT)? ?([-+])(\d\d?):?(\d\d)?$/i;

export function looksLikeDate(value: unknown): boolean {
  const text = valueText(value).replace(WEEKDAY, "");
  const named = DAY_THEN_MONTH.exec(text)?.[2] ?? MONTH_THEN_DAY.exec(text)?.[1];
  return YEAR_FIRST.test(text) || YEAR_LAST.test(text) || (named !== undefined && monthNumber(named) > 0);
}

/** Whether a column's dates put the day first, if any of them shows it. */
export function dayFirstIn(texts: Iterable<string>): boolean | undefined {
  for (const text of texts) {
    const match = YEAR_LAST.exec(valueText(text));
    if (match && Math.max(Number(match[1]), Number(match[3])) > 12) return Number(match[1]) > 12;
  }
  return undefined;
}

function monthNumber(name: string): number {
  return MONTHS.findIndex((month) => month.startsWith(name.toLowerCase())) + 1;
}

function calendarDay(
  text: string,
  dayFirst?: boolean,
): [matched: string, year: string, month: number, day: number] | undefined {
  let match = YEAR_FIRST.exec(text);
  if (match) return [match[0], match[1], Number(match[2]), Number(match[3])];
  match = DAY_THEN_MONTH.exec(text);
  if (match) return [match[0], match[3], monthNumber(match[2]), Number(match[1])];
  match = MONTH_THEN_DAY.exec(text);
  if (match) return [match[0], match[3], monthNumber(match[1]), Number(match[2])];
  match = YEAR_LAST.exec(text);
  if (!match) return undefined;
  const [first, second] = [Number(match[1]), Number(match[3])];
  const order = dayFirst ?? dayFirstIn([text]) ?? (match[2] === "." || first === second || undefined);
  if (order === undefined) {
    throw new InputError(
      `${quoted(text)} is ambiguous: either the day or the month could come first; write year-month-day, as in 2027-03-04`,
    );
  }
  return order ? [match[0], match[4], second, first] : [match[0], match[4], first, second];
}

function clockMs(text: string): { ms: number; rest: string } | undefined {
  const match = CLOCK.exec(text);
  if (!match) return undefined;
  const [hour, minute, second] = match.slice(1, 4).map((part) => Number(part ?? 0));
  const half = match[5]?.toLowerCase();
  const hours = half ? (hour % 12) + (half === "p" ? 12 : 0) : hour;
  const ms = hours * HOUR_MS + minute * MINUTE_MS + Math.round(Number(`${second}.${match[4] ?? 0}`) * SECOND_MS);
  const real = ms <= DAY_MS && minute < 60 && second < 60 && !(half && hour > 12);
  return real ? { ms, rest: text.slice(match[0].length).trim() } : undefined;
}

/** A moment on the calendar, and the zone that it was read in. A date alone is the start of that day. */
export function parseDate(value: unknown, { timeZone = "UTC", dayFirst }: DateOptions = {}): Start {
  const text = valueText(value).replace(WEEKDAY, "");
  const [matched = "", year = "", month = 0, day = 0] = calendarDay(text, dayFirst) ?? [];
  const date = new Date(Date.UTC(Number(year.padStart(4, "20")), month - 1, day));
  const afterDay = text.slice(matched.length).replace(/^(T(?=\d)|,? (at )?)/i, "");
  const clock = /^\d/.test(afterDay) ? clockMs(afterDay) : { ms: 0, rest: afterDay };
  if (!clock || date.getUTCMonth() !== month - 1 || date.getUTCDate() !== day) {
    throw new InputError(
      `${quoted(value)} is not a date; write it like 2027-01-08 17:00 or 2027-01-08 17:00 Europe/Berlin`,
    );
  }
  const wallMs = date.getTime() + clock.ms;
  const [, offsetText, zoneName] = /^(.*?) ?\[?([a-z]+\/[-+\w/]+)?\]?$/i.exec(clock.rest) ?? [];
  const readIn = offsetText ? offsetZone(offsetText, value) : checkZone(zoneName ?? timeZone);
  // With both an offset and a zone, the offset fixes the moment and the zone is that of later dates.
  return { epochMs: instantOf(wallMs, readIn, value), timeZone: zoneName ? checkZone(zoneName) : readIn };
}

function offsetZone(text: string, value: unknown): string {
  if (/^(Z|UTC|GMT)$/i.test(text)) return "UTC";
  const match = OFFSET.exec(text);
  if (match && Number(match[2]) <= 14 && Number(match[3] ?? 0) < 60) {
    return `${match[1]}${match[2].padStart(2, "0")}:${match[3] ?? "00"}`;
  }
  throw new InputError(
    `${quoted(text)} in ${quoted(value)} does not name one time zone; write a zone such as Europe/Berlin, UTC or +01:00`,
  );
}

function checkZone(timeZone: string): string {
  try {
    offsetAt(0, timeZone);
    return timeZone;
  } catch {
    throw new InputError(`${quoted(timeZone)} is not a time zone; write one such as Europe/Berlin, UTC or +01:00`);
  }
}

function instantOf(wallMs: number, timeZone: string, value: unknown): number {
  const offsets = new Set([wallMs - DAY_MS, wallMs + DAY_MS].map((ms) => offsetAt(ms, timeZone)));
  const moments = [...offsets].map((offset) => wallMs - offset).filter((ms) => ms + offsetAt(ms, timeZone) === wallMs);
  if (moments.length === 1) return moments[0];
  if (moments.length === 0) {
    throw new InputError(
      `${quoted(value)} does not exist in ${timeZone}, as the clocks go forward then; choose an hour later`,
    );
  }
  const choices = moments.map((ms) => isoTime(0, { epochMs: ms, timeZone })).join(" or ");
  throw new InputError(
    `${quoted(value)} is ambiguous: it happens twice in ${timeZone}, as the clocks go back; write ${choices}`,
  );
}

/** Milliseconds from time zero, from a duration or, where the scenario has a start, a date. */
export function parseTime(value: unknown, start?: Start): number {
  if (!looksLikeDate(value)) return parseDuration(value);
  const { epochMs } = parseDate(value, { timeZone: start?.timeZone });
  if (start) return epochMs - start.epochMs;
  throw new InputError(
    `${quoted(value)} is a date, so the scenario needs a start, such as "start: 2027-01-04 09:00 Europe/Berlin"; or write a duration such as 4d`,
  );
}

/** `14h`, `14:00` or `2pm`, as milliseconds from midnight. */
export function parseTimeOfDay(value: unknown): number {
  const clock = clockMs(valueText(value));
  if (clock?.rest === "") return clock.ms;
  const ms = valueText(value).includes(":") ? -1 : parseDuration(value);
  if (ms >= 0 && ms <= DAY_MS) return ms;
  throw new InputError(`${quoted(value)} is not a time of day; write it like 14:00 or 14h`);
}

/** The local time of day at time zero, which is midnight without a start. */
export function timeOfDayAtZero(start?: Start): number {
  return start ? (start.epochMs + offsetAt(start.epochMs, start.timeZone)) % DAY_MS : 0;
}

/** Such as `2027-01-08T16:00:00Z`. */
export function utcText(epochMs: number): string {
  return new Date(epochMs).toISOString().replace(".000", "");
}

/** A time as ISO 8601 in the scenario's zone, such as `2027-01-08T17:00:00+01:00`. */
export function isoTime(elapsedMs: number, { epochMs, timeZone }: Start): string {
  const moment = Math.round(epochMs + elapsedMs);
  const offset = offsetAt(moment, timeZone);
  const wall = utcText(moment + offset).slice(0, -1);
  if (timeZone === "UTC") return `${wall}Z`;
  return `${wall}${offset < 0 ? "-" : "+"}${new Date(Math.abs(offset)).toISOString().slice(11, 16)}`;
}
