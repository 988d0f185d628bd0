/** The disk that would meet the targets with no change at all. */

import { bisectLeft, max, sum } from "d3-array";
import { holds } from "../../sim/model/result.js";
import type { Scenario, SizeTarget, Target } from "../../sim/model/scenario.js";
import { weighing } from "../../sim/simulate.js";
import type { Judged, Simulation } from "../../sim/simulation.js";
import { byForecast } from "../alone.js";
import type { PlanStudy } from "../results.js";
import { ladder, SIZE_STEPS_BYTES } from "../search/ladder.js";
import { LARGEST_BYTES } from "../search/values.js";
import { passes } from "../targets.js";

const ROUNDS = 10;
const SIZES = ladder(1e6, LARGEST_BYTES, SIZE_STEPS_BYTES);
const NEVER_FULL = {
  name: "disk",
  kind: "size",
  scope: "broker",
  measure: "disk",
  byMs: 0,
  limitBytes: 0,
  shareOfDisk: 1,
} as const;

export function* diskInstead(asItIs: Scenario): Simulation<PlanStudy["diskInstead"]> {
  const isOfDisk = (target: Target): target is SizeTarget => target.kind === "size" && target.shareOfDisk !== undefined;
  const targets = asItIs.targets.some(isOfDisk)
    ? asItIs.targets
    : [...asItIs.targets, { ...NEVER_FULL, untilMs: asItIs.horizonMs }];
  const ofDisk = [...targets.keys()].filter((index) => isOfDisk(targets[index]));

  const withDisk = (bytes: number) => weighing(byForecast({ ...resized(asItIs, bytes), targets }));
  const roomy = yield* withDisk(LARGEST_BYTES);
  /** Of its limit. A run that goes on ends at its first breach, so what is growing is taken on from there at the same pace. */
  const fullness = ({ judgements, verdicts }: Judged, index: number) => {
    const [{ worst, worstAtMs, limit, target }, before] = [verdicts[index], roomy.verdicts[index]];
    const perMs = worstAtMs > asItIs.durationMs ? (worst - before.worst) / (worstAtMs - before.worstAtMs) : 0;
    const seen =
      max(
        judgements[index].loads.flatMap((of) => of()),
        (one) => one.likelyBytes / one.limitBytes,
      ) ?? 0;
    return seen + Math.max(0, (perMs * (target.untilMs - worstAtMs)) / limit);
  };
  const boundBytes = LARGEST_BYTES * Math.max(...ofDisk.map((index) => roomy.judgements[index].strain));
  const rungFor = (judged: Judged, bytes: number) =>
    bisectLeft(SIZES, Math.min(boundBytes, bytes * (max(ofDisk, (index) => fullness(judged, index)) ?? 0)));
  let rung = rungFor(roomy, LARGEST_BYTES);
  const last = SIZES.length - 1;
  let [fails, works] = [rung - 1, last];
  for (let round = 0; round < ROUNDS && rung > fails && rung < works; round++) {
    const judged = yield* withDisk(SIZES[rung]);
    // A doubt that even the largest disk leaves is no reason for a larger one.
    const suffices = (index: number) =>
      passes(
        judged.verdicts[index],
        roomy.verdicts[index].doubts.map(({ code }) => code),
      );
    if (ofDisk.every(suffices))
      [works, rung] = [rung, Math.max(rung - 2 ** Math.max(0, round - 2), Math.floor((fails + rung) / 2))];
    else
      [fails, rung] = [
        rung,
        Math.min(
          Math.max(rung + 2 ** round, rungFor(judged, SIZES[rung])),
          works === last ? last - 1 : Math.ceil((rung + works) / 2),
        ),
      ];
  }
  const unhelped = roomy.verdicts.filter((verdict) => !isOfDisk(verdict.target) && !holds(verdict));
  return { bytes: SIZES[works], unhelped: unhelped.map(({ target }) => target.name) };
}

/** Every broker gets so much, shared among its directories as its disk is today. */
function resized(scenario: Scenario, bytes: number): Scenario {
  const brokers = scenario.cluster.brokers.map((broker) => {
    const total = sum(broker.disks, ({ sizeBytes = 1 }) => sizeBytes);
    return {
      ...broker,
      disks: broker.disks.map((disk) => ({ ...disk, sizeBytes: (bytes * (disk.sizeBytes ?? 1)) / total })),
    };
  });
  return { ...scenario, cluster: { ...scenario.cluster, brokers } };
}
