/** Starts the bundled command. Compiling it anew would take a third of a small run, so the build keeps V8's bytecode. */
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { Script } from "node:vm";
import { tuneV8 } from "./v8-flags.js";

const BUNDLE = new URL("command.js", import.meta.url);
export const BYTECODE = new URL("command.bytecode", import.meta.url);

/** V8 ignores bytecode that another version of it made, or that was made under other flags. */
export function launch(cachedData?: Buffer): Script {
  tuneV8();
  const script = new Script(readFileSync(BUNDLE, "utf8"), { filename: fileURLToPath(BUNDLE), cachedData });
  script.runInThisContext()(createRequire(BUNDLE), BUNDLE.href);
  return script;
}
