import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { cli } from "./streamfit.js";

/** The bytecode files that the command reads when this Node runs it. */
function bytecodeReadBy(node) {
  const spy = `import fs from "node:fs"; import { syncBuiltinESMExports } from "node:module";
    const { readFileSync } = fs;
    fs.readFileSync = (file, ...rest) => (String(file).endsWith(".bytecode") && console.log("read"), readFileSync(file, ...rest));
    syncBuiltinESMExports();`;
  const args = ["--import", `data:text/javascript,${encodeURIComponent(spy)}`, cli, "--version"];
  return execFileSync(node, args, { encoding: "utf8" }).trim().split("\n");
}

test("only the very Node that built the command uses its bytecode, which would crash another", () => {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "streamfit-node-"));
  onTestFinished(() => fs.rmSync(folder, { recursive: true }));
  const other = path.join(folder, path.basename(process.execPath));
  fs.copyFileSync(process.execPath, other);
  fs.utimesSync(other, 1, 1);
  const version = expect.stringMatching(/^\d+\.\d+\.\d+$/);
  expect(bytecodeReadBy(process.execPath)).toEqual(["read", version]);
  expect(bytecodeReadBy(other)).toEqual([version]);
});
