import { exactDigits, general, roundDigits } from "./big-float.js";
import { compareNumbers, formatNumber, formatStoredNumber, isInfinite, type Num, toBigFloat } from "./number.js";
import { compareText, quoteText } from "./text.js";
import { isPrimitiveType, setOf, type Type } from "./type.js";
import {
  deepMarks,
  isMapping,
  isSequence,
  isWhollyKnown,
  mappingValue,
  type SequenceValue,
  sequenceValue,
  type Value,
  withMarks,
  withoutMarks,
} from "./value.js";

export function setValue(element: Type, items: readonly Value[]): SequenceValue {
  return setOfType(setOf(element), items);
}

/** For callers that already hold the set's type. */
export function setOfType(type: Type, items: readonly Value[]): SequenceValue {
  let marks = 0;
  for (const item of items) marks |= deepMarks(item);
  const bare = marks === 0 ? items : items.map(stripMarks);
  return withMarks(sequenceValue("set", type, bare.length < 2 ? bare : uniqueInOrder(bare)), marks);
}

function stripMarks(value: Value): Value {
  const bare = withoutMarks(value);
  if (deepMarks(bare) === 0) return bare;
  if (isSequence(bare)) return sequenceValue(bare.kind, bare.type, bare.items.map(stripMarks));
  if (!isMapping(bare)) return bare;
  return mappingValue(bare.kind, bare.type, new Map([...bare.entries].map(([key, entry]) => [key, stripMarks(entry)])));
}

/** Known elements come first, then unknowns, then null. Elements that hold an unknown are never duplicates. */
function uniqueInOrder(items: readonly Value[]): Value[] {
  const known = items.filter((item) => item.kind !== "null" && item.kind !== "unknown");
  const ordered = known.every((item) => isPrimitiveType(item.type)) ? orderPrimitives(known) : orderStructures(known);
  if (known.length === items.length) return ordered;
  const nulls = items.filter((item) => item.kind === "null");
  return [...ordered, ...items.filter((item) => item.kind === "unknown"), ...nulls.slice(0, 1)];
}

function orderPrimitives(items: Value[]): Value[] {
  return items
    .sort(comparePrimitives)
    .filter((item, at) => at === 0 || comparePrimitives(items[at - 1] as Value, item) !== 0);
}

function comparePrimitives(a: Value, b: Value): number {
  if (a.kind === "string" && b.kind === "string") return compareText(a.value, b.value);
  if (a.kind === "number" && b.kind === "number") return compareNumbers(a.value, b.value);
  if (a.kind === "bool" && b.kind === "bool") return Number(a.value) - Number(b.value);
  return compareText(a.kind, b.kind);
}

/** Terraform sorts by a text in which numbers have ten digits; the exact text settles what that leaves tied. */
function orderStructures(items: readonly Value[]): Value[] {
  const keyed = items.map((item) => ({ item, key: sketch(item, tenDigits) }));
  const compare = (a: (typeof keyed)[number], b: (typeof keyed)[number]): number =>
    compareText(a.key, b.key) || compareText(fingerprint(a.item), fingerprint(b.item));
  return keyed
    .sort(compare)
    .filter(
      (entry, at) => at === 0 || !isWhollyKnown(entry.item) || compare(keyed[at - 1] as typeof entry, entry) !== 0,
    )
    .map(({ item }) => item);
}

/** A text that two wholly known values of one type share exactly when they are equal. */
export function fingerprint(value: Value): string {
  return sketch(value, formatStoredNumber);
}

function sketch(value: Value, writeNumber: (n: Num) => string): string {
  switch (value.kind) {
    case "unknown":
      return "?";
    case "null":
      return "~";
    case "string":
      return quoteText(value.value);
    case "number":
      return writeNumber(value.value);
    case "bool":
      return value.value ? "T" : "F";
    case "list":
    case "set":
      return `[${sketchAll(value.items, writeNumber)}]`;
    case "tuple":
      return `<${sketchAll(value.items, writeNumber)}>`;
    case "object":
      return `<${sketchAll(value.entries.values(), writeNumber)}>`;
    case "map":
      return `{${[...value.entries].map(([key, entry]) => `${quoteText(key)}:${sketch(entry, writeNumber)};`).join("")}}`;
  }
}

function sketchAll(values: Iterable<Value>, writeNumber: (n: Num) => string): string {
  let text = "";
  for (const value of values) text += `${sketch(value, writeNumber)};`;
  return text;
}

function tenDigits(n: Num): string {
  if (typeof n === "number" ? Math.abs(n) < 1e10 : isInfinite(n)) return formatNumber(n);
  const float = toBigFloat(n);
  return (float.mantissa < 0n ? "-" : "") + general(roundDigits(exactDigits(float), 10), 10);
}
