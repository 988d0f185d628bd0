/** What the page shows: the report as it was sent, or a changed one that is pending or judged. */

import { html, statusMarkup } from "../markup.js";
import type { Judgement, Look } from "../what-if/answers.js";
import { element, fill } from "./dom.js";
import { drawNewCharts } from "./frames.js";
import type { Streams } from "./streams.js";

/** A value that differs from the report's. */
export interface Difference {
  owner: string;
  name: string;
  from: string;
  to: string;
}

type Regions = Judgement["regions"];

/** To be read before the charts are drawn. */
export function sentRegions(): Regions {
  const [scope, answer, causes, details] = ["scope", "answer", "causes", "details"].map((id) => element(id).innerHTML);
  return { scope, answer, causes, details };
}

export class View {
  private readonly title = document.title;

  constructor(
    private readonly sent: Regions,
    private readonly streams: Streams,
  ) {}

  showSent(): void {
    element("answer").removeAttribute("style");
    this.showJudged({ regions: this.sent, streams: this.streams.sent }, []);
  }

  /** At once, before anything is known, since the verdicts are those of other values. */
  showWaiting(differences: Difference[]): void {
    for (const status of element("answer").querySelectorAll(".verdicts .status"))
      status.outerHTML = statusMarkup("pending").source;
    this.mark("waiting", differences);
  }

  showPending({ answer, curve }: Look, differences: Difference[]): void {
    const { style, offsetHeight } = element("answer");
    style.setProperty("--answer-height", `${offsetHeight}px`);
    style.setProperty("--verdicts-height", `${document.querySelector<HTMLElement>(".verdicts")?.offsetHeight ?? 0}px`);
    element("answer").innerHTML = answer;
    this.mark("pending", differences);
    drawNewCharts();
    this.streams.drawCurve(curve);
  }

  showJudged({ regions, streams, harm }: Judgement, differences: Difference[]): void {
    for (const [id, source] of Object.entries(regions)) element(id).innerHTML = source;
    element("answer").style.removeProperty("--answer-height");
    this.mark(differences.length > 0 ? "judged" : "sent", differences, harm);
    this.streams.show(streams);
    drawNewCharts();
  }

  private mark(state: "sent" | "waiting" | "pending" | "judged", differences: Difference[], harm?: string): void {
    document.body.dataset.state = state;
    document.title = state === "sent" ? this.title : `Changed: ${this.title}`;
    for (const id of ["causes", "streams", "details"])
      element(id).ariaBusy = String(state === "waiting" || state === "pending");
    const status = element("answer").querySelector(".verdicts .status");
    const items = differences.map(
      ({ owner, name, from, to }) => html`<li>${owner}: <code>${name}</code> ${from || "unset"} → <b>${to}</b></li>`,
    );
    fill("differences", html`${items}${harm && html`<li class="refusal">Harm: ${harm}</li>`}`);
    element("changed-status").replaceChildren(status?.cloneNode(true) ?? "");
    element("changed").hidden = state === "sent";
  }
}
