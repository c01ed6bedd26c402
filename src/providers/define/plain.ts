import { describeType } from "../../values/describe.js";
import { fromFloat, isInteger, toFloat } from "../../values/number.js";
import { setValue } from "../../values/set.js";
import { DYNAMIC, type Type } from "../../values/type.js";
import {
  boolValue,
  isMapping,
  isSequence,
  listValue,
  mapValue,
  nullValue,
  numberValue,
  objectValue,
  stringValue,
  tupleValue,
  type Value,
} from "../../values/value.js";

const DEEPEST = 200;

/** An unknown becomes null. */
export function toPlain(value: Value): unknown {
  if (isSequence(value)) return value.items.map(toPlain);
  if (isMapping(value)) return Object.fromEntries([...value.entries].map(([key, entry]) => [key, toPlain(entry)]));
  if (value.kind === "number") return toFloat(value.value);
  return "value" in value ? value.value : null;
}

/** Why a configured value would not be what its JavaScript type promises, if so. */
export function plainProblem(value: Value, type: Type): string | undefined {
  if (value.kind === "null") return type.kind === "dynamic" ? undefined : "must not hold a null";
  if (value.kind === "number" && isInteger(value.value) && !Number.isSafeInteger(toFloat(value.value))) {
    return "holds an integer too large for this provider to keep every digit of";
  }
  const children = isSequence(value) ? value.items.entries() : isMapping(value) ? value.entries : [];
  for (const [key, child] of children) {
    const problem = plainProblem(child, childType(type, String(key)));
    if (problem) return problem;
  }
  return undefined;
}

function childType(type: Type, key: string): Type {
  return ("element" in type ? type.element : type.kind === "object" && type.attributes.get(key)) || DYNAMIC;
}

/** Throws a TypeError that names `what`, and never quotes the data. */
export function fromPlain(data: unknown, type: Type, what: string): Value {
  const value = build(data, type, 0);
  if (!value)
    throw new TypeError(`${what} must be ${type.kind === "dynamic" ? "JSON data" : `of type ${describeType(type)}`}`);
  return value;
}

function build(data: unknown, type: Type, depth: number): Value | undefined {
  const wants = (...kinds: Type["kind"][]): boolean => type.kind === "dynamic" || kinds.includes(type.kind);
  if (depth > DEEPEST) return undefined;
  if (data === null || data === undefined) return wants() ? nullValue() : undefined;
  if (typeof data === "string") return wants("string") ? stringValue(data) : undefined;
  if (typeof data === "boolean") return wants("bool") ? boolValue(data) : undefined;
  if (typeof data === "number")
    return wants("number") && Number.isFinite(data) ? numberValue(fromFloat(data)) : undefined;
  if (Array.isArray(data)) return wants("list", "set") ? buildSequence(data, type, depth + 1) : undefined;
  return isPlainObject(data) && wants("map", "object") ? buildMapping(data, type, depth + 1) : undefined;
}

function buildSequence(data: readonly unknown[], type: Type, depth: number): Value | undefined {
  const element = childType(type, "");
  const items: Value[] = [];
  for (const each of data) {
    const item = build(each, element, depth);
    if (!item) return undefined;
    items.push(item);
  }
  if (type.kind === "dynamic") return tupleValue(items);
  return type.kind === "set" ? setValue(element, items) : listValue(element, items);
}

function buildMapping(data: Readonly<Record<string, unknown>>, type: Type, depth: number): Value | undefined {
  const entries = new Map<string, Value>();
  for (const key of type.kind === "object" ? type.attributes.keys() : Object.keys(data)) {
    const entry = build(data[key], childType(type, key), depth);
    if (!entry) return undefined;
    entries.set(key.normalize(), entry);
  }
  return type.kind === "map" ? mapValue(type.element, entries) : objectValue(entries);
}

/** A Map or a Date would silently turn into an empty object. */
function isPlainObject(data: unknown): data is Readonly<Record<string, unknown>> {
  return Object.prototype.toString.call(data) === "[object Object]";
}
