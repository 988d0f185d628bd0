/** What a tiered log's stated size leaves out: all that is older, and only in the remote store. */
import { YEAR_MS } from "../engine/time.js";
import { localBounds } from "../model/scenario.js";
import { arrivalMs, keptMs, lingeringMs, NEARLY, type Opening, type RemotePart, type Site } from "./opening.js";

/** How far back it is taken to reach if nothing bounds it, and at worst. */
export const REMOTE_MS = { guessed: YEAR_MS, worst: 10 * YEAR_MS };

/** A local part that has reached its bound is the newest of a longer log, as is one whose writers started earlier. */
export function remotePart(site: Site, local: Opening): RemotePart | undefined {
  const { past, settings, openMs, worstPast } = site;
  const { boundMs, ceiling } = localBounds(settings);
  const statedMs = site.statedMs > 0 ? site.statedMs : Number.POSITIVE_INFINITY;
  const isFull = local.bytes >= NEARLY * Math.min(ceiling, past.bytesWithin(keptMs(site, boundMs)));
  if (!isFull && !Number.isFinite(statedMs) && !worstPast) return undefined;
  const localBytes = past.bytesWithin(openMs - arrivalMs(local, local.fromMs));
  const boundedMs = Math.min(keptMs(site), past.ageOf(localBytes + settings.byteCeiling - local.bytes));
  // At worst a segment that reaches into the bound holds older writes too.
  const lingers = worstPast && past.bytesWithin(boundedMs) > 0;
  const knownMs = Math.min(lingers ? lingeringMs(site, boundedMs) : boundedMs, statedMs);
  const isGuessed = !Number.isFinite(knownMs);
  const ageMs = isGuessed ? REMOTE_MS[worstPast ? "worst" : "guessed"] : knownMs;
  const bytes = Math.round(past.bytesWithin(ageMs) - localBytes);
  if (!(bytes > 0)) return undefined;
  return { bytes, fromMs: openMs - ageMs, isGuessed, arrivalMs: (later) => openMs - past.ageOf(localBytes + later) };
}
