/** The curves of the report as it was sent, to lie under those of a changed page. */
import type { RunResult } from "../../../sim/model/result.js";
import { isSizeVerdict, worstFirst } from "../../figures.js";
import { peaksAt } from "../../thinning.js";
import { measureText } from "../../wording/verdicts.js";
import { emptyChart } from "../charts.js";
import type { Figure } from "../markup.js";
import { AS_SENT, type Ghost } from "../page/chart.js";
import { replayFigure } from "../run-figures.js";

const MOST_TARGETS = 6;

/** `of` is what it measures, which for one target may be another broker once the page is changed. */
type Sent = Omit<Ghost, "label"> & { of: string };

export interface Ghosts {
  /** With no target it is the cluster. */
  sizes: (Sent & { target?: string })[];
  replay: Sent;
}

export function ghostsOf(run: RunResult): Ghosts {
  const { timeMs } = emptyChart(run);
  const sizes = [undefined, ...worstFirst(run.verdicts).filter(isSizeVerdict).slice(0, MOST_TARGETS)].map(
    (verdict) => ({
      target: verdict?.target.name,
      of: measureText(run.scenario, verdict),
      timeMs,
      values: peaksAt(run, verdict, timeMs),
    }),
  );
  const { scope, chart } = replayFigure(run);
  return { sizes, replay: { of: scope, timeMs: chart.timeMs, values: chart.layers[0].values } };
}

export function withGhost(figure: Figure, sent: Sent | undefined): Figure {
  const { chart, title, scope } = figure;
  if (!chart || !sent) return figure;
  const { of, timeMs, values } = sent;
  const label = title.endsWith(of) || scope === of ? AS_SENT : `${AS_SENT}: ${of}`;
  return { ...figure, chart: { ...chart, ghost: { label, timeMs, values } } };
}
