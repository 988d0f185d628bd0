/** What can be counted on, up to the horizon, of the readers that a log's segments wait for. */
import { max } from "d3-array";
import type { Log } from "../../log/log.js";
import { holdersOf } from "../../rules/acknowledgement.js";
import { meanRatePerMs, ongoingRatePerMs, peakRatePerMs } from "../../writers/rate.js";

/** They let go of each segment as soon as it is written, even in a burst. */
export function arePrompt(log: Log, horizonMs: number): boolean {
  const holders = holdersOf(log);
  return holders.length > 0 && holders.every(({ reader }) => !reader.lag) && keepUp(log, horizonMs, peakRatePerMs);
}

/** They neither fall behind for good, nor are still making up for more than `usualLagMs`. */
export function areSteady(log: Log, horizonMs: number, usualLagMs: number): boolean {
  const { stream, clock } = log;
  const gains = (perSecond: number) =>
    Number.isFinite(perSecond) && perSecond > 1000 * ongoingRatePerMs(stream.spec.writers, clock.now);
  return (
    keepUp(log, horizonMs, meanRatePerMs) &&
    !holdersOf(log).some((one) => gains(one.reader.recordsPerSecond) && one.readUpToMs < clock.now - usualLagMs)
  );
}

function keepUp(log: Log, horizonMs: number, rateOf: typeof meanRatePerMs): boolean {
  const { stream, clock, settings, openTransaction } = log;
  const holders = holdersOf(log);
  if (holders.length === 0) return true;
  if (settings.purged && Number.isFinite(openTransaction)) return false;
  const perMs = max([clock.now, horizonMs], (ms) => ongoingRatePerMs(stream.spec.writers, ms, rateOf)) ?? 0;
  return holders.every(({ reader, away }) => reader.recordsPerSecond >= 1000 * perMs && !away);
}
