/** A page does not hold its scenario's traces, so the reader has to hand them in before anything can be tried. */
import { html } from "../markup.js";
import type { Setup } from "../what-if/kit.js";
import type { Opening } from "../what-if/worker.js";
import { element, fill } from "./dom.js";
import { askOnce } from "./simulator.js";

/** Gives what a simulator starts from, once there is a good file for every trace. */
export function openingWith({ traces: paths, chosen }: Setup): Promise<Opening> {
  const kit = element("kit").textContent;
  if (paths.length === 0) return Promise.resolve({ kit, traces: {} });
  const fields = paths.map((path) => html`<label class="trace">${path.split("/").at(-1)} <input type="file"></label>`);
  const note =
    "The scenario replays real records, which are kept out of this page. To try things, choose your copy. It is not sent anywhere.";
  fill("controls", html`<p>${note}</p>${fields}`);
  const inputs = [...element("controls").querySelectorAll("input")];
  return new Promise((resolve) => {
    const read = async () => {
      const files = inputs.flatMap((input) => input.files?.[0] ?? []);
      if (files.length < paths.length) return;
      const texts = await Promise.all(files.map(textOf));
      const opening = { kit, traces: Object.fromEntries(paths.map((path, index) => [path, texts[index]])) };
      const reply = await askOnce(opening, "controls", chosen);
      element("refusal").textContent = reply && "refusal" in reply ? reply.refusal[0] : "";
      if (reply && "answer" in reply) resolve(opening);
    };
    for (const input of inputs)
      input.addEventListener("change", () =>
        read().catch(() => element("refusal").replaceChildren("That file cannot be read.")),
      );
  });
}

function textOf(file: File): Promise<string> {
  const isGzipped = file.name.endsWith(".gz");
  return new Response(isGzipped ? file.stream().pipeThrough(new DecompressionStream("gzip")) : file).text();
}
