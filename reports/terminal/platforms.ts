/** What `platforms` prints. */

import { platforms } from "../../scenarios/platforms/index.js";
import type { Rule } from "../../scenarios/platforms/knobs.js";
import type { Platform } from "../../scenarios/platforms/platform.js";
import { RULE_NAMES } from "../../scenarios/platforms/settings.js";
import { type Section, tableOf } from "../wording/section.js";
import { page, sectionText, type TextStyle } from "./layout.js";

const rules = Object.keys(RULE_NAMES) as Rule[];

export function platformsText(style: TextStyle): string {
  const offered = rules.map((rule) => [
    RULE_NAMES[rule].replace(" ", "\n").replace("acknowledgement", "ack"),
    ({ offers }: Platform) => (offers[rule] ? "yes" : "no"),
  ]);
  const columns = {
    platform: ({ name }: Platform) => name,
    ...Object.fromEntries(offered),
    "the model\nrests on": ({ evidence }: Platform) => (evidence === "measured" ? "measurement" : "documentation only"),
  };
  const overview: Section = {
    title: "Who offers what",
    table: tableOf(platforms, columns, Infinity),
    footnote:
      "Only a platform that rests on measurement was checked against the real thing. Choose one with cluster.platform.",
  };
  return page(...[overview, ...platforms.map(details)].map((section) => sectionText(section, style)));
}

function details({ name, title, offers, caveat, keyedCaveat }: Platform): Section {
  const terms = rules.flatMap((rule) => (offers[rule] ? `${RULE_NAMES[rule]}: ${offers[rule]}` : []));
  return { title: name, scope: title, points: [...terms, caveat, keyedCaveat].filter((point) => point !== undefined) };
}
