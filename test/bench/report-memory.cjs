// Preloaded into each measured process: writes its peak memory, in kB, to descriptor 3.
if (require("node:worker_threads").isMainThread)
  process.on("exit", () => require("node:fs").writeSync(3, String(process.resourceUsage().maxRSS * 1.024)));
