/** What the documents that describe a cluster have in common: a block of settings, and a volume's size. */
import { unlessBad } from "../../values/errors.js";
import { parseSize } from "../../values/units.js";
import { Rank, type Volume } from "../facts.js";
import type { Part } from "./part.js";
import type { Paste } from "./reader.js";
import { FILL_IN, filledIn, stateBrokerSetting } from "./settings.js";
import { countOf } from "./topic.js";

/** A map, a list of `name=value`, or the text of a properties file. */
export function settingsIn(block: Part): { name: string; value: string; line: number }[] {
  if (block.parts.length > 0 && !block.isList)
    return block.parts.map(({ key, text, line }) => ({ name: key, value: text ?? "null", line }));
  return (block.isList ? block.parts : [block]).flatMap(({ text = "", line }) =>
    text.split("\n").flatMap((row, index, rows) => {
      const [, name, value] = /^\s*([\w.]+)\s*[=:]\s*(.*)/.exec(row) ?? [];
      return name
        ? { name, value: value.replace(/\s#.*|"/g, ""), line: rows.length > 1 ? line + 1 + index : line }
        : [];
    }),
  );
}

export function takeBrokerSettings(paste: Paste, block: Part): void {
  for (const { line, ...setting } of settingsIn(block))
    stateBrokerSetting(paste, { ...setting, rank: Rank.declared }, line);
}

/** To Kubernetes, `100G` is powers of 1000. */
export function volumeBytes(paste: Paste, { text, line, path }: Part): number | undefined {
  if (!text) return undefined;
  const filled = filledIn(text);
  if (!filled) return void paste.state({ kind: "left", message: `${path} ${FILL_IN}` }, line);
  const bytes = unlessBad(() => parseSize(filled.text.replace(/(?<=\d[kMGTP])$/, "B"))) ?? 0;
  return bytes >= 1 ? bytes : paste.fail(`a size such as 100Gi for ${path}`, line);
}

export function strimziVolumes(paste: Paste, storage: Part): Volume[] {
  const bytesOf = (volume: Part) => volumeBytes(paste, volume.first(["size", "sizeLimit"]));
  if (storage.at("type").text !== "jbod") return storage.exists ? [{ bytes: bytesOf(storage) }] : [];
  return storage.at("volumes").parts.map((volume) => ({
    mount: `/var/lib/kafka/data-${countOf(paste, "a volume's id", volume.at("id"), 0) ?? volume.key}`,
    bytes: bytesOf(volume),
  }));
}
