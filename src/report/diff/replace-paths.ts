import type { Path, PathStep } from "../../values/path.js";

/** What is left, at some place in a value, of the paths that force a replacement. */
export type ReplacePaths = readonly Path[];

export function endsHere(paths: ReplacePaths): boolean {
  return paths.some((path) => path.length === 0);
}

export function pathsBelow(paths: ReplacePaths, key: string | number): ReplacePaths {
  if (paths.length === 0) return paths;
  return paths.filter(([step]) => step && keyOf(step) === key).map((path) => path.slice(1));
}

function keyOf(step: PathStep): unknown {
  if (step.kind === "attribute") return step.name;
  return step.key.kind === "string" || step.key.kind === "number" ? step.key.value : undefined;
}
