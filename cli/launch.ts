/** Starts the bundled command. Compiling it anew would take a quarter of a small run, so the build keeps V8's bytecode. */
import { readFileSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { Script } from "node:vm";
import { tuneV8 } from "./v8-flags.js";

const BUNDLE = new URL("command.js", import.meta.url);
/** V8 takes the bytecode of another build of Node for its own, and crashes on it. So the name pins the executable. */
const { size, mtimeMs } = statSync(process.execPath);
export const BYTECODE = new URL(`command-${process.version}-${size}-${Math.floor(mtimeMs)}.bytecode`, import.meta.url);

export function launch(cachedData?: Buffer): Script {
  tuneV8();
  const script = new Script(readFileSync(BUNDLE, "utf8"), { filename: fileURLToPath(BUNDLE), cachedData });
  script.runInThisContext()(createRequire(BUNDLE), BUNDLE.href);
  return script;
}
