import { describe, expect, test } from "vitest";
import { run, sweep } from "../../index.js";
import { costsOf } from "../../reports/figures.js";
import { orders, statusesOf } from "./scenarios.js";

const RETENTION = "streams.orders.config.retention.ms";

describe("a sweep", () => {
  test("counts the lost keys of a planned change as run does, beyond those that today's settings lose", async () => {
    const { points } = await sweep("age-bound", { vary: { "changes.0.config.retention.ms": ["30h"] } });
    const { harm, streams } = await run("age-bound");
    expect(costsOf(points[0]).lostKeys).toBe(harm[0].lostKeys);
    expect(harm[0].lostKeys).toBeLessThan(0.95 * streams[0].lostKeys);
  });

  test("runs every combination, the last path fastest, as run would", async () => {
    const { points } = await sweep(orders(), {
      vary: { [RETENTION]: ["1d", "5d"], "streams.orders.replicas": [1, 2] },
    });
    expect(points.map(({ values }) => values.join())).toEqual(["1d,1", "1d,2", "5d,1", "5d,2"]);
    expect(points.flatMap(statusesOf)).toEqual(["met", "met", "met", "missed"]);
    expect(points[3].streams).toEqual((await run(orders(), { set: { [RETENTION]: "5d" } })).streams);
  });

  test("refuses a bad value, and names it, before any run", async () => {
    const shares = [];
    const sweeping = sweep(orders(), {
      vary: { "streams.orders.replicas": [1, 9] },
      onProgress: (share) => shares.push(share),
    });
    await expect(sweeping).rejects.toThrow(/replicas = "9"/);
    expect(shares).toEqual([]);
  });
});

describe("uncertainty", () => {
  const ranged = orders({
    writer: { rate: { low: "50/s", high: "150/s" }, keySize: { low: "30B", high: "40B" } },
    changes: [{ at: 0, config: { "retention.ms": "66h" } }],
  });

  test("the plain run takes the worse end, and the runs show how often the target is met, and why", async () => {
    const result = await run(ranged, { runs: 40 });
    const { targets, inputs, clusterDiskBytes } = result.uncertainty;
    expect(statusesOf(result)).toEqual(["missed"]);
    // 66 hours fit up to about 100 records a second, the middle of the range.
    expect(targets[0].metShare).toBeGreaterThan(0.4);
    expect(targets[0].metShare).toBeLessThan(0.6);
    expect(inputs[0].path).toMatch(/rate$/);
    expect(inputs[0].correlation).toBeGreaterThan(0.95);
    const { p5, p50, p95 } = clusterDiskBytes;
    expect(p50).toHaveLength(result.series.timeMs.length);
    expect(p5.every((low, sample) => low < p50[sample] && p50[sample] < p95[sample])).toBe(true);
  });

  test("the seed decides the result, and the number of workers does not", async () => {
    const spread = async (options) => (await run(ranged, { runs: 30, ...options })).uncertainty;
    const alone = await spread({ workers: 1 });
    expect(await spread({ workers: 3 })).toEqual(alone);
    expect(await spread({ workers: 1, seed: 2 })).not.toEqual(alone);
  });

  test("too many runs are refused", () => expect(run(ranged, { runs: 1e6 })).rejects.toThrow(/from 1 to 10,000/));
});
