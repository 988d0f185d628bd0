/** When no value of a lever works: another that does, found and verified in the same way. */
import { min } from "d3-array";
import { TooMuchWork } from "../../../sim/limits.js";
import { bytesText } from "../../../sim/words.js";
import { InputError } from "../../format/errors.js";
import type { Knob } from "../../platforms/platform.js";
import { settingFor, typedValue } from "../../platforms/settings.js";
import { type Plan, settingsAt, streamNames } from "../plan.js";
import { DISK, diskLever } from "./disk.js";
import { choiceText, unmet } from "./explain.js";
import { keysText, lostKeys } from "./keys.js";
import type { Lever, Search } from "./lever.js";
import { fairShareBytes, settingLever, solvableSettings } from "./settings.js";

const SEGMENTS_IN_A_SHARE = 8;
const SMALLEST_SEGMENT_BYTES = 2 ** 20;

interface Solver {
  atMs: number;
  search(lever: Lever): Search;
  works(search: Search): boolean;
}

interface Candidate {
  lever: Lever;
  /** What else it takes. */
  also?: string;
}

export function whatWouldWork(plan: Plan, failed: Search, solver: Solver): string[] {
  let lossy: string | undefined;
  for (const { lever, also = "" } of candidates(plan, failed, solver.atMs)) {
    const search = searchIfValid(solver, lever);
    if (!search?.found || unmet(search.trial.outcome.verdicts)) continue;
    const lost = lever.name === DISK ? 0 : lostKeys(search.trial.outcome, plan.streams);
    const choice = `${choiceText(search, search.trial)}${lever.name === DISK ? "" : ` on ${streamNames(plan)[0]}`}${also}`;
    const sentence = `What would work: ${choice}${lost > 0 ? `, which loses ${keysText(lost)}` : ""}.`;
    if (solver.works(search)) return [sentence];
    lossy ??= `${sentence} That takes --allow-key-loss.`;
  }
  const verdict = unmet(failed.trial.outcome.verdicts);
  const size = verdict?.size && verdict.status !== "uncertain" ? verdict.worst + verdict.size.marginBytes : undefined;
  if (lossy && verdict) return [lossy];
  if (!verdict) return [];
  const limit =
    size === undefined
      ? ""
      : ` The limit of ${verdict.target.name} would have to be above ${bytesText(size)}, or its deadline later.`;
  return [`No other setting that was tried works either.${limit}`];
}

function searchIfValid({ search }: Solver, lever: Lever): Search | undefined {
  try {
    return search(lever);
  } catch (error) {
    if (error instanceof InputError || error instanceof TooMuchWork) return undefined;
    throw error;
  }
}

/** Those that cost least come first. */
function* candidates(plan: Plan, failed: Search, atMs: number): Generator<Candidate> {
  const { scenario, platform, streams } = plan;
  const planned = streams.map((stream) => settingsAt(scenario, stream, Infinity));
  const { outcome } = failed.trial;
  const floorFits = outcome.verdicts.every(({ size, limit }) => !size || size.floorBytes < limit);
  const erases = scenario.targets.some(({ kind }) => kind === "erase");
  const keyed = planned.every(({ keyed }) => keyed);
  const knobs: (Knob | false)[] = [
    keyed && erases && "maxLagMs",
    keyed && floorFits && "dirtyRatio",
    planned.every(({ tiering }) => tiering) && "localAgeBoundMs",
    "ageBoundMs",
    "byteCeiling",
  ];
  const settings =
    streams.length > 1
      ? []
      : knobs.flatMap((knob) => solvableSettings(plan).filter((setting) => setting.knob === knob));
  const own = settings.find(({ name }) => name === failed.lever.name);
  if (own && atMs > 0) yield { lever: settingLever(plan, own, { atMs: 0 }), also: ", if it is set at time zero" };

  // No rule removes the active segment of a busy partition, so segments too large for the target defeat them all.
  const segment = settingFor(platform, "segmentBytes");
  const fitting = 2 ** Math.floor(Math.log2(fairShareBytes(plan) / SEGMENTS_IN_A_SHARE));
  const bytes = Math.max(fitting, segment?.min ?? 0, SMALLEST_SEGMENT_BYTES);
  const smaller =
    segment && !segment.fixed && bytes < (min(planned, ({ segmentBytes }) => segmentBytes) ?? 0)
      ? { config: { [segment.name]: bytes }, also: ` together with ${segment.name}=${typedValue(segment, bytes)}` }
      : undefined;
  const others = settings.filter((setting) => setting !== own);
  if (own && smaller) yield { lever: settingLever(plan, own, { atMs, config: smaller.config }), also: smaller.also };
  for (const setting of others) yield { lever: settingLever(plan, setting, { atMs }) };
  if (smaller)
    for (const setting of others)
      yield { lever: settingLever(plan, setting, { atMs, config: smaller.config }), also: smaller.also };
  if (failed.lever.name !== DISK && scenario.cluster.diskBytesPerBroker) yield { lever: diskLever(plan.draft) };
}
