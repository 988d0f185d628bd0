import { spawnSync } from "node:child_process";
import { max, median, range } from "d3-array";

const REPORT_MEMORY = "test/bench/report-memory.cjs";

/** Whole-process seconds and peak megabytes of Node with these arguments. A quick one is run more often. */
export function measure(args, oneCore) {
  // Node compiles and collects garbage on other cores, so one worker alone is not yet one core.
  const [command, ...before] = [
    ...(oneCore && process.platform === "linux" ? ["taskset", "-c", "0"] : []),
    process.execPath,
  ];
  const once = () => {
    const started = performance.now();
    const options = { encoding: "utf8", stdio: ["ignore", "ignore", "pipe", "pipe"] };
    const { status, stderr, output } = spawnSync(
      command,
      [...before, "--require", `./${REPORT_MEMORY}`, ...args],
      options,
    );
    if (status !== 0) throw new Error(`${args.join(" ")} exited with ${status}: ${stderr}`);
    return { seconds: (performance.now() - started) / 1000, megabytes: Number(output[3]) / 1000 };
  };
  const first = once();
  const runs = [first, ...range(first.seconds < 0.6 ? 10 : first.seconds < 4 ? 2 : 0).map(once)];
  return { seconds: median(runs, (run) => run.seconds), megabytes: max(runs, (run) => run.megabytes) };
}
