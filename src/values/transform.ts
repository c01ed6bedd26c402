import { typesEqual } from "./equality.js";
import { attributeStep, indexStep, type PathStep } from "./path.js";
import { setOfType } from "./set.js";
import { hasDynamic, isCollectionType, type Type } from "./type.js";
import {
  isMapping,
  isSequence,
  isWhollyKnown,
  type MappingValue,
  mappingValue,
  nullValue,
  objectValue,
  type SequenceValue,
  sequenceValue,
  tupleValue,
  type Value,
  withMarks,
} from "./value.js";

type ChildMapper = (child: Value, step: PathStep) => Value;

/** Rebuilds a value around new children, keeping its marks. Gives the same object when no child changes. */
export function mapChildren(value: Value, mapper: ChildMapper): Value {
  if (isSequence(value)) return mapItems(value, mapper);
  return isMapping(value) ? mapEntries(value, mapper) : value;
}

function mapItems(value: SequenceValue, mapper: ChildMapper): Value {
  let changed = false;
  let retyped = false;
  const items = value.items.map((item, at) => {
    const mapped = mapper(item, value.kind === "set" ? { kind: "index", key: item } : indexStep(at));
    changed ||= mapped !== item;
    retyped ||= !typesEqual(mapped.type, item.type);
    return mapped;
  });
  if (!changed) return value;
  if (value.kind === "tuple" && retyped) return withMarks(tupleValue(items), value.marks);
  const type = retyped ? collectionTypeFor(value.type, items) : value.type;
  return withMarks(value.kind === "set" ? setOfType(type, items) : sequenceValue(value.kind, type, items), value.marks);
}

function mapEntries(value: MappingValue, mapper: ChildMapper): Value {
  let entries: Map<string, Value> | undefined;
  let retyped = false;
  for (const [key, entry] of value.entries) {
    const mapped = mapper(entry, value.kind === "map" ? indexStep(key) : attributeStep(key));
    if (mapped === entry) continue;
    entries ??= new Map(value.entries);
    entries.set(key, mapped);
    retyped ||= !typesEqual(mapped.type, entry.type);
  }
  if (entries === undefined) return value;
  if (value.kind === "object" && retyped) return withMarks(objectValue(entries), value.marks);
  const type = retyped ? collectionTypeFor(value.type, [...entries.values()]) : value.type;
  return withMarks(mappingValue(value.kind, type, entries), value.marks);
}

function collectionTypeFor(type: Type, children: readonly Value[]): Type {
  const model =
    children.find((child) => !hasDynamic(child.type)) ?? children.find((child) => child.type.kind !== "dynamic");
  return isCollectionType(type) && model ? { kind: type.kind, element: model.type } : type;
}

export function unknownAsNull(value: Value): Value {
  if (isWhollyKnown(value)) return value;
  return value.kind === "unknown" ? withMarks(nullValue(value.type), value.marks) : mapChildren(value, unknownAsNull);
}
