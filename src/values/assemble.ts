// What the decoders share: putting decoded children together under the type that was asked for.
import { ConversionError } from "./conversion-error.js";
import { convert } from "./convert.js";
import { typesEqual } from "./equality.js";
import { setOfType } from "./set.js";
import { sortedByKey } from "./text.js";
import {
  type CollectionType,
  hasDynamic,
  type ObjectType,
  perType,
  type TupleType,
  type Type,
  withoutOptional,
} from "./type.js";
import { mappingValue, nullValue, objectValue, sequenceValue, tupleValue, type Value } from "./value.js";

export const sharedNull: (type: Type) => Value = perType((type: Type): Value => nullValue(withoutOptional(type)));

/** The type itself where every value of it has exactly that type, and otherwise null. */
const exactType: (type: Type) => Type | null = perType((type: Type): Type | null =>
  hasDynamic(type) ? null : withoutOptional(type),
);

function shareType(type: CollectionType, children: readonly Value[]): Type | undefined {
  const element = children[0]?.type ?? withoutOptional(type.element);
  return children.every((child) => typesEqual(child.type, element)) ? { kind: type.kind, element } : undefined;
}

export function assembleSequence(type: CollectionType | TupleType, items: readonly Value[]): Value {
  const exact = exactType(type);
  if (type.kind === "tuple") return exact ? sequenceValue("tuple", exact, items) : tupleValue(items);
  const shared = exact ?? shareType(type, items);
  if (shared === undefined) return convert(tupleValue(items), type);
  return type.kind === "set" ? setOfType(shared, items) : sequenceValue("list", shared, items);
}

export function assembleMap(type: CollectionType, entries: ReadonlyMap<string, Value>): Value {
  const shared = exactType(type) ?? shareType(type, [...entries.values()]);
  return shared ? mappingValue("map", shared, sortedByKey(entries)) : convert(objectValue(entries), type);
}

/** Takes every attribute, in the type's order. */
export function assembleObject(type: ObjectType, entries: ReadonlyMap<string, Value>): Value {
  const exact = exactType(type);
  return exact ? mappingValue("object", exact, entries) : objectValue(entries);
}

/** The type of the item at a position. */
export function itemType(type: CollectionType | TupleType, at: number): Type {
  return type.kind === "tuple" ? (type.elements[at] as Type) : type.element;
}

export function checkItemCount(type: CollectionType | TupleType, count: number): void {
  if (type.kind === "tuple" && type.elements.length !== count) {
    throw new ConversionError(`a tuple of ${type.elements.length} elements is required, but have ${count}`);
  }
}

/** For the encoders: the value, converted if its outermost layer is not what the type describes. */
export function shapedAs(value: Value, type: Type): Value {
  if (value.kind !== type.kind) return convert(value, type);
  if (value.kind === "tuple" && type.kind === "tuple") checkItemCount(type, value.items.length);
  return value;
}

export function requiredAttribute(entries: ReadonlyMap<string, Value>, name: string): Value {
  const attribute = entries.get(name);
  if (attribute === undefined) throw new ConversionError("this attribute is required");
  return attribute;
}
