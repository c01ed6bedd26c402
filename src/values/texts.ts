import { formatNumber } from "./number.js";
import { deepMarks, isMapping, isSequence, type Marks, type Value } from "./value.js";

/** The text that a value itself shows, leaving out its children. A boolean is too common to be traced by it. */
export function textsOf(value: Value): string[] {
  if (value.kind === "string") return [value.value];
  if (value.kind === "number") return [formatNumber(value.value)];
  return value.kind === "map" ? [...value.entries.keys()] : [];
}

/** The texts of every part that carries one of the marks, or is inside one that does. */
export function markedTexts(value: Value, marks: Marks, isInside = false): string[] {
  if (!isInside && (deepMarks(value) & marks) === 0) return [];
  const isMarked = isInside || (value.marks & marks) !== 0;
  const children = isSequence(value) ? value.items : isMapping(value) ? [...value.entries.values()] : [];
  const inner = children.flatMap((child) => markedTexts(child, marks, isMarked));
  return isMarked ? textsOf(value).concat(inner) : inner;
}
