/** `--check`, which makes a command a gate. */
import { type Draft, InputError, meetsEveryTarget, type Outcome, validate } from "../index.js";
import { EXIT } from "./command.js";

/** A gate with nothing to check would always pass, so it is refused before any work. */
export function requireTarget({ check }: { check?: boolean }, draft: Draft): void {
  if (!check || validate(draft).targets.length > 0) return;
  const message = "the scenario has no target to check; add one under targets, or state cluster.diskPerBroker";
  throw new InputError({ file: draft.file, field: "--check", message });
}

export function checkedStatus({ check }: { check?: boolean }, outcomes: Pick<Outcome, "verdicts">[]): number {
  return check && !outcomes.every(meetsEveryTarget) ? EXIT.notMet : EXIT.ran;
}
