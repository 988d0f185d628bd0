/** A pass's output sits beside the old files until they are unlinked. Chance decides how many passes do so at once. */
import { descending, max, sum } from "d3-array";
import { type Outlook, TOOTH_WIDTH, Tooth } from "../model/part.js";
import { apartBytes, byPartition, type Ending } from "./endings.js";

/** Passes that came together are in step, so this share of them more may come with them. */
const IN_STEP_AGAIN = 0.75;
/** So little of a pass's output beyond whole ones does not count as another pass. */
const NO_PASS = 0.2;
/** Logs are out of step once their peaks are apart by this share of their teeth. A few timed passes meet even then. */
const OUT_OF_STEP = { apartShare: 0.25, meetingShare: 0.15 };
/** By how many standard deviations the number of timed passes that meet may stray. */
const DEVIATIONS = 3;

/**
 * Allows for the few largest passes, for one more than the run had, and for more where passes are in step, as far as
 * the cleaners could write them in that time. The peak that was found has one pass already, if any was made.
 */
export function overlapBytes(endings: Ending[], seenBytes: number, worstLogBytes: number): number {
  const outputs = byPartition(endings, Tooth.outputBytes).sort(descending);
  if (outputs.length === 0) return 0;
  const hadBytes = Math.max(0, seenBytes, max(byPartition(endings, Tooth.madeOutputBytes)) ?? 0);
  const few = Math.max(Math.ceil(Math.cbrt(outputs.length)), 1 + Math.ceil(hadBytes / outputs[0] - NO_PASS));
  const likely = Math.max(
    sum(outputs.slice(0, few)),
    timedBytes(endings, outputs[0], worstLogBytes),
    hadBytes + Math.max(outputs[0], IN_STEP_AGAIN * hadBytes),
  );
  const possible = mostOutputBytes(endings, ({ teeth }) =>
    sum(teeth, (bytes, at) => (at % TOOTH_WIDTH === Tooth.outputBytes ? bytes : 0)),
  );
  return Math.max(0, Math.min(likely, possible) - hadBytes) + (max(byPartition(endings, Tooth.racedOutputBytes)) ?? 0);
}

/** The largest pass, with those that the clock brings on the same turn. Each comes or not by its own chance. */
function timedBytes(endings: Ending[], largestBytes: number, worstLogBytes: number): number {
  const apartShare = apartBytes(endings, worstLogBytes) / sum(byPartition(endings, Tooth.fallBytes));
  const inStep = Math.max(OUT_OF_STEP.meetingShare, 1 - apartShare / OUT_OF_STEP.apartShare) || 0;
  const meanBytes = inStep * sum(byPartition(endings, Tooth.timedOutputBytes));
  return largestBytes + meanBytes + DEVIATIONS * Math.sqrt(meanBytes * largestBytes);
}

/** The output of passes that can be pending at once: all of it, as far as each cleaner can write it in the time. */
export function mostOutputBytes(endings: Ending[], outputOf = (outlook: Outlook) => outlook.mostOutputBytes): number {
  const cleaners = new Map<number, { writable: number; output: number }>();
  for (const { outlook, weight, broker } of endings) {
    if (outlook.mostPendingBytes === 0) continue;
    const { writable = 0, output = 0 } = cleaners.get(broker) ?? {};
    cleaners.set(broker, {
      writable: Math.max(writable, weight * outlook.mostPendingBytes),
      output: output + weight * outputOf(outlook),
    });
  }
  return sum(cleaners.values(), ({ writable, output }) => Math.min(writable, output));
}
