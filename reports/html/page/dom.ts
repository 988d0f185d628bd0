import type { Markup } from "../markup.js";

export function element<Kind extends HTMLElement>(id: string): Kind {
  return document.getElementById(id) as Kind;
}

export const dataIn = <Data>(id: string): Data => JSON.parse(element(id).textContent);

export function fill(id: string, { source }: Markup): void {
  element(id).innerHTML = source;
}

/** Hears of an event on anything in the page that matches, whenever that was put there. */
export function on<Name extends keyof DocumentEventMap, Target extends HTMLElement = HTMLElement>(
  name: Name,
  selector: string,
  hear: (target: Target, event: DocumentEventMap[Name]) => void,
): void {
  document.addEventListener(name, (event) => {
    const target = event.target instanceof Element && event.target.closest<Target>(selector);
    if (target) hear(target, event);
  });
}
