/** Sets the forecast's verdicts on a scenario against what several seeds of the exact engine do. */
import { groups, max, min, range, sort } from "d3-array";
import { beforeAll, describe, expect, test } from "vitest";
// The bundle runs faster than modules that the test runner has rewritten.
import { judge, simulate, validate } from "../../dist/index.js";
import { DAY, HOUR } from "../sim/support.js";
import { DURATION, HORIZON, statedAs } from "./scored.js";

const FIRST_SEED = Number(process.env.SEED ?? 0);
const RUNS = Number(process.env.SCORE_RUNS ?? 32);
/** The first shares the forecast's placement of keys. The others stand for a cluster whose placement is not known. */
const EXACT_SEEDS = range(1, 1 + Number(process.env.SCORE_EXACT_SEEDS ?? 3));
/** Limits are tried that leave so many times the room that is needed. */
const ROOMS = [1.02, 1.04, 1.06, 1.08, 1.1, 1.15, 1.25, 1.5, 2, 3];

/**
 * `probe` is a limit with which a run gives the figure, `worse` picks the worst of several, `broken` is the loosest limit
 * that a figure breaks, if any does, and `roomy` gives the limit with so much room.
 */
const upperLimit = { worse: max, figureOf: ({ worst }) => worst, broken: (worst) => worst > 1 && worst - 1 };
const KINDS = {
  size: { ...upperLimit, limited: (under) => ({ under }), probe: 1e15, roomy: (bytes, room) => bytes * room },
  erase: {
    ...upperLimit,
    limited: (ms) => ({ eraseWithin: `${ms}ms` }),
    probe: 1,
    roomy: (ms, room) => (ms || HOUR) * room,
  },
  replay: {
    limited: (ms) => ({ replayAtLeast: `${ms}ms` }),
    probe: 1000 * DAY,
    worse: min,
    // A log that has lost nothing breaks no limit, however young it is.
    figureOf: ({ worst, firstBreachMs }) => (firstBreachMs === null ? Number.POSITIVE_INFINITY : worst),
    broken: (ms) => Number.isFinite(ms) && ms + 1,
    // The minutes that happen to pass between a segment's closing and its pass are no window that anyone asks for.
    roomy: (ms, room) => ms >= HOUR && Math.min(ms, 30 * DAY) / room,
  },
  "keep-keys": {
    ...upperLimit,
    limited: () => ({ keepAllKeys: true }),
    broken: (lost) => lost >= 1 && 1,
    roomy: (lost) => lost < 1 && 1,
  },
};

const limitedTo = ({ kind, ...target }, limit) => ({ ...target, ...KINDS[kind].limited(limit) });

/** A run whose verdicts give each target's figure within `duration`. */
function probed(file, targets, duration) {
  const within = duration === DURATION ? targets.map(({ until, ...target }) => target) : targets;
  const probes = within.map((target) => limitedTo(target, KINDS[target.kind].probe));
  return simulate(validate({ ...file, duration, horizon: duration, targets: probes }));
}

/** For each target, the forecast's statuses for limits on both sides of the truth. */
function scored(file, targets, exact) {
  const longer = probed(file, targets, HORIZON);
  const cases = targets.map((target, index) => {
    const { worse, figureOf, broken, roomy } = KINDS[target.kind];
    const [inExact, inLonger] = [exact, [longer]].map((runs) =>
      worse(runs, ({ verdicts }) => figureOf(verdicts[index])),
    );
    const truth = worse([inExact, inLonger]);
    const limits = [broken(inExact), broken(inLonger), ...ROOMS.map((room) => roomy(truth, room))].map(Math.round);
    return { target, limits, tried: [...new Set(limits)].filter((limit) => limit > 0) };
  });
  // A limit on erasure lengthens the run, so those are judged apart.
  const apart = [cases.slice(0, -1), cases.slice(-1)].map((some) =>
    some.flatMap(({ target, tried }) => tried.map((limit) => limitedTo(target, limit))),
  );
  const verdicts = apart.flatMap((limited) => judge(validate({ ...file, targets: limited })).verdicts);
  return cases.map(({ target, limits, tried }) => {
    const own = verdicts.splice(0, tried.length);
    const [brokenInExact, brokenLater, ...roomy] = limits.map((limit) => own[tried.indexOf(limit)]?.status);
    return { target, limits, brokenInExact, brokenLater, roomy };
  });
}

function rowsOf({ seed, rule, file, targets }) {
  const exact = EXACT_SEEDS.map((seed) => probed({ ...file, engine: "exact", seed }, targets, DURATION));
  // A stated size answers to the one history that led to it, whose placement of keys it does not know.
  const starts = {
    history: scored(file, targets, exact),
    "stated size": scored(statedAs(file, exact.at(-1)), targets, exact.slice(-1)),
  };
  return Object.entries(starts).flatMap(([start, rows]) =>
    rows.map((row) => ({ ...row, seed, rule, start, kind: row.target.kind })),
  );
}

function figuresOf(rows) {
  const holding = rows.filter(({ roomy, picked }) => roomy[0] && !picked);
  const prices = sort(holding.map(({ roomy }) => ROOMS[roomy.indexOf("met")] ?? Number.MAX_VALUE));
  const shareAt = (room, counts) =>
    holding.filter(({ roomy }) => counts(roomy[ROOMS.indexOf(room)])).length / holding.length;
  const metThough = (field) =>
    rows
      .filter((row) => row[field] === "met")
      .map(({ seed, rule, target }) => `seed ${seed} (${rule}): ${JSON.stringify(target)}`);
  return {
    broken: rows.filter(({ brokenInExact }) => brokenInExact).length,
    holding: holding.length,
    wronglyMet: metThough("brokenInExact"),
    brokenLater: metThough("brokenLater"),
    price: prices[Math.floor(prices.length / 2)],
    uncertain: [1.25, 2].map((room) => shareAt(room, (status) => status === "uncertain")),
    refused: [1.25, 2].map((room) => shareAt(room, (status) => status !== "uncertain" && status !== "met")),
  };
}

/** `bounds` has, for each kind of target and of start, the most price and shares of `uncertain`. */
export function testScore(scenarioOf, bounds, hardSeeds = []) {
  const scores = new Map();

  beforeAll(() => {
    const rows = range(FIRST_SEED, FIRST_SEED + RUNS)
      .map(scenarioOf)
      .flatMap(rowsOf);
    // Scenarios that were picked for being hard say nothing of the usual price.
    if (!process.env.SEED)
      rows.push(
        ...hardSeeds
          .map(scenarioOf)
          .flatMap(rowsOf)
          .map((row) => ({ ...row, picked: true })),
      );
    for (const [name, own] of groups(rows, ({ kind, start }) => `${kind} from a ${start}`))
      scores.set(name, figuresOf(own));
    const percents = (shares) => shares.map((share) => `${(100 * share).toFixed(1)}%`).join(" and ");
    const lines = [...scores].map(
      ([name, { broken, wronglyMet, brokenLater, holding, price, uncertain, refused }]) =>
        `${name}: ${wronglyMet.length} of ${broken} wrongly met, ${brokenLater.length} broken later; of ${holding} that hold, median price ${price}, uncertain ${percents(uncertain)}, refused ${percents(refused)}`,
    );
    console.info(["Shares are of limits with 1.25 and with 2 times the room needed.", ...lines].join("\n"));
  }, 0);

  describe.each(Object.entries(bounds))("%s", (name, most) => {
    test("no limit is met that the exact engine breaks with any seed", () => {
      expect(scores.get(name).broken).toBeGreaterThan(RUNS / 4);
      expect(scores.get(name).wronglyMet).toEqual([]);
    });

    test("no limit is met that a longer run breaks while the target lasts", () => {
      expect(scores.get(name).brokenLater).toEqual([]);
    });

    test("caution costs little, and a roomy limit is seldom uncertain", () => {
      const { price, uncertain } = scores.get(name);
      expect(price).toBeLessThanOrEqual(most.price);
      for (const [at, share] of uncertain.entries()) expect(share).toBeLessThanOrEqual(most.uncertain[at]);
    });
  });
}
