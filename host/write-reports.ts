/**
 * Writes a set of reports so that the folder holds the earlier set or the new one, and nothing else in it changes.
 * A file is ours only while it has the checksum that the folder's ledger lists for it: once edited, it is the user's.
 */
import fs from "node:fs";
import path from "node:path";
import { crc32 } from "node:zlib";
import type { ReportFiles } from "../reports/files.js";
import { InputError } from "../scenarios/values/errors.js";
import { withStaging } from "./folder-lock.js";

const LEDGER = ".streamfit-checksums";

/**
 * Gives the names written. Earlier reports that are not in this set are removed, apart from `inputs`: the paths
 * of the files that this set was made from.
 */
export function writeReports(folder: string, files: ReportFiles, inputs: string[] = []): string[] {
  try {
    fs.mkdirSync(folder, { recursive: true });
    withStaging(folder, (staging) => {
      const earlier = ownFiles(folder);
      refuseOthersFiles(folder, Object.keys(files), earlier);
      replaceFiles(folder, staging, files, earlier, inputs);
    });
    return Object.keys(files);
  } catch (error) {
    if (!(error instanceof Error && "syscall" in error)) throw error;
    const message = `cannot write the reports here (${error.message.split(",")[0]}). Choose another folder with --out.`;
    throw new InputError([{ file: folder, message }]);
  }
}

/** The files that are still as we wrote them, each with its line of the ledger. */
function ownFiles(folder: string): Map<string, string> {
  const ledger = path.join(folder, LEDGER);
  const lines = fs.existsSync(ledger) ? fs.readFileSync(ledger, "utf8").split(/\s*[\r\n]/) : [];
  const own = new Map<string, string>();
  for (const entry of fs.readdirSync(folder, { withFileTypes: true })) {
    if (!entry.isFile() || !lines.some((line) => line.endsWith(` ${entry.name}`))) continue;
    const line = `${checksumOf(path.join(folder, entry.name))} ${entry.name}`;
    if (lines.includes(line)) own.set(entry.name, line);
  }
  return own;
}

function refuseOthersFiles(folder: string, names: string[], own: Map<string, string>): void {
  const message =
    "a report would replace this, but streamfit has no record of writing it, or it has been edited since. " +
    "Nothing was written: move it, or choose another folder with --out.";
  const problems = names
    .filter((name) => !own.has(name))
    .map((name) => ({ file: path.join(folder, name), message }))
    .filter(({ file }) => fs.lstatSync(file, { throwIfNoEntry: false }));
  if (problems.length > 0) throw new InputError(problems);
}

function replaceFiles(
  folder: string,
  staging: string,
  files: ReportFiles,
  earlier: Map<string, string>,
  inputs: string[],
): void {
  const lines = Object.entries(files).map(([name, text]) => `${writeChunks(path.join(staging, name), text)} ${name}`);
  // The ledger goes first and lists both sets, so that every file is known wherever the renames are cut short.
  writeChunks(path.join(staging, LEDGER), [[...new Set([...lines, ...earlier.values()]), ""].join("\n")]);
  for (const name of [LEDGER, ...Object.keys(files)]) fs.renameSync(path.join(staging, name), path.join(folder, name));
  const kept = inputs.filter((input) => fs.existsSync(input)).map((input) => fs.realpathSync(input));
  for (const name of earlier.keys()) {
    const file = path.join(fs.realpathSync(folder), name);
    if (!Object.hasOwn(files, name) && !kept.includes(file)) fs.rmSync(file, { force: true });
  }
}

/** Gives the checksum of what was written. */
function writeChunks(file: string, chunks: Iterable<string>): number {
  const descriptor = fs.openSync(file, "wx", file.endsWith(".sh") ? 0o777 : 0o666);
  try {
    let checksum = 0;
    for (const chunk of chunks) {
      const bytes = Buffer.from(chunk);
      fs.writeFileSync(descriptor, bytes);
      checksum = crc32(bytes, checksum);
    }
    return checksum;
  } finally {
    fs.closeSync(descriptor);
  }
}

/** In pieces, since the longest series is over a gigabyte. */
function checksumOf(file: string): number {
  const descriptor = fs.openSync(file, "r");
  try {
    const buffer = Buffer.allocUnsafe(1 << 18);
    let checksum = 0;
    for (let length = fs.readSync(descriptor, buffer); length > 0; length = fs.readSync(descriptor, buffer))
      checksum = crc32(buffer.subarray(0, length), checksum);
    return checksum;
  } finally {
    fs.closeSync(descriptor);
  }
}
