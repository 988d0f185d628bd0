/** What `backtest` prints. */
import { max, rollup } from "d3-array";
import { countedText } from "../../scenarios/values/errors.js";
import { bytesText, countText, durationText, shareText } from "../../sim/model/words.js";
import type { Agreement, Backtest, Score } from "../../studies/backtest.js";
import { extremes } from "../thinning.js";
import { type Section, shortened, tableOf } from "../wording/section.js";
import { page, paragraph, sectionText, type TextStyle } from "./layout.js";
import { Plot, Scale } from "./plot.js";
import { basisText } from "./run.js";

const OBSERVED_MARK = "•";
const MOST_SCORES = 20;

export function backtestText(backtest: Backtest, style: TextStyle): string {
  const { scenario, scores, warnings } = backtest;
  const basis = basisText({ scenario, warnings, verdicts: [], streams: [] }, style);
  const [errors] = scores.length > 1 ? shortened(allErrors(backtest), MOST_SCORES) : [ownErrors(backtest)];
  return page(
    paragraph(`${toleranceText(backtest)} ${sentence(backtest)}`, style),
    chartText(backtest, style),
    sectionText(errors, style),
    basis,
  );
}

function ownErrors({ points, mean, peak, meanAbsoluteError }: Score): Section {
  const rows = Object.entries({ mean, peak }).map(([name, agreement]) => [
    name,
    bytesText(agreement.observedBytes),
    bytesText(agreement.forecastBytes),
    errorText(agreement),
  ]);
  const spanMs = points[points.length - 1].timeMs - points[0].timeMs;
  return {
    title: "Errors",
    scope: `at ${countedText(points.length, "observed time")}, over ${durationText(spanMs)}`,
    table: { headings: ["", "observed", "forecast", "error"], rows },
    footnote:
      meanAbsoluteError === null
        ? undefined
        : `The two are on average ${percent(meanAbsoluteError)} of the observed mean apart.`,
  };
}

function allErrors({ scores }: Backtest): Section {
  const table = tableOf(
    scores,
    {
      "": ({ subject }) => nameOf(subject),
      bytes: ({ subject }) => subject.measure,
      "observed\nmean": ({ mean }) => bytesText(mean.observedBytes),
      "error\nin mean": ({ mean }) => errorText(mean),
      "observed\npeak": ({ peak }) => bytesText(peak.observedBytes),
      "error\nin peak": ({ peak }) => errorText(peak),
      within: ({ passed }) => (passed ? "yes" : "no"),
    },
    2,
  );
  return { title: "Errors", scope: "the furthest off first; below zero, the forecast flatters", table };
}

function toleranceText({ scores, tolerance, subject, passed }: Backtest): string {
  const within = `within ${shareText(tolerance)} in mean and peak`;
  if (scores.length === 1) return `The forecast is ${passed ? "" : "not "}${within}.`;
  const count = countText(scores.filter((score) => score.passed).length);
  return `${count} of ${countText(scores.length)} forecasts are ${within}. The furthest off is that of ${nameOf(subject)}.`;
}

const errorText = ({ error }: Agreement) => (error === null ? "" : `${error < 0 ? "-" : "+"}${percent(error)}`);
const nameOf = ({ stream, broker }: Score["subject"]) =>
  stream ?? (broker === undefined ? "the cluster" : `broker ${broker}`);
const percent = (error: number) => shareText(Number(Math.abs(error).toFixed(3)));

function sentence({ mean, peak }: Backtest): string {
  if (mean.error === null || peak.error === null) return "Every observed size is 0, so there is no error to give.";
  const side = (error: number) => `${percent(error)} ${error < 0 ? "below" : "above"}`;
  const flatters = peak.error < -0.05 ? " It flatters the plan: the real size went higher." : "";
  return `Its mean is ${side(mean.error)} the observed mean, and its peak ${side(peak.error)} the observed peak.${flatters}`;
}

function subjectText(subject: Score["subject"]): string {
  return `${subject.measure === "log" ? "Log" : "Disk"} bytes of ${subject.stream === undefined ? "" : "all replicas of "}${nameOf(subject)}`;
}

/** The forecast as a line, and the observations as marks over it. */
function chartText({ scenario, subject, points, curve }: Backtest, style: TextStyle): string {
  const plot = new Plot(scenario, style, 1);
  const forecast = extremes(curve.timeMs, curve.bytes, plot.timesMs);
  const observed = rollup(
    points,
    (together) => max(together, (point) => point.observedBytes) ?? 0,
    (point) => plot.columnOf(point.timeMs),
  );
  const scale = new Scale(0, Math.max(...forecast, ...observed.values()));
  const mark = (row: number, column: number) =>
    scale.rowOf(observed.get(column) ?? Number.NaN) === row ? OBSERVED_MARK : undefined;
  return [
    sectionText({ title: subjectText(subject), scope: `─ forecast, ${OBSERVED_MARK} observed` }, style),
    ...plot.lines(forecast, scale, mark),
    plot.timeAxis(),
  ].join("\n");
}
