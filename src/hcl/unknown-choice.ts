import { typesEqual } from "../values/equality.js";
import { compareNumbers } from "../values/number.js";
import { lengthRange, lengthRefinements, refinedUnknown } from "../values/refine.js";
import { isCollectionType, type Type } from "../values/type.js";
import { nullValue, type Refinements, type Value } from "../values/value.js";

type Bound = Refinements["min"];

export function numberBounds(value: Value): Pick<Refinements, "min" | "max"> {
  if (value.kind === "unknown") return value.refinements;
  if (value.kind !== "number") return {};
  const bound = { value: value.value, inclusive: true };
  return { min: bound, max: bound };
}

function isNeverNull(value: Value): boolean {
  return value.kind === "unknown" ? value.refinements.notNull === true : value.kind !== "null";
}

/** What is certain about a value that will turn out to be either `a` or `b`, converted to `type`. */
export function unknownChoice(a: Value, b: Value, type: Type): Value {
  if (a.kind === "null" && b.kind === "null") return nullValue(type);
  const refinements = typesEqual(a.type, b.type) ? sharedRange(a, b) : {};
  return refinedUnknown(type, isNeverNull(a) && isNeverNull(b) ? { ...refinements, notNull: true } : refinements);
}

function sharedRange(a: Value, b: Value): Refinements {
  if (a.type.kind === "number") {
    const [first, second] = [numberBounds(a), numberBounds(b)];
    const min = outer(first.min, second.min, -1);
    const max = outer(first.max, second.max, 1);
    return { ...(min && { min }), ...(max && { max }) };
  }
  if (!isCollectionType(a.type)) return {};
  const [first, second] = [lengthRange(a), lengthRange(b)];
  return lengthRefinements({ min: Math.min(first.min, second.min), max: Math.max(first.max, second.max) });
}

function outer(a: Bound, b: Bound, direction: 1 | -1): Bound {
  if (!a || !b) return undefined;
  const order = compareNumbers(a.value, b.value);
  return order === direction || (order === 0 && a.inclusive) ? a : b;
}
