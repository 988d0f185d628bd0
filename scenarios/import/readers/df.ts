/** `df`: what is used and what is left of each file system. What is kept back for root is in neither. */

import { blockBytes, unitBytes } from "./blocks.js";
import { decoded, isCut, type Reader } from "./reader.js";

const SIZE = String.raw`(\d+(?:[.,]\d+)?(?:[KMGTP](?:i|i?B)?|Bi?)?)`;
/** A long device name has a line to itself. `-T` adds a type, and macOS counts inodes before the mount point. */
const ROW = new RegExp(
  String.raw`^(?:\S+\s+){0,3}?${SIZE}\s+${SIZE}\s+${SIZE}\s+\d+ ?%\s+(?:\S+\s+\S+\s+\S+\s+(?=/))?(/.*?)\s*$`,
  "i",
);
const HEADER = /\s(?:Use|Uso|Verw|Uti|IUse|IVerw)\.? ?%\s|\sCapacity\s.*Mounted/i;
const BLOCKS = [/(?:^|\s)(\d+)([KMGTP]?)(B?)-b/i, /\sblo\S+ de (\d+)([KMG]?)/i];

export const df: Reader = (paste) => {
  let header: string | undefined;
  let lastLine = 0;

  /** df rounds up, so a size may be less by up to `stepBytes`. */
  function bytesOf(size: string, isHumanReadable: boolean): { bytes: number; stepBytes: number } {
    const [, amount, power = "", suffix] = /^([\d.,]+)([KMGTP])?(.*)$/i.exec(size) ?? [];
    if (/[.,]\d{3}$/.test(amount))
      paste.fail(`a size as df prints it: ${amount} may have a thousands or a decimal mark`);
    const isDecimal = /\s(?:--si|-[a-zT]*H)/.test(paste.command);
    const unit = power || isHumanReadable ? unitBytes(power, suffix, isDecimal) : bareBytes();
    const [whole, decimals = ""] = amount.split(/[.,]/);
    const printed = Number(`${whole}.${decimals}`);
    // What is under 1.0T is printed in G.
    const step = printed === 1 && decimals ? 0.001 : 0.1 ** decimals.length;
    return { bytes: Math.round(printed * unit), stepBytes: Math.round(Math.min(printed, step) * unit) };
  }

  function bareBytes(): number {
    const [, count, power, suffix] = BLOCKS.map((form) => form.exec(header ?? "")).find(Boolean) ?? [];
    if (count) return Number(count) * unitBytes(power, suffix);
    if (/\bdf\s/.test(paste.command)) return blockBytes(paste.command);
    return paste.fail("the header of df above this line, which gives the unit of its numbers");
  }

  return {
    take(text) {
      if (text.length > 1000 || !(text.includes("%") || text.includes("Capacity"))) return false;
      const row = ROW.exec(text);
      if (row && /inodes/i.test(header ?? ""))
        paste.pass("df -i counts files, not bytes. Give this instead: df -k", true);
      else if (row) {
        const isHumanReadable = row.slice(1, 4).some((size) => /\D$/.test(size));
        const [used, free] = row.slice(2, 4).map((size) => bytesOf(size, isHumanReadable));
        const sizes = { usedBytes: used.bytes, freeBytes: free.bytes, roundedBytes: free.stepBytes };
        paste.state({ kind: "filesystem", mount: decoded(row[4]), ...sizes });
      } else if (HEADER.test(text)) header = text;
      else return false;
      lastLine = paste.line;
      return true;
    },
    stray(text) {
      if (paste.line === lastLine + 1 && /^\S+\s+\d\S*(?:\s+\d|\s*$)/.test(text) && !isCut(text) && !/\s-\s/.test(text))
        paste.fail("a whole line of df, with its size, used, available, share and mount point");
    },
  };
};
