/** From the parts' records to the verdicts, the costs and the series. */
import { group } from "d3-array";
import type { PartRecord, StreamRecord } from "../model/part.js";
import type { Outcome, Series } from "../model/result.js";
import type { Scenario } from "../model/scenario.js";
import { Adder, type Sums } from "./adder.js";
import type { Question } from "./course.js";
import { type Place, Places } from "./places.js";
import { judgeReadings } from "./readings.js";
import type { SizeRows } from "./running-sum.js";
import type { SeriesMaker } from "./series.js";
import { questionOf, SizeJudge } from "./size.js";
import type { Judgement } from "./status.js";
import { outcomeOf, whereKeysMatter } from "./streams.js";

export interface Judgements extends Outcome {
  series?: Series;
  /** One for each verdict. */
  judgements: Judgement[];
}

/** The records are for all the targets of `watched`, and `only` those are judged. */
export function judgeRecords(
  watched: Scenario,
  only: number[],
  records: PartRecord[],
  maker?: SeriesMaker,
): Judgements {
  const scenario = { ...watched, targets: only.map((index) => watched.targets[index]) };
  const { targets, durationMs } = scenario;
  const streamRecords = records.flatMap(({ streams }) => streams);
  const adder = new Adder(
    scenario,
    streamRecords.flatMap(({ tracks }) => tracks),
  );
  const places = new Places(scenario, adder.tracks);

  const questions = new Map<Place, Question[]>();
  const ask = (place: Place, ...more: Question[]) => {
    questions.set(place, [...(questions.get(place) ?? []), ...more]);
    return questions.get(place)?.length ?? 0;
  };
  for (const place of places.streams)
    ask(place, { wholeDisk: true, byMs: 0, untilMs: durationMs, limitBytes: Number.POSITIVE_INFINITY });
  if (maker) for (const place of [places.cluster, ...places.brokers, ...places.disks.flat()]) ask(place);
  const asked = targets.map((target) =>
    target.kind === "size"
      ? places
          .of(target)
          .map((limited) => ({ nth: ask(limited.place, questionOf(scenario, target, limited)), ...limited }))
      : [],
  );
  const sums = adder.add(questions, maker?.timeMs);
  const sumsOf = (place: Place) => sums.get(place) as Sums;
  const followed = asked.map((own) =>
    own.map(({ place, limitBytes, nth }) => ({ place, limitBytes, course: sumsOf(place).courses[nth - 1] })),
  );
  const judges = targets.map((target, index) =>
    target.kind === "size" ? new SizeJudge(scenario, adder, target, only[index], followed[index]) : undefined,
  );

  const byStream = group(streamRecords, ({ stream }) => stream);
  const own = scenario.streams.map((_, stream) => byStream.get(stream) ?? []);
  const judgements = targets.map((target, index) =>
    target.kind === "size"
      ? (judges[index] as SizeJudge).judge()
      : judgeReadings(
          scenario,
          target,
          records.flatMap(({ readings }) => readings[only[index]] ?? []),
        ),
  );
  const notesOf = <Note extends object>(notes: (record: StreamRecord) => Note[]) =>
    own.flatMap(([first]) => (first ? notes(first) : [])).map((note) => ({ ...note }));
  const keysMatter = whereKeysMatter(scenario);
  const outcome = {
    scenario: {
      ...scenario,
      assumptions: [...scenario.assumptions, ...notesOf(({ assumptions }) => assumptions)],
    },
    verdicts: judgements.map(({ verdict }) => verdict),
    judgements,
    streams: scenario.streams.map((stream, index) =>
      outcomeOf(
        stream,
        keysMatter[index],
        own[index].map(({ ledger }) => ledger),
        sumsOf(places.streams[index]).courses[0],
        durationMs,
      ),
    ),
    warnings: [...scenario.warnings, ...notesOf(({ warnings }) => warnings)],
  };
  if (!maker) return outcome;

  const sized = judges.map(
    (judge) => judge && { places: judge.charted.map(({ place }) => place), wholeDisk: judge.wholeDisk },
  );
  return { ...outcome, series: maker.finish(places, (place) => sumsOf(place).rows as SizeRows, sized) };
}
