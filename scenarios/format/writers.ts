import { max, sum } from "d3-array";
import type { SyntheticWriter, Writer } from "../../sim/model/writer.js";
import { storedBytesPerRecord, tombstoneShare } from "../../sim/writers/record-bytes.js";
import { assumeGuesses } from "./guesses.js";
import type { Path } from "./paths.js";
import type { Reading } from "./reading.js";
import { checkWriter } from "./refusals.js";
import { type StreamFields, type WriterFields, writerSchema } from "./stream-schema.js";
import { readSynthetic, writerDefaultsText } from "./synthetic.js";
import type { StreamContext } from "./timeline.js";
import { meanTraceBytes, TracePlacer } from "./trace.js";

export function readWriters(
  reading: Reading,
  stream: StreamFields,
  streamPath: Path,
  context: StreamContext,
): Writer[] {
  const placer = new TracePlacer(reading, context.periods);
  return stream.writers.flatMap((fields, index): Writer[] => {
    const path = [...streamPath, "writers", index];
    const name = fields.name ?? `writer-${index + 1}`;
    const subject =
      stream.writers.length === 1
        ? `The writer of ${stream.name}`
        : `The writer ${fields.name ?? index + 1} of ${stream.name}`;
    assumeGuesses(reading, fields.assumed, writerSchema.shape, path, subject);
    if (fields.trace !== undefined) {
      checkTraceStandsAlone(reading, stream, fields, path);
      const trace = placer.read(fields.trace, [...path, "trace"]);
      if (trace?.timeMs.length === 0)
        reading.assume([...path, "trace"], `${subject} has a trace with no rows.`, { unbounded: true });
      return trace ? [{ kind: "trace", name, trace }] : [];
    }
    const writer = { name, ...readSynthetic(reading, fields, path, context) };
    checkWriter(reading, writer, path, context, fields.keys !== undefined);
    const defaults = writerDefaultsText(fields, writer, context);
    if (defaults) reading.assumeDefault(path, `${subject} has ${defaults}.`);
    return [writer];
  });
}

function checkTraceStandsAlone(reading: Reading, stream: StreamFields, fields: WriterFields, path: Path): void {
  for (const field of Object.keys(fields).filter((given) => !["name", "trace", "assumed"].includes(given))) {
    reading.refuse([...path, field], `a trace already says what is written; move ${field} to a writer of its own`);
  }
  const statesKeys = stream.writers.some(({ keys }) => typeof keys === "object" && keys.existing !== undefined);
  if (stream.currentSize !== undefined || statesKeys) {
    const advice = "put the existing data in the trace, at times before zero";
    reading.refuse([...path, "trace"], `a trace cannot be joined to currentSize or keys.existing; ${advice}`);
  }
}

export function peakRate({ rate }: SyntheticWriter): number {
  return max(rate, (step) => step.recordsPerSecond) ?? 0;
}

export function bytesPerRecord(writer: Writer, formatOverhead: boolean): number {
  if (writer.kind === "trace") return meanTraceBytes(writer.trace, formatOverhead);
  return storedBytesPerRecord(writer, tombstoneShare(writer), formatOverhead);
}

/** What turns a reader's bytes into records. Busier writers weigh more. */
export function meanBytesPerRecord(writers: Writer[], formatOverhead: boolean): number {
  const weight = (writer: Writer) => (writer.kind === "trace" ? 1 : peakRate(writer) + Number.EPSILON);
  return sum(writers, (writer) => weight(writer) * bytesPerRecord(writer, formatOverhead)) / sum(writers, weight) || 1;
}
