/** YAML and JSON text to plain data, and back from a place in that data to its line. */
import { isDeepStrictEqual } from "node:util";
import {
  type Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  type Pair,
  parseAllDocuments,
  visit,
} from "yaml";
import { InputError, type Problem } from "./errors.js";
import { type Path, valueAt } from "./paths.js";

const MOST_ALIASES = 10_000;
const MOST_DEPTH = 32;
const MOST_VALUES = 2_000_000;
const TEXT_FIELDS = new Set<unknown>(["name", "stream", "space", "trace"]);

const ADVICE = new Map([
  ["DUPLICATE_KEY", "this field is given twice; keep one"],
  ["TAB_AS_INDENT", "YAML cannot be indented with tabs; use spaces"],
  [
    "BLOCK_AS_IMPLICIT_KEY",
    'a field starts inside another field\'s value; check the indentation, and put quotes round a value that holds ": "',
  ],
  ["RESOURCE_EXHAUSTION", `this is nested too deeply; the limit is ${MOST_DEPTH} levels`],
]);

function parseYaml(text: string) {
  const lines = new LineCounter();
  const options = { lineCounter: lines, merge: true, prettyErrors: false, schema: "core", logLevel: "error" } as const;
  const documents = parseAllDocuments(text.replace(/^\uFEFF/, "").replace(/\r+\n?/g, "\n"), options);
  const filled = documents.filter(
    ({ contents, errors }) => errors.length > 0 || !isScalar(contents) || contents.value !== null,
  );
  return { documents: filled, lineAt: (offset: number) => lines.linePos(offset).line };
}

export function parseDocumentText(text: string, file?: string): unknown {
  const { documents, lineAt } = parseYaml(text);
  const [document, second] = documents;
  if (!document) {
    throw new InputError({ file, message: "this is empty; `streamfit init` writes a scenario to start from" });
  }
  const problems = new Map<number, Problem>();
  for (const { pos, code, message } of document.errors) {
    const line = lineAt(pos[0]);
    if (!problems.has(line)) {
      problems.set(line, { file, line, message: ADVICE.get(code) ?? `this is not valid YAML or JSON: ${message}` });
    }
  }
  if (problems.size > 0) throw new InputError([...problems.values()]);
  if (second) {
    throw new InputError({
      file,
      line: lineAt(second.range[0]),
      message: "a second document starts here; keep one scenario to a file",
    });
  }
  try {
    return dataOf(document);
  } catch (error) {
    const { message } = error as Error;
    const advice = `its aliases expand too far; the limit is ${MOST_ALIASES} uses of one anchor, counting those nested in it`;
    throw new InputError({ file, message: message.startsWith("Excessive alias") ? advice : message });
  }
}

function dataOf(document: Document): unknown {
  visit(document, {
    Map(_, map) {
      if (map.flow) map.items = map.items.filter((pair, index) => !joinedToValueBefore(pair, map.items, index));
    },
    Pair(_, { key, value }) {
      if (!isScalar(key) || !isScalar(value) || value.value === null || value.source === undefined) return;
      // A stream named 007 keeps its zeros, and 5.000 is left for the field to judge: it may mean five thousand.
      if (TEXT_FIELDS.has(key.value) || /^[1-9]\d{0,2}\.\d{3}$/.test(value.source)) value.value = value.source;
    },
  });
  return document.toJS({ maxAliasCount: MOST_ALIASES });
}

/** Between braces, YAML cuts `compact,delete` and `1,000,000` at each comma. This puts the pieces together again. */
function joinedToValueBefore({ key, value }: Pair, pairs: Pair[], index: number): boolean {
  if (value !== null || !isScalar(key)) return false;
  const before = pairs.findLast((pair, at) => at < index && pair.value !== null)?.value;
  if (!isScalar(before) || before.type !== "PLAIN") return false;
  const joined = `${before.source},${key.source}`;
  if (!/^(compact,delete|delete,compact)$|\d,\d[^,]*$/.test(joined)) return false;
  before.value = before.source = joined;
  return true;
}

/** Refuses data that is circular, or that aliases have blown up. */
export function checkExtent(data: unknown, file?: string): void {
  let values = 0;
  const walk = (value: unknown, depth: number): void => {
    if (depth > MOST_DEPTH) {
      throw new InputError({ file, message: `this is nested more than ${MOST_DEPTH} levels deep, or holds itself` });
    }
    if (++values > MOST_VALUES) {
      throw new InputError({
        file,
        message: `this holds more than ${MOST_VALUES} values; split it into several scenarios`,
      });
    }
    if (typeof value === "object" && value !== null) for (const inner of Object.values(value)) walk(inner, depth + 1);
  };
  walk(data, 0);
}

/**
 * Gives the line of a field, or of the nearest thing that holds it if it is missing. A value that has been replaced
 * since the text was read has none. Lines are only wanted for errors, so the text is parsed again for them.
 */
export function lineFinder(text: string, data: unknown): (path: Path) => number | undefined {
  const { documents, lineAt } = parseYaml(text);
  const [document] = documents;
  const original = dataOf(document);
  return (path) => {
    if (!isDeepStrictEqual(valueAt(original, path), valueAt(data, path))) return undefined;
    let node: unknown = document.contents;
    let offset = document.contents?.range[0] ?? 0;
    for (const step of path) {
      if (isAlias(node)) node = node.resolve(document);
      const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && String(key.value) === step) : undefined;
      const place: unknown = isSeq(node) ? node.items[Number(step)] : pair?.key;
      if (!isNode(place) || !place.range) break;
      [offset] = place.range;
      node = pair ? pair.value : place;
    }
    return lineAt(offset);
  };
}
