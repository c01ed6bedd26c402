import type { Diagnostic } from "../../diagnostics/diagnostic.js";
import type { Declaration } from "../declarations.js";
import type { Output } from "../model.js";
import { decodeConditions } from "./conditions.js";
import { checkName, readFields, shape } from "./fields.js";
import { readDependsOn, refuseOverrides } from "./meta-arguments.js";
import { readConstraint } from "./variable.js";

const OUTPUT = shape(
  ["value!", "type", "description", "deprecated", "sensitive", "ephemeral", "depends_on"],
  ["precondition"],
);
const NOT_OVERRIDABLE = shape(["depends_on"], ["precondition"]);

export function decodeOutput(block: Declaration, diagnostics: Diagnostic[]): Output | undefined {
  const {
    labels: [name = ""],
    range,
  } = block;
  checkName(name, "output", range, diagnostics);
  refuseOverrides(block.overrides, NOT_OVERRIDABLE, diagnostics);
  const fields = readFields(block.body, OUTPUT, diagnostics);
  const value = fields.expression("value");
  if (!value) return undefined;
  return {
    name,
    range,
    value,
    constraint: fields.read("type", readConstraint),
    description: fields.string("description"),
    deprecated: fields.string("deprecated"),
    sensitive: fields.bool("sensitive") ?? false,
    ephemeral: fields.bool("ephemeral") ?? false,
    dependsOn: readDependsOn(fields, diagnostics),
    preconditions: decodeConditions(fields.blocks("precondition"), diagnostics),
  };
}
