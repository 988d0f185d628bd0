/** Text laid out for a terminal. Whatever came from a user passes through `printable` here. */
import ansiStyles from "ansi-styles";
import { max, range, sum } from "d3-array";
import stringWidth from "string-width";
import { clamp } from "../../sim/engine/numbers.js";
import type { Status } from "../../sim/model/result.js";
import { type Cell, percentText, type Section, type Table } from "../wording/section.js";

export interface TextStyle {
  colour: boolean;
  /** The terminal's columns. */
  width: number;
  /** Also gives the defaults that were used, and the figures that no verdict turns on. */
  verbose?: boolean;
}

type Paint = "bold" | "dim" | "cyan" | "green" | "yellow" | "red";

const WIDTHS = { least: 40, most: 110, name: 40, bar: 10 };
const INDENT = "  ";

const statusPaints: Record<Status | "not offered", Paint> = {
  met: "green",
  uncertain: "yellow",
  relapses: "red",
  late: "red",
  missed: "red",
  "not offered": "dim",
};

/** Shows as escapes the characters that would steer a terminal, or reorder what it shows. */
export function printable(text: string): string {
  return text.replace(
    /[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

export function paint(text: string, format: Paint, { colour }: TextStyle): string {
  return colour ? ansiStyles[format].open + text + ansiStyles[format].close : text;
}

export function paintStatus(text: string, status: keyof typeof statusPaints, style: TextStyle): string {
  return paint(text, statusPaints[status], style);
}

export function widthOf({ width }: TextStyle): number {
  return clamp(width || WIDTHS.most, WIDTHS.least, WIDTHS.most);
}

/** Folds at spaces, but never between a figure and its unit. The first line starts with `lead`; the rest hang. */
export function paragraph(text: string, style: TextStyle, lead = ""): string {
  const lines: string[] = [];
  for (const word of printable(text).split(/(?<!\d) | (?![kMGTPE]?B\b|\w+illion)/)) {
    const last = lines.length - 1;
    if (last >= 0 && lead.length + lines[last].length + word.length < widthOf(style)) lines[last] += ` ${word}`;
    else lines.push(word);
  }
  return lead + lines.join(`\n${" ".repeat(lead.length)}`);
}

/** Blocks with an empty line between them, and a newline at the end. */
export function page(...blocks: (string | undefined | false)[]): string {
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}

export function sectionText({ title, scope, table, points = [], footnote }: Section, style: TextStyle): string {
  const heading = paragraph(scope ? `${title} (${scope})` : title, style);
  return [
    paint(heading.slice(0, printable(title).length), "bold", style) + heading.slice(printable(title).length),
    ...(table ? [tableText(table, style)] : []),
    ...points.map((point) => paragraph(point, style, `${INDENT}- `)),
    ...(footnote ? [paint(paragraph(footnote, style, INDENT), "dim", style)] : []),
  ].join("\n");
}

/** A table too wide for the terminal goes on below, with its first column again. */
function tableText({ headings, rows, wordColumns = 1 }: Table, style: TextStyle): string {
  const [first, ...others] = headings.map((heading, column) => {
    const head = heading.split("\n").map((line) => paint(cellText(line, style), "dim", style));
    const cells = [...head, ...rows.map((row) => cellText(row[column], style))];
    return { cells, width: max(cells, stringWidth) ?? 0, isWords: column < wordColumns };
  });
  const parts = [[first]];
  for (const column of others) {
    const part = parts[parts.length - 1];
    const fits = sum([...part, column], ({ width }) => INDENT.length + width) <= widthOf(style);
    if (fits || part.length < 2) part.push(column);
    else parts.push([first, column]);
  }
  // Lines count from the bottom, where a short heading stands.
  const line = (part: typeof others, fromEnd: number) =>
    part.map(({ cells, width, isWords }) => {
      const cell = cells.at(fromEnd) ?? "";
      const gap = " ".repeat(width - stringWidth(cell));
      return INDENT + (isWords ? cell + gap : gap + cell);
    });
  const linesOf = (part: typeof others) =>
    range(-(max(part, ({ cells }) => cells.length) ?? 0), 0).map((fromEnd) => line(part, fromEnd).join("").trimEnd());
  return parts.map((part) => linesOf(part).join("\n")).join("\n\n");
}

function cellText(cell: Cell, style: TextStyle): string {
  if (typeof cell === "string") return shortName(printable(cell));
  if ("status" in cell) return paintStatus(cell.label, cell.status, style);
  return "█".repeat(Math.round(WIDTHS.bar * cell.share)).padEnd(WIDTHS.bar) + percentText(cell.share).padStart(7);
}

/** Cut in the middle, since names in one cluster tend to differ at their ends. */
function shortName(name: string): string {
  const characters = [...name];
  if (characters.length <= WIDTHS.name) return name;
  return [...characters.slice(0, WIDTHS.name / 2 - 1), "…", ...characters.slice(-WIDTHS.name / 2)].join("");
}
