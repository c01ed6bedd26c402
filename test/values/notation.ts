// Values written as expressions, and shown with everything that a test may want to tell apart.
import { builtInFunctions, type FunctionContext } from "../../src/functions/library.js";
import { BUILT_IN_PROVIDER_FUNCTIONS } from "../../src/functions/tfvars.js";
import { evaluate } from "../../src/hcl/evaluate.js";
import { parseExpression } from "../../src/hcl/parse.js";
import { parseTypeConstraint } from "../../src/hcl/type-constraint.js";
import { describeType } from "../../src/values/describe.js";
import { formatNumber } from "../../src/values/number.js";
import { BOOL, DYNAMIC, listOf, mapOf, NUMBER, STRING } from "../../src/values/type.js";
import {
  EPHEMERAL,
  objectValue,
  SENSITIVE,
  stringValue,
  unknownValue,
  type Value,
  withMarks,
} from "../../src/values/value.js";

const UNKNOWN_TYPES = {
  string: STRING,
  number: NUMBER,
  bool: BOOL,
  list: listOf(STRING),
  map: mapOf(STRING),
  any: DYNAMIC,
};
const VARIABLES = new Map<string, Value>([
  ["unknown", objectValue(Object.entries(UNKNOWN_TYPES).map(([name, type]) => [name, unknownValue(type)]))],
  ["ephemeral", withMarks(stringValue("token"), EPHEMERAL)],
]);

/** The expression can use `unknown.string`, `unknown.list` and so on, and `ephemeral`. */
export function valueFrom(text: string, context: Partial<FunctionContext> = {}): Value {
  const functions = builtInFunctions({ directory: "/", environment: {}, pure: false, ...context });
  return evaluate(parseExpression({ name: "test", text }), {
    variable: (name) => VARIABLES.get(name),
    function: (name) => functions.get(name) ?? BUILT_IN_PROVIDER_FUNCTIONS.get(name),
    functionNames: () => functions.keys(),
  });
}

export const typeFrom = (text: string) => parseTypeConstraint(parseExpression({ name: "test", text })).type;

export function show(value: Value): string {
  const text = value.marks & SENSITIVE ? `sensitive(${showBare(value)})` : showBare(value);
  return value.marks & EPHEMERAL ? `ephemeral(${text})` : text;
}

function showBare(value: Value): string {
  switch (value.kind) {
    case "null":
    case "unknown":
      return value.type.kind === "dynamic" ? value.kind : `${value.kind} ${describeType(value.type)}`;
    case "number":
      return formatNumber(value.value);
    case "string":
    case "bool":
      return JSON.stringify(value.value);
    case "list":
    case "set":
    case "tuple":
      return `${value.kind === "tuple" ? "" : value.kind}[${value.items.map(show).join(", ")}]`;
    case "map":
    case "object":
      return `${value.kind === "map" ? "map" : ""}{${[...value.entries].map(([key, entry]) => `${key}: ${show(entry)}`).join(", ")}}`;
  }
}
