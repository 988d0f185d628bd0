/** A backtest in the terminal, as a summary, and as files. */
import asciichart from "asciichart";
import { max, range, rollup } from "d3-array";
import metadata from "../package.json" with { type: "json" };
import type { Agreement, Backtest } from "../scenarios/studies/backtest.js";
import { bytesText, countText, durationText, shareText } from "../sim/words.js";
import { utcTime } from "./csv/samples.js";
import { csvTable } from "./csv/table.js";
import { secondsOf } from "./figures.js";
import type { ReportFiles } from "./files.js";
import { summaryJson } from "./summary.js";
import { page, paint, paragraph, sectionText, type TextStyle, widthOf } from "./terminal/layout.js";
import { basisText } from "./terminal/run.js";
import { extremes } from "./thinning.js";
import { momentText } from "./wording/time.js";

type Point = Backtest["points"][number];

const ROWS = 8;
const LABEL_WIDTH = 9;
const OBSERVED_MARK = "•";

export function backtestSummary({ scenario, subject, points, mean, peak, meanAbsoluteError, warnings }: Backtest) {
  const figures = ({ observedBytes, forecastBytes, error }: Agreement) => ({
    observed_bytes: Math.round(observedBytes),
    forecast_bytes: Math.round(forecastBytes),
    error,
  });
  return {
    scenario: scenario.name,
    version: metadata.version,
    engine: scenario.engine,
    seed: scenario.seed,
    ...subject,
    observations: points.length,
    mean: figures(mean),
    peak: figures(peak),
    mean_absolute_error: meanAbsoluteError,
    assumptions: scenario.assumptions,
    warnings,
  };
}

export function backtestFiles(backtest: Backtest): ReportFiles {
  const table = csvTable<Point>(
    {
      elapsed_s: (point) => secondsOf(point.timeMs),
      time: (point) => utcTime(backtest.scenario, point.timeMs),
      observed_bytes: (point) => point.observedBytes,
      forecast_bytes: (point) => point.forecastBytes,
    },
    () => backtest.points,
  );
  return { "summary.json": [summaryJson(backtestSummary(backtest))], "backtest.csv": table };
}

export function backtestText(backtest: Backtest, style: TextStyle): string {
  const { scenario, points, mean, peak, meanAbsoluteError, warnings } = backtest;
  const rows = Object.entries({ mean, peak }).map(([name, { observedBytes, forecastBytes, error }]) => [
    name,
    bytesText(observedBytes),
    bytesText(forecastBytes),
    error === null ? "" : `${error < 0 ? "-" : "+"}${percent(error)}`,
  ]);
  const spanMs = points[points.length - 1].timeMs - points[0].timeMs;
  const errors = {
    title: "Errors",
    scope: `at ${countText(points.length)} observed times, over ${durationText(spanMs)}`,
    table: { headings: ["", "observed", "forecast", "error"], rows },
    footnote:
      meanAbsoluteError === null
        ? undefined
        : `The two are on average ${percent(meanAbsoluteError)} of the observed mean apart.`,
  };
  const basis = basisText({ scenario, warnings, verdicts: [], streams: [] }, style);
  return page(paragraph(sentence(backtest), style), chartText(backtest, style), sectionText(errors, style), basis);
}

const percent = (error: number) => shareText(Number(Math.abs(error).toFixed(3)));

function sentence({ mean, peak }: Backtest): string {
  if (mean.error === null || peak.error === null) return "Every observed size is 0, so there is no error to give.";
  const side = (error: number) => `${percent(error)} ${error < 0 ? "below" : "above"}`;
  const flatters = peak.error < -0.05 ? " It flatters the plan: the real size went higher." : "";
  return `The forecast's mean is ${side(mean.error)} the observed mean, and its peak ${side(peak.error)} the observed peak.${flatters}`;
}

function subjectText({ stream, broker, measure }: Backtest["subject"]): string {
  const part = broker === undefined ? "the cluster" : `broker ${broker}`;
  return `${measure === "log" ? "Log" : "Disk"} bytes of ${stream === undefined ? part : `all replicas of ${stream}`}`;
}

/** The forecast as a line, and the observations as marks over it. */
function chartText({ scenario, subject, points, curve }: Backtest, style: TextStyle): string {
  const columns = Math.min(80, widthOf(style) - LABEL_WIDTH - 3);
  const columnsMs = range(columns + 1).map((column) => Math.round((scenario.durationMs * column) / columns));
  const forecast = extremes(curve.timeMs, curve.bytes, columnsMs);
  const observed = rollup(
    points,
    (together) => max(together, (point) => point.observedBytes) ?? 0,
    (point) => Math.max(0, Math.ceil((columns * point.timeMs) / scenario.durationMs) - 1),
  );
  const step = Math.max(...forecast, ...observed.values(), ROWS) / ROWS;
  const rowOf = (bytes = Number.NaN) => Math.round(bytes / step);
  const format = (row: number) => bytesText(row * step).padStart(LABEL_WIDTH);
  const lines = asciichart.plot(forecast.map(rowOf), { min: 0, max: ROWS, height: ROWS, format }).split("\n");
  const marked = lines.map((line, index) => {
    const cells = [...line.slice(LABEL_WIDTH + 2, -1)].map((cell, column) =>
      rowOf(observed.get(column)) === ROWS - index ? OBSERVED_MARK : cell === " " ? cell : paint(cell, "cyan", style),
    );
    return (line.slice(0, LABEL_WIDTH + 2) + cells.join("")).trimEnd();
  });
  const [from, until] = [0, scenario.durationMs].map((ms) => momentText(scenario.start, ms));
  return [
    sectionText({ title: subjectText(subject), scope: `─ forecast, ${OBSERVED_MARK} observed` }, style),
    ...marked,
    " ".repeat(LABEL_WIDTH + 2) + from + ` ${until}`.padStart(columns - from.length),
  ].join("\n");
}
