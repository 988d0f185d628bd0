/** A table's sizes. Their unit is the one that a cell or the title states; what could be read two ways is refused. */
import { InputError, quoted } from "../../values/errors.js";
import type { Header } from "../../values/table.js";
import { parseNumber, parseSize } from "../../values/units.js";
import type { Series } from "../facts.js";
import type { Row } from "./time-column.js";

const UNIT = `(?:[kmgtp]i?b?|b|(?:kilo|mega|giga|tera|kibi|mebi|gibi|tebi)?bytes?|1k[-_ ]blocks|%|percent|pct)`;
const IN_BRACKETS = new RegExp(String.raw`\s*(?:[([]\s*(?:in )?(${UNIT})\s*[)\]]|\s(?:in|/) ?(${UNIT}))\s*$`, "i");
const ONLY_UNIT = new RegExp(String.raw`^\s*[([]?${UNIT}[)\]]?\s*$`, "i");
const AT_AN_END = [`(?:^|[-_ ]|(?<=[a-z])(?=%))(${UNIT})$`, `^(${UNIT})[-_ ]`].map((form) => new RegExp(form, "i"));
const OTHER_UNIT = /[([]\s*(?:\S*blocks|sectors|pages|\w*bits?|[kmgt]i?o|\S+\/s|\d+|thousands|millions)\s*[)\]]\s*$/i;
const PLAIN_WORDS =
  /^(?:\b(?:size|sizes|disk|log|logs|data|used|usage|value|total|space|storage|observed|cluster|kafka|sum|bytes)\b|[\W_])*$/i;
/** No cluster holds this much, so a unit that leads to it is part of a name. */
const IMPOSSIBLE_BYTES = 1e16;
/** A bare number with a fraction is a mean of many bytes, or else in some larger unit. */
const FEWEST_MEAN_BYTES = 1e6;

/** Whether a title says only that this is a size, and not what of. */
export function isPlainTitle(title: string): boolean {
  const words = nameIn(title).replace(/([a-z])(?=[A-Z])|_/g, "$1 ");
  return PLAIN_WORDS.test(AT_AN_END.reduce((rest, form) => rest.replace(form, ""), words));
}

export const isUnit = (cell: string) => ONLY_UNIT.test(cell);

export const nameIn = (title: string) => title.replace(IN_BRACKETS, "");

export function sizeColumn({ titles, delimiter }: Header, at: number, rows: Row[]) {
  const title = titles[at];
  const cells = rows.map((row) => row.cells[at]);
  const bare = cells.filter((cell) => /\d$/.test(cell));
  const unit = bare.length > 0 ? unitOf(title, bare) : undefined;
  const isShare = /^(?:%|percent|pct)$/i.test(unit ?? "") || cells.some((cell) => cell.endsWith("%"));
  // One figure that cannot be grouped thousands shows that the whole column has decimal commas.
  const decimalCommas = cells.some((cell) => /^\d+,(?:\d\d?|\d{4,})(?![\d,])/.test(cell));
  // Semicolons go with decimal commas, and those with points between thousands.
  const mayBeGrouped =
    (decimalCommas || delimiter !== ",") && !cells.some((cell) => /\.(?:\d\d?|\d{4,})(?!\d)|^0\./.test(cell));

  function read(row: Row): number {
    const cell = row.cells[at];
    const [, before, after] = (mayBeGrouped && /^([1-9]\d{0,2})\.(\d{3})(?![\d.,])/.exec(cell)) || [];
    if (before && !decimalCommas)
      throw new InputError(
        `${quoted(cell)} is ambiguous: the point could mark decimals or thousands; write ${before}${after} or ${before}.${after}0`,
      );
    const text = before ? cell.replace(".", "") : decimalCommas ? cell.replace(/^(\d+),(?=\d+(?![\d,]))/, "$1.") : cell;
    const size = isShare
      ? parseNumber(text.replace(/ ?%$/, "")) / 100
      : parseSize(unit && /\d$/.test(text) ? `${text} ${unit}` : text);
    if (size < 0) throw new InputError(`${quoted(cell)} is not a size; it cannot be negative`);
    if (size > IMPOSSIBLE_BYTES) throw new InputError(`${quoted(cell)} is too large for a size; check the unit`);
    if (!unit && !isShare && size % 1 > 0 && size < FEWEST_MEAN_BYTES)
      throw noUnit(title, `${quoted(cell)} is not whole bytes`);
    return isShare ? size : Math.round(size);
  }
  const kind: Series["unit"] = isShare ? "share" : bare.length > 0 && !unit ? "unstated" : undefined;
  return { read, unit: kind };
}

export function noUnit(title: string, why: string): InputError {
  return new InputError(
    `the column ${quoted(title)} states no unit, and ${why}; add one to its title, such as (GiB), (%) or (bytes)`,
  );
}

function unitOf(title: string, bare: string[]): string | undefined {
  const spelt = (unit: string) => (/^1k/i.test(unit) ? "KiB" : unit);
  const stated = IN_BRACKETS.exec(title)?.slice(1).find(Boolean);
  if (stated) return spelt(stated);
  if (OTHER_UNIT.test(title))
    throw new InputError(`the unit of ${quoted(title)} is not known; give sizes in bytes, or in one such as (GiB)`);
  const words = title.replace(/(?<=[a-z]{2})(?=[KMGT]i?B$)/, " ");
  const unit = AT_AN_END.map((form) => form.exec(words)?.[1]).find(Boolean);
  if (!unit || /^b(?:ytes?)?$/i.test(unit)) return unit && unit.length > 1 ? "B" : undefined;
  if (isPlainTitle(title) || !/^[kmgtp]i?b?$/i.test(unit)) return spelt(unit);
  const largest = bare.reduce((most, cell) => Math.max(most, Number.parseFloat(cell) || 0), 0);
  if (unit.length === 1 || largest * parseSize(`1 ${unit.replace(/i$/i, "iB")}`) > IMPOSSIBLE_BYTES) return undefined;
  throw new InputError(
    `in ${quoted(title)}, ${quoted(unit)} may be a unit or part of a name; add the unit in brackets, such as (${unit.toUpperCase()}) or (bytes)`,
  );
}
