/** The terms that a report uses, each in a sentence, with the settings as the platform names them. */
import { type Lever, type Scenario, settingsOver } from "../../sim/model/scenario.js";

export interface Term {
  term: string;
  meaning: string;
}

/** Only those that a report on this scenario has a use for, from the log up to the verdict. */
export function glossaryOf(scenario: Scenario): Term[] {
  const { cluster, streams, targets, assumptions } = scenario;
  const settings = settingsOver(scenario).flat();
  const named = (...levers: Lever[]) => {
    const names = levers.flatMap((lever) => cluster.settingNames?.[lever] ?? []);
    return names.length > 0 ? ` (${names.join(", ")})` : "";
  };
  // A platform that publishes no layout has no segments, indexes or files to speak of.
  const hasFiles = cluster.formatOverhead;
  const compacts = settings.some(({ keyed }) => keyed);
  const writers = streams.flatMap((stream) => stream.writers);
  const hasKeys = writers.some((writer) => writer.kind === "trace" || writer.keys.pattern !== "none");
  const meanings = {
    stream: cluster.platform !== "kinesis" && "A topic: a log of records, split into partitions.",
    replica: "One copy of a partition; a size over all replicas counts every copy.",
    segment:
      hasFiles && `One of a partition's files, which is closed by size or by time${named("segmentSize", "rollTime")}.`,
    "active segment": hasFiles && compacts && "The segment that is being written, which compaction does not read.",
    retention: `How long or how much a partition keeps${named("ageBound", "byteCeiling")}, after which its oldest records go, whatever their keys.`,
    compaction: compacts && "Removing the old values of each key and keeping its latest, in passes of the cleaner.",
    "dirty ratio":
      settings.some(({ keyed }) => keyed?.schedule.kind === "dirty-ratio") &&
      `The share of a partition that must be new since its last pass before it is compacted again${named("dirtyRatio")}.`,
    live: "A record that is the latest value of its key, or that has no key.",
    superseded: hasKeys && "A record whose key has been written again or deleted since.",
    tombstone:
      hasKeys &&
      `A record that deletes its key${compacts ? `, and that compaction removes only after a time${named("tombstoneAge")}` : ""}.`,
    "lost key": hasKeys && "A key that was never deleted, but whose latest value has been removed.",
    floor: compacts && "The least that compaction could leave: the latest value of every key.",
    overhead: hasFiles && "The batch headers and transaction markers that are stored with the records.",
    pending:
      hasFiles &&
      `Files on the disk that are not in the log: removed but not yet deleted${named("unlinkDelay")}${compacts ? ", or being written by compaction" : ""}.`,
    "tiered storage":
      settings.some(({ tiering }) => tiering) &&
      `Closed segments are uploaded to a remote store, and the disk keeps only the newest${named("localAgeBound", "localByteCeiling")}.`,
    "replay window": "How far back a reader can go and still find every record that was written.",
    backlog: streams.some(({ readers }) => readers.length > 0) && "What a reader has not read yet.",
    target: targets.length > 0 && "Something that must hold, such as a size, from its deadline on.",
    verdict:
      targets.length > 0 &&
      "A target is met if it holds with room for the forecast's error, uncertain if it may not, late if it holds only after its deadline, and missed if not even then; or it holds at first, and then fails.",
    run: "The time that is simulated in full and charted; a verdict may look further ahead.",
    harm: "What new settings take that today's would have kept: history, live keys, or records that a reader still needs.",
    "worst case":
      assumptions.some(({ kind }) => kind === "range") &&
      "Every input that is given as a range is taken at the end that is worse for the targets.",
  };
  return Object.entries(meanings).flatMap(([term, meaning]) => (meaning ? { term, meaning } : []));
}
