import { type Diagnostic, DiagnosticError } from "../../src/diagnostics/diagnostic.js";
import { positionAt, textOf } from "../../src/diagnostics/source.js";
import { builtInFunctions } from "../../src/functions/library.js";
import { evaluate } from "../../src/hcl/evaluate.js";
import { parseExpression } from "../../src/hcl/parse.js";
import { childScope, type Scope } from "../../src/hcl/scope.js";
import { describeType } from "../../src/values/describe.js";
import { formatNumber } from "../../src/values/number.js";
import { BOOL, DYNAMIC, listOf, mapOf, NUMBER, objectOf, STRING, tupleOf } from "../../src/values/type.js";
import {
  EPHEMERAL,
  objectValue,
  SENSITIVE,
  stringValue,
  unknownValue,
  type Value,
  withMarks,
} from "../../src/values/value.js";

const functions = builtInFunctions({ directory: ".", environment: {}, pure: true });

const unknownTypes = {
  string: STRING,
  number: NUMBER,
  bool: BOOL,
  any: DYNAMIC,
  list: listOf(STRING),
  map: mapOf(STRING),
  tuple: tupleOf([STRING, NUMBER]),
  object: objectOf([["a", STRING]]),
};

/** `unknown.string`, `unknown.list` and so on, and the ephemeral string `token`. */
const variables = new Map<string, Value>([
  ["unknown", objectValue(Object.entries(unknownTypes).map(([name, type]) => [name, unknownValue(type)]))],
  ["token", withMarks(stringValue("t0ken"), EPHEMERAL)],
]);

export const scope: Scope = {
  variable: (name) => variables.get(name),
  function: (name) => functions.get(name),
  functionNames: () => functions.keys(),
};

export const parse = (text: string) => parseExpression({ name: "test.tf", text });

export const evaluated = (text: string, extra: Record<string, Value> = {}) =>
  evaluate(parse(text), childScope(scope, new Map(Object.entries(extra))));

/** A value with all that matters about it: `?` is an unknown, and collections name their kind. */
export function show(value: Value): string {
  const text = showUnmarked(value);
  const inner = value.marks & EPHEMERAL ? `ephemeral(${text})` : text;
  return value.marks & SENSITIVE ? `sensitive(${inner})` : inner;
}

function showUnmarked(value: Value): string {
  const type = value.type.kind === "dynamic" ? "" : `<${describeType(value.type)}>`;
  switch (value.kind) {
    case "null":
      return `null${type}`;
    case "unknown":
      return `?${type}`;
    case "number":
      return formatNumber(value.value);
    case "string":
    case "bool":
      return JSON.stringify(value.value);
    case "map":
    case "object":
      return `${value.kind === "map" ? "map" : ""}{${[...value.entries].map(([key, item]) => `${key}=${show(item)}`).join(", ")}}`;
    default:
      return `${value.kind === "tuple" ? "" : value.kind}[${value.items.map(show).join(", ")}]`;
  }
}

export function thrownBy(work: () => unknown): readonly Diagnostic[] {
  try {
    work();
  } catch (thrown) {
    if (thrown instanceof DiagnosticError) return thrown.diagnostics;
    throw thrown;
  }
  return [];
}

/** Such as `2: Unsupported argument @ nmae`: the line, the summary, and the text pointed at. */
export function located({ summary, range }: Diagnostic): string {
  return range ? `${positionAt(range.file, range.start).line}: ${summary} @ ${textOf(range)}` : summary;
}
