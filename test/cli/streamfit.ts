import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { onTestFinished } from "vitest";

export const cli = path.resolve("dist/cli.js");

/** An empty folder with `plan.json` in it, if a scenario is given, and the built command to run there. */
export function workspace(scenario?) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "streamfit-"));
  onTestFinished(() => fs.rmSync(folder, { recursive: true }));
  if (scenario) fs.writeFileSync(path.join(folder, "plan.json"), JSON.stringify(scenario));
  const options = { cwd: folder, encoding: "utf8" } as const;
  return {
    folder,
    streamfit: (...args) => spawnSync(process.execPath, [cli, ...args], options),
    bash: (script) =>
      spawnSync("bash", ["-c", `streamfit() { "$0" '${cli}' "$@"; }\n${script}`, process.execPath], options),
    read: (file) => fs.readFileSync(path.join(folder, file), "utf8"),
    list: () => fs.readdirSync(folder, { recursive: true }).sort(),
  };
}
