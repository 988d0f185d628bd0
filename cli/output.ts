import path from "node:path";
import { writeReports } from "../host/write-reports.js";
import { filesText, type ReportFiles, summaryJson, type TextStyle } from "../reports/index.js";
import { safeName } from "../reports/safe-name.js";
import { print } from "./print.js";

interface Report {
  files: ReportFiles;
  summary: object;
  text(style: TextStyle): string;
  /** What the text ends with, once the reports are in their folder. */
  ending?(folder: string, style: TextStyle): string;
}

interface DeliveryArgs {
  file?: string;
  out?: string;
  json?: boolean;
  verbose?: boolean;
}

export function terminalStyle(): TextStyle {
  const { stdout, env } = process;
  return { colour: stdout.isTTY === true && !env.NO_COLOR && stdout.hasColors(), width: stdout.columns ?? 100 };
}

/** Writes the files first, so that a verdict is printed only with its reports in place. */
export function deliver(
  { file, out, json, verbose }: DeliveryArgs,
  name: string,
  report: Report,
  otherInputs: string[] = [],
): void {
  const folder = out ?? path.join("out", safeName(name));
  // The way back from a plan that has been applied must outlast the runs that check on it.
  const kept = [...(file === undefined ? [] : [file]), ...otherInputs, path.join(folder, "undo.sh")];
  const names = writeReports(folder, report.files, kept);
  const style = { ...terminalStyle(), verbose };
  const text = () => `${report.text(style)}\n${filesText(folder, names, style)}${report.ending?.(folder, style) ?? ""}`;
  print(json ? summaryJson(report.summary) : text());
}
