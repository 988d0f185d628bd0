/** What a page holds so that it can run its scenario again. */
import { maxIndex, sort } from "d3-array";
import type { Where } from "../../../sim/model/result.js";
import { changedStreams } from "../../../studies/harm.js";
import type { RunSource, RunStudy } from "../../../studies/results.js";
import { whatIfName } from "../../../studies/what-if/changed.js";
import type { Chosen } from "../../../studies/what-if/controls.js";
import { type Sums, sumsOf } from "../../../studies/what-if/first-look.js";
import { chartedVerdict } from "../../figures.js";
import { safeName } from "../../safe-name.js";
import { measureText } from "../../wording/verdicts.js";
import { type Ghosts, ghostsOf } from "./ghosts.js";

/** For the simulator. */
export interface Kit {
  source: RunSource;
  ghosts: Ghosts;
  file: string;
  /** Of the first chart, for an estimate of a large scenario. */
  stored?: { sums: Sums; measure: string; target?: string; where?: Where };
}

/** For the page's script. */
export interface Setup {
  chosen: Chosen;
  /** Their ids, if they state disks of their own. */
  brokers: number[];
  traces: string[];
  file: string;
}

export function kitOf(run: RunStudy): Kit {
  const { scenario, source } = run;
  const verdict = chartedVerdict(run);
  const sums = sumsOf(run, verdict);
  // A field that is only there to be referred to is not needed once its aliases are expanded.
  const fields = Object.entries(source.data).filter(([name]) => !name.startsWith("x-"));
  return {
    source: { ...source, data: { ...Object.fromEntries(fields), name: scenario.name } },
    ghosts: ghostsOf(run),
    file: `${whatIfName(safeName(scenario.name))}.yaml`,
    stored: sums && {
      sums,
      measure: measureText(scenario, verdict),
      target: verdict?.target.name,
      where: verdict?.size.where,
    },
  };
}

/** The controls start at the stream and the broker that the verdict is most about. */
export function setupOf(run: RunStudy, { file, source }: Kit): Setup {
  const { scenario, streams } = run;
  const verdict = chartedVerdict(run);
  const filler = streams.findIndex(({ name }) => name === verdict?.size.fillers[0]?.stream);
  const [stream] = [
    verdict?.target.stream ?? -1,
    ...sort(changedStreams(scenario), (index) => -streams[index].peakDiskBytes),
    filler,
    maxIndex(streams, ({ peakDiskBytes }) => peakDiskBytes),
  ].filter((index) => index >= 0);
  const { brokers, diskBytesPerBroker } = scenario.cluster;
  const ids = brokers.map(({ id }) => id);
  const haveOwn = brokers.some(({ disks }) => disks.some(({ sizeBytes }) => sizeBytes !== diskBytesPerBroker));
  const broker = Math.max(0, ids.indexOf(verdict?.size.where?.broker ?? -1));
  return { chosen: { stream, broker }, brokers: haveOwn ? ids : [], traces: source.traces, file };
}
