/** What the simulator in a page answers, for the values that its reader has tried. */
import type { ReadFile } from "../../../scenarios/format/files.js";
import type { Memory } from "../../../scenarios/format/reading.js";
import { TypedScenario } from "../../../scenarios/format/resolve.js";
import { shellQuote } from "../../../scenarios/platforms/shell.js";
import { type Scenario, sampleTimes } from "../../../sim/model/scenario.js";
import { forgetParts } from "../../../sim/simulation.js";
import { blocksOf } from "../../../studies/allowances.js";
import { harmsText } from "../../../studies/harm-words.js";
import { bareHost } from "../../../studies/host.js";
import { type Plan, planOf } from "../../../studies/planned.js";
import type { Harm } from "../../../studies/results.js";
import { run } from "../../../studies/run.js";
import { changedDraft, commandOf, type Tried, triedStreams } from "../../../studies/what-if/changed.js";
import { type Chosen, type ControlGroup, controlsOf } from "../../../studies/what-if/controls.js";
import { aloneOver, estimate, spanOf } from "../../../studies/what-if/first-look.js";
import { draftText } from "../../../studies/written.js";
import { chartedVerdict } from "../../figures.js";
import { whenText } from "../../wording/time.js";
import { deadlineMoments, limitLines, lineLayer } from "../charts.js";
import { commandMarkup, type Figure, html, type Part, sectionMarkup } from "../markup.js";
import { HEIGHTS } from "../page/chart.js";
import type { StreamTable } from "../page/stream-data.js";
import { ghostedSize, type Regions, regionsOf } from "../regions.js";
import { curveOf, curveTimes, streamTableOf } from "../stream-table.js";
import { pendingBox } from "../verdict-box.js";
import { withGhost } from "./ghosts.js";
import type { Kit } from "./kit.js";

export interface Look {
  /** The HTML of the region. */
  answer: string;
  /** Of the chosen stream. */
  curve: { timeMs: number[]; values: number[] };
  controls: ControlGroup[];
}

export interface Judgement {
  regions: Record<keyof Regions, string>;
  streams: StreamTable;
  /** In a line, to stand beside the status wherever the page is scrolled to. */
  harm?: string;
}

const WARM_UP = { rounds: 3, mostMs: 400 };
const PENDING_HARM = { title: "Harm", points: ["Pending."] };

export class Answers {
  private readonly memory: Memory = new WeakMap();
  private readonly readFile: ReadFile;
  private readonly sent: Plan;

  /** `traces` has the text of each, by its path. */
  constructor(
    private readonly kit: Kit,
    traces: Record<string, string>,
  ) {
    const texts = { ...kit.source.files, ...traces };
    const parsed = new Map<string, unknown>();
    this.readFile = (name, format) => {
      if (!parsed.has(name)) parsed.set(name, format.parse(texts[name], name));
      return parsed.get(name) as ReturnType<typeof format.parse>;
    };
    this.sent = this.planOf({ data: kit.source.data });
  }

  controls(chosen: Chosen): ControlGroup[] {
    return controlsOf(this.sent, this.sent, chosen);
  }

  look({ tried, chosen }: { tried: Tried[]; chosen: Chosen }): Look {
    const changed = this.planOf(changedDraft(this.sent, tried));
    const { scenario } = changed;
    const { ghosts, stored } = this.kit;
    const span = stored ? undefined : spanOf(scenario);
    const figure = span ? ghostedSize(span, chartedVerdict(span), ghosts) : this.estimateFigure(scenario, tried);
    const [own, stream] = span ? [span, chosen.stream] : [aloneOver(this.sent.scenario, scenario, chosen.stream), 0];
    const timeMs = curveTimes(own, 1);
    const sections = [...(figure ? [figure] : []), PENDING_HARM].map(sectionMarkup);
    return {
      answer: html`${pendingBox(scenario, span)}${sections}${this.commands(changed, tried)}`.source,
      curve: { timeMs, values: curveOf(own, stream, timeMs) },
      controls: controlsOf(this.sent, changed, chosen),
    };
  }

  /** Has the browser compile the simulator for speed, and says whether the scenario is a quick one. */
  warmUp(chosen: Chosen): boolean {
    const endMs = performance.now() + WARM_UP.mostMs;
    let rounds = 0;
    for (; !this.kit.stored && rounds < WARM_UP.rounds && performance.now() < endMs; rounds++) {
      forgetParts();
      this.look({ tried: [], chosen });
    }
    return rounds > 1;
  }

  /** What `run` gives for the file that `scenario` writes. */
  async judge(tried: Tried[]): Promise<Judgement> {
    const { ghosts, file } = this.kit;
    const draft = changedDraft(this.sent, tried);
    const result = await run(draft, {}, { ...bareHost, readFile: this.readFile });
    const commands = this.commands(this.planOf(draft), tried, result.harm);
    const regions = Object.entries(regionsOf(result, { ghosts, planFile: file, commands }));
    return {
      regions: Object.fromEntries(regions.map(([id, { source }]) => [id, source])) as Judgement["regions"],
      streams: streamTableOf(result),
      harm: harmsText(result.harm ?? [], result.scenario),
    };
  }

  scenario(tried: Tried[]): string {
    const heading = `From a streamfit report${tried.length > 0 ? ", with the values that were tried in it" : ""}.`;
    return draftText(this.planOf(changedDraft(this.sent, tried)).typed.draft, heading);
  }

  private planOf(draft: TypedScenario["draft"]): Plan {
    const { readFile, memory } = this;
    const typed = new TypedScenario(draft, { readFile, memory });
    // `run` checks the alternatives too, and counts the brokers that they need.
    return { ...planOf(typed), ...(typed.fields.alternatives && typed.resolved()) };
  }

  private commands(changed: Plan, tried: Tried[], harm: Harm[] = []): Part {
    const command = commandOf(changed, tried);
    const losses = blocksOf(harm, {}).map(({ text }) => html`<p class="refusal">This ${text}.</p>`);
    const applying =
      command &&
      html`<p class="small">To be run ${whenText(changed.scenario.start, command.atMs)}. ${!command.isAll && "The verdict counts on the other planned changes too."}</p>
${losses}${commandMarkup(command.text)}`;
    return html`<section id="commands"><h2>Commands</h2>${applying}
<p class="small footnote">For these figures in a terminal, download the scenario, and run:</p>
${commandMarkup(`streamfit run ${shellQuote(this.kit.file)}`, "Copy")}</section>`;
  }

  private estimateFigure(changed: Scenario, tried: Tried[]): Figure | undefined {
    const { stored, ghosts } = this.kit;
    if (!stored) return undefined;
    const sent = this.sent.scenario;
    const target = changed.targets.find(({ name }) => name === stored.target);
    const { broker, dir } = stored.where ?? {};
    const disk = changed.cluster.brokers.find(({ id }) => id === broker)?.disks.find((one) => one.dir === dir);
    const limits =
      target?.kind === "size"
        ? [target.shareOfDisk ? target.shareOfDisk * (disk?.sizeBytes ?? 0) : target.limitBytes]
        : [];
    const figure: Figure = {
      title: `Size of ${stored.measure}`,
      chart: {
        start: sent.start,
        unit: "bytes",
        timeMs: Array.from(sampleTimes(sent)),
        layers: [lineLayer("a first estimate", 0, estimate(stored.sums, sent, changed, triedStreams(tried)))],
        levels: limitLines("limit", limits),
        moments: deadlineMoments(sent.start, target?.byMs),
        height: HEIGHTS.main,
      },
    };
    return withGhost(
      figure,
      ghosts.sizes.find((ghost) => ghost.target === stored.target),
    );
  }
}
