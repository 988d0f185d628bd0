/** A page does not hold its scenario's traces, so the reader has to hand them in before anything can be tried. */
import { html } from "../markup.js";
import { element, fill } from "./dom.js";

/** Gives the text of each, by its path, once all have been chosen. */
export function askForTraces(paths: string[]): Promise<Record<string, string>> {
  if (paths.length === 0) return Promise.resolve({});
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
      resolve(Object.fromEntries(paths.map((path, index) => [path, texts[index]])));
    };
    for (const input of inputs) input.addEventListener("change", read);
  });
}

function textOf(file: File): Promise<string> {
  const isGzipped = file.name.endsWith(".gz");
  return new Response(isGzipped ? file.stream().pipeThrough(new DecompressionStream("gzip")) : file).text();
}
