import fc from "fast-check";
import { type Num, parseNumber } from "../../src/values/number.js";
import { setValue } from "../../src/values/set.js";
import { normalizeText } from "../../src/values/text.js";
import { BOOL, NUMBER, objectOf, STRING, type Type, tupleOf } from "../../src/values/type.js";
import {
  boolValue,
  listValue,
  mapValue,
  nullValue,
  numberValue,
  objectValue,
  stringValue,
  tupleValue,
  unknownValue,
  type Value,
} from "../../src/values/value.js";

/** Set FUZZ_RUNS for a longer search. */
export const RUNS = { seed: 7, numRuns: Number(process.env.FUZZ_RUNS ?? 200) };

const text = fc.oneof(fc.string({ unit: "grapheme" }), fc.string({ maxLength: 300, size: "max" })).map(normalizeText);
const key = fc.oneof(fc.constantFrom("__proto__", "constructor", "10", "9", ""), text);
const few = { maxLength: 3 };

export const numbers: fc.Arbitrary<Num> = fc.oneof(
  fc.maxSafeInteger(),
  fc.integer({ min: -200, max: 70_000 }),
  fc.tuple(fc.bigInt(), fc.integer({ min: -40, max: 40 })).map(([digits, power]) => parseNumber(`${digits}e${power}`)),
  fc.tuple(fc.integer(), fc.nat(8)).map(([whole, bits]) => parseNumber(String(whole / 2 ** bits))),
);

export const types = fc.letrec<{ type: Type }>((tie) => ({
  type: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(STRING, NUMBER, BOOL),
    fc.record({ kind: fc.constantFrom("list", "set", "map"), element: tie("type") }),
    fc.array(tie("type"), few).map(tupleOf),
    fc.array(fc.tuple(key, tie("type")), few).map((attributes) => objectOf(attributes)),
  ),
})).type;

function valuesOf(type: Type, withUnknowns: boolean): fc.Arbitrary<Value> {
  const absent = fc.constantFrom<Value>(nullValue(type), ...(withUnknowns ? [unknownValue(type)] : []));
  return fc.oneof(absent, { weight: 6, arbitrary: presentValuesOf(type, (inner) => valuesOf(inner, withUnknowns)) });
}

function presentValuesOf(type: Type, inner: (type: Type) => fc.Arbitrary<Value>): fc.Arbitrary<Value> {
  switch (type.kind) {
    case "number":
      return numbers.map(numberValue);
    case "bool":
      return fc.boolean().map(boolValue);
    case "list":
    case "set":
      return fc
        .array(inner(type.element), few)
        .map((items) => (type.kind === "set" ? setValue : listValue)(type.element, items));
    case "map":
      return fc.array(fc.tuple(key, inner(type.element)), few).map((entries) => mapValue(type.element, entries));
    case "tuple":
      return fc.tuple(...type.elements.map(inner)).map(tupleValue);
    case "object":
      return fc
        .tuple(...[...type.attributes].map(([name, each]) => fc.tuple(fc.constant(name), inner(each))))
        .map(objectValue);
    default:
      return text.map(stringValue);
  }
}

export const knownValues = types.chain((type) => valuesOf(type, false));
export const anyValues = types.chain((type) => valuesOf(type, true));
