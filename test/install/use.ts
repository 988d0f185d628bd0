// Compiled and run by check.sh against the installed package.
import { run, type ScenarioFile, type Status, solve } from "streamfit";

const writers = [{ rate: "100/s", valueSize: "1KB" }];
const plan: ScenarioFile = {
  history: "7d",
  streams: [{ name: "orders", partitions: 2, replicas: 1, writers }],
  targets: [{ under: "20GB", by: "1d" }],
};
// @ts-expect-error The types are real: a stream needs its partitions.
export const incomplete: ScenarioFile = { streams: [{ name: "orders", replicas: 1, writers }] };

const status: Status = (await run(plan)).verdicts[0].status;
const { command } = await solve(plan, { for: "retention.ms" });
if (status !== "missed" || !command) throw new Error(`unexpected result: ${status}, ${command}`);
