import { attributeOf } from "../providers/schema-values.js";
import { identical } from "../values/equality.js";
import { formatStoredNumber, isInfinite, isInteger } from "../values/number.js";
import { keyOfStep } from "../values/path.js";
import { mapChildren } from "../values/transform.js";
import {
  deepMarks,
  isMapping,
  isSequence,
  nullValue,
  objectValue,
  SENSITIVE,
  stringValue,
  tupleValue,
  type Value,
  withMarks,
} from "../values/value.js";
import type { PropertyPath } from "./paths.js";
import type { Field, Shape } from "./shape.js";

/** Every property of an object, with unset ones null. */
export function toOutputs(shape: Shape, value: Value): Value {
  return withDeclaredSecrets(
    shape,
    translate(shape, value, () => true),
  );
}

/** What a program would have to give to get this object. */
export function toInputs(shape: Shape, value: Value): Value {
  return withDeclaredSecrets(shape, translate(shape, value, isInput));
}

function isInput(field: Field, value: Value): boolean {
  // The first SDK calls every id optional, and then refuses one.
  const isOwnId = field.key === "id" && field.computed;
  return field.input !== "never" && !isOwnId && value.kind !== "null" && !identical(value, field.absent);
}

type Filter = (field: Field, value: Value) => boolean;

function translate(shape: Shape, value: Value, keep: Filter): Value {
  const inner = shape.kind === "leaf" || shape.kind === "object" ? shape : shape.element;
  const child = (each: Value): Value => translate(inner, each, keep);
  if (isSequence(value)) {
    const items = value.items.map(child);
    return withMarks(shape.kind === "flattened" ? (items[0] ?? nullValue()) : tupleValue(items), value.marks);
  }
  if (!isMapping(value)) return asDouble(value);
  const entries = [...value.entries].flatMap(([key, entry]): [string, Value][] => {
    const field = shape.kind === "object" ? shape.byKey.get(key) : undefined;
    if (!field) return [[key, child(entry)]];
    return keep(field, entry) ? [[field.name, translate(field.shape, entry, keep)]] : [];
  });
  return withMarks(objectValue(entries), value.marks);
}

/** Pulumi's numbers are doubles, so an integer that one would round becomes a string. */
function asDouble(value: Value): Value {
  if (value.kind !== "number" || typeof value.value === "number") return value;
  const fits = !isInfinite(value.value) && !isInteger(value.value);
  return fits ? value : withMarks(stringValue(formatStoredNumber(value.value)), value.marks);
}

/** Makes secrets of the Pulumi properties that the schema calls sensitive. One inside a set takes the set with it. */
export function withDeclaredSecrets(shape: Shape, value: Value): Value {
  if (shape.kind === "leaf") return value;
  if (shape.kind === "flattened") return withDeclaredSecrets(shape.element, value);
  const marked = mapChildren(value, (child, step) => {
    if (shape.kind !== "object") return withDeclaredSecrets(shape.element, child);
    const field = shape.byName.get(String(keyOfStep(step)));
    if (!field || child.kind === "null") return child;
    return field.secret ? withMarks(child, SENSITIVE) : withDeclaredSecrets(field.shape, child);
  });
  return shape.kind === "set" ? withMarks(marked, deepMarks(marked)) : marked;
}

/** Where a Terraform value has several blocks and Pulumi has room for one. */
export function overfullBlocks(shape: Shape, value: Value, path: PropertyPath = []): PropertyPath[] {
  if (shape.kind === "leaf") return [];
  if (shape.kind === "object") {
    if (!isMapping(value)) return [];
    const blocks = [...shape.byKey.values()].filter((field) => field.limits);
    return blocks.flatMap(({ key, name, shape }) => overfullBlocks(shape, attributeOf(value, key), [...path, name]));
  }
  const children = isSequence(value) ? [...value.items.entries()] : isMapping(value) ? [...value.entries] : [];
  const flattened = shape.kind === "flattened";
  if (flattened && children.length > 1) return [path];
  return children.flatMap(([key, child]) => overfullBlocks(shape.element, child, flattened ? path : [...path, key]));
}
