import { InputError } from "../values/errors.js";
import type { Amount } from "../values/units.js";
import type { WorseEnds } from "../values/worse.js";
import { isFields, type Path } from "./paths.js";
import type { Range, Reading } from "./reading.js";
import type { ValueKind } from "./values.js";
import { worseEnd } from "./worse-end.js";

const WHY = { sure: "the worse end.", unsure: "either end may be the worse one, so try --runs." };

export function isRange(written: unknown): written is { low?: unknown; high?: unknown } {
  return isFields(written) && (Object.hasOwn(written, "low") || Object.hasOwn(written, "high"));
}

export const otherEndOf = ({ low, high, worse }: Range) => (worse === low ? high : low);

/** Parses one value, and settles it if it is a range. A bad one is reported, and gives the kind's stand-in. */
export function readValue<Value>(
  reading: Reading,
  kind: ValueKind<Value>,
  written: unknown,
  path: Path,
  worse: WorseEnds = {},
): Value | undefined {
  const read = () =>
    kind.range && isRange(written)
      ? (settle(reading, kind, written, path, worse) as Value)
      : kind.parse(written, reading.start);
  return reading.attempt(path, read) ?? kind.standIn;
}

function settle(
  reading: Reading,
  kind: ValueKind,
  written: { low?: unknown; high?: unknown },
  path: Path,
  worse: WorseEnds = {},
): number | Amount<string> {
  if (Object.keys(written).sort().join() !== "high,low") {
    throw new InputError("a range has the fields low and high, and no others");
  }
  const [low, high] = [written.low, written.high].map((end) => {
    const parsed = kind.parse(end, reading.start) as number | Amount<string>;
    return typeof parsed === "number" ? { value: parsed, unit: undefined } : parsed;
  });
  const shown = (end: unknown) => (typeof end === "number" && end >= 1e6 ? end.toLocaleString("en-US") : end);
  const text = `${shown(written.low)} to ${shown(written.high)}`;
  if (low.unit !== high.unit && low.value !== 0) {
    throw new InputError(`the range ${text} mixes ${low.unit} and ${high.unit}; use one of them`);
  }
  if (!Number.isFinite(low.value + high.value)) {
    throw new InputError(`the range ${text} has an end with no limit; give a large value instead`);
  }
  if (low.value > high.value) throw new InputError(`the range ${text} runs backwards; swap low and high`);

  const { end, sure, isCertain } = worseEnd(reading, path, worse);
  const range = {
    path: reading.field(path),
    place: path,
    low: low.value,
    high: high.value,
    worse: (end === "low" ? low : high).value,
    worseForKeys: ((worse.keys ?? end) === "low" ? low : high).value,
    ...(isCertain && { isCertain }),
  };
  const { choose } = reading.options;
  reading.ranges.push(range);
  if (!choose) {
    const doubt = !sure && low.value < high.value;
    const why = doubt ? WHY.unsure : WHY.sure;
    reading.assume(path, `${range.path} is ${shown(written[end])}, of the range ${text}: ${why}`, {
      kind: "range",
      ...(doubt && { unbounded: true }),
    });
  }
  const chosen = choose ? choose(range) : range.worse;
  const value = kind.range === "whole" ? Math.round(chosen) : chosen;
  return high.unit === undefined ? value : { value, unit: high.unit };
}

/** For a range whose worse end turns out, once its surroundings are known, not to be sure. */
export function doubtRange(reading: Reading, path: Path): void {
  const field = reading.field(path);
  const assumption =
    reading.ranges.some((range) => range.path === field && range.low < range.high) &&
    reading.assumptions.find((known) => known.path === field);
  if (!assumption) return;
  assumption.message = assumption.message.replace(WHY.sure, WHY.unsure);
  assumption.unbounded = true;
}
