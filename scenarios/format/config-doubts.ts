/** Settings that act on a stream, though nothing confirms that the platform has them so. Its targets are then in doubt. */
import { type Knob, SAME_AS_TOTAL } from "../platforms/knobs.js";
import { acts, compacts, isPastAdvised } from "./config.js";
import { LOCAL_BOUNDS, stating } from "./config-checks.js";
import type { Path } from "./paths.js";
import type { Reading } from "./reading.js";
import { type Period, periodsDuring, type StreamContext } from "./timeline.js";

export function doubtUnconfirmed(
  reading: Reading,
  { platform, periods, hasSeveralDirs }: StreamContext,
  path: Path,
  name: string,
): void {
  const doubted = new Set<Knob>();
  const doubt = (period: Period, knob: Knob, why: string) => {
    if (doubted.has(knob)) return;
    doubted.add(knob);
    reading.assume(path, `${name} counts on ${stating(platform, period, knob)}, but ${why}.`, { unbounded: true });
  };
  const today = periods.findLast(({ fromMs }) => fromMs < 0) ?? periods[0];
  const stated = new Set([...today.sources.values()].map(({ setting }) => setting.name));
  const stream = path.find((step) => typeof step === "number");
  if (platform.closedCleaner && periods.some(({ knobs }) => compacts(knobs)))
    reading.assume(
      [...path, "max.compaction.lag.ms"],
      `${platform.title} is taken to compact ${name} as soon as Kafka would.`,
      {
        unbounded: true,
        guess: {
          fields: ["config.passes"],
          stream,
          settledBy: `a max.compaction.lag.ms or a retention.ms for ${name} that is within the limit`,
        },
        onlyFor: ["erase"],
      },
    );
  for (const setting of platform.guessedDefaults?.filter((setting) => !stated.has(setting)) ?? [])
    reading.assume(
      [...path, setting],
      `${platform.title} does not publish its ${setting}, so ${name} has Kafka's default.`,
      { unbounded: true, guess: { fields: [`config.${setting}`], stream } },
    );
  for (const period of periodsDuring(periods, 0, Number.POSITIVE_INFINITY)) {
    const { knobs, sources } = period;
    for (const [knob, { setting }] of sources) {
      if (!setting.advised || !isPastAdvised(setting, knobs[knob]) || !acts(knob, knobs)) continue;
      if (!setting.advised.shownByUse || !isPastAdvised(setting, today.knobs[knob]))
        doubt(period, knob, setting.advised.why);
    }
    for (const [knob, { setting }] of platform.brokerChangesDoubt ? sources : []) {
      if (
        setting.level === "broker" &&
        knobs[knob] !== today.knobs[knob] &&
        today.sources.get(knob)?.setting.level !== "stream"
      )
        doubt(period, knob, String(platform.brokerChangesDoubt));
    }
    if (knobs.tiered && !today.knobs.tiered && platform.tiersOneDirOnly && hasSeveralDirs)
      doubt(period, "tiered", "before 3.8, a broker with several log directories does not start with tiered storage");
    for (const [knob, why] of Object.entries(platform.unconfirmedDefaults ?? {}) as [Knob, string][]) {
      if (!sources.has(knob) && acts(knob, knobs)) doubt(period, knob, why);
    }
    const staysLocal = platform.strictTiering && !knobs.tiered && knobs.deletesRemote;
    if (staysLocal && LOCAL_BOUNDS.some((knob) => knobs[knob] !== SAME_AS_TOTAL)) {
      doubt(
        period,
        "tiered",
        `MSK may go on applying local.retention.ms and local.retention.bytes; set them to ${SAME_AS_TOTAL} in the same change`,
      );
    }
  }
}
