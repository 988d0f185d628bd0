/** Moments in words. The page's script uses this too, so it needs nothing from Node. */
import type { Scenario } from "../../sim/scenario.js";
import { durationText } from "../../sim/words.js";

export type Start = Scenario["start"];

const offsetFormats = new Map<string, Intl.DateTimeFormat>();

/** What the scenario's clocks show at a moment, as the date that reads the same in UTC. */
export function wallClock({ epochMs, timeZone }: NonNullable<Start>, elapsedMs: number): Date {
  return new Date(epochMs + elapsedMs + offsetMs(timeZone, epochMs + elapsedMs));
}

/** `Fri 8 Jan 17:00`, with the year if it is not the start's; or, with no start, `4d 8h`. */
export function momentText(start: Start, elapsedMs: number): string {
  if (!start) return elapsedMs === 0 ? "time zero" : durationText(elapsedMs);
  const { weekday, day, month, year, time } = dateParts(wallClock(start, elapsedMs));
  const sameYear = year === dateParts(wallClock(start, 0)).year;
  return [weekday, day, month, ...(sameYear ? [] : [year]), time].join(" ");
}

export function dateParts(date: Date) {
  const [weekday, day, month, year, time] = date.toUTCString().split(/,? /);
  return { weekday, day: String(Number(day)), month, year, time: time.slice(0, 5), seconds: time.slice(5) };
}

function offsetMs(timeZone: string, epochMs: number): number {
  const [, sign, hours = 0, minutes = 0] = /([+-])(\d\d):(\d\d)/.exec(offsetText(timeZone, epochMs)) ?? [];
  return (sign === "-" ? -60_000 : 60_000) * (60 * Number(hours) + Number(minutes));
}

/** Intl's first use costs more than a small run, so only a named zone pays for it. */
function offsetText(timeZone: string, epochMs: number): string {
  if (/^(UTC$|[+-])/.test(timeZone)) return timeZone;
  const format = offsetFormats.get(timeZone) ?? new Intl.DateTimeFormat("en", { timeZone, timeZoneName: "longOffset" });
  offsetFormats.set(timeZone, format);
  return format.format(epochMs);
}
