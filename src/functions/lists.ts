// Functions that rearrange lists and tuples.
import { ArgumentError } from "../hcl/scope.js";
import { convert } from "../values/convert.js";
import { describeType } from "../values/describe.js";
import { lengthRange, lengthRefinements, refinedUnknown } from "../values/refine.js";
import { fingerprint } from "../values/set.js";
import { compareText } from "../values/text.js";
import { DYNAMIC, listOf, memberTypes, STRING, type Type, tupleOf } from "../values/type.js";
import { unify } from "../values/unify.js";
import {
  isSequence,
  isWhollyKnown,
  listValue,
  type Marks,
  type SequenceValue,
  sequenceValue,
  tupleValue,
  unknownValue,
  type Value,
  withMarks,
} from "../values/value.js";
import {
  define,
  defineVariadic,
  type Family,
  ifUnknown,
  integer,
  list,
  MARKED,
  pending,
  readInteger,
  STRING_LIST,
  stringList,
  textsOf,
  value,
} from "./define.js";
import { checkElementCount } from "./limits.js";

export function requireOrdered(type: Type, index: number): void {
  if (type.kind === "list" || type.kind === "tuple" || type.kind === "dynamic") return;
  const advice = type.kind === "set" ? "; a set has no order, so convert it with tolist" : "";
  throw new ArgumentError(`a list or tuple is required, not ${describeType(type)}${advice}`, index);
}

export function orderedItems(argument: Value, index: number): readonly Value[] {
  requireOrdered(argument.type, index);
  return (argument as SequenceValue).items;
}

export function notASequence({ type }: Value, index: number): ArgumentError {
  return new ArgumentError(`a list, set or tuple is required, not ${describeType(type)}`, index);
}

export function marksOf(values: readonly Value[]): Marks {
  return values.reduce((marks, each) => marks | each.marks, 0);
}

export function hasKnownLength(argument: Value): boolean {
  const { min, max } = lengthRange(argument);
  return argument.kind !== "unknown" && min === max;
}

function chunkList(source: SequenceValue, size: number): Value {
  if (size < 0) throw new ArgumentError("the size must not be negative", 1);
  const { items, type } = source;
  const step = size || items.length;
  const chunks: Value[] = [];
  for (let at = 0; at < items.length; at += step) chunks.push(sequenceValue("list", type, items.slice(at, at + step)));
  return withMarks(listValue(type, chunks), source.marks);
}

function compact(source: SequenceValue): Value {
  if (!isWhollyKnown(source)) return pending(STRING_LIST);
  return listValue(
    STRING,
    source.items.filter((item) => item.kind === "string" && item.value !== ""),
  );
}

function sharedListType(sequences: readonly Value[]): Type | undefined {
  if (sequences.length === 0) throw new ArgumentError("at least one list is required");
  for (const [at, { type }] of sequences.entries()) requireOrdered(type, at);
  return sequences.every(({ type }) => type.kind === "list") ? unify(sequences.map(({ type }) => type)) : undefined;
}

function concatType(...sequences: Value[]): Type {
  const shared = sharedListType(sequences);
  if (shared) return shared;
  if (sequences.some(({ kind, type }) => kind === "unknown" && type.kind !== "tuple")) return DYNAMIC;
  return tupleOf(
    sequences.flatMap((each) => (isSequence(each) ? each.items.map(({ type }) => type) : memberTypes(each.type))),
  );
}

function concat(sequences: readonly Value[]): Value {
  const type = sharedListType(sequences);
  const parts = sequences.map((sequence, at) => orderedItems(type ? convert(sequence, type) : sequence, at));
  checkElementCount(parts.reduce((count, part) => count + part.length, 0));
  const items = parts.flat();
  return withMarks(type ? sequenceValue("list", type, items) : tupleValue(items), marksOf(sequences));
}

function distinct(source: SequenceValue): Value {
  if (!isWhollyKnown(source)) return pending(source.type);
  return sequenceValue("list", source.type, [
    ...new Map(source.items.map((item) => [fingerprint(item), item])).values(),
  ]);
}

function flatten(source: Value): Value {
  if (!isSequence(source)) throw notASequence(source, 0);
  const leaves: Value[] = [];
  let marks = 0;
  let known = true;
  const visit = (item: Value): void => {
    if (isSequence(item)) {
      marks |= item.marks;
      known &&= hasKnownLength(item);
      for (const child of item.items) visit(child);
    } else if (item.kind === "unknown" && ["dynamic", "list", "set", "tuple"].includes(item.type.kind)) {
      marks |= item.marks;
      known = false;
    } else checkElementCount(leaves.push(item));
  };
  visit(source);
  return withMarks(known ? tupleValue(leaves) : unknownValue(), marks);
}

function reversedType(source: Value): Type {
  const { type } = source;
  if (type.kind === "tuple") return tupleOf(type.elements.toReversed());
  if (type.kind === "list" || type.kind === "set") return listOf(type.element);
  if (type.kind === "dynamic") return type;
  throw notASequence(source, 0);
}

function reverse(source: Value): Value {
  const type = reversedType(source);
  if (!isSequence(source) || !hasKnownLength(source)) return withMarks(pending(type), source.marks);
  return withMarks(
    sequenceValue(type.kind === "tuple" ? "tuple" : "list", type, source.items.toReversed()),
    source.marks,
  );
}

function sliceOf<T>(items: readonly T[], start: number, end: number): T[] {
  if (start < 0) throw new ArgumentError("the start index must not be negative", 1);
  if (end > items.length) throw new ArgumentError("the end index is past the end of the list", 2);
  if (start > end) throw new ArgumentError("the start index is after the end index", 1);
  return items.slice(start, end);
}

function sliceType({ type }: Value, start: Value, end: Value): Type {
  requireOrdered(type, 0);
  if (type.kind !== "tuple") return type;
  if (start.kind === "unknown" || end.kind === "unknown") return DYNAMIC;
  return tupleOf(sliceOf(type.elements, readInteger(start, 1), readInteger(end, 2)));
}

function slice(source: Value, start: number, end: number): Value {
  const items = sliceOf(orderedItems(source, 0), start, end);
  return withMarks(
    source.kind === "tuple" ? tupleValue(items) : sequenceValue("list", source.type, items),
    source.marks,
  );
}

function sort(source: Value): Value {
  if (isSequence(source) && isWhollyKnown(source)) return stringList(textsOf(source.items, 0).sort(compareText));
  return refinedUnknown(STRING_LIST, { notNull: true, ...lengthRefinements(lengthRange(source)) });
}

export const LIST_FUNCTIONS: Family = {
  chunklist: define(
    [list("list", DYNAMIC, MARKED), integer("size")],
    ifUnknown(({ type }) => listOf(type)),
    chunkList,
  ),
  compact: define([list("list", STRING)], STRING_LIST, compact),
  concat: defineVariadic([], value("seqs", DYNAMIC, MARKED), ifUnknown(concatType), concat),
  distinct: define(
    [list("list")],
    ifUnknown(({ type }) => type),
    distinct,
  ),
  flatten: define([value("list", DYNAMIC, MARKED)], DYNAMIC, flatten),
  reverse: define([value("list", DYNAMIC, MARKED)], ifUnknown(reversedType), reverse),
  slice: define(
    [value("list", DYNAMIC, MARKED), integer("start_index"), integer("end_index")],
    ifUnknown(sliceType),
    slice,
  ),
  sort: define([value("list", STRING_LIST, { allowUnknown: true })], STRING_LIST, sort),
};
