/** The units of `du` and `df`. */

/** `K`, `M` and so on, or nothing for a byte. These tools print `MB` only for powers of 1000. */
export function unitBytes(power = "", suffix = "", isDecimal = false): number {
  const base = isDecimal || suffix.toUpperCase() === "B" ? 1000 : 1024;
  return power ? base ** ("KMGTP".indexOf(power.toUpperCase()) + 1) : 1;
}

/** What a bare number counts, by the options of the pasted command. */
export function blockBytes(command: string): number {
  const options = /\bd[uf](\s[^|;]*)/.exec(command)?.[1] ?? "";
  const block = /\s(?:-[a-z]*B ?|--block-size[= ])(\d*)([KMGTP]?)(B?)/.exec(options);
  if (block) return Number(block[1] || 1) * unitBytes(block[2], block[3]);
  if (/\s(?:-[a-z]*[bh]|--bytes)/.test(options)) return 1;
  return unitBytes(/\s-[a-z]*g/.test(options) ? "G" : /\s-[a-z]*m/.test(options) ? "M" : "K");
}
