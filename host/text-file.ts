import { readFileSync, type Stats, statSync } from "node:fs";
import path from "node:path";
import { gunzipSync } from "node:zlib";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import type { FileFormat } from "../scenarios/format/files.js";
import { InputError } from "../scenarios/values/errors.js";
import { bytesText } from "../sim/model/words.js";

const REASONS = new Map([
  ["ENOENT", "there is no such file"],
  ["EISDIR", "this is a folder; name a file"],
  ["EACCES", "there is no permission to read it"],
  ["ERR_ENCODING_INVALID_ENCODED_DATA", "this is not UTF-8 text; save it as UTF-8"],
  ["Z_BUF_ERROR", "the gzip data is broken off; copy or compress the file again"],
  ["Z_DATA_ERROR", "the gzip data is damaged; copy or compress the file again"],
]);

export function isGzipped(bytes: Uint8Array): boolean {
  return bytes[0] === 0x1f && bytes[1] === 0x8b;
}

const parsed = new Map<string, { format: unknown; version: string; contents: unknown }>();

/** Studies ask for a trace many times, so a file is only read again once it has changed. */
export function readFile<Contents>(name: string, format: FileFormat<Contents>, namedIn?: string): Contents {
  const isBeside = namedIn !== undefined && !path.isAbsolute(name);
  const file = isBeside ? path.join(path.dirname(namedIn), name.replaceAll("\\", "/")) : name;
  const { mtimeMs, size } = statOf(file) ?? {};
  const version = `${mtimeMs} ${size}`;
  const known = parsed.get(file);
  if (known?.format === format && known.version === version) return known.contents as Contents;
  const contents = format.parse(readTextFile(file, format.limitBytes, format.wayOut), file);
  parsed.set(file, { format, version, contents });
  return contents;
}

/** A file that cannot be looked at is reported when it is read. */
export function statOf(file: string): Stats | undefined {
  try {
    return statSync(file);
  } catch {
    return undefined;
  }
}

/** A file's text, gzipped or not. One that holds more than `limitBytes` is refused, with `wayOut` as the advice. */
export function readTextFile(file: string, limitBytes: number, wayOut: string): string {
  const tooLarge = `it holds more than the limit of ${bytesText(limitBytes)}; ${wayOut}`;
  try {
    if (statSync(file).size > limitBytes) throw new Error(tooLarge);
    const stored = readFileSync(file);
    const bytes = isGzipped(stored) ? gunzipSync(stored, { maxOutputLength: limitBytes }) : stored;
    return new TextDecoder(getBOMEncoding(bytes) ?? "utf-8", { fatal: true }).decode(bytes);
  } catch (error) {
    const isTooLarge = (error as NodeJS.ErrnoException).code === "ERR_BUFFER_TOO_LARGE";
    throw unreadable(file, isTooLarge ? new Error(tooLarge) : error);
  }
}

/** Says in plain words why reading a file failed. */
export function unreadable(file: string, error: unknown): InputError {
  const { code = "", message } = error as NodeJS.ErrnoException;
  return new InputError({ file, message: REASONS.get(code) ?? message });
}
