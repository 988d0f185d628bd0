import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { writeReports } from "../../host/write-reports.js";
import { safeName } from "../../reports/safe-name.js";
import { InputError } from "../../scenarios/values/errors.js";

let folder = "";
beforeEach(() => {
  folder = fs.mkdtempSync(path.join(os.tmpdir(), "streamfit-write-"));
});
afterEach(() => {
  vi.restoreAllMocks();
  fs.rmSync(folder, { recursive: true });
});

const at = (name) => path.join(folder, name);
const contents = () =>
  Object.fromEntries(
    fs
      .readdirSync(folder)
      .filter((name) => name !== ".streamfit-checksums")
      .map((name) => [name, fs.readFileSync(at(name), "utf8")]),
  );
const systemError = (code, text) => Object.assign(new Error(`${code}: ${text}, write`), { code, syscall: "write" });

test("a second run replaces the first's reports and removes those that it does not write", () => {
  writeReports(folder, { "series.csv": ["a,", "b"], "readers.csv": ["old"] });
  expect(contents()).toEqual({ "series.csv": "a,b", "readers.csv": "old" });
  expect(writeReports(folder, { "series.csv": ["new"] })).toEqual(["series.csv"]);
  expect(contents()).toEqual({ "series.csv": "new" });
});

test("the user's files stay, even one named like a report of another command", () => {
  fs.writeFileSync(at("notes.txt"), "mine");
  fs.writeFileSync(at("comparison.csv"), "mine too");
  writeReports(folder, { "series.csv": ["1"] });
  writeReports(folder, { "series.csv": ["2"] });
  expect(contents()).toEqual({ "notes.txt": "mine", "comparison.csv": "mine too", "series.csv": "2" });
});

test("a user's file in a report's place is named, and nothing is written", () => {
  fs.writeFileSync(at("budget.csv"), "our real budget");
  expect(() => writeReports(folder, { "series.csv": ["1"], "budget.csv": ["2"] })).toThrow(/budget\.csv.*--out/);
  expect(contents()).toEqual({ "budget.csv": "our real budget" });
});

test("a report that the user has edited is neither replaced nor removed", () => {
  writeReports(folder, { "series.csv": ["1"], "budget.csv": ["2"] });
  fs.writeFileSync(at("budget.csv"), "3");
  expect(() => writeReports(folder, { "budget.csv": ["4"] })).toThrow(InputError);
  writeReports(folder, { "sweep.csv": ["5"] });
  expect(contents()).toEqual({ "budget.csv": "3", "sweep.csv": "5" });
});

test("a link in a report's place is not followed or replaced", () => {
  fs.symlinkSync(at("elsewhere"), at("series.csv"));
  expect(() => writeReports(folder, { "series.csv": ["1"] })).toThrow(InputError);
  expect(fs.readdirSync(folder)).toEqual(["series.csv"]);
});

test("a saved scenario survives being run into its own folder", () => {
  writeReports(folder, { "scenario.yaml": ["name: x"], "series.csv": ["1"] });
  writeReports(folder, { "series.csv": ["2"] }, [path.relative(".", at("scenario.yaml"))]);
  expect(contents()).toEqual({ "scenario.yaml": "name: x", "series.csv": "2" });
});

test("large and empty reports are known as ours too", () => {
  writeReports(folder, { "series.csv": ["é".repeat(300_000), "", "end"], "empty.csv": [] });
  writeReports(folder, { "series.csv": ["new"] });
  expect(contents()).toEqual({ "series.csv": "new" });
});

test("a copied folder is still known as ours", () => {
  writeReports(at("first"), { "series.csv": ["1"] });
  fs.cpSync(at("first"), at("copy"), { recursive: true });
  writeReports(at("copy"), { "series.csv": ["2"] });
  expect(fs.readFileSync(at("copy/series.csv"), "utf8")).toBe("2");
});

test("a full disk is a clear error that leaves the earlier reports whole", () => {
  writeReports(folder, { "summary.json": ["old"], "series.csv": ["old"], "readers.csv": ["old"] });
  const before = contents();
  function* fillsTheDisk() {
    yield "half";
    throw systemError("ENOSPC", "no space left on device");
  }
  expect(() => writeReports(folder, { "summary.json": ["new"], "series.csv": fillsTheDisk() })).toThrow(
    /no space left/,
  );
  expect(contents()).toEqual(before);
});

test("the next run takes over from one that stopped between two renames", () => {
  writeReports(folder, { "a.csv": ["old"], "b.csv": ["old"] });
  const rename = fs.renameSync;
  vi.spyOn(fs, "renameSync").mockImplementation((from, to) => {
    if (to === at("b.csv")) throw systemError("EIO", "i/o error");
    rename(from, to);
  });
  expect(() => writeReports(folder, { "a.csv": ["new"], "b.csv": ["new"] })).toThrow(InputError);
  vi.restoreAllMocks();
  writeReports(folder, { "a.csv": ["newer"], "b.csv": ["newer"] });
  expect(contents()).toEqual({ "a.csv": "newer", "b.csv": "newer" });
});

test("a run killed while it writes leaves the earlier reports whole, and the next one tidies up", () => {
  writeReports(folder, { "series.csv": ["old"] });
  const script = `import { writeReports } from "./dist/index.js";
    function* killed() { yield "half"; process.kill(process.pid, "SIGKILL"); }
    writeReports(process.argv[1], { "series.csv": killed() });`;
  expect(spawnSync(process.execPath, ["--input-type=module", "-e", script, folder]).signal).toBe("SIGKILL");
  expect(fs.readFileSync(at("series.csv"), "utf8")).toBe("old");
  writeReports(folder, { "series.csv": ["new"] });
  expect(contents()).toEqual({ "series.csv": "new" });
});

test("a second run waits for one that is writing", async () => {
  const script = `import { writeReports } from "./dist/index.js";
    writeReports(process.argv[1], { "series.csv": ["second"] });`;
  let second: ChildProcess | undefined;
  function* slowly() {
    second = spawn(process.execPath, ["--input-type=module", "-e", script, folder]);
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1500);
    yield "first";
  }
  writeReports(folder, { "series.csv": slowly(), "summary.json": ["first"] });
  expect(await new Promise((resolve) => second?.on("exit", resolve))).toBe(0);
  expect(contents()).toEqual({ "series.csv": "second" });
});

test("a folder that is really a file is a clear error", () => {
  fs.writeFileSync(at("out"), "mine");
  expect(() => writeReports(at("out"), { "series.csv": ["1"] })).toThrow(/cannot write the reports.*--out/);
});

test.each([
  ["shrink-by-friday", "shrink-by-friday"],
  ["../../etc/cron.d", "etc-cron.d"],
  ["..", "scenario"],
  ["a'; rm x", "a-rm-x"],
  ["C:\\temp", "C-temp"],
  ["Bestände 2027", "Bestände-2027"],
  ["x".repeat(500), "x".repeat(60)],
])("the name %j cannot steer where files go", (name, expected) => {
  expect(safeName(name)).toBe(expected);
});
