import { ArgumentError } from "../hcl/scope.js";
import { tryConvert } from "../values/convert.js";
import { describeType } from "../values/describe.js";
import { typesEqual } from "../values/equality.js";
import { sortedByKey } from "../values/text.js";
import { DYNAMIC, listOf, mapOf, memberTypes, objectOf, STRING, type Type, tupleOf } from "../values/type.js";
import {
  deepMarks,
  isMapping,
  isSequence,
  isWhollyKnown,
  listValue,
  type MappingValue,
  mappingValue,
  mapValue,
  objectValue,
  type SequenceValue,
  stringValue,
  tupleValue,
  unknownValue,
  type Value,
  withMarks,
} from "../values/value.js";
import {
  ANYTHING,
  define,
  defineVariadic,
  type Family,
  ifUnknown,
  list,
  MARKED,
  nullable,
  pending,
  STRING_LIST,
  stringList,
  text,
  textsOf,
  value,
} from "./define.js";
import { marksOf, orderedItems, requireOrdered } from "./lists.js";

function requireMapping({ type }: Value, index: number): void {
  if (type.kind !== "map" && type.kind !== "object" && type.kind !== "dynamic") {
    throw new ArgumentError(`a map or object is required, not ${describeType(type)}`, index);
  }
}

function entriesOf(source: Value, index: number): ReadonlyMap<string, Value> {
  requireMapping(source, index);
  return (source as MappingValue).entries;
}

function keys(source: Value): Value {
  requireMapping(source, 0);
  const { type } = source;
  if (type.kind === "object") return tupleValue([...type.attributes.keys()].map(stringValue));
  if (source.kind === "map") return stringList([...source.entries.keys()]);
  return pending(type.kind === "map" ? STRING_LIST : DYNAMIC);
}

function valuesType(source: Value): Type {
  requireMapping(source, 0);
  const { type } = source;
  if (type.kind === "map") return listOf(type.element);
  return type.kind === "object" ? tupleOf(memberTypes(type)) : DYNAMIC;
}

function values(source: Value): Value {
  const items = [...entriesOf(source, 0).values()];
  return source.type.kind === "map" ? listValue(source.type.element, items) : tupleValue(items);
}

/** The default, as a map's element type. It must suit the map even when the key is there. */
function fallbackFor(source: Value, defaults: readonly Value[]): Value | undefined {
  requireMapping(source, 0);
  if (defaults.length > 1) throw new ArgumentError("at most three arguments are allowed", 3);
  const [given] = defaults;
  if (given === undefined || source.type.kind !== "map") return given;
  const converted = tryConvert(given, source.type.element);
  if (converted === undefined) throw new ArgumentError("the default must have the type of the map's elements", 2);
  return converted;
}

function lookupType(source: Value, key: Value, ...defaults: Value[]): Type {
  const fallback = fallbackFor(source, defaults);
  const { type } = source;
  if (type.kind === "map") return type.element;
  if (type.kind !== "object" || key.kind !== "string") return DYNAMIC;
  return type.attributes.get(key.value) ?? fallback?.type ?? noSuchKey(key.value);
}

function noSuchKey(key: string): never {
  throw new ArgumentError(`there is no key ${JSON.stringify(key)}, and no default`, 1);
}

function lookup(source: Value, key: string, defaults: readonly Value[]): Value {
  const fallback = fallbackFor(source, defaults);
  return withMarks(entriesOf(source, 0).get(key) ?? fallback ?? noSuchKey(key), source.marks);
}

function sharedType(sources: readonly Value[]): Type | undefined {
  let lenient = false;
  for (const [at, source] of sources.entries()) {
    // After an untyped argument such as null, Terraform lets anything pass that holds nothing, and modules rely on it.
    lenient ||= source.type.kind === "dynamic";
    const empty =
      source.kind === "null" || source.kind === "unknown" || (isSequence(source) && source.items.length === 0);
    if (!lenient || !empty) requireMapping(source, at);
  }
  const type = sources[0]?.type;
  return type && sources.every((source) => typesEqual(source.type, type)) ? type : undefined;
}

function mergedType(sources: readonly Value[]): Type {
  const attributes = new Map<string, Type>();
  for (const source of sources) {
    if (source.type.kind === "dynamic" || (source.kind === "unknown" && source.type.kind === "map")) return DYNAMIC;
    if (isMapping(source)) for (const [key, entry] of source.entries) attributes.set(key, entry.type);
    else if (source.kind === "unknown" && source.type.kind === "object") {
      for (const [name, attribute] of source.type.attributes) attributes.set(name, attribute);
    }
  }
  return objectOf(attributes);
}

function merge(sources: readonly Value[]): Value {
  const shared = sharedType(sources);
  if (sources.some(({ kind }) => kind === "unknown"))
    return withMarks(pending(shared ?? mergedType(sources)), marksOf(sources));
  const present = sources.filter(isMapping);
  const entries = new Map<string, Value>();
  for (const source of present) for (const [key, entry] of source.entries) entries.set(key, entry);
  const merged = shared?.kind === "map" ? mappingValue("map", shared, sortedByKey(entries)) : objectValue(entries);
  return withMarks(merged, marksOf(present));
}

const LISTS_BY_KEY = mapOf(STRING_LIST);

function transpose(source: Value): Value {
  if (!isWhollyKnown(source)) return pending(LISTS_BY_KEY);
  const keysByItem = new Map<string, string[]>();
  for (const [key, entry] of entriesOf(source, 0)) {
    if (!isSequence(entry)) throw new ArgumentError("the map must not hold a null list", 0);
    for (const item of textsOf(entry.items, 0)) {
      if (keysByItem.get(item)?.push(key) === undefined) keysByItem.set(item, [key]);
    }
  }
  return mapValue(
    STRING_LIST,
    [...keysByItem].map(([item, found]) => [item, stringList(found)]),
  );
}

function zip<T>(names: SequenceValue, items: readonly T[]): [string, T][] {
  if (names.items.length !== items.length) {
    throw new ArgumentError(`there are ${names.items.length} keys, but ${items.length} values`);
  }
  return textsOf(names.items, 0).map((name, at) => [name, items[at] as T]);
}

function zippedType(names: Value, { type }: Value): Type {
  requireOrdered(type, 1);
  if (type.kind === "list") return mapOf(type.element);
  return type.kind === "tuple" && isSequence(names) && isWhollyKnown(names)
    ? objectOf(zip(names, type.elements))
    : DYNAMIC;
}

function zipMap(names: SequenceValue, source: Value): Value {
  const marks = deepMarks(names) | source.marks;
  if (!isWhollyKnown(names)) return withMarks(unknownValue(zippedType(names, source)), marks);
  const entries = zip(names, orderedItems(source, 1));
  return withMarks(source.type.kind === "list" ? mapValue(source.type.element, entries) : objectValue(entries), marks);
}

const MAPPING = value("map", DYNAMIC, MARKED);

export const MAP_FUNCTIONS: Family = {
  keys: define([{ ...MAPPING, allowUnknown: true }], DYNAMIC, (source) => withMarks(keys(source), source.marks)),
  lookup: nullable(
    defineVariadic([MAPPING, text("key")], value("default", DYNAMIC, ANYTHING), ifUnknown(lookupType), lookup),
  ),
  merge: defineVariadic([], value("maps", DYNAMIC, ANYTHING), DYNAMIC, merge),
  transpose: define([value("values", LISTS_BY_KEY)], LISTS_BY_KEY, transpose),
  values: define([MAPPING], ifUnknown(valuesType), (source) => withMarks(values(source), source.marks)),
  zipmap: define([list("keys", STRING, MARKED), value("values", DYNAMIC, MARKED)], ifUnknown(zippedType), zipMap),
};
