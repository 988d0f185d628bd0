/** Judges the targets on replay, kept keys and erasure, from the parts' readings. */
import { greatest, least, max, min, sort, sum } from "d3-array";
import { noteBreach, type Reading } from "../model/part.js";
import { type CauseCode, NEGLIGIBLE_KEYS, type RemovalReason, type Verdict } from "../model/result.js";
import {
  covers,
  isStillToChange,
  type Scenario,
  type SizeTarget,
  settingsAt,
  type Target,
  withinRun,
} from "../model/scenario.js";
import { durationText, keysText, shareText } from "../model/words.js";
import { agedOutMs } from "../rules/bounds.js";
import { leadMs } from "../writers/clocks.js";
import { leverName, NamedSettings } from "./settings-named.js";
import { type Judgement, standingOf } from "./status.js";

type Of<Kind> = Extract<Target, { kind: Kind }>;

export function judgeReadings(scenario: Scenario, target: Exclude<Target, SizeTarget>, readings: Reading[]): Judgement {
  let verdict: Verdict;
  if (target.kind === "replay") verdict = judgeReplay(scenario, target, readings);
  else
    verdict =
      target.kind === "erase" ? judgeErasure(scenario, target, readings) : judgeKeys(scenario, target, readings);
  const { status, doubts } = verdict;
  if (status === "met") Object.assign(verdict, { status: doubts.length > 0 ? "uncertain" : "met", causes: [] });
  else verdict.doubts = [];
  const { durationMs } = scenario;
  const planned = isStillToChange(scenario, target);
  const goesOn = (status === "met" || status === "late") && target.untilMs > durationMs;
  // A chance of losing a key that is too small to count in the run can add up to one that is not.
  const addsUp =
    (sum(readings, ({ losses }) => sum(losses, ([, keys]) => keys)) * target.untilMs) / durationMs >= NEGLIGIBLE_KEYS;
  const open = {
    repeats: !planned && !addsUp && readings.every(({ repeats }) => repeats),
    why: "no rule promises that it will",
    bearsOn: ({ stream }: { stream: number }) => covers(target, stream),
  };
  const strain = max(readings, (one) => one.strain) ?? 0;
  // Waits that only repeat themselves, far under the limit, need no longer run.
  const isAmple = target.kind === "erase" && open.repeats && strain < 1;
  const settled = isAmple || (!planned && readings.every(({ guaranteed }) => guaranteed));
  return {
    verdict,
    margin: marginOf(verdict, readings),
    peak: 0,
    pacedOutput: 0,
    loads: [],
    open: goesOn && !settled ? open : undefined,
    strain,
  };
}

function marginOf({ target, worst }: Verdict, readings: Reading[]): number {
  const worseBy = ({ likely }: Reading) => (target.kind === "replay" ? worst - likely : likely - worst);
  return Math.max(0, max(readings, worseBy) ?? 0);
}

/** Each kind gives the cause and the doubts that it would have. The status says which of them count. */
const when = <Code extends string>(applies: boolean, code: Code, message: string) =>
  applies ? [{ code, message }] : [];

const worstOf = (readings: Reading[]) => readings.flatMap(({ worst }) => worst ?? []);

const inBrackets = (texts: string[]) => (texts.length > 0 ? ` (${texts.join(", and ")})` : "");
const namedAt = (scenario: Scenario, stream: number, atMs: number) =>
  new NamedSettings(scenario.cluster, settingsAt(scenario, stream, atMs));

function judgeReplay(scenario: Scenario, target: Of<"replay">, readings: Reading[]): Verdict {
  const { streams } = scenario;
  const [, endMs] = withinRun(scenario, target);
  const likelyMs = min(readings, ({ likely }) => likely) ?? Number.POSITIVE_INFINITY;
  const atEnd = {
    value: min(readings, (one) => one.atEnd) ?? 0,
    atMs: endMs,
    stream: 0,
    partition: 0,
    cause: undefined,
    removal: undefined,
  };
  const { value, atMs, stream, partition, cause, removal } =
    least(worstOf(readings), (a, b) => a.value - b.value || a.atMs - b.atMs) ?? atEnd;
  const named = namedAt(scenario, stream, atMs);
  const [by, settings] =
    cause === "min-compaction-lag"
      ? ["Compaction removes superseded values", [named.time("minLag", named.settings.keyed?.minLagMs)]]
      : ["The start of the log is cut", whatCuts(named, removal)];
  const message = `${by} up to ${durationText(value)} ago on partition ${partition} of ${streams[stream].name}${inBrackets(settings)}.`;
  return {
    target,
    ...standingOf(readings, target.byMs, endMs),
    limit: target.atLeastMs,
    atDeadline: min(readings, (one) => one.atDeadline) ?? 0,
    worst: value,
    worstAtMs: atMs,
    causes: [{ code: "history-removed", message }],
    doubts: when(
      likelyMs < target.atLeastMs,
      "within-error",
      `By chance in when segments close and passes start, it may be as short as ${durationText(likelyMs)}. It is certain only where retention by age and by size, and under compaction ${leverName(scenario.cluster, "minLag")}, each keep the whole window.`,
    ),
    notes: [],
  };
}

function whatCuts(named: NamedSettings, removal: RemovalReason | undefined): string[] {
  if (removal === "ack") return ["records go once they are acknowledged"];
  if (removal === "delete-records") return ["records are deleted"];
  return named.bounds(removal === "age" || removal === "bytes" ? removal : undefined);
}

/** It fails from one expected key. */
function judgeKeys(scenario: Scenario, target: Of<"keep-keys">, readings: Reading[]): Verdict {
  const [, endMs] = withinRun(scenario, target);
  const atRisk = sum(readings, ({ likely }) => likely);
  const breaches = { spans: [], lastMs: max(readings, (one) => one.breaches.lastMs) ?? 0 };
  let [lost, worstAtMs] = [0, target.byMs];
  for (const [ms, keys] of sort(
    readings.flatMap(({ losses }) => losses),
    ([ms]) => ms,
  )) {
    if (Math.floor(lost + keys) > Math.floor(lost)) worstAtMs = ms;
    lost += keys;
    if (lost >= 1) noteBreach(breaches, ms, ms, true);
  }
  const [atDeadline, atEnd] = [sum(readings, (one) => one.atDeadline), sum(readings, (one) => one.atEnd)];
  const first = least(worstOf(readings), ({ atMs }) => atMs);
  const where = first
    ? ` The first is in ${scenario.streams[first.stream].name}${inBrackets(whatCuts(namedAt(scenario, first.stream, first.atMs), first.removal))}.`
    : "";
  const message = `In one copy, ${keysText(Math.floor(lost))} would be left without a value: retention removes whole segments, whatever is in them.${where}`;
  return {
    target,
    ...standingOf([{ breaches, outsideAtDeadline: atDeadline >= 1, outsideAtEnd: atEnd >= 1 }], target.byMs, endMs),
    limit: 0,
    atDeadline: Math.floor(atDeadline),
    worst: Math.floor(lost),
    worstAtMs,
    causes: [{ code: "live-keys-removed", message }],
    doubts: [
      ...when(
        lost >= NEGLIGIBLE_KEYS,
        "within-error",
        `The chance that a live key is lost is ${shareText(-Math.expm1(-lost))}.`,
      ),
      ...when(
        atRisk >= NEGLIGIBLE_KEYS,
        "within-error",
        `The latest values of ${keysText(atRisk)} can come to lie past the retention. Whether they are removed depends on when segments close and passes start.`,
      ),
    ],
    notes: [],
  };
}

function judgeErasure(scenario: Scenario, target: Of<"erase">, readings: Reading[]): Verdict {
  const { streams, cluster } = scenario;
  const [, endMs] = withinRun(scenario, target);
  const limit = target.withinMs;
  const longest = greatest(worstOf(readings), (a, b) => a.value - b.value || b.atMs - a.atMs);
  const { value = 0, atMs = target.byMs, stream = 0, partition, cause = "no-removal-rule" } = longest ?? {};
  const keyErasureMs = max(readings, (one) => one.keyErasureMs) ?? 0;
  const covered = [...streams.keys()].filter((index) => covers(target, index));
  const agedMs =
    max(covered, (index) => {
      const settings = settingsAt(scenario, index, endMs);
      return agedOutMs(settings, cluster) + leadMs(streams[index].writers, settings);
    }) ?? 0;
  const likelyMs = max(readings, ({ likely }) => likely) ?? 0;
  const message = `A superseded or deleted value stays readable for ${durationText(value)} in partition ${partition} of ${streams[stream].name}: ${whyItWaits(namedAt(scenario, stream, atMs), cause)}`;
  const keysStay = `A tombstone keeps its key: deleted keys stay readable for up to ${durationText(keyErasureMs)}${keyErasureMs > limit ? ", which is over the limit" : ""}.`;
  const ifWritesStop = Number.isFinite(agedMs)
    ? `If writes stop, ${leverName(cluster, "ageBound")} still removes everything, within ${durationText(agedMs)} of its writing.`
    : "If writes stop, nothing more is erased: a quiet partition never rolls, and no pass reads its active segment.";
  return {
    target,
    ...standingOf(readings, target.byMs, endMs),
    limit,
    atDeadline: max(readings, (one) => one.atDeadline) ?? 0,
    worst: value,
    worstAtMs: atMs,
    causes: [{ code: cause, message }],
    doubts: when(
      likelyMs > limit,
      "within-error",
      `By chance in when segments close and passes start, a value may wait for ${durationText(likelyMs)}.`,
    ),
    notes: keyErasureMs > 0 ? [keysStay, ifWritesStop] : [ifWritesStop],
    keyErasureMs,
  };
}

function whyItWaits(named: NamedSettings, cause: CauseCode): string {
  const { keyed } = named.settings;
  const reasons: Partial<Record<CauseCode, string>> = {
    "within-age-bound": `only retention removes it, and only with its whole segment${inBrackets(named.bounds())}.`,
    "removal-stuck": "removal is stuck there.",
    "cleaner-stopped": "the cleaner is off, the partition is uncleanable, or a transaction is open.",
    "pass-not-scheduled": "it waits for the store's next pass.",
    "min-compaction-lag": `it is too young for compaction (${named.time("minLag", keyed?.minLagMs)}).`,
    "active-segment": `what supersedes it waits in the active segment${inBrackets([false, true].map((byTime) => named.roll(byTime)))}.`,
    "pass-behind": "compaction is due but behind.",
    "below-dirty-ratio": `its partition is not dirty enough to be compacted${inBrackets([named.dirtyRatio, named.time("maxLag", keyed?.maxLagMs)])}.`,
  };
  return reasons[cause] ?? "no rule removes it by any date.";
}
