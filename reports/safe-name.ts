/** A scenario's name as one harmless part of a path. */
export function safeName(scenarioName: string): string {
  const safe = scenarioName.replace(/[^\p{L}\p{N}._-]+/gu, "-");
  return (
    [...safe]
      .slice(0, 60)
      .join("")
      .replace(/^[.-]+|[.-]+$/g, "") || "scenario"
  );
}
