import { ArgumentError, type FunctionDefinition } from "../hcl/scope.js";
import { convert, tryConvert } from "../values/convert.js";
import { typesEqual } from "../values/equality.js";
import { lengthRange, refinedUnknown } from "../values/refine.js";
import { fingerprint, setOfType } from "../values/set.js";
import { DYNAMIC, listOf, memberTypes, setOf, type Type, tupleOf } from "../values/type.js";
import { unify } from "../values/unify.js";
import {
  isWhollyKnown,
  type Refinements,
  type SequenceValue,
  sequenceValue,
  type Value,
  withMarks,
} from "../values/value.js";
import { define, defineVariadic, type Family, ifUnknown, MARKED, pending, value } from "./define.js";
import { checkElementCount } from "./limits.js";
import { hasKnownLength, marksOf, notASequence } from "./lists.js";

const ANY_SET = setOf(DYNAMIC);
const MIXED_SETS = "the sets must have one element type in common";

function sharedSetType(sets: readonly Value[]): Type {
  const telling = sets.filter(
    (set) => set.kind !== "set" || set.items.length > 0 || memberTypes(set.type)[0]?.kind !== "dynamic",
  );
  const element = telling.length === 0 ? DYNAMIC : unify(telling.flatMap(({ type }) => memberTypes(type)));
  if (element === undefined) throw new ArgumentError(MIXED_SETS);
  return setOf(element);
}

function itemsAs(type: Type, set: Value): readonly Value[] {
  const converted = convert(set, type) as SequenceValue;
  if (converted.items.length > 0 && !typesEqual(converted.type, type)) throw new ArgumentError(MIXED_SETS);
  return converted.items;
}

function union(first: Value, others: readonly Value[]): Value {
  const sets = [first, ...others];
  const type = sharedSetType(sets);
  return setOfType(
    type,
    sets.flatMap((set) => itemsAs(type, set)),
  );
}

/** The elements of the first set that are in all of the others, or in none. */
function sift(first: Value, others: readonly Value[], keepShared: boolean): Value {
  const type = sharedSetType([first, ...others]);
  if (!isWhollyKnown(first) || !others.every(isWhollyKnown)) return pending(type);
  const members = others.map((set) => new Set(itemsAs(type, set).map(fingerprint)));
  const kept = itemsAs(type, first).filter((item) => members.every((set) => set.has(fingerprint(item)) === keepShared));
  return sequenceValue("set", type, kept);
}

const SHARED_TYPE = ifUnknown((...sets) => sharedSetType(sets));

function overSets(combine: (first: Value, others: readonly Value[]) => Value): FunctionDefinition {
  return defineVariadic([value("first_set", ANY_SET)], value("other_sets", ANY_SET), SHARED_TYPE, combine);
}

function asCollection(factor: Value, index: number): Value {
  if (factor.type.kind === "list" || factor.type.kind === "set") return factor;
  if (factor.type.kind !== "tuple") throw notASequence(factor, index);
  const converted = tryConvert(factor, listOf(DYNAMIC));
  if (converted === undefined) throw new ArgumentError("all elements must have the same type", index);
  return converted;
}

/** Terraform stops tracking the length of an unknown product past these sizes. */
const MAX_TRACKED_FACTOR = 1024;
const MAX_TRACKED_PRODUCT = 2048;

function productRefinements(factors: readonly Value[]): Refinements {
  const bounds = factors.map((factor) => lengthRange(factor).max);
  const maxLength = bounds.reduce((product, bound) => product * bound, 1);
  if (bounds.some((bound) => bound > MAX_TRACKED_FACTOR) || maxLength > MAX_TRACKED_PRODUCT) return { notNull: true };
  return { notNull: true, minLength: factors.every((factor) => lengthRange(factor).min > 0) ? 1 : 0, maxLength };
}

function product(given: readonly Value[]): Value {
  if (given.length < 2) throw new ArgumentError("at least two arguments are required");
  if (given.some(({ type }) => type.kind === "dynamic")) return pending(DYNAMIC);
  const factors = given.map(asCollection);
  const row = tupleOf(factors.flatMap((factor) => memberTypes(factor.type)));
  const type = factors.some((factor) => factor.type.kind === "set") ? setOf(row) : listOf(row);
  if (!given.every(hasKnownLength)) return refinedUnknown(type, productRefinements(factors));
  const columns = factors.map((factor) => (factor as SequenceValue).items);
  const count = columns.reduce((total, column) => total * column.length, 1);
  checkElementCount(count * columns.length);
  const rows = Array.from({ length: count }, (_, at) => sequenceValue("tuple", row, combinationAt(columns, count, at)));
  return type.kind === "set" ? setOfType(type, rows) : sequenceValue("list", type, rows);
}

/** The last column changes fastest. */
function combinationAt(columns: readonly (readonly Value[])[], count: number, at: number): Value[] {
  let stride = count;
  return columns.map((column) => {
    stride /= column.length;
    return column[Math.floor(at / stride) % column.length] as Value;
  });
}

export const SET_FUNCTIONS: Family = {
  setintersection: overSets((first, others) => sift(first, others, true)),
  setproduct: defineVariadic([], value("sets", DYNAMIC, { ...MARKED, allowUnknown: true }), DYNAMIC, (factors) =>
    withMarks(product(factors), marksOf(factors)),
  ),
  setsubtract: define([value("a", ANY_SET), value("b", ANY_SET)], SHARED_TYPE, (a, b) => sift(a, [b], false)),
  setunion: overSets(union),
};
