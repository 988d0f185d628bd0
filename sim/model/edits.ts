/** A scenario with one kind of setting altered wherever it occurs: at the start, and in every change. */
import type { Change, CleanerSettings, LogSettings, Scenario, Speed } from "./scenario.js";

export function withChanges(scenario: Scenario, alter: (change: Change) => Change): Scenario {
  return { ...scenario, changes: scenario.changes.map(alter), laterChanges: scenario.laterChanges.map(alter) };
}

/** A stream whose settings come back as they were stays the same object. */
export function withSettings(
  scenario: Scenario,
  alter: (settings: LogSettings, stream: number) => LogSettings,
): Scenario {
  const altered = <Set extends { settings: LogSettings }>(set: Set, stream: number): Set => {
    const settings = alter(set.settings, stream);
    return settings === set.settings ? set : { ...set, settings };
  };
  return withChanges({ ...scenario, streams: scenario.streams.map(altered) }, (change) =>
    change.kind === "settings" ? altered(change, change.stream) : change,
  );
}

export function withCleaner(scenario: Scenario, alter: (cleaner: CleanerSettings) => CleanerSettings): Scenario {
  const cluster = { ...scenario.cluster, cleaner: alter(scenario.cluster.cleaner) };
  return withChanges({ ...scenario, cluster }, (change) =>
    change.kind === "cleaner-settings" ? { ...change, cleaner: alter(change.cleaner) } : change,
  );
}

export function withThrottles(scenario: Scenario, alter: (throttle: Speed) => Speed): Scenario {
  return withChanges(scenario, (change) =>
    change.kind === "placement" && change.throttle ? { ...change, throttle: alter(change.throttle) } : change,
  );
}
