/** How writers' clocks bear on the timestamps that the rules go by. */
import type { LogSettings } from "../model/scenario.js";
import type { Writer } from "../model/writer.js";

/** How far ahead of their arrival a synthetic writer's records are stamped. */
export function skewMsOf(writer: Writer, { arrivalTimestamps }: LogSettings): number {
  return writer.kind === "synthetic" && !arrivalTimestamps ? writer.clockSkewMs : 0;
}

/** The least time after its arrival that a rule which goes by timestamps leaves a record. */
export function sparedMs(ruleMs: number, writers: Writer[], settings: LogSettings): number {
  return ruleMs + writers.reduce((least, writer) => Math.min(least, skewMsOf(writer, settings)), 0);
}

/** How much later than by their arrival the rules may take records to be due. */
export function leadMs(writers: Writer[], settings: LogSettings): number {
  return writers.reduce((most, writer) => Math.max(most, skewMsOf(writer, settings)), 0);
}
