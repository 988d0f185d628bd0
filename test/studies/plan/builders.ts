import { planSummary } from "../../../index.js";

export const DAY_MS = 86_400_000;

/** It holds 10 GB for each day of its retention. */
export const stream = (name, days, { config = {}, writer = {}, ...rest } = {}) => ({
  name,
  partitions: 1,
  replicas: 1,
  config: { "retention.ms": days < 0 ? -1 : `${days}d`, "segment.bytes": "64MiB", ...config },
  writers: [{ rate: "10GB/day", valueSize: "1KB", batch: 100, ...writer }],
  ...rest,
});
export const table = (name, keys = "fresh") =>
  stream(name, 7, { config: { "cleanup.policy": "compact" }, writer: { keys } });
export const cluster = (streams, under, rest = {}) => ({
  history: "12d",
  duration: "6d",
  cluster: { brokers: 1, cleanerSpeed: "100MB/s" },
  streams,
  targets: [{ name: "fits", under, by: "2d", until: "6d" }],
  ...rest,
});
export const windows = ({ result }) =>
  Object.fromEntries(result.harm.map(({ stream, replayWindowMs }) => [stream, replayWindowMs.to / DAY_MS]));
export const said = (made) => planSummary(made).explanation.join(" ");
export const pairs = ({ changes }) => changes.map(({ stream, setting }) => `${stream} ${setting}`);
