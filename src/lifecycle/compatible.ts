import type { BlockSchema, Nested } from "../providers/schema.js";
import { attributeOf } from "../providers/schema-values.js";
import { identical, typesCompatible } from "../values/equality.js";
import { attributeStep, type Path } from "../values/path.js";
import { couldBe } from "../values/refine.js";
import { isWhollyKnown, type SequenceValue, type Value } from "../values/value.js";
import type { Problem } from "./faults.js";
import { pairChildren } from "./pairs.js";

/**
 * Where `actual` breaks a promise of `planned`: what was known must stay, and what was unknown may become anything
 * that fits. Paths end at attributes, because the keys inside a value can be sensitive too.
 */
export function incompatibilities(block: BlockSchema, planned: Value, actual: Value): Problem[] {
  return objectProblems(block, planned, actual, []);
}

function objectProblems(block: BlockSchema, planned: Value, actual: Value, path: Path): Problem[] {
  if (planned.kind !== "object" || actual.kind !== "object") return valueProblems(planned, actual, path);
  const problems: Problem[] = [];
  for (const [name, promised] of planned.entries) {
    const given = attributeOf(actual, name);
    if (identical(promised, given)) continue;
    const inner = [...path, attributeStep(name)];
    const blocks = block.blocks.get(name);
    const attribute = block.attributes.get(name);
    const isSecret = attribute?.sensitive || promised.marks !== 0 || given.marks !== 0;
    const nested = blocks ?? (isSecret ? undefined : attribute?.nested);
    // The first SDK is loose about whether a collection of blocks is null, empty or unknown.
    if (blocks && blocks.nesting !== "single" && (isVague(promised) || isVague(given))) continue;
    const found = nested ? nestedProblems(nested, promised, given, inner) : valueProblems(promised, given, inner);
    for (const problem of found) problems.push(problem);
  }
  return problems;
}

function isVague(value: Value): boolean {
  return value.kind === "null" || value.kind === "unknown";
}

function nestedProblems({ nesting, block }: Nested, planned: Value, actual: Value, path: Path): Problem[] {
  if (nesting === "single" || nesting === "group") return objectProblems(block, planned, actual, path);
  if (planned.kind === "set" && actual.kind === "set") {
    const fits = (a: Value, b: Value): boolean => objectProblems(block, a, b, path).length === 0;
    return setsCorrespond(planned, actual, fits) ? [] : [{ path, message: "has other elements than were planned" }];
  }
  return (
    pairChildren(planned, actual)?.flatMap(([step, a, b]) => objectProblems(block, a, b, [...path, step])) ??
    valueProblems(planned, actual, path)
  );
}

function valueProblems(planned: Value, actual: Value, path: Path): Problem[] {
  return keeps(planned, actual) ? [] : [{ path, message: difference(planned, actual) }];
}

function difference(planned: Value, actual: Value): string {
  if (planned.kind === "unknown") return "is outside the type or range that was planned for it";
  if (planned.kind === "null") return "was planned as null, but now is not";
  return isVague(actual) ? `was planned with a value, but now is ${actual.kind}` : "differs from its planned value";
}

/** Whether `actual` has all that was known of `planned`. */
export function keeps(planned: Value, actual: Value): boolean {
  if (planned.kind === "unknown") {
    if (actual.kind === "unknown") return true;
    return (
      couldBe(planned.refinements, actual) && (actual.kind === "null" || typesCompatible(planned.type, actual.type))
    );
  }
  if (isWhollyKnown(planned) || planned.kind !== actual.kind) return identical(planned, actual);
  if (planned.kind === "set" && actual.kind === "set") return setsCorrespond(planned, actual, keeps);
  return pairChildren(planned, actual)?.every(([, a, b]) => keeps(a, b)) ?? false;
}

/** Elements with unknowns may turn out equal, so a set can shrink but never grow. */
function setsCorrespond(planned: SequenceValue, actual: SequenceValue, fits: (a: Value, b: Value) => boolean): boolean {
  return (
    actual.items.length <= planned.items.length &&
    eachHasPartner(planned.items, actual.items, fits) &&
    eachHasPartner(actual.items, planned.items, (b, a) => fits(a, b))
  );
}

/** Each search resumes after the last partner, which keeps it linear while both sets are in much the same order. */
function eachHasPartner(
  items: readonly Value[],
  others: readonly Value[],
  fits: (a: Value, b: Value) => boolean,
): boolean {
  let at = 0;
  return items.every((item) =>
    others.some(() => {
      const other = others[at++ % others.length];
      return other !== undefined && fits(item, other);
    }),
  );
}
