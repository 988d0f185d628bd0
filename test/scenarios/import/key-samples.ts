/** Traces drawn from known key patterns, and how well a scenario imported from one forecasts the pattern. */
import { bisectLeft, cumsum, mean, range } from "d3-array";
import seedrandom from "seedrandom";
import { draftOf } from "../../../scenarios/format/draft.js";
import { resolveScenario } from "../../../scenarios/format/resolve.js";
import { simulate } from "../../../sim/simulate.js";
import { described, imported } from "./pastes.js";

const RATE = 10;
const SEGMENTS = 200;

function weightOf(keys, rank) {
  if (keys.pattern === "zipf") return (rank + 1) ** -keys.exponent;
  if (keys.pattern === "uniform") return 1;
  return rank < keys.hotKeys * keys.count ? keys.hotWrites / keys.hotKeys : (1 - keys.hotWrites) / (1 - keys.hotKeys);
}

/** Keys, up to where a tenth of the records repeat one. */
export function drawKeys(keys, freshShare, seed) {
  const random = seedrandom.tychei(`sample ${seed}`);
  const bounds = cumsum(range(keys.count), (rank) => weightOf(keys, rank));
  const [drawn, seen] = [[], new Set()];
  while (drawn.length < 200 || seen.size > 0.9 * drawn.length) {
    const fresh = random() < freshShare;
    const key = `${fresh ? "f" : "k"}${String(fresh ? drawn.length : bisectLeft(bounds, random() * bounds.at(-1))).padStart(9, "0")}`;
    drawn.push(key);
    seen.add(key);
  }
  return drawn;
}

const meanSize = (data, choose) =>
  mean(simulate(resolveScenario(draftOf(data), { choose })).series.streams[0].logBytes);

/** The imported forecast's mean size at each end of its range, over that of the exact engine on the true workload. */
export async function forecastRatios(keys, freshShare, seed = 1) {
  const drawn = drawKeys(keys, freshShare, seed);
  const trace = `time_ms,key,value_bytes\n${drawn.map((key, row) => `${(1000 * row) / RATE},${key},100`).join("\n")}`;
  const segmentBytes = Math.round((10 * drawn.length * 180) / SEGMENTS);
  const topics = described(
    "t",
    [[0]],
    `cleanup.policy=compact,min.cleanable.dirty.ratio=0.1,segment.bytes=${segmentBytes}`,
  );
  const { data } = await imported({ trace, topics, broker: "log.cleaner.backoff.ms=100" });
  const run = { ...data, duration: `${(10 * drawn.length) / RATE}s` };
  const writers = [
    [1 - freshShare, keys],
    [freshShare, "fresh"],
  ].map(([share, pattern]) => ({ rate: `${RATE * share}/s`, keys: pattern, keySize: 10, valueSize: 100 }));
  const exact = meanSize({ ...run, seed, engine: "exact", streams: [{ ...data.streams[0], writers }] });
  const [low, high] = ["low", "high"].map((end) => meanSize(run, (range) => range[end]) / exact);
  return {
    records: drawn.length,
    low,
    high,
    close: Math.abs(high - 1) <= 0.1,
    held: low <= 1 && high >= 1 && high <= 2 * low,
  };
}
