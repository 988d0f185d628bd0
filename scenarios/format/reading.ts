import { dequal } from "dequal";
import type { Assumption, Warning } from "../../sim/model/scenario.js";
import { InputError, type Problem } from "../values/errors.js";
import type { Start } from "../values/times.js";
import { lineFinder } from "./document.js";
import type { Draft } from "./draft.js";
import { type FileFormat, type ReadFile, readNoFile } from "./files.js";
import { type Path, pathText } from "./paths.js";

/** A `{ low, high }` in a scenario, in milliseconds, bytes, shares or so many a second. */
export interface Range {
  path: string;
  place: Path;
  low: number;
  high: number;
  /** The value that a plain run takes. */
  worse: number;
  worseForKeys: number;
  /** No target can be worse off at the other end. */
  isCertain?: boolean;
}

export interface ResolveOptions {
  /** Settles each range. Default: its worse end. */
  choose?: (range: Range) => number;
  readFile?: ReadFile;
  /** A study will add a limit on size, so ranges are settled as if the scenario had one. */
  guardsSize?: boolean;
  /** Readings that share one do not read again what they have in common. */
  memory?: Memory;
}

interface Notes {
  assumptions: Assumption[];
  warnings: Warning[];
  ranges: Range[];
}

export type Memory = WeakMap<object, (Notes & { inputs: unknown; result: unknown; by: Reading })[]>;

const MOST_PROBLEMS = 100;

/** One reading of a draft. It gathers problems instead of stopping at the first, with all else that is to be said. */
export class Reading {
  assumptions: Assumption[] = [];
  warnings: Warning[] = [];
  ranges: Range[] = [];
  start?: Start;
  private problems = new Map<string, Problem & { path: Path }>();
  private broken = new Set<string>();
  private readonly memory: Memory;

  constructor(
    readonly draft: Draft,
    readonly options: ResolveOptions,
  ) {
    this.memory = options.memory ?? new WeakMap();
  }

  field(path: Path): string {
    return pathText(this.draft.data, path);
  }

  /** A file that the scenario names, such as a trace. It is found beside the scenario. */
  file<Contents>(name: string, format: FileFormat<Contents>): Contents {
    return (this.options.readFile ?? readNoFile)(name, format, this.draft.file ?? ".");
  }

  /** Nothing more is said about a field that could not be read, or about its parts. */
  markBroken(path: Path): void {
    this.broken.add(path.join("\n"));
  }

  isBroken(path: Path): boolean {
    return this.broken.size > 0 && path.some((_, index) => this.broken.has(path.slice(0, index + 1).join("\n")));
  }

  refuse(path: Path, problem: string | Problem): undefined {
    if (this.isBroken(path)) return;
    const found = typeof problem === "string" ? { message: problem } : problem;
    this.problems.set([...path, found.line, found.message].join("\n"), { ...found, path });
    if (this.problems.size >= MOST_PROBLEMS) this.stopIfRefused();
  }

  /** The result of `read`, or undefined once its bad input has been put down to `path`. */
  attempt<T>(path: Path, read: () => T): T | undefined {
    try {
      return read();
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      if (this.problems.size >= MOST_PROBLEMS) throw error;
      for (const problem of error.problems) this.refuse(path, problem);
      this.markBroken(path);
      return undefined;
    }
  }

  assume(path: Path, message: string, traits: Pick<Assumption, "kind" | "unbounded" | "guess" | "onlyFor"> = {}): void {
    const stream = path[0] === "streams" ? this.field(path.slice(0, 2)).slice("streams.".length) : undefined;
    this.assumptions.push({ path: this.field(path), message, ...(stream && { stream }), ...traits });
  }

  assumeDefault(path: Path, message: string): void {
    this.assume(path, message, { kind: "default" });
  }

  warn(code: string, path: Path, text: string): void {
    const message = `${this.field(path)}: ${text}`;
    if (!this.warnings.some((warning) => warning.message === message)) this.warnings.push({ code, message });
  }

  /** Runs `read`, and gives what it had to say in place of keeping it. Its problems are kept. */
  apart<T>(read: () => T): Notes & { result: T } {
    const { assumptions, warnings, ranges } = this;
    const own: Notes = { assumptions: [], warnings: [], ranges: [] };
    Object.assign(this, own);
    try {
      return { ...own, result: read() };
    } finally {
      Object.assign(this, { assumptions, warnings, ranges });
    }
  }

  /** `read` depends on nothing but `subject`, `inputs` and its ranges. While they stay, it gives the same object. */
  remembered<T>(subject: object, inputs: unknown, read: () => T): T {
    const known = this.memory.get(subject) ?? [];
    let found = known.find((one) => (one.by === this || one.ranges.length === 0) && dequal(one.inputs, inputs));
    if (!found) {
      found = { inputs, by: this, ...this.apart(read) };
      // The first is the scenario as it stands, which every search comes back to.
      if (this.problems.size === 0) this.memory.set(subject, [...known.slice(0, 1), found]);
    }
    for (const assumption of found.assumptions) this.assumptions.push(assumption);
    for (const warning of found.warnings) this.warnings.push(warning);
    for (const range of found.ranges) this.ranges.push(range);
    return found.result as T;
  }

  /** Gives the way back to this point. Each return keeps only the ranges that are still `inUse`. */
  checkpoint(): (inUse: (place: Path) => boolean) => void {
    const { assumptions, warnings, ranges, problems, broken } = this;
    return (inUse) => {
      const unused = new Set(ranges.filter(({ place }) => !inUse(place)).map(({ path }) => path));
      this.assumptions = assumptions.filter(({ path }) => !unused.has(path)).map((assumption) => ({ ...assumption }));
      this.ranges = ranges.filter(({ path }) => !unused.has(path));
      [this.warnings, this.problems, this.broken] = [[...warnings], new Map(problems), new Set(broken)];
    };
  }

  /** Throws every problem found so far, in the order of the file. */
  stopIfRefused(): void {
    if (this.problems.size === 0) return;
    const { file, text, data } = this.draft;
    const lineOf = text === undefined ? undefined : lineFinder(text, data);
    const placed = [...this.problems.values()].map(({ path, ...problem }) => {
      const isAdded = path[0] === "changes" && typeof path[1] === "string";
      const line = isAdded ? undefined : lineOf?.(path);
      // A problem in a trace already has its own file and line.
      const full =
        problem.file && problem.line
          ? problem
          : {
              file,
              line,
              field: this.field(path) || undefined,
              message: [problem.file, problem.message].filter(Boolean).join(": "),
            };
      return { order: line ?? 0, full };
    });
    const problems: Problem[] = placed.sort((a, b) => a.order - b.order).map(({ full }) => full);
    if (problems.length >= MOST_PROBLEMS) problems.push({ file, message: `stopped after ${MOST_PROBLEMS} problems` });
    throw new InputError(problems);
  }
}
