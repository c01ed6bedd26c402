import { failOnErrors } from "../diagnostics/diagnostic.js";
import { justAttributes } from "../hcl/body.js";
import { evaluate } from "../hcl/evaluate.js";
import { formatText } from "../hcl/layout.js";
import { parseFile } from "../hcl/parse.js";
import { ArgumentError, EMPTY_SCOPE, type FunctionDefinition } from "../hcl/scope.js";
import { isIdentifier, writeValue } from "../hcl/write.js";
import { DYNAMIC, STRING } from "../values/type.js";
import { isMapping, isWhollyKnown, objectValue, stringValue, type Value } from "../values/value.js";
import { define, pending, text, value } from "./define.js";

function encodeVariables(variables: Value): string {
  if (!isMapping(variables)) throw new ArgumentError("an object of variable values is required", 0);
  const lines = [...variables.entries].map(([name, entry]) => {
    if (!isIdentifier(name)) throw new ArgumentError(`${JSON.stringify(name)} is not a valid variable name`, 0);
    return `${name} = ${writeValue(entry)}\n`;
  });
  return formatText(lines.join(""));
}

function decodeVariables(source: string): Value {
  const parsed = parseFile({ name: "<decode_tfvars argument>", text: source });
  failOnErrors(parsed.diagnostics);
  const { attributes, diagnostics } = justAttributes(parsed.body);
  failOnErrors(diagnostics);
  return objectValue([...attributes].map(([name, { expression }]) => [name, evaluate(expression, EMPTY_SCOPE)]));
}

function encoder(encode: (input: Value) => string): FunctionDefinition {
  return define([value("value")], STRING, (input) =>
    isWhollyKnown(input) ? stringValue(encode(input)) : pending(STRING),
  );
}

/** What `provider::terraform::` offers. */
export const BUILT_IN_PROVIDER_FUNCTIONS: ReadonlyMap<string, FunctionDefinition> = new Map([
  ["decode_tfvars", define([text("src")], DYNAMIC, decodeVariables)],
  ["encode_expr", encoder(writeValue)],
  ["encode_tfvars", encoder(encodeVariables)],
]);
