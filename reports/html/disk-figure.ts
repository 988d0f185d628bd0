/** Every disk, with when it fills, under a chart of the fullest. */
import { mean, sort } from "d3-array";
import type { RunResult } from "../../sim/model/result.js";
import { bytesText, durationText } from "../../sim/model/words.js";
import { disksOf, highest, isSizeVerdict } from "../figures.js";
import { extremes } from "../thinning.js";
import { tableOf } from "../wording/section.js";
import { momentText, whenText } from "../wording/time.js";
import { placeName } from "../wording/verdicts.js";
import { emptyChart, limitLines, lineLayer } from "./charts.js";
import type { Figure } from "./markup.js";

const DISKS_CHARTED = 5;

/** The first to fill come first, then those nearest to their sizes, or the largest where they have none. */
export function diskFigures(run: RunResult): Figure[] {
  const { start, durationMs } = run.scenario;
  const all = disksOf(run);
  const isSized = all.some(({ sizeBytes }) => sizeBytes);
  if (all.length < 2 && !isSized) return [];
  // Disks that have sizes add a last target, which is that none fills.
  const verdict = isSized ? run.verdicts.filter(isSizeVerdict).at(-1) : undefined;
  const fillsAt = new Map(verdict?.size.over.map((place) => [placeName(place), place.atMs]));
  const disks = sort(
    all.map((disk) => ({
      ...disk,
      fillsAtMs: fillsAt.get(placeName(disk)) ?? Number.POSITIVE_INFINITY,
      peakBytes: highest(disk.peakDiskBytes),
      busy: mean(disk.cleanerBusy.subarray(1)) ?? 0,
    })),
    ({ fillsAtMs }) => fillsAtMs,
    ({ peakBytes, sizeBytes = Infinity }) => -peakBytes / sizeBytes,
    ({ peakBytes }) => -peakBytes,
  );
  // Once one disk fills, the others are not followed to the horizon.
  const safeMs = verdict?.status === "met" ? verdict.target.untilMs : durationMs;
  const notYet = start ? `not by ${momentText(start, safeMs)}` : `not within ${durationText(safeMs)}`;
  const perhaps = verdict?.status === "uncertain" ? "perhaps " : "";
  const table = tableOf(
    disks,
    {
      disk: placeName,
      fills: isSized && (({ fillsAtMs }) => (fillsAtMs < Infinity ? perhaps + whenText(start, fillsAtMs) : notYet)),
      size: isSized && (({ sizeBytes = 0 }) => bytesText(sizeBytes)),
      "at the start": ({ diskBytes }) => bytesText(diskBytes[0]),
      "at the end": ({ diskBytes }) => bytesText(diskBytes[diskBytes.length - 1]),
      peak: ({ peakBytes }) => bytesText(peakBytes),
      "of its size": isSized && (({ peakBytes, sizeBytes = 1 }) => ({ share: peakBytes / sizeBytes })),
      "cleaner busy": disks.some(({ busy }) => busy > 0) && (({ busy }) => ({ share: busy })),
    },
    isSized ? 2 : 1,
  );
  const shown = disks.slice(0, disks.length > DISKS_CHARTED + 1 ? DISKS_CHARTED : undefined);
  const chart = emptyChart(run);
  const levels = limitLines(
    "disk",
    shown.flatMap(({ sizeBytes }) => sizeBytes ?? []),
  );
  const layers = shown.map((disk, index) => {
    const size = levels.length > 1 && disk.sizeBytes ? ` (${bytesText(disk.sizeBytes)})` : "";
    return lineLayer(placeName(disk) + size, index, extremes(run.series.timeMs, disk.peakDiskBytes, chart.timeMs));
  });
  return [
    {
      title: "Disks",
      scope: `figures are for the ${durationText(durationMs)} of the run${shown.length < disks.length ? `; the chart has the first ${shown.length} of ${disks.length}` : ""}`,
      chart: { ...chart, layers, levels },
      table,
      footnote: perhaps ? `That the disks hold is in doubt: see the verdict on ${verdict?.target.name}.` : undefined,
    },
  ];
}
