import type { ChangeFields } from "../scenarios/format/schema.js";

/** What a planned change asks of an operator, other than a setting. */
export function remedyTexts(
  { placement, reassign, drain, purge, deleteRecordsBefore }: ChangeFields,
  stream: string,
): string[] {
  return [
    placement && `move the replicas of ${stream}`,
    reassign !== undefined && `move replicas as in ${reassign}`,
    drain !== undefined && `drain broker ${drain}`,
    purge !== undefined && `purge keys of ${stream}`,
    deleteRecordsBefore !== undefined && `delete old records of ${stream}`,
  ].filter((text) => typeof text === "string");
}
