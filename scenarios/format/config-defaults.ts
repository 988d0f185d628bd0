/** Lists the settings that act on a run, and were left at the platform's default, as assumptions. */
import { KNOBS, knobsWhere } from "../platforms/knobs.js";
import type { Platform } from "../platforms/platform.js";
import { listText } from "../values/errors.js";
import { acts, type InForce } from "./config.js";
import { stating } from "./config-checks.js";
import type { Path } from "./paths.js";
import type { Reading } from "./reading.js";

const WORTH_LISTING = [...knobsWhere(({ listed }) => listed), ...knobsWhere(({ actsIf }) => actsIf)];
const OF_STREAMS = WORTH_LISTING.filter((knob) => KNOBS[knob].names.stream.length > 0);
const OF_BROKERS = WORTH_LISTING.filter((knob) => !OF_STREAMS.includes(knob));

export function assumeStreamDefaults(
  reading: Reading,
  platform: Platform,
  periods: InForce[],
  path: Path,
  name: string,
): void {
  const defaults = OF_STREAMS.flatMap((knob) => {
    const force = periods.find(({ knobs, sources }) => !sources.has(knob) && acts(knob, knobs));
    return (force && stating(platform, force, knob)) || [];
  });
  if (defaults.length > 0) reading.assumeDefault(path, `${name} has the default ${listText(defaults, "and")}.`);
}

export function assumeBrokerDefaults(reading: Reading, platform: Platform, force: InForce, compacting: boolean): void {
  const unstated = OF_BROKERS.filter((knob) => !force.sources.has(knob));
  const defaults = unstated.flatMap(
    (knob) => ((compacting || KNOBS[knob].listed) && stating(platform, force, knob)) || [],
  );
  if (defaults.length > 0)
    reading.assumeDefault(["cluster", "config"], `The brokers have the default ${listText(defaults, "and")}.`);
}
