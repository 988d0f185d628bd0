import type { Outcome, Verdict } from "../../sim/model/result.js";
import { durationText } from "../../sim/model/words.js";
import { type Allowances, blocksOf } from "../allowances.js";
import { FAR_MS } from "../harm.js";
import type { Gate, RunStudy } from "../results.js";
import type { Applied } from "./apply.js";

export { applyFiles } from "./apply.js";

/** `unchanged` runs the scenario without the change, and is called only if that can decide. */
export async function gateOf(
  { applied, unjudged, notes }: Applied,
  run: RunStudy,
  allowances: Allowances,
  unchanged: () => Promise<Outcome>,
): Promise<Gate> {
  const harms = blocksOf(run.harm ?? [], allowances).map(
    ({ text, option }) => `It ${text}.${option ? ` ${option} accepts that.` : ""}`,
  );
  const gate = { applied, blocks: [...unjudged, ...harms], notes: [...notes] };
  // A cluster that grows is over some day, and that alone must not stop every change until then.
  const isFar = ({ firstBreachMs }: Verdict) => firstBreachMs !== null && firstBreachMs > FAR_MS;
  const before = applied.length > 0 && run.verdicts.some(isFar) ? await unchanged() : run;
  for (const [index, verdict] of run.verdicts.entries()) {
    const { status, firstBreachMs, target } = verdict;
    if (status === "met") {
      if ((run.uncertainty?.targets[index].metShare ?? 1) < 1)
        gate.blocks.push(`${target.name} is not met in every run.`);
    } else if (firstBreachMs === null || !isFar(verdict)) gate.blocks.push(`${target.name} is not met.`);
    else {
      const was = before.verdicts[index];
      const wasMs = was.firstBreachMs ?? was.later?.atMs ?? Number.POSITIVE_INFINITY;
      const breach = `${target.name} is breached in ${durationText(firstBreachMs)}`;
      const without = Number.isFinite(wasMs) ? `only in ${durationText(wasMs)}` : "not at all";
      if (firstBreachMs >= wasMs) gate.notes.push(`${breach}, but no earlier than without the change.`);
      else gate.blocks.push(`${breach}, and without the change ${without}.`);
    }
  }
  return gate;
}
