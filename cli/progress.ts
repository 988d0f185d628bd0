const QUIET_MS = 500;
const STEPS = 1000;

/** Shows a bar on a terminal's standard error, once the work has taken long enough to need one. */
export async function withProgress<Result>(
  label: string,
  work: (onProgress?: (share: number) => void) => Result | Promise<Result>,
): Promise<Result> {
  if (!process.stderr.isTTY || process.env.TERM === "dumb") return work();
  const { default: progress } = await import("cli-progress");
  const format = `${label} {bar} {percentage}%`;
  const bar = new progress.SingleBar(
    { format, clearOnComplete: true, linewrap: true },
    progress.Presets.shades_classic,
  );
  const startMs = performance.now();
  try {
    return await work((share) => {
      if (bar.isActive) bar.update(share * STEPS);
      else if (performance.now() - startMs > QUIET_MS) bar.start(STEPS, share * STEPS);
    });
  } finally {
    bar.stop();
  }
}
